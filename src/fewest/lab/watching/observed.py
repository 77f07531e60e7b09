"""A search that says nothing of itself, pieced together from its calls of `successors`.

A state can be a child many times over, and the search does not say which of those it expands. So each child is handed
out as an object of its own, equal to the others, and the one that comes back tells. A search that keeps its states as
keys of a dict brings back the first object, whatever path it has found since. Its solution then gives it away, and each
expansion is taken to be of the cheapest path so far.
"""

import copy
import functools
import itertools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

from fewest.lab.watching.recording import DUPLICATE, EXPAND, GENERATE, GOAL, START, Recording
from fewest.search.protocol import NONE, Cost


class Child(NamedTuple):
    state: Any
    cost: Cost


class Call(NamedTuple):
    state: Any
    child: int  # whose object it was given, if any
    children: range
    line: int


class Observed:
    def __init__(self, start: Any, h: Callable[[Any], Any]) -> None:
        self.start, self._h = start, functools.cache(h)
        self._children: list[Child] = []
        self._calls: list[Call] = []
        self._numbers: dict[int, int] = {}  # of the children, by their object's id
        self.goal: Call | None = None

    def expand(self, state: Any, edges: Any, line: int) -> list[tuple[Any, Any, Cost]]:
        """Returns the edges to hand out."""
        own, first = [(action, _distinct(child), cost) for action, child, cost in edges], len(self._children)
        self._calls.append(self._call(state, range(first, first + len(own)), line))
        for number, (_, child, cost) in enumerate(own, first):
            self._children.append(Child(child, cost))
            self._numbers[id(child)] = NONE if id(child) in self._numbers or child is self.start else number
        return own

    def reach_goal(self, state: Any, line: int) -> None:
        self.goal = self._call(state, range(0), line)

    def write(self, recording: Recording, solution: list[Any] | None, cost: Cost) -> None:
        """`solution` has the states of the path that the search returned."""
        calls = list(self._calls)
        if solution:
            calls.append((self.goal or self._call(solution[-1], range(0), NONE))._replace(state=solution[-1]))
        taken, g = self._resolved(calls, by_identity=True)
        if solution and abs(g[taken[-1]] - cost) > 1e-9 * cost:
            taken, g = self._resolved(calls, by_identity=False)

        # Expanding the start again is a new iteration only if no older child is taken after that.
        oldest_to_come = list(itertools.accumulate((math.inf if c == NONE else c for c in reversed(taken)), min))[::-1]
        writer, roots = _Writer(recording, self._h, set(taken)), dict[Any, int]()
        for index, (call, child) in enumerate(zip(calls, taken, strict=True)):
            is_restart = child == NONE and call.state == self.start and oldest_to_come[index] >= call.children.start
            if not index or (is_restart and index < len(self._calls)):
                writer.begin_round()
                roots.clear()
            if child == NONE and call.state not in roots:
                roots[call.state] = writer.add_root(call.state)
            recording.close(node := roots[call.state] if child == NONE else writer.nodes[child])
            if index == len(self._calls):
                step = recording.add(GOAL, recording.number(call.state), cost, 0, node, call.line)
                recording.routes[step] = list(map(recording.number, solution or ()))
            else:
                recording.add(EXPAND, recording.state[node], recording.g[node], recording.h[node], node, call.line)
            for number in call.children:
                writer.add_child(number, self._children[number].state, g[number], node, call.line)

    def _call(self, state: Any, children: range, line: int) -> Call:
        return Call(state, self._numbers.get(id(state), NONE), children, line)

    def _resolved(self, calls: list[Call], by_identity: bool) -> tuple[list[int], dict[int, Cost]]:
        """The child that each call expands, or NONE for a root. And each child's g."""
        taken, g, cheapest = [], {NONE: 0}, dict[Any, int]()
        for call in calls:
            is_restart = call.child == NONE and call.state == self.start
            cheapest = {self.start: NONE} if is_restart else cheapest
            taken.append(call.child if by_identity and call.child != NONE else cheapest.setdefault(call.state, NONE))
            for number in call.children:
                child = self._children[number]
                g[number] = g[taken[-1]] + child.cost
                if g[number] < g[cheapest.setdefault(child.state, number)]:
                    cheapest[child.state] = number
        return taken, g


class _Writer:
    """Tells the children that are opened from the duplicates, which needs the search's future."""

    def __init__(self, recording: Recording, h: Callable[[Any], Any], taken: set[int]) -> None:
        self._recording, self._h, self._taken = recording, h, taken
        self.nodes: dict[int, int] = {}  # by child
        self._cheapest: dict[int, int] = {}  # by state
        self._idle = set[int]()  # the open nodes that it never takes

    def begin_round(self) -> None:
        self._recording.begin_round()
        self._cheapest.clear()

    def add_root(self, state: Any) -> int:
        number = self._recording.number(state)
        self._cheapest[number] = self._recording.add(START, number, 0, self._h(state), NONE, NONE)
        return self._cheapest[number]

    def add_child(self, child: int, state: Any, g: Cost, parent: int, line: int) -> None:
        recording, number = self._recording, self._recording.number(state)
        old = self._cheapest.get(number, NONE)
        is_cheaper = old == NONE or g < recording.g[old]
        replaces = is_cheaper and old in self._idle
        if not (child in self._taken or old == NONE or replaces):
            recording.add(DUPLICATE, number, g, None, parent, line)
            return
        recording.close(old if replaces else NONE)
        node = self.nodes[child] = recording.add(GENERATE, number, g, self._h(state), parent, line)
        if is_cheaper:
            self._cheapest[number] = node
        if child not in self._taken:
            self._idle.add(node)


# Python shares equal strings and small numbers, but not those of a subclass.
_SUBCLASSES: dict[type, type] = {kind: type(kind.__name__, (kind,), {}) for kind in (str, int)}


def _distinct(state: Any) -> Any:
    """An equal object that is not the same one, if there can be such."""
    if type(state) in _SUBCLASSES:
        return _SUBCLASSES[type(state)](state)
    twin = type(state)(iter(state)) if type(state) in (tuple, frozenset) else copy.copy(state)
    return twin if twin == state else state
