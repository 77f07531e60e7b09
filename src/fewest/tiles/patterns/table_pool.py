"""The tables and the cache of edges that all searches from both ends share, on one shape of board.

A search from both ends needs tables towards its start, whose blank may be on any cell. Groups that are reflections of
each other share a table, so that seven tables serve every 24-puzzle.
"""

import functools
import itertools
import threading
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from fewest.compiler.jit import frozen, on_huge_pages
from fewest.runtime.jobs import Job
from fewest.tiles.patterns.database import fill_tables, lookup_for
from fewest.tiles.patterns.partitions import PUBLISHED
from fewest.tiles.patterns.spec import TableSpec
from fewest.tiles.puzzle import OFF_BOARD, Shape, neighbour_table, reflections

# Four blocks of 2x3 round the middle of a 5x5 board. The block that holds the blank takes the middle in its place.
PINWHEEL, MIDDLE = ((0, 1, 2, 5, 6, 7), (3, 4, 8, 9, 13, 14), (17, 18, 19, 22, 23, 24), (10, 11, 15, 16, 20, 21)), 12
LEAST_CACHE_BITS, MOST_CACHE_BITS = 6, 25  # up to 268 MB


class Group(NamedTuple):
    """Some goal cells, and how their table sees the board."""

    spec: TableSpec
    homes: tuple[int, ...]  # in the order of the table's members
    cell_of: tuple[int, ...]  # [cell] the table's cell


View = tuple[Group, ...]


def views_for(shape: Shape, sizes: tuple[int, ...], blank: int) -> tuple[View, ...]:
    """For goals with the blank on this cell: the pinwheel turning each way, or else bands of rows and of columns."""
    rows, columns = shape
    by_columns = [row * columns + column for column in range(columns) for row in range(rows)]
    partitions = []
    for cells in (range(rows * columns), by_columns):
        if (shape, sizes) == ((5, 5), (6, 6, 6, 6)):
            partitions.append([[MIDDLE if cells[i] == blank else cells[i] for i in block] for block in PINWHEEL])
        else:
            others = (cell for cell in cells if cell != blank)
            partitions.append([list(itertools.islice(others, size)) for size in sizes])
    default = PUBLISHED.get((shape, sizes), ())
    return tuple(tuple(_on_shared_table(shape, homes, blank, default) for homes in groups) for groups in partitions)


def _on_shared_table(shape: Shape, homes: Sequence[int], blank: int, default: Sequence[tuple[int, ...]]) -> Group:
    """Of all the group's reflections, always the same one is taken: a `usual` one if possible, as it may be built."""
    groups = []
    for (rows, columns), cell_of in reflections(shape):
        if (rows, columns) == shape:
            members = tuple(sorted(homes, key=cell_of.__getitem__))
            seen = tuple(cell_of[home] for home in members)
            # A table knows only the region of the blank's goal, so any cell of that region can stand for it.
            spec = TableSpec(shape, seen, max(_region(shape, seen, cell_of[blank])), blank_aware=True)
            groups.append(Group(spec, members, cell_of))
    return min(groups, key=lambda group: (-group.spec.blank, group.spec.homes not in default, group.spec.homes))


def _region(shape: Shape, taken: tuple[int, ...], cell: int) -> list[int]:
    region = [cell]
    for inside in region:
        region += set(neighbour_table(shape)[inside].tolist()) - {OFF_BOARD, *taken, *region}
    return region


class TablePool:
    """It has a place for each table that any board may need. A place takes no memory until it is filled."""

    def __init__(self, shape: Shape, sizes: tuple[int, ...], most_cache_bits: int) -> None:
        self.views = [views_for(shape, sizes, blank) for blank in range(shape[0] * shape[1])]
        self.specs = specs_of(view for views in self.views for view in views)
        ends = np.cumsum([spec.size for spec in self.specs])
        entries = on_huge_pages(int(ends[-1]), np.uint8)
        self.lookup = lookup_for(self.specs, frozen(entries.view()))
        self._unfilled = dict(zip(self.specs, np.split(entries, ends[:-1]), strict=True))
        self._lock = threading.Lock()

        self.cache_bits = min(most_cache_bits, sum(spec.entries for spec in self.specs).bit_length())
        self.cache = on_huge_pages(1 << self.cache_bits, np.int64)

    def fill(self, specs: Iterable[TableSpec], job: Job) -> None:
        with job.holding(self._lock):
            wanted = [spec for spec in specs if spec in self._unfilled]
            fill_tables(wanted, [self._unfilled[spec] for spec in wanted], job)
            for spec in wanted:
                del self._unfilled[spec]


def cache_bits(most_bytes: int) -> int:
    """A cache has 2^bits words."""
    return min(max((most_bytes // 8).bit_length() - 1, LEAST_CACHE_BITS), MOST_CACHE_BITS)


def specs_of(views: Iterable[View]) -> list[TableSpec]:
    return list(dict.fromkeys(group.spec for view in views for group in view))


@functools.cache
def specs_between(shape: Shape, sizes: tuple[int, ...], blanks: tuple[int, ...]) -> list[TableSpec]:
    """The tables for a start and a goal that have their blanks on these cells."""
    return specs_of(view for blank in blanks for view in views_for(shape, sizes, blank))
