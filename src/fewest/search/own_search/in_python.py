"""A user's search as plain Python, on the states and actions that results show."""

import functools
import inspect
import math
import traceback
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from fewest.core.costs import as_number, is_number
from fewest.core.errors import FewestError, InputError
from fewest.core.words import located
from fewest.runtime.jobs import enforced
from fewest.search import guards
from fewest.search.instance import Instance
from fewest.search.own_search.attempt import Attempt, Task, check_counter
from fewest.search.protocol import Heuristic
from fewest.search.storage.plain import PlainLog, widened
from fewest.textbook import Node, PathResult, Problem, Step


class _LimitReached(BaseException):
    """Unwinds the user's function."""


class Counted(Problem[Any]):
    """A problem that counts what is asked of it, and stops the search at a limit."""

    _plain: Problem[Any]
    _task: Task
    _attempt: Attempt
    edges: Callable[[Any], list[tuple[Any, Any, Any]]]  # not counted

    def __init__(self, plain: Problem[Any], task: Task, attempt: Attempt) -> None:
        super().__init__(plain.start, plain.is_goal, self._successors, plain.goal, plain.predecessors)
        vars(self).update(_plain=plain, _task=task, _attempt=attempt)
        vars(self)["edges"] = functools.lru_cache(maxsize=64)(self._listed)

    @property
    def generated(self) -> int:
        return int(self._attempt.tally.generated)

    def _listed(self, state: Any) -> list[tuple[Any, Any, Any]]:
        return list(self._plain.successors(state))

    def _expand(self, edges: list[tuple[Any, Any, Any]], parent: Any) -> list[tuple[Any, Any, Any]]:
        attempt = self._attempt
        if attempt.should_stop() or attempt.tally.expanded >= attempt.budget.node_limit:
            raise _LimitReached
        attempt.tally.expanded += 1
        return edges if parent is None else [edge for edge in edges if edge[1] != parent]

    def _successors(self, state: Any, parent: Any = None) -> list[tuple[Any, Any, Any]]:
        edges = self._expand(self._listed(state), parent)
        has_way_back = self._task.skips_way_back and parent is None and state != self.start
        self._attempt.tally.generated += len(edges) - 1 if has_way_back and edges else len(edges)
        return edges

    def actions(self, state: Any, parent: Any = None) -> list[Any]:
        return [edge[0] for edge in self._expand(self.edges(state), parent)]

    def child(self, state: Any, action: Any) -> tuple[Any, Any]:
        self._attempt.tally.generated += 1
        return Problem(self.start, self.is_goal, self.edges).child(state, action)

    def reversed(self) -> "Counted":
        return Counted(self._plain.reversed(), self._task, self._attempt)

    def prove(self, bound: float) -> None:
        if not is_number(number := as_number(bound)):
            raise InputError(f"problem.prove takes a number, not {bound!r:.80}.")
        self._attempt.log.raise_bound(number)

    def count(self, name: str, amount: float = 1) -> None:
        if name not in (counters := self._attempt.counters):
            check_counter(name)
        counters[name] = as_number(counters.get(name, 0) + amount)


def run(task: Task, most_seconds: float = math.inf) -> Attempt:
    instance = task.instance
    attempt = Attempt(task, PlainLog(instance.domain, math.inf), False, most_seconds)
    problem = Counted(instance.problem(), task, attempt)
    sides = [instance, instance.turned_round()] if task.heuristics_taken == 2 else [instance][: task.heuristics_taken]
    estimates = [_as_function(side, made, attempt) for side, made in zip(sides, task.heuristics, strict=False)]
    actions = None
    try:
        with task.job.stage("Searching") as stage, enforced(attempt.budget, _LimitReached):
            stage.detail = attempt.budget.pace
            actions, attempt.is_proved = _read(task.function(problem, *estimates, **task.request.options), task.name)
    except _LimitReached:
        attempt.stop()
    except FewestError:
        raise
    except Exception as error:
        raise InputError(f"The search {task.name} raised {error!r}{_place_of(error, task.function)}") from error
    attempt.end()
    attempt.moves = None if actions is None else _moves_of(actions, problem, task)
    return attempt


def _as_function(instance: Instance, heuristic: Heuristic, attempt: Attempt) -> Callable[[Any], Any]:
    domain, plain = guards.in_python(instance.domain), heuristic.plain()

    def h(state: Any) -> Any:
        value = as_number(plain.estimate(domain, widened(instance.encode(state))))
        attempt.has_floats = attempt.has_floats or (isinstance(value, float) and value < math.inf)
        return value

    return h


def _place_of(error: Exception, function: Callable[..., Any]) -> str:
    file = getattr(getattr(inspect.unwrap(function), "__code__", None), "co_filename", None)
    lines = [frame.line for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file and frame.line]
    return f" in the line: {lines[-1]}" if lines else "."


def _read(answer: Any, name: str) -> tuple[list[Any] | None, bool]:
    """The actions or states, and whether the search says that they are optimal."""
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


def _moves_of(items: list[Any], problem: Problem[Any], task: Task) -> list[int]:
    """A list with the start at one end is of states, unless it also reaches the goal as a list of actions."""
    instance = task.instance
    are_states = any(type(end) is type(problem.start) and end == problem.start for end in items[:1] + items[-1:])
    try:
        with located(f"The search {task.name} must return a list of actions"):
            moves, path = instance.follow(items)
        if not are_states or problem.is_goal(instance.decode(path[-1])):
            return moves
    except InputError:
        if not are_states:
            raise
    with located(f"The search {task.name}"):
        return instance.moves_along([instance.encode(state) for state in items])
