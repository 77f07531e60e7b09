"""Distance matrices from text: a table, perhaps with labels; a list of pairs; or TSPLIB."""

import itertools
import math
import os
import re

import numpy as np

from fewest import text as plain
from fewest.core.errors import InputError, one_of
from fewest.core.words import counted, located, quoted
from fewest.routes import tsplib
from fewest.routes.matrix import Matrix, check_size

FORMATS = ("auto", "matrix", "labelled", "pairs", "tsplib")
NO_EDGE = {"", "-", "--", "x", "inf", "+inf", "infinity", "\u221e", "nan", "none", "null", "math.inf", "np.inf"}
_MISTYPED_ZERO = {"o", "zero"}
_RULE = re.compile(r"[\s+|:=-]*[-=]{3}[\s+|:=-]*")
_GROUPED = re.compile(r"\d{1,3}(,\d{3})+(\.\d+)?")

Row = tuple[int, list[str]]  # its line, and its cells


def read_matrix(path: str | os.PathLike[str], *, format: str = "auto") -> Matrix:
    """Read a matrix of distances from a file.

    Args:
        path: The file.
        format: As in `parse_matrix`.

    Returns:
        The matrix.
    """
    with located(plain.name_of(path)):
        is_tsplib = format == "auto" and str(path).lower().endswith((".tsp", ".atsp"))
        return parse_matrix(plain.read(path), format="tsplib" if is_tsplib else format)


def parse_matrix(text: str, *, format: str = "auto") -> Matrix:
    """Read a matrix of distances from text.

    Args:
        text: The matrix.
        format: 'matrix' is a table without labels, and 'labelled' has them in its first row and column. 'pairs' has two
            points and their distance on each line. 'tsplib' is TSPLIB's format. 'auto' tells them apart.

    Returns:
        The matrix.
    """
    text = plain.tidy(text)
    if one_of("matrix format", format, FORMATS) == "tsplib" or (format == "auto" and tsplib.recognises(text)):
        return tsplib.read(text)
    header, rows = _split_heading(_rows(text))
    if not rows:
        raise InputError("There is no matrix here.")
    if format == "pairs" or (format == "auto" and all(_kinds(cells) == "ttn" for _, cells in rows) and len(rows) > 1):
        return _from_pairs(header, rows)
    check_size(len(rows) - 2)
    rows, labels = _without_labels(header, rows, format)
    return Matrix(_distances(rows if labels else _with_diagonal(rows)), labels=labels)


def _rows(text: str) -> list[Row]:
    lines = plain.bracketed_rows(text) or list(plain.uncommented_lines(text, in_labels=True))
    if len(filled := [(number, line) for number, line in lines if line.strip()]) == 1 and "/" in filled[0][1]:
        lines = [(filled[0][0], part) for part in filled[0][1].split("/")]
    lines = [(number, re.sub(r"^\s*\|(.*)\|\s*$", r"\1", line)) for number, line in lines if not _RULE.fullmatch(line)]
    rows = [(number, plain.fields(line)) for number, line in lines if line.strip(" ")]
    # A row of empty cells is a point without edges only if the table needs it to be square.
    filled_rows = [row for row in rows if any(row[1])]
    widest = max((_width(cells) for _, cells in filled_rows), default=0)
    if len(filled_rows) < len(rows) and all(len(cells) == len(rows) for _, cells in rows):
        return rows if widest > len(filled_rows) + 1 or widest == len(rows) else filled_rows
    margin = min((next(i for i, cell in enumerate(cells) if cell) for _, cells in filled_rows), default=0)
    return [(number, cells[margin if widest > len(filled_rows) else 0 :]) for number, cells in filled_rows]


def _width(cells: list[str]) -> int:
    return max((place + 1 for place, cell in enumerate(cells) if cell), default=0)


def _is_text(cell: str) -> bool:
    return plain.number(cell) is None and cell.lower() not in NO_EDGE and not _GROUPED.fullmatch(cell)


def _kinds(cells: list[str]) -> str:
    """For each cell: t for text, or n for a number or a missing edge."""
    return "".join("t" if _is_text(cell) else "n" for cell in cells[: _width(cells)])


def _split_heading(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """The last line of words above the table, and the table. A line that is built like a row below it is a row."""

    def is_heading(place: int) -> bool:
        cells, kinds, below = rows[place][1], _kinds(rows[place][1]), _kinds(rows[place + 1][1])
        numbers = [number for cell in cells if (number := plain.number(cell)) is not None]
        words = sum(_is_text(cell) and any(map(str.isalpha, cell)) for cell in cells)
        is_row = re.fullmatch("t+n+", kinds) and (0 in numbers or kinds.count("n") == below.count("n"))
        is_data = is_row and below.startswith("t") and (numbers or kinds == below)
        return words >= max(len(numbers), 1) and not is_data

    count = len(list(itertools.takewhile(is_heading, range(len(rows) - 1))))
    has_header = count and _width(rows[count - 1][1]) >= min(len(rows) - count, _width(rows[-1][1]))
    plain.leave_out((number, " ".join(cells)) for number, cells in rows[: count - has_header])
    return [cell for cell in rows[count - 1][1] if cell] if has_header else [], rows[count:]


def _from_pairs(header: list[str], rows: list[Row]) -> Matrix:
    """A distance holds both ways, unless the other way has a line of its own."""
    given: dict[tuple[str, str], float] = {}
    for line, cells in rows:
        if _width(cells) != 3:
            raise InputError(f"line {line}: a list of pairs has two points and a distance on each line.")
        if given.setdefault((cells[0], cells[1]), distance := _distance(line, cells[2])) != distance:
            raise InputError(f"line {line}: this pair has another distance on an earlier line.")
    labels = list(dict.fromkeys(point for pair in given for point in pair))
    if set(header[:2]) & set(labels):
        raise InputError(f"{quoted(' '.join(header))} names a point, but does not end with a distance.")
    check_size(len(labels))
    return Matrix([[given.get((a, b), given.get((b, a), math.inf)) for b in labels] for a in labels], labels=labels)


def _without_labels(header: list[str], rows: list[Row], format: str) -> tuple[list[Row], list[str] | None]:
    first = rows[0][1]
    if _width(first) == 1 and plain.whole(first[0]) == len(rows) - 1 and len(first) < len(rows):
        rows = rows[1:]  # the size, on a line of its own
    if not header and (format == "labelled" or (format == "auto" and _has_numbered_labels(rows))):
        header, rows = rows[0][1][1 : len(rows)], rows[1:]
    if not rows:
        raise InputError("There is no matrix here.")
    size, firsts = len(rows), [cells[0] for _, cells in rows]
    if sorted(firsts) != sorted(header[-size:]) and (format == "matrix" or not all(map(_is_text, firsts))):
        return rows, header if len(header) == size else None
    # A label may be several cells: two columns, or two words between spaces.
    ends = [1 + len(list(itertools.takewhile(_is_text, cells[1:]))) for _, cells in rows]
    labels = [" ".join(cells[:end]) for end, (_, cells) in zip(ends, rows, strict=True)]
    if sorted(labels) == sorted(header[-size:]) and labels != header[-size:]:
        raise InputError(f"line {rows[0][0]}: the rows are labelled in another order than the columns.")
    return [(number, cells[end:]) for end, (number, cells) in zip(ends, rows, strict=True)], labels


def _has_numbered_labels(rows: list[Row]) -> bool:
    """The same numbers across the top and down the side."""
    corner, top, side = rows[0][1][0], rows[0][1][1 : len(rows)], [cells[0] for _, cells in rows[1:]]
    if top != side or not all(side) or len(set(side)) < len(side) or not side or corner.lower() in _MISTYPED_ZERO:
        return False
    diagonal = [cell for place, (_, cells) in enumerate(rows) for cell in cells[place : place + 1]]
    if _is_text(corner) or (not corner and any(diagonal)):  # Were these distances, the corner would be like the rest.
        return True
    counts_up = side in [[str(first + i) for i in range(len(side))] for first in (0, 1)]
    is_a_line = all(
        cells[: len(rows)] == [str(abs(i - j)) for j in range(len(rows))] for i, (_, cells) in enumerate(rows)
    )
    if counts_up and len(side) > 1 + bool(corner) and not is_a_line:
        raise InputError(
            f"line {rows[0][0]}: this row could be labels (--format labelled) or distances (--format matrix)."
        )
    return False


def _with_diagonal(rows: list[Row]) -> list[Row]:
    """A ragged triangle, with its zeros if it has none, and with empty cells in front if it is the upper one."""
    size, cut = len(rows), [(line, cells[: _width(cells)]) for line, cells in rows]
    widths = [len(cells) for _, cells in cut]
    if size > 2 and widths == list(range(1, size + 1)) and all(plain.number(cells[-1]) for _, cells in cut):
        return [(cut[0][0], ["0"]), *((line, [*cells, "0"]) for line, cells in cut)]
    if size > 2 and widths == list(range(size, 0, -1)) and all(len(cells) < size for _, cells in rows[1:]):
        if all(plain.number(cells[0]) for _, cells in cut):
            cut = [*((line, ["0", *cells]) for line, cells in cut), (cut[-1][0], ["0"])]
        return [(line, [""] * place + cells) for place, (line, cells) in enumerate(cut)]
    return rows


def _distances(rows: list[Row]) -> list[list[float]]:
    """A triangle stands for a symmetric table."""
    size, widths = len(rows), [_width(cells) for _, cells in rows]
    is_lower = size > 2 and widths in (list(range(size)), list(range(1, size + 1)))
    table = [
        cells[:width] + [""] * (size - width) if is_lower else cells
        for width, (_, cells) in zip(widths, rows, strict=True)
    ]
    for (line, _), cells, width in zip(rows, table, widths, strict=True):
        if len(cells) < size or width > size:
            advice = "Write inf for a missing edge."
            if set(widths) == {2}:
                advice = "If these are coordinates, put them in a TSPLIB file, which says how to measure them."
            elif set(widths) == {3}:
                advice = "If each line is two points and their distance, give --format pairs."
            count, matrix = len(cells) if len(cells) < size else width, f"a matrix of {counted(size, 'row')}"
            raise InputError(f"line {line}: {matrix} needs as many distances in each, not {count}. {advice}")
    is_empty = np.array([[not cell for cell in cells[:size]] for cells in table])
    below = np.tri(size, k=-1, dtype=bool)
    if size > 2 and any(is_empty[half].all() and not is_empty[half.T].any() for half in (below, below.T)):
        table = [[table[i][j] or table[j][i] for j in range(size)] for i in range(size)]
    return [[_distance(line, cell) for cell in cells[:size]] for (line, _), cells in zip(rows, table, strict=True)]


def _distance(line: int, cell: str) -> float:
    if (distance := math.inf if cell.lower() in NO_EDGE else plain.number(cell)) is None:
        advice = (
            " Its comma could part thousands or decimals: write 1250, or 1.250." if _GROUPED.fullmatch(cell) else ""
        )
        raise InputError(f"line {line}: {quoted(cell)} is not a distance.{advice}")
    return distance
