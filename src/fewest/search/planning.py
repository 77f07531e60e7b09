"""From a request and its puzzles to a plan for each. Planning checks and chooses, and does no other work."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple

from fewest.core.errors import InputError, one_of
from fewest.search.algorithms.batched_a_star import BATCHED_A_STAR
from fewest.search.instance import Instance, instance_of
from fewest.search.method import Method, Solver, TunedMethod
from fewest.search.registry import METHODS
from fewest.search.request import OPTIONS, Request
from fewest.search.sources import NO_HEURISTIC, Recipe, is_auto

_OF_EVERY_METHOD = ("method", "heuristic", "time_limit", "node_limit", "memory_limit", "threads", "compiled", "anytime")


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
    for option in request.more:
        one_of("option", option, [*OPTIONS, *_OF_EVERY_METHOD, *more_options])
    if not callable(request.method):
        one_of("method", request.method, ["auto", *tuned, *METHODS])


def general_method(instance: Instance, request: Request) -> Method | Callable[..., Any]:
    """One of METHODS, or a user's own search, once it is known to fit."""
    if not callable(request.method):
        return choose(instance, request)[0]
    _check_anytime(request)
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
        raise InputError(
            f"{method.name} searches from both ends, so it needs a reversible domain: one goal state, and moves "
            "that can be followed backwards. This puzzle is not one. Use a-star."
        )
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
    default = METHODS[getattr(request.heuristic, "default_method", None) or instance.default_method]
    if default.both_ends and not isinstance(request.heuristic, str):  # A user's heuristic may serve only one way.
        default = METHODS["a-star"]
    for method in (default, METHODS["a-star"], *METHODS.values()):
        if set(request.options_for(method)) <= set(method.options):
            return method
    return default
