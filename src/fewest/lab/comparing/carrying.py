"""Figures for which a runs file may have no column. They travel at the end of the row's `options`.

A file of format 1 or 2 lacks four columns, and any file may lack a counter's. So a row can be added to it without
changing what is there, and loses nothing.
"""

import json
from collections.abc import Collection
from typing import Any

from fewest.lab.comparing.runs import COUNTERS, SINCE_FORMAT_3

_MARK = '"measured": {'  # Within a JSON string, these quotes would be escaped.


def packed(row: dict[str, Any], columns: Collection[str]) -> Any:
    """The row's cell for `options`. Counters are always in it, which tells their columns from a user's own."""
    figures = {name: row[name] for name in SINCE_FORMAT_3 if name not in columns and row.get(name) is not None}
    if row.get(COUNTERS):
        figures["counters"] = row[COUNTERS]
    if not figures:
        return row.get("options")
    opened = (row.get("options") or "{}").removesuffix("}")
    return f"{opened}{'' if opened == '{' else ', '}{_MARK}{json.dumps(figures, default=float)[1:]}}}"


def unpacked(row: dict[str, Any]) -> dict[str, Any]:
    """The row as it was before. A cell that has been edited out of shape stays as it is."""
    opened, _, carried = row.get("options", "").partition(_MARK)
    try:
        figures = json.loads("{" + carried.removesuffix("}"))
    except ValueError:
        return row
    own = {name: figures[name] for name in SINCE_FORMAT_3 if name in figures}
    return row | own | {"options": opened.removesuffix(", ") + "}", COUNTERS: figures.get("counters", {})}
