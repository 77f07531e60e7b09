"""From text to a table of cells, and from a table to the one puzzle that it holds.

Comments, titles, rules, delimiters, a heading, an index and the marks in numbers are dealt with here. A *layout* is a
function from a table to a puzzle. It accounts for every cell, or raises a Misfit; it gives None if it plainly does not
apply. `agreed` tries all the layouts, and never prefers one.
"""

import functools
import itertools
import math
import operator
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from fewest import text as plain
from fewest.core.costs import as_number, is_number
from fewest.core.errors import InputError, one_of
from fewest.core.words import quoted
from fewest.text.lines import delimiter_of, lines_in, split, without_rs_numbers

T = TypeVar("T")

NOTHING = {"", "-", "--", "\u2013", "\u2014", "x", "na", "n/a", "nan", "none", "null"}
INFINITY = {"inf", "+inf", "infinity", "\u221e", "math.inf", "np.inf"}
_WORD = re.compile(r"[^\W\d_]{2}")
_DECIMAL_COMMA = re.compile(r"[+-]?(\d+,(\d{1,2}|\d{4,})|0,\d+|\d{1,3}(\.\d{3})+,\d+)([eE][+-]?\d+)?")
_ONE_MARK = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_SPACED = re.compile(r"\d{1,3}([ ']\d{3})+([.,]\d+)?")  # as in French and Swiss spreadsheets
_GROUPED = re.compile(r"\d{1,3}(,\d{3})+(\.\d+)?")
SAMPLE_LINES = 200


class Row(NamedTuple):
    line: int
    cells: list[Any]  # text; or in a table from Python, any values

    @property
    def width(self) -> int:
        """Without the empty cells at its end."""
        width = len(self.cells)
        while width and is_empty(self.cells[width - 1]):
            width -= 1
        return width

    @property
    def filled(self) -> list[Any]:
        return [cell for cell in self.cells if not is_empty(cell)]

    def __str__(self) -> str:
        return quoted(" ".join(map(str, self.filled)))


class Misfit(InputError):
    """Why a layout does not fit. If none does, the reason that `reached` furthest is given."""

    def __init__(self, line: int, reason: str, reached: float | None = None) -> None:
        super().__init__(f"line {line}: {reason}" if line else reason)
        self.reached = line if reached is None else reached


@dataclass
class Table:
    rows: list[Row]
    heading: Row | None = None
    delimiter: str = ","
    after_gaps: list[int] = field(default_factory=list)  # the lines of the rows that follow an empty one

    def number(self, cell: Any, line: int) -> float | None:
        """None if it holds none. Raises a Misfit if its mark could part either thousands or decimals."""
        if not isinstance(cell, str):
            return value if is_number(value := as_number(cell)) else None
        if cell.isdecimal() and len(cell) < 19:
            return int(cell)
        if _SPACED.fullmatch(cell):
            return plain.number(re.sub("[ ']", "", cell).replace(",", "."))
        if _ONE_MARK.fullmatch(cell) and not self._is_decimal(cell):
            whole, decimal = re.sub(r"\D", "", cell), cell.replace(",", ".") + "0"
            raise Misfit(
                line, f"the mark in {cell!r} could part thousands or decimals. Write {whole} or {decimal}.", 1e18
            )
        if _DECIMAL_COMMA.fullmatch(cell) or (_ONE_MARK.fullmatch(cell) and "," in cell):
            return plain.number(cell.replace(".", "").replace(",", "."))
        if _GROUPED.fullmatch(cell):
            return plain.number(cell.replace(",", ""))
        return math.inf if cell.lower() in INFINITY else plain.number(cell)

    def _is_decimal(self, cell: str) -> bool:
        """A mark with three digits after it. Those who part cells by semicolons often part thousands by points."""
        if "," in cell or self._has_decimal_commas:
            return "," in cell and self._has_decimal_commas
        return self.delimiter != ";" or self._has_decimal_points

    @functools.cached_property
    def _has_decimal_commas(self) -> bool:
        return any(map(_DECIMAL_COMMA.fullmatch, self._texts()))

    @functools.cached_property
    def _has_decimal_points(self) -> bool:
        return any(re.fullmatch(r"\d+\.\d+", cell) and not _ONE_MARK.fullmatch(cell) for cell in self._texts())

    def _texts(self) -> Iterator[str]:
        return (cell for row in self.rows for cell in row.cells if isinstance(cell, str))

    def check_one_block(self, what: str) -> None:
        """Rows may all stand apart, but blocks of rows are several tables."""
        starts = [place for place, row in enumerate(self.rows) if place and row.line in self.after_gaps]
        if starts and min(map(operator.sub, [*starts, len(self.rows)], [0, *starts])) > 1:
            reason = f"an empty line parts this text into {len(starts) + 1} {what}. Give one in each file."
            raise Misfit(self.rows[starts[0]].line, reason, math.inf)


def agreed(layouts: Mapping[str, Callable[[], T | None]], format: str = "auto", what: str = "puzzle") -> T:
    """What all the layouts that fit agree on. A `format` names the only one to try."""
    names = list(layouts) if one_of(f"{what} format", format, ["auto", *layouts]) == "auto" else [format]
    readings, misfits = dict[str, T](), list[Misfit]()
    for name in names:
        try:
            if (reading := layouts[name]()) is not None and reading not in readings.values():
                readings[name] = reading
        except Misfit as misfit:
            misfits.append(misfit)
    if len(readings) > 1:
        choices = " or ".join(f"--format {name}" for name in readings)
        raise InputError(f"This could be read as more than one {what}. Say which is meant, with {choices}.")
    if readings:
        return next(iter(readings.values()))
    if misfits:
        raise InputError(str(max(misfits, key=lambda misfit: misfit.reached)))
    raise InputError(f"There is no {what} here" + ("." if format == "auto" else f", in the format {format}."))


def is_empty(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell) or (isinstance(cell, float) and math.isnan(cell))


def is_numeric(cell: Any) -> bool:
    """Whether it is a number, or stands in place of one."""
    if not isinstance(cell, str):
        return is_empty(cell) or is_number(as_number(cell))
    is_written = re.fullmatch(r"[+-]?[\d.,]*\d[\d.,]*([eE][+-]?\d+)?", cell) or _SPACED.fullmatch(cell)
    return bool(is_written) or cell.lower() in NOTHING | INFINITY


def is_counting(cells: list[str]) -> bool:
    """As the labels are that pandas gives to rows and columns that have none."""
    return cells == list(map(str, range(len(cells))))


def table_of(values: Any) -> Table:
    """From a DataFrame, an array or a list of rows. A DataFrame's index becomes a column only if it has labels."""
    heading = None
    if hasattr(values, "columns"):
        if values.index.nlevels > 1:  # as in OSMnx's table of edges
            values = values.reset_index()
        names, labels = list(values.columns), list(values.index)
        rows = values.astype(object).where(values.notna(), None).to_numpy().tolist()
        if labels != list(range(len(labels))) and sorted(map(str, labels)) == sorted(map(str, names)):
            rows = [["", *names], *([label, *row] for label, row in zip(labels, rows, strict=True))]
        elif names != list(range(len(names))):
            heading = Row(0, names)
        values = rows
    values = values.tolist() if hasattr(values, "tolist") else values
    return Table([Row(0, list(row)) for row in values], heading)


def table_in(text: str, is_data: Callable[[Any], bool] = is_numeric, brackets: bool = True) -> Table:
    """`is_data` tells the cells that a title or a heading would not be made of."""
    text = without_rs_numbers(text)
    lines = (brackets and plain.bracketed_rows(text)) or lines_in(text, has_names=True)
    filled = [(number, line) for number, line in itertools.islice(lines, SAMPLE_LINES) if line.strip()]
    if len(filled) == 1 and "/" in filled[0][1]:  # typed on a command line
        lines = filled = [(filled[0][0], part) for part in filled[0][1].split("/")]
    table = Table([], delimiter=delimiter_of([line for _, line in filled]))
    is_after_a_gap = False
    for row in map(Row._make, split(lines, table.delimiter)):
        if not any(row.cells):
            is_after_a_gap = True
            continue
        if is_after_a_gap:
            table.after_gaps.append(row.line)
        table.rows.append(row)
        is_after_a_gap = False
    if table.rows:
        _restore_rows(table, text)
        _leave_out_titles(table, is_data)
        _leave_out_margin(table)
        is_indented = dict(filled).get(table.rows[0].line, "").startswith((" ", '"'))
        _take_heading(table, is_data, is_indented)
    return table


def _restore_rows(table: Table, text: str) -> None:
    """A line that begins with a name such as #1 is no comment, if that name stands in other rows too."""
    names = {cell for row in table.rows for cell in row.cells if cell.startswith("#")} if "#" in text else set()
    if names:
        lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.startswith("#")]
        rows = (Row(*row) for line in lines for row in split([line], table.delimiter))
        table.rows = sorted([*table.rows, *(row for row in rows if row.cells[0] in names)], key=lambda row: row.line)


def _is_foreign(row: Row, others: list[Row], is_data: Callable[[Any], bool]) -> bool:
    """Whether none of its words stands in any other row."""
    words = {cell for cell in row.cells if not is_data(cell)}
    return all(words.isdisjoint(other.cells) for other in others)


def _leave_out_titles(table: Table, is_data: Callable[[Any], bool]) -> None:
    """A title is made of words that the table does not use, and does not have the shape of its rows."""
    rows = table.rows
    middle = rows[len(rows) // 2 :][:SAMPLE_LINES]
    width = Counter(len(row.filled) for row in middle).most_common(1)[0][0]
    has_data = any(is_data(cell) for row in middle for cell in row.filled)
    has_words = all(not all(map(is_data, row.filled)) for row in middle[:-1] or middle)

    is_even = len(rows) > 2 and all(len(row.filled) == width for row in rows[1:SAMPLE_LINES])

    def is_title(row: Row, others: list[Row], is_on_top: bool) -> bool:
        cells = row.filled
        data = sum(map(is_data, cells))
        if not others or is_data(cells[0]) or not any(_WORD.search(cell) and not is_data(cell) for cell in cells):
            return False
        if data:
            may_be_a_row = has_words and len(cells) < width and not is_even  # as at the tip of a triangle
            is_apart = 2 * data <= len(cells) and len(cells) != width and not may_be_a_row
        elif not is_on_top or len(cells) == 1:
            is_apart = has_data or len(cells) != width
        else:  # It may be the heading.
            is_followed = has_data and not any(map(is_data, others[0].filled))
            is_parted = table.delimiter == " " and (others[0].line in table.after_gaps or abs(len(cells) - width) > 1)
            is_apart = is_followed or is_parted
        return is_apart and _is_foreign(row, others, is_data)

    titles = []
    while is_title(rows[0], rows[1:], is_on_top=True):
        titles.append(rows.pop(0))
    while is_title(rows[-1], rows[:-1], is_on_top=False):
        titles.append(rows.pop())
    plain.leave_out(sorted((row.line, " ".join(row.filled)) for row in titles))


def _leave_out_margin(table: Table) -> None:
    while not any(row.cells[0] for row in table.rows):
        table.rows = [Row(line, cells[1:]) for line, cells in table.rows]


def _take_heading(table: Table, is_data: Callable[[Any], bool], is_indented: bool) -> None:
    """Names above columns of numbers. With them goes the index that pandas and R write."""
    top, *rows = table.rows
    if not rows or len(top.filled) < 2:
        return
    names, index = top.filled, [row.cells[0] for row in rows]
    has_corner = not top.cells[0] or (is_indented and all(row.width == len(names) + 1 for row in rows))
    has_numbers = any(is_numeric(name) and name.lower() != "x" for name in names)
    are_words = not has_numbers and 2 * sum(map(is_data, names)) <= len(names)
    has_data = any(is_data(cell) for row in rows[:SAMPLE_LINES] for cell in row.filled)
    if len(names) > 2 and top.cells[0].lower().rstrip(".") in ("id", "index", "no", "number", "row"):
        has_corner, names = True, names[1:]
    if has_corner and all(map(str.isdecimal, index)) and len(set(index)) == len(index):
        if is_counting(names) and is_counting(index) and (not top.cells[0] or is_indented):
            table.rows = [Row(line, cells[1:]) for line, cells in rows]
        elif are_words:
            table.heading, table.rows = Row(top.line, names), [Row(line, cells[1:]) for line, cells in rows]
    elif are_words and has_data and _is_foreign(top, rows, is_data):
        table.heading, table.rows = top, rows
