"""Pictures of boards, and of heuristics' values on them. Each takes `ax=` and returns it."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from fewest import style, tiles
from fewest.core.errors import InputError
from fewest.heuristics.checking import estimates_by_distance
from fewest.runtime import jobs
from fewest.search import instance_of
from fewest.tiles.board import BoardLike, ShapeLike, as_board, as_boards
from fewest.tiles.heuristics.catalogue import HeuristicLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes


MOST_DISTANCES = 100


def plot_board(board: BoardLike, *, groups: Iterable[Iterable[int]] | None = None, ax: "Axes | None" = None) -> "Axes":
    """Draw a board. Tiles that are at home are green.

    Args:
        board: A Board, or what makes one: rows of tiles, or text.
        groups: Lists of tiles. Each group then has a colour.
        ax: The axes to draw on. By default, those of a new figure.

    Returns:
        The axes.
    """
    colours = {tile: style.PALETTE[number % 10] for number, group in enumerate(groups or ()) for tile in group}
    shown = as_board(board).picture(None if groups is None else colours)
    ax = style.axes(ax, height=3, width=3 * shown.width / shown.height, grid="")
    return style.draw_pictures([shown], [""], ax)


def plot_estimates(
    heuristics: Iterable[HeuristicLike],
    boards: Iterable[BoardLike] | None = None,
    *,
    on: Any = None,
    shape: ShapeLike = (3, 3),
    ax: "Axes | None" = None,
) -> "Axes":
    """Plot estimate against true distance: the mean, and the range.

    Args:
        heuristics: One or several.
        boards: Boards to solve and plot. By default it covers every board of the `shape`.
        on: In place of boards, any puzzle. It then covers that puzzle's states.
        shape: Rows and columns of a small sliding puzzle.
        ax: The axes to draw on. By default, those of a new figure.

    Returns:
        The axes.
    """
    sources = list(heuristics) if isinstance(heuristics, Iterable) and not isinstance(heuristics, str) else [heuristics]
    if on is not None:
        distances, named = jobs.run(
            lambda job: estimates_by_distance(instance_of(on), sources, job), threads=1, progress=True
        )
    else:
        if boards is None:
            table = tiles.all_distances(shape)
            chosen, distances = list(table), np.array(table.values)
        else:
            solved = [result for result in tiles.solve_all(as_boards(boards)) if result.length is not None]
            chosen, distances = [result.board for result in solved], np.array([result.length for result in solved])
        named = [(h.name, tiles.estimates(chosen, h)) for h in map(tiles.heuristic, sources)]
    if not distances.size:
        raise InputError("There are no solvable states to plot.")
    if len(np.unique(distances)) > MOST_DISTANCES:  # Decimal costs are put in bands.
        band = distances.max() / MOST_DISTANCES
        distances = np.ceil(distances / band) * band
    ax, lengths = style.axes(ax, height=4.6), np.unique(distances)
    for (name, values), colour in zip(named, style.colours(name for name, _ in named), strict=True):
        low, mean, high = ([f(values[distances == length]) for length in lengths] for f in (np.min, np.mean, np.max))
        ax.fill_between(lengths, low, high, color=colour, alpha=0.1, linewidth=0)
        ax.plot(lengths, high, color=colour, linewidth=0.6)
        ax.plot(lengths, mean, color=colour, linewidth=2, label=style.literal(name))
    ax.plot(lengths, lengths, ":", color="black", label="a perfect estimate")
    ax.set(xlabel="true distance", ylabel="estimate: mean and range")
    style.whole_ticks(ax.yaxis)
    style.legend(ax, loc="upper left")
    return ax


def plot_histograms(
    heuristic: str | tiles.Heuristic, *, shape: "ShapeLike | None" = None, ax: "Axes | None" = None
) -> "Axes":
    """For each table of a classic pattern database, the share of its entries with each value.

    Args:
        heuristic: A classic database, such as 'pdb-6-6-3'.
        shape: Rows and columns. By default they follow from the heuristic's name.
        ax: The axes to draw on. By default, those of a new figure.

    Returns:
        The axes.
    """
    ax = style.axes(ax, height=3.6)
    for number, (group, counts) in enumerate(tiles.tables.histograms(heuristic, shape=shape).items()):
        label = "tiles " + " ".join(map(str, group))
        ax.plot(100 * np.array(counts) / sum(counts), "o-", markersize=4, color=style.PALETTE[number % 10], label=label)
    ax.set(xlabel="moves of the group's own tiles", ylabel="share of the table's entries, %")
    style.legend(ax)
    return ax
