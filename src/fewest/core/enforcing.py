"""Stopping Python code that never looks at its limits, such as a student's loop that forgets to pop its queue."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from fewest.core.jobs import Watch

GRACE_SECONDS = 0.5


@contextmanager
def enforced(watch: Watch, stop: type[BaseException]) -> Iterator[None]:
    """Raises `stop` in this thread, if it is still here a moment after its time is up or its job is cancelled."""
    thread, is_over, lock = ctypes.c_ulong(threading.get_ident()), threading.Event(), threading.Lock()
    raise_in = ctypes.pythonapi.PyThreadState_SetAsyncExc

    def guard() -> None:
        was_due = False
        while not is_over.wait(GRACE_SECONDS):
            with lock:
                if was_due and not is_over.is_set():
                    raise_in(thread, ctypes.py_object(stop))
            was_due = watch.left() <= 0 or watch.job.cancelled.is_set()

    threading.Thread(target=guard, daemon=True).start()
    try:
        yield
    finally:
        with lock:
            is_over.set()
