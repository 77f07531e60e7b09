"""Expanding a batch under blank-aware pattern databases. A node's body is a word for each group in each view.

A table read misses the cache. So each view of the board goes through three short loops, and the misses overlap:

    slide     every parent's word after each of the four moves: plain arithmetic, which the compiler puts on vectors
    locate    each child's entry in its table; ask memory for it, and go on without waiting
    judge     read them, and drop the children whose f passes the bound

A view sees only the children that the views before it let through. patterns/ranking.py explains words and rows.
"""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fewest.compiler.intrinsics import at, copy_block, i64, no_vectors, popcount, prefetch, scratch, u32
from fewest.compiler.jit import Array, frozen, helper
from fewest.tiles.ida.batched.node import (
    BATCH,
    HEADER,
    MAX_CHILDREN,
    PATH,
    Expander,
    Moves,
    depth_of,
    f_of,
    greatest_f,
    move_of,
    parent_of,
    record_move,
)
from fewest.tiles.patterns.lookup import Lookup, blank_aware_value, read_word, rises, with_value
from fewest.tiles.patterns.ranking import (
    ORDER_SHIFT,
    SMALL_BOARD,
    VALUE_SHIFT,
    order_rank,
    row_of_set,
    set_number,
    slid_order,
    small_row_number,
)
from fewest.tiles.puzzle import MOVES, OFF_BOARD, Puzzle, find_blank

LANES = 16  # Vector loops run over whole vectors. Nothing reads the lanes past the end of the batch.
VALUE_ONE = 1 << VALUE_SHIFT - ORDER_SHIFT  # in the upper half of a word

# What `slide` finds for each child, as the columns of one block. They are of the group whose tile moved.
COLUMN = MAX_CHILDREN + LANES  # The gap keeps the columns off each other's places in the cache.
CELLS, UPPER_HALF, GROUP, BLANK, FLAGS = range(0, 5 * COLUMN, COLUMN)
BLOCK = 5 * COLUMN
# The two flags. `slide` sets RISES as if the entry's bit were 0, and `judge` flips it if that bit is 1.
RISES, HAS_ROOM = 1, 2  # The value goes up, and so f does by 2. The parent's f is below the bound.


class Tables(NamedTuple):
    lookups: tuple[Lookup, ...]  # one for each partition
    offset: Array  # [reflection, move] the change in the blank's cell


def tables_for(puzzle: Puzzle, lookups: Sequence[Lookup]) -> Tables:
    cells = [int(np.argmax(puzzle.neighbours[:, move] != OFF_BOARD)) for move in range(len(MOVES))]
    cell_of = lookups[0].cell_of.astype(np.int64)
    offset = cell_of[:, puzzle.neighbours[cells, range(len(MOVES))]] - cell_of[:, cells]
    return Tables(tuple(lookups), frozen(np.ascontiguousarray(offset)))


@helper
def locate(lookup: Lookup, slid: Any, children: Any, alive: int, addresses: Any) -> None:
    """Find each child's address in the tables, counted in bits, and ask memory for it."""
    ranking, entries, starts, row_bytes = lookup.ranking, at(lookup.entries, 0), lookup.start, lookup.row_bytes
    is_small = ranking.size <= SMALL_BOARD
    for i in range(0 if is_small else alive):  # On a large board, even the table of rows misses the cache.
        child = at(slid, children[i])
        addresses[i] = set_number(ranking, lookup.members[child[GROUP]], child[CELLS])
        prefetch(ranking.sets, 2 * addresses[i])
    for i in range(alive):
        child = at(slid, children[i])
        if is_small:
            row = small_row_number(ranking, child[CELLS], child[BLANK])
        else:
            row = row_of_set(ranking, addresses[i], child[BLANK])
        addresses[i] = 8 * (starts[child[GROUP]] + row * row_bytes[child[GROUP]]) + order_rank(child[UPPER_HALF])
        prefetch(entries, addresses[i] >> 3)


@helper
def judge(entries: Any, addresses: Any, slid: Any, children: Any, alive: int) -> int:
    """Read each child's entry, and list the survivors at the front of `children`. Returns how many there are."""
    survivors = 0
    for i in range(alive):
        child, address = at(slid, children[i]), addresses[i]
        bit = entries[address >> 3] >> (address & 7) & 1
        child[FLAGS] = flags = child[FLAGS] ^ RISES * bit
        is_cut = flags == RISES  # and has no room
        children[survivors] = children[i]  # Write always, and step on only past a survivor.
        survivors += not is_cut
    return survivors


@functools.cache
def expander(partitions: int, reflections: int, groups: int, path_words: int) -> Expander:
    views, body = partitions * reflections, PATH + path_words
    words, group_entries, all_blocks = body + views * groups, groups * BATCH, views * BLOCK

    @helper
    def make_root(tables: Tables, tiles: Array, root: Array) -> int:
        for slot in range(views * groups):
            view, group = divmod(slot, groups)
            lookup, reflection = tables.lookups[view // reflections], view % reflections
            word = read_word(lookup, tiles, reflection, reflection * groups + group)
            value = blank_aware_value(lookup, group, word, i64(lookup.cell_of[reflection, find_blank(tiles)]))
            root[body + slot] = with_value(word, value)
            root[HEADER] += value << 8 * view
        return greatest_f(root[HEADER])

    @helper
    def slide(tables: Tables, view: int, bound: int, parents: Any, count: int, slid: Any) -> None:
        fs = scratch(BATCH, np.uint32)
        all_cells, all_upper = scratch(group_entries, np.uint32), scratch(group_entries, np.uint32)
        for parent in range(count):  # Vectors need columns, not rows.
            no_vectors()
            fs[parent] = f_of(parents[parent * words + HEADER], view)
            for group in range(groups):
                word = parents[parent * words + body + view * groups + group]
                all_cells[group * BATCH + parent], all_upper[group * BATCH + parent] = word, word >> ORDER_SHIFT

        for move in range(4):
            offset = tables.offset[view % reflections, move]
            for parent in range(-(-count // LANES) * LANES):
                taken = u32(0)
                for group in range(groups):
                    taken = u32(taken | all_cells[group * BATCH + parent])
                blank = u32(popcount(u32(taken & ~u32(taken + 1))))  # the lowest cell that no group has
                new_blank = u32(blank + u32(offset) & 31)
                source, target = u32(1 << new_blank), u32(1 << (blank & 31))
                cells = upper = moved_group = u32(0)
                for group in range(groups):  # One group has the tile, and the others add nothing.
                    has_tile = u32(all_cells[group * BATCH + parent] & source != 0)
                    cells = u32(cells | has_tile * all_cells[group * BATCH + parent])
                    upper = u32(upper | has_tile * all_upper[group * BATCH + parent])
                    moved_group = u32(moved_group | has_tile * u32(group))
                value, child = u32(upper // VALUE_ONE), at(slid, move * BATCH + parent)
                if abs(offset) != 1:  # A sideways move keeps the order.
                    upper = u32(value * VALUE_ONE | slid_order(cells, upper % VALUE_ONE, source, target))
                child[CELLS], child[UPPER_HALF] = cells ^ source ^ target, upper - VALUE_ONE  # as if the value fell
                child[GROUP], child[BLANK] = moved_group, new_blank
                rises_at_zero, has_room = u32(rises(value, 0)), u32(fs[parent] < u32(bound))
                child[FLAGS] = RISES * rises_at_zero + HAS_ROOM * has_room

    @helper
    def push(moves: Moves, parents: Any, slid: Any, child: int, node: Any) -> None:
        parent, rises_in_f = at(parents, parent_of(child) * words), 0
        copy_block(parent, 0, node, 0, words)
        for view in range(views):
            seen = at(slid, view * BLOCK + child)
            rise = 2 * i64(seen[FLAGS] & RISES)  # of f; and of the value, which `slide` lowered by 1
            upper = i64(seen[UPPER_HALF]) + rise * VALUE_ONE
            node[body + view * groups + i64(seen[GROUP])] = upper << ORDER_SHIFT | i64(seen[CELLS])
            rises_in_f += rise << 8 * view
        record_move(moves, parent, move_of(child), rises_in_f, node)

    @helper
    def expand(
        tables: Tables, moves: Moves, run: Any, parents: Any, count: int, children: Any, alive: int, nodes: Any
    ) -> int:
        addresses, slid = scratch(MAX_CHILDREN, np.int64), scratch(all_blocks, np.uint32)
        for view in range(-1, views):
            lookup = tables.lookups[max(view, 0) // reflections]
            if view >= 0:
                locate(lookup, at(slid, view * BLOCK), children, alive, addresses)
            if view + 1 < views:  # The next view's slide is something to do while the entries arrive.
                slide(tables, view + 1, run.bound, parents, count, at(slid, (view + 1) * BLOCK))
            if view >= 0:
                alive = judge(at(lookup.entries, 0), addresses, at(slid, view * BLOCK), children, alive)
        for i in range(alive):
            push(moves, parents, slid, i64(children[i]), at(nodes, i * words))
        return alive

    @helper
    def is_goal(tables: Tables, node: Any) -> bool:
        return bool(f_of(node[HEADER], 0) == depth_of(node[HEADER]))  # h is 0

    return Expander(
        f"patterns-{partitions}-{reflections}-{groups}", path_words, words, BATCH, make_root, expand, is_goal
    )
