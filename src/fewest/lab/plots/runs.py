"""Plots of runs. Each takes `ax=` and returns it."""

import functools
import itertools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from fewest import style
from fewest.core.result import Result
from fewest.domains import catalogue
from fewest.lab.comparing import clocks
from fewest.lab.comparing.runs import check_runs, gave_up
from fewest.lab.comparing.statistics import puzzle_of
from fewest.runtime import jobs
from fewest.search import instance_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

_TIMED = {clocks.PYTHON: " (as Python)", clocks.BOTH: f": partly as Python,\nso no times; {clocks.SETTLES_IT}"}


def plot_nodes(runs: "DataFrame", *, ax: "Axes | None" = None) -> "Axes":
    """Nodes expanded: a row for each heuristic, and a dot for each board.

    Args:
        runs: A table from `compare`.
        ax: The axes to draw on. By default, those of a new figure.

    Returns:
        The axes.
    """
    return _strips(runs, "expanded", "nodes expanded", 1, ax)


def plot_times(runs: "DataFrame", *, ax: "Axes | None" = None) -> "Axes":
    """Search time: a row for each heuristic, and a dot for each board. It is processor time, if every run has that.

    Args:
        runs: A table from `compare`.
        ax: The axes to draw on. By default, those of a new figure.

    Returns:
        The axes.
    """
    check_runs(runs)
    clock = clocks.steadiest(runs)
    return _strips(runs, clock, f"{clocks.CLOCKS[clock]} on one thread", 1e-6, ax)


def plot_iterations(results: Result | Mapping[str, Result], *, ax: "Axes | None" = None) -> "Axes":
    """Plot the nodes expanded under each bound.

    Args:
        results: One result, or several by label.
        ax: The axes to draw on. By default, those of a new figure.

    Returns:
        The axes.
    """
    ax = style.axes(ax)
    labelled = {getattr(results, "heuristic", ""): results} if isinstance(results, Result) else results
    for (label, result), colour in zip(labelled.items(), style.colours(labelled), strict=True):
        steps = [step for step in result.iterations if step.expanded]
        name = style.literal(label) + (f" ({result.status})" if result.gave_up else "")
        ax.plot([s.bound for s in steps], [s.expanded for s in steps], "o-", color=colour, label=name)
    ax.set(xlabel="bound on f = g + h", ylabel="nodes expanded", yscale="log")
    if all(float(step.bound).is_integer() for result in labelled.values() for step in result.iterations):
        style.whole_ticks(ax.xaxis)
    style.legend(ax)
    return ax


def plot_lengths(runs: "DataFrame", *, ax: "Axes | None" = None) -> "Axes":
    """Nodes expanded against the solution's length. A time-out stands at the length that another heuristic found.

    Args:
        runs: A table from `compare`.
        ax: The axes to draw on. By default, those of a new figure.

    Returns:
        The axes.
    """
    check_runs(runs, "lower_bound")
    ax, groups = style.axes(ax, height=4.8), list(runs.groupby("heuristic", sort=False))
    lengths = (
        runs.groupby(puzzle_of(runs).to_numpy())["length"].transform("min").fillna(runs["lower_bound"]).astype(float)
    )
    shifts = np.linspace(-0.3, 0.3, len(groups) + 2)[1:-1]  # so that heuristics do not hide each other
    for (label, group), colour, shift in zip(groups, style.colours(label for label, _ in groups), shifts, strict=True):
        x, y, cut = lengths[group.index] + shift, group["expanded"].clip(lower=1), gave_up(group)
        opacity = float(np.clip(60 / len(group), 0.3, 0.8))
        ax.scatter(x[~cut], y[~cut], s=18, color=colour, alpha=opacity, linewidths=0)
        ax.scatter(x[cut], y[cut], s=30, marker="^", facecolors="none", edgecolors=colour)
        ax.plot([], [], "o", color=colour, label=style.literal(label))
    if gave_up(runs).any():
        ax.plot([], [], "^", color="black", markerfacecolor="none", label="stopped at the limit")
    ax.set(xlabel="length of the solution", ylabel="nodes expanded", yscale="log")
    style.whole_ticks(ax.xaxis)
    style.legend_below(ax)
    return ax


def plot_solved(runs: "DataFrame", *, ax: "Axes | None" = None) -> "Axes":
    """How many boards each heuristic solves within a given time for each. A line that ends low had time-outs.

    Args:
        runs: A table from `compare`.
        ax: The axes to draw on. By default, those of a new figure.

    Returns:
        The axes.
    """
    check_runs(runs)
    ax, groups = style.axes(ax, height=4.8), list(runs.groupby("heuristic", sort=False))
    clock = clocks.steadiest(runs)
    for (label, group), colour in zip(groups, style.colours(label for label, _ in groups), strict=True):
        if (way := clocks.way_of(group)) == clocks.BOTH:
            ax.plot([], [], " ", label=f"{style.literal(label)}{_TIMED[way]}")
            continue
        seconds, cut = np.sort(group[clock][~gave_up(group)].clip(lower=1e-6)), int(gave_up(group).sum())
        name = style.literal(label) + (f" ({cut} hit the limit)" if cut > 0 else "") + _TIMED.get(way, "")
        times = [*seconds[:1], *seconds, runs[clock].max()]
        ax.plot(
            times,
            [*[0][: len(seconds)], *range(1, len(seconds) + 1), len(seconds)],
            "--" if way == clocks.PYTHON else "-",
            drawstyle="steps-post",
            color=colour,
            label=name,
        )
    ax.set(xlabel=f"{clocks.CLOCKS[clock]} for each puzzle", ylabel="puzzles solved", xscale="log", ylim=(0, None))
    style.legend_below(ax, columns=2)
    return ax


def plot_memory(runs: "DataFrame", *, on: Any = None, shape: Any = (4, 4), ax: "Axes | None" = None) -> "Axes":
    """Plot the size of each heuristic's tables against its median nodes.

    The sizes are in the runs' column `table_bytes`. In a table without it, the labels must be heuristics' names.

    Args:
        runs: A table from `compare`.
        on: For such a table, one of its puzzles.
        shape: Or else the shape of its boards.
        ax: The axes to draw on. By default, those of a new figure.

    Returns:
        The axes.
    """
    from matplotlib.ticker import EngFormatter

    check_runs(runs)
    ax, instance = style.axes(ax, height=4.8), instance_of(catalogue.default_puzzle(shape) if on is None else on)
    groups = list(runs.groupby("heuristic", sort=False))
    colours = style.colours(label for label, _ in groups)
    for (label, group), colour, marker in zip(groups, colours, itertools.cycle("osDPXv<>*h"), strict=False):
        is_known = 2 * gave_up(group).sum() < len(group)
        median = np.median(np.where(gave_up(group) & is_known, np.inf, group["expanded"].clip(lower=1)))
        name = style.literal(label) + ("" if is_known else " (at least: most hit the limit)")
        if "table_bytes" in group:
            size = group["table_bytes"].astype(float).fillna(0).max()
        else:
            size = jobs.run(functools.partial(instance.table_bytes, label), threads=1, progress=False)
        if not size:
            name += " (no tables)"
        ax.plot(
            max(size, 1),
            median,
            marker if is_known else "^",
            markersize=9,
            alpha=0.8,
            color=colour,
            label=name,
        )
    ax.set(xlabel="memory for tables", ylabel="median nodes expanded", xscale="log", yscale="log")
    ax.xaxis.set_major_formatter(EngFormatter("B"))
    style.legend_below(ax, columns=2)
    return ax


def plot_series(
    series: Mapping[str, Mapping[float, float]],
    xlabel: str,
    ylabel: str,
    *,
    log: bool = False,
    ax: "Axes | None" = None,
) -> "Axes":
    """Plot any measurements, in the same style as the other plots.

    Args:
        series: `{label: {x: y}}`, with a line for each label.
        xlabel: The title of the x axis.
        ylabel: The title of the y axis.
        log: Whether the y axis is logarithmic.
        ax: The axes to draw on. By default, those of a new figure.

    Returns:
        The axes.
    """
    ax = style.axes(ax)
    for (label, points), colour in zip(series.items(), style.colours(series), strict=True):
        ax.plot(list(points), list(points.values()), "o-", markersize=4, color=colour, label=style.literal(label))
    ax.set(xlabel=style.literal(xlabel), ylabel=style.literal(ylabel), yscale="log" if log else "linear")
    if all(float(x).is_integer() for points in series.values() for x in points):
        style.whole_ticks(ax.xaxis)
    if not log:
        ax.set_ylim(bottom=min(0, ax.get_ylim()[0]))
    if len(series) > 1:
        style.legend_below(ax)
    return ax


def _strips(runs: "DataFrame", column: str, title: str, least: float, ax: "Axes | None") -> "Axes":
    check_runs(runs)
    groups = list(runs[runs["status"] != "unsolvable"].groupby("heuristic", sort=False))
    ax = style.axes(ax, height=1.5 + 0.5 * len(groups), grid="x")
    labels, colours = [], style.colours(label for label, _ in groups)
    for place, (label, group) in enumerate(groups):
        way = clocks.way_of(group) if column in clocks.CLOCKS else ""
        if way == clocks.BOTH:
            labels.append(style.literal(label) + _TIMED[way])
            continue
        values, cut = group[column].clip(lower=least).to_numpy(float), gave_up(group).to_numpy()
        heights = place + np.random.default_rng(0).uniform(-0.25, 0.25, len(group))
        opacity = float(np.clip(60 / len(group), 0.12, 0.75))
        ax.scatter(values[~cut], heights[~cut], s=16, color=colours[place], alpha=opacity, linewidths=0)
        ax.scatter(values[cut], heights[cut], s=24, marker=">", facecolors="none", edgecolors="black", linewidths=0.7)
        if cut.sum() * 2 < len(group):  # Only then is the median known.
            ax.vlines(
                np.median(np.where(cut, np.inf, values)),
                place - 0.36,
                place + 0.36,
                color="black",
                linewidth=2,
            )
        stopped = f"\n{cut.sum()} of {len(group)} hit the limit" if cut.any() else ""
        labels.append(style.literal(label) + _TIMED.get(way, "") + stopped)
    ax.set_yticks(range(len(groups)), labels)
    ax.set(xscale="log", xlabel=title, ylim=(len(groups) - 0.4, -0.6))
    ax.plot([], [], "o", color=style.GREY, markersize=4, label="a puzzle")
    ax.plot([], [], "|", color="black", markersize=11, markeredgewidth=2, label="median")
    if gave_up(runs).any():
        ax.plot([], [], ">", color="black", markerfacecolor="none", markersize=5, label="stopped at the limit")
    style.legend_below(ax)
    return ax
