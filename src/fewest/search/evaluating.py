"""Work on many states outside a search: compiled if that can be done, and else as Python."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from fewest.compiler import user_code
from fewest.compiler.compilable import call_compiled, has_users_code
from fewest.compiler.jit import COMPILER_IS_OFF, Array
from fewest.core.errors import FewestError
from fewest.runtime.jobs import Job
from fewest.search.estimates import ready, with_steps
from fewest.search.guards import in_kernel, in_python
from fewest.search.instance import Instance
from fewest.search.protocol import Domain, Heuristic
from fewest.search.storage.plain import widened


class Evaluation:
    """Runs generators of the form f(domain, heuristic, states, spare, ...), which write into their other arrays.

    `spare` is room for one more state.
    """

    def __init__(self, instance: Instance, heuristic: Heuristic, domain: Domain | None = None) -> None:
        self._domain, self._heuristic, self._start = domain or instance.domain, heuristic, instance.start
        self._compiled = ready(heuristic, instance.start, 2) if instance.compiles and not COMPILER_IS_OFF else None

    def slices(self, function: Callable[..., Iterator[int]], states: Array, *more: Any) -> Iterator[int]:
        """Where a user's compiled code fails, Python gives the same answers, or names the state."""
        if self._compiled:
            arguments = (
                in_kernel(self._domain, self._start),
                self._compiled,
                np.require(states, self._start.dtype, ["C", "W"]),
                self._start.copy(),
                *more,
            )
            try:
                slices, _alive = call_compiled(function, *arguments)
                yield from slices
                return
            except Exception as error:
                if failure := user_code.failure():
                    raise failure from None
                if isinstance(error, FewestError) or not has_users_code(arguments):
                    raise
                self._compiled = None
        plain = with_steps(self._heuristic.plain(), widened(self._start))
        yield from function(in_python(self._domain), plain, widened(states), widened(self._start), *more)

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
