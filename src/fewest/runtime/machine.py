"""What this machine offers: folders, cores and memory.

Linux limits a container or a batch job by control groups, of version 1 or 2. Groups nest, and each one above a process
limits it. SLURM, for one, sets its limit two levels up.
"""

import gc
import math
import os
import platform
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from fewest.core.errors import TooLargeError, whole_number

MAX_THREADS = 256
SMALL_BYTES = 1 << 16  # Tables up to this size count as part of the program.
LOOK_SECONDS = 0.005
MEMBERSHIP, GROUPS_ROOT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# The files of a limit and of its use, and the line of memory.stat with the files in memory that can be let go.
_MEMORY = (
    ("memory.max", "memory.current", "inactive_file"),
    ("memory.high", "memory.current", "inactive_file"),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
)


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
    return min(cores, _processors_in_groups() or cores)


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
    room += _free_in_groups()  # In a container or a batch job, psutil reports the whole machine's.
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
        self._before, self._limit, self.peak = self._process.memory_info().rss, limit, 0

    def is_too_much(self) -> bool:
        if time.monotonic() - self._looked_at < LOOK_SECONDS:
            return False
        self._looked_at = time.monotonic()
        self.peak = max(self.peak, self._process.memory_info().rss - self._before)
        return self.peak > self._limit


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


def _free_in_groups() -> Iterator[int]:
    """The bytes that are left under each limit."""
    for group in _groups("memory"):
        for limit, use, idle in _MEMORY:
            for most in _numbers(group / limit)[:1]:
                words = _words(group / "memory.stat")
                statistics = dict(zip(words[::2], words[1::2], strict=False))
                cached = int(statistics.get(idle, 0)) + int(statistics.get(idle.replace("inactive", "active"), 0))
                yield most - max(sum(_numbers(group / use)) - cached, 0)


def _processors_in_groups() -> int | None:
    """How many cores the quotas are worth, rounded up. None if there is no quota."""
    shares = []
    for group in _groups("cpu"):
        quota = _numbers(group / "cpu.max") or _numbers(group / "cpu.cfs_quota_us") + _numbers(
            group / "cpu.cfs_period_us"
        )
        if len(quota) == 2:
            shares.append(math.ceil(quota[0] / quota[1]))
    return min(shares, default=None)


def _groups(controller: str) -> set[Path]:
    """The folders of this process's group, and of all above it. A container may see only the top ones."""
    groups = {GROUPS_ROOT, GROUPS_ROOT / controller}
    for line in _words(MEMBERSHIP):
        _, controllers, place = [*line.split(":", 2), "", ""][:3]
        if not controllers or controller in controllers.split(","):
            own = Path(place.lstrip("/"))
            groups |= {GROUPS_ROOT / controllers / folder for folder in (own, *own.parents)}
    return groups


def _numbers(path: Path) -> list[int]:
    """Without 'max' and -1, which stand for no limit."""
    return [int(word) for word in _words(path) if word.isdecimal()]


def _words(path: Path) -> list[str]:
    with suppress(OSError):
        return path.read_text().split()
    return []
