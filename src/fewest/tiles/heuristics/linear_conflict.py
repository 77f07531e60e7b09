"""Manhattan distance with linear conflicts (Hansson, Mayer and Yung, 1992).

Tiles in their home row cannot pass each other there. All but a longest increasing subsequence must step out
of the row and back: 2 moves each that Manhattan distance does not count. Columns are alike.
Charging 2 for each reversed pair instead would overestimate: one tile that steps out clears many pairs.

A *line* is a row or a column. Rows come first.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fewest.compiler.jit import Array, frozen, helper
from fewest.runtime.jobs import Job
from fewest.tiles.heuristics import short_lines, tile_costs
from fewest.tiles.heuristics.base import Code, Evaluator, Heuristic, InPython, measured_bytes
from fewest.tiles.puzzle import Puzzle


class Lines(NamedTuple):
    distance: Array  # [tile, cell]
    row: Array  # [cell] as a line
    column: Array  # [cell] as a line
    cells: Array  # [line, place]
    length: Array  # [line]
    home_bit: Array  # [line, tile] 1 << the tile's goal place in this line; 0 if it belongs elsewhere


@helper
def must_leave(lines: Lines, tiles: Array, line: int, cell: int, tile: int) -> int:
    """How many tiles must step out of this line, if `tile` were on `cell`.

    Patience sorting on a bit mask: a tile either extends the subsequence, or replaces the next greater one.
    """
    tops, leaving = 0, 0
    for place in range(lines.length[line]):
        here = lines.cells[line, place]
        bit = lines.home_bit[line, tile if here == cell else tiles[here]]
        greater = tops & -bit
        tops ^= greater & -greater | bit
        leaving += greater != 0
    return leaving


@helper
def start(lines: Lines, tiles: Array, memo: Array) -> int:
    total = tile_costs.start(lines.distance, tiles, memo)
    for line in range(lines.length.size):
        total += 2 * must_leave(lines, tiles, line, 0, tiles[0])
    memo[0] = total
    return total


@helper
def step(lines: Lines, tiles: Array, old: Array, new: Array, tile: int, source: int, target: int) -> int:
    total = tile_costs.step(lines.distance, tiles, old, new, tile, source, target)
    # Along a line, the order stays. Across lines, only the tile's home line can change.
    sideways = lines.row[source] == lines.row[target]
    left = lines.column[source] if sideways else lines.row[source]
    entered = lines.column[target] if sideways else lines.row[target]
    if lines.home_bit[left, tile] | lines.home_bit[entered, tile]:
        line, cell, sign = (left, source, -2) if lines.home_bit[left, tile] else (entered, target, 2)
        total += sign * (must_leave(lines, tiles, line, cell, tile) - must_leave(lines, tiles, line, cell, 0))
    new[0] = total
    return total


CODE = Code("linear-conflict", 1, start, step)


@dataclass(frozen=True, repr=False)
class LinearConflict(Heuristic):
    name = "linear-conflict"

    def steps_without_tiles(self, puzzle: Puzzle) -> bool:
        return max(puzzle.shape) <= short_lines.MAX_SIDE

    def table_bytes(self, puzzle: Puzzle) -> int:
        return measured_bytes(self, puzzle)

    def prepare(self, puzzle: Puzzle, job: Job) -> Evaluator:
        if self.steps_without_tiles(puzzle):
            return short_lines.prepare(puzzle, tile_costs.Manhattan().table(puzzle))
        return Evaluator(CODE, _lines_of(puzzle))

    def in_python(self, puzzle: Puzzle) -> InPython:
        lines, memo = Lines(*(table.astype(np.int64) for table in _lines_of(puzzle))), np.zeros(1, np.int64)
        return lambda tiles: int(start(lines, tiles, memo))


def _lines_of(puzzle: Puzzle) -> Lines:
    grid = np.arange(puzzle.size, dtype=np.uint8).reshape(puzzle.shape)
    lines = [*grid, *grid.T]
    cells = np.zeros((len(lines), max(puzzle.shape)), np.uint8)
    home_bit = np.zeros((len(lines), puzzle.size), np.int16)
    for number, line in enumerate(lines):
        cells[number, : line.size] = line
        home_bit[number, np.take(puzzle.goal, line)] = 1 << np.arange(line.size)
    home_bit[:, 0] = 0
    row, column = np.divmod(grid.ravel(), puzzle.columns)
    length = np.array([line.size for line in lines], np.uint8)
    distance = tile_costs.Manhattan().table(puzzle)
    return Lines(distance, *map(frozen, (row, column + puzzle.rows, cells, length, home_bit)))
