"""A user's own model as a heuristic: any function of a batch of states."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fewest.compiler import user_code
from fewest.compiler.jit import Array
from fewest.core.errors import InputError, whole_number
from fewest.runtime.jobs import Job
from fewest.search.estimates import VERY_FAR, Function, Zero
from fewest.search.instance import Instance
from fewest.search.protocol import Heuristic
from fewest.search.sources import Described, Recipe, name_of


def batched(
    model: Callable[[Array], Any], *, admissible: bool = False, most: int = 10_000, name: str | None = None
) -> Described:
    """A function of many states at once, such as a trained model's `predict`, as a heuristic.

    'a-star' and 'beam' ask it in batches. Other methods ask it about one state at a time, which is slow.

    Args:
        model: It gets an array with a row for each state, as `heuristics.labelled` gives them. It returns a number for
            each, in anything that NumPy can read.
        admissible: Your promise that it never overestimates.
        most: The most states to give it at once.
        name: What results and plots call it.

    Returns:
        The heuristic.
    """
    if not callable(model):
        hint = " Give its method: model.predict." if hasattr(model, "predict") else ""
        raise InputError(f"Expected a function of a batch of states, not this {type(model).__name__}.{hint}")
    return _Batched(name or name_of(model), model, bool(admissible), whole_number("`most`", most, 1))


@dataclass(frozen=True, repr=False)
class _Batched(Described):
    name: str
    model: Callable[[Array], Any]
    admissible: bool
    most: int
    default_method, takes_batches = "a-star", True

    def recipe(self, instance: Any, method: str) -> Recipe:
        def make(job: Job, backward: bool) -> Heuristic:
            return Zero() if backward else _ByModel(self, instance)

        return Recipe(self.name, make, on_trust=True)

    def values(self, instance: Instance, states: Array) -> Array:
        rows = instance.as_rows(states)
        try:
            given = self.model(rows)
        except Exception as error:
            raise InputError(f"The model {self.name} raised {error!r} on a batch of shape {rows.shape}.") from error
        try:
            values = np.asarray(given.detach().cpu() if hasattr(given, "detach") else given, float)  # as from PyTorch
        except (ValueError, TypeError, RuntimeError):
            raise InputError(f"The model {self.name} must return numbers, not {str(given)[:80]}.") from None
        if given is None or [side for side in values.shape if side != 1] != ([len(rows)] if len(rows) > 1 else []):
            got = "None" if given is None else f"the shape {values.shape}"
            raise InputError(
                f"The model {self.name} must return a number for each of {len(rows):,} states, but gave {got}."
            )
        for row in np.flatnonzero(np.isnan(values.ravel()))[:1]:
            raise InputError(f"The model {self.name} gave NaN for the state {instance.decode(states[row])!r}.")
        return np.asarray(np.clip(values.ravel(), 0, math.inf if self.admissible else VERY_FAR))


class _ByModel(Function):
    def __init__(self, source: _Batched, instance: Instance) -> None:
        def one(state: Array) -> float:
            return float(source.values(instance, state[None])[0])

        bridge = user_code.Bridge(one, source.name, lambda _, state: (state,), 0, instance.decode)
        super().__init__(bridge, source.admissible, consistent=False, compiles=False, backward=False)
        self.in_batches = (lambda states: source.values(instance, states)), source.most
