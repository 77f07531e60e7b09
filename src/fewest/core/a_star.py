"""A* (Hart, Nilsson and Raphael, 1968) for any puzzle whose moves cost 1. It keeps every state that it makes.

A state is a row of integers, its *key*. The open list is a bucket for each f, and each bucket is a stack, so ties go
to the newest and deepest node. A hash table finds states seen before. A shorter path to one makes a new node and
retires the old: this *reopening* keeps the result optimal under a heuristic that is admissible but not consistent.
"""

import functools
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from fewest.core.intrinsics import i64
from fewest.core.jit import Array, helper, kernel, same_entries, variant
from fewest.core.jobs import Pace, Watch
from fewest.core.machine import free_memory, require_memory
from fewest.core.result import Iteration
from fewest.core.user_code import FAILED

DEFAULT_MEMORY_LIMIT = 10**9
NONE, ROOT = 0, 1  # Nodes are numbered from 1.
NO_MOVE = 255
NODE = np.dtype([("parent", "u4"), ("below", "u4"), ("g", "u4"), ("move", "u1"), ("retired", "?")])
STATE = np.dtype([(name, np.int64) for name in ("f", "count", "hashed", "goal", "expanded", "last_f")])
HASH_BYTES = 8  # for each node: the table stays half empty
PAUSED, SOLVED, EXHAUSTED, NEEDS_ROOM, HEURISTIC_FAILED = range(5)


class Rules(NamedTuple):
    """A puzzle, as helpers that are compiled into the search. Each takes the puzzle's tables first."""

    name: str
    moves: int
    is_goal: Callable[..., bool]  # (tables, key)
    enter: Callable[..., None]  # (tables, key), before the key's children are made
    make_child: Callable[..., bool]  # (tables, key, last_move, move, child): false if there is none
    estimate: Callable[..., int]  # (tables, move, child), right after make_child
    cuts_past_greatest_f: bool = False  # or else a greater f counts as that


class Graph(NamedTuple):
    keys: Array  # [node, word]
    nodes: Array
    newest: Array  # [f] the top of its bucket
    counts: Array  # [f] expanded and generated
    table: Array  # the hash table: nodes, with linear probing
    states: Array


@helper
def _place_of(graph: Graph, key: Array) -> int:
    """Where the hash table has this key, or would put it."""
    mixed = 0
    for word in key:
        mixed = (mixed ^ mixed >> 29 ^ i64(word)) * 0x2545F4914F6CDD1D
    place = (mixed >> 32 & 0xFFFFFFFF) * graph.table.size >> 32
    while graph.table[place] != NONE and not same_entries(graph.keys[graph.table[place]], key):
        place = place + 1 if place + 1 < graph.table.size else 0
    return place


@functools.cache
def _kernel(rules: Rules) -> Callable[..., int]:
    _, moves, is_goal, enter, make_child, estimate, cuts_past_greatest_f = rules

    @kernel
    @variant(rules.name)
    def advance(tables: Any, graph: Graph, budget: int) -> int:
        state, keys, nodes = graph.states[0], graph.keys, graph.nodes
        for _ in range(budget):
            if state.hashed < state.count:  # The table has grown, and is being filled again.
                graph.table[_place_of(graph, keys[state.hashed])] = state.hashed
                state.hashed += 1
                continue
            parent = graph.newest[state.f]
            if parent == NONE:
                if state.f == state.last_f:
                    return EXHAUSTED
                state.f += 1
                continue
            if is_goal(tables, keys[parent]) and not nodes[parent].retired:
                state.goal = parent
                return SOLVED
            if state.count + moves > min(nodes.size, graph.table.size // 2):
                return NEEDS_ROOM
            graph.newest[state.f] = nodes[parent].below
            if nodes[parent].retired:
                continue

            state.expanded += 1
            graph.counts[state.f, 0] += 1
            enter(tables, keys[parent])
            g = i64(nodes[parent].g) + 1
            for move in range(moves):
                child, key = nodes[state.count], keys[state.count]
                if not make_child(tables, keys[parent], nodes[parent].move, move, key):
                    continue
                graph.counts[state.f, 1] += 1
                place = _place_of(graph, key)
                if graph.table[place] != NONE:
                    if nodes[graph.table[place]].g <= g:
                        continue
                    nodes[graph.table[place]].retired = True
                h = estimate(tables, move, key)
                if h == FAILED:
                    return HEURISTIC_FAILED
                if cuts_past_greatest_f and g + h >= graph.newest.size:
                    continue
                f = min(max(g + h, state.f), graph.newest.size - 1)  # No child is nearer than its parent promised.
                state.last_f = max(state.last_f, f)
                child.parent, child.below, child.g, child.move, child.retired = parent, graph.newest[f], g, move, False
                graph.newest[f] = graph.table[place] = state.count
                state.count = state.hashed = state.count + 1
        return PAUSED

    return advance


def memory_for(limit: int | None, searches_at_once: int = 1, usual: int = DEFAULT_MEMORY_LIMIT) -> int:
    """The bytes that each search may fill."""
    limit = limit or min(usual, free_memory() // 2 // searches_at_once)
    require_memory(limit * searches_at_once, "A* at this memory limit", "Lower the limit.")
    return limit


class AStar:
    """One search. `greatest_f` must be at least the optimum, or a limit on it."""

    def __init__(self, rules: Rules, tables: Any, start: Array, estimate: int, greatest_f: int, memory: int) -> None:
        self._advance, self._tables = _kernel(rules), tables
        capacity = min(max(memory // (start.nbytes + NODE.itemsize + HASH_BYTES), 2), 1 << 30)
        # The system gives these arrays memory only as they are written.
        keys, nodes = np.empty((capacity, start.size), start.dtype), np.empty(capacity, NODE)
        keys[ROOT], nodes[ROOT] = start, (NONE, NONE, 0, NO_MOVE, False)
        newest, counts = np.zeros(greatest_f + 1, np.uint32), np.zeros((greatest_f + 1, 2), np.int64)
        newest[min(estimate, greatest_f)] = ROOT
        states = np.array([(min(estimate, greatest_f), ROOT + 1, ROOT, NONE, 0, min(estimate, greatest_f))], STATE)
        self._graph = Graph(keys, nodes, newest, counts, np.zeros(min(1 << 12, 2 * capacity), np.uint32), states)
        self._state = states[0]
        self.outcome = self._advance(tables, self._graph, 0)  # which compiles it

    def run(self, watch: Watch) -> None:
        """Until `outcome` is something else than PAUSED, or time runs out."""
        pace, full_table = Pace(16), 2 * len(self._graph.nodes)
        while self.outcome == PAUSED and not watch.expired():
            began = time.perf_counter()
            self.outcome = self._advance(self._tables, self._graph, pace.nodes)
            watch.nodes = int(self._state["expanded"])
            if self.outcome == PAUSED:
                pace.adjust(time.perf_counter() - began, most=1 << 16)  # Refilling the table is quicker than search.
            elif self.outcome == NEEDS_ROOM and self._graph.table.size < full_table:
                larger = np.zeros(min(4 * self._graph.table.size, full_table), np.uint32)
                self._graph, self._state["hashed"], self.outcome = self._graph._replace(table=larger), ROOT, PAUSED

    @property
    def bound(self) -> int:
        """The least f that is still open."""
        return int(self._state["f"])

    @property
    def failing_key(self) -> Array:
        return np.array(self._graph.keys[self._state["count"]])

    def iterations(self) -> list[Iteration]:
        """The work on each f."""
        counts = self._graph.counts[: self.bound + 1]
        return [Iteration(int(f), *counts[f].tolist()) for f in np.flatnonzero(counts[:, 0])]

    def counts(self) -> tuple[int, int]:
        """Expanded and generated, in all."""
        expanded, generated = self._graph.counts[: self.bound + 1].sum(axis=0).tolist()
        return expanded, generated

    def keys(self) -> Array:
        """Of the nodes made so far."""
        return self._graph.keys[ROOT : self._state["count"]]

    def moves(self) -> list[int] | None:
        return self.moves_to(self._state["goal"] - ROOT) if self.outcome == SOLVED else None

    def moves_to(self, row: int) -> list[int]:
        """The path to one of `keys()`."""
        backwards, node = [], row + ROOT
        while node != ROOT:
            backwards.append(int(self._graph.nodes["move"][node]))
            node = self._graph.nodes["parent"][node]
        return backwards[::-1]
