"""An experiment's file: CSV, with a row added as each run ends. No row is ever changed or removed.

A row's `key` is two fingerprints: of its variant (the label, the options and the heuristic's code) and of its puzzle.
It comes last, so a row with a whole key is a whole row.
"""

import csv
import io
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from fewest.core import text as plain
from fewest.core.errors import InputError, one_of
from fewest.core.files import write_whole
from fewest.core.result import Status
from fewest.lab import output, runs

if TYPE_CHECKING:
    from pandas import DataFrame

FORMAT = 1
ONLY_IN_THE_FILE = ("threads", "format", "key")
FILE_COLUMNS = (*runs.ALL_COLUMNS, *ONLY_IN_THE_FILE)
COUNTS = ("board", "expanded", "generated", "reopened", "table_bytes", "format")
MEASURES = ("length", "lower_bound", "estimate", "seconds")
_KEY = re.compile(r"v[0-9a-f]{16}-p[0-9a-f]{16}")

Row = dict[str, Any]


def key_of(variant: str, puzzle: str) -> str:
    return f"v{variant}-p{puzzle}"  # The letters keep a spreadsheet from taking it for a number.


class RunFile:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        """Reads the rows that it has, and readies it for more. Any other kind of file is refused and left alone."""
        if not isinstance(path, str | os.PathLike) or Path(path).is_dir():
            raise InputError(f"`out` names a file, such as 'runs.csv', and {str(path)!r} is none.")
        self._path = Path(path).expanduser()
        is_new = not self._path.exists() or not self._path.stat().st_size
        self._columns, rows = (list(FILE_COLUMNS), []) if is_new else _read(self._path)
        if missing := [name for name in FILE_COLUMNS if name not in self._columns]:
            raise InputError(
                f"{path} is not a file that lab.compare can add to: it lacks the columns {', '.join(missing)}. "
                "Choose another name."
            )
        self.rows = {row["key"]: row for row in rows}
        # After a kill, or a spreadsheet's save, it is written anew in the form that more rows can follow.
        text = _line(self._columns) + "".join(map(self._line_of, rows))
        try:
            if is_new or self._path.read_bytes() != text.encode():
                self._path.parent.mkdir(parents=True, exist_ok=True)
                write_whole(self._path, text)
            self._path.open("a").close()
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.") from None

    def add(self, row: Row, key: str) -> None:
        with self._path.open("a", encoding="utf-8", newline="") as file:
            file.write(self._line_of(row | {"format": FORMAT, "key": key}))

    def _line_of(self, row: Row) -> str:
        return _line([output.inert(row.get(name)) for name in self._columns])


def read_runs(path: str | os.PathLike[str]) -> "DataFrame":
    """The table in a file that `compare` wrote, also while it is still running.

    If a label was measured again with another heuristic or other options, its versions are told apart as 'mine #1',
    'mine #2' and so on, in the order in which they were first run.

    Args:
        path: The file.

    Returns:
        A table with a row for each run.
    """
    columns, rows = _read(Path(path).expanduser())
    if {"key", "heuristic"} <= set(columns):
        rows, versions = list({row["key"]: row for row in rows}.values()), dict[str, dict[str, int]]()
        for row in rows:
            own = versions.setdefault(row["heuristic"], {})
            own.setdefault(row["key"].partition("-")[0], len(own) + 1)
        for row in rows:
            if len(own := versions[row["heuristic"]]) > 1:
                row["heuristic"] += f" #{own[row['key'].partition('-')[0]]}"
    found = runs.table(rows, [name for name in columns if name not in ONLY_IN_THE_FILE])
    with plain.located(path):
        runs.check_runs(found)
    return found


def _read(path: Path) -> tuple[list[str], list[Row]]:
    with plain.located(path):
        text = plain.read(path, as_it_is=True)
        first_line = text.lstrip().partition("\n")[0]
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=max(",;\t", key=first_line.count))
        try:
            header, *lines = [(reader.line_num, cells) for cells in reader if "".join(cells).strip()] or [(1, [])]
        except csv.Error as error:
            raise InputError(f"It is not CSV: {error}.") from None
        columns, rows = (
            [name.strip().lower() if name.strip().lower() in FILE_COLUMNS else name for name in header[1]],
            [],
        )
        for number, cells in lines:
            row = dict(zip(columns, cells, strict=False))
            if str(row.get("format", "")).isdecimal() and int(row["format"]) > FORMAT:
                raise InputError("It is from a newer version of fewest. Upgrade, or choose another name.")
            if "key" in columns and not _KEY.fullmatch(row.get("key", "").strip()):
                if number == lines[-1][0] and not text.endswith("\n"):
                    break  # A kill tore the last row.
                raise InputError(f"Line {number} is damaged: its key is not whole. Delete that line to go on.")
            rows.append({name: _value(name, row.get(name, ""), number, reader.dialect.delimiter) for name in columns})
    return columns, rows


def _value(name: str, cell: str, line: int, delimiter: str) -> Any:
    """A spreadsheet that parts cells with semicolons writes decimal commas."""
    text = cell.strip()
    if name == "status":
        with plain.located(f"line {line}"):
            return one_of("status", text.lower(), get_args(Status))
    if name not in COUNTS + MEASURES:
        return text if name == "key" else output.from_inert(cell)
    if not text or text.isdecimal():
        return int(text) if text else None
    is_unclear = delimiter != "," and name != "seconds" and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text)
    with suppress(ValueError):
        value = float(text if delimiter == "," else text.replace(",", "."))
        if not is_unclear and (name in MEASURES or value.is_integer()):
            return value if name in MEASURES else int(value)
    raise InputError(
        f"Line {line} has {plain.quoted(cell)} for {name}, which is no number, or has marks for thousands."
    )


def _line(cells: list[Any]) -> str:
    csv.writer(text := io.StringIO()).writerow(cells)  # It quotes a cell that holds either half of its line end.
    return text.getvalue().removesuffix("\r\n") + "\n"
