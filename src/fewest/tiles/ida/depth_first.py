"""Depth-first IDA* (Korf, 1985), for any board and any heuristic.

One iteration walks every path whose f = g + h stays within the bound. The board is changed in place, and a
*frame* for each depth holds what is needed to go on or back. As the frames are an explicit stack, the
kernel can return at any node and be called again, and a copy of them is a subtree for another thread.

Its moves and counts are the same on any number of threads. Subtrees are numbered in the order in which one
thread would meet them; the first that holds a solution wins, and work on later ones is not counted.
"""

import functools
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from fewest.compiler.intrinsics import i64, lowest_bit, u64
from fewest.compiler.jit import Array, kernel, same_entries, variant
from fewest.core.result import Iteration
from fewest.runtime.jobs import Budget, Job, Pace
from fewest.tiles.heuristics.base import (
    FAILED,
    Code,
    Evaluator,
    Heuristic,
    evaluator_for,
    fail,
    first_estimate,
    python_form,
)
from fewest.tiles.ida.automaton import START
from fewest.tiles.ida.base import THRESHOLDS, Deepening, Searcher
from fewest.tiles.ida.pruning import MoveRules, move_rules, moves_to_try
from fewest.tiles.puzzle import MOVES, Puzzle

FRAME = np.dtype(
    [
        ("blank", np.uint8),
        ("untried", np.uint8),  # a mask of moves
        ("state", np.uint16),  # of the pruning automaton
        ("move", np.uint32),  # the one that led here
    ]
)
WALK = np.dtype(
    [
        ("bound", np.int64),
        ("depth", np.int64),
        ("floor", np.int64),  # The walk ends when it has tried every move at this depth.
        ("split_depth", np.int64),  # Return at each node of this depth, to have its subtree handed out.
        ("next_bound", np.int64),  # the least f that passed the bound
        ("closest", np.int64),  # the least h of a node that was expanded
        ("expanded", np.int64),
        ("generated", np.int64),
    ]
)
EXHAUSTED, PAUSED, SOLVED, AT_SUBTREE, HEURISTIC_FAILED = range(5)
NO_SPLIT = -1


@functools.cache
def depth_first_kernel(code: Code) -> Callable[..., int]:
    step = code.step

    @kernel
    @variant(code.name)
    def advance(
        tables: Any,
        rules: MoveRules,
        goal: Array,
        tiles: Array,
        frames: Array,
        memos: Array,
        walks: Array,
        most_nodes: int,
    ) -> int:
        """Expand up to `most_nodes` nodes, and say why it returned."""
        walk = walks[0]
        bound, depth, next_bound, closest = walk.bound, walk.depth, walk.next_bound, walk.closest
        blank, untried = u64(frames[depth].blank), i64(frames[depth].untried)
        expanded = generated = 0
        outcome = PAUSED
        while expanded < most_nodes:
            if not untried:  # Go back.
                if depth == walk.floor:
                    outcome = EXHAUSTED
                    break
                depth -= 1
                cell, untried = u64(frames[u64(depth)].blank), i64(frames[u64(depth)].untried)
                tiles[blank], tiles[cell], blank = tiles[cell], 0, cell
                continue

            move = lowest_bit(untried)
            untried &= untried - 1
            cell = u64(rules.neighbour[blank, move])
            tile = tiles[cell]
            tiles[blank], tiles[cell] = tile, 0
            h = step(tables, tiles, memos[u64(depth)], memos[u64(depth + 1)], tile, cell, blank)
            generated += 1
            if depth + 1 + h > bound:  # Cut the child.
                if h >= FAILED:
                    outcome = HEURISTIC_FAILED
                    break
                next_bound = min(next_bound, depth + 1 + h)
                tiles[blank], tiles[cell] = 0, tile
                continue

            parent, child = frames[u64(depth)], frames[u64(depth + 1)]  # Go down to it.
            parent.untried = untried
            child.blank, child.state, child.move = cell, rules.follow[parent.state, move], move
            depth, blank = depth + 1, cell
            if h == 0 and same_entries(tiles, goal):
                outcome = SOLVED
                break
            untried = moves_to_try(rules, tiles, blank, child.state)
            closest = min(closest, h)
            expanded += 1
            if depth == walk.split_depth:
                outcome = AT_SUBTREE
                break

        frames[depth].untried = untried
        walk.depth, walk.next_bound, walk.closest = depth, next_bound, closest
        walk.expanded += expanded
        walk.generated += generated
        return outcome

    return advance


@dataclass
class Walk:
    """The kernel's arrays, for the whole tree below one first move or for a subtree of it."""

    first_move: int
    tiles: Array
    frames: Array
    memos: Array
    records: Array
    outcome: int = PAUSED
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
        self._kernel, self._pace = depth_first_kernel(self.evaluator.code), Pace(16)
        with job.stage("Compiling the search"):
            self._advance(self.begin(puzzle.goal).walk_below(0, NO_SPLIT), 0)

    def begin(
        self, tiles: tuple[int, ...], nodes: int | None = None, budget: Budget | None = None
    ) -> "DepthFirstSearch":
        return DepthFirstSearch(self, tiles)

    def first_estimate(self, tiles: Array) -> tuple[int, Array]:
        return first_estimate(self.heuristic, self.evaluator, self.puzzle, tiles)

    def explore(self, walk: Walk, budget: Budget, wanted: Callable[[], bool]) -> Walk:
        """Go on until the kernel has something to report, time runs out, or the walk is no longer wanted."""
        walk.outcome = PAUSED
        while walk.outcome == PAUSED and wanted() and not budget.expired():
            began, before = time.perf_counter(), int(walk.record["expanded"])
            walk.outcome = self._advance(walk, budget.next_slice(self._pace.nodes))
            budget.nodes += int(walk.record["expanded"]) - before
            if walk.outcome == PAUSED:
                self._pace.adjust(time.perf_counter() - began)
        if walk.outcome == HEURISTIC_FAILED:
            fail(self.heuristic, self.puzzle, walk.tiles)
        return walk

    def _advance(self, walk: Walk, most_nodes: int) -> int:
        arrays = (walk.tiles, walk.frames, walk.memos, walk.records)
        return self._kernel(self.evaluator.tables, self.rules, self.puzzle.goal_array, *arrays, most_nodes)


class InPython(DepthFirst):
    """The same kernel's source, for a board that is solved sooner than that is compiled."""

    def __init__(self, puzzle: Puzzle, heuristic: Heuristic, reductions: frozenset[str], job: Job) -> None:
        self.puzzle, self.heuristic = puzzle, heuristic
        self.evaluator = Evaluator(_FROM_THE_TILES, python_form(heuristic, puzzle))
        self.rules = move_rules(puzzle, reductions, job)
        self.orders_first_moves = "starting-order" in reductions
        self._kernel, self._pace = depth_first_kernel(_FROM_THE_TILES).py_func, Pace(1)  # type: ignore[attr-defined]

    def _advance(self, walk: Walk, most_nodes: int) -> int:
        """In Python, only NumPy's slower kind of record has attributes."""
        frames, records = (array.view((np.record, array.dtype)) for array in (walk.frames, walk.records))
        return super()._advance(Walk(walk.first_move, walk.tiles, frames, walk.memos, records), most_nodes)

    def first_estimate(self, tiles: Array) -> tuple[int, Array]:
        return self.evaluator.tables(tiles), np.zeros(0, np.int64)


def _from_the_tiles(plain: Any, tiles: Array, *_: Any) -> Any:
    return plain(tiles)


_FROM_THE_TILES = Code("python", 0, _from_the_tiles, _from_the_tiles)


class DepthFirstSearch(Deepening):
    method = "depth-first"

    def __init__(self, searcher: DepthFirst, tiles: tuple[int, ...]) -> None:
        self._searcher, self._tiles, self._blank = searcher, np.array(tiles, np.uint8), tiles.index(0)
        self._parity = searcher.puzzle.parity(tiles)
        self.estimate, self._memo = searcher.first_estimate(self._tiles)
        self.bound, self.iterations = self._rounded(self.estimate), []
        self.moves = "" if tiles == searcher.puzzle.goal else None
        moves = moves_to_try(searcher.rules, self._tiles, self._blank, START)
        self._first_moves = [move for move in range(len(MOVES)) if moves >> move & 1]

    def walk_below(self, first_move: int, split_depth: int) -> Walk:
        frames = np.zeros(self.bound + 2, FRAME)
        frames[0] = (self._blank, 1 << first_move, START, 0)
        memos = np.zeros((len(frames), self._memo.size), np.int64)
        memos[0] = self._memo
        records = np.array([(self.bound, 0, 0, split_depth, FAILED, FAILED, 0, 0)], WALK)
        return Walk(first_move, self._tiles.copy(), frames, memos, records)

    def peak_bytes(self) -> int:
        return self._tiles.nbytes + (self.bound + 2) * (FRAME.itemsize + self._memo.nbytes)

    def iterate(self, budget: Budget) -> None:
        if self.bound < self.floor:
            self.next_bound(self.floor)
            return
        budget.nodes += 1  # the root
        walks = self._walk_tree(budget)
        expanded, generated = (sum(int(walk.record[key]) for walk in walks) for key in ("expanded", "generated"))
        self.iterations.append(Iteration(self.bound, 1 + expanded, generated))
        if walks[-1].outcome == SOLVED:
            self.moves = walks[-1].path()
        elif all(walk.outcome == EXHAUSTED for walk in walks):
            least_cut = min(int(walk.record["next_bound"]) for walk in walks)
            self.next_bound(self.bound + 2 if self.empty_subtrees else self._rounded(least_cut))
            if self._searcher.orders_first_moves:  # Begin with the move that came nearest to the goal.
                self._first_moves.sort(key=lambda m: min(w.record["closest"] for w in walks if w.first_move == m))

    def _walk_tree(self, budget: Budget) -> list[Walk]:
        """The parts of the tree, in order, up to the first that holds a solution."""
        is_large = self.expected_nodes() >= THRESHOLDS.split_depth_first_from
        split_depth = THRESHOLDS.split_depth if is_large and self.is_shared(budget) else NO_SPLIT
        walks: list[Walk] = []
        solved: list[int] = []

        def subtrees() -> Iterator[Walk]:
            for first_move in self._first_moves:
                trunk = self.walk_below(first_move, split_depth)
                while self._searcher.explore(trunk, budget, lambda: not solved).outcome == AT_SUBTREE:
                    walks.append(subtree := trunk.take_subtree())
                    subtree.number = len(walks) - 1
                    if self.empty_subtrees and subtree.path() in self.empty_subtrees:
                        subtree.outcome = EXHAUSTED
                    else:
                        yield subtree
                walks.append(trunk)
                if trunk.outcome == SOLVED:
                    solved.append(len(walks) - 1)
                if trunk.outcome != EXHAUSTED:
                    return

        def receive(_: Walk, walk: Walk) -> None:
            walks[walk.number] = walk
            if walk.outcome == SOLVED:
                solved.append(walk.number)
            elif walk.outcome == EXHAUSTED and self.on_progress:
                self.on_progress([walk.path()], int(walk.record["expanded"]), int(walk.record["generated"]))

        def wanted(walk: Walk) -> bool:
            return walk.number < min(solved, default=math.inf)

        if split_depth == NO_SPLIT:
            list(subtrees())  # The trunks are the whole tree.
        else:
            self.explore_all(self._searcher, subtrees(), receive, wanted, budget)
        return walks[: min(solved, default=len(walks)) + 1]

    def _rounded(self, bound: int) -> int:
        return bound + (bound - self._parity) % 2
