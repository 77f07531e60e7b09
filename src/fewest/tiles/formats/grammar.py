"""Finding the boards in blocks of rows: grids, grids under their size, and flat boards.

A flat board is one line, perhaps with an index before it, and a length and a node count after.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from fewest import text as plain
from fewest.core.errors import InputError
from fewest.core.words import counted, located
from fewest.tiles.formats.rows import Block, Found, Row, fault, has_blank, numbers, with_top_number_as_0
from fewest.tiles.puzzle import MAX_SIDE, MIN_SIDE, Shape, check_shape

SIDES = range(MIN_SIDE, MAX_SIDE + 1)
_EXTRA_COLUMNS = ((0, 0), (1, 1), (1, 0), (0, 1), (1, 2))  # before the tiles, and after


def boards_in(blocks: list[Block], format: str, shape: Shape | None) -> list[Found]:
    found: list[Found] = []
    flat_rows: list[Row] = []

    def add(boards: list[Found]) -> None:
        found.extend(flat_boards_in(flat_rows, "auto", shape) + boards)
        flat_rows.clear()

    for block in _rejoined(blocks):
        if block[0].whole_board:
            add([_grid(block)])
        elif format == "princeton" or len(_filled(block[0])) == 1:
            add(list(_sized(block)))
        elif _starts_with_shape(block):
            add([_grid(block[1:])])
        elif format != "typed" and _is_flat(block, shape):
            flat_rows += block
        else:
            add(_stacked(block))
    add([])
    return found


def _filled(row: Row) -> list[str]:
    return [cell for cell in row.cells if cell]


def _rejoined(blocks: list[Block]) -> Iterator[Block]:
    """Join the pieces of a board that empty lines have parted: under its size, or between its rows."""
    index = 0
    while index < len(blocks):
        block, taken = blocks[index], 1
        if not block[0].whole_board and len(block) < MAX_SIDE + 1 and len(block[0].cells) <= MAX_SIDE:
            joined = list(block)
            for extra, following in enumerate(blocks[index + 1 : index + MAX_SIDE + 1], 2):
                if following[0].whole_board or _shares_a_tile(joined, following):
                    break
                joined += following
                if len(_filled(block[0])) == 1 or _is_grid(joined):
                    block, taken = list(joined), extra
        yield block
        index += taken


def _shares_a_tile(block: Block, following: Block) -> bool:
    rows = [row for row in block if len(_filled(row)) > 1]
    tiles = {cell for row in rows for cell in _filled(row)}
    return len(_filled(following[0])) == 1 or any(not tiles.isdisjoint(row.cells) for row in following)


def _is_grid(block: Block) -> bool:
    try:
        _grid(block)
    except InputError:
        return False
    return True


def _is_flat(block: Block, shape: Shape | None) -> bool:
    width = len(_filled(block[0]))
    if len(block) == 1 or width > MAX_SIDE:
        return True
    if _is_grid(block) or (len(block) == width == 4 and shape != (2, 2)):
        return False
    return 2 * sum(holds_board(row, shape) for row in block[:20]) >= len(block[:20]) + (width < 9)


def _starts_with_shape(block: Block) -> bool:
    """A line such as '3 4' above three rows of four."""
    sides = [plain.whole(cell) for cell in _filled(block[0])]
    if len(sides) != 2 or len(block) < 3 or _is_grid(block) or not _is_grid(block[1:]):
        return False
    shape = _grid(block[1:]).shape
    return sides in (list(shape), list(shape[::-1]))


def _sized(block: Block) -> Iterator[Found]:
    """Square boards, each under a line that holds its side."""
    starts = [i for i, row in enumerate(block) if i == 0 or len(_filled(row)) == 1]
    if all(len(_filled(row)) == 1 for row in block) and len(block) > 1:
        raise InputError(f"line {block[0].line}: these lines hold one number each. Write a board a row a line.")
    for start, end in zip(starts, [*starts[1:], len(block)], strict=True):
        head, rows = block[start], block[start + 1 : end]
        side, *rest = numbers(head, empty_is_blank=False)
        if not rows and not rest:
            raise InputError(f"line {head.line}: a lone number is a board's size, but no rows follow {side}.")
        with located(f"line {head.line}: a lone number is a board's size"):
            shape = check_shape(side)
        if rest or len(rows) == 1:  # The course's own reader ignores line ends.
            cells = _filled(head)[1:] + [cell for row in rows for cell in _filled(row)]
            rows = [Row(head.line, cells[i : i + side]) for i in range(0, len(cells), side)]
        if len(rows) != side:
            raise InputError(f"line {head.line}: the size is {side}, but {len(rows)} rows follow.")
        board = _grid(rows)
        if board.shape != shape:
            raise InputError(f"line {head.line}: the size is {side}, but the rows have {board.shape[1]} tiles.")
        yield board


def _stacked(block: Block) -> list[Found]:
    """One grid, or several of one shape with nothing between them."""
    for height in range(min(MAX_SIDE, len(block) // 2), 1, -1):  # The top of a grid may be a grid too.
        if len(block) % height == 0 and not _is_grid(block) and _is_grid(block[:height]):
            return [_grid(block[top : top + height]) for top in range(0, len(block), height)]
    if len(block) == 4 and all(len(_filled(row)) == 4 and holds_board(row, None) for row in block):
        raise InputError(
            f"line {block[0].line}: four lines of four numbers are one 4x4 board, and this one repeats tiles. "
            "For four 2x2 boards, give --shape 2x2."
        )
    return [_grid(block)]


def _grid(block: Block) -> Found:
    line = block[0].line
    if has_blank(block):
        rows = [numbers(row, empty_is_blank=False) for row in block]
    else:  # An empty cell may be the blank, inside the columns that the other rows fill.
        filled = [i for row in block for i, cell in enumerate(row.cells) if cell] or [0]
        rows = [numbers(row._replace(cells=row.cells[min(filled) : max(filled) + 1]), True) for row in block]
    widths = [len(row) for row in rows]
    width = max(widths, key=widths.count)
    for index, row in enumerate(rows):
        if len(row) != width:
            raise InputError(
                f"line {block[index].line}: row {index + 1} has {counted(len(row), 'cell')}, "
                f"but row {widths.index(width) + 1} has {width}. The blank is written 0."
            )
    with located(f"line {line}"):
        shape = check_shape((len(rows), width))
    tiles = tuple(with_top_number_as_0([tile for row in rows for tile in row]))
    if why := fault(tiles):
        raise InputError(f"line {line}: {why}")
    return Found(line, shape, tiles)


class Columns(NamedTuple):
    """Which numbers of a line are the tiles."""

    start: int
    size: int

    def tiles(self, line: list[int]) -> list[int]:
        return line[self.start : self.start + self.size]


def flat_boards_in(rows: list[Row], format: str, shape: Shape | None) -> list[Found]:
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
