"""The table of runs: a row for each puzzle and variant. Comparisons make it, and summaries and plots read it."""

import datetime
import functools
import json
import platform
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

import fewest
from fewest.core.errors import InputError
from fewest.core.result import GAVE_UP, Result, status_of
from fewest.runtime.machine import processor, thread_count

if TYPE_CHECKING:
    from pandas import DataFrame

OF_A_RESULT = ("status", "length", "lower_bound", "estimate", "expanded", "generated", "seconds", "method", "reopened")
OF_A_RUN = ("table_bytes", "instance", "options", "version", "machine", "date")
SINCE_FORMAT_3 = ("necessary", "cpu_seconds", "peak_bytes", "compiled")  # also of a result
COLUMNS = ("board", "heuristic", *OF_A_RESULT, *OF_A_RUN, *SINCE_FORMAT_3, "puzzle_id")
COUNTERS = ""  # A row keeps its result's `counters` under this name, which no column can have.
FALSE_PROMISE = "false_promise"  # among a row's options, once that has been shown
NEEDED = ("board", "heuristic", "status", "length", "expanded", "seconds")


def row(board: int, label: str, result: Result) -> dict[str, Any]:
    figures = {column: getattr(result, column, None) for column in (*OF_A_RESULT, *SINCE_FORMAT_3)}
    return figures | {"board": board, "heuristic": label, COUNTERS: result.counters}


@functools.cache
def machine() -> str:
    return f"{processor()}, {thread_count()} cores, {platform.system()} {platform.machine()}"


def here_and_now() -> dict[str, str]:
    return {"version": fewest.__version__, "machine": machine(), "date": datetime.date.today().isoformat()}


def table(rows: list[dict[str, Any]], columns: Iterable[str] = COLUMNS) -> "DataFrame":
    """Lengths are whole numbers where all of them are, and may be missing. The counters come last."""
    import pandas as pd

    runs = pd.DataFrame(rows, columns=list(columns))
    for name in ("length", "lower_bound", "estimate", "table_bytes", "necessary", "peak_bytes"):
        if name in runs:
            runs[name] = _numbers([row.get(name) for row in rows])
    runs = runs.astype({name: kind for name, kind in (("cpu_seconds", float), ("compiled", "boolean")) if name in runs})
    for name in counter_names(rows):
        typed = runs.pop(name) if name in runs else [""] * len(rows)  # A user may have had a column of that name.
        values = [row.get(COUNTERS, {}).get(name, cell or None) for row, cell in zip(rows, typed, strict=True)]
        runs[name] = values if any(isinstance(value, str) for value in values) else _numbers(values)
    return runs


def counter_names(rows: Iterable[dict[str, Any]]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row.get(COUNTERS, ())))


def _numbers(cells: list[Any]) -> Any:
    import pandas as pd

    values = [None if pd.isna(cell) else cell for cell in cells]
    if all(value is None or (abs(value) < 2**63 and value % 1 == 0) for value in values):
        return pd.array([value if value is None else int(value) for value in values], "Int64")
    return np.array(values, float)


def retracted(row: dict[str, Any], floor: float) -> dict[str, Any]:
    """The row without what it claimed from its heuristic's promise. `floor` is a bound that rests on none."""
    if has_false_promise(row):
        return row
    options = json.dumps(json.loads(row["options"] or "{}") | {FALSE_PROMISE: True}, ensure_ascii=False)
    if row["method"] in ("", "references"):  # It was decided without a search.
        return row | {"options": options}
    status = status_of(row["length"], floor, "incomplete" if row["status"] == "unsolvable" else row["status"])
    return row | {"status": status, "lower_bound": floor, "necessary": None, "options": options}


def has_false_promise(row: Any) -> bool:
    return f'"{FALSE_PROMISE}": true' in str(row["options"])


def gave_up(runs: "DataFrame") -> Any:
    """Which runs ended at a limit."""
    return runs["status"].isin(GAVE_UP)


def check_runs(runs: "DataFrame", *more: str) -> None:
    """A table of a user's own will do, if it has the usual columns and these `more`."""
    from pandas.api.types import is_numeric_dtype

    if not hasattr(runs, "columns"):
        raise InputError(f"Expected a table of runs, as lab.compare returns, not this {type(runs).__name__}.")
    if missing := [name for name in dict.fromkeys((*NEEDED, *more)) if name not in runs.columns]:
        columns = "column" if len(missing) == 1 else "columns"
        raise InputError(
            f"Expected a table of runs, as lab.compare returns. This one lacks the {columns} "
            f"{', '.join(missing)}. It has: {', '.join(map(str, runs.columns))}."
        )
    if runs.empty:
        raise InputError("The table of runs has no rows.")
    for name in ("length", "expanded", "seconds"):
        if not is_numeric_dtype(runs[name].infer_objects()):
            for value in runs[name].dropna():
                if isinstance(value, str):
                    raise InputError(f"The column {name} must hold numbers, but has the text {value!r}.")
