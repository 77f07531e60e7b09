"""Levels and games. A cell is (x, y): x counts columns from the left, and y rows from the top, both from 0.

Rows are kept as runs of equal tiles, so a level may be far too long to expand.
"""

import bisect
import dataclasses
import functools
import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fewest.core import picture
from fewest.core.errors import InputError, TooLargeError, whole_number
from fewest.core.picture import Picture, Raster
from fewest.core.words import counted, located, quoted

Cell = tuple[int, int]
Runs = tuple[tuple[str, int], ...]

EMPTY, COIN, WALKER, BRICK, MOUTH = "-", "o", "E", "K", "P"
SOLID = frozenset("XS?Q<>[]Bb" + BRICK + MOUTH)  # The first ten are the Video Game Level Corpus's.
TILES = SOLID | {EMPTY, COIN, WALKER}
SCREEN, LOOP_BACK = 16, 64  # columns
MAX_HEIGHT, MAX_NUMBER = 64, 1 << 62
MAX_EXPANDED_WIDTH, MAX_EXPANDED_CELLS = 1 << 22, 50_000_000
MOST_CELLS_IN_HTML = 6000
_COLOURS = {COIN: (240, 192, 64), WALKER: (204, 121, 167), MOUTH: (0, 158, 115), BRICK: (140, 97, 60)}
_SHUT = 136, 34, 85
FORMAT = 1
LONG_RUN = 12  # is written with a count
_RUN = re.compile(r"([^{])(?:\{(\d{1,30})\}|(\1*)(?!\{))")


@dataclass(frozen=True, init=False, repr=False)
class Level:
    """An immutable level. Cells are (x, y), with y downward.

    Args:
        rows: Text for each row, in which `o{300}` is a run of 300 coins.
        start: Mario's cell.
        flag: The column that wins; by default the last.
        checkpoint: Where Mario starts again, once he has been in its column or past it.
        timer: The ticks that an attempt may take.
        pipes: From each solid mouth to a free cell.
        loops: For a column, the rows in which Mario may pass. Any other sends him four screens back.
        doors: Pairs of free cells, each above a brick K. A Spiny sits in the first until its brick is bumped.
        resets: Whether a door goes back to that when it leaves the screen.
        name: For results and pictures.
    """

    runs: tuple[Runs, ...]
    start: Cell
    flag: int
    checkpoint: Cell | None
    timer: int | None
    pipes: Mapping[Cell, Cell] = dataclasses.field(hash=False)
    loops: Mapping[int, frozenset[int]] = dataclasses.field(hash=False)
    doors: tuple[tuple[Cell, Cell], ...]
    resets: bool
    name: str

    def __init__(
        self,
        rows: Sequence[str],
        *,
        start: Cell = (2, 2),
        flag: int | None = None,
        checkpoint: Cell | None = None,
        timer: int | None = None,
        pipes: Mapping[Cell, Cell] | None = None,
        loops: Mapping[int, Iterable[int]] | None = None,
        doors: Iterable[tuple[Cell, Cell]] = (),
        resets: bool = True,
        name: str = "",
    ) -> None:
        fields = vars(self)  # The class is frozen.
        fields.update(runs=_runs_of(rows), resets=bool(resets), name=str(name))
        fields["flag"] = self.width - 1 if flag is None else self._column(flag, "The flag")
        fields["start"] = self._standing_place(start, "The start")
        fields["checkpoint"] = None if checkpoint is None else self._standing_place(checkpoint, "The checkpoint")
        fields["timer"] = None if timer is None else within_range("The timer", timer, 1)
        fields["pipes"] = dict(itertools.starmap(self._pipe, (pipes or {}).items()))
        fields["loops"] = dict(itertools.starmap(self._loop, (loops or {}).items()))
        fields["doors"] = tuple((self._chamber(closed), self._chamber(opened)) for closed, opened in doors)
        if len({cell for door in self.doors for cell in door}) < 2 * len(self.doors):
            raise InputError("A cell belongs to two doors, or to one twice.")

    @functools.cached_property
    def width(self) -> int:
        return self._ends[0][-1]

    @functools.cached_property
    def height(self) -> int:
        return len(self.runs)

    @functools.cached_property
    def rows(self) -> tuple[str, ...]:
        """With every run written out."""
        if self.width > MAX_EXPANDED_WIDTH or self.width * self.height > MAX_EXPANDED_CELLS:
            raise TooLargeError(
                f"The level is {self.width:,} columns long, which is too long to expand. "
                f"The limits are {MAX_EXPANDED_WIDTH:,} columns and {MAX_EXPANDED_CELLS:,} cells."
            )
        return tuple("".join(tile * count for tile, count in row) for row in self.runs)

    @functools.cached_property
    def has_walkers(self) -> bool:
        return self.count(WALKER) > 0

    @functools.cached_property
    def chambers(self) -> dict[Cell, tuple[int, bool]]:
        """For each cell of a door: the door, and whether it is open when the Spiny is there."""
        return {cell: (door, bool(side)) for door, cells in enumerate(self.doors) for side, cell in enumerate(cells)}

    def count(self, tile: str) -> int:
        return sum(count for row in self.runs for symbol, count in row if symbol == tile)

    def tile(self, x: int, y: int) -> str:
        """Without expanding the level."""
        return self.runs[y][bisect.bisect_right(self._ends[y], x)][0]

    def changed(self, *, without: str = "", **fields: Any) -> "Level":
        """A copy with other settings, or without some kinds of tile: 'E' takes out the walkers."""
        rows = [encoded((EMPTY if tile in without else tile, count) for tile, count in row) for row in self.runs]
        settings = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)[1:]}
        return Level(rows, **settings | fields)

    def __str__(self) -> str:
        """In fewest's own format."""
        return str(Game([self]))

    def __repr__(self) -> str:
        things = [counted(self.count(WALKER), "walker"), counted(self.count(COIN), "coin")]
        things += [counted(len(some), noun) for noun, some in (("pipe", self.pipes), ("door", self.doors)) if some]
        title = f"Level {self.name!r}" if self.name else "Level"
        return f"<{title}, {self.width:,} columns: {', '.join(things)}>"

    def picture(self, points: Sequence[tuple[float, float]]) -> Picture:
        """With a way through these points."""
        tiles = np.array([list(row) for row in self.rows])
        colours = np.full((*tiles.shape, 3), (238, 245, 251), np.uint8)
        for tile, colour in (dict.fromkeys(SOLID, (111, 111, 111)) | _COLOURS).items():
            colours[tiles == tile] = colour
        for (x, y), (_, is_open) in self.chambers.items():
            if is_open is False:
                colours[y, x] = _SHUT
        way = picture.route(points, (self.flag + 0.5, points[-1][1]), 1) if points else []
        return Picture(self.width, self.height, [Raster(colours), *way])

    def _repr_html_(self, path: Sequence[tuple[int, int]] = ()) -> str | None:
        if self.width * self.height > MOST_CELLS_IN_HTML:
            return None
        shown = self.picture([(x + 0.5, y + 0.5) for x, y in path or [self.start]])
        image = shown.as_html("A level", scale=8)
        return f'<div style="overflow-x:auto"><div style="width:{8 * self.width}px">{image}</div></div>'

    @functools.cached_property
    def _ends(self) -> list[list[int]]:
        return [list(itertools.accumulate(count for _, count in row)) for row in self.runs]

    def _column(self, x: object, what: str) -> int:
        if (column := whole_number(f"{what}'s column", x)) >= self.width:
            raise InputError(f"{what} is in column {column}, but the level has {self.width}. Count from 0.")
        return column

    def _cell(self, cell: object, what: str) -> Cell:
        if not isinstance(cell, tuple | list) or len(cell) != 2:
            raise InputError(f"{what} must be a cell (x, y), not {cell!r}.")
        x, y = self._column(cell[0], what), whole_number(f"{what}'s row", cell[1])
        if y >= self.height:
            raise InputError(f"{what} is in row {y}, but the level has {self.height}. Count from 0.")
        return x, y

    def _free_cell(self, cell: object, what: str) -> Cell:
        if self.tile(*(checked := self._cell(cell, what))) in SOLID:
            raise InputError(f"{what} {checked} is inside a wall.")
        return checked

    def _standing_place(self, cell: object, what: str) -> Cell:
        if (checked := self._free_cell(cell, what))[0] == self.flag:
            raise InputError(f"{what} {checked} is in the flag's column.")
        return checked

    def _pipe(self, mouth: object, target: object) -> tuple[Cell, Cell]:
        if self.tile(*(checked := self._cell(mouth, "A pipe's mouth"))) not in SOLID:
            raise InputError(f"The pipe's mouth {checked} must be a solid tile, such as P, for Mario to stand on.")
        return checked, self._free_cell(target, f"The pipe at {checked} leads nowhere: its target")

    def _loop(self, x: object, rows: Iterable[int]) -> tuple[int, frozenset[int]]:
        if (column := self._column(x, "A loop")) < LOOP_BACK:
            raise InputError(f"The loop in column {column} has no room to send Mario {LOOP_BACK} columns back.")
        allowed = frozenset(self._cell((column, y), "A loop's way through")[1] for y in rows)
        for y in set(range(self.height)) - allowed:
            if self.tile(column, y) not in SOLID:
                self._free_cell((column - LOOP_BACK, y), f"The loop in column {column} leads nowhere: its target")
        return column, allowed

    def _chamber(self, cell: object) -> Cell:
        x, y = self._free_cell(cell, "A door's cell")
        if y + 1 == self.height or self.tile(x, y + 1) != BRICK:
            raise InputError(f"The door's cell {x, y} needs a brick {BRICK} beneath it.")
        return x, y


@dataclass(frozen=True, init=False, repr=False)
class Game:
    """Levels that are played in order.

    Args:
        levels: Each is a Level, or (level, copies).
        lives: How many Mario has at the start.
        coins_per_life: How many coins earn another.
    """

    stages: tuple[tuple[Level, int], ...]
    lives: int
    coins_per_life: int

    def __init__(
        self, levels: Iterable[Level | tuple[Level, int]], *, lives: int = 3, coins_per_life: int = 100
    ) -> None:
        stages = [stage if isinstance(stage, tuple) else (stage, 1) for stage in levels]
        if not stages or not all(len(stage) == 2 and isinstance(stage[0], Level) for stage in stages):
            raise InputError("A game is a list of levels, each perhaps as (level, copies).")
        vars(self).update(
            stages=tuple((level, within_range("The number of copies", copies, 1)) for level, copies in stages),
            lives=within_range("The number of lives", lives, 1),
            coins_per_life=within_range("The coins for a life", coins_per_life, 1),
        )

    @property
    def cells(self) -> int:
        """With every run and every copy written out."""
        return sum(level.width * level.height * copies for level, copies in self.stages)

    def __str__(self) -> str:
        """In fewest's own format, which formats.py reads."""
        return _written(self)

    def __repr__(self) -> str:
        lives = f"{self.lives} {'life' if self.lives == 1 else 'lives'}"
        return f"<Game of {counted(sum(copies for _, copies in self.stages), 'level')}, {lives}>"


def within_range(what: str, value: object, least: int) -> int:
    if (number := whole_number(what, value, least)) >= MAX_NUMBER:
        raise TooLargeError(f"{what} would overflow: it must be below 2^62.")
    return number


def encoded(runs: Iterable[tuple[str, int]], least_run: int = 1) -> str:
    return "".join(f"{tile}{{{count}}}" if count > least_run else tile * count for tile, count in runs)


def _written(game: Game) -> str:
    def cell(place: tuple[int, int]) -> str:
        return "{},{}".format(*place)

    lines = [f"fewest mario {FORMAT}"]
    if (game.lives, game.coins_per_life) != (3, 100):
        lines += [f"lives {game.lives}", f"coins-per-life {game.coins_per_life}"]
    for level, copies in game.stages:
        lines += [
            "",
            " ".join(["level", *level.name.replace("#", "").split()]),
            *([f"copies {copies}"] if copies > 1 else []),
        ]
        lines += [f"start {cell(level.start)}", f"flag {level.flag}"]
        lines += [f"checkpoint {cell(level.checkpoint)}"] if level.checkpoint else []
        if level.timer is not None:
            lines.append(f"timer {level.timer}")
        if not level.resets:
            lines.append("reset off")
        lines += [f"pipe {cell(mouth)} to {cell(target)}" for mouth, target in level.pipes.items()]
        lines += [" ".join(map(str, ["loop", x, "rows", *sorted(rows)])) for x, rows in level.loops.items()]
        lines += [f"door {cell(closed)} and {cell(opened)}" for closed, opened in level.doors]
        lines += [encoded(row, LONG_RUN if level.width > 400 else 400) for row in level.runs]
    return "\n".join(lines) + "\n"


def row_runs(row: str) -> Runs:
    """Neighbouring runs of one tile are joined."""
    runs: list[tuple[str, int]] = []
    position = 0
    while position < len(row):
        match = _RUN.match(row, position)
        if not match or match[1] not in TILES:
            raise InputError(
                f"unknown tile {quoted(row[position : position + (1 if match else 12)])} in column {position}. "
                f"The tiles are {' '.join(sorted(TILES))}, and a count may follow one, as in o{{300}}."
            )
        tile, count, position = match[1], int(match[2]) if match[2] else 1 + len(match[3]), match.end()
        if runs and runs[-1][0] == tile:
            count += runs.pop()[1]
        if count > 0:
            runs.append((tile, count))
    return tuple(runs)


def _runs_of(rows: Sequence[str]) -> tuple[Runs, ...]:
    if isinstance(rows, str) or not isinstance(rows, Sequence) or not all(isinstance(row, str) for row in rows):
        raise InputError("A level's rows are a list of text. For a whole file's text, use mario.parse_level.")
    if not 1 <= len(rows) <= MAX_HEIGHT:
        raise InputError(f"A level has 1 to {MAX_HEIGHT} rows, not {len(rows)}.")
    runs, widths = [], []
    for y, row in enumerate(rows):
        with located(f"row {y}"):
            runs.append(row_runs(row))
            widths.append(within_range("The length of a row", sum(count for _, count in runs[-1]), 2))
            if widths[-1] != widths[0]:
                raise InputError(
                    f"it has {counted(widths[-1], 'tile')}, but row 0 has {widths[0]:,}. Make all rows equally long."
                )
    return tuple(runs)
