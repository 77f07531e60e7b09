"""Work on many states outside a search: compiled if that can be done, and else as Python."""

import functools
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from typing import Any

import numpy as np

from fewest.compiler import user_code
from fewest.compiler.compilable import call_compiled, has_users_code
from fewest.compiler.jit import COMPILER_IS_OFF, Array
from fewest.compiler.patience import Patience, if_ready
from fewest.core.errors import FewestError
from fewest.runtime.jobs import Job
from fewest.search.estimates import ready, with_steps
from fewest.search.guards import in_kernel, in_python
from fewest.search.instance import Instance
from fewest.search.protocol import Domain, Heuristic
from fewest.search.storage.plain import widened

FEW_ROWS = 2000  # Python is done with so many sooner than the compiler is.


class Evaluation:
    """Runs generators of the form f(domain, heuristic, states, spare, ...), which write into their other arrays.

    `spare` is room for one more state.
    """

    def __init__(self, instance: Instance, heuristic: Heuristic, domain: Domain | None = None) -> None:
        self._domain, self._heuristic, self._start = domain or instance.domain, heuristic, instance.start
        self._compiles, self._ready = instance.compiles and not COMPILER_IS_OFF, list[Heuristic]()

    def slices(self, function: Callable[..., Iterator[int]], states: Array, *more: Any) -> Iterator[int]:
        """Where a user's compiled code fails, Python gives the same answers, or names the state."""
        spending: Any = nullcontext()
        if self._compiles:
            call = functools.partial(self._call, function, states, *more)
            is_small = max(len(rows) for rows in (states, *more) if isinstance(rows, np.ndarray)) <= FEW_ROWS
            try:
                called = if_ready(call) if is_small else call()
                if not isinstance(called, Patience):
                    yield from called[0]
                    return
                spending = called.spending()
            except Exception as error:
                if failure := user_code.failure():
                    raise failure from None
                if isinstance(error, FewestError) or not has_users_code((self._domain, *self._ready)):
                    raise
                self._compiles = False
        plain = with_steps(self._heuristic.plain(), widened(self._start))
        with spending:
            yield from function(in_python(self._domain), plain, widened(states), widened(self._start), *more)

    def _call(self, function: Callable[..., Iterator[int]], states: Array, *more: Any) -> tuple[Any, object]:
        self._ready = self._ready or [ready(self._heuristic, self._start, 2)]
        rows, spare = np.require(states, self._start.dtype, ["C", "W"]), self._start.copy()
        return call_compiled(function, in_kernel(self._domain, self._start), *self._ready, rows, spare, *more)

    def values(self, states: Array, job: Job) -> Array:
        """The heuristic's value for each row."""
        values = np.zeros(len(states))
        for _ in self.slices(_estimate_each, states, values):
            job.check()
        return values


def _estimate_each(domain: Domain, heuristic: Heuristic, states: Array, spare: Array, values: Array) -> Iterator[int]:
    for row in range(len(states)):
        values[row] = heuristic.estimate(domain, states[row])
        if row % 4096 == 0:
            yield row
