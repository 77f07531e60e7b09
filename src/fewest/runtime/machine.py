"""What this machine offers: folders, cores and memory."""

import gc
import os
import platform
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from fewest.core.errors import TooLargeError, whole_number
from fewest.runtime import cgroups

MAX_THREADS = 256
SMALL_BYTES = 1 << 16  # Tables up to this size count as part of the program.
LOOK_SECONDS = 0.005


class _Share(NamedTuple):
    limit: int
    tasks: int


_shares: list[_Share] = []


def cache_dir() -> Path:
    """The folder for everything that can be rebuilt."""
    chosen = os.environ.get("FEWEST_CACHE_DIR")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("fewest", appauthor=False)


def data_dir() -> Path:
    """The folder for what cannot be rebuilt."""
    chosen = os.environ.get("FEWEST_DATA_DIR")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("fewest", appauthor=False)


def thread_count(threads: int | None = None) -> int:
    """The threads asked for, or one for each core that this process may use."""
    if threads is not None:
        return min(whole_number("The number of threads", threads, least=1), MAX_THREADS)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, cgroups.processors() or cores)


def processor() -> str:
    """The processor's model."""
    try:
        match = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    except OSError:
        match = None
    return match[1] if match else platform.processor() or platform.machine()


def free_memory() -> int:
    """Bytes that can still be allocated."""
    import psutil

    process = psutil.Process()
    room = [int(psutil.virtual_memory().available)]
    room += cgroups.free_memory()  # In a container or a batch job, psutil reports the whole machine's.
    room += [share.limit - process.memory_info().rss for share in list(_shares)]
    if hasattr(process, "rlimit") and (cap := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:  # ulimit -v
        room.append(cap - process.memory_info().vms)
    return max(min(room), 0)


def memory_share(searches_at_once: int) -> int:
    """The most that each may take, unless a user says otherwise: together, half of what is free."""
    tasks = max((share.tasks for share in list(_shares)), default=1)
    return free_memory() // 2 // searches_at_once // tasks


@contextmanager
def sharing(limit: int, tasks: int) -> Iterator[None]:
    """Meanwhile this process must stay under so many bytes, and runs up to so many tasks at once."""
    _shares.append(share := _Share(limit, tasks))
    try:
        yield
    finally:
        _shares.remove(share)


class Growth:
    """Watches this process's memory, for code whose own data cannot be counted."""

    def __init__(self, limit: int) -> None:
        import psutil

        self._process, self._looked_at = psutil.Process(), time.monotonic()
        self._most = self._process.memory_info().rss + limit

    def is_too_much(self) -> bool:
        if time.monotonic() - self._looked_at < LOOK_SECONDS:
            return False
        self._looked_at = time.monotonic()
        return bool(self._process.memory_info().rss > self._most)


def require_within(memory_limit: int | None, size: int, purpose: str) -> None:
    """Refuse work that needs more than a user's limit."""
    if memory_limit and size > max(memory_limit, SMALL_BYTES):
        raise TooLargeError(
            f"{purpose} needs {show_bytes(size)} of memory, and the memory limit is {show_bytes(memory_limit)}. "
            "Raise the limit, or choose something smaller."
        )


def require_memory(size: int, purpose: str, advice: str) -> None:
    """Refuse work that needs more than the free memory."""
    if size > 1 << 24 and size > (free := free_memory()):
        raise TooLargeError(f"{purpose} needs {show_bytes(size)} of memory, and {show_bytes(free)} is free. {advice}")


def require_disk(size: int, folder: Path, purpose: str) -> None:
    """Refuse to build a large table that the cache has no room for. A read-only cache is no reason to."""
    nearest = next(place for place in (folder.absolute(), *folder.absolute().parents) if os.path.exists(place))
    if size > 1 << 24 and os.access(nearest, os.W_OK) and size > (free := shutil.disk_usage(nearest).free):
        raise TooLargeError(
            f"{purpose} needs {show_bytes(size)} on disk, and {show_bytes(free)} is free in {nearest}. "
            "Make room, or set FEWEST_CACHE_DIR."
        )


def show_bytes(size: int) -> str:
    """A size for people, such as '196 MB'."""
    if size >= 10**21:
        return "over 1,000 EB"
    amount = float(size)
    for unit in ("bytes", "kB", "MB", "GB", "TB", "PB"):
        if amount < 999.5:
            return f"{amount:.3g} {unit}"
        amount /= 1000
    return f"{amount:.3g} EB"


def collect_garbage_rarely() -> None:
    """For a process of our own. The collector would walk through the compiler's objects again and again, and stop every
    thread after each few boards."""
    gc.freeze()
    gc.set_threshold(100_000)


def table_sizes(value: Any) -> dict[int, int]:
    """The bytes of each array in nested tuples or in objects with this method, by id, so a shared one counts once."""
    if isinstance(value, tuple):
        return {key: size for part in value for key, size in table_sizes(part).items()}
    if hasattr(type(value), "table_sizes"):
        return dict(value.table_sizes())
    return {id(value): value.nbytes} if hasattr(type(value), "strides") and value.ndim else {}
