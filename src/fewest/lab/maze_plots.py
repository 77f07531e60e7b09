"""Pictures of mazes. Each takes `ax=` and returns it."""

from typing import TYPE_CHECKING

import numpy as np

from fewest import mazes
from fewest.core.text import counted
from fewest.lab import style
from fewest.mazes.maze import CellLike, MazeLike
from fewest.mazes.symbols import WALL

if TYPE_CHECKING:
    from matplotlib.axes import Axes

WALL_COLOUR, FLOOR_COLOUR = "#4d4d4d", "#f7f7f7"
LANE = 0.16  # The route keeps to the right, so that there and back are two lines.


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
    ax, cell_points = _floor_plan(maze, ax)
    if result and result.path and len(result.path) > 1:
        cells = np.array(result.path, float)[:, ::-1]
        steps = np.diff(cells, axis=0)
        middles = cells[:-1] + LANE * steps[:, ::-1] * [-1, 1]
        line = np.stack([middles + 0.25 * steps, middles + 0.75 * steps], axis=1).reshape(-1, 2)
        ax.plot(
            *np.vstack([cells[0], line, cells[-1]]).T, color=style.BLUE, linewidth=np.clip(cell_points / 9, 0.6, 2.2)
        )

    numbers = {cell: number for number, cell in enumerate((result.order or []) if result else [], 1)}
    coins = np.array(maze.coins).reshape(-1, 2)
    is_numbered = bool(numbers) and cell_points >= 12 and len(numbers) < 100
    diameter = max(cell_points * (0.8 if is_numbered else 0.34), 3)
    ax.scatter(coins[:, 1], coins[:, 0], s=diameter**2, color="#f0c040", edgecolors="#8a6500", linewidths=0.5, zorder=3)
    for (row, column), number in numbers.items() if is_numbered else ():
        ax.text(column, row, str(number), ha="center", va="center_baseline", size=min(diameter * 0.58, 13), zorder=4)
    end = result.path[-1] if result and result.path else maze.last_cell
    if end and end != maze.start:
        _mark(ax, end, "E", style.VERMILION, cell_points)
    _mark(ax, maze.start, "S", style.GREEN, cell_points)
    if result:
        ax.set_title(result.headline(counted(result.length or 0, "step")), size=11, wrap=True)
        if result.unreachable:
            ax.plot(*result.unreachable[::-1], "x", color="black", markersize=max(cell_points, 8), zorder=7)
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
    ax, cell_points = _floor_plan(checked, ax)
    shown = np.ma.masked_outside(distances, 0, distances.max() if steps is None else steps)
    image = ax.imshow(
        shown, cmap="YlGnBu", vmin=-0.15 * distances.max(), vmax=1.25 * distances.max(), interpolation="nearest"
    )
    scale = ax.figure.colorbar(image, cax=ax.inset_axes((1.02, 0, 0.025, 1)), label="steps from S")
    scale.ax.set_ylim(0, max(distances.max(), 1))
    _mark(ax, checked.start, "S", style.GREEN, cell_points)
    return ax


def _floor_plan(maze: mazes.Maze, ax: "Axes | None") -> tuple["Axes", float]:
    """The walls, and about how many points wide a cell comes out."""
    from matplotlib.colors import ListedColormap

    rows, columns = maze.shape
    ax = style.axes(ax, height=min(0.9 + 7.2 * rows / columns, 0.9 + 0.6 * rows, 6), grid="")
    colours = ListedColormap([FLOOR_COLOUR, WALL_COLOUR])
    ax.imshow(maze.grid == WALL, cmap=colours, vmin=0, vmax=1, interpolation="nearest")
    ax.set(xlabel="column", ylabel="row")
    ax.spines[:].set_visible(True)
    style.whole_ticks(ax.xaxis, ax.yaxis)
    ax.set_autoscale_on(False)
    box = ax.get_window_extent()
    return ax, float(min(box.width / columns, box.height / rows) * 72 / ax.figure.dpi)


def _mark(ax: "Axes", cell: tuple[int, int], letter: str, colour: str, cell_points: float) -> None:
    side = max(cell_points * 0.85, 10)
    ax.plot(cell[1], cell[0], "s", color=colour, markersize=side, zorder=5, clip_on=False)
    ax.text(
        cell[1],
        cell[0],
        letter,
        ha="center",
        va="center_baseline",
        color="white",
        weight="bold",
        size=min(side * 0.7, 14),
        zorder=6,
    )
