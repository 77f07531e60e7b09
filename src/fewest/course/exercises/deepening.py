"""Little memory."""

import itertools
import math
from typing import Any

from fewest.core.words import counted
from fewest.course.checking import Exercise, Function, Program, is_equal, same_as, unless
from fewest.course.small_graphs import SmallGraph, cost_fault, graphs, start_fault, typed
from fewest.textbook.problem import Problem, no_estimate

BY_HAND = typed("SA2 SB3 AC2 BC3 BG7 CG4", S=4, A=4, B=4, C=3)
BY_ONE = "The bound rises by one. Raise it straight to the least f that was cut, and stop if nothing was cut."
NO_CYCLE_CHECK = "It can return to a state that is on its path already, so it goes round and round."
SHARED_MEMORY = "A state is barred even after the search has backed out of it. Bar only those on the present path."


def _deepening(
    raised: Function = lambda bound, cut: min(cut),
    barred: str = "path",
    unit: bool = False,
    tests_early: bool = False,
    bounds: list[Any] | None = None,
) -> Function:
    """IDA*, with a switch for each usual mistake."""

    def search(problem: Problem[Any], h: Function = no_estimate) -> Any:
        def visit(path: list[Any], g: float, actions: list[Any]) -> Any:
            if barred == "entered":
                seen.add(path[-1])
            if problem.is_goal(path[-1]) and (tests_early or g <= bound):
                return actions
            if g + h(path[-1]) > bound:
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


def _bounds_on(graph: SmallGraph, **how: Any) -> list[Any]:
    graph.run(_deepening(bounds=(bounds := list[Any]()), **how), graph.h.__getitem__)
    return bounds


def _judge_ida_star(search: Function, graph: SmallGraph) -> str | None:
    outcome, needed = graph.run(search, graph.h.__getitem__), len(_bounds_on(graph))
    if (begun := outcome.expanded.count("S")) > needed:
        return (
            cost_fault(outcome, graph) or f"It expands S {begun} times, but needs only {counted(needed, 'iteration')}."
        )
    return cost_fault(outcome, graph)


def _judge_iterative_deepening(search: Function, graph: SmallGraph) -> str | None:
    outcome, fewest = graph.run(search), graph.distances("S", count_moves=True)["G"]
    if fewest < math.inf and (outcome.path is None or len(outcome.path) - 1 > fewest):
        return f"It does not find the path of {counted(int(fewest), 'move')}."
    return unless(
        not 1 < fewest < math.inf or outcome.expanded.count("S") > 1, "It expands S only once, so it does not deepen."
    )


def _by_hand(answer: Any) -> str | None:
    given, wanted = list(answer), _bounds_on(BY_HAND)
    if not is_equal(given[:1], wanted[:1]):
        return "The first bound is the start's own f."
    wrong = next((at for at, pair in enumerate(zip(given, wanted, strict=False)) if pair[0] != pair[1]), None)
    if wrong is not None:
        return f"Under the bound {given[wrong - 1]}, the least f that is cut is not {given[wrong]}."
    return unless(len(given) >= len(wanted), "Those are right, but the goal is not found yet.") or unless(
        len(given) == len(wanted), "The goal is found before the last of those."
    )


def _overhead(branching: int, depth: int) -> float:
    nodes = list(itertools.accumulate(branching**level for level in range(depth + 1)))
    return float(sum(nodes) / nodes[-1])


def _by_one(bound: float, cut: list[float]) -> float:
    return bound + 1 if len(cut) > 1 else math.inf


CHECKS: dict[str, Exercise] = {
    "iterative deepening": Program(
        lambda: graphs(most_states=6),
        _judge_iterative_deepening,
        lambda graph: graph.shown(with_costs=False),
        [
            (NO_CYCLE_CHECK, _deepening(barred="nothing", unit=True)),
            (SHARED_MEMORY, _deepening(barred="seen", unit=True)),
            (
                "It deepens for ever. Stop when an iteration has cut nothing.",
                _deepening(lambda bound, cut: bound + 1, unit=True),
            ),
        ],
        SmallGraph.smaller,
        then=start_fault,
    ),
    "ida-star": Program(
        lambda: graphs(most_states=6),
        _judge_ida_star,
        lambda graph: graph.shown(with_h=True),
        [
            (BY_ONE, _deepening(_by_one)),
            (BY_ONE, _deepening(lambda bound, cut: bound + 1)),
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
        SmallGraph.smaller,
        lines=200_000,
        then=lambda search: start_fault(search, no_estimate),
    ),
    "bounds by hand": _by_hand,
    "iterations": same_as(
        lambda estimate, length: (length - estimate) // 2 + 1,
        lambda: ((estimate, estimate + gap) for gap in range(0, 20, 2) for estimate in range(1, 12)),
        [
            ("The first iteration is left out.", lambda estimate, length: (length - estimate) // 2),
            (
                "The bound rises by 2 each time, as a move changes f by 0 or 2.",
                lambda estimate, length: length - estimate + 1,
            ),
        ],
    ),
    "the price of repeating": same_as(_overhead, lambda: itertools.product(range(1, 6), range(8))),
}
