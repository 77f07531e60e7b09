"""A pattern database for any puzzle, from a function that forgets a part of a state (Holte and others, 1996).

What is left is a state of a *simpler* puzzle, whose distances fill a table. Suppose that each real move is also a move
of the simpler puzzle, at no greater cost, or else changes nothing there; and that each goal becomes a goal. Then a real
solution also solves the simpler puzzle, and so the table is a consistent heuristic.
"""

import functools
import logging
import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fewest.compiler import closures, user_code
from fewest.compiler.fingerprints import fingerprint
from fewest.compiler.jit import Array, helper
from fewest.core.costs import as_number, exceeds, in_words
from fewest.core.errors import InputError, TooLargeError
from fewest.heuristics import distances
from fewest.heuristics.distances import Distances, slot_of
from fewest.runtime.jobs import Job
from fewest.runtime.recent import Recent
from fewest.search.edges import edges_from
from fewest.search.estimates import VERY_FAR, Function
from fewest.search.guards import in_python, misfit
from fewest.search.instance import Instance, instance_of
from fewest.search.protocol import NONE, Cost, Domain, Heuristic
from fewest.search.sources import Described, Recipe
from fewest.search.storage.plain import key_of, widened

log = logging.getLogger("fewest")
recent_tables = Recent[Distances](most_bytes=500 << 20)


@dataclass(frozen=True, repr=False, eq=False)
class Forgetful(Described):
    name: str
    forget: Callable[[Any], Any]
    admissible: bool
    simpler: Any

    def recipe(self, instance: Instance, method: str) -> Recipe:
        return Recipe(self.name, Simplification(self, instance).heuristic, on_trust=True)


def abstraction(
    forget: Callable[[Any], Any], *, admissible: bool = False, simpler: Any = None, name: str | None = None
) -> Described:
    """A pattern database for any puzzle, from a function that maps a state to a simpler one.

    A state's estimate is the exact distance from its simpler state to a goal. If the puzzle has one goal state, that
    is `forget(goal)`. The table holds every simpler state that can be reached, so they must fit in memory.

    Args:
        forget: `f(state)`, which returns a new state. It sees a state as a heuristic `f(state)` does.
        admissible: Your promise that each move is also a move between the simpler states, at no greater cost, or else
            leaves the simpler state as it is; and that each goal becomes a goal. The heuristic is then consistent.
        simpler: The puzzle, or the object of a Domain class, whose states `forget` returns. By default it is the
            puzzle that is being solved. Its own start does not count.
        name: What results and plots call it.

    Returns:
        The heuristic.

    Examples:
        >>> small_ones_alike = heuristics.abstraction(lambda stack: stack.clip(2), admissible=True)
        >>> result = search.solve(domains.pancake([3, 1, 4, 0, 2]), heuristic=small_ones_alike, compiled=False)
        >>> result.status, result.estimate, result.length
        ('optimal', 3, 5)
    """
    if not callable(forget) or isinstance(forget, type) or not user_code.takes(forget, 1):
        raise InputError(f"An abstraction needs a function that takes a state and returns one, not {forget!r}.")
    if not (simpler is None or isinstance(simpler, Domain)):
        instance_of(simpler)
    return Forgetful(name or user_code.name_of(forget), user_code.hashable(forget), bool(admissible), simpler)


class Image(NamedTuple):
    """A simpler state."""

    shown: Any  # as the user's function gave it
    state: Array  # as its domain has it


class Simplification:
    """An abstraction, for one instance. Making it tries the function on the start and the goal, and builds nothing."""

    def __init__(self, source: Forgetful, real: Instance) -> None:
        self.source, self.real, self.view = source, real, real.view()
        self.simpler = self._simpler_instance()
        self.unview, self._rules = self.simpler.unview_simpler(), in_python(self.simpler.domain)
        self.start, self.goal = self.image(real.start).state, None
        if real.goal is not None:
            self.goal = self.image(real.goal).state
        elif (goal := self.simpler.goal) is not None:
            view = self.simpler.view()
            self.goal = self._encoded(view[0](view[1], goal) if view else self.simpler.decode(goal))
        self._images: dict[Hashable, Image] = {}  # for the test of the promise
        self._prices: dict[Hashable, dict[Hashable, Cost]] = {}
        try:  # Compiled, a built-in domain would not notice that it is off its map.
            self._price(self.start, self.start)
        except (IndexError, OverflowError):
            raise self._fault("gave a state that is outside the simpler puzzle", real.start) from None

    def _simpler_instance(self) -> Instance:
        given, real = self.source.simpler, self.real
        if not isinstance(given, Domain):
            return real if given is None else instance_of(given)
        has_one_goal = type(given).is_goal is Domain.is_goal
        goal = self._forgotten(real.goal) if has_one_goal and real.goal is not None else None
        return Instance(given, self._forgotten(real.start), goal)

    # ---- From a state to a simpler one

    def image(self, state: Array) -> Image:
        shown = self._forgotten(state)
        try:
            return Image(shown.tolist() if isinstance(shown, np.ndarray) else shown, self._encoded(shown))
        except (ValueError, TypeError, LookupError, OverflowError, AttributeError) as error:
            reason = f": {error}" if isinstance(error, ValueError) and str(error) else ""
            raise self._fault(f"gave {shown!r:.200}, which is no state of the simpler puzzle{reason},", state) from None

    def _forgotten(self, state: Array) -> Any:
        seen = self.view[0](self.view[1], state) if self.view else self.real.decode(state)
        before = _mark(seen)
        try:
            with np.errstate(divide="raise", invalid="raise", over="raise"):
                shown = self.source.forget(seen)
        except Exception as error:
            raise self._fault(user_code.raised(error), state) from error
        if _mark(seen) != before:
            raise self._fault("must return a new state, but changed its argument", state)
        if shown is None:
            raise self._fault("must return a state, but returned None", state)
        return shown

    def _encoded(self, shown: Any) -> Array:
        simpler = self.simpler
        if self.unview:
            row = np.asarray(shown)
            if row.ndim != 1 or row.dtype.kind not in "biu":
                raise ValueError("that is a flat row of whole numbers")
            state = widened(self.unview[0](self.unview[1], row.astype(np.int64)))
        else:
            state = widened(simpler.encode(shown))
            hash(key_of(state))
        if state.shape != simpler.start.shape:
            raise ValueError(f"that has {simpler.start.size} entries")
        if fault := misfit(state, simpler.domain.entry_range):
            raise ValueError(f"it {fault.rstrip(',')}")
        return state

    def _fault(self, fault: str, state: Array) -> InputError:
        return InputError(f"The abstraction {self.source.name} {fault} on {self.real.decode(state)!r}.")

    # ---- The table

    def heuristic(self, job: Job, backward: bool) -> Heuristic:
        """A state whose simpler state is not in the table is never called a dead end.

        If the promise holds, the start does not lead to such a state, and only a backward search meets it. It gets the
        value that keeps the table consistent: no move leads there from a state that is in the table.
        """
        table = self._table(job, backward)
        made = LookUp(self, table, float(table.space.distances.max()) if backward else 0.0, backward)
        if not backward and table.of(self.start, math.inf) == math.inf:
            # The puzzle may have no solution. But no test would reach a goal, to see if that becomes a goal.
            log.warning(
                "The abstraction %s leaves no way from the start to a goal, so the search does without it. "
                "If the puzzle has a solution, see that each goal becomes a goal.",
                self.source.name,
            )
            made.most = 0.0
        return made

    def _table(self, job: Job, backward: bool) -> Distances:
        simpler, what = self.simpler, f"The simpler puzzle of {self.source.name}"
        # Where moves can be undone, the goal leads to the same states as any start does, so one table serves them all.
        origin = self.goal if simpler.domain.undirected and self.goal is not None and not backward else self.start

        def build() -> Distances:
            try:
                if backward:
                    return distances.from_origin(simpler, origin, what, job)
                return distances.to_goals(simpler, origin, self.goal, what, job)
            except TooLargeError as error:
                raise TooLargeError(f"{error} Forget more, or raise the memory limit.") from None

        key = fingerprint((simpler.domain, origin, self.goal, backward)) if simpler.compiles else object()
        table = (recent_tables.peek(key) or build()) if simpler.has_users_rules() else None
        # A user's Python may read what no fingerprint shows, such as a database. What Numba has compiled cannot.
        if table is None or table.was_compiled:
            table = recent_tables.get(key, lambda: table or build(), lambda kept: kept, job)
        job.claim(key, table.size, what, table.size_while_building)
        return table

    # ---- The promise

    def fault_in_move(self, domain: Domain, state: Array, child: Array, cost: Cost) -> str:
        here, there = self._kept_image(state), self._kept_image(child)
        start = f"The abstraction {self.source.name} does not keep its promise:"
        if exceeds(self._price(here.state, there.state), cost):
            return (
                f"{start} a move from {self.real.decode(state)!r} to {self.real.decode(child)!r} costs "
                f"{in_words(cost)}, and no move leads from {here.shown!r} to {there.shown!r} at that cost."
            )
        if domain.is_goal(child) and not self._is_goal(there.state):
            return f"{start} the goal {self.real.decode(child)!r} becomes {there.shown!r}, which is no goal."
        return ""

    def _kept_image(self, state: Array) -> Image:
        if key_of(state) not in self._images:
            self._images[key_of(state)] = self.image(state)
        return self._images[key_of(state)]

    def _price(self, state: Array, child: Array) -> Cost:
        """Of the cheapest move between two simpler states."""
        if key_of(state) not in self._prices:
            prices: dict[Hashable, Cost] = {key_of(state): 0}
            for _, other, cost in edges_from(self._rules, state):
                prices[key_of(other)] = min(cost, prices.get(key_of(other), math.inf))
            self._prices[key_of(state)] = prices
        return self._prices[key_of(state)].get(key_of(child), math.inf)

    def _is_goal(self, state: Array) -> bool:
        return bool(self._rules.is_goal(state) if self.goal is None else key_of(state) == key_of(self.goal))


class LookUp(Function):
    """To a search, it is a user's function that also reads the table."""

    def __init__(self, way: Simplification, table: Distances, if_missing: float, backward: bool) -> None:
        promised, compiles = way.source.admissible, bool(way.view and way.unview)
        super().__init__(_TableBridge(way, table, if_missing), promised, promised, compiles, backward)
        self.fault_in_move = way.fault_in_move

    def tests_of_moves(self) -> list[Callable[..., str]]:
        return [self.fault_in_move] if self.admissible and not self.backward else []

    def own_value(self, domain: Any, state: Array) -> Cost:
        return min(self.bridge.value(state), self.most)


class _TableBridge(user_code.Bridge):
    """Its Python form tests what the user's function gives. Where the compiled form fails, that says why."""

    def __init__(self, way: Simplification, table: Distances, if_missing: float) -> None:
        self._way, self._table, self._if_missing = way, table, if_missing
        (view, to_view), (unview, to_unview) = way.view or (None, 0), way.unview or (None, 0)
        forget, space = way.source.forget, table.space
        context = to_view, to_unview, space.states, space.slots, space.distances, if_missing
        look_up = _look_up_by(forget, view, unview, closures.snapshot(forget))
        super().__init__(look_up, way.source.name, _with_context, context)

    def value(self, state: Array) -> float:
        distance = self._table.of(self._way.image(state).state, self._if_missing)
        return as_number(_exact(distance))  # type: ignore[no-any-return]

    def table_sizes(self) -> dict[int, int]:
        return self._table.table_sizes() | user_code.table_sizes(self._way.source.forget)


@functools.lru_cache(maxsize=64)
def _look_up_by(forget: Any, view: Any, unview: Any, _: Hashable) -> Callable[[Any, Array], float]:
    """The table is an argument, so a function is compiled once for all puzzles; and anew if what it reads changes."""

    def look_up(context: Any, state: Array) -> float:
        to_view, to_unview, states, slots, values, if_missing = context
        simpler = unview(to_unview, np.asarray(forget(view(to_view, state)), np.int64))
        number = slots[slot_of(states, slots, simpler)]
        return _exact(if_missing if number == NONE else values[number])

    return look_up


def _with_context(context: Any, state: Array) -> tuple[Any, Array]:
    return context, state


@helper
def _exact(distance: float) -> float:
    """A larger sum may have been rounded up."""
    return VERY_FAR if VERY_FAR < distance < math.inf else distance


def _mark(seen: Any) -> object:
    """It changes if the state does."""
    if isinstance(seen, np.ndarray):
        return seen.tobytes()
    return hash(seen) if isinstance(seen, Hashable) else repr(seen)
