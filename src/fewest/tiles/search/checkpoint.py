"""A long search's progress in a file, so that it can resume after a kill. docs/storage.md has the format.

It says only what is proved: a bound, and paths below which no solution lies within it. That holds whatever the
heuristic, method or threads, so a search may resume with others.
"""

import copy
import json
import logging
import os
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import xxhash

from fewest.core.errors import InputError
from fewest.core.files import write_whole
from fewest.tiles.board import Board

KIND, FORMAT = "fewest checkpoint", 1
SAVE_SECONDS = 2.0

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


class Checkpoint:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path, self.lock = Path(path), threading.RLock()
        self._saved_at, self._has_warned = time.monotonic(), False
        self._claimed: set[str] = set()
        try:
            self._boards = self._read() if self.path.exists() and self.path.stat().st_size else {}
            write_whole(self.path, self._text())  # Better to fail now than in an hour.
        except OSError as error:
            raise InputError(f"Cannot use the checkpoint {self.path}: {error.strerror}.") from None

    def progress(self, board: Board) -> Progress:
        """Only the first search of a board saves. Two would mix up subtrees that are empty under different bounds."""
        with self.lock:
            if (key := f"{board.typed()} to {board.goal.typed()}") in self._claimed:
                return copy.deepcopy(self._boards[key])
            self._claimed.add(key)
            return self._boards.setdefault(key, Progress())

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

    def _text(self) -> str:
        boards = {key: vars(progress) for key, progress in self._boards.items() if progress.bound}
        return json.dumps({"kind": KIND, "format": FORMAT, "checksum": _checksum(boards), "boards": boards}) + "\n"

    def _read(self) -> dict[str, Progress]:
        try:
            saved = json.loads(self.path.read_bytes())
            if saved["kind"] == KIND and saved["format"] > FORMAT:
                raise InputError(f"The checkpoint {self.path} is from a newer version of fewest. Upgrade to resume it.")
            if saved["kind"] == KIND and saved["checksum"] == _checksum(saved["boards"]):
                return {key: Progress(**fields) for key, fields in saved["boards"].items()}
        except InputError:
            raise
        except (ValueError, TypeError, KeyError, RecursionError):
            pass
        raise InputError(f"{self.path} is not a checkpoint, or is damaged. It was left alone; choose another file.")


def _checksum(boards: Any) -> str:
    return xxhash.xxh3_64_hexdigest(json.dumps(boards).encode())
