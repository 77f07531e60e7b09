"""States that wait to be estimated together, by a user's model. A kernel calls back into Python once for each batch."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from fewest.compiler import user_code
from fewest.compiler.compilable import Compilable, switch
from fewest.compiler.intrinsics import call_address
from fewest.compiler.jit import Array
from fewest.search.protocol import NONE, Domain, NoEstimate


class Batch(Compilable):
    def __init__(self, like: Array, estimate_all: Callable[[Array], Array] | None, room: int) -> None:
        """Without a model, it is not used."""
        self.is_used, self.room, self._estimate_all = switch(estimate_all is not None), room, estimate_all
        self.states, self.values = np.repeat(like[None], room, axis=0), np.zeros(room)
        self.nodes = np.zeros(room, np.int64)  # for a search that must note whose the states are
        self._callback, self.address = user_code.callback(lambda _, __, count: self.fill(count))

    def fill(self, count: int) -> float:
        assert self._estimate_all
        self.values[:count] = self._estimate_all(self.states[:count])
        return 0

    def put(self, row: int, domain: Domain, state: Array, move: int) -> None:
        """The state after this move; or if that is NONE, the state itself."""
        for index in range(state.size):
            self.states[row, index] = state[index]
        if move != NONE:
            domain.apply(self.states[row], move)

    def estimate(self, domain: Domain, count: int) -> None:
        """Fill in the values of the first rows."""
        if math.isnan(self.ask(count)):
            raise NoEstimate
        for row in range(count):
            if domain.is_goal(self.states[row]):
                self.values[row] = 0

    def ask(self, count: int) -> Any:
        return call_address(self.address, 0, self.values[:count])


class PlainBatch(Batch):
    def ask(self, count: int) -> Any:
        return self.fill(count)
