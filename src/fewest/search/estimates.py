"""Heuristics that serve every domain, and the wrappers that make a user's own safe to search with."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from fewest.core import user_code
from fewest.core.compilable import is_users
from fewest.core.errors import InputError
from fewest.core.jit import Array
from fewest.core.jobs import Job
from fewest.search.protocol import BuiltIn, Cost, Heuristic, NoEstimate

# Only an admissible heuristic may call a state a dead end. Any other's infinity counts as this.
VERY_FAR = 1e15


class Recipe(NamedTuple):
    """A heuristic that has been named and checked, but whose tables are not built yet."""

    name: str
    make: Callable[[Job, bool], Heuristic]  # for the way to the goal; or if True, for the way from the start
    on_trust: bool = False  # Its promises are a user's word.


@dataclass(frozen=True, repr=False)
class Declared:
    """A user's function, with what they promise of it."""

    function: Callable[..., Any]
    name: str
    admissible: bool = False
    consistent: bool = False

    def __repr__(self) -> str:
        return f"<heuristic {self.name}>"


def heuristic(
    function: Callable[..., Any], *, admissible: bool = False, consistent: bool = False, name: str | None = None
) -> Declared:
    """A function as a heuristic, with your promises.

    The function is `f(state)`, or `f(state, target)`, which a bidirectional search also calls with the start as the
    target. Its solutions count as optimal only if you declare it `admissible` (it never overestimates) or
    `consistent` (a move lowers it by at most the move's cost, and it is 0 at the goal, which implies admissible).
    """
    if isinstance(function, type):
        raise InputError(f"Give an object of the class: {function.__name__}(), with brackets.")
    if not callable(function):
        raise InputError(f"A heuristic is a name, a function or an object of a Heuristic class, not {function!r}.")
    label = name or user_code.name_of(function)
    return Declared(user_code.hashable(function), label, bool(admissible or consistent), bool(consistent))


class Zero(BuiltIn):
    def estimate(self, domain: Any, state: Array) -> int:
        return 0

    def after(self, domain: Any, state: Array, h: Cost, move: int) -> int:
        return 0


class Maximum(Heuristic):
    """The greater of two. It is admissible if both are, where their sum would count moves twice."""

    def __init__(self, first: Heuristic, second: Heuristic) -> None:
        self.first, self.second = first, second
        for promise in ("admissible", "consistent", "whole"):
            setattr(self, promise, getattr(first, promise) and getattr(second, promise))

    def estimate(self, domain: Any, state: Array) -> Cost:
        return max(self.first.estimate(domain, state), self.second.estimate(domain, state))

    def with_room(self, state: Array, slots: int) -> Self:
        return type(self)(self.first.with_room(state, 1), self.second.with_room(state, 1))

    def plain(self) -> Self:
        return type(self)(self.first.plain(), self.second.plain())


class Function(Heuristic):
    """A user's function, which a kernel calls through a pointer."""

    def __init__(
        self, declared: Declared, bridge: user_code.Bridge, dtype: Any, compiles: bool, backward: bool
    ) -> None:
        self.admissible, self.consistent, self.backward = declared.admissible, declared.consistent, backward
        self.most = math.inf if declared.admissible else VERY_FAR
        self.bridge = bridge
        if not np.dtype(dtype).hasobject:
            self.pointers = bridge.pointers(dtype, compiles)

    def estimate(self, domain: Any, state: Array) -> Cost:
        if not self.backward and domain.is_goal(state):
            return 0
        value = self.value(state)
        if value != value:
            raise NoEstimate
        return min(max(value, 0), self.most)

    def value(self, state: Array) -> Cost:
        return user_code.ask(self.pointers, state)

    def own_value(self, domain: Any, state: Array) -> Cost:
        return self.bridge.value(state)

    def plain(self) -> Self:
        twin = copy.copy(self)
        twin.value = self.bridge.value  # type: ignore[method-assign]
        return twin


class Guarded(Heuristic):
    """An object of a user's class, with its values checked."""

    def __init__(self, inner: Heuristic) -> None:
        self.inner, self.consistent, self.whole = inner, inner.consistent, inner.whole
        self.admissible = inner.admissible or inner.consistent
        self.most = 1 << 30 if inner.whole else math.inf if self.admissible else VERY_FAR

    def estimate(self, domain: Any, state: Array) -> Cost:
        return self.checked(self.inner.estimate(domain, state))

    def after(self, domain: Any, state: Array, h: Cost, move: int) -> Cost:
        return self.checked(self.inner.after(domain, state, h, move))

    def checked(self, value: Cost) -> Cost:
        if not value >= 0:
            raise NoEstimate
        return min(value, self.most)

    def plain(self) -> Self:
        twin = copy.copy(self)
        twin.inner = Explained(self.inner)  # type: ignore[assignment]
        return twin


class FromScratch(Heuristic):
    """Gives `after` to a heuristic that has only `estimate`."""

    def __init__(self, inner: Heuristic, like: Array) -> None:
        self.inner, self.spare = inner, like.copy()

    def estimate(self, domain: Any, state: Array) -> Cost:
        return self.inner.estimate(domain, state)

    def after(self, domain: Any, state: Array, h: Cost, move: int) -> Cost:
        for index in range(state.size):
            self.spare[index] = state[index]
        domain.apply(self.spare, move)
        return self.inner.estimate(domain, self.spare)


class Explained:
    """A user's domain or heuristic in plain Python. An error in it names the method and the state."""

    def __init__(self, inner: Any) -> None:
        self._inner = inner

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._inner)

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._inner, name)
        vars(self)[name] = self._explaining(name, member) if callable(member) else member
        return vars(self)[name]

    def _explaining(self, name: str, method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            states = [argument.tolist() for argument in arguments if isinstance(argument, np.ndarray)]
            try:
                value = method(*arguments)
                if name in ("cost", "estimate", "after") and not (value is not None and value >= 0):
                    fault = f"gave {value}, which is not a number of 0 or more,"
                elif name == "apply" and value is not None:
                    fault = "must change the state in place, but returned a value"
                else:
                    return value
            except InputError:
                raise
            except Exception as error:
                raise InputError(f"{where(name, f'raised {error!r}', states, arguments)}.") from error
            raise InputError(f"{where(name, fault, states, arguments)}.")

        def where(name: str, fault: str, states: list[Any], arguments: tuple[Any, ...]) -> str:
            move = f" and move {arguments[-1]}" if name in ("allows", "apply", "cost", "after") else ""
            return f"{type(self._inner).__name__}.{name} {fault}{f' on the state {states[0]}' if states else ''}{move}"

        return call


def in_python(domain: Any) -> Any:
    return Explained(domain) if is_users(domain) else domain.plain()


def steps_by_itself(made: Heuristic) -> bool:
    """Whether it has a move-by-move form."""
    cls = (made.inner if isinstance(made, Guarded) else made).__class__
    return cls.after is not Heuristic.after or cls.step is not Heuristic.step
