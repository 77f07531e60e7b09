"""A search's options, checked once."""

import numbers
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from fewest.core.errors import InputError, bytes_allowed, nodes_allowed, one_of, seconds_allowed, whole_number
from fewest.search import registry
from fewest.search.algorithms.batched_a_star import BATCHED_A_STAR
from fewest.search.instance import Instance
from fewest.search.method import Method
from fewest.search.registry import ALIASES, METHODS
from fewest.search.sources import Recipe

OPTIONS = tuple(dict.fromkeys(option for method in METHODS.values() for option in method.options))


@dataclass(frozen=True)
class Settings:
    method: str | Callable[..., Any]  # a name, or a user's own search
    heuristic: Any
    options: dict[str, Any]  # those of OPTIONS that were given
    time_limit: float
    node_limit: float
    memory_limit: int | None
    compiled: bool
    anytime: bool
    # For a search that is made again:
    is_exact: bool = False  # It runs as Python, in fractions.
    estimates_back: bool = True  # The backward side has a heuristic.

    @classmethod
    def checked(
        cls,
        *,
        method: str | Callable[..., Any] = "auto",
        heuristic: Any = "auto",
        time_limit: float | None = None,
        node_limit: int | None = None,
        memory_limit: int | None = None,
        compiled: bool = True,
        anytime: bool = False,
        **options: Any,
    ) -> "Settings":
        given = {name: _checked_option(name, value) for name, value in options.items() if value is not None}
        if given and callable(method):
            raise InputError(f"A search of your own takes no option {next(iter(given))}.")
        if anytime and method not in ("auto", "ara-star"):
            raise InputError("An anytime search is 'ara-star', or a board's tuned method. Leave out `method`.")
        return cls(
            method if callable(method) else registry.check_name(method),
            "auto" if heuristic is None else heuristic,
            given,
            seconds_allowed(time_limit),
            nodes_allowed(node_limit),
            bytes_allowed(memory_limit),
            bool(compiled),
            bool(anytime),
        )

    @property
    def has_usual_heuristic(self) -> bool:
        return isinstance(self.heuristic, str) and self.heuristic.strip() == "auto"

    def check_fit(self, instance: Instance) -> None:
        """Raise InputError before any work, if these settings cannot serve the instance."""
        if callable(self.method):
            instance.recipe(self.heuristic)
        else:
            self.plan(instance)

    def plan(self, instance: Instance) -> tuple[Method, Recipe]:
        """The algorithm and the heuristic for this instance."""
        if callable(self.method):
            raise InputError("This needs one of the engine's methods. A search of your own can yield textbook steps.")
        method = self._usual(instance) if self.method == "auto" else METHODS[ALIASES.get(self.method, self.method)]
        if method.name == "a-star" and ("batch" in self.options or getattr(self.heuristic, "takes_batches", False)):
            method = BATCHED_A_STAR
        for option in self.options_for(method):
            if option not in method.options:
                others = [other.name for other in METHODS.values() if option in other.options]
                raise InputError(f"{method.name} takes no option {option}. These do: {', '.join(others)}.")
        if method.both_ends and instance.reversed_domain() is None:
            raise InputError(
                f"{method.name} searches from both ends, so it needs a reversible domain: one goal state, and moves "
                "that can be followed backwards. This puzzle is not one. Use a-star."
            )
        if self.options.get("bpmx") and not instance.domain.undirected:
            raise InputError("bpmx needs an undirected domain, in which every move can be undone at the same cost.")
        if method.informed:
            return method, instance.recipe(self.heuristic, method.name)
        if not self.has_usual_heuristic and (name := instance.recipe(self.heuristic).name) != "none":
            raise InputError(f"{method.name} takes no heuristic. Use a-star with {name}.")
        return method, instance.named("none")

    def options_for(self, method: Method) -> dict[str, Any]:
        """Without those that ask the method for nothing, such as a weight of 1 for IDA*."""
        idle = {"weight": 1, "bpmx": False}
        return {k: v for k, v in self.options.items() if k in method.options or k not in idle or v != idle[k]}

    def _usual(self, instance: Instance) -> Method:
        if self.anytime:
            return METHODS["ara-star"]
        usual = METHODS[getattr(self.heuristic, "usual_method", None) or instance.usual_method]
        if usual.both_ends and not (isinstance(self.heuristic, str)):  # A user's heuristic may serve only one way.
            usual = METHODS["a-star"]
        fitting = (
            m for m in (usual, METHODS["a-star"], *METHODS.values()) if set(self.options_for(m)) <= set(m.options)
        )
        return next(fitting, usual)


def check_weight(weight: Any) -> float:
    if isinstance(weight, bool) or not isinstance(weight, numbers.Real) or not float(weight) >= 1:
        raise InputError(f"The weight must be a number of at least 1, or inf, not {weight!r}.")
    return float(weight)


def _checked_option(name: str, value: Any) -> Any:
    if (
        one_of("option", name, (*OPTIONS, "time_limit", "node_limit", "memory_limit", "compiled", "anytime"))
        == "weight"
    ):
        return check_weight(value)
    if name in ("width", "batch"):
        return whole_number(f"The {name}", value, 1)
    if name != "guide" and value not in (True, False):
        raise InputError(f"`{name}` is True or False, not {value!r}.")
    return value if name == "guide" else bool(value)
