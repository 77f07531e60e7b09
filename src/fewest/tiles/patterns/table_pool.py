"""The tables and the cache of edges that all searches from both ends share, on one shape of board."""

import functools
import threading
from collections.abc import Iterable

import numpy as np

from fewest.core.jit import frozen, on_huge_pages
from fewest.core.jobs import Job
from fewest.tiles.patterns.database import fill_tables, lookup_for
from fewest.tiles.patterns.spec import TableSpec
from fewest.tiles.patterns.views import View, views_for
from fewest.tiles.puzzle import Shape

LEAST_CACHE_BITS, MOST_CACHE_BITS = 6, 25  # up to 268 MB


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
