"""Heuristics that users write in a notebook cell, for any puzzle and any search.

A kernel calls one through a C function pointer. So one cached kernel serves every function, compiled or not, and
running the cell again compiles only the function. An error cannot pass through that pointer: the call gives NaN,
and `failure()` then has the error.
"""

import ctypes
import functools
import inspect
import itertools
import logging
import math
import random
import threading
from collections.abc import Callable, Hashable
from contextlib import nullcontext
from typing import Any, NamedTuple

import numba
import numpy as np

from fewest.compiler import chance, closures, marks
from fewest.compiler.code_cache import in_full, keep_on_disk
from fewest.compiler.intrinsics import as_float, call_address, context_reader
from fewest.compiler.jit import COMPILER_IS_OFF, USERS, Array, helper, variant
from fewest.compiler.refusals import reason_in
from fewest.core.costs import as_number, is_number
from fewest.core.errors import InputError
from fewest.runtime import machine

log = logging.getLogger("fewest")
_C_FUNCTION = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64)
NOTICE_AFTER = 100  # calls in Python of a function that was compiled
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


def callback(function: Callable[[int, int, int], float]) -> tuple[Any, int]:
    """For `call_address`: an object to keep, and its address. An error becomes NaN, and waits in `failure`."""

    def guarded(context: int, entries: int, count: int) -> float:
        try:
            return function(context, entries, count)
        except BaseException as error:
            _latest.error = error
            return math.nan

    pointer = _C_FUNCTION(guarded)
    return pointer, ctypes.cast(pointer, ctypes.c_void_p).value or 0


class Bridge:
    """A user's function, for states of one type. `arguments(context, state)` makes what it is called with.

    With a `seed`, the random generators are seeded from it and the state before each call.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        label: str,
        arguments: Callable[..., Any],
        context: Any,
        show: Callable[[Array], Any] = np.ndarray.tolist,
        seed: int | None = None,
    ) -> None:
        self._function, self._label, self._arguments, self._context = function, label, arguments, context
        self._show, self._seed = show, seed  # `show` gives a state, for an error
        self._callbacks: list[Any] = []  # Their addresses are valid for as long as they are kept.

    def value(self, state: Array) -> float:
        """Call it in Python."""
        arguments = self._arguments(self._context, state.copy())
        with seeded_for(state, self._seed):
            return checked_call(self._function, self._label, arguments, lambda: self._show(state))

    def table_sizes(self) -> dict[int, int]:
        return table_sizes(self._function)

    def pointers(self, dtype: Any, try_compiling: bool = True, stand_in: closures.StandIn | None = None) -> Pointers:
        calls, fast = itertools.count(), None

        def interpreted(_: int, entries: int, count: int) -> float:
            if next(calls) == NOTICE_AFTER and fast:
                log.warning(
                    "%s keeps falling back to plain Python, which is far slower. Its compiled form fails on these "
                    "states, as it does if it asks a built-in heuristic about another goal.",
                    self._label,
                )
            return self.value(np.frombuffer(ctypes.string_at(entries, count * np.dtype(dtype).itemsize), dtype))

        slow, address = callback(interpreted)
        self._callbacks.append(slow)
        if COMPILER_IS_OFF or not try_compiling:
            return Pointers(address, address, self._context if try_compiling else 0)
        types_in = numba.typeof(self._context), numba.from_dtype(np.dtype(dtype))
        frozen_in = stand_in, self._seed, closures.snapshot(self._function)
        fast = _c_function(self._function, self._label, self._arguments, *types_in, *frozen_in)
        self._callbacks.append(fast)
        return Pointers(fast.address if fast else address, address, self._context)


def seeded_for(state: Array, seed: int | None) -> Any:
    return nullcontext() if seed is None else chance.generators_seeded(chance.draw_for_any(state, seed))


def table_sizes(function: object) -> dict[int, int]:
    """The bytes of each array that a function reads, by the array's id."""
    return machine.table_sizes(tuple(closures.everything_read(function)))


def checked_call(
    function: Callable[..., Any], label: str, arguments: tuple[Any, ...], where: Callable[[], Any]
) -> float:
    """A heuristic's value, or an error that names the state."""
    try:
        with np.errstate(divide="raise", invalid="raise", over="raise"):
            estimate = as_number(function(*arguments))
    except Exception as error:
        if isinstance(error, InputError) and label in str(error):
            raise
        message = f"The heuristic {label} {raised(error)} on {where()!r}."
        if isinstance(error, AttributeError) and error.name in ("start", "is_goal", "successors"):
            message += " If it is a search, call its first parameter `problem`."
        raise InputError(message) from error
    if not is_number(estimate):
        raise InputError(f"The heuristic {label} gave {estimate!r:.80} on {where()!r}, not a number up to 10^300.")
    return estimate  # type: ignore[no-any-return]


def raised(error: Exception) -> str:
    """For a message about a user's code."""
    if isinstance(error, FloatingPointError) and "overflow" in str(error):
        return "made a number that does not fit its NumPy type (use int() or float() before the arithmetic)"
    return f"raised {error!r}"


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
        raise InputError(f"The heuristic {label} must take a state, or three arguments: {', '.join(names)}.")


def warn_of_plain_python(label: str, error: Exception) -> None:
    log.warning("%s runs as plain Python, which is far slower. Numba cannot compile it. %s", label, reason_in(error))


@functools.lru_cache(maxsize=64)
def _c_function(
    function: Callable[..., Any],
    label: str,
    arguments: Any,
    context_type: Any,
    entry_type: Any,
    stand_in: closures.StandIn | None,
    seed: int | None,
    _: Hashable,
) -> Any:
    """None if Numba cannot compile it. The last argument is all that it reads, so a change compiles it anew."""
    from numba.core.ccallback import CFunc

    try:
        compiled, make_arguments = closures.compiled(function, stand_in), closures.compiled(arguments)
        read_context, draw, seed_or_less = context_reader(context_type), chance.draw, -1 if seed is None else seed

        @numba.njit  # type: ignore[untyped-decorator]
        def call(context: Any, entries: Any, count: int) -> float:
            state = numba.carray(entries, count)
            if seed_or_less >= 0:
                np.random.seed(draw(state, seed_or_less))
                random.seed(draw(state, seed_or_less))
            return as_float(compiled(*make_arguments(read_context(context), state)))

        def guarded(context: Any, entries: Any, count: int) -> float:
            try:
                return call(context, entries, count)  # type: ignore[no-any-return]
            except Exception:
                return math.nan

        def mark() -> str | None:
            return marks.mark_of((function, arguments, seed, in_full(context_type)), getattr(stand_in, "explain", None))

        first = mark()
        variant(USERS + marks.name_for(first), lambda: mark() == first)(guarded)
        signature = (numba.types.voidptr, numba.types.CPointer(entry_type), numba.int64), numba.float64
        pointer = CFunc(guarded, signature, locals={}, options={})
        keep_on_disk(pointer, vars(guarded)["is_current"])
        pointer.compile()
        return pointer
    except Exception as error:  # Numba's front end raises many kinds.
        warn_of_plain_python(label, error)
        return None
