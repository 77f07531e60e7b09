"""From a puzzle and a partition to the tables in memory, building those that are missing."""

import itertools
import weakref
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fewest.compiler.jit import Array, frozen, on_huge_pages
from fewest.runtime import store
from fewest.runtime.jobs import Job
from fewest.runtime.machine import require_disk, require_memory
from fewest.tiles.patterns import builder
from fewest.tiles.patterns.lookup import NO_SLOT, Lookup
from fewest.tiles.patterns.partitions import Partition, standard_position
from fewest.tiles.patterns.ranking import dark_cells, first_set, ranking_of
from fewest.tiles.patterns.spec import TableSpec
from fewest.tiles.puzzle import Puzzle, neighbour_table

# Goals that differ by a reflection share their tables, for as long as any search holds them.
_in_memory = weakref.WeakValueDictionary[tuple[str, ...], Array]()


@dataclass(frozen=True)
class Database:
    """A puzzle's additive tables for one partition."""

    puzzle: Puzzle
    partition: Partition
    blank_aware: bool
    mirror: bool = True
    on_disk: bool = True

    @property
    def specs(self) -> list[TableSpec]:
        """A table for each group."""
        shape, cell_of = standard_position(self.puzzle)
        homes = [cell_of[cell] for cell in self.puzzle.home]
        return [
            TableSpec(shape, tuple(sorted(homes[tile] for tile in group)), homes[0], self.blank_aware)
            for group in self.partition
        ]

    @property
    def views(self) -> list[Sequence[int]]:
        """For each view, where it sees each cell."""
        plain, mirror = standard_position(self.puzzle).cells, self.puzzle.mirror
        return [plain, [plain[cell] for cell in mirror]] if mirror and self.mirror else [plain]

    @property
    def tiles(self) -> set[int]:
        """Those whose moves it counts, in any view."""
        return {self.puzzle.goal[view.index(home)] for view in self.views for spec in self.specs for home in spec.homes}

    @property
    def covers_every_tile(self) -> bool:
        return sum(map(len, self.partition)) == self.puzzle.size - 1

    def open(self, job: Job) -> Lookup:
        return self.lookup_in(load_tables(self.specs, job, self.on_disk))

    def lookup_in(self, entries: Array) -> Lookup:
        specs, views = self.specs, self.views
        slot_of = np.full((len(views), self.puzzle.size), NO_SLOT, np.uint8)
        member_of = np.zeros_like(slot_of)
        for (view, cell_of), (group, spec) in itertools.product(enumerate(views), enumerate(specs)):
            for member, home in enumerate(spec.homes):
                tile = self.puzzle.goal[cell_of.index(home)]
                slot_of[view, tile], member_of[view, tile] = view * len(specs) + group, member
        return lookup_for(specs, entries, len(views))._replace(
            slot_of=frozen(slot_of),
            member_of=frozen(member_of),
            cell_of=frozen(np.array(views, np.uint8)),
            tile_cell=frozen(np.argsort(views).astype(np.uint8)),
        )


def lookup_for(specs: list[TableSpec], entries: Array, views: int = 1) -> Lookup:
    """For tables that stand end to end. It says nothing yet of which tiles they follow."""
    shape, blank_aware = specs[0].shape, specs[0].blank_aware
    sizes, no_tiles = tuple(sorted({len(spec.homes) for spec in specs})), frozen(np.zeros((0, 0), np.uint8))
    starts = list(itertools.accumulate((spec.size for spec in specs[:-1]), initial=0))
    row_bytes = [spec.size // (spec.rows if blank_aware else spec.sets) for spec in specs]
    if not blank_aware:  # A classic row is a set, and sets are numbered on from the smaller sizes.
        for group, spec in enumerate(specs):
            starts[group] -= first_set(shape[0] * shape[1], sizes, len(spec.homes)) * row_bytes[group]

    def by_slot(values: list[int]) -> Array:
        return frozen(np.array(values * views, np.int64))

    return Lookup(
        ranking=ranking_of(shape, sizes),
        entries=entries,
        start=by_slot(starts),
        row_bytes=by_slot(row_bytes),
        members=by_slot([len(spec.homes) for spec in specs]),
        home_cells=by_slot([spec.cells for spec in specs]),
        slot_of=no_tiles,
        member_of=no_tiles,
        cell_of=no_tiles,
        tile_cell=no_tiles,
        neighbour=neighbour_table(shape),
        dark_cells=dark_cells(shape),
    )


def load_tables(specs: list[TableSpec], job: Job, on_disk: bool = True) -> Array:
    """The tables' bytes, end to end. Unless they are `on_disk`, they are built anew and not saved."""
    key = tuple(str(store.path_of(spec.name) if on_disk else spec.name) for spec in specs)
    if (entries := _in_memory.get(key)) is not None:
        return entries
    _make_ready(specs, job, on_disk)
    ends = np.cumsum([spec.size for spec in specs])
    entries = on_huge_pages(int(ends[-1]), np.uint8)
    _fill(specs, np.split(entries, ends[:-1]), job, on_disk)
    _in_memory[key] = frozen(entries)
    return entries


def fill_tables(specs: list[TableSpec], tables: list[Array], job: Job) -> None:
    """Read or build each table into its array."""
    _make_ready(specs, job, on_disk=True)
    _fill(specs, tables, job, on_disk=True)


def _make_ready(specs: list[TableSpec], job: Job, on_disk: bool) -> None:
    """Refuse what does not fit, before anything is built."""
    missing = [spec for spec in specs if not (on_disk and store.header_of(spec.name))]
    purpose, advice = "This pattern database", "Use smaller groups of tiles."
    require_memory(max((spec.least_memory for spec in missing), default=0), purpose, advice)
    size = sum(spec.size for spec in specs)
    require_memory(size + max((spec.working_memory for spec in missing), default=0), purpose, advice)
    if missing:
        require_disk(sum(spec.size for spec in missing) * on_disk, store.folder(), purpose)
        with job.stage("Compiling the table builder"):
            builder.compile_builder()


def _fill(specs: list[TableSpec], tables: list[Array], job: Job, on_disk: bool) -> None:
    with job.on_all_cores() as wide:
        for spec, table in zip(specs, tables, strict=True):
            (_fetch if on_disk else builder.build)(spec, table, wide)
    builder.row_graph.cache_clear()


def _fetch(spec: TableSpec, table: Array, job: Job) -> None:
    store.fetch(spec.name, lambda: builder.build(spec, table, job), job, into=table)
