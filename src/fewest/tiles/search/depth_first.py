"""Running the depth-first kernel: first moves in turn, and subtrees over threads.

Its moves and counts are the same on any number of threads. Subtrees are numbered in the order in which one
thread would meet them; the first that holds a solution wins, and work on later ones is not counted.
"""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from fewest.core.jit import Array
from fewest.core.jobs import Job, Pace, Watch
from fewest.core.result import Iteration
from fewest.tiles.heuristics.base import FAILED, Heuristic, evaluator_for, fail, first_estimate
from fewest.tiles.puzzle import MOVES, Puzzle
from fewest.tiles.search import depth_first_kernel as kernel
from fewest.tiles.search.automaton import START
from fewest.tiles.search.base import Deepening, Searcher
from fewest.tiles.search.pruning import move_rules, moves_to_try
from fewest.tiles.search.thresholds import THRESHOLDS

NO_SPLIT = -1


@dataclass
class Walk:
    """The kernel's arrays, for the whole tree below one first move or for a subtree of it."""

    first_move: int
    tiles: Array
    frames: Array
    memos: Array
    records: Array
    outcome: int = kernel.PAUSED
    number: int = 0  # its place in the order of subtrees

    @property
    def record(self) -> Any:
        return self.records[0]

    def take_subtree(self) -> "Walk":
        """Hand over the current node, with the counts so far."""
        subtree = Walk(self.first_move, self.tiles.copy(), self.frames.copy(), self.memos.copy(), self.records.copy())
        subtree.record["floor"], subtree.record["split_depth"] = self.record["depth"], NO_SPLIT
        self.frames[self.record["depth"]]["untried"] = self.record["expanded"] = self.record["generated"] = 0
        return subtree

    def path(self) -> str:
        return "".join(MOVES[move] for move in self.frames["move"][1 : self.record["depth"] + 1])


class DepthFirst(Searcher):
    def __init__(self, puzzle: Puzzle, heuristic: Heuristic, reductions: frozenset[str], job: Job) -> None:
        self.puzzle, self.heuristic = puzzle, heuristic
        self.evaluator = evaluator_for(heuristic, puzzle, job)
        self.rules = move_rules(puzzle, reductions, job)
        self.orders_first_moves = "starting-order" in reductions
        self._kernel, self._pace = kernel.depth_first_kernel(self.evaluator.code), Pace(16)
        with job.stage("Compiling the search"):
            self._advance(self.begin(puzzle.goal).walk_below(0, NO_SPLIT), 0)

    def begin(self, tiles: tuple[int, ...], nodes: int | None = None, watch: Watch | None = None) -> "DepthFirstSearch":
        return DepthFirstSearch(self, tiles)

    def explore(self, walk: Walk, watch: Watch, wanted: Callable[[], bool]) -> Walk:
        """Go on until the kernel has something to report, time runs out, or the walk is no longer wanted."""
        walk.outcome = kernel.PAUSED
        while walk.outcome == kernel.PAUSED and wanted() and not watch.expired():
            began, before = time.perf_counter(), int(walk.record["expanded"])
            walk.outcome = self._advance(walk, watch.budget(self._pace.nodes))
            watch.nodes += int(walk.record["expanded"]) - before
            if walk.outcome == kernel.PAUSED:
                self._pace.adjust(time.perf_counter() - began)
        if walk.outcome == kernel.HEURISTIC_FAILED:
            fail(self.heuristic, self.puzzle, walk.tiles)
        return walk

    def _advance(self, walk: Walk, budget: int) -> int:
        arrays = (walk.tiles, walk.frames, walk.memos, walk.records)
        return self._kernel(self.evaluator.tables, self.rules, self.puzzle.goal_array, *arrays, budget)


class DepthFirstSearch(Deepening):
    method = "depth-first"

    def __init__(self, searcher: DepthFirst, tiles: tuple[int, ...]) -> None:
        self._searcher, self._tiles, self._blank = searcher, np.array(tiles, np.uint8), tiles.index(0)
        self._parity = searcher.puzzle.parity(tiles)
        self.estimate, self._memo = first_estimate(searcher.heuristic, searcher.evaluator, searcher.puzzle, self._tiles)
        self.bound, self.iterations = self._rounded(self.estimate), []
        self.moves = "" if tiles == searcher.puzzle.goal else None
        moves = moves_to_try(searcher.rules, self._tiles, self._blank, START)
        self._first_moves = [move for move in range(len(MOVES)) if moves >> move & 1]

    def walk_below(self, first_move: int, split_depth: int) -> Walk:
        frames = np.zeros(self.bound + 2, kernel.FRAME)
        frames[0] = (self._blank, 1 << first_move, START, 0)
        memos = np.zeros((len(frames), self._memo.size), np.int64)
        memos[0] = self._memo
        records = np.array([(self.bound, 0, 0, split_depth, FAILED, FAILED, 0, 0)], kernel.WALK)
        return Walk(first_move, self._tiles.copy(), frames, memos, records)

    def iterate(self, watch: Watch) -> None:
        if self.bound < self.floor:
            self.next_bound(self.floor)
            return
        watch.nodes += 1  # the root
        walks = self._walk_tree(watch)
        expanded, generated = (sum(int(walk.record[key]) for walk in walks) for key in ("expanded", "generated"))
        self.iterations.append(Iteration(self.bound, 1 + expanded, generated))
        if walks[-1].outcome == kernel.SOLVED:
            self.moves = walks[-1].path()
        elif all(walk.outcome == kernel.EXHAUSTED for walk in walks):
            least_cut = min(int(walk.record["next_bound"]) for walk in walks)
            self.next_bound(self.bound + 2 if self.empty_subtrees else self._rounded(least_cut))
            if self._searcher.orders_first_moves:  # Begin with the move that came nearest to the goal.
                self._first_moves.sort(key=lambda m: min(w.record["closest"] for w in walks if w.first_move == m))

    def _walk_tree(self, watch: Watch) -> list[Walk]:
        """The parts of the tree, in order, up to the first that holds a solution."""
        is_large = self.expected_nodes() >= THRESHOLDS.split_depth_first_from
        split_depth = THRESHOLDS.split_depth if is_large and self.is_shared(watch) else NO_SPLIT
        walks: list[Walk] = []
        solved: list[int] = []

        def subtrees() -> Iterator[Walk]:
            for first_move in self._first_moves:
                trunk = self.walk_below(first_move, split_depth)
                while self._searcher.explore(trunk, watch, lambda: not solved).outcome == kernel.AT_SUBTREE:
                    walks.append(subtree := trunk.take_subtree())
                    subtree.number = len(walks) - 1
                    if self.empty_subtrees and subtree.path() in self.empty_subtrees:
                        subtree.outcome = kernel.EXHAUSTED
                    else:
                        yield subtree
                walks.append(trunk)
                if trunk.outcome == kernel.SOLVED:
                    solved.append(len(walks) - 1)
                if trunk.outcome != kernel.EXHAUSTED:
                    return

        def receive(_: Walk, walk: Walk) -> None:
            walks[walk.number] = walk
            if walk.outcome == kernel.SOLVED:
                solved.append(walk.number)
            elif walk.outcome == kernel.EXHAUSTED and self.on_progress:
                self.on_progress([walk.path()], int(walk.record["expanded"]), int(walk.record["generated"]))

        def wanted(walk: Walk) -> bool:
            return walk.number < min(solved, default=math.inf)

        if split_depth == NO_SPLIT:
            list(subtrees())  # The trunks are the whole tree.
        else:
            self.explore_all(self._searcher, subtrees(), receive, wanted, watch)
        return walks[: min(solved, default=len(walks)) + 1]

    def _rounded(self, bound: int) -> int:
        return bound + (bound - self._parity) % 2
