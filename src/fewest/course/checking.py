"""From an answer to a verdict.

A function is tried on cases, smallest first, and the first that fails is shrunk for as long as it still fails. The
*usual mistakes* are wrong functions, each with its cause. A cause is named only if its function fails on the same cases
as the student's, in the same way. So a hint never answers a mistake that was not made.
"""

import ast
import functools
import inspect
import math
import numbers
import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from fewest.core.errors import FewestError
from fewest.core.picture import Picture
from fewest.course.guard import NEVER_ENDS, Fault, Guarded
from fewest.course.verdict import Verdict

Function = Callable[..., Any]
Shown = tuple[str, Picture | None]
ENOUGH_FAILURES, LEAST_AGREEMENT, MOST_SHRINKS, SPREAD = 24, 0.85, 100, 40
RIGHT = Verdict(True, "Right.")
NOT_TRIED = Verdict(False, "Not tried yet. Put your answer in place of the three dots.")


class Trial(NamedTuple):
    case: Any
    arguments: tuple[Any, ...]
    fault: str | None = None
    remark: str | None = None

    def is_like(self, other: "Trial") -> bool:
        """Findings of one kind begin with the same two words."""
        own, others = ((trial.fault or trial.remark or "").split()[:2] for trial in (self, other))
        return own == others and bool(self.fault) == bool(other.fault)


class Remark(str):
    """What a judge says of a function that is right, but could be better."""


class FailsOn(Exception):
    """A last check has found a case that the judge will refuse."""


@dataclass(frozen=True)
class Program:
    """An exercise whose answer is a function. Any other is a function from the answer to what is wrong with it.

    cases      Smallest first.
    judge      Calls a function on a case, and says what is wrong, if anything. It may also make a Remark.
    show       A case in words, and perhaps as a picture.
    mistakes   Causes, each with a function that has that mistake.
    smaller    The cases that are one step simpler than this one.
    blame      The cause, if the simplest case that fails tells it alone, with its fault.
    lines      How many the function may run in one call.
    may_yield  Whether an iterator may stand for a list. The lesson's later cells decide that.
    then       A last check, of the function as a whole.
    """

    cases: Callable[[], Iterable[Any]]
    judge: Callable[[Function, Any], str | None]
    show: Callable[[Any], Shown]
    mistakes: Sequence[tuple[str, Function]] = ()
    smaller: Callable[[Any], Iterable[Any]] = lambda case: ()
    blame: Callable[[Any, str], str] = lambda case, fault: ""
    lines: int = 50_000
    may_yield: bool = False
    then: Callable[[Function], str | None] = lambda function: None

    def trial(self, function: Function, case: Any) -> Trial:
        guarded = Guarded(function, self.lines)
        try:
            finding = self.judge(guarded, case)
        except Fault as fault:
            finding = str(fault)
        except (TypeError, ValueError, LookupError, ArithmeticError):  # It may give anything at all.
            finding = f"It gives {brief(guarded.answer)}, which does not have the form that is asked for."
        if guarded.gave_iterator and not self.may_yield and (not finding or isinstance(finding, Remark)):
            finding = "It gives an iterator, which can be read only once. Put list() round it."
        if isinstance(finding, Remark):
            return Trial(case, guarded.arguments, remark=finding)
        return Trial(case, guarded.arguments, fault=finding)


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
        except (TypeError, ValueError, LookupError):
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
    text = f"{value:.8g}" if isinstance(value, float) else repr(value)
    return text if len(text) <= 240 else text[:240] + "…"


def is_equal(given: Any, wanted: Any) -> bool:
    """A list may stand for a tuple, and decimals may differ by a rounding error."""
    given = given.tolist() if hasattr(given, "tolist") else given
    if isinstance(wanted, list | tuple):
        return isinstance(given, list | tuple) and len(given) == len(wanted) and all(map(is_equal, given, wanted))
    if isinstance(wanted, float) and isinstance(given, numbers.Real):
        return math.isclose(given, wanted, rel_tol=1e-6, abs_tol=1e-9)
    return bool(given == wanted)


def as_state(value: Any) -> tuple[Any, ...]:
    if not isinstance(value, tuple):
        raise Fault(f"It gives {brief(value)} as a state. A state is a tuple, so that a search can put it in a set.")
    return value


def unless(is_right: object, fault: str) -> str | None:
    return None if is_right else fault


def whole(answer: Any) -> int:
    if isinstance(answer, bool) or not isinstance(answer, numbers.Real) or not float(answer).is_integer():
        raise Fault(f"The answer is a whole number, not {brief(answer)}.")
    return int(float(answer))


def verdict_on(answer: Any, exercise: Exercise, name: str) -> Verdict:
    if answer is ... or _has_gap(answer):
        return NOT_TRIED
    try:
        if isinstance(exercise, Program):
            return _verdict_on_function(answer, exercise, name)
        fault = exercise(answer)
    except NotImplementedError:
        return NOT_TRIED
    except (Fault, FewestError) as error:
        fault = str(error)
    except Exception as error:  # The answer may be anything at all.
        fault = f"The answer does not have the form that is asked for: {type(error).__name__}: {error}"
    return Verdict(False, f"Not yet. {fault}") if fault else RIGHT


def _verdict_on_function(function: Any, program: Program, name: str) -> Verdict:
    if not callable(function):
        return Verdict(False, f"Not yet. Give the function itself, without calling it. This is {brief(function)}.")
    tried, failures = list[Trial](), 0
    for case in program.cases():
        tried.append(trial := program.trial(function, case))
        failures += 4 if trial.fault == NEVER_ENDS else bool(trial.fault)  # Those are slow to find.
        if failures >= ENOUGH_FAILURES:
            break
    try:
        if not failures and (fault := program.then(function)):
            return Verdict(False, f"Not yet. {fault}")
    except FailsOn as found:
        tried.append(program.trial(function, found.args[0]))
        if not tried[-1].fault:
            return Verdict(False, f"Not yet. It does not always give the same for {program.show(found.args[0])[0]}.")

    if failed := next((trial for trial in tried if trial.fault), None):
        failed = _shrunk(function, program, failed)
        words, picture = program.show(failed.case)
        text = f"Not yet. The smallest failure found: {words}.\n{failed.fault}"
        cause = program.blame(failed.case, failed.fault or "") or _cause(function, program, [failed, *tried])
        return Verdict(False, text, picture, failed.arguments, cause, _to_repeat(function, name))
    if noted := next((trial for trial in tried if trial.remark), None):
        noted = _shrunk(function, program, noted)
        words, picture = program.show(noted.case)
        return Verdict(True, f"Right. It could be better, as on {words}.\n{noted.remark}", picture, noted.arguments)
    return RIGHT


def _shrunk(function: Function, program: Program, trial: Trial) -> Trial:
    for _ in range(MOST_SHRINKS):
        trials = (program.trial(function, case) for case in program.smaller(trial.case))
        if not (simpler := next(filter(trial.is_like, trials), None)):
            break
        trial = simpler
    return trial


def _cause(function: Function, program: Program, tried: list[Trial]) -> str:
    """Many mistakes look alike on the smallest cases. So one that fits those must also fit a spread of the others."""

    @functools.cache
    def spread() -> list[Trial]:
        cases = list(program.cases())
        return [program.trial(function, case) for case in cases[:: len(cases) // SPREAD + 1]]

    def share(mistake: Function, trials: list[Trial]) -> float:
        faults = [(program.trial(mistake, trial.case).fault, trial.fault) for trial in trials]
        telling = [its == theirs for its, theirs in faults if its or theirs]
        return sum(telling) / len(telling)

    def agreement(mistake: Function) -> float:
        fits = share(mistake, tried[:1]) and share(mistake, tried) >= LEAST_AGREEMENT
        return share(mistake, [*tried, *spread()]) if fits else 0

    scored = [(agreement(mistake), cause) for cause, mistake in program.mistakes]
    best = max([LEAST_AGREEMENT, *(score for score, _ in scored)])
    return " Or: ".join(dict.fromkeys(cause for score, cause in scored if score == best))


def _to_repeat(function: Function, exercise: str) -> str:
    name = getattr(function, "__name__", "")
    name = name if name.isidentifier() else "your_function"
    return f'verdict = lab.exercise("{exercise}", {name}); {name}(*verdict.arguments)'


def _has_gap(answer: Any) -> bool:
    """Whether three dots are left in a function's source, other than as an index."""
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(answer))) if inspect.isfunction(answer) else None
    except (OSError, SyntaxError):
        return False
    nodes = list(ast.walk(tree)) if tree else []
    indices = {id(part) for node in nodes if isinstance(node, ast.Subscript) for part in ast.walk(node.slice)}
    return any(isinstance(node, ast.Constant) and node.value is ... and id(node) not in indices for node in nodes)
