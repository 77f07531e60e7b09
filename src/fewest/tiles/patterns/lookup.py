"""Reading pattern databases inside a kernel.

A *view* is a way to look at the board: as it is, or in the mirror. Each view splits the tiles into groups,
and adds up their values. A *slot* is one group in one view: slot = view x groups + group.
"""

from typing import NamedTuple

from fewest.compiler.intrinsics import i64, lowest_bit, popcount, u64
from fewest.compiler.jit import Array, helper
from fewest.tiles.patterns.ranking import (
    MAX_MEMBERS,
    SORTED_ORDER,
    VALUE_SHIFT,
    Ranking,
    cells_of,
    make_word,
    order_of,
    order_rank,
    regions_of,
    row_of_set,
    set_number,
    slide,
)
from fewest.tiles.puzzle import OFF_BOARD

NO_SLOT = 255
MAX_VALUE = 255


class Lookup(NamedTuple):
    ranking: Ranking
    entries: Array  # the bytes of all the tables, end to end
    start: Array  # [slot] where row 0 of its table would be
    row_bytes: Array  # [slot]
    members: Array  # [slot] the size of its group
    home_cells: Array  # [slot] the mask of its group in the goal
    slot_of: Array  # [view, tile]
    member_of: Array  # [view, tile]
    cell_of: Array  # [view, cell] the cell in the tables' standard position
    tile_cell: Array  # [view, cell] the inverse of cell_of
    neighbour: Array  # [cell, move] in the standard position
    dark_cells: int  # a checkerboard


@helper
def read_word(lookup: Lookup, tiles: Array, view: int, slot: int) -> int:
    """One group's cells and order, from the board."""
    cells, order, place = 0, 0, 0
    for cell in range(tiles.size):
        tile = tiles[lookup.tile_cell[view, cell]]
        if lookup.slot_of[view, tile] == slot:
            cells |= 1 << cell
            order |= i64(lookup.member_of[view, tile]) << 3 * place
            place += 1
    padding = SORTED_ORDER >> 3 * place << 3 * place if place < MAX_MEMBERS else 0
    return make_word(cells, order | padding, 0)


@helper
def with_value(word: int, value: int) -> int:
    return word & (1 << VALUE_SHIFT) - 1 | i64(value) << VALUE_SHIFT


@helper
def classic_address(lookup: Lookup, slot: int, word: int) -> int:
    row = set_number(lookup.ranking, lookup.members[slot], cells_of(word))
    return i64(lookup.start[slot] + row * lookup.row_bytes[slot]) + order_rank(order_of(word))


@helper
def classic_value(lookup: Lookup, slot: int, word: int) -> int:
    return i64(lookup.entries[u64(classic_address(lookup, slot, word))])


@helper
def bit_address(lookup: Lookup, slot: int, word: int, blank: int) -> int:
    """Where a blank-aware table keeps this entry, counted in bits."""
    row = row_of_set(lookup.ranking, set_number(lookup.ranking, lookup.members[slot], cells_of(word)), blank)
    return 8 * i64(lookup.start[slot] + row * lookup.row_bytes[slot]) + order_rank(order_of(word))


@helper
def stored_bit(lookup: Lookup, address: int) -> int:
    return i64(lookup.entries[u64(address >> 3)]) >> (address & 7) & 1


@helper
def rises(value: int, bit: int) -> int:
    """1 if a move takes the value up, 0 if down. `bit` is bit 1 of the new value."""
    return ((value + 1) >> 1 ^ bit ^ 1) & 1


@helper
def blank_aware_value(lookup: Lookup, slot: int, word: int, blank: int) -> int:
    """An entry's whole value: the number of steps downhill to the goal.

    The table gives bit 1 of the value and the cells' colours give bit 0, which is enough to tell down from up.
    """
    ranking = lookup.ranking
    odd = popcount((cells_of(word) ^ lookup.home_cells[slot]) & lookup.dark_cells) & 1
    last_bits = 2 * stored_bit(lookup, bit_address(lookup, slot, word, blank)) + odd
    for steps in range(MAX_VALUE):
        cells = i64(cells_of(word))
        regions = regions_of(ranking, set_number(ranking, lookup.members[slot], cells))
        free, went_down = ~cells & (1 << ranking.size) - 1, False
        while free and not went_down:
            hole = lowest_bit(free)
            free &= free - 1
            if regions[hole] != regions[blank]:
                continue
            for cell in lookup.neighbour[hole]:
                if cell != OFF_BOARD and cells >> cell & 1:
                    moved = slide(word, 1 << hole | 1 << cell)
                    if not rises(last_bits - steps, stored_bit(lookup, bit_address(lookup, slot, moved, cell))):
                        word, blank, went_down = moved, i64(cell), True
                        break
        if not went_down:
            return steps
    return MAX_VALUE
