"""A `textbook.Problem` as an instance. Its states are any hashable values, so its searches run as plain Python."""

import functools
import numbers
import sys
from collections.abc import Hashable
from typing import Any

import numpy as np

from fewest.core.errors import InputError
from fewest.core.jit import Array
from fewest.search.instance import Instance, instance_of
from fewest.search.protocol import NONE, Cost, Domain
from fewest.textbook import Problem

RECENT_STATES = 4096


class Successors(Domain):
    """A state is an array that holds one value, and a move is a place in that value's list of successors."""

    move_count, least_cost, whole_costs, cost_type = sys.maxsize, 0, False, object

    def __init__(self, problem: Problem[Any]) -> None:
        self._problem, self.edges = problem, functools.lru_cache(RECENT_STATES)(self._listed)

    def __reduce__(self) -> tuple[Any, ...]:
        return Successors, (self._problem,)

    def next_move(self, state: Array, last: int, move: int) -> int:
        return move + 1 if move + 1 < len(self.edges(state[0])) else NONE

    def cost(self, state: Array, move: int) -> Cost:
        return self.edges(state[0])[move][2]

    def apply(self, state: Array, move: int) -> None:
        state[0] = self.edges(state[0])[move][1]

    def is_goal(self, state: Array) -> bool:
        try:
            return bool(self._problem.is_goal(state[0]))
        except Exception as error:
            raise InputError(f"The problem's is_goal raised {error!r} on {state[0]!r}.") from error

    def _listed(self, value: Hashable) -> list[tuple[Any, Hashable, Cost]]:
        try:
            edges = list(self._problem.successors(value))
        except Exception as error:
            raise InputError(f"The problem's successors raised {error!r} on {value!r}.") from error
        for edge in edges:
            is_triple = (
                isinstance(edge, tuple | list) and len(edge) == 3 and isinstance(edge[2], int | float | numbers.Real)
            )
            # Three numbers may be a bare state too. Then the "next state" is not like the state that it follows.
            if not is_triple or (isinstance(value, tuple) and len(value) == 3 and isinstance(edge[1], numbers.Number)):
                raise InputError(f"A successor must be (action, next state, cost), but {value!r} has {edge!r}.")
            if not edge[2] >= 0:
                raise InputError(f"The step from {value!r} to {edge[1]!r} costs {edge[2]}. No cost may be negative.")
            _check_hashable(edge[1])
        return [edge for edge in edges if edge[2] < float("inf")]


class ProblemInstance(Instance):
    compiles = False

    def __init__(self, problem: Problem[Any]) -> None:
        _check_hashable(problem.start)
        super().__init__(Successors(problem), self.encode(problem.start))

    def decode(self, state: Array) -> Any:
        return state[0]

    def encode(self, state: Any) -> Array:
        holder = np.empty(1, object)
        holder[0] = state
        return holder

    def move_name(self, state: Array, move: int) -> Any:
        return self.domain.edges(state[0])[move][0]  # type: ignore[attr-defined]


instance_of.register(Problem, ProblemInstance)


def _check_hashable(state: Any) -> None:
    try:
        hash(state)
    except TypeError:
        raise InputError(f"A state must be hashable, as a tuple is, and {state!r} is not.") from None
