"""The result of solving a route."""

from dataclasses import dataclass
from typing import Any

from fewest.core.result import Result


@dataclass(frozen=True, kw_only=True, repr=False)
class RouteResult(Result):
    """The result of solving a matrix. It has the fields of every `fewest.Result`, and these.

    Attributes:
        order: Each point once, in visiting order.
        round_trip: Whether `length` includes the way back.
        labels: In visiting order, if the matrix has them.
    """

    order: list[int] | None = None
    round_trip: bool = False
    labels: list[str] | None = None

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"order": self.order, "round_trip": self.round_trip, "labels": self.labels}

    def describe(self) -> list[str]:
        """Lines for people."""
        if self.order is None:
            return [self.headline("")]
        names = self.labels or [str(point) for point in self.order]
        route = " -> ".join(names + names[:1] * self.round_trip)
        return [self.headline(f"length {self.length}"), route, f"{self.seconds:.3g} s by {self.method}"]
