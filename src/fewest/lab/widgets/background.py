"""A widget's work, on a thread of its own. It shows its progress, and stops even in a user's endless loop."""

import ctypes
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import wait
from typing import Any

from fewest.compiler.closures import is_users
from fewest.runtime.jobs import Cancelled, Job

Work = Callable[[Job], dict[str, Any]]
PROGRESS_SECONDS = 0.25
# How many times in a row a cancelled job may be seen in a user's code, before it is stopped there, and given up.
LOOKS_BEFORE_FORCE, LOOKS_BEFORE_GIVING_UP = 2, 8


def supervise(work: Work, job: Job, report: Callable[[str], None]) -> dict[str, Any]:
    """Returns or raises what `work(job)` does. Meanwhile, `report` gets its progress in words."""
    threads: list[int] = []

    def run() -> dict[str, Any]:
        threads.append(threading.get_ident())
        return work(job)

    running = job.pool.submit(run)
    looks = 0
    try:
        while not wait([running], PROGRESS_SECONDS).done:
            for stage in job.stages[-1:]:
                how_far = f"{stage.done / stage.total:.0%}" if stage.total else stage.detail()
                report(f"{stage.label}: {how_far}" if how_far else f"{stage.label}…")
            is_overdue = job.cancelled.is_set() and any(map(_is_in_users_code, threads))
            looks = looks + 1 if is_overdue else 0
            if looks >= LOOKS_BEFORE_FORCE:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(threads[0]), ctypes.py_object(Cancelled))
            if looks >= LOOKS_BEFORE_GIVING_UP:
                raise Cancelled  # It is asleep, or in C. The thread ends when that returns.
    finally:
        job.pool.shutdown(wait=False)
    return running.result()


def _is_in_users_code(thread: int) -> bool:
    """The library's own code stops by itself, and the compiler must never be stopped halfway."""
    innermost = sys._current_frames().get(thread)
    frames = traceback.walk_stack(innermost) if innermost else ()
    modules = (sys.modules.get(frame.f_globals.get("__name__", "")) for frame, _ in frames)
    return any(is_users(module) for module in modules if module)
