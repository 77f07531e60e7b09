"""Python first: compiling takes seconds, and most small searches are over sooner than that.

While a kernel has no machine code, its source runs as Python. Once that has taken a fraction of what compiling takes,
in one search or in many, the kernel is compiled. So neither choice ever costs much more than the better one would have.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from fewest.compiler.code_cache import NotCompiled, compiling
from fewest.runtime.jobs import Budget

T = TypeVar("T")

SECONDS = 1.0  # for each kernel, in a process
_spent = defaultdict[str, float](float)


class Patience:
    """The time that Python may still take in place of one kernel."""

    def __init__(self, kernel: str) -> None:
        self._kernel = kernel

    def left(self) -> float:
        return SECONDS - _spent[self._kernel]

    @contextmanager
    def spending(self) -> Iterator[None]:
        began = time.perf_counter()
        try:
            yield
        finally:
            _spent[self._kernel] += time.perf_counter() - began


def spent() -> float:
    """In all of Python's tries so far."""
    return sum(_spent.values())


@contextmanager
def always_compiled() -> Iterator[None]:
    """For a benchmark, which times machine code, on any thread."""
    global SECONDS
    before, SECONDS = SECONDS, 0
    try:
        yield
    finally:
        SECONDS = before


def if_ready(prepare: Callable[[], T]) -> T | Patience:
    """What `prepare` gives; unless it would have to compile, and Python may have a try first."""
    try:
        with compiling(allowed=SECONDS == 0):
            return prepare()
    except NotCompiled as missing:
        patience = Patience(missing.kernel)
    return patience if patience.left() > 0 else prepare()


def call_soonest(kernel: Any, budget: Budget, *arguments: Any) -> Any:
    """Call a `simple_kernel`. If the budget is for a small job, its source may run in its place."""
    if not budget.is_small:
        return kernel(*arguments)
    try:
        with compiling(allowed=SECONDS == 0):
            return kernel(*arguments)
    except NotCompiled as missing:
        patience = Patience(missing.kernel)
    if patience.left() <= 0 and not budget.ran_python:  # One job's time is of one kind.
        with budget.paused():
            return kernel(*arguments)
    budget.ran_python = True
    with patience.spending():
        return kernel.py_func(*arguments)
