"""Whose turn it is on a slow board: IDA*'s next iteration, the references, or a beam that shortens a solution."""

import time

from fewest.core.jobs import Watch
from fewest.tiles.board import Board
from fewest.tiles.rough.improver import GROWTH, Improver
from fewest.tiles.search.base import USUAL_GROWTH, Deepening
from fewest.tiles.search.bounds import Adviser, Bounds
from fewest.tiles.search.saving import Saver
from fewest.tiles.search.thresholds import THRESHOLDS

EASY_MANHATTAN = 40  # Past 4x4, a board with a greater distance is taken to be hard.
BEAM_SHARE, FIRST_BEAM_SECONDS = 0.06, 0.02  # When only a proof will do, a beam gets this share of the next iteration.
PROVING_SHARE = 0.08  # of an anytime search's time, while a proof is out of reach


def take_turns(
    board: Board,
    search: Deepening,
    bounds: Bounds,
    watch: Watch,
    adviser: Adviser | None,
    improver: Improver | None,
    saver: Saver | None,
    anytime: bool,
    on_trial: bool,
) -> None:
    """Until a solution is good enough, or a limit comes. A search `on_trial` ends as soon as it foresees its limit."""
    iterations: list[float] = []  # their seconds
    may_be_easy = board.puzzle.size <= 16 or board.manhattan <= EASY_MANHATTAN
    while bounds.accepted is None:
        is_easy = may_be_easy and search.nodes_so_far() < THRESHOLDS.beams_from
        if adviser and 2 * search.nodes_so_far() >= THRESHOLDS.references_from:
            bounds.offer(*adviser.bounds(board, watch))
            adviser = None
        elif (
            improver
            and not (is_easy or watch.expired())
            and _deserves_a_turn(improver, search, bounds, iterations, watch, anytime)
        ):
            improver.improve(watch)
            bounds.offer(0, improver.moves)
        elif on_trial and search.expected_seconds() > 2 * watch.left():  # A solution comes halfway, on average.
            return
        else:
            if saver:
                saver.begin_iteration()
            began = time.perf_counter()
            if not search.advance(bounds.floor, watch):
                return
            iterations.append(time.perf_counter() - began)
        bounds.record(watch.seconds())


def _deserves_a_turn(
    improver: Improver, search: Deepening, bounds: Bounds, iterations: list[float], watch: Watch, anytime: bool
) -> bool:
    """It gets time in proportion to the iterations that would make its solution good enough, if those can finish."""
    if not improver.can_go_on:
        return False
    if bounds.weight == 1 and not anytime:
        return max(GROWTH * improver.seconds, FIRST_BEAM_SECONDS) <= BEAM_SHARE * search.expected_seconds()
    next_iteration = USUAL_GROWTH * iterations[-1] if iterations else 0.0
    needed = min(max((len(bounds.known or improver.moves) / bounds.weight - bounds.lower) / 2, 1), 20)
    until_enough = next_iteration * USUAL_GROWTH ** (needed - 1)
    if anytime and until_enough > watch.left():
        is_cheap = sum(iterations) + next_iteration < PROVING_SHARE * improver.seconds
        return not (is_cheap and next_iteration < PROVING_SHARE * watch.left())
    return USUAL_GROWTH * improver.seconds <= min(until_enough, next_iteration * USUAL_GROWTH**2)
