"""From both ends."""

import itertools
import math
from collections import deque
from typing import Any

from fewest.course.checking import Exercise, Function, Program, brief, is_equal, same_as, unless
from fewest.course.guard import Guarded
from fewest.course.small_graphs import SmallGraph, given_by_student, graphs, typed

FIRST_MEETING = "It stops at the first meeting. That is a solution, but a better one may come after it."
ONE_END = "It searches from one end only."
# The first needs a node at a time to go wrong, and the second has a branch that only a one-way search enters.
TRAPS = [
    typed("SA1 SB1 AC1 BD1 GC1 GE1 EF1 FA1 GD1 DH1", False),
    typed("SA1 SB1 AC1 CD1 DG1 BD1 GE1 EC1", False),
    typed("SA1 AB1 BC1 CD1 DG1 SE1 EF1 FH1", False),
]


def _cases() -> list[SmallGraph]:
    return sorted([*graphs(directed=False, most_states=8), *TRAPS], key=lambda graph: len(graph.edges))


def _judge(given: Any, expanded: list[str], graph: SmallGraph, count_moves: bool) -> str | None:
    near, far = (graph.distances(end, count_moves=count_moves) for end in "SG")
    if not is_equal(given, wanted := None if near["G"] == math.inf else near["G"]):
        return f"It gives {brief(given)}, and should give {wanted}."
    beyond = [state for state in expanded if 2 * min(near[state], far[state]) > near["G"]]
    return unless(not beyond, f"It expands {beyond and beyond[0]}, which is more than halfway from both ends.")


def _judge_breadth_first(search: Function, graph: SmallGraph) -> str | None:
    expanded: list[str] = []

    def neighbours(state: str) -> list[str]:
        expanded.append(state)
        return [there for there, _ in graph.roads(state)]

    return _judge(search("S", "G", neighbours), expanded, graph, count_moves=True)


def _judge_mm(search: Function, graph: SmallGraph) -> str | None:
    expanded: list[str] = []

    def roads(state: str) -> list[tuple[str, Any]]:
        expanded.append(state)
        return graph.roads(state)

    def h(state: str, target: str) -> Any:
        return graph.h[state] if target == "G" else 0

    return _judge(search("S", "G", roads, h), expanded, graph, count_moves=False)


def _node_by_node(start: str, goal: str, neighbours: Function, sides: tuple[int, ...] = (0, 1)) -> Any:
    far, queues = [{start: 0}, {goal: 0}], [deque([start]), deque([goal])]
    for side in itertools.cycle(sides):
        if not queues[side]:
            return None
        for child in neighbours(state := queues[side].popleft()):
            if child in far[1 - side]:
                return far[side][state] + 1 + far[1 - side][child]
            if child not in far[side]:
                far[side][child] = far[side][state] + 1
                queues[side].append(child)
    return None


def _mm(priority: Function = lambda g, h: max(g + h, 2 * g), stops_early: bool = False) -> Function:
    def search(start: str, goal: str, roads: Function, h: Function) -> Any:
        ends, g, waiting, best = (start, goal), [{start: 0}, {goal: 0}], [{start}, {goal}], math.inf
        while all(waiting) and not (stops_early and best < math.inf):
            least, side, state = min(
                (priority(g[side][s], h(s, ends[1 - side])), side, s) for side in (0, 1) for s in waiting[side]
            )
            if best <= least:
                break
            waiting[side].remove(state)
            for child, cost in roads(state):
                if g[side][state] + cost < g[side].get(child, math.inf):
                    g[side][child] = g[side][state] + cost
                    waiting[side].add(child)
                    best = min(best, g[side][child] + g[1 - side].get(child, math.inf))
        return None if best == math.inf else best

    return search


def _first_meeting(edges: Any) -> str | None:
    graph = given_by_student(edges, directed=False)
    if len(graph.h) > 3:
        return "It can be done with only three states."
    first = _mm(stops_early=True)("S", "G", graph.roads, lambda state, target: 0)
    return unless(first > graph.optimum, f"The first meeting there costs {first:g}, which is the optimum.")


def _same_ends(search: Function, *more: Any) -> str | None:
    given = Guarded(search, 30_000)("S", "S", lambda state: [], *more)
    return unless(given == 0 and given is not None, f"When the start is the goal, it gives {brief(given)} and not 0.")


CHECKS: dict[str, Exercise] = {
    "from both ends": Program(
        _cases,
        _judge_breadth_first,
        lambda graph: graph.shown(with_costs=False),
        [
            ("The sides take turns by the node. Each must finish a whole layer.", _node_by_node),
            (ONE_END, lambda *arguments: _node_by_node(*arguments, sides=(0,))),  # type: ignore[misc]
        ],
        SmallGraph.smaller,
        then=_same_ends,
    ),
    "mm's priority": same_as(
        lambda g, h: max(g + h, 2 * g),
        lambda: sorted(itertools.product(range(6), repeat=2), key=sum),
        [("That is A*'s priority, which lets a side run past the middle.", lambda g, h: g + h)],
    ),
    "mm": Program(
        _cases,
        _judge_mm,
        lambda graph: graph.shown(with_h=True),
        [
            (FIRST_MEETING, _mm(stops_early=True)),
            ("The priority is f alone, which lets a side run past the middle.", _mm(lambda g, h: g + h)),
        ],
        SmallGraph.smaller,
        then=lambda search: _same_ends(search, lambda state, target: 0),
    ),
    "a bad first meeting": _first_meeting,
    "two trees": same_as(
        lambda branching, length: sum(
            branching**depth for half in (length // 2, length - length // 2) for depth in range(half + 1)
        ),
        lambda: itertools.product(range(2, 5), range(1, 9)),
    ),
}
