"""Linear conflict by table lookup, where no line is longer than 4. linear_conflict.py explains the heuristic.

A line's *code* has 3 bits for each place: 0, or if the tile there belongs in this line, 1 + its goal place. The memo
holds the estimate, then the codes of all the rows in one word, and of all the columns in another. A tile shows only
in the codes of its home row and home column, so a move changes at most those two.
"""

import functools
import itertools
from typing import NamedTuple

import numpy as np

from fewest.compiler.intrinsics import i64, u64
from fewest.compiler.jit import Array, frozen, helper
from fewest.tiles.heuristics import tile_costs
from fewest.tiles.heuristics.base import Code, Evaluator
from fewest.tiles.puzzle import Puzzle

MAX_SIDE = 4
CODE_BITS = 3 * MAX_SIDE
CODE_MASK = (1 << CODE_BITS) - 1


class Lines(NamedTuple):
    distance: Array  # [tile, cell]
    mark: Array  # [tile, cell, axis] what the tile adds to the axis's word
    home_shift: Array  # [tile, axis] where its home line's code stands in the word
    extra_moves: Array  # [code]


@helper
def start(lines: Lines, tiles: Array, memo: Array) -> int:
    total = tile_costs.start(lines.distance, tiles, memo)
    for axis in range(2):
        codes = 0
        for cell in range(tiles.size):
            codes += lines.mark[tiles[cell], cell, axis]
        memo[1 + axis] = codes
        for line in range(MAX_SIDE):
            total += lines.extra_moves[codes >> CODE_BITS * line & CODE_MASK]
    memo[0] = total
    return total


@helper
def step(lines: Lines, tiles: Array, old: Array, new: Array, tile: int, source: int, target: int) -> int:
    total = tile_costs.step(lines.distance, tiles, old, new, tile, source, target)
    for axis in range(2):
        before, shift = old[1 + axis], lines.home_shift[tile, axis]
        new[1 + axis] = after = before - lines.mark[tile, source, axis] + lines.mark[tile, target, axis]
        total += i64(lines.extra_moves[u64(after >> shift & CODE_MASK)])
        total -= i64(lines.extra_moves[u64(before >> shift & CODE_MASK)])
    new[0] = total
    return total


CODE = Code("short-lines", 3, start, step)


def prepare(puzzle: Puzzle, distance: Array) -> Evaluator:
    line = np.array(np.divmod(np.arange(puzzle.size), puzzle.columns)).T  # [cell, axis]
    place, home = line[:, ::-1], list(puzzle.home)
    is_home_line = line[home, None] == line
    mark = is_home_line * (1 + place[home, None]) << CODE_BITS * line + 3 * place
    mark[0] = 0
    tables = (np.ascontiguousarray(mark), np.ascontiguousarray(CODE_BITS * line[home]), _extra_moves())
    return Evaluator(CODE, Lines(distance, *map(frozen, tables)))


@functools.cache
def _extra_moves() -> Array:
    table = np.zeros(1 << CODE_BITS, np.uint8)
    for marks in itertools.product(range(MAX_SIDE + 1), repeat=MAX_SIDE):
        goals, longest = [mark for mark in marks if mark], list[int]()  # increasing subsequences, by their last tile
        for goal in goals:
            longest.append(
                1 + max((n for n, earlier in zip(longest, goals, strict=False) if earlier < goal), default=0)
            )
        table[sum(mark << 3 * place for place, mark in enumerate(marks))] = 2 * (len(goals) - max(longest, default=0))
    return table
