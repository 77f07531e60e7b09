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

from typing import Any

import numpy as np

from fewest.compiler.intrinsics import at, i64, no_vectors, popcount, prefetch, scratch, u64
from fewest.compiler.jit import helper
from fewest.tiles.patterns.lookup import Lookup, blank_aware_value, rises, stored_bit
from fewest.tiles.patterns.ranking import (
    SORTED_ORDER,
    cells_of,
    make_word,
    members_before,
    order_of,
    order_rank,
    row_of_set,
    set_number,
    slide,
)
from fewest.tiles.puzzle import OFF_BOARD

MOST_MEMBERS, CELL_BITS = 6, 5
KEY_SHIFT = EDGES = 4 * MOST_MEMBERS
TABLE_SHIFT = MOST_MEMBERS * CELL_BITS  # within the key
GOLDEN = 0x9E3779B97F4A7C15  # 2^64 over the golden ratio, which spreads neighbouring keys far apart

AT_ONCE = 16
ALL_EDGES = AT_ONCE * EDGES  # An edge is listed as its word, the parity of the value, the blank's cell, and its bit.
SET, BLANK, ROW_BITS, ADDRESS, NOTE = range(5)  # what is noted of the entries before and after each edge
ALL_NOTES = 2 * NOTE * ALL_EDGES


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
def _note_entry(lookup: Lookup, table: int, ranked: int, blank: int, note: Any) -> None:
    """Begin to find an entry, and ask memory for its set."""
    note[SET] = number = set_number(lookup.ranking, lookup.members[u64(table)], cells_of(ranked))
    note[BLANK], note[ROW_BITS] = blank, 8 * lookup.row_bytes[u64(table)]
    note[ADDRESS] = 8 * lookup.start[u64(table)] + order_rank(order_of(ranked))
    prefetch(lookup.ranking.sets, 2 * number)


@helper
def add_edges(lookup: Lookup, words: Any, count: int) -> None:
    """Complete up to AT_ONCE words that hold only their keys. Each loop asks memory for what the next one reads."""
    notes, edges, listed = scratch(ALL_NOTES, np.int64), scratch(ALL_EDGES, np.int64), 0
    for word in range(count):
        key, first = words[word] >> KEY_SHIFT, listed
        table, ranked = _as_ranked(lookup, key)
        odd = popcount((cells_of(ranked) ^ lookup.home_cells[u64(table)]) & lookup.dark_cells) & 1
        for member in range(lookup.members[u64(table)]):
            for move in range(4):
                blank = i64(at(lookup.neighbour, 4 * _cell_of(key, member))[move ^ 2])
                edges[listed] = word << 16 | odd << 15 | blank << 5 | 4 * member + move
                listed += (blank != OFF_BOARD) & ~(ranked >> (blank & 31)) & 1  # Step on only past a legal move.
        for i in range(first, listed):
            no_vectors()
            blank, cell = edges[i] >> 5 & 31, _cell_of(key, edges[i] >> 2 & 7)
            _note_entry(lookup, table, ranked, blank, at(notes, 2 * NOTE * i))
            _note_entry(lookup, table, slide(ranked, 1 << blank | 1 << cell), cell, at(notes, 2 * NOTE * i + NOTE))
    for entry in range(2 * listed):
        note = at(notes, NOTE * entry)
        note[ADDRESS] += row_of_set(lookup.ranking, note[SET], note[BLANK]) * note[ROW_BITS]
        prefetch(lookup.entries, note[ADDRESS] >> 3)
    for i in range(listed):
        before, after = notes[2 * NOTE * i + ADDRESS], notes[2 * NOTE * i + NOTE + ADDRESS]
        last_bits = 2 * stored_bit(lookup, before) + (edges[i] >> 15 & 1)
        words[edges[i] >> 16] |= rises(last_bits, stored_bit(lookup, after)) << (edges[i] & 31)
