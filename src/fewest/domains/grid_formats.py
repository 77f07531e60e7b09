"""Grids from text: a table of costs, any drawing or table that a maze may be, or a MovingAI map."""

import math
import re
from typing import Any, NamedTuple

import numpy as np

from fewest.compiler.jit import Array
from fewest.core.errors import InputError
from fewest.core.words import counted, quoted
from fewest.mazes import formats, symbols
from fewest.mazes.symbols import COIN, END, START, WALL, Legend, SymbolsLike
from fewest.text import tables
from fewest.text.tables import Misfit, Row, Table


class Found(NamedTuple):
    costs: Array
    marks: dict[str, tuple[int, int]]  # the start and the goal, if it marks them
    water: Array | None = None  # only for a MovingAI map


def find_grid(text: str, own_symbols: SymbolsLike = None) -> Found:
    own = symbols.named(own_symbols)
    if re.match(r"\s*version\s+[\d.]+\s*\n", text):
        raise InputError("This is a MovingAI scenario file. Give it the ending .scen, and put its map beside it.")
    if formats.is_a_map(text):
        cells = np.array([list(line) for _, line in formats.map_rows(text)])
        return Found(np.where(np.isin(cells, list("@OT")), math.inf, 1.0), {}, cells == "W")
    if re.match(r'\s*\{\s*"', text):
        maze = formats.find_maze(text, symbols=own_symbols)
        _check_no_coin(maze.grid == COIN)
        return Found(np.where(maze.grid == WALL, math.inf, 1.0), {"start": maze.start, "goal": maze.end})
    text = text if "\n" in text.strip() else text.replace("/", "\n")
    table = _table(text, own)
    if not table:
        table = Table([Row(number, list(line)) for number, line in formats.drawn_rows(text, "drawn", own)])
    return from_cells(table, own)


def from_values(terrain: Any, own_symbols: SymbolsLike = None) -> Found:
    """From an array or a list of rows. None and a masked entry are walls."""
    try:
        values = np.ma.filled(terrain.astype(float), math.inf) if np.ma.isMaskedArray(terrain) else np.asarray(terrain)
        is_drawn = values.dtype.kind == "U"
        costs = values if is_drawn else np.where(np.equal(values, None), math.inf, values).astype(float)  # type: ignore[call-overload]
    except (TypeError, ValueError):
        costs, is_drawn = np.zeros(0), False
    if costs.ndim != 2 or not costs.size:
        raise InputError("A grid is a drawing, or a table of costs with rows of equal length. For a file, give a Path.")
    if is_drawn or own_symbols or (costs == 0).any():
        return from_cells(tables.table_of(costs), symbols.named(own_symbols))
    return Found(costs, {})


def _table(text: str, own: Legend) -> Table | None:
    """If its cells are numbers that stand apart. In a drawing, `#` begins no comment, and a space is floor."""
    if not re.search(r"\d", text):
        return None
    walls_kept = re.sub(
        r"(?<![^\s,;\[|])#(?=\s*$| *[,;\t\]|]| +[\d#.SGE](\W|$)| +[\d.]+(\s|$))", "inf", text, flags=re.M
    )
    table = tables.table_in(walls_kept, is_data=lambda cell: cell in {*"#.@SGE", *own} or tables.is_numeric(cell))
    rows = table.rows = [Row(row.line, [cell.strip("'") for cell in row.cells[: row.width]]) for row in table.rows]
    is_apart = len(rows) > 0 and 2 * sum(row.width > 1 for row in rows) > len(rows)
    is_drawn = (
        any(re.fullmatch(r"[#@SGE\d.]*[#@SGE][#@SGE\d.]*", cell) and len(cell) > 1 for cell in rows[-1].cells)
        if rows
        else True
    )
    if not is_apart or is_drawn or not any(cell[:1].isdigit() for row in rows for cell in row.cells):
        return None
    table.check_one_block("grids")
    first, width = [table.number(cell, rows[0].line) for cell in rows[0].cells], rows[-1].width
    if len(rows) > 1 and first == list(range(width)) and width > 2 and not own:
        rows.pop(0)  # It numbers the columns: no cell costs 0, and a table of 0 and 1 has no 2.
    elif (
        len(rows) > 2
        and all(map(str.isdecimal, rows[0].cells))
        and first in ([len(rows) - 1, width], [width, len(rows) - 1], [len(rows) - 1])
    ):
        if len(first) == width:
            raise Misfit(rows[0].line, "this could be the size. If it is, remove it. If it is a row, write 2 as 2.0.")
        rows.pop(0)
    return table


def from_cells(table: Table, own: Legend) -> Found:
    """Among costs, 1 is the cheapest ground. But beside 0, which is no cost, it is a wall."""
    if not table.rows:
        raise InputError("There is no grid here.")
    lines = {cell: row.line for row in reversed(table.rows) for cell in row.cells}
    numbers = {cell: table.number(cell, line) for cell, line in lines.items()}
    has_zero = 0 in numbers.values() and set(numbers.values()) <= {0, 1, 2, None}
    if has_zero or own.keys() & {"0", "1"}:
        legend = symbols.legend_for("digits", own)
    else:
        legend = {"@": WALL} | symbols.legend_for("drawn", own, "".join(map(str, lines)))
    roles, costs = dict[Any, int | None](), dict[Any, float]()
    for cell, number in numbers.items():
        role = roles[cell] = legend.get(str(cell) if number is None else f"{number:g}")
        if role is None and number is None:
            reason = f"unknown cell {quoted(str(cell))}. Use a cost, '.' for 1, '#' for a wall, S or G; or --symbols."
            raise Misfit(lines[cell], reason)
        costs[cell] = math.inf if role == WALL else 1.0 if role is not None else number or 0
    _check_no_coin(np.array([role == COIN for role in roles.values()]))
    marks, first = dict[str, tuple[int, int]](), table.rows[0]
    for place, (line, cells) in enumerate(table.rows):
        if len(cells) != len(first.cells):
            reason = f"this row has {counted(len(cells), 'cell')}, but line {first.line} has {len(first.cells)}."
            raise Misfit(line, reason)
        for column, cell in enumerate(cells):
            if roles[cell] in (START, END):
                end = "start" if roles[cell] == START else "goal"
                if marks.setdefault(end, (place, column)) != (place, column):
                    raise Misfit(line, f"a second {end}. A grid has only one.")
    return Found(np.array([[costs[cell] for cell in row.cells] for row in table.rows], float), marks)


def _check_no_coin(coins: Array) -> None:
    if coins.any():
        raise InputError("This has coins, or costs of 0 and 2. A grid has neither: use a maze, or give --symbols.")
