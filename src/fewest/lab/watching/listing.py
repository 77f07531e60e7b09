"""The source of a student's search, gathered function by function as it runs."""

import inspect
import textwrap
from contextlib import suppress
from types import CodeType, FrameType

from fewest.search.protocol import NONE
from fewest.textbook import Node


class Listing:
    def __init__(self, lines: list[str]) -> None:
        self._lines, self._tried = lines, set[CodeType]()
        self._listed: list[tuple[str, range, int]] = []  # a file, some of its lines, and their place here

    def place_of(self, code: CodeType, line: int) -> int:
        """The function is added if no listed one holds that line."""
        for name, lines, place in self._listed:
            if name == code.co_filename and line in lines:
                return place + lines.index(line)
        if code in self._tried:
            return NONE
        self._tried.add(code)
        with suppress(OSError):  # Code that was typed at a prompt has no source.
            source, first = inspect.getsourcelines(code)
            self._listed.append((code.co_filename, range(first, first + len(source)), len(self._lines)))
            self._lines += textwrap.dedent("".join(source)).splitlines()
        return self.place_of(code, line)

    def running(self, frame: FrameType | None) -> int:
        """Past `Node.children`, and past comprehensions, which are part of a line."""
        while frame and (
            frame.f_code is Node.children.__code__ or frame.f_code.co_name.endswith(("comp>", "<genexpr>"))
        ):
            frame = frame.f_back
        return self.place_of(frame.f_code, frame.f_lineno) if frame else NONE
