"""A board: tiles in a rectangle, and the goal that they are to reach."""

import functools
import math
import numbers
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from fewest import text as plain
from fewest.compiler.jit import Array
from fewest.core import picture
from fewest.core.errors import InputError, one_of
from fewest.core.picture import Box, Label, Picture
from fewest.core.words import located, quoted
from fewest.tiles import formats
from fewest.tiles import moves as notations
from fewest.tiles.formats.rows import BLANKS, Found, fault
from fewest.tiles.puzzle import GOALS, MAX_SIDE, Puzzle, Shape, check_shape, named_puzzle

# A Board, its text, or its tiles in a flat or nested list, tuple or array.
BoardLike: TypeAlias = "Board | str | Sequence[Any] | Array"
ShapeLike: TypeAlias = "Shape | str | int"


class Board:
    """An immutable board. 0 is the blank.

    Args:
        tiles: Rows of tiles, a flat list, a typed board such as '8 2 0/4 6 1/3 7 5', or another Board.
        goal: 'last' (the default), 'first' or 'snail', after where the blank ends up; or any board.
        shape: Rows and columns. Only a flat list that is not square needs it.

    Examples:
        >>> tiles.Board("1 2 3/4 5 6/0 7 8").after("RR").is_solved
        True
    """

    __slots__ = ("_puzzle", "_tiles")
    _puzzle: Puzzle
    _tiles: tuple[int, ...]

    def __init__(self, tiles: BoardLike, *, goal: "BoardLike | None" = None, shape: "ShapeLike | None" = None):
        wanted = None if shape is None else check_shape(shape)
        if isinstance(tiles, str):
            tiles = Board.parse(tiles, goal=goal, shape=wanted)
        if isinstance(tiles, Board):
            found = Found(0, tiles.shape, tiles.tiles, tiles.puzzle.goal)
        else:
            found = _from_values(tiles, wanted)
        if wanted and wanted != found.shape:
            raise InputError("The board is {}x{}, but the shape given is {}x{}.".format(*found.shape, *wanted))
        self._tiles, self._puzzle = found.tiles, puzzle_for(found.shape, _first_given(goal, found.goal))

    @classmethod
    def parse(
        cls,
        text: str,
        *,
        goal: "BoardLike | None" = None,
        shape: "ShapeLike | None" = None,
        format: str = "auto",
        blank: str | int | None = None,
    ) -> "Board":
        """The one board in this text, in any form that `read_boards` knows."""
        boards = _parsed(text, goal, shape, format, blank)
        if len(boards) > 1:
            raise InputError(f"The text holds {len(boards)} boards. Use tiles.parse_boards.")
        return boards[0]

    @classmethod
    def solved(cls, shape: ShapeLike = (4, 4), *, goal: BoardLike = "last") -> "Board":
        puzzle = puzzle_for(check_shape(shape), goal)
        return trusted_board(puzzle, puzzle.goal)

    @property
    def tiles(self) -> tuple[int, ...]:
        """Row by row."""
        return self._tiles

    @property
    def puzzle(self) -> Puzzle:
        return self._puzzle

    @property
    def shape(self) -> Shape:
        return self._puzzle.shape

    @property
    def rows(self) -> list[tuple[int, ...]]:
        width = self._puzzle.columns
        return [self._tiles[start : start + width] for start in range(0, len(self._tiles), width)]

    @property
    def goal(self) -> "Board":
        return trusted_board(self._puzzle, self._puzzle.goal)

    @property
    def is_solved(self) -> bool:
        return self._tiles == self._puzzle.goal

    @property
    def is_solvable(self) -> bool:
        return self._puzzle.can_solve(self._tiles)

    @property
    def manhattan(self) -> int:
        """The sum of the tiles' distances from their goal cells."""
        return self._puzzle.manhattan(self._tiles)

    def after(self, moves: str | Iterable[int], *, notation: str = "blank") -> "Board":
        """The board after these moves, in one of the notations of `read_moves`."""
        path = self.read_moves(moves, notation=notation)
        return trusted_board(self._puzzle, notations.play(self._puzzle, self._tiles, path))

    def neighbours(self) -> dict[str, "Board"]:
        """The board after each legal move of the blank."""
        puzzle, tiles = self._puzzle, self._tiles
        return {m: trusted_board(puzzle, notations.play(puzzle, tiles, m)) for m in notations.legal(puzzle, tiles)}

    def read_moves(self, moves: str | Iterable[int], *, notation: str = "blank") -> str:
        """Moves from this board as the blank's letters. The notations:

        - `blank`: U means that the blank moves up, as in Rosetta Code and aima-python: 'LLDDR'.
        - `slidy`: U means that a tile moves up, and counts follow letters: 'R2U2L'.
        - `numbers`: the tiles that move: '8 7 4 1 2'.
        """
        return notations.read(self._puzzle, self._tiles, moves, notation)

    def write_moves(self, moves: str, *, notation: str) -> str:
        """The blank's letters in another notation."""
        return notations.write(self._puzzle, self._tiles, self.read_moves(moves), notation)

    def typed(self) -> str:
        """On one line, as '8 2 0/4 6 1/3 7 5'."""
        return _template(self.shape) % self._tiles

    def __str__(self) -> str:
        width = len(str(len(self._tiles) - 1))
        return "\n".join(" ".join(f"{tile or '_':>{width}}" for tile in row) for row in self.rows)

    def __repr__(self) -> str:
        goal = goal_name(self._puzzle)
        return f"Board({self.typed()!r})" if goal == "last" else f"Board({self.typed()!r}, goal={goal!r})"

    def picture(self, colours: Mapping[int, str] | None = None) -> Picture:
        """Tiles that are at home are green, unless `colours` gives the tiles their own."""
        (rows, columns), shapes = self.shape, list[picture.Shape]()
        for cell, (tile, wanted) in enumerate(zip(self._tiles, self._puzzle.goal, strict=True)):
            y, x = divmod(cell, columns)
            colour = picture.GREEN if tile == wanted else picture.BLUE
            if colours is not None:
                colour = colours.get(tile, picture.GREY)
            shapes.append(Box(x + 0.04, y + 0.04, 0.92, 0.92, colour if tile else picture.PALE))
            shapes.append(Label(x + 0.5, y + 0.5, str(tile or ""), picture.WHITE))
        return Picture(columns, rows, shapes)

    def _repr_html_(self) -> str:
        return self.picture().as_html(self.typed())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Board) and self._tiles == other._tiles and self._puzzle == other._puzzle

    def __hash__(self) -> int:
        return hash(self._tiles)

    def __reduce__(self) -> tuple[Any, ...]:
        return trusted_board, (Puzzle(*self.shape, self._puzzle.goal), self._tiles)


def parse_boards(
    text: str,
    *,
    goal: "BoardLike | None" = None,
    shape: "ShapeLike | None" = None,
    format: str = "auto",
    blank: str | int | None = None,
) -> list[Board]:
    """Read every board in a text.

    Args:
        text: In any of the forms that `read_boards` knows.
        goal: It outranks a goal that the text gives, which outranks blank last.
        shape: Rows and columns. Only flat boards that are not square need it.
        format: One of the input formats. 'auto' tells them apart.
        blank: The text's symbol for the blank, if that is not a usual one.

    Returns:
        The boards, in order.
    """
    boards = _parsed(text, goal, shape, format, blank)
    is_pair = len(boards) == 2 and boards[0].shape == boards[1].shape and goal is None
    if (
        is_pair
        and goal_name(boards[0].puzzle) == "last"
        and not re.search(r"(?im)^[^#\n]*(goal|target)|\A\s*2\s*$", text)
    ):
        plain.notice("This is read as two boards. If the second is the first one's goal, write 'goal:' above it.")
    return boards


def _parsed(
    text: str, goal: "BoardLike | None", shape: "ShapeLike | None", format: str, blank: str | int | None
) -> list[Board]:
    if not isinstance(text, str):
        raise InputError(f"Expected text, not {type(text).__name__}. For lists and arrays, use Board(tiles).")
    puzzles: dict[object, Puzzle] = {}
    boards = []
    for found in formats.find_boards(
        text, format, None if shape is None else check_shape(shape), None if blank is None else str(blank)
    ):
        if (key := (found.shape, found.goal)) not in puzzles:
            puzzles[key] = puzzle_for(found.shape, _first_given(goal, found.goal))
        boards.append(trusted_board(puzzles[key], found.tiles))
    return boards


def read_boards(
    path: str | os.PathLike[str],
    *,
    goal: "BoardLike | None" = None,
    shape: "ShapeLike | None" = None,
    format: str = "auto",
    blank: str | int | None = None,
) -> list[Board]:
    """Every board in a file: typed, flat, Princeton, Ecole 42, Burns and Ruml, packed, Python or JSON.

    Args:
        path: The file.
        goal: It outranks a goal that the file gives, which outranks blank last.
        shape: Rows and columns. Only flat boards that are not square need it.
        format: One of the input formats. 'auto' tells them apart.
        blank: The file's symbol for the blank, if that is not a usual one.

    Returns:
        The boards, in order.
    """
    with located(plain.name_of(path)):
        return parse_boards(plain.read(path), goal=goal, shape=shape, format=format, blank=blank)


def as_board(board: BoardLike) -> Board:
    return board if isinstance(board, Board) else Board(board)


def as_boards(boards: Iterable[BoardLike]) -> list[Board]:
    if isinstance(boards, str | Board) or not isinstance(boards, Iterable):
        raise InputError("Expected a list of boards. See tiles.named_set, read_boards and random_boards.")
    return [as_board(board) for board in boards]


def trusted_board(puzzle: Puzzle, tiles: tuple[int, ...]) -> Board:
    """A board from tiles that are known to be right."""
    board = object.__new__(Board)
    board._puzzle, board._tiles = puzzle, tiles
    return board


def puzzle_for(shape: Shape, goal: BoardLike) -> Puzzle:
    if isinstance(goal, str) and not any(map(str.isdigit, goal)):
        return named_puzzle(shape, one_of("goal", goal.strip().lower(), GOALS))
    with located("the goal"):
        found = formats.find_boards(goal, shape=shape) if isinstance(goal, str) else [_from_values(goal, shape)]
        if len(found) > 1 or found[0].shape != shape:
            raise InputError("It must be one {}x{} board, like the start.".format(*shape))
    return _puzzle(shape, found[0].tiles)


@functools.lru_cache(maxsize=256)
def goal_name(puzzle: Puzzle) -> str:
    """One of GOALS, or the goal typed out."""
    named = (name for name in GOALS if named_puzzle(puzzle.shape, name).goal == puzzle.goal)
    return next(named, None) or _template(puzzle.shape) % puzzle.goal


def why_unsolvable(board: Board) -> str:
    note = f"No moves lead to the goal {goal_name(board.puzzle)!r}."
    others = [repr(name) for name in GOALS if named_puzzle(board.shape, name).can_solve(board.tiles)]
    return f"{note} The board can reach the goal {' or '.join(others)}; is that the one you mean?" if others else note


@functools.lru_cache(maxsize=256)
def _puzzle(shape: Shape, goal: tuple[int, ...]) -> Puzzle:
    return Puzzle(*shape, goal)


@functools.cache
def _template(shape: Shape) -> str:
    return "/".join([" ".join(["%d"] * shape[1])] * shape[0])


def _first_given(goal: "BoardLike | None", from_text: tuple[int, ...] | None) -> BoardLike:
    return goal if goal is not None else from_text or "last"


def _from_values(values: Any, shape: Shape | None) -> Found:
    if isinstance(values, Board):
        return Found(0, values.shape, values.tiles)
    if hasattr(values, "__array__") and np.size(values) <= MAX_SIDE**2:
        values = np.asarray(values).tolist()
    if not isinstance(values, Sequence) or isinstance(values, str | bytes):
        raise InputError(f"A board is text, or a list or array of up to 100 tiles, not this {type(values).__name__}.")
    if values and all(isinstance(row, list | tuple | range | np.ndarray) for row in values):
        if len(widths := {len(row) for row in values}) > 1:
            raise InputError(f"The rows have different lengths: {sorted(widths)}.")
        shape, values = check_shape((len(values), widths.pop())), [tile for row in values for tile in row]
    elif not shape and math.isqrt(len(values)) ** 2 != len(values):
        raise InputError(f"{len(values)} tiles make no square. Give a list of rows, or shape=(rows, columns).")
    shape = shape or check_shape(math.isqrt(len(values)))
    if len(values) != shape[0] * shape[1]:
        raise InputError("{} tiles do not fill a {}x{} board.".format(len(values), *shape))
    tiles = tuple(map(_tile, values))
    if why := fault(tiles):
        raise InputError(why[0].upper() + why[1:])
    return Found(0, shape, tiles)


def _tile(value: object) -> int:
    if value is None or (isinstance(value, str) and (value in BLANKS or not value.strip())):
        return 0
    is_number = isinstance(value, numbers.Real | str) and not isinstance(value, bool)
    if not is_number or (tile := plain.whole(str(value).strip())) is None:
        raise InputError(f"{quoted(str(value))} is not a tile. Tiles are whole numbers.")
    return tile
