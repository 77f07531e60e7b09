"""A name for all that compiling would freeze into a user's machine code, under which that code is kept on disk.

Stale code would be a wrong answer. So this knows a short list of things, and what is not on it gets no mark. Such code
is compiled in each process.
"""

import enum
import functools
import itertools
import sys
import types
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
import xxhash

from fewest.compiler.closures import is_users, names_in, package_of
from fewest.compiler.code_cache import WITHOUT_KERNELS

UNMARKED = "unmarked"  # in the name of code that is not kept on disk
_PLAIN = (types.NoneType, types.EllipsisType, bool, int, float, complex, str, bytes, range, slice)
_HOMES = ("random", "numpy", "numpy.random")  # of functions that do not say where they live
_serial = itertools.count()

# For a value of fewest's own that stands for compiled code: all that this code depends on. Otherwise None.
Explain = Callable[[Any], object]


class _Unknown(Exception):
    """Nothing is known of what Numba makes of this value."""


def mark_of(value: object, explain: Explain | None = None) -> str | None:
    """Equal in any two processes only if the value, and all that it reads, would compile to the same code."""
    try:
        account = repr(_Account(explain).of(value, []))
    except (_Unknown, RecursionError, ValueError):  # The last is for a closure's variable that has no value yet.
        return None
    return None if _is_numba_extended() else xxhash.xxh3_128_hexdigest(account.encode(errors="backslashreplace"))


def name_for(mark: str | None) -> str:
    """The mark; or without one, a name that no other code has in this process."""
    return mark or f"{UNMARKED}{next(_serial)}"


class _Account:
    def __init__(self, explain: Explain | None) -> None:
        self._explain, self._open = explain, list[object]()

    def of(self, value: Any, names: list[str]) -> object:
        """Text and lists. `names` are those that the reader of this value may look up in it."""
        if type(value) in _PLAIN or isinstance(value, np.dtype | numba.types.Number | numba.types.Boolean):
            return repr(value)
        for depth, outer in enumerate(self._open):
            if value is outer and not isinstance(value, types.ModuleType):
                return f"itself, at {depth}"
        self._open.append(value)
        account = [type(value).__qualname__, self._parts(value, names)]
        self._open.pop()
        return account

    def _parts(self, value: Any, names: list[str]) -> object:
        if self._explain and (parts := self._explain(value)) is not None:
            return self.of(parts, names)
        if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
            return [repr(value.dtype), value.shape, value.strides, xxhash.xxh3_128_hexdigest(value.tobytes())]
        if isinstance(value, enum.Enum):
            return [value.name, self.of(type(value), names)]
        if isinstance(value, tuple | list):
            return [getattr(value, "_fields", ()), *(self.of(part, names) for part in value)]
        if isinstance(value, set | frozenset):
            return sorted(repr(self.of(part, names)) for part in value)
        if isinstance(value, types.CodeType):
            arguments = value.co_argcount, value.co_kwonlyargcount, value.co_flags, value.co_varnames
            text = value.co_code, value.co_exceptiontable, value.co_names, value.co_freevars, value.co_cellvars
            return [arguments, text, self.of(value.co_consts, [])]
        if isinstance(value, types.ModuleType):
            return self._module(value, names)
        if home := _home_in_a_library(value):
            return home
        if isinstance(value, types.FunctionType):
            return self._function(value)
        if isinstance(value, enum.EnumType):
            return [value.__name__, *([name, self.of(one.value, [])] for name, one in value.__members__.items())]  # type: ignore[var-annotated]
        if isinstance(value, type) and issubclass(value, tuple):
            defaults = tuple(getattr(value, "_field_defaults", {}).items())
            return [value.__name__, getattr(value, "_fields", ()), self.of(defaults, [])]
        if hasattr(type(value), "for_compiled_code"):
            return self.of(value.function if hasattr(value, "function") else _unknown(), names)
        return _unknown() if _has_a_numba_type(value) else "not for Numba"

    def _function(self, function: types.FunctionType) -> object:
        names = names_in(function.__code__)
        read = [(name, function.__globals__[name]) for name in names if name in function.__globals__]
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        defaults = function.__defaults__, tuple((function.__kwdefaults__ or {}).items())
        return self.of((function.__code__, read, cells, defaults), names)

    def _module(self, module: types.ModuleType, names: list[str]) -> object:
        """A module may hold itself, as in `np.random` under the name `random`."""
        if sum(module is outer for outer in self._open) > 2:
            return module.__name__
        members = [(name, vars(module)[name]) for name in dict.fromkeys(names) if name in vars(module)]
        return [module.__name__, self.of(members, names)]


def _unknown() -> object:
    raise _Unknown


def _home_in_a_library(value: Any) -> str:
    """Its full name, if it is part of Python, NumPy, Numba or fewest's kernels, whose versions the cache knows."""
    module, name = getattr(value, "__module__", None), getattr(value, "__name__", None)
    if not callable(value) or not isinstance(name, str):
        return ""
    if package_of(value) == "fewest":
        is_known = str(module).partition(".")[2].partition(".")[0] not in WITHOUT_KERNELS
    else:
        is_known = not hasattr(value, "py_func") and not (module and is_users(value, value))
    homes = (home for home in (str(module), *_HOMES) if getattr(sys.modules.get(home), name, None) is value)
    return next((f"{home}.{name}" for home in homes), "") if is_known else ""


def _has_a_numba_type(value: object) -> bool:
    """What has none is in no machine code. A function under `@njit` has one, and may hold code from before an edit."""
    try:
        numba.typeof(value)
    except (ValueError, numba.NumbaError):
        return False
    return True


def _is_numba_extended() -> bool:
    """An `@overload` can give any function another meaning."""
    from numba.core.typing.templates import builtin_registry as registry

    return _has_foreign_part(len(registry.functions), len(registry.attributes), len(registry.globals))


@functools.lru_cache(maxsize=1)
def _has_foreign_part(*sizes: int) -> bool:
    from numba.core.typing.templates import builtin_registry as registry

    makers = [
        getattr(template, "_overload_func", template.generic)
        for template in registry.functions
        if hasattr(template, "generic")
    ]
    makers += [getattr(template, "_overload_func", None) for template in registry.attributes]
    homes = {maker.__globals__.get("__name__", "") for maker in makers if hasattr(maker, "__globals__")}
    is_foreign = any(home.partition(".")[0] not in ("numba", "fewest") for home in homes)
    return is_foreign or any(isinstance(key, type) and is_users(key) for key, _ in registry.globals)
