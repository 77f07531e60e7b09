"""The distance to a goal from every state that can be reached from an origin, in a hash table.

First the states are listed, breadth-first, with the edges between them. Then Dijkstra's algorithm follows those edges
backwards from the goals. So a puzzle needs no ranking of its states, no moves that lead back, and no single goal.

The work begins as Python. If it lasts, the same functions go on compiled, with the same arrays.
"""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from fewest.compiler import user_code
from fewest.compiler.compilable import Compilable, call_compiled, has_users_code
from fewest.compiler.jit import COMPILER_IS_OFF, Array, frozen, helper, same_entries
from fewest.core.errors import InputError, TooLargeError
from fewest.runtime.jobs import Job, Pace
from fewest.runtime.machine import memory_share, show_bytes
from fewest.runtime.progress import show_count
from fewest.search.guards import in_kernel, in_python
from fewest.search.instance import Instance
from fewest.search.protocol import NONE, BadMove, Cost, Domain
from fewest.search.storage.open_list import LINK_BYTES, OpenList
from fewest.search.storage.plain import NODE_BYTES, PlainOpenList, widened
from fewest.search.storage.records import record_type

PYTHON_SECONDS = 0.5  # Work that lasts longer is compiled.
PYTHON_EDGES = 50_000  # Likewise, for the way back.
FIRST_ROOM, MOST_ROOM = 1 << 6, 1 << 30
SLICE = 1 << 13
PRIME, FACTOR = 2_147_483_629, 1_540_483_477  # so small that the hash never overflows, and is the same in Python
_EDGE = record_type(cost="f8", other="i4", earlier="i4")
_TALLY = record_type(states="i8", expanded="i8", edges="i8")


@helper
def slot_of(states: Array, slots: Array, state: Array) -> int:
    """Where the hash table has this state's number, or would put it."""
    code = 0
    for entry in state:
        code = (code + entry.item() % PRIME) * FACTOR % PRIME
    slot = (code ^ code >> 15) & len(slots) - 1
    while slots[slot] != NONE and not same_entries(state, states[slots[slot]]):
        slot = slot + 1 & len(slots) - 1
    return slot


class Space(Compilable):
    """The states that have been found, by number. Each has a chain of edges, to the states that get its distance."""

    edges: Any
    tally: Any

    def __init__(self, like: Array, from_origin: bool) -> None:
        self.states, self.from_origin = np.zeros((FIRST_ROOM, like.size), like.dtype), from_origin
        self.slots = np.full(2 * FIRST_ROOM, NONE, np.int32)
        self.distances, self.last_edges = np.zeros(FIRST_ROOM), np.zeros(FIRST_ROOM, np.int32)
        self.edges, self.tally = np.zeros(FIRST_ROOM, _EDGE), np.zeros(1, _TALLY)

    def find(self, state: Array) -> int:
        """Its number, or NONE."""
        return int(self.slots[slot_of(self.states, self.slots, state)])

    def enter(self, number: int) -> None:
        self.slots[slot_of(self.states, self.slots, self.states[number])] = number

    def add(self, state: Array) -> int:
        number = int(self.tally[0].states)
        for index in range(state.size):
            self.states[number, index] = state[index]
            if self.states[number, index] != state[index]:  # It does not fit the type.
                raise BadMove
        self.enter(number)
        self.distances[number], self.last_edges[number] = math.inf, NONE
        self.tally[0].states += 1
        return number

    def join(self, parent: int, child: int, cost: Cost) -> None:
        near, far = (parent, child) if self.from_origin else (child, parent)
        edge = self.edges[self.tally[0].edges]
        edge.cost, edge.other, edge.earlier = cost, far, self.last_edges[near]
        self.last_edges[near] = self.tally[0].edges
        self.tally[0].edges += 1

    def is_full(self) -> bool:
        return bool(self.tally[0].states == len(self.states) or self.tally[0].edges == len(self.edges))


class ValueSpace(Space):
    """For a textbook.Problem, whose states are any hashable values."""

    def __init__(self, like: Array, from_origin: bool) -> None:
        super().__init__(like, from_origin)
        self._numbers: dict[Any, int] = {}

    def find(self, state: Array) -> int:
        return self._numbers.get(state[0], NONE)

    def enter(self, number: int) -> None:
        self._numbers[self.states[number, 0]] = number


@dataclass(frozen=True)
class Distances:
    """A finished table. A state that reaches no goal has an infinite distance."""

    space: Space  # without its edges
    size: int  # in bytes
    size_while_building: int
    was_compiled: bool

    def of(self, state: Array, default: float) -> float:
        number = self.space.find(state)
        return default if number == NONE else float(self.space.distances[number])

    def table_sizes(self) -> dict[int, int]:
        return {id(self.space): self.size}


def to_goals(instance: Instance, origin: Array, goal: Array | None, what: str, job: Job) -> Distances:
    """To this goal; or if it is None, to any of the domain's own. `what` names the puzzle, for people."""
    return _Builder(instance, origin, False, what, job).build(goal)


def from_origin(instance: Instance, origin: Array, what: str, job: Job) -> Distances:
    """The other way: what it costs to get to each state."""
    return _Builder(instance, origin, True, what, job).build(origin)


class _Builder:
    def __init__(self, instance: Instance, origin: Array, from_origin: bool, what: str, job: Job) -> None:
        self._instance, self._what, self._job = instance, what, job
        self._holds_values = origin.dtype.hasobject
        narrow = origin.astype(instance.start.dtype)
        like = narrow if self._holds_values or (narrow == origin).all() else origin
        self._space = (ValueSpace if self._holds_values else Space)(like, from_origin)
        self._space.add(origin)
        self._memory = int(job.room()) if job.memory_limit else min(instance.default_memory, memory_share(1))
        self._peak, self._is_compiled = 0, False

    def build(self, goal: Array | None) -> Distances:
        space = self._space
        self._list_states(tests_goals=goal is None)
        count, edges = int(space.tally[0].states), space.edges[: space.tally[0].edges]
        if (least := edges["cost"].min(initial=0)) < 0:
            raise InputError(f"{self._what} has a move that costs {least:g}. A cost may not be negative.")
        if goal is not None and (number := space.find(goal)) != NONE:
            space.distances[number] = 0
        space.distances = space.distances[:count].copy()
        self._find_distances()
        space.states = frozen(_narrowed(space.states[:count]))
        space.slots, space.distances = frozen(space.slots), frozen(space.distances)
        del space.edges, space.last_edges
        size = space.states.nbytes + space.slots.nbytes + space.distances.nbytes + count * self._value_bytes()
        return Distances(space, size, max(self._peak - size, 0), self._is_compiled)

    def _list_states(self, tests_goals: bool) -> None:
        space, tally, pace = self._space, self._space.tally[0], Pace(1)
        state, child = widened(space.states[0]), widened(space.states[0])
        plain, compiled = in_python(self._instance.domain), in_kernel(self._instance.domain, state)
        may_compile = self._instance.compiles and not COMPILER_IS_OFF
        compile_at = time.perf_counter() + PYTHON_SECONDS
        with self._job.stage("Listing states") as stage:
            stage.detail = lambda: f"{show_count(tally.states)} found"
            while tally.expanded < tally.states:
                self._job.check()
                began = time.perf_counter()
                self._is_compiled = may_compile and tally.expanded > 0 and began >= compile_at
                self._make_room()
                try:
                    domain = compiled if self._is_compiled else plain
                    self._call(_expand, domain, space, state, child, tests_goals, pace.nodes)
                except Exception as error:  # Numba's front end raises many kinds.
                    if not (self._is_compiled and (name := has_users_code(compiled))):
                        raise
                    # If the fault is the user's, Python meets it in the same state, and says what it is.
                    self._is_compiled = may_compile = False
                    self._call(_expand, plain, space, state, child, tests_goals, 1)
                    user_code.warn_of_plain_python(name, error)
                    pace = Pace(1)
                pace.adjust(time.perf_counter() - began)

    def _make_room(self) -> None:
        space, tally = self._space, self._space.tally[0]
        if tally.edges == len(space.edges):
            self._afford(len(space.states), 2 * len(space.edges))
            space.edges = _doubled(space.edges)
        if tally.states == len(space.states):
            self._afford(2 * len(space.states), len(space.edges))
            space.states, space.distances = _doubled(space.states), _doubled(space.distances)
            space.last_edges, space.slots = _doubled(space.last_edges), np.full(2 * len(space.slots), NONE, np.int32)
            for first in range(0, tally.states, SLICE):
                self._job.check()
                self._call(_enter_again, space, first, min(first + SLICE, int(tally.states)))

    def _afford(self, states: int, edges: int) -> None:
        space = self._space
        state_bytes = space.states[0].nbytes + self._value_bytes()
        state_bytes += 2 * space.slots.itemsize + space.distances.itemsize + space.last_edges.itemsize
        self._peak = states * state_bytes + edges * (_EDGE.itemsize + LINK_BYTES)
        if self._peak > self._memory or max(states, edges) > MOST_ROOM:
            raise TooLargeError(
                f"{self._what} has more than {space.tally[0].states - 1:,} states, and perhaps has no end of them. "
                f"To list them takes more than {show_bytes(self._memory)} of memory."
            )

    def _value_bytes(self) -> int:
        return NODE_BYTES // 2 + self._instance.state_bytes() if self._holds_values else 0

    def _find_distances(self) -> None:
        space, edges = self._space, int(self._space.tally[0].edges)
        goals, compiles = np.flatnonzero(space.distances == 0), edges > PYTHON_EDGES and not COMPILER_IS_OFF
        waiting = OpenList(edges) if compiles else PlainOpenList()
        arguments = space.edges, space.last_edges, space.distances, goals, waiting
        with self._job.stage("Finding distances", total=len(space.distances)) as stage:
            slices, _alive = call_compiled(_spread, *arguments) if compiles else (_spread(*arguments), None)
            for stage.done in slices:
                self._job.check()

    def _call(self, function: Callable[..., None], *arguments: Any) -> None:
        if self._is_compiled:
            call_compiled(function, *arguments)
        else:
            function(*arguments)


def _expand(domain: Domain, space: Space, state: Array, child: Array, tests_goals: bool, count: int) -> None:
    """The next states in the queue. If room runs out in one, it is expanded again later: an edge may be there twice."""
    for parent in range(space.tally[0].expanded, space.tally[0].expanded + count):
        if parent == space.tally[0].states:
            return
        for index in range(state.size):
            state[index] = space.states[parent, index]
        if tests_goals and domain.is_goal(state):  # It is expanded too, as a state that is no goal may look like it.
            space.distances[parent] = 0
        move = domain.next_move(state, NONE, NONE)
        while move != NONE:
            if space.is_full():
                return
            cost = domain.cost(state, move)
            if cost < math.inf:
                for index in range(state.size):
                    child[index] = state[index]
                domain.apply(child, move)
                number = space.find(child)
                if number != parent:
                    space.join(parent, space.add(child) if number == NONE else number, cost)
            move = domain.next_move(state, NONE, move)
        space.tally[0].expanded += 1


def _enter_again(space: Space, first: int, end: int) -> None:
    for number in range(first, end):
        space.enter(number)


def _spread(edges: Any, last_edges: Array, distances: Array, goals: Array, waiting: OpenList) -> Iterator[int]:
    """Dijkstra's algorithm. What waits is an edge, for the state at its other end, so that nothing waits twice."""
    done = 0
    while done < len(goals) or waiting.peek() != NONE:
        if done < len(goals):
            near, distance = goals[done], 0.0
        else:
            near, distance = edges[waiting.peek()].other, waiting.least_key()
            waiting.remove_first()
            if distance > distances[near]:
                continue
        edge = last_edges[near]
        while edge != NONE:
            far, through = edges[edge].other, distance + edges[edge].cost
            if through < distances[far]:
                distances[far] = through
                waiting.push(through, 0, edge)
            edge = edges[edge].earlier
        done += 1
        if done % SLICE == 0:
            yield done


def _doubled(array: Array) -> Array:
    larger = np.zeros((2 * len(array), *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


def _narrowed(states: Array) -> Array:
    """A copy, in the smallest type that holds them."""
    if states.dtype.hasobject:
        return states.copy()
    most = max(int(states.max()), ~int(states.min()))
    return states.astype(np.min_scalar_type(~most))
