"""Many puzzles over threads or machines, with each result as it ends, or in order."""

import functools
from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager, closing
from typing import TypeVar

from fewest.core import cluster, jobs
from fewest.core.jobs import Job

T = TypeVar("T")
U = TypeVar("U")

# Readies what the threads of a job share, and gives the function that solves one puzzle.
Solver = Callable[[Job], AbstractContextManager[Callable[[T], U]]]
Numbered = Generator[tuple[int, U], None, None]  # results as they end, each with its puzzle's index


def solve_each(
    solver: Solver[T, U],
    puzzles: Sequence[T],
    *,
    threads: int,
    progress: bool,
    label: str,
    client: cluster.Client | None = None,
    anytime: bool = False,
) -> Numbered[U]:
    """A thread takes a puzzle, and one that finds none left may help with another's. With a client, workers do.

    `anytime` searches run one after another, each with all the threads, and Ctrl-C ends them with their best.
    """

    def work(job: Job, emit: Callable[[tuple[int, U]], None]) -> None:
        def finish(index: int, result: U) -> None:
            emit((index, result))
            stage.done += 1

        with job.stage(label, total=len(puzzles) if len(puzzles) > 1 else None) as stage:
            if client:
                on_worker = functools.partial(_solve_on_worker, solver)
                for index, result in cluster.spread_each(client, on_worker, list(puzzles), job):
                    finish(index, result)
            else:
                with solver(job) as solve:
                    at_once = 1 if anytime else min(threads, len(puzzles))
                    job.share(range(len(puzzles)), lambda i: finish(i, solve(puzzles[i])), at_once or 1, at_once < 2)

    return jobs.stream(work, threads=threads, progress=progress, anytime=anytime and not client)


def in_order(finished: Numbered[U]) -> Generator[U, None, None]:
    waiting, due = {}, 0
    with closing(finished):
        for index, result in finished:
            waiting[index] = result
            while due in waiting:
                yield waiting.pop(due)
                due += 1


def _solve_on_worker(solver: Solver[T, U], puzzles: list[T]) -> list[U]:
    return list(in_order(solve_each(solver, puzzles, threads=1, progress=False, label="")))
