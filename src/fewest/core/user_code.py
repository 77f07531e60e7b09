"""Heuristics that users write in a notebook cell.

A search calls one through a C function pointer. So one cached kernel serves every function, compiled or not, and
running the cell again compiles only the function. An error cannot pass through a kernel: the call gives FAILED,
and the search then calls the function once more, in Python, to raise the error.
"""

import ctypes
import inspect
import logging
import math
import numbers
import pickle
import re
import types
from collections.abc import Callable, Hashable
from typing import Any

import numba
import numpy as np
import xxhash

from fewest.core.errors import InputError
from fewest.core.jit import helper

FAILED = 1 << 40  # more than any estimate

log = logging.getLogger("fewest")


def name_of(function: object) -> str:
    return str(getattr(function, "__name__", type(function).__name__)).strip("<>")


def hashable(function: Callable[..., float]) -> Callable[..., float]:
    return function if isinstance(function, Hashable) else lambda *arguments: function(*arguments)


def check_arguments(function: Callable[..., Any], label: str, *names: str) -> None:
    try:
        inspect.signature(function).bind(*names)
    except TypeError:
        raise InputError(f"The heuristic {label} must take three arguments: {', '.join(names)}.") from None
    except ValueError:
        pass  # a built-in without a signature


@helper
def clamped(estimate: float, most: int) -> int:
    return FAILED if estimate != estimate else int(min(max(estimate, 0), most))


def value(function: Callable[..., float], label: str, arguments: tuple[Any, ...], where: object, most: int) -> int:
    """Call the function in Python. `where` names the state in an error."""
    try:
        estimate = function(*arguments)
    except Exception as error:
        raise InputError(f"The heuristic {label} raised {error!r} on {where}.") from error
    if not isinstance(estimate, numbers.Real | np.bool_) or math.isnan(estimate):
        raise InputError(f"The heuristic {label} gave {estimate!r} on {where}, not a number.")
    return clamped(float(estimate), most)


def failed_only_once(label: str) -> InputError:
    return InputError(f"The heuristic {label} failed during the search, but not when called again.")


def behind_pointer(
    function: Callable[..., float],
    label: str,
    item_type: Any,
    wrap: Callable[[Any], Callable[[Any], int]],
    interpreted: Callable[[int], int],
) -> Any:
    """A C function of one pointer: `wrap(function)` if Numba can compile that, else `interpreted`."""
    try:
        return numba.cfunc(numba.int64(numba.types.CPointer(item_type)))(wrap(_compiled(function)))
    except Exception as error:  # Numba's front end raises many kinds.
        log.warning("%s runs as plain Python, which is far slower. Numba cannot compile it: %s", label, _reason(error))

    def guarded(pointer: int) -> int:
        try:
            return interpreted(pointer)
        except BaseException:
            return FAILED

    return ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)(guarded)


def address_of(callback: Any) -> int:
    """It is valid for as long as the callback is kept."""
    return int(getattr(callback, "address", None) or ctypes.cast(callback, ctypes.c_void_p).value or 0)


def _compiled(function: Callable[..., Any], callers: tuple[object, ...] = ()) -> Any:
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
        return _compiled(value, (*callers, function)) if own else value  # type: ignore[arg-type]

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


def _reason(error: Exception) -> str:
    """The line of a compiler's error that says most."""
    lines = [line.strip() for line in re.sub(r"\x1b\[\d+m", "", str(error)).splitlines()]
    return next((line for line in lines if line and not line.startswith("Failed in")), type(error).__name__)[:200]


def _globals_read(function: types.FunctionType) -> dict[str, object]:
    codes, names = [function.__code__], list[str]()
    for code in codes:  # Comprehensions and inner functions have code of their own.
        codes += [constant for constant in code.co_consts if isinstance(constant, types.CodeType)]
        names += code.co_names
    return {name: function.__globals__[name] for name in names if name in function.__globals__}
