"""A search that says nothing of itself, pieced together from its calls of `successors`.

A state can be a child many times over, and the search does not say which of those it expands. So each child is handed
out as an object of its own, equal to the others, and the one that comes back tells. A search that keeps its states as
keys of a dict brings back the first object, whatever path it has found since. Its solution then gives it away, and each
expansion is taken to be of the cheapest path so far.
"""

import copy
import functools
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
        goal = (
            [(self.goal or self._call(solution[-1], range(0), NONE))._replace(state=solution[-1])] if solution else []
        )
        calls = [*self._calls, *goal]
        taken, g = self._resolved(calls, by_identity=True)
        if solution and abs(g.get(taken[-1], 0) - cost) > 1e-9 * cost:
            taken, g = self._resolved(calls, by_identity=False)

        will_be_taken, steps, cheapest = set(taken), dict[int, int](), dict[int, int]()  # by child, and by state
        idle = set[int]()  # the open nodes that it never takes
        for index, (call, child) in enumerate(zip(calls, taken, strict=True)):
            state = recording.number(call.state)
            if child == NONE:
                if not index or call.state == self.start:
                    recording.begin_round()
                    cheapest.clear()
                steps[NONE] = cheapest[state] = recording.add(START, state, 0, self._h(call.state), NONE, NONE)
            recording.close(node := steps[child])
            if index == len(self._calls):
                step = recording.add(GOAL, state, cost, 0, node, call.line)
                recording.routes[step] = list(map(recording.number, solution or ()))
                return
            recording.add(EXPAND, state, recording.g[node], recording.h[node], node, call.line)
            for number in call.children:
                made, its_g = self._children[number].state, g[number]
                old = cheapest.get(state := recording.number(made), NONE)
                is_cheaper = old == NONE or its_g < recording.g[old]
                if number in will_be_taken or (is_cheaper and (old == NONE or old in idle)):
                    recording.close(old if is_cheaper and old in idle else NONE)
                    steps[number] = recording.add(GENERATE, state, its_g, self._h(made), node, call.line)
                    cheapest[state] = steps[number] if is_cheaper else old
                    idle |= {steps[number]} if number not in will_be_taken else set()
                else:
                    recording.add(DUPLICATE, state, its_g, None, node, call.line)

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


# Python shares equal strings and small numbers, but not those of a subclass.
_SUBCLASSES: dict[type, type] = {kind: type(kind.__name__, (kind,), {}) for kind in (str, int)}


def _distinct(state: Any) -> Any:
    """An equal object that is not the same one, if there can be such."""
    if type(state) in _SUBCLASSES:
        return _SUBCLASSES[type(state)](state)
    twin = type(state)(iter(state)) if type(state) in (tuple, frozenset) else copy.copy(state)
    return twin if twin == state else state
