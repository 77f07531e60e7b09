"""Seeded mazes. Every open cell can be reached."""

import numpy as np

from fewest.compiler.jit import Array
from fewest.core.errors import InputError, TooLargeError, one_of, whole_number
from fewest.core.words import counted
from fewest.mazes.breadth_first import distances_from
from fewest.mazes.formats import MAX_CELLS
from fewest.mazes.maze import CellLike, Maze
from fewest.mazes.symbols import COIN, OPEN, WALL

KINDS = ("perfect", "loops", "open")
LOOP_SHARE, OBSTACLE_SHARE = 0.2, 0.25


def random_maze(
    rows: int,
    columns: int,
    *,
    coins: int = 0,
    kind: str = "loops",
    end: "CellLike | None" = None,
    seed: int | None = None,
) -> Maze:
    """A random maze, which starts at its first corner.

    Args:
        rows: Its height, in cells.
        columns: Its width.
        coins: How many coins lie on other open cells.
        kind: 'perfect' has one path between any two cells; 'loops' is that with a fifth of its doors opened; 'open' is
            a field in which a quarter of the cells are obstacles.
        end: A cell, 'any' or 'start'. By default, the last corner.
        seed: Fixes the random choices.

    Returns:
        The maze.
    """
    shape = whole_number("The number of rows", rows, 1), whole_number("The number of columns", columns, 1)
    if shape[0] * shape[1] > MAX_CELLS:
        raise TooLargeError(f"A maze has at most {MAX_CELLS:,} cells.")
    rng = np.random.default_rng(None if seed is None else whole_number("The seed", seed))
    if one_of("kind of maze", kind, KINDS) == "open":
        grid = _field(shape, rng)
    else:
        grid = _corridors(shape, LOOP_SHARE if kind == "loops" else 0, rng)
    free = np.flatnonzero(grid == OPEN)[1:-1]
    if whole_number("The number of coins", coins) > free.size:
        raise InputError(f"This maze has room for {counted(free.size, 'coin')}, not {coins}.")
    grid.flat[rng.choice(free, coins, replace=False)] = COIN
    return Maze(grid, end=end)


def _corridors(shape: tuple[int, int], loop_share: float, rng: np.random.Generator) -> Array:
    """Rooms on the even cells, with doors between them. The open doors are a random spanning tree."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import minimum_spanning_tree

    grid = np.full(shape, WALL, np.uint8)
    # SciPy's graph routines take only 32-bit indices before 1.17.1.
    rooms = np.arange(grid.size, dtype=np.int32).reshape(shape)[::2, ::2]
    here = np.concatenate([rooms[:, :-1].ravel(), rooms[:-1].ravel()])
    there = np.concatenate([rooms[:, 1:].ravel(), rooms[1:].ravel()])
    doors = coo_array((1 + rng.random(here.size), (here, there)), shape=(grid.size, grid.size))
    tree = minimum_spanning_tree(doors).tocoo()
    extra = rng.random(here.size) < loop_share
    grid.flat[np.concatenate([rooms.ravel(), (tree.row + tree.col) // 2, (here + there)[extra] // 2])] = OPEN
    last_room_row = (shape[0] - 1) // 2 * 2  # An even side leaves the last corner just past the last room.
    grid[last_room_row:, -1] = OPEN
    return grid


def _field(shape: tuple[int, int], rng: np.random.Generator) -> Array:
    grid = (rng.random(shape) < OBSTACLE_SHARE).astype(np.uint8)
    goes_down = rng.permutation(np.arange(sum(shape) - 2) < shape[0] - 1)  # Clear a staircase between the corners.
    grid[np.cumsum([0, *goes_down]), np.cumsum([0, *~goes_down])] = OPEN
    grid[distances_from(grid) < 0] = WALL
    return grid
