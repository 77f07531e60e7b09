"""What a table of runs shows, with intervals.

Search costs have long tails: one hard puzzle can outweigh all the rest in a mean. So the summary leads with medians,
and compares two variants puzzle by puzzle, by the geometric mean of their ratios.
"""

import logging
from typing import TYPE_CHECKING, Any

import numpy as np

from fewest.core.errors import InputError, one_of
from fewest.core.words import counted
from fewest.lab.comparing import clocks
from fewest.lab.comparing.runs import COLUMNS, check_runs, gave_up, has_false_promise

if TYPE_CHECKING:
    from pandas import DataFrame

log = logging.getLogger("fewest")
# So that a ratio or a logarithm exists:
LEAST = dict.fromkeys(("expanded", "generated", "necessary", "peak_bytes"), 1.0)
LEAST |= {"seconds": 1e-6, "cpu_seconds": 1e-6, "length": 1e-9}
_MEASURES = ("expanded", "generated", "seconds", "cpu_seconds", "necessary", "peak_bytes")
_STOPS = {"timeout": "time-out", "out-of-memory": "memory stop", "node-limit": "node limit", "incomplete": "dead end"}


def summary(runs: "DataFrame", *, baseline: str | None = None, confidence: float = 0.95) -> "DataFrame":
    """Sum up runs. All the figures are over the same puzzles: those that every variant solved.

    - `boards`, `solved`, `timeouts`: the variant's own runs, and how many of them ended at a limit.
    - `compared`, `left_out`: the puzzles that all solved, and the others.
    - `median_X`, `mean_X`: for X = expanded, generated, necessary, peak_bytes, seconds, cpu_seconds and each counter;
      and the means of the estimate and the length.
    - `ratio_X`: the geometric mean of its ratios to the baseline. `ratio_seconds` is in processor time if every run has
      that, and `clock` says which it is.
    - `ran_as`: 'machine code', 'Python' or 'both ways'. Times from the two ways are never paired or averaged.
    - `..._low`, `..._high`: an interval. A median needs 6 puzzles for one at 95%.

    Args:
        runs: A table from `compare`.
        baseline: The label of the variant to compare with: by default the first.
        confidence: Of the intervals, between 0 and 1.

    Returns:
        A table with a row for each variant, and the columns above.

    Examples:
        >>> runs = lab.compare(tiles.random_boards(6, seed=1, shape="3x3"), ["misplaced", "manhattan"])
        >>> lab.summary(runs)["solved"].to_dict()
        {'misplaced': 6, 'manhattan': 6}
    """
    import pandas as pd

    from fewest.lab.comparing.tables import Table

    check_runs(runs)
    if not (isinstance(confidence, float) and 0 < confidence < 1):
        raise InputError(f"The confidence is a number between 0 and 1, such as 0.95, not {confidence!r}.")
    counters = [name for name in runs.select_dtypes("number") if name not in COLUMNS]
    measures = [key for key in (*_MEASURES, *counters) if key in runs]
    keys = [key for key in ("estimate", "length", *measures) if key in runs]
    tables, base = {key: paired(runs, key) for key in keys}, label_in(runs, baseline)
    clock, ways = clocks.steadiest(runs), clocks.ways(runs)
    compared, puzzles = len(tables["length"]), puzzle_of(runs).nunique()
    rows = {}
    for label, group in runs.groupby("heuristic", sort=False):
        row: dict[str, Any] = {"boards": len(group), "solved": int(group["length"].notna().sum())}
        row |= {"timeouts": int(gave_up(group).sum()), "compared": compared, "left_out": puzzles - compared}
        for key in measures:
            row |= _named(f"median_{key}", _median(tables[key][label].to_numpy(), confidence))
            if key == "seconds":
                ratios = _ratios(tables[clock], label, base, LEAST[clock])
                is_fair = clocks.are_alike(ways[label], ways[base])
                row |= _named("ratio_seconds", _geometric_mean(ratios if is_fair else ratios[:0], confidence))
            elif key in LEAST and key != "cpu_seconds":
                row |= _named(
                    f"ratio_{key}", _geometric_mean(_ratios(tables[key], label, base, LEAST[key]), confidence)
                )
        row |= {f"mean_{key}": tables[key][label].mean(skipna=key == "estimate") for key in keys}
        notes = [_note(runs, group, puzzles - compared), *_notes_on_times(ways, label, base)]
        row |= {"method": _methods(group), "clock": clocks.CLOCKS[clock], "ran_as": ways[label]}
        rows[label] = row | {"note": "; ".join(filter(None, notes))}
    for label in (label for label, row in rows.items() if "NOT OPTIMAL" in row["note"]):
        log.warning("%s calls a solution optimal that another variant beats. Its heuristic is not admissible.", label)
    table = Table(pd.DataFrame.from_dict(rows, orient="index")).rename_axis("heuristic")
    table.attrs = {"baseline": base, "confidence": confidence}
    return table


def puzzle_of(runs: "DataFrame") -> Any:
    """What tells the rows' puzzles apart, also in tables that were joined."""
    known = [name for name in ("puzzle_id", "instance") if name in runs and runs[name].notna().all()]
    return runs.groupby("puzzle_id" if "puzzle_id" in known else ["board", *known], sort=False).ngroup()


def paired(runs: "DataFrame", column: str) -> "DataFrame":
    """A row for each puzzle that every variant solved, and a column for each variant. Repeats count by their median.

    A variant that ran both as Python and as machine code has no times.
    """
    cells = [puzzle_of(runs).to_numpy(), runs["heuristic"].to_numpy()]
    by_all = runs["length"].notna().groupby(cells).all().unstack(fill_value=False).all(axis=1)
    table = runs[column].astype(float).groupby(cells).median().unstack()[by_all][list(runs["heuristic"].unique())]
    if column in clocks.CLOCKS:
        table.loc[:, [way == clocks.BOTH for way in clocks.ways(runs).values()]] = np.nan
    return table


def label_in(runs: "DataFrame", label: Any, default: int = 0) -> Any:
    """One of the table's labels; for None, the one at this place."""
    labels = list(runs["heuristic"].unique())
    if label is None:
        return labels[min(default, len(labels) - 1)]
    return (
        label
        if label in labels
        else one_of("label", getattr(label, "name", getattr(label, "__name__", label)), list(map(str, labels)))
    )


def _named(name: str, estimate: tuple[float, float, float]) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate, strict=True))


def _median(values: Any, confidence: float) -> tuple[float, float, float]:
    """The interval is two of the values, and assumes nothing of their distribution."""
    from scipy import stats

    if not values.size or np.isnan(values).any():
        return np.nan, np.nan, np.nan
    low, high = stats.quantile_test(values, q=0, p=0.5).confidence_interval(confidence)
    return float(np.median(values)), float(low), float(high)


def _ratios(table: "DataFrame", label: Any, base: Any, least: float) -> Any:
    return np.maximum(table[label].to_numpy(), least) / np.maximum(table[base].to_numpy(), least)


def _geometric_mean(ratios: Any, confidence: float) -> tuple[float, float, float]:
    """The interval is Student's, on the logarithms."""
    from scipy import stats

    logs = np.log(ratios)
    mean = logs.mean() if logs.size else np.nan
    margin = stats.t.ppf((1 + confidence) / 2, logs.size - 1) * stats.sem(logs) if logs.size > 1 and logs.any() else 0
    low, high = np.exp([mean - margin, mean + margin]) if logs.size > 1 else (np.nan, np.nan)
    return float(np.exp(mean)), low, high


def _methods(runs: "DataFrame") -> str:
    return ", ".join(filter(None, runs["method"].dropna().astype(str).unique())) if "method" in runs else ""


def _notes_on_times(ways: dict[Any, str], label: Any, base: Any) -> list[str]:
    if ways[label] == clocks.BOTH:
        return [clocks.NO_TIMES]
    stands_out = ways[label] == clocks.PYTHON and len(set(ways.values())) > 1
    return ["timed as Python" * stands_out, "" if clocks.are_alike(ways[label], ways[base]) else clocks.NO_RATIO]


def _note(runs: "DataFrame", own: "DataFrame", left_out: int) -> str:
    counts = own["status"].value_counts()
    stops = " and ".join(counted(counts[status], kind) for status, kind in _STOPS.items() if status in counts)
    lengths, puzzles = runs["length"].astype(float).to_numpy(), puzzle_of(runs).to_numpy()
    shortest = runs["length"].astype(float).groupby(puzzles).transform("min").to_numpy()
    claims = ((runs["status"] == "optimal") & (runs["heuristic"] == own["heuristic"].iloc[0])).to_numpy()
    beaten = len(set(puzzles[claims & (lengths > shortest * (1 + 1e-9))]))
    ran = (
        "ran or "
        if len(set(zip(puzzles, runs["heuristic"], strict=True))) < len(set(puzzles)) * runs["heuristic"].nunique()
        else ""
    )
    notes = {
        f"leaves out {counted(left_out, 'puzzle')} that not all {ran}solved": left_out,
        f"NOT OPTIMAL as it claims: another is shorter on {counted(beaten, 'puzzle')}": beaten,
        f"had {stops}": stops,
        "its promise is false": "options" in own and own.apply(has_false_promise, axis=1).any(),
        "not proved optimal": "bounded" in counts,
        "timed on several machines": "machine" in runs and runs["machine"].nunique() > 1,
    }
    return "; ".join(note for note, holds in notes.items() if holds)
