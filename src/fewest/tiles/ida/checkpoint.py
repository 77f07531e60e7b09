"""A long search's progress in a file, so that it can resume after a kill. docs/storage.md has the format.

It holds a bound, and paths below which no solution lies within it. Those are facts of the board, whatever the method or
threads, if the heuristic was admissible. So all built-in heuristics share a board's progress. What was found under a
user's heuristic rests on their word, and is kept apart, for that heuristic alone.
"""

import copy
import functools
import json
import logging
import os
import threading
import time
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import xxhash

from fewest.core.errors import InputError, check_format
from fewest.core.result import Iteration
from fewest.runtime.files import locked, write_whole
from fewest.runtime.jobs import Budget
from fewest.tiles.board import Board
from fewest.tiles.ida.base import Deepening

KIND, FORMAT = "fewest checkpoint", 2
SAVE_SECONDS = 2.0
WAIT_SECONDS = 1.0  # for a run that was just interrupted to let go

log = logging.getLogger("fewest")


@dataclass
class Progress:
    """One board's."""

    bound: int = 0
    seconds: float = 0.0
    iterations: list[list[int]] = field(default_factory=list)  # those that are finished
    empty_subtrees: list[str] = field(default_factory=list)
    expanded: int = 0  # in those subtrees
    generated: int = 0
    moves: str | None = None
    doubtful_up_to: int = 0  # Bounds up to this rest on work under an unknown heuristic.
    candidate: str | None = None  # the shortest solution in hand, which is not proved yet
    method: str = ""  # that searched last

    @property
    def is_solved(self) -> bool:
        return self.moves is not None or (self.candidate is not None and len(self.candidate) <= self.bound)


class Checkpoint:
    """As a context manager, it keeps other runs away from the file."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path, self.lock = Path(path), threading.RLock()
        self._saved_at, self._has_warned = time.monotonic(), False
        self._claimed, self._dropped = set[str](), set[str]()
        try:
            with ExitStack() as stack:
                stack.enter_context(locked(self.path.parent.resolve(strict=True) / self.path.name, WAIT_SECONDS))
                self._boards = self._read() if self.path.exists() and self.path.stat().st_size else {}
                write_whole(self.path, self._text())  # Better to fail now than in an hour.
                self._lock_on_the_file = stack.pop_all()
        except TimeoutError:
            raise InputError(
                f"Another run is using the checkpoint {self.path}. Give each run a file of its own."
            ) from None
        except OSError as error:
            raise InputError(f"Cannot use the checkpoint {self.path}: {error.strerror}.") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock_on_the_file:
            if self._claimed:
                self.save()
        if self._claimed and not self._has_warned:
            self._tell_what_is_left()

    def _tell_what_is_left(self) -> None:
        searched = [progress for key, progress in self._kept().items() if key in self._claimed]
        if left := [progress for progress in searched if progress.bound and not progress.is_solved]:
            best = f", with a solution of {len(left[0].candidate)} moves" if left[0].candidate else ""
            state = (
                f"The search is at the bound {left[0].bound}{best}" if len(left) == 1 else "Some boards are unfinished"
            )
            log.warning("%s. A later run can resume from the checkpoint %s.", state, self.path)

    def progress(self, board: Board, rests_on: str = "") -> Progress:
        """`rests_on` names a heuristic that is admissible only on a user's word.

        Only the first search of a board saves. Two would mix up subtrees that are empty under different bounds.
        """
        proved = f"{board.typed()} to {board.goal.typed()}"
        key = f"{proved}, trusting {rests_on}" if rests_on else proved
        with self.lock:
            if key in self._claimed:
                return copy.deepcopy(self._boards[key])
            self._claimed.add(key)
            if (sure := self._boards.get(proved, Progress())).is_solved and rests_on:
                self._boards.pop(key, None)  # A proof outranks a promise.
            return self._boards.setdefault(key, copy.deepcopy(sure))

    def drop(self, rests_on: str) -> None:
        """Forget all that rests on a promise that has proved false, on any board."""
        with self.lock:
            self._dropped.add(f", trusting {rests_on}")
        self.save()

    def add_subtrees(self, progress: Progress, paths: Iterable[str], expanded: int, generated: int) -> None:
        with self.lock:
            progress.empty_subtrees += paths
            progress.expanded, progress.generated = progress.expanded + expanded, progress.generated + generated
        self.save(unless_recent=True)

    def save(self, unless_recent: bool = False) -> None:
        with self.lock:
            if unless_recent and time.monotonic() - self._saved_at < SAVE_SECONDS:
                return
            try:
                write_whole(self.path, self._text())
            except OSError as error:
                if not self._has_warned:
                    log.warning("Cannot save the checkpoint %s (%s). The search goes on.", self.path, error.strerror)
                self._has_warned = True
            self._saved_at = time.monotonic()

    def _kept(self) -> dict[str, Progress]:
        boards = list(self._boards.items())
        return {key: progress for key, progress in boards if not any(promise in key for promise in self._dropped)}

    def _text(self) -> str:
        boards = {key: vars(progress) for key, progress in self._kept().items() if progress.bound or progress.candidate}
        return json.dumps({"kind": KIND, "format": FORMAT, "checksum": _checksum(boards), "boards": boards}) + "\n"

    def _read(self) -> dict[str, Progress]:
        try:
            saved = json.loads(self.path.read_bytes())
            if saved["kind"] == KIND:
                check_format(saved["format"], FORMAT, f"The checkpoint {self.path}")
            if saved["kind"] == KIND and saved["checksum"] == _checksum(saved["boards"]):
                return {key: _progress(fields, saved["format"]) for key, fields in saved["boards"].items()}
        except InputError:
            raise
        except (ValueError, TypeError, KeyError, RecursionError):
            pass
        raise InputError(f"{self.path} is not a checkpoint, or is damaged. It was left alone; choose another file.")


def _progress(fields: dict[str, Any], format: int) -> Progress:
    """Format 1 did not say which heuristic it rested on. Subtrees skipped under its bound also support the next one."""
    return Progress(**fields, doubtful_up_to=fields["bound"] + 2) if format == 1 else Progress(**fields)


def _checksum(boards: Any) -> str:
    return xxhash.xxh3_64_hexdigest(json.dumps(boards).encode())


class Saver:
    def __init__(self, checkpoint: Checkpoint, progress: Progress, search: Deepening, budget: Budget) -> None:
        self._checkpoint, self._search, self._budget = checkpoint, search, budget
        self._progress, self.earlier_seconds = progress, progress.seconds
        if progress.is_solved and progress.method:
            search.method = progress.method
        search.offer(progress.candidate)
        search.report_to(functools.partial(checkpoint.add_subtrees, progress))
        if progress.bound > search.bound or progress.moves:
            done = Iteration(progress.bound, progress.expanded, progress.generated)
            search.resume(
                done, progress.empty_subtrees, [Iteration(*step) for step in progress.iterations], progress.moves
            )

    def begin_iteration(self) -> None:
        search, progress = self._search, self._progress
        with self._checkpoint.lock:
            if not search.empty_subtrees:
                progress.empty_subtrees, progress.expanded, progress.generated = [], 0, 0
            progress.bound, progress.iterations = search.bound, [list(step) for step in search.iterations]
            progress.seconds, progress.candidate = self.earlier_seconds + self._budget.seconds(), search.known
        self._checkpoint.save(unless_recent=True)

    def close(self, is_solved: bool) -> None:
        search, progress = self._search, self._progress
        progress.method = search.method
        if search.moves is not None:
            progress.moves, progress.iterations = search.moves, [list(step) for step in search.iterations]
        elif is_solved and search.bound > progress.bound:  # The last iteration proved the solution in hand.
            self.begin_iteration()
        progress.seconds, progress.candidate = self.earlier_seconds + self._budget.seconds(), search.known
        self._checkpoint.save(unless_recent=is_solved and self._budget.seconds() < 0.1)

    def prove_again(self, moves: str) -> None:
        """Give up the doubtful work, and keep the solution that it led to."""
        with self._checkpoint.lock:
            vars(self._progress).update(vars(Progress(seconds=self._progress.seconds, candidate=moves)))
