"""The errors that fewest raises on purpose, and checks for the options that every solver takes."""

import difflib
import math
import numbers
from collections.abc import Collection


class FewestError(Exception):
    """Base of all errors whose message is meant for the user."""


class InputError(FewestError, ValueError):
    """An input or option is wrong or ambiguous."""


class UnknownNameError(InputError):
    """`one_of` was given a `name` that is not among its `choices`."""

    name: object
    choices: list[str]


class TooLargeError(FewestError):
    """The work would not fit this machine, and was refused before it began."""


def missing_extra(what: str, extra: str) -> FewestError:
    return FewestError(f"{what} needs the extra {extra!r}. In a clone of fewest, run: pip install '.[{extra}]'")


def one_of(what: str, name: object, choices: Collection[str]) -> str:
    """`name` if it is among the choices."""
    if isinstance(name, str) and name in choices:
        return name
    close = difflib.get_close_matches(str(name), list(choices), n=1)
    guess = f" Did you mean {close[0]!r}?" if close else ""
    error = UnknownNameError(f"Unknown {what} {name!r}.{guess} Choose from: {', '.join(choices)}.")
    error.name, error.choices = name, list(choices)
    raise error


def whole_number(what: str, value: object, least: int = 0) -> int:
    """`value` as an int, if it is a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise InputError(f"{what} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def seconds_allowed(time_limit: object) -> float:
    """A time limit in seconds; infinite for None."""
    if time_limit is None:
        return math.inf
    if isinstance(time_limit, bool) or not isinstance(time_limit, numbers.Real) or not float(time_limit) > 0:
        raise InputError(f"The time limit must be a positive number of seconds, not {time_limit!r}.")
    return float(time_limit)


def bytes_allowed(memory_limit: object) -> int | None:
    """A memory limit in bytes, which may be written as 1e9."""
    return None if memory_limit is None else whole_number("The memory limit", _as_whole(memory_limit), 1)


def nodes_allowed(node_limit: object) -> float:
    """A limit on expansions, which may be written as 1e6; infinite for None."""
    return math.inf if node_limit is None else whole_number("The node limit", _as_whole(node_limit), 1)


def _as_whole(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def check_format(found: int, newest: int, what: object = "It") -> None:
    """Every stored format has a version."""
    if found > newest:
        raise InputError(f"{what} is from a newer version of fewest. Upgrade to use it.")
