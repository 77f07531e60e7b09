"""An experiment's file: CSV, with a row added as each run ends. No cell that is in it is ever changed or removed.

Of two rows with one key, the later counts. While the file cannot be written, as when Excel holds it open, new rows wait
in a *spare* file beside it.
"""

import logging
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fewest import text as plain
from fewest.core.errors import FewestError, InputError
from fewest.core.words import located
from fewest.lab.comparing import run_text, runs
from fewest.lab.comparing.run_text import FORMAT, NEEDED_COLUMNS, ONLY_IN_THE_FILE, Contents, Key, Layout, Row
from fewest.lab.comparing.widening import widened
from fewest.runtime.files import locked, write_whole

if TYPE_CHECKING:
    from pandas import DataFrame

LOCK_SECONDS = 60
log = logging.getLogger("fewest")
_in_memory: dict[Path, list[Row]] = {}  # the rows that no disk had room for, until their file is opened again


class RunFile:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        """Reads the rows that it has. Any other kind of file is refused."""
        if not isinstance(path, str | os.PathLike) or Path(path).is_dir():
            raise InputError(f"`out` names a file, such as 'runs.csv', and {str(path)!r} is none.")
        self.path = Path(path).expanduser().absolute()
        self._main, self._spare = _Appender(self.path), _Appender(_spare_of(self.path))
        self._has_warned, self._ours = False, list[Row]()
        self.rows: dict[Key, Row] = {row["key"]: row for row in self._main.read()}
        self.rows |= {row["key"]: row for row in self._spare.read()}
        if self._spare.path.exists() or self.path in _in_memory:
            self.add(*_in_memory.pop(self.path, ()))

    def require_room_for(self, texts: Iterable[str]) -> None:
        """Better to fail now than in an hour."""
        for text in texts:
            if text.encode(self._main.layout.encoding, "ignore").decode(self._main.layout.encoding) != text:
                raise InputError(f"The encoding of {self.path} cannot hold {text!r}. Save the file as CSV in UTF-8.")
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with locked(self.path, LOCK_SECONDS, stays=True):
                self._main.append([])
        except OSError as error:
            raise InputError(f"Cannot write {self.path}: {_cause(error)}") from None

    def add(self, *rows: Row) -> None:
        """Each has its `key`."""
        new: list[Row] = [row | {"format": FORMAT} for row in rows]
        self.rows |= {row["key"]: row for row in new}
        try:
            with locked(self.path, LOCK_SECONDS, stays=True):
                self._add(new)
        except OSError as error:
            _in_memory.setdefault(self.path, []).extend(new)
            raise FewestError(
                f"Cannot add to {self.path}: {_cause(error)} The rows so far are kept, and the same call will go on "
                "from them."
            ) from None

    def copy_from(self, other: "RunFile", table: "DataFrame") -> None:
        """Add the other file's rows for this table of runs, unless they are here already."""
        wanted = set(zip(table["puzzle_id"], table["heuristic"], table["options"], strict=True))
        rows = [row for row in other.rows.values() if (row["puzzle_id"], row["heuristic"], row["options"]) in wanted]
        self.add(*(row for row in rows if row["seconds"] != self.rows.get(row["key"], {}).get("seconds")))

    def _add(self, rows: list[Row]) -> None:
        try:
            self.path.open("ab").close()  # so that a long wait does not read the spare file for each row
            waiting = self._spare.read()
            self._main.append([*waiting, *rows], self._ours)
        except (OSError, InputError) as error:  # A spreadsheet may also be halfway through saving it.
            self._spare.append(rows)
            if not self._has_warned:
                cause = _cause(error) if isinstance(error, OSError) else error
                advice = "New rows wait in %s, and move over when they can: at the latest, at the next comparison."
                log.warning(f"Cannot add to %s: %s {advice}", self.path, cause, self._spare.path.name)
            self._has_warned = True
            return
        self._ours += [*waiting, *rows]
        self._spare.path.unlink(missing_ok=True)

    def close(self) -> None:
        """A last try for the rows that wait."""
        if self.path.exists():
            with suppress(OSError), locked(self.path, LOCK_SECONDS):
                if self._spare.path.exists():
                    self._add([])


class _Appender:
    def __init__(self, path: Path) -> None:
        self.path, self.layout = path, Layout()
        self._last_row, self._end = b"", 0  # that was added, and where it ends
        self._tried = set[str]()  # counters that it has been asked to make a column for

    def read(self) -> list[Row]:
        return self._parsed(_bytes_of(self.path)).rows

    def append(self, rows: list[Row], earlier: Iterable[Row] = ()) -> None:
        """Under the lock. The `earlier` rows are added again if a spreadsheet has saved an older copy over them."""
        self._make_columns(runs.counter_names(rows))
        with self.path.open("ab+", buffering=0) as file:
            size, data = file.seek(0, os.SEEK_END), b""
            if not self._is_as_it_was_left(file, size):
                file.seek(0)
                contents = self._parsed(file.readall())
                keys = {row["key"] for row in contents.rows}
                data, rows = contents.ending, [*(row for row in earlier if row["key"] not in keys), *rows]
            lines = list(map(self.layout.line, rows))
            data += b"".join(lines)
            try:
                while data:
                    data = data[file.write(data) :]
            except OSError:
                with suppress(OSError):
                    file.truncate(size)  # Half a row is of no use.
                raise
            if lines:
                self._last_row, self._end = lines[-1], file.tell()

    def _make_columns(self, counters: list[str]) -> None:
        """If that fails, the rows still carry their counters."""
        for name in counters:
            if name not in self._tried and name not in self.layout.columns:
                self._tried.add(name)
                with suppress(OSError):
                    if wider := widened(_bytes_of(self.path), name):
                        write_whole(self.path, wider)
                        self._last_row = b""

    def _is_as_it_was_left(self, file: Any, size: int) -> bool:
        """But for whole rows that other runs have added. Then it need not be read again."""
        if not self._last_row or size < self._end:
            return False
        file.seek(self._end - len(self._last_row))
        since = file.readall()
        return bool(since.startswith(self._last_row) and run_text.ends_with_a_key(since, self.layout))

    def _parsed(self, data: bytes) -> Contents:
        with located(self.path):
            contents = run_text.parse(data)
        if missing := [name for name in NEEDED_COLUMNS if name not in contents.layout.columns]:
            raise InputError(
                f"{self.path} is not a file that a comparison can add to: it lacks the columns "
                f"{', '.join(missing)}. It was left alone. Move it, or choose another name."
            )
        self.layout = contents.layout
        return contents


def read_runs(path: str | os.PathLike[str]) -> "DataFrame":
    """The table in a file that `compare` wrote, also while it is still running.

    If a label was measured again with another heuristic or other options, its versions are told apart as 'mine #1',
    'mine #2' and so on, in the order in which they were first run.

    Args:
        path: The file.

    Returns:
        A table with a row for each run.
    """
    file = Path(path).expanduser()
    with located(path):
        layout, rows, _ = run_text.parse(plain.read_bytes(file))
    columns = [name for name in layout.columns if name not in ONLY_IN_THE_FILE]
    if {"key", "heuristic"} <= set(layout.columns):
        rows += _Appender(_spare_of(file)).read()
        rows = list({row["key"]: row for row in rows}.values())
        _label_versions(rows)
        columns = list(dict.fromkeys([*columns, *runs.SINCE_FORMAT_3, "puzzle_id"]))
    found = runs.table(rows, columns)
    with located(path):
        runs.check_runs(found)
    return found


def _label_versions(rows: list[Row]) -> None:
    """A variant has one label, its latest: a spreadsheet may have turned '1.50' into '1.5' in the earlier rows."""
    labels = {row["key"].variant: row["heuristic"] for row in rows}
    for row in rows:
        label = labels[row["key"].variant]
        versions = [variant for variant in labels if labels[variant] == label]
        row["heuristic"] = label if len(versions) == 1 else f"{label} #{versions.index(row['key'].variant) + 1}"


def _spare_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.unsaved.csv")


def _bytes_of(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return b""
    except OSError as error:
        raise InputError(f"Cannot read {path}: {_cause(error)}") from None


def _cause(error: OSError) -> str:
    hint = " Is it open in another program, such as Excel?" if isinstance(error, PermissionError) else ""
    return f"{error.strerror or 'another run holds its lock'}.{hint}"
