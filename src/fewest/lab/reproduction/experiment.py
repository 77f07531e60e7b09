"""What an experiment provides, and the statistics that several share."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fewest.lab.output import show
from fewest.lab.reproduction.journal import Bench
from fewest.lab.reproduction.settings import SEED
from fewest.lab.runs import gave_up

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
