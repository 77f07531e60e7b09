"""A solver's options, checked once."""

import math
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fewest.core.cluster import Client, check_client
from fewest.core.errors import InputError, bytes_allowed, nodes_allowed, seconds_allowed
from fewest.core.jit import COMPILER_IS_OFF
from fewest.core.machine import require_within, thread_count
from fewest.search import registry, sources
from fewest.search.settings import Settings, check_weight
from fewest.tiles.board import Board
from fewest.tiles.domain import BoardInstance
from fewest.tiles.heuristics import auto, catalogue
from fewest.tiles.heuristics.base import Heuristic
from fewest.tiles.puzzle import Puzzle
from fewest.tiles.search.batched import both_ends
from fewest.tiles.search.batched import searcher as batched
from fewest.tiles.search.bounds import Advice
from fewest.tiles.search.pruning import REDUCTIONS, check_reductions

TUNED = {
    "batched": "IDA* with many nodes in flight, pruning and threads. The fastest up to 4x4.",
    "both-ends": "Batched IDA* from the start and from the goal. The fastest on a hard 24-puzzle.",
    "depth-first": "IDA* with pruning and threads, for any heuristic. Its counts repeat exactly.",
}


@dataclass(frozen=True)
class Options:
    general: Settings | None  # for a method of the general engine
    heuristic: Heuristic | None  # None for auto
    is_trusted: bool  # Its optimal solutions rest on nobody's word.
    method: str
    reductions: frozenset[str]
    threads: int
    threads_per_board: int
    time_limit: float
    node_limit: float
    memory_limit: int | None
    weight: float
    anytime: bool
    checkpoint: Path | None
    references: Advice | None
    client: Client | None

    @classmethod
    def checked(
        cls,
        *,
        heuristic: Any = "auto",
        method: str | Callable[..., Any] = "auto",
        reductions: str | Iterable[str] = "all",
        threads: int | None = None,
        threads_per_board: int | None = None,
        time_limit: float | None = None,
        node_limit: int | None = None,
        memory_limit: int | None = None,
        weight: float | None = None,
        anytime: bool = False,
        checkpoint: str | os.PathLike[str] | None = None,
        references: Advice | None = None,
        client: Client | None = None,
        **more: Any,
    ) -> "Options":
        """`more` holds options that only the general engine has."""
        more, is_auto = {k: v for k, v in more.items() if v is not None}, catalogue.is_auto(heuristic)
        chosen = None if is_auto else catalogue.tuned(heuristic)
        is_general = not (chosen or is_auto)  # Only the general engine can use it.
        name = "" if callable(method) else registry.check_name(method, tuple(TUNED))
        factor, general = 1.0 if weight is None else check_weight(weight), None
        if name in TUNED and (more or is_general):
            what = f"option {next(iter(more))}" if more else f"such heuristic as {sources.name_of(heuristic)}"
            raise InputError(f"{name} takes no {what}. Use ida-star.")
        runs_plain = COMPILER_IS_OFF and name == "auto" and factor < math.inf and not checkpoint
        if name not in ("auto", *TUNED) or more or is_general or runs_plain:
            limits: dict[str, Any] = {"time_limit": time_limit, "node_limit": node_limit, "memory_limit": memory_limit}
            limits["anytime"] = anytime
            weight = None if name == "bfs" else weight  # which has always met any weight, by being optimal
            general = Settings.checked(method=method, heuristic=chosen or heuristic, weight=weight, **limits | more)
            if checkpoint:
                raise InputError(f"Only the tuned IDA* can save a checkpoint, not {name or 'a search of your own'}.")
        elif chosen and not chosen.admissible and (1 < factor < math.inf or checkpoint or anytime):
            raise InputError(
                "A weight, a checkpoint or an anytime search needs proved bounds, "
                f"and {chosen.name} is not declared admissible."
            )
        elif anytime and factor == math.inf:
            raise InputError("A weight of inf accepts the first solution, so an anytime search would end at once.")
        return cls(
            general=general,
            heuristic=chosen,
            is_trusted=bool(name) and not is_general and (chosen is None or chosen.trusted),
            method=name,
            reductions=check_reductions(reductions),
            threads=thread_count(threads),
            threads_per_board=thread_count(threads if threads_per_board is None else threads_per_board),
            time_limit=seconds_allowed(time_limit),
            node_limit=nodes_allowed(node_limit),
            memory_limit=bytes_allowed(memory_limit),
            weight=factor,
            anytime=bool(anytime),
            checkpoint=Path(checkpoint) if checkpoint else None,
            references=references,
            client=check_client(client),
        )

    def check_fit(self, board: Board) -> None:
        """Raise InputError before any work, if these options cannot serve the board's puzzle."""
        if self.heuristic and self.memory_limit:  # First, as a call of a user's function may load tables.
            size = sum(self.heuristic.memory(board.puzzle))
            require_within(self.memory_limit, size, f"The heuristic {self.heuristic.name}")
        if self.general:
            self.general.check_fit(BoardInstance(board))
        elif self.heuristic:
            self.heuristic.check_fit(board.puzzle)
            self.heuristic.vet(board.puzzle)
        if self.method == "batched":
            batched.check_applies(self.heuristic or auto.best_for(board.puzzle), board.puzzle)
        if self.method == "both-ends":
            both_ends.check_fits(self.heuristic or auto.for_both_ends(board.puzzle), board.puzzle)

    def method_for(self, heuristic: Heuristic, puzzle: Puzzle) -> str:
        if self.method != "auto":
            return self.method
        # Whoever chooses reductions is measuring them, and needs counts that repeat. A small puzzle is solved
        # in far less time than the batched kernel takes to compile.
        is_worth_it = self.reductions == frozenset(REDUCTIONS) and puzzle.size > auto.SMALL_CELLS
        return "batched" if is_worth_it and batched.applies(heuristic, puzzle) else "depth-first"
