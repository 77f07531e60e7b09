"""A board's pattern database in the open form that any domain's has: a whole value for each rank.

A rank is row x k! + order, for a group of k tiles. ranking.py explains both.
"""

import math
from typing import Any

import numpy as np

from fewest.compiler.intrinsics import i64
from fewest.compiler.jit import Array, frozen
from fewest.heuristics.databases import Abstraction, PatternDatabase, recent_tables
from fewest.runtime.jobs import Job
from fewest.runtime.machine import require_memory
from fewest.tiles.patterns import builder
from fewest.tiles.patterns.database import Database, load_tables
from fewest.tiles.patterns.lookup import read_word
from fewest.tiles.patterns.ranking import (
    cells_of,
    first_set,
    order_of,
    order_rank,
    orders,
    row_of_set,
    rows_of,
    set_number,
)
from fewest.tiles.patterns.spec import TableSpec
from fewest.tiles.puzzle import find_blank

FORGOTTEN = -1  # in a pattern, on a cell that holds no tile of the group


class TileGroups(Abstraction):
    """Patterns are shown as the plain view sees them."""

    def __init__(self, database: Database) -> None:
        self.database, self.views, self.blank_aware = database, len(database.views), database.blank_aware
        self.lookup, specs = database.lookup_in(frozen(np.zeros(0, np.uint8))), database.specs
        members = [len(spec.homes) for spec in specs]
        self.sizes, self.orders = np.array([spec.entries for spec in specs]), np.array([*map(math.factorial, members)])
        self.first_sets = np.array([first_set(database.puzzle.size, tuple(set(members)), count) for count in members])

    def rank(self, state: Array, group: int) -> int:
        lookup, slot, view = self.lookup, group, i64(group >= self.sizes.size)
        group = slot - view * self.sizes.size
        word = read_word(lookup, state, view, slot)
        row = number = set_number(lookup.ranking, lookup.members[slot], cells_of(word))
        if self.blank_aware:
            row = row_of_set(lookup.ranking, number, i64(lookup.cell_of[view, find_blank(state)]))
        else:
            row -= self.first_sets[group]
        return i64(row * self.orders[group] + order_rank(order_of(word)))

    def rank_of_pattern(self, state: Array, group: int) -> int:
        spec, cell_of, tiles = self.database.specs[group], self.lookup.cell_of[0], self._tiles(group)
        rows, cells = rows_of(spec.shape, len(tiles)), [int(cell_of[state.tolist().index(tile)]) for tile in tiles]
        row = number = int(np.searchsorted(rows.cells, sum(1 << cell for cell in cells)))
        if spec.blank_aware:
            row = int(rows.first_row[number]) + int(rows.region[number, cell_of[state.tolist().index(0)]])
        order = [*np.argsort(cells).tolist(), *range(len(tiles), 8)]
        return row * int(self.orders[group]) + int(order_rank(sum(m << 3 * place for place, m in enumerate(order))))

    def unrank(self, rank: int, group: int, state: Array) -> None:
        """Only for Python. A blank-aware pattern has the blank on the first cell of its region."""
        spec, tile_cell, tiles = self.database.specs[group], self.lookup.tile_cell[0], self._tiles(group)
        rows, (row, order) = rows_of(spec.shape, len(tiles)), divmod(rank, int(self.orders[group]))
        number = int(np.searchsorted(rows.first_row, row, "right")) - 1 if spec.blank_aware else row
        is_member = rows.cells[number] >> np.arange(state.size, dtype=np.uint32) & 1 == 1
        state[:] = FORGOTTEN
        state[tile_cell[is_member]] = [tiles[orders()[order] >> 3 * place & 7] for place in range(len(tiles))]
        if spec.blank_aware:
            state[tile_cell[~is_member & (rows.region[number] == row - rows.first_row[number])].min()] = 0

    def name_of(self, instance: Any, group: int) -> tuple[Any, ...]:
        return tuple(sorted(self._tiles(group)))

    def _tiles(self, group: int) -> list[int]:
        """In the order of the members."""
        goal, tile_cell = self.database.puzzle.goal, self.lookup.tile_cell[0]
        return [goal[tile_cell[home]] for home in self.database.specs[group].homes]


def opened(database: Database, job: Job) -> PatternDatabase:
    specs = database.specs
    if database.blank_aware:  # Its own tables keep one bit of each value.
        size, building = sum(spec.entries for spec in specs), max(spec.working_memory for spec in specs)
        job.claim(tuple(specs), size, "This pattern database, with a byte for each entry,", building)
        entries = recent_tables.get(tuple(specs), lambda: whole_values(specs, job), lambda table: table, job)
    else:
        entries = load_tables(specs, job, database.on_disk)
    return PatternDatabase(TileGroups(database), entries, adds=True)


def whole_values(specs: list[TableSpec], job: Job) -> Array:
    purpose, advice = "This pattern database, with a byte for each entry,", "Use smaller groups of tiles."
    require_memory(max(spec.least_memory for spec in specs), purpose, advice)
    ends = np.cumsum([spec.entries for spec in specs])
    require_memory(int(ends[-1]) + max(spec.working_memory for spec in specs), purpose, advice)
    entries = np.empty(ends[-1], np.uint8)
    for spec, table in zip(specs, np.split(entries, ends[:-1]), strict=True):
        builder.build(spec, table, job, whole_values=True)
    return frozen(entries)
