"""Little memory."""

import functools
import itertools
import math
import numbers
import operator
from typing import Any

from fewest.core.words import counted
from fewest.course import judging
from fewest.course.checking import Exercise, Function, Remark, brief, same_as, unless
from fewest.course.graph_cases import graphs
from fewest.course.guard import Fault
from fewest.course.judging import on_graphs
from fewest.course.small_graphs import SmallGraph, typed
from fewest.textbook.problem import Problem, no_estimate

BY_HAND = typed("SA2 SB3 AC2 BC3 BG7 CG4", S=4, A=4, B=4, C=3)
BY_ONE = "The bound rises by one. Raise it straight to the least f that was cut, and stop if nothing was cut."
NEVER_STOPS = "It goes on after an iteration that has cut nothing. There is no solution then, so stop."
CUTS_EQUAL = "It cuts a node whose f equals the bound, so the bound never rises. Cut only those above it."
LEAST_CUT = "Raise the bound straight to the least f that was cut."
ONLY_ONCE = "It expands S only once, so it does not deepen."
NO_CYCLE_CHECK = "It can return to a state that is on its path already, so it goes round and round."
SHARED_MEMORY = "A state is barred even after the search has backed out of it. Bar only those on the present path."


def _deepening(
    raised: Function = lambda bound, cut: min(cut),
    barred: str = "path",
    unit: bool = False,
    tests_early: bool = False,
    cuts: Function = operator.gt,
    bounds: list[Any] | None = None,
) -> Function:
    """IDA*, with a switch for each usual mistake."""

    def search(problem: Problem[Any], h: Function = no_estimate) -> Any:
        def visit(path: list[Any], g: float, actions: list[Any]) -> Any:
            if barred == "entered":
                seen.add(path[-1])
            if problem.is_goal(path[-1]) and (tests_early or g <= bound):
                return actions
            if cuts(g + h(path[-1]), bound):
                cut.append(g + h(path[-1]))
                return None
            seen.add(path[-1])
            for action, child, cost in problem.successors(path[-1]):
                if child not in {"path": path, "nothing": ()}.get(barred, seen):
                    found = visit([*path, child], g + (1 if unit else cost), [*actions, action])
                    if found is not None:
                        return found
            return None

        bound = h(problem.start)
        while bound < math.inf:
            cut, seen = [math.inf], set[Any]()
            (bounds if bounds is not None else []).append(bound)
            if (found := visit([problem.start], 0, [])) is not None:
                return found
            bound = raised(bound, cut)
        return None

    return search


@functools.lru_cache(1000)
def _bounds_on(graph: SmallGraph) -> list[Any]:
    graph.run(_deepening(bounds=(bounds := list[Any]())), graph.estimate)
    return bounds


def _judge_ida_star(search: Function, graph: SmallGraph) -> str | None:
    outcome, needed = graph.run(search, graph.estimate), len(_bounds_on(graph))
    if fault := judging.cost_fault(outcome, graph) or judging.bound_fault(outcome, graph):
        return fault
    if (begun := outcome.expanded.count("S")) == 1 and graph.h["S"] < graph.optimum < math.inf:
        return ONLY_ONCE
    remark = f"It expands S {begun} times, but needs only {counted(needed, 'iteration')}. {LEAST_CUT}"
    return Remark(remark) if begun > needed else None


def _judge_iterative_deepening(search: Function, graph: SmallGraph) -> str | None:
    outcome = graph.run(search)
    deepens = outcome.expanded.count("S") > 1 or not 2 < graph.fewest_moves < math.inf
    return judging.moves_fault(outcome, graph) or unless(deepens, ONLY_ONCE)


def _by_hand(answer: Any) -> str | None:
    given = answer.tolist() if hasattr(answer, "tolist") else answer
    if not (isinstance(given, list | tuple) and given and all(isinstance(bound, numbers.Real) for bound in given)):
        raise Fault("List the bounds in order, as numbers. For the graph that the lesson works, they are [3, 4, 5].")
    wanted = _bounds_on(BY_HAND)
    for at, bound in enumerate(given):
        if at == len(wanted):
            return f"The goal is found before the bound is {brief(bound)}."
        if bound != wanted[at] and at == 0:
            return "The first bound is the start's own f."
        if bound != wanted[at]:
            return f"Under the bound {wanted[at - 1]}, the least f that is cut is not {brief(bound)}."
    return unless(len(given) == len(wanted), "It is right so far, but the goal is not found yet.")


def _overhead(branching: int, depth: int) -> float:
    nodes = list(itertools.accumulate(branching**level for level in range(depth + 1)))
    return float(sum(nodes) / nodes[-1])


def _by_one(bound: float, cut: list[float]) -> float:
    return bound + 1 if len(cut) > 1 else math.inf


CHECKS: dict[str, Exercise] = {
    "iterative deepening": on_graphs(
        _judge_iterative_deepening,
        [
            (NO_CYCLE_CHECK, _deepening(barred="nothing", unit=True)),
            (SHARED_MEMORY, _deepening(barred="seen", unit=True)),
            (
                "It deepens for ever. Stop when an iteration has cut nothing.",
                _deepening(lambda bound, cut: bound + 1, unit=True),
            ),
        ],
        judging.bare,
        lambda: graphs(most_states=6),
    ),
    "ida-star": on_graphs(
        _judge_ida_star,
        [
            (BY_ONE, _deepening(_by_one)),
            (NEVER_STOPS, _deepening(lambda bound, cut: min(cut) if len(cut) > 1 else bound)),
            (CUTS_EQUAL, _deepening(cuts=operator.ge)),
            (
                "The next bound is the greatest f that was cut. Take the least.",
                _deepening(lambda bound, cut: max(cut[1:], default=math.inf)),
            ),
            (NO_CYCLE_CHECK, _deepening(barred="nothing")),
            (SHARED_MEMORY, _deepening(barred="seen")),
            (SHARED_MEMORY, _deepening(barred="entered")),
            (
                "The goal is tested before the bound. A goal beyond the bound must be cut like any node.",
                _deepening(tests_early=True),
            ),
        ],
        judging.with_estimates,
        lambda: graphs(most_states=6),
    ),
    "bounds by hand": _by_hand,
    "iterations": same_as(
        lambda estimate, length: (length - estimate) // 2 + 1,
        lambda: ((estimate, estimate + gap) for gap in range(0, 42, 2) for estimate in (*range(12), 41)),
        [
            ("The first iteration is left out.", lambda estimate, length: (length - estimate) // 2),
            (
                "The bound rises by 2 each time, as a move changes f by 0 or 2.",
                lambda estimate, length: length - estimate + 1,
            ),
        ],
    ),
    "the price of repeating": same_as(_overhead, lambda: itertools.product((1, 2, 3, 4, 5, 10), range(12))),
}
