"""Linux's limits on a container or a batch job: control groups, of version 1 or 2.

Groups nest, and each one above a process limits it. SLURM, for one, sets its limit two levels up.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

MEMBERSHIP, ROOT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# The files of a limit and of its use, and the line of memory.stat with the files in memory that can be let go.
_MEMORY = (
    ("memory.max", "memory.current", "inactive_file"),
    ("memory.high", "memory.current", "inactive_file"),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
)


def free_memory() -> Iterator[int]:
    """The bytes that are left under each limit."""
    for group in _groups("memory"):
        for limit, use, idle in _MEMORY:
            for most in _numbers(group / limit)[:1]:
                words = _words(group / "memory.stat")
                statistics = dict(zip(words[::2], words[1::2], strict=False))
                cached = int(statistics.get(idle, 0)) + int(statistics.get(idle.replace("inactive", "active"), 0))
                yield most - max(sum(_numbers(group / use)) - cached, 0)


def processors() -> int | None:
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
    groups = {ROOT, ROOT / controller}
    for line in _words(MEMBERSHIP):
        _, controllers, place = [*line.split(":", 2), "", ""][:3]
        if not controllers or controller in controllers.split(","):
            own = Path(place.lstrip("/"))
            groups |= {ROOT / controllers / folder for folder in (own, *own.parents)}
    return groups


def _numbers(path: Path) -> list[int]:
    """Without 'max' and -1, which stand for no limit."""
    return [int(word) for word in _words(path) if word.isdecimal()]


def _words(path: Path) -> list[str]:
    with suppress(OSError):
        return path.read_text().split()
    return []
