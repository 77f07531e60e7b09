"""Calls to built-in heuristics from inside a user's function.

A table is far quicker to follow move by move than to read from a whole board. So the search follows each built-in that
the function calls, and leaves the values in a *record* round the function's copy of the board:

    signature | the copy | the board again | the values

A call on that copy, unchanged, only reads its value there. A call on any other board works it out in full.

The copy is the one array that begins a word after its own signature. A word before any array that starts in the middle
of 16 bytes can be read safely, since memory is handed out in larger units.
"""

import types
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import numba
import numpy as np

from fewest.compiler import closures
from fewest.compiler.fingerprints import fingerprint
from fewest.compiler.intrinsics import as_array, at, i64, scratch
from fewest.compiler.jit import Array, helper
from fewest.core.errors import InputError
from fewest.runtime.jobs import Job
from fewest.search.sources import AlsoForBoards
from fewest.tiles.heuristics.base import Evaluator, Heuristic, evaluator_for
from fewest.tiles.puzzle import MAX_SIDE, Puzzle, is_a_board

MOST_CALLED = 8
RECORD_SIZE = 1 + 2 * MAX_SIDE**2 + MOST_CALLED
_SIGNATURE = 0x5FE3_E571_0B0A_4D5D


@helper
def sign(copy: Array) -> None:
    at(copy, -1)[0] = i64(copy.ctypes.data) ^ _SIGNATURE


@helper
def _has_record(tiles: Array) -> bool:
    address = i64(tiles.ctypes.data)
    is_laid_out = tiles.itemsize == 8 and tiles.strides[0] == 8 and address % 16 == 8
    return is_laid_out and at(tiles, -1)[0] == address ^ _SIGNATURE


def are_made_by(function: object) -> bool:
    return any(isinstance(value, Heuristic | AlsoForBoards) for value in closures.everything_read(function))


def built_ins_in(functions: Iterable[object], tuned: Callable[[Any], Any]) -> set[Heuristic]:
    """Those that the functions read, or name in a string."""
    read = [value for function in functions for value in closures.everything_read(function)]
    for function in [value for value in read if isinstance(value, types.FunctionType)]:
        read += function.__code__.co_consts
    for value in list(read):
        if isinstance(value, AlsoForBoards) or (isinstance(value, str) and "pdb" in value.lower()):
            with suppress(InputError):
                read.append(tuned(value))
    return {value for value in read if isinstance(value, Heuristic) and not hasattr(value, "function")}


class Calls:
    """The compiled stand-ins for one function on one puzzle. Where they raise, the function is asked in Python."""

    def __init__(self, puzzle: Puzzle, tuned: Callable[[Any], Any], job: Job) -> None:
        self.called: dict[Heuristic, Evaluator] = {}  # in the order of the record's values
        self._puzzle, self._tuned, self._job = puzzle, tuned, job

    def __call__(self, value: object) -> Any:
        if isinstance(value, AlsoForBoards):
            value = self._tuned(value)
        if not isinstance(value, Heuristic):
            return None
        own = getattr(value, "function", None)
        return closures.compiled(own, self) if own else self._as_function(value)

    def explain(self, value: object) -> object:
        """For marks.py. A built-in heuristic's tables follow from its description and the puzzle."""
        value = self._tuned(value) if isinstance(value, AlsoForBoards) else value
        if not isinstance(value, Heuristic):
            return None
        if own := getattr(value, "function", None):
            return own
        return (fingerprint(value), self._puzzle.shape, self._puzzle.goal) if value.trusted else uuid.uuid4().hex

    def _as_function(self, heuristic: Heuristic) -> Any:
        goal_tiles, columns = self._puzzle.goal_array, self._puzzle.columns
        try:
            value_of = self._value_of(heuristic)
        except InputError:  # It does not fit this puzzle, and the function may never call it here.
            return None

        @numba.njit(**closures.INNER)  # type: ignore[untyped-decorator]
        def call(tiles: Array, goal: Array, width: int) -> int:
            if width != columns or goal.size != goal_tiles.size or not _are_equal(goal_tiles, goal):
                raise ValueError
            return value_of(tiles)  # type: ignore[no-any-return]

        return call

    def _value_of(self, heuristic: Heuristic) -> Any:
        heuristic.check_fit(self._puzzle)
        if heuristic not in self.called and len(self.called) == MOST_CALLED:
            raise InputError(f"A function may call {MOST_CALLED} heuristics.")
        evaluator = self.called.setdefault(heuristic, evaluator_for(heuristic, self._puzzle, self._job))
        size, start, tables = self._puzzle.size, evaluator.code.start, evaluator.tables
        place, memo_size = 2 * size + list(self.called).index(heuristic), max(evaluator.code.memo_size, 1)

        @numba.njit(**closures.INNER | {"forceinline": False})  # type: ignore[untyped-decorator]
        def in_full(tiles: Array) -> int:
            if not is_a_board(tiles, size):
                raise ValueError
            return i64(start(tables, tiles, scratch(memo_size, np.int64)))

        @numba.njit(**closures.INNER)  # type: ignore[untyped-decorator]
        def value_of(tiles: Array) -> int:
            if tiles.size == size and _has_record(tiles) and _are_equal(as_array(at(tiles, size), size), tiles):
                return i64(at(tiles, place)[0])
            return in_full(tiles)  # type: ignore[no-any-return]

        return value_of


@helper
def _are_equal(first: Array, second: Array) -> bool:
    """Without a branch, so that it is done on vectors."""
    difference = 0
    for index in range(first.size):
        difference |= at(first, index)[0] ^ second[index]
    return difference == 0
