"""Long work that shows progress and stops when asked.

Python cannot interrupt a kernel. So kernels do a slice of work and return, and they run on worker
threads. The caller only waits and draws progress, so Ctrl-C reaches it at once; it then tells the
workers, which stop after their slice.
"""

import copy
import ctypes
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from fewest.core.result import Status
from fewest.runtime.clock import charge, cpu_clock
from fewest.runtime.machine import SMALL_BYTES, require_within, thread_count
from fewest.runtime.progress import Display, Stage, show_count

T = TypeVar("T")
U = TypeVar("U")

POLL_SECONDS = 0.05
SLICE_SECONDS = 0.01

_may_hurry = ContextVar("may_hurry", default=True)
# On a cluster's worker, where no Ctrl-C arrives: whether the client has given the task up.
is_abandoned = ContextVar[Callable[[], bool]]("is_abandoned", default=lambda: False)
GRACE_SECONDS = 0.5


class Cancelled(BaseException):
    """Unwinds a worker whose caller has stopped waiting."""


class Job:
    """What the workers of one call share: their threads, the order to stop, and their progress."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self.cancelled = threading.Event()
        self.hurried = threading.Event()  # Searches end as at their time limit, with what they have.
        self.stages: list[Stage] = []
        self.pool = ThreadPoolExecutor(threads, thread_name_prefix="fewest")
        self.memory_limit: int | None = None
        self.tables: dict[Hashable, int] = {}  # the bytes of those that count against the limit

    def within(self, memory_limit: int | None) -> "Job":
        """This job, for making one search's tables."""
        own = copy.copy(self)
        own.memory_limit, own.tables = memory_limit, {}
        return own

    def claim(self, key: Hashable, size: int, purpose: str, while_building: int = 0) -> None:
        """Call before a table is built or loaded, and also if it is in memory already."""
        if self.memory_limit and size > SMALL_BYTES and key not in self.tables:
            require_within(self.memory_limit, sum(self.tables.values()) + size + while_building, purpose)
            self.tables[key] = size

    def room(self) -> float:
        """The bytes that are left of the memory limit."""
        return self.memory_limit - sum(self.tables.values()) if self.memory_limit else math.inf

    def check(self) -> None:
        """Call between slices of work."""
        if self.cancelled.is_set():
            raise Cancelled

    @contextmanager
    def stage(self, label: str, total: int | None = None, detail: Callable[[], str] = str) -> Iterator[Stage]:
        stage = Stage(label, total, detail=detail)
        self.stages.append(stage)
        try:
            yield stage
        finally:
            self.stages.remove(stage)

    @contextmanager
    def on_all_cores(self) -> Iterator["Job"]:
        """This job with threads of its own, for building what its other threads are waiting for."""
        wide = Job(thread_count())
        wide.cancelled, wide.stages = self.cancelled, self.stages
        with wide.pool:
            yield wide

    def until_hurried(self) -> "Job":
        """This job, for work that an anytime search can do without: it is cancelled when this one is hurried."""
        own = copy.copy(self)
        own.cancelled = self.hurried
        return own

    @contextmanager
    def holding(self, lock: threading.Lock) -> Iterator[None]:
        """Take a lock, without going deaf to the order to stop."""
        while not lock.acquire(timeout=POLL_SECONDS):
            self.check()
        try:
            yield
        finally:
            lock.release()

    def share(
        self, items: Iterable[T], work: Callable[[T], object], threads: int | None = None, also_here: bool = True
    ) -> None:
        """Call `work` on each item, here and on any of the job's threads that is idle or falls idle.

        Calls nest: a thread that has run out of boards joins in on another thread's subtrees. The caller cannot, as it
        must wait for the others. So long items that share their own work should not be done `also_here`.
        """
        remaining, lock, failures = iter(items), threading.Lock(), list[BaseException]()

        def drain() -> None:
            try:
                while not failures:
                    self.check()
                    with lock:
                        try:
                            item = next(remaining)
                        except StopIteration:
                            return
                    work(item)
            except BaseException as error:
                failures.append(error)
                self.cancelled.set()

        def lend_a_hand() -> None:
            began = cpu_clock()
            drain()
            lent.append(cpu_clock() - began)

        self.check()
        lent: list[float] = []
        helpers = [self.pool.submit(lend_a_hand) for _ in range(min(threads or self.threads, self.threads) - also_here)]
        if also_here:
            drain()
        wait([helper for helper in helpers if not (also_here and helper.cancel())])
        charge(sum(lent))
        if failures:
            raise next((error for error in failures if not isinstance(error, Cancelled)), failures[0])

    def map(self, function: Callable[[T], U], items: Iterable[T], threads: int | None = None) -> list[U]:
        """The function's value for each item, computed as in `share`."""
        values: dict[int, U] = {}
        self.share(enumerate(items), lambda item: values.__setitem__(item[0], function(item[1])), threads)
        return [values[index] for index in range(len(values))]


class Pace:
    """Sizes a kernel's slices to about 10 ms, whether a node takes nanoseconds or milliseconds."""

    def __init__(self, nodes: int) -> None:
        self.nodes = nodes

    def adjust(self, seconds: float, most: int = 1 << 24) -> None:
        """Call with the time that a whole slice took."""
        if seconds < SLICE_SECONDS / 2:
            self.nodes = min(2 * self.nodes, most)
        elif seconds > SLICE_SECONDS * 2:
            self.nodes = max(1, self.nodes // 2)


class Budget:
    """One search's clock and count of nodes, against their limits, and the threads that it may use."""

    is_small = False  # Python would end this work in a moment: see compiler/patience.py.
    ran_python = False

    def __init__(self, job: Job, limit: float, threads: int, node_limit: float = math.inf) -> None:
        self.job, self.limit, self.node_limit = job, limit, node_limit
        self.threads = threads if node_limit == math.inf else 1  # so that it stops at the same node every time
        self.nodes = 0  # Threads add to it without a lock, which is good enough for progress.
        self._began, self._cpu_began = time.perf_counter(), cpu_clock()

    @classmethod
    def unlimited(cls, job: Job) -> "Budget":
        return cls(job, math.inf, job.threads)

    def seconds(self) -> float:
        return time.perf_counter() - self._began

    def cpu_seconds(self) -> float:
        """Processor time, with that of the threads that have helped. Ask on the thread that made the budget."""
        return max(cpu_clock() - self._cpu_began, 0.0)

    def left(self) -> float:
        return self.limit - self.seconds()

    def pace(self) -> str:
        return f"{show_count(self.nodes)} expanded, {show_count(self.nodes / self.seconds())}/s"

    @contextmanager
    def paused(self, label: str = "Compiling") -> Iterator[None]:
        """Stop the clocks, to compile, import or load."""
        used, cpu_used = self.seconds(), self.cpu_seconds()
        with self.job.stage(label):
            yield
        self._began, self._cpu_began = time.perf_counter() - used, cpu_clock() - cpu_used

    def expired(self) -> bool:
        """Call between slices of work."""
        self.job.check()
        return self.seconds() >= self.limit or self.nodes >= self.node_limit or self.job.hurried.is_set()

    def next_slice(self, nodes: int) -> int:
        """So many nodes for the next slice, or what is left of the limit."""
        return math.ceil(min(nodes, self.node_limit - self.nodes))

    def limit_reached(self) -> Status:
        return "node-limit" if self.nodes >= self.node_limit else "timeout"


@contextmanager
def without_hurry() -> Iterator[None]:
    """For work of which anytime searches are only a part. Ctrl-C then stops it all, and spoils no result."""
    token = _may_hurry.set(False)
    try:
        yield
    finally:
        _may_hurry.reset(token)


def stream(
    work: Callable[[Job, Callable[[T], None]], None], *, threads: int, progress: bool, anytime: bool = False
) -> Generator[T, None, None]:
    """Run `work(job, emit)` on a worker thread, and yield whatever it emits.

    For `anytime` work, the first Ctrl-C only hurries it.
    """
    job, display, emitted = Job(threads), Display(progress), deque[T]()
    running, leader = [], ThreadPoolExecutor(1, thread_name_prefix="fewest")
    try:
        running.append(leader.submit(work, job, emitted.append))
        finished = False
        while not finished:
            try:
                finished = bool(wait(running, POLL_SECONDS).done)
            except KeyboardInterrupt:
                if not (anytime and _may_hurry.get()) or job.hurried.is_set():
                    raise
                job.hurried.set()
            if is_abandoned.get()():
                raise Cancelled
            while emitted:
                display.make_way()
                yield emitted.popleft()
            display.draw(list(job.stages))
        running[0].result()
    finally:
        job.cancelled.set()
        job.hurried.set()
        display.clear()
        wait(running, 2 * POLL_SECONDS)  # Only the compiler takes longer, and it may finish unattended.
        leader.shutdown(wait=False)
        job.pool.shutdown(wait=False)


def run(work: Callable[[Job], T], *, threads: int, progress: bool) -> T:
    """Run `work(job)` on a worker thread, and return its result."""

    def emit_one(job: Job, emit: Callable[[T], None]) -> None:
        emit(work(job))

    [result] = stream(emit_one, threads=threads, progress=progress)
    return result


@contextmanager
def enforced(budget: Budget, stop: type[BaseException]) -> Iterator[None]:
    """Raises `stop` in this thread, if it is still here a moment after its time is up or its job is cancelled."""
    thread, is_over, lock = ctypes.c_ulong(threading.get_ident()), threading.Event(), threading.Lock()
    raise_in = ctypes.pythonapi.PyThreadState_SetAsyncExc

    def guard() -> None:
        was_due = False
        while not is_over.wait(GRACE_SECONDS):
            with lock:
                if was_due and not is_over.is_set():
                    raise_in(thread, ctypes.py_object(stop))
            was_due = budget.left() <= 0 or budget.job.cancelled.is_set()

    threading.Thread(target=guard, daemon=True).start()
    try:
        yield
    finally:
        with lock:
            is_over.set()
