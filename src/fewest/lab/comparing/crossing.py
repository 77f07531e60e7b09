"""A summary in two directions, as papers print it: say, methods down and heuristics or domains across."""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from fewest.core.errors import InputError, one_of
from fewest.lab.comparing import statistics
from fewest.lab.comparing.runs import check_runs
from fewest.search.registry import METHODS

if TYPE_CHECKING:
    from pandas import DataFrame

LABEL = "label"  # The column `heuristic` holds that; `heuristic` here means the option.


class Crossed(NamedTuple):
    """Each group of columns is a summary, with a row for each of `rows`. A cell without runs is empty."""

    down: str
    rows: list[str]
    groups: dict[tuple[str, ...], "DataFrame"]  # by the table's name, if it has one, and the value of `across`


def crossed(tables: "DataFrame | Mapping[Any, DataFrame]", down: str | None, across: str | None) -> Crossed:
    named = {(str(name),): runs for name, runs in tables.items()} if isinstance(tables, Mapping) else {(): tables}
    if not named:
        raise InputError("There are no tables of runs.")
    down = down or (LABEL if across is None else "heuristic" if across == "method" else "method")
    rows, groups = list[str](), {}
    for name, runs in named.items():
        check_runs(runs)
        places = _values(runs, down), _values(runs, across) if across else [""] * len(runs)
        rows += places[0]
        for value, group in _summaries(runs.reset_index(drop=True), *places).items():
            groups[(*name, value) if across else name] = group
    rows = list(dict.fromkeys(rows))
    return Crossed(down, rows, {name: group.reindex(rows) for name, group in groups.items()})


def _values(runs: "DataFrame", name: str) -> list[str]:
    """Of a column, or of an option, for each run."""
    if name == LABEL and LABEL not in runs:
        name = "heuristic"
    elif name == "heuristic" and "options" in runs:
        methods = runs["method"] if "method" in runs else [""] * len(runs)
        return [
            "none" if method in METHODS and not METHODS[method].informed else str(own.get(name, "auto"))
            for method, own in zip(methods, _options(runs), strict=True)
        ]
    if name == "method" and name in runs:  # A run that needed no search names none.
        named = runs[name].mask(runs[name] == "").groupby(runs["heuristic"].to_numpy()).transform("first")
        return list(map(str, runs[name].mask(runs[name] == "", named.to_numpy()).fillna("")))
    if name in runs:
        return list(map(str, runs[name]))
    options = _options(runs)
    known = [LABEL, *map(str, runs.columns), *(option for own in options for option in own)]
    one_of("column or option", name, dict.fromkeys(known))
    return [str(own.get(name, "default")) for own in options]


def _options(runs: "DataFrame") -> list[dict[str, Any]]:
    cells = runs.get("options", [])
    return [json.loads(cell) if isinstance(cell, str) and cell else {} for cell in cells]


def _summaries(runs: "DataFrame", downs: list[str], acrosses: list[str]) -> dict[str, "DataFrame"]:
    """Groups that ran on the same puzzles are summed up together, so that they can be compared too."""
    cells = list(zip(downs, acrosses, strict=True))
    labels, puzzles = defaultdict[tuple[str, str], set[str]](set), defaultdict[str, set[int]](set)
    for cell, label, puzzle in zip(cells, runs["heuristic"], statistics.puzzle_of(runs), strict=True):
        labels[cell].add(str(label))
        puzzles[cell[1]].add(puzzle)
    for cell, sharing in labels.items():
        if len(sharing) > 1:
            raise InputError(
                f"The cell for {' and '.join(filter(None, cell))} would mix the variants {', '.join(sorted(sharing))}. "
                f"Choose the rows of one, or another `down` or `across`, such as '{LABEL}'."
            )
    names = {cell: ", ".join(map(repr, cell)) for cell in labels}
    runs = runs.assign(heuristic=[names[cell] for cell in cells])
    summaries = {}
    for across in puzzles:
        own = {names[cell]: cell[0] for cell in labels if cell[1] == across}
        peers = runs[[puzzles[other] == puzzles[across] for other in acrosses]]
        summaries[across] = _summary(peers, list(own)).rename(index=own)
    return summaries


def _summary(peers: "DataFrame", labels: list[str]) -> "DataFrame":
    """A variant that solved nothing has no figures, and does not empty the others' cells."""
    import pandas as pd

    has_solved = peers["length"].notna().groupby(peers["heuristic"]).transform("any")
    good = [label for label in labels if has_solved[peers["heuristic"] == label].any()]
    parts = [statistics.summary(peers[has_solved], baseline=good[0]).loc[good]] if good else []
    if failed := [label for label in labels if label not in good]:
        parts.append(statistics.summary(peers[peers["heuristic"].isin(failed)]))
    return pd.concat(parts).loc[labels]
