"""Distance matrices from text: a table, perhaps with labels; a list of pairs; or TSPLIB."""

import math
import os
from collections.abc import Callable

from fewest import text as plain
from fewest.core.errors import InputError, one_of
from fewest.core.words import located
from fewest.routes import tsplib
from fewest.routes.matrix import Matrix, check_size
from fewest.text import squares, tables
from fewest.text.squares import Square
from fewest.text.tables import Misfit, Row, Table

FORMATS = ("auto", "matrix", "labelled", "triangle", "pairs", "tsplib")
_ENDS = (("from", "to"), ("source", "target"), ("origin", "destination"))
_COORDINATES = "Put coordinates in a TSPLIB file, which says how to measure them."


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
            points and their distance on each line. 'triangle' is a symmetric table with zeros in one half.
            'tsplib' is TSPLIB's format. 'auto' tells them apart.

    Returns:
        The matrix.
    """
    text = plain.tidy(text)
    if one_of("matrix format", format, FORMATS) == "tsplib" or (format == "auto" and tsplib.recognises(text)):
        return tsplib.read(text)
    table, is_told = tables.table_in(text), format != "auto"
    check_size(min(len(table.rows), max((row.width for row in table.rows), default=0)) - 2)
    layouts: dict[str, Callable[[], Square | None]] = {
        "matrix": lambda: squares.unlabelled(table, is_told),
        "labelled": lambda: squares.labelled(table, is_told),
        "triangle": lambda: _triangle(table) if is_told else None,
        "pairs": lambda: _pairs(table, is_told),
    }
    if not is_told:
        _check_no_coordinates(table)
    square = tables.agreed(layouts, format, "matrix")
    if not is_told and len(square.entries) > 2 and _is_half_filled(square):
        raise InputError(
            "One half of this table is all 0, or all missing. If it stands for a symmetric table, give "
            f"--format triangle. If it is meant as it is, give --format {'labelled' if square.labels else 'matrix'}."
        )
    return Matrix(square.entries, labels=square.labels, triangle=False)


def _triangle(table: Table) -> Square | None:
    """A table in which one half is all 0, or all missing."""
    square = squares.labelled(table, is_told=False) or squares.unlabelled(table, is_told=True)
    return square.mirrored() if square and _is_half_filled(square) else square


def _is_half_filled(square: Square) -> bool:
    return square.is_triangle_of(0) or square.is_triangle_of(math.inf)


def _pairs(table: Table, is_told: bool) -> Square | None:
    """Two points and their distance in each row. It holds both ways, unless the other way has a row of its own."""
    rows, names = table.rows, [str(name).lower() for name in table.heading.filled] if table.heading else []
    ends = next(([names.index(end) for end in pair] for pair in _ENDS if set(pair) <= set(names)), [])
    if is_named := bool(ends):
        order = [*ends, *(column for column in range(len(names)) if column not in ends)]
        rows = [
            Row(line, [cell for at in order for cell in cells[at : at + 1]] + cells[len(order) :])
            for line, cells in rows
        ]
    width = len(names) if is_named else 3
    if not rows or not (is_told or is_named or 2 * sum(row.width == 3 for row in rows) > len(rows) > 1):
        return None
    given: dict[tuple[str, str], float] = {}
    for row in rows:
        if not 3 <= row.width <= width or any(map(tables.is_numeric, row.filled[3:])) or not all(row.cells[:2]):
            raise Misfit(row.line, "a list of pairs has two points and one distance on each line.", row.line - 0.5)
        distance = math.inf if row.cells[2].lower() in tables.NOTHING else table.number(row.cells[2], row.line)
        if distance is None:
            raise Misfit(
                row.line,
                f"{row} names a point, but does not end with a distance.",
                rows[-1].line + 1 if not tables.is_numeric(row.cells[1]) else row.line,
            )
        if given.setdefault((row.cells[0], row.cells[1]), distance) != distance:
            raise Misfit(row.line, "this pair has another distance on an earlier line.")
    labels = list(dict.fromkeys(point for pair in given for point in pair))
    check_size(len(labels))
    entries = [[0 if a == b else given.get((a, b), given.get((b, a))) for b in labels] for a in labels]
    is_doubtful = not (is_told or is_named) and any(map(tables.is_numeric, labels))  # Any three columns would do.
    if is_doubtful and (any(None in row for row in entries) or any(a == b for a, b in given) or len(labels) < 3):
        advice = f"If each is two points and their distance, give --format pairs. {_COORDINATES}"
        raise Misfit(rows[0].line, f"these rows do not join all their points. {advice}", _reach(rows))
    return Square(entries, labels)


def _reach(rows: list[Row]) -> float:
    """Three rows of three are more likely a faulty matrix."""
    return math.inf if len(rows) > 3 else 0


def _check_no_coordinates(table: Table) -> None:
    names = {str(name).lower() for name in table.heading.filled} if table.heading else set()
    is_named = names >= {"x", "y"} or bool(names & {"lat", "latitude"})
    kinds = {tuple(map(tables.is_numeric, row.filled)) for row in table.rows}
    is_narrow = len(table.rows) > 2 and kinds in ({(True, True)}, {(False, True, True)})
    is_narrow = is_narrow and not (len(table.rows) == 3 and any("" in row.cells[:4] for row in table.rows))
    if is_named or is_narrow:
        raise InputError(f"This is a list of places, not of distances. {_COORDINATES}")
