"""Heuristics for a search of a maze, a step at a time.

All take `(here, coins_left, distances)`. The coins are numbered from 0, and the other open cells after them.
`here` is such a number, and `coins_left` an array of them. `distances[cell, coin]` is the steps between the two,
and `distances[cell, -1]` the steps to the end, or 0 if the route may end anywhere.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from fewest.compiler import user_code
from fewest.compiler.intrinsics import i64, scratch
from fewest.compiler.jit import Array, helper
from fewest.core.errors import InputError, one_of
from fewest.search import sources
from fewest.search.sources import Declared

MOST_JOINED = 64
Function = Callable[[int, Array, Array], float]


def no_estimate(here: int, coins_left: Array, distances: Array) -> int:
    return 0


@helper
def farthest_coin(here: int, coins_left: Array, distances: Array) -> int:
    """Even the worst coin must be fetched, and carried to the end."""
    longest = i64(distances[here, -1])
    for coin in coins_left:
        longest = max(longest, i64(distances[here, coin] + distances[coin, -1]))
    return longest


@helper
def spanning_tree(here: int, coins_left: Array, distances: Array) -> int:
    """A route goes to some coin, joins up all the coins, and goes from some coin to the end.

    No way of joining them is shorter than their minimum spanning tree, which Prim's algorithm finds.
    """
    count = coins_left.size
    if not count:
        return i64(distances[here, -1])
    outside, gap = scratch(MOST_JOINED, np.int64), scratch(MOST_JOINED, np.int64)
    first_leg, last_leg = distances[here, coins_left[0]], distances[coins_left[0], -1]
    for place, coin in enumerate(coins_left):
        outside[place], gap[place] = coin, distances[coins_left[0], coin]
        first_leg, last_leg = min(first_leg, distances[here, coin]), min(last_leg, distances[coin, -1])
    total = i64(first_leg + last_leg)
    while count:
        nearest = 0
        for place in range(count):
            nearest = place if gap[place] < gap[nearest] else nearest
        joined, total, count = outside[nearest], total + gap[nearest], count - 1
        outside[nearest], gap[nearest] = outside[count], gap[count]
        for place in range(count):
            gap[place] = min(gap[place], distances[joined, outside[place]])
    return total


BUILT_IN: dict[str, Function] = {
    "none": no_estimate,
    "manhattan": farthest_coin,  # on distances as if there were no walls
    "farthest-coin": farthest_coin,
    "spanning-tree": spanning_tree,
}


@dataclass(frozen=True)
class Heuristic:
    name: str
    function: Function
    admissible: bool

    @property
    def is_built_in(self) -> bool:
        return self.function in BUILT_IN.values()


HeuristicLike: TypeAlias = str | Heuristic | Declared | Function


def heuristic(source: HeuristicLike, *, admissible: bool = False, name: str | None = None) -> Any:
    """The maze heuristic of this name, or one made from a function.

    Args:
        source: A name, or a function `f(here, coins_left, distances) -> int`. `distances[here, coin]` and
            `distances[coin, other_coin]` are steps, and column -1 is the steps to the end. A function
            `f(state)` serves too, as on any puzzle.
        admissible: Your promise that it never overestimates.
        name: What results and plots call it.

    Returns:
        The heuristic.
    """
    if isinstance(source, Heuristic):
        return source
    if isinstance(source, Declared):
        return heuristic(source.function, admissible=source.admissible, name=source.name)
    if isinstance(source, str):
        label = one_of("maze heuristic", source.strip().lower(), BUILT_IN)
        return Heuristic(label, BUILT_IN[label], True)
    if not callable(source):
        raise InputError(f"A heuristic is a name or a function, not {source!r}.")
    if user_code.takes(source, 1):
        return sources.heuristic(source, admissible=admissible, name=name)
    label = name or user_code.name_of(source)
    user_code.check_arguments(source, label, "here", "coins_left", "distances")
    return Heuristic(label, user_code.hashable(source), admissible)
