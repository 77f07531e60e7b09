"""Held and Karp's dynamic programme (1962): 2^n subsets of the stops, in place of n! orders.

    best[subset, j] = the least cost of leaving the depot, covering the subset, and then walking to stop j
                    = the least, over members i, of  best[subset - i, i] + cost[i, j]

A row holds all j side by side, so each member costs one vector add and one vector minimum. Entries are the
narrowest integers that hold a route already known. Sums saturate, so whatever is longer stays longer.

A subset is a bit mask, in which bit i is stop i + 1. Subsets that share their high bits form a *block*. A block
needs only blocks with fewer high bits set, so those with equally many run in parallel.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from fewest.compiler.intrinsics import copy_block, lowest_bit, min_plus, scratch, u64
from fewest.compiler.jit import Array, frozen, simple_kernel, variant
from fewest.compiler.patience import call_soonest
from fewest.routes.trip import Best, Trip
from fewest.runtime.jobs import Budget
from fewest.runtime.machine import require_memory

BLOCK_BITS = 14


@functools.cache
def _kernel(lanes: int, dtype: Any) -> Callable[..., None]:
    @simple_kernel
    @variant(f"{lanes} {dtype}")
    def fill_block(table: Array, rows: Array, first: int, end: int) -> None:
        """`rows` holds the costs from each stop, and last a row of infinities."""
        best = scratch(lanes, dtype)
        for subset in range(first, end):
            copy_block(rows, rows.size - lanes, best, 0, lanes)
            members = subset
            while members:
                i = lowest_bit(members)
                members &= members - 1
                min_plus(best, rows, i * lanes, table[u64((subset ^ 1 << i) * lanes + i)], lanes)
            copy_block(best, 0, table, subset * lanes, lanes)

    return fill_block


def memory(stops: int, dtype: Any = np.uint8) -> int:
    return (_lanes(stops) << stops) * int(np.dtype(dtype).itemsize)


def check(stops: int, noun: str, dtype: Any = np.uint8) -> None:
    require_memory(memory(stops, dtype), f"Held-Karp on {stops} {noun}", "Use integer-program.")


def entry_type(trip: Trip, best: Best) -> Any:
    if not trip.is_exact:
        return np.float64
    enough = min(best.cost + 1, trip.forbidden)
    return next(kind for kind in (np.uint8, np.uint16, np.uint32, np.uint64) if enough <= np.iinfo(kind).max)


def solve(trip: Trip, best: Best, budget: Budget, noun: str) -> None:
    stops, lanes, dtype = trip.stops, _lanes(trip.stops), entry_type(trip, best)
    check(stops, noun, dtype)
    budget.job.claim("held-karp", memory(stops, dtype), f"Held-Karp on {stops} {noun}")
    infinity = np.iinfo(dtype).max if trip.is_exact else np.inf
    costs = np.full(trip.costs.shape, infinity, dtype)
    usable = trip.costs < min(trip.forbidden, infinity)
    costs[usable] = trip.costs[usable]
    rows = np.full((stops + 1, lanes), infinity, dtype)
    rows[:stops, :stops] = costs[1:, 1:]

    table = np.empty((1 << stops, lanes), dtype)
    best.peak_bytes = table.nbytes
    table[0, :stops] = costs[0, 1:]
    fill_block = functools.partial(call_soonest, _kernel(lanes, dtype), budget, table.ravel(), frozen(rows.ravel()))
    with budget.paused():
        fill_block(0, 0)
    bits = min(BLOCK_BITS, stops)
    blocks = np.arange(1 << stops - bits)

    with budget.job.stage("Held-Karp", total=blocks.size) as stage:

        def fill(block: int) -> bool:
            if budget.expired():
                return False
            fill_block(max(block << bits, 1), block + 1 << bits)
            stage.done += 1
            return True

        for high_bits in range(stops - bits + 1):
            filled = budget.job.map(fill, blocks[np.bitwise_count(blocks) == high_bits].tolist(), budget.threads)
            best.expanded += sum(filled) << bits
            best.generated = best.expanded * stops
            if not all(filled):
                return
    best.offer(trip, _trace_back(table, costs))
    best.prove()


def _lanes(stops: int) -> int:
    return -(-stops // 8) * 8


def _trace_back(table: Array, costs: Array) -> list[int]:
    """Take the least predecessor each time. Testing sums for equality would fail on rounded floats."""
    stops = len(costs) - 1
    subset, backwards = (1 << stops) - 1, [0]
    while subset:
        members = [i for i in range(stops) if subset >> i & 1]
        _, last = min((table[subset ^ 1 << i, i].item() + costs[i + 1, backwards[-1]].item(), i) for i in members)
        subset ^= 1 << last
        backwards.append(last + 1)
    return backwards[:0:-1]
