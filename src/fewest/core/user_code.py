"""Heuristics that users write in a notebook cell, for any puzzle and any search.

A kernel calls one through a C function pointer. So one cached kernel serves every function, compiled or not, and
running the cell again compiles only the function. An error cannot pass through that pointer: the call gives NaN,
and `failure()` then has the error.
"""

import ctypes
import functools
import inspect
import logging
import math
import numbers
import pickle
import re
import threading
import types
import uuid
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numba
import numpy as np
import xxhash

from fewest.core.errors import InputError
from fewest.core.intrinsics import call_address, context_reader
from fewest.core.jit import COMPILER_IS_OFF, Array, helper

log = logging.getLogger("fewest")
_C_FUNCTION = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64)
_latest = threading.local()


class Pointers(NamedTuple):
    """What a kernel needs to `ask` a function."""

    compiled: int
    interpreted: int
    context: Any


@helper
def ask(pointers: Pointers, state: Array) -> float:
    """The function's value, or NaN. Where its compiled form fails, Python has a try, and knows why."""
    value: float = call_address(pointers.compiled, pointers.context, state)
    if value != value and pointers.interpreted != pointers.compiled:
        value = call_address(pointers.interpreted, pointers.context, state)
    return value


def failure() -> BaseException | None:
    """The error behind the last NaN on this thread, once."""
    error: BaseException | None = vars(_latest).pop("error", None)
    return error


class Bridge:
    """A user's function, for states of one type. `arguments(context, state)` makes what it is called with."""

    def __init__(
        self,
        function: Callable[..., Any],
        label: str,
        arguments: Callable[..., Any],
        context: Any,
        show: Callable[[Array], Any] = np.ndarray.tolist,
    ) -> None:
        self._function, self._label, self._arguments, self._context = function, label, arguments, context
        self._show = show  # a state, in an error
        self._callbacks: list[Any] = []  # Their addresses are valid for as long as they are kept.

    def value(self, state: Array) -> float:
        """Call it in Python."""
        return checked_call(
            self._function, self._label, self._arguments(self._context, state), lambda: self._show(state)
        )

    def pointers(self, dtype: Any, try_compiling: bool = True) -> Pointers:
        def interpreted(_: int, entries: int, count: int) -> float:
            try:
                return self.value(np.frombuffer(ctypes.string_at(entries, count * np.dtype(dtype).itemsize), dtype))
            except BaseException as error:
                _latest.error = error
                return math.nan

        slow = _C_FUNCTION(interpreted)
        address = ctypes.cast(slow, ctypes.c_void_p).value or 0
        self._callbacks.append(slow)
        if COMPILER_IS_OFF or not try_compiling:
            return Pointers(address, address, self._context if try_compiling else 0)
        types_in = numba.typeof(self._context), numba.from_dtype(np.dtype(dtype))
        fast = _c_function(self._function, self._label, self._arguments, *types_in, surroundings(self._function))
        self._callbacks.append(fast)
        return Pointers(fast.address if fast else address, address, self._context)


def checked_call(
    function: Callable[..., Any], label: str, arguments: tuple[Any, ...], where: Callable[[], Any]
) -> float:
    """A heuristic's value, or an error that names the state."""
    try:
        with np.errstate(divide="raise", invalid="raise"):
            estimate = function(*arguments)
    except Exception as error:
        raise InputError(f"The heuristic {label} raised {error!r} on {where()!r}.") from error
    if not isinstance(estimate, numbers.Real | np.bool_) or estimate != estimate:
        raise InputError(f"The heuristic {label} gave {estimate!r} on {where()!r}, not a number.")
    return estimate  # type: ignore[return-value]


def name_of(function: object) -> str:
    return str(getattr(function, "__name__", type(function).__name__)).strip("<>")


def hashable(function: Callable[..., float]) -> Callable[..., float]:
    return function if isinstance(function, Hashable) else lambda *arguments: function(*arguments)


def takes(function: Callable[..., Any], count: int) -> bool:
    """Whether it can be called with so many arguments."""
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    except ValueError:
        pass  # a built-in without a signature
    return True


def check_arguments(function: Callable[..., Any], label: str, *names: str) -> None:
    if not takes(function, len(names)):
        raise InputError(f"The heuristic {label} must take three arguments: {', '.join(names)}.")


def warn_of_plain_python(label: str, error: Exception) -> None:
    lines = [line.strip() for line in re.sub(r"\x1b\[\d+m", "", str(error)).splitlines()]
    telling = (line for line in reversed(lines) if re.match(r"Untyped|Unknown|Unsupported|The use of|Cannot", line))
    first = (line for line in lines if line and not line.startswith("Failed in"))
    reason = next(telling, None) or next(first, type(error).__name__)
    log.warning("%s runs as plain Python, which is far slower. Numba cannot compile it: %s", label, reason[:200])


@functools.lru_cache(maxsize=64)
def _c_function(
    function: Callable[..., Any], label: str, arguments: Any, context_type: Any, entry_type: Any, _: Hashable
) -> Any:
    """None if Numba cannot compile it. The last argument is its surroundings: when they change, it is compiled anew."""
    try:
        compiled, make_arguments = _compiled(function), _compiled(arguments)
        read_context = context_reader(context_type)

        @numba.njit  # type: ignore[untyped-decorator]
        def call(context: Any, entries: Any, count: int) -> float:
            return compiled(*make_arguments(read_context(context), numba.carray(entries, count))) + 0.0  # type: ignore[no-any-return]

        def guarded(context: Any, entries: Any, count: int) -> float:
            try:
                return call(context, entries, count)  # type: ignore[no-any-return]
            except Exception:
                return math.nan

        return numba.cfunc(numba.float64(numba.types.voidptr, numba.types.CPointer(entry_type), numba.int64))(guarded)
    except Exception as error:  # Numba's front end raises many kinds.
        warn_of_plain_python(label, error)
        return None


def _compiled(function: Callable[..., Any], callers: tuple[object, ...] = ()) -> Any:
    """The function under Numba, with bounds checked. Numba compiles at the first call, and raises then if it cannot."""
    function = getattr(function, "py_func", function)
    if not isinstance(function, types.FunctionType):
        raise TypeError("it is not a plain function")
    if function in callers:
        raise TypeError("it is recursive")
    return numba.njit(boundscheck=True)(with_helpers_compiled(function, callers))


def with_helpers_compiled(function: types.FunctionType, callers: tuple[object, ...] = ()) -> types.FunctionType:
    """A copy of the function that calls compiled copies of the plain functions beside it."""

    def convert(value: object) -> object:
        own = isinstance(value, types.FunctionType) and value.__module__ == function.__module__
        return _compiled(value, (*callers, function)) if own else value  # type: ignore[arg-type]

    names = function.__globals__ | {name: convert(value) for name, value in _globals_read(function).items()}
    cells = tuple(types.CellType(convert(cell.cell_contents)) for cell in function.__closure__ or ())
    return types.FunctionType(function.__code__, names, function.__name__, function.__defaults__, cells)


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


def fingerprint(value: object, callers: tuple[object, ...] = ()) -> str:
    """As `surroundings`, but the same in every process, for what is stored. What cannot be described never matches."""
    value = getattr(value, "py_func", value)
    parts: list[object]
    if isinstance(value, types.CodeType):
        parts = [value.co_code, value.co_names, *(fingerprint(constant) for constant in value.co_consts)]
    elif isinstance(value, types.ModuleType) or any(value is caller for caller in callers):
        parts = [name_of(value)]
    elif isinstance(value, types.FunctionType) and len(callers) < 8:
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        read = [value.__code__, *_globals_read(value).values(), *cells, value.__defaults__, value.__kwdefaults__]
        parts = [fingerprint(part, (*callers, value)) for part in read]
    else:
        try:
            parts = [pickle.dumps(value)]
        except Exception:  # Pickling runs an object's own code.
            parts = [uuid.uuid4()]
    return xxhash.xxh3_64_hexdigest(repr(parts).encode())


def _globals_read(function: types.FunctionType) -> dict[str, object]:
    codes, names = [function.__code__], list[str]()
    for code in codes:  # Comprehensions and inner functions have code of their own.
        codes += [constant for constant in code.co_consts if isinstance(constant, types.CodeType)]
        names += code.co_names
    return {name: function.__globals__[name] for name in names if name in function.__globals__}
