"""A user's own search function, run with the engine's limits and counts, and its answer checked."""

import inspect
import math
import traceback
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from fewest.compiler import user_code
from fewest.compiler.jit import Array
from fewest.core.costs import as_number, less_rounding, total
from fewest.core.errors import FewestError, InputError
from fewest.core.result import Result, Status
from fewest.core.words import located
from fewest.runtime.jobs import Budget, Job, enforced
from fewest.runtime.machine import Growth, memory_share
from fewest.search import promises, verdict
from fewest.search.guards import in_python
from fewest.search.instance import Instance
from fewest.search.planning import Request
from fewest.search.protocol import Heuristic
from fewest.search.sources import NO_HEURISTIC
from fewest.search.storage.plain import widened
from fewest.textbook import Node, PathResult, Problem, Step


class _LimitReached(BaseException):
    """Unwinds the user's function."""


def is_search(function: Any) -> bool:
    """Whether a function is a search, not a heuristic: its first parameter is called `problem`."""
    return inspect.isfunction(function) and next(iter(inspect.signature(function).parameters), "") == "problem"


def as_function(instance: Instance, heuristic: Heuristic) -> Callable[[Any], Any]:
    """A heuristic as the textbook searches take it: a function of the problem's states."""
    domain, plain = in_python(instance.domain), heuristic.plain()
    return lambda state: as_number(plain.estimate(domain, widened(instance.encode(state))))


def solve(instance: Instance, function: Callable[..., Any], request: Request, job: Job, at_once: int = 1) -> Result:
    """A call of `problem.successors` counts as an expansion."""
    name, is_informed = user_code.name_of(function), user_code.takes(function, 2)
    if not is_informed and not user_code.takes(function, 1):
        raise InputError(f"The search {name} must take a problem, or a problem and a heuristic.")
    recipe = instance.recipe(request.heuristic) if is_informed else NO_HEURISTIC
    problem, heuristic, generated = instance.problem(), recipe.make(job.within(request.memory_limit), False), 0
    estimate_of, has_floats = as_function(instance, heuristic), False
    growth = Growth(at_once * (request.memory_limit or min(instance.default_memory, memory_share(at_once))))

    def h(state: Any) -> Any:
        nonlocal has_floats
        value = estimate_of(state)
        has_floats = has_floats or (isinstance(value, float) and value < math.inf)
        return value

    def successors(state: Any) -> list[tuple[Any, Any, float]]:
        nonlocal generated
        if budget.expired() or growth.is_too_much():
            raise _LimitReached
        edges = list(problem.successors(state))
        budget.nodes, generated = budget.nodes + 1, generated + len(edges)
        return edges

    estimate, budget = h(problem.start), Budget(job, request.time_limit, 1, request.node_limit)
    ending: Status = "incomplete"
    actions, claims_proof = None, False
    try:
        with job.stage("Searching") as stage, enforced(budget, _LimitReached):
            stage.detail = budget.pace
            counted = Problem(problem.start, problem.is_goal, successors)
            answer = function(counted, h) if is_informed else function(counted)
            actions, claims_proof = _read(answer, name)
    except _LimitReached:
        job.check()
        ending = budget.limit_reached() if budget.expired() else "out-of-memory"
    except FewestError:
        raise
    except Exception as error:
        file = getattr(getattr(inspect.unwrap(function), "__code__", None), "co_filename", None)
        lines = [
            frame.line for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file and frame.line
        ]
        raise InputError(
            f"The search {name} raised {error!r}" + (f" in the line: {lines[-1]}" if lines else ".")
        ) from error
    seconds = budget.seconds()

    moves, path = (None, []) if actions is None else _replayed(instance, actions, name)
    costs = verdict.step_costs(instance, moves or [], path)
    length = None if moves is None or sum(costs) > instance.ceiling else total(costs)
    bound, evidence = instance.floor, ""
    if claims_proof and heuristic.admissible and length is not None:
        if recipe.on_trust:
            evidence = promises.refutation(instance, instance.domain, heuristic, promises.along(path, costs), job)
        bound = less_rounding(length) if has_floats else length
    result = verdict.conclude(
        instance,
        *((None, []) if length is None else (moves, path)),
        length,
        bound,
        ending,
        note=f"{name} found no solution." if length is None and ending == "incomplete" else "",
        method=name,
        heuristic=recipe.name,
        estimate=estimate,
        seconds=seconds,
        compiled=False,
        expanded=budget.nodes,
        generated=generated,
    )
    return promises.retracted(result, instance, evidence) if evidence else result


def _read(answer: Any, name: str) -> tuple[list[Any] | None, bool]:
    """The actions, and whether the search says that they are optimal."""
    if isinstance(answer, Iterator):
        items = []
        for item in answer:
            if not isinstance(item, Step):
                items.append(item)
            elif item.event == "goal":
                return _read(item.node, name)[0], item.proved
        return items or None, False
    if isinstance(answer, Node):
        return [node.action for node in answer.path()[1:]], False
    if isinstance(answer, PathResult):
        return (None if answer.length is None else list(answer.actions)), answer.status == "optimal"
    if answer is not None and not isinstance(answer, Iterable):
        raise InputError(f"The search {name} must return a list of actions, or None; not {answer!r}.")
    return None if answer is None else list(answer), False


def _replayed(instance: Instance, actions: list[Any], name: str) -> tuple[list[int], list[Array]]:
    with located(f"The search {name} must return a list of actions"):
        moves, path = instance.follow(actions)
    if not in_python(instance.domain).is_goal(path[-1]):
        raise InputError(f"The actions of the search {name} end in {instance.decode(path[-1])!r}, which is no goal.")
    return moves, path
