"""Several heuristics on the same boards."""

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from fewest import mazes
from fewest.core import cluster, jobs
from fewest.core.errors import InputError
from fewest.core.jobs import Job
from fewest.core.machine import thread_count
from fewest.core.result import Result
from fewest.core.text import counted
from fewest.mazes.heuristics import BUILT_IN
from fewest.mazes.solver import METHODS as MAZE_METHODS
from fewest.mazes.solver import maze_solver
from fewest.tiles.board import Board, as_boards
from fewest.tiles.heuristics import catalogue
from fewest.tiles.search import driver
from fewest.tiles.search.options import Options

if TYPE_CHECKING:
    from pandas import DataFrame

COLUMNS = (
    "board",
    "heuristic",
    "status",
    "length",
    "lower_bound",
    "estimate",
    "expanded",
    "generated",
    "seconds",
    "method",
)
Runs = dict[str, Iterator[Result]]
_USUAL = ("manhattan", "linear-conflict", "walking-distance", "pdb-5-5-5", "pdb-6-6-3", "pdb-4-4")


def compare(
    boards: Iterable[Any],
    heuristics: Iterable[Any] | Mapping[str, Any] | None = None,
    *,
    time_limit: float | None = 10,
    threads: int = 1,
    client: cluster.Client | None = None,
    progress: bool = True,
    **options: Any,
) -> "DataFrame":
    """Solve each board or maze with each heuristic: a tidy table, a row for each pair.

    `heuristics` holds names or functions, and for mazes also methods. To choose labels, or to vary other options of
    `solve`, give a dict: {"plain": "manhattan", "A*": {"heuristic": "manhattan", "method": "a-star"}}.

    Each board has one thread, and `threads` boards run at a time; or with a Dask `client`, as many as it has threads.
    Times leave out compiling and loading.
    """
    subjects = boards if isinstance(boards, str) or not isinstance(boards, Iterable) else list(boards)
    shared: dict[str, Any] = {"time_limit": time_limit, "client": cluster.check_client(client)} | options
    if isinstance(subjects, list) and any(isinstance(subject, mazes.Maze) for subject in subjects):
        pending = _maze_runs(subjects, heuristics, shared, threads, progress)
    else:
        pending = _board_runs(as_boards(subjects), heuristics, shared, threads, progress)
    return table([row(index, label, result) for label in pending for index, result in enumerate(pending[label])])


def _board_runs(boards: list[Board], heuristics: Any, shared: dict[str, Any], threads: int, progress: bool) -> Runs:
    if not boards:
        raise InputError("There are no boards to compare on.")
    variants = _variants(_usual_for(boards) if heuristics is None else heuristics, catalogue.heuristic)
    shared = {"threads": threads, "threads_per_board": 1} | shared
    # Asking for the results checks the options, so a mistake in the last heuristic wastes no time on the first.
    return {
        label: driver.results(boards, Options.checked(**shared | own), progress, label)
        for label, own in variants.items()
    }


def _maze_runs(subjects: list[Any], heuristics: Any, shared: dict[str, Any], threads: int, progress: bool) -> Runs:
    checked, client = [mazes.Maze(subject) for subject in subjects], shared.pop("client")

    def runs(label: str, options: dict[str, Any]) -> Iterator[Result]:
        def work(job: Job) -> list[mazes.MazeResult]:
            with job.stage(label, total=len(checked)) as stage:
                if client:
                    found = dict(cluster.spread_each(client, functools.partial(_solve_mazes, options), checked, job))
                    return [found[index] for index in range(len(checked))]

                def solve(maze: mazes.Maze) -> mazes.MazeResult:
                    result = solver(maze, job)
                    stage.done += 1
                    return result

                return job.map(solve, checked)

        solver = maze_solver(threads=1, **options)
        yield from jobs.run(work, threads=thread_count(threads), progress=progress)

    variants = _variants(list(BUILT_IN) if heuristics is None else heuristics, mazes.heuristic)
    variants = {
        label: {"method": own["heuristic"]} if own.get("heuristic") in MAZE_METHODS else own
        for label, own in variants.items()
    }
    return {label: runs(label, shared | own) for label, own in variants.items()}


def _solve_mazes(options: dict[str, Any], subjects: list[mazes.Maze]) -> list[mazes.MazeResult]:
    return [mazes.solve(maze, threads=1, progress=False, **options) for maze in subjects]


def row(board: int, label: str, result: Result) -> dict[str, Any]:
    values = result.to_dict() | {"board": board, "heuristic": label}
    return {column: values.get(column) for column in COLUMNS}


def table(rows: list[dict[str, Any]]) -> "DataFrame":
    import pandas as pd

    return pd.DataFrame(rows, columns=COLUMNS).astype(dict.fromkeys(("length", "lower_bound", "estimate"), "Int64"))


def summary(runs: "DataFrame") -> "DataFrame":
    """A row for each heuristic. The means of length, nodes and seconds cover solved boards only, and say so."""
    import pandas as pd

    check_runs(runs)
    rows = {}
    for label, group in runs.groupby("heuristic", sort=False):
        solved, timeouts = group[group["length"].notna()], int(gave_up(group).sum())
        notes = [f"means leave out {_cut_short(group)}"] if timeouts else []
        notes += ["not proved optimal"] if (group["status"] == "bounded").any() else []
        rows[label] = {
            "boards": len(group),
            "solved": len(solved),
            "timeouts": timeouts,
            "mean_estimate": group["estimate"].astype(float).mean(),
            **{
                f"mean_{key}": solved[key].astype(float).mean()
                for key in ("length", "expanded", "generated", "seconds")
            },
            "note": "; ".join(notes),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("heuristic")


def gave_up(runs: "DataFrame") -> Any:
    """Which runs ended at a limit."""
    return runs["status"].isin(["timeout", "out-of-memory"])


def check_runs(runs: "DataFrame") -> None:
    if not set(COLUMNS) <= set(getattr(runs, "columns", ())) or runs.empty:
        raise InputError("Expected a table of runs, as lab.compare returns.")


def _cut_short(runs: "DataFrame") -> str:
    counts = runs["status"].value_counts()
    kinds = {"timeout": "time-out", "out-of-memory": "memory stop"}
    return " and ".join(counted(counts[s], kind) for s, kind in kinds.items() if s in counts)


def _variants(heuristics: Iterable[Any] | Mapping[str, Any], make: Callable[[Any], Any]) -> dict[str, dict[str, Any]]:
    if isinstance(heuristics, Mapping):
        variants = {str(k): dict(v) if isinstance(v, Mapping) else {"heuristic": v} for k, v in heuristics.items()}
    else:
        variants = {}
        for source in (
            [heuristics] if isinstance(heuristics, str) or not isinstance(heuristics, Iterable) else heuristics
        ):
            name = label = source.strip() if isinstance(source, str) else make(source).name
            while label in variants:  # two lambdas, say
                label = f"{name} ({sum(other.startswith(name) for other in variants) + 1})"
            variants[label] = {"heuristic": source}
    if not variants:
        raise InputError("There are no heuristics to compare.")
    return variants


def _usual_for(boards: list[Board]) -> list[str]:
    def fits(name: str) -> bool:
        try:
            for puzzle in {board.puzzle for board in boards}:
                catalogue.heuristic(name).check_fit(puzzle)
        except InputError:
            return False
        return True

    return [name for name in (*_USUAL, "zpdb-7-8") if fits(name)]
