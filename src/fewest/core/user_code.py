"""Compiling functions that users write in a notebook cell."""

import pickle
import re
import types
from collections.abc import Callable, Hashable
from typing import Any

import numba
import xxhash


def compiled(function: Callable[..., Any], callers: tuple[object, ...] = ()) -> Any:
    """The function under Numba, with bounds checked, and likewise the plain functions that it calls.

    Numba compiles at the first call, and raises then if it cannot.
    """
    function = getattr(function, "py_func", function)
    if not isinstance(function, types.FunctionType):
        raise TypeError("it is not a plain function")
    if function in callers:
        raise TypeError("it is recursive")

    def convert(value: object) -> object:
        own = isinstance(value, types.FunctionType) and value.__module__ == function.__module__
        return compiled(value, (*callers, function)) if own else value  # type: ignore[arg-type]

    names = function.__globals__ | {name: convert(value) for name, value in _globals_read(function).items()}
    cells = tuple(types.CellType(convert(cell.cell_contents)) for cell in function.__closure__ or ())
    copy = types.FunctionType(function.__code__, names, function.__name__, function.__defaults__, cells)
    return numba.njit(boundscheck=True)(copy)


def surroundings(value: object, callers: tuple[object, ...] = ()) -> Hashable:
    """A fingerprint of all that a function reads from outside itself."""
    value = getattr(value, "py_func", value)
    if isinstance(value, types.FunctionType):
        if value in callers or (callers and value.__module__ != callers[0].__module__):
            return value
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        read = [*_globals_read(value).values(), *cells, *(value.__defaults__ or ())]
        return value.__code__, tuple(surroundings(part, (*callers, value)) for part in read)
    if isinstance(value, int | float | str | tuple) or hasattr(value, "dtype"):  # what Numba can freeze
        try:
            return xxhash.xxh3_64_intdigest(pickle.dumps(value))
        except (pickle.PicklingError, TypeError, AttributeError):
            pass
    return id(value)


def reason(error: Exception) -> str:
    """The line of a compiler's error that says most."""
    lines = [line.strip() for line in re.sub(r"\x1b\[\d+m", "", str(error)).splitlines()]
    return next((line for line in lines if line and not line.startswith("Failed in")), type(error).__name__)[:200]


def _globals_read(function: types.FunctionType) -> dict[str, object]:
    codes, names = [function.__code__], list[str]()
    for code in codes:  # Comprehensions and inner functions have code of their own.
        codes += [constant for constant in code.co_consts if isinstance(constant, types.CodeType)]
        names += code.co_names
    return {name: function.__globals__[name] for name in names if name in function.__globals__}
