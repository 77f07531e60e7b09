"""From an answer to a verdict.

A function is tried on cases, smallest first, and the first that fails is shrunk for as long as it still fails. The
*usual mistakes* are wrong functions, each with its cause. A cause is named only if its function fails on the same cases
as the student's, in the same way. So a hint never answers a mistake that was not made.
"""

import ast
import contextlib
import inspect
import math
import numbers
import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from fewest.core.errors import FewestError
from fewest.core.picture import Picture
from fewest.course.guard import NEVER_ENDS, Fault, Guarded
from fewest.course.verdict import Verdict

Function = Callable[..., Any]
Shown = tuple[str, Picture | None]
ENOUGH_FAILURES, LEAST_AGREEMENT = 24, 0.85
NOT_TRIED = Verdict(False, "Not tried yet. Put your answer in place of the three dots.")


@dataclass(frozen=True)
class Program:
    """An exercise whose answer is a function. Any other is a function from the answer to what is wrong with it.

    cases     Smallest first.
    judge     Calls a function on a case, and says what is wrong, if anything.
    show      A case in words, and perhaps as a picture.
    mistakes  Causes, each with a function that has that mistake.
    smaller   The cases that are one step simpler than this one.
    lines     How many the function may run in one call.
    then      A last check, of the function as a whole.
    """

    cases: Callable[[], Iterable[Any]]
    judge: Callable[[Function, Any], str | None]
    show: Callable[[Any], Shown]
    mistakes: Sequence[tuple[str, Function]] = ()
    smaller: Callable[[Any], Iterable[Any]] = lambda case: ()
    lines: int = 30_000
    then: Callable[[Function], str | None] = lambda function: None

    def fault(self, function: Function, case: Any) -> str | None:
        try:
            return self.judge(Guarded(function, self.lines), case)
        except Fault as fault:
            return str(fault)


Exercise = Program | Callable[[Any], str | None]


def same_as(
    oracle: Function,
    cases: Callable[[], Iterable[tuple[Any, ...]]],
    mistakes: Sequence[tuple[str, Function]] = (),
    draw: Callable[..., Picture | None] = lambda *arguments: None,
    tidy: Callable[[Any], Any] = lambda value: value,
    **more: Any,
) -> Program:
    """For a function with one right value. A case is its arguments. `tidy` removes what may differ, such as order."""

    def judge(function: Function, arguments: tuple[Any, ...]) -> str | None:
        given, wanted = function(*arguments), oracle(*arguments)
        try:
            given = tidy(given)
        except (TypeError, ValueError):
            return f"It gives {brief(given)}, where something like {brief(wanted)} is wanted."
        return (
            None
            if is_equal(given, tidy(wanted))
            else f"It gives {brief(given)}, and should give {brief(tidy(wanted))}."
        )

    def show(arguments: tuple[Any, ...]) -> Shown:
        named = zip(inspect.signature(oracle).parameters, arguments, strict=True)
        return ", ".join(f"{name} = {brief(value)}" for name, value in named if not callable(value)), draw(*arguments)

    return Program(cases, judge, show, mistakes, **more)


def brief(value: Any) -> str:
    value = value.tolist() if hasattr(value, "tolist") else value
    text = f"{value:.6g}" if isinstance(value, float) else repr(value)
    return text if len(text) <= 240 else text[:240] + "…"


def is_equal(given: Any, wanted: Any) -> bool:
    """A list may stand for a tuple, and decimals may differ by a rounding error."""
    given = given.tolist() if hasattr(given, "tolist") else given
    if isinstance(wanted, list | tuple):
        return isinstance(given, list | tuple) and len(given) == len(wanted) and all(map(is_equal, given, wanted))
    if isinstance(wanted, float) and isinstance(given, numbers.Real):
        return math.isclose(given, wanted, rel_tol=1e-6, abs_tol=1e-9)
    return bool(given == wanted)


def unless(is_right: object, fault: str) -> str | None:
    return None if is_right else fault


def whole(answer: Any) -> int:
    if isinstance(answer, bool) or not isinstance(answer, numbers.Real) or not float(answer).is_integer():
        raise Fault(f"The answer is a whole number, not {brief(answer)}.")
    return int(float(answer))


def verdict_on(answer: Any, exercise: Exercise) -> Verdict:
    if answer is ... or _has_gap(answer):
        return NOT_TRIED
    try:
        if isinstance(exercise, Program):
            return _verdict_on_function(answer, exercise)
        fault = exercise(answer)
    except NotImplementedError:
        return NOT_TRIED
    except (Fault, FewestError) as error:
        fault = str(error)
    except Exception as error:  # The answer may be anything at all.
        fault = f"The answer does not have the form that is asked for: {type(error).__name__}: {error}"
    return Verdict(False, f"Not yet. {fault}") if fault else Verdict(True, "Right.")


def _verdict_on_function(function: Any, program: Program) -> Verdict:
    if not callable(function):
        return Verdict(False, f"Not yet. Give the function itself, without calling it. This is {brief(function)}.")
    tried, failures = list[tuple[Any, str | None]](), 0
    for case in program.cases():
        tried.append((case, fault := program.fault(function, case)))
        failures += 4 if fault == NEVER_ENDS else bool(fault)  # Those are slow to find.
        if failures >= ENOUGH_FAILURES:
            break
    if not failures:
        fault = program.then(function)
        return Verdict(False, f"Not yet. {fault}") if fault else Verdict(True, "Right.")

    case, fault = next(trial for trial in tried if trial[1])
    while simpler := next(((c, f) for c in program.smaller(case) if (f := program.fault(function, c))), None):
        case, fault = simpler
    with contextlib.suppress(Fault):
        program.judge(guarded := Guarded(function, program.lines), case)
    words, picture = program.show(case)
    text = f"Not yet. The smallest failure found: {words}.\n{fault}"
    return Verdict(False, text, picture, guarded.arguments, _cause(program, [(case, fault), *tried]))


def _cause(program: Program, tried: list[tuple[Any, str | None]]) -> str:
    def agreement(mistake: Function) -> float:
        if program.fault(mistake, tried[0][0]) != tried[0][1]:
            return 0
        faults = [(program.fault(mistake, case), fault) for case, fault in tried]
        telling = [its == theirs for its, theirs in faults if its or theirs]
        return sum(telling) / len(telling)

    scored = [(agreement(mistake), cause) for cause, mistake in program.mistakes]
    best = max([LEAST_AGREEMENT, *(share for share, _ in scored)])
    return " Or: ".join(dict.fromkeys(cause for share, cause in scored if share == best))


def _has_gap(answer: Any) -> bool:
    """Whether three dots are left in a function's source, other than as an index."""
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(answer))) if inspect.isfunction(answer) else None
    except (OSError, SyntaxError):
        return False
    nodes = list(ast.walk(tree)) if tree else []
    indices = {id(part) for node in nodes if isinstance(node, ast.Subscript) for part in ast.walk(node.slice)}
    return any(isinstance(node, ast.Constant) and node.value is ... and id(node) not in indices for node in nodes)
