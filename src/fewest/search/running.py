"""One run of an algorithm: compiling it, resuming it slice by slice within the limits, and what it found."""

import dataclasses
import functools
import math
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from fewest.compiler import inlining, user_code
from fewest.compiler.compilable import call_compiled, has_users_code
from fewest.compiler.copies import Copier
from fewest.compiler.jit import COMPILER_IS_OFF
from fewest.compiler.patience import Patience, if_ready
from fewest.core.costs import in_words
from fewest.core.errors import FewestError, InputError, TooLargeError
from fewest.core.result import Status
from fewest.core.words import counted
from fewest.runtime.jobs import Budget, Job, Pace
from fewest.runtime.machine import memory_share, require_memory
from fewest.search.estimates import Zero
from fewest.search.instance import Instance
from fewest.search.planning import Request, choose
from fewest.search.protocol import BadMove, Heuristic, NoEstimate
from fewest.search.sharing import Team
from fewest.search.sources import is_auto
from fewest.search.storage.log import Log
from fewest.search.storage.plain import PlainLog
from fewest.search.subtrees import Helper, Searcher
from fewest.search.workspace import Mode, Workspace

REPLAY_SECONDS = 3.0


class Run:
    """After `finish`, `stopped_by` names the limit that ended it, or is None if the algorithm came to its end."""

    def __init__(
        self, instance: Instance, request: Request, job: Job, at_once: int = 1, log: Log | None = None
    ) -> None:
        """It shares the memory with other runs if `at_once` is more than 1. A `log` is for tracing."""
        self.instance, self.request, self.job, self._at_once = instance, request, job, at_once
        self.method, self.recipe = choose(instance, request)
        self.stopped_by: Status | None = None
        self._heuristics, table_bytes = self._within_the_limit()
        limit = request.memory_limit
        self.memory = limit - table_bytes if limit else min(instance.default_memory, memory_share(at_once))  # for nodes
        require_memory(self.memory * at_once, "A search at this memory limit", "Lower the limit.")
        self._patience: Patience | None = None  # while Python is having a try
        with job.stage("Compiling the search", detail=inlining.latest):
            if request.compiled is False or not instance.compiles or request.is_exact or COMPILER_IS_OFF:
                self._begin(False, log)
            elif request.compiled:
                self._begin(True, log)
            elif patience := if_ready(lambda: self._begin(True, log)):
                self._begin(False, log)
                self._patience = patience

    def again(self, **changes: Any) -> "Run":
        """The same search with another request, in the time that is left."""
        request = dataclasses.replace(self.request, time_limit=self.request.time_limit - self.seconds, **changes)
        return Run(self.instance, request, self.job, self._at_once)

    def _within_the_limit(self) -> tuple[list[Heuristic], int]:
        """A heuristic for each side, and their tables' bytes. Those that 'auto' chooses leave half for the nodes."""
        limit = self.request.memory_limit
        if limit and is_auto(self.request.heuristic) and self.method.informed:
            for smaller in self.instance.smaller_heuristics():
                with suppress(TooLargeError):
                    return self._made(limit // 2 + 1)
                self.recipe = self.instance.recipe(smaller, self.method.name)
        return self._made(limit)

    def _made(self, limit: int | None) -> tuple[list[Heuristic], int]:
        job = self.job.within(limit)
        made = [self.recipe.make(job, False)]
        if self.method.both_ends:
            made.append(self.recipe.make(job, True) if self.request.estimates_back else Zero())
        return made, sum(job.tables.values())

    @property
    def tally(self) -> Any:
        return self.work.log.tally[0]

    @property
    def is_proving(self) -> bool:
        """Whether the heuristic keeps the promises on which this algorithm's bounds rest."""
        return self.work.consistent if self.method.needs_consistency else self.work.admissible

    def finish(self) -> "Run":
        if self._patience and self._ends_in_time(self._patience):
            return self
        if self._patience:
            with self.job.stage("Compiling the search", detail=inlining.latest):
                self._begin(True, None)
        with self.job.stage("Searching") as stage:
            stage.detail = self._describe
            for _ in self.slices():
                pass
        return self

    def _ends_in_time(self, patience: Patience) -> bool:
        """Python needs more time and memory, so to reach one of those limits is no answer."""
        self.budget.limit = min(self.budget.limit, patience.left())
        with patience.spending():
            for _ in self.slices():
                pass
        return self.stopped_by in (None, "node-limit") or self.job.hurried.is_set()

    def slices(self) -> Iterator[None]:
        """Yields whenever the algorithm pauses. IDA* also does so at each new bound, before any work under it.

        An iteration that threads share is one slice. They look at the budget themselves.
        """
        tally, budget, pace = self.tally, self.budget, Pace(16 if self.work.compiled else 1)
        try:
            while not self.stopped_by:
                began, pause_at = time.perf_counter(), budget.nodes + budget.next_slice(pace.nodes)
                tally.pause_at = pause_at
                has_ended = (self._team.resume(pause_at) if self._team else next(self._steps, None)) is None
                budget.nodes = int(tally.expanded)
                if (
                    self.request.anytime
                    and tally.best < math.inf
                    and (tally.best, tally.bound) not in [last[1:] for last in self.improvements[-1:]]
                ):
                    self.improvements.append((budget.seconds(), tally.best, tally.bound))
                if has_ended or (self.is_proving and tally.bound > self.instance.ceiling * self.work.bound_overshoots):
                    return
                if not self.work.steering or budget.nodes == pause_at:  # A new bound cuts a slice short.
                    pace.adjust(time.perf_counter() - began, most=1 << 20)
                yield
                if budget.expired():
                    self.stopped_by = budget.limit_reached()
                elif self.work.is_overfull():
                    self.stopped_by = "out-of-memory"
        except MemoryError:
            self.stopped_by = "out-of-memory"
        except Exception as error:
            if isinstance(error, FewestError) or not self.work.compiled:
                raise
            raise user_code.failure() or self._explain(error) from None
        finally:
            self.cpu_seconds, self.seconds = budget.cpu_seconds(), budget.seconds()

    def _begin(self, compiled: bool, log: Log | None) -> None:
        self._steps = self._algorithm(compiled, log)
        work, request = self.work, self.request
        threads = min(request.threads_each, self.job.threads) if work.compiled and work.steering and not log else 1
        self.budget = Budget(self.job, request.time_limit, threads, request.node_limit)
        self._team = self._new_team() if self.budget.threads > 1 else None
        self.stopped_by, self.seconds, self.cpu_seconds = None, 0.0, 0.0
        self.improvements: list[tuple[float, float, float]] = []  # the seconds, the best cost and the bound

    def _algorithm(self, compiled: bool, log: Log | None) -> Iterator[int]:
        instance, method, memory = self.instance, self.method, self.memory
        mode: Mode = "compiled" if compiled else "exact" if self.request.is_exact else "plain"
        while True:
            own_log = log or (Log if compiled else PlainLog)(instance.domain, instance.ceiling)
            self.work = Workspace(instance, self._heuristics, self.recipe.on_trust, memory, mode, own_log, self.job)
            try:
                arguments = method.arguments(self.work, **self.request.options_for(method))
                break
            except MemoryError:  # Under `ulimit -v`, reserving addresses counts although they are never used.
                if (memory := memory // 2) < 1 << 20:
                    raise
        if not compiled:
            return method.algorithm(*arguments)
        self._arguments = arguments
        try:
            steps, self._packed = call_compiled(method.algorithm, *arguments)
            return steps  # type: ignore[no-any-return]
        except Exception as error:  # Numba's front end raises many kinds.
            if not (name := has_users_code(arguments)):
                raise
            user_code.warn_of_plain_python(name, error)
            return self._algorithm(False, log)

    def _new_team(self) -> Team:
        """It does not refer to this run, so that dropping the run frees its tables at once."""
        instance, work, threads = self.instance, self.work, self.budget.threads
        memory = work.memory // threads
        room = functools.partial(Workspace, instance, self._heuristics, self.recipe.on_trust, memory, "compiled")
        method, options, job = self.method, self.request.options_for(self.method), self.job

        def hire() -> Helper:
            own = room(Log(instance.domain, instance.ceiling), job)
            arguments = Copier(threads).of(method.arguments(own, **options))
            return Helper(own, *call_compiled(method.algorithm, *arguments), arguments)

        main = Searcher(work, self._steps, self._packed)
        return Team(main, hire, self.budget, work.bound_overshoots, instance.domain.whole_costs)

    def _explain(self, error: Exception) -> Exception:
        """Compiled code cannot say where it failed. The same search in Python fails at the same place, and can."""
        if not (name := has_users_code(self._arguments)):
            return error
        again = dataclasses.replace(self.request, compiled=False, time_limit=REPLAY_SECONDS, node_limit=math.inf)
        try:
            Run(self.instance, again, self.job).finish()
        except InputError as explained:
            return explained
        cause = repr(error)
        if isinstance(error, BadMove | NoEstimate):
            cause = "it gave a number that its declarations rule out, or that compiled code cannot hold in 63 bits"
        return InputError(
            f"{name} failed after {counted(int(self.tally.expanded), 'expansion')}: {cause}. "
            "With compiled=False the search is slow, but names the method and the state."
        )

    def _describe(self) -> str:
        best = f"; best {in_words(self.tally.best)}" if self.tally.best < math.inf else ""
        return f"bound {in_words(max(self.tally.bound, 0))}, {self.budget.pace()}{best}"
