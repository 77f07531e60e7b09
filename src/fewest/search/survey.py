"""Searches without a goal, which list the states that can be reached."""

import copy
from typing import Any

import numpy as np

from fewest.compiler.jit import Array
from fewest.core.errors import InputError, TooLargeError
from fewest.runtime import jobs
from fewest.runtime.jobs import Job
from fewest.runtime.machine import show_bytes
from fewest.search.guards import Around, in_kernel, in_python
from fewest.search.instance import Instance, instance_of
from fewest.search.planning import Request
from fewest.search.running import Run
from fewest.search.storage.graph import Graph


class Endless(Around):
    """A domain with its goals taken away."""

    def is_goal(self, state: Array) -> bool:
        return False

    def for_kernel(self, like: Array) -> "Endless":
        return Endless(in_kernel(self.inner, like))

    def plain(self) -> "Endless":
        return Endless(in_python(self.inner))


def survey(instance: Instance, job: Job, *, backward: bool = False, **options: Any) -> tuple[Run, Graph]:
    """Search from the start, or back from the goal, until a limit or the last state. The options are `solve`'s."""
    domain = instance.reversed_domain() if backward else instance.domain
    if domain is None:
        raise InputError("This needs a reversible domain: one goal state, and moves that can be followed backwards.")
    endless, request = copy.copy(instance), Request.checked(**options)
    endless.domain, endless.start = Endless(domain), instance.goal if backward else instance.start  # type: ignore[assignment]
    run = Run(endless, request, job).finish()
    return run, run.work.store  # type: ignore[return-value]


def raise_if_stopped(run: Run) -> None:
    """Half a count is no answer."""
    if run.stopped_by == "out-of-memory":
        raise TooLargeError(f"The states filled {show_bytes(run.memory)}. Raise the memory limit.")
    if run.stopped_by:
        raise TimeoutError("The time limit came before every state was counted.")


def depth_counts(
    puzzle: Any, *, time_limit: float | None = None, memory_limit: int | None = None, progress: bool = True
) -> list[int]:
    """Count the states at each distance from the goal, in moves, whatever those cost.

    Args:
        puzzle: Anything that `search.solve` takes.
        time_limit: Seconds of search.
        memory_limit: Bytes. Every state is kept, so this sets the reach: about 25 million states in the default of 1
            GB.
        progress: Whether long work shows its progress.

    Returns:
        How many states are 0, 1, 2 ... moves from the goal.
    """
    instance = instance_of(puzzle)
    limits: dict[str, Any] = {"time_limit": time_limit, "memory_limit": memory_limit}
    run, graph = jobs.run(
        lambda job: survey(instance, job, backward=True, method="breadth-first", **limits), threads=1, progress=progress
    )
    raise_if_stopped(run)
    # The nodes are in layers, and a layer ends where the children of the next one begin.
    parents, ends = np.array(graph.column("parent"), np.int64), [0, 1]
    while ends[-1] < len(parents):
        ends.append(int(np.searchsorted(parents, ends[-1])))
    return np.diff(ends).tolist()
