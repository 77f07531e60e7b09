"""Plots that set variants against each other on the same puzzles. Each takes `ax=` and returns it."""

import json
from typing import TYPE_CHECKING

import numpy as np

from fewest import style
from fewest.core.errors import InputError, one_of
from fewest.lab import output
from fewest.lab.comparing import clocks, statistics
from fewest.lab.comparing.runs import check_runs, gave_up
from fewest.search.algorithms import ara_star, focal

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

DEFAULT_WEIGHTS = {"focal": focal.DEFAULT_WEIGHT, "ara-star": ara_star.DEFAULT_WEIGHT, "greedy": np.inf}
TITLES = {"expanded": "nodes expanded", "generated": "nodes generated", "necessary": "necessary expansions"}
TITLES |= clocks.CLOCKS | {"peak_bytes": "bytes of nodes", "length": "length"}


def plot_pairs(
    runs: "DataFrame", x: str | None = None, y: str | None = None, *, column: str = "expanded", ax: "Axes | None" = None
) -> "Axes":
    """Plot one variant against another, with a dot for each puzzle. Below the diagonal, `y` did better.

    Args:
        runs: A table from `compare`.
        x: A variant's label: by default the first.
        y: Another's: by default the second.
        column: 'expanded', 'generated', 'necessary', 'seconds', 'cpu_seconds', 'peak_bytes' or 'length'.
        ax: The axes to draw on. By default, those of a new figure.

    Returns:
        The axes.
    """
    check_runs(runs, one_of("column", column, TITLES))
    labels = [statistics.label_in(runs, x, 0), statistics.label_in(runs, y, 1)]
    if labels[0] == labels[1]:
        raise InputError("This plot needs two different variants.")
    title, ways = TITLES[column], [clocks.ways(runs)[label] for label in labels]
    if column in clocks.CLOCKS and not clocks.are_alike(*ways):
        raise InputError(
            f"Some of these runs were timed as Python and some as machine code, so their times cannot be paired; "
            f"{clocks.SETTLES_IT}. Their nodes can."
        )
    if column in clocks.CLOCKS and clocks.PYTHON in ways:
        title += " as Python"
    cells = [statistics.puzzle_of(runs).to_numpy(), runs["heuristic"].to_numpy()]
    values = (
        runs[column]
        .astype(float)
        .clip(lower=statistics.LEAST[column])
        .groupby(cells)
        .median()
        .unstack()[labels]
        .dropna()
    )
    if values.empty:
        raise InputError(f"No puzzle has a value of {column} for both {labels[0]} and {labels[1]}.")
    cut = gave_up(runs).groupby(cells).any().unstack()[labels].loc[values.index].any(axis=1).to_numpy(bool)
    ax, (across, up), is_log = style.axes(ax, height=5.2, width=5.6), values.to_numpy().T, column != "length"
    spare = 1.5 if is_log else 1.03
    ends = values.min(axis=None) / spare, values.max(axis=None) * spare
    ax.plot(ends, ends, color=style.GREY, linewidth=1, label="equal")
    ax.scatter(across[~cut], up[~cut], s=18, color=style.BLUE, alpha=0.7, linewidths=0, label="a puzzle")
    if cut.any():
        ax.scatter(across[cut], up[cut], s=24, marker="x", color=style.VERMILION, linewidths=0.8, label="hit a limit")
    scale = "log" if is_log else "linear"
    ax.set(xscale=scale, yscale=scale, xlim=ends, ylim=ends, aspect="equal")
    ax.set(xlabel=f"{title}: {style.literal(labels[0])}", ylabel=f"{title}: {style.literal(labels[1])}")
    style.legend_below(ax)
    return ax


def plot_ratios(runs: "DataFrame", *, baseline: str | None = None, ax: "Axes | None" = None) -> "Axes":
    """Each variant's nodes and time as ratios to the baseline's, with their 95% intervals. See `summary`.

    Args:
        runs: A table from `compare`.
        baseline: The label of the variant to compare with: by default the first.
        ax: The axes to draw on. By default, those of a new figure.

    Returns:
        The axes.
    """
    from matplotlib.ticker import FormatStrFormatter, LogLocator, NullFormatter

    table = statistics.summary(runs, baseline=baseline)
    base, compared, left_out = table.attrs["baseline"], table["compared"].iloc[0], table["left_out"].iloc[0]
    if len(table) < 2 or not compared:
        raise InputError("Ratios need two variants, and a puzzle that all of them solved.")
    as_python = " as Python" if table["ran_as"][base] == clocks.PYTHON else ""
    table, titles = table.drop(index=base), TITLES | {"seconds": table["clock"][base] + as_python}
    ax, rows = style.axes(ax, height=1.7 + 0.6 * len(table), grid="x"), np.arange(len(table))
    ax.axvline(1, color="black", linewidth=1)
    for key, shift, look, colour in (("expanded", -0.17, "o", style.BLUE), ("seconds", 0.17, "s", style.VERMILION)):
        ratio, low, high = (table[f"ratio_{key}{end}"] for end in ("", "_low", "_high"))
        ax.hlines(rows + shift, low, high, color=colour)
        ax.plot(ratio, rows + shift, look, markersize=5, color=colour, label=titles[key])
        for row, value, end in zip(rows, ratio, high.fillna(ratio), strict=True):
            if np.isnan(value):
                why = f"no time: Python against machine code; {clocks.SETTLES_IT}"
                text = ax.text(0.01, row + shift, why, transform=ax.get_yaxis_transform(), va="center", size=9)
                text.set(color=colour, bbox={"color": "white", "pad": 1})
            else:
                where = (end, row + shift), (5, 0)
                ax.annotate(output.show(value), *where, textcoords="offset points", va="center", size=9)
    ax.set_yticks(rows, map(style.literal, table.index))
    basis = f"n = {compared:,}" + (f", {left_out:,} left out" if left_out else "")
    ax.set(xscale="log", xmargin=0.2, ylim=(len(table) - 0.4, -0.6), xlabel=f"ratio to {style.literal(base)} ({basis})")
    decades = np.ptp(np.log10(ax.get_xlim()))
    ax.xaxis.set_major_locator(
        LogLocator(subs=(1,) if decades > 2 else (1, 2, 5) if decades > 0.8 else (1, 1.5, 2, 3, 5, 7))
    )
    ax.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    ax.xaxis.set_minor_formatter(NullFormatter())
    style.legend_below(ax)
    return ax


def plot_weights(runs: "DataFrame", *, ax: "Axes | None" = None) -> "Axes":
    """Mean length against median nodes, on the puzzles that all solved. A line joins variants that differ in weight.

    The weights are those in the runs' options, or in a column `weight` of your own.

    Args:
        runs: A table from `compare`.
        ax: The axes to draw on. By default, those of a new figure.

    Returns:
        The axes.
    """
    check_runs(runs, "weight" if "weight" in getattr(runs, "columns", ()) else "options")
    lengths, nodes = statistics.paired(runs, "length").mean(), statistics.paired(runs, "expanded").median()
    if lengths.isna().all():
        raise InputError("No puzzle was solved at every weight. Raise the limit, or leave out the lowest weights.")
    lines: dict[str, list[tuple[float, str]]] = {}
    for run in runs.drop_duplicates("heuristic").to_dict("records"):
        options = json.loads(run.get("options") or "{}")
        weight = float(run.get("weight") or options.pop("weight", None) or DEFAULT_WEIGHTS.get(run.get("method"), 1))
        name = ", ".join(
            str(part) for part in (run.get("method"), options.get("heuristic")) if part not in (None, "auto")
        )
        others = [
            f"{key} {value}" for key, value in options.items() if key in ("reopen", "bpmx", "guide", "batch", "ties")
        ]
        lines.setdefault(", ".join([name, *others]), []).append((weight, run["heuristic"]))

    ax = style.axes(ax, height=4.6)
    for (name, points), colour in zip(lines.items(), style.colours(lines), strict=True):
        weights, labels = map(list, zip(*sorted(points), strict=True))
        ax.plot(
            nodes[labels].clip(lower=1), lengths[labels], "o-", markersize=5, color=colour, label=style.literal(name)
        )
        marks: dict[tuple[float, float], list[str]] = {}
        for weight, label in zip(weights, labels, strict=True):
            marks.setdefault((max(nodes[label], 1), lengths[label]), []).append(f"{weight:g}")
        for point, texts in marks.items():
            ax.annotate(", ".join(texts), point, (4, 6), textcoords="offset points", size=9)
    basis = f"n = {len(statistics.paired(runs, 'length')):,}"
    ax.set(xscale="log", xlabel=f"median nodes ({basis}); numbers are weights", ylabel="mean length")
    ax.margins(0.08)
    if any(lines):
        style.legend_below(ax, columns=2)
    return ax
