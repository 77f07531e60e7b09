"""A user's search compiled by Numba, together with the domain and the heuristic."""

import inspect
import math
import types
import warnings
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.extending import overload

from fewest.compiler import closures, inlining, marks, stoppable, user_code
from fewest.compiler.compilable import call_compiled
from fewest.compiler.intrinsics import at
from fewest.compiler.jit import COMPILER_IS_OFF, USERS, Array
from fewest.compiler.references import free_spare_list
from fewest.core.costs import as_number
from fewest.core.words import located
from fewest.search import guards, signatures
from fewest.search.estimates import Zero, ready
from fewest.search.instance import Instance
from fewest.search.own_search.attempt import Attempt, Task, check_counter
from fewest.search.own_search.kernel_problem import Searched, Side, problem_of, turned
from fewest.search.own_search.tokens import NeedsPython, Token, bare, put_token, unwrapped
from fewest.search.storage.log import Log
from fewest.search.storage.records import row_bytes

MOST_STATE_BYTES = 1024  # A state is passed by value.
ANSWER_WORDS = 1 << 22
NO_ANSWER, ACTIONS, STATES = range(3)

_CODE = (types.FunctionType, types.CodeType)
_entries: dict[Hashable, Any] = {}
_refused = set[Any]()


def may_compile(task: Task) -> bool:
    """The textbook's searches, and generators that yield its steps, work on Python's objects."""
    function, instance = task.function, task.instance
    is_plain = inspect.isfunction(function) and not inspect.isgeneratorfunction(function)
    if (
        not is_plain
        or task.request.compiled is False
        or any(map(_is_the_textbooks, closures.everything_read(function)))
    ):
        return False
    return instance.compiles and not COMPILER_IS_OFF and row_bytes(instance.start) <= MOST_STATE_BYTES


def _is_the_textbooks(value: object) -> bool:
    return callable(value) and str(getattr(value, "__module__", "")).startswith("fewest.textbook")


class Kernel(NamedTuple):
    task: Task
    searched: Searched
    counters: list[str]
    answer: Array
    call: Callable[[bool], tuple[int, int]]  # With True it searches, and gives the answer's kind and its length.

    def run(self) -> Attempt | None:
        """None if it fails. Python then gives the answer, or says what is wrong."""
        task, kind, length = self.task, NO_ANSWER, 0
        attempt = Attempt(task, self.searched.log, compiled=True)
        attempt.tally.pause_at = min(task.request.node_limit, 2**62)
        try:
            with task.job.stage("Searching") as stage, stoppable.watched_by(attempt.should_stop):
                stage.detail = attempt.budget.pace
                kind, length = self.call(True)
        except stoppable.Stopped:
            attempt.stop()
        except MemoryError:
            attempt.stopped_by = "out-of-memory"
        except Exception as error:
            user_code.failure()
            reason = str(error) if isinstance(error, NeedsPython) else f"its compiled form raised {error!r}."
            user_code.log.warning("%s starts again as plain Python, which is far slower: %s", task.name, reason)
            return None
        finally:
            attempt.end()
            self.call(False)  # to free the last list
        for index in np.flatnonzero(self.searched.is_counted):
            check_counter(self.counters[index])
            attempt.counters[self.counters[index]] = as_number(self.searched.amounts[index])
        attempt.moves = None if kind == NO_ANSWER else self._moves(kind, length)
        return attempt

    def _moves(self, kind: int, length: int) -> list[int]:
        if kind == ACTIONS:
            return self.answer[:length, 0].tolist()  # type: ignore[no-any-return]
        start = self.task.instance.start
        with located(f"The search {self.task.name}"):
            return self.task.instance.moves_along(list(self.answer[:length].view(start.dtype)[:, : start.size]))


def prepared(task: Task) -> Kernel | None:
    """None if Numba cannot compile it."""
    key: Any = None
    try:
        with (
            task.job.stage(f"Compiling {task.name}", detail=inlining.latest),
            warnings.catch_warnings(action="ignore", category=numba.NumbaWarning),
        ):
            caller, given = _caller(task)
            entry = _entry_for(caller)
            if (key := (entry, type(task.instance.domain), task.recipe.name, tuple(map(type, given)))) in _refused:
                return None
            counters = sorted(_texts_in(caller))
            searched = _searched(task, counters)
            answer = np.empty((ANSWER_WORDS // len(searched.width), len(searched.width)), np.int64)
            call_compiled(entry, searched, given, answer, False)
    except Exception as error:  # Numba's front end raises many kinds.
        _refused.add(key)
        user_code.warn_of_plain_python(task.name, error)
        return None
    return Kernel(task, searched, counters, answer, lambda runs: call_compiled(entry, searched, given, answer, runs)[0])


def _searched(task: Task, counters: list[str]) -> Searched:
    instance = task.instance
    goes_back = task.heuristics_taken == 2 or "reversed" in closures.names_read(task.function)
    ends = [instance, instance.turned_round()] if goes_back and instance.reversed_domain() else [instance]
    sides = [
        Side(guards.in_kernel(end.domain, end.start), ready(heuristic, end.start, 2), end.start, end.goal)
        for end, heuristic in zip(ends, [*task.heuristics, Zero()], strict=False)
    ]
    return Searched(
        sides,
        Log(instance.domain, math.inf),
        counters,
        has_goal=instance.goal is not None,
        is_sorted=instance.sorts_as_stored(),
        has_plain_moves=type(instance).move_name is Instance.move_name,
        has_whole_costs=instance.domain.whole_costs,
        has_whole_estimates=all(heuristic.whole for heuristic in task.heuristics),
        skips_way_back=task.skips_way_back,
    )


def _caller(task: Task) -> tuple[Any, tuple[Any, ...]]:
    """A function of (problem, h, h_back, given), and `given`: the options that are numbers. Others are compiled in."""
    function: Any = task.function
    names, given, read = ["problem", "h", "h_back"][: 1 + task.heuristics_taken], list[Any](), dict[str, Any]()
    for option in signatures.options_of(function):
        if option.kind in (option.VAR_POSITIONAL, option.VAR_KEYWORD):
            raise TypeError("It takes *args or **kwargs. Name each option")
        value = task.request.options.get(option.name, option.default)
        if isinstance(value, int | float | np.number | np.ndarray):
            names.append(f"given[{len(given)}]")
            given.append(value)
        else:
            names.append(f"option{len(read)}")
            read[names[-1]] = value
    if function.__code__.co_argcount + function.__code__.co_kwonlyargcount != len(names):
        raise TypeError("It has a decorator")
    code = function.__code__.replace(co_argcount=len(names), co_kwonlyargcount=0)
    read["search"] = types.FunctionType(code, function.__globals__, function.__name__, None, function.__closure__)
    caller = eval(
        f"lambda problem, h, h_back, given: search({', '.join(names)})", read | {"__name__": function.__module__}
    )
    return caller, tuple(given)


def _texts_in(function: Any) -> set[str]:
    """Any of them may name a counter."""
    values = list(closures.everything_read(function))
    for value in values:
        values += getattr(getattr(value, "__code__", value), "co_consts", ()) if isinstance(value, _CODE) else ()
    return {value for value in values if isinstance(value, str) and len(value) < 100}


def _entry_for(caller: Any) -> Any:
    """The kernel that calls it, and writes down its answer."""
    mark = marks.mark_of(caller)
    key = mark or closures.snapshot(caller)
    if key not in _entries or not _entries[key].is_current():  # An older one may hold an array that has changed since.
        search = stoppable.compiled(caller)

        @numba.njit(_nrt=True, **closures.INNER | inlining.OF_A_GO_BETWEEN)  # type: ignore[untyped-decorator]
        def answered(problem: Any, given: Any, answer: Array, runs: bool) -> Any:
            free_spare_list(problem._spare())
            if not runs:
                return NO_ANSWER, 0
            return _written(search(problem, problem.estimate, turned(problem).estimate, given), answer)

        def own_search(searched: Searched, given: Any, answer: Array, runs: bool) -> Any:
            return answered(problem_of(searched), given, answer, runs)

        vars(own_search).update(
            users_mark=USERS + marks.name_for(mark), is_current=lambda: marks.mark_of(caller) == mark
        )
        _entries[key] = own_search
    return _entries[key]


def _written(items: Any, answer: Array) -> tuple[int, int]:
    """Only for compiled code."""
    raise NotImplementedError


@overload(_written, strict=False, jit_options={"_nrt": True})  # type: ignore[untyped-decorator]
def _writer(items: Any, answer: Any) -> Any:
    if isinstance(items, numba.types.NoneType):
        return lambda items, answer: (np.int64(NO_ANSWER), np.int64(0))
    item = bare(getattr(bare(items), "dtype", None))
    if not isinstance(bare(items), numba.types.List) or not (isinstance(item, Token) or item == numba.int64):
        raise numba.TypingError("It must return a list of actions, a list of states, or None")
    kind = STATES if getattr(item, "role", "") == "state" else ACTIONS

    def write(items: Any, answer: Array) -> tuple[Any, Any]:
        if items is None:
            return np.int64(NO_ANSWER), np.int64(0)
        listed = unwrapped(items)
        if len(listed) > len(answer):
            raise NeedsPython("its solution is too long.")
        for index in range(len(listed)):
            put_token(listed[index], at(answer, index * answer.shape[1]))
        return np.int64(kind), np.int64(len(listed))

    return write
