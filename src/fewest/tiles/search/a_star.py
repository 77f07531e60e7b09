"""A* (Hart, Nilsson and Raphael, 1968), which keeps every board that it makes, until memory runs out.

The open list is a bucket for each f, and each bucket is a stack, so ties go to the newest and deepest node.
A hash table finds boards seen before. A shorter path to one makes a new node and retires the old: this
*reopening* keeps the result optimal under a heuristic that is admissible but not consistent.
An "iteration" is the emptying of one bucket.
"""

import functools
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from fewest.core.intrinsics import i64, u64
from fewest.core.jit import Array, helper, kernel, variant
from fewest.core.jobs import Job, Pace, Watch
from fewest.core.result import Iteration
from fewest.tiles.heuristics.base import FAILED, Code, Heuristic
from fewest.tiles.heuristics.evaluate import evaluator_for, fail, first_estimate
from fewest.tiles.puzzle import MOVES, OFF_BOARD, Puzzle, find_blank, same_tiles
from fewest.tiles.search.base import Engine, Search

NONE = 0  # Nodes are numbered from 1.
ROOT, BUCKETS = 1, 1 << 15
NODE = np.dtype(
    [("parent", np.uint32), ("below", np.uint32), ("g", np.uint16), ("move", np.uint8), ("retired", np.bool_)]
)
STATE = np.dtype([(name, np.int64) for name in ("f", "count", "hashed", "goal", "expanded", "generated")])
HASH_BYTES = 8  # for each node: the table stays half empty
EMPTIED, PAUSED, SOLVED, NEEDS_ROOM, HEURISTIC_FAILED = range(5)


class Graph(NamedTuple):
    boards: Array  # [node, cell]
    nodes: Array
    newest: Array  # [f] the top of its bucket
    table: Array  # the hash table: nodes, with linear probing
    memos: Array  # of a parent and its child
    states: Array


@helper
def _place_of(graph: Graph, tiles: Array) -> int:
    """Where the hash table has this board, or would put it."""
    mixed = 0
    for tile in tiles:
        mixed = (mixed ^ i64(tile)) * 0x2545F4914F6CDD1D
    place = (mixed >> 32 & 0xFFFFFFFF) * graph.table.size >> 32
    while graph.table[place] != NONE and not same_tiles(graph.boards[graph.table[place]], tiles):
        place = place + 1 if place + 1 < graph.table.size else 0
    return place


@functools.cache
def _a_star_kernel(code: Code) -> Callable[..., int]:
    start, step = code.start, code.step

    @kernel
    @variant(code.name)
    def advance(tables: Any, neighbour: Array, goal: Array, graph: Graph, budget: int) -> int:
        state, nodes = graph.states[0], graph.nodes
        for _ in range(budget):
            if state.hashed < state.count:  # The table has grown, and is being filled again.
                graph.table[_place_of(graph, graph.boards[state.hashed])] = state.hashed
                state.hashed += 1
                continue
            parent = graph.newest[state.f]
            if parent == NONE:
                return EMPTIED
            if same_tiles(graph.boards[parent], goal) and not nodes[parent].retired:
                state.goal = parent
                return SOLVED
            if state.count + len(MOVES) > min(nodes.size, graph.table.size // 2):
                return NEEDS_ROOM
            graph.newest[state.f] = nodes[parent].below
            if nodes[parent].retired:
                continue

            state.expanded += 1
            start(tables, graph.boards[parent], graph.memos[0])
            blank, g = u64(find_blank(graph.boards[parent])), nodes[parent].g + 1
            for move in range(len(MOVES)):
                cell = u64(neighbour[blank, move])
                if cell == OFF_BOARD or (parent != ROOT and move == nodes[parent].move ^ 2):
                    continue
                state.generated += 1
                child, tiles = nodes[state.count], graph.boards[state.count]
                for other in range(tiles.size):
                    tiles[other] = graph.boards[parent, other]
                tiles[blank], tiles[cell] = tiles[cell], 0
                place = _place_of(graph, tiles)
                if graph.table[place] != NONE:
                    if nodes[graph.table[place]].g <= g:
                        continue
                    nodes[graph.table[place]].retired = True
                h = step(tables, tiles, graph.memos[0], graph.memos[1], tiles[blank], cell, blank)
                if h >= FAILED:
                    return HEURISTIC_FAILED
                f = min(max(g + h, state.f), BUCKETS - 1)  # A child is never nearer than its parent promised.
                child.parent, child.below, child.g, child.move, child.retired = (
                    parent,
                    graph.newest[f],
                    g,
                    move,
                    False,
                )
                graph.newest[f] = graph.table[place] = state.count
                state.count = state.hashed = state.count + 1
        return PAUSED

    return advance


class AStar(Engine):
    def __init__(self, puzzle: Puzzle, heuristic: Heuristic, memory_limit: int, job: Job) -> None:
        self.puzzle, self.heuristic = puzzle, heuristic
        self.evaluator = evaluator_for(heuristic, puzzle, job)
        self.most_nodes = min(max(memory_limit // (puzzle.size + NODE.itemsize + HASH_BYTES), 2), 1 << 30)
        self.pace, self._kernel = Pace(16), _a_star_kernel(self.evaluator.code)
        with job.stage("Compiling the search"):
            self.advance(self.begin(puzzle.goal).graph, 0)

    def begin(self, tiles: tuple[int, ...]) -> "AStarSearch":
        return AStarSearch(self, tiles)

    def advance(self, graph: Graph, budget: int) -> int:
        return self._kernel(self.evaluator.tables, self.puzzle.neighbours, self.puzzle.goal_array, graph, budget)


class AStarSearch(Search):
    def __init__(self, engine: AStar, tiles: tuple[int, ...]) -> None:
        self._engine, self.iterations = engine, []
        self.moves = "" if tiles == engine.puzzle.goal else None
        # The system gives these arrays memory only as they are written.
        boards, nodes = np.empty((engine.most_nodes, len(tiles)), np.uint8), np.empty(engine.most_nodes, NODE)
        boards[ROOT], nodes[ROOT] = tiles, (NONE, NONE, 0, 0, False)
        self.estimate, memo = first_estimate(engine.heuristic, engine.evaluator, engine.puzzle, boards[ROOT])
        self.bound = self.estimate
        newest = np.zeros(BUCKETS, np.uint32)
        newest[self.bound] = ROOT
        states = np.array([(self.bound, ROOT + 1, ROOT, NONE, 0, 0)], STATE)
        table = np.zeros(min(1 << 12, 2 * engine.most_nodes), np.uint32)
        self.graph = Graph(boards, nodes, newest, table, np.stack([memo, memo]), states)

    def iterate(self, watch: Watch) -> None:
        engine, state = self._engine, self.graph.states[0]
        state["f"], state["expanded"], state["generated"] = self.bound, 0, 0
        outcome, earlier = PAUSED, watch.nodes
        while outcome == PAUSED and not watch.expired():
            began = time.perf_counter()
            outcome = engine.advance(self.graph, engine.pace.nodes)
            watch.nodes = earlier + int(state["expanded"])
            if outcome == PAUSED:
                engine.pace.adjust(time.perf_counter() - began)
            elif outcome == NEEDS_ROOM and self.graph.table.size < 2 * engine.most_nodes:
                larger = min(4 * self.graph.table.size, 2 * engine.most_nodes)
                self.graph = self.graph._replace(table=np.zeros(1, np.uint32))  # Free the old one first.
                self.graph = self.graph._replace(table=np.zeros(larger, np.uint32))
                state["hashed"], outcome = ROOT, PAUSED
        self.iterations.append(Iteration(self.bound, int(state["expanded"]), int(state["generated"])))
        self.out_of_memory = outcome == NEEDS_ROOM
        if outcome == SOLVED:
            self.moves = self._path_to(int(state["goal"]))
        elif outcome == EMPTIED:
            self.bound = int(np.flatnonzero(self.graph.newest)[0])
        elif outcome == HEURISTIC_FAILED:
            fail(engine.heuristic, engine.puzzle, self.graph.boards[state["count"]])

    def _path_to(self, node: int) -> str:
        backwards = ""
        while node != ROOT:
            backwards += MOVES[self.graph.nodes[node]["move"]]
            node = self.graph.nodes[node]["parent"]
        return backwards[::-1]
