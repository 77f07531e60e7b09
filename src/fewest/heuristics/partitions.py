"""Finding groups of pieces whose pattern databases give the greatest mean estimate.

The search climbs: it swaps two pieces between groups, and keeps the swap if the mean over a fixed sample of states
rises. Trying a swap builds two tables, so a cheap model says which to try first. The model takes a group's mean as a
sum over its pairs of pieces, and is fitted to all the groups built so far. At a summit, the search starts again from
the best untried partition that the model can find.
"""

import itertools
import math
import random
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from fewest.compiler.compilable import call_compiled
from fewest.compiler.jit import Array
from fewest.core.errors import InputError, seconds_allowed, whole_number
from fewest.heuristics.databases import PatternDatabase
from fewest.heuristics.measuring import far_states
from fewest.runtime import jobs
from fewest.runtime.jobs import Budget, Job
from fewest.runtime.machine import thread_count
from fewest.search.instance import Instance, instance_of
from fewest.search.sources import tiles_package

Group = tuple[int, ...]  # places in the list of pieces, ascending
Partition = tuple[Group, ...]

SWAPS_TRIED = 10  # before a partition counts as a summit
PATIENCE = 12  # climbs that find nothing better
MODEL_CLIMBS = 30
MOST_KEPT_BYTES = 400 << 20


class Candidates(ABC):
    """A puzzle's pieces, and the tables of any group of them."""

    instance: Instance
    pieces: list[Any]
    blank_aware = mirror = True  # for a board

    def default(self, sizes: list[int]) -> list[list[Any]]:
        """Where the search begins."""
        rest = iter(self.pieces)
        return [list(itertools.islice(rest, size)) for size in sizes]

    @abstractmethod
    def database(self, group: tuple[Any, ...], job: Job) -> PatternDatabase:
        """Of this one group."""

    @abstractmethod
    def heuristic(self, groups: Sequence[Sequence[Any]]) -> Any:
        """What the user gets."""


def best_partition(
    sizes: Iterable[int],
    *,
    on: Any = None,
    shape: Any = None,
    goal: Any = "last",
    blank_aware: bool = True,
    mirror: bool = True,
    time_limit: float | None = 60,
    tries: int | None = None,
    seed: int = 0,
    samples: int = 20_000,
    threads: int | None = None,
    progress: bool = True,
) -> Any:
    """Look for the pattern database that has the greatest mean estimate on random states.

    Ctrl-C ends the search too, and returns the best so far. No table is left on disk.

    Args:
        sizes: How many pieces each group has.
        on: A board or a permutation puzzle. Only its moves and its goal count.
        shape: In place of `on`, the shape of a board. With neither, it is the smallest square that holds the tiles.
        goal: That board's goal: 'last', 'first' or 'snail', after where the blank ends up; or any board.
        blank_aware: For boards, as in `pattern_database`. It counts in the search too.
        mirror: Likewise.
        time_limit: Seconds. The search ends sooner if it stops finding better partitions.
        tries: The most partitions to measure. Unlike a time limit, it gives the same result on any machine.
        seed: Fixes the states and the order of the search.
        samples: How many random states the mean is taken over.
        threads: How many to use. By default, all cores.
        progress: Whether long work shows its progress.

    Returns:
        The best database that was found, as a heuristic. Its `groups` are the pieces.
    """
    sizes = _checked_sizes(sizes)
    if on is None:
        side = next((side for side in (2, 3, 4) if sum(sizes) < side**2), 5)
        on = tiles_package().Board.solved(side if shape is None else shape, goal=goal)
    elif shape is not None or not (isinstance(goal, str) and goal == "last"):
        raise InputError("Give a puzzle as `on`, or a shape and a goal, but not both.")
    candidates = instance_of(on).partition_candidates()
    candidates.blank_aware, candidates.mirror = bool(blank_aware), bool(mirror)
    if sum(sizes) > len(candidates.pieces):
        raise InputError(f"The groups hold {sum(sizes)} pieces, but this puzzle has {len(candidates.pieces)}.")
    limit, most = seconds_allowed(time_limit), math.inf if tries is None else whole_number("`tries`", tries, 1)
    climber = _Climber(
        candidates, sizes, whole_number("The number of samples", samples, 1), whole_number("The seed", seed)
    )
    try:
        jobs.run(
            lambda job: climber.search(Budget(job, limit, 1, most)), threads=thread_count(threads), progress=progress
        )
    except KeyboardInterrupt:
        if not climber.means:
            raise
    return candidates.heuristic([[candidates.pieces[piece] for piece in group] for group in climber.best])


def _checked_sizes(sizes: Any) -> list[int]:
    listed = [] if isinstance(sizes, str) or not isinstance(sizes, Iterable) else list(sizes)
    if not listed:
        raise InputError(f"The sizes of the groups are a list such as [6, 6, 3], not {sizes!r}.")
    return [whole_number("The size of a group", size, 1) for size in listed]


def _look_up_each(database: PatternDatabase, states: Array, values: Array) -> Iterator[int]:
    for lookup in range(database.lookups):
        for row in range(len(states)):
            values[lookup, row] = database.look_up(states[row], lookup)
        yield lookup


class _Climber:
    def __init__(self, candidates: Candidates, sizes: list[int], samples: int, seed: int) -> None:
        self._candidates, self._sizes, self._samples, self._seed = candidates, sizes, samples, seed
        self._count, self._rng = len(candidates.pieces), random.Random(seed)
        self.best = self._tidy([map(candidates.pieces.index, group) for group in candidates.default(sizes)])
        self.means: dict[Partition, float] = {}
        self._values: dict[Group, Array] = {}  # [view, state]
        self._group_means: dict[Group, float] = {}
        self._gains = np.zeros((self._count, self._count))  # the model: of each piece, and of each pair

    def search(self, budget: Budget) -> None:
        self._job, self._budget = budget.job, budget
        with budget.paused():
            self._states = far_states(self._candidates.instance, self._samples, self._seed, budget.job)
            self._build([(0,)])
        with budget.job.stage("Trying partitions", total=100 if budget.limit < math.inf else None) as self._stage:
            start: Partition | None = self.best
            self._measure(self.best)
            self._build(
                [*itertools.combinations(range(self._count), 1), *itertools.combinations(range(self._count), 2)]
            )
            fruitless = 0
            while start and fruitless < PATIENCE and not budget.expired():
                before = self.best
                self._climb(start)
                fruitless, start = fruitless + 1 if self.best == before else 0, self._promising()

    def _climb(self, here: Partition) -> None:
        mean, has_risen = self._measure(here), True
        while has_risen:
            self._fit_model()
            has_risen = False
            for other in sorted(self._neighbours(here), key=self._predicted, reverse=True)[:SWAPS_TRIED]:
                if self._budget.expired():
                    return
                if self._measure(other) > mean:
                    here, mean, has_risen = other, self.means[other], True
                    break

    def _measure(self, partition: Partition) -> float:
        if partition not in self.means:
            self._build(partition, is_needed=True)
            values = np.array([self._values[group] for group in partition], float)  # [group, view, state]
            self.means[partition] = (values.sum(axis=0) if self._adds else values.max(axis=0)).max(axis=0).mean()
            self.best, self._budget.nodes = max(self.means, key=self.means.__getitem__), len(self.means)
            text = f"{len(self.means)} tried; the best mean is {self.means[self.best]:.2f}"
            self._stage.detail, self._stage.done = lambda: text, int(100 * self._budget.seconds() / self._budget.limit)
            while sum(some.nbytes for some in self._values.values()) > MOST_KEPT_BYTES:
                del self._values[next(iter(self._values))]
        return self.means[partition]

    def _build(self, groups: Iterable[Group], is_needed: bool = False) -> None:
        def build(group: Group) -> None:
            if is_needed or self._budget.left() > 0:
                database = self._candidates.database(
                    tuple(self._candidates.pieces[piece] for piece in group), self._job
                )
                each, self._adds = np.zeros((database.lookups, len(self._states))), database.adds
                slices, _alive = call_compiled(_look_up_each, database, self._states, each)
                for _ in slices:
                    self._job.check()
                self._values[group] = np.array(each, np.float32)
                self._group_means[group] = float(each[0][np.isfinite(each[0])].mean())

        self._job.share([group for group in groups if group not in self._values], build)

    def _fit_model(self) -> None:
        pairs, groups = np.triu_indices(self._count), sorted(self._group_means)
        is_member = np.array([np.isin(range(self._count), group) for group in groups])
        features = (is_member[:, pairs[0]] & is_member[:, pairs[1]]).astype(float)
        self._gains[pairs] = np.linalg.lstsq(features, [self._group_means[group] for group in groups])[0].round(9)
        self._predictions: dict[Group, float] = {}

    def _predicted(self, partition: Partition) -> float:
        for group in partition:
            if group not in self._predictions:
                self._predictions[group] = self._group_means.get(group) or self._gains[np.ix_(group, group)].sum()
        return sum(self._predictions[group] for group in partition)

    def _promising(self) -> Partition | None:
        """The best untried partition on or beside the model's summits."""
        found = set[Partition]()
        for _ in range(MODEL_CLIMBS):
            if self._budget.expired():
                return None
            shuffled = iter(self._rng.sample(range(self._count), self._count))
            here = self._tidy([list(itertools.islice(shuffled, size)) for size in self._sizes])
            while (other := max([here, *self._neighbours(here)], key=self._predicted)) != here:
                here = other
            found |= {here, *self._neighbours(here)}
        return max(sorted(found - set(self.means)), key=self._predicted, default=None)

    def _neighbours(self, partition: Partition) -> Iterator[Partition]:
        """After each swap of two pieces, one of which may be in no group."""
        place = {piece: number for number, group in enumerate(partition) for piece in group}
        for first, second in itertools.combinations(range(self._count), 2):
            if place.get(first) != place.get(second):
                other = {first: second, second: first}
                yield self._tidy([[other.get(piece, piece) for piece in group] for group in partition])

    @staticmethod
    def _tidy(groups: Iterable[Iterable[int]]) -> Partition:
        return tuple(sorted((tuple(sorted(group)) for group in groups), key=lambda group: (-len(group), group)))
