"""What this machine offers: folders, cores and memory."""

import gc
import os
import platform
import re
import shutil
from contextlib import suppress
from pathlib import Path

import platformdirs

from fewest.core.errors import TooLargeError, whole_number

MAX_THREADS = 256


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
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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
    with suppress(OSError, ValueError):  # In a container, psutil reports the host's memory.
        room.append(int(Path("/sys/fs/cgroup/memory.max").read_text()) - process.memory_info().rss)
    if hasattr(process, "rlimit") and (cap := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:  # ulimit -v
        room.append(cap - process.memory_info().vms)
    return max(min(room), 0)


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
