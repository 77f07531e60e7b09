"""The nodes of a search that remembers where it has been.

A *node* is a number. It has a state, and a record: its parent, the move from there, g, h and a status. Nodes are never
changed to take a cheaper path. That path gets a new node, and the old one is *retired*, so g is always the cost of the
chain of parents.

`children` writes a node's children into the free rows at the end, and `keep` makes one of them a node.

The hash table has linear probing. An entry is 32 bits: the node + 1 in the low ones, and in the rest a *tag* from the
hash, which spares most comparisons of states. A *place* is an entry's index, with the tag above it. Both sides of a
bidirectional search share the table, so the other side's node for a state is in the cache line just read.
"""

import math
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from fewest.compiler.compilable import Compilable, not_inlined
from fewest.compiler.intrinsics import i64, prefetch, seldom, unsigned
from fewest.compiler.jit import Array
from fewest.core.costs import ROUNDING
from fewest.search.protocol import NONE, Cost, Domain, Heuristic
from fewest.search.storage.records import Rows, record_type

OPEN, CLOSED, RETIRED = range(3)  # An algorithm may have more, which also count as open.
FORWARD, BACKWARD, NO_SIDE = 0, 1, 2
ROOT = 0
MOST_NODES = 1 << 30
MOST_LOAD = 0.75
TABLE_BYTES = 4 / MOST_LOAD  # for each node
FIRST_TABLE = 1 << 10
LOW_HALF = 0xFFFFFFFF
LOOK_AHEAD = 16
BLOCK, ALL = 1 << 16, slice(None)
_TALLY = record_type(count="i8", table_size="i8", grow_at="i8")


def node_type(cost_type: Any, **more: Any) -> "np.dtype[Any]":
    """16 bytes where costs are small and whole."""
    move_type = "i2" if cost_type == np.int32 else "i4"
    return record_type(g=cost_type, h=cost_type, **more, parent="i4", move=move_type, status="u1", side="u1")


def finite(ceiling: Cost) -> float:
    """So that a move of infinite cost is never made."""
    return min(float(ceiling), sys.float_info.max)


class Graph(Compilable):
    nodes: Any
    tally: Any

    def __init__(self, like: Array, node: "np.dtype[Any]", capacity: int, ceiling: Cost) -> None:
        """No path may cost more than the `ceiling`."""
        self.rows, self.nodes, self.ceiling = Rows(like, capacity), np.empty(capacity, node), finite(ceiling)
        self.table = np.zeros(int(capacity / MOST_LOAD) + 2, np.uint32)
        self.node_mask = (1 << capacity.bit_length()) - 1
        self.tally = np.array([(0, 0, 0)], _TALLY)

    def count(self) -> int:
        return int(self.tally[0].count)

    def state(self, node: int) -> Array:
        return self.rows.get(node)

    def add_root(self, side: int, h: Cost) -> int:
        """Make a node of the start, which is in row 0, or of the goal, which is in row 1."""
        root = self.nodes[side]
        root.parent, root.move, root.g, root.side = NONE, NONE, 0, side
        self.make_room(side + 1)
        return self.keep(side, self.place_of(side, side), h)

    def children(self, domain: Domain, parent: int) -> range:
        """The rows of all the node's children. Making them together lets their hash look-ups overlap."""
        state, node = self.state(parent), self.nodes[unsigned(parent)]
        first = end = self.count()
        move = domain.next_move(state, node.move, NONE)
        while move != NONE:
            g = node.g + domain.cost(state, move)
            if g <= self.ceiling:
                self.make_child(domain, parent, move, g, end)
                end += 1
            move = domain.next_move(state, node.move, move)
        self.make_room(end)
        return range(first, end)

    def make_child(self, domain: Domain, parent: int, move: int, g: Cost, row: int) -> None:
        if self.rows.are_full(row):
            raise MemoryError
        self.rows.copy(parent, row)
        domain.apply(self.state(row), move)
        child = self.nodes[unsigned(row)]
        child.parent, child.move, child.g, child.side = parent, move, g, self.nodes[unsigned(parent)].side
        self.ask_for(row)

    def look_ahead(self, domain: Domain, heuristic: Heuristic, parent: int, children: range) -> None:
        """Only for speed. A child with its parent's f is expanded next, so fetch its own children's entries now."""
        node, spare = self.nodes[unsigned(parent)], children.stop
        if not heuristic.is_cheap or self.rows.are_full(spare):
            return
        for row in children:
            child = self.nodes[unsigned(row)]
            if child.g + heuristic.step(domain, self.state(parent), node.h, child.move, 0, 1) <= node.g + node.h:
                move = domain.next_move(self.state(row), child.move, NONE)
                while move != NONE:
                    self.rows.copy(row, spare)
                    domain.apply(self.state(spare), move)
                    self.ask_for(spare)
                    move = domain.next_move(self.state(row), child.move, move)

    def is_cheaper(self, row: int, old: int) -> bool:
        """Whether a child is the first or the cheapest path to its state, whose node so far is `old`."""
        return old == NONE or bool(self.nodes[unsigned(row)].g < self.nodes[unsigned(old)].g)

    def is_closed(self, node: int) -> bool:
        return node != NONE and bool(self.nodes[unsigned(node)].status == CLOSED)

    def keep(self, row: int, place: Any, h: Cost) -> int:
        """Make the child in this row the open node for its state, and return that node."""
        new, old = self.count(), self.node_at(place)
        if old != NONE:
            self.nodes[unsigned(old)].status = RETIRED
        if row != new:  # Close the gap that its cut siblings left.
            self.rows.copy(row, new)
            self.copy_record(row, new)
        self.nodes[unsigned(new)].h, self.nodes[unsigned(new)].status = h, OPEN
        self.enter(place, new)
        self.tally[0].count = new + 1
        return new

    def copy_record(self, source: int, target: int) -> None:
        self.nodes[unsigned(target)] = self.nodes[unsigned(source)]

    # ---- The hash table

    def place_of(self, row: int, side: int) -> Any:
        """Where the table has this side's node for the row's state, or would put it."""
        code = self.rows.hash(row)
        index, tag = self.first_index(code), code >> 8 & LOW_HALF & ~self.node_mask
        while self.table[unsigned(index)]:
            entry = i64(self.table[unsigned(index)])
            if entry & ~self.node_mask == tag:
                node = (entry & self.node_mask) - 1
                if side != NO_SIDE and self.rows.are_equal(row, node) & (self.nodes[unsigned(node)].side == side):
                    break
            index = index + 1 if index + 1 < self.tally[0].table_size else 0
        return tag << 32 | index

    def node_at(self, place: Any) -> int:
        return (i64(self.table[unsigned(place & LOW_HALF)]) & self.node_mask) - 1

    def enter(self, place: Any, node: int) -> None:
        self.table[unsigned(place & LOW_HALF)] = place >> 32 & LOW_HALF | node + 1

    def first_index(self, code: int) -> int:
        return (code >> 33 & 0x7FFFFFFF) * i64(self.tally[0].table_size) >> 31

    def ask_for(self, row: int) -> None:
        prefetch(self.table, self.first_index(self.rows.hash(row)))

    def make_room(self, count: int) -> None:
        """Use a larger part of the table, if so many nodes would crowd this one."""
        if seldom(count > self.tally[0].grow_at):
            self.grow(count)

    @not_inlined
    def grow(self, count: int) -> None:
        tally = self.tally[0]
        self.table[: tally.table_size] = 0
        tally.table_size = min(max(int(2 * count / MOST_LOAD), FIRST_TABLE), len(self.table))
        tally.grow_at = int(MOST_LOAD * tally.table_size) if tally.table_size < len(self.table) else MOST_NODES
        for node in range(tally.count):
            self.ask_for(min(node + LOOK_AHEAD, tally.count - 1))
            if self.nodes[unsigned(node)].status != RETIRED:
                self.enter(self.place_of(node, NO_SIDE), node)

    # ---- For Python, when the search has stopped

    def column(self, name: str, nodes: slice | Array = ALL) -> Array:
        return np.asarray(self.nodes[name][: self.count()][nodes])

    def blocks(self) -> list[slice]:
        """All the nodes, in parts so small that work on their columns takes little memory."""
        return [slice(first, first + BLOCK) for first in range(0, self.count(), BLOCK)]

    def states(self) -> Array:
        return self.rows.entries[: self.count(), : self.rows.length]

    def chain(self, node: int) -> list[int]:
        """The nodes from a root to this one."""
        parents, backwards = self.column("parent"), [int(node)]
        while (parent := int(parents[backwards[-1]])) != NONE:
            backwards.append(parent)
        return backwards[::-1]

    def least_open_f(self) -> Cost:
        """An optimal path has an open node with its optimal g, unless one was dropped. So this is a lower bound."""
        least = math.inf
        for block in self.blocks():
            status, g, h = (self.column(name, block) for name in ("status", "g", "h"))
            if (is_open := (status != CLOSED) & (status != RETIRED)).any():
                least = min(least, (g[is_open] + h[is_open]).min())
        return least

    def jumps(self, side: int, upward: bool) -> Iterator[int]:
        """This side's nodes whose h passes a child's, or if `upward` their parent's, by more than the move costs."""
        for block in self.blocks():
            children = np.arange(*block.indices(self.count()))
            parents = self.column("parent", block).astype(np.int64)
            is_child = (parents != NONE) & (self.column("side", block) == side)
            children, parents = children[is_child], parents[is_child]
            cost = self.column("g", children) - self.column("g", parents)
            high, low = (children, parents) if upward else (parents, children)
            yield from high[self.column("h", high) > (self.column("h", low) + cost) * (1 + ROUNDING)].tolist()
