"""Pictures of mazes. Each takes `ax=` and returns it."""

from typing import TYPE_CHECKING, Any

import numpy as np

from fewest import mazes, style
from fewest.core.picture import Picture
from fewest.core.words import counted
from fewest.mazes.maze import CellLike, MazeLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_NUMBERED = 60  # rows or columns


def plot_maze(subject: "MazeLike | mazes.MazeResult", *, ax: "Axes | None" = None) -> "Axes":
    """Draw a maze.

    Args:
        subject: A maze; or a result, to see its route too, with the coins numbered as they are collected.
        ax: The axes to draw on. By default, those of a new figure.

    Returns:
        The axes.
    """
    result = subject if isinstance(subject, mazes.MazeResult) else None
    maze = subject.maze if isinstance(subject, mazes.MazeResult) else mazes.Maze(subject)
    if not result:
        return _painted(maze.picture(), ax)
    is_numbered = 0 < len(result.order or ()) < 100 and max(maze.shape) <= MOST_NUMBERED
    ax = _painted(maze.picture(result.path or (), result.order if is_numbered else None, is_numbered), ax)
    ax.set_title(style.literal(result.headline(counted(result.length or 0, "step"))), size=11, wrap=True)
    if result.unreachable:
        ax.plot(*result.unreachable[::-1], "x", color="black", markersize=14, zorder=len(ax.get_children()))
    return ax


def plot_wavefront(
    maze: MazeLike, cell: "CellLike | None" = None, *, steps: int | None = None, ax: "Axes | None" = None
) -> "Axes":
    """Draw how breadth-first search spreads through a maze.

    Args:
        maze: A Maze, its text, or a grid of 0 (open), 1 (wall) and 2 (coin).
        cell: Where it begins, as (row, column). By default, the start.
        steps: How far it goes. By default, all the way.
        ax: The axes to draw on. By default, those of a new figure.

    Returns:
        The axes.
    """
    checked = mazes.Maze(maze, start=cell)
    distances = mazes.distances_from(checked)
    ax = _painted(mazes.Maze(checked, end="any").picture(coins=()), ax)
    shown = np.ma.masked_outside(distances, 0, distances.max() if steps is None else steps)
    colours: dict[str, Any] = {"cmap": "YlGnBu", "vmin": -0.15 * distances.max(), "vmax": 1.25 * distances.max()}
    image = ax.imshow(shown, interpolation="nearest", zorder=0.5, **colours)
    scale = ax.figure.colorbar(image, cax=ax.inset_axes((1.02, 0, 0.025, 1)), label="steps from S")
    scale.ax.set_ylim(0, max(distances.max(), 1))
    return ax


def _painted(shown: Picture, ax: "Axes | None") -> "Axes":
    """A cell's centre is at (column, row)."""
    rows, columns = shown.height, shown.width
    ax = style.axes(ax, height=min(0.9 + 7.2 * rows / columns, 0.9 + 0.6 * rows, 6), grid="")
    ax.set(xlabel="column", ylabel="row", xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5), aspect="equal")
    ax.spines[:].set_visible(True)
    style.whole_ticks(ax.xaxis, ax.yaxis)
    ax.set_autoscale_on(False)
    style.paint(ax, shown, -0.5, -0.5)
    return ax
