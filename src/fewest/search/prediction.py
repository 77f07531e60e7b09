"""How large an iteration of IDA* will be, before it is searched: stratified sampling (Chen, 1992).

Walk down the tree a layer at a time. Nodes with as much room left under the bound have subtrees of about one size, and
form a *stratum*. Follow only a few of each, drawn at random, and let them stand for the rest.
"""

import math
import numbers
from collections.abc import Iterable, Iterator
from typing import Any, Protocol

import numpy as np

from fewest.compiler.jit import Array
from fewest.core.errors import InputError, whole_number
from fewest.runtime import jobs
from fewest.runtime.jobs import Job
from fewest.search.evaluating import Evaluation
from fewest.search.instance import Instance, instance_of
from fewest.search.protocol import NONE, Cost, Domain, Heuristic
from fewest.search.storage.plain import widened
from fewest.search.storage.records import record_type

MOST_STRATA = 64
_NODE = record_type(parent="i8", last="i8", g="f8", h="f8")


def predict(
    puzzle: Any,
    heuristic: Any,
    bounds: Iterable[float],
    *,
    pruning: bool = True,
    samples: int = 300,
    seed: int | None = 1,
    progress: bool = True,
) -> dict[float, float]:
    """Predict the nodes that the method 'ida-star' expands under each bound, as if no solution ended it early.

    The estimate has no bias, and is exact where no node had to be dropped. BPMX is not taken into account.

    Args:
        puzzle: Anything that `search.solve` takes.
        heuristic: A name, a function, or any other heuristic.
        bounds: The bounds on f, one for each iteration to predict.
        pruning: As in `solve`.
        samples: About how many nodes of each kind to follow at each depth.
        seed: Fixes the random choices.
        progress: Whether long work shows its progress.

    Returns:
        For each bound, the nodes expanded.
    """
    instance, most = instance_of(puzzle), whole_number("The number of samples", samples, 1)
    if not isinstance(bounds, Iterable):
        raise InputError(f"The bounds are a list or range of numbers, not {bounds!r}.")
    wanted = list(bounds)
    if strays := [bound for bound in wanted if not (isinstance(bound, numbers.Real) and 0 <= float(bound) < math.inf)]:
        raise InputError(f"A bound is a finite number of 0 or more, not {strays[0]!r}.")
    if reason := instance.why_unsolvable():
        raise InputError(f"The puzzle is unsolvable, so no search of it would begin. {reason}")
    recipe = instance.recipe(heuristic, "ida-star")
    rng = np.random.default_rng(None if seed is None else whole_number("The seed", seed))

    def work(job: Job) -> dict[float, float]:
        domain = instance.tree_domain() if pruning else instance.domain
        evaluation = Evaluation(instance, recipe.make(job, False), domain)
        with job.stage("Sampling"):
            return {bound: sample(_Layers(instance, evaluation, float(bound), job), most, rng) for bound in wanted}

    return jobs.run(work, threads=1, progress=progress)


class Layers(Protocol):
    """The tree under one bound, a layer at a time. The first layer is the root, if that is within the bound."""

    def __len__(self) -> int: ...

    def descend(self) -> tuple[Array, Array]:
        """Go on to the children that are within the bound. Gives each one's parent's row, and its stratum."""

    def keep(self, rows: Array) -> None: ...


def sample(layers: Layers, most: int, rng: np.random.Generator) -> float:
    """About `most` nodes of each stratum stay. One that stays with probability p has its weight divided by p."""
    weights, total = np.ones(len(layers)), 0.0
    while len(weights):
        total += weights.sum()
        parents, strata = layers.descend()
        weights = weights[parents]
        crowded = np.bincount(strata)[strata] > most
        chance = np.where(crowded, np.minimum(most * weights / np.bincount(strata, weights)[strata], 1), 1)
        chosen = np.flatnonzero(rng.random(len(strata)) < chance)
        weights = weights[chosen] / chance[chosen]
        layers.keep(chosen)
    return float(total)


class _Layers:
    def __init__(self, instance: Instance, evaluation: Evaluation, bound: float, job: Job) -> None:
        self._evaluation, self._bound, self._job, self._checks_cycles = evaluation, bound, job, instance.checks_cycles
        self._states, self._nodes = instance.start[None].copy(), np.array([(NONE, NONE, 0, 0)], _NODE)
        self._above: list[tuple[Array, Array]] = []  # each earlier layer's states and parents
        self.keep(evaluation.values(self._states, job) <= bound)

    def __len__(self) -> int:
        return len(self._states)

    def descend(self) -> tuple[Array, Array]:
        if self._checks_cycles:
            self._above.append((self._states, self._nodes["parent"]))
        self._states, self._nodes = _children(self._evaluation, self._states, self._nodes, self._bound, self._job)
        self.keep(~_are_on_their_path(self._states, self._nodes["parent"], self._above))
        return self._nodes["parent"], _strata(self._nodes, self._bound)

    def keep(self, rows: Array) -> None:
        self._states, self._nodes = self._states[rows], self._nodes[rows]


def _children(evaluation: Evaluation, states: Array, nodes: Array, bound: float, job: Job) -> tuple[Array, Array]:
    """Those within the bound."""
    room, count = 4 * len(states), np.zeros(1, np.int64)
    while True:
        children, records = np.repeat(widened(states[:1]), room + 1, axis=0), np.zeros(room + 1, _NODE)
        for _ in evaluation.slices(_expand, states, nodes, bound, children, records, count):
            job.check()
        if count[0] <= room:
            return children[: count[0]], records[: count[0]]
        room = int(count[0])


def _expand(
    domain: Domain,
    heuristic: Heuristic,
    states: Array,
    spare: Array,
    nodes: Any,
    bound: Cost,
    children: Array,
    records: Any,
    count: Array,
) -> Iterator[int]:
    """It counts on when the room is used up, so that a second call can have enough."""
    count[0] = 0
    for parent in range(len(states)):
        state, last, g = states[parent], nodes[parent].last, nodes[parent].g
        move = domain.next_move(state, last, NONE)
        while move != NONE:
            for index in range(state.size):
                spare[index] = state[index]
            domain.apply(spare, move)
            row = min(count[0], len(children) - 1)
            for index in range(state.size):
                children[row, index] = spare[index]
            child = records[row]
            child.parent, child.last = parent, domain.remember(last, move)
            child.g, child.h = g + domain.cost(state, move), heuristic.estimate(domain, spare)
            count[0] += child.g + child.h <= bound
            move = domain.next_move(state, last, move)
        if parent % 512 == 0:
            yield parent


def _are_on_their_path(states: Array, parents: Array, above: list[tuple[Array, Array]]) -> Array:
    repeats = np.zeros(len(states), bool)
    for earlier, their_parents in reversed(above):
        repeats |= (earlier[parents] == states).all(axis=1)
        parents = their_parents[parents]
    return repeats


def _strata(nodes: Array, bound: float) -> Array:
    """By the room that is left; in bands, if it has very many values."""
    room = bound - nodes["g"] - nodes["h"]
    values, strata = np.unique(room, return_inverse=True)
    return strata * min(len(values), MOST_STRATA) // max(len(values), 1)
