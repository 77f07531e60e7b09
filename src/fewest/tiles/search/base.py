"""What the driver asks of a search."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from fewest.core.jobs import Watch
from fewest.core.result import Iteration

USUAL_GROWTH = 7  # of an iteration over the one before
REMOTE_FROM = 3_000_000  # Smaller iterations are over before other machines could help.

Receive = Callable[[Any, Any], None]  # (part, what became of it)
Remote = Callable[[Iterator[Any], Receive, Callable[[Any], bool], Watch], Iterator[Any]]  # see remote.py


class Search(ABC):
    """The search of one solvable board."""

    estimate: int  # the heuristic's value at the start
    iterations: list[Iteration]
    moves: str | None = None
    out_of_memory = False

    @property
    @abstractmethod
    def bound(self) -> int:
        """The least f = g + h that has not been searched in full."""

    @abstractmethod
    def iterate(self, watch: Watch) -> None:
        """Search under `bound`, and log the counts. Then set `moves`, or raise the bound, unless a limit came."""


class Engine(ABC):
    """A method with its tables loaded and its kernels compiled, for one puzzle. Threads share it."""

    @abstractmethod
    def begin(self, tiles: tuple[int, ...], nodes: int | None = None) -> Search:
        """It may search for a moment, or for about so many nodes."""


class SplittingEngine(Engine):
    @abstractmethod
    def explore(self, part: Any, watch: Watch, wanted: Callable[[], bool]) -> Any:
        """Search a part of an iteration, while it is wanted. Parts and their outcomes can be pickled."""


class Deepening(Search):
    """IDA*: one bound after another. A large iteration is split into parts, for threads or machines."""

    bound: int = 0
    floor = 0  # a lower bound from elsewhere, of the right parity: no bound below it needs a full search
    first_spared = math.inf  # the bound from which the floor made iterations smaller
    empty_subtrees: frozenset[str] = frozenset()  # paths below which no solution lies within the bound
    on_progress: Callable[[Iterable[str], int, int], None] | None = None  # is told of more, with their counts
    remote: Remote | None = None

    def start_over(self) -> None:
        """Forget the part of this iteration that is done."""

    def next_bound(self, bound: int) -> None:
        self.bound, self.empty_subtrees = bound, frozenset()

    def is_shared(self, watch: Watch) -> bool:
        """Whether there is a use for parts."""
        return bool(watch.threads > 1 or self.on_progress or self.remote)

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
        growth = done[-1].expanded / done[-2].expanded if has_trend else USUAL_GROWTH
        return int(done[-1].expanded * growth ** min((self.bound - done[-1].bound) / 2, 20))

    def explore_all(
        self,
        engine: SplittingEngine,
        parts: Iterator[Any],
        receive: Receive,
        wanted: Callable[[Any], bool],
        watch: Watch,
    ) -> None:
        def explore(part: Any) -> None:
            receive(part, engine.explore(part, watch, lambda: wanted(part)))

        if self.remote and self.expected_nodes() >= REMOTE_FROM:
            parts = self.remote(parts, receive, wanted, watch)  # what it leaves undone
        watch.job.share(parts, explore, watch.threads)
