"""Distance matrices from text: a square table, perhaps with labels, or TSPLIB."""

import math
import os

from fewest.core import text as plain
from fewest.core.errors import InputError, one_of
from fewest.routes import tsplib
from fewest.routes.matrix import Matrix, check_size

FORMATS = ("auto", "matrix", "labelled", "tsplib")
NO_EDGE = {"", "-", "--", "x", "inf", "+inf", "infinity", "\u221e", "nan", "none", "null", "math.inf", "np.inf"}

Row = tuple[int, list[str]]  # its line, and its cells


def read_matrix(path: str | os.PathLike[str], *, format: str = "auto") -> Matrix:
    with plain.located(plain.name_of(path)):
        is_tsplib = format == "auto" and str(path).lower().endswith((".tsp", ".atsp"))
        return parse_matrix(plain.read(path), format="tsplib" if is_tsplib else format)


def parse_matrix(text: str, *, format: str = "auto") -> Matrix:
    """'matrix' says that the table has no labels, and 'labelled' that its first row and column are labels."""
    text = plain.tidy(text)
    if one_of("matrix format", format, FORMATS) == "tsplib" or (format == "auto" and tsplib.recognises(text)):
        return tsplib.read(text)
    rows = _rows(text)
    if not rows:
        raise InputError("There is no matrix here.")
    check_size(len(rows) - 2)
    rows, labels = _without_labels(rows, format)
    return Matrix([_distances(row, len(rows)) for row in rows], labels=labels)


def _rows(text: str) -> list[Row]:
    lines = plain.bracketed_rows(text) or list(plain.uncommented_lines(text))
    if len(filled := [(number, line) for number, line in lines if line.strip()]) == 1 and "/" in filled[0][1]:
        lines = [(filled[0][0], part) for part in filled[0][1].split("/")]
    rows = [(number, plain.fields(line)) for number, line in lines if line.strip(" ")]
    # A row of empty cells is a point without edges only if the table needs it to be square.
    filled_rows = [row for row in rows if any(row[1])]
    if len(filled_rows) < len(rows) and all(len(cells) == len(rows) for _, cells in rows):
        widest = max((_width(cells) for _, cells in filled_rows), default=0)
        return rows if widest > len(filled_rows) + 1 or widest == len(rows) else filled_rows
    margin = min((next(i for i, cell in enumerate(cells) if cell) for _, cells in filled_rows), default=0)
    has_margin = margin and max(_width(cells) for _, cells in filled_rows) > len(filled_rows)
    return [(number, cells[margin:]) for number, cells in filled_rows] if has_margin else filled_rows


def _width(cells: list[str]) -> int:
    return max((place + 1 for place, cell in enumerate(cells) if cell), default=0)


def _is_text(cell: str) -> bool:
    return plain.number(cell) is None and cell.lower() not in NO_EDGE


def _is_heading(cells: list[str]) -> bool:
    """Mostly words, where a row of distances has at most its label."""
    words = sum(_is_text(cell) and any(map(str.isalpha, cell)) for cell in cells)
    numbers = sum(plain.number(cell) is not None for cell in cells)
    return words > 0 and (numbers == 0 or words >= numbers)


def _without_labels(rows: list[Row], format: str) -> tuple[list[Row], list[str] | None]:
    header: list[str] = []
    while len(rows) > 1 and _is_heading(rows[0][1]) and not _is_labelled_row(rows[0][1], len(rows)):
        header, rows = [cell for cell in rows[0][1] if cell], rows[1:]
    if (
        len(rows) > 1
        and _width(rows[0][1]) == 1
        and plain.whole(rows[0][1][0]) == len(rows) - 1
        and len(rows[0][1]) < len(rows)
    ):
        rows = rows[1:]  # the size, on a line of its own
    if not header and (format == "labelled" or (format == "auto" and _has_numbered_labels(rows))):
        header, rows = rows[0][1][1 : len(rows)], rows[1:]
    size, firsts = len(rows), [cells[0] for _, cells in rows]
    if firsts == header[-size:] or (format != "matrix" and all(map(_is_text, firsts))):
        # Between spaces, a label of two words is two cells.
        ends = [max(1, _width(cells) - size) if _is_text(cells[0]) else 1 for _, cells in rows]
        ends = [end if all(map(_is_text, cells[1:end])) else 1 for end, (_, cells) in zip(ends, rows, strict=True)]
        labels = [" ".join(cells[:end]) for end, (_, cells) in zip(ends, rows, strict=True)]
        if sorted(labels) == sorted(header[-size:]) and labels != header[-size:]:
            raise InputError(f"line {rows[0][0]}: the rows are labelled in another order than the columns.")
        return [(number, cells[end:]) for end, (number, cells) in zip(ends, rows, strict=True)], labels
    return rows, header if len(header) == size else None


def _is_labelled_row(cells: list[str], rows_left: int) -> bool:
    distances = cells[-rows_left:]
    return len(cells) > rows_left and not any(map(_is_text, distances)) and any(distances)


def _has_numbered_labels(rows: list[Row]) -> bool:
    """As pandas writes them: an empty corner, and the same numbers across the top and down the side."""
    top, side = rows[0][1][1 : len(rows)], [cells[0] for _, cells in rows[1:]]
    if rows[0][1][0] or top != side or not all(side) or len(set(side)) < len(side) or not side:
        return False
    if any(cells[place : place + 1] not in ([], [""]) for place, (_, cells) in enumerate(rows)):
        return True  # Were these distances, the rest of the diagonal would be empty like the corner.
    if len(side) > 1 and side in [[str(first + i) for i in range(len(side))] for first in (0, 1)]:
        raise InputError(
            f"line {rows[0][0]}: this row could be labels (--format labelled) or distances (--format matrix)."
        )
    return False


def _distances(row: Row, size: int) -> list[float]:
    line, cells = row
    if len(cells) < size or _width(cells) > size:
        count = len(cells) if len(cells) < size else _width(cells)
        raise InputError(
            f"line {line}: a matrix of {plain.counted(size, 'row')} needs as many distances in each, not {count}. "
            "Write inf for a missing edge."
        )
    distances = [math.inf if cell.lower() in NO_EDGE else plain.number(cell) for cell in cells[:size]]
    if None in distances:
        raise InputError(f"line {line}: {plain.quoted(cells[distances.index(None)])} is not a distance.")
    return distances  # type: ignore[return-value]
