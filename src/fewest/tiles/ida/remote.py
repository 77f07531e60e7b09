"""One board's subtrees on other machines. Each worker builds or opens its own tables."""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from fewest.runtime import clock, cluster, jobs
from fewest.runtime.jobs import Budget, Job
from fewest.tiles.heuristics.base import Heuristic
from fewest.tiles.ida.base import Receive, Searcher
from fewest.tiles.puzzle import Puzzle

TASK_SECONDS = 0.2  # long beside the cost of sending a task, and short enough to abandon
MOST_PARTS_PER_TASK = 64


class Recipe(NamedTuple):
    """What a worker needs to make the same searcher."""

    kind: Callable[..., Searcher]
    puzzle: Puzzle
    heuristic: Heuristic
    reductions: frozenset[str]


class Task(NamedTuple):
    parts: list[Any]
    seconds_left: float


def explore_on_worker(recipe: Recipe, task: Task) -> tuple[list[Any], int, float, float]:
    """The parts' outcomes, and the nodes, seconds and processor seconds that they took."""

    def work(job: Job) -> tuple[list[Any], int, float, float]:
        searcher = recipe.kind(recipe.puzzle, recipe.heuristic, recipe.reductions, job)
        budget = Budget(job, task.seconds_left, threads=1)
        outcomes = [searcher.explore(part, budget, lambda: True) for part in task.parts]
        return outcomes, budget.nodes, budget.seconds(), budget.cpu_seconds()

    return jobs.run(work, threads=1, progress=False)


def explore_remotely(
    client: cluster.Client,
    recipe: Recipe,
    parts: Iterator[Any],
    receive: Receive,
    wanted: Callable[[Any], bool],
    budget: Budget,
) -> Iterator[Any]:
    """Yields the parts that were not searched, because time ran out or they were no longer wanted."""
    size = 1

    def tasks() -> Iterator[Task]:
        while not budget.expired() and (some := list(itertools.islice(parts, size))):
            yield Task(some, budget.left())

    def is_wanted(task: Task) -> bool:
        return not budget.expired() and any(map(wanted, task.parts))

    for task, answer in cluster.spread(
        client, functools.partial(explore_on_worker, recipe), tasks(), budget.job, is_wanted
    ):
        if answer is None:
            yield from task.parts
            continue
        outcomes, nodes, seconds, cpu_seconds = answer
        clock.charge(cpu_seconds)
        for part, outcome in zip(task.parts, outcomes, strict=True):
            receive(part, outcome)
        budget.nodes += nodes
        size = int(min(1 + len(outcomes) * TASK_SECONDS / (seconds + 1e-6), 2 * size, MOST_PARTS_PER_TASK))
    yield from parts
