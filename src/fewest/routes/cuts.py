"""Finding sets of points that a fractional route does not properly enter and leave."""

from collections.abc import Iterator

import numpy as np

from fewest.compiler.jit import Array, kernel
from fewest.runtime.jobs import Budget

NEEDED = 2 - 1e-4  # A round trip crosses the edge of any set at least twice.
WHOLE = 10**6


@kernel
def _merge_two(weight: Array, alive: Array, pull: Array) -> tuple[int, int, float]:
    """One phase of Stoer and Wagner's minimum cut.

    Grow a set by always adding the group most tightly joined to it. The last group is then cut from the rest as
    cheaply as it can be from the last but one, so those two may merge. Returns them, and that cut's weight.
    """
    for place in range(alive.size):
        pull[alive[place]] = 0
    for place in range(alive.size - 1):
        strongest = place + 1
        for other in range(place + 1, alive.size):
            pull[alive[other]] += weight[alive[place], alive[other]]
            if pull[alive[other]] > pull[alive[strongest]]:
                strongest = other
        alive[place + 1], alive[strongest] = alive[strongest], alive[place + 1]
    kept, last = alive[-2], alive[-1]
    for other in alive:
        weight[kept, other] += weight[last, other]
        weight[other, kept] = weight[kept, other]
    return kept, last, pull[last]


def compile_cuts() -> None:
    _merge_two(np.zeros((2, 2)), np.arange(2), np.zeros(2))


def weak_cuts(points: int, ends: Array, used: Array, budget: Budget) -> Iterator[Array]:
    """Masks of points whose edges to the rest add up to less than 2. `ends` is [edge, 2]."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    ends, used = ends[used > 1e-6], used[used > 1e-6]
    graph = coo_array((used, ends.T.astype(np.int32)), shape=(points, points))
    count, piece = connected_components(graph, directed=False)
    if count > 1:
        yield from (piece == number for number in range(count))
        return
    weight = (graph + graph.T).toarray()
    group, alive, pull = np.arange(points), np.arange(points), np.zeros(points)
    for left in range(points, 1, -1):
        if budget.expired():
            return
        kept, last, crossing = _merge_two(weight, alive[:left], pull)
        if crossing < NEEDED:
            yield group == last
        group[group == last] = kept


def starved_sets(points: int, arcs: Array, capacity: Array, budget: Budget) -> Iterator[Array]:
    """Masks of points, without point 0, into which the arcs carry less than 1. A maximum flow to each finds them."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import breadth_first_order, maximum_flow

    # SciPy's flows are whole numbers. The extra 1 favours cuts with few arcs.
    graph = csr_array((np.rint(capacity * WHOLE).astype(np.int32) + 1, arcs.T.astype(np.int32)), (points, points))
    covered = np.zeros(points, bool)
    for target in range(1, points):
        if budget.expired():
            return
        if not covered[target] and (flow := maximum_flow(graph, 0, target)).flow_value < 0.99 * WHOLE:
            inside = np.zeros(points, bool)
            inside[breadth_first_order((graph - flow.flow > 0).T, target, return_predecessors=False)] = True
            covered |= inside
            yield inside
