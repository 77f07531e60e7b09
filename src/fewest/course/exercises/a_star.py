"""A*."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from fewest import domains, textbook, tiles
from fewest.core.costs import is_cost
from fewest.core.errors import one_of
from fewest.course import judging, mistaken, small_boards
from fewest.course.checking import Exercise, Function, brief, same_as, unless
from fewest.course.graph_cases import graphs, smallest_first
from fewest.course.guard import Fault
from fewest.course.judging import on_graphs
from fewest.course.mistaken import best_first
from fewest.course.small_graphs import Outcome, SmallGraph, typed

BY_HAND = typed("SA2 SB5 AB1 AC6 BC2 BG9 CG3", S=6, A=6, B=2, C=2)
WEIGHTED = "The priority counts h for more than g, so a dear path can overtake the best. It is g + h, exactly."


def _fault(outcome: Outcome, graph: SmallGraph) -> str | None:
    """Under an h that is not consistent, right versions differ in their order."""
    order = judging.order_fault(outcome, graph, lambda g, h: g + h, "f") if graph.is_consistent else None
    return judging.cost_fault(outcome, graph) or judging.bound_fault(outcome, graph) or order


def _repeats(outcome: Outcome, graph: SmallGraph) -> str | None:
    return judging.repeat_finding(judging.repeats_of(outcome, graph), graph, judging.SKIP_STALE)


def _judge(search: Function, graph: SmallGraph) -> str | None:
    outcome = graph.run(search, graph.estimate)
    return _fault(outcome, graph) or _repeats(outcome, graph)


def _judge_ties(search: Function, graph: SmallGraph) -> str | None:
    outcome = graph.run(search, graph.estimate)
    return _fault(outcome, graph) or _tie_fault(outcome, graph) or _repeats(outcome, graph)


def _tie_fault(outcome: Outcome, graph: SmallGraph) -> str | None:
    h = graph.h
    for state, waiting in judging.replayed(outcome, graph) if graph.is_consistent else ():
        for other in waiting if state in waiting else ():
            if waiting[other] + h[other] == waiting[state] + h[state] and h[other] < h[state]:
                return f"It takes {state} before {other}, which has the same f and a lesser h."
    return None


def _with_ties() -> list[SmallGraph]:
    """An exact h makes ties, and so does one that is just below it."""
    exact = [graph for graph in graphs() if graph.h == graph.to_goal]
    lower = [replace(graph, h={state: max(h - 1, 0) for state, h in graph.h.items()}) for graph in exact]
    traps = [typed(f"{edges} AG2 BG1", S=3, A=2, B=1) for edges in ("SA1 SB2", "SB2 SA1")]
    return smallest_first([*graphs(), *lower, *traps])


def _by_hand(answer: Any) -> str | None:
    given = list(filter(str.isalnum, answer)) if isinstance(answer, str) else answer
    if not (isinstance(given, list | tuple) and given):
        raise Fault('List the states that it expands, in order, like ["S", "A", "C"].')
    wanted = BY_HAND.run(best_first(lambda g, h, **_: g + h), BY_HAND.estimate).expanded
    for at, state in enumerate(given):
        if not (isinstance(state, str) and state in BY_HAND.h):
            return f"{brief(state)} is not a state of this graph."
        if at == len(wanted):
            return "The goal is taken, but not expanded. Leave it out." if state == "G" else "The search ends sooner."
        if state != wanted[at] and at == 0:
            return f"A search expands its start first, not {state}."
        if state != wanted[at]:
            return f"It is right as far as {', '.join(wanted[:at])}. But {state} does not come next."
    return unless(len(given) == len(wanted), "It is right so far, but the search goes on.")


def _greedy(answer: Any) -> str | None:
    board = small_boards.typed_by_student(answer, (3, 3))
    if not board.is_solvable:
        return "That board is unsolvable."
    found = textbook.run(textbook.greedy(tiles.problem(board), lambda b: b.manhattan)).length
    return unless(
        found != small_boards.distances(3, 3)[board.tiles], f"Greedy search finds the optimum there, {found}."
    )


def _misleading(estimates: Any) -> str | None:
    romania = domains.romania()
    is_table = isinstance(estimates, dict) and all(map(is_cost, estimates.values()))
    if not (is_table and sum(map(bool, estimates.values())) == 1):
        raise Fault('Give one town with an estimate above 0, such as {"Zerind": 500}.')
    for town in estimates:
        one_of("town", town, romania.names)
    problem = romania.problem()

    def h(town: str) -> Any:
        return estimates.get(town, 0)

    routes = [best_first(lambda g, h, arrival, tie=tie, **_: (g + h, tie * arrival))(problem, h) for tie in (1, -1)]
    is_found = [textbook.run(textbook.a_star(problem)).actions == tuple(route) for route in routes]
    ties = "" if all(is_found) else ", if a tie goes its way"
    return unless(not any(is_found), f"With {brief(estimates)}, A* still finds the way of 418 km{ties}.")


def _must_expand(g: dict[str, float], h: dict[str, float], optimum: float) -> set[str]:
    return {state for state in g if g[state] + h[state] < optimum}


def _tables() -> Iterator[tuple[Any, ...]]:
    for graph in (graph for graph in graphs() if graph.is_consistent and graph.optimum < math.inf):
        g = {state: far for state, far in graph.from_start.items() if far < math.inf}
        yield g, {state: graph.h[state] for state in g}, graph.optimum
    yield {"S": 0, "A": 1000, "B": 1001, "G": 2001}, {"S": 2000, "A": 1000, "B": 1000, "G": 0}, 2001


_WRONG_PRIORITIES = [
    ("The priority leaves out g, so this is greedy search.", best_first(lambda h, **_: h)),
    ("The priority has the parent's h. It needs the child's.", best_first(lambda g, parent_h, **_: g + parent_h)),
    (mistaken.NO_STEP, best_first(lambda g, h, step, **_: g - step + h)),
    ("The priority leaves out h, so this is uniform-cost search.", best_first(lambda g, **_: g)),
    (
        "The priority has the last step's cost, in place of the whole path's.",
        best_first(lambda step, h, **_: step + h),
    ),
]
CHECKS: dict[str, Exercise] = {
    "a-star": on_graphs(
        _judge,
        [
            *mistaken.about_duplicates(lambda g, h, **_: g + h),
            *_WRONG_PRIORITIES,
            *((WEIGHTED, best_first(lambda g, h, w=w, **_: g + w * h)) for w in (1.01, 1.05, 1.1, 1.25, 1.5, 2)),
        ],
        judging.with_estimates,
    ),
    "ties": on_graphs(
        _judge_ties,
        [
            *mistaken.about_duplicates(lambda g, h, **_: (g + h, h)),
            *_WRONG_PRIORITIES,
            (
                "Ties in f do not go to the lesser h. Put h in the heap's entry, straight after f.",
                best_first(lambda g, h, **_: g + h),
            ),
        ],
        judging.with_estimates,
        _with_ties,
    ),
    "a-star by hand": _by_hand,
    "greedy goes wrong": _greedy,
    "one bad estimate": _misleading,
    "must be expanded": same_as(
        _must_expand,
        _tables,
        [
            (
                "A state whose f equals the optimum may be spared, as the goal can win the tie.",
                lambda g, h, optimum: {state for state in g if g[state] + h[state] <= optimum},
            )
        ],
        tidy=sorted,
        may_yield=True,
    ),
}
