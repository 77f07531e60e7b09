"""One board's batched search, once it has outlasted the kernel's first call: each iteration in parts."""

import threading
from abc import abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fewest.core.errors import TooLargeError
from fewest.core.jit import Array
from fewest.core.jobs import Watch
from fewest.core.result import Iteration
from fewest.tiles.search.base import Deepening, Searcher
from fewest.tiles.search.batched.kernel import KEEP_MOST, KEEP_USUAL, NO_SEEDS
from fewest.tiles.search.batched.node import BATCH, HEADER, depth_of, path_of

SPLIT_FROM = 150_000  # nodes that an iteration is expected to have
SEEDS_PER_PART, NODES_PER_PART, MOST_PARTS, ROOTS_PER_PART = 512, 100_000, 8192, 16


class Part(NamedTuple):
    """The subtrees below some nodes."""

    nodes: Array
    runs: Array  # the kernel's record, to start from


class Outcome(NamedTuple):
    expanded: int
    generated: int
    moves: str | None
    left: Array  # the nodes still on the stack
    kept: Array
    keep_from: int


class PartSearcher(Searcher):
    most_moves: int  # that a node can hold

    @abstractmethod
    def expand_once(self, part: Part) -> Outcome:
        """For a part of one batch. Its children are what is `left`."""


class Tally:
    """What the parts of one iteration have found. Any thread may add to it."""

    def __init__(self, first: Outcome, keep_most: int) -> None:
        self.keep_most = keep_most
        self.expanded, self.generated, self.moves, _, kept, self.keep_from = first
        self.cut_short, self._kept, self._count, self._lock = False, [kept], len(kept), threading.Lock()

    def add(self, outcome: Outcome) -> None:
        with self._lock:
            self.expanded, self.generated = self.expanded + outcome.expanded, self.generated + outcome.generated
            self.moves, self.keep_from = self.moves or outcome.moves, max(self.keep_from, outcome.keep_from)
            self._kept.append(outcome.kept)
            self._count += len(outcome.kept)
            if self._count > 2 * self.keep_most:
                self.deepest()

    def deepest(self) -> Array:
        """Every node of depth `keep_from` or more, which rises until they are few enough. The deepest are last."""
        kept = np.concatenate(self._kept)
        depths = depth_of(kept[:, HEADER]).astype(np.uint8)
        order = np.argsort(depths, kind="stable")
        if len(kept) > self.keep_most:
            self.keep_from = max(self.keep_from, int(depths[order[-1 - self.keep_most]]) + 1)
        kept = kept.take(order[np.searchsorted(depths[order], self.keep_from) :], axis=0)
        self._kept, self._count = [kept], len(kept)
        return kept


class BatchedSearch(Deepening):
    def __init__(self, searcher: PartSearcher, root: Array, log: Array, runs: Array, begun: Outcome) -> None:
        """Takes over from the kernel, in the middle of an iteration."""
        self._searcher, self.iterations = searcher, list(map(Iteration._make, log.tolist()))
        self.bound, self.estimate = runs.item()[-2:]
        if begun.moves is not None:
            self.moves = begun.moves
            self.iterations += [Iteration(self.bound, *begun[:2])] * (self.bound > 0)
            return
        self._root, self._runs, self._so_far = root[None].copy(), runs.copy(), begun
        self._runs["batch"] = BATCH
        self._runs["kept"] = self._runs["expanded"] = self._runs["generated"] = 0
        self._has_every_seed = True

    def start_over(self) -> None:
        self._so_far, self._runs["seed_depth"] = Outcome(0, 0, None, self._root, self._root[:0], 1), NO_SEEDS

    def nodes_so_far(self) -> int:
        return super().nodes_so_far() + self._so_far.expanded

    def iterate(self, watch: Watch) -> None:
        if self.bound > self._searcher.most_moves:
            raise TooLargeError(f"This board needs at least {self.bound} moves. Use the depth-first method.")
        tally = Tally(self._so_far, keep_most=min(KEEP_USUAL + self.expected_nodes() // 500, KEEP_MOST))
        self._runs["bound"], self._runs["keep_most"] = self.bound, tally.keep_most
        skips_some = bool(self.empty_subtrees) or self.bound < self.floor

        def receive(part: Part, outcome: Outcome) -> None:
            tally.add(outcome)
            if len(outcome.left):
                tally.cut_short = True
            elif self.on_progress and outcome.moves is None and part.runs["seed_depth"] == NO_SEEDS:
                self.on_progress(map(path_of, part.nodes), outcome.expanded, outcome.generated)

        def wanted(_: object = None) -> bool:
            return tally.moves is None and not tally.cut_short

        parts = (part for part in self._parts(tally, watch) if wanted())
        self.explore_all(self._searcher, parts, receive, wanted, watch)
        self.iterations.append(Iteration(self.bound, tally.expanded, tally.generated))
        self.moves = tally.moves
        if wanted():
            self._sow(tally, is_complete=not skips_some)
            self.next_bound(self.bound + 2)

    def _sow(self, tally: Tally, is_complete: bool) -> None:
        """Make this iteration's deepest nodes the seeds of the next."""
        nodes = np.concatenate([self._root, tally.deepest()])
        self._runs["seed_bound"], self._runs["seed_depth"] = self.bound, tally.keep_from
        self._so_far, self._has_every_seed = Outcome(0, 0, None, nodes, nodes[:0], tally.keep_from), is_complete

    def _parts(self, tally: Tally, watch: Watch) -> Iterator[Part]:
        """What is left of this iteration, in the order to search it: the seeds, then the rest of the tree."""
        runs, nodes = self._runs.copy(), self._so_far.left
        is_seed = depth_of(nodes[:, HEADER]) >= runs["seed_depth"]

        def part(nodes: Array) -> Part:
            own = runs.copy()
            own["keep_from"] = tally.keep_from
            return Part(nodes, own)

        seeds, frontier = nodes[is_seed], nodes[~is_seed]
        is_split = self.is_shared(watch) and self.expected_nodes() >= SPLIT_FROM
        step = SEEDS_PER_PART if is_split else KEEP_MOST
        for end in range(len(seeds), 0, -step):
            yield part(seeds[max(0, end - step) : end])
            if tally.moves:
                return

        if self.bound < self.floor:  # No solution is this short. The seeds were searched to get the next ones.
            self.first_spared = min(self.first_spared, self.bound)
            return
        if self.on_progress or not self._has_every_seed:  # These parts must then stand on their own.
            runs["seed_depth"] = NO_SEEDS
        if not is_split:
            yield part(frontier)
            return
        shares = min(max(self.expected_nodes() // NODES_PER_PART, 8), MOST_PARTS)
        while 0 < len(frontier) < ROOTS_PER_PART * shares:  # Widen it breadth-first.
            watch.job.check()
            batches = [part(frontier[start : start + BATCH]) for start in range(0, len(frontier), BATCH)]
            outcomes = list(map(self._searcher.expand_once, batches))
            for outcome in outcomes:
                tally.add(outcome)
            frontier = np.concatenate([outcome.left for outcome in outcomes])
        if self.empty_subtrees:
            frontier = frontier[[path_of(node) not in self.empty_subtrees for node in frontier]]
        for share in range(min(shares, len(frontier))):
            yield part(frontier[share::shares])
