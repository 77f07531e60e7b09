"""Pattern databases for any domain (Culberson and Schaeffer, 1998).

An *abstraction* forgets most of a state, say all but a *group* of its pieces. What is left is a puzzle small enough to
solve from every state, backwards from the target. A real solution also solves the abstract puzzle, so its distances
never overestimate. The tables of several groups may be added if no move is counted in two of them. If one is, only
their maximum is safe.
"""

import copy
import math
from collections.abc import Hashable, Iterator
from typing import Any, Self

import numpy as np

from fewest.compiler.compilable import Compilable, call_compiled
from fewest.compiler.intrinsics import u64
from fewest.compiler.jit import Array, frozen
from fewest.compiler.patience import Patience, if_ready
from fewest.core.errors import InputError
from fewest.runtime.jobs import Job
from fewest.runtime.machine import require_memory
from fewest.runtime.recent import Recent
from fewest.search.protocol import NONE, BuiltIn, Cost, Domain
from fewest.search.storage.plain import widened

UNREACHED = 255  # in a table of bytes. Greater distances are stored as 254, which is still a lower bound.
SLICE = 1 << 14
FEW_EDGES = 50_000

recent_tables = Recent[Array](most_bytes=500 << 20)


class Abstraction(Compilable):
    sizes: Array  # [group] its number of abstract states
    views = 1  # A board is also seen in the mirror. The groups of a further view are numbered on from the first's.

    def rank(self, state: Array, group: int) -> int:
        """The number of the state's abstract state."""
        raise NotImplementedError

    def unrank(self, rank: int, group: int, state: Array) -> None:
        """Fill in a state with that rank, which holds nothing that the abstraction forgets."""
        raise NotImplementedError

    def pattern(self, rank: int, group: int, size: int) -> Array:
        """`unrank` for Python, with all the group's pieces."""
        self.unrank(rank, group, state := np.zeros(size, np.int64))
        return state

    def rank_of_pattern(self, state: Array, group: int) -> int:
        """`rank` for Python, also of a state that `unrank` has filled in."""
        return int(self.rank(state, group))

    def name_of(self, instance: Any, group: int) -> tuple[Any, ...]:
        """The group's pieces, for people."""
        raise NotImplementedError


class PatternDatabase(BuiltIn):
    """Reads the groups' tables, which lie end to end in `entries`. Its estimate is the greatest of its *lookups*.

    If it `adds`, a lookup is the sum over all groups, and there is one for each of the abstraction's views. Otherwise
    each group is a lookup.
    """

    def __init__(self, abstraction: Abstraction, entries: Array, adds: bool) -> None:
        self.abstraction, self.entries, self.adds = abstraction, entries, adds
        self.fold = 1  # An entry stands for so many ranks in a row.
        self.starts, groups = frozen(np.cumsum([0, *abstraction.sizes])), len(abstraction.sizes)
        self.lookups, self.whole = abstraction.views if adds else groups, entries.dtype == np.uint8

    def estimate(self, domain: Any, state: Array) -> Cost:
        best = 0
        for lookup in range(self.lookups):
            best = max(best, self.look_up(state, lookup))
        return best

    def look_up(self, state: Array, lookup: int) -> Cost:
        total, groups = 0, len(self.starts) - 1
        for group in range(groups) if self.adds else range(lookup, lookup + 1):
            rank = self.abstraction.rank(state, lookup * groups + group if self.adds else group)
            total += self.entries[u64(self.starts[group] + (rank if self.fold == 1 else rank // self.fold))].item()
        return total

    def table_sizes(self) -> dict[int, int]:
        return {id(self.entries): self.entries.nbytes}

    def table(self, group: int) -> Array:
        return self.entries[self.starts[group] : self.starts[group + 1]]

    def opened(self, job: Job) -> "PatternDatabase | None":
        return self

    def with_symmetries(self) -> "PatternDatabase":
        raise InputError("`symmetric` is a switch for permutation puzzles whose pieces all differ. Leave it out.")

    def with_duals(self) -> "PatternDatabase | None":
        """With as many lookups again, if it has a quicker way to make them than to write out the dual state."""
        return None

    def with_folded(self, entries: Array, fold: int) -> Self:
        own = copy.copy(self)
        own.entries, own.fold, own.consistent = entries, fold, False
        own.starts = frozen(np.cumsum([0, *-(-self.abstraction.sizes // fold)]))
        return own

    def folded(self, fold: int, job: Job) -> Array:
        """Its entries, with the least of each `fold` in a row standing for them all (Felner and others, 2007)."""
        with job.stage("Folding a pattern database"):
            parts, step = [], fold * max(SLICE * 64 // fold, 1)
            for table in map(self.table, range(len(self.starts) - 1)):
                for first in range(0, table.size, step):
                    job.check()
                    some = table[first : first + step]
                    parts.append(np.minimum.reduceat(some, np.arange(0, some.size, fold)))
        return frozen(np.concatenate(parts))


def built(
    abstraction: Abstraction, backward: Domain, target: Array, adds: bool, key: Hashable, job: Job
) -> PatternDatabase:
    """`backward` has the moves that lead away from the target. `key` tells its tables from any others."""
    entry_bytes = 1 if backward.cost_type == np.int32 else 8
    job.claim(key, entry_bytes * int(abstraction.sizes.sum()), "This pattern database", int(abstraction.sizes.max()))
    entries = recent_tables.get(key, lambda: _build(abstraction, backward, target, job), lambda table: table, job)
    return PatternDatabase(abstraction, entries, adds)


def _build(abstraction: Abstraction, backward: Domain, target: Array, job: Job) -> Array:
    starts, whole = np.cumsum([0, *abstraction.sizes]), backward.cost_type == np.int32
    size, most = int(starts[-1]), UNREACHED - 1 if whole else math.inf
    require_memory(size * (2 if whole else 9), "This pattern database", "Choose smaller groups.")
    entries = np.full(size, UNREACHED, np.uint8) if whole else np.full(size, math.inf)
    with job.stage("Building a pattern database", total=size) as stage:
        for group, table in enumerate(np.split(entries, starts[1:-1])):
            is_waiting, first = np.zeros(table.size, bool), abstraction.rank(target.astype(np.int64), group)
            table[first], is_waiting[first] = 0, True
            for done in _slices(backward, abstraction, group, table, is_waiting, target, most):
                job.check()
                stage.done = starts[group] + done
    return frozen(entries)


def _slices(
    domain: Domain, abstraction: Abstraction, group: int, table: Array, is_waiting: Array, target: Array, most: Cost
) -> Iterator[int]:
    """Python fills a small table sooner than the kernel is compiled."""
    first = domain, abstraction, group, table, is_waiting

    def call() -> tuple[Any, object]:
        return call_compiled(_spread, *first, target.copy(), target.copy(), most)

    called = if_ready(call) if abstraction.sizes.sum() * domain.move_count <= FEW_EDGES else call()
    if isinstance(called, Patience):
        with called.spending():
            yield from _spread(*first, widened(target), widened(target), most)
    else:
        yield from called[0]


def _spread(
    domain: Domain,
    abstraction: Abstraction,
    group: int,
    table: Array,
    is_waiting: Array,
    state: Array,
    child: Array,
    most: Cost,
) -> Iterator[int]:
    """Dijkstra's algorithm, with the table as its own queue: each sweep expands the waiting entries that are nearest.

    If costs vary, a sweep takes a band of distances. An entry that is lowered after its turn just waits again.
    """
    done, reach, is_last = 0, 0.0, False
    while not is_last:
        least, band = math.inf, 0.0
        for rank in range(table.size):
            if not is_waiting[rank]:
                continue
            distance = table[rank].item()
            if distance > reach:
                least = min(least, distance)
                continue
            is_waiting[rank], done = False, done + 1
            abstraction.unrank(rank, group, state)
            move = domain.next_move(state, NONE, NONE)
            while move != NONE:
                for index in range(state.size):
                    child[index] = state[index]
                domain.apply(child, move)
                cost, other = domain.cost(state, move), u64(abstraction.rank(child, group))
                if min(distance + cost, most) < table[other]:
                    table[other], is_waiting[other] = min(distance + cost, most), True
                    least, band = min(least, table[other].item()), max(band, cost - domain.least_cost)
                move = domain.next_move(state, NONE, move)
            if done % SLICE == 0:
                yield done
        reach, is_last = least + max(band, domain.least_cost) / 2, least == math.inf
