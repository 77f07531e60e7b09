"""Assignment 1, parts 1 and 2: breadth-first search and A*."""

import contextlib
import math
import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from fewest.course import checking, small_boards
from fewest.course.checking import Function, brief
from fewest.course.exercises import EXERCISES
from fewest.course.guard import Fault
from fewest.course.marking import rule
from fewest.course.marking.testing import a_test, guarded, require, trying
from fewest.textbook import Problem

_SIZES = (2, 3, 4, 5, 6, 8, 10, 15, 25, 60, 150)
# A road's cost for each place that it passes, and the most that chance adds. They give ties, none, and near ones.
_COSTS = ((0, 0), (1, 0), (0, 2), (0, 20), (0, 5000), (1000, 3), (1000, 20))


@dataclass(frozen=True)
class Place:
    """A state that cannot be ordered."""

    number: int

    def __repr__(self) -> str:
        return f"Place({self.number})"


class RandomGraph:
    """From Place(0) to a goal, by one-way roads. `h` is admissible, and often not consistent."""

    def __init__(self, size: int, seed: int) -> None:
        self.size, self.seed, chance = size, seed, random.Random(seed)
        per_place, most_added = _COSTS[seed % len(_COSTS)]
        self.roads = [
            {
                there: max(per_place * abs(there - here), 1) + chance.randint(0, most_added)
                for there in chance.sample(range(max(here - 4, 0), min(here + 6, size)), min(size, 4))
            }
            for here in range(size)
        ]
        self.goals = sorted(chance.sample(range(size // 2, size), min(chance.choice([0, 1, 1, 1, 2]), size // 2)))
        self.expanded: list[int] = []
        left = self.distances(self.goals, backwards=True)
        shares = chance.choice([(1,), (0,), (1, 1, 0.5, 0), (1, 1, 0.999, 0.99)])
        self.estimates = [0 if far == math.inf else int(far * chance.choice(shares)) for far in left]

    def problem(self) -> Problem[Place]:
        return Problem(Place(0), lambda place: place.number in self.goals, self._successors)

    def h(self, place: Place) -> int:
        return self.estimates[place.number]

    def distances(self, ends: list[int], backwards: bool = False, count_moves: bool = False) -> list[float]:
        """By Bellman and Ford's method."""
        known, earlier = [0 if here in ends else math.inf for here in range(self.size)], None
        while known != earlier:
            earlier = list(known)
            for here, there, cost in self._edges():
                a, b = (there, here) if backwards else (here, there)
                known[b] = min(known[b], known[a] + (1 if count_moves else cost))
        return known

    def costs_along(self, actions: Any) -> list[int]:
        wrong = f"It gives {brief(actions)}"
        require(isinstance(actions, list | tuple), f"{wrong}. A search returns a list of actions, or None.")
        here, costs = 0, []
        for action in actions:
            ends = [there for there in self.roads[here] if action == f"to {there}"]
            require(ends, f"{wrong}, but {brief(action)} is not an action in Place({here}).")
            costs.append(self.roads[here][ends[0]])
            here = ends[0]
        require(here in self.goals, f"{wrong}, which ends in Place({here}). That is not a goal.")
        return costs

    def in_words(self, name: str, with_h: bool = False) -> str:
        roads = ", ".join(f"{here}→{there} {cost}" for here, there, cost in self._edges())
        return (
            f"{name}(graph.problem(){', graph.h' if with_h else ''}), after\n"
            f"    from fewest.course.marking.searches import RandomGraph\n"
            f"    graph = RandomGraph({self.size}, seed={self.seed})\n"
            f"The start is 0, and the goals are {self.goals}. The roads are {brief(roads)}"
            + (f", and h is {brief(self.estimates)}" if with_h else "")
        )

    def _edges(self) -> Iterator[tuple[int, int, int]]:
        return ((here, there, cost) for here, roads in enumerate(self.roads) for there, cost in roads.items())

    def _successors(self, place: Place) -> list[tuple[str, Place, int]]:
        self.expanded.append(place.number)
        return [(f"to {there}", Place(there), cost) for there, cost in self.roads[place.number].items()]


@a_test()
def check_breadth_first(search: Function, seed: int | None = None) -> None:
    """Lesson 2's checker or, with a seed, larger graphs."""
    if seed is None:
        _check_exercise("breadth-first", "breadth_first", search, RandomGraph(3, seed=1).problem())
    for graph in _graphs(seed):
        with trying(graph.in_words("breadth_first")):
            actions = guarded(search, _lines_for(graph))(graph.problem())
            far = graph.distances([0], count_moves=True)
            fewest = min((far[goal] for goal in graph.goals), default=math.inf)
            found = math.inf if actions is None else len(graph.costs_along(actions))
            what = "It finds no path" if actions is None else f"Its path has {found} actions"
            require(found == fewest, f"{what}, but there is one with {fewest}.")
            for number, times in Counter(graph.expanded).most_common(1):
                require(times == 1, f"It expands Place({number}) {times} times, and may do so only once.")


@a_test()
def check_a_star(search: Function, seed: int | None = None) -> None:
    """Lesson 3's checker or, with a seed, larger graphs."""
    if seed is None:
        _check_exercise("a-star", "a_star", search, RandomGraph(3, seed=1).problem(), lambda place: 0)
    for graph in _graphs(seed):
        with trying(graph.in_words("a_star", with_h=True)):
            actions = guarded(search, _lines_for(graph))(graph.problem(), graph.h)
            far = graph.distances([0])
            least = min((far[goal] for goal in graph.goals), default=math.inf)
            found = math.inf if actions is None else sum(graph.costs_along(actions))
            what = "It finds no path" if actions is None else f"Its path costs {found}"
            require(found == least, f"{what}, but the cheapest costs {least}.")
            for number in graph.expanded:
                f = far[number] + graph.estimates[number]
                require(f <= least, f"It expands Place({number}), whose f of {f} is above the optimum, {least}.")
            require(
                len(graph.expanded) <= 10 * graph.size + 100,
                f"It makes {len(graph.expanded):,} expansions of {graph.size} states. "
                "Go back to a state only by a path that is strictly cheaper.",
            )


def check_ties(search: Function) -> None:
    """Any rule for ties will do that walks straight, if the search is still A*."""
    with a_test():
        for side in (2, 3, 5, 8):
            with trying(
                f"a_star on an empty field of {side} by {side}, from corner to corner, with Manhattan distance"
            ):
                actions, expanded = _across_field(guarded(search, 300_000), side)
                steps = 2 * side - 2
                require(actions and len(actions) == steps, f"It gives {brief(actions)}. The way has {steps} steps.")
                require(
                    expanded == steps,
                    f"It expands {expanded} cells, where {steps} are enough. Among equal f, take the lesser h first.",
                )
    check_a_star(search)


def _across_field(search: Function, side: int) -> tuple[Any, int]:
    """What the search gives, and how many cells it expands."""
    expanded = []

    def successors(cell: tuple[int, int]) -> list[tuple[int, tuple[int, int], int]]:
        expanded.append(cell)
        return [(at, divmod(at, side), 1) for at in small_boards.beside(cell[0] * side + cell[1], side, side * side)]

    problem = Problem((0, 0), lambda cell: cell == (side - 1, side - 1), successors)
    return search(problem, lambda cell: 2 * side - 2 - sum(cell)), len(expanded)


def _check_exercise(exercise: str, name: str, search: Function, *arguments: Any) -> None:
    with trying(f'lab.exercise("{exercise}", {name})'):
        with contextlib.suppress(Fault):  # For NotImplementedError, of which the checker would speak as of three dots.
            guarded(search, 10_000)(*arguments)
        watched = rule.watched(search) if callable(search) else search
        verdict = checking.verdict_on(watched, EXERCISES[exercise], exercise)
        require(verdict, repr(verdict).removeprefix("Not yet. "))


def _graphs(seed: int | None) -> Iterator[RandomGraph]:
    """Without a seed, the small ones of a seed that anyone can see."""
    chance = random.Random(seed or 0)
    for size in _SIZES[:5] if seed is None else _SIZES:
        for kind in list(range(len(_COSTS))) * (1 if size > 50 else 3):
            yield RandomGraph(size, len(_COSTS) * chance.randrange(10**6) + kind)


def _lines_for(graph: RandomGraph) -> int:
    """Enough for a search that scans a list for its best node, and expands each state many times."""
    return 20_000 + 2_000 * graph.size**2
