"""Pancakes: sort a stack, smallest on top, by flipping over some of its top. Burnt ones must also end burnt side down.

A burnt pancake is two places, its upper side and its lower. So both puzzles reverse the start of a row.
"""

import functools
import random
from collections.abc import Callable, Hashable
from typing import Any, ClassVar

import numpy as np

from fewest.compiler.intrinsics import u64
from fewest.compiler.jit import Array, allocating
from fewest.core import picture
from fewest.core.errors import InputError
from fewest.core.picture import Box, Label, Picture
from fewest.domains import reading
from fewest.domains.permutations import Arrangement, Rearrangements, as_numbers, check_size
from fewest.runtime.jobs import Job
from fewest.search.instance import as_long_as
from fewest.search.protocol import BuiltIn, Cost, Heuristic


class Gap(BuiltIn):
    """Count the neighbours that are not neighbours in the target (Helmert, 2010). A flip parts only one pair.

    The plate is one more pancake. Gap-k is weaker on purpose: it overlooks the gaps beside the k smallest.
    """

    def __init__(self, stack: "Pancakes", backward: bool, job: Job, k: int = 0) -> None:
        self.plate, self.flipped = stack.start.size, stack.sides * np.array(stack.move_names, np.int64)
        place = np.argsort([*(stack.start if backward else stack.goal), self.plate])
        self.gap = (abs(place[:, None] - place) > 1).astype(np.int64)
        self.gap[: stack.sides * k] = self.gap[:, : stack.sides * k] = 0

    def estimate(self, domain: Any, state: Array) -> int:
        total = self.gap[state[state.size - 1], self.plate]
        for place in range(state.size - 1):
            total += self.gap[state[place], state[place + 1]]
        return total  # type: ignore[no-any-return]

    def after(self, domain: Any, state: Array, h: Cost, move: int) -> Cost:
        cut = self.flipped[u64(move)]
        below = u64(state[u64(cut)] if cut < self.plate else self.plate)
        return h - self.gap[below, u64(state[u64(cut - 1)])] + self.gap[below, u64(state[0])]


class Pancakes(Arrangement):
    """A move is named by how many pancakes it flips."""

    heuristics: ClassVar[dict[str, Callable[..., Heuristic]]] = {"gap": Gap, "gap-K": Gap} | Arrangement.heuristics
    best_heuristic, default_method, checks_cycles = "gap", "ida-star", False
    sides = 1

    def __init__(self, start: list[int], goal: list[int]) -> None:
        count = len(goal) // self.sides
        check_size(len(goal), count)
        super().__init__(start, goal, _flips(count, self.sides), range(3 - self.sides, count + 1))

    def why_unsolvable(self) -> str:
        return ""  # Flips sort any stack.

    def random_state(self, rng: random.Random) -> Array:
        pancakes = self.goal.reshape(-1, self.sides).tolist()
        rng.shuffle(pancakes)
        return np.array([rng.sample(sides, len(sides)) for sides in pancakes]).ravel()

    def picture(self, path: list[Array]) -> Picture:
        count, thickness = self.goal.size // self.sides, 0.42
        shapes: list[picture.Shape] = [Box(0, count * thickness + 0.06, 4, 0.1, picture.GREY)]
        for place, number in enumerate(path[-1][:: self.sides].tolist()):
            width, y = 1 + 2.7 * (number // self.sides) / max(count - 1, 1), place * thickness + 0.05
            shapes.append(Box(2 - width / 2, y, width, 0.36, picture.ORANGE))
            if self.sides == 2:
                shapes.append(Box(2 - width / 2, y + (0 if number % 2 else 0.28), width, 0.08, picture.INK))
            shapes.append(Label(2, y + 0.18, str(self.labels[number]), size=0.25))
        return Picture(4, count * thickness + 0.2, shapes)


class BurntPancakes(Pancakes):
    """The label of a pancake's burnt side is negative."""

    sides = 2

    def __init__(self, stack: list[int]) -> None:
        super().__init__(_both_sides(stack), _both_sides(sorted(map(abs, stack))))
        self.state_count = 2 ** len(stack) * float(np.prod(np.arange(1.0, min(len(stack), 20) + 1)))

    def pieces(self) -> dict[str, int]:
        return {str(self.labels[place]): place for place in range(0, self.goal.size, 2)}

    def view(self) -> tuple[Callable[[Any, Array], Array], Any]:
        return _upper_sides, np.array(self.labels, np.int64)

    def as_rows(self, states: Array) -> Array:
        return super().as_rows(states[:, ::2])

    def unview(self) -> tuple[Callable[[Any, Array], Array], Any]:
        return _with_lower_sides, super().unview()[1]  # type: ignore[index]

    def unview_simpler(self) -> tuple[Callable[[Any, Array], Array], Any]:
        return _two_sided, self.start.size // 2

    def decode(self, state: Array) -> Hashable:
        """A pattern follows only one side of a pancake."""
        sides: Any = super().decode(state)
        return tuple(upper or (lower and -lower) for upper, lower in zip(sides[::2], sides[1::2], strict=True))

    def encode(self, state: Any) -> Array:
        return super().encode(_both_sides(state))


def pancake(stack: Any) -> Pancakes:
    """A stack of pancakes to sort. A move is named by the number of pancakes that it flips.

    Its heuristics are 'gap', 'gap-K', and the pattern databases of `permutations`.

    Args:
        stack: The sizes, top first: different whole numbers.

    Returns:
        An instance, for `search.solve`.
    """
    sizes = reading.distinct_numbers(stack, "A stack of pancakes")
    if min(sizes) < 0:
        raise InputError(f"No pancake has the size {min(sizes)}. If a minus marks a burnt side, use burnt pancakes.")
    return Pancakes(sizes, sorted(sizes))


def burnt_pancake(stack: Any) -> BurntPancakes:
    """As `pancake`, but each must also end with its burnt side down.

    Args:
        stack: The sizes, from 1 and top first. A negative one has its burnt side up.

    Returns:
        An instance, for `search.solve`.
    """
    sizes = reading.distinct_numbers(stack, "A stack of burnt pancakes")
    if 0 in sizes:
        raise InputError("Number burnt pancakes from 1: a 0 cannot show which side is up.")
    reading.distinct_numbers(list(map(abs, sizes)), "A stack of burnt pancakes")
    return BurntPancakes(sizes)


def read(source: str) -> list[Pancakes]:
    """A stack on each line."""
    return reading.each_stack(source, pancake)


def read_burnt(source: str) -> list[BurntPancakes]:
    """A stack on each line. A negative pancake has its burnt side up."""
    return reading.each_stack(source, burnt_pancake)


@functools.lru_cache(maxsize=16)
def _flips(count: int, sides: int) -> Rearrangements:
    row = range(count * sides)
    moves = tuple((*row[:cut][::-1], *row[cut:]) for cut in range(2, len(row) + 1, sides))
    return Rearrangements(moves, (1,) * len(moves))


def _both_sides(stack: Any) -> list[int]:
    return [side for size in stack for side in (size, size and -size)]


@allocating
def _upper_sides(labels: Array, state: Array) -> Array:
    return labels[state[::2]]


@allocating
def _with_lower_sides(table: tuple[Array, Array, Array], upper: Array) -> Array:
    return as_numbers(table, _two_sided(upper.size, upper))


@allocating
def _two_sided(count: int, upper: Array) -> Array:
    return np.column_stack((as_long_as(count, upper), -upper)).ravel()
