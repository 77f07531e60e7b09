"""How kernels are compiled and cached.

A *kernel* is called from Python, takes arrays, returns numbers and releases the GIL. It allocates
nothing, so it is compiled without reference counts. A *helper* is inlined into the kernels that call it.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
import xxhash
from numba.extending import register_jitable
from numpy.typing import NDArray

from fewest.compiler import inlining
from fewest.compiler.code_cache import keep_on_disk
from fewest.compiler.marks import UNMARKED
from fewest.core.errors import FewestError

Array = NDArray[Any]
F = TypeVar("F", bound=Callable[..., Any])

# error_model spares a test for zero at every division.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
USERS = "user's "  # in the name of a variant that holds a user's code. Its mark follows: see marks.py.
_HUGE_PAGE, _CACHE_LINES = 2 << 20, 128
COMPILER_IS_OFF = bool(numba.config.DISABLE_JIT)  # NUMBA_DISABLE_JIT=1, for debugging


def helper(function: F) -> F:
    """Let kernels call this function. Unlike a call to an @njit function, that leaves them cacheable."""
    return cast(F, register_jitable(**inlining.OPTIONS, **OPTIONS)(function))


def allocating(function: F) -> F:
    """Let compiled code that counts references, as a user's function does, call this function. It may make arrays."""
    return cast(F, register_jitable(function))


def kernel(function: F) -> F:
    """Compile on the first call, and keep the machine code on disk where that is possible."""
    if COMPILER_IS_OFF:

        def refuse(*_: object) -> None:
            raise FewestError(
                f"The tuned kernel {function.__module__}.{function.__name__} cannot run while NUMBA_DISABLE_JIT "
                "is set. Unset that, or use a general method such as a-star, with a heuristic such as manhattan."
            )

        return cast(F, refuse)
    compiled = numba.njit(nogil=True, **OPTIONS, **inlining.OF_A_KERNEL)(function)
    keep_on_disk(compiled, getattr(function, "is_current", None))
    return cast(F, compiled)


def simple_kernel(function: F) -> F:
    """A kernel that is also right as plain Python, and runs so while the compiler is off."""
    return function if COMPILER_IS_OFF else kernel(function)


def variant(name: str, is_current: Callable[[], bool] = lambda: True) -> Callable[[F], F]:
    """Give a closure a name of its own. Cached closures that share a name get each other's code.

    If the name has a user's mark in it, `is_current` tells whether that still holds.
    """

    def rename(function: F) -> F:
        function.__qualname__ = f"{function.__name__}_{xxhash.xxh3_128_hexdigest(name.encode())}"
        if USERS in name:
            vars(function)["is_current"] = lambda: UNMARKED not in name and is_current()
        return function

    return rename


@helper
def same_entries(first: Array, second: Array) -> bool:
    """np.array_equal, without allocating."""
    index = 0
    while index < first.size and first[index] == second[index]:
        index += 1
    return index == first.size


def frozen(array: Array) -> Array:
    """Mark a table read-only. Numba would compile once more for a writable one."""
    array.flags.writeable = False
    return array


def padded(row: Array) -> Array:
    """A copy with unused bytes around it. A thread that writes there then slows no other by sharing a cache line."""
    if row.dtype.hasobject:
        return row.copy()
    own = np.empty(row.nbytes + 2 * _CACHE_LINES, np.uint8)[_CACHE_LINES:-_CACHE_LINES].view(row.dtype)
    own[:] = row
    return own


def on_huge_pages(count: int, dtype: Any) -> Array:
    """Zeros that start on a 2 MiB boundary, where Linux can back them with huge pages: random reads are faster."""
    size = count * np.dtype(dtype).itemsize
    block = np.zeros(size + 2 * _HUGE_PAGE, np.uint8)  # NumPy asks for huge pages from 4 MiB on.
    start = -block.ctypes.data % _HUGE_PAGE
    return cast(Array, block[start : start + size].view(dtype))
