"""What a user gives as `heuristic=`, before there is a puzzle: a declared function, or one made from others.

resolving.py turns any of these into a Recipe for one puzzle.
"""

import functools
import importlib
import numbers
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from fewest.compiler import chance, closures, user_code
from fewest.core.costs import as_number
from fewest.core.errors import InputError
from fewest.core.words import quoted, split_outside_brackets
from fewest.runtime.jobs import Job
from fewest.search import combining
from fewest.search.estimates import Zero
from fewest.search.protocol import Heuristic

MOST_PARTS, MOST_BRACKETS, MOST_FACTOR = 8, 32, 10**6


class Recipe(NamedTuple):
    """A heuristic that has been named and checked, but whose tables are not built yet."""

    name: str
    make: Callable[[Job, bool], Heuristic]  # for the way to the goal; or if True, for the way from the start
    on_trust: bool = False  # Its promises are a user's word.


NO_HEURISTIC = Recipe("none", lambda job, backward: Zero())


class Composable:
    """Heuristics can be added with +, and scaled with *."""

    def __add__(self, other: Any) -> "Described":
        return total(self, other)

    def __radd__(self, other: Any) -> "Described":
        return total(self) if isinstance(other, int) and other == 0 else total(other, self)  # as Python's sum begins

    def __mul__(self, factor: float) -> "Described":
        return scaled(self, factor)

    __rmul__ = __mul__

    def __truediv__(self, divisor: float) -> "Described":
        return scaled(self, 1 / divisor if isinstance(divisor, numbers.Real) and divisor else divisor)

    def __gt__(self, other: Any) -> bool:
        raise InputError("Python's max cannot combine heuristics. Use heuristics.maximum(a, b).")

    __lt__ = __gt__

    def __repr__(self) -> str:
        return f"<heuristic {name_of(self)}>"


class Described(Composable, ABC):
    """A heuristic that is made from others, or from data, once the puzzle is known."""

    name: str
    default_method: ClassVar[str | None] = None  # in place of the puzzle's own
    takes_batches: ClassVar[bool] = False

    @abstractmethod
    def recipe(self, instance: Any, method: str) -> Recipe:
        """Raises InputError if it does not fit the instance."""

    def with_parts(self, change: Callable[[Any], Any]) -> "Described":
        """The same, made from other forms of its parts."""
        return self

    def __call__(self, *arguments: Any) -> Any:
        raise InputError(f"To call {self.name}, make it a function of a state: heuristics.function(it, on=puzzle).")


class AlsoForBoards(Described):
    """Without a puzzle, it stands for its form on boards, which can be called as `f(tiles, goal, width)`."""

    @functools.cached_property
    def _on_boards(self) -> Any:
        return tiles_package().heuristic(self)

    @property
    def admissible(self) -> bool:
        return bool(self._for_the_kernels().admissible)

    @property
    def consistent(self) -> bool:
        return bool(self._for_the_kernels().consistent)

    def __call__(self, *arguments: Any) -> Any:
        if len(arguments) != 3 or isinstance(self._on_boards, Described):
            return super().__call__(*arguments)
        return self._on_boards(*arguments)

    def _for_the_kernels(self) -> Any:
        if isinstance(self._on_boards, Described):
            raise AttributeError(f"What {self.name} promises depends on the puzzle. Ask lab.check_heuristic.")
        return self._on_boards


def tiles_package() -> Any:
    """`tiles` builds on the engine. So it is imported only here, for a call that names no puzzle and means boards."""
    return importlib.import_module("fewest.tiles")


@dataclass(frozen=True, repr=False)
class Declared(Composable):
    """A user's function, with what they promise of it."""

    function: Callable[..., Any]
    name: str
    admissible: bool = False
    consistent: bool = False
    seed: int | None = None

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)

    def for_compiled_code(self) -> Any:
        return closures.compiled(self.function)


@dataclass(frozen=True, repr=False)
class Combination(AlsoForBoards):
    name: str
    rule: str
    parts: tuple[Any, ...]
    setting: Any = None  # a sum's promise, a multiple's factor, or the seed

    def with_parts(self, change: Callable[[Any], Any]) -> Described:
        parts = tuple(map(change, self.parts))
        return Combination(self.name.replace(_names(self.parts), _names(parts)), self.rule, parts, self.setting)

    def recipe(self, instance: Any, method: str) -> Recipe:
        recipes = [instance.recipe(part, method) for part in self.parts]

        def make(job: Job, backward: bool) -> Heuristic:
            parts = [recipe.make(job, backward) for recipe in recipes]
            match self.rule:
                case "max":
                    return combining.greatest(parts)
                case "sum":
                    return combining.summed(parts, promised=self.setting)
                case "times":
                    return combining.Pair(combining.Plus(self.setting), parts[0], Zero())
            return combining.any_one(parts, self.setting)

        is_promised = self.rule == "sum" and self.setting
        return Recipe(self.name, make, is_promised or any(recipe.on_trust for recipe in recipes))


def heuristic(
    function: Callable[..., Any],
    *,
    admissible: bool = False,
    consistent: bool = False,
    name: str | None = None,
    seed: int | None = None,
) -> Declared:
    """A function as a heuristic, with your promises.

    Its solutions count as optimal only if you declare it `admissible` or `consistent`.

    Args:
        function: `f(state)`, or `f(state, target)` for the way from any state to any other. A bidirectional search also
            asks the second about the way from the start.
        admissible: Your promise that it never overestimates.
        consistent: Your promise that a move lowers it by at most the move's cost, and that it is 0 at the goal. That
            implies admissible.
        name: What results and plots call it.
        seed: If the function draws from `np.random` or `random`: its value for a state is then the same every time.

    Returns:
        The heuristic.

    Examples:
        >>> first_is_wrong = search.heuristic(lambda stack: int(stack[0] != 0), admissible=True)
        >>> search.solve(domains.pancake([3, 1, 0, 2]), heuristic=first_is_wrong, compiled=False).status
        'optimal'
    """
    if isinstance(function, type):
        raise InputError(f"Give an object of the class: {function.__name__}(), with brackets.")
    if not callable(function):
        raise InputError(f"A heuristic is a name, a function or an object of a Heuristic class, not {function!r}.")
    promises = bool(admissible or consistent), bool(consistent)
    checked_seed = None if seed is None else chance.check_seed(seed)
    return Declared(user_code.hashable(function), name or name_of(function), *promises, checked_seed)


def maximum(*heuristics: Any, name: str | None = None) -> Described:
    """The greatest of several heuristics. It is admissible if all are.

    Args:
        *heuristics: The parts: names, functions, or other heuristics.
        name: What results and plots call it.

    Returns:
        The heuristic.

    Examples:
        >>> tiles.estimate("8 6 7/2 5 4/3 0 1", heuristics.maximum("misplaced", "manhattan"))
        21
    """
    return Combination(name or f"max({_names(heuristics)})", "max", heuristics)


def total(*heuristics: Any, admissible: bool = False, name: str | None = None) -> Described:
    """The sum of several heuristics.

    It counts as admissible only where that is known: if its parts are, and no move is counted twice. That holds for
    pattern databases of different tiles, and for multiples that add up to at most 1. Otherwise, you may promise it.

    Args:
        *heuristics: The parts: names, functions, or other heuristics.
        admissible: Your promise that it never overestimates.
        name: What results and plots call it.

    Returns:
        The heuristic.
    """
    if admissible and len(heuristics) == 1:
        heuristics = (*heuristics, "none")
    return Combination(name or f"sum({_names(heuristics)})", "sum", heuristics, bool(admissible))


def scaled(heuristic: Any, factor: float, *, name: str | None = None) -> Described:
    """A heuristic times a positive number. Past 1, it is no longer admissible.

    Args:
        heuristic: A name, a function, or any other heuristic.
        factor: Above 0.
        name: What results and plots call it.

    Returns:
        The heuristic.
    """
    if isinstance(factor, bool) or not isinstance(factor, numbers.Real) or not 0 < float(factor) <= MOST_FACTOR:
        raise InputError(f"A heuristic's factor is a number above 0, and up to {MOST_FACTOR:,}, not {factor!r}.")
    return Combination(
        name or f"{float(factor):g}*{_names([heuristic])}", "times", (heuristic,), as_number(float(factor))
    )


def at_random(*heuristics: Any, seed: int = 0, name: str | None = None) -> Described:
    """For each state, one of several heuristics. The seed and the state fix which, so a search repeats.

    It is admissible if all are, but not consistent. Search with `bpmx=True` to gain from that.

    Args:
        *heuristics: The parts: names, functions, or other heuristics.
        seed: Fixes which part answers for which state.
        name: What results and plots call it.

    Returns:
        The heuristic.
    """
    return Combination(name or f"random({_names(heuristics)})", "random", heuristics, chance.check_seed(seed))


def parsed(text: str) -> Described | None:
    """'max(A,B)', 'sum(A,B)', 'random(A,B)' or '2*A'. None for any other name."""
    if text.strip().endswith(".npz"):
        raise InputError(f"{quoted(text)} is a file's name. heuristics.load gives the learned heuristic in it.")
    if text.count("(") != text.count(")") or text.count("(") + text.count("*") > MOST_BRACKETS:
        raise InputError(f"The brackets in the heuristic {quoted(text)} do not match.")
    if match := re.fullmatch(r"\s*(max|sum|random)\s*\((.+)\)\s*", text, re.IGNORECASE):
        parts = [part.strip() for part in split_outside_brackets(match[2])]
        combine: Any = {"max": maximum, "sum": total, "random": at_random}[match[1].lower()]
        return combine(*parts)  # type: ignore[no-any-return]
    if match := re.fullmatch(r"\s*(\d*\.?\d+)\s*\*(.+)", text):
        return scaled(match[2].strip(), float(match[1]))
    if match := re.fullmatch(r"(.+)\*\s*(\d*\.?\d+)\s*", text):
        return scaled(match[1].strip(), float(match[2]))
    return None


def is_auto(source: object) -> bool:
    return isinstance(source, str) and source.strip().lower() == "auto"


def name_of(source: Any) -> str:
    return source.strip() if isinstance(source, str) else str(getattr(source, "name", user_code.name_of(source)))


def _names(parts: Any) -> str:
    if not 1 <= len(parts) <= MOST_PARTS:
        raise InputError(f"A combination takes 1 to {MOST_PARTS} heuristics, not {len(parts)}.")
    for part in parts:
        if not (callable(part) or isinstance(part, str | Composable | Heuristic | dict) or hasattr(part, "name")):
            raise InputError(f"A part of a heuristic is a name, a function or another heuristic, not {part!r}.")
    return ",".join(map(name_of, parts))
