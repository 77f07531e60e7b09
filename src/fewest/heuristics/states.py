"""A heuristic's values for states that a user gives."""

from dataclasses import dataclass, field
from typing import Any

import numba
import numpy as np

from fewest.compiler.compilable import packed
from fewest.compiler.jit import Array
from fewest.core.costs import as_number
from fewest.core.errors import InputError
from fewest.runtime import jobs
from fewest.search.guards import in_python
from fewest.search.instance import Instance, instance_of
from fewest.search.protocol import Heuristic
from fewest.search.sources import name_of
from fewest.search.storage.plain import widened


def checked_state(instance: Instance, state: Any) -> Array:
    """A state as the domain has it, from one as results show it."""
    try:
        if isinstance(state, Instance):
            state = state.decode(state.start)
        encoded = instance.encode(state)
        if (unview := instance.unview()) and (view := instance.view()):
            seen = view[0](view[1], encoded)
            unview[0](unview[1], seen if isinstance(state, str) or not hasattr(state, "__len__") else np.ravel(state))
        if encoded.shape == instance.start.shape:
            return encoded
    except (KeyError, ValueError, IndexError, TypeError, OverflowError):
        pass
    raise InputError(
        f"{str(state)[:200]} is no state of this puzzle, whose start is {instance.decode(instance.start)!r}."
    )


@dataclass(frozen=True, eq=False, repr=False)
class Estimator:
    """A heuristic for one goal, as a function of a state."""

    source: Any
    target: Any  # the puzzle's type, moves and goal
    _instance: Instance = field(metadata={"is_stored": False})
    _made: Heuristic = field(metadata={"is_stored": False})

    def __call__(self, state: Any) -> Any:
        checked = widened(checked_state(self._instance, state))
        return as_number(self._made.plain().estimate(in_python(self._instance.domain), checked))

    def for_compiled_code(self) -> Any:
        if not (way_back := self._instance.unview()):
            raise TypeError("this puzzle's states are not rows of numbers")
        (unview, table), domain = way_back, packed(self._instance.domain)
        heuristic = packed(self._made.with_room(self._instance.start, 1))
        return numba.njit(lambda state: heuristic.estimate(domain, unview(table, state)))

    def table_sizes(self) -> dict[int, int]:
        return self._made.table_sizes()

    def __repr__(self) -> str:
        return f"<function of a state: {name_of(self.source)}>"


def function(heuristic: Any, *, on: Any, progress: bool = True) -> Estimator:
    """Any heuristic as a function `f(state)`, for the goal of this puzzle. The state is as results show it.

    Call it to see a value, or from a heuristic of your own, where the call is compiled too.

    Args:
        heuristic: A name, a function, or any other heuristic.
        on: A puzzle. Its moves and its goal are what counts.
        progress: Whether long work shows its progress.

    Returns:
        The function.
    """
    instance = instance_of(on)
    recipe = instance.recipe(heuristic)
    made = jobs.run(lambda job: recipe.make(job, False), threads=1, progress=progress)
    return Estimator(heuristic, (type(instance), instance.domain), instance, made)
