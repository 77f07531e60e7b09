"""Expanding a batch under a heuristic's own `step` (see heuristics/base.py), on boards of up to 16 cells.

A node's body is the board, 4 bits a cell, and then the heuristic's memo. There is one view. Its f is the greatest
along the path, as an inconsistent heuristic's may fall.
"""

import functools
from typing import Any, NamedTuple

import numpy as np

from fewest.compiler.intrinsics import at, copy_block, i64, scratch, u64
from fewest.compiler.jit import Array, helper
from fewest.tiles.heuristics.base import Code
from fewest.tiles.heuristics.stages import joined
from fewest.tiles.ida.batched.node import (
    BATCH,
    HEADER,
    MAX_CHILDREN,
    PATH,
    Expander,
    Moves,
    blank_of,
    depth_of,
    f_of,
    move_of,
    parent_of,
    record_move,
)
from fewest.tiles.puzzle import Puzzle, find_blank

MAX_CELLS = 16


class Tables(NamedTuple):
    heuristic: Any
    goal: Array
    odd_cells: int  # the mask of the blank's cells from which every solution is odd


def tables_for(puzzle: Puzzle, heuristic_tables: Any) -> Tables:
    odd_cells = sum(puzzle.distance(cell, puzzle.home[0]) % 2 << cell for cell in range(puzzle.size))
    return Tables(heuristic_tables, puzzle.goal_array, odd_cells)


@helper
def packed(tiles: Array) -> int:
    board = 0
    for cell in range(tiles.size):
        board |= i64(tiles[cell]) << 4 * cell
    return board


@functools.cache
def expander(code: Code, path_words: int) -> Expander:
    name, memo_size, start = code.name, code.memo_size, code.start
    _, notes_size, ask, finish = joined(code.in_stages)
    all_notes = 1 + MAX_CHILDREN * notes_size
    board = PATH + path_words
    memo, words = board + 1, board + 1 + memo_size

    @helper
    def make_root(tables: Tables, tiles: Array, root: Array) -> int:
        estimate = start(tables.heuristic, tiles, at(root, memo))
        root[board] = packed(tiles)
        root[HEADER] += estimate + (estimate + (tables.odd_cells >> find_blank(tiles)) & 1)
        return estimate

    @helper
    def move_to(moves: Moves, parents: Any, child: int) -> tuple[Any, int, int, int]:
        """A child's parent, the tile that slides, its cell, and the blank's."""
        parent = at(parents, parent_of(child) * words)
        blank = blank_of(parent[HEADER])
        cell = i64(at(moves.rules.neighbour, 4 * blank)[move_of(child)])
        return parent, u64(parent[board] >> 4 * cell & 0xF), u64(cell), u64(blank)

    @helper
    def expand(
        tables: Tables, moves: Moves, run: Any, parents: Any, count: int, children: Any, alive: int, nodes: Any
    ) -> int:
        notes, bound = scratch(all_notes, np.int64), run.bound
        for i in range(alive):
            parent, tile, cell, blank = move_to(moves, parents, children[i])
            ask(0, tables.heuristic, at(parent, memo), at(notes, i * notes_size), (tile, cell, blank))
        made = 0
        for i in range(alive):
            parent, tile, cell, blank = move_to(moves, parents, children[i])
            header, node = parent[HEADER], at(nodes, made * words)
            copy_block(parent, 0, node, 0, memo)
            node[board] = parent[board] + (i64(tile) << 4 * i64(blank)) - (i64(tile) << 4 * i64(cell))
            old, new, own_notes = at(parent, memo), at(node, memo), at(notes, i * notes_size)
            h = finish(0, tables.heuristic, tables.goal, old, new, own_notes, (tile, cell, blank))
            f = max(depth_of(header) + 1 + h, f_of(header, 0))
            record_move(moves, parent, move_of(children[i]), f - f_of(header, 0), node)
            made += f <= bound  # Write always, and step on only past a survivor.
        return made

    @helper
    def is_goal(tables: Tables, node: Any) -> bool:
        return bool(node[board] == packed(tables.goal))

    return Expander(name, path_words, words, BATCH, make_root, expand, is_goal)
