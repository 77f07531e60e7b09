"""Boards from text. docs/formats.md shows every form.

Each form is first brought to rows of cells (rows.py). One grammar then finds the boards in
those rows (grammar.py).
"""

import re
from contextlib import suppress

from fewest import text as plain
from fewest.core.errors import InputError, one_of
from fewest.core.words import located, quoted
from fewest.text.lines import cells_in, lines_in, without_rs_numbers
from fewest.tiles.formats import grammar, rows
from fewest.tiles.formats.rows import Found
from fewest.tiles.puzzle import Shape, check_shape

FORMATS = ("auto", "typed", "princeton", "flat", "indexed", "packed", "ruml", "json")
_LABEL = (  # such as 'Goal state:', or 'int[][] goal ='
    r'^[ \t"*_]*(?:(?:int|var|let|const|final|the)\b[\[\] ]*)*(?:{})(?:[ _]?(?:state|board|puzzle|position|config\w*))?'
    r'(?: is)?[ \t"*_]*(?:\[\w*\] *)*(?:[:=](?:\*\*|__$)?|[,;\t ]*$)'
)
_GOAL = re.compile(_LABEL.format("|".join(rows.GOAL_KEYS)), re.I | re.M)
_START = re.compile(_LABEL.format("|".join(rows.BOARD_KEYS)), re.I | re.M)


def find_boards(text: str, format: str = "auto", shape: Shape | None = None, blank: str | None = None) -> list[Found]:
    """Every board in the text: at least one, each with all its tiles."""
    one_of("board format", format, FORMATS)
    text = without_rs_numbers(plain.tidy(text))
    text = text if blank is None else rows.with_blank_as_0(text, blank)
    if format == "ruml" or (format == "auto" and _lists_positions(text)):
        return [_from_positions(text, shape)]
    if rows.is_json_object(text):
        blocks, goal_blocks = rows.json_blocks(text)
    else:
        text, goal_text = _without_goal(text)
        blocks, goal_blocks = _blocks(text, format), _blocks(goal_text, format)
    found, goals = _boards_in(blocks, format, shape), _boards_in(goal_blocks, format, shape) if goal_blocks else []
    if not found:
        found, goals = goals, []
    if not found:
        raise InputError("There is no board here. Type one as '8 2 0/4 6 1/3 7 5'.")
    if len(found) == 2 and not goals:
        _check_names_no_goal(text)
    if len(goals) > 1 or any(goal.shape != board.shape for goal in goals for board in found):
        raise InputError(f"line {goals[-1].line}: the goal must be one board, of the same shape as the start.")
    for board in found:
        if shape and board.shape != shape:
            raise InputError(
                "line {}: the board is {}x{}, but the shape given is {}x{}.".format(board.line, *board.shape, *shape)
            )
    return [board._replace(goal=goals[0].tiles) for board in found] if goals else found


def _without_goal(text: str) -> tuple[str, str]:
    """The text without what stands under a label such as 'goal:', and that part. Both keep their lines' numbers."""
    labels = list(_GOAL.finditer(text)) if re.search("[a-zA-Z]{3}", text) else []
    if not labels:
        return text, ""
    if len(labels) > 1:
        raise InputError("The text names several goals. Put each goal's boards in a file of their own.")
    begin, following = labels[0].start(), _START.search(text, labels[0].end())
    end = following.start() if following else len(text)
    rest = text[:begin] + "\n" * text.count("\n", begin, end) + text[end:]
    return _START.sub("", rest), "\n" * text.count("\n", 0, labels[0].end()) + text[labels[0].end() : end]


def _check_names_no_goal(text: str) -> None:
    """For two boards, of which one may be the other's goal."""
    for number, line in lines_in(text):
        if re.search(r"\b(goal|target)\b", line, re.I):
            raise InputError(f"line {number}: this speaks of a goal. If one board is the goal, write 'goal:' above it.")


def _blocks(text: str, format: str) -> list[rows.Block]:
    if format == "json" or (format != "packed" and rows.has_brackets(text := plain.without_declarations(text))):
        return rows.bracketed(text)
    return rows.blocks(text, packed=format == "packed")


def _boards_in(blocks: list[rows.Block], format: str, shape: Shape | None) -> list[Found]:
    """A lone number at the top is a board's size; or if it cannot be, the count of the boards."""

    def read(some: list[rows.Block]) -> list[Found]:
        if format in ("flat", "indexed", "packed"):
            return grammar.flat_boards_in([row for block in some for row in block], format, shape)
        return grammar.boards_in(some, format, shape)

    try:
        return read(blocks)
    except InputError:
        head, rest = list(filter(None, blocks[0][0].cells)), list(filter(None, [blocks[0][1:], *blocks[1:]]))
        with suppress(InputError):
            if len(head) == 1 and (found := read(rest)) and plain.whole(head[0]) == len(found):
                return found
        raise


def _lists_positions(text: str) -> bool:
    return bool(re.search(r"^[^#\n]*(starting\s+positions|goal\s+positions)", text, re.I | re.M))


def _from_positions(text: str, shape: Shape | None) -> Found:
    """Burns and Ruml's format: width and height, then the position of each tile, then those of the goal."""
    values: list[tuple[int, int]] = []
    for line, content in lines_in(text):
        if not re.search(r"[^\W\d_]{2}", content):  # not a caption
            for cell in filter(None, cells_in(content)):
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
