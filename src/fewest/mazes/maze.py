"""A maze: a rectangle of open cells, walls and coins, with a start and an end."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from fewest import text as plain
from fewest.compiler.jit import Array, frozen
from fewest.core import picture
from fewest.core.cells import Cell, checked_cell
from fewest.core.errors import InputError
from fewest.core.picture import Disc, Label, Line, Picture, Raster
from fewest.core.words import counted, located
from fewest.mazes import formats
from fewest.mazes.formats import ANYWHERE, Found
from fewest.mazes.symbols import COIN, OPEN, WALL, SymbolsLike

CellLike: TypeAlias = "Sequence[int] | str"
MazeLike: TypeAlias = "Maze | str | Sequence[Any] | Array"
MOST_CELLS_IN_HTML = 4000
LANE = 0.16


class Maze:
    """An immutable maze. Cells are (row, column), from 0.

    Args:
        grid: The maze's text, or a grid of 0 (open), 1 (wall) and 2 (coin).
        start: A cell. By default it is the one that a drawing marks, or else the first corner.
        end: A cell, 'any' or 'start'. By default it is the one that a drawing marks, or else the last corner.
        symbols: Your own, as in 'wall=X start=s end=e' or `{'wall': 0, 'open': 1}`.
    """

    __slots__ = ("_end", "_grid", "_start")

    def __init__(
        self,
        grid: MazeLike,
        *,
        start: "CellLike | None" = None,
        end: "CellLike | None" = None,
        symbols: SymbolsLike = None,
    ) -> None:
        found = grid if isinstance(grid, Found) else _found(grid, symbols)
        self._grid = frozen(found.grid)
        _check_implied(found, {role for role, given in (("start", start), ("end", end)) if given is None})
        if start is None and found.start is None:
            raise InputError("The maze marks no start. Mark one (M or S; P in a Pacman layout), or give --start R,C.")
        self._start = self.open_cell(found.start if start is None else start, "start")
        end = found.end if end is None else end
        self._end: Cell | str = (
            end if isinstance(end, str) and end in (ANYWHERE, "start") else checked_cell(end, "end", self.shape)
        )

    @classmethod
    def parse(
        cls,
        text: str,
        *,
        start: "CellLike | None" = None,
        end: "CellLike | None" = None,
        format: str = "auto",
        symbols: SymbolsLike = None,
    ) -> "Maze":
        """From 0/1/2 digits, a drawing, a Pacman layout, an Advent of Code map or a MovingAI map."""
        if not isinstance(text, str):
            raise InputError(f"Expected text, not {type(text).__name__}. For lists and arrays, use Maze(grid).")
        return cls(formats.find_maze(text, format, symbols), start=start, end=end)

    @property
    def grid(self) -> Array:
        return self._grid

    @property
    def shape(self) -> tuple[int, int]:
        return self._grid.shape[0], self._grid.shape[1]

    @property
    def start(self) -> Cell:
        return self._start

    @property
    def end(self) -> Cell | str:
        return self._end

    @property
    def last_cell(self) -> Cell | None:
        """Where a route must finish; None if anywhere."""
        return self._end if isinstance(self._end, tuple) else self._start if self._end == "start" else None

    @property
    def coins(self) -> list[Cell]:
        """Row by row."""
        return [(row, column) for row, column in np.argwhere(self._grid == COIN).tolist()]

    def open_cell(self, cell: object, role: str) -> Cell:
        checked = checked_cell(cell, role, self.shape)
        if self._grid[checked] == WALL:
            raise InputError(f"The {role} {checked} is inside a wall. Choose an open cell, as in --{role} R,C.")
        return checked

    def symbols(self, path: Iterable[Cell] = (), trail: str = "*") -> Array:
        """A character for each cell, in the drawn format."""
        picture = np.array(list(".#C"))[self._grid]
        for cell in path:
            picture[cell] = trail if self._grid[cell] == OPEN else picture[cell]
        if isinstance(self._end, tuple):
            picture[self._end] = "E"
        picture[self._start] = "S"
        return np.array(picture)

    def __str__(self) -> str:
        return "\n".join(map("".join, self.symbols().tolist()))

    def __repr__(self) -> str:
        coins = counted(int(np.count_nonzero(self._grid == COIN)), "coin")
        return "<Maze {}x{} with {}, from {} to {}>".format(*self.shape, coins, self._start, self._end)

    def picture(
        self, path: Sequence[Cell] = (), coins: Iterable[Cell] | None = None, numbered: bool = False
    ) -> Picture:
        """With a route, and only these coins if they are given. `numbered` coins show their places in that list."""
        (rows, columns), end = self.shape, self.last_cell
        size = max(0.8, max(rows, columns) / 40)  # Marks stay visible in a large maze.
        shapes: list[picture.Shape] = [Raster(np.where(self._grid[..., None] == WALL, 77, [247] * 3).astype(np.uint8))]
        if len(path) > 1:
            shapes.append(Line(_lane(path), picture.BLUE, size / 7))
        for number, coin in enumerate(self.coins if coins is None else coins, 1):
            shapes.append(Disc(*centre(coin), size * (0.45 if numbered else 0.3), picture.ORANGE))
            if numbered:
                shapes.append(Label(*centre(coin), str(number), size=0.55 * size))
        shapes += picture.ends(centre(path[0] if path else self._start), end and centre(end), size, "E")
        return Picture(columns, rows, shapes)

    def _repr_html_(self, path: Sequence[Cell] = ()) -> str | None:
        return None if self._grid.size > MOST_CELLS_IN_HTML else f"<div>{self.picture(path).as_html('A maze')}</div>"

    def __eq__(self, other: object) -> bool:
        same_ends = isinstance(other, Maze) and (self._start, self._end) == (other._start, other._end)
        return same_ends and np.array_equal(self._grid, other._grid)  # type: ignore[attr-defined]

    def __hash__(self) -> int:
        return hash((self.shape, self._start, self._end))


def read_maze(
    path: str | os.PathLike[str],
    *,
    start: "CellLike | None" = None,
    end: "CellLike | None" = None,
    format: str = "auto",
    symbols: SymbolsLike = None,
) -> Maze:
    """The maze in a file, in any form that `Maze.parse` knows.

    Args:
        path: The file.
        start: As in `Maze`.
        end: As in `Maze`.
        format: One of the input formats. 'auto' tells them apart.
        symbols: As in `Maze`.

    Returns:
        The maze.
    """
    with located(plain.name_of(path)):
        if Path(path).suffix.lower() in formats.PICTURES:
            return Maze(formats.from_picture(plain.read_bytes(path)), start=start, end=end)
        format = formats.ENDINGS.get(Path(path).suffix.lower(), format) if format == "auto" else format
        return Maze.parse(plain.read(path), start=start, end=end, format=format, symbols=symbols)


def _check_implied(found: Found, not_given: set[str]) -> None:
    """An end that nobody chose may not be what was meant."""
    implied = found.implied & not_given
    if found.format == "digits" and "start" in implied and found.grid[0, 0] == WALL:
        raise InputError(
            "The start (0, 0) is inside a wall. Choose an open cell, as in --start R,C. "
            "If the digits mean the opposite, give --symbols 'wall=0 open=1'."
        )
    if found.format == "movingai" and "end" in implied and found.grid[found.end] == WALL:
        raise InputError("The map marks no end, and its last corner is a wall. Give --start R,C and --end R,C.")
    if "end" in implied and found.end == ANYWHERE and found.start and not (found.grid == COIN).any():
        raise InputError("The maze marks neither an end nor a coin. Give --end R,C, or name its marks with --symbols.")


def _found(grid: Any, symbols: SymbolsLike) -> Found:
    if isinstance(grid, Maze):
        return Found(grid.grid, grid.start, grid.end)
    if isinstance(grid, str):
        return formats.find_maze(grid, symbols=symbols)
    if isinstance(grid, list | tuple) and grid and all(isinstance(row, str) for row in grid):
        return formats.find_maze("\n".join(grid), symbols=symbols)
    if isinstance(grid, list | tuple) and len(widths := {len(row) for row in grid if hasattr(row, "__len__")}) > 1:
        raise InputError(f"The rows have different lengths: {sorted(widths)}. Make them equally long.")
    if isinstance(grid, list | tuple) and grid and hasattr(grid[0], "__len__"):
        formats.check_size(len(grid) * len(grid[0]))
    try:
        values = np.asarray(grid)
    except ValueError:
        values = np.zeros(0)
    if values.ndim != 2 or not values.size:
        raise InputError("A maze is text, or a table of 0, 1 and 2 with at least one cell.")
    formats.check_size(values.size)
    if hasattr(grid, "mask") and isinstance(grid, np.ma.MaskedArray):
        values = np.ma.filled(grid, WALL)
    if values.dtype.kind == "U" or symbols:
        gap, cells = ("", values) if values.dtype.kind == "U" else (" ", values + 0)
        return formats.find_maze(
            "\n".join(gap.join(map(str, row)) for row in cells.tolist()), "digits" if gap else "auto", symbols
        )
    if (stray := np.argwhere((values != OPEN) & (values != WALL) & (values != COIN))).size:
        cell = tuple(stray[0].tolist())
        raise InputError(f"Unknown symbol {values[cell]} at {cell}. Use 0 for open, 1 for a wall and 2 for a coin.")
    return formats.with_corners(np.array(values, np.uint8, order="C"))


def centre(cell: Cell) -> tuple[float, float]:
    return cell[1] + 0.5, cell[0] + 0.5


def _lane(path: Sequence[Cell]) -> list[tuple[float, float]]:
    """A route keeps to the right, so that there and back are two lines."""
    centres = np.array(list(map(centre, path)))
    steps = np.diff(centres, axis=0)
    beside = centres[:-1] + LANE * steps[:, ::-1] * [-1, 1]
    corners = np.stack([beside + 0.25 * steps, beside + 0.75 * steps], axis=1).reshape(-1, 2)
    return [(x, y) for x, y in np.vstack([centres[0], corners, centres[-1]]).tolist()]
