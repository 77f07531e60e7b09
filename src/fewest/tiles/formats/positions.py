"""Burns and Ruml's format: width and height, then the position of each tile, then those of the goal."""

import re

from fewest import text as plain
from fewest.core.errors import InputError
from fewest.core.words import located, quoted
from fewest.tiles.formats.rows import Found
from fewest.tiles.puzzle import Shape, check_shape


def recognises(text: str) -> bool:
    return bool(re.search(r"^[^#\n]*(starting\s+positions|goal\s+positions)", text, re.I | re.M))


def read(text: str, shape: Shape | None) -> Found:
    values: list[tuple[int, int]] = []
    for line, content in plain.uncommented_lines(text):
        if not re.search(r"[^\W\d_]{2}", content):  # not a caption
            for cell in filter(None, plain.cells(content)):
                if (number := plain.whole(cell)) is None:
                    raise InputError(f"line {line}: {quoted(cell)} is not a position.")
                values.append((line, number))
    if len(values) < 2:
        raise InputError("The width and the height are missing from the top.")
    (line, columns), (_, rows), *positions = values
    with located(f"line {line}"):
        size = check_shape((rows, columns))[0] * columns
    if shape and shape[0] * shape[1] != size:
        raise InputError("line {}: the board has {} cells, but the shape given is {}x{}.".format(line, size, *shape))
    if len(positions) not in (size, 2 * size):
        raise InputError(f"line {line}: a start and a goal need {size} positions each, but {len(positions)} follow.")
    goal = _tiles(positions[size:]) if positions[size:] else None
    return Found(line, shape or (rows, columns), _tiles(positions[:size]), goal)


def _tiles(positions: list[tuple[int, int]]) -> tuple[int, ...]:
    tile_at: dict[int, int] = {}
    for tile, (line, cell) in enumerate(positions):
        if not 0 <= cell < len(positions):
            raise InputError(f"line {line}: position {cell} is off the board.")
        if tile_at.setdefault(cell, tile) != tile:
            raise InputError(f"line {line}: tiles {tile_at[cell]} and {tile} both have position {cell}.")
    return tuple(tile_at[cell] for cell in range(len(positions)))
