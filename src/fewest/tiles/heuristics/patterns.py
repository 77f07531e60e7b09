"""Additive pattern databases (Korf and Felner, 2002) as a heuristic.

Each table counts the moves of its own group of tiles, so the values add up. The estimate is the greater of
that sum for the board and for its mirror image. The memo holds a word for each slot (see patterns/lookup.py).
"""

import functools
from dataclasses import dataclass

from fewest.compiler.intrinsics import i64, prefetch, u64
from fewest.compiler.jit import Array, helper
from fewest.runtime import store
from fewest.runtime.jobs import Job
from fewest.tiles.heuristics.base import Code, Evaluator, Heuristic
from fewest.tiles.heuristics.stages import Slide, Stages, whole_step
from fewest.tiles.patterns import partitions
from fewest.tiles.patterns.database import Database
from fewest.tiles.patterns.lookup import (
    NO_SLOT,
    Lookup,
    bit_address,
    blank_aware_value,
    classic_address,
    classic_value,
    read_word,
    rises,
    stored_bit,
    with_value,
)
from fewest.tiles.patterns.ranking import slide, value_of
from fewest.tiles.patterns.spec import TableSpec
from fewest.tiles.puzzle import Puzzle, find_blank

VAST = 10**10  # bytes


@functools.cache
def code(views: int, groups: int, blank_aware: bool) -> Code:
    @helper
    def start(lookup: Lookup, tiles: Array, memo: Array) -> int:
        best = 0
        for view in range(views):
            total = 0
            for slot in range(view * groups, (view + 1) * groups):
                word = read_word(lookup, tiles, view, slot)
                if blank_aware:
                    value = blank_aware_value(lookup, slot, word, i64(lookup.cell_of[view, find_blank(tiles)]))
                else:
                    value = classic_value(lookup, slot, word)
                memo[slot] = with_value(word, value)
                total += value
            best = max(best, total)
        return best

    @helper
    def ask(view: int, lookup: Lookup, old: Array, notes: Array, move: Slide) -> None:
        """Note the word of the tile's group after the move, and the address of its entry."""
        tile, source, target = move
        own = u64(lookup.slot_of[view, tile])
        if own != NO_SLOT:
            blank = lookup.cell_of[view, source]
            word = slide(old[own], 1 << blank | 1 << lookup.cell_of[view, target])
            address = bit_address(lookup, own, word, blank) if blank_aware else classic_address(lookup, own, word)
            notes[0], notes[1] = word, address
            prefetch(lookup.entries, address >> 3 if blank_aware else address)

    @helper
    def finish(view: int, lookup: Lookup, tiles: Array, old: Array, new: Array, notes: Array, move: Slide) -> int:
        total = 0
        for group in range(groups):
            slot = u64(view * groups + group)
            new[slot] = old[slot]
            total += value_of(old[slot])
        own = u64(lookup.slot_of[view, move[0]])
        if own != NO_SLOT:
            word, address = notes[0], notes[1]
            if blank_aware:
                value = value_of(word) + 2 * rises(value_of(word), stored_bit(lookup, address)) - 1
            else:
                value = i64(lookup.entries[u64(address)])
            new[own] = with_value(word, value)
            total += value - value_of(word)
        return total

    stages = Stages(views, 2, ask, finish)  # Each view's sum is a stage.
    return Code(f"patterns-{views}-{groups}-{blank_aware}", views * groups, start, whole_step(stages), stages)


@dataclass(frozen=True, repr=False)
class Patterns(Heuristic):
    """Give the groups of tiles, or only their sizes for the usual groups."""

    blank_aware: bool
    sizes: tuple[int, ...] = ()
    groups: partitions.Partition = ()
    mirror: bool = True
    on_disk: bool = True

    @property
    def name(self) -> str:
        kind = "zpdb" if self.blank_aware else "pdb"
        groups = (
            "".join(f"-{size}" for size in self.sizes) or f"({'/'.join(' '.join(map(str, g)) for g in self.groups)})"
        )
        return kind + groups + ("" if self.mirror else " without the mirror")

    @property
    def consistent(self) -> bool:
        # A classic entry is a minimum over regions, and neighbouring entries may take it from different ones.
        return self.blank_aware

    def database(self, puzzle: Puzzle) -> Database:
        groups = partitions.by_sizes(puzzle, self.sizes) if self.sizes else partitions.check(puzzle, self.groups)
        return Database(puzzle, groups, self.blank_aware, self.mirror, self.on_disk)

    def check_fit(self, puzzle: Puzzle) -> None:
        self.database(puzzle)

    def table_names(self, puzzle: Puzzle) -> list[str]:
        return [spec.name for spec in self.database(puzzle).specs if self.on_disk]

    def tiles_counted(self, puzzle: Puzzle) -> set[int]:
        return self.database(puzzle).tiles

    def steps_without_tiles(self, puzzle: Puzzle) -> bool:
        return True

    def table_bytes(self, puzzle: Puzzle) -> int:
        return sum(spec.size for spec in self.database(puzzle).specs)

    def missing(self, puzzle: Puzzle) -> list[TableSpec]:
        """The tables that would have to be built."""
        return [spec for spec in self.database(puzzle).specs if not (self.on_disk and store.header_of(spec.name))]

    def memory(self, puzzle: Puzzle) -> tuple[int, int]:
        missing = self.missing(puzzle)
        if (least := max((spec.least_memory for spec in missing), default=0)) > VAST:  # Even counting it takes long.
            return least, 0
        return self.table_bytes(puzzle), max((spec.working_memory for spec in missing), default=0)

    def prepare(self, puzzle: Puzzle, job: Job) -> Evaluator:
        database = self.database(puzzle)
        return Evaluator(code(len(database.views), len(database.partition), self.blank_aware), database.open(job))
