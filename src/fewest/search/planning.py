"""A user's request, and a plan for each of its puzzles. Planning checks and chooses, and does no other work."""

import numbers
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from fewest.core.errors import InputError, bytes_allowed, nodes_allowed, one_of, seconds_allowed, whole_number
from fewest.runtime.cluster import Client, check_client
from fewest.runtime.machine import thread_count
from fewest.search import names, signatures
from fewest.search.algorithms.batched_a_star import BATCHED_A_STAR
from fewest.search.instance import Instance, instance_of
from fewest.search.method import Method, Solver, TunedMethod
from fewest.search.ordering import ties_named
from fewest.search.registry import METHODS
from fewest.search.sources import NO_HEURISTIC, Recipe, is_auto

OPTIONS = tuple(dict.fromkeys(option for method in METHODS.values() for option in method.options))
_IDLE = {"weight": 1, "bpmx": False}  # These ask a method for nothing.
_NEEDS_REVERSAL = (
    "needs a reversible domain: one goal state, and moves that can be followed backwards. This puzzle is not one."
)
_OF_EVERY_METHOD = ("method", "heuristic", "time_limit", "node_limit", "memory_limit", "threads", "compiled", "anytime")


@dataclass(frozen=True)
class Request:
    method: str | Callable[..., Any]  # a name, or a user's own search
    heuristic: Any
    options: dict[str, Any]  # those of OPTIONS that were given, or those of a user's own search
    more: dict[str, Any]  # any others, which only some kinds of puzzle take: see `Instance.more_options`
    time_limit: float
    node_limit: float
    memory_limit: int | None
    threads: int
    threads_each: int  # for one puzzle
    client: Client | None
    compiled: bool | None  # None: as Python first, if that spares compiling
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
        threads: int | None = None,
        threads_per_board: int | None = None,
        client: Client | None = None,
        compiled: bool | str | None = None,
        anytime: bool = False,
        **others: Any,
    ) -> "Request":
        given = {name: value for name, value in others.items() if value is not None}
        own = signatures.own_options(method, given) if callable(method) else {}
        given = {name: value for name, value in given.items() if name not in own}
        if callable(method):
            signatures.check(method, own, [name for name in given if name in OPTIONS])
        options = own | {name: _checked_option(name, value) for name, value in given.items() if name in OPTIONS}
        return cls(
            method=names.full_name(method),
            heuristic="auto" if heuristic is None else heuristic,
            options=options,
            more={name: value for name, value in given.items() if name not in OPTIONS},
            time_limit=seconds_allowed(time_limit),
            node_limit=nodes_allowed(node_limit),
            memory_limit=bytes_allowed(memory_limit),
            threads=thread_count(threads),
            threads_each=thread_count(threads if threads_per_board is None else threads_per_board),
            client=check_client(client),
            compiled=None if compiled in (None, "auto") else bool(compiled),
            anytime=bool(anytime),
        )

    @property
    def weight(self) -> float:
        return float(self.options.get("weight", 1))

    def options_for(self, method: Method) -> dict[str, Any]:
        """Without those that ask the method for nothing, such as a weight of 1 for MM."""
        return {name: value for name, value in self.options.items() if name in method.options or _asks(name, value)}


def _asks(option: str, value: Any) -> bool:
    return option not in _IDLE or value != _IDLE[option]


def _checked_option(name: str, value: Any) -> Any:
    if name in ("width", "batch"):
        return whole_number(f"The {name}", value, 1)
    if name == "weight":
        if isinstance(value, bool) or not isinstance(value, numbers.Real) or not float(value) >= 1:
            raise InputError(f"The weight must be a number of at least 1, or inf, not {value!r}.")
        return float(value)
    if name in ("reopen", "bpmx", "pruning"):
        if value not in (True, False):
            raise InputError(f"`{name}` is True or False, not {value!r}.")
        return bool(value)
    if name == "ties":
        ties_named(value)
    return value


class Plan(NamedTuple):
    instance: Instance
    method: Method | TunedMethod | Callable[..., Any]  # The last is a user's own search.
    solver: Solver | None  # None if the engine runs the method by itself


def methods(puzzle: Any = None) -> dict[str, str]:
    """List the methods.

    Args:
        puzzle: With a puzzle, the list also has the methods that are tuned for its type.

    Returns:
        Each method's summary, by its name.
    """
    tuned = () if puzzle is None else instance_of(puzzle).tuned_methods
    return {name: method.summary for name, method in METHODS.items()} | {own.name: own.summary for own in tuned}


def plan(puzzles: Iterable[Any], request: Request) -> list[Plan]:
    """Raises InputError if the request cannot serve one of them."""
    plans, by_kind = [], dict[Hashable, Plan]()
    for instance in map(instance_of, puzzles):
        if (kind := instance.kind()) not in by_kind:
            by_kind[kind] = _plan(instance, request)
        plans.append(Plan(instance, by_kind[kind].method, by_kind[kind].solver))
    return plans


def _plan(instance: Instance, request: Request) -> Plan:
    check_names(request, instance.more_options, [method.name for method in instance.tuned_methods])
    if request.method == "auto":
        tuned = instance.tuned_for(request)
    else:
        tuned = next((method for method in instance.tuned_methods if method.name == request.method), None)
    if tuned:
        tuned.check(instance, request)
        return Plan(instance, tuned, tuned.solver)
    solver = instance.solver_for(request)
    return Plan(instance, general_method(instance, request), solver)


def check_names(request: Request, more_options: Iterable[str] = (), tuned: Iterable[str] = ()) -> None:
    """Raise InputError for a method or an option that does not exist."""
    own = [one.name for one in signatures.options_of(request.method)] if callable(request.method) else OPTIONS
    for option in request.more:
        one_of("option", option, [*own, *_OF_EVERY_METHOD, *more_options])
    if not callable(request.method) and request.method not in (known := ["auto", *tuned, *METHODS]):
        raise names.unknown(request.method, known)


def general_method(instance: Instance, request: Request) -> Method | Callable[..., Any]:
    """One of METHODS, or a user's own search, once it is known to fit."""
    if not callable(request.method):
        return choose(instance, request)[0]
    _check_anytime(request)
    if signatures.heuristics_taken(request.method) == 2 and instance.reversed_domain() is None:
        raise InputError(f"A search that takes h_back {_NEEDS_REVERSAL}")
    instance.recipe(request.heuristic)
    return request.method


def choose(instance: Instance, request: Request) -> tuple[Method, Recipe]:
    """The algorithm and the heuristic of a general search."""
    if callable(request.method):
        raise InputError("This needs one of the engine's methods. A search of your own can yield textbook steps.")
    check_names(request, instance.more_options)
    _check_anytime(request)
    method = _default(instance, request) if request.method == "auto" else METHODS[request.method]
    if method.name == "a-star" and ("batch" in request.options or getattr(request.heuristic, "takes_batches", False)):
        method = BATCHED_A_STAR
    for option in request.options_for(method):
        if option not in method.options:
            others = [other.name for other in METHODS.values() if option in other.options]
            raise InputError(f"{method.name} takes no option {option}. These do: {', '.join(others)}.")
    if method.both_ends and instance.reversed_domain() is None:
        raise InputError(f"{method.name} searches from both ends, so it {_NEEDS_REVERSAL} Use a-star.")
    if request.options.get("bpmx") and not instance.domain.undirected:
        raise InputError("bpmx needs an undirected domain, in which every move can be undone at the same cost.")
    if method.informed:
        return method, instance.recipe(request.heuristic, method.name)
    if not is_auto(request.heuristic) and (name := instance.recipe(request.heuristic).name) != "none":
        raise InputError(f"{method.name} takes no heuristic. Use a-star with {name}.")
    return method, NO_HEURISTIC


def _check_anytime(request: Request) -> None:
    if request.anytime and request.method not in ("auto", "ara-star"):
        raise InputError("An anytime search is 'ara-star', or a board's tuned method. Leave out `method`.")


def _default(instance: Instance, request: Request) -> Method:
    """The puzzle's own, or else the first that takes all the options."""
    if request.anytime:
        return METHODS["ara-star"]
    own = instance.method_for(request.heuristic.lower() if isinstance(request.heuristic, str) else "")
    default = METHODS[getattr(request.heuristic, "default_method", None) or own]
    if default.both_ends and not isinstance(request.heuristic, str):  # A user's heuristic may serve only one way.
        default = METHODS["a-star"]
    if default.name == "ida-star" and request.weight > 1:  # Under a weight, its bounds rise in tiny steps.
        default = METHODS["a-star"]
    for method in (default, METHODS["a-star"], *METHODS.values()):
        if set(request.options_for(method)) <= set(method.options):
            return method
    return default
