"""Boards from text. docs/formats.md shows every form.

Each form is first brought to rows of cells (rows.py, nested.py). One grammar then finds the boards in
those rows (grids.py, flat.py).
"""

from fewest.core import text as plain
from fewest.core.errors import InputError, one_of
from fewest.tiles.formats import flat, grids, nested, positions, rows
from fewest.tiles.formats.rows import Found
from fewest.tiles.puzzle import Shape

FORMATS = ("auto", "typed", "princeton", "flat", "indexed", "packed", "ruml", "json")


def find_boards(text: str, format: str = "auto", shape: Shape | None = None) -> list[Found]:
    """Every board in the text: at least one, each with all its tiles."""
    one_of("board format", format, FORMATS)
    text = plain.tidy(text)
    if format == "ruml" or (format == "auto" and positions.recognises(text)):
        return [positions.read(text, shape)]
    goal = None
    if format == "json" or (format != "packed" and nested.recognises(text)):
        blocks, goal_blocks = nested.blocks(text)
        goal = grids.boards_in(goal_blocks, "auto", shape)[0].tiles if goal_blocks else None
    else:
        blocks = rows.blocks(text, packed=format == "packed")
    if format in ("flat", "indexed", "packed"):
        found = flat.boards_in([row for block in blocks for row in block], format, shape)
    else:
        found = grids.boards_in(blocks, format, shape)
    if not found:
        raise InputError("There is no board here. Type one as '8 2 0/4 6 1/3 7 5'.")
    for board in found:
        if shape and board.shape != shape:
            raise InputError(
                "line {}: the board is {}x{}, but the shape given is {}x{}.".format(board.line, *board.shape, *shape)
            )
    return [board._replace(goal=goal) for board in found] if goal else found
