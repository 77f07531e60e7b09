"""Pattern databases for any domain (Culberson and Schaeffer, 1998).

An *abstraction* forgets most of a state, say all but a *group* of its pieces. What is left is a puzzle small enough to
solve from every state, backwards from the target. A real solution also solves the abstract puzzle, so its distances
never overestimate. The tables of several groups may be added if no move is counted in two of them. If one is, only
their maximum is safe.
"""

import math
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np

from fewest.core.compilable import Compilable, call_compiled
from fewest.core.intrinsics import u64
from fewest.core.jit import Array, frozen
from fewest.core.jobs import Job
from fewest.core.machine import require_memory
from fewest.core.recent import Recent
from fewest.search.protocol import NONE, BuiltIn, Cost, Domain

UNREACHED = 255  # in a table of bytes. Greater distances are stored as 254, which is still a lower bound.
SLICE = 1 << 14

_tables = Recent[Array](most_bytes=500 << 20)


class Abstraction(Compilable):
    sizes: Array  # [group] its number of abstract states

    def rank(self, state: Array, group: int) -> int:
        """The number of the state's abstract state."""
        raise NotImplementedError

    def unrank(self, rank: int, group: int, state: Array) -> None:
        """Fill in a state with that rank, which holds nothing that the abstraction forgets."""
        raise NotImplementedError


class PatternDatabase(BuiltIn):
    """`backward` has the moves that lead away from the target. `key` tells its tables from any others."""

    def __init__(
        self, abstraction: Abstraction, backward: Domain, target: Array, adds: bool, key: Hashable, job: Job
    ) -> None:
        self.abstraction, self.adds, self.whole = abstraction, adds, backward.cost_type == np.int32
        self.starts = frozen(np.cumsum([0, *abstraction.sizes]))
        self.entries = _tables.get(key, lambda: self._build(backward, target, job), lambda entries: entries, job)

    def estimate(self, domain: Any, state: Array) -> Cost:
        total = 0
        for group in range(len(self.starts) - 1):
            value = self.entries[u64(self.starts[group] + self.abstraction.rank(state, group))].item()
            total = total + value if self.adds else max(total, value)
        return total

    def _build(self, backward: Domain, target: Array, job: Job) -> Array:
        size = int(self.starts[-1])
        require_memory(size * (2 if self.whole else 9), "This pattern database", "Choose smaller groups.")
        entries = np.full(size, UNREACHED, np.uint8) if self.whole else np.full(size, math.inf)
        most = UNREACHED - 1 if self.whole else math.inf
        with job.stage("Building a pattern database", total=size) as stage:
            for group, table in enumerate(np.split(entries, self.starts[1:-1])):
                is_waiting, first = np.zeros(table.size, bool), self.abstraction.rank(target.astype(np.int64), group)
                table[first], is_waiting[first] = 0, True
                arrays = table, is_waiting, target.copy(), target.copy()
                slices, _alive = call_compiled(_spread, backward, self.abstraction, group, *arrays, most)
                for done in slices:
                    job.check()
                    stage.done = self.starts[group] + done
        return frozen(entries)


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
