"""What the driver asks of a tuned IDA*, and the sizes at which a search changes its ways."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from fewest.core.result import Iteration
from fewest.runtime.jobs import Budget
from fewest.runtime.progress import show_count, show_duration

TYPICAL_GROWTH = 7  # of an iteration over the one before

IsNear = Callable[[], bool] | None  # whether a reference is near the board; None without references
Receive = Callable[[Any, Any], None]  # (part, what became of it)
Remote = Callable[[Iterator[Any], Receive, Callable[[Any], bool], Budget], Iterator[Any]]  # see remote.py


@dataclass
class Thresholds:
    """In nodes expanded, unless the name says otherwise."""

    widest_batch: int = 128  # of the depth-first kernel
    slice_nodes: int = 1 << 18  # for one call of the batched kernel: about 10 ms
    references_from: int = 30_000  # Only then does a search look for near references, so easy boards pay nothing.
    beams_from: int = 200_000  # Until then a board may be solved outright sooner than a beam could start.

    # An iteration is split into parts, if it is expected to be so large.
    split_batched_from: int = 150_000
    split_depth_first_from: int = 300_000
    cluster_from: int = 3_000_000  # Smaller iterations are over before other machines could help.

    split_depth: int = 10  # of the roots of the depth-first search's parts: about 2,000 subtrees on the 15-puzzle
    roots_per_part: int = 8
    seeds_per_part: int = 512
    least_seeds: int = 1 << 12  # An iteration in parts keeps up to so many for the next, and more if it is large.


THRESHOLDS = Thresholds()


class Searcher(ABC):
    """A tuned method with its tables loaded and its kernels compiled, for one puzzle. Threads share it."""

    @abstractmethod
    def begin(self, tiles: tuple[int, ...], is_near: IsNear = None, budget: Budget | None = None) -> "Deepening":
        """It may search for a moment. That is cut short if a reference is near."""

    @abstractmethod
    def explore(self, part: Any, budget: Budget, wanted: Callable[[], bool]) -> Any:
        """Search a part of an iteration, while it is wanted. Parts and their outcomes can be pickled."""


class Deepening(ABC):
    """IDA* on one solvable board: one bound after another. A large iteration is split into parts."""

    method: str  # the one that is searching now
    estimate: int  # the heuristic's value at the start
    iterations: list[Iteration]
    moves: str | None = None
    known: str | None = None  # the shortest solution in hand, which may be longer than the bound
    bound = 0  # the least f = g + h that has not been searched in full
    floor = 0  # a lower bound from elsewhere, of the right parity: no bound below it needs a full search
    first_spared = math.inf  # the bound from which the floor made iterations smaller
    empty_subtrees: frozenset[str] = frozenset()  # paths below which no solution lies within the bound
    on_progress: Callable[[Iterable[str], int, int], None] | None = None
    remote: Remote | None = None
    _earlier_work = Iteration(0, 0, 0)  # in those subtrees
    _nodes_before, _seconds_before = 0, 0.0  # of the budget, when this iteration began
    _node_seconds = 0.0  # in the last iteration

    @abstractmethod
    def iterate(self, budget: Budget) -> None:
        """Search under `bound`, and log the counts. Then set `moves`, or raise the bound, unless a limit came."""

    @abstractmethod
    def peak_bytes(self) -> int:
        """The most that one thread's nodes have taken."""

    def start_over(self) -> None:  # noqa: B027 - only the batched search begins before it is asked to
        """Forget the part of this iteration that is done."""

    def advance(self, floor: int, budget: Budget) -> bool:
        """One iteration. Returns whether the bound rose."""
        bound, (_, more_expanded, more_generated) = self.bound, self._earlier_work
        self.floor, self._nodes_before, done = floor, budget.nodes, len(self.iterations)
        self._seconds_before = budget.seconds()
        self.iterate(budget)
        if nodes := budget.nodes - self._nodes_before:
            self._node_seconds = (budget.seconds() - self._seconds_before) / nodes
        if len(self.iterations) > done:
            _, expanded, generated = self.iterations[-1]
            self.iterations[-1] = Iteration(bound, expanded + more_expanded, generated + more_generated)
        return self.bound != bound

    def resume(self, begun: Iteration, empty: Iterable[str], iterations: list[Iteration], moves: str | None) -> None:
        """Take over from an earlier search, which finished these iterations, and these subtrees of the next."""
        self.start_over()
        self.bound, self.empty_subtrees, self.iterations, self.moves = begun.bound, frozenset(empty), iterations, moves
        self._earlier_work = begun if self.empty_subtrees else Iteration(0, 0, 0)

    def offer(self, moves: str | None) -> None:
        if moves is not None and (self.known is None or len(moves) < len(self.known)):
            self.known = moves

    def report_to(self, listener: Callable[[Iterable[str], int, int], None]) -> None:
        """It is told of each subtree that proves empty, with the counts."""
        self.on_progress = listener

    def share_with(self, remote: Remote) -> None:
        self.remote = remote

    def next_bound(self, bound: int) -> None:
        self.bound, self.empty_subtrees, self._earlier_work = bound, frozenset(), Iteration(0, 0, 0)

    def describe(self, budget: Budget) -> str:
        """For the progress line."""
        text, best = f"bound {self.bound}, {budget.pace()}", len(self.known or "")
        if (expected := self.expected_nodes()) and self._pace_seconds(budget):
            done = budget.nodes - self._nodes_before + self._earlier_work.expanded
            left = f"{show_duration((expected - done) * self._pace_seconds(budget))} left"
            text += f"; this iteration {show_count(done)} of about {show_count(expected)}"
            text += f", {left}" if done < expected else ""
        return (
            text
            + (f"; best {best} moves" if best else "")
            + (", which this would prove" if best == self.bound + 2 else "")
        )

    def expected_seconds(self) -> float:
        """For the next iteration."""
        return self.expected_nodes() * self._node_seconds

    def _pace_seconds(self, budget: Budget) -> float:
        """The time for a node: in this iteration, once it has run for a second, and else in the last."""
        seconds, nodes = budget.seconds() - self._seconds_before, budget.nodes - self._nodes_before
        return seconds / nodes if seconds > 1 and nodes else self._node_seconds

    def is_shared(self, budget: Budget) -> bool:
        """Whether there is a use for parts."""
        return bool(budget.threads > 1 or self.on_progress or self.remote)

    def nodes_so_far(self) -> int:
        return sum(step.expanded for step in self.iterations)

    def expected_nodes(self) -> int:
        """A guess at this iteration's size if it finds no solution: it grows as the last one did."""
        done = [
            step
            for step in self.iterations
            if step.bound < self.bound and not self.first_spared <= step.bound < self.floor
        ][-2:]
        if not done:
            return 0
        has_trend = (
            len(done) > 1 and done[-1].bound - done[-2].bound == 2 and done[-1].expanded > done[-2].expanded > 1000
        )
        growth = done[-1].expanded / done[-2].expanded if has_trend else TYPICAL_GROWTH
        return int(done[-1].expanded * growth ** min((self.bound - done[-1].bound) / 2, 20))

    def explore_all(
        self,
        searcher: Searcher,
        parts: Iterator[Any],
        receive: Receive,
        wanted: Callable[[Any], bool],
        budget: Budget,
    ) -> None:
        def explore(part: Any) -> None:
            receive(part, searcher.explore(part, budget, lambda: wanted(part)))

        if self.remote and self.expected_nodes() >= THRESHOLDS.cluster_from:
            parts = self.remote(parts, receive, wanted, budget)  # what it leaves undone
        budget.job.share(parts, explore, budget.threads)
