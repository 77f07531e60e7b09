"""A user's own function, `f(tiles, goal, width) -> int`, as a heuristic."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fewest.core import user_code
from fewest.core.errors import InputError
from fewest.core.jit import Array, frozen, helper, same_entries
from fewest.core.jobs import Job
from fewest.tiles.heuristics.base import FAILED, MAX_ESTIMATE, Code, Evaluator, Heuristic
from fewest.tiles.puzzle import Puzzle

Function = Callable[[Array, Array, int], float]


@helper
def start(pointers: user_code.Pointers, tiles: Array, memo: Array) -> int:
    if same_entries(tiles, pointers.context[0]):
        return 0
    value = user_code.ask(pointers, tiles)
    return FAILED if value != value else int(min(max(value, 0), MAX_ESTIMATE))


@helper
def step(
    pointers: user_code.Pointers, tiles: Array, old: Array, new: Array, tile: int, source: int, target: int
) -> int:
    return start(pointers, tiles, new)


def _arguments(context: tuple[Array, int], tiles: Array) -> tuple[Any, ...]:
    return tiles.astype(np.int64), context[0], context[1]  # a copy, in a type that subtracts as its author expects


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

    @property
    def rests_on(self) -> str:
        return f"{self.label} {user_code.fingerprint(self.function)}"

    def __call__(self, tiles: Array, goal: Array, width: int) -> float:
        return self.function(tiles, goal, width)

    def check_fit(self, puzzle: Puzzle) -> None:
        if (at_goal := self.value_at_goal(puzzle)) and self.admissible:
            raise InputError(f"The heuristic {self.label} is not admissible: it gives {at_goal} for the goal.")

    def value_at_goal(self, puzzle: Puzzle) -> int:
        return self.value(puzzle, np.array(puzzle.goal))

    def follows_the_goal(self, puzzle: Puzzle, other: tuple[int, ...]) -> bool:
        return self.value_at_goal(puzzle) == 0 < self.value(puzzle, np.array(other))

    def prepare(self, puzzle: Puzzle, job: Job) -> Evaluator:
        bridge = self._bridge(puzzle)
        with job.stage(f"Compiling {self.label}"):
            return Evaluator(CODE, bridge.pointers(np.uint8), bridge)

    def raise_failure(self, puzzle: Puzzle, tiles: Array) -> None:
        self.value(puzzle, tiles)

    def value(self, puzzle: Puzzle, tiles: Array) -> int:
        return int(min(max(self._bridge(puzzle).value(tiles), 0), MAX_ESTIMATE))

    def _bridge(self, puzzle: Puzzle) -> user_code.Bridge:
        context = frozen(np.array(puzzle.goal, np.int64)), puzzle.columns
        return user_code.Bridge(self.function, self.label, _arguments, context)
