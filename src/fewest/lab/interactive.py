"""The ways into the widgets, which are imported only on use."""

import os
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from fewest import mazes
from fewest.domains.catalogue import as_puzzle
from fewest.mazes.maze import MazeLike
from fewest.tiles.board import Board, BoardLike, ShapeLike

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
    """The sliding puzzle, to play.

    Args:
        board: The board to begin with. By default, one is dealt.
        shape: Rows and columns, or one side of a square.
        level: Of the deal: 'easy', 'moderate', 'hard' or 'random'.
        seed: Fixes the random choices.
        picture: An image file, which is cut into the tiles.

    Returns:
        The widget. Its `board` and `moves` are the game so far.
    """
    from fewest.lab import widgets

    if isinstance(board, str) and re.fullmatch(r"\d+x\d+", board):
        return widgets.Game(None, board, level, seed, picture)
    return widgets.Game(board, shape, level, seed, picture)


def watch(
    subject: Any, *heuristics: Any, method: Any = "a-star", heuristic: Any = None, **options: Any
) -> "widgets.Stepper":
    """Step through a search of any puzzle, or through two or three side by side.

    Without a `node_limit` or a `time_limit`, a search stops after 250,000 expansions, or sooner if nodes have more than
    ten children.

    Args:
        subject: Anything that `search.solve` takes, or a board or a maze as text or a list.
        *heuristics: Up to three things to watch. Each is a heuristic, a method, a search of your own, or a dict of
            options.
        method: For those that name none: one of `search.methods()`, or a search of your own.
        heuristic: For those that name none. Boards and mazes take 'manhattan', and other puzzles their usual one.
        **options: Those of `search.solve`, whose counts it shows. A maze also takes `start` and `end`.

    Returns:
        The widget. Its `results` are the searches' results, and its `save` writes a GIF or an HTML page.
    """
    from fewest.lab import widgets

    ends = {name: options.pop(name) for name in ("start", "end") if name in options}
    puzzle = mazes.Maze(subject, **ends) if ends else as_puzzle(subject)
    default = "manhattan" if isinstance(puzzle, Board | mazes.Maze) else "auto"
    return widgets.Stepper(puzzle, method, heuristics, heuristic=default if heuristic is None else heuristic, **options)


def edit_partition(
    groups: Iterable[Iterable[int]] | None = None, *, shape: ShapeLike = (4, 4), goal: BoardLike = "last"
) -> "widgets.PartitionEditor":
    """Paint groups of tiles, build their pattern database, and compare it with the standard heuristics.

    Args:
        groups: The lists of tiles to begin with.
        shape: Rows and columns, or one side of a square.
        goal: 'last', 'first' or 'snail', after where the blank ends up; or any board.

    Returns:
        The widget. Its `groups` and `heuristic` are what you have painted.
    """
    from fewest.lab import widgets

    return widgets.PartitionEditor(groups, shape, goal)


def edit_maze(maze: "MazeLike | None" = None) -> "widgets.MazeEditor":
    """Draw walls and coins by clicking, and see the shortest route change.

    Args:
        maze: The maze to begin with. By default it is a random one.

    Returns:
        The widget. Its `maze` is what you have drawn.
    """
    from fewest.lab import widgets

    return widgets.MazeEditor(mazes.random_maze(11, 21, coins=5, seed=1) if maze is None else mazes.Maze(maze))
