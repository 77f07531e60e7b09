"""Calling the depth-first kernel on one stack."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fewest.compiler.jit import Array
from fewest.runtime.jobs import Budget, Pace
from fewest.tiles.heuristics.base import FAILED
from fewest.tiles.ida.base import THRESHOLDS
from fewest.tiles.ida.depth_first.kernel import BATCH, MAX_CHILDREN, NO_END, NO_SPLIT, RUN
from fewest.tiles.ida.depth_first.node import AFTER, HEADER, Layout, counts_in, depth_of
from fewest.tiles.puzzle import MOVES

FIRST_ROWS = BATCH + 3 * MAX_CHILDREN
NONE_CLOSE = np.full(len(MOVES), FAILED)
MOST_LOGGED = 32
_NO_ROOT, _NO_LOG = np.zeros(0, np.int64), np.zeros((0, 3), np.int64)


class Engine(NamedTuple):
    """A kernel with its tables. Threads share it."""

    search: Callable[..., None]  # (root, nodes, runs, closest, log, most_nodes)
    layout: Layout
    pace: Pace
    widest: int = BATCH


class Part(NamedTuple):
    """A stretch of an iteration, in depth-first order: the whole of it, or the subtrees below some nodes."""

    root: Array
    bound: int
    earlier: int  # the expansions of the iterations before
    nodes: Array  # as a stack
    expanded: int = 0  # so far, above and between those nodes
    generated: int = 0
    number: int = 0


class Outcome(NamedTuple):
    expanded: int  # as the recursion counts, up to where it stands
    generated: int
    is_exhausted: bool
    end: int
    last: Array | None  # the node at which it ended
    next_bound: int
    closest: list[int]


class Walk:
    def __init__(self, engine: Engine, part: Part, split_depth: int = NO_SPLIT) -> None:
        self._engine, self.part, self._has_begun = engine, part, False
        self._closest = NONE_CLOSE.copy()
        self._nodes = np.empty((FIRST_ROWS + len(part.nodes), part.nodes.shape[1]), np.int64)
        self._nodes[BATCH : BATCH + len(part.nodes)] = part.nodes
        widest = min(engine.widest, THRESHOLDS.widest_batch)
        self.top, self.end, self.expanded, self.generated = len(part.nodes), NO_END, part.expanded, part.generated
        self._next_bound, self._settings = FAILED, [part.bound, split_depth, widest, part.earlier]

    @property
    def stack(self) -> Array:
        return self._nodes[BATCH : BATCH + self.top]

    @property
    def is_over(self) -> bool:
        return self.top == (self.end != NO_END)

    def position(self) -> tuple[int, int]:
        """The recursion's expansions and generations, when it has just generated the top node."""
        expanded, generated = counts_in(self._nodes.item(BATCH + self.top - 1, AFTER) if self.top else 0)
        return self.expanded - expanded, self.generated - generated

    def deepen(self, below: int, sorts: bool, most_nodes: float) -> list[list[int]]:
        """From the root, for a slice: iteration after iteration, while all have expanded fewer nodes than `below`.

        Returns the bound and counts of each that it has left behind.
        """
        root, log = self.part.root.copy(), np.empty((MOST_LOGGED, 3), np.int64)
        wanted = math.ceil(min(self._engine.pace.nodes, most_nodes))
        bound, _, _, earlier, _, _, finished = self._advance(wanted, root[0], log, below, sorts)
        self._settings[0], self._settings[3], self._has_begun = bound, earlier, True
        self.part = Part(root, bound, earlier, root)
        return log[:finished].tolist()  # type: ignore[no-any-return]

    def explore(self, budget: Budget, wanted: Callable[[], bool]) -> Outcome:
        """Go on until it is over, a limit comes, or it is no longer wanted."""
        counted, at_limit = self.position()[0] if self._has_begun else 0, False
        last = budget.node_limit - budget.nodes - 1  # The recursion stops as it begins one more expansion.
        budget.nodes += counted
        while not (self.is_over or at_limit) and wanted() and not budget.expired():
            if self.expanded < last:
                self.take_slice(last - self.expanded)
            elif self.position()[0] < self.expanded:
                self._forget_work_ahead()
            else:
                at_limit = True
            expanded = self.position()[0] + at_limit
            budget.nodes, counted = budget.nodes + expanded - counted, expanded
        return self.outcome(counted, self.position()[1] if counted else 0)

    def outcome(self, expanded: int, generated: int) -> Outcome:
        end = self.end if self.is_over else NO_END
        node = None if end == NO_END else self.stack[0].copy()
        return Outcome(expanded, generated, self.top == 0, end, node, self._next_bound, self._closest.tolist())

    def take_slice(self, most_nodes: float = math.inf) -> None:
        pace, before, began = self._engine.pace, self.expanded, time.perf_counter()
        wanted = pace.nodes
        self._advance(math.ceil(min(wanted, most_nodes)))
        if self.expanded - before == wanted:
            pace.adjust(time.perf_counter() - began)

    def take_deepest(self, depth: int) -> Array:
        """Remove the nodes of this depth. No node is deeper than one above it, so they are on top."""
        stack = self.stack
        self.top = int(np.searchsorted(depth_of(stack[:, HEADER]), depth))
        return stack[self.top :].copy()

    def _advance(
        self, most_nodes: int, root: Array = _NO_ROOT, log: Array = _NO_LOG, below: int = 0, sorts: bool = False
    ) -> tuple[int, ...]:
        if BATCH + self.top + MAX_CHILDREN > len(self._nodes):
            self._nodes = np.concatenate([self._nodes, np.empty_like(self._nodes)])
        counts = self.top, self.end, self.expanded, self.generated, self._next_bound
        runs = np.array([(*counts, *self._settings, below, sorts, 0)], RUN)
        self._engine.search(root, self._nodes, runs, self._closest, log, most_nodes)
        self.top, self.end, self.expanded, self.generated, self._next_bound, *rest = runs.item()
        return tuple(rest)

    def _forget_work_ahead(self) -> None:
        """Make the stack that the recursion would have at the top node, and from now on take one node at a time."""
        path_of, (expanded, generated) = self._engine.layout.path_of, self.position()
        path = path_of(self.stack[-1])
        self._nodes[BATCH], self.top, self.end = self.part.root, 1, NO_END
        self._settings = [self.part.bound, NO_SPLIT, 1, self.expanded]
        for _ in path:
            self._advance(1)
            while not path.startswith(path_of(self.stack[-1])):
                self.top -= 1
        self.expanded, self.generated = expanded, generated + counts_in(int(self.stack[-1, AFTER]))[1]
