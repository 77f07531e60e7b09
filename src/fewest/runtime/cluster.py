"""Work spread over other machines. All that fewest asks of them is `submit`, as a Dask client has it."""

import functools
import logging
import math
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any, Protocol, TypeVar

from fewest.core.errors import FewestError, InputError, missing_extra
from fewest.runtime import machine
from fewest.runtime.jobs import Cancelled, Job, is_abandoned

T = TypeVar("T")
U = TypeVar("U")

POLL_SECONDS = 0.002
CONNECT_SECONDS = 10
NOTICE_SECONDS = 5
MOST_PER_TASK = 50
WORKER_SHARE = 0.8  # of its memory. Past that, Dask pauses a worker, and soon kills it.

log = logging.getLogger("fewest")


class Client(Protocol):
    def submit(self, function: Any, /, *arguments: Any) -> Any:
        """Returns a future, with `done`, `result` and `cancel`."""


def check_client(client: Client | None) -> Client | None:
    if client is not None and not callable(getattr(client, "submit", None)):
        raise InputError(f"`client` must be a Dask client, such as dask.distributed.Client(address), not {client!r}.")
    return client


@contextmanager
def connected(address: str | None) -> Iterator[Client | None]:
    """A client of the Dask scheduler at this address, if there is one."""
    if address is None:
        yield None
        return
    try:
        import distributed
    except ImportError:
        raise missing_extra("A scheduler", "cluster") from None
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        yield client


def slots(client: Any) -> int:
    """How many tasks can run at once."""
    return max(sum(client.nthreads().values()), 1) if hasattr(client, "nthreads") else 4


def spread(
    client: Any, function: Callable[[T], U], tasks: Iterable[T], job: Job, wanted: Callable[[T], bool] | None = None
) -> Iterator[tuple[T, U | None]]:
    """Each task with its value, as they finish; with None if it is no longer wanted.

    Dask runs a task again if its worker is lost. Few are out at a time, so `tasks` may depend on earlier values.
    """
    options = {"pure": False} if hasattr(client, "nthreads") else {}  # Dask would reuse an equal task's value.
    waiting, running, most = iter(tasks), list[tuple[T, Any]](), 2 * slots(client)
    heard_at = time.monotonic()
    try:
        while True:
            while len(running) < most and (task := next(waiting, None)) is not None:
                running.append((task, client.submit(functools.partial(_as_a_task, function), task, **options)))
            if not running:
                return
            job.check()
            time.sleep(POLL_SECONDS)
            if options and time.monotonic() - heard_at > NOTICE_SECONDS:
                heard_at = time.monotonic() if client.nthreads() else math.inf
                if heard_at == math.inf:
                    log.warning("The cluster has no workers. Waiting for one to join; Ctrl-C gives up.")
            for place in reversed(range(len(running))):
                if running[place][1].done():
                    task, future = running.pop(place)
                    yield task, _value(future)
                elif wanted and not wanted(running[place][0]):
                    task, future = running.pop(place)
                    future.cancel()
                    yield task, None
    finally:
        for _, future in running:
            future.cancel()


def spread_each(
    client: Client, function: Callable[[list[T]], list[U]], items: list[T], job: Job
) -> Iterator[tuple[int, U]]:
    """Each item's place and value, as they finish. A task takes several, as it costs more than an easy board."""
    size = min(len(items) // (8 * slots(client)) + 1, MOST_PER_TASK)
    tasks = [items[start : start + size] for start in range(0, len(items), size)]
    first = {id(task): number * size for number, task in enumerate(tasks)}
    for task, values in spread(client, function, tasks, job):
        yield from enumerate(values or (), first[id(task)])


def _as_a_task(function: Callable[[T], U], task: T) -> U | None:
    """On a Dask worker, it keeps within the worker's memory, and stops when its future is cancelled."""
    try:
        worker = sys.modules["distributed"].get_worker()
        key = worker.get_current_task()
    except (KeyError, ValueError, AttributeError):  # Another kind of executor runs it.
        return function(task)
    limit = WORKER_SHARE * (worker.memory_manager.memory_limit or 1 << 62)
    token = is_abandoned.set(lambda: getattr(worker.state.tasks.get(key), "state", "cancelled") == "cancelled")
    try:
        with machine.sharing(int(limit), worker.state.nthreads):
            return function(task)
    except Cancelled:
        return None
    finally:
        is_abandoned.reset(token)


def _value(future: Any) -> Any:
    try:
        return future.result()
    except FewestError:
        raise
    except (Exception, CancelledError) as error:  # Dask has many kinds, such as for a lost scheduler.
        raise FewestError(f"The cluster could not finish a task: {error!r}") from error
