"""A user's own function, `f(tiles, goal, width) -> int`, as a heuristic."""

import ctypes
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np

from fewest.core import user_code
from fewest.core.errors import InputError
from fewest.core.intrinsics import call_address
from fewest.core.jit import Array, frozen, helper, same_entries
from fewest.core.jobs import Job
from fewest.tiles.heuristics.base import MAX_ESTIMATE, Code, Evaluator, Heuristic
from fewest.tiles.puzzle import Puzzle

Function = Callable[[Array, Array, int], float]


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

    @property
    def trusted(self) -> bool:
        return False

    def __call__(self, tiles: Array, goal: Array, width: int) -> float:
        return self.function(tiles, goal, width)

    def check_fit(self, puzzle: Puzzle) -> None:
        at_goal = self.value(puzzle, np.array(puzzle.goal))
        if self.admissible and at_goal:
            raise InputError(f"The heuristic {self.label} is not admissible: it gives {at_goal} for the goal.")

    def prepare(self, puzzle: Puzzle, job: Job) -> Evaluator:
        goal, size, width = frozen(np.array(puzzle.goal, np.int64)), puzzle.size, puzzle.columns

        def compiled(function: Any) -> Callable[[Any], int]:
            def callback(pointer: Any) -> int:
                tiles = numba.carray(pointer, size)
                try:  # The function gets a copy, in a type that subtracts as its author expects.
                    value = function(tiles.astype(np.int64), goal, width)
                except Exception:
                    return user_code.FAILED
                return 0 if same_entries(tiles, goal) else user_code.clamped(value, MAX_ESTIMATE)

            return callback

        def interpreted(pointer: int) -> int:
            tiles = tuple(ctypes.string_at(pointer, size))
            return 0 if tiles == puzzle.goal else self.value(puzzle, np.array(tiles))

        with job.stage(f"Compiling {self.label}"):
            callback = user_code.behind_pointer(self.function, self.label, numba.uint8, compiled, interpreted)
        return Evaluator(CODE, user_code.address_of(callback), callback)

    def raise_failure(self, puzzle: Puzzle, tiles: Array) -> None:
        self.value(puzzle, tiles.astype(np.int64))

    def value(self, puzzle: Puzzle, tiles: Array) -> int:
        arguments = (tiles.copy(), np.array(puzzle.goal), puzzle.columns)
        return user_code.value(self.function, self.label, arguments, tiles, MAX_ESTIMATE)
