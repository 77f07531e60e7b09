"""Learning a heuristic."""

import itertools
import math
import random
from collections.abc import Iterator

import numpy as np

from fewest.course import mistaken
from fewest.course.checking import Exercise, Function, Program, Shown, same_as, unless
from fewest.course.small_graphs import SmallGraph, cost_fault, graphs

Case = tuple[SmallGraph, float]
OUTSIDE = "The guide chooses among all the open nodes. It may only choose among those with f <= weight * the least f."


def _numbers(chance: random.Random, count: int) -> list[int]:
    return [chance.randint(0, 6) for _ in range(count)]


def _points() -> Iterator[tuple[list[int], list[int]]]:
    chance = random.Random(1)
    return ((chance.sample(range(9), count), _numbers(chance, count)) for count in range(2, 8) for _ in range(6))


def _line(xs: list[int], ys: list[int]) -> tuple[float, float]:
    slope, intercept = np.polyfit(xs, ys, 1).round(12).tolist()
    return slope, intercept


def _examples() -> Iterator[tuple[list[int], list[int], int, float]]:
    chance = random.Random(1)
    return (
        (_numbers(chance, size), _numbers(chance, size), chance.randint(1, 9), 0.1)
        for size in range(1, 5)
        for _ in range(8)
    )


def _nudged(weights: list[int], features: list[int], distance: int, rate: float) -> list[float]:
    error = np.dot(weights, features) - distance
    return list((weights - rate * error * np.array(features)).tolist())


def _nudged_alike(weights: list[int], features: list[int], distance: int, rate: float) -> list[float]:
    return list((np.array(weights) - rate * (np.dot(weights, features) - distance)).tolist())


def _pairs() -> Iterator[tuple[list[int], list[int]]]:
    return ((guesses, [more + far for far in distances]) for guesses, distances in _points() for more in (1, 7))


def _worst_factor(guesses: list[int], distances: list[int]) -> float:
    return max(1.0, *(guess / far for guess, far in zip(guesses, distances, strict=True)))


def _open_lists() -> Iterator[tuple[list[tuple[int, int, str]], float]]:
    chance = random.Random(1)
    for count, _, weight in itertools.product(range(1, 7), range(8), (1, 1.5, 2)):
        yield (
            list(zip([2 + n for n in _numbers(chance, count)], chance.sample(range(9), count), "ABCDEF", strict=False)),
            weight,
        )


def _choice(nodes: list[tuple[int, int, str]], weight: float) -> str:
    return min((guide, name) for f, guide, name in nodes if f <= weight * min(nodes)[0])[1]


def _judge_focal(search: Function, case: Case) -> str | None:
    (graph, weight), h = case, case[0].h.__getitem__
    near, left = graph.distances("S"), graph.distances("G", towards=True)
    misled = graph.run(search, h, lambda state: 0 if state == "G" else ord(state), weight)
    if fault := cost_fault(misled, graph, weight):
        return f"Its guide was 0 at G, and high elsewhere. {fault}"
    beyond = [state for state in misled.expanded if near[state] + h(state) > weight * graph.optimum]
    if beyond or weight < 100 or graph.optimum == math.inf or h("S") == 0:
        return unless(not beyond, f"It expands {beyond and beyond[0]}, whose f is too high for it ever to be focal.")
    expanded = graph.run(search, h, lambda state: min(left[state], 99), weight).expanded
    strays = [after for before, after in itertools.pairwise(expanded) if left[after] >= left[before]]
    return unless(
        not strays,
        f"Its guide was the true distance. It expands {strays and strays[0]}, which the guide does not like best.",
    )


def _show(case: Case) -> Shown:
    words, picture = case[0].shown(with_h=True)
    return f"{words}; weight {case[1]:g}", picture


def _by_priority(priority: Function) -> Function:
    """A search that follows only one of the two heuristics."""
    return lambda problem, h, guide, weight: mistaken.best_first(priority)(
        problem, lambda state: (h(state), guide(state))
    )


CHECKS: dict[str, Exercise] = {
    "a line": same_as(
        _line, _points, [("The slope comes first, and then the intercept.", lambda xs, ys: _line(xs, ys)[::-1])]
    ),
    "a nudge": same_as(
        _nudged,
        _examples,
        [
            (
                "It steps the wrong way. A guess that is too high must lower the weights.",
                lambda w, f, distance, rate: _nudged(w, f, distance, -rate),
            ),
            ("Every weight moves alike. Each should move in proportion to its feature.", _nudged_alike),
        ],
    ),
    "the worst factor": same_as(_worst_factor, _pairs),
    "the focal choice": same_as(
        _choice,
        _open_lists,
        [
            (OUTSIDE, lambda nodes, weight: _choice(nodes, math.inf)),
            (
                "It chooses by f, as A* does. Among the focal nodes, the guide chooses.",
                lambda nodes, weight: min(nodes)[2],
            ),
        ],
    ),
    "focal search": Program(
        lambda: itertools.product(graphs(), (1, 1.5, 100)),
        _judge_focal,
        _show,
        [
            (OUTSIDE, _by_priority(lambda h, **_: h[1])),
            ("It ignores the guide, so this is A*.", _by_priority(lambda g, h, **_: g + h[0])),
        ],
        lambda case: ((graph, case[1]) for graph in case[0].smaller()),
    ),
}
