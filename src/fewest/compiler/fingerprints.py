"""A short name for a value that changes when the value does, and is the same in every process.

Stored results carry the fingerprints of the heuristic and the puzzle behind them. A user's function counts by its code
and all that it reads, not by its name or its place in a file.
"""

import dataclasses
import hashlib
import inspect
import os
import pickle
import types
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from fewest.compiler.closures import everything_read, is_users


def fingerprint(value: object) -> str:
    """What cannot be described gets a new one each time, and so never matches."""
    try:
        return _Digester(()).digest(value)
    except Exception:  # Pickling runs an object's own code.
        return uuid.uuid4().hex[:16]


class _Digester(pickle.Pickler):
    """Pickles into a hash. Pickle would give a function by its name alone, and a set in any order."""

    def __init__(self, enclosing: tuple[object, ...]) -> None:
        self._hash, self._enclosing = xxhash.xxh3_64(), enclosing
        super().__init__(types.SimpleNamespace(write=self._hash.update), protocol=4)
        self.fast = True  # Or else it would matter which equal values are one object.

    def digest(self, value: object) -> str:
        self.dump(value)
        return self._hash.hexdigest()

    def persistent_id(self, value: Any) -> str | None:
        if any(value is outer for outer in self._enclosing):
            return "itself"
        if isinstance(value, set | frozenset):
            return " ".join(sorted(_Digester(self._enclosing).digest(member) for member in value))
        parts = _parts_of(value)
        return None if parts is None else _Digester((*self._enclosing, value)).digest(parts)


def _parts_of(value: Any) -> list[object] | None:
    """None where pickle's own account will do."""
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return [value.dtype.str, value.shape, xxhash.xxh3_128_digest(np.ascontiguousarray(value).data)]
    if isinstance(value, types.CodeType):
        return [value.co_code, value.co_names, value.co_consts]
    if isinstance(value, types.ModuleType):
        return [value.__name__]
    if isinstance(value, types.FunctionType) and not is_users(value, value):
        return [value.__module__, value.__qualname__, [cell.cell_contents for cell in value.__closure__ or ()]]
    if isinstance(value, types.FunctionType) or (callable(value) and hasattr(value, "py_func")):
        parts = [part.__code__ if isinstance(part, types.FunctionType) else part for part in everything_read(value)]
        return [*parts, *_files_named_in(parts)]
    if isinstance(value, types.MethodType):
        return [value.__func__, value.__self__]
    if callable(value) and not isinstance(value, type) and hasattr(value, "__wrapped__"):  # as under functools.cache
        is_loader = hasattr(value, "cache_info") and not inspect.signature(value).parameters
        return [value.__wrapped__, value()] if is_loader else [value.__wrapped__]
    if isinstance(value, classmethod):
        return [value.__func__]
    if isinstance(value, property):
        return [value.fget]
    if isinstance(value, type) and is_users(value):
        return [value.__bases__, [(name, part) for name, part in vars(value).items() if _is_written(name, part)]]
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = (field.name for field in dataclasses.fields(value) if field.metadata.get("is_stored", True))
        return [type(value), [getattr(value, name) for name in fields]]
    return None


def _files_named_in(parts: Iterable[object]) -> Iterator[bytes]:
    """A digest of each file whose name is among a function's constants, or among the values that it reads."""
    for part in parts:
        if isinstance(part, types.CodeType):
            yield from _files_named_in(part.co_consts)
        elif isinstance(part, str | Path) and os.path.isfile(part):
            with open(part, "rb") as file:
                yield hashlib.file_digest(file, xxhash.xxh3_128).digest()


def _is_written(name: str, member: object) -> bool:
    """Whether a class's member is its author's work, and not Python's bookkeeping."""
    if name.startswith("__") and name.endswith("__"):
        return isinstance(member, types.FunctionType) and not member.__code__.co_filename.endswith("dataclasses.py")
    return not name.startswith("_abc") and not isinstance(member, types.MemberDescriptorType)
