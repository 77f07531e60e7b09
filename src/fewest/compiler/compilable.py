"""Ordinary classes whose methods also run inside kernels.

For a kernel, an object is *packed*: its numbers and arrays become the fields of a tuple, whose type has the class's
methods. Numba resolves each call by that type and inlines it. So one source runs as Python, or as fast as a loop
written by hand for those classes.
"""

import functools
import threading
import types
from collections.abc import Callable, Collection
from typing import Any, ClassVar, Self

import numba
import numpy as np
from numba.extending import models, overload_method, register_model, typeof_impl

from fewest.compiler import closures, inlining, marks
from fewest.compiler.jit import COMPILER_IS_OFF, OPTIONS, USERS, Array, F, kernel, variant
from fewest.runtime.machine import table_sizes

# A user's method may allocate, and must not read past an array.
_USERS_OPTIONS = {
    "_nrt": True,
    "boundscheck": True,
    "error_model": "python",
    "no_cfunc_wrapper": True,
    "forceinline": True,
}
_NUMBERS = (bool, int, float, np.number, np.bool_)
_NO_FIELD = object()

_tuple_classes: dict[Any, Any] = {}
_by_name: dict[str, Any] = {}
_lock = threading.Lock()


class Compilable:
    """Its methods may read its numbers, arrays, tuples and other Compilables, and write into its arrays."""

    python_only: ClassVar[Collection[str]] = ()  # attributes that no kernel reads

    def plain(self) -> Self:
        """What stands for it when a search runs as Python."""
        return self

    def table_sizes(self) -> dict[int, int]:
        """The bytes of each array in it and its parts, by the array's id, so that a shared one counts once."""
        return table_sizes(tuple(vars(self).values()))


def not_inlined(method: F) -> F:
    """For a long method that is seldom called. A copy of it at each call would only take time to compile."""
    vars(method)["is_inlined"] = False
    return method


Switch = tuple[bool, ...]


def switch(is_on: bool) -> Switch:
    """A flag that is part of a kernel's type. So `if flag:` costs nothing, and each setting is compiled apart."""
    return (True,) if is_on else ()


def has_users_class(thing: object) -> bool:
    """Whether this object's class was written outside fewest."""
    return not type(thing).__module__.startswith("fewest.")


def has_users_code(value: object) -> str:
    """The names of users' classes among these objects and their parts."""
    parts = vars(value).values() if isinstance(value, Compilable) else value if type(value) is tuple else ()
    own = [type(value).__name__] if isinstance(value, Compilable) and has_users_class(value) else []
    names = (name for part in parts for name in has_users_code(part).split(" or "))
    return " or ".join(dict.fromkeys(filter(None, [*own, *names])))


def packed(value: Compilable) -> Any:
    """The object as compiled code sees it."""
    return _packed(value, [])


def call_compiled(function: Callable[..., Any], *arguments: Any) -> tuple[Any, object]:
    """Call the function as a kernel. It is compiled once for each choice of classes among its arguments.

    Also returns the packed arguments. A kernel counts no references, so keep them for as long as a generator runs.
    """
    if COMPILER_IS_OFF:
        return function(*arguments), None
    classes: list[Any] = []
    ready = [_packed(argument, classes) for argument in arguments]
    with _lock:
        compiled = _kernel_for(function, tuple(classes))
    return compiled(*ready), ready


@functools.cache
def _kernel_for(function: Any, classes: tuple[Any, ...]) -> Any:
    copy = types.FunctionType(function.__code__, function.__globals__, function.__name__, None, function.__closure__)
    name = " ".join((USERS if cls.is_users else "") + cls.__name__ for cls in classes)
    name += getattr(function, "users_mark", "")
    marked = [*classes, function] if hasattr(function, "users_mark") else classes
    return kernel(variant(name, lambda: all(part.is_current() for part in marked))(copy))


def _packed(value: Any, classes: list[Any]) -> Any:
    if isinstance(value, Compilable):
        cls: type = type(value)
        names = dict.fromkeys([*(class_values if has_users_class(value) else _own_class_values)(cls), *vars(value)])
        names = {name: None for name in names if name not in value.python_only}
        fields = {name: field for name in names if (field := _packed(getattr(value, name), classes)) is not _NO_FIELD}
        classes.append(_tuple_class(value, tuple(fields)))
        return classes[-1](fields.values())
    if isinstance(value, np.ndarray):
        return _NO_FIELD if value.dtype.hasobject else value
    if type(value) is tuple:
        parts = tuple(_packed(part, classes) for part in value)
        return _NO_FIELD if any(part is _NO_FIELD for part in parts) else parts
    if isinstance(value, list):
        try:
            return array if (array := np.array(value)).dtype.kind in "biuf" else _NO_FIELD
        except ValueError:  # rows of different lengths
            return _NO_FIELD
    return value if isinstance(value, (*_NUMBERS, tuple)) else _NO_FIELD


def class_values(cls: type) -> list[str]:
    return [
        name
        for name in dir(cls)
        if not name.startswith(("__", "_abc", "python_only", "code_mark")) and not callable(getattr(cls, name))
    ]


_own_class_values = functools.cache(class_values)  # A user's class may be changed between searches.


def _methods(cls: type) -> dict[str, types.FunctionType]:
    members = {name: member for base in reversed(cls.__mro__) for name, member in vars(base).items()}
    return {n: m for n, m in members.items() if isinstance(m, types.FunctionType) and not n.startswith("__")}


def _tuple_class(thing: Compilable, fields: tuple[str, ...]) -> Any:
    cls: type = type(thing)
    users = has_users_class(thing)
    # Compiling freezes the globals that a method reads, so a change to one makes another type.
    mark = _mark_of(cls) if users else cls.__module__
    key = (cls.__name__, fields, mark) if mark else (cls, fields, tuple(map(closures.snapshot, _methods(cls).values())))
    with _lock:
        if key not in _tuple_classes:
            # Numba knows a tuple's class by its name, and a cell that is run again makes a class of the same name.
            name = f"{cls.__name__}_{marks.name_for(mark)}_{'_'.join(fields)}".replace(".", "_")
            _tuple_classes[key] = _by_name[name] = _make_tuple_class(name, fields, _methods(cls), users)
        made = _tuple_classes[key]
        made.source, made.is_current = cls, lambda: not users or _mark_of(made.source) == mark
        return made


def _mark_of(cls: type) -> str | None:
    return vars(cls).get("code_mark") or marks.mark_of(sorted(_methods(cls).items()))


def _make_tuple_class(name: str, fields: tuple[str, ...], methods: dict[str, types.FunctionType], users: bool) -> Any:
    # On Numba's own type, a method would hide other tuples' fields of its name.
    class Type(numba.types.NamedTuple):  # type: ignore[misc]
        def __bool__(self) -> bool:  # Numba would drop `self` from calls on a tuple without fields.
            return True

        def __reduce__(self) -> tuple[Any, ...]:  # for the cache on disk
            return _type_named, (name, self.types)

    members = {"_fields": fields, "_make": None, "_asdict": None, "numba_type": Type, "is_users": users}
    cls = type(name, (tuple,), members)
    register_model(Type)(models.TupleModel)
    typeof_impl.register(cls)(lambda value, context: Type([typeof_impl(field, context) for field in value], cls))
    for method_name, method in methods.items():
        own = not method.__module__.startswith("fewest.")
        options = dict(_USERS_OPTIONS) if own else OPTIONS | inlining.OPTIONS
        if method.__annotations__.get("return") is Array:  # Numba lets only code that counts references return a view.
            options |= {"_nrt": True}
        options["forceinline"] = getattr(method, "is_inlined", True)
        overload_method(Type, method_name, strict=False, jit_options=options)(_chooser(cls, method_name, method, own))
    return cls


def _chooser(cls: Any, name: str, method: types.FunctionType, own: bool) -> Callable[..., Any]:
    @functools.wraps(method)
    def choose(*argument_types: Any, **keywords: Any) -> Any:
        # Classes with one mark share this type. Only the latest is known to have that mark still.
        return closures.with_helpers_compiled(_methods(cls.source)[name]) if own else method

    return choose


def _type_named(name: str, field_types: Any) -> Any:
    return _by_name[name].numba_type(field_types, _by_name[name])
