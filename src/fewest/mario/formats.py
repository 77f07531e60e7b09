"""Levels and games from text: the Video Game Level Corpus's grids, and fewest's own format. See docs/formats.md."""

import itertools
import os
import re
from importlib import resources
from typing import Any

from fewest import text as plain
from fewest.core.errors import InputError, check_format, one_of
from fewest.core.words import counted, located
from fewest.mario.level import EMPTY, FORMAT, SOLID, TILES, Game, Level, row_runs
from fewest.text.lines import cells_in

FORMATS = ("auto", "vglc", "fewest")
LEVELS = ("meadow", "caverns", "castle")
"""The names that `named_level` takes."""
GAMES = ("farm",)
"""The names that `named_game` takes."""
# Each setting, with the numbers that follow it.
SETTINGS = {
    "lives": "N",
    "coins-per-life": "N",
    "copies": "N",
    "start": "X,Y",
    "flag": "X",
    "checkpoint": "X,Y",
    "timer": "TICKS",
    "pipe": "X,Y to X,Y",
    "loop": "X rows Y...",
    "door": "X,Y and X,Y",
    "reset": "on|off",
}
PATH_MARK, FRAMEWORK_TILES = "x", "MF!@tTgGkKrRyYUL12CD%|*#"  # The corpus draws a player's path through the air.
Line = tuple[int, str]
StartLike = str | tuple[int, int] | None


def read_level(path: str | os.PathLike[str], *, format: str = "auto", start: StartLike = None) -> Level:
    """Read a level from a file, as `parse_level` reads text.

    Args:
        path: The file.
        format: One of the input formats. 'auto' tells them apart.
        start: (x, y), in place of the level's own.

    Returns:
        The level.
    """
    with located(plain.name_of(path)):
        return parse_level(plain.read(path), format=format, start=start)


def read_game(path: str | os.PathLike[str]) -> Game:
    """Read a game from a file, as `parse_game` reads text.

    Args:
        path: The file.

    Returns:
        The game.
    """
    with located(plain.name_of(path)):
        return parse_game(plain.read(path))


def named_level(name: str) -> Level:
    """One of the levels that come with fewest, which are its own designs.

    Args:
        name: One of LEVELS.

    Returns:
        The level.
    """
    return parse_level(_shipped(one_of("level", name, LEVELS)))


def level_named_or_read(source: str, format: str = "auto", start: StartLike = None) -> Level:
    """As a command line names one. A file outranks a name."""
    if source in LEVELS and not os.path.isfile(source):
        return parse_level(_shipped(source), start=start)
    return read_level(source, format=format, start=start)


def named_game(name: str) -> Game:
    """One of the games that come with fewest.

    Args:
        name: One of GAMES.

    Returns:
        The game.
    """
    return parse_game(_shipped(one_of("game", name, GAMES)))


def parse_level(text: str, *, format: str = "auto", start: StartLike = None) -> Level:
    """Read a level from text.

    Args:
        text: In fewest's own format, or a grid from the Video Game Level Corpus. A corpus level starts at (2, 2), has
            its flag in the last column, and has no timer.
        format: One of the input formats. 'auto' tells them apart.
        start: (x, y), in place of the level's own.

    Returns:
        The level.
    """
    lines, given = _lines(text), _start(start)
    is_own = bool(lines) and lines[0][1].lower().startswith("fewest mario")
    if one_of("level format", format, FORMATS) == "vglc" or (format == "auto" and not is_own):
        return _corpus_level(lines, given)
    stages = parse_game(text).stages
    if len(stages) > 1:
        raise InputError(f"This is a game of {len(stages)} levels. Use mario.read_game, or: fewest mario game")
    return stages[0][0].changed(**given) if given else stages[0][0]


def _start(start: StartLike) -> dict[str, Any]:
    if not isinstance(start, str):
        return {} if start is None else {"start": start}
    settings: dict[str, Any] = {}
    _set(settings, "start", start)
    return settings


def _corpus_level(lines: list[Line], given: dict[str, Any]) -> Level:
    def is_title(line: Line) -> bool:  # A line as long as the rows, without a word, is a row with unknown tiles.
        return _is_title(line[1]) and (
            len(line[1]) != len(lines[-1][1]) or bool(re.search(r"[A-Z][a-z]{2}|\w \w", line[1]))
        )

    titles = list(itertools.takewhile(is_title, lines[:-1]))
    plain.leave_out(titles)
    lines = lines[len(titles) :]
    tiles = {tile for _, line in lines for tile in line}
    if len(foreign := sorted(tiles & set(FRAMEWORK_TILES) - TILES)) > 1:
        raise InputError(f"The tiles {' '.join(foreign)} are the Mario-AI Framework's, which fewest does not model.")
    rows = _rows([(number, line.replace(PATH_MARK, EMPTY) if tiles & SOLID else line) for number, line in lines])
    try:
        return Level(rows, **given)
    except InputError as error:
        if given or not str(error).startswith("The start"):
            raise
        raise InputError(f"{error} The file marks no start, so give one as --start X,Y.") from None


def parse_game(text: str) -> Game:
    """Read a game from text.

    Args:
        text: In fewest's own format, which begins with the line 'fewest mario 1'.

    Returns:
        The game.
    """
    lines = _lines(text)
    header = re.fullmatch(r"fewest mario (\d{1,9})", " ".join(lines[0][1].lower().split())) if lines else None
    if not header:
        raise InputError(f"This format begins with the line 'fewest mario {FORMAT}'.")
    check_format(int(header[1]), FORMAT, "This file")
    shared: dict[str, Any] = {}
    blocks: list[tuple[int, dict[str, Any], list[Line]]] = []
    for number, line in lines[1:]:
        word, rest = (*line.split(maxsplit=1), "")[:2]
        word = word.lower().rstrip(":")
        if word == "level" or (not blocks and word not in ("lives", "coins-per-life")):
            blocks.append((number, {"name": rest} if word == "level" else {}, []))
        if word in SETTINGS:
            with located(f"line {number}"):
                _set(shared if word in ("lives", "coins-per-life") else blocks[-1][1], word, rest)
        elif word != "level" and word.isalpha() and _is_title(line):
            with located(f"line {number}"):
                one_of("setting", word, ["level", *SETTINGS])
        elif word != "level":
            blocks[-1][2].append((number, line))

    stages = []
    for number, settings, rows in blocks:
        tiles, copies = _rows(rows), settings.pop("copies", 1)
        with located(f"the level at line {number}"):
            stages.append((Level(tiles, **settings), copies))
    return Game(stages, **shared)


def _shipped(name: str) -> str:
    return (resources.files(__package__) / "levels" / f"{name}.txt").read_text()


def _lines(text: str) -> list[Line]:
    if not isinstance(text, str):
        raise InputError(f"Expected text, not {type(text).__name__}. For a list of rows, use mario.Level(rows).")
    text, lines = plain.tidy(text), []
    if re.match(r"\s*(array\()?\[[\s\[]*[\"']", text):  # a list of rows, or of lists of tiles, from Python or JSON
        rows = re.findall(r"\[((?:[\s,]*[\"'].[\"'])+)[\s,]*\]", text) or re.findall(
            r"[\"']([^\"'\n]*)[\"']", text.partition("dtype")[0]
        )
        if not text.rstrip().endswith(("]", ")")):
            raise InputError("The brackets do not match. Is the text cut short?")
        text = "\n".join(re.sub(r"[\s,\"']", "", row) for row in rows)
    for number, line in enumerate(text.split("\n"), 1):
        content = re.sub(r"^\s*\"?#.*|\s#.*", "", line).strip(' \t,;"')
        lines += [(number, content)] if content and not content.startswith("sep=") else []
    return lines


def _is_title(line: str) -> bool:
    """Words, where even a row with a wrong tile is mostly tiles."""
    return 2 * sum(symbol in TILES for symbol in line) < len(re.sub(r"[\s,;\"]|\{\d+\}", "", line))


def _rows(lines: list[Line]) -> list[str]:
    if not lines:
        raise InputError("There is no level here.")
    rows: list[str] = []
    for number, line in lines:
        if re.search(r"[\s,;\"]", line):  # a spreadsheet, with a cell for each tile
            cells = cells_in(line)
            if any(len(cell) != 1 for cell in cells):
                raise InputError(f"line {number}: a row has no gaps, or else one tile in each cell. Write - for air.")
            line = "".join(cells)
        with located(f"line {number}"):
            width = sum(count for _, count in row_runs(line))
            if rows and width != (first := sum(count for _, count in row_runs(rows[0]))):
                raise InputError(f"this row has {counted(width, 'tile')}, but line {lines[0][0]} has {first:,}.")
        rows.append(line)
    return rows


def _set(settings: dict[str, Any], word: str, rest: str) -> None:
    words = [part for part in re.split(r"[\s,()]+", rest.lower()) if part not in ("", "to", "->", "and", "rows")]
    numbers = [int(part) for part in words if re.fullmatch(r"[0-9]{1,30}", part)]
    wanted = {"loop": max(len(words), 1), "reset": 0}.get(word, len(re.findall(r"[A-Z]+", SETTINGS[word])))
    if len(numbers) != wanted or (words not in (["on"], ["off"]) if word == "reset" else len(words) != wanted):
        raise InputError(f"write this as: {word} {SETTINGS[word]}")
    if word == "door":
        settings.setdefault("doors", []).append((tuple(numbers[:2]), tuple(numbers[2:])))
        return
    key: Any = {"reset": "resets", "coins-per-life": "coins_per_life"}.get(word, word)
    value: Any = words == ["on"] if word == "reset" else numbers[0] if wanted == 1 else tuple(numbers)
    if word == "pipe":
        settings, key, value = settings.setdefault("pipes", {}), tuple(numbers[:2]), tuple(numbers[2:])
    elif word == "loop":
        settings, key, value = settings.setdefault("loops", {}), numbers[0], numbers[1:]
    if key in settings:
        raise InputError(f"this {word} is given twice.")
    settings[key] = value
