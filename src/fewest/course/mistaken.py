"""A best-first search with a switch for each usual mistake. The checkers compare a student's failures with its own."""

import heapq
import itertools
from collections.abc import Callable
from typing import Any

from fewest.course.checking import Function
from fewest.textbook.problem import Problem, no_estimate

TESTS_EARLY = (
    "The goal is tested when it is generated. A cheaper path may still be waiting, so test it when it is taken."
)
KEEPS_FIRST = "The first path to a state is kept for good. A cheaper one that comes later must take its place."
NO_REOPENING = "A state that was expanded is never reopened. If h is not consistent, its cheapest path may come later."
TAKES_EQUAL = "A path that is only as cheap as the best is pushed too. Push a child only if its g is less."
NO_STEP = "The priority leaves out what the last step costs. The child's g is g + cost."
NO_MEMORY = "Nothing remembers the states that were seen, so the search walks in circles."


def best_first(
    priority: Callable[..., Any],
    *,
    tests_early: bool = False,
    keeps_first: bool = False,
    reopens: bool = True,
    takes_equal: bool = False,
    remembers: bool = True,
) -> Function:
    """`priority` may take any of g, h, parent_h, step (the last cost), arrival and weight, by name."""

    def search(problem: Problem[Any], h: Function = no_estimate, weight: float = 1) -> list[Any] | None:
        frontier: list[Any] = [(0, 0, 0, problem.start, [])]
        best, closed, arrivals = {problem.start: 0.0}, set(), itertools.count(1)
        while frontier:
            _, _, g, state, actions = heapq.heappop(frontier)
            if remembers and g > best[state]:
                continue
            if problem.is_goal(state):
                return list(actions)
            closed.add(state)
            for action, child, cost in problem.successors(state):
                if tests_early and problem.is_goal(child):
                    return [*actions, action]
                is_barred = keeps_first or (child in closed and not reopens)
                is_no_better = child in best and (g + cost > best[child] if takes_equal else g + cost >= best[child])
                if remembers and child in best and (is_barred or is_no_better):
                    continue
                best[child], arrival = g + cost, next(arrivals)
                key = priority(g=g + cost, h=h(child), step=cost, parent_h=h(state), arrival=arrival, weight=weight)
                heapq.heappush(frontier, (key, arrival, g + cost, child, [*actions, action]))
        return None

    return search


def about_duplicates(priority: Callable[..., Any], but: str = "") -> list[tuple[str, Function]]:
    """The mistakes that a search for a cheapest path can make. One of them may be harmless for this search."""
    found = {
        TESTS_EARLY: best_first(priority, tests_early=True),
        KEEPS_FIRST: best_first(priority, keeps_first=True),
        NO_REOPENING: best_first(priority, reopens=False),
        TAKES_EQUAL: best_first(priority, takes_equal=True),
        NO_MEMORY: best_first(priority, remembers=False),
    }
    return [(cause, search) for cause, search in found.items() if cause != but]
