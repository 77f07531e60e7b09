"""A maze as a problem for the plain-Python searches in `fewest.textbook`."""

import functools
from collections.abc import Callable, Iterator

from fewest.core.errors import one_of
from fewest.mazes.breadth_first import distances_from
from fewest.mazes.formats import WALL
from fewest.mazes.maze import Cell, Maze, MazeLike
from fewest.mazes.result import LETTERS
from fewest.textbook import Problem

State = tuple[Cell, frozenset[Cell]]


def problem(maze: MazeLike) -> Problem[State]:
    """A state is (cell, coins left), and an action is U, D, L or R."""
    checked = Maze(maze)
    rows, columns = checked.shape

    def successors(state: State) -> Iterator[tuple[str, State, float]]:
        (row, column), left = state
        for (down, right), letter in LETTERS.items():
            cell = (row + down, column + right)
            if 0 <= cell[0] < rows and 0 <= cell[1] < columns and checked.grid[cell] != WALL:
                yield letter, (cell, left - {cell}), 1

    start = (checked.start, frozenset(checked.coins) - {checked.start})
    return Problem(start, lambda state: not state[1] and checked.last_cell in (None, state[0]), successors)


def plain_heuristic(maze: Maze, source: str | Callable[[State], float]) -> Callable[[State], float]:
    """The way to the end by the farthest coin: through the maze, or for 'manhattan' as if it had no walls."""
    if callable(source):
        return source
    name = one_of("heuristic", source, ("none", "manhattan", "farthest-coin"))
    wave = functools.cache(lambda cell: distances_from(Maze(maze.grid, start=cell)))

    def apart(cell: Cell, other: Cell | None) -> int:
        if other is None or name == "none" or maze.grid[other] == WALL:
            return 0
        return (
            abs(cell[0] - other[0]) + abs(cell[1] - other[1]) if name == "manhattan" else max(int(wave(other)[cell]), 0)
        )

    end = maze.last_cell
    return lambda state: max([apart(state[0], end), *(apart(state[0], coin) + apart(coin, end) for coin in state[1])])
