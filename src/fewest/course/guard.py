"""Calling a student's function, and stopping it if it does not end.

It may run so many lines of its own. A count gives the same verdict on every machine, which a clock would not.
"""

import contextlib
import copy
import functools
import io
import sys
import sysconfig
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

_COURSE = str(Path(__file__).parent)
_LIBRARIES = (str(Path(__file__).parents[1]), "<frozen", *map(sysconfig.get_path, ("stdlib", "purelib", "platlib")))
NEVER_ENDS = "It does not end, or takes far longer than it should, so it was stopped."


class Fault(Exception):
    """The function gave no answer. The message says why."""


class _OutOfLines(BaseException):
    """Not an Exception, so that the student's code does not catch it."""


class Guarded:
    """What it prints is dropped, as it runs hundreds of times.

    `arguments` and `answer` are those of its last call. An iterator is made a list, and `gave_iterator` notes that.
    """

    def __init__(self, function: Callable[..., Any], lines: int) -> None:
        self._function, self._lines, self._left = function, lines, 0
        self.arguments: tuple[Any, ...] = ()
        self.answer: Any = None
        self.gave_iterator = False

    def __call__(self, *arguments: Any) -> Any:
        self.arguments, self._left, earlier = arguments, self._lines, sys.gettrace()
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                sys.settrace(self._enter)
                try:
                    answer = self._function(*(_own_copy(argument) for argument in arguments))
                    self.gave_iterator = isinstance(answer, Iterator)
                    self.answer = list(answer) if self.gave_iterator else answer
                    return self.answer
                finally:
                    sys.settrace(earlier)
        except (_OutOfLines, RecursionError, MemoryError):
            raise Fault(NEVER_ENDS) from None
        except (NotImplementedError, Fault):
            raise
        except Exception as error:
            if "ellipsis" in str(error):
                raise Fault("It uses a function that still has its three dots. Do the exercise before it.") from None
            frames = traceback.extract_tb(error.__traceback__)
            own = [frame.line for frame in frames if frame.line and not frame.filename.startswith(_LIBRARIES)]
            raise Fault(
                f"It raises {type(error).__name__}: {error}" + "".join(f"\nin the line: {line}" for line in own[-1:])
            ) from None

    def _enter(self, frame: FrameType, event: str, _: Any) -> Any:
        return self._count if _is_counted(frame.f_code.co_filename) else None

    def _count(self, frame: FrameType, event: str, _: Any) -> Any:
        self._left -= 1
        if self._left < 0:
            raise _OutOfLines
        return self._count


@functools.cache
def _is_counted(file: str) -> bool:
    return file.startswith(_COURSE) or not file.startswith(_LIBRARIES)


def _own_copy(argument: Any) -> Any:
    """A function that changes its input must not spoil the checker's."""
    return copy.deepcopy(argument) if isinstance(argument, list | dict | set | np.ndarray) else argument
