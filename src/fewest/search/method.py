"""What the engine knows of a method."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from fewest.core.result import Result
from fewest.runtime.jobs import Job


@dataclass(frozen=True)
class Method:
    """An algorithm by name.

    algorithm          A generator. See storage/log.py for how it reports and pauses.
    arguments          Makes the algorithm's arguments from a Workspace, and from those `options` that the user gave.
    informed           It takes a heuristic.
    both_ends          It needs one goal state, and moves that can be reversed.
    needs_consistency  Its bound is proved only under a consistent heuristic.
    complete           If it ends without a solution, there is none.
    outline            The algorithm in a few lines, for the stepper. Before the bar are the kinds of step a line makes.
    order              What sorts its open list, from a node's g and h and the weight; None if those do not decide it.
    """

    name: str
    summary: str
    algorithm: Callable[..., Iterator[int]]
    arguments: Callable[..., tuple[Any, ...]]
    options: tuple[str, ...] = ()
    informed: bool = True
    both_ends: bool = False
    needs_consistency: bool = False
    complete: bool = True
    outline: str = ""
    order: Callable[[Any, Any, float], tuple[Any, ...]] | None = None


# Called as `solver(request, count, job)`, it readies what the job's threads share for so many puzzles. It gives the
# function that carries out one plan.
Solver = Callable[[Any, int, Job], AbstractContextManager[Callable[[Any], Result]]]


@dataclass(frozen=True)
class TunedMethod:
    """A method that is written for one kind of puzzle, whose Instance lists it in `tuned_methods`.

    check      `check(instance, request)` raises InputError if it cannot serve them.
    splits     It can share one puzzle's work over a cluster.
    """

    name: str
    summary: str
    check: Callable[[Any, Any], None]
    solver: Solver
    splits: bool = False
