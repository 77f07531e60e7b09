"""A*."""

import math
from collections.abc import Iterator
from typing import Any

from fewest import domains, textbook, tiles
from fewest.core.errors import one_of
from fewest.core.words import counted
from fewest.course import drawing, mistaken, small_boards
from fewest.course.checking import Exercise, Function, Program, Shown, brief, same_as, unless, verdict_on
from fewest.course.guard import Fault
from fewest.course.mistaken import best_first
from fewest.course.small_graphs import SmallGraph, cost_fault, graphs, repeat_fault, start_fault, typed
from fewest.textbook import Problem

BY_HAND = typed("SA2 SB5 AB1 AC6 BC2 BG9 CG3", S=6, A=6, B=2, C=2)


def _judge(search: Function, graph: SmallGraph) -> str | None:
    outcome, far = graph.run(search, graph.h.__getitem__), graph.distances("S")
    beyond = [state for state in outcome.expanded if far[state] + graph.h[state] > graph.optimum]
    wasted = f"It expands {beyond[0]}, whose f is above the optimum, {graph.optimum:g}." if beyond else None
    return cost_fault(outcome, graph) or wasted or (repeat_fault(outcome) if graph.is_consistent else None)


def _judge_ties(search: Function, side: int) -> str | None:
    expanded = []

    def successors(cell: tuple[int, int]) -> list[Any]:
        expanded.append(cell)
        return [(at, divmod(at, side), 1) for at in small_boards.beside(cell[0] * side + cell[1], side, side * side)]

    problem = Problem((0, 0), lambda cell: cell == (side - 1, side - 1), successors)
    actions, needed = search(problem, lambda cell: 2 * side - 2 - sum(cell)), 2 * side - 2
    fault = unless(actions is not None and len(actions) == needed, f"It should find a path of {needed} steps.")
    return fault or unless(len(expanded) == needed, f"It expands {len(expanded)} cells, where {needed} are enough.")


def _is_still_a_star(search: Function) -> str | None:
    verdict = verdict_on(search, CHECKS["a-star"])
    return unless(
        verdict,
        "It walks straight across the field, but it is no longer A*. " + repr(verdict).removeprefix("Not yet. "),
    )


def _show_field(side: int) -> Shown:
    return f"an empty field of {side} by {side}", drawing.cells(
        ["." * side] * side, {(0, 0): "S", (side - 1, side - 1): "G"}
    )


def _by_hand(answer: Any) -> str | None:
    given = [state for state in answer if str(state).isalpha()]
    wanted = BY_HAND.run(best_first(lambda g, h, **_: g + h), BY_HAND.h.__getitem__).expanded
    if given == [*wanted, "G"]:
        return "The goal is taken, but not expanded. Leave it out."
    right = next(
        (at for at, pair in enumerate(zip(given, wanted, strict=False)) if pair[0] != pair[1]),
        min(len(given), len(wanted)),
    )
    if right == len(given) < len(wanted):
        return "Those are right, but the search goes on."
    return unless(given == wanted, f"The first {counted(right, 'expansion')} can stand, but not the next.")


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
    if not isinstance(estimates, dict) or len(estimates) != 1:
        raise Fault('Give one town with its estimate, such as {"Zerind": 500}.')
    one_of("town", next(iter(estimates)), romania.names)
    found = textbook.run(textbook.a_star(romania.problem(), lambda city: estimates.get(city, 0))).length
    return unless(found != 418, f"With {brief(estimates)}, A* still finds the way of 418 km.")


def _must_expand(g: dict[str, float], h: dict[str, float], optimum: float) -> set[str]:
    return {state for state in g if g[state] + h[state] < optimum}


def _tables() -> Iterator[tuple[Any, ...]]:
    for graph in (graph for graph in graphs() if graph.is_consistent and graph.optimum < math.inf):
        g = {state: far for state, far in graph.distances("S").items() if far < math.inf}
        yield g, {state: graph.h[state] for state in g}, graph.optimum


CHECKS: dict[str, Exercise] = {
    "a-star": Program(
        graphs,
        _judge,
        lambda graph: graph.shown(with_h=True),
        [
            *mistaken.about_duplicates(lambda g, h, **_: g + h),
            ("The priority leaves out g, so this is greedy search.", best_first(lambda h, **_: h)),
            (
                "The priority has the parent's h. It needs the child's.",
                best_first(lambda g, parent_h, **_: g + parent_h),
            ),
            ("The priority leaves out h, so this is uniform-cost search.", best_first(lambda g, **_: g)),
            (
                "The priority has the last step's cost, in place of the whole path's.",
                best_first(lambda step, h, **_: step + h),
            ),
        ],
        SmallGraph.smaller,
        then=lambda search: start_fault(search, lambda state: 0),
    ),
    "ties": Program(
        lambda: range(2, 9),
        _judge_ties,
        _show_field,
        [
            (
                "Ties in f do not go to the lesser h. Put h in the heap's entry, straight after f.",
                best_first(lambda g, h, **_: g + h),
            )
        ],
        lines=300_000,
        then=_is_still_a_star,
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
    ),
}
