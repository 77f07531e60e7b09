"""Several heuristics or methods on the same puzzles."""

import difflib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from fewest import search
from fewest.core import cluster, user_code
from fewest.core.errors import InputError
from fewest.core.result import GAVE_UP, Result
from fewest.core.text import counted
from fewest.domains.catalogue import as_puzzles
from fewest.search import own_search, registry, solving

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
    """Solve each puzzle with each heuristic or method: a tidy table, a row for each pair.

    `boards` holds any puzzles that `search.solve` takes. `heuristics` holds heuristics, names of methods, or searches
    of your own whose first parameter is called `problem`. To choose labels, or to vary other options of `solve`, give a
    dict: {"plain": "manhattan", "A*": {"heuristic": "manhattan", "method": "a-star"}}. Further options hold for all.

    Each puzzle has one thread, and `threads` puzzles run at a time; or with a Dask `client`, as many as it has threads.
    Times leave out compiling and loading.
    """
    if not (puzzles := as_puzzles(boards)):
        raise InputError("There are no puzzles to compare on.")
    shared = {"time_limit": time_limit, "client": client, "threads": threads, "threads_per_board": 1} | options
    variants = _variants(_usual_for(puzzles, options) if heuristics is None else heuristics, puzzles[0])
    # Asking for the results checks the options, so a mistake in the last variant wastes no time on the first.
    pending = {
        label: solving.results(puzzles, label, progress, **_with_own_checkpoint(_merged(shared, own), label))
        for label, own in variants.items()
    }
    rows = [
        row(index, label, result) | {"reopened": result.reopened}
        for label in pending
        for index, result in enumerate(pending[label])
    ]
    return table(rows, (*COLUMNS, "reopened"))


def row(board: int, label: str, result: Result) -> dict[str, Any]:
    return {column: getattr(result, column, None) for column in COLUMNS} | {"board": board, "heuristic": label}


def table(rows: list[dict[str, Any]], columns: tuple[str, ...] = COLUMNS) -> "DataFrame":
    """Lengths are whole numbers where all of them are, and may be missing."""
    import pandas as pd

    runs = pd.DataFrame(rows, columns=columns)
    for name in ("length", "lower_bound", "estimate"):
        values = [None if pd.isna(row[name]) else row[name] for row in rows]
        is_whole = all(value is None or (abs(value) < 2**63 and value % 1 == 0) for value in values)
        runs[name] = (
            pd.array([value if value is None else int(value) for value in values], "Int64")
            if is_whole
            else np.array(values, float)
        )
    return runs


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
    return runs["status"].isin(GAVE_UP)


def check_runs(runs: "DataFrame") -> None:
    if not set(COLUMNS) <= set(getattr(runs, "columns", ())) or runs.empty:
        raise InputError("Expected a table of runs, as lab.compare returns.")


def _cut_short(runs: "DataFrame") -> str:
    counts = runs["status"].value_counts()
    kinds = {
        "timeout": "time-out",
        "out-of-memory": "memory stop",
        "node-limit": "node limit",
        "incomplete": "dead end",
    }
    return " and ".join(counted(counts[s], kind) for s, kind in kinds.items() if s in counts)


def _variants(choices: Any, puzzle: Any) -> dict[str, dict[str, Any]]:
    """The options of each, by label."""

    def options(choice: Any) -> dict[str, Any]:
        # No heuristic's name is near a method's, so a near one is a misspelt method.
        names = [*search.methods(puzzle), *registry.ALIASES]
        is_named = isinstance(choice, str) and difflib.get_close_matches(choice, names, cutoff=0.85)
        return {"method" if is_named or own_search.is_search(choice) else "heuristic": choice}

    if isinstance(choices, Mapping):
        variants = {
            str(label): dict(own) if isinstance(own, Mapping) else options(own) for label, own in choices.items()
        }
    else:
        variants = {}
        for choice in [choices] if isinstance(choices, str) or not isinstance(choices, Iterable) else choices:
            name = label = (
                choice.strip() if isinstance(choice, str) else getattr(choice, "name", user_code.name_of(choice))
            )
            while label in variants:  # two lambdas, say
                label = f"{name} ({sum(other.startswith(name) for other in variants) + 1})"
            variants[label] = options(choice)
    if not variants:
        raise InputError("There are no heuristics to compare.")
    return variants


def _merged(shared: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """A heuristic for all does not trouble a method that takes none."""
    name = own.get("method")
    method = registry.METHODS.get(registry.ALIASES.get(name, name)) if isinstance(name, str) else None
    return shared | ({"heuristic": "auto"} if method and not method.informed else {}) | own


def _with_own_checkpoint(options: dict[str, Any], label: str) -> dict[str, Any]:
    """A checkpoint holds counts, so each variant gets a file beside the one that was named."""
    if not (path := options.get("checkpoint")):
        return options
    heuristic = options.get("heuristic")
    what = getattr(heuristic, "rests_on", None), getattr(heuristic, "name", None)
    counted_by = label, options.get("method"), str(options.get("reductions")), options.get("weight")
    mark = user_code.fingerprint(repr((counted_by, what))) + ("" if any(what) else user_code.fingerprint(heuristic))
    return options | {"checkpoint": Path(path).with_stem(f"{Path(path).stem}-{mark}")}


def _usual_for(puzzles: list[Any], options: dict[str, Any]) -> list[Any]:
    if "heuristic" in options:
        return [options["heuristic"]]
    kinds = {(type(puzzle), getattr(puzzle, "shape", None)): puzzle for puzzle in puzzles}
    first, *others = (search.instance_of(puzzle).heuristics_to_compare() for puzzle in kinds.values())
    return [name for name in first if all(name in names for names in others)]
