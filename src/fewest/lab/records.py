"""Long runs, read back from the folder that `reproduce` and `benchmark` wrote, and drawn."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fewest.compiler.fingerprints import fingerprint
from fewest.core.errors import InputError, one_of
from fewest.lab import benchmarks, reproduction
from fewest.lab.comparing.run_file import read_runs
from fewest.lab.reproduction.settings import SEED, Settings

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

BENCHMARK, RUNS = "benchmark-", "runs/"
RECOMPUTED = "reproduction/full"


def recorded(
    name: str, folder: str | os.PathLike[str] = "results", *, recompute: bool = False, **settings: Any
) -> "DataFrame":
    """Read one of the recorded tables, or measure it again.

    Args:
        name: An experiment such as 'heuristics', its single runs as 'runs/heuristics', or a benchmark such as
            'benchmark-tiles'.
        folder: Where the tables are.
        recompute: Measure it on this machine instead, into reproduction/full. That takes minutes; for
            'benchmark-fifty', up to two hours.
        **settings: For an experiment: `seed`, `sizes` or `heuristics`, as in `reproduce`. It is then measured with
            those, in a folder named after them.

    Returns:
        The table.
    """
    experiments = [*reproduction.EXPERIMENTS, *(RUNS + name for name in reproduction.EXPERIMENTS)]
    one_of("table", name, [*experiments, *(BENCHMARK + name for name in benchmarks.BENCHMARKS)])
    for setting in settings:
        one_of("setting", setting, ("seed", "sizes", "heuristics"))
    if settings and name not in experiments:
        raise InputError(f"Only an experiment takes other settings, and {name} is a benchmark.")
    if recompute or settings:
        folder = f"reproduction/{_mark_of(**settings)}" if settings else RECOMPUTED
        if name in experiments:
            reproduction.reproduce(full=True, out=folder, only=[name.removeprefix(RUNS)], **settings)
        else:
            benchmarks.benchmark(out=folder, only=[name.removeprefix(BENCHMARK)])
    from fewest.lab.comparing.tables import Table

    path = Path(folder, f"{name}.csv")
    if not (name.startswith(RUNS) and path.exists()):
        return Table(reproduction.read_table(path))
    runs = read_runs(path)  # in the order in which they ended
    runs["variant"] = runs.groupby("heuristic", sort=False).ngroup()
    return runs.sort_values(["variant", "board"], ignore_index=True).drop(columns="variant")


def draw(name: str, table: "DataFrame", *, ax: "Axes | None" = None) -> "Axes":
    """The figure of an experiment or a benchmark, from its table.

    Args:
        name: As in `recorded`.
        table: What `recorded` gives for that name.
        ax: The axes to draw on. By default, those of a new figure.

    Returns:
        The axes.
    """
    figures = {BENCHMARK + key: figure for key, figure in benchmarks.FIGURES.items()}
    one_of("figure", name, [*reproduction.EXPERIMENTS, *figures])
    try:
        return figures[name](table, ax) if name in figures else reproduction.draw(name, table, ax)
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"This is not the table of {name}: {error!r}.") from None


def _mark_of(seed: int = SEED, sizes: Any = None, heuristics: Any = None) -> str:
    return fingerprint(Settings.checked(True, seed, sizes, heuristics).record())
