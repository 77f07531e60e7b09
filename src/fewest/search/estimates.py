"""The wrappers that make a heuristic ready to search with."""

import copy
import math
from collections.abc import Hashable, Mapping
from typing import Any, Self

from fewest.compiler import user_code
from fewest.compiler.jit import Array, padded
from fewest.search.protocol import BuiltIn, Cost, Heuristic, NoEstimate

# Only an admissible heuristic may call a state a dead end. Any other's infinity counts as this.
VERY_FAR = 1e15


class Zero(BuiltIn):
    shares: Mapping[Hashable, float] = {}

    def estimate(self, domain: Any, state: Array) -> int:
        return 0

    def after(self, domain: Any, state: Array, h: Cost, move: int) -> int:
        return 0


class Function(Heuristic):
    """A user's function, which a kernel calls through a pointer."""

    pointers: user_code.Pointers  # once it has room

    def __init__(
        self, bridge: user_code.Bridge, admissible: bool, consistent: bool, compiles: bool, backward: bool
    ) -> None:
        self.admissible, self.consistent, self.backward = admissible, consistent, backward
        self.most = math.inf if admissible else VERY_FAR
        self.bridge, self.compiles = bridge, compiles

    def with_room(self, state: Array, slots: int) -> Self:
        """Only a compiled search asks for room, so only that waits for the function to compile."""
        own = copy.copy(self)
        own.pointers = self.bridge.pointers(state.dtype, self.compiles)
        return own

    def estimate(self, domain: Any, state: Array) -> Cost:
        if not self.backward and domain.is_goal(state):
            return 0
        value = self.value(state)
        if value != value:
            raise NoEstimate
        return min(max(value, 0), self.most)

    def value(self, state: Array) -> Cost:
        return user_code.ask(self.pointers, state)

    def own_value(self, domain: Any, state: Array) -> Cost:
        return self.bridge.value(state)

    def table_sizes(self) -> dict[int, int]:
        return self.bridge.table_sizes()

    def plain(self) -> Self:
        twin = copy.copy(self)
        twin.value = self.bridge.value  # type: ignore[method-assign]
        return twin


class FromScratch(Heuristic):
    """Gives `after` to a heuristic that has only `estimate`."""

    def __init__(self, inner: Heuristic, like: Array) -> None:
        self.inner, self.spare = inner, padded(like)

    def estimate(self, domain: Any, state: Array) -> Cost:
        return self.inner.estimate(domain, state)

    def after(self, domain: Any, state: Array, h: Cost, move: int) -> Cost:
        for index in range(state.size):
            self.spare[index] = state[index]
        domain.apply(self.spare, move)
        return self.inner.estimate(domain, self.spare)


def ready(made: Heuristic, like: Array, slots: int) -> Heuristic:
    """For one compiled search: with room for its memos, and with a move-by-move form."""
    return with_steps(made.with_room(like, slots), like)


def with_steps(made: Heuristic, like: Array) -> Heuristic:
    return made if made.has_steps() else FromScratch(made, like)
