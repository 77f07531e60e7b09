"""The nodes that wait to be expanded: least key first, then least tie, then newest.

It is a heap of stacks. Nodes with the same key and tie share a stack, and only the stacks are in the heap. With whole
costs there are few, so this is nearly as quick as an array of buckets; with decimal costs it is a plain binary heap.

A stack is a ring through `below`, known by its oldest node, the *base*: below[base] is the newest node, and each of
the others is above the one that came before it. A small table remembers the latest stacks. One that it has forgotten
just gets a younger twin in the heap.

A search that dives pushes a new best node and takes it straight back. Such a stack skips the heap: it goes on the
*front*, a pile that is sorted because each stack on it was the best of all when it came.
"""

import math
from typing import Any

import numpy as np

from fewest.compiler.compilable import Compilable
from fewest.compiler.intrinsics import i64, unsigned
from fewest.search.protocol import NONE, Cost
from fewest.search.storage.graph import OPEN, Graph
from fewest.search.storage.records import record_type

STACK = record_type(key="f8", tie="f8", base="i4", age="u4")
LINK_BYTES = 4  # for each node
RECENT, MOST_IN_FRONT = 1 << 10, 1 << 8
_TALLY = record_type(size="i8", in_front="i8", peak="i8", made="i8")


class OpenList(Compilable):
    """A node may be in it only once at a time."""

    heap: Any
    front: Any
    recent: Any
    tally: Any

    def __init__(self, capacity: int) -> None:
        self.heap, self.front = np.empty(capacity + 2, STACK), np.empty(MOST_IN_FRONT + 1, STACK)
        self.below, self.tally = np.empty(capacity, np.int32), np.zeros(1, _TALLY)
        self.recent = np.zeros(RECENT, STACK)  # An age of 0 marks a free entry.
        self.heap[1] = self.front[0] = (math.inf, math.inf, NONE, 0)  # It follows every real stack, and stays.
        self.tally["size"] = 1

    def push(self, key: Cost, tie: Cost, node: int) -> None:
        stack, tally = self.recent[self.slot(key, tie)], self.tally[0]
        if (stack.age != 0) & (stack.key == key) & (stack.tie == tie):
            self.below[unsigned(node)], self.below[unsigned(stack.base)] = self.below[unsigned(stack.base)], node
            return
        tally.made += 1
        stack.key, stack.tie, stack.base, stack.age = key, tie, node, tally.made
        self.below[unsigned(node)] = node
        if self.precedes(stack, self.first()) and tally.in_front < MOST_IN_FRONT:
            tally.in_front += 1
            self.front[unsigned(tally.in_front)] = stack
            return
        tally.size += 1
        tally.peak = max(tally.peak, tally.size)
        hole = i64(tally.size)  # The heap counts from 1, so that a parent is at half its child's index.
        while hole > 1 and self.precedes(stack, self.heap[unsigned(hole >> 1)]):
            self.heap[unsigned(hole)] = self.heap[unsigned(hole >> 1)]
            hole >>= 1
        self.heap[unsigned(hole)] = stack

    def first(self) -> Any:
        in_front = self.front[unsigned(self.tally[0].in_front)]
        return self.heap[1] if self.precedes(self.heap[1], in_front) else in_front

    def peek(self) -> int:
        base = self.first().base
        return i64(self.below[unsigned(base)]) if base != NONE else NONE

    def least_key(self) -> Cost:
        return self.first().key

    def remove_first(self) -> None:
        first, tally = self.first(), self.tally[0]
        node = self.below[unsigned(first.base)]
        if node != first.base:
            self.below[unsigned(first.base)] = self.below[unsigned(node)]
            return
        known = self.recent[self.slot(first.key, first.tie)]
        known.age *= known.age != first.age
        if first.age == self.front[unsigned(tally.in_front)].age:
            tally.in_front -= 1
            return
        last, hole = self.heap[unsigned(tally.size)], 1
        tally.size -= 1
        while 2 * hole <= tally.size:
            child = 2 * hole
            child += self.precedes(self.heap[unsigned(child + 1)], self.heap[unsigned(child)])  # at worst `last` itself
            if not self.precedes(self.heap[unsigned(child)], last):
                break
            self.heap[unsigned(hole)] = self.heap[unsigned(child)]
            hole = child
        self.heap[unsigned(hole)] = last

    def clear(self) -> None:
        self.tally[0].size, self.tally[0].in_front, self.heap[1] = 1, 0, self.front[0]
        for stack in self.recent:
            stack.age = 0

    def best(self, graph: Graph) -> int:
        """The first node that is still open, or NONE. Those before it are thrown away; it stays."""
        node = self.peek()
        while node != NONE and graph.nodes[unsigned(node)].status != OPEN:
            self.remove_first()
            node = self.peek()
        return node

    def best_key(self, graph: Graph) -> Cost:
        """That node's key; infinite if there is none."""
        self.best(graph)
        return self.least_key()

    def precedes(self, a: Any, b: Any) -> bool:
        # & and | in place of `and` and `or`: branches here would be mispredicted half of the time.
        return bool((a.key < b.key) | (a.key == b.key) & ((a.tie < b.tie) | (a.tie == b.tie) & (a.age > b.age)))

    def slot(self, key: Cost, tie: Cost) -> int:
        return i64(min(abs(67.0 * key + tie), 1e18)) & RECENT - 1

    def heap_bytes(self) -> int:
        return int(self.tally[0].peak) * STACK.itemsize
