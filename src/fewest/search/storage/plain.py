"""The storage of a search that runs as Python: dicts and heapq, in place of hashing and heaps by hand.

Each class keeps the rules of the one that it extends, and replaces only how things are kept, so the counts agree.
Costs here are Python's own numbers, which are exact at any size.
"""

import heapq
import itertools
import math
from collections import defaultdict
from types import SimpleNamespace
from typing import Any

import numpy as np

from fewest.compiler.compilable import switch
from fewest.compiler.jit import Array
from fewest.search.protocol import NONE, Cost, Domain, Heuristic
from fewest.search.storage.graph import ALL, Graph, finite
from fewest.search.storage.log import FIRST_TALLY, Log
from fewest.search.storage.open_list import OpenList
from fewest.search.storage.path import Path
from fewest.search.storage.records import Rows

NODE_BYTES = 800  # about what Python needs for a node, besides its state
TIMES_LARGER = 10  # a record is, in Python


def plain_records() -> Any:
    return defaultdict(SimpleNamespace)


def widened(state: Array) -> Array:
    """A copy on which arithmetic does not overflow, as in a kernel."""
    return state.copy() if state.dtype.hasobject else state.astype(np.int64)


def key_of(state: Array) -> Any:
    """For a dict of widened states."""
    return state[0] if state.dtype.hasobject else state.tobytes()


class PlainRows(Rows):
    def __init__(self, count: int) -> None:
        self._states: dict[int, Array] = {}
        self._count = count

    def put(self, row: int, state: Array) -> None:
        self._states[row] = widened(state)

    def get(self, row: int) -> Array:
        return self._states[row]

    def copy(self, source: int, target: int) -> None:
        self._states[target] = self._states[source].copy()

    def __len__(self) -> int:
        return len(self._states)

    def key(self, row: int) -> Any:
        return key_of(self._states[row])

    def are_equal(self, row: int, other: int) -> bool:
        return bool(self.key(row) == self.key(other))

    def are_full(self, row: int) -> bool:
        return row >= self._count


class PlainGraph(Graph):
    rows: PlainRows

    def __init__(self, capacity: int, ceiling: Cost) -> None:
        self.rows, self.nodes, self.ceiling = PlainRows(capacity), plain_records(), finite(ceiling)
        self.tally, self._known = [SimpleNamespace(count=0)], dict[Any, int]()

    def copy_record(self, source: int, target: int) -> None:
        self.nodes[target] = SimpleNamespace(**vars(self.nodes[source]))

    def place_of(self, row: int, side: int) -> Any:
        return self.rows.key(row), side

    def node_at(self, place: Any) -> int:
        return self._known.get(place, NONE)

    def enter(self, place: Any, node: int) -> None:
        self._known[place] = node

    def look_ahead(self, domain: Domain, heuristic: Heuristic, parent: int, children: range) -> None:
        pass

    def ask_for(self, row: int) -> None:
        pass

    def make_room(self, count: int) -> None:
        pass

    def column(self, name: str, nodes: slice | Array = ALL) -> Array:
        numbers = range(self.count())[nodes] if isinstance(nodes, slice) else nodes.tolist()
        return np.array([getattr(self.nodes[node], name) for node in numbers], object)

    def states(self) -> Array:
        return np.array([self.state(node) for node in range(self.count())])


class PlainOpenList(OpenList):
    def __init__(self) -> None:
        self.heap, self._clock = [], itertools.count()

    def push(self, key: Cost, tie: Cost, node: int) -> None:
        heapq.heappush(self.heap, (key, tie, -next(self._clock), node))

    def peek(self) -> int:
        return self.heap[0][-1] if self.heap else NONE

    def least_key(self) -> Cost:
        return self.heap[0][0] if self.heap else math.inf

    def remove_first(self) -> None:
        heapq.heappop(self.heap)

    def clear(self) -> None:
        self.heap.clear()

    def heap_bytes(self) -> int:
        return 0


class PlainPath(Path):
    def __init__(self, capacity: int, checks_cycles: bool) -> None:
        self.rows, self.frames, self.checks_cycles = PlainRows(capacity), plain_records(), switch(checks_cycles)
        self.infinity, self.deepest = math.inf, [0]


class PlainLog(Log):
    def __init__(self, domain: Domain, ceiling: Cost) -> None:
        super().__init__(domain, ceiling)
        self.tally, self.marks = [SimpleNamespace(**FIRST_TALLY)], plain_records()
