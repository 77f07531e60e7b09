"""A good route, quickly and without proof. It sizes Held-Karp's entries, and is what the integer program must beat.

Start from the nearest neighbour each time. Improve by reversing a stretch (2-opt) or moving a short one (Or-opt)
while that helps. Then *kick*: swap two stretches at random, improve again, and keep the result unless it is worse.

A route here has the depot at both ends. Only *awake* stops, those whose edges have just changed, are tried.
"""

import functools

import numpy as np

from fewest.compiler.jit import Array, frozen, helper, kernel
from fewest.routes.trip import Best, Trip
from fewest.runtime.jobs import Budget

LONGEST_MOVED, LONGEST_KICKED = 3, 30


@helper
def _reverse(route: Array, first: int, last: int) -> None:
    while first < last:
        route[first], route[last] = route[last], route[first]
        first, last = first + 1, last - 1


@helper
def _swap_stretches(route: Array, awake: Array, first: int, second: int, end: int) -> None:
    """Exchange route[first:second] and route[second:end]."""
    for place in (first, second, end):
        awake[route[place - 1]] = awake[route[place]] = True
    _reverse(route, first, second - 1)
    _reverse(route, second, end - 1)
    _reverse(route, first, end - 1)


@helper
def _try_reversal(cost: Array, route: Array, awake: Array, edge: int, gain: float) -> bool:
    """An edge is named by the place that it leaves."""
    for other in range(route.size - 1):
        i, j = min(edge, other), max(edge, other)
        a, b, c, d = route[i], route[i + 1], route[j], route[j + 1]
        if j > i + 1 and cost[a, c] + cost[b, d] + gain < cost[a, b] + cost[c, d]:
            awake[a] = awake[b] = awake[c] = awake[d] = True
            _reverse(route, i + 1, j)
            return True
    return False


@helper
def _try_move(cost: Array, route: Array, awake: Array, first: int, gain: float) -> bool:
    for end in range(first + 1, min(first + LONGEST_MOVED, route.size - 1) + 1):
        before, head, tail, after = route[first - 1], route[first], route[end - 1], route[end]
        saved = cost[before, head] + cost[tail, after] - cost[before, after]
        for place in range(1, route.size):
            a, b = route[place - 1], route[place]
            if cost[a, head] + cost[tail, b] - cost[a, b] + gain < saved and not first <= place <= end:
                _swap_stretches(route, awake, min(place, first), first if place < first else end, max(place, end))
                return True
    return False


@kernel
def _improve(cost: Array, reversible: bool, route: Array, trial: Array, awake: Array, kicks: Array) -> None:
    """Each row of `kicks` has the bounds of two stretches. Empty ones just improve the route."""
    for first, second, end in kicks:
        length = 0.0
        for place in range(route.size):
            trial[place] = route[place]
            length += cost[route[place - 1], route[place]] if place else 0
        _swap_stretches(trial, awake, first, second, end)
        gain, busy = 1e-12 * cost[0, 0], True  # A smaller gain could be rounding, and loop for ever.
        while busy:
            busy = False
            for place in range(1, trial.size - 1):
                if awake[trial[place]]:
                    awake[trial[place]] = False
                    busy |= _try_move(cost, trial, awake, place, gain)
                    for edge in range(place - 1, place + 1 if reversible else 0):
                        busy |= _try_reversal(cost, trial, awake, edge, gain)
        for place in range(1, trial.size):
            length -= cost[trial[place - 1], trial[place]]
        for place in range(route.size if length >= 0 else 0):
            route[place] = trial[place]


def nearest_neighbour(trip: Trip) -> list[int]:
    left, order = np.arange(1, trip.stops + 1), [0]
    while left.size:
        nearest = trip.costs[order[-1], left].argmin()
        order.append(int(left[nearest]))
        left = np.delete(left, nearest)
    return order[1:]


def improve(trip: Trip, best: Best, budget: Budget, kicks: int, start: list[int] | None = None) -> None:
    """Offer `best` what this many kicks make of `start`, or else of its own route."""
    route = np.array([0, *(start or best.order or nearest_neighbour(trip)), 0], np.int32)
    cost, awake = frozen(trip.costs.astype(np.float64)), np.ones(trip.stops + 1, np.bool_)
    run = functools.partial(_improve, cost, trip.is_reversible, route, route.copy(), awake)
    with budget.paused():
        run(np.ones((0, 3), np.int64))
    run(np.ones((1, 3), np.int64))

    rng, at_once = np.random.default_rng(kicks), 1 + 100_000 // trip.stops
    for done in range(0, kicks, at_once):
        if budget.expired():
            break
        first = rng.integers(1, trip.stops + 1, (min(at_once, kicks - done), 1))
        lengths = rng.integers(1, min(LONGEST_KICKED, trip.stops // 2 + 1) + 1, (len(first), 2))
        run(np.minimum(np.hstack([first, lengths]).cumsum(axis=1), trip.stops + 1))
    best.offer(trip, route[1:-1].tolist())
