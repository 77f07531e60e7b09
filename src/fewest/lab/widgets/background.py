"""A widget's work, on a thread of its own. It reports its progress, and can be stopped even in a user's endless loop."""

import ctypes
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import wait
from types import FrameType
from typing import Any

from fewest.compiler.closures import is_users
from fewest.runtime.jobs import Cancelled, Job

Work = Callable[[Job], dict[str, Any]]
PROGRESS_SECONDS = 0.25
# How often a cancelled job may be seen in one call of a user's function, before it is stopped there, and given up.
LOOKS_BEFORE_FORCE, LOOKS_BEFORE_GIVING_UP = 2, 8


def supervise(work: Work, job: Job, report: Callable[[str], None]) -> dict[str, Any]:
    """Returns or raises what `work(job)` does. Meanwhile, `report` gets its progress in words."""
    threads: list[int] = []

    def run() -> dict[str, Any]:
        threads.append(threading.get_ident())
        return work(job)

    running = job.pool.submit(run)
    last_call, looks = None, 0
    try:
        while not wait([running], PROGRESS_SECONDS).done:
            for stage in job.stages[-1:]:
                how_far = f"{stage.done / stage.total:.0%}" if stage.total else stage.detail()
                report(f"{stage.label}: {how_far}" if how_far else f"{stage.label}…")
            call = _users_call(threads[0]) if threads and job.cancelled.is_set() else None
            looks = looks + 1 if call is last_call else 1
            last_call = call
            if call and looks >= LOOKS_BEFORE_FORCE:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(threads[0]), ctypes.py_object(Cancelled))
            if call and looks >= LOOKS_BEFORE_GIVING_UP:
                raise Cancelled  # It is asleep, or in C. The thread ends when that returns.
    finally:
        job.pool.shutdown(wait=False)
    return running.result()


def _users_call(thread: int) -> FrameType | None:
    """The outermost call of a user's function that the thread is in. The library's own code stops by itself."""
    innermost = sys._current_frames().get(thread)
    frames = [frame for frame, _ in traceback.walk_stack(innermost)] if innermost else []
    for frame in reversed(frames):
        if (module := sys.modules.get(frame.f_globals.get("__name__", ""))) and is_users(module):
            return frame
    return None
