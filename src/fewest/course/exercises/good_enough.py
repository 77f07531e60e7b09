"""Good enough."""

import itertools
import math
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from fewest.core.words import counted
from fewest.course import judging, mistaken
from fewest.course.checking import Exercise, Function, Remark, same_as, unless
from fewest.course.graph_cases import graphs, smallest_first
from fewest.course.guard import Fault
from fewest.course.mistaken import best_first
from fewest.course.small_graphs import SmallGraph, given_by_student, typed
from fewest.textbook import Problem

Run = tuple[float, frozenset[str]]  # a beam's moves to the goal, and the states that it keeps


def _weighted(g: float, h: float, weight: float, **_: Any) -> float:
    return g + weight * h


def _judge_weighted(search: Function, graph: SmallGraph, weight: float) -> str | None:
    outcome = graph.run(search, graph.estimate, weight)
    return (
        judging.cost_fault(outcome, graph, weight)
        or judging.order_fault(outcome, graph, lambda g, h: g + weight * h, "g + weight · h")
        or judging.repeat_finding(judging.repeats_of(outcome, graph), graph, judging.SKIP_STALE)
    )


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


def _beam_cases() -> Iterator[tuple[SmallGraph, int]]:
    """Estimates are 0 only at a goal, so it does not matter how soon the beam tests for one."""
    chance = random.Random(1)
    crowded = ["SA1 SB1 SC1 SD1 SE1 AG1 BF1 FG1 CH1 HF1", "SA1 SB1 AB1 BC1 BD1 DG1", "SA1 AS1 AB1 BG1"]
    for graph in smallest_first([*graphs(), *map(typed, crowded * 20)]):
        for width in (1, 2, 3):
            most = chance.choice((2, 9, 9))
            h = {state: 0 if state in graph.goals else chance.randint(1, most) for state in graph.h}
            yield replace(graph, h=h), width


def _runs(graph: SmallGraph, width: int, layer: Sequence[str] = "S", seen: Iterable[str] = "") -> Iterator[Run]:
    """For every way to break the ties."""
    kept = frozenset((*seen, *layer))
    if not layer or set(layer) & set(graph.goals):
        yield 0 if layer else math.inf, kept
        return
    children = sorted({child for state in layer for child, _ in graph.roads[state]} - kept)
    least = sorted(map(graph.h.__getitem__, children))[:width]
    for chosen in itertools.combinations(children, len(least)):
        if sorted(map(graph.h.__getitem__, chosen)) == least:
            yield from ((moves + 1, states) for moves, states in _runs(graph, width, chosen, kept))


def _judge_beam(search: Function, graph: SmallGraph, width: int) -> str | None:
    outcome, runs = graph.run(search, graph.estimate, width), list(_runs(graph, width))
    alike = [kept for moves, kept in runs if moves == outcome.moves]
    if not alike:
        return f"It finds {_in_words(outcome.moves)}, where this beam finds {_in_words(runs[0][0])}."
    if strays := min(([state for state in outcome.expanded if state not in kept] for kept in alike), key=len):
        return f"It expands {strays[0]}, which this beam drops."
    repeats = judging.seen_twice(outcome)
    return Remark(f"It expands {repeats[0]} again, which it need not.") if repeats else None


def _in_words(moves: float) -> str:
    return "no path" if moves == math.inf else f"a path of {counted(int(moves), 'move')}"


def _edges_and_estimates(answer: Any) -> Any:
    if not (isinstance(answer, list | tuple) and len(answer) == 2 and isinstance(answer[1], dict)):
        raise Fault("Give a pair, as the cell's comment shows: a list of edges, and a dict of estimates.")
    return answer


def _nearly_twice(answer: Any) -> str | None:
    graph = given_by_student(*_edges_and_estimates(answer))
    if not graph.is_admissible:
        return "Its estimates are not admissible, so the bound does not apply."
    ties = (lambda arrival: arrival, lambda arrival: -arrival)
    searches = [best_first(lambda g, h, arrival, tie=tie, **_: (g + 2 * h, tie(arrival))) for tie in ties]
    cost, *others = sorted({graph.run(search, graph.estimate).cost for search in searches})
    finds = "With lucky ties, weighted A* finds" if others else "Weighted A* finds"
    fault = f"{finds} a path of {cost:g} there, and the optimum is {graph.optimum:g}."
    return unless(cost >= 1.8 * graph.optimum, fault)


def _wider_is_worse(answer: Any) -> str | None:
    edges, h = _edges_and_estimates(answer)
    graph = given_by_student([(*edge[:2], 1) for edge in edges], h)
    if len(set(graph.h.values())) < len(graph.h):
        return "Give each state an estimate of its own, so that no tie decides. A state that you leave out has 0."
    narrow, wide = (graph.run(_beam(), graph.estimate, width).moves for width in (1, 2))
    return unless(wide > narrow, f"Width 1 finds {_in_words(narrow)}, and width 2 finds {_in_words(wide)}.")


CHECKS: dict[str, Exercise] = {
    "weighted a-star": judging.on_graphs_with(
        "weight",
        lambda: itertools.product(graphs(), (1, 1.5, 3)),
        _judge_weighted,
        [
            *mistaken.about_duplicates(_weighted),
            ("The weight is left out, or multiplies g as well as h.", best_first(lambda g, h, **_: g + h)),
            (mistaken.NO_STEP, best_first(lambda g, h, step, weight, **_: g - step + weight * h)),
            ("The priority leaves out g, so this is greedy search.", best_first(lambda h, **_: h)),
            ("The weight multiplies g. It belongs to h.", best_first(lambda g, h, weight, **_: weight * g + h)),
        ],
    ),
    "beam": judging.on_graphs_with(
        "width",
        _beam_cases,
        _judge_beam,
        [
            (mistaken.NO_MEMORY, _beam(remembers=False)),
            ("Children that were dropped count as seen. Only those that are kept should.", _beam(marks_dropped=True)),
            ("It keeps the greatest estimates. Keep the least.", _beam(sign=-1)),
            ("It keeps more than `width` children.", _beam(extra=1)),
            ("It keeps more than `width` children.", _beam(extra=99)),
        ],
        with_costs=False,
        is_fair=lambda graph: all((h == 0) == (state in graph.goals) for state, h in graph.h.items()),
    ),
    "the least possible": same_as(
        lambda length, weight: math.ceil(length / weight),
        lambda: itertools.product((*range(1, 60), 0, 1001), (1, 2, 1.5, 1.25, 5)),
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
