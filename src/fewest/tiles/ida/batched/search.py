"""One board's batched search, once it has outlasted the kernel's first call: each iteration in parts."""

import threading
from collections.abc import Callable, Iterator, Set

import numpy as np

from fewest.compiler.jit import Array
from fewest.core.errors import TooLargeError
from fewest.core.result import Iteration
from fewest.runtime.jobs import Budget
from fewest.tiles.ida.base import THRESHOLDS, Deepening, Searcher
from fewest.tiles.ida.batched.kernel import KEEP_DEFAULT, KEEP_MOST, NO_SEEDS
from fewest.tiles.ida.batched.node import BATCH, HEADER, MAX_CHILDREN, depth_of, path_of
from fewest.tiles.ida.batched.runner import Beginning, Outcome, Part, Runner

NODES_PER_PART = 200_000
LEAST_PARTS, MOST_PARTS = 16, 8192


class PartSearcher(Searcher):
    runner: Runner
    most_moves: int  # that a node can hold


class Tally:
    """What the parts of one iteration have found. Any thread may add to it."""

    def __init__(self, first: Outcome) -> None:
        self.expanded, self.generated, self.moves = first[:3]
        self.cut_short, self._lock = False, threading.RLock()

    @property
    def is_open(self) -> bool:
        """Whether the other parts are still wanted."""
        return self.moves is None and not self.cut_short

    def add(self, outcome: Outcome) -> None:
        with self._lock:
            self.expanded, self.generated = self.expanded + outcome.expanded, self.generated + outcome.generated
            self.moves = self.moves or outcome.moves


class SeedTally(Tally):
    """It also gathers the deepest nodes, which are the next iteration's seeds."""

    def __init__(self, first: Outcome, keep_most: int) -> None:
        super().__init__(first)
        self.keep_most, self.keep_from, self._kept, self._count = (
            keep_most,
            first.keep_from,
            [first.kept],
            len(first.kept),
        )

    def add(self, outcome: Outcome) -> None:
        with self._lock:
            super().add(outcome)
            self.keep_from = max(self.keep_from, outcome.keep_from)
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
    method = "batched"
    _most_seeds = KEEP_DEFAULT

    def __init__(self, searcher: PartSearcher, beginning: Beginning) -> None:
        """Takes over from the kernel, in the middle of an iteration."""
        root, runs, finished, begun = beginning
        self._searcher, self.iterations = searcher, list(map(Iteration._make, finished))
        self.bound, self.estimate = runs.item()[-2:]
        if begun.moves is not None:
            self.moves = begun.moves
            if self.bound > 0:
                self.iterations.append(Iteration(self.bound, *begun[:2]))
            return
        self._root, self._runs, self._so_far = root, runs, begun
        self._runs["batch"] = BATCH
        self._runs["kept"] = self._runs["expanded"] = self._runs["generated"] = 0
        self._has_every_seed = True

    def start_over(self) -> None:
        self._so_far, self._runs["seed_depth"] = Outcome(0, 0, None, self._root, self._root[:0], 1), NO_SEEDS

    def nodes_so_far(self) -> int:
        return super().nodes_so_far() + self._so_far.expanded

    def peak_bytes(self) -> int:
        """The kernel does not count them, so this is the most that its stack and its seeds can have held."""
        made = max((step.generated for step in self.iterations), default=0)
        held = MAX_CHILDREN * self.bound + 3 * self._most_seeds  # those that it searches, and twice as many to sift
        return 8 * self._searcher.runner.expander.words * (1 + min(made, held))

    def check_length(self) -> None:
        if self.bound > self._searcher.most_moves:
            raise TooLargeError(f"This board needs at least {self.bound} moves. Use the depth-first method.")

    def iterate(self, budget: Budget) -> None:
        self.check_length()
        tally = SeedTally(self._so_far, min(THRESHOLDS.least_seeds + self.expected_nodes() // 500, KEEP_MOST))
        self._runs["bound"], self._runs["keep_most"] = self.bound, tally.keep_most
        self._most_seeds = max(self._most_seeds, tally.keep_most)
        skips_some = bool(self.empty_subtrees) or self.bound < self.floor

        def receive(part: Part, outcome: Outcome) -> None:
            tally.add(outcome)
            if len(outcome.left):
                tally.cut_short = True
            elif self.on_progress and outcome.moves is None and part.runs["seed_depth"] == NO_SEEDS:
                self.on_progress(map(path_of, part.nodes), outcome.expanded, outcome.generated)

        parts = (part for part in self._parts(tally, budget) if tally.is_open)
        self.explore_all(self._searcher, parts, receive, lambda _: tally.is_open, budget)
        self.iterations.append(Iteration(self.bound, tally.expanded, tally.generated))
        self.moves = tally.moves
        if tally.is_open:
            self._sow(tally, is_complete=not skips_some)
            self.next_bound(self.bound + 2)

    def _sow(self, tally: SeedTally, is_complete: bool) -> None:
        """Make this iteration's deepest nodes the seeds of the next."""
        nodes = np.concatenate([self._root, tally.deepest()])
        self._runs["seed_bound"], self._runs["seed_depth"] = self.bound, tally.keep_from
        self._so_far, self._has_every_seed = Outcome(0, 0, None, nodes, nodes[:0], tally.keep_from), is_complete

    def _parts(self, tally: SeedTally, budget: Budget) -> Iterator[Part]:
        """What is left of this iteration, in the order to search it: the seeds, then the rest of the tree."""
        runs, nodes = self._runs.copy(), self._so_far.left
        is_seed = depth_of(nodes[:, HEADER]) >= runs["seed_depth"]

        def part(nodes: Array) -> Part:
            own = runs.copy()
            own["keep_from"] = tally.keep_from
            return Part(nodes, own)

        seeds, frontier = nodes[is_seed], nodes[~is_seed]
        step = THRESHOLDS.seeds_per_part if self._is_worth_splitting(self.expected_nodes(), budget) else KEEP_MOST
        for end in range(len(seeds), 0, -step):
            yield part(seeds[max(0, end - step) : end])
            if tally.moves:
                return

        if self.bound < self.floor:  # No solution is this short. The seeds were searched to get the next ones.
            self.first_spared = min(self.first_spared, self.bound)
            return
        if self.on_progress or not self._has_every_seed:  # These parts must then stand on their own.
            runs["seed_depth"] = NO_SEEDS
        runner, expected = self._searcher.runner, self.expected_nodes()
        for share in self.split(runner, part(frontier), expected, self.empty_subtrees, tally.add, budget):
            yield part(share.nodes)

    def _is_worth_splitting(self, expected: int, budget: Budget) -> bool:
        return self.is_shared(budget) and expected >= THRESHOLDS.split_batched_from

    def split(
        self,
        runner: Runner,
        whole: Part,
        expected: int,
        done: Set[str],
        count: Callable[[Outcome], None],
        budget: Budget,
    ) -> Iterator[Part]:
        """Parts of about equal size, if there is a use for them, without the subtrees that are `done`."""
        if not done and not self._is_worth_splitting(expected, budget):
            yield whole
            return
        shares, frontier = min(max(expected // NODES_PER_PART, LEAST_PARTS), MOST_PARTS), whole.nodes
        wanted = THRESHOLDS.roots_per_part * shares
        above_done = {path[:end] for path in done for end in range(len(path))}
        while True:  # Widen it breadth-first: until it is wide enough, and then where that leads to a done subtree.
            budget.job.check()
            goes_on = np.full(len(frontier), len(frontier) < wanted)
            if done:
                paths = list(map(path_of, frontier))
                wanted -= sum(path in done for path in paths)
                is_left = np.array([path not in done for path in paths], bool)
                frontier, goes_on = (
                    frontier[is_left],
                    (goes_on | np.array([p in above_done for p in paths], bool))[is_left],
                )
            if not goes_on.any():
                break
            children = runner.next_level(whole._replace(nodes=frontier[goes_on]), count)
            frontier = np.concatenate([frontier[~goes_on], children])
        if len(frontier):
            for nodes in np.array_split(frontier, min(shares, len(frontier))):
                yield whole._replace(nodes=nodes)  # Neighbours stay together, as they read the same entries.
