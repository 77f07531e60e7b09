"""Several heuristics or methods on the same puzzles."""

import functools
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import closing
from types import EllipsisType
from typing import TYPE_CHECKING, Any

from fewest.core import cluster, jobs
from fewest.core.errors import FewestError, InputError
from fewest.core.fingerprints import fingerprint
from fewest.core.result import Result
from fewest.domains.catalogue import as_puzzles
from fewest.lab import runs, variants
from fewest.lab.run_file import RunFile, key_of
from fewest.search import Instance, instance_of, solving

if TYPE_CHECKING:
    from pandas import DataFrame

USUAL_SECONDS = 10
MOST_CHARACTERS = 2000  # of an instance, in a row


def compare(
    boards: Iterable[Any],
    heuristics: Iterable[Any] | Mapping[str, Any] | None = None,
    *,
    time_limit: float | EllipsisType | None = ...,
    node_limit: int | None = None,
    out: str | os.PathLike[str] | None = None,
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
        solving.as_they_end(
            puzzles, "", False, **own
        )  # It checks, so a mistake in the last wastes no time on the first.

    experiment = _Experiment(puzzles, None if out is None else RunFile(out), progress)
    marks = {
        label: variants.mark_of(label, own) if out else "" for label, own in chosen.items()
    }  # before any code runs
    with jobs.without_hurry():
        rows = [row for label, own in chosen.items() for row in experiment.rows(label, own, marks[label])]
    return runs.table(rows, runs.ALL_COLUMNS)


class _Experiment:
    def __init__(self, puzzles: list[Any], file: RunFile | None, progress: bool) -> None:
        self._puzzles, self._file, self._progress = puzzles, file, progress
        self._words, self._marks, copies = list[str](), list[str](), Counter[str]()
        for instance in map(instance_of, puzzles):
            self._words.append(instance.in_words()[:MOST_CHARACTERS])
            copies[mark := fingerprint(instance.identity()) if file else ""] += 1
            self._marks.append(fingerprint((mark, copies[mark])))  # A puzzle that is listed twice is measured twice.

    def rows(self, label: str, options: variants.Options, mark: str) -> list[dict[str, Any]]:
        keys = [key_of(mark, puzzle) for puzzle in self._marks]
        stored = self._file.rows if self._file else {}
        rows = {
            board: stored[key] | {"board": board, "heuristic": label} for board, key in enumerate(keys) if key in stored
        }
        left, sizes = [board for board in range(len(keys)) if board not in rows], dict[Any, int | None]()
        with closing(
            solving.as_they_end([self._puzzles[board] for board in left], label, self._progress, **options)
        ) as ends:
            for number, result in ends:
                board, puzzle = left[number], self._puzzles[left[number]]
                if (kind := (_size_of(puzzle), getattr(result, "heuristic", ""))) not in sizes:
                    first = next(other for other in self._puzzles if _size_of(other) == kind[0])
                    sizes[kind] = _table_bytes(instance_of(first), options.get("heuristic", "auto"), result)
                rows[board] = runs.row(board, label, result) | runs.here_and_now()
                rows[board] |= {"reopened": result.reopened, "table_bytes": sizes[kind]}
                rows[board] |= {"instance": self._words[board], "options": variants.in_words(options)}
                if self._file:
                    threads = "a Dask cluster" if options["client"] else options["threads"]
                    self._file.add(rows[board] | {"threads": threads}, keys[board])
        return [rows[board] for board in range(len(keys))]


def _size_of(puzzle: Any) -> Any:
    """Puzzles that agree in this are taken to have tables of one size."""
    return type(puzzle), getattr(puzzle, "shape", None), getattr(getattr(puzzle, "start", None), "size", None)


def _table_bytes(instance: Instance, heuristic: Any, result: Result) -> int | None:
    if not (used := getattr(result, "heuristic", "")):
        return None
    source = (
        used if used == "none" or (heuristic == "auto" and isinstance(instance.usual_heuristic, str)) else heuristic
    )
    try:
        return jobs.run(functools.partial(instance.table_bytes, source), threads=1, progress=False)
    except FewestError:  # It was measured on a cluster, and does not fit here.
        return None
