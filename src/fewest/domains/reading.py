"""What the domains' readers share: an input that is a file or typed, and rows of numbers."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any, TypeVar

from fewest import text as plain
from fewest.core.errors import InputError
from fewest.core.words import located, quoted

T = TypeVar("T")


def is_file(source: str) -> bool:
    """Whether an input names a file, even one that is missing."""
    return source == "-" or os.path.exists(source) or bool(re.fullmatch(r"[^\n{]*\.[A-Za-z]\w{1,4}", source))


def parsed(source: str, parse: Callable[[str], T]) -> T:
    """From a file or from typed text. An error names which."""
    with located(plain.name_of(source) if is_file(source) else quoted(source, 60)):
        return parse(plain.read(source) if is_file(source) else plain.tidy(source))


def each_line(source: str, make: Callable[[str], T]) -> list[T]:
    """An instance from each line."""

    def parse(text: str) -> list[T]:
        lines = [(number, line) for number, line in plain.uncommented_lines(text) if line.strip(' \t,;"')]
        if not lines:
            raise InputError("There is no puzzle here.")
        if len(lines) == 1:
            return [make(lines[0][1])]
        made = []
        for number, line in lines:
            with located(f"line {number}"):
                made.append(make(line))
        return made

    return parsed(source, parse)


def each_row(source: str, make: Callable[[list[int]], T]) -> list[T]:
    """An instance from each line of whole numbers."""

    def from_line(line: str) -> T:
        if len(row := whole_numbers(line)) == 1 and (is_file(source) or abs(row[0]) > 9):
            raise InputError("This is a single number. Write each puzzle on one line, with spaces between its numbers.")
        return make(row)

    return each_line(source, from_line)


def whole_numbers(line: str) -> list[int]:
    cells = plain.cells(re.sub(r"[\[\]()]", " ", line).strip(" \t,;"))
    if (stray := next((cell for cell in cells if plain.whole(cell) is None), None)) is not None:
        raise InputError(f"{quoted(stray) if stray else 'An empty cell'} is not a whole number.")
    return [plain.whole(cell) or 0 for cell in cells]


def as_list(values: Any, what: str) -> list[Any]:
    """A list, a tuple, an array or a range, as a list of Python's own values. Text is a row of whole numbers."""
    if isinstance(values, str):
        values = whole_numbers(plain.tidy(values))
    values = values.tolist() if hasattr(values, "tolist") else values
    if not isinstance(values, Iterable) or isinstance(values, Mapping | Set) or not (listed := list(values)):
        raise InputError(f"{what} must be a list that is not empty, not {str(values)[:60]!r}.")
    return [value.item() if hasattr(value, "item") else value for value in listed]


def distinct_numbers(values: Any, what: str) -> list[int]:
    listed, seen = as_list(values, what), set[int]()
    for value in listed:
        if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 2**53 or value % 1:
            raise InputError(f"{what} must hold whole numbers, not {value!r}.")
        if value in seen:
            raise InputError(f"{what} has {value} twice.")
        seen.add(int(value))
    return list(map(int, listed))
