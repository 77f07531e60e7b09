"""Calling SciPy's HiGHS so that it can be stopped.

A call cannot be interrupted from outside. So each is first given a moment in this process, and from the first
that needs longer, they run in a child process, which can be killed. This file is that child too.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fewest.runtime.jobs import Budget

SOLVED, OUT_OF_TIME, INFEASIBLE = 0, 1, 2
MOMENT_SECONDS, GRACE_SECONDS = 0.3, 0.5
MOST_VARIABLES_HERE = 30_000  # Setting up a larger model takes more than a moment.
PYTHON_BYTES = 100 * 10**6  # what the child takes before it has a model


class Highs:
    def __init__(self, budget: "Budget") -> None:
        self._budget = budget
        self._child: subprocess.Popen[bytes] | None = None
        self._talker = ThreadPoolExecutor(1)

    def solve(self, function: str, **arguments: Any) -> Any:
        """The result of scipy.optimize's `linprog` or `milp`; None if time ran out before it had any."""
        if self._budget.expired():
            return None
        if self._child is None and len(arguments["c"]) <= MOST_VARIABLES_HERE:
            result = _call(function, arguments, min(MOMENT_SECONDS, self._budget.left()))
            if result.status != OUT_OF_TIME or self._budget.expired():
                return result
        if self._child is None:
            command = [sys.executable, "-P", __file__]
            self._child = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
        reply = self._talker.submit(self._ask, self._child, (function, arguments, time.time() + self._budget.left()))
        while not wait([reply], 0.02).done:
            if self._child_bytes() > PYTHON_BYTES + self._budget.job.room():
                raise MemoryError
            if self._budget.expired() and self._budget.left() < -GRACE_SECONDS:
                return None
        return reply.result()

    def _child_bytes(self) -> int:
        import psutil

        with suppress(psutil.Error):
            return int(psutil.Process(self._child.pid).memory_info().rss) if self._child else 0
        return 0

    @staticmethod
    def _charge_for(child: int) -> None:
        import psutil

        from fewest.runtime.clock import charge  # not at the top: the child needs none of fewest

        with suppress(psutil.Error):
            charge(sum(psutil.Process(child).cpu_times()[:2]))

    def close(self) -> None:
        if self._child:
            self._charge_for(self._child.pid)
            self._child.kill()
            self._talker.shutdown()
            with suppress(OSError, ValueError):
                self._child.communicate()

    @staticmethod
    def _ask(child: Any, request: object) -> Any:
        try:
            pickle.dump(request, child.stdin)
            child.stdin.flush()
            return pickle.load(child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise MemoryError from None  # That is what makes a system kill the child.


def _call(function: str, arguments: dict[str, Any], seconds: float) -> Any:
    import scipy.optimize

    options = arguments.get("options", {}) | {"time_limit": max(seconds, 0.001)}
    return getattr(scipy.optimize, function)(**arguments | {"options": options})


def _serve() -> None:
    requests = SimpleQueue[Any]()
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # HiGHS sometimes prints.

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)  # The parent is gone.

    import scipy.optimize  # noqa: F401 - before the clock is read

    threading.Thread(target=listen, daemon=True).start()
    while True:
        function, arguments, deadline = requests.get()
        pickle.dump(_call(function, arguments, deadline - time.time()), replies)
        replies.flush()


if __name__ == "__main__":
    _serve()
