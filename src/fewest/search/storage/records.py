"""Arrays of records, and rows of states."""

from typing import Any

import numpy as np

from fewest.compiler.compilable import Compilable
from fewest.compiler.intrinsics import at, seldom, start_of_row
from fewest.compiler.jit import Array

SHORT_WORDS = 4


def record_type(**fields: Any) -> "np.dtype[Any]":
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


def row_bytes(state: Array) -> int:
    """Rows are padded with zeros to whole words, which are quicker to copy, hash and compare."""
    return -(-state.nbytes // 8) * 8


class Rows(Compilable):
    """Numbered states."""

    def __init__(self, like: Array, count: int) -> None:
        self.words = np.empty((count, row_bytes(like) // 8), np.int64)
        self.entries, self.length = self.words.view(like.dtype), like.size
        # A tuple's length is part of its type. So the compiler knows a short state's width, and unrolls the loops.
        self.short = (0,) * self.words.shape[1] if self.words.shape[1] <= SHORT_WORDS else ()

    def put(self, row: int, state: Array) -> None:
        """Called from Python, for the first states. All others are copies."""
        self.words[row], self.entries[row, : self.length] = 0, state

    def width(self) -> int:
        return len(self.short) or self.words.shape[1]

    def get(self, row: int) -> Array:
        return start_of_row(self.entries, row, 8 * self.width(), self.length)  # type: ignore[no-any-return]

    def copy(self, source: int, target: int) -> None:
        old, new = at(self.words, source * self.width()), at(self.words, target * self.width())
        for word in range(self.width()):
            new[word] = old[word]

    def are_equal(self, row: int, other: int) -> bool:
        first, second, difference = at(self.words, row * self.width()), at(self.words, other * self.width()), 0
        for word in range(self.width()):
            difference |= first[word] ^ second[word]
        return difference == 0

    def hash(self, row: int) -> int:
        words, mixed = at(self.words, row * self.width()), 0
        for word in range(self.width()):
            mixed = (mixed ^ words[word]) * 0x2545F4914F6CDD1D
            mixed ^= mixed >> 32 & 0xFFFFFFFF
        return mixed * 0x2545F4914F6CDD1D

    def are_full(self, row: int) -> bool:
        """Whether this row is past the end."""
        return seldom(row >= len(self.words))
