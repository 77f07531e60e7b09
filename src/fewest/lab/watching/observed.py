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
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from fewest.lab.watching.recording import CUT, DUPLICATE, EXPAND, GENERATE, GOAL, START, Recording
from fewest.search.protocol import NONE, Cost
from fewest.search.storage.graph import BACKWARD, FORWARD

Estimate = Callable[[Any], Any]


class Child(NamedTuple):
    state: Any
    side: int
    cost: Cost


class Call(NamedTuple):
    state: Any
    side: int  # BACKWARD for a call on `problem.reversed()`
    child: int  # whose object it was given, if any
    children: range
    line: int
    generated: int = 0  # the solver's count before it


class Observed:
    def __init__(self, start: Any, heuristics: Sequence[Estimate]) -> None:
        """`heuristics` has one for each side, or fewer."""
        self.start, self._heuristics = start, [functools.cache(h) for h in heuristics]
        self._children: list[Child] = []
        self._calls: list[Call] = []
        self._numbers: dict[int, int] = {}  # of the children, by their object's id
        self.goal: Call | None = None

    def expand(self, state: Any, side: int, edges: Any, line: int, generated: int) -> list[tuple[Any, Any, Cost]]:
        """Returns the edges to hand out."""
        own, first = [(action, _distinct(child), cost) for action, child, cost in edges], len(self._children)
        children = range(first, first + len(own))
        self._calls.append(Call(state, side, self._number_of(state, side), children, line, generated))
        for number, (_, child, cost) in enumerate(own, first):
            self._children.append(Child(child, side, cost))
            self._numbers[id(child)] = NONE if id(child) in self._numbers or child is self.start else number
        return own

    def reach_goal(self, state: Any, line: int) -> None:
        self.goal = Call(state, FORWARD, self._number_of(state, FORWARD), range(0), line)

    def write(self, recording: Recording, solution: list[Any] | None, cost: Cost, generated: int) -> None:
        """`solution` has the states of the path that the search returned, and `generated` is its last count."""
        calls, has_sides = list(self._calls), any(call.side for call in self._calls)
        if solution and not has_sides and any(child.state == solution[-1] for child in self._children):
            last = self.goal or Call(None, FORWARD, NONE, range(0), NONE)
            calls.append(last if last.state == solution[-1] else last._replace(state=solution[-1], child=NONE))
        taken, g = self._resolved(calls, by_identity=True)
        if solution and calls:
            found = self._meetings(solution, g) if has_sides else [g[taken[-1]]]
            if not any(math.isclose(each, cost) for each in found):
                taken, g = self._resolved(calls, by_identity=False)

        # Expanding the start again is a new iteration only if no older child is taken after that.
        oldest_to_come = list(itertools.accumulate((math.inf if c == NONE else c for c in reversed(taken)), min))[::-1]
        counts = [*(call.generated for call in self._calls[1:]), generated]
        writer, roots = _Writer(recording, self._heuristics, set(taken)), dict[tuple[Any, int], int]()
        for index, (call, child) in enumerate(zip(calls, taken, strict=True)):
            key = call.state, call.side
            is_start_again = child == NONE and key == (self.start, FORWARD) and key in roots
            if not index or (is_start_again and oldest_to_come[index] >= call.children.start and call.children):
                writer.begin_round()
                roots.clear()
            if child == NONE and key not in roots:
                roots[key] = writer.add_root(*key)
            recording.close(node := roots[key] if child == NONE else writer.nodes[child])
            kind = GOAL if index == len(self._calls) else EXPAND
            recording.add(kind, recording.state[node], recording.g[node], recording.h[node], node, call.line, call.side)
            for number in call.children:
                writer.add_child(number, self._children[number].state, g[number], node, call.line)
            if kind == EXPAND:
                writer.charge(len(call.children), counts[index] - call.generated)
        if len(recording.rounds) > 1 and _is_depth_first(calls, taken):
            _show_cuts(recording)

    def _number_of(self, state: Any, side: int) -> int:
        number = self._numbers.get(id(state), NONE)
        return number if number != NONE and self._children[number].side == side else NONE

    def _resolved(self, calls: list[Call], by_identity: bool) -> tuple[list[int], dict[int, Cost]]:
        """The child that each call expands, or NONE for a root. And each child's g."""
        taken, g, by_side = [], {NONE: 0}, [dict[Any, int](), dict[Any, int]()]
        for call in calls:
            if (call.child, call.state, call.side) == (NONE, self.start, FORWARD):
                by_side[FORWARD] = {self.start: NONE}
            cheapest = by_side[call.side]
            taken.append(call.child if by_identity and call.child != NONE else cheapest.setdefault(call.state, NONE))
            for number in call.children:
                child = self._children[number]
                g[number] = g[taken[-1]] + child.cost
                if g[number] < g[cheapest.setdefault(child.state, number)]:
                    cheapest[child.state] = number
        return taken, g

    def _meetings(self, solution: list[Any], g: dict[int, Cost]) -> list[Cost]:
        """The costs at which the two sides meet on the solution."""
        costs: dict[Any, list[set[Cost]]] = {state: [set(), set()] for state in solution}
        costs[solution[0]][FORWARD].add(0)
        costs[solution[-1]][BACKWARD].add(0)
        for number, child in enumerate(self._children):
            if child.state in costs:
                costs[child.state][child.side].add(g[number])
        return [there + back for sides in costs.values() for there, back in itertools.product(*sides)]


def _is_depth_first(calls: list[Call], taken: list[int]) -> bool:
    """Whether each call expands a root, or a child of a node on the path to the call before."""
    path = list[Call]()
    for call, child in zip(calls, taken, strict=True):
        while path and child not in path[-1].children:
            path.pop()
        if child != NONE and not path:
            return False
        path.append(call)
    return True


def _show_cuts(recording: Recording) -> None:
    """For a search that deepens. An iteration's bound is the greatest f that it takes, and a child past it is cut."""
    for first, end in itertools.pairwise([*recording.rounds, len(recording)]):
        steps = range(first, end)
        taken = {recording.link[step] for step in steps if recording.kind[step] in (EXPAND, GOAL)}
        if recording.informed:
            bound = max(map(recording.f, taken))
            recording.bounds.append((first, bound))
        else:  # Its limit is on moves. It looks at the nodes on that limit, and expands none of them.
            bound = max((recording.g[step] for step in steps if recording.kind[step] == EXPAND), default=0)
        for step in steps:
            if recording.kind[step] == GENERATE and step not in taken and recording.f(step) > bound:
                recording.kind[step], recording.until[step] = CUT, 0


class _Writer:
    """Tells the children that are opened from the duplicates, which needs the search's future."""

    def __init__(self, recording: Recording, heuristics: Sequence[Estimate], taken: set[int]) -> None:
        self._recording, self._heuristics, self._taken = recording, heuristics, taken
        self.nodes: dict[int, int] = {}  # by child
        self._cheapest: dict[tuple[int, int], int] = {}  # by state and side
        self._idle = set[int]()  # the open nodes that it never takes
        self._best_meeting: Cost = math.inf

    def begin_round(self) -> None:
        self._recording.begin_round()
        self._cheapest.clear()

    def add_root(self, state: Any, side: int) -> int:
        number = self._recording.number(state)
        self._cheapest[number, side] = self._recording.add(START, number, 0, self._h(state, side), NONE, NONE, side)
        return self._cheapest[number, side]

    def add_child(self, child: int, state: Any, g: Cost, parent: int, line: int) -> None:
        recording, number, side = self._recording, self._recording.number(state), self._recording.side[parent]
        old = self._cheapest.get((number, side), NONE)
        is_cheaper = old == NONE or g < recording.g[old]
        replaces = is_cheaper and old in self._idle
        if not (child in self._taken or old == NONE or replaces):
            recording.add(DUPLICATE, number, g, None, parent, line, side)
            return
        recording.close(old if replaces else NONE)
        node = self.nodes[child] = recording.add(GENERATE, number, g, self._h(state, side), parent, line, side)
        if is_cheaper:
            self._cheapest[number, side] = node
        if child not in self._taken:
            self._idle.add(node)
        other = self._cheapest.get((number, BACKWARD - side), NONE)
        if other != NONE and g + recording.g[other] < self._best_meeting:
            self._best_meeting = g + recording.g[other]
            recording.meet(node, other)

    def charge(self, children: int, generated: int) -> None:
        """Make the last expansion and its children add up to the solver's count. Duplicates are free first."""
        recording, end = self._recording, len(self._recording)
        steps = sorted(range(end - children, end), key=lambda step: recording.kind[step] == DUPLICATE)
        for step in steps[generated:]:
            recording.charge[step] = 0
        recording.charge[-1] += max(generated - children, 0)

    def _h(self, state: Any, side: int) -> Cost:
        return self._heuristics[side](state) if side < len(self._heuristics) else 0


# Python shares equal strings and small numbers, but not those of a subclass.
_SUBCLASSES: dict[type, type] = {kind: type(kind.__name__, (kind,), {}) for kind in (str, int)}


def _distinct(state: Any) -> Any:
    """An equal object that is not the same one, if there can be such."""
    if type(state) in _SUBCLASSES:
        return _SUBCLASSES[type(state)](state)
    twin = type(state)(iter(state)) if type(state) in (tuple, frozenset) else copy.copy(state)
    return twin if twin == state else state
