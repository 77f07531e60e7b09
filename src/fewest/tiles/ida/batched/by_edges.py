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

from fewest.compiler.intrinsics import at, copy_block, i64, prefetch, scratch, seldom
from fewest.compiler.jit import Array, frozen, helper
from fewest.tiles.ida.batched.node import (
    HEADER,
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
from fewest.tiles.patterns.edges import AT_ONCE, CELL_BITS, KEY_SHIFT, add_edges, key_of, place_of, value_of_key
from fewest.tiles.patterns.lookup import Lookup
from fewest.tiles.patterns.table_pool import TablePool
from fewest.tiles.puzzle import MOVES, OFF_BOARD

VIEWS_EACH_WAY = 2  # Twice as many cut the nodes by 40%, and more than double the time of each.
VIEWS = 2 * VIEWS_EACH_WAY
ONE_EACH = sum(1 << 8 * view for view in range(VIEWS))
PARENTS = 64  # Nodes are large, and a batch must fit the processor's first cache.
CHILDREN = 4 * PARENTS
READS = VIEWS * CHILDREN

# What `judge` finds for each child, as the columns of one block. A *slide* is 4 x the tile + the blank's move.
SLIDE, ESTIMATES, SURVIVES, FOUND = range(0, 4 * CHILDREN, CHILDREN)


class Tables(NamedTuple):
    lookup: Lookup  # with a slot for each table
    cache: Array
    shift: int  # 64 less the bits of a place in the cache
    steps: Array  # [slide] two bytes for each view: the slot of the tile's group, and the slide's bit among its edges
    changes: Array  # [slide, view] what it adds to that group's key
    root_keys: Array  # [slot]
    root_blanks: Array  # [slot] the blank's cell, as that slot's table sees it


def tables_for(pool: TablePool, root: tuple[int, ...], goal: tuple[int, ...]) -> Tables:
    """For the half that goes from `root` to `goal`."""
    views = [(view, end) for end in (goal, root) for view in pool.views[end.index(0)]]
    neighbours = pool.lookup.neighbour.tolist()
    steps, changes = np.zeros(4 * len(root), np.int64), np.zeros((4 * len(root), VIEWS), np.int64)
    keys, blanks = list[int](), []
    for view, (groups, end) in enumerate(views):
        for spec, homes, cell_of in groups:
            tiles = [end[home] for home in homes]
            for move in range(len(MOVES)):
                # The table sees the board reflected. Any cell from which the move is legal shows how it turns.
                blank = 0 if neighbours[0][move] != OFF_BOARD else len(root) - 1
                target, source = cell_of[blank], cell_of[neighbours[blank][move]]
                for member, tile in enumerate(tiles):
                    edge = 4 * member + neighbours[target].index(source)
                    steps[4 * tile + move] |= (edge << 8 | len(keys)) << 16 * view
                    changes[4 * tile + move, view] = target - source << CELL_BITS * member
            keys.append(key_of(pool.specs.index(spec), [cell_of[root.index(tile)] for tile in tiles]))
            blanks.append(cell_of[root.index(0)])
    return Tables(
        pool.lookup, pool.cache, 64 - pool.cache_bits, *map(frozen, (steps, changes, np.array(keys), np.array(blanks)))
    )


@helper
def greatest(estimates: int, first_view: int) -> int:
    best = 0
    for view in range(first_view, first_view + VIEWS_EACH_WAY):
        best = max(best, estimates >> 8 * view & 0xFF)
    return best


@helper
def slot_in(step: int, view: int) -> int:
    return step >> 16 * view & 0xFF


@helper
def edge_in(step: int, view: int) -> int:
    return step >> 16 * view + 8 & 63


@helper
def read_words(tables: Tables, keys: Any, places: Any, targets: Any, count: int, nodes: Any) -> None:
    """Put each key's word at its target in the nodes: from the cache, or else from the tables and into the cache."""
    cache, misses, missed = at(tables.cache, 0), scratch(READS, np.int64), 0
    for read in range(count):
        nodes[targets[read]] = word = cache[places[read]]
        if seldom(word >> KEY_SHIFT != keys[read]):
            misses[missed], missed = read, missed + 1
    for first in range(0, missed, AT_ONCE):
        reads, some, words = at(misses, first), min(missed - first, AT_ONCE), scratch(AT_ONCE, np.int64)
        for i in range(some):
            words[i] = keys[reads[i]] << KEY_SHIFT
        add_edges(tables.lookup, words, some)
        for i in range(some):
            nodes[targets[reads[i]]] = cache[places[reads[i]]] = words[i]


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
            root[slots + slot] = key << KEY_SHIFT
            add_edges(tables.lookup, at(root, slots + slot), 1)
            root[values] += value_of_key(tables.lookup, key, tables.root_blanks[slot]) << 8 * (slot // groups)
        root[HEADER] += greatest(root[values], 0)
        return greatest(root[values], 0)

    @helper
    def judge(tables: Tables, moves: Moves, run: Any, parents: Any, children: Any, alive: int, found: Any) -> None:
        """Fill the columns of `found` for each child. No child depends on another, so this can run on vectors."""
        bound, limit, middle, spare = run.bound, run.limit, run.middle, run.spare
        steps, header_steps = at(tables.steps, 0), at(moves.step, 0)
        for i in range(alive):
            parent, move = parent_of(children[i]) * words, move_of(children[i])
            header = parents[parent + HEADER] + header_steps[move]
            cell, depth = blank_of(header), depth_of(header)
            slide = 4 * (parents[parent + board + (cell >> 3)] >> 8 * (cell & 7) & 0xFF) + move
            step, estimates = steps[slide], parents[parent + values] - ONE_EACH  # as if they all fell
            for view in range(VIEWS):
                rises = parents[parent + slots + slot_in(step, view)] >> edge_in(step, view) & 1
                estimates += 2 * rises << 8 * view
            f = depth + greatest(estimates, 0)
            b = f + depth - greatest(estimates, VIEWS_EACH_WAY)
            is_beyond = depth > middle
            found[SLIDE + i], found[ESTIMATES + i] = slide, estimates
            found[SURVIVES + i] = (f <= bound + spare * is_beyond) & ((b <= limit) | is_beyond)

    @helper
    def push(moves: Moves, parent: Any, slide: int, estimates: int, middle: int, node: Any) -> None:
        """All of the child but the words of the groups that moved."""
        tile, move, blank = slide >> 2, slide & 3, blank_of(parent[HEADER])
        copy_block(parent, 0, node, 0, words)
        header = record_move(moves, parent, move, 0, node)
        cell, node[values] = blank_of(header), estimates
        node[board + (cell >> 3)] -= tile << 8 * (cell & 7)
        node[board + (blank >> 3)] += tile << 8 * (blank & 7)
        if seldom(depth_of(header) == middle):
            node[HEADER] = header & ~STATE_MASK  # The automaton starts afresh.

    @helper
    def expand(
        tables: Tables, moves: Moves, run: Any, parents: Any, count: int, children: Any, alive: int, nodes: Any
    ) -> int:
        found, chosen, survivors = scratch(FOUND, np.int64), scratch(CHILDREN, np.int64), 0
        judge(tables, moves, run, parents, children, alive, found)
        for i in range(alive):
            chosen[survivors] = i  # Write always, and step on only past a survivor.
            survivors += found[SURVIVES + i]

        keys, places, targets = scratch(READS, np.int64), scratch(READS, np.int64), scratch(READS, np.int64)
        cache, shift, middle = at(tables.cache, 0), tables.shift, run.middle
        for made in range(survivors):
            i = chosen[made]
            parent, slide = at(parents, parent_of(children[i]) * words), found[SLIDE + i]
            step, changes = at(tables.steps, 0)[slide], at(tables.changes, VIEWS * slide)
            for view in range(VIEWS):
                read, slot = made * VIEWS + view, slots + slot_in(step, view)
                keys[read] = key = (parent[slot] >> KEY_SHIFT) + changes[view]
                places[read] = place = place_of(key, shift)
                targets[read] = made * words + slot
                prefetch(cache, place)
            push(moves, parent, slide, found[ESTIMATES + i], middle, at(nodes, made * words))

        read_words(tables, keys, places, targets, survivors * VIEWS, nodes)
        return survivors

    @helper
    def is_goal(tables: Tables, node: Any) -> bool:
        return bool(greatest(node[values], 0) == 0)

    return Expander(f"edges-{cells}-{groups}", path_words, words, PARENTS, make_root, expand, is_goal)
