"""From both ends."""

import itertools
import math
from collections import deque
from dataclasses import replace
from typing import Any

from fewest.course import judging
from fewest.course.checking import Exercise, Function, Remark, Shown, brief, is_equal, same_as, unless
from fewest.course.disguises import PLAIN, UNORDERED
from fewest.course.graph_cases import graphs, smallest_first
from fewest.course.guard import Fault
from fewest.course.judging import on_graphs
from fewest.course.small_graphs import SmallGraph, given_by_student, typed

FIRST_MEETING = "It stops at the first meeting. That is a solution, but a better one may come after it."
ONE_END = "It searches from one end only."
COMPARES_STATES = "It compares two states when their priorities tie, which fails on boards. Give `min` a `key`."
# The first two need a node at a time to go wrong. In the last, the layers grow alike from both ends.
TRAPS = [
    typed("SA1 SB1 AC1 BD1 GC1 GE1 EF1 FA1 GD1 DH1", False),
    typed("SA1 SB1 AC1 CD1 DG1 BD1 GE1 EC1", False),
    typed("SA1 SB1 AC1 AD1 BE1 CF1 CH1 DI1 GJ1 GK1 JL1 JM1 KN1 LO1 LP1 MQ1 EN1", False),
]


def _cases() -> list[SmallGraph]:
    with_one_goal = [graph for graph in graphs(directed=False, most_states=8) if len(graph.goals) == 1]
    return smallest_first([*with_one_goal, *TRAPS])


def _length_fault(given: Any, length: float) -> str | None:
    wanted = None if length == math.inf else length
    return unless(is_equal(given, wanted) and given is not False, f"It gives {brief(given)}, and should give {wanted}.")


def _judge_breadth_first(search: Function, graph: SmallGraph) -> str | None:
    problem = graph.problem(expanded := list[str]())

    def neighbours(state: Any) -> list[Any]:
        return [child for _, child, _ in problem.successors(state)]

    given = search(problem.start, graph.disguise.state(graph.goals), neighbours)
    if fault := _length_fault(given, length := graph.fewest_moves):
        return fault
    near, far = graph.depths, graph.distances(graph.goals, count_moves=True)
    beyond = [state for state in expanded if 2 * min(near[state], far[state]) > length]
    if beyond and _grows_alike(near, far, length):
        return f"It expands {beyond[0]}, which is more than halfway from both ends."
    repeats = [state for at, state in enumerate(expanded) if state in expanded[:at]]
    return judging.repeat_finding(repeats, graph, judging.SKIP_SEEN)


def _grows_alike(near: dict[str, float], far: dict[str, float], length: float) -> bool:
    """Only then must the sides take turns. A search may also always choose the smaller layer, and that is right."""
    one, other = ([list(side.values()).count(depth) for depth in range(int(length) // 2 + 2)] for side in (near, far))
    return one == other and all(a < b for a, b in itertools.pairwise(one))


def _towards_start(graph: SmallGraph) -> dict[str, float]:
    return {state: min(graph.from_start[state], abs(graph.h["S"] - h)) for state, h in graph.h.items()}


def _judge_mm(search: Function, graph: SmallGraph) -> str | None:
    problem, back = graph.problem(expanded := list[str]()), _towards_start(graph)

    def roads(state: Any) -> list[tuple[Any, Any]]:
        return [(child, cost) for _, child, cost in problem.successors(state)]

    def h(state: Any, target: Any) -> Any:
        return {"S": back, graph.goals: graph.h}[graph.letter_of(target)][graph.letter_of(state)]

    try:
        given = search(problem.start, graph.disguise.state(graph.goals), roads, h)
    except Fault as fault:
        if graph.disguise is UNORDERED and "'<' not supported" in str(fault):
            return Remark(COMPARES_STATES)  # The lesson's own `first_meeting` does so too.
        raise
    if wrong := _length_fault(given, graph.optimum):
        return wrong
    for state in expanded:
        sides = (graph.from_start[state], graph.h[state]), (graph.to_goal[state], back[state])
        if min(2 * g for g, _ in sides) > graph.optimum:
            return f"It expands {state}, which is more than halfway from both ends."
        if min(max(g + left, 2 * g) for g, left in sides) > graph.optimum:
            return f"It expands {state}, whose priority on either side is above the optimum, {graph.optimum:g}."
    repeats = [state for at, state in enumerate(expanded) if expanded[:at].count(state) > len(graph.roads[state]) + 1]
    return judging.repeat_finding(repeats, graph, judging.SKIP_STALE)


def _show_mm(graph: SmallGraph) -> Shown:
    words, picture = replace(graph, disguise=PLAIN).shown(with_h=True)
    back = ", ".join(f"h({state}) = {h:g}" for state, h in _towards_start(graph).items())
    return f"{words}; towards S, {back}" + graph.disguise.in_words(list(graph.h)), picture


def _node_by_node(start: str, goal: str, neighbours: Function, sides: tuple[int, ...] = (0, 1)) -> Any:
    if start == goal:
        return 0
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
        ends, g, waiting = (start, goal), [{start: 0}, {goal: 0}], [[start], [goal]]
        best = 0 if start == goal else math.inf
        while all(waiting) and not (stops_early and best < math.inf):
            nodes = [(priority(g[side][s], h(s, ends[1 - side])), side, s) for side in (0, 1) for s in waiting[side]]
            least, side, state = min(nodes, key=lambda node: node[0])
            if best <= least:
                break
            waiting[side].remove(state)
            for child, cost in roads(state):
                if g[side][state] + cost < g[side].get(child, math.inf):
                    g[side][child] = g[side][state] + cost
                    waiting[side] += [] if child in waiting[side] else [child]
                    best = min(best, g[side][child] + g[1 - side].get(child, math.inf))
        return None if best == math.inf else best

    return search


def _first_meeting(edges: Any) -> str | None:
    graph = given_by_student(edges, {}, directed=False)
    if len(graph.h) > 3:
        return "It can be done with only three states."
    first = _mm(stops_early=True)("S", "G", graph.roads.__getitem__, lambda state, target: 0)
    return unless(first > graph.optimum, f"The first meeting there costs {first:g}, which is the optimum.")


CHECKS: dict[str, Exercise] = {
    "from both ends": on_graphs(
        _judge_breadth_first,
        [
            ("The sides take turns by the node. Each must finish a whole layer.", _node_by_node),
            (ONE_END, lambda *arguments: _node_by_node(*arguments, sides=(0,))),  # type: ignore[misc]
        ],
        judging.bare,
        _cases,
    ),
    "mm's priority": same_as(
        lambda g, h: max(g + h, 2 * g),
        lambda: sorted(itertools.product((*range(6), 0.5, 140, 2000), repeat=2), key=sum),
        [("That is A*'s priority, which lets a side run past the middle.", lambda g, h: g + h)],
    ),
    "mm": on_graphs(
        _judge_mm,
        [
            (FIRST_MEETING, _mm(stops_early=True)),
            ("The priority is f alone, which lets a side run past the middle.", _mm(lambda g, h: g + h)),
            ("The priority leaves out the heuristic.", _mm(lambda g, h: 2 * g)),
        ],
        _show_mm,
        _cases,
    ),
    "a bad first meeting": _first_meeting,
    "two trees": same_as(
        lambda branching, length: sum(
            branching**depth for half in (length // 2, length - length // 2) for depth in range(half + 1)
        ),
        lambda: itertools.product(range(1, 6), range(12)),
    ),
}
