"""Plots of runs. Each takes `ax=` and returns it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from fewest.core.result import Result
from fewest.lab import style
from fewest.lab.comparison import check_runs, gave_up

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


def plot_nodes(runs: "DataFrame", *, ax: "Axes | None" = None) -> "Axes":
    """Nodes expanded: a row for each heuristic, and a dot for each board."""
    return _strips(runs, "expanded", "nodes expanded", 1, ax)


def plot_times(runs: "DataFrame", *, ax: "Axes | None" = None) -> "Axes":
    """Search time: a row for each heuristic, and a dot for each board."""
    return _strips(runs, "seconds", "seconds on one thread", 1e-6, ax)


def plot_iterations(results: Result | Mapping[str, Result], *, ax: "Axes | None" = None) -> "Axes":
    """Nodes expanded under each bound, for one result or for several by label."""
    from matplotlib.ticker import MaxNLocator

    ax = style.axes(ax)
    labelled = {getattr(results, "heuristic", ""): results} if isinstance(results, Result) else results
    used: list[str] = []
    for label, result in labelled.items():
        steps = [step for step in result.iterations if step.expanded]
        used.append(next((c for c in (style.colour(label), *style.PALETTE) if c not in used), style.GREY))
        name = style.literal(label) + (f" ({result.status})" if result.gave_up else "")
        ax.plot([s.bound for s in steps], [s.expanded for s in steps], "o-", color=used[-1], label=name)
    ax.set(xlabel="bound on f = g + h", ylabel="nodes expanded", yscale="log")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 4, 10]))
    ax.legend(frameon=False)
    return ax


def _strips(runs: "DataFrame", column: str, title: str, least: float, ax: "Axes | None") -> "Axes":
    check_runs(runs)
    groups = list(runs[runs["status"] != "unsolvable"].groupby("heuristic", sort=False))
    ax = style.axes(ax, height=1.5 + 0.5 * len(groups), grid="x")
    labels = []
    for place, (label, group) in enumerate(groups):
        values, cut = group[column].clip(lower=least).to_numpy(float), gave_up(group).to_numpy()
        heights = place + np.random.default_rng(0).uniform(-0.25, 0.25, len(group))
        opacity = float(np.clip(60 / len(group), 0.12, 0.75))
        ax.scatter(values[~cut], heights[~cut], s=16, color=style.colour(label), alpha=opacity, linewidths=0)
        ax.scatter(values[cut], heights[cut], s=24, marker=">", facecolors="none", edgecolors="black", linewidths=0.7)
        if cut.sum() * 2 < len(group):  # Only then is the median known.
            ax.vlines(
                np.median(np.where(cut, np.inf, values)),
                place - 0.36,
                place + 0.36,
                color="black",
                linewidth=2,
            )
        labels.append(style.literal(label) + (f"\n{cut.sum()} of {len(group)} hit the limit" if cut.any() else ""))
    ax.set_yticks(range(len(groups)), labels)
    ax.set(xscale="log", xlabel=title, ylim=(len(groups) - 0.4, -0.6))
    ax.plot([], [], "o", color=style.GREY, markersize=4, label="a board")
    ax.plot([], [], "|", color="black", markersize=11, markeredgewidth=2, label="median")
    if gave_up(runs).any():
        ax.plot([], [], ">", color="black", markerfacecolor="none", markersize=5, label="stopped at the limit")
    style.legend_below(ax)
    return ax
