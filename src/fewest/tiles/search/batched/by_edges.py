"""Expanding a batch for one half of a search from both ends. both_ends.py explains which nodes are cut.

Half of the views estimate the moves *ahead*, to this half's goal, and half the moves *behind*, back to its root.
A node's body is:

    board    a byte for each cell
    values   one word, with a byte for each view's estimate: first those ahead, then those behind
    slots    for each group in each view, its word of edges (see patterns/edges.py)

The parent's words tell how each move changes each estimate. So a child that is cut costs no read of any table, and one
that survives costs a read of the cache for each view.
"""

import functools
from typing import Any, NamedTuple

import numpy as np

from fewest.core.intrinsics import at, copy_block, i64, prefetch, scratch, seldom
from fewest.core.jit import Array, frozen, helper
from fewest.tiles.patterns.edges import CELL_BITS, KEY_SHIFT, key_of, place_of, value_of_key, word_for
from fewest.tiles.patterns.lookup import Lookup
from fewest.tiles.patterns.table_pool import TablePool
from fewest.tiles.puzzle import MOVES, OFF_BOARD
from fewest.tiles.search.batched.node import (
    HEADER,
    MAX_CHILDREN,
    PATH,
    STATE_MASK,
    Expander,
    Moves,
    blank_of,
    depth_of,
    move_of,
    parent_of,
    record_move,
)

VIEWS_EACH_WAY = 2  # Twice as many cut the nodes by 40%, and more than double the time of each.
VIEWS = 2 * VIEWS_EACH_WAY
READS = VIEWS * MAX_CHILDREN
ONE_EACH = sum(1 << 8 * view for view in range(VIEWS))
PARENTS = 32  # Nodes are large, and a batch must fit the processor's first cache.
# What sliding a tile does in one view: the slot of its group, its bit among the edges, and what it adds to the key.
SLOT, EDGE, CHANGE = range(3)


class Tables(NamedTuple):
    lookup: Lookup  # with a slot for each table
    cache: Array
    shift: int  # 64 less the bits of a place in the cache
    steps: Array  # [tile, move, view, which of the three]
    root_keys: Array  # [slot]
    root_blanks: Array  # [slot] the blank's cell, as that slot's table sees it


def tables_for(pool: TablePool, root: tuple[int, ...], goal: tuple[int, ...]) -> Tables:
    views = [(view, end) for end in (goal, root) for view in pool.views[end.index(0)]]
    neighbours = pool.lookup.neighbour.tolist()
    steps, keys, blanks = np.zeros((len(root), len(MOVES), VIEWS, 3), np.int32), list[int](), []
    for view, (groups, end) in enumerate(views):
        for spec, homes, cell_of in groups:
            tiles = [end[home] for home in homes]
            for move in range(len(MOVES)):
                # The table sees the board reflected. Any cell from which the move is legal shows how it turns.
                blank = 0 if neighbours[0][move] != OFF_BOARD else len(root) - 1
                target, source = cell_of[blank], cell_of[neighbours[blank][move]]
                for member, tile in enumerate(tiles):
                    edge = 4 * member + neighbours[target].index(source)
                    steps[tile, move, view] = len(keys), edge, target - source << CELL_BITS * member
            keys.append(key_of(pool.specs.index(spec), [cell_of[root.index(tile)] for tile in tiles]))
            blanks.append(cell_of[root.index(0)])
    return Tables(
        pool.lookup, pool.cache, 64 - pool.cache_bits, *map(frozen, (steps, np.array(keys), np.array(blanks)))
    )


@helper
def greatest(estimates: int, first_view: int) -> int:
    best = 0
    for view in range(first_view, first_view + VIEWS_EACH_WAY):
        best = max(best, estimates >> 8 * view & 0xFF)
    return best


@helper
def step_of(tables: Tables, tile: int, child: int, view: int) -> Any:
    return at(tables.steps, 3 * ((4 * tile + move_of(child)) * VIEWS + view))


@functools.cache
def expander(cells: int, groups: int, path_words: int) -> Expander:
    board = PATH + path_words
    values = board + -(-cells // 8)
    slots = values + 1
    words = -(-(slots + VIEWS * groups) // 8) * 8  # whole cache lines

    @helper
    def make_root(tables: Tables, tiles: Array, root: Array) -> int:
        for cell in range(cells):
            root[board + cell // 8] |= i64(tiles[cell]) << 8 * (cell % 8)
        for slot in range(VIEWS * groups):
            key = tables.root_keys[slot]
            root[slots + slot] = word_for(tables.lookup, key)
            root[values] += value_of_key(tables.lookup, key, tables.root_blanks[slot]) << 8 * (slot // groups)
        root[HEADER] += greatest(root[values], 0)
        return greatest(root[values], 0)

    @helper
    def move_to(moves: Moves, parents: Any, child: int) -> tuple[Any, int, int, int]:
        """A child's parent, the tile that slides, its cell, and the blank's."""
        parent = at(parents, parent_of(child) * words)
        blank = blank_of(parent[HEADER])
        cell = i64(at(moves.rules.neighbour, 4 * blank)[move_of(child)])
        return parent, parent[board + (cell >> 3)] >> 8 * (cell & 7) & 0xFF, cell, blank

    @helper
    def judge(tables: Tables, moves: Moves, run: Any, parents: Any, children: Any, alive: int, found: Any) -> int:
        """Keep the children that pass both tests, with their estimates in `found`. Returns how many."""
        survivors, bound, limit, middle, spare = 0, run.bound, run.limit, run.middle, run.spare
        for i in range(alive):
            child = children[i]
            parent, tile, _, _ = move_to(moves, parents, child)
            estimates = parent[values] - ONE_EACH  # as if they all fell
            for view in range(VIEWS):
                step = step_of(tables, tile, child, view)
                estimates += (parent[slots + step[SLOT]] >> (step[EDGE] & 63) & 1) << 8 * view + 1
            depth = depth_of(parent[HEADER]) + 1
            f, behind = depth + greatest(estimates, 0), greatest(estimates, VIEWS_EACH_WAY)
            children[survivors], found[survivors] = child, estimates  # Write always, and step on only past a survivor.
            survivors += f <= bound + spare if depth > middle else (f <= bound) & (f + depth - behind <= limit)
        return survivors

    @helper
    def expand(
        tables: Tables, moves: Moves, run: Any, parents: Any, count: int, children: Any, alive: int, nodes: Any
    ) -> int:
        found, cache, shift = scratch(MAX_CHILDREN, np.int64), at(tables.cache, 0), tables.shift
        keys, targets = scratch(READS, np.int64), scratch(READS, np.int64)
        alive, middle = judge(tables, moves, run, parents, children, alive, found), run.middle
        for i in range(alive):
            child = children[i]
            parent, tile, cell, blank = move_to(moves, parents, child)
            node = at(nodes, i * words)
            for view in range(VIEWS):
                step = step_of(tables, tile, child, view)
                key = (parent[slots + step[SLOT]] >> KEY_SHIFT) + step[CHANGE]
                keys[i * VIEWS + view], targets[i * VIEWS + view] = key, i * words + slots + step[SLOT]
                prefetch(cache, place_of(key, shift))
            copy_block(parent, 0, node, 0, words)
            record_move(moves, parent, move_of(child), 0, node)
            node[board + (cell >> 3)] -= tile << 8 * (cell & 7)
            node[board + (blank >> 3)] += tile << 8 * (blank & 7)
            node[values] = found[i]
            if seldom(depth_of(parent[HEADER]) + 1 == middle):
                node[HEADER] &= ~STATE_MASK  # The automaton starts afresh.
        missed = 0
        for read in range(alive * VIEWS):
            nodes[targets[read]] = word = cache[place_of(keys[read], shift)]
            if seldom(word >> KEY_SHIFT != keys[read]):
                keys[missed], targets[missed], missed = keys[read], targets[read], missed + 1
        for read in range(missed):
            nodes[targets[read]] = cache[place_of(keys[read], shift)] = word_for(tables.lookup, keys[read])
        return alive

    @helper
    def is_goal(tables: Tables, node: Any) -> bool:
        return bool(greatest(node[values], 0) == 0)

    return Expander(f"edges-{cells}-{groups}", path_words, words, PARENTS, make_root, expand, is_goal)
