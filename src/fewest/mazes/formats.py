"""Mazes from text. docs/formats.md shows every form.

The form is decided first, because its symbols outrank the habits of other files: `#` is a wall in a drawing. Each form
then gives rows with one character for each cell, and a legend turns those into a grid.
"""

import io
import itertools
import json
import re
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from fewest import text as plain
from fewest.compiler.jit import Array
from fewest.core.errors import InputError, TooLargeError, one_of
from fewest.core.words import counted, quoted
from fewest.mazes import symbols as legends
from fewest.mazes.symbols import COIN, END, OPEN, START, UNKNOWN, Legend
from fewest.text import tables
from fewest.text.lines import Line, cells_in
from fewest.text.tables import Row

ANYWHERE = "any"
MAX_CELLS, LARGE_TEXT = 10**8, 10**6
FORMATS = ("auto", *legends.DEFAULT)
ENDINGS = {".lay": "pacman", ".map": "movingai"}
PICTURES = (".png", ".gif", ".bmp", ".pbm")
_SEPARATORS = str.maketrans("", "", " \t,;")


class Found(NamedTuple):
    """A grid of OPEN, WALL and COIN, with the start and end that the text gives or implies."""

    grid: Array
    start: Any
    end: Any
    implied: frozenset[str] = frozenset()  # which of 'start' and 'end' the text does not give
    format: str = ""


def find_maze(text: str, format: str = "auto", symbols: legends.SymbolsLike = None) -> Found:
    text, own = plain.tidy(text), legends.named(symbols)
    if re.match(r'\s*\{\s*"[^"\n]*"\s*:', text):
        return _from_json(text, format, symbols)
    is_told = one_of("maze format", format, FORMATS) != "auto"
    format = format if is_told else _detect(text, own)
    if format == "movingai":
        rows = map_rows(text)
    else:
        rows = _digit_rows(text, own, is_told) if format == "digits" else drawn_rows(text, format, own)
    grid = _grid(rows, legends.legend_for(format, own, "".join(line for _, line in rows[:1000])))
    marked = {role: _marked(grid, code, rows, role) for code, role in ((START, "start"), (END, "end"))}
    grid[grid > COIN] = OPEN
    default = with_corners(grid) if format in ("digits", "movingai") else Found(grid, None, ANYWHERE)
    implied = frozenset(role for role, cell in marked.items() if cell is None)
    if format == "pacman" and (is_told or not any("G" in line for _, line in rows)):
        implied -= {"end"}  # A layout has no end. But in a drawing that only looks like one, G may mean a goal.
    return Found(grid, marked["start"] or default.start, marked["end"] or default.end, implied, format)


def from_picture(data: bytes) -> Found:
    """A pixel is a cell: black for a wall, and white for floor."""
    from PIL import Image

    try:
        with Image.open(io.BytesIO(data)) as image:
            check_size(image.width * image.height)
            pixels = np.asarray(image.convert("RGBA"))
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"This is not a picture that can be read: {error}") from None
    is_wall, is_floor = (pixels == (0, 0, 0, 255)).all(axis=2), (pixels == 255).all(axis=2)
    if (others := np.argwhere(~is_wall & ~is_floor)).size:
        raise InputError(f"The pixel at {tuple(others[0].tolist())} is neither black nor white.")
    return with_corners(is_wall.astype(np.uint8))


def with_corners(grid: Array) -> Found:
    return Found(grid, (0, 0), (grid.shape[0] - 1, grid.shape[1] - 1), frozenset({"start", "end"}), "digits")


def check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise TooLargeError(f"The maze has {cells:,} cells, and the limit is {MAX_CELLS:,}.")


def is_a_map(text: str) -> bool:
    return bool(re.search(r"^\s*height\s+\d+\s*\n\s*width\s", text[:1000], re.I | re.M))


def _detect(text: str, own: Legend) -> str:
    if is_a_map(text):
        return "movingai"
    lines = [line.strip() for line in text[:1_000_000].split("\n") if line.strip() and not _is_caption(line)]
    if not own and sum(bool(re.fullmatch(r"(\+[- ]+)+\+", line)) for line in lines) > 1:
        raise InputError("This maze has thin walls between its rooms. Give each wall a cell of its own, as a #.")
    picture = "".join(lines[len(lines) > 1 and bool(re.fullmatch(r"[\d\s,;x]{1,20}", lines[0])) :])  # after any size
    if "%" in picture and not own:
        return "pacman"
    digits = re.findall(r"\d", picture[:100_000])
    if digits and len(set(digits)) == len(digits) and re.search("[#.]", picture) and not re.search("[A-Z ,]", picture):
        return "advent"
    has_digits = digits and re.search(r"\d", re.sub(r"#.*", "", text[:1_000_000]))
    return "digits" if has_digits and not ("C" in picture and re.search("[#.]", picture)) else "drawn"


def _is_caption(line: str) -> bool:
    """A title or a comment. It has words, and few of any maze's symbols."""
    if len(line) > 500 or not re.search(r"[^\W\d_]{2}", line):
        return False
    foreign = set(re.findall(r"[^\W\d_]", line)) - set("CcMSPEGo")
    if line.lstrip().startswith(("# ", "//")):
        return len(foreign) > 1 and not line.rstrip().endswith("#")
    letters, marks = len(re.findall(r"[^\W\d_]", line)), len(re.findall(r"[#%]|\.(?!\s|$)", line))
    is_wordy = len(foreign - set("XxWse")) > 1 and letters > 2 * marks
    return is_wordy and 2 * letters >= len(re.findall(r"\d", line))


def _without_size(rows: list[Line], width_of: Callable[[str], int], is_told: bool = False) -> list[Line]:
    """Without a first line that gives the size."""
    if len(rows) > 1 and (size := re.fullmatch(r"\s*([1-9]\d{0,8})(?:[\s,;x]+(\d{1,9}))?[\s,;]*", rows[0][1])):
        height, width = len(rows) - 1, width_of(rows[1][1])
        sides = sorted(map(int, filter(None, size.groups())))
        could_be_a_row = width_of(rows[0][1]) == width and set(re.findall(r"\d", rows[0][1])) <= set("012")
        if sides in (sorted([height, width]), [height]):
            if not could_be_a_row:
                return rows[1:]
            if not is_told:
                raise _either(rows[0][0], "the maze's size")
    return rows


def _either(line: int, other: str) -> InputError:
    return InputError(f"line {line}: this could be {other}. If it is, remove it. If it is a row, give --format digits.")


def _check_one_maze(text: str, rows: list[Line]) -> None:
    """Rows may all stand apart, but blocks of rows are several mazes."""
    lines, numbers = text.split("\n"), [number for number, _ in rows]
    starts = [b for a, b in itertools.pairwise(numbers) if any(not line.strip(' \t,;"') for line in lines[a : b - 1])]
    sizes = np.diff(np.searchsorted(numbers, [0, *starts, len(lines) + 1]))
    if len(sizes) > 1 and sizes.min() > 1:
        raise InputError(
            f"line {starts[0]}: an empty line parts this text into {len(sizes)} mazes. Give one in each file."
        )


def _digit_rows(text: str, own: Legend, is_told: bool) -> list[Line]:
    if re.search(r"[\]}]\s*,?\s*[\]}][^\[{]*[\[{]\s*[\[{]", text):
        raise InputError("This text holds several mazes. Give one in each file.")
    is_told = is_told or bool(re.search(r"[\[{]\s*[\[{]", text[:10_000]))  # All that is in brackets is a row.
    if len(text) > LARGE_TEXT and not re.search(r"0\W+1\W+2\W+3", text[:1000]):  # A row as one cell saves memory.
        text = "\n".join(map(_packed, text.split("\n")))
    marks = "".join(legends.legend_for("digits", own))

    def is_data(cell: str) -> bool:
        return tables.is_numeric(cell) or (len(cell) != 2 and not cell.strip(marks + "'"))

    table = tables.table_in(text, is_data)
    table.check_one_block("mazes")
    rows = [Row(row.line, row.cells[: row.width]) for row in table.rows]
    if len(rows) > 1 and tables.is_counting(rows[0].cells):
        if rows[0].width > 3:
            rows.pop(0)
        elif rows[0].width == 3 and table.delimiter == "," and not is_told:
            raise _either(rows[0].line, "the numbers of the columns")
    lines = [(row.line, " ".join(row.cells)) for row in rows]
    sized = _without_size(lines, lambda line: len(line.split()) if " " in line else len(line), is_told)
    return [(row.line, _digits(row)) for row in rows[len(rows) - len(sized) :]]


def _packed(line: str) -> str:
    digits = line.translate(_SEPARATORS)
    is_a_row = len(digits) > 20 and digits.isdecimal() and not re.search(r"\d\d|[,;] *[,;]|\t\t", line)
    return digits if is_a_row else line


def _digits(row: Row) -> str:
    """One character for each cell."""
    cells = [cell.strip("'") for cell in row.cells]
    if len(cells) == 1 and cells[0].isalnum():
        return str(cells[0])
    digit = {cell: cell if plain.whole(cell) is None else str(plain.whole(cell)) for cell in set(cells)}
    return _joined(row.line, [digit[cell] for cell in cells])


def _joined(number: int, cells: list[str]) -> str:
    for cell in cells:
        if len(cell) != 1:
            raise InputError(f"line {number}: unknown symbol {quoted(cell)}. A cell is one character.")
    return "".join(cells)


def map_rows(text: str) -> list[Line]:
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


def drawn_rows(text: str, format: str, own: Legend) -> list[Line]:
    rows = [(number, re.sub(r"""\s*["']\s*""", "", line)) for number, line in plain.bracketed_rows(text)]
    rows = rows or list(enumerate(text.split("\n"), 1))
    floor = _rows_of_floor(rows)
    rows = [row for row in rows if row[1].strip("\t,;") or row[0] in floor]

    def is_margin(row: Line) -> bool:
        if row[0] in floor:
            return False
        return not row[1].strip() or (_is_caption(row[1]) and not set(row[1]) <= {*own, " ", "."})

    rows = [row for row in rows if not (row[1].lstrip().startswith(("# ", "//")) and is_margin(row))]
    above = list(itertools.takewhile(is_margin, rows))
    below = list(itertools.takewhile(is_margin, rows[len(above) :][::-1]))
    rows = rows[len(above) : len(rows) - len(below)]
    for number, line in above + below:
        if rows and len(line) == len(rows[0][1]) and line.isupper() and " " not in line:
            raise InputError(f"line {number}: {quoted(line)} could be a row or a title. Begin a title with '# '.")
    plain.leave_out(above + below[::-1])
    rows = _without_size(rows, lambda line: len(line.strip()))
    if any(re.search(r"\S[,;\t]+\S", line) for _, line in rows[:3]):  # a spreadsheet, a cell for each symbol
        rows = [(number, _joined(number, [cell or " " for cell in cells_in(line)])) for number, line in rows]

    # Spaces are margins where the floor is dots, or where walls close the sides.
    stripped = [(number, line.strip(' \t"')) for number, line in rows if line.strip()]
    dotted = format != "pacman" and any("." in line for _, line in rows)
    walled = all(line[:1] == line[-1:] == stripped[0][1][:1] for _, line in stripped) and len(stripped) > 1
    if (dotted or (walled and not floor)) and len({len(line) for _, line in stripped}) == 1:
        rows = stripped
        has_no_hole = all(" " not in line[::2] for _, line in (rows if dotted else (rows[0], rows[-1])))
        if has_no_hole and (dotted or len(rows) > 2) and not any(line[1::2].strip() for _, line in rows):
            rows = [(number, line[::2]) for number, line in rows]  # a space between cells
    _check_one_maze(text, rows)
    return rows


def _rows_of_floor(lines: list[Line]) -> set[int]:
    """Where the floor is spaces or empty cells, a line of nothing else is a row, if it is as wide as the rows."""
    marked = [(number, line) for number, line in lines if line.strip(" \t,;") and not _is_caption(line)]
    if not marked or any("." in line for _, line in marked):
        return set()
    is_sheet = any(re.search(r"\S[,;\t]+\S", line) for _, line in marked[:3])

    def cells(line: str) -> list[str]:
        return [cell or " " for cell in cells_in(line)] if is_sheet else list(line)

    width, sides = len(cells(marked[0][1])), {line.strip(" \t,;")[end] for _, line in marked for end in (0, -1)}
    blank = {number for number, line in lines if not line.strip(" \t,;") and cells(line) == [" "] * width}
    inner = {number for number in blank if marked[0][0] < number < marked[-1][0]}
    if is_sheet and not any(" " in cells(line) for _, line in marked):
        return set()
    return inner if len(sides) == 1 else blank  # Outside the walls, it is a margin.


def _grid(rows: list[Line], legend: Legend) -> Array:
    if not rows:
        raise InputError("There is no maze here.")
    widths = [len(line) for _, line in rows]
    width = Counter(widths).most_common(1)[0][0]
    check_size(len(rows) * width)
    codes = np.full(max(map(ord, legend)) + 2, UNKNOWN, np.uint8)
    codes[list(map(ord, legend))] = list(legend.values())
    grid = np.empty((len(rows), width), np.uint8)
    for index, (number, line) in enumerate(rows):
        row = codes.take(np.frombuffer(line.encode("utf-32-le", "replace"), np.uint32), mode="clip")
        if row.max(initial=0) == UNKNOWN:
            raise InputError(
                f"line {number}: unknown symbol {line[row.argmax()]!r}. Here the symbols are "
                f"{legends.described(legend)}. Name your own, as in {legends.EXAMPLE}, or give --format."
            )
        if row.size != width:
            raise InputError(
                f"line {number}: this row has {counted(row.size, 'cell')}, but line "
                f"{rows[widths.index(width)][0]} has {width}. Make all rows equally long."
            )
        grid[index] = row
    return grid


def _marked(grid: Array, code: int, rows: list[Line], role: str) -> tuple[int, int] | None:
    cells = np.argwhere(grid == code).tolist()
    if len(cells) > 1:
        row, column = cells[1]
        raise InputError(
            f"line {rows[row][0]}: a second {role}, {rows[row][1][column]!r}. "
            "If that means something else, give --symbols."
        )
    return (cells[0][0], cells[0][1]) if cells else None


def _from_json(text: str, format: str, symbols: legends.SymbolsLike) -> Found:
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not valid JSON: {error}.") from None
    starts = ("start", "source", "entrance", "from", "begin", "origin")
    ends = ("end", "goal", "target", "exit", "finish", "destination", "to")
    fields = plain.chosen_keys(parsed, grid=("maze", "grid", "map"), start=starts, end=ends, coins=("coins",))
    for key, value in parsed.items():
        is_unread = key.lower() not in (*starts, *ends, "maze", "grid", "map", "coins", "size", "shape", "dimensions")
        if is_unread and isinstance(value, list | dict) and value and not {"start", "end"} <= fields.keys():
            raise InputError(f"The key {quoted(key)} could hold a cell. Call it 'start' or 'end', or remove it.")
    if not isinstance(grid := fields.pop("grid", None), list | str):
        raise InputError("A JSON object must hold its maze under the key 'maze' or 'grid'.")
    if fields.pop("coins", None):
        raise InputError("The key 'coins' is not read. Mark each coin in the grid, as a 2 or a C.")
    is_drawn = all(isinstance(row, str) for row in grid)
    found = find_maze(
        grid if isinstance(grid, str) else "\n".join(grid) if is_drawn else json.dumps(grid), format, symbols
    )
    return found._replace(**fields, implied=found.implied - set(fields))
