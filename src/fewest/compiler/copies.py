"""A user's objects, for one thread. Their methods may write into them, and a race there could give a false proof."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np

from fewest.compiler.compilable import Compilable, class_values
from fewest.compiler.jit import Array
from fewest.compiler.user_code import Pointers
from fewest.runtime.machine import memory_share

MOST_BYTES = 100 << 20  # of one thread's copies


class Copier:
    """Copies all that a user's object could write into, and nothing twice. It shares read-only arrays.

    Raises MemoryError if that is too much for each of so many threads.
    """

    def __init__(self, threads: int) -> None:
        self._threads, self._bytes = threads, 0
        self._made: dict[int, tuple[Any, Any]] = {}  # by id: the original, which keeps that id taken, and its copy

    def of(self, value: Any, is_users: bool = False) -> Any:
        """The value itself, if nothing in it is a user's."""
        if id(value) in self._made:
            return self._made[id(value)][1]
        if isinstance(value, Compilable):
            return self._object(value)
        if isinstance(value, tuple):
            parts = [self.of(part, is_users) for part in value]
            if all(new is old for new, old in zip(parts, value, strict=True)):
                return value
            return tuple.__new__(type(value), parts)
        if is_users and isinstance(value, np.ndarray) and value.flags.writeable:
            return self._kept(value, self._array(value))
        if is_users and isinstance(value, list | dict | set | bytearray):
            own = self._kept(value, copy.copy(value))
            for key in range(len(own)) if isinstance(own, list) else own if isinstance(own, dict) else ():
                own[key] = self.of(own[key], True)
            return own
        return value

    def _kept(self, value: Any, own: Any) -> Any:
        self._made[id(value)] = value, own
        return own

    def _object(self, value: Compilable) -> Compilable:
        is_users, own = _is_written_by_a_user(type(value)), self._kept(value, copy.copy(value))
        try:
            parts = [(name, old, self.of(old, is_users)) for name, old in attributes(value).items()]
        except MemoryError:
            self._made.clear()  # Some are half done.
            raise
        changes = {name: new for name, old, new in parts if new is not old}
        vars(own).update(changes)
        return self._kept(value, own if is_users or changes else value)  # type: ignore[no-any-return]

    def _array(self, array: Array) -> Array:
        """Two views of one array stay so."""
        base = array.base
        if isinstance(base, np.ndarray) and base.flags.forc and base.flags.writeable and not base.dtype.hasobject:
            memory, offset = self.of(base, True).ravel("K"), array.ctypes.data - base.ctypes.data
            return np.ndarray(array.shape, array.dtype, memory, offset, array.strides) if array.size else array
        self._bytes += array.nbytes
        if self._bytes > 1 << 20 and self._bytes > min(MOST_BYTES, memory_share(self._threads) // 2):
            raise MemoryError
        return array.copy("K")


def attributes(value: Compilable) -> dict[str, Any]:
    """For a user's object, those of its class too. A copy has its own of both."""
    cls = type(value)
    names = class_values(cls) if _is_written_by_a_user(cls) else ()
    return {name: getattr(cls, name) for name in names if name not in value.python_only} | vars(value)


def are_alike(packed: object, other: object) -> bool:
    """Whether the users' arrays among two kernels' arguments hold the same bytes."""
    pairs = zip(_users_arrays(packed), _users_arrays(other), strict=True)
    return all(first is second or first.tobytes() == second.tobytes() for first, second in pairs)


def calls_python(packed: object) -> bool:
    """Whether a kernel with these arguments asks a function that is not compiled."""
    if isinstance(packed, Pointers):
        return packed.compiled == packed.interpreted
    return isinstance(packed, tuple | list) and any(map(calls_python, packed))


def _users_arrays(packed: Any, is_users: bool = False) -> Iterator[Array]:
    if isinstance(packed, tuple | list):
        if hasattr(packed, "numba_type"):
            is_users = _is_written_by_a_user(packed.source)  # type: ignore[union-attr]
        for part in packed:
            yield from _users_arrays(part, is_users)
    elif is_users and isinstance(packed, np.ndarray):
        yield packed


def _is_written_by_a_user(cls: type) -> bool:
    """A class with a `code_mark` is one that fewest has made around a user's functions."""
    return not cls.__module__.startswith("fewest.") and "code_mark" not in vars(cls)
