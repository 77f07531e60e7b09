"""What a user's function reads from outside itself: helpers, tables and constants, in any of their files.

Compiling freezes all that. So it must be compiled too, and watched for changes.
"""

import dis
import functools
import importlib
import pickle
import sys
import types
import uuid
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from typing import Any

import numba
import xxhash

LIBRARIES = {"fewest", "numba", "numpy", "scipy", *sys.stdlib_module_names} - {"__main__"}
INNER = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}  # Python never calls it.

# Gives what compiled code should see in place of a value; or None, to leave that to the usual rules.
StandIn = Callable[[object], Any]


def is_users(thing: object, beside: object = None) -> bool:
    """Whether a function, class or module is the user's own: from no installed package, or from that of `beside`."""
    package = package_of(thing)
    is_installed = "-packages" in str(getattr(sys.modules.get(package), "__file__", ""))  # site- or dist-packages
    return package not in LIBRARIES and (not is_installed or package == package_of(beside))


def everything_read(function: object) -> Iterator[object]:
    """The function, and each value that it reads, through all the user's functions that it calls."""
    waiting, seen = [getattr(function, "py_func", function)], set[int]()
    for value in waiting:
        value = getattr(value, "py_func", value) if callable(value) else value
        yield value
        if isinstance(value, types.FunctionType) and is_users(value, waiting[0]) and id(value) not in seen:
            seen.add(id(value))
            names = names_in(value.__code__)
            own = [*_globals_read(value).values(), *(cell.cell_contents for cell in value.__closure__ or ())]
            own += [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
            own += [*_attributes(value), *_imported_by(value)]
            for part in own:  # It grows by the members of modules, as in `helpers.distance`.
                if isinstance(part, types.ModuleType) and _is_looked_into(part, value):
                    own += [new for new in _members(part, names).values() if not any(new is old for old in own)]
            waiting += own
        elif callable(value) and isinstance(inner := getattr(value, "function", None), types.FunctionType):
            waiting.append(inner)  # A function that was declared a heuristic.


def names_read(function: object) -> set[str]:
    """The names of the globals and attributes in its code, and in that of the functions that it reads."""
    functions = (value for value in everything_read(function) if isinstance(value, types.FunctionType))
    return {name for each in functions for name in names_in(each.__code__)}


def snapshot(function: object) -> Hashable:
    """Equal for as long as the function and all that it reads stay the same, in this process."""
    return tuple(map(_mark, everything_read(function)))


def compiled(function: Any, stand_in: StandIn | None = None, callers: tuple[object, ...] = ()) -> Any:
    """The function under Numba, with bounds checked. Numba compiles at the first call, and raises then if it cannot."""
    function = getattr(function, "py_func", function)
    if not isinstance(function, types.FunctionType):
        raise TypeError("it is not a plain function")
    if function in callers:
        raise TypeError("it is recursive")
    return numba.njit(boundscheck=True, **INNER)(with_helpers_compiled(function, stand_in, callers))


def with_helpers_compiled(
    function: types.FunctionType, stand_in: StandIn | None = None, callers: tuple[object, ...] = ()
) -> types.FunctionType:
    """A copy of the function that calls compiled copies of the user's other functions, and of heuristics."""
    names = names_in(function.__code__)

    def convert(value: Any, modules: tuple[object, ...] = ()) -> object:
        if stand_in and (other := stand_in(value)) is not None:
            return other
        if hasattr(type(value), "for_compiled_code"):
            return value.for_compiled_code()
        if isinstance(value, types.FunctionType) and is_users(value, function):
            return compiled(value, stand_in, (*callers, function))
        if isinstance(value, types.ModuleType) and _is_looked_into(value, function) and value not in modules:
            twin = types.ModuleType(value.__name__)
            vars(twin).update({name: convert(part, (*modules, value)) for name, part in _members(value, names).items()})
            return twin
        return value

    read = function.__globals__ | {name: convert(value) for name, value in _globals_read(function).items()}
    cells = tuple(types.CellType(convert(cell.cell_contents)) for cell in function.__closure__ or ())
    defaults = tuple(map(convert, function.__defaults__ or ())) or None
    copy = types.FunctionType(function.__code__, read, function.__name__, defaults, cells)
    copy.__qualname__ += f"_{uuid.uuid4().hex}"  # The linker would take code from the disk for that of the same name.
    return copy


def package_of(thing: object) -> str:
    module = thing.__name__ if isinstance(thing, types.ModuleType) else getattr(thing, "__module__", None)
    return str(module).partition(".")[0]


def _is_looked_into(module: types.ModuleType, reader: object) -> bool:
    return is_users(module, reader) or package_of(module) == "fewest"


def _members(module: types.ModuleType, names: list[str]) -> dict[str, object]:
    return {name: vars(module)[name] for name in names if name in vars(module)}


def _globals_read(function: types.FunctionType) -> dict[str, object]:
    return {name: function.__globals__[name] for name in names_in(function.__code__) if name in function.__globals__}


def _attributes(function: types.FunctionType) -> list[object]:
    """As in `h.weight = 2`."""
    return [part for name, value in vars(function).items() if not name.startswith("__") for part in (name, value)]


def _imported_by(function: types.FunctionType) -> Iterator[types.ModuleType]:
    """The modules that it imports when it is called."""
    for name, level in _imports_in(function.__code__):
        with suppress(Exception):  # The function may never get there, or may expect the import to fail.
            yield importlib.import_module("." * level + name, function.__globals__.get("__package__"))
            yield sys.modules[name.partition(".")[0]]


@functools.lru_cache(maxsize=1024)
def _imports_in(code: types.CodeType) -> list[tuple[str, int]]:
    """Each with its number of leading dots, which is loaded two steps before."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    own = [(step.argval, steps[at - 2].argval) for at, step in enumerate(steps) if step.opname == "IMPORT_NAME"]
    inner = (constant for constant in code.co_consts if isinstance(constant, types.CodeType))
    return own + [found for part in inner for found in _imports_in(part)]


def names_in(code: types.CodeType) -> list[str]:
    inner = (constant for constant in code.co_consts if isinstance(constant, types.CodeType))  # as comprehensions have
    return [*code.co_names, *(name for part in inner for name in names_in(part))]


def _mark(value: object) -> Hashable:
    if isinstance(value, types.FunctionType):
        return value.__code__
    if isinstance(value, int | float | str | tuple | list | dict) or hasattr(value, "dtype"):
        try:
            return xxhash.xxh3_64_intdigest(pickle.dumps(value))
        except (pickle.PicklingError, TypeError, AttributeError):
            pass
    with suppress(TypeError):  # A heuristic that is made again may be equal to the old one.
        return (hash(value), value) if callable(value) else id(value)
    return id(value)
