"""Text as people and their programs save it, made plain. Every reader starts here."""

import json
import logging
import math
import os
import re
import sys
import unicodedata
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from fewest.core.errors import InputError
from fewest.core.words import counted, quoted

MAX_FILE_BYTES = 256 << 20

_LOOK_ALIKES = str.maketrans(
    dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u202f\u3000", " ")
    | dict.fromkeys("\ufeff\u200b\u200e\u200f\u2060\x1a", "")
    | dict.fromkeys("\u201c\u201d", '"')
    | dict.fromkeys("\u2018\u2019", "'")
    | dict.fromkeys("\r\f\u2028\u2029", "\n")
    | {"\u2212": "-"}
    | {chr(0xFF00 + code - 0x20): chr(code) for code in range(0x21, 0x7F)}  # full-width forms
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")


def read(path: str | os.PathLike[str]) -> str:
    """The text of a file, tidied; of standard input for '-'."""
    return decode(read_bytes(path))


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    is_huge = False
    try:
        if path == "-":
            data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        else:
            with Path(path).open("rb") as file:
                is_huge = os.fstat(file.fileno()).st_size > MAX_FILE_BYTES
                data = b"" if is_huge else file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read it: {getattr(error, 'strerror', None) or error}.") from None
    if is_huge or len(data) > MAX_FILE_BYTES:
        raise InputError(f"The file is larger than the limit of {MAX_FILE_BYTES >> 20} MiB.")
    return data


def decode(data: bytes, as_it_is: bool = False) -> str:
    from bs4.dammit import UnicodeDammit

    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError("This is a workbook or an archive, not text. Save it as CSV.")
    text = UnicodeDammit(data, [json.detect_encoding(data), "windows-1252"]).unicode_markup or ""
    if as_it_is:
        return text
    if _CONTROL.search(text := tidy(text)):
        raise InputError("This is not a text file.")
    return text


def tidy(text: str) -> str:
    """One kind of line end, space, digit, accent and quote, and no invisible characters or Markdown fences."""
    text = (re.sub(r"\r+\n", "\n", text) if "\r\n" in text else text).translate(_LOOK_ALIKES)
    text = unicodedata.normalize("NFC", text)
    return re.sub(r"(?m)^ *```\w* *$", "", text) if "```" in text else text


def notice(message: str) -> None:
    logging.getLogger("fewest").warning("%s", message)


def leave_out(lines: Iterable[tuple[int, str]], why: str = "as a caption") -> None:
    """A reader uses every line, or says so."""
    if left := [(number, line.strip()) for number, line in lines if line.strip(' \t,;"')]:
        more = f" and {counted(len(left) - 1, 'more line')}" if len(left) > 1 else ""
        notice(f"Left out line {left[0][0]}, {quoted(left[0][1])},{more} {why}.")


def chosen_keys(fields: dict[str, Any], **roles: Collection[str]) -> dict[str, Any]:
    """A JSON object's values by role, where each role goes by several names. Other keys get a notice."""
    found = {role: [key for key in fields if key.lower() in names] for role, names in roles.items()}
    for keys in found.values():
        if len(keys) > 1:
            raise InputError(f"The keys {keys[0]!r} and {keys[1]!r} mean the same. Keep one.")
    if others := [key for key in fields if not any(key in keys for keys in found.values())]:
        notice(f"Left out the {'key' if len(others) == 1 else 'keys'} {', '.join(map(quoted, others[:10]))}.")
    return {role: fields[keys[0]] for role, keys in found.items() if keys}


def without_declarations(text: str) -> str:
    """Java's and C's array types look like rows."""
    return (
        re.sub(r"(?m)\bnew\s+\w+(\s*\[\d*\])+|^[^=\n{(]*\w\s*(\[\w*\]\s*)+[\w ]*(?==)", "", text)
        if "=" in text or "new" in text
        else text
    )


def bracketed_rows(text: str) -> list[tuple[int, str]]:
    """The innermost lists of a table in JSON, Python, NumPy or Java, each on one line. Empty for other text."""
    if not re.search(r"[\[{(]\s*[\[{(]|^\s*[\[{][^\n]*[\]}],?\s*$|[\[{]\s*[\"']", text[:10_000], re.M):
        return []
    text = without_declarations(text)
    text = re.sub(r"(?m)(^|(?<=[\]}),\[{]))[ \t]*(#|//)[^\n\"']*$", "", text)
    text = re.sub(r"(?:np\.\w+|float)\([\"']?([\w.+-]+)[\"']?\)|,\s*shape=\([\d, ]*\)", lambda m: m[1] or "", text)
    if any(text.count(opening) != text.count(closing) for opening, closing in ("[]", "{}", "()")):
        raise InputError("The brackets do not match. Is the text cut short?")
    rows, line, seen = list[tuple[int, str]](), 1, 0
    for match in re.finditer(r"[\[{(]([^\[\]{}()]+)[\]})]", text):
        if rows and re.search(r"\d", between := text[seen : match.start()]):
            raise InputError(f"line {line}: {quoted(between.strip())} stands outside the rows.")
        line, seen = line + text.count("\n", seen, match.start()), match.end()
        strings = (
            re.findall(r"[\"']([^\"']{2,})[\"']\s*(?:,|$)", match[1]) if not re.search(r"\d\s*,", match[1]) else []
        )
        is_list_of_rows = len(strings) > 1 and not re.search(r"[\[{(]\s*[\[{(]", text[:10_000])
        rows += (
            [(line, row) for row in strings] if is_list_of_rows else [(line, " ".join(match[1].split()).rstrip(","))]
        )
        line += match[1].count("\n")
    if rows and re.search(r"[\]})][^#\n]*\d|\n[^#\n]*\d", rest := re.sub(r"dtype=[\w.]+", "", text[seen - 1 :])):
        raise InputError(f"line {line}: {quoted(rest.strip(' ]}),;' + chr(10)))} stands outside the rows.")
    return rows


def number(cell: str) -> float | None:
    """The finite number in a cell: an int if it is written as one."""
    if re.fullmatch(r"[+-]?\d{1,300}", cell):
        return int(cell)
    is_decimal = re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", cell)
    return float(cell) if is_decimal and math.isfinite(float(cell)) else None


def whole(cell: str) -> int | None:
    """The whole number in a cell, however it is written: 7, 07, +7, 7.0 or 7.000e+00."""
    if cell.isdecimal() and len(cell) < 30:
        return int(cell)
    if re.fullmatch(r"[+-]?\d{1,15}(\.\d*)?([eE][+-]?\d{1,2})?", cell) and float(cell).is_integer():
        return int(float(cell))
    return None


def name_of(path: str | os.PathLike[str]) -> str:
    return "standard input" if path == "-" else str(path)
