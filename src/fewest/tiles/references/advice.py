"""References as the driver sees them: a solution without search, bounds for a slow board, and learning."""

import logging
import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING

from fewest.core.errors import FewestError
from fewest.runtime.jobs import Budget
from fewest.tiles.board import Board
from fewest.tiles.puzzle import Puzzle
from fewest.tiles.references.collection import DEFAULT_CUTOFF, Collection, setting
from fewest.tiles.references.index import RADIUS, Index, compile_kernels, is_compiled
from fewest.tiles.references.reference import Reference

if TYPE_CHECKING:
    from fewest.tiles.references.link import Link

REFRESH_SECONDS = 1.0  # to see what other processes have learned
RECENT = 256  # The latest references have a small index of their own, which is quick to make again.

log = logging.getLogger("fewest")


class Memory:
    """A collection's indexes, which follow its file."""

    def __init__(self, collection: Collection) -> None:
        self._collection, self._lock = collection, threading.Lock()
        self._generation, self._last_id, self._read_at = None, 0, 0.0
        self.indexes: dict[Puzzle, list[Index]] = {}
        self.cutoff = DEFAULT_CUTOFF

    @property
    def is_stale(self) -> bool:
        return time.monotonic() - self._read_at > REFRESH_SECONDS

    def refresh(self) -> None:
        with self._lock:
            with self._collection.transaction() as db:
                generation, self.cutoff = setting(db, "generation"), setting(db, "cutoff", DEFAULT_CUTOFF)
                indexes, last_id = (dict(self.indexes), self._last_id) if generation == self._generation else ({}, 0)
                news = self._collection.read(db, "id > ?", last_id)
            by_puzzle: dict[Puzzle, list[Reference]] = {}
            for reference in news.values():
                by_puzzle.setdefault(reference.board.puzzle, []).append(reference)
            for puzzle, references in by_puzzle.items():
                older = indexes.get(puzzle, [])
                stays = older[:1] if len(references) + sum(len(i.references) for i in older[1:]) < RECENT else []
                merged = [reference for index in older[len(stays) :] for reference in index.references] + references
                indexes[puzzle] = [*stays, Index(puzzle, merged)]
            self.indexes, self._generation, self._last_id = indexes, generation, max(news, default=last_id)
            self._read_at = time.monotonic()


_memories: dict[Path, Memory] = {}


class Adviser:
    """For one job. With a server, it syncs in the background, and waits a moment for that at each end."""

    def __init__(self, collection: Collection, link: "Link | None", learns: bool) -> None:
        self._collection, self._link, self._learns, self._has_warned = collection, link, learns, False
        self._memory = _memories.setdefault(collection.path, Memory(collection))

    def __enter__(self) -> "Adviser":
        if self._link:
            self._link.sync(wait=0.45)
        self._memory.refresh()
        self._has_learned = False
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if self._link and self._has_learned and not error:
            self._link.sync(wait=0.45)

    def solution(self, board: Board) -> str | None:
        if self._memory.is_stale:
            self._memory.refresh()
            if self._link:
                self._link.sync_if_due()
        for index in self._memory.indexes.get(board.puzzle, ()):
            if (moves := index.solution(board.tiles)) is not None:
                return moves
        return None

    def is_near(self, board: Board, budget: Budget) -> bool:
        return any(index.manhattan_to_each(board.tiles).min() <= RADIUS for index in self._indexes(board, budget))

    def _indexes(self, board: Board, budget: Budget) -> list[Index]:
        if not is_compiled():
            with budget.paused():
                compile_kernels()
        return self._memory.indexes.get(board.puzzle, [])

    def bounds(self, board: Board, budget: Budget) -> tuple[int, str | None]:
        found = [index.bounds(board.tiles) for index in self._indexes(board, budget)]
        solutions = [moves for _, moves in found if moves is not None]
        return max((lower for lower, _ in found), default=0), min(solutions, key=len, default=None)

    def learn(self, board: Board, moves: str, seconds: float) -> None:
        if seconds < self._memory.cutoff or not self._learns or not moves:
            return
        try:
            self._collection.store([Reference(board, moves)], "learned")
        except FewestError as error:  # The answer is still good.
            if not self._has_warned:
                log.warning("%s Nothing new is stored.", error)
            self._has_warned = True
            return
        self._has_learned = True
        self._memory.refresh()
        if self._link:
            self._link.sync(wait=0)
