"""Pattern databases as a cache of *edges*: for one placement of a group, which of its moves raise its value.

A table entry is slow to find: its row depends on the blank's region, and its column on an order. But a search's nodes
are combinations of a few placements of each group, so billions of nodes need only millions of placements. The first
time that one is met, all its moves are looked up, and the answers are kept in one *word*:

    bits  0-23  edges: bit 4 x member + move is set if the value rises when the blank's move slides that member
    bits 24-53  each member's cell, 5 bits a member        } together, the *key*
    bits 54-62  the table's number, from 1                 }

A move adds a constant to the key. The cache is one array of words, in which a hash of the key gives the place. A word
holds its whole key, so a collision costs time and never gives a wrong answer. A word is also read and written in one
piece, so threads share the cache without a lock.
"""

import numpy as np

from fewest.core.intrinsics import at, i64, no_vectors, popcount, prefetch, scratch, u64
from fewest.core.jit import helper
from fewest.tiles.patterns.lookup import Lookup, bit_address, blank_aware_value, rises, stored_bit
from fewest.tiles.patterns.ranking import SORTED_ORDER, cells_of, make_word, members_before, set_number, slide
from fewest.tiles.puzzle import OFF_BOARD

MOST_MEMBERS, CELL_BITS = 6, 5
KEY_SHIFT = EDGES = 4 * MOST_MEMBERS
TABLE_SHIFT = MOST_MEMBERS * CELL_BITS  # within the key
GOLDEN = 0x9E3779B97F4A7C15  # 2^64 over the golden ratio, which spreads neighbouring keys far apart


def key_of(table: int, cells: list[int]) -> int:
    return (table + 1) << TABLE_SHIFT | sum(cell << CELL_BITS * member for member, cell in enumerate(cells))


@helper
def place_of(key: int, shift: int) -> int:
    """In a cache of 2^(64 - shift) words."""
    return u64(key) * u64(GOLDEN) >> u64(shift)


@helper
def _cell_of(key: int, member: int) -> int:
    return key >> CELL_BITS * member & (1 << CELL_BITS) - 1


@helper
def _as_ranked(lookup: Lookup, key: int) -> tuple[int, int]:
    """The table, and the placement as cells and an order: see ranking.py."""
    table, cells = (key >> TABLE_SHIFT) - 1, 0
    members = lookup.members[table]
    for member in range(members):
        cells |= 1 << _cell_of(key, member)
    order = SORTED_ORDER >> 3 * members << 3 * members
    for member in range(members):
        order |= member << 3 * members_before(cells, 1 << _cell_of(key, member))
    return table, make_word(cells, order, 0)


@helper
def value_of_key(lookup: Lookup, key: int, blank: int) -> int:
    table, ranked = _as_ranked(lookup, key)
    return blank_aware_value(lookup, table, ranked, blank)


@helper
def word_for(lookup: Lookup, key: int) -> int:
    """Read a placement's edges from its table. Each loop asks memory for what the next one reads."""
    table, ranked = _as_ranked(lookup, key)
    edges, slid = scratch(EDGES, np.int64), scratch(EDGES, np.int64)
    count, members, ranking = 0, lookup.members[table], lookup.ranking
    for edge in range(4 * members):
        no_vectors()
        cell = _cell_of(key, edge >> 2)
        blank = i64(at(lookup.neighbour, 4 * cell)[edge & 3 ^ 2])
        edges[count] = edge  # Write always, and step on only past a legal move.
        count += (blank != OFF_BOARD) & ~(ranked >> (blank & 31)) & 1

    before, after = scratch(EDGES, np.int64), scratch(EDGES, np.int64)
    for i in range(count):
        cell = _cell_of(key, edges[i] >> 2)
        blank = i64(at(lookup.neighbour, 4 * cell)[edges[i] & 3 ^ 2])
        before[i], slid[i] = blank, slide(ranked, 1 << blank | 1 << cell)
        prefetch(ranking.sets, 2 * set_number(ranking, members, cells_of(slid[i])))
    for i in range(count):
        before[i] = bit_address(lookup, table, ranked, before[i])
        after[i] = bit_address(lookup, table, slid[i], _cell_of(key, edges[i] >> 2))
        prefetch(lookup.entries, before[i] >> 3)
        prefetch(lookup.entries, after[i] >> 3)

    word, odd = key << KEY_SHIFT, popcount((cells_of(ranked) ^ lookup.home_cells[table]) & lookup.dark_cells) & 1
    for i in range(count):
        no_vectors()
        word |= rises(2 * stored_bit(lookup, before[i]) + odd, stored_bit(lookup, after[i])) << edges[i]
    return word
