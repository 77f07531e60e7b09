"""Several heuristics or methods on the same puzzles."""

import os
from collections.abc import Iterable, Mapping
from contextlib import closing, nullcontext
from types import EllipsisType
from typing import TYPE_CHECKING, Any

from fewest.core import cluster, jobs
from fewest.core.errors import InputError
from fewest.domains.catalogue import as_puzzles
from fewest.lab import runs, variants
from fewest.lab.experiment import Experiment
from fewest.lab.run_file import RunFile
from fewest.search import solving

if TYPE_CHECKING:
    from pandas import DataFrame

USUAL_SECONDS = 10


def compare(
    boards: Iterable[Any],
    heuristics: Iterable[Any] | Mapping[str, Any] | None = None,
    *,
    time_limit: float | EllipsisType | None = ...,
    node_limit: int | None = None,
    out: str | os.PathLike[str] | None = None,
    fresh: bool = False,
    threads: int = 1,
    client: cluster.Client | None = None,
    progress: bool = True,
    **options: Any,
) -> "DataFrame":
    """Solve each puzzle with each heuristic or method.

    Each run has one thread, and times leave out compiling and loading. All the variants that name no method get the
    same one.

    Args:
        boards: Any puzzles that `search.solve` takes.
        heuristics: Heuristics, names of methods, or searches of your own whose first parameter is called `problem`. To
            choose labels, or to vary other options of `solve`, give a dict such as `{"plain": "manhattan", "A*":
            {"method": "a-star"}}`.
        time_limit: Seconds for each run. By default 10, or none if there is a node limit.
        node_limit: Expansions for each run. Unlike a time limit, it gives the same counts on any machine.
        out: A CSV file, which gets each row as it ends. The same call then measures only what the file lacks. A variant
            whose heuristic or options have changed is measured again.
        fresh: Measure the runs that the file has again, too. The new rows are added, and count in place of the old.
        threads: How many runs go at a time.
        client: A Dask client. Then as many runs go at a time as it has threads.
        progress: Whether long work shows its progress.
        **options: Those of `solve`, for all variants.

    Returns:
        A table with a row for each run.
    """
    if not (puzzles := as_puzzles(boards)):
        raise InputError("There are no puzzles to compare on.")
    shared = {"node_limit": node_limit, "client": client, "threads": threads, "threads_per_board": 1} | options
    chosen = variants.variants(heuristics, puzzles, shared)
    for own in chosen.values():
        own.setdefault(
            "time_limit", (None if own["node_limit"] else USUAL_SECONDS) if time_limit is ... else time_limit
        )
        # This only checks, so that a mistake in the last variant wastes no time on the first.
        solving.as_they_end(puzzles, "", False, **own)

    marks = {
        label: variants.mark_of(label, own) if out else "" for label, own in chosen.items()
    }  # before any code runs
    with jobs.without_hurry(), nullcontext() if out is None else closing(RunFile(out)) as file:
        experiment = Experiment(puzzles, file, fresh, progress)
        for label, own in chosen.items():
            experiment.measure(label, own, marks[label])
        return runs.table(experiment.rows(), runs.ALL_COLUMNS)
