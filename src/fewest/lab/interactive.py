"""The ways into the widgets, which are imported only on use."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from fewest import mazes
from fewest.mazes.maze import MazeLike
from fewest.tiles.board import BoardLike, ShapeLike

if TYPE_CHECKING:
    from fewest.lab import widgets


def play(
    board: "BoardLike | None" = None,
    *,
    shape: ShapeLike = (4, 4),
    level: str = "easy",
    seed: int | None = None,
    picture: str | os.PathLike[str] | None = None,
) -> "widgets.Game":
    """The sliding puzzle, to play: this board, or else a deal of this shape and level. `picture` is an image file."""
    from fewest.lab import widgets

    return widgets.Game(board, shape, level, seed, picture)


def watch(subject: "BoardLike | mazes.Maze", *heuristics: Any, algorithm: str = "a-star") -> "widgets.Stepper":
    """Step through 'bfs', 'a-star' or 'ida-star' on a board or a Maze, with one heuristic or two side by side.

    For a maze, a heuristic is one of `mazes.solve`, or a function of the state (cell, coins left).
    """
    from fewest.lab import widgets

    return widgets.Stepper(subject, algorithm, heuristics or ["manhattan"])


def edit_partition(
    groups: Iterable[Iterable[int]] | None = None, *, shape: ShapeLike = (4, 4), goal: BoardLike = "last"
) -> "widgets.PartitionEditor":
    """Paint groups of tiles, build their pattern database, and compare it with the standard heuristics."""
    from fewest.lab import widgets

    return widgets.PartitionEditor(groups, shape, goal)


def edit_maze(maze: "MazeLike | None" = None) -> "widgets.MazeEditor":
    """Draw walls and coins by clicking, and see the shortest route change."""
    from fewest.lab import widgets

    return widgets.MazeEditor(mazes.random_maze(11, 21, coins=5, seed=1) if maze is None else mazes.Maze(maze))
