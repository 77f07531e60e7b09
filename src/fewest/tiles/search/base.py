"""What the driver asks of a search."""

from abc import ABC, abstractmethod

from fewest.core.jobs import Watch
from fewest.core.result import Iteration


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
    def run(self, watch: Watch) -> None:
        """Until there are `moves`, or a limit is reached."""

    def close(self) -> None:  # noqa: B027 - most searches borrow nothing
        """Give back what was borrowed from the engine."""


class Deepening(Search):
    """IDA*: one bound after another."""

    bound: int = 0

    def run(self, watch: Watch) -> None:
        searched = None
        while self.bound != searched:
            searched = self.bound
            self.iterate(watch)

    @abstractmethod
    def iterate(self, watch: Watch) -> None:
        """Search under `bound`, and log the counts. Then set `moves`, or raise the bound, unless time ran out."""


class Engine(ABC):
    """A method with its tables loaded and its kernels compiled, for one puzzle. Threads share it."""

    @abstractmethod
    def begin(self, tiles: tuple[int, ...]) -> Search: ...
