"""A runs file's bytes: its rows, and the way to write more that match them, however a spreadsheet has saved it."""

import codecs
import csv
import io
import json
import re
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple, get_args

from fewest import text as plain
from fewest.core.errors import InputError, check_format, one_of
from fewest.core.result import Status
from fewest.core.words import located, quoted
from fewest.lab import output
from fewest.lab.comparing import carrying, clocks, runs
from fewest.text.lines import delimiter_of

FORMAT = 3
ONLY_IN_THE_FILE = ("threads", "format", "key")
FILE_COLUMNS = (*(name for name in runs.COLUMNS if name != "puzzle_id"), *ONLY_IN_THE_FILE)
NEEDED_COLUMNS = tuple(name for name in FILE_COLUMNS if name not in runs.SINCE_FORMAT_3)
COUNTS = ("board", "expanded", "generated", "reopened", "table_bytes", "necessary", "peak_bytes", "format")
MEASURES = ("length", "lower_bound", "estimate", "seconds", "cpu_seconds")
FLAGS = {"1": True, "0": False, "1.0": True, "0.0": False, "true": True, "false": False}
TORN = " (torn)"  # ends a row that was cut short, so that others can follow it
_KEY = re.compile(r"v([0-9a-f]{16})(?:-h([0-9a-f]{16}))?-p([0-9a-f]{16})")
_MAY_BE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")

Row = dict[str, Any]


class Key(NamedTuple):
    """Three fingerprints. It is a row's last cell, so a row with a whole key is a whole row."""

    variant: str  # its label, its options and its code
    values: str  # of a user's heuristic, around this puzzle; empty for a built-in one
    puzzle: str

    def __str__(self) -> str:
        values = f"-h{self.values}" if self.values else ""
        return f"v{self.variant}{values}-p{self.puzzle}"  # The letters keep a spreadsheet from seeing a number.


class Layout(NamedTuple):
    columns: tuple[str, ...] = FILE_COLUMNS
    encoding: str = "utf-8"
    delimiter: str = ","
    line_end: str = "\n"

    def header(self) -> bytes:
        return self.joined(list(self.columns))

    def line(self, row: Row) -> bytes:
        counters = {name: value for name, value in row.get(runs.COUNTERS, {}).items() if name not in FILE_COLUMNS}
        cells = row | counters | {"options": carrying.packed(row, self.columns)}
        return self.joined([self._cell(cells.get(name)) for name in self.columns])

    def _cell(self, value: Any) -> Any:
        if isinstance(value, Key):
            return str(value)
        if isinstance(value, bool):
            return int(value)  # A spreadsheet would translate the word.
        if isinstance(value, Fraction):
            value = float(value)
        if not isinstance(value, float) or self.delimiter == ",":
            return output.inert(value)
        text = str(value) + ("0" if _MAY_BE_THOUSANDS.fullmatch(str(value)) else "")
        return text.replace(".", ",") if self.delimiter == ";" else text

    def joined(self, cells: list[Any]) -> bytes:
        # The writer quotes a cell that holds either half of its own line end.
        csv.writer(text := io.StringIO(), delimiter=self.delimiter).writerow(cells)
        return (text.getvalue().removesuffix("\r\n") + self.line_end).encode(self.encoding, "backslashreplace")


class Contents(NamedTuple):
    layout: Layout
    rows: list[Row]
    ending: bytes  # what must be added before a new row can follow


def parse(data: bytes) -> Contents:
    if (header := Layout().header()).startswith(data):
        return Contents(Layout(), [], header[len(data) :])
    text, encoding, ending = _decoded(data)
    if heading := re.search(r"(?i)(?<![^\r\n])(?=[^\r\n]*\bheuristic\b)[^\r\n]*\bstatus\b", text[:10_000]):
        text = "\n" * text.count("\n", 0, heading.start()) + text[heading.start() :]  # without a title above it
    first_line = re.match(r"\s*([^\r\n]*)(\r*\n|\r)?", text)
    assert first_line
    delimiter, line_end = delimiter_of([first_line[1]]).strip(" ") or ",", first_line[2] or "\n"
    is_spaced = first_line[1].count(f"{delimiter} ") > 2
    try:
        # The mark shows where the text ends: in a row of its own, or in a cell that was left open.
        reader = csv.reader(io.StringIO(text + TORN, newline=""), delimiter=delimiter, skipinitialspace=is_spaced)
        *lines, last = [(reader.line_num, cells) for cells in reader if "".join(cells).strip()]
    except csv.Error as error:
        raise InputError(f"It is not CSV: {error}.") from None
    unended = (last[0], [*last[1][:-1], last[1][-1].removesuffix(TORN)])
    layout = Layout(_column_names(*(cells for _, cells in [*lines, unended])), encoding, delimiter, line_end)

    if last[1] != [TORN]:
        named = dict(zip(layout.columns, unended[1], strict=False))
        is_whole = not lines or "key" not in layout.columns or _key_in(named) or not _is_run(named)
        lines.append(unended if is_whole else last)
        closing = '"' if _ends_in_quotes(text, delimiter) else ""
        ending += (("" if is_whole else TORN) + closing + line_end).encode(encoding)
    rows = [row for number, cells in lines[1:] if (row := _row(layout, number, cells))]
    return Contents(layout, rows, ending)


def ends_with_a_key(data: bytes, layout: Layout) -> bool:
    """Whether the last row is whole."""
    return bool(re.search(rf"{_KEY.pattern}[,;\t]*[\r\n]+\Z", data[-4000:].decode(layout.encoding, "replace")))


def _ends_in_quotes(text: str, delimiter: str) -> bool:
    *_, last = csv.reader(io.StringIO(text + "\n.", newline=""), delimiter=delimiter)
    return last != ["."]


def _decoded(data: bytes) -> tuple[str, str, bytes]:
    """The text and its encoding; and if the last character is torn, bytes that make some character of it."""
    decoder = codecs.getincrementaldecoder(json.detect_encoding(data))()
    try:
        text = decoder.decode(data)
    except UnicodeDecodeError:
        return plain.decode(data, as_it_is=True), "windows-1252", b""
    encoding = json.detect_encoding(data).removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):  # Only the first line has the mark that tells the order of the bytes.
        encoding += "-le" if data.startswith(b"\xff") else "-be"
    torn = decoder.getstate()[0]
    fillers = (filler * count for count in range(4) for filler in (b"\x80", b"\xa0", b"\xdc"))
    ending = next((more for more in fillers if "\ufffd" not in (torn + more).decode(encoding, "replace")), b"")
    return text + (torn + ending).decode(encoding, "replace"), encoding, ending


def _column_names(heading: list[str], *lines: list[str]) -> tuple[str, ...]:
    """A user's own columns may have no name, or the same one; or in an older file, one that format 3 has taken."""
    names, lower = list[str](), [cell.strip().lower() for cell in heading]
    older = [cells for cells in lines if dict(zip(lower, cells, strict=False)).get("format", "").strip() in ("1", "2")]
    for place, (cell, ours) in enumerate(zip(heading, lower, strict=True), 1):
        is_users = ours in runs.SINCE_FORMAT_3 and any("".join(cells[place - 1 : place]).strip() for cells in older)
        name = ours if ours in FILE_COLUMNS and not is_users else output.from_inert(cell)
        if name in NEEDED_COLUMNS and name in names:
            raise InputError(f"It has two columns called {name}. Give your own another name.")
        is_taken = name in names or (is_users and name in FILE_COLUMNS)
        names.append(f"{name} (column {place})".strip() if is_taken or not name.strip() else name)
    return tuple(names)


def _key_in(cells: dict[str, str]) -> Key | None:
    match = _KEY.fullmatch(cells.get("key", "").strip())
    return Key(*match.groups("")) if match else None


def _is_run(cells: dict[str, str]) -> bool:
    return bool(cells.get("key", "").strip()) or cells.get("status", "").strip().lower() in get_args(Status)


def _row(layout: Layout, number: int, cells: list[str]) -> Row | None:
    """None for a line that is no run: a torn row, or a user's note or total."""
    named = dict(zip(layout.columns, cells, strict=False))
    if named.get("format", "").isdecimal():
        check_format(int(named["format"]), FORMAT)
    key = _key_in(named)
    if "key" in layout.columns and not key:
        if not _is_run(named) or any(cell.endswith(TORN) for cell in cells):
            return None
        raise InputError(f"Line {number} is damaged: its key is not whole. Delete that line to go on.")
    row = {name: _value(name, named.get(name, ""), number, layout.delimiter) for name in layout.columns}
    if not key:
        return row
    if row.get("format") in (1, 2):
        row["compiled"] = clocks.compiled_before_format_3(row)
    return carrying.unpacked(row) | {"key": key, "puzzle_id": key.puzzle}


def _value(name: str, cell: str, line: int, delimiter: str) -> Any:
    """A spreadsheet that parts cells with semicolons writes decimal commas."""
    text = cell.strip()
    if name == "status":
        with located(f"line {line}"):
            return one_of("status", text.lower(), get_args(Status))
    if name == "compiled":
        with located(f"line {line}"):
            return FLAGS[one_of("value for compiled", text.lower(), FLAGS)] if text else None
    if name not in COUNTS + MEASURES:
        return output.from_inert(cell)
    if not text or text.isdecimal():
        return int(text) if text else None
    is_unclear = delimiter != "," and name not in clocks.CLOCKS and _MAY_BE_THOUSANDS.fullmatch(text)
    with suppress(ValueError):
        value = float(text if delimiter == "," else text.replace(",", "."))
        if not is_unclear and (name in MEASURES or value.is_integer()):
            return value if name in MEASURES else int(value)
    raise InputError(f"Line {line} has {quoted(cell)} for {name}, which is no number, or has marks for thousands.")
