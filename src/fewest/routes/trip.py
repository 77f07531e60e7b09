"""The one problem that every method solves: a round trip from a depot.

Point 0 is the *depot*, and the others are *stops*. Row 0 is the cost of leaving the start, and column 0 that of
arriving at the end. So a route with two different ends is a round trip too, and a free end costs nothing.
"""

import functools
import math
import threading
from dataclasses import dataclass, field

import numpy as np

from fewest.compiler.jit import Array, frozen
from fewest.routes.matrix import Matrix

MAX_DECIMALS = 9
LARGE = 10**6


@dataclass(frozen=True)
class Trip:
    # int64 where the distances are exact in some unit, else float64. A missing edge costs `forbidden`.
    costs: Array
    forbidden: float  # more than any route
    unit: float  # a cost of 1, as a distance
    points: list[int]  # each stop's number in the matrix
    base: int = 0  # a distance that every route has, and that the costs leave out

    @property
    def stops(self) -> int:
        return len(self.costs) - 1

    @property
    def is_exact(self) -> bool:
        return bool(self.costs.dtype == np.int64)

    @functools.cached_property
    def is_reversible(self) -> bool:
        """Whether the way between two stops costs the same in both directions."""
        return np.array_equal(self.costs[1:, 1:], self.costs[1:, 1:].T)

    def cost(self, order: list[int]) -> float:
        """Of visiting the stops in this order; infinite if it takes a missing edge."""
        legs = self.costs[[0, *order], [*order, 0]].tolist()
        return math.inf if max(legs) >= self.forbidden else sum(legs)

    def simple_bound(self) -> float:
        """Each point is left once and entered once, at no less than its cheapest edge."""
        leaving = self.costs.min(axis=1)
        entering = (self.costs - leaving[:, None]).min(axis=0)
        total = sum(leaving.tolist()) + sum(entering.tolist())
        return math.inf if total >= self.forbidden else total


@dataclass
class Best:
    """What a method has found so far. It is proved when the bound meets the cost, even at infinity."""

    order: list[int] | None = None
    cost: float = math.inf
    lower_bound: float = 0
    expanded: int = 0
    generated: int = 0
    peak_bytes: int = 0
    stopped_by: str = "Time ran out."  # if it is not proved
    _lock: threading.Lock = field(default_factory=threading.Lock, repr=False)

    def offer(self, trip: Trip, order: list[int]) -> None:
        with self._lock:
            if (cost := trip.cost(order)) < self.cost:
                self.order, self.cost = order, cost

    def prove(self) -> None:
        self.lower_bound = self.cost

    @property
    def is_proved(self) -> bool:
        return self.lower_bound >= self.cost


def trip_for(matrix: Matrix, start: int | None, end: int | None) -> Trip:
    """None is a free end. There must be at least one stop."""
    points = [point for point in range(len(matrix)) if point not in (start, end)]
    sources, targets = [start or 0, *points], [end or 0, *points]
    values, missing = matrix.values[np.ix_(sources, targets)], matrix.missing[np.ix_(sources, targets)]
    if start is None:
        values[0], missing[0] = 0, False
    if end is None:
        values[:, 0], missing[:, 0] = 0, False
    values[0, 0] = 0
    np.fill_diagonal(missing, True)

    base = _take_out_base(values, missing) if values.dtype.kind == "i" and values.max() > LARGE else 0
    costs, unit = _in_whole_units(values)
    longest = sum(costs.max(axis=1).tolist())
    if costs.dtype == np.int64 and longest >= 2**62 - 1:
        costs, unit, longest = values.astype(np.float64), 1, float(longest * unit)
    forbidden = longest + 1 if costs.dtype == np.int64 else 2 * longest + 1
    costs[missing] = forbidden
    return Trip(frozen(costs), forbidden, unit, points, base)


def _take_out_base(values: Array, missing: Array) -> int:
    """Every route has one first leg, one last, and equally many between. Large legs that differ little become small."""
    base = 0
    for legs, count in ((np.s_[0, 1:], 1), (np.s_[1:, 0], 1), (np.s_[1:, 1:], len(values) - 2)):
        if (there := values[legs][~missing[legs]]).size:
            values[legs] -= there.min()
            base += count * int(there.min())
    values[missing] = 0
    return base


def _in_whole_units(values: Array) -> tuple[Array, float]:
    """Decimals such as 0.1 and 0.25 are whole numbers of 0.05, and whole numbers add up without rounding."""
    scale = 1
    if values.dtype.kind == "f":
        scales = (10**decimals for decimals in range(MAX_DECIMALS + 1) if values.max() < 2**52 / 10**decimals)
        scale = next((s for s in scales if np.array_equal(np.rint(values * s) / s, values)), 0)
        if not scale:
            return values.copy(), 1
        values = np.rint(values * scale).astype(np.int64)
    divisor = int(np.gcd.reduce(values, axis=None)) or 1
    return values // divisor, divisor / scale if scale > 1 else divisor
