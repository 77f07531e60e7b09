"""A `textbook.Problem` as an instance. Its states are any hashable values, so its searches run as plain Python."""

import functools
import gc
import math
import numbers
import sys
import types
from collections import OrderedDict
from collections.abc import Container, Hashable, Iterator
from typing import Any

import numpy as np

from fewest.compiler.jit import Array
from fewest.compiler.user_code import raised
from fewest.core.costs import as_number
from fewest.core.errors import InputError
from fewest.search.instance import Instance, instance_of
from fewest.search.protocol import NONE, Cost, Domain
from fewest.textbook import Problem
from fewest.textbook.problem import step_cost

RECENT_STATES, RECENT_BYTES = 4096, 1 << 21  # of the lists of successors that are kept
MEASURED_EVERY = 16  # lists
EDGE_BYTES = 100
Edge = tuple[Any, Hashable, Cost]


class Successors(Domain):
    """A state is an array that holds one value, and a move is a place in that value's list of successors."""

    move_count, least_cost, whole_costs, cost_type = sys.maxsize, 0, False, object
    called = "The problem"  # in an error

    def __init__(self, problem: Problem[Any]) -> None:
        self._problem, self._recent, self._listings = problem, OrderedDict[Hashable, list[Edge]](), 0
        self._latest: tuple[object, list[Edge]] = object(), []
        self._room = 1  # for so many lists
        self.state_bytes = 0  # what a recent state took, beside all that it shares with its parent

    def __reduce__(self) -> tuple[Any, ...]:
        return Successors, (self._problem,)

    def reversed(self) -> "Successors | None":
        return None if self._problem.predecessors is None else Successors(self._problem.reversed())

    def edges(self, value: Hashable) -> list[Edge]:
        latest, its_edges = self._latest
        if value is latest:  # It is asked again for each of its moves, and to hash it may be slow.
            return its_edges
        edges = self._recent.pop(value, None)
        self._recent[value] = edges = self._listed(value) if edges is None else edges
        while len(self._recent) > self._room:
            self._recent.popitem(last=False)
        self._latest = value, edges
        return edges

    def next_move(self, state: Array, last: int, move: int) -> int:
        return move + 1 if move + 1 < len(self.edges(state[0])) else NONE

    def cost(self, state: Array, move: int) -> Cost:
        return self.edges(state[0])[move][2]

    def apply(self, state: Array, move: int) -> None:
        state[0] = self.edges(state[0])[move][1]

    def is_goal(self, state: Array) -> bool:
        try:
            answer, goal = bool(self._problem.is_goal(state[0])), self._problem.goal
        except Exception as error:
            raise InputError(f"The problem's is_goal raised {error!r} on {state[0]!r}.") from error
        if goal is not None and answer != (state[0] == goal):
            raise InputError(f"The problem's one goal is {goal!r}, but its is_goal gives {answer} for {state[0]!r}.")
        return answer

    def _listed(self, value: Hashable) -> list[Edge]:
        try:
            with np.errstate(over="raise"):
                given = list(self._problem.successors(value))
        except Exception as error:
            raise InputError(f"The problem's successors {raised(error)} on {value!r}.") from error
        edges = [edge for edge in (_checked_edge(value, edge) for edge in given) if edge[2] < math.inf]
        if edges:
            if self._listings < MEASURED_EVERY or self._listings % MEASURED_EVERY == 0:
                self._measure(value, edges)
            self._listings += 1
        return edges

    def _measure(self, parent: Hashable, edges: list[Edge]) -> None:
        shared = self._in_the_start
        of_the_parent = dict(_parts([parent], shared))
        size = sum(map(sys.getsizeof, dict(_parts([edge[1] for edge in edges], shared, of_the_parent)).values()))
        self.state_bytes = size // len(edges)
        self._room = min(RECENT_BYTES // (size + EDGE_BYTES * len(edges)) + 1, RECENT_STATES)

    @functools.cached_property
    def _in_the_start(self) -> dict[int, object]:
        """Such as a map, to which every state may refer."""
        return dict(_parts([self._problem.start]))


def _parts(values: list[Any], *known: Container[int]) -> Iterator[tuple[int, object]]:
    """The objects that these values are made of, with their ids, but for those that are known."""
    waiting, seen = list(values), set[int]()
    while waiting:
        part = waiting.pop()
        is_new = id(part) not in seen and not any(id(part) in some for some in known)
        if is_new and not isinstance(part, type | types.ModuleType | types.FunctionType):
            seen.add(id(part))
            waiting += gc.get_referents(part)
            yield id(part), part


def _checked_edge(value: Hashable, edge: Any) -> Edge:
    is_triple = isinstance(edge, tuple | list) and len(edge) == 3 and isinstance(as_number(edge[2]), numbers.Real)
    # Three numbers may be a bare state too. Then the "next state" is not like the state that it follows.
    if not is_triple or (isinstance(value, tuple) and len(value) == 3 and isinstance(edge[1], numbers.Number)):
        raise InputError(f"A successor must be (action, next state, cost), but {value!r} has {edge!r}.")
    _check_hashable(edge[1])
    return edge[0], edge[1], step_cost(value, edge[1], edge[2])


class ProblemInstance(Instance):
    domain: Successors
    compiles = False

    def __init__(self, problem: Problem[Any]) -> None:
        _check_hashable(problem.start)
        _check_hashable(problem.goal)
        if problem.predecessors is not None and problem.goal is None:
            raise InputError("A problem that gives its predecessors must give its `goal` too.")
        goal = None if problem.goal is None else self.encode(problem.goal)
        super().__init__(Successors(problem), self.encode(problem.start), goal)

    def decode(self, state: Array) -> Any:
        return state[0]

    def encode(self, state: Any) -> Array:
        holder = np.empty(1, object)
        holder[0] = state
        return holder

    def has_users_rules(self) -> bool:
        return True

    def state_bytes(self) -> int:
        own: Successors = getattr(self.domain, "inner", self.domain)  # A survey has wrapped it.
        return super().state_bytes() + own.state_bytes

    def move_name(self, state: Array, move: int) -> Any:
        return self.domain.edges(state[0])[move][0]


instance_of.register(Problem, ProblemInstance)


def _check_hashable(state: Any) -> None:
    try:
        hash(state)
    except TypeError:
        raise InputError(f"A state must be hashable, as a tuple is, and {state!r} is not.") from None
