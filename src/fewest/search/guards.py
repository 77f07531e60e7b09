"""What stands between a search and a user's class: it widens each number that enters, and tests it.

A kernel can only raise that something is wrong. The same search in Python then fails at the same place, and says why.
"""

import copy
import math
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from fewest.compiler import user_code
from fewest.compiler.compilable import has_users_class, switch
from fewest.compiler.intrinsics import as_float, as_int64, seldom
from fewest.compiler.jit import Array, padded
from fewest.core.costs import as_fraction, as_number, is_cost
from fewest.core.errors import InputError
from fewest.search.estimates import VERY_FAR
from fewest.search.protocol import BadMove, Cost, Domain, Heuristic, NoEstimate
from fewest.search.storage.plain import widened

MOST_WHOLE = 1 << 30


def in_kernel(domain: Any, like: Array) -> Any:
    """The domain for one compiled search, whose states are `like` this one."""
    if has_users_class(domain):
        return (CheckedDomain if domain.cost_type == np.int32 else PricedDomain)(domain, like)
    return domain.for_kernel(like)


def in_python(domain: Any) -> Any:
    return Explained(domain) if has_users_class(domain) else domain.plain()


class Around(Domain):
    """A domain that passes every question on to another."""

    def __init__(self, inner: Domain) -> None:
        self.inner, self.move_count, self.cost_type = inner, inner.move_count, inner.cost_type
        self.least_cost, self.whole_costs = inner.least_cost, inner.whole_costs

    def next_move(self, state: Array, last: int, move: int) -> int:
        return self.inner.next_move(state, last, move)

    def remember(self, last: int, move: int) -> int:
        return self.inner.remember(last, move)

    def cost(self, state: Array, move: int) -> Cost:
        return self.inner.cost(state, move)

    def apply(self, state: Array, move: int) -> None:
        self.inner.apply(state, move)

    def is_goal(self, state: Array) -> bool:
        return self.inner.is_goal(state)


class CheckedDomain(Around):
    """A user's domain in a kernel. Its methods get 64-bit states, however narrow the stored ones are."""

    def __init__(self, inner: Domain, like: Array) -> None:
        super().__init__(inner)
        self.wide, self.is_narrow = padded(widened(like)), switch(like.dtype != np.int64)

    def next_move(self, state: Array, last: int, move: int) -> int:
        return self.inner.next_move(as_int64(state, self.wide), last, move)

    def apply(self, state: Array, move: int) -> None:
        self.inner.apply(as_int64(state, self.wide), move)
        if self.is_narrow:
            for index in range(state.size):
                state[index] = self.wide[index]
                if seldom(state[index] != self.wide[index]):
                    raise BadMove

    def is_goal(self, state: Array) -> bool:
        return self.inner.is_goal(as_int64(state, self.wide))


class PricedDomain(CheckedDomain):
    """One that writes `cost`, too."""

    def __init__(self, inner: Domain, like: Array) -> None:
        super().__init__(inner, like)
        self.least_cost, self.is_whole = float(inner.least_cost), switch(bool(inner.whole_costs))

    def cost(self, state: Array, move: int) -> Cost:
        cost = as_float(self.inner.cost(as_int64(state, self.wide), move))
        if seldom(not cost >= self.least_cost or (bool(self.is_whole) and cost != np.floor(cost))):
            raise BadMove
        return cost


class Guarded(Heuristic):
    """An object of a user's class. It is shown their own domain, whatever stands for that in the search."""

    def __init__(self, inner: Heuristic, domain: Domain, like: Array) -> None:
        self.inner, self.consistent, self.whole = inner, inner.consistent, inner.whole
        self.admissible = inner.admissible or inner.consistent
        self.most = MOST_WHOLE if inner.whole else math.inf if self.admissible else VERY_FAR
        self.domain, self.wide = copy.copy(domain), widened(like)
        if "goal" in vars(domain):
            vars(self.domain)["goal"] = widened(domain.goal)

    def estimate(self, domain: Any, state: Array) -> Cost:
        return self.checked(self.inner.estimate(self.domain, as_int64(state, self.wide)))

    def after(self, domain: Any, state: Array, h: Cost, move: int) -> Cost:
        return self.checked(self.inner.after(self.domain, as_int64(state, self.wide), h, move))

    def checked(self, value: Cost) -> Cost:
        number = as_float(value)
        if seldom(not number >= 0):
            raise NoEstimate
        return min(number, self.most)

    def has_steps(self) -> bool:
        return type(self.inner).after is not Heuristic.after

    def stepping_parts(self) -> list[Heuristic]:
        return [self] if self.has_steps() else []

    def table_sizes(self) -> dict[int, int]:
        return self.inner.table_sizes()

    def with_room(self, state: Array, slots: int) -> Self:
        own = copy.copy(self)
        own.wide = padded(self.wide)
        return own

    def plain(self) -> Self:
        twin = copy.copy(self)
        twin.inner, twin.domain = Explained(self.inner), in_python(self.domain)  # type: ignore[assignment]
        vars(twin).update(checked=lambda value: min(value, self.most), has_steps=self.has_steps)
        return twin


class GuardedWhole(Guarded):
    """One that is declared `whole`. Its values stay ints, so that `after` can work with them as such."""

    def checked(self, value: Cost) -> Cost:
        number = min(as_float(value), MOST_WHOLE)
        if seldom(not number >= 0 or number != np.floor(number)):
            raise NoEstimate
        return int(number)


def guarded(inner: Heuristic, domain: Domain, like: Array) -> Guarded:
    return (GuardedWhole if inner.whole else Guarded)(inner, domain, like)


class FromTheStart(Heuristic):
    """A class that reads `domain.goal`, asked for the way from the start to a state: that state is made its goal."""

    def __init__(self, inner: Guarded, start: Array) -> None:
        self.inner, self.start = inner, widened(start)
        self.admissible, self.consistent, self.whole = inner.admissible, inner.consistent, inner.whole

    def estimate(self, domain: Any, state: Array) -> Cost:
        for index in range(state.size):
            self.inner.domain.goal[index] = state[index]
        return self.inner.estimate(domain, self.start)

    def stepping_parts(self) -> list[Heuristic]:
        return []

    def plain(self) -> Self:
        return type(self)(self.inner.plain(), self.start)


class Explained:
    """A user's domain or heuristic in plain Python. An error in it names the method and the state."""

    def __init__(self, inner: Any) -> None:
        self._inner = inner

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._inner)

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._inner, name)
        if name in ("next_move", "allows", "apply", "cost", "is_goal", "estimate", "after"):
            member = self._explaining(name, member)
        elif name == "least_cost":
            member = as_number(member)
        vars(self)[name] = member
        return member

    def _explaining(self, name: str, method: Callable[..., Any]) -> Callable[..., Any]:
        strict = np.errstate(over="raise")(method)

        def call(*arguments: Any) -> Any:
            states = [argument.tolist() for argument in arguments if isinstance(argument, np.ndarray)]
            try:
                value = as_number(strict(*arguments))
            except InputError:
                raise
            except Exception as error:
                raise InputError(where(user_code.raised(error), states, arguments)) from error
            if fault := self._fault(name, value, arguments):
                raise InputError(where(fault, states, arguments))
            return value

        def where(fault: str, states: list[Any], arguments: tuple[Any, ...]) -> str:
            state = f" on the state {states[0]}" if states else ""
            move = f" and move {arguments[-1]}" if name in ("allows", "apply", "cost", "after") else ""
            return f"{type(self._inner).__name__}.{name} {fault}{state}{move}."

        return call

    def _fault(self, name: str, value: Any, arguments: tuple[Any, ...]) -> str:
        if name == "apply":
            if value is not None:
                return "must change the state in place, but returned a value"
            return misfit(arguments[0], self._inner.entry_range)
        if name not in ("cost", "estimate", "after"):
            return ""
        if not is_cost(value):
            return f"gave {value!r:.80}, which is not a number from 0 to 10^300,"
        if name == "cost" and value < self.least_cost:
            return f"gave {value}, which is less than its least_cost of {self.least_cost},"
        promise = "whole_costs" if name == "cost" else "whole"
        if getattr(self._inner, promise) and value < math.inf and not isinstance(value, int):
            return f"gave {value}, although it declares {promise},"
        return ""


def misfit(state: Array, entry_range: tuple[int, int]) -> str:
    """What is wrong with a 64-bit state that is to be stored in a narrower type."""
    least, most = entry_range
    if most < Domain.entry_range[1]:
        for entry in state.tolist():
            if not least <= entry <= most:
                kind = f"int{most.bit_length() + 1}"
                return f"has the entry {entry}, which does not fit the start's type {kind} (give the start as a list),"
    return ""


class ExactDomain(Around):
    """For Python. Its costs are fractions, so that no sum of them is rounded."""

    def __init__(self, inner: Domain) -> None:
        super().__init__(inner)
        self.least_cost = as_fraction(inner.least_cost)

    def cost(self, state: Array, move: int) -> Cost:
        return as_fraction(self.inner.cost(state, move))


class ExactHeuristic(Heuristic):
    """Likewise."""

    def __init__(self, inner: Heuristic) -> None:
        self.inner = inner

    def estimate(self, domain: Any, state: Array) -> Cost:
        return as_fraction(self.inner.estimate(domain, state))
