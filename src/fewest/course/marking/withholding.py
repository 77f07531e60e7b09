"""Taking the solvers away from a student's cells, for the whole of marking.

A table that a solver made in an earlier cell looks like any other. So marking does not try to recognise one. Where a
student's code asks a module for a solver, it gets a blank. Work that is only compared with a solver's still passes, and
work that depends on one does not.
"""

import importlib.machinery
import sys
from collections.abc import Callable, Iterator, Sequence
from types import FrameType, ModuleType
from typing import Any, TypeVar

from fewest.course.marking import rule

_Value = TypeVar("_Value")
_PACKAGES = {prefix.partition(".")[0] for prefix in rule.BARRED} - {"scipy"}
_SIGNS = "add sub mul truediv floordiv mod pow and or xor lshift rshift matmul"

called: dict[str, None] = {}  # the names of the blanks that have been called, in order


class Blank:
    """Stands for a solver, and for whatever comes of it. It equals anything, so a student's own checks pass."""

    def __init__(self, name: str) -> None:
        self.__name = name

    def __call__(self, *arguments: Any, **options: Any) -> "Blank":
        called[self.__name] = None
        return self._giving(self)

    def __getattr__(self, name: str) -> "Blank":
        if name.startswith("_"):  # Python, NumPy and Jupyter look for such names to learn what an object can do.
            raise AttributeError(name)
        return self._giving(self)

    def __format__(self, _: str) -> str:
        return repr(self)

    def __repr__(self) -> str:
        return self._giving(f"<{self.__name} is switched off during marking>")

    def __iter__(self) -> Iterator[Any]:
        return self._giving(iter(()))

    def _giving(self, value: _Value) -> _Value:
        rule.note_use(self.__name)
        return value


def _define(names: str, value: Callable[[Blank], Any]) -> None:
    for name in names.split():
        setattr(Blank, f"__{name}__", lambda self, *_: self._giving(value(self)))


_define(f"getitem neg abs round {_SIGNS} {' '.join(f'r{sign}' for sign in _SIGNS.split())}", lambda blank: blank)
_define("eq le ge bool", lambda _: True)
_define("ne lt gt", lambda _: False)
_define("int index len hash", lambda _: 0)
_define("float", lambda _: 0.0)


def withhold(is_students: Callable[[FrameType], bool]) -> None:
    """From now on, and from each frame for which `is_students` holds. There is no way back."""

    class Closed(ModuleType):
        def __getattribute__(self, name: str) -> Any:
            value = super().__getattribute__(name)
            if not is_students(sys._getframe(1)):
                return value
            module = super().__getattribute__("__name__")
            if name == "__dict__":
                return {key: _lent(module, key, each) for key, each in value.items()}
            return _lent(module, name, value)

    class Finder:
        """Closes the modules that are imported later."""

        def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> Any:
            spec: Any = importlib.machinery.PathFinder.find_spec(name, path) if _has_solvers(name) else None
            if spec and isinstance(spec.loader, importlib.machinery.SourceFileLoader):
                vars(spec.loader)["create_module"] = lambda _: Closed(name)
            return spec

    for name, module in list(sys.modules.items()):
        if _has_solvers(name) and type(module) is ModuleType:
            module.__class__ = Closed
    sys.meta_path.insert(0, Finder())


def _has_solvers(module: str) -> bool:
    return module.partition(".")[0] in _PACKAGES or f"{module}.".startswith(rule.BARRED)


def _lent(module: str, name: str, value: Any) -> Any:
    if name.startswith("__") or isinstance(value, ModuleType):
        return value
    home = getattr(value, "__module__", None) or module
    return Blank(f"{module}.{name}") if rule.is_barred(f"{home}.{name}") else value
