"""How kernels are compiled and cached.

A *kernel* is called from Python, takes arrays, returns numbers and releases the GIL. It allocates
nothing, so it is compiled without reference counts. A *helper* is inlined into the kernels that call it.
"""

import functools
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import xxhash
from numba.core.caching import FunctionCache
from numba.extending import register_jitable
from numpy.typing import NDArray

from fewest.core.machine import cache_dir

Array = NDArray[Any]
F = TypeVar("F", bound=Callable[..., Any])

# error_model spares a test for zero at every division.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_WITHOUT_KERNELS = {"cli", "lab", "textbook"}
_HUGE_PAGE = 2 << 20
_config_lock = threading.Lock()


class _Cache(FunctionCache):  # type: ignore[misc]
    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # Numba would add a pickle of the closure, which differs from run to run. `variant` names it instead.
        return signature, codegen.magic_tuple()

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # The public method would first import the whole compiler: half a second that no kernel needs.
            loaded = self._load_overload(signature, context)
            # Two processes that save different signatures at once can get each other's file.
            return loaded if loaded and tuple(loaded.signature.args) == tuple(signature) else None
        except Exception:  # A damaged file can fail in any way. Compiling again replaces it.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # a full disk
            super().save_overload(signature, compiled)


def helper(function: F) -> F:
    """Let kernels call this function. Unlike a call to an @njit function, that leaves them cacheable."""
    return cast(F, register_jitable(forceinline=True, **OPTIONS)(function))


def allocating(function: F) -> F:
    """Let compiled code that counts references, as a user's function does, call this function. It may make arrays."""
    return cast(F, register_jitable(function))


def kernel(function: F) -> F:
    """Compile on the first call, and keep the machine code on disk where that is possible."""
    compiled = numba.njit(nogil=True, **OPTIONS)(function)
    if folder := _code_folder():
        with _config_lock:  # Borrow Numba's setting, so that the user's own functions are not affected.
            previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
            try:
                compiled._cache = _Cache(function)
            finally:
                numba.config.CACHE_DIR = previous
    return cast(F, compiled)


def variant(name: str) -> Callable[[F], F]:
    """Give a closure a name of its own. Cached closures that share a name get each other's code."""

    def rename(function: F) -> F:
        function.__qualname__ = f"{function.__name__}_{xxhash.xxh3_64_hexdigest(name.encode())}"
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


def on_huge_pages(count: int, dtype: Any) -> Array:
    """Zeros that start on a 2 MiB boundary, where Linux can back them with huge pages: random reads are faster."""
    size = count * np.dtype(dtype).itemsize
    block = np.zeros(size + 2 * _HUGE_PAGE, np.uint8)  # NumPy asks for huge pages from 4 MiB on.
    start = -block.ctypes.data % _HUGE_PAGE
    return cast(Array, block[start : start + size].view(dtype))


def compiled_code_dir() -> Path:
    """The folder that holds the machine code of every version of the package."""
    return cache_dir() / "compiled"


@functools.cache
def _code_folder() -> Path | None:
    # Numba misses an edit to a helper in another file, so the folder is named after all the source.
    package = Path(__file__).parent.parent
    digest = xxhash.xxh3_64(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for path in sorted(package.glob("*/**/*.py")):
        if path.relative_to(package).parts[0] not in _WITHOUT_KERNELS:
            digest.update(path.read_bytes())
    folder = compiled_code_dir() / digest.hexdigest()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder
