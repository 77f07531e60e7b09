"""Good enough."""

import itertools
import math
import random
from collections.abc import Iterator
from typing import Any

from fewest.core.words import counted
from fewest.course import mistaken
from fewest.course.checking import Exercise, Function, Program, Shown, same_as, unless
from fewest.course.mistaken import best_first
from fewest.course.small_graphs import SmallGraph, cost_fault, given_by_student, graphs, start_fault
from fewest.textbook import Problem

Case = tuple[SmallGraph, Any]  # with a weight or a width


def _weighted(g: float, h: float, weight: float, **_: Any) -> float:
    return g + weight * h


def _judge_weighted(search: Function, case: Case) -> str | None:
    graph, weight = case
    outcome = graph.run(search, graph.h.__getitem__, weight)
    if fault := cost_fault(outcome, graph, weight):
        return fault
    firsts = sorted((cost + weight * graph.h[child], child) for child, cost in graph.roads("S") if child != "S")
    if (
        len(outcome.expanded) > 1
        and len(firsts) > 1
        and firsts[0][0] < firsts[1][0]
        and outcome.expanded[1] != firsts[0][1]
    ):
        return f"After S it expands {outcome.expanded[1]}, but {firsts[0][1]} has the least priority."
    return None


def _beam(marks_dropped: bool = False, remembers: bool = True, sign: int = 1, extra: int = 0) -> Function:
    def search(problem: Problem[Any], h: Function, width: int) -> Any:
        layer, seen = {problem.start: list[Any]()}, {problem.start}
        while layer:
            for state in filter(problem.is_goal, layer):
                return layer[state]
            children = {
                child: [*layer[state], action]
                for state in layer
                for action, child, _ in problem.successors(state)
                if child not in seen
            }
            layer = {
                child: children[child] for child in sorted(children, key=lambda child: sign * h(child))[: width + extra]
            }
            seen |= set(children if marks_dropped else layer if remembers else ())
        return None

    return search


def _beam_cases() -> Iterator[Case]:
    """No two estimates are equal, so there is one right answer."""
    chance = random.Random(1)
    for graph in graphs():
        h = dict(zip(graph.h, chance.sample(range(1, 10), len(graph.h)), strict=True)) | {"G": 0}
        yield from ((graph._replace(h=h), width) for width in (1, 2))


def _judge_beam(search: Function, case: Case) -> str | None:
    graph, width = case
    given, wanted = (graph.run(some, graph.h.__getitem__, width) for some in (search, _beam()))
    if (given.path is None) != (wanted.path is None) or len(given.path or ()) != len(wanted.path or ()):
        its, right = (
            "no path" if o.path is None else f"a path of {counted(len(o.path) - 1, 'move')}" for o in (given, wanted)
        )
        return f"It finds {its}, where this beam finds {right}."
    strays = [state for state in given.expanded if state not in wanted.expanded]
    is_last_layer = wanted.path is not None  # It may test for the goal a little later.
    return unless(not strays or is_last_layer, f"It expands {strays and strays[0]}, which this beam drops.")


def _show(noun: str, with_costs: bool) -> Function:
    def show(case: Case) -> Shown:
        words, picture = case[0].shown(with_h=True, with_costs=with_costs)
        return f"{words}; {noun} {case[1]:g}", picture

    return show


def _smaller_beam(case: Case) -> Iterator[Case]:
    return ((graph, case[1]) for graph in case[0].smaller() if len(graph.edges) < len(case[0].edges))


def _nearly_twice(answer: Any) -> str | None:
    graph = given_by_student(*answer)
    if not graph.is_admissible:
        return "Its estimates are not admissible, so the bound does not apply."
    ties = (lambda arrival: arrival, lambda arrival: -arrival)
    searches = [best_first(lambda g, h, arrival, tie=tie, **_: (g + 2 * h, tie(arrival))) for tie in ties]
    cost = min(graph.run(search, graph.h.__getitem__).cost for search in searches)
    return unless(
        cost >= 1.8 * graph.optimum,
        f"With lucky ties, weighted A* finds a path of {cost:g} there, and the optimum is {graph.optimum:g}.",
    )


def _wider_is_worse(answer: Any) -> str | None:
    edges, h = answer
    graph = given_by_student([(*edge[:2], 1) for edge in edges], h)
    if len(set(graph.h.values())) < len(graph.h):
        return "Give each state an estimate of its own, so that no tie decides. A state that you leave out has 0."
    narrow, wide = (graph.run(_beam(), graph.h.__getitem__, width).cost for width in (1, 2))
    words = ["nothing" if cost == math.inf else counted(int(cost), "move") for cost in (narrow, wide)]
    return unless(wide > narrow, f"Width 1 finds {words[0]}, and width 2 finds {words[1]}.")


CHECKS: dict[str, Exercise] = {
    "weighted a-star": Program(
        lambda: itertools.product(graphs(), (1, 1.5, 3)),
        _judge_weighted,
        _show("weight", with_costs=True),
        [
            *mistaken.about_duplicates(_weighted, but=mistaken.EXPANDS_STALE),
            ("The weight is left out, or multiplies g as well as h.", best_first(lambda g, h, **_: g + h)),
            ("The weight multiplies g. It belongs to h.", best_first(lambda g, h, weight, **_: weight * g + h)),
        ],
        lambda case: ((graph, case[1]) for graph in case[0].smaller()),
        then=lambda search: start_fault(search, lambda state: 0, 2),
    ),
    "beam": Program(
        _beam_cases,
        _judge_beam,
        _show("width", with_costs=False),
        [
            (mistaken.NO_MEMORY, _beam(remembers=False)),
            ("Children that were dropped count as seen. Only those that are kept should.", _beam(marks_dropped=True)),
            ("It keeps the greatest estimates. Keep the least.", _beam(sign=-1)),
            ("It keeps more than `width` children.", _beam(extra=1)),
            ("It keeps more than `width` children.", _beam(extra=99)),
        ],
        _smaller_beam,
        then=lambda search: start_fault(search, lambda state: 0, 2),
    ),
    "the least possible": same_as(
        lambda length, weight: math.ceil(length / weight),
        lambda: itertools.product(range(1, 60), (1, 2, 1.5, 1.25)),
        [
            (
                "It rounds down. A length is whole, so the bound may be rounded up.",
                lambda length, weight: length // weight,
            )
        ],
    ),
    "nearly twice": _nearly_twice,
    "wider is worse": _wider_is_worse,
}
