"""Try every order of the stops: n! of them, with no pruning, as in Wasif Islam's "Mario Peach Maze with Coins"."""

import math

import numpy as np

from fewest.compiler.intrinsics import lowest_bit, u64
from fewest.compiler.jit import Array, kernel
from fewest.core.errors import TooLargeError
from fewest.routes.trip import Best, Trip
from fewest.runtime.jobs import Budget

MOST_STOPS, MOST_STOPS_WITH_TIME_LIMIT = 13, 20
SLICE = 1 << 21


@kernel
def _advance(costs: Array, route: Array, untried: Array, so_far: Array, best: Array, state: Array, most: int) -> int:
    """Depth-first below route[1]. so_far[-1] is the best cost, and `state` holds the depth and the stops left.

    Returns the number of nodes made: less than the most when the subtree is done.
    """
    depth, left, made = state[0], state[1], 0
    while depth and made < most:
        here = u64(depth)
        if not left and so_far[here] + costs[u64(route[here]), 0] < so_far[-1]:
            so_far[-1] = so_far[here] + costs[u64(route[here]), 0]
            for place in range(route.size):
                best[place] = route[place]
        if untried[here]:
            stop = lowest_bit(untried[here])
            untried[here] &= untried[here] - 1
            depth, left, made = depth + 1, left ^ 1 << stop, made + 1
            route[u64(depth)], untried[u64(depth)] = stop, left
            so_far[u64(depth)] = min(so_far[here] + costs[u64(route[here]), stop], costs[0, 0])  # at most `forbidden`
        else:
            depth, left = depth - 1, left | 1 << route[here]
    state[0], state[1] = depth, left
    return made


def check(stops: int, time_limit: float, noun: str) -> None:
    if stops > (MOST_STOPS if time_limit == math.inf else MOST_STOPS_WITH_TIME_LIMIT):
        raise TooLargeError(
            f"{stops} {noun} are too many for permutations, which would try {stops}! orders. It takes {MOST_STOPS}, "
            f"or {MOST_STOPS_WITH_TIME_LIMIT} under a time limit. Use held-karp or integer-program."
        )


def compile_for(trip: Trip) -> None:
    nothing = np.zeros(2, np.int64)
    _advance(trip.costs, nothing, nothing, np.zeros(2, trip.costs.dtype), nothing, nothing, 0)


def solve(trip: Trip, best: Best, budget: Budget) -> None:
    costs = trip.costs

    def try_orders_from(first: int) -> tuple[int, bool]:
        route, untried, found = np.zeros((3, trip.stops + 1), np.int64)
        so_far = np.zeros(trip.stops + 2, costs.dtype)
        route[1], so_far[1], so_far[-1] = first, costs[0, first], trip.forbidden
        untried[1] = (2 << trip.stops) - 2 - (1 << first)
        state, made = np.array([1, untried[1]]), 1
        while state[0] and not budget.expired():
            made += (nodes := _advance(costs, route, untried, so_far, found, state, SLICE))
            budget.nodes += nodes
        if found.any():
            best.offer(trip, found[1:].tolist())
        return made, not state[0]

    outcomes = budget.job.map(try_orders_from, range(1, trip.stops + 1), budget.threads)
    best.generated = sum(made for made, _ in outcomes)
    best.expanded = best.generated + 1
    best.peak_bytes = 4 * 8 * (trip.stops + 1)  # four words for each stop of one thread's route
    if all(finished for _, finished in outcomes):
        best.prove()
