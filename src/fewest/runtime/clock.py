"""Processor time, which a busy machine disturbs far less than it does the clock on the wall.

The process's own clock would add up all the searches that run at once. So each thread reads its own, and is charged
for what other threads and processes have done for it.
"""

import threading
import time


class _Account(threading.local):
    charged = 0.0


_account = _Account()


def cpu_clock() -> float:
    """Seconds. Only the difference of two readings on one thread means anything."""
    return time.thread_time() + _account.charged


def charge(seconds: float) -> None:
    """Add work that was done elsewhere to this thread's clock."""
    _account.charged += seconds
