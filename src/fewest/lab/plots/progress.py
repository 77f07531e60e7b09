"""Plots of work that gets better as it goes on. Each takes `ax=` and returns it."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from fewest import style
from fewest.core.errors import InputError
from fewest.core.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LEAST_SECONDS = 1e-3


def plot_history(results: Result | Mapping[str, Result], *, ax: "Axes | None" = None) -> "Axes":
    """Plot an anytime search's best length against time, above its lower bound.

    Args:
        results: One result, or several by label.
        ax: The axes to draw on. By default, those of a new figure.

    Returns:
        The axes.
    """
    labelled = results if isinstance(results, Mapping) else {"best solution": results}
    if not labelled or not all(getattr(result, "history", None) for result in labelled.values()):
        raise InputError("Only an anytime search that found a solution has a history. Solve with anytime=True.")
    ax = style.axes(ax, height=4.4)
    for (label, result), colour in zip(labelled.items(), style.colours(labelled), strict=True):
        seconds, lengths, bounds = zip(*result.history, strict=True)
        seconds = tuple(max(moment, LEAST_SECONDS) for moment in seconds)
        name = style.literal(label) + ("" if result.compiled else " (as Python)")
        ax.plot(seconds, lengths, drawstyle="steps-post", color=colour, linewidth=2, label=name)
        ax.plot(seconds, bounds, "--", drawstyle="steps-post", color=colour)
        ax.fill_between(seconds, bounds, lengths, step="post", color=colour, alpha=0.1, linewidth=0)
        ax.annotate(f"{lengths[-1]:.6g}", (seconds[-1], lengths[-1]), (4, 2), textcoords="offset points", color=colour)
    ax.plot([], [], "--", color="black", label="proved lower bound")
    ax.set(xscale="log", xlabel="wall-clock seconds", ylabel="length", xmargin=0.08)
    style.legend_below(ax)
    return ax


def plot_learning(learned: Any, *, ax: "Axes | None" = None) -> "Axes":
    """How training went: the error against exact distances, or else the length of a narrow beam's solutions.

    Args:
        learned: What `heuristics.learn` returns.
        ax: The axes to draw on. By default, those of a new figure.

    Returns:
        The axes.
    """
    if not (curve := getattr(learned, "curve", None)):
        raise InputError(f"Expected what heuristics.learn returns, not this {type(learned).__name__}.")
    ax = style.axes(ax)
    if "error" in curve[0]:
        ax.plot(
            *zip(*((step["round"], step["error"]) for step in curve), strict=True), "o-", markersize=4, color=style.BLUE
        )
        ax.set(
            ylabel="mean error against the known distances", ylim=(0, 1.1 * max(step["error"] for step in curve) or 1)
        )
    else:
        steps, lengths = [step for step in curve if step["solved"]], [step["length"] or math.nan for step in curve]
        ax.plot([step["round"] for step in curve], lengths, color=style.BLUE, linewidth=1)
        for is_all, fill, label in ((True, style.BLUE, "all were solved"), (False, "white", "the mean of only some")):
            if some := [(step["round"], step["length"]) for step in steps if (step["solved"] == 1) == is_all]:
                ax.plot(*zip(*some, strict=True), "o", color=style.BLUE, markerfacecolor=fill, label=label)
        if failed := [step["round"] for step in curve if not step["solved"]]:
            ax.plot(
                failed,
                [0.97] * len(failed),
                "x",
                color=style.VERMILION,
                transform=ax.get_xaxis_transform(),
                label="none was solved",
            )
        ax.set(
            ylabel="mean length on the test puzzles",
            ylim=(0, 1.15 * max((step["length"] for step in steps), default=1)),
        )
        style.legend_below(ax)
    ax.set_xlabel(f"round of training ({curve[-1]['seconds']:.3g} s in all)")
    style.whole_ticks(ax.xaxis)
    return ax
