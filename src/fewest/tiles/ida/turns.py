"""Whose turn it is on a slow board: IDA*'s next iteration, the references, or a beam that shortens a solution."""

import time
from typing import Protocol

from fewest.core.result import Improvement
from fewest.runtime.jobs import Budget
from fewest.tiles.board import Board
from fewest.tiles.ida.base import THRESHOLDS, TYPICAL_GROWTH, Deepening
from fewest.tiles.ida.checkpoint import Saver
from fewest.tiles.suboptimal.improver import GROWTH, Improver

EASY_MANHATTAN = 40  # Past 4x4, a board with a greater distance is taken to be hard.
BEAM_SHARE, FIRST_BEAM_SECONDS = 0.06, 0.02  # When only a proof will do, a beam gets this share of the next iteration.
PROVING_SHARE = 0.08  # of an anytime search's time, while a proof is out of reach


class Adviser(Protocol):
    """Boards that were solved before."""

    def solution(self, board: Board) -> str | None:
        """A shortest one, if it is known."""

    def is_near(self, board: Board, budget: Budget) -> bool:
        """If not, there is no use in asking for `bounds`."""

    def bounds(self, board: Board, budget: Budget) -> tuple[int, str | None]:
        """A lower bound, and perhaps a solution, from the boards near this one."""

    def learn(self, board: Board, moves: str, seconds: float) -> None: ...


class Bounds:
    """A solution is good enough when it is within the `weight` of the lower bound."""

    def __init__(self, search: Deepening, floor: int, is_admissible: bool, weight: float) -> None:
        self._search, self.floor, self._is_admissible, self.weight = search, floor, is_admissible, weight
        self.history: list[Improvement] = []

    @property
    def known(self) -> str | None:
        return self._search.known

    @property
    def lower(self) -> int:
        return max(self.floor, self._search.bound if self._is_admissible else 0)

    @property
    def accepted(self) -> str | None:
        is_enough = self.known is not None and len(self.known) <= self.weight * self.lower
        return self.known if self._search.moves is None and is_enough else self._search.moves

    def offer(self, lower_bound: int, moves: str | None) -> None:
        self.floor = max(self.floor, lower_bound)
        self._search.offer(moves)

    def record(self, seconds: float) -> None:
        """Add to the history, if anything is better than at its last entry."""
        best = self.known if self._search.moves is None else self._search.moves
        if best is not None and (not self.history or self.history[-1][1:] != (len(best), self.lower)):
            self.history.append(Improvement(round(seconds, 6), len(best), self.lower))


def take_turns(
    board: Board,
    search: Deepening,
    bounds: Bounds,
    budget: Budget,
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
            bounds.offer(*adviser.bounds(board, budget))
            adviser = None
        elif (
            improver
            and not (is_easy or budget.expired())
            and _deserves_a_turn(improver, search, bounds, iterations, budget, anytime)
        ):
            improver.improve(budget)
            bounds.offer(0, improver.moves)
        elif on_trial and search.expected_seconds() > 2 * budget.left():  # A solution comes halfway, on average.
            return
        else:
            if saver:
                saver.begin_iteration()
            began = time.perf_counter()
            if not search.advance(bounds.floor, budget):
                return
            iterations.append(time.perf_counter() - began)
        bounds.record(budget.seconds())


def _deserves_a_turn(
    improver: Improver, search: Deepening, bounds: Bounds, iterations: list[float], budget: Budget, anytime: bool
) -> bool:
    """It gets time in proportion to the iterations that would make its solution good enough, if those can finish."""
    if not improver.can_go_on:
        return False
    if bounds.weight == 1 and not anytime:
        return max(GROWTH * improver.seconds, FIRST_BEAM_SECONDS) <= BEAM_SHARE * search.expected_seconds()
    next_iteration = TYPICAL_GROWTH * iterations[-1] if iterations else 0.0
    needed = min(max((len(bounds.known or improver.moves) / bounds.weight - bounds.lower) / 2, 1), 20)
    until_enough = next_iteration * TYPICAL_GROWTH ** (needed - 1)
    if anytime and until_enough > budget.left():
        is_cheap = sum(iterations) + next_iteration < PROVING_SHARE * improver.seconds
        return not (is_cheap and next_iteration < PROVING_SHARE * budget.left())
    return TYPICAL_GROWTH * improver.seconds <= min(until_enough, next_iteration * TYPICAL_GROWTH**2)
