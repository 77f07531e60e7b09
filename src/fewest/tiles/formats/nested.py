"""Boards in brackets: JSON, Python's lists and tuples, Java's braces, and arrays as NumPy prints them."""

import json
import re
from typing import Any

from fewest import text as plain
from fewest.core.errors import InputError
from fewest.core.words import quoted
from fewest.tiles.formats import rows
from fewest.tiles.formats.rows import Block, Row

BOARD_KEYS = ("board", "boards", "tiles", "puzzle", "puzzles", "start", "initial", "start_state", "initial_state")
GOAL_KEYS = ("goal", "target", "final", "end", "solved", "goal_state", "target_state")
_OPENING = re.compile(
    r"""^[ \t]*([\w\[\] ]*=\s*)?([\w.]*array\(|tensor\()?[\[({]\s*([-\[({"'\d_\]]|np\.|None|null|$)""", re.M
)
_NUMPY_NOISE = re.compile(
    r"(?:np|numpy)\.\w+\((-?[\d.]+)\)|,\s*(?:dtype=[\w.'\"<]+|shape=\([\d, ]*\))|[\w.]*(?:array|tensor)(?=\()"
)
_TOKEN = re.compile(r"""[\[\](){}\n]|"[^"\n]*"|'[^'\n]*'|[^\s,;\[\](){}]+""")
_CLOSER = {"[": "]", "(": ")", "{": "}"}


def recognises(text: str) -> bool:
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
