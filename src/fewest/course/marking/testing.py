"""What the assignments' tests share: how they call an answer, how they fail, and the A* that counts expansions."""

import contextlib
import heapq
import io
import itertools
import math
import numbers
import sys
import textwrap
import traceback
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from fewest.course.checking import Function, brief
from fewest.course.guard import Fault, Guarded
from fewest.course.marking import rule, withholding
from fewest.textbook import Problem

FEEDBACK_COLUMNS = 100  # The feedback page cuts a longer line off.


class Failed(AssertionError):
    """A test failed. The message says on what, and how."""

    def _render_traceback_(self) -> list[str]:
        """What Jupyter shows. The test's own frames would tell a student nothing."""
        lines = f"This test failed. {self}".split("\n")
        return ["\n".join(textwrap.fill(line, FEEDBACK_COLUMNS, subsequent_indent="    ") for line in lines)]


class _Nowhere(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


@contextlib.contextmanager
def a_test() -> Iterator[None]:
    """Enforces the rule. What the answer prints is dropped, as it is called thousands of times."""
    try:
        with contextlib.redirect_stdout(_Nowhere()), contextlib.redirect_stderr(_Nowhere()), rule.enforced():
            yield
    except rule.Broken as broken:
        raise Failed(str(broken)) from None
    except Failed as failed:
        if not withholding.called:
            raise
        names = ", ".join(list(withholding.called)[:3])
        raise Failed(
            f"{failed}\nYour notebook calls {names}, which gives no result during marking. "
            "That matters only if this answer is built on it."
        ) from None


@contextlib.contextmanager
def trying(case: str | Callable[[], str]) -> Iterator[None]:
    """Whatever goes wrong inside is a failure on this case."""
    try:
        yield
    except (Failed, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        raise Failed(f"{case() if callable(case) else case}:\n{_in_words(error)}") from None


def require(is_right: object, fault: str) -> None:
    if not is_right:
        raise Fault(fault)


def guarded(function: Function, lines: int) -> Function:
    """For small cases. It is stopped if it does not end, and its calls are watched."""
    require(callable(function), f"A function is wanted, and this is {brief(function)}.")
    return Guarded(rule.watched(function), lines)


def check_calls(h: Function, name: str, states: Sequence[Any]) -> None:
    """Watches a heuristic at work. Not on the first state, for which it may have to build its tables."""
    for number, state in enumerate(states):
        with trying(f"{name}({state})"):
            estimate_of(rule.watched(h) if number else h, state)


def estimate_of(h: Function, state: Any) -> float:
    """As Python's own number. NumPy's narrow ones would wrap round in g + h."""
    value = h(state)
    value = value.item() if hasattr(value, "item") else value
    if not isinstance(value, numbers.Real) or math.isnan(value):
        raise Fault(f"An estimate is a number. For {brief(state)} it gives {brief(value)}.")
    return float(value)


def out_of_range(given: float, distance: int) -> Fault:
    why = "An estimate is never negative" if given < 0 else f"That is too high, as the true distance is {distance}"
    return Fault(f"It gives {given:g}. {why}.")


class Run(NamedTuple):
    cost: float | None  # infinite if there is no path, and None if the search was stopped
    expanded: int


def a_star(problem: Problem[Any], h: Function, most: float) -> Run:
    """It stops after `most` expansions. Ties go to the lesser h and then to the newer node, as in `search.solve`."""
    arrival, expanded = itertools.count(), 0
    frontier: list[tuple[float, float, int, float, Any]] = [(0, 0, 0, 0, problem.start)]
    best: dict[Hashable, float] = {problem.start: 0}
    while frontier:
        *_, g, state = heapq.heappop(frontier)
        if g > best[state]:
            continue
        if problem.is_goal(state):
            return Run(g, expanded)
        expanded += 1
        if expanded > most:
            return Run(None, expanded)
        for _, child, cost in problem.successors(state):
            if g + cost < best.get(child, math.inf):
                best[child], left = g + cost, estimate_of(h, child)
                heapq.heappush(frontier, (g + cost + left, left, -next(arrival), g + cost, child))
    return Run(math.inf, expanded)


def _in_words(error: BaseException) -> str:
    if isinstance(error, Fault):
        return str(error)
    if type(error).__name__ == "StdinNotImplementedError":
        return "It calls input(), and nobody is there to answer."
    if isinstance(error, NotImplementedError):
        return "It raises NotImplementedError. Put your code in place of that line."
    if isinstance(error, SystemExit):
        return "It calls exit(). Return the answer instead."
    if isinstance(error, RecursionError):
        return f"It recurses more than {sys.getrecursionlimit()} calls deep."
    own = [
        summary.line
        for (frame, _), summary in zip(
            traceback.walk_tb(error.__traceback__), traceback.extract_tb(error.__traceback__), strict=False
        )
        if frame.f_globals.get("__name__") == "__main__"
    ]
    if not own:
        return f"What it gives does not have the form that is asked for. {type(error).__name__}: {error}"
    return f"It raises {type(error).__name__}: {error}" + (f"\nin the line: {own[-1]}" if own[-1] else "")
