"""What can be wrong with a search's run on a small graph. Each function says what is, or gives None."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from fewest.core.words import counted
from fewest.course.checking import Function, Program, Remark, Shown
from fewest.course.graph_cases import graphs
from fewest.course.small_graphs import Outcome, SmallGraph

Priority = Callable[[float, float], float]  # of g and h
ROUNDING = 1e-9
SKIP_STALE = "Skip an entry whose g is above the best that is known for its state."
SKIP_SEEN = "Put a child on the frontier only if it has never been there."


def on_graphs(
    judge: Callable[[Function, SmallGraph], str | None],
    mistakes: list[tuple[str, Function]],
    show: Callable[[SmallGraph], Shown],
    cases: Callable[[], Iterable[SmallGraph]] = graphs,
    **more: Any,
) -> Program:
    return Program(cases, judge, show, mistakes, SmallGraph.smaller, _blame, **more)


def on_graphs_with(
    noun: str,
    cases: Callable[[], Iterable[tuple[SmallGraph, float]]],
    judge: Callable[[Function, SmallGraph, Any], str | None],
    mistakes: list[tuple[str, Function]],
    with_costs: bool = True,
    is_fair: Callable[[SmallGraph], bool] = lambda graph: True,
) -> Program:
    """For a search that also takes a number, such as a weight. A failure shrinks only to a graph that `is_fair`."""

    def show(case: tuple[SmallGraph, float]) -> Shown:
        words, picture = case[0].shown(with_h=True, with_costs=with_costs)
        return f"{words}; {noun} {case[1]:g}", picture

    return Program(
        cases,
        lambda search, case: judge(search, *case),
        show,
        mistakes,
        smaller=lambda case: ((graph, case[1]) for graph in case[0].smaller() if is_fair(graph)),
        blame=lambda case, fault: _blame(case[0], fault),
    )


def _blame(graph: SmallGraph, fault: str) -> str:
    return graph.disguise.cause_of(fault)


def bare(graph: SmallGraph) -> Shown:
    return graph.shown(with_costs=False)


def with_estimates(graph: SmallGraph) -> Shown:
    return graph.shown(with_h=True)


def path_fault(outcome: Outcome, graph: SmallGraph) -> str | None:
    if outcome.path is not None or graph.optimum == math.inf:
        return None
    if "S" in graph.goals:
        return "It finds no path. When the start is a goal itself, the answer is the empty list."
    return "It finds no path, but there is one."


def moves_fault(outcome: Outcome, graph: SmallGraph) -> str | None:
    if outcome.path is None or outcome.moves == graph.fewest_moves:
        return path_fault(outcome, graph)
    return f"Its path has {counted(outcome.moves, 'move')}, but the shortest has {graph.fewest_moves}."


def cost_fault(outcome: Outcome, graph: SmallGraph, factor: float = 1) -> str | None:
    """Unless it is within so many times the optimum."""
    if outcome.path is None or outcome.cost <= factor * graph.optimum + ROUNDING:
        return path_fault(outcome, graph)
    allowed = f"{factor:g} times the cheapest is" if factor != 1 else "the cheapest costs"
    return f"Its path costs {outcome.cost:g}, but {allowed} {factor * graph.optimum:g}."


def bound_fault(outcome: Outcome, graph: SmallGraph) -> str | None:
    beyond = (state for state in outcome.expanded if graph.from_start[state] + graph.h[state] > graph.optimum)
    return next((f"It expands {state}, whose f is above the optimum, {graph.optimum:g}." for state in beyond), None)


def replayed(outcome: Outcome, graph: SmallGraph) -> Iterator[tuple[str, dict[str, float]]]:
    """Each state that it takes, the goal too, with the g of those that are open then. A repeat is not among them."""
    best, waiting = {"S": 0.0}, {"S": 0.0}
    for state in outcome.expanded:
        yield state, waiting
        waiting.pop(state, None)
        for child, cost in graph.roads[state] if state in best else ():
            if (g := best[state] + cost) < best.get(child, math.inf):
                best[child] = waiting[child] = g
    if outcome.path:
        yield outcome.path[-1], waiting


def order_fault(outcome: Outcome, graph: SmallGraph, priority: Priority, name: str, but: str = "") -> str | None:
    """Unless it always takes a node of the least priority. Ties may go either way, and those in `but` may wait."""
    for state, waiting in replayed(outcome, graph):
        values = {node: priority(g, graph.h[node]) for node, g in waiting.items()}
        others = [node for node in values if node not in but]
        least = min(others, key=values.__getitem__, default=state)
        if state in values and values[least] < values[state] - ROUNDING:
            return f"It takes {state}, with {name} = {values[state]:g}, while {least} waits with {values[least]:g}."
    return None


def repeats_of(outcome: Outcome, graph: SmallGraph) -> list[str]:
    """The states that it expands again, with no cheaper path to them than before."""
    steps = zip(outcome.expanded, replayed(outcome, graph), strict=False)
    return [state for state, (_, waiting) in steps if state not in waiting]


def repeat_finding(repeats: list[str], graph: SmallGraph, advice: str) -> str | None:
    """A repeat for each edge is only waste. A repeat for each path is too slow for the lesson's own examples."""
    if len(repeats) > 2 * len(graph.edges) + len(graph.h):
        return (
            f"It expands {max(repeats, key=repeats.count)} again for each path that leads there. "
            "On a grid there are so many that it would never end."
        )
    return Remark(f"It expands {repeats[0]} again, which it need not. {advice}") if repeats else None


def seen_twice(outcome: Outcome) -> list[str]:
    return [state for at, state in enumerate(outcome.expanded) if state in outcome.expanded[:at]]
