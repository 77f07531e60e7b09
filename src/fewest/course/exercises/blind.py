"""Searching blind."""

import collections
import math
from collections.abc import Callable
from typing import Any

from fewest import domains, textbook
from fewest.core.words import counted
from fewest.course import mistaken, small_boards
from fewest.course.checking import Exercise, Function, Program, brief, is_equal, unless, whole
from fewest.course.mistaken import best_first
from fewest.course.small_graphs import SmallGraph, cost_fault, graphs, repeat_fault, start_fault
from fewest.textbook import Problem


def _judge_depth_first(search: Function, graph: SmallGraph) -> str | None:
    outcome, parents = graph.run(search), {b: a for a, b, _ in graph.edges}
    if outcome.path is None and graph.optimum < math.inf:
        return "It finds no path, but there is one."
    if fault := repeat_fault(outcome):
        return fault
    is_tree = len(parents) == len(graph.edges) and "S" not in parents  # Only there do all versions agree on the order.
    for at, state in enumerate(outcome.expanded[1:] if is_tree else [], 1):
        last = outcome.expanded[at - 1]
        if parents[state] != last and any(child not in outcome.expanded[:at] for child, _ in graph.roads(last)):
            return f"It leaves {last} before it has searched below it, so it is not depth-first."
    return None


def _judge_breadth_first(search: Function, graph: SmallGraph) -> str | None:
    outcome, fewest = graph.run(search), graph.distances("S", count_moves=True)["G"]
    if fewest < math.inf and (outcome.path is None or len(outcome.path) - 1 > fewest):
        found = "It finds no path" if outcome.path is None else "Its path is longer than needed"
        return f"{found}: one has {counted(int(fewest), 'move')}."
    return repeat_fault(outcome)


def _judge_uniform_cost(search: Function, graph: SmallGraph) -> str | None:
    outcome, far = graph.run(search), graph.distances("S")
    beyond = [state for state in outcome.expanded if far[state] > graph.optimum]
    wasted = f"It expands {beyond[0]}, which is further from S than the goal is." if beyond else None
    return cost_fault(outcome, graph) or repeat_fault(outcome) or wasted


def _judge_layers(layers: Function, graph: SmallGraph) -> str | None:
    def successors(state: str) -> list[tuple[str, str, Any]]:
        return [(f"to {there}", there, cost) for there, cost in graph.roads(state)]

    counts = collections.Counter(graph.distances("S", count_moves=True).values())
    wanted = [counts[moves] for moves in range(len(graph.h)) if counts[moves]]
    given = layers(Problem("S", lambda state: False, successors))
    return unless(is_equal(given, wanted), f"It gives {brief(given)}, and should give {wanted}.")


def _diameter(answer: Any) -> str | None:
    furthest = max(small_boards.distances(4, 2).values())
    if whole(answer) == furthest + 1:
        return "That is the number of layers. The first is at distance 0."
    return unless(answer >= furthest, f"Some boards need more than {answer}.") or unless(
        answer == furthest, f"No board needs {answer}."
    )


def _detour(pair: Any) -> str | None:
    start, goal = pair
    problem = domains.romania(start, goal).problem()
    fewest, cheapest = (textbook.run(search(problem)) for search in (textbook.breadth_first, textbook.a_star))
    if {start, goal} == {"Arad", "Bucharest"}:
        return "That is the lesson's own pair. Find another."
    return unless(
        len(cheapest.actions) > len(fewest.actions), f"Both ways take {counted(len(fewest.actions), 'road')} there."
    )


def _on_graphs(judge: Callable[..., Any], mistakes: list[Any], costs: bool = False, **more: Any) -> Program:
    return Program(graphs, judge, lambda graph: graph.shown(with_costs=costs), mistakes, SmallGraph.smaller, **more)


def _newest(arrival: int, **_: Any) -> int:
    return -arrival


def _oldest(arrival: int, **_: Any) -> int:
    return arrival


CHECKS: dict[str, Exercise] = {
    "depth-first": _on_graphs(
        _judge_depth_first,
        [
            (mistaken.NO_MEMORY, best_first(_newest, remembers=False)),
            ("It takes the oldest node. Depth-first search takes the newest.", best_first(_oldest, keeps_first=True)),
        ],
        then=start_fault,
    ),
    "breadth-first": _on_graphs(
        _judge_breadth_first,
        [
            (mistaken.NO_MEMORY, best_first(_oldest, remembers=False)),
            ("It takes the newest node. Breadth-first search takes the oldest.", best_first(_newest, keeps_first=True)),
        ],
        then=start_fault,
    ),
    "uniform-cost": _on_graphs(
        _judge_uniform_cost,
        [
            *mistaken.about_duplicates(lambda g, **_: g, but=mistaken.NO_REOPENING),
            (
                "The priority is the last step's cost. It should be the whole path's.",
                best_first(lambda step, **_: step),
            ),
            ("Nodes are taken in the order of their arrival, not of their cost.", best_first(_oldest)),
        ],
        costs=True,
        then=start_fault,
    ),
    "layers": _on_graphs(_judge_layers, []),
    "the diameter of 2x4": _diameter,
    "a cheaper detour": _detour,
}
