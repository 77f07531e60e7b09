"""Long runs, read back from the folder that `reproduce` and `benchmark` wrote, and drawn."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from fewest.core.errors import InputError, one_of
from fewest.lab import benchmarks, comparison, reproduction

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

BENCHMARK, RUNS = "benchmark-", "runs/"
RECOMPUTED = "reproduction/full"


def recorded(name: str, folder: str | os.PathLike[str] = "results", *, recompute: bool = False) -> "DataFrame":
    """A table: an experiment's such as 'heuristics', its single runs as 'runs/heuristics', or 'benchmark-tiles'.

    `recompute` measures it on this machine instead, into reproduction/full, which takes minutes.
    """
    experiments = [*reproduction.EXPERIMENTS, *(RUNS + name for name in reproduction.EXPERIMENTS)]
    one_of("table", name, [*experiments, *(BENCHMARK + name for name in benchmarks.BENCHMARKS)])
    if recompute and name in experiments:
        reproduction.reproduce(full=True, out=RECOMPUTED, only=[name.removeprefix(RUNS)])
    elif recompute:
        benchmarks.benchmark(out=RECOMPUTED, only=[name.removeprefix(BENCHMARK)])
    table = reproduction.read_table(Path(RECOMPUTED if recompute else folder, f"{name}.csv"))
    return comparison.table(table.to_dict("records")) if name.startswith(RUNS) else table


def draw(name: str, table: "DataFrame", *, ax: "Axes | None" = None) -> "Axes":
    """The figure of an experiment or a benchmark, from its table."""
    figures = {BENCHMARK + key: figure for key, figure in benchmarks.FIGURES.items()}
    one_of("figure", name, [*reproduction.EXPERIMENTS, *figures])
    try:
        return figures[name](table, ax) if name in figures else reproduction.draw(name, table, ax)
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"This is not the table of {name}: {error!r}.") from None
