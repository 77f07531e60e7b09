"""Several heuristics on the same boards."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from fewest.core.errors import InputError
from fewest.core.result import Result
from fewest.core.text import counted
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
_USUAL = ("manhattan", "linear-conflict", "walking-distance", "pdb-5-5-5", "pdb-6-6-3", "pdb-4-4")


def compare(
    boards: Iterable[Any],
    heuristics: Iterable[Any] | Mapping[str, Any] | None = None,
    *,
    time_limit: float | None = 10,
    threads: int = 1,
    progress: bool = True,
    **options: Any,
) -> "DataFrame":
    """Solve each board with each heuristic: a tidy table, a row for each pair.

    `heuristics` holds names or functions. To choose labels, or to vary other options of `tiles.solve`, give a
    dict: {"plain": "manhattan", "A*": {"heuristic": "manhattan", "method": "a-star"}}.

    Each board has one thread, and `threads` boards run at a time. Times leave out compiling and loading.
    """
    checked = as_boards(boards)
    if not checked:
        raise InputError("There are no boards to compare on.")
    shared: dict[str, Any] = {"time_limit": time_limit, "threads": threads, "threads_per_board": 1} | options
    variants = _variants(_usual_for(checked) if heuristics is None else heuristics)
    settings = {label: Options.checked(**shared | own) for label, own in variants.items()}
    # Asking for the results checks the options, so a mistake in the last heuristic wastes no time on the first.
    pending = {label: driver.results(checked, chosen, progress, label) for label, chosen in settings.items()}
    return table(
        [row(index, label, result) for label, results in pending.items() for index, result in enumerate(results)]
    )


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


def _variants(heuristics: Iterable[Any] | Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    if isinstance(heuristics, Mapping):
        variants = {str(k): dict(v) if isinstance(v, Mapping) else {"heuristic": v} for k, v in heuristics.items()}
    else:
        variants = {}
        for source in (
            [heuristics] if isinstance(heuristics, str) or not isinstance(heuristics, Iterable) else heuristics
        ):
            name = label = source.strip() if isinstance(source, str) else catalogue.heuristic(source).name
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
