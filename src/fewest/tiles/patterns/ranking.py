"""How the entries of a pattern database are numbered.

A pattern database follows a *group* of up to 8 tiles, its *members*, and counts only their moves.

1. The members cover some **cells**: a bit mask. Masks with equally many bits are ranked by value.
2. The other cells fall into connected **regions**. The blank roams its region for free, so only the region
   matters. Each pair of cells and region is one **row** of the table. (A classic table forgets the
   region, and has a row for each set of cells.)
3. Read row by row, the members come in some **order**. Its rank is the column.

A search carries each group in one 64-bit *word*:

    bits  0-31  cells
    bits 32-55  order, 3 bits a member, first member lowest; padded to 8 with members that never move
    bits 56-63  the table's value

A sideways move keeps the order. A vertical move takes one member out and puts it back nearby.
"""

import functools
import itertools
import math
from typing import Any, NamedTuple

import numpy as np

from fewest.compiler.intrinsics import at, i64, popcount, u32, u64
from fewest.compiler.jit import Array, frozen, helper, on_huge_pages
from fewest.tiles.puzzle import Shape

MAX_CELLS, MAX_MEMBERS = 32, 8
SMALL_BOARD = 16  # Up to so many cells, one table takes a mask and a blank straight to their row.
ORDER_SHIFT, VALUE_SHIFT = 32, 56
ORDER_MASK, HALF_ORDER_BITS = (1 << 24) - 1, 12
HALF_ORDER_MASK = (1 << HALF_ORDER_BITS) - 1
SORTED_ORDER = 0o76543210


@helper
def cells_of(word: int) -> int:
    return u32(word)


@helper
def order_of(word: int) -> int:
    return u32(word >> ORDER_SHIFT & ORDER_MASK)


@helper
def value_of(word: int) -> int:
    return word >> VALUE_SHIFT & 0xFF


@helper
def make_word(cells: int, order: int, value: int) -> int:
    return i64(cells) | i64(order) << ORDER_SHIFT | i64(value) << VALUE_SHIFT


@helper
def members_before(cells: int, cell_bit: int) -> int:
    """The place in the order of the member on this cell."""
    return i64(popcount(u32(cells & u32(cell_bit - 1))))


@helper
def reorder(order: Any, old_place: int, new_place: int) -> Any:
    """Take the member at one place out of the order, and put it back at another."""
    old, new = u32(3 * old_place & 31), u32(3 * new_place & 31)
    member = u32(order >> old & 7)
    below_old, below_new = u32(u32(1 << old) - 1), u32(u32(1 << new) - 1)
    rest = u32(order & below_old | order >> 3 & ~below_old)
    return u32(rest & below_new | u32(member << new) | u32(rest & ~below_new) << 3)


@helper
def slid_order(cells: int, order: int, source: int, target: int) -> int:
    """The order after the member on one cell slides to another. Both are given as bits."""
    return reorder(order, members_before(cells, source), members_before(cells ^ source, target))  # type: ignore[no-any-return]


@helper
def slide(word: int, swap: int) -> int:
    """The word after a member slides. `swap` has the bits of its cell and the blank's. The value stays."""
    cells = cells_of(word)
    return make_word(u32(cells ^ swap), slid_order(cells, order_of(word), cells & swap, ~cells & swap), value_of(word))


@functools.cache
def orders() -> Array:
    """Every order of 8 members, by rank. The first k! are those that move only the first k members."""
    backwards = np.array(list(itertools.permutations(range(MAX_MEMBERS - 1, -1, -1))), np.uint32)
    return frozen((backwards[:, ::-1] << 3 * np.arange(MAX_MEMBERS, dtype=np.uint32)).sum(1, dtype=np.uint32))


def _half_order_ranks() -> Array:
    """An order's rank is the sum of place! x (greater members before that place).

    Each half of the order settles its own terms, so two small tables give the rank.
    """
    half = np.arange(1 << HALF_ORDER_BITS)
    members = [half >> 3 * place & 7 for place in range(4)]
    head: Array = np.zeros_like(half)
    tail: Array = np.zeros_like(half)
    for place, member in enumerate(members):
        head += math.factorial(place) * sum(earlier > member for earlier in members[:place])
        greater_after = sum(later > member for later in members[place + 1 :])
        tail += math.factorial(4 + place) * (7 - member - greater_after)
    return frozen(np.stack([head, tail]).astype(np.uint16))


HEAD_RANK, TAIL_RANK = _half_order_ranks()


@helper
def order_rank(order: int) -> int:
    return i64(HEAD_RANK[order & HALF_ORDER_MASK]) + i64(TAIL_RANK[order >> HALF_ORDER_BITS & HALF_ORDER_MASK])


class Ranking(NamedTuple):
    """Numbers the sets of cells and the rows, for groups of some sizes on one shape.

    Sets are numbered on from one size to the next. A mask is looked up in two halves.
    """

    size: int  # cells on the board
    low_bits: int
    low_rank: Array  # [low half] its rank among low halves with as many bits
    high_rank: Array  # [members, high half] the number of the first set with this high half
    sets: Array  # [set] its first row, counted within its own size; and where its map starts
    maps: Array  # [start + cell] the cell's region. Many sets share a map, so the common ones stay in the cache.
    small_rows: Array  # [mask] its first row in bits 48-63, and below that each cell's region, 3 bits a cell


@helper
def set_number(ranking: Ranking, members: int, cells: int) -> int:
    low = u64(cells & (1 << ranking.low_bits) - 1)
    return i64(ranking.high_rank[u64(members), u64(cells >> ranking.low_bits)]) + i64(ranking.low_rank[low])


@helper
def regions_of(ranking: Ranking, number: int) -> Any:
    """For a set, the region of each cell that it leaves free."""
    return at(ranking.maps, at(ranking.sets, 2 * number)[1])


@helper
def row_of_set(ranking: Ranking, number: int, blank: int) -> int:
    return i64(at(ranking.sets, 2 * number)[0]) + i64(regions_of(ranking, number)[blank])


@helper
def small_row_number(ranking: Ranking, cells: int, blank: int) -> int:
    """The same in one read, on a small board."""
    rows = ranking.small_rows[u64(cells)]
    return i64(u64(rows) >> u64(48)) + i64(rows >> 3 * blank & 7)


class Rows(NamedTuple):
    """The rows of a blank-aware table, for one size of group."""

    cells: Array  # [set] its mask, ascending
    first_row: Array  # [set] with one more entry at the end: the number of rows
    region: Array  # [set, blank]


def words_per_row(members: int) -> int:
    """The 64-bit words that hold one bit for each order."""
    return -(-math.factorial(members) // 64)


@functools.lru_cache(maxsize=8)
def rows_of(shape: Shape, members: int) -> Rows:
    size = shape[0] * shape[1]
    cells = _masks_with(members, size)
    region = np.zeros((cells.size, size), np.uint8)
    region_count = np.zeros(cells.size, np.uint8)
    unclaimed = ~cells & np.uint32((1 << size) - 1)
    while (sets := np.flatnonzero(unclaimed)).size:  # Each round finds one more region of each set.
        found = _flood(shape, unclaimed[sets])
        if region_count.any():
            inside = np.unpackbits(found.view(np.uint8).reshape(-1, 4), axis=1, count=size, bitorder="little")
            region[sets] += inside * region_count[sets, None]
        region_count[sets] += 1
        unclaimed[sets] ^= found
    first_row = np.concatenate([[0], np.cumsum(region_count)]).astype(np.uint32)
    return Rows(frozen(cells), frozen(first_row), frozen(region))


@functools.lru_cache(maxsize=8)
def ranking_of(shape: Shape, sizes: tuple[int, ...]) -> Ranking:
    """The ranking for groups of these sizes, which must ascend."""
    size = shape[0] * shape[1]
    low_bits = size // 2
    low_rank = np.zeros(1 << low_bits, np.uint16)
    for count in range(low_bits + 1):
        low_rank[_masks_with(count, low_bits)] = np.arange(math.comb(low_bits, count))
    high_halves = np.arange(1 << size - low_bits, dtype=np.uint32)
    high_rank = np.zeros((MAX_MEMBERS + 1, high_halves.size), np.uint32)
    all_rows = [rows_of(shape, members) for members in sizes]
    for members, rows in zip(sizes, all_rows, strict=True):
        earlier_sets = first_set(size, sizes, members)
        high_rank[members] = earlier_sets + np.searchsorted(rows.cells, high_halves << low_bits)
    maps, map_of_set = _shared_maps(
        np.concatenate([r.cells for r in all_rows]), np.vstack([r.region for r in all_rows])
    )
    sets = on_huge_pages(2 * map_of_set.size, np.uint32).reshape(-1, 2)
    sets[:, 0], sets[:, 1] = np.concatenate([rows.first_row[:-1] for rows in all_rows]), size * map_of_set
    small_rows = on_huge_pages(1 << size if size <= SMALL_BOARD else 0, np.int64)
    if size <= SMALL_BOARD:
        for rows in all_rows:
            small_rows[rows.cells] = rows.first_row[:-1].astype(np.int64) << 48 | rows.region @ 8 ** np.arange(size)
    tables: list[Array] = [low_rank, high_rank, sets, maps.ravel(), small_rows]
    return Ranking(size, low_bits, *map(frozen, tables))


def first_set(size: int, sizes: tuple[int, ...], members: int) -> int:
    """The number of the first set of `members` cells, in the ranking for these sizes."""
    return sum(math.comb(size, smaller) for smaller in sizes if smaller < members)


def dark_cells(shape: Shape) -> int:
    """The mask of a checkerboard."""
    return sum(1 << cell for cell in range(shape[0] * shape[1]) if sum(divmod(cell, shape[1])) % 2)


def _shared_maps(cells: Array, region: Array) -> tuple[Array, Array]:
    """The different maps of regions, and each set's map. A set's own cells are counted to its largest region."""
    is_member = np.unpackbits(cells.view(np.uint8).reshape(-1, 4), axis=1, count=region.shape[1], bitorder="little")
    split = np.flatnonzero(region.any(axis=1))
    free = np.where(is_member[split], 255, region[split])
    largest = np.argmax([(free == label).sum(axis=1) for label in range(region.max() + 1)], axis=0)
    filled = np.where(is_member[split], largest[:, None].astype(np.uint8), free)
    maps, which = np.unique(filled.view(f"S{region.shape[1]}"), return_inverse=True)
    map_of_set = np.zeros(cells.size, np.int64)
    map_of_set[split] = 1 + which.ravel()
    return np.concatenate([np.zeros(region.shape[1], np.uint8), maps.view(np.uint8)]), map_of_set


def _masks_with(count: int, bits: int) -> Array:
    """Every mask of `bits` bits that has `count` of them set, ascending."""
    masks = [np.zeros(1, np.uint32)] + [np.zeros(0, np.uint32)] * count
    for bit in range(bits):
        for have in range(count, 0, -1):
            masks[have] = np.concatenate([masks[have], masks[have - 1] | np.uint32(1 << bit)])
    return masks[count]


def _flood(shape: Shape, free: Array) -> Array:
    """For each mask of free cells, those connected to its lowest."""
    rows, columns = shape
    not_last_column = np.uint32(sum((1 << columns - 1) - 1 << row * columns for row in range(rows)))
    found: Array = free & -free
    while True:
        sideways = (found & not_last_column) << 1 | found >> 1 & not_last_column
        wider = (found | sideways | found << columns | found >> columns) & free
        if np.array_equal(wider, found):
            return found
        found = wider
