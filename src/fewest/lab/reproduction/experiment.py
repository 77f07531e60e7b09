"""What an experiment provides, and the statistics and figures that several share."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from importlib import resources
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fewest import style
from fewest.core.words import counted
from fewest.lab import output
from fewest.lab.comparing.runs import gave_up
from fewest.lab.reproduction.journal import Bench
from fewest.lab.reproduction.settings import SEED
from fewest.lab.reproduction.verdicts import Verdict
from fewest.runtime.progress import show_count

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame, Series

Row = dict[str, Any]
RESAMPLES, LEAST_FOR_INTERVAL = 1000, 6
LEAST_BOARDS = 50  # for a mean to be compared
MOST_TIMEOUTS = 0.2  # as a share of them. The published means leave out up to 17%.
WONG = 'Meisze Wong, "15 Puzzle Optimal Solver"'


class Experiment(NamedTuple):
    title: str
    source: str
    claim: str  # the source's, in one sentence
    rule: str  # what is counted or timed
    remark: str  # what else a reader should know
    measure: Callable[[Bench], Iterator[Row]]
    verdict: Callable[["DataFrame"], Verdict]
    shown: Callable[["DataFrame"], "DataFrame"]  # to people
    draw: Callable[["DataFrame", "Axes | None"], "Axes"]


def published(name: str) -> list[dict[str, str]]:
    """The rows of a file that comes with the package. Its first line names their source."""
    text = (resources.files(__package__) / "published" / f"{name}.csv").read_text("utf-8")
    return list(csv.DictReader(text.splitlines()[1:]))


def supported(table: "DataFrame") -> "DataFrame":
    """No published figure stands beside a mean over a few boards, or only the easy ones: searches have long tails."""
    boards, timeouts = table.filter(["boards", "boards_solved"]).min(axis=1), table.get("our_timeouts", 0)
    says_little = (boards - timeouts < LEAST_BOARDS) | (timeouts > MOST_TIMEOUTS * boards)
    compared = [name for name in table if re.fullmatch(r"ratio|published_(mean_seconds|mean_generated|timeouts)", name)]
    return table.assign(**{name: table[name].mask(says_little) for name in compared})


def ratio(ours: float, theirs: float | None) -> Row:
    return {"ratio": ours / theirs if theirs else None}


def headed(table: "DataFrame", compared: str, **headings: str) -> "DataFrame":
    """These columns under these headings, but for any that is empty. The ratio is worked out here for older tables."""
    own = table.assign(ratio=table[f"our_{compared}"] / table[f"published_{compared}"]) if compared else table
    return own.filter(list(headings)).dropna(axis=1, how="all").rename(columns=headings)


def shown_times(table: "DataFrame", **first: str) -> "DataFrame":
    """Time-outs are shares, as the source's sets may be of another size."""
    own = table.assign(
        interval=intervals(table),
        our_share=(table["our_timeouts"] / table["boards"]).map("{:.1%}".format),
        published_share=(table["published_timeouts"] / table["published_boards"]).map("{:.1%}".format, "ignore"),
    )
    means = {"our_mean_seconds": "Mean seconds", "interval": "95% interval", "published_mean_seconds": "Published mean"}
    shares = {"our_share": "Timed out", "published_share": "Published time-outs"}
    nodes = {"boards": "Boards", "our_mean_expanded": "Mean nodes expanded"}
    return headed(own, "mean_seconds", **first, **nodes, **means, ratio="Ratio", **shares)


def intervals(table: "DataFrame") -> list[str | None]:
    ends = zip(table["our_low"], table["our_high"], strict=True)
    return [f"{output.show(low)} to {output.show(high)}" if low == low else None for low, high in ends]


def mean_of(runs: "DataFrame", column: str) -> Row:
    """The mean over the solved boards, with a 95% interval. It is a bootstrap's, as searches have long tails."""
    values, rng = runs[column][~gave_up(runs)].to_numpy(float), np.random.default_rng(SEED)
    mean = low = high = np.nan
    if values.size:
        mean = values.mean()
    if values.size >= LEAST_FOR_INTERVAL:
        low, high = np.percentile([rng.choice(values, values.size).mean() for _ in range(RESAMPLES)], [2.5, 97.5])
    return {f"our_mean_{column}": mean, "our_low": low, "our_high": high}


def times(runs: "DataFrame", theirs: tuple[float, int] | None) -> Row:
    """Our mean time and time-outs, beside the published pair."""
    (seconds, timeouts), ours = theirs or (None, None), mean_of(runs, "seconds")
    return {
        "boards": len(runs),
        "our_mean_expanded": runs["expanded"][~gave_up(runs)].mean(),
        **ours,
        "our_timeouts": int(gave_up(runs).sum()),
        "published_mean_seconds": seconds,
        "published_timeouts": timeouts,
        **ratio(ours["our_mean_seconds"], seconds),
    }


def side_by_side(
    labels: Iterable[str], table: "DataFrame", column: str, title: str, ax: "Axes | None", scale: Any = "log"
) -> "Axes":
    """Plots the columns our_`column` and published_`column`, and our interval if the table has one."""
    ax, rows = style.axes(ax, height=1.9 + 0.55 * len(table), grid="x"), np.arange(len(table))
    gap = 0.15 * table[f"published_{column}"].notna().any()
    if "our_low" in table and table["our_low"].notna().any():
        ax.hlines(rows - gap, table["our_low"], table["our_high"], color=style.BLUE, label="95% interval")
    for side, name, shift, colour in (
        ("our", "fewest", -gap, style.BLUE),
        ("published", "published", gap, style.GREY),
    )[: 2 if gap else 1]:
        values = table[f"{side}_{column}"].to_numpy(float)
        if side == "published" and "seconds" in column:
            name += " (another machine)"
        ax.plot(values, rows + shift, "o" if side == "our" else "s", color=colour, label=name)
        for row, value, end in zip(rows, values, table.get(f"{side}_high", values), strict=True):
            if np.isfinite(value):
                text = show_count(value) if value >= 10_000 else output.show(value)
                ax.annotate(
                    text, (np.fmax(end, value), row + shift), (7, 0), textcoords="offset points", va="center", size=9
                )
    ax.set_yticks(rows, list(map(style.literal, labels)))
    ax.set(xscale=scale, xlabel=title, ylim=(len(table) - 0.4, -0.6), xmargin=0.12)
    style.legend_below(ax)
    return ax


def mean_times(labels: Iterable[str], table: "DataFrame", ax: "Axes | None") -> "Axes":
    def noted(label: str, timeouts: int, boards: int) -> str:
        return f"{label}\n{counted(int(timeouts), 'time-out')} in {boards:,}" if timeouts else label

    notes = map(noted, labels, table["our_timeouts"], table["boards"])
    return side_by_side(notes, table, "mean_seconds", "mean seconds on one thread, leaving out time-outs", ax)


def over(along: "Series", ours: "Series", theirs: dict[str, "Series"], title: str, ax: "Axes | None") -> "Axes":
    """For counts that should be the same. Ours are dots, and theirs are rings round them."""
    ax = style.axes(ax, height=4.4)
    for (name, values), marker in zip(theirs.items(), "osD", strict=False):
        if values.notna().any():
            ax.plot(along, values, marker, color=style.GREY, markerfacecolor="none", markersize=9, label=name)
    ax.plot(along, ours, ".", color=style.BLUE, label="fewest")
    ax.set(yscale="log", xlabel=along.name, ylabel=title)
    style.whole_ticks(ax.xaxis)
    style.legend_below(ax)
    return ax
