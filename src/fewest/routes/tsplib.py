"""TSPLIB files (Reinelt, 1991). Points are numbered from 0, in the order of their numbers in the file."""

import re
from collections.abc import Callable

import numpy as np

from fewest import text as plain
from fewest.compiler.jit import Array
from fewest.core.errors import InputError, one_of
from fewest.core.words import counted, quoted
from fewest.routes.matrix import Matrix, check_size
from fewest.text.lines import lines_in

Section = list[tuple[int, list[float]]]  # each line's number, and its values


def _nearest(values: Array) -> Array:
    return np.floor(values + 0.5)


def _gaps(points: Array) -> list[Array]:
    return [np.abs(axis[:, None] - axis) for axis in points.T]


def _euclidean(points: Array) -> Array:
    return np.array(np.sqrt(sum(gap * gap for gap in _gaps(points))))


def _geographic(points: Array) -> Array:
    """Coordinates are degrees.minutes. The degrees are truncated, and the constants are the format's own."""
    degrees = np.trunc(points)
    latitude, longitude = (3.141592 * (degrees + 5 * (points - degrees) / 3) / 180).T
    q1, q2 = np.cos(longitude[:, None] - longitude), np.cos(latitude[:, None] - latitude)
    q3 = np.cos(latitude[:, None] + latitude)
    return np.array(np.floor(6378.388 * np.arccos(np.clip(((1 + q1) * q2 - (1 - q1) * q3) / 2, -1, 1)) + 1))


_METRICS: dict[str, Callable[[Array], Array]] = {
    "EUC_2D": lambda points: _nearest(_euclidean(points)),
    "EUC_3D": lambda points: _nearest(_euclidean(points)),
    "CEIL_2D": lambda points: np.ceil(_euclidean(points)),
    "MAN_2D": lambda points: _nearest(np.sum(_gaps(points), axis=0)),
    "MAN_3D": lambda points: _nearest(np.sum(_gaps(points), axis=0)),
    "MAX_3D": lambda points: _nearest(np.max(_gaps(points), axis=0)),
    "MAX_2D": lambda points: _nearest(np.max(_gaps(points), axis=0)),
    "ATT": lambda points: np.ceil(np.sqrt(sum(gap * gap for gap in _gaps(points)) / 10)),
    "GEO": _geographic,
}
# One triangle by columns lists the same distances as the other by rows.
_TRIANGLES = {
    "UPPER_ROW": (np.triu_indices, 1),
    "LOWER_COL": (np.triu_indices, 1),
    "UPPER_DIAG_ROW": (np.triu_indices, 0),
    "LOWER_DIAG_COL": (np.triu_indices, 0),
    "LOWER_ROW": (np.tril_indices, -1),
    "UPPER_COL": (np.tril_indices, -1),
    "LOWER_DIAG_ROW": (np.tril_indices, 0),
    "UPPER_DIAG_COL": (np.tril_indices, 0),
}
_SECTIONS = ("NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION")


def recognises(text: str) -> bool:
    return bool(re.search(r"^\s*(DIMENSION|EDGE_WEIGHT_TYPE|NODE_COORD_SECTION)\b", text, re.M | re.I))


def read(text: str) -> Matrix:
    fields, sections = _parts(text)
    one_of("TSPLIB TYPE", fields.get("TYPE", "TSP"), ("TSP", "ATSP"))
    if not (size := plain.whole(fields.get("DIMENSION", ""))) or size < 0:
        raise InputError("A TSPLIB file needs a DIMENSION of at least 1.")
    check_size(size)
    if "EDGE_WEIGHT_TYPE" not in fields:
        raise InputError("A TSPLIB file needs an EDGE_WEIGHT_TYPE, such as EUC_2D.")
    kind = one_of("EDGE_WEIGHT_TYPE", fields["EDGE_WEIGHT_TYPE"], [*_METRICS, "EXPLICIT"])
    if kind == "EXPLICIT":
        return _explicit(sections.get("EDGE_WEIGHT_SECTION", []), fields.get("EDGE_WEIGHT_FORMAT"), size)
    points = _points(sections.get("NODE_COORD_SECTION", []), size, 3 if kind.endswith("3D") else 2)
    return Matrix(_METRICS[kind](points), triangle=False)


def _parts(text: str) -> tuple[dict[str, str], dict[str, Section]]:
    fields: dict[str, str] = {}
    sections: dict[str, Section] = {}
    current = None
    for number, line in enumerate(text.split("\n"), 1):
        cells = line.partition("#")[0].replace(":", " ").replace(",", " ").split()
        keyword = cells[0].upper() if cells else ""
        if keyword == "EOF":
            plain.leave_out([(n, rest) for n, rest in lines_in(text) if n > number], "after EOF")
            break
        if current is None and plain.number(keyword) is not None:
            raise InputError(f"line {number}: these numbers come before any section, such as NODE_COORD_SECTION.")
        if keyword.endswith("_SECTION"):
            if keyword not in _SECTIONS:
                raise InputError(f"line {number}: {quoted(keyword)} is not supported.")
            current, cells = sections.setdefault(keyword, []), cells[1:]
        elif current is None or (":" in line and keyword[:1].isalpha()):
            fields[keyword] = cells[1].upper() if len(cells) > 1 else ""
            continue
        values = [plain.number(cell) for cell in cells]
        if None in values:
            raise InputError(f"line {number}: {quoted(cells[values.index(None)])} is not a number.")
        if values:
            current.append((number, values))  # type: ignore[arg-type]
    return fields, sections


def _points(section: Section, size: int, axes: int) -> Array:
    if len(section) != size:
        raise InputError(f"DIMENSION is {size}, but NODE_COORD_SECTION has {counted(len(section), 'point')}.")
    points: dict[float, list[float]] = {}
    for line, (index, *coordinates) in section:
        if len(coordinates) != axes or index in points or max(map(abs, coordinates)) > 1e100:
            raise InputError(f"line {line}: a point needs a number of its own and {axes} coordinates.")
        points[index] = coordinates
    return np.array([points[index] for index in sorted(points)], np.float64)


def _explicit(section: Section, layout: str | None, size: int) -> Matrix:
    one_of("EDGE_WEIGHT_FORMAT", layout, ["FULL_MATRIX", *_TRIANGLES])
    values, table = [value for _, line in section for value in line], np.zeros((size, size), object)
    if layout in _TRIANGLES:
        indices, offset = _TRIANGLES[layout]
        rows, columns = indices(size, offset)
    else:
        rows, columns = np.divmod(np.arange(size * size), size)
    if len(values) != rows.size:
        raise InputError(
            f"{layout} with DIMENSION {size} needs {rows.size:,} distances, but there are {len(values):,}."
        )
    table[columns, rows] = values
    table[rows, columns] = values
    return Matrix(table, triangle=False)
