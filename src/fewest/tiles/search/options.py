"""A solver's options, checked once."""

import math
import numbers
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from fewest.core.cluster import Client, check_client
from fewest.core.errors import InputError, bytes_allowed, one_of, seconds_allowed
from fewest.core.machine import thread_count
from fewest.tiles.heuristics import catalogue
from fewest.tiles.heuristics.base import Heuristic
from fewest.tiles.puzzle import Puzzle
from fewest.tiles.references.admin import References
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
    weight: float
    checkpoint: Path | None
    references: References | None
    client: Client | None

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
        weight: float = 1,
        checkpoint: str | os.PathLike[str] | None = None,
        references: bool | References | None = False,
        client: Client | None = None,
    ) -> "Options":
        is_auto = isinstance(heuristic, str) and heuristic.strip().lower() == "auto"
        chosen = None if is_auto else catalogue.heuristic(heuristic)
        if one_of("method", method, METHODS) == "bfs":
            if chosen and chosen.name != "none":
                raise InputError(f"Breadth-first search takes no heuristic. Use a-star with {chosen.name}.")
            chosen = catalogue.heuristic("none")
        if isinstance(weight, bool) or not isinstance(weight, numbers.Real) or not float(weight) >= 1:
            raise InputError(f"The weight must be a number of at least 1, or inf, not {weight!r}.")
        if chosen and not chosen.admissible and (1 < weight < math.inf or checkpoint):
            raise InputError(
                f"A weight or checkpoint needs proved bounds, and {chosen.name} is not declared admissible."
            )
        if checkpoint and method in ("a-star", "bfs"):
            raise InputError(f"Only IDA* can save a checkpoint, not {method}.")
        if not isinstance(references, bool | References | None):
            raise InputError(f"`references` is True, False or a tiles.References, not {references!r}.")
        return cls(
            heuristic=chosen,
            method=method,
            reductions=check_reductions(reductions),
            threads=thread_count(threads),
            threads_per_board=thread_count(threads if threads_per_board is None else threads_per_board),
            time_limit=seconds_allowed(time_limit),
            memory_limit=bytes_allowed(memory_limit),
            weight=float(weight),
            checkpoint=Path(checkpoint) if checkpoint else None,
            references=references if isinstance(references, References) else References() if references else None,
            client=check_client(client),
        )

    @property
    def is_trusted(self) -> bool:
        return self.heuristic is None or self.heuristic.trusted

    def check_fit(self, puzzle: Puzzle) -> None:
        """Raise InputError before any work, if these options cannot serve the puzzle."""
        if self.heuristic:
            self.heuristic.check_fit(puzzle)
        if self.method == "batched":
            batched.check_applies(self.heuristic or auto.best_for(puzzle), puzzle)

    def method_for(self, heuristic: Heuristic, puzzle: Puzzle) -> str:
        if self.method != "auto":
            return self.method
        # Whoever chooses reductions is measuring them, and needs counts that repeat. A small puzzle is solved
        # in far less time than the batched kernel takes to compile.
        is_worth_it = self.reductions == frozenset(REDUCTIONS) and puzzle.size > auto.SMALL_CELLS
        return "batched" if is_worth_it and batched.applies(heuristic, puzzle) else "depth-first"
