"""Any puzzle's own picture, as a plot. Each takes `ax=` and returns it."""

from typing import TYPE_CHECKING, Any

import numpy as np

from fewest.core.errors import InputError
from fewest.core.picture import Box, Disc, Label, Line, Picture, Raster
from fewest.core.result import Result
from fewest.domains.catalogue import as_puzzles
from fewest.lab import style
from fewest.search import instance_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_FRAMES, WIDTH_INCHES = 12, 9.0


def plot_puzzle(puzzle: Any, state: Any = None, *, ax: "Axes | None" = None) -> "Axes":
    """Draw any puzzle.

    Args:
        puzzle: Anything that `search.solve` takes.
        state: One of its states, as results show it. By default, the start.
        ax: The axes to draw on. By default, those of a new figure.

    Returns:
        The axes.
    """
    instance = instance_of(as_puzzles([puzzle])[0])
    return draw_pictures([instance.picture([instance.start if state is None else instance.encode(state)])], [""], ax)


def plot_solution(result: Result, *, ax: "Axes | None" = None) -> "Axes":
    """The solution that a search found: as a route on the puzzle's map, or as up to 12 states along it.

    Args:
        result: What `search.solve` returns.
        ax: The axes to draw on. By default, those of a new figure.

    Returns:
        The axes.
    """
    if not hasattr(result, "puzzle"):
        raise InputError(f"Expected a result of search.solve, not this {type(result).__name__}.")
    instance = instance_of(result.puzzle)
    names = getattr(result, "moves", ())
    path = [] if result.length is None else instance.follow(names)[1]
    if instance.shows_route or len(path) < 2:
        ax = draw_pictures([instance.picture(path or [instance.start])], [""], ax)
    else:
        steps = np.linspace(0, len(path) - 1, min(len(path), MOST_FRAMES)).round().astype(int).tolist()
        captions = [style.literal(f"step {step}: {names[step - 1]}") if step else "start" for step in steps]
        ax = draw_pictures([instance.picture([path[step]]) for step in steps], captions, ax)
    ax.set_title(style.literal(result.describe()[0]), size=11, wrap=True)
    return ax


def draw_pictures(pictures: list[Picture], captions: list[str], ax: "Axes | None") -> "Axes":
    """In rows, each under its caption. A shape's zorder is its place in its picture."""
    from matplotlib.patches import Circle, Rectangle

    width, height = max(p.width for p in pictures), max(p.height for p in pictures)
    columns = int(np.clip(round(np.sqrt(2.5 * len(pictures) * (height + 1) / width)), 1, len(pictures)))
    rows = -(-len(pictures) // columns)
    columns = -(-len(pictures) // rows)
    gap = max(0.022 * columns * width, 0.3) * (len(pictures) > 1)
    right, bottom = columns * (width + gap), rows * (height + 2 * gap)
    inches = min(WIDTH_INCHES / right, 6 / bottom, 0.6)
    ax = style.axes(ax, width=max(right * inches, 4), height=bottom * inches + 0.5, grid="")
    ax.set(xlim=(0, right), ylim=(bottom, 0), aspect="equal")
    ax.set_axis_off()
    ax.set_autoscale_on(False)
    box = ax.get_window_extent()
    points = min(box.width / right, box.height / bottom) * 72 / ax.figure.dpi  # in a unit

    for number, (picture, caption) in enumerate(zip(pictures, captions, strict=True)):
        left = number % columns * (width + gap) + (gap + width - picture.width) / 2
        top = number // columns * (height + 2 * gap) + 1.5 * gap
        ax.text(left + picture.width / 2, top - 0.2 * gap, caption, ha="center", va="bottom", size=8, color=style.GREY)
        for zorder, shape in enumerate(picture.shapes):
            match shape:
                case Box(x, y, across, down, colour):
                    ax.add_patch(Rectangle((left + x, top + y), across, down, color=colour, lw=0, zorder=zorder))
                case Disc(x, y, radius, colour):
                    ax.add_patch(Circle((left + x, top + y), radius, color=colour, lw=0, zorder=zorder, clip_on=False))
                case Line(corners, colour, thickness):
                    ax.plot(*np.add(corners, (left, top)).T, color=colour, lw=thickness * points, zorder=zorder)
                case Label(x, y, text, colour, size):
                    font: dict[str, Any] = {"size": max(size * points, 1), "color": colour, "zorder": zorder}
                    ax.text(left + x, top + y, style.literal(text), ha="center", va="center_baseline", **font)
                case Raster(cells):
                    extent = (left, left + cells.shape[1], top + len(cells), top)
                    ax.imshow(cells, extent=extent, interpolation="nearest", zorder=zorder)
    return ax
