"""Dual lookups (Felner, Zahavi, Schaeffer and Holte, 2005).

A state of a permutation puzzle says which piece is on each place. Its *dual* is the inverse: it says which place each
piece is on. The moves that solve the one, undone in reverse, solve the other, so both are equally far from the target.
A table that is asked about the dual gives a second opinion, from no more memory.

The duals of two neighbours may be far apart, so this heuristic is not consistent.
"""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from fewest.compiler.compilable import Compilable
from fewest.compiler.intrinsics import as_array, scratch, u64
from fewest.compiler.jit import Array, frozen
from fewest.search.protocol import Cost, Heuristic
from fewest.search.sources import Described, Recipe, name_of

MOST_PLACES = 1000


class Inverse(Compilable):
    def __init__(self, target: Array) -> None:
        self.target, self.home = frozen(target.astype(np.int64)), frozen(np.argsort(target))

    def write(self, state: Array, dual: Array) -> int:
        """Returns by how many moves the dual may be farther from the target than the state."""
        for place in range(state.size):
            dual[u64(self.home[u64(state[place])])] = self.target[place]
        return 0


class OfTheDual(Heuristic):
    def __init__(self, inner: Heuristic, duality: Any) -> None:
        self.inner, self.duality, self.admissible, self.whole = inner, duality, inner.admissible, inner.whole

    def estimate(self, domain: Any, state: Array) -> Cost:
        dual = as_array(scratch(MOST_PLACES, state.dtype), state.size)
        detour = self.duality.write(state, dual)
        return max(self.inner.estimate(domain, dual) - detour, 0)

    def allows_goal(self, h: Cost) -> bool:
        return self.inner.allows_goal(h)

    def stepping_parts(self) -> list[Heuristic]:
        return []

    def table_sizes(self) -> dict[int, int]:
        return self.inner.table_sizes()

    def with_room(self, state: Array, slots: int) -> Self:
        return self._around(self.inner.with_room(state, 1))

    def plain(self) -> Self:
        return self._around(self.inner.plain())

    def _around(self, inner: Heuristic) -> Self:
        own = copy.copy(self)
        own.inner = inner
        return own


@dataclass(frozen=True, repr=False)
class _Dual(Described):
    name: str
    inner: Any

    def with_parts(self, change: Callable[[Any], Any]) -> Described:
        inner = change(self.inner)
        return _Dual(self.name.replace(name_of(self.inner), name_of(inner)), inner)

    def recipe(self, instance: Any, method: str) -> Recipe:
        inner: Recipe = instance.recipe(self.inner, method)
        instance.duality(False)  # which refuses a puzzle without one
        return inner._replace(
            name=self.name, make=lambda job, backward: OfTheDual(inner.make(job, backward), instance.duality(backward))
        )


def dual(heuristic: Any, *, name: str | None = None) -> Described:
    """The heuristic's value for the dual state alone, on a board or a permutation puzzle.

    It is admissible if the heuristic is, but not consistent. Search with `bpmx=True` to gain from that.

    Args:
        heuristic: A name, a function, or any other heuristic.
        name: What results and plots call it.

    Returns:
        The heuristic.
    """
    return _Dual(name or f"dual({name_of(heuristic)})", heuristic)
