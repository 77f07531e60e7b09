"""A puzzle is a shape and a goal. Cells are numbered row by row from 0, and tile 0 is the blank."""

import functools
import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fewest.compiler.intrinsics import popcount
from fewest.compiler.jit import Array, frozen, helper
from fewest.core.errors import InputError

Shape = tuple[int, int]

MIN_SIDE, MAX_SIDE = 2, 10
GOALS = ("last", "first", "snail")

# A move is the blank's. Every search and pruning rule uses this one order; move ^ 2 undoes move.
MOVES = "RDLU"
STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0))
OFF_BOARD = 255


class Reflection(NamedTuple):
    """A way to flip or turn a board: the shape that results, and where each cell goes."""

    shape: Shape
    cells: tuple[int, ...]


@dataclass(frozen=True)
class Puzzle:
    rows: int
    columns: int
    goal: tuple[int, ...]

    def __hash__(self) -> int:
        return self._hash

    @functools.cached_property
    def _hash(self) -> int:
        return hash((self.rows, self.goal))

    @property
    def shape(self) -> Shape:
        return self.rows, self.columns

    @property
    def size(self) -> int:
        return len(self.goal)

    @functools.cached_property
    def home(self) -> tuple[int, ...]:
        """Each tile's cell in the goal."""
        return tuple(sorted(range(self.size), key=self.goal.__getitem__))

    @functools.cached_property
    def goal_array(self) -> Array:
        return frozen(np.array(self.goal, np.uint8))

    @functools.cached_property
    def neighbours(self) -> Array:
        """The blank's cell after each move, as [cell, move]; OFF_BOARD where it cannot go."""
        return neighbour_table(self.shape)

    @functools.cached_property
    def mirror(self) -> tuple[int, ...] | None:
        """Where each cell goes under a reflection that leaves the blank's home in place, if there is one.

        Reflect a board so, and rename its tiles likewise: the result needs just as many moves.
        """
        blank = self.home[0]
        for shape, cells in reflections(self.shape)[1:]:
            twice_restores = all(cells[image] == cell for cell, image in enumerate(cells))
            if shape == self.shape and cells[blank] == blank and twice_restores:
                return cells
        return None

    def distance(self, cell: int, other: int) -> int:
        return abs(cell // self.columns - other // self.columns) + abs(cell % self.columns - other % self.columns)

    @functools.cached_property
    def _distances(self) -> list[list[int]]:
        """From each tile's home, as [cell][tile]. The blank counts for nothing."""
        return [[0, *(self.distance(cell, home) for home in self.home[1:])] for cell in range(self.size)]

    def manhattan(self, tiles: Sequence[int]) -> int:
        return sum(map(operator.getitem, self._distances, tiles))

    def parity(self, tiles: Sequence[int]) -> int:
        """Whether every solution has an odd length: each move changes the colour of the blank's cell."""
        return self.distance(tiles.index(0), self.home[0]) % 2

    def can_solve(self, tiles: Sequence[int]) -> bool:
        """A move is one swap, so the swaps that sort the board must have the parity of every solution."""
        home = self.home
        homes, swaps = [home[tile] for tile in tiles], 0
        for cell in range(len(homes)):
            while (target := homes[cell]) != cell:
                homes[cell], homes[target] = homes[target], target
                swaps += 1
        return swaps % 2 == self.parity(tiles)


@helper
def find_blank(tiles: Array) -> int:
    cell = 0
    while tiles[cell]:
        cell += 1
    return cell


@helper
def is_a_board(tiles: Array, size: int) -> bool:
    """Whether it holds each of 0 to size - 1 once. Two words have a bit for each."""
    low = high = 0
    for tile in tiles:
        if not 0 <= tile < size:
            return False
        low, high = (low | 1 << tile, high) if tile < 50 else (low, high | 1 << tile - 50)
    return tiles.size == size == popcount(low) + popcount(high)


def check_shape(shape: object) -> Shape:
    """A shape from (rows, columns), 'RxC' or one side."""
    sides = shape
    if isinstance(shape, str):
        match = re.fullmatch(r"\s*(\d{1,9})(?:\s*[x\u00d7,]\s*(\d{1,9}))?\s*", shape.lower())
        sides = (int(match[1]), int(match[2] or match[1])) if match else None
    elif isinstance(shape, int):
        sides = (shape, shape)
    if not (isinstance(sides, tuple | list) and [isinstance(n, int | np.integer) for n in sides] == [True, True]):
        raise InputError(f"A shape is rows by columns, such as 3x4, not {shape!r}.")
    rows, columns = map(int, sides)
    if not (MIN_SIDE <= rows <= MAX_SIDE and MIN_SIDE <= columns <= MAX_SIDE):
        raise InputError(f"A board has {MIN_SIDE} to {MAX_SIDE} rows and columns, not {rows}x{columns}.")
    return rows, columns


@functools.cache
def named_puzzle(shape: Shape, goal: str) -> Puzzle:
    """The puzzle with one of GOALS."""
    size = shape[0] * shape[1]
    cells = list(range(size))
    if goal == "snail":
        grid, cells = np.arange(size).reshape(shape), []
        while grid.size:  # Peel off the top row, and turn the rest.
            cells += grid[0].tolist()
            grid = np.rot90(grid[1:])
    first_tile = 0 if goal == "first" else 1
    return Puzzle(*shape, tuple((cells.index(cell) + first_tile) % size for cell in range(size)))


@functools.cache
def neighbour_table(shape: Shape) -> Array:
    rows, columns = shape
    table = np.full((rows * columns, len(MOVES)), OFF_BOARD, np.uint8)
    for cell in range(rows * columns):
        for move, (down, right) in enumerate(STEPS):
            if 0 <= cell // columns + down < rows and 0 <= cell % columns + right < columns:
                table[cell, move] = cell + down * columns + right
    return frozen(table)


@functools.cache
def reflections(shape: Shape) -> tuple[Reflection, ...]:
    """All eight: first no change, then the four that swap rows and columns, then the rest."""
    grid = np.arange(shape[0] * shape[1]).reshape(shape)
    flips = [grid, grid[::-1, ::-1], grid[::-1], grid[:, ::-1]]
    images = [grid, *(flip.T for flip in flips), *flips[1:]]
    return tuple(Reflection(image.shape, tuple(np.argsort(image, axis=None).tolist())) for image in images)
