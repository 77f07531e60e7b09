"""Layouts of a square table, which both a tour's distances and a graph's edges may have."""

import itertools
from typing import Any, NamedTuple

from fewest import text as plain
from fewest.core.words import counted, quoted
from fewest.text.tables import NOTHING, Misfit, Row, Table, is_empty, is_numeric

Entry = float | None  # None for an empty cell


class Square(NamedTuple):
    entries: list[list[Entry]]  # [from][to], with 0 on the diagonal
    labels: list[Any] | None

    def half(self, is_lower: bool) -> list[Entry]:
        rows = enumerate(self.entries)
        return [entry for i, row in rows for entry in (row[:i] if is_lower else row[i + 1 :])]

    def is_triangle_of(self, filler: Entry) -> bool:
        """Whether one half is all this, and the other has none of it."""
        halves = self.half(is_lower=True), self.half(is_lower=False)
        return any(set(one) == {filler} and filler not in other for one, other in (halves, halves[::-1]))

    def mirrored(self) -> "Square":
        def either(i: int, j: int) -> float:
            return min(filter(None, (self.entries[i][j], self.entries[j][i])), default=0)

        places = range(len(self.entries))
        rows: list[list[Entry]] = [[either(i, j) for j in places] for i in places]
        return Square(rows, self.labels)


def unlabelled(table: Table, is_told: bool) -> Square | None:
    """Perhaps under its size, or under its columns' names or numbers. Unless `is_told`, the diagonal must be plain."""
    rows, names = _without_size(table.rows), table.heading.filled if table.heading else []
    if rows and len(rows) > 2 and [str(cell) for cell in rows[0].filled] == list(map(str, range(len(rows) - 1))):
        rows = rows[1:]
    if not rows or (not is_told and not any(is_numeric(row.cells[0]) for row in rows[1:] or rows)):
        return None
    if not table.heading and len(rows) > 1 and not any(map(is_numeric, rows[0].filled)):
        return None
    has_corner = not is_told and len(rows) > 2 and is_empty(rows[0].cells[0]) and _has_numbered_labels(rows)
    if has_corner and not any(map(is_empty, rows[1].cells[1:2])):  # Were it a distance, it would be like the diagonal.
        return None
    return Square(_entries(table, rows, is_told), names if len(names) == len(rows) else None)


def labelled(table: Table, is_told: bool) -> Square | None:
    """With labels down the side, and perhaps the same across the top."""
    rows = _without_size(table.rows)
    if len(rows) > 1 and all(not is_numeric(row.cells[0]) for row in rows[1:]):
        return _with_words(table, rows)
    if table.heading and len(rows) > 1 and rows[0].width == len(rows) + 1:  # The numbers at the side are an index.
        labels = table.heading.filled[-len(rows) :] if table.heading.width > len(rows) else []
        if labels and [row.cells[0] for row in rows] in _countings(len(rows)):
            return Square(_entries(table, [Row(line, cells[1:]) for line, cells in rows], is_told), labels)
    numbers = [str(number) for number in range(1, len(rows) + 1)]
    if len(rows) > 2 and rows[0].filled == numbers[:-1] and _are_rs_distances(rows[1:]):
        return Square(
            _entries(table, [Row(rows[0].line, []), *(Row(at, row[1:]) for at, row in rows[1:])], True), numbers
        )
    if len(rows) < 2 or not (is_told or _has_numbered_labels(rows)):
        return None
    labels = [row.cells[0] for row in rows[1:]]
    _check_order(rows[0], labels)
    return Square(_entries(table, [Row(line, cells[1:]) for line, cells in rows[1:]], is_told=True), labels)


def _with_words(table: Table, rows: list[Row]) -> Square | None:
    """A label may be several cells: two columns, or two words between spaces."""
    top = table.heading
    if (
        not top
        and len(rows[0].filled) > 1
        and not any(is_numeric(cell) and str(cell).lower() != "x" for cell in rows[0].filled)
    ):
        top, rows = rows[0], rows[1:]
    ends = [len(list(itertools.takewhile(lambda cell: not is_numeric(cell), row.cells))) for row in rows]
    if not (top and top.width >= len(rows) > 0) and max(row.width for row in rows) - min(ends) < len(rows) - 1:
        return None  # It is too narrow, as a list of pairs is.
    labels = [row.cells[0] if end == 1 else " ".join(row.cells[:end]) for row, end in zip(rows, ends, strict=True)]
    if len(set(labels)) < len(labels):
        return None
    if str(labels[-1]).lower() in ("total", "totals", "sum", "grand total", "all"):
        raise Misfit(
            rows[-1].line, f"{labels[-1]!r} looks like a sum of the other rows. Remove it, or rename it.", 1e18
        )
    if top:
        _check_order(top, labels)
    rest = [Row(row.line, row.cells[end:]) for row, end in zip(rows, ends, strict=True)]
    entries = _entries(table, rest, is_told=bool(top and top.filled[-len(rows) :] == labels))
    is_short_of_one = top and len(entries) > len(labels)  # R prints a triangle without the first point's row.
    return Square(entries, [top.filled[0], *labels] if top and is_short_of_one else labels)


def _are_rs_distances(rows: list[Row]) -> bool:
    """R prints a triangle whose rows are numbered from 2."""
    return all(row.cells[0] == str(number) and row.width == number for number, row in enumerate(rows, 2))


def _check_order(top: Row, labels: list[Any]) -> None:
    names = top.filled[-len(labels) :]
    if names != labels and sorted(map(str, names)) == sorted(map(str, labels)):
        raise Misfit(top.line, "the rows are labelled in another order than the columns.", 1e18)


def _without_size(rows: list[Row]) -> list[Row]:
    if len(rows) > 1 and {str(cell) for cell in rows[0].filled} == {str(len(rows) - 1)}:
        is_alone = rows[0].width == 1 or (rows[0].width == 2 and len(rows) > 3)
        if is_alone and rows[1].width != 2 + (len(rows) == 3 and rows[2].width == 2):  # not a triangle's first row
            return rows[1:]
    return rows


def _countings(count: int) -> list[list[str]]:
    return [[str(first + place) for place in range(count)] for first in (0, 1)]


def _has_numbered_labels(rows: list[Row]) -> bool:
    """The same numbers across the top and down the side. Any symmetric table has those, so it takes more."""
    top, side = rows[0].cells, [row.cells[0] for row in rows[1:]]
    if rows[0].filled == side and all(row.width == len(rows) for row in rows[1:]) and not is_empty(top[0]):
        return True  # The corner was spaces.
    if top[1 : len(rows)] != side or len(set(side)) < len(side) or any(map(is_empty, side)):
        return False
    diagonal = [cell for place, row in enumerate(rows) for cell in row.cells[place : place + 1]]
    if not is_numeric(top[0]):
        return str(top[0]).lower() not in ("o", "zero")  # which are a mistyped 0
    if is_empty(top[0]) and not all(map(is_empty, diagonal)):
        return True
    places = range(len(rows))
    is_a_line = all(rows[i].cells[: len(rows)] == [str(abs(i - j)) for j in places] for i in places)
    return side in _countings(len(side)) and len(side) > (1 if is_empty(top[0]) else 2) and not is_a_line


def _entries(table: Table, rows: list[Row], is_told: bool) -> list[list[Entry]]:
    rows = _with_whole_triangle(rows)
    size = len(rows)
    for row in rows:
        if len(row.cells) < size or row.width > size:
            count, matrix = min(len(row.cells), row.width) or row.width, f"a matrix of {counted(size, 'row')}"
            raise Misfit(row.line, f"{matrix} needs as many distances in each, not {count}. Write inf for no edge.")
    entries = [[_entry(table, cell, row.line) for cell in row.cells[:size]] for row in rows]
    diagonal = {row[place] or 0 for place, row in enumerate(entries)} - {float("inf")}
    is_symmetric = entries == list(map(list, zip(*entries, strict=True)))
    if len(diagonal) > 1 and not is_told and not (is_symmetric and size > 3):
        reason = "the diagonal holds distances, so this may be no matrix. If it is one, give --format matrix."
        raise Misfit(rows[0].line, reason, rows[-1].line + 0.5)
    for place in range(size):
        entries[place][place] = 0
    square = Square(entries, None)
    return square.mirrored().entries if size > 2 and square.is_triangle_of(None) else entries


def _with_whole_triangle(rows: list[Row]) -> list[Row]:
    """A triangle gets its empty cells, and its diagonal if it has none."""
    size, cut = len(rows), [Row(row.line, row.cells[: row.width]) for row in rows]
    widths, counts = [row.width for row in rows], [len(row.filled) for row in rows]
    if size > 2 and widths in (list(range(size)), list(range(1, size + 1))):
        if all(row.cells and plain.number(str(row.cells[-1])) for row in cut):
            cut = [Row(cut[0].line, []), *cut]
        return [Row(line, cells + [""] * (len(cut) - len(cells))) for line, cells in cut]
    if size > 2 and counts == list(range(size, 0, -1)) and (widths == counts or set(widths) == {size}):
        if widths == counts and any(len(row.cells) >= size for row in rows[1:]):
            return rows  # Its empty cells are missing edges.
        cut = [Row(row.line, row.filled) for row in rows]
        if all(plain.number(str(row.cells[0])) for row in cut):
            cut.append(Row(cut[-1].line, []))
        return [Row(line, [""] * (len(cut) - len(cells)) + cells) for line, cells in cut]
    return rows


def _entry(table: Table, cell: Any, line: int) -> Entry:
    if is_empty(cell) or str(cell).lower() in ("nan", "na"):
        return None
    if (number := float("inf") if str(cell).lower() in NOTHING else table.number(cell, line)) is None:
        raise Misfit(line, f"{quoted(str(cell))} is not a distance.", line + 0.75)
    return number
