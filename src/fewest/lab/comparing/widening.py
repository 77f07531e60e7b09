"""A column for a new counter. Only this writes a runs file anew, so it first proves that no run reads otherwise."""

import csv
import io

from fewest.core.errors import InputError
from fewest.lab import output
from fewest.lab.comparing import run_text
from fewest.lab.comparing.run_text import Contents

_BOM = "\ufeff"


def widened(data: bytes, name: str) -> bytes | None:
    """The file with an empty column before `key`, which stays last. None if it has that column, or it is not safe."""
    try:
        old = run_text.parse(data)
        layout, place = old.layout, old.layout.columns.index("key")
        text = (data + old.ending).decode(layout.encoding)
        lines = [_BOM.encode(layout.encoding)] if text.startswith(_BOM) else []
        for cells in csv.reader(io.StringIO(text.removeprefix(_BOM), newline=""), delimiter=layout.delimiter):
            if len(cells) > place:
                cells.insert(place, str(output.inert(name)) if cells[place].strip().lower() == "key" else "")
            lines.append(layout.joined(cells))
        new = run_text.parse(wider := b"".join(lines))
    except (InputError, ValueError, csv.Error):
        return None
    is_added = name not in layout.columns and new.layout.columns[place : place + 2] == (name, "key")
    return wider if is_added and _cells(new, name) == _cells(old, name) else None


def _cells(contents: Contents, left_out: str) -> list[list[str]]:
    """Without the columns' names, as one that has none is called after its place."""
    return [[repr(value) for name, value in row.items() if name != left_out] for row in contents.rows]
