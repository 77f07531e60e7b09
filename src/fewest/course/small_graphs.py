"""A graph on which searches are checked: from S to G, by way of a few letters."""

import functools
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from fewest.core.costs import is_number
from fewest.course import drawing
from fewest.course.checking import Function, Shown, brief
from fewest.course.disguises import PLAIN, RENAMED, Disguise
from fewest.course.guard import Fault
from fewest.textbook import Problem

Edge = tuple[str, str, Any]
MOST_IN_A_RING = 9


class Outcome(NamedTuple):
    path: list[str] | None
    cost: float  # infinite without a path
    expanded: list[str]

    @property
    def moves(self) -> float:
        return math.inf if self.path is None else len(self.path) - 1


@dataclass(frozen=True, repr=False, kw_only=True)
class _Problem(Problem[Any]):
    """To ask where one action leads is no expansion."""

    edges: Function
    words: Callable[[], str]

    def child(self, state: Any, action: Any) -> tuple[Any, float]:
        return Problem(self.start, self.is_goal, self.edges).child(state, action)

    def __repr__(self) -> str:
        return f"<the problem of {self.words()}>"


@dataclass(frozen=True, eq=False)
class SmallGraph:
    edges: tuple[Edge, ...]
    h: dict[str, Any]  # for every vertex
    directed: bool = True
    goals: str = "G"
    disguise: Disguise = PLAIN

    @functools.cached_property
    def roads(self) -> dict[str, list[tuple[str, Any]]]:
        found = {state: list[tuple[str, Any]]() for state in self.h}
        for a, b, cost in self.edges:
            found[a].append((b, cost))
            if not self.directed and a != b:
                found[b].append((a, cost))
        return found

    def distances(self, ends: Iterable[str], towards: bool = False, count_moves: bool = False) -> dict[str, float]:
        """From some vertices or towards them. Bellman and Ford's method shares nothing with the lessons' searches."""
        known, before = dict.fromkeys(self.h, math.inf) | dict.fromkeys(ends, 0), None
        while known != before:
            before = dict(known)
            for here, roads in self.roads.items():
                for there, cost in roads:
                    a, b = (there, here) if towards else (here, there)
                    known[b] = min(known[b], known[a] + (1 if count_moves else cost))
        return known

    @functools.cached_property
    def from_start(self) -> dict[str, float]:
        return self.distances("S")

    @functools.cached_property
    def to_goal(self) -> dict[str, float]:
        return self.distances(self.goals, towards=True)

    @functools.cached_property
    def depths(self) -> dict[str, float]:
        return self.distances("S", count_moves=True)

    @property
    def optimum(self) -> float:
        return self.to_goal["S"]

    @property
    def fewest_moves(self) -> float:
        return min(self.depths[goal] for goal in self.goals)

    @property
    def is_admissible(self) -> bool:
        return all(0 <= self.h[state] <= left for state, left in self.to_goal.items())

    @property
    def is_consistent(self) -> bool:
        return all(self.h[a] <= cost + self.h[b] for a in self.h for b, cost in self.roads[a])

    @functools.cached_property
    def _letters(self) -> dict[Any, str]:
        return {self.disguise.state(letter): letter for letter in self.h}

    def letter_of(self, state: Any) -> str:
        if state not in self._letters:
            raise ValueError(f"{brief(state)} is not a state of this problem.")
        return self._letters[state]

    def estimate(self, state: Any) -> Any:
        return self.h[self.letter_of(state)]

    def problem(self, expanded: list[str]) -> Problem[Any]:
        """It notes each state whose successors are asked for."""

        def edges(state: Any) -> list[tuple[Any, Any, Any]]:
            return [
                (own, self.disguise.state(there), cost) for own, there, cost in self._actions(self.letter_of(state))
            ]

        def successors(state: Any) -> list[tuple[Any, Any, Any]]:
            expanded.append(self.letter_of(state))
            return edges(state)

        start, goals = self.disguise.state("S"), [self.disguise.state(goal) for goal in self.goals]
        return _Problem(start, lambda state: state in goals, successors, edges=edges, words=lambda: self.shown()[0])

    def _actions(self, letter: str) -> list[tuple[Any, str, Any]]:
        numbered = enumerate(self.roads[letter])
        return [(at if self.disguise.numbers_actions else f"to {there}", there, cost) for at, (there, cost) in numbered]

    def run(self, search: Function, *more: Any) -> Outcome:
        actions = search(self.problem(expanded := list[str]()), *more)
        if actions is None:
            return Outcome(None, math.inf, expanded)
        if not isinstance(actions, list | tuple):
            raise Fault(f"It gives {brief(actions)}. A search returns a list of actions, or None.")
        if self.optimum == math.inf:
            raise Fault(f"It gives {brief(actions)}, but no path leads to the goal. The answer is then None.")
        path, total = ["S"], 0
        for action in actions:
            steps = [(there, cost) for own, there, cost in self._actions(path[-1]) if own == action]
            if not steps:
                raise Fault(f"It gives {brief(actions)}, but {brief(action)} is not an action in {path[-1]}.")
            path, total = [*path, steps[0][0]], total + steps[0][1]
        if path[-1] not in self.goals:
            raise Fault(f"It gives {brief(actions)}, which ends in {path[-1]} and not in the goal.")
        return Outcome(path, total, expanded)

    def shown(self, with_h: bool = False, with_costs: bool = True) -> Shown:
        arrow = "→" if self.directed else "-"
        edges = ", ".join(f"{a}{arrow}{b}" + (f" {cost:g}" if with_costs else "") for a, b, cost in self.edges)
        words = f"the graph {edges}" if edges else "a graph with no edges"
        notes = {state: list[str]() for state in self.h}
        if with_h:
            words += "; " + ", ".join(f"h({state}) = {h:g}" for state, h in self.h.items())
            notes = {state: [f"h = {h:g}"] for state, h in self.h.items()}
        if self.goals != "G":
            words += "; the goal is " + " or ".join(self.goals)
            for goal in self.goals:
                notes[goal].append("goal")
        for state in (a for a, b, _ in self.edges if a == b):
            notes[state].append("loop")
        drawn = [(a, b, cost if with_costs else None) for a, b, cost in self.edges if a != b]
        texts = {state: ", ".join(parts) for state, parts in notes.items()}
        return words + self.disguise.in_words(list(self.h)), drawing.graph(drawn, texts, self.directed, self._places())

    def _places(self) -> dict[str, drawing.Point] | None:
        """A column for each depth, if a ring from S to G will not do."""
        if "G" in self.h and len(self.h) <= MOST_IN_A_RING:
            return None
        columns = {state: min(depth, len(self.h)) for state, depth in self.depths.items()}
        heights, rows, places = Counter(columns.values()), Counter[float](), {}
        for state, column in columns.items():
            places[state] = 2.2 * sorted(heights).index(column), 2.2 * (rows[column] - heights[column] / 2)
            rows[column] += 1
        return places

    def smaller(self) -> Iterator["SmallGraph"]:
        """Plainer, without an edge, or with a lesser number. Its estimates stay admissible if they are."""
        if self.disguise is not PLAIN:
            yield replace(self, disguise=PLAIN)
        if self.disguise not in (PLAIN, RENAMED):
            yield replace(self, disguise=RENAMED)
        yield from (graph for graph in self._reduced() if graph.is_admissible or not self.is_admissible)

    def _reduced(self) -> Iterator["SmallGraph"]:
        if len(self.goals) > 1:
            yield replace(self, goals="G")
        for at in range(len(self.edges)):
            edges = self.edges[:at] + self.edges[at + 1 :]
            yield replace(self, edges=edges, h={state: self.h[state] for state in _states(edges, self.goals)})
        for at, (a, b, cost) in enumerate(self.edges):
            for less in _lesser(cost, 1):
                yield replace(self, edges=(*self.edges[:at], (a, b, less), *self.edges[at + 1 :]))
        for state, h in self.h.items():
            yield from (replace(self, h=self.h | {state: less}) for less in _lesser(h, 0))


def _lesser(number: float, least: int) -> list[int]:
    """Whole numbers, ever nearer to it."""
    span = max(math.ceil(number) - least, 0)
    return [least + span - (span >> shift) for shift in range(span.bit_length())]


def _states(edges: Iterable[Edge], goals: str) -> list[str]:
    return list(dict.fromkeys(["S", *sorted({end for edge in edges for end in edge[:2]} - set(goals)), *goals]))


def graph_of(edges: Iterable[Edge], h: Mapping[str, Any], directed: bool = True, goals: str = "G") -> SmallGraph:
    listed = tuple((a, b, cost) for a, b, cost in edges)
    return SmallGraph(listed, {state: h.get(state, 0) for state in _states(listed, goals)}, directed, goals)


def typed(text: str, directed: bool = True, goals: str = "G", **h: Any) -> SmallGraph:
    """From text such as 'SA1 AG3'."""
    edges = [(word[0], word[1], float(word[2:]) if "." in word else int(word[2:])) for word in text.split()]
    return graph_of(edges, h, directed, goals)


def given_by_student(edges: Any, h: Any, directed: bool = True) -> SmallGraph:
    def is_edge(edge: Any) -> bool:
        is_triple = isinstance(edge, list | tuple) and len(edge) == 3
        return is_triple and all(isinstance(end, str) for end in edge[:2]) and is_finite(edge[2]) and edge[2] > 0

    def is_finite(value: Any) -> bool:
        return is_number(value) and math.isfinite(value)

    if not (isinstance(edges, list | tuple) and 0 < len(edges) <= 40 and all(map(is_edge, edges))):
        raise Fault('Give 1 to 40 edges, each like ("S", "A", 3), with a cost above 0.')
    if not (isinstance(h, dict) and all(map(is_finite, h.values()))):
        raise Fault('Give the estimates as a dict from states to numbers, such as {"A": 2}.')
    graph = graph_of(edges, h, directed)
    if strays := [state for state in h if state not in graph.h]:
        raise Fault(f"It has an estimate for {brief(strays[0])}, which is on no edge.")
    if len({(a, b) if directed else frozenset((a, b)) for a, b, _ in graph.edges}) < len(graph.edges):
        raise Fault("Two of its edges join the same states.")
    if graph.optimum == math.inf:
        raise Fault("No path leads from S to G.")
    return graph
