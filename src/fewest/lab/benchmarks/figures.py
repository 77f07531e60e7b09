"""The benchmarks' figures, each from its table."""

from typing import TYPE_CHECKING

import numpy as np

from fewest import style
from fewest.core.words import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


def _bars(labels: list[str], values: list[float], notes: list[str], title: str, ax: "Axes | None") -> "Axes":
    ax = style.axes(ax, height=1.2 + 0.45 * len(labels), grid="x")
    ax.bar_label(ax.barh(range(len(labels)), values, height=0.6, color=style.BLUE), notes, padding=4, size=9)
    ax.set_yticks(range(len(labels)), labels)
    ax.set(xlabel=title, ylim=(len(labels) - 0.5, -0.5), xlim=(0, 1.5 * max(values, default=1)))
    return ax


def tiles(table: "DataFrame", ax: "Axes | None") -> "Axes":
    rows = table[table["million_nodes_a_second"].notna()]
    labels = [f"{row.task}, {counted(row.threads, 'thread')}" for row in rows.itertuples()]
    notes = ["" if np.isnan(ratio) else f"{ratio:.0f} times the C solver" for ratio in rows["times_faster"]]
    ax = _bars(labels, list(rows["million_nodes_a_second"]), [""] * len(rows), "million nodes generated a second", ax)
    right = rows[["million_nodes_a_second", "memory_allows"]].max(axis=None)
    for place, note in enumerate(notes):  # in a column, clear of the bars and the marks
        ax.text(1.05 * right, place, note, size=9, verticalalignment="center")
    ax.plot(
        rows["memory_allows"],
        range(len(rows)),
        "|",
        markersize=18,
        markeredgewidth=2,
        color=style.VERMILION,
        label="what memory allows",
    )
    ax.set_xlim(0, 1.5 * right)
    style.legend_below(ax)
    return ax


def steps(table: "DataFrame", ax: "Axes | None") -> "Axes":
    notes = [f"{row.seconds:.2f} s, {row.expanded / 1e6:.0f} M nodes" for row in table.itertuples()]
    labels = [("+ " if place else "") + step for place, step in enumerate(table["step"])]
    return _bars(
        labels, list(table["seconds"]), notes, f"wall-clock seconds for {table['boards'].iloc[0]} hard boards", ax
    )


def twenty_four(table: "DataFrame", ax: "Axes | None") -> "Axes":
    ax, measured = style.axes(ax, height=4.8), table["last_full_iteration"]
    ax.plot([measured.min(), measured.max()], [measured.min(), measured.max()], ":", color="black", label="exact")
    ax.plot(measured, table["predicted_by_sampling"], "o", color=style.BLUE, label="by sampling")
    ax.plot(
        measured,
        table["predicted_by_ratio"],
        "x",
        color=style.VERMILION,
        label="by the ratio of the two iterations before",
    )
    ax.set(xscale="log", yscale="log", xlabel="nodes expanded in the last full iteration", ylabel="nodes predicted")
    ax.legend(frameon=False)
    return ax


def fifty(table: "DataFrame", ax: "Axes | None") -> "Axes":
    ax, published = style.axes(ax, height=4.8), table["published_generated"]
    ends = np.array([published.min(), published.max()], float)
    for fewer, label in ((1, "as many"), (10, "10 times fewer"), (100, "100 times fewer"), (1000, "1,000 times fewer")):
        ax.plot(ends, ends / fewer, ":", color="grey", linewidth=1)
        ax.annotate(label, (ends[1], ends[1] / fewer), (4, -3), textcoords="offset points", size=9)
    ax.plot(published, table["our_generated"], "o", color=style.BLUE, label="proved")
    if "estimated_generated" in table:
        ax.plot(published, table["estimated_generated"], "o", color=style.VERMILION, mfc="none", label="estimated")
        ax.legend(frameon=False)
    ax.set(xscale="log", yscale="log", xlabel="nodes that Korf and Felner generated (published)")
    ax.set(
        ylabel="nodes that fewest generated", xlim=(None, 30 * ends[1]), ylim=(table["our_generated"].min() / 3, None)
    )
    return ax


def mario(table: "DataFrame", ax: "Axes | None") -> "Axes":
    ax = style.axes(ax)
    ax.plot(table["columns"], table["seconds"], "o-", color=style.BLUE)
    for row in table.itertuples():
        ax.annotate(f"{row.states:,} states", (row.columns, row.seconds), (8, -10), textcoords="offset points", size=9)
    ax.set(
        xlabel="columns in the level",
        ylabel="wall-clock seconds of breadth-first search",
        xlim=(0, 1.2 * table["columns"].max()),
        ylim=(0, None),
    )
    return ax
