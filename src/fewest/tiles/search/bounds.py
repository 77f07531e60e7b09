"""What is known of a board while IDA* runs: a lower bound, and perhaps a solution from elsewhere."""

from contextlib import AbstractContextManager
from typing import Protocol

from fewest.core.jobs import Watch
from fewest.core.result import Improvement
from fewest.tiles.board import Board
from fewest.tiles.search.base import Deepening


class Adviser(Protocol):
    """Boards that were solved before."""

    def solution(self, board: Board) -> str | None:
        """A shortest one, if it is known."""

    def bounds(self, board: Board, watch: Watch) -> tuple[int, str | None]:
        """A lower bound, and perhaps a solution, from the boards near this one."""

    def learn(self, board: Board, moves: str, seconds: float) -> None: ...


class Advice(Protocol):
    def adviser(self) -> AbstractContextManager[Adviser]:
        """For one job."""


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
