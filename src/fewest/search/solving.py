"""Solving any puzzle with any method: a request, a plan for each puzzle, and a result for each plan."""

import dataclasses
import functools
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from fewest.core.errors import InputError
from fewest.core.result import Result
from fewest.runtime import cluster, jobs
from fewest.runtime.jobs import Job
from fewest.search import own_search, verdict
from fewest.search.apart import for_this_thread
from fewest.search.instance import Instance
from fewest.search.planning import Plan, Request, plan
from fewest.search.promises import believed_together
from fewest.search.result import SearchResult
from fewest.search.running import Run

Numbered = Generator[tuple[int, Result], None, None]  # results as they end, each with its plan's index


def solve(
    puzzle: Any,
    *,
    method: str | Callable[..., Any] = "auto",
    heuristic: Any = "auto",
    weight: float | None = None,
    time_limit: float | None = None,
    node_limit: int | None = None,
    memory_limit: int | None = None,
    threads: int | None = None,
    progress: bool = True,
    **options: Any,
) -> Any:
    """The cheapest way from a puzzle's start to its goal, or what the method finds instead.

    These further options suit some methods:

    - `reopen`, for a-star and greedy: whether a cheaper path opens an expanded state again.
    - `bpmx`, for a-star and ida-star: neighbours raise each other's estimates.
    - `pruning`, for ida-star and rbfs: False turns off the derived move pruner.
    - `batch`, for a-star and focal: expand so many nodes at a time, as a model that takes batches needs.
    - `ties`, for the best-first methods: 'low-h', 'high-h', 'low-g', 'high-g', 'newest', 'oldest', or 'random' with
      perhaps a seed, as in 'random-7'.
    - `width`, for beam: the nodes kept in each layer.
    - `guide`, for focal: a second heuristic, which picks among the focal nodes.
    - `anytime`: find a solution early and better ones later. A limit or Ctrl-C returns the best, with its `history`.
    - `compiled`: with 'auto', a search that has no machine code yet runs as Python for a second before it is compiled.
      True always compiles it, and False never. The moves and the counts are the same.

    Args:
        puzzle: An instance from `fewest.domains` or of your own, a Board, a Maze, a Level or a textbook.Problem.
        method: One of `search.methods()`, or a search function of your own. 'auto' takes the best that fits.
        heuristic: A name, a function, `search.heuristic(function, admissible=True)`, or an object of a Heuristic class.
        weight: For a-star, ida-star, rbfs, focal and ara-star: accept up to this many times the optimum.
        time_limit: Seconds of search. Compiling and building tables do not count.
        node_limit: Expansions. Unlike a time limit, it gives the same result on any machine.
        memory_limit: Bytes for the nodes and the heuristic's tables. By default the nodes get 1 GB, or half the free
            memory if less.
        threads: For ida-star and the tuned methods. By default, one for each core. A node limit means one thread.
        progress: Whether long work shows its progress.
        **options: The further options above.

    Returns:
        A Result with `status`, `length`, `lower_bound`, `moves`, `expanded`, `generated` and `reopened`.

    Examples:
        >>> result = search.solve(domains.pancake([3, 1, 0, 2]), method="a-star", heuristic="gap")
        >>> result.status, result.length
        ('optimal', 3)
    """
    limits = {"time_limit": time_limit, "node_limit": node_limit, "memory_limit": memory_limit}
    [result] = solve_all(
        [puzzle],
        progress=progress,
        threads=threads,
        method=method,
        heuristic=heuristic,
        weight=weight,
        **limits | options,
    )
    return result


def solve_all(puzzles: Iterable[Any], *, progress: bool = True, **options: Any) -> list[Any]:
    """Solve many puzzles: one to each of `threads` threads, or to each thread of a Dask `client`.

    A thread that finds no puzzle left helps with another's ida-star.

    Args:
        puzzles: Any that `solve` takes.
        progress: Whether long work shows its progress.
        **options: `threads`, `client`, and those of `solve`. Limits hold for each puzzle.

    Returns:
        The results, in the puzzles' order.

    Examples:
        >>> [result.length for result in search.solve_all([domains.hanoi(3), domains.romania()], compiled=False)]
        [7, 418]
    """
    if isinstance(puzzles, str) or not isinstance(puzzles, Iterable):
        raise InputError("Expected a list of puzzles. For one, use search.solve.")
    listed = list(puzzles)
    return believed_together(list(results(listed, Request.checked(**options), "Solving", progress)), listed)


def results(puzzles: Iterable[Any], request: Request, label: str, progress: bool) -> Generator[Any, None, None]:
    """Plans at once, and solves the puzzles as their results are asked for, in order."""
    return _in_order(run(plan(puzzles, request), request, label, progress))


def run(plans: list[Plan], request: Request, label: str, progress: bool) -> Numbered:
    """A thread takes a plan, and one that finds none left may help with another's. With a client, workers do.

    Anytime searches run one after another, each with all the threads, and Ctrl-C ends them with their best.
    """
    client = request.client if _travel(plans, request) else None

    def work(job: Job, emit: Callable[[tuple[int, Result]], None]) -> None:
        def finish(index: int, result: Result) -> None:
            emit((index, result))
            stage.done += 1

        with job.stage(label, total=len(plans) if len(plans) > 1 else None) as stage:
            if client:
                alone = dataclasses.replace(request, client=None, threads=1, threads_each=1)
                instances = [each.instance for each in plans]
                for index, result in cluster.spread_each(client, functools.partial(_on_worker, alone), instances, job):
                    finish(index, result)
                return
            at_once = 1 if request.anytime else min(request.threads, len(plans))
            with solver_of(plans, request, job) as solve_one:
                job.share(range(len(plans)), lambda i: finish(i, solve_one(plans[i])), at_once or 1, at_once < 2)

    return jobs.stream(work, threads=request.threads, progress=progress, anytime=request.anytime and not client)


@contextmanager
def solver_of(plans: list[Plan], request: Request, job: Job) -> Iterator[Callable[[Plan], Any]]:
    """What carries out any of these plans, on a thread of the job."""
    at_once = min(job.threads, len(plans))
    with ExitStack() as stack:
        counts = Counter(each.solver for each in plans if each.solver)
        ready = {solver: stack.enter_context(solver(request, count, job)) for solver, count in counts.items()}

        def solve_one(each: Plan) -> Result:
            return ready[each.solver](each) if each.solver else solve_instance(each.instance, request, job, at_once)

        yield solve_one


def solve_in(job: Job, puzzles: list[Any], **options: Any) -> list[Any]:
    """As `solve_all`, for work that is in a job already."""
    request = Request.checked(**options)
    with solver_of(plans := plan(puzzles, request), request, job) as solve_one:
        return job.map(solve_one, plans)


def solve_instance(instance: Instance, request: Request, job: Job, at_once: int = 1) -> Result:
    """On a worker thread, which shares the memory with others if `at_once` is more than 1."""
    if at_once == 1:
        return _solve(instance, request, job, 1)
    with for_this_thread(instance, request, job, at_once) as (own, own_request):
        result = _solve(own, own_request, job, at_once)
    if own is not instance and isinstance(result, SearchResult):
        return dataclasses.replace(result, instance=instance)
    return result


def _solve(instance: Instance, request: Request, job: Job, at_once: int) -> Result:
    if reason := instance.why_unsolvable():
        return verdict.conclude(instance, None, [], None, 0, "unsolvable", note=reason)
    if callable(request.method):
        return own_search.solve(instance, request, job, at_once)
    return verdict.result_of(Run(instance, request, job, at_once).finish())


def _travel(plans: list[Plan], request: Request) -> bool:
    """Whether whole puzzles go to a cluster. A checkpoint and the references are files on this machine."""
    if request.more.get("checkpoint") or request.more.get("references", False) is not False:
        return False
    return len(plans) != 1 or not getattr(plans[0].method, "splits", False)


def _on_worker(request: Request, instances: list[Instance]) -> list[Result]:
    return list(results(instances, request, "", False))


def _in_order(finished: Numbered) -> Generator[Result, None, None]:
    waiting, due = {}, 0
    with closing(finished):
        for index, result in finished:
            waiting[index] = result
            while due in waiting:
                yield waiting.pop(due)
                due += 1
