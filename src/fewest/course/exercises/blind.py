"""Searching blind."""

import collections
from typing import Any

from fewest import domains, textbook
from fewest.core.words import counted
from fewest.course import judging, mistaken, small_boards
from fewest.course.checking import Exercise, Function, Remark, brief, is_equal, unless, whole
from fewest.course.guard import Fault
from fewest.course.judging import on_graphs
from fewest.course.mistaken import best_first
from fewest.course.small_graphs import Outcome, SmallGraph


def _judge_depth_first(search: Function, graph: SmallGraph) -> str | None:
    outcome = graph.run(search)
    repeats = judging.seen_twice(outcome)
    remark = Remark(f"It expands {repeats[0]} again, which it need not. {judging.SKIP_SEEN}") if repeats else None
    return judging.path_fault(outcome, graph) or _depth_fault(outcome, graph) or remark


def _depth_fault(outcome: Outcome, graph: SmallGraph) -> str | None:
    """Only on a tree do all versions agree on the order."""
    parents = {b: a for a, b, _ in graph.edges}
    if len(parents) < len(graph.edges) or "S" in parents:
        return None
    order = list(dict.fromkeys(outcome.expanded))
    for at, state in enumerate(order[1:], 1):
        unfinished = [above for above in order[:at] if any(child not in order[:at] for child, _ in graph.roads[above])]
        if unfinished and parents.get(state) != unfinished[-1]:
            return f"It leaves {unfinished[-1]} before it has searched below it, so it is not depth-first."
    return None


def _judge_breadth_first(search: Function, graph: SmallGraph) -> str | None:
    outcome = graph.run(search)
    deep = (state for state in outcome.expanded if graph.depths[state] > graph.fewest_moves)
    return (
        judging.moves_fault(outcome, graph)
        or judging.repeat_finding(judging.seen_twice(outcome), graph, judging.SKIP_SEEN)
        or next((_beyond_the_goal(state) for state in deep), None)
    )


def _judge_uniform_cost(search: Function, graph: SmallGraph) -> str | None:
    outcome = graph.run(search)
    far = (state for state in outcome.expanded if graph.from_start[state] > graph.optimum)
    return (
        judging.cost_fault(outcome, graph)
        or judging.order_fault(outcome, graph, lambda g, h: g, "g", but=graph.goals)
        or judging.repeat_finding(judging.repeats_of(outcome, graph), graph, judging.SKIP_STALE)
        or next((_beyond_the_goal(state) for state in far), None)
    )


def _beyond_the_goal(state: str) -> Remark:
    return Remark(f"It expands {state}, which is further from S than the goal is. It could stop when it takes a goal.")


def _judge_layers(layers: Function, graph: SmallGraph) -> str | None:
    counts = collections.Counter(graph.depths.values())
    wanted = [counts[moves] for moves in range(len(graph.h)) if counts[moves]]
    given = layers(graph.problem([]))
    return unless(is_equal(given, wanted), f"It gives {brief(given)}, and should give {wanted}.")


def _diameter(answer: Any) -> str | None:
    furthest = max(small_boards.distances(4, 2).values())
    if whole(answer) == furthest + 1:
        return "That is the number of layers. The first is at distance 0."
    if answer < furthest:
        return f"Some boards need more than {counted(whole(answer), 'move')}."
    return unless(answer == furthest, f"No board needs {answer} moves.")


def _detour(pair: Any) -> str | None:
    if not (isinstance(pair, list | tuple) and len(pair) == 2):
        raise Fault('Give two towns, such as ("Arad", "Bucharest").')
    start, goal = pair
    if start == goal:
        return "Give two different towns."
    problem = domains.romania(start, goal).problem()
    fewest, cheapest = (textbook.run(search(problem)) for search in (textbook.breadth_first, textbook.a_star))
    if {start, goal} == {"Arad", "Bucharest"}:
        return "That is the lesson's own pair. Find another."
    return unless(
        len(cheapest.actions) > len(fewest.actions), f"Both ways take {counted(len(fewest.actions), 'road')} there."
    )


def _newest(arrival: int, **_: Any) -> int:
    return -arrival


def _oldest(arrival: int, **_: Any) -> int:
    return arrival


CHECKS: dict[str, Exercise] = {
    "depth-first": on_graphs(
        _judge_depth_first,
        [
            (mistaken.NO_MEMORY, best_first(_newest, remembers=False)),
            ("It takes the oldest node. Depth-first search takes the newest.", best_first(_oldest, keeps_first=True)),
        ],
        judging.bare,
    ),
    "breadth-first": on_graphs(
        _judge_breadth_first,
        [
            (mistaken.NO_MEMORY, best_first(_oldest, remembers=False)),
            ("It takes the newest node. Breadth-first search takes the oldest.", best_first(_newest, keeps_first=True)),
        ],
        judging.bare,
    ),
    "uniform-cost": on_graphs(
        _judge_uniform_cost,
        [
            *mistaken.about_duplicates(lambda g, **_: g, but=mistaken.NO_REOPENING),
            (
                "The priority is the last step's cost. It should be the whole path's.",
                best_first(lambda step, **_: step),
            ),
            ("Nodes are taken in the order of their arrival, not of their cost.", best_first(_oldest)),
        ],
        SmallGraph.shown,
    ),
    "layers": on_graphs(_judge_layers, [], judging.bare),
    "the diameter of 2x4": _diameter,
    "a cheaper detour": _detour,
}
