"""What one run of a user's search is given, and what it leaves."""

import dataclasses
import math
from collections.abc import Callable
from typing import Any, cast

from fewest.compiler import user_code
from fewest.core.errors import InputError
from fewest.core.result import PuzzleResult, Status
from fewest.runtime.jobs import Budget, Job
from fewest.runtime.machine import Growth, memory_share
from fewest.search import guards, signatures
from fewest.search.edges import edges_from
from fewest.search.instance import Instance
from fewest.search.planning import Request
from fewest.search.protocol import NONE, Domain
from fewest.search.sources import NO_HEURISTIC
from fewest.search.storage.log import Log
from fewest.search.storage.plain import widened

# A counter becomes a column, beside these.
_COLUMNS = (
    "board",
    "table_bytes",
    "instance",
    "options",
    "version",
    "machine",
    "date",
    "puzzle_id",
    "threads",
    "format",
    "key",
)
_OF_INTERVALS = ("_low", "_high")
_TAKEN = {"label", *_COLUMNS, *(field.name for field in dataclasses.fields(PuzzleResult))}


class Task:
    def __init__(self, instance: Instance, request: Request, job: Job, at_once: int) -> None:
        self.instance, self.request, self.job = instance, request, job
        self.function = cast(Callable[..., Any], request.method)
        self.name, self.heuristics_taken = user_code.name_of(self.function), signatures.heuristics_taken(self.function)
        self.recipe = instance.recipe(request.heuristic) if self.heuristics_taken else NO_HEURISTIC
        tables = job.within(request.memory_limit)
        self.heuristics = [self.recipe.make(tables, bool(side)) for side in range(max(self.heuristics_taken, 1))]
        self.memory = at_once * (request.memory_limit or memory_share(at_once))
        self.skips_way_back = _skips_way_back(instance)


class Attempt:
    """The log has the counts, and the bounds that the search has claimed."""

    def __init__(self, task: Task, log: Log, compiled: bool, most_seconds: float = math.inf) -> None:
        self.log, self.tally, self.compiled = log, log.tally[0], compiled
        self.growth = Growth(task.memory)
        self.budget = Budget(task.job, min(task.request.time_limit, most_seconds), 1, task.request.node_limit)
        self.stopped_by: Status | None = None
        self.moves: list[int] | None = None
        self.counters: dict[str, float] = {}
        self.is_proved = False  # by the steps of a textbook search
        self.has_floats = compiled
        self.seconds = self.cpu_seconds = 0.0

    def should_stop(self) -> bool:
        """The node limit is left to `successors`, so that the search may still end after its last expansion."""
        budget = self.budget
        budget.nodes = int(self.tally.expanded)
        return (
            budget.left() <= 0
            or budget.job.hurried.is_set()
            or budget.job.cancelled.is_set()
            or self.growth.is_too_much()
        )

    def end(self) -> None:
        self.seconds, self.cpu_seconds = self.budget.seconds(), self.budget.cpu_seconds()

    def stop(self) -> None:
        self.budget.nodes = int(self.tally.expanded)
        self.stopped_by = self.budget.limit_reached() if self.budget.expired() else "out-of-memory"


def check_counter(name: object) -> None:
    if not isinstance(name, str) or not name.strip() or name.strip().lower() in _TAKEN or name.endswith(_OF_INTERVALS):
        raise InputError(f"A counter's name is text that no other column has, so it cannot be {name!r}.")


def _skips_way_back(instance: Instance) -> bool:
    """Whether the built-in searches never make the move that undoes the last, and so are not charged for it."""
    domain, start = guards.in_python(instance.domain), widened(instance.start)
    if type(instance.domain).next_move is Domain.next_move or not instance.domain.undirected:
        return False
    for last, child, _ in edges_from(domain, start):
        move = NONE
        while (move := int(domain.next_move(child, last, move))) != NONE:
            domain.apply(after := child.copy(), move)
            if (after == start).all():
                return False
        return True
    return False
