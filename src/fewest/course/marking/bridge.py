"""Assignment 1, parts 3 and 4: the bridge by night."""

import heapq
import itertools
import math
import numbers
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from fewest.course.checking import Function, brief
from fewest.course.guard import Fault
from fewest.course.marking.testing import a_star, a_test, estimate_of, guarded, require, trying
from fewest.textbook import Problem

SHARE = 0.75  # of uniform-cost search's expansions, which a heuristic may need
_LINES, _MOST_STATES = 1_000_000, 10_000
_TRAPS = ([4], [2, 7], [3, 3, 3], [1, 20, 21, 22], [10, 1, 5, 2], [1, 3, 6, 8, 12], [1, 1, 50, 50, 900, 900])


def least_minutes(minutes: Sequence[int]) -> int:
    """The slowest two go over together or each with the quickest, whichever is cheaper. No search is needed."""
    times, total = sorted(minutes), 0
    while len(times) > 3:
        slowest, next_slowest = times.pop(), times.pop()
        total += slowest + times[0] + min(2 * times[1], times[0] + next_slowest)
    return total + (sum(times) if len(times) == 3 else times[-1])


@a_test()
def check_bridge(bridge: Function, minutes: list[int] | None = None, seed: int = 0) -> None:
    """On these people or, without them, on some that are drawn from the seed."""
    for people in [minutes] if minutes else _parties(seed):
        with trying(f"bridge({people})"):
            found = _with_care(people, lambda own: a_star(_problem_of(bridge, own), _zero, _MOST_STATES)).cost
            _require_least(found, people)


@a_test()
def check_savings(bridge: Function, bridge_estimate: Function, minutes: list[int], seed: int | None = None) -> None:
    """The heuristic is admissible, and saves enough. With a seed, it is admissible for other people too."""
    _check_admissible(bridge, bridge_estimate, minutes[:3])  # Small, so that an endless loop is soon stopped.
    with trying(f"bridge_estimate({minutes})"):
        problem, h = _both(bridge, bridge_estimate, list(minutes))
        blind, guided = (a_star(problem, each, _MOST_STATES) for each in (_zero, h))
        require(blind.cost not in (None, math.inf), "Uniform-cost search finds no solution of your `bridge`.")
        require(guided.cost == blind.cost, f"With it, A* gives {guided.cost} minutes. The least is {blind.cost}.")
        require(
            guided.expanded <= SHARE * blind.expanded,
            f"With it, A* expands {guided.expanded} states, and uniform-cost search {blind.expanded}. "
            f"It may expand {int(SHARE * blind.expanded)}.",
        )
    for people in [minutes] if seed is None else _parties(seed):
        _check_admissible(bridge, bridge_estimate, people)


def _check_admissible(bridge: Function, bridge_estimate: Function, minutes: list[int]) -> None:
    def check(own: list[int]) -> None:
        problem, h = _both(bridge, bridge_estimate, own)
        for state, left in _minutes_left(problem):
            given = estimate_of(h, state)
            if given > left + 1e-9:
                raise Fault(f"For the state {brief(state)} it gives {given:g}, but {left:g} minutes are enough.")

    with trying(f"bridge_estimate({minutes})"):
        _with_care(minutes, check)


def _with_care(minutes: list[int], function: Function) -> Any:
    """Calls it on a copy of the minutes, under a guard if they are few."""
    if len(minutes) <= 3:
        function = guarded(function, _LINES)
    return function(list(minutes))


def _both(bridge: Function, bridge_estimate: Function, minutes: list[int]) -> tuple[Problem[Any], Function]:
    problem, h = _problem_of(bridge, minutes), bridge_estimate(minutes)
    require(callable(h), f"It gives {brief(h)}. It should give a function, which takes a state.")
    return problem, h


def _problem_of(bridge: Function, minutes: list[int]) -> Problem[Any]:
    """The student's, with its moves checked as they are made."""
    given = bridge(minutes)
    require(hasattr(given, "successors"), f"`bridge` gives {brief(given)}. It should give a textbook.Problem.")

    def successors(state: Any) -> Iterator[tuple[Any, Any, Any]]:
        for move in given.successors(state):
            if not (len(move) == 3 and isinstance(move[2], numbers.Real) and float(move[2]) >= 0):
                wanted = "A move is an action, the next state, and a cost of 0 or more."
                raise Fault(f"From {brief(state)} it lists the move {brief(move)}. {wanted}")
            cost = float(move[2])
            yield move[0], move[1], int(cost) if cost.is_integer() else cost

    return Problem(given.start, given.is_goal, successors)


def _require_least(found: float | None, minutes: list[int]) -> None:
    require(found is not None, f"No goal is among its nearest {_MOST_STATES:,} states. A state holds too much.")
    require(found != math.inf, "No goal can be reached from its start.")
    least = least_minutes(minutes)
    require(found == least, f"Its cheapest solution takes {found} minutes. By the puzzle's rules, that is {least}.")


def _minutes_left(problem: Problem[Any]) -> Iterator[tuple[Any, float]]:
    """Each state from which a goal can be reached, nearest first. Of endless states, those near the start."""
    states, before = [problem.start], defaultdict[Any, list[Any]](list, {problem.start: []})
    for state in itertools.islice(states, _MOST_STATES // 5):
        for _, child, cost in problem.successors(state):
            if child not in before:
                states.append(child)
            before[child].append((state, cost))
    arrival, done = itertools.count(), set()
    frontier = [(0, next(arrival), state) for state in states if problem.is_goal(state)]
    while frontier:
        left, _, state = heapq.heappop(frontier)
        if state not in done:
            done.add(state)
            yield state, left
            for parent, cost in before[state]:
                heapq.heappush(frontier, (left + cost, next(arrival), parent))


def _parties(seed: int) -> list[list[int]]:
    chance = random.Random(seed)
    drawn = [[chance.randint(1, most) for _ in range(size)] for size in range(2, 7) for most in (3, 30, 3000)]
    return sorted([*_TRAPS, *drawn], key=len)


def _zero(state: Any) -> int:
    return 0
