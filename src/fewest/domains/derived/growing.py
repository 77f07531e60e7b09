"""What 'auto' does on a large permutation puzzle: IDA*, under tables that grow when that pays.

A search begins with tiny tables. The iterations so far predict how long the next will take. Once that, with the time
that has gone into these tables already, is more than larger ones take to build, it begins again under those. So an easy
puzzle waits for no table, and a hard one loses little to the small ones.
"""

import dataclasses
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from fewest.compiler.jit import COMPILER_IS_OFF
from fewest.core.errors import TooLargeError
from fewest.core.result import Result
from fewest.domains.derived import named
from fewest.domains.derived.structure import homes_in, structure_of
from fewest.runtime.jobs import Job
from fewest.runtime.machine import memory_share
from fewest.search import verdict
from fewest.search.method import TunedMethod
from fewest.search.planning import Plan, Request
from fewest.search.running import Run
from fewest.search.solving import solve_instance
from fewest.search.sources import is_auto

LEAST_STATES = 10**8  # A smaller puzzle is solved in a moment under the usual tables.
LEAST_MOVES = 5  # With fewer, solutions are long and many paths meet, which a search that keeps its nodes gains from.
FIRST_EXPONENT = 3
DEFAULT_BYTES = 2 * 10**9
PATH_BYTES = 1 << 20  # for the search itself
LEAST_SECONDS = 0.05  # Just to lay out a table takes about so long.


def applies(instance: Any, request: Request) -> bool:
    """The clock decides when tables grow, and under a node limit the counts must repeat."""
    moves = instance.domain.definition[0]
    is_free = is_auto(request.heuristic) and request.node_limit == math.inf and not request.anytime
    is_plain = request.weight == 1 and set(request.options) <= {"weight", "bpmx", "pruning"}
    if not (is_free and is_plain) or COMPILER_IS_OFF or instance.domain.cost_type != np.int32:
        return False
    if request.method not in ("auto", "ida-star") or (request.method == "auto" and len(moves) < LEAST_MOVES):
        return False
    return bool(homes_in(instance.goal, moves)) and structure_of(moves).chain().size() >= LEAST_STATES


class Size:
    """The size of table that a job has reached for one kind of puzzle, and what searches have taken at that size."""

    def __init__(self, instance: Any, room: int) -> None:
        self._instance, self._room = instance, room
        self.exponent, self.seconds, self.searches = FIRST_EXPONENT, 0.0, 0
        self._offers: dict[int, tuple[int, float]] = {}  # the bytes of each size, and the seconds until it is ready

    def largest_ready_in(self, seconds: float) -> int:
        best = self.exponent
        for exponent in range(best + 1, named.EXPONENTS.stop):
            size, wait = self._offer(exponent) if seconds > LEAST_SECONDS else (0, math.inf)
            if wait > seconds or size > self._room:
                break
            if size > self._offer(best)[0]:
                best = exponent
        return best

    def grow(self, exponent: int, job: Job) -> None:
        try:
            named.symmetric_database(self._instance, False, job, exponent)
        except TooLargeError:  # A full disk, say. Smaller tables can still do it.
            self._room = min(self._room, self._offer(exponent)[0] - 1)
            return
        if exponent > self.exponent:
            self.exponent, self.seconds, self.searches = exponent, 0.0, 0

    def _offer(self, exponent: int) -> tuple[int, float]:
        if exponent not in self._offers:
            patterns = named.symmetric_patterns(self._instance, exponent)
            wait = named.seconds_for(patterns, self._instance.domain.definition[1])
            self._offers[exponent] = int(patterns.sizes.sum()), wait
        return self._offers[exponent]


class Trial(Run):
    """A run that ends early if larger tables would be quicker."""

    def __init__(self, *arguments: Any, should_end: Callable[[float], bool]) -> None:
        """`should_end` is told how many seconds it expects to take."""
        self._should_end = should_end
        super().__init__(*arguments)

    def slices(self) -> Iterator[None]:
        for _ in super().slices():
            expected = self.budget.seconds() + min(self._seconds_ahead(), self.budget.left())
            if self.work.compiled and not self.budget.expired() and self._should_end(expected):
                self.stopped_by = "incomplete"
            yield

    def _seconds_ahead(self) -> float:
        """To the end of this iteration, if it grows as the last one did."""
        if not self.work.compiled or self.tally.bounds < 3 or not self.tally.expanded:
            return 0.0
        earlier, last, now = self.work.log.marks["expanded"][self.tally.bounds - 3 : self.tally.bounds].tolist()
        growth = min((now - last) / max(last - earlier, 1), self.instance.domain.move_count)
        left = now + growth * (now - last) - self.tally.expanded
        return float(max(left, 0) * self.budget.seconds() / self.tally.expanded)


class Grower:
    """Solves puzzles for the threads of one job."""

    def __init__(self, request: Request, count: int, job: Job) -> None:
        self._request, self._job, self._waiting, self._at_once = request, job, count, min(job.threads, count)
        self._sizes, limit = dict[Any, Size](), request.memory_limit
        self._room = limit - min(PATH_BYTES, limit // 4) if limit else min(DEFAULT_BYTES, memory_share(1))

    def solve(self, plan: Plan) -> Result:
        instance: Any = plan.instance
        self._waiting -= 1
        if instance.why_unsolvable():
            return solve_instance(instance, self._request, self._job)
        size, results = self._sizes.setdefault(instance.domain.definition, Size(instance, self._room)), list[Result]()
        while True:
            seconds_left = self._request.time_limit - sum(result.seconds for result in results)
            run, wanted = self._trial(instance, size, seconds_left)
            results.append(verdict.result_of(run))
            if run.stopped_by != "incomplete":
                size.seconds, size.searches = size.seconds + run.seconds, size.searches + 1
                return _together(results)
            size.grow(wanted, self._job)

    def _trial(self, instance: Any, size: Size, seconds_left: float) -> tuple[Run, int]:
        """A run at this size, and the size that it asks for."""
        used = wanted = size.exponent

        def should_end(seconds: float) -> bool:
            nonlocal wanted
            # The puzzles still to come are taken to be like those so far.
            wanted = size.largest_ready_in((size.seconds + seconds) * (1 + self._waiting / (size.searches + 1)))
            return wanted > used

        heuristic = f"symmetric-{used}"
        request = dataclasses.replace(self._request, method="ida-star", heuristic=heuristic, time_limit=seconds_left)
        run = Trial(instance, request, self._job, self._at_once, should_end=should_end).finish()
        return run, wanted


def _together(results: list[Result]) -> Result:
    """The last result, with the work of all. If the time ran out, an earlier one may have proved more."""
    best = max(reversed(results), key=lambda result: result.lower_bound or 0)
    names = ("expanded", "generated", "seconds", "cpu_seconds")
    totals: dict[str, Any] = {name: sum(getattr(result, name) for result in results) for name in names}
    if best is not results[-1] and results[-1].length is None:
        totals |= {"lower_bound": best.lower_bound, "note": best.instance.at_least(best.lower_bound)}  # type: ignore[attr-defined]
    return dataclasses.replace(results[-1], **totals)


@contextmanager
def solver(request: Request, count: int, job: Job) -> Iterator[Callable[[Plan], Result]]:
    yield Grower(request, count, job).solve


GROWING = TunedMethod("ida-star", "IDA* under tables that grow.", lambda instance, request: None, solver)
