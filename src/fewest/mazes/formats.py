"""Mazes from text. docs/formats.md shows every form.

The form is decided first, because its symbols outrank the habits of other files: `#` is a wall in a drawing.
"""

import json
import re
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from fewest.core import text as plain
from fewest.core.errors import InputError, one_of
from fewest.core.jit import Array

OPEN, WALL, COIN, START, END, UNKNOWN = range(6)
ANYWHERE = "any"
Line = tuple[int, str]

# For each form, its symbols for OPEN, WALL, COIN, START and END.
SYMBOLS = {
    "digits": ("0", "1", "2", "", ""),
    "drawn": (". ", "#", "Cc", "MS", "PE"),
    "pacman": (" Go1234", "%", ".", "P", ""),
    "advent": (".", "#", "123456789", "0", ""),
    "movingai": (".GS", "@OTW", "", "", ""),
}
FORMATS = ("auto", *SYMBOLS)
ENDINGS = {".lay": "pacman", ".map": "movingai"}
_SEPARATORS = str.maketrans("", "", " \t,;")


class Found(NamedTuple):
    """A grid of OPEN, WALL and COIN, with the start and end that the text gives or implies."""

    grid: Array
    start: Any
    end: Any


def find_maze(text: str, format: str = "auto") -> Found:
    text = plain.tidy(text)
    if re.match(r'\s*\{\s*"', text):
        return _from_json(text, format)
    if one_of("maze format", format, FORMATS) == "auto":
        format = _detect(text)
    rows = {"digits": _digit_rows, "movingai": _map_rows}.get(format, lambda text: _drawn_rows(text, format))(text)
    grid = _grid(rows, format)
    start, end = (_marked(grid, code, rows, role) for code, role in ((START, "start"), (END, "end")))
    grid[grid > COIN] = OPEN
    return with_corners(grid) if format in ("digits", "movingai") else Found(grid, start, end or ANYWHERE)


def with_corners(grid: Array) -> Found:
    return Found(grid, (0, 0), (grid.shape[0] - 1, grid.shape[1] - 1))


def _detect(text: str) -> str:
    if re.search(r"^\s*height\s+\d+\s*\n\s*width\s", text[:1000], re.I | re.M):
        return "movingai"
    picture = "".join(line.strip() for line in text.split("\n") if not _is_caption(line))
    if "%" in picture:
        return "pacman"
    digits = re.findall(r"\d", picture[:100_000]) if len(picture) < 100_000 or "#" in picture else "00"
    if (
        digits
        and len(set(digits)) == len(digits)
        and re.search(r"[#.]", picture)
        and not re.search(r"[CMSPE ,]", picture)
    ):
        return "advent"
    bare = re.sub(r"#.*", "", text)
    return (
        "digits"
        if re.search(r"\d", picture) and re.search(r"\d", bare) and not re.search("[CMS]", picture)
        else "drawn"
    )


def _is_caption(line: str) -> bool:
    """A title or a comment: words, and few of any maze's symbols."""
    if len(line) > 500 or not re.search(r"[^\W\d_]", line):
        return False
    letters = re.findall(r"[^\W\d_]", line)
    foreign = [letter for letter in letters if letter not in "CcMSPEGo"]
    if line.lstrip().startswith(("# ", "//")) and len(foreign) > 1 and not line.rstrip().endswith("#"):
        return True
    return (
        len(foreign) > 1
        and len(letters) > len(re.findall(r"[#%.]", line))
        and 2 * len(letters) >= len(re.findall(r"\d", line))
    )


def _digit_rows(text: str) -> list[Line]:
    lines = plain.bracketed_rows(text) or list(plain.uncommented_lines(text))
    lines = [(number, part) for number, line in lines for part in _slashed(line) if _filled(part)]
    while len(lines) > 1 and _is_heading(lines[0][1]):
        lines.pop(0)
    if len(lines) > 1:
        head, rest = [cell for cell in plain.cells(lines[0][1]) if cell], lines[1:]
        if lines[0][1].startswith(",") and head == list(map(str, range(len(head)))) and len(head) > 1:
            if all(line.startswith(f"{index},") for index, (_, line) in enumerate(rest)):  # as pandas writes it
                lines = [(number, line.partition(",")[2]) for number, line in rest]
        elif len(head) <= 2 and head[0] == str(len(rest)) and (len(rest) > 2 or len(_digits(*rest[0])) > 2):
            lines = rest if head[-1] in (head[0], str(len(_digits(*rest[0])))) else lines  # the size, above the rows
    return [(number, _digits(number, line)) for number, line in lines]


def _is_heading(line: str) -> bool:
    """Words above the digits; not a row with one bad cell, which must be reported."""
    cells = [cell for cell in plain.cells(line[:1000]) if cell]
    if 2 * sum(plain.whole(cell) in (OPEN, WALL, COIN) for cell in cells) > len(cells):
        return False
    if re.fullmatch(r"\s*[012]{2,}[^\s,;]?[012]*\s*|\s*[012]?[^\s,;][012]{2,}\s*", line):
        return False
    return _is_caption(line) or not re.search(r"(^|[\s,;\"])[\d.]+($|[\s,;\"])", line)


def _filled(line: str) -> bool:
    return bool(line.strip(' \t,;"'))


def _slashed(line: str) -> list[str]:
    return [line] if "/" not in line or re.search(r"[^\W\d]", line) else line.split("/")


def _digits(number: int, line: str) -> str:
    """A row as one character for each cell."""
    line = line.strip(" \t,;")
    if re.fullmatch(r"\d+|\"\d+\"", line):
        return line.strip('"')
    packed = line.translate(_SEPARATORS)
    if packed.isdecimal() and not re.search(r"\d\d|[,;] *[,;]|\t\t", line):
        return packed
    cells = plain.cells(line)
    while len(cells) > 1 and not cells[-1]:
        cells.pop()
    for cell in set(cells):
        if plain.whole(cell) not in (OPEN, WALL, COIN):
            raise _unknown(number, cell, "digits")
    return "".join(str(plain.whole(cell)) for cell in cells)


def _map_rows(text: str) -> list[Line]:
    lines = [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    start = next((index + 1 for index, (_, line) in enumerate(lines[:20]) if line.lower() == "map"), 0)
    header = " ".join(line for _, line in lines[:start]).lower()
    sides = [re.search(rf"{side}\s+(\d{{1,9}})", header) for side in ("height", "width")]
    if not (sides[0] and sides[1]):
        raise InputError("A MovingAI map begins with four lines: type, height, width and map.")
    rows = lines[start:]
    if [len(rows), len(rows[0][1]) if rows else 0] != [int(sides[0][1]), int(sides[1][1])]:
        raise InputError(f"The header says {sides[0][1]} rows of {sides[1][1]}, but the map does not have them.")
    return rows


def _drawn_rows(text: str, format: str) -> list[Line]:
    rows = plain.bracketed_rows(text)
    rows = [(number, re.sub(r"""\s*["']\s*""", "", line)) for number, line in rows]
    rows = rows or [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip("\t,;")]
    rows = [row for row in rows if not (_is_caption(row[1]) and row[1].lstrip().startswith(("# ", "//")))]
    for edge in (0, -1):
        while rows and (_is_caption(rows[edge][1]) or not rows[edge][1].strip()):
            rows.pop(edge)
    if any(re.search(r"\S[,;\t]+\S", line) for _, line in rows[:3]):  # a spreadsheet, a cell for each symbol
        cells = [[cell or " " for cell in plain.fields(line)] for _, line in rows]
        if stray := [
            (number, cell) for (number, _), row in zip(rows, cells, strict=True) for cell in row if len(cell) > 1
        ]:
            raise _unknown(*stray[0], format)
        rows = [(number, "".join(row)) for (number, _), row in zip(rows, cells, strict=True)]

    # Spaces are margins where the floor is dots, or where walls close the sides.
    stripped = [(number, line.strip(' \t"')) for number, line in rows if line.strip()]
    dotted = format != "pacman" and any("." in line for _, line in rows)
    walled = all(line[:1] + line[-1:] in ("##", "%%") for _, line in stripped)
    if (dotted or walled) and len({len(line) for _, line in stripped}) == 1:
        rows = stripped
        if dotted and all(not line[1::2].strip() and " " not in line[::2] for _, line in rows):
            rows = [(number, line[::2]) for number, line in rows]  # a space between cells
    return rows


def _grid(rows: list[Line], format: str) -> Array:
    if not rows:
        raise InputError("There is no maze here.")
    widths = [len(line) for _, line in rows]
    width = Counter(widths).most_common(1)[0][0]
    codes = np.full(256, UNKNOWN, np.uint8)
    for code, symbols in enumerate(SYMBOLS[format]):
        codes[list(symbols.encode())] = code
    grid = np.empty((len(rows), width), np.uint8)
    for index, (number, line) in enumerate(rows):
        row = codes[np.frombuffer(line.encode("ascii", "replace"), np.uint8)]
        if row.max(initial=0) == UNKNOWN:
            raise _unknown(number, line[row.argmax()], format)
        if row.size != width:
            raise InputError(
                f"line {number}: this row has {plain.counted(row.size, 'cell')}, but line "
                f"{rows[widths.index(width)][0]} has {width}. Make all rows equally long."
            )
        grid[index] = row
    return grid


def _unknown(number: int, symbol: str, format: str) -> InputError:
    roles = zip(("open", "wall", "coin", "start", "end"), SYMBOLS[format], strict=True)
    legend = ", ".join(f"{symbols!r} {role}" for role, symbols in roles if symbols)
    return InputError(
        f"line {number}: unknown symbol {plain.quoted(symbol)}. The format {format!r} has {legend}. "
        "For another, give --format."
    )


def _marked(grid: Array, code: int, rows: list[Line], role: str) -> tuple[int, int] | None:
    cells = np.argwhere(grid == code).tolist()
    if len(cells) > 1:
        raise InputError(f"line {rows[cells[1][0]][0]}: a second {role}. A maze has only one.")
    return (cells[0][0], cells[0][1]) if cells else None


def _from_json(text: str, format: str) -> Found:
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not valid JSON: {error}.") from None
    grid = fields.get("maze", fields.get("grid"))
    if not isinstance(grid, list | str):
        raise InputError("A JSON object must hold its maze under the key 'maze' or 'grid'.")
    is_drawn = all(isinstance(row, str) for row in grid)
    found = find_maze(grid if isinstance(grid, str) else "\n".join(grid) if is_drawn else json.dumps(grid), format)
    return Found(found.grid, fields.get("start", found.start), fields.get("end", found.end))
