"""What an experiment provides, and the statistics and figures that several share."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fewest import style
from fewest.core.words import counted
from fewest.lab import output
from fewest.lab.comparing.runs import gave_up
from fewest.lab.output import show
from fewest.lab.reproduction.journal import Bench
from fewest.lab.reproduction.settings import SEED
from fewest.runtime.progress import show_count

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

Row = dict[str, Any]
RESAMPLES, LEAST_FOR_INTERVAL = 1000, 6


class Experiment(NamedTuple):
    title: str
    measure: Callable[[Bench], Iterator[Row]]
    draw: Callable[["DataFrame", "Axes | None"], "Axes"]
    finding: Callable[["DataFrame"], str]  # one sentence, read off the table
    remark: str  # where ours and the published differ, and why
    shown: Callable[["DataFrame"], "DataFrame"] = lambda table: table  # to people


def last_pair(table: "DataFrame", measure: str, sentence: str, unit: str) -> str:
    """A finding, from the last row that has a published figure. The sentence may name columns; our figure ends it."""
    quoted = table.dropna(subset=f"published_{measure}")
    row = {name: show(value) for name, value in (quoted if len(quoted) else table).iloc[-1].items()}
    theirs = f" (published: {row[f'published_{measure}']} {unit})" if len(quoted) else ""
    return f"{sentence.format(**row)} {row[f'our_{measure}']} {unit}{theirs}."


def mean_of(runs: "DataFrame", column: str) -> Row:
    """The mean over the solved boards, with a 95% interval. It is a bootstrap's, as searches have long tails."""
    values, rng = runs[column][~gave_up(runs)].to_numpy(float), np.random.default_rng(SEED)
    mean = low = high = np.nan
    if values.size:
        mean = values.mean()
    if values.size >= LEAST_FOR_INTERVAL:
        low, high = np.percentile([rng.choice(values, values.size).mean() for _ in range(RESAMPLES)], [2.5, 97.5])
    return {f"our_mean_{column}": mean, "our_low": low, "our_high": high}


def times(runs: "DataFrame", published: tuple[float, int] | None) -> Row:
    """Our mean time and time-outs, beside the published pair."""
    seconds, timeouts = published or (None, None)
    return {
        "boards": len(runs),
        "our_mean_expanded": runs["expanded"][~gave_up(runs)].mean(),
        **mean_of(runs, "seconds"),
        "our_timeouts": int(gave_up(runs).sum()),
        "published_mean_seconds": seconds,
        "published_timeouts": timeouts,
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
    def noted(label: str, ours: float, published: float) -> str:
        theirs = f", published {published:.0f}" if published > 0 else ""
        return f"{label}\n{counted(int(ours), 'time-out')}{theirs}" if ours or theirs else label

    notes = map(noted, labels, table["our_timeouts"], table["published_timeouts"].astype(float))
    return side_by_side(
        notes, table, "mean_seconds", "mean wall-clock seconds on one thread, leaving out time-outs", ax
    )
