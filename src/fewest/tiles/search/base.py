"""What the driver asks of a search: one bound after another."""

from abc import ABC, abstractmethod

from fewest.core.jobs import Watch
from fewest.core.result import Iteration


class Search(ABC):
    """The search of one solvable board."""

    estimate: int  # the heuristic's value at the start
    bound: int  # on f = g + h, for the next iteration
    iterations: list[Iteration]
    moves: str | None = None
    out_of_memory = False

    @abstractmethod
    def iterate(self, watch: Watch) -> None:
        """Search under `bound`, and log the counts. Then set `moves`, or raise the bound, unless time ran out."""

    def close(self) -> None:  # noqa: B027 - most searches borrow nothing
        """Give back what was borrowed from the engine."""


class Engine(ABC):
    """A method with its tables loaded and its kernels compiled, for one puzzle. Threads share it."""

    @abstractmethod
    def begin(self, tiles: tuple[int, ...]) -> Search: ...
