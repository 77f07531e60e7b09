"""The depth-first kernel and tables for one puzzle, and one board's iterations."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from fewest.compiler.jit import Array
from fewest.core.result import Iteration
from fewest.runtime.jobs import Budget, Job, Pace
from fewest.tiles.heuristics.base import Code, Heuristic, evaluator_for, fail, first_estimate, python_form
from fewest.tiles.heuristics.tile_costs import Manhattan
from fewest.tiles.ida.automaton import START
from fewest.tiles.ida.base import THRESHOLDS, Deepening, IsNear, Searcher
from fewest.tiles.ida.depth_first import parts
from fewest.tiles.ida.depth_first.kernel import BATCH, HEURISTIC_FAILED, NO_END, SOLVED, depth_first_kernel
from fewest.tiles.ida.depth_first.node import HEADER, Layout, header_for, move_list, move_lists, moves_in
from fewest.tiles.ida.depth_first.walk import Engine, Outcome, Part, Walk
from fewest.tiles.ida.orders import DEFAULT, Order
from fewest.tiles.ida.pruning import move_rules, moves_to_try
from fewest.tiles.puzzle import MOVES, Puzzle


class DepthFirst(Searcher):
    def __init__(
        self, puzzle: Puzzle, heuristic: Heuristic, reductions: frozenset[str], job: Job, order: Order = DEFAULT
    ) -> None:
        self.puzzle, self.heuristic = puzzle, heuristic
        self.first_moves, self._lists = list(map(MOVES.index, order.first)), move_lists(order)
        self.rules = move_rules(puzzle, reductions, job)
        self.orders_first_moves = "starting-order" in reductions
        self.engine, self._distances = self._make_engine(job), _distances_in(puzzle)
        with job.stage("Compiling the search"):
            Walk(self.engine, self.begin(puzzle.goal).whole_tree()).take_slice(0)

    def begin(self, tiles: tuple[int, ...], is_near: IsNear = None, budget: Budget | None = None) -> "DepthFirstSearch":
        search = DepthFirstSearch(self, tiles)
        if budget and search.moves is None:
            search.take_small_iterations(budget)
        return search

    def first_estimate(self, tiles: Array) -> tuple[int, Array]:
        return first_estimate(self.heuristic, self._evaluator, self.puzzle, tiles)

    def manhattan(self, tiles: list[int]) -> int:
        return sum(map(list.__getitem__, self._distances, tiles))

    def explore(self, part: Part, budget: Budget, wanted: Callable[[], bool]) -> Outcome:
        return Walk(self.engine, part).explore(budget, wanted)

    def _make_engine(self, job: Job) -> Engine:
        self._evaluator = code, tables, _ = evaluator_for(self.heuristic, self.puzzle, job)
        kernel = depth_first_kernel(code, not self.heuristic.trusted)
        search = functools.partial(kernel, tables, self.rules, self._lists, self.puzzle.goal_array)
        return Engine(search, Layout(code.memo_size, self.puzzle.size), Pace(16))


class InPython(DepthFirst):
    """The same kernel's source, for a board that is solved sooner than that is compiled."""

    def first_estimate(self, tiles: Array) -> tuple[int, Array]:
        return self._plain(tiles), np.zeros(0, np.int64)

    def _make_engine(self, job: Job) -> Engine:
        self._plain: Any = python_form(self.heuristic, self.puzzle)
        source = depth_first_kernel(_FROM_THE_TILES, True).py_func  # type: ignore[attr-defined]

        def search(root: Array, nodes: Array, runs: Array, *more: Any) -> None:
            records = runs.view((np.record, runs.dtype))  # In Python, only this slower kind has attributes.
            source(self._plain, self.rules, self._lists, self.puzzle.goal_array, root, nodes, records, *more)

        return Engine(search, Layout(0, self.puzzle.size), Pace(1), widest=1)


@functools.lru_cache(maxsize=16)
def _distances_in(puzzle: Puzzle) -> list[list[int]]:
    """As [cell][tile]."""
    return Manhattan().table(puzzle).T.tolist()  # type: ignore[no-any-return]


def _from_the_tiles(plain: Any, tiles: Array, old: Any, new: Any, tile: int, source: int, target: int) -> Any:
    moved = tiles.copy()
    moved[source], moved[target] = 0, tile
    return plain(moved)


_FROM_THE_TILES = Code("python", 0, lambda plain, tiles, memo: plain(tiles), _from_the_tiles)


class DepthFirstSearch(Deepening):
    method = "depth-first"

    def __init__(self, searcher: DepthFirst, tiles: tuple[int, ...]) -> None:
        self._searcher, self._tiles, self._blank = searcher, np.array(tiles, np.uint8), tiles.index(0)
        self._engine, self._parity = searcher.engine, searcher.puzzle.parity(tiles)
        self.estimate, self._memo = searcher.first_estimate(self._tiles)
        self.bound, self.iterations = self._rounded(self.estimate), []
        self.moves = "" if tiles == searcher.puzzle.goal else None
        moves = int(moves_to_try(searcher.rules, self._tiles, self._blank, START))
        self._unsorted = self._first_moves = [move for move in searcher.first_moves if moves >> move & 1]
        self._begun: Walk | None = None

    def take_small_iterations(self, budget: Budget) -> None:
        """In one call of the kernel. They end before the driver would turn to the references."""
        self.bound = max(self.bound, self._searcher.manhattan(self._tiles.tolist()))  # as the driver would raise it
        walk, most_nodes = Walk(self._engine, self.whole_tree()), budget.node_limit - budget.nodes - 1
        finished = walk.deepen(THRESHOLDS.references_from // 2, self._searcher.orders_first_moves, most_nodes)
        self.iterations, self.bound, self._begun = list(map(Iteration._make, finished)), walk.part.bound, walk
        self._first_moves = moves_in(walk.part.root.item(HEADER))
        budget.nodes += walk.part.earlier
        if walk.is_over and walk.end == SOLVED:
            self.iterate(budget)

    def start_over(self) -> None:
        self._first_moves, self._begun = self._unsorted, None

    def whole_tree(self) -> Part:
        header = header_for(move_list(self._first_moves), START, self._blank, 0)
        root = self._engine.layout.root(header, self._memo, self._tiles, self.bound)
        return Part(root, self.bound, self.nodes_so_far(), root)

    def peak_bytes(self) -> int:
        """The kernel does not count them, so this is the most that its stack can have held."""
        made = max((step.generated for step in self.iterations), default=0)
        return 8 * self._engine.layout.words(self.bound) * (1 + min(made, 3 * BATCH * self.bound))

    def iterate(self, budget: Budget) -> None:
        if self.bound < self.floor:
            self._begun = None
            self.next_bound(self.floor)
            return
        outcome = self._explore(budget)
        self.iterations.append(Iteration(self.bound, max(outcome.expanded, 1), outcome.generated))  # The root counts.
        if outcome.last is not None:
            if outcome.end == HEURISTIC_FAILED:
                fail(self._searcher.heuristic, self._searcher.puzzle, self._engine.layout.tiles_of(outcome.last))
            self.moves = self._engine.layout.path_of(outcome.last)
        elif outcome.is_exhausted:
            self.next_bound(self.bound + 2 if self.empty_subtrees else self._rounded(outcome.next_bound))
            if self._searcher.orders_first_moves:  # Begin with the move that came nearest to the goal.
                self._first_moves = sorted(self._first_moves, key=outcome.closest.__getitem__)

    def _explore(self, budget: Budget) -> Outcome:
        if begun := self._begun:
            self._begun = None
            return begun.explore(budget, lambda: True)
        whole, expected = self.whole_tree(), self.expected_nodes() if self.is_shared(budget) else 0
        is_large = expected >= THRESHOLDS.split_depth_first_from
        if not (is_large and (split := parts.split(self._engine, whole, expected, self.empty_subtrees, budget))):
            return self._searcher.explore(whole, budget, lambda: True)
        row, trunk = split
        outcomes = [trunk._replace(is_exhausted=False)] * len(row)
        ends = [len(row)]

        def receive(part: Part, outcome: Outcome) -> None:
            outcomes[part.number] = outcome
            if outcome.end != NO_END:
                ends.append(part.number)
            elif outcome.is_exhausted and self.on_progress:
                paths = map(self._engine.layout.path_of, part.nodes)
                self.on_progress([p for p in paths if p not in self.empty_subtrees], *parts.work_below(part, outcome))

        def wanted(part: Part) -> bool:
            return part.number < min(ends)

        self.explore_all(self._searcher, filter(wanted, row), receive, wanted, budget)
        return parts.together([trunk, *outcomes[: min(ends) + 1]])

    def _rounded(self, bound: int) -> int:
        return bound + (bound - self._parity) % 2
