"""Learning a heuristic."""

import itertools
import random
from collections.abc import Iterator
from typing import Any

import numpy as np

from fewest.course import judging, mistaken
from fewest.course.checking import Exercise, Function, Program, Remark, brief, same_as, unless
from fewest.course.disguises import State
from fewest.course.graph_cases import graphs
from fewest.course.guard import Fault
from fewest.course.small_graphs import Outcome, SmallGraph

Open = tuple[float, float, Any]  # f, the guide, and a name
OUTSIDE = "The guide chooses among all the open nodes. It may only choose among those with f <= weight * the least f."


def _numbers(chance: random.Random, count: int) -> list[int]:
    return [chance.randint(0, 6) for _ in range(count)]


def _points() -> Iterator[tuple[list[int], list[int]]]:
    chance = random.Random(1)
    yield from ((chance.sample(range(9), count), _numbers(chance, count)) for count in range(2, 8) for _ in range(6))
    yield [6, 6, 10, 14, 14, 14], [14, 18, 20, 20, 22, 20]


def _line(xs: list[int], ys: list[int]) -> tuple[float, float]:
    slope, intercept = np.polyfit(xs, ys, 1).round(11).tolist()
    return slope, intercept


def _examples() -> Iterator[tuple[list[Any], list[int], int, float]]:
    chance = random.Random(1)
    for size, _ in itertools.product(range(1, 5), range(8)):
        yield _numbers(chance, size), _numbers(chance, size), chance.randint(1, 9), chance.choice((0.1, 0.5))
    yield [-0.37, 1.21, 0.003], [1, 17, 2], 25, 0.0001


def _nudged(weights: list[int], features: list[int], distance: int, rate: float) -> list[float]:
    error = np.dot(weights, features) - distance
    return list((weights - rate * error * np.array(features)).tolist())


def _nudged_alike(weights: list[int], features: list[int], distance: int, rate: float) -> list[float]:
    return list((np.array(weights) - rate * (np.dot(weights, features) - distance)).tolist())


def _pairs() -> Iterator[tuple[list[int], list[int]]]:
    return ((guesses, [more + far for far in distances]) for guesses, distances in _points() for more in (1, 7))


def _worst_factor(guesses: list[int], distances: list[int]) -> float:
    return max(1.0, *(guess / far for guess, far in zip(guesses, distances, strict=True)))


def _open_lists() -> Iterator[tuple[list[Open], float]]:
    chance = random.Random(1)
    for count, _, weight in itertools.product(range(1, 7), range(12), (1, 1.5, 2)):
        scale, names = chance.choice((1, 1, 1000)), chance.sample("ABCDEF"[:count], count)
        yield [(scale * chance.randint(0, 8), scale * chance.randint(0, 6), name) for name in names], weight
    yield [(1000, 5, "A"), (2001, 1, "B")], 2
    yield [(1, 1, State("A")), (1, 1, State("B"))], 1


def _focal(nodes: list[Open], weight: float) -> list[Open]:
    least = min(f for f, _, _ in nodes)
    return [node for node in nodes if node[0] <= weight * least]


def _choices(nodes: list[Open], weight: float) -> list[Any]:
    focal = _focal(nodes, weight)
    return [name for _, guide, name in focal if guide == min(node[1] for node in focal)]


def _judge_choice(choose: Function, case: tuple[list[Open], float]) -> str | None:
    try:
        given, wanted = choose(*case), _choices(*case)
    except Fault:
        if isinstance(case[0][0][2], State):
            return Remark("On a tie it compares the names. In a search they are states, so give `min` a `key`.")
        raise
    return unless(given in wanted, f"It gives {brief(given)}, and should give {' or '.join(map(repr, wanted))}.")


def _judge_focal(search: Function, graph: SmallGraph, weight: float) -> str | None:
    """Under a guide that rushes to the goal, one that avoids it, and one that cannot tell."""
    rushing = {state: 0 if state in graph.goals else 1 + ord(state) % 7 for state in graph.h}
    remark = None
    for guide in (rushing, {state: 9 - value for state, value in rushing.items()}, dict.fromkeys(graph.h, 1)):
        outcome = graph.run(search, graph.estimate, lambda state, guide=guide: guide[graph.letter_of(state)], weight)
        repeats = judging.repeat_finding(judging.repeats_of(outcome, graph), graph, judging.SKIP_STALE)
        finding = judging.cost_fault(outcome, graph, weight) or _choice_fault(outcome, graph, guide, weight) or repeats
        if finding and not isinstance(finding, Remark):
            return f"{finding} The guide was {guide}."
        remark = remark or finding
    return remark


def _choice_fault(outcome: Outcome, graph: SmallGraph, guide: dict[str, int], weight: float) -> str | None:
    for state, waiting in judging.replayed(outcome, graph):
        nodes: list[Open] = [(g + graph.h[node], guide[node], node) for node, g in waiting.items()]
        if state in waiting and state not in (best := _choices(nodes, weight)):
            if state not in [name for _, _, name in _focal(nodes, weight)]:
                return f"It takes {state}, whose f is then too high for it to be focal."
            return f"It takes {state}, while {best[0]} is focal, and the guide likes it better."
    return None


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
    "the focal choice": Program(
        _open_lists,
        _judge_choice,
        lambda case: (f"nodes = {case[0]}, weight = {case[1]}", None),
        [
            (OUTSIDE, lambda nodes, weight: min(nodes, key=lambda node: node[1])[2]),
            (
                "It chooses by f, as A* does. Among the focal nodes, the guide chooses.",
                lambda nodes, weight: min(nodes, key=lambda node: node[0])[2],
            ),
        ],
    ),
    "focal search": judging.on_graphs_with(
        "weight",
        lambda: itertools.product(graphs(most_states=6), (1, 1.5, 100)),
        _judge_focal,
        [
            (OUTSIDE, _by_priority(lambda h, **_: h[1])),
            (
                "The guide has no say: it is ignored, or too few nodes are focal.",
                _by_priority(lambda g, h, **_: g + h[0]),
            ),
        ],
    ),
}
