"""A solver's options, checked once."""

from collections.abc import Iterable
from dataclasses import dataclass

from fewest.core.errors import InputError, bytes_allowed, one_of, seconds_allowed
from fewest.core.machine import thread_count
from fewest.tiles.heuristics import catalogue
from fewest.tiles.heuristics.base import Heuristic
from fewest.tiles.puzzle import Puzzle
from fewest.tiles.search import auto
from fewest.tiles.search.batched import engine as batched
from fewest.tiles.search.pruning import REDUCTIONS, check_reductions

METHODS = ("auto", "batched", "depth-first", "a-star", "bfs")


@dataclass(frozen=True)
class Options:
    heuristic: Heuristic | None  # None for auto
    method: str
    reductions: frozenset[str]
    threads: int
    threads_per_board: int
    time_limit: float
    memory_limit: int | None

    @classmethod
    def checked(
        cls,
        *,
        heuristic: catalogue.HeuristicLike = "auto",
        method: str = "auto",
        reductions: str | Iterable[str] = "all",
        threads: int | None = None,
        threads_per_board: int | None = None,
        time_limit: float | None = None,
        memory_limit: int | None = None,
    ) -> "Options":
        is_auto = isinstance(heuristic, str) and heuristic.strip().lower() == "auto"
        chosen = None if is_auto else catalogue.heuristic(heuristic)
        if one_of("method", method, METHODS) == "bfs":
            if chosen and chosen.name != "none":
                raise InputError(f"Breadth-first search takes no heuristic. Use a-star with {chosen.name}.")
            chosen = catalogue.heuristic("none")
        return cls(
            heuristic=chosen,
            method=method,
            reductions=check_reductions(reductions),
            threads=thread_count(threads),
            threads_per_board=thread_count(threads if threads_per_board is None else threads_per_board),
            time_limit=seconds_allowed(time_limit),
            memory_limit=bytes_allowed(memory_limit),
        )

    def check_fit(self, puzzle: Puzzle) -> None:
        """Raise InputError before any work, if these options cannot serve the puzzle."""
        if self.heuristic:
            self.heuristic.check_fit(puzzle)
        if self.method == "batched":
            batched.check_applies(self.heuristic or auto.best_for(puzzle), puzzle)

    def method_for(self, heuristic: Heuristic, puzzle: Puzzle) -> str:
        if self.method != "auto":
            return self.method
        # Whoever chooses reductions is measuring them, and needs counts that repeat.
        is_fastest = self.reductions == frozenset(REDUCTIONS) and batched.applies(heuristic, puzzle)
        return "batched" if is_fastest else "depth-first"
