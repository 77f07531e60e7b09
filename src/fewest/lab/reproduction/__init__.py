"""The sources' tables, regenerated, with ours beside the published values. Each experiment has a module."""

import functools
import os
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from fewest.core.errors import InputError, one_of
from fewest.core.machine import thread_count
from fewest.lab import output
from fewest.lab.reproduction import (
    coins,
    enhancements,
    estimates,
    hard_sets,
    heuristics,
    reach,
    references,
    table_builds,
)
from fewest.lab.reproduction.journal import Journal

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

EXPERIMENTS = {
    "table-builds": table_builds.EXPERIMENT,
    "reach": reach.EXPERIMENT,
    "enhancements": enhancements.EXPERIMENT,
    "heuristics": heuristics.EXPERIMENT,
    "estimates": estimates.EXPERIMENT,
    "hard-sets": hard_sets.EXPERIMENT,
    "references": references.EXPERIMENT,
    "coins": coins.EXPERIMENT,
}
CAUTION = (
    "Columns headed 'published' are quoted from Meisze Wong's \"15 Puzzle Optimal Solver\", unless the table names "
    "another source. Published times are from other machines. 'low' and 'high' bound a mean's 95% interval."
)


def reproduce(
    *,
    full: bool = False,
    out: str | os.PathLike[str] | None = None,
    only: Iterable[str] | None = None,
    fresh: bool = False,
    redraw: bool = False,
    threads: int | None = None,
) -> "dict[str, DataFrame]":
    """Print each table, and write it to `out` as CSV and as a figure.

    full    The sources' sizes, in place of a small sample. Call it again to resume; `fresh` starts over.
    only    Some of the experiments, by name.
    redraw  Measure nothing: print and draw the tables that `out` already holds.
    """
    chosen = [only] if isinstance(only, str) else only or EXPERIMENTS
    names = [one_of("experiment", name, EXPERIMENTS) for name in chosen]
    folder = Path(out if out is not None else f"reproduction/{'full' if full else 'sample'}")
    journal = None if redraw else Journal(folder, full=full, fresh=fresh, threads=thread_count(threads))
    tables = {}
    for name in names:
        if journal:
            _measure(name, journal)
        experiment, table = EXPERIMENTS[name], read_table(folder / f"{name}.csv")
        print(
            f"\n{_title(name, table)}\n\n{output.as_text(experiment.shown(table.drop(columns='scale')))}\n", flush=True
        )
        print(textwrap.fill(experiment.remark, 100), flush=True)
        output.write_figure(functools.partial(draw, name, table), folder / f"{name}.png")
        tables[name] = table
    print(f"\n{textwrap.fill(CAUTION, 100)}\nThe tables and figures are in {folder}.")
    return tables


def read_table(path: Path) -> "DataFrame":
    import pandas as pd

    try:
        return pd.read_csv(path)
    except (OSError, ValueError):
        raise InputError(f"Cannot read the table {path}. `fewest course` gives the recorded ones.") from None


def draw(name: str, table: "DataFrame", ax: "Axes | None") -> "Axes":
    ax = EXPERIMENTS[name].draw(table, ax)
    ax.set_title(_title(name, table), size=11)
    return ax


def _measure(name: str, journal: Journal) -> None:
    import pandas as pd

    with journal.open(name) as bench:
        table = pd.DataFrame(list(EXPERIMENTS[name].measure(bench)))
        output.write_csv(table.assign(scale="full" if bench.full else "sample"), journal.folder / f"{name}.csv")


def _title(name: str, table: "DataFrame") -> str:
    return EXPERIMENTS[name].title + " (sample)" * bool((table["scale"] == "sample").any())
