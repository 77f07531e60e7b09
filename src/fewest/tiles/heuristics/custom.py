"""A user's own function, `f(tiles, goal, width) -> int`, as a heuristic.

The search calls it through a C function pointer. So one cached kernel serves every function, compiled or
not, and running a notebook cell again compiles only the function.
"""

import ctypes
import inspect
import logging
import numbers
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np

from fewest.core import user_code
from fewest.core.errors import InputError
from fewest.core.intrinsics import call_address
from fewest.core.jit import Array, frozen, helper
from fewest.core.jobs import Job
from fewest.tiles.heuristics.base import FAILED, MAX_ESTIMATE, Code, Evaluator, Heuristic
from fewest.tiles.puzzle import Puzzle, same_tiles

Function = Callable[[Array, Array, int], float]

log = logging.getLogger("fewest")


@helper
def start(address: int, tiles: Array, memo: Array) -> int:
    return call_address(address, tiles)  # type: ignore[no-any-return]


@helper
def step(address: int, tiles: Array, old: Array, new: Array, tile: int, source: int, target: int) -> int:
    return start(address, tiles, new)


CODE = Code("custom", 0, start, step)


@dataclass(frozen=True, repr=False)
class Custom(Heuristic):
    function: Function
    label: str
    declared_admissible: bool
    declared_consistent: bool
    # What the function reads from outside itself. Compiling freezes that, so a change must compile again.
    surroundings: Hashable = None

    @property
    def name(self) -> str:
        return self.label

    @property
    def admissible(self) -> bool:
        return self.declared_admissible

    @property
    def consistent(self) -> bool:
        return self.declared_consistent

    def __call__(self, tiles: Array, goal: Array, width: int) -> float:
        return self.function(tiles, goal, width)

    def check_fit(self, puzzle: Puzzle) -> None:
        try:
            inspect.signature(self.function).bind("tiles", "goal", "width")
        except TypeError:
            raise InputError(f"The heuristic {self.label} must take three arguments: tiles, goal, width.") from None
        except ValueError:
            pass  # a built-in without a signature
        at_goal = self._value(puzzle, np.array(puzzle.goal))
        if self.admissible and at_goal:
            raise InputError(f"The heuristic {self.label} is not admissible: it gives {at_goal} for the goal.")

    def prepare(self, puzzle: Puzzle, job: Job) -> Evaluator:
        try:
            with job.stage(f"Compiling {self.label}"):
                callback = self._compiled(puzzle)
        except Exception as error:  # Numba's front end raises many kinds.
            log.warning(
                "%s runs as plain Python, which is far slower, because Numba cannot compile it: %s",
                self.label,
                user_code.reason(error),
            )
            callback = self._interpreted(puzzle)
            return Evaluator(CODE, ctypes.cast(callback, ctypes.c_void_p).value, callback)
        return Evaluator(CODE, callback.address, callback)

    def raise_failure(self, puzzle: Puzzle, tiles: Array) -> None:
        self._value(puzzle, tiles.astype(np.int64))

    def _value(self, puzzle: Puzzle, tiles: Array) -> int:
        try:
            value = self.function(tiles.copy(), np.array(puzzle.goal), puzzle.columns)
        except Exception as error:
            raise InputError(f"The heuristic {self.label} raised {error!r} on {tiles.tolist()}.") from error
        if not isinstance(value, numbers.Real | np.bool_) or np.isnan(float(value)):
            raise InputError(f"The heuristic {self.label} gave {value!r} for {tiles.tolist()}, not a number.")
        return int(min(max(float(value), 0), MAX_ESTIMATE))

    def _compiled(self, puzzle: Puzzle) -> Any:
        function = user_code.compiled(self.function)
        goal, size, width = frozen(np.array(puzzle.goal, np.int64)), puzzle.size, puzzle.columns

        def callback(pointer: Any) -> int:
            tiles = numba.carray(pointer, size)
            if same_tiles(tiles, goal):
                return 0
            try:  # A copy, in a type that subtracts as the user expects.
                value = function(tiles.astype(np.int64), goal, width)
            except Exception:
                return FAILED
            return FAILED if value != value else int(min(max(value, 0), MAX_ESTIMATE))

        return numba.cfunc(numba.int64(numba.types.CPointer(numba.uint8)))(callback)

    def _interpreted(self, puzzle: Puzzle) -> Any:
        goal = bytes(puzzle.goal)

        def callback(pointer: int) -> int:
            tiles = ctypes.string_at(pointer, len(goal))
            try:
                return 0 if tiles == goal else self._value(puzzle, np.array(list(tiles)))
            except BaseException:  # An error cannot pass through the kernel.
                return FAILED

        return ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)(callback)
