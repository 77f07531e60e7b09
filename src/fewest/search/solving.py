"""Solving any puzzle with any method."""

import functools
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from fewest.core import batches, cluster
from fewest.core.errors import InputError
from fewest.core.jobs import Job
from fewest.core.machine import thread_count
from fewest.core.result import Result
from fewest.search import own_search, verdict
from fewest.search.instance import Instance, instance_of
from fewest.search.promises import believed_together
from fewest.search.registry import specialist_for
from fewest.search.running import Run
from fewest.search.settings import Settings


def solve(
    puzzle: Any,
    *,
    method: str | Callable[..., Any] = "auto",
    heuristic: Any = "auto",
    weight: float | None = None,
    time_limit: float | None = None,
    node_limit: int | None = None,
    memory_limit: int | None = None,
    progress: bool = True,
    **options: Any,
) -> Any:
    """The cheapest way from a puzzle's start to its goal, or what the method finds instead.

    These further options suit some methods:

    - `reopen`, for a-star and greedy: whether a cheaper path opens an expanded state again.
    - `bpmx`, for a-star and ida-star: neighbours raise each other's estimates.
    - `pruning`, for ida-star and rbfs: False turns off the derived move pruner.
    - `batch`, for a-star: expand so many nodes at a time, as a model that takes batches needs.
    - `width`, for beam: the nodes kept in each layer.
    - `guide`, for focal: a second heuristic, which picks among the focal nodes.
    - `anytime`: find a solution early and better ones later. A limit or Ctrl-C returns the best, with its `history`.
    - `compiled`: False runs the same search as plain Python, with the same counts.

    Args:
        puzzle: An instance from `fewest.domains` or of your own, a Board, a Maze, a Level or a textbook.Problem.
        method: One of `search.methods()`, or a search function of your own. 'auto' takes the best that fits.
        heuristic: A name, a function, `search.heuristic(function, admissible=True)`, or an object of a Heuristic class.
        weight: For a-star, focal and ara-star: accept up to this many times the optimum.
        time_limit: Seconds of search. Compiling and building tables do not count.
        node_limit: Expansions. Unlike a time limit, it gives the same result on any machine.
        memory_limit: Bytes for the nodes and the heuristic's tables. By default the nodes get 1 GB, or half the free
            memory if less.
        progress: Whether long work shows its progress.
        **options: The further options above.

    Returns:
        A Result with `status`, `length`, `lower_bound`, `moves`, `expanded`, `generated` and `reopened`.
    """
    limits = {"time_limit": time_limit, "node_limit": node_limit, "memory_limit": memory_limit}
    [result] = results(
        [puzzle], "Solving", progress, method=method, heuristic=heuristic, weight=weight, **limits, **options
    )
    return result


def solve_all(puzzles: Iterable[Any], *, progress: bool = True, **options: Any) -> list[Any]:
    """Solve many puzzles: one to each of `threads` threads, or to each thread of a Dask `client`.

    Args:
        puzzles: Any that `solve` takes.
        progress: Whether long work shows its progress.
        **options: `threads`, `client`, and those of `solve`. Limits hold for each puzzle.

    Returns:
        The results, in the puzzles' order.
    """
    if isinstance(puzzles, str) or not isinstance(puzzles, Iterable):
        raise InputError("Expected a list of puzzles. For one, use search.solve.")
    listed = list(puzzles)
    return believed_together(list(results(listed, "Solving", progress, **options)), listed)


def results(puzzles: list[Any], label: str, progress: bool, **options: Any) -> Generator[Result, None, None]:
    """Checks the options at once, and solves the puzzles as their results are asked for."""
    return batches.in_order(as_they_end(puzzles, label, progress, **options))


def as_they_end(puzzles: list[Any], label: str, progress: bool, **options: Any) -> batches.Numbered[Result]:
    """As `results`, with each puzzle's index, and without waiting for those before it."""
    if puzzles and (specialist := specialist_for(puzzles[0])) and all(isinstance(p, specialist.fits) for p in puzzles):
        return specialist.results(puzzles, label, progress, **options)
    threads, client = thread_count(options.pop("threads", None)), cluster.check_client(options.pop("client", None))
    options.pop("threads_per_board", None)
    settings, instances = Settings.checked(**options), [instance_of(puzzle) for puzzle in puzzles]
    for instance in instances:
        settings.check_fit(instance)
    solver = functools.partial(_solver, settings, len(instances))
    return batches.solve_each(
        solver, instances, threads=threads, progress=progress, label=label, client=client, anytime=settings.anytime
    )


def method_for(puzzle: Any, **options: Any) -> str:
    """The name of the method that these options of `solve` come to, if they name none."""
    if specialist := specialist_for(puzzle):
        return specialist.method_for(puzzle, **options)
    own = {name: value for name, value in options.items() if name not in ("threads", "threads_per_board", "client")}
    return Settings.checked(**own).plan(instance_of(puzzle))[0].name


def solve_instance(instance: Instance, settings: Settings, job: Job, at_once: int = 1) -> Result:
    """On a worker thread, which shares the memory with others if `at_once` is more than 1."""
    if reason := instance.why_unsolvable():
        return verdict.conclude(instance, None, [], None, 0, "unsolvable", note=reason)
    if callable(settings.method):
        return own_search.solve(instance, settings.method, settings, job, at_once)
    return verdict.result_of(Run(instance, settings, job, at_once).finish())


@contextmanager
def _solver(settings: Settings, count: int, job: Job) -> Iterator[Callable[[Instance], Result]]:
    yield functools.partial(solve_instance, settings=settings, job=job, at_once=min(job.threads, count))
