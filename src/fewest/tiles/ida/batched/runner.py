"""Calling a batched kernel on parts of an iteration, and the memory that its threads work in."""

import queue
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from fewest.compiler.jit import Array
from fewest.runtime.jobs import Budget
from fewest.tiles.ida.base import THRESHOLDS
from fewest.tiles.ida.batched import kernel, node

SOLVED = (kernel.RUN.names or ()).index("solved")


class Part(NamedTuple):
    """The subtrees below some nodes."""

    nodes: Array
    runs: Array  # the kernel's record, to start from
    half: Any = None  # in a search from both ends, which half they belong to


class Outcome(NamedTuple):
    expanded: int
    generated: int
    moves: str | None
    left: Array  # the nodes still on the stack
    kept: Array
    keep_from: int


class Space(NamedTuple):
    """The arrays that one thread searches in."""

    tiles: Array
    root: Array
    stack: Array
    kept: Array
    runs: Array
    log: Array

    @classmethod
    def new(cls, cells: int, words: int) -> "Space":
        # Above the seeds, the stack holds at most one batch's children for each depth.
        stack = _aligned(kernel.KEEP_MOST + node.MAX_CHILDREN * (node.MAX_DEPTH + 2), words)
        kept = _aligned(2 * kernel.KEEP_MOST + 2 * node.BATCH, words)
        log = np.zeros((node.MAX_DEPTH, 3), np.int64)
        return cls(np.zeros(cells, np.uint8), np.zeros(words, np.int64), stack, kept, np.zeros(1, kernel.RUN), log)

    def outcome(self) -> Outcome:
        top, kept, keep_from, expanded, generated, solved = self.runs.item()[:6]
        if solved:
            return Outcome(expanded, generated, node.path_of(self.stack[0]), self.stack[:0], self.kept[:0], keep_from)
        return Outcome(expanded, generated, None, self.stack[:top].copy(), self.kept[:kept].copy(), keep_from)


class Beginning(NamedTuple):
    """A board's search after the kernel's first call."""

    root: Array  # as a stack of one node
    runs: Array
    finished: list[list[int]]  # the bound and counts of each iteration
    outcome: Outcome  # of the one after those


class Runner:
    """A kernel with its tables. Threads share it."""

    def __init__(self, expander: node.Expander, tables: Any, moves: node.Moves) -> None:
        self.expander, self._tables, self._moves = expander, tables, moves
        self._kernel, self._spare_spaces = kernel.search_kernel(expander), queue.SimpleQueue[Space]()

    def begin(self, tiles: tuple[int, ...], most_nodes: int, more_nodes: Callable[[], int] = int) -> Beginning:
        """If the board outlasts `most_nodes`, it is given so many `more_nodes`."""
        with self._space() as space:
            space.tiles[:] = tiles
            finished = space.log[: self._search(space, most_nodes, is_new_board=True, deepens=True)].tolist()
            if not space.runs.item()[SOLVED] and (more := more_nodes()):
                finished += space.log[: self._search(space, more, deepens=True)].tolist()
            return Beginning(space.root[None].copy(), space.runs.copy(), finished, space.outcome())

    def explore(self, part: Part, budget: Budget, wanted: Callable[[], bool]) -> Outcome:
        with self._space(part) as space:
            run = space.runs[0]
            while run["top"] and not run["solved"] and wanted() and not budget.expired():
                before = int(run["expanded"])
                self._search(space, budget.next_slice(THRESHOLDS.slice_nodes))
                budget.nodes += int(run["expanded"]) - before
            return space.outcome()

    def next_level(self, part: Part, count: Callable[[Outcome], None]) -> Array:
        """The children of a part's nodes."""
        children, batch = [], self.expander.batch
        for start in range(0, len(part.nodes), batch):
            with self._space(part._replace(nodes=part.nodes[start : start + batch])) as space:
                self._search(space, 1)
                outcome = space.outcome()
            count(outcome)
            children.append(outcome.left)
        return np.concatenate(children)

    def _search(self, space: Space, most_nodes: int, is_new_board: bool = False, deepens: bool = False) -> int:
        return self._kernel(self._tables, self._moves, is_new_board, deepens, *space, most_nodes)

    @contextmanager
    def _space(self, part: Part | None = None) -> Iterator[Space]:
        try:
            space = self._spare_spaces.get_nowait()
        except queue.Empty:
            space = Space.new(len(self._moves.rules.legal), self.expander.words)
        if part:
            space.stack[: len(part.nodes)], space.runs[:] = part.nodes, part.runs
            space.runs["top"] = len(part.nodes)
        yield space
        self._spare_spaces.put(space)


def _aligned(nodes: int, words: int) -> Array:
    """Nodes that start on a cache line."""
    block = np.empty(nodes * words + 8, np.int64)
    start = -block.ctypes.data % 64 // 8
    return block[start : start + nodes * words].reshape(nodes, words)
