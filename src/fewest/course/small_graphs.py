"""The graphs on which searches are checked: from S to G, by way of a few letters."""

import functools
import itertools
import math
import random
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from fewest.course import drawing
from fewest.course.checking import Function, Shown, brief
from fewest.course.guard import Fault, Guarded
from fewest.textbook import Problem

Edge = tuple[str, str, Any]


class Outcome(NamedTuple):
    path: list[str] | None
    cost: float  # infinite without a path
    expanded: list[str]

    def in_words(self) -> str:
        return "It finds no path" if self.path is None else f"Its path costs {self.cost:g}"


class SmallGraph(NamedTuple):
    edges: tuple[Edge, ...]
    h: dict[str, Any]  # for every vertex
    directed: bool = True

    def roads(self, state: str) -> list[tuple[str, Any]]:
        back = [] if self.directed else [(a, cost) for a, b, cost in self.edges if b == state]
        return [(b, cost) for a, b, cost in self.edges if a == state] + back

    def distances(self, end: str, towards: bool = False, count_moves: bool = False) -> dict[str, float]:
        """From a vertex or towards it. Bellman and Ford's method shares nothing with the lessons' searches."""
        known = dict.fromkeys(self.h, math.inf) | {end: 0}
        for _, here in itertools.product(self.h, self.h):
            for there, cost in self.roads(here):
                a, b = (there, here) if towards else (here, there)
                known[b] = min(known[b], known[a] + (1 if count_moves else cost))
        return known

    @property
    def optimum(self) -> float:
        return self.distances("S")["G"]

    @property
    def is_admissible(self) -> bool:
        return all(0 <= self.h[state] <= left for state, left in self.distances("G", towards=True).items())

    @property
    def is_consistent(self) -> bool:
        return all(self.h[a] <= cost + self.h[b] for a in self.h for b, cost in self.roads(a))

    def run(self, search: Function, *more: Any, start: str = "S") -> Outcome:
        """An action is named after the vertex that it leads to."""
        expanded: list[str] = []

        def successors(state: str) -> list[tuple[str, str, Any]]:
            expanded.append(state)
            return [(f"to {there}", there, cost) for there, cost in self.roads(state)]

        actions = search(Problem(start, lambda state: state == "G", successors), *more)
        if actions is None:
            return Outcome(None, math.inf, expanded)
        if not isinstance(actions, list | tuple):
            raise Fault(f"It gives {brief(actions)}. A search returns a list of actions, or None.")
        path, cost = [start], 0
        for action in actions:
            costs = [(there, cost) for there, cost in self.roads(path[-1]) if f"to {there}" == action]
            if not costs:
                raise Fault(f"It gives {brief(actions)}, but {action!r} is not an action in {path[-1]}.")
            path, cost = [*path, costs[0][0]], cost + costs[0][1]
        if path[-1] != "G":
            raise Fault(f"It gives {brief(actions)}, which ends in {path[-1]} and not in the goal.")
        return Outcome(path, cost, expanded)

    def shown(self, with_h: bool = False, with_costs: bool = True) -> Shown:
        arrow = "→" if self.directed else "-"
        edges = ", ".join(f"{a}{arrow}{b}" + (f" {cost:g}" if with_costs else "") for a, b, cost in self.edges)
        estimates = ", ".join(f"h({state}) = {h:g}" for state, h in self.h.items())
        words = (f"the graph {edges}" if edges else "a graph with no edges") + (f"; {estimates}" if with_h else "")
        drawn = [(a, b, cost if with_costs else None) for a, b, cost in self.edges]
        return words, drawing.graph(
            drawn, {state: f"h = {h:g}" if with_h else "" for state, h in self.h.items()}, self.directed
        )

    def smaller(self) -> Iterator["SmallGraph"]:
        """Without an edge, or with a lesser number. Its estimates stay admissible if they are."""
        edges, found = self.edges, []
        for at, (a, b, cost) in enumerate(edges):
            found.append(graph_of(edges[:at] + edges[at + 1 :], self.h, self.directed))
            found += [
                self._replace(edges=(*edges[:at], (a, b, less), *edges[at + 1 :])) for less in range(1, math.ceil(cost))
            ]
        found += [
            self._replace(h=self.h | {state: less}) for state, h in self.h.items() for less in range(math.ceil(h))
        ]
        return iter(sorted(filter(lambda g: g.is_admissible >= self.is_admissible, found), key=lambda g: len(g.edges)))


def graph_of(edges: Iterable[Edge], h: dict[str, Any] | None = None, directed: bool = True) -> SmallGraph:
    listed = tuple((a, b, cost) for a, b, cost in edges)
    states = dict.fromkeys(["S", *sorted({end for edge in listed for end in edge[:2]} - {"G"}), "G"])
    return SmallGraph(listed, {state: (h or {}).get(state, 0) for state in states}, directed)


def typed(text: str, directed: bool = True, **h: Any) -> SmallGraph:
    """From text such as 'SA1 AG3'."""
    return graph_of([(word[0], word[1], int(word[2:])) for word in text.split()], h, directed)


def given_by_student(edges: Any, h: Any = None, directed: bool = True) -> SmallGraph:
    def is_edge(edge: Any) -> bool:
        return len(edge) == 3 and isinstance(edge[0], str) and isinstance(edge[1], str) and bool(edge[2] > 0)

    if not (isinstance(edges, list | tuple) and 0 < len(edges) <= 40 and all(map(is_edge, edges))):
        raise Fault('Give 1 to 40 edges, each like ("S", "A", 3), with a cost above 0.')
    graph = graph_of(edges, h, directed)
    if len({(a, b) if directed else frozenset((a, b)) for a, b, _ in graph.edges}) < len(graph.edges):
        raise Fault("Two of its edges join the same states.")
    if graph.optimum == math.inf:
        raise Fault("No path leads from S to G.")
    return graph


# Mistakes that few random graphs show.
TRAPS = (
    typed("SG3 SA1 AG1"),
    typed("SA1 SB3 AB1 BG3", A=4),  # B must be reopened.
    typed("SA3 SB1 BA1 AG3"),  # A's first entry is out of date before the goal is taken.
    typed("SA1 SB1 AC1 BD1 CE1 DF1"),
    typed("SA1 AB1 BG1 SC1 CG3", A=2, B=1, C=1),
)


@functools.cache
def graphs(directed: bool = True, most_states: int = 7) -> list[SmallGraph]:
    """Seeded, and smallest first. Their estimates are admissible, and about half are consistent."""
    chance, found = random.Random(1), [graph._replace(directed=directed) for graph in (typed(""), typed("SG1"), *TRAPS)]
    for size, _ in itertools.product(range(3, most_states + 1), range(60)):
        states = ["S", *"ABCDEFHI"[: size - 2], "G"]
        pairs = list((itertools.permutations if directed else itertools.combinations)(states, 2))
        pairs = [pair for pair in pairs if pair != ("S", "G") or chance.random() < 0.3]
        chosen = chance.sample(pairs, min(chance.randint(size - 1, 2 * size), len(pairs)))
        graph, halved = (
            graph_of([(a, b, chance.randint(1, 9)) for a, b in chosen], None, directed),
            chance.random() < 0.5,
        )
        left = {state: int(min(to_go, 30)) for state, to_go in graph.distances("G", towards=True).items()}
        h = {
            state: to_go * 2 // 3 if halved else chance.choice([0, to_go, chance.randint(0, to_go)])
            for state, to_go in left.items()
        }
        found.append(graph._replace(h=h))
    return sorted((graph for graph in found if graph.is_admissible), key=lambda graph: len(graph.edges))


def cost_fault(outcome: Outcome, graph: SmallGraph, factor: float = 1) -> str | None:
    """Unless it is within so many times the optimum."""
    if outcome.cost <= factor * graph.optimum + 1e-9:
        return None
    allowed = f"{factor:g} times the cheapest is" if factor != 1 else "the cheapest costs"
    return f"{outcome.in_words()}, but {allowed} {factor * graph.optimum:g}."


def repeat_fault(outcome: Outcome) -> str | None:
    repeated = [state for at, state in enumerate(outcome.expanded) if state in outcome.expanded[:at]]
    return f"It expands {repeated[0]} more than once, which it need not do here." if repeated else None


def start_fault(search: Function, *more: Any) -> str | None:
    """For when every other case has passed."""
    outcome = typed("GA1 AG1").run(Guarded(search, 30_000), *more, start="G")
    return None if outcome.path == ["G"] else "When the start is a goal itself, the answer is the empty list."
