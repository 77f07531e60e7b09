"""Text as rows of cells, in blocks: what empty lines and captions part, or brackets do."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from fewest import text as plain
from fewest.core.errors import InputError
from fewest.core.words import quoted
from fewest.text import tables
from fewest.text.lines import cells_in, lines_in
from fewest.tiles.formats import rows
from fewest.tiles.puzzle import Shape

BLANKS = {"_", "__", "x", "X", "None", "null", "nan", "NaN", "*", ".", "-", "?", "-1"}
_NUMBERS = {str(number): number for number in range(100)} | dict.fromkeys(BLANKS, 0)
_PACKED = re.compile(r"(0[xX])?[0-9a-fA-F_xX]{4,16}|[0-9a-zA-Z_]{17,36}")
_WORD = re.compile(r"[^\W\d_]{2}")
BOARD_KEYS = ("board", "boards", "tiles", "puzzle", "puzzles", "start", "initial", "start_state", "initial_state")
GOAL_KEYS = ("goal", "target", "final", "end", "solved", "goal_state", "target_state")
_OPENING = re.compile(
    r"""^[ \t]*([\w\[\] ]*=\s*)?([\w.]*array\(|tensor\()?[\[({]\s*(?!\d+ [a-z]{4})([-\[({"'\d_\]]|np\.|None|null|$)""",
    re.M,
)
_NUMPY_NOISE = re.compile(
    r"(?:np|numpy)\.\w+\((-?[\d.]+)\)|,\s*(?:dtype=[\w.'\"<]+|shape=\([\d, ]*\))|[\w.]*(?:array|tensor)(?=\()"
)
_TOKEN = re.compile(r"""[\[\](){}\n]|"[^"\n]*"|'[^'\n]*'|[^\s,;\[\](){}]+""")
_SEVERAL_BOARDS = "this has several boards. Give each a line, and write 'goal:' before a goal."
_CLOSER = {"[": "]", "(": ")", "{": "}"}


class Row(NamedTuple):
    line: int
    cells: list[str]  # an empty cell is ''
    whole_board: bool = False  # Its block came from one line with slashes, and is exactly one board.
    typed: str = ""  # the line, for the columns in which its cells stand


Block = list[Row]


class Found(NamedTuple):
    """A board, with the goal if the text gives one."""

    line: int
    shape: Shape
    tiles: tuple[int, ...]
    goal: tuple[int, ...] | None = None


def blocks(text: str, packed: bool = False) -> list[Block]:
    found: list[Block] = [[]]
    titles, captions, indexed_width = set[str](), [], 0
    lines = lines_in(re.sub(r"\A\s*(?:[1-8 ]{3}\n){2}[1-8 ]{3}\n*\Z", _with_space_as_0, text))
    last = max((number for number, line in lines if line.strip()), default=0)
    for number, typed in lines:
        line = typed.strip(" ")
        if len(cells := re.split("[ ,]", line)) > 8 and _NUMBERS.keys() >= set(cells):  # the usual long list
            found[-1].append(Row(number, cells))
            continue
        cells = cells_in(line.replace("/", " "))
        cells = cells[1:] if len(cells) == indexed_width > 0 and cells[0].isdecimal() else cells
        if not any(cells):
            found.append([])
        elif _is_caption(cells):
            # A stray line among the boards may be a mistyped one. A caption repeats, or follows an empty line.
            pattern = re.sub(r"\d+", "", line).strip(" ,;\t")
            is_closing = number == last and bool(re.search(r"[^\W\d_]{4}", line))
            if found[-1] and pattern not in titles and not is_closing:
                raise InputError(f"line {number}: {quoted(line)} is not a row of tiles. A comment starts with #.")
            titles.add(pattern)
            indexed_width = len(cells) if not cells[0] and all(cells[1:]) and len(cells) > 2 else 0  # as R writes it
            captions.append((number, line))
            found.append([])
        elif "/" in line:
            found += [_slashed(number, line), []]
        else:
            found[-1].append(Row(number, _unpacked(number, _unlabelled(number, cells), packed), typed=typed))
    plain.leave_out(captions)
    return [_unpacked_rows(_with_gap(_without_pandas_labels(block))) for block in found if block]


def _with_space_as_0(rows: re.Match[str]) -> str:
    """Rows such as 283, 164 and '7 5'."""
    return rows[0].replace(" ", "0") if rows[0].count(" ") == 1 else rows[0]


def with_blank_as_0(text: str, blank: str) -> str:
    """The user's own symbol for the blank, wherever it is a whole cell."""
    if not blank.strip():
        raise InputError("The blank's symbol is empty. A gap in aligned columns is read without it.")
    cell = re.compile(rf"""(?<![^\s,;/|\[({{"']){re.escape(blank.strip())}(?![^\s,;/|\])}}"'])""")
    packed = re.compile(rf"(?m)^\d*{re.escape(blank.strip())}\d*$" if not blank.strip().isdecimal() else "$^")
    return packed.sub(lambda match: match[0].replace(blank.strip(), "0"), cell.sub("0", text))


def with_top_number_as_0(tiles: list[int]) -> list[int]:
    """On a board of n cells without a 0, n is the blank."""
    return (
        [tile % len(tiles) for tile in tiles]
        if 0 not in tiles and sorted(tiles) == list(range(1, len(tiles) + 1))
        else tiles
    )


def numbers(row: Row, empty_is_blank: bool) -> list[int]:
    """A row's numbers. Empty cells are dropped, unless one may be the blank."""
    try:
        return [_NUMBERS[cell] for cell in row.cells]
    except KeyError:
        return [_number(row, cell) for cell in row.cells if cell or empty_is_blank]


def has_blank(rows: Sequence[Row]) -> bool:
    return any(cell in BLANKS or plain.whole(cell) == 0 for row in rows for cell in row.cells)


def fault(tiles: Sequence[int]) -> str | None:
    """Why these numbers are not a board's tiles; None if they are."""
    size = len(tiles)
    if sorted(tiles) == list(range(size)):
        return None
    faults = [f"tile {tile} appears {count} times" for tile, count in Counter(tiles).items() if count > 1][:2]
    faults += [f"{tile} is not a tile" for tile in tiles if not 0 <= tile < size][:2]
    missing = sorted(set(range(size)).difference(tiles))
    faults += [f"tile {tile} is missing" if tile else "the blank is missing" for tile in missing[:2]]
    return f"{', '.join(faults)}. A board of {size} cells has tiles 1 to {size - 1}, and 0 for the blank."


def _number(row: Row, cell: str) -> int:
    number = 0 if cell in BLANKS or not cell else plain.whole(cell)
    if number is None:
        raise InputError(f"line {row.line}: {quoted(cell)} is not a tile. Tiles are numbers; --blank names the blank.")
    return number


def _with_gap(block: Block) -> Block:
    """In aligned columns without a blank, the one gap is the blank."""
    counts = [len(row.cells) for row in block]
    if (
        not 1 < len(block) <= 10
        or sorted(counts) != [max(counts) - 1] + [max(counts)] * (len(block) - 1)
        or has_blank(block)
    ):
        return block
    short = counts.index(min(counts))
    for edge in (re.Match.end, re.Match.start):
        places = [[edge(cell) for cell in re.finditer(r"\S+", row.typed)] for row in block]
        full = places[short - 1]
        if len(full) == max(counts) and places.count(full) == len(block) - 1 and set(places[short]) < set(full):
            cells = dict(zip(places[short], block[short].cells, strict=False))
            return [
                *block[:short],
                block[short]._replace(cells=[cells.get(at, "0") for at in full]),
                *block[short + 1 :],
            ]
    return block


def _is_packed(cell: str) -> bool:
    return bool(_PACKED.fullmatch(cell)) and len(set(cell)) > len(cell) * 0.7 and not cell.isalpha()


def _is_word(cell: str) -> bool:
    mostly_digits = sum(map(str.isdigit, cell)) > len(cell) / 2
    return bool(_WORD.search(cell)) and cell not in BLANKS and not mostly_digits and not _is_packed(cell)


def _is_caption(cells: list[str]) -> bool:
    """Words with few numbers, such as 'Board 2', or a header such as 'c1,c2,c3'."""
    filled = [cell for cell in cells if cell]
    others = [cell for cell in filled if cell not in _NUMBERS and plain.whole(cell) is None]
    if not others or any(len(cell) >= 9 and _is_packed(cell) for cell in others):
        return False
    tiles = len(filled) - len(others)
    if any(map(_is_word, others)):
        return tiles <= len(others) or (tiles <= 3 and len(others) > 1)
    return tiles == 0 and (len(others) > 1 or not any(map(str.isdigit, others[0])))


def _unlabelled(line: int, cells: list[str]) -> list[str]:
    """Without a name before a whole board or a remark after it, as in 'Board 3: 1 2 ... 0 easy'."""
    words = [i for i, cell in enumerate(cells) if cell not in _NUMBERS and (cell.endswith(":") or _is_word(cell))]
    if not words:
        return cells
    start = max((i + 1 for i in words if i < 4), default=0)
    rest = cells[start : min((i for i in words if i >= 4), default=len(cells))]
    if any(plain.whole(cell) is not None for cell in cells[start + len(rest) :]):
        return cells  # The word stands among the tiles.
    if len(rest) < 9 and not any(len(cell) >= 9 and _is_packed(cell) for cell in rest):
        return cells
    _check_is_no_board(line, " ".join(cells[:start]))
    return rest


def _check_is_no_board(line: int, label: str) -> None:
    """For what stands beside a board, and is about to be left out."""
    cells = re.findall(r"\w+", label)
    has_tiles = {"1", "2", "3"} <= set(cells) and sum(cell in _NUMBERS or cell in BLANKS for cell in cells) >= 4
    if has_tiles or any(map(_is_packed_board, cells)):
        raise InputError(f"line {line}: {_SEVERAL_BOARDS}")


def _is_packed_board(cell: str) -> bool:
    return len(cell) >= 9 and _is_packed(cell) and not _fault_in_packed(cell)


def _slashed(number: int, line: str) -> Block:
    """The board on a line with slashes, which may be one cell of a spreadsheet's row."""
    fields = [a or b for a, b in re.findall(r'"([^"]*)"|([^,;\t]+)', line)]
    boards = [field for field in fields if "/" in field]
    if len(boards) == 1 and all(len(part.split()) > 1 or part.count(",") for part in boards[0].split("/")):
        line = boards[0]
        for field in set(fields) - {line}:
            _check_is_no_board(number, field)
    label, _, line = line.rpartition(":")
    _check_is_no_board(number, label)
    rows = [Row(number, cells_in(part), whole_board=True) for part in line.strip(" \"'").strip("/").split("/")]
    return _unpacked_rows(rows, shortest=2)


def _unpacked(line: int, cells: list[str], packed: bool) -> list[str]:
    """Spell out a board that has a character a tile. It may stand between an index and a length."""
    filled = [cell for cell in cells if cell]
    longest = max(filled, key=len)
    if sum(map(_is_packed_board, filled)) > 1:
        raise InputError(f"line {line}: {_SEVERAL_BOARDS}")
    alone = len(filled) == 1 and (packed or (len(longest) >= 4 and "." not in longest))
    if alone or (len(filled) <= 3 and len(longest) >= 9 and _is_packed(longest)):
        return (
            [longest] if len(longest) in (4, 5) and not packed and _fault_in_packed(longest) else _characters(longest)
        )
    return cells


def _fault_in_packed(cell: str) -> str | None:
    return fault([_NUMBERS.get(character, -1) for character in _characters(cell)])


def _unpacked_rows(block: Block, shortest: int = 3) -> Block:
    """Spell out rows such as 812, 043 and 765."""
    texts = ["".join(row.cells) for row in block]
    one_cell_each = all(sum(map(bool, row.cells)) == 1 for row in block)
    if len(block) > 1 and one_cell_each and {len(text) for text in texts} <= set(range(shortest, 7)):
        return [row._replace(cells=_characters(text)) for row, text in zip(block, texts, strict=True)]
    return block


def _characters(cell: str) -> list[str]:
    if cell[:2] in ("0x", "0X") and len(cell) in (17, 18):
        cell = cell[2:].zfill(16)  # hex() drops a leading zero
    elif cell[:2] in ("0x", "0X") and len(cell) < 17:
        cell = cell[2:]
    is_letter = [c.isascii() and c.isalpha() and (c not in BLANKS or len(cell) > 33) for c in cell]
    return [str(int(c, 36)) if letter else c for c, letter in zip(cell, is_letter, strict=True)]


def _without_pandas_labels(block: Block) -> Block:
    """Drop the numbers of the columns and the rows, as pandas writes or prints them."""
    header, *rest = block
    names = header.cells[1:] if header.cells[:1] == [""] else header.cells
    if (
        rest
        and (len(rest) > 1 or names != header.cells)
        and tables.is_counting(names)
        and tables.is_counting([row.cells[0] for row in rest])
    ):
        return [row._replace(cells=row.cells[1:]) for row in rest] if len(rest[0].cells) == len(names) + 1 else block
    return block


def has_brackets(text: str) -> bool:
    return any(bracket in text for bracket in _CLOSER) and bool(_OPENING.search(text))


def is_json_object(text: str) -> bool:
    return "{" in text and bool(re.search(r"""\{\s*["'][^"'\n]*["']\s*:""", _uncommented(text)))


def json_blocks(text: str) -> tuple[list[Block], list[Block]]:
    """The blocks that hold boards, and those that hold the goal, if the objects name one."""
    objects = _json_objects(_uncommented(text))
    if not all(isinstance(value, dict) for value in objects):
        raise InputError("A JSON list must hold only boards, or only objects.")
    all_keys = {key: key for value in objects for key in value}
    keys = plain.chosen_keys(all_keys, board=BOARD_KEYS, goal=GOAL_KEYS)
    if any(keys.get("board") not in value for value in objects):
        raise InputError(f"A JSON object must hold its board under one of these keys: {', '.join(BOARD_KEYS[:7])}.")
    goals = [value.get(keys.get("goal")) for value in objects]
    if any(goal != goals[0] for goal in goals):
        raise InputError("The boards have different goals. Put each goal's boards in a file of their own.")
    found = [block for value in objects for block in bracketed(json.dumps([value[keys["board"]]]))]
    return found, bracketed(json.dumps([goals[0]])) if goals[0] is not None else []


def _uncommented(text: str) -> str:
    return re.sub(r"""("[^"\n]*")|(#|//).*""", lambda match: match[1] or "", text)


def _json_objects(text: str) -> list[Any]:
    values, rest = [], text.strip()
    try:
        end = 0
        while end < len(rest):  # one value, or one a line
            value, end = json.JSONDecoder().raw_decode(rest, end)
            values += value if isinstance(value, list) else [value]
            end += len(re.match(r"\s*", rest[end : end + 100])[0])  # type: ignore[index]
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not valid JSON: {error}.") from None
    return values


def bracketed(text: str) -> list[Block]:
    """An innermost list is a row, and the rows of one outer list are a block."""
    found: list[Block] = [[]]
    open_brackets: list[tuple[str, int]] = []
    cells: list[str] = []
    line, after_row, in_list = 1, False, False
    for token in _TOKEN.findall(_NUMPY_NOISE.sub(lambda match: match[1] or "", _uncommented(text))):
        if token == "\n":
            line += 1
        elif token in _CLOSER:
            if cells:
                raise InputError(f"line {line}: a list mixes tiles and lists.")
            open_brackets.append((token, line))
            in_list = True
        elif token in _CLOSER.values():
            if not open_brackets or _CLOSER[open_brackets[-1][0]] != token:
                raise InputError(f"line {line}: {token!r} closes nothing.")
            start = open_brackets.pop()[1]
            if cells:
                found[-1].append(Row(start, cells))
            elif after_row:
                found.append([])
            cells, after_row, in_list = [], bool(cells), False
        elif not open_brackets:
            if plain.whole(token) is not None and any(found):
                raise InputError(f"line {line}: {quoted(token)} stands outside the brackets.")
        elif token[0] in "\"'" and len(token) > 5:  # a whole board in a string
            found += [[row._replace(line=line) for row in block] for block in rows.blocks(token[1:-1])]
            found.append([])
        elif not in_list:
            raise InputError(f"line {line}: a list mixes tiles and lists.")
        else:
            cells.append(token.strip("\"' ") or "_")
    if open_brackets:
        raise InputError("line {1}: {0!r} is never closed.".format(*open_brackets[-1]))
    return [block for block in found if block]
