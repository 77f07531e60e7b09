"""Whose turn it is on a slow board: IDA*'s next iteration, the references, or a beam that shortens a solution."""

import time

from fewest.core.jobs import Watch
from fewest.tiles.board import Board
from fewest.tiles.rough.improver import Improver
from fewest.tiles.search.base import USUAL_GROWTH, Deepening
from fewest.tiles.search.bounds import Adviser, Bounds
from fewest.tiles.search.saving import Saver

SLOW_NODES = 30_000  # Only past this does a search look for near references, so that easy boards pay nothing.
EASY_NODES, EASY_MANHATTAN = 200_000, 40  # Until then a board may be solved outright sooner than a beam could start.


def take_turns(
    board: Board,
    search: Deepening,
    bounds: Bounds,
    watch: Watch,
    adviser: Adviser | None,
    improver: Improver | None,
    saver: Saver | None,
) -> None:
    """Until a solution is good enough, or a limit comes."""
    last_seconds, may_be_easy = 0.0, board.puzzle.size <= 16 or board.manhattan <= EASY_MANHATTAN
    while bounds.accepted is None:
        is_easy = may_be_easy and search.nodes_so_far() < EASY_NODES
        if adviser and 2 * search.nodes_so_far() >= SLOW_NODES:
            bounds.offer(*adviser.bounds(board, watch))
            adviser = None
        elif improver and not is_easy and _deserves_a_turn(improver, bounds, last_seconds) and not watch.expired():
            improver.improve(watch)
            bounds.offer(0, improver.moves)
        else:
            if saver:
                saver.begin_iteration()
            began = time.perf_counter()
            if not search.advance(bounds.floor, watch):
                return
            last_seconds = time.perf_counter() - began


def _deserves_a_turn(improver: Improver, bounds: Bounds, last_iteration_seconds: float) -> bool:
    """It gets as much time as the iterations would take that make its solution good enough."""
    iterations = min(max((len(improver.moves) / bounds.weight - bounds.lower) / 2, 0), 3) if bounds.known else 3
    return improver.can_go_on and improver.seconds <= USUAL_GROWTH ** max(iterations - 1, 0) * last_iteration_seconds
