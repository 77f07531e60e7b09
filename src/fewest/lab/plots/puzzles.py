"""Any puzzle's own picture, as a plot. Each takes `ax=` and returns it."""

from typing import TYPE_CHECKING, Any

import numpy as np

from fewest import style
from fewest.core.errors import InputError
from fewest.core.result import Result
from fewest.domains.catalogue import as_puzzles
from fewest.search import instance_of
from fewest.style import draw_pictures

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_FRAMES = 12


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
