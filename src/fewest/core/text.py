"""Text as people and their programs save it, made plain. Every reader starts here."""

import codecs
import csv
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fewest.core.errors import InputError

MAX_FILE_BYTES = 256 << 20

# UTF-32's mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_LOOK_ALIKES = str.maketrans(
    dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u202f\u3000", " ")
    | dict.fromkeys("\ufeff\u200b\u200e\u200f\u2060\x1a", "")
    | dict.fromkeys("\u201c\u201d", '"')
    | dict.fromkeys("\u2018\u2019", "'")
    | dict.fromkeys("\r\f\u2028\u2029", "\n")
    | {"\u2212": "-"}
)
_SPREADSHEET_ERROR = re.compile(r"#(N/A|DIV/0!|NAME\?|NULL!|NUM!|REF!|VALUE!)")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")


def read(path: str | os.PathLike[str]) -> str:
    """The tidied text of a file; of standard input for '-'."""
    try:
        if path == "-":
            data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        else:
            with Path(path).open("rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read it: {getattr(error, 'strerror', None) or error}.") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"The file is larger than the limit of {MAX_FILE_BYTES >> 20} MiB.")
    return decode(data)


def decode(data: bytes) -> str:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError("This is a workbook or an archive, not text. Save it as CSV.")
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8")
    if encoding == "utf-8" and (start := data[:200]).count(0) > len(start) // 3:  # UTF-16 without a mark
        encoding = "utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")  # what Windows programs write when not told
    text = tidy(text)
    if _CONTROL.search(text):
        raise InputError("This is not a text file.")
    return text


def tidy(text: str) -> str:
    """One kind of line end, space and quote, and no invisible characters."""
    return re.sub(r"\r+\n", "\n", text).translate(_LOOK_ALIKES) if "\r\n" in text else text.translate(_LOOK_ALIKES)


def uncommented_lines(text: str) -> Iterator[tuple[int, str]]:
    """Numbered lines, without their `#` comments. Lines that hold only a comment are left out."""
    for number, line in enumerate(text.split("\n"), 1):
        content, mark, _ = line.partition("#")
        if mark and (error := _SPREADSHEET_ERROR.match(line, len(content))):
            raise InputError(f"line {number}: a cell holds the spreadsheet error {error[0]}")
        if not content.startswith(("sep=", '"sep=')) and (not mark or content.strip(' \t"')):
            yield number, content


def cells(line: str) -> list[str]:
    """Split a line as a spreadsheet would, and then at spaces. Empty cells stay, as ''."""
    delimiter = next((mark for mark in ",;\t|" if mark in line), None)
    if delimiter == "," and ";" in line and re.search(r"\d,\d", line) and line.count(";") >= line.count(",") - 1:
        delimiter = ";"  # Where semicolons part the cells, the comma is the decimal point.
    if delimiter is None and '"' not in line:
        return line.split()
    try:
        fields = next(csv.reader([line.strip(" ")], delimiter=delimiter or " ", skipinitialspace=True))
    except csv.Error:
        fields = line.split(delimiter)
    if delimiter == ";":
        fields = [re.sub(r"^(\s*-?\d+),(\d+\s*)$", r"\1.\2", field) for field in fields]
    return [cell for field in fields for cell in re.findall(r"[^\s,]+", field) or [""]]


def whole(cell: str) -> int | None:
    """The whole number in a cell, however it is written: 7, 07, +7, 7.0 or 7.000e+00."""
    if cell.isdecimal() and len(cell) < 30:
        return int(cell)
    if re.fullmatch(r"[+-]?\d{1,15}(\.\d*)?([eE][+-]?\d{1,2})?", cell) and float(cell).is_integer():
        return int(float(cell))
    return None


def quoted(text: str, most: int = 40) -> str:
    """A user's text, short and safe enough for a message."""
    return repr(text if len(text) <= most else text[: most - 3] + "...")


def counted(count: float, noun: str) -> str:
    """Such as '1 move' and '2 moves'."""
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put a file or a line in front of any InputError's message."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
