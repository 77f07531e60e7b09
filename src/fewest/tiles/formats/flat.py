"""A board a line, perhaps with an index before it, and a length and a node count after."""

import math
from collections import defaultdict
from typing import NamedTuple

from fewest.core.errors import InputError
from fewest.core.words import counted
from fewest.tiles.formats.rows import Found, Row, fault, has_blank, numbers, with_top_number_as_0
from fewest.tiles.puzzle import MAX_SIDE, MIN_SIDE, Shape

SIDES = range(MIN_SIDE, MAX_SIDE + 1)
_EXTRA_COLUMNS = ((0, 0), (1, 1), (1, 0), (0, 1), (1, 2))  # before the tiles, and after


class Columns(NamedTuple):
    """Which numbers of a line are the tiles."""

    start: int
    size: int

    def tiles(self, line: list[int]) -> list[int]:
        return line[self.start : self.start + self.size]


def boards_in(rows: list[Row], format: str, shape: Shape | None) -> list[Found]:
    """Lines with equally many numbers are read alike, so clear lines settle doubtful ones."""
    lines = [(row.line, _numbers(row)) for row in rows]
    by_count = defaultdict(list)
    for number, line in lines:
        by_count[len(line)].append((number, line))
    columns = {count: _columns(alike, format, shape) for count, alike in by_count.items()}
    found = []
    for number, line in lines:
        tiles = columns[len(line)].tiles(line)
        side = math.isqrt(len(tiles))
        found.append(Found(number, shape or (side, side), tuple(tiles)))
    return found


def holds_board(row: Row, shape: Shape | None) -> bool:
    line = _numbers(row)
    return any(not fault(columns.tiles(line)) for columns in _candidates(len(line), "auto", shape))


def _numbers(row: Row) -> list[int]:
    if "" not in row.cells or has_blank([row]):
        line = numbers(row, empty_is_blank=False)
        return with_top_number_as_0(line) if len(line) >= 9 and math.isqrt(len(line)) ** 2 == len(line) else line
    filled = [i for i, cell in enumerate(row.cells) if cell]
    start, end = filled[0], filled[-1] + 1
    if len(filled) == end - start:  # The blank is at one end.
        if start and end < len(row.cells):
            raise InputError(f"line {row.line}: either the first cell or the last is the blank. Write it as 0.")
        start, end = (start - 1, end) if start else (start, end + 1)
    return numbers(row._replace(cells=row.cells[start:end]), empty_is_blank=True)


def _candidates(count: int, format: str, shape: Shape | None) -> list[Columns]:
    sizes = [shape[0] * shape[1]] if shape else [side * side for side in SIDES]
    starts = {"flat": (0,), "packed": (0,), "indexed": (1,)}.get(format, (0, 1))
    told = shape is not None or format == "indexed"
    found = [
        Columns(before, size)
        for before, after in _EXTRA_COLUMNS
        if (size := count - before - after) in sizes and before in starts and (size > 4 or size == count or told)
    ]
    if (
        not shape
        and count not in sizes
        and format != "indexed"
        and _rectangles(count)
        and not (found and format == "flat")
    ):
        found.append(Columns(0, count))
    return found


def _rectangles(size: int) -> list[str]:
    return [f"{rows}x{size // rows}" for rows in SIDES if size % rows == 0 and size // rows in SIDES]


def _columns(lines: list[tuple[int, list[int]]], format: str, shape: Shape | None) -> Columns:
    number, first = lines[0]
    count = len(first)
    candidates = _candidates(count, format, shape)
    if not shape and count in (8, 15) and sorted(first) == list(range(1, count + 1)):
        raise InputError(f"line {number}: the blank is missing. If a spreadsheet dropped a leading 0, put it back.")
    if not candidates:
        wanted = "{}x{} board".format(*shape) if shape else "board"
        raise InputError(f"line {number}: {counted(count, 'number')} cannot be a {wanted}.")

    faults = {c: [(n, why) for n, line in lines if (why := fault(c.tiles(line)))] for c in candidates}
    fitting = [columns for columns in candidates if not faults[columns]]
    if not fitting:
        closest = min(candidates, key=lambda c: (len(faults[c]), len(set(range(c.size)) - set(c.tiles(first)))))
        raise InputError("line {}: {}".format(*faults[closest][0]))
    if not shape and any(math.isqrt(columns.size) ** 2 != columns.size for columns in fitting):
        shapes = _rectangles(count) + [f"{math.isqrt(c.size)}x{math.isqrt(c.size)}" for c in fitting[:-1]]
        raise InputError(
            f"line {number}: {count} numbers could be {' or '.join(shapes)}. Part the rows with /, or give --shape."
        )
    if len(fitting) > 1:
        raise InputError(
            f"line {number}: either the first number is an index (--format indexed), "
            "or the last is a length (--format flat)."
        )
    return fitting[0]
