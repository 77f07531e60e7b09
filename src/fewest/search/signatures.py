"""What a user's own search takes: `f(problem, h, h_back, option=...)`, of which all but the first may be left out."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from fewest.compiler import user_code
from fewest.core.errors import InputError, one_of

_BY_PLACE = (
    inspect.Parameter.POSITIONAL_ONLY,
    inspect.Parameter.POSITIONAL_OR_KEYWORD,
    inspect.Parameter.VAR_POSITIONAL,
)


def is_search(function: Any) -> bool:
    """Whether a function is a search, not a heuristic: its first parameter is called `problem`."""
    return inspect.isfunction(function) and next(iter(inspect.signature(function).parameters), "") == "problem"


def heuristics_taken(function: Callable[..., Any]) -> int:
    """0, 1 for `h`, or 2 for `h` and `h_back`. A second parameter with a default such as 10 is an option."""
    parameters = [one for one in inspect.signature(function).parameters.values() if one.kind in _BY_PLACE]
    if len(parameters) < 2:
        return int(user_code.takes(function, 2))
    default = parameters[1].default
    if not (default is None or default is inspect.Parameter.empty or callable(default)):
        return 0
    return 2 if len(parameters) > 2 and parameters[2].name == "h_back" else 1


def options_of(function: Callable[..., Any]) -> list[inspect.Parameter]:
    return list(inspect.signature(function).parameters.values())[1 + heuristics_taken(function) :]


def own_options(function: Callable[..., Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the given options that it has a parameter for."""
    options = options_of(function)
    for name in list(inspect.signature(function).parameters)[1 : 1 + heuristics_taken(function)]:
        if name in given:
            raise InputError(f"A search's second parameter is its heuristic. For an option, put `*, {name}`.")
    if any(one.kind == one.VAR_KEYWORD for one in options):
        return dict(given)
    return {one.name: given[one.name] for one in options if one.name in given}


def check(function: Callable[..., Any], options: Mapping[str, Any], others: list[str]) -> None:
    """`others` are the options that were given, and that nothing takes."""
    name, own = user_code.name_of(function), options_of(function)
    for option in others:
        if not own:
            raise InputError(f"The search {name} takes no option {option}. Give it a parameter of that name.")
        one_of(f"option of {name}", option, [one.name for one in own])
    try:
        inspect.signature(function).bind(*range(1 + heuristics_taken(function)), **options)
    except TypeError as error:
        raise InputError(
            f"The search {name} must take a problem, or a problem and a heuristic, and then its options: {error}."
        ) from None
