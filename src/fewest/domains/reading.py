"""What the domains' readers share: an input that is a file or typed, and rows of numbers."""

import itertools
import os
import re
from collections.abc import Callable, Iterable, Mapping, Set
from contextlib import nullcontext
from typing import Any, TypeVar

from fewest import text as plain
from fewest.core.errors import InputError
from fewest.core.words import located, quoted
from fewest.text import tables
from fewest.text.lines import cells_in
from fewest.text.tables import Row

T = TypeVar("T")


def is_file(source: str) -> bool:
    """Whether an input names a file, even one that is missing."""
    return source == "-" or os.path.exists(source) or bool(re.fullmatch(r"[^\n{]*\.[A-Za-z]\w{1,4}", source))


def parsed(source: str, parse: Callable[[str], T]) -> T:
    """From a file or from typed text. An error names which."""
    with located(plain.name_of(source) if is_file(source) else quoted(source, 60)):
        return parse(plain.read(source) if is_file(source) else plain.tidy(source))


def from_each(rows: list[Row], make: Callable[[list[str]], T]) -> list[T]:
    """An instance from each row."""
    if not rows:
        raise InputError("There is no puzzle here.")
    made = []
    for row in rows:
        with located(f"line {row.line}") if len(rows) > 1 else nullcontext():
            made.append(make(row.cells[: row.width]))
    return made


def each_stack(source: str, make: Callable[[list[int]], T]) -> list[T]:
    """An instance from each row of whole numbers. A lone number counts the rows, or the numbers in the next one."""

    def from_row(cells: list[str]) -> T:
        if len(row := whole_numbers(",".join(cells))) == 1 and (is_file(source) or abs(row[0]) > 9):
            raise InputError("This is a single number. Write each puzzle on one line, with spaces between its numbers.")
        return make(row)

    def parse(text: str) -> list[T]:
        if goal := re.search(r"(?im)^\W*(goal|target)\b.*\d.*", text):
            raise InputError(f"{quoted(goal[0])} gives a goal. The goal is always the sorted order, so leave it out.")
        rows = _stacks_in(tables.table_in(_a_list_a_line(text)))
        if len(rows) > 1 and tables.is_counting(rows[0].filled) and "0" not in rows[1].cells and rows[0].width > 1:
            rows = rows[1:]  # It numbers the columns.
        kept = [row for row, below in itertools.pairwise(rows) if row.filled != [str(below.width)] or below.width == 1]
        kept += rows[-1:]
        if len(kept) > 1 and kept[0].filled == [str(len(kept) - 1)] and kept[1].width > 1:
            kept.pop(0)
        return from_each(kept, from_row)

    return parsed(source, parse)


def _stacks_in(table: tables.Table) -> list[Row]:
    """Under a heading, one cell may hold a row's whole stack."""
    if not (heading := table.heading):
        return table.rows
    stacks = [[cell for cell in row.filled if re.search(r"\d[ ,]+-?\d", cell)] for row in table.rows]
    if all(len(cells) == 1 for cells in stacks):
        return [Row(row.line, cells) for row, cells in zip(table.rows, stacks, strict=True)]
    if heading.width == 2 and len(table.rows) > 2 and table.rows[0].width == 2:
        raise InputError(f"line {heading.line}: this table has a row for each piece. Write each puzzle on one line.")
    return table.rows


def _a_list_a_line(text: str) -> str:
    """NumPy and R wrap a long list. A list may also have a number or a name in front."""
    text = re.sub(r"\n *\[(?!1\])\d+\](?= +-?\d)", " ", text)
    text = re.sub(r"(?m)^ *(\[1\]|\d+[.)]|[a-zA-Z_][\w ]*[:=]) +(?=[\[(]?-?\d+[ ,]+-?\d+\b(?!\.))", "", text)
    if re.search(r"[\[(]\s*[\[(]", text) or not re.search(r"\d\.?[\])]", text):
        return text
    unwrapped = re.sub(r"[\[(]([^\[\]()]*)[\])](?=[, ]*$)", lambda one: " ".join(one[1].split()), text, flags=re.M)
    return re.sub("[,;]", " ", unwrapped)


def whole_numbers(line: str) -> list[int]:
    if re.search(r"[\])][\s,]*[\[(]", line):
        raise InputError("This has several lists in brackets, where one list of numbers is wanted.")
    cells = cells_in(re.sub(r"[\[\]()]", " ", line).strip(" \t,;"))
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
    return [value.tolist() if hasattr(value, "tolist") else value for value in listed]


def distinct_numbers(values: Any, what: str) -> list[int]:
    listed, seen = as_list(values, what), set[int]()
    for value in listed:
        if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 2**53 or value % 1:
            raise InputError(f"{what} must hold whole numbers, not {value!r}.")
        if value in seen:
            raise InputError(f"{what} has {value} twice.")
        seen.add(int(value))
    return list(map(int, listed))
