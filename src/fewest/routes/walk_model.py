"""The model for crowded mazes: a walk that may pass a stop again, on the few edges that pass no other stop.

With a coin on most cells, countless orders of the coins are the same walk, and the usual model drowns in ties.
Here each edge is used once, twice or not at all, and each point has an even number of uses.

That alone gives a weak bound: half of "twice" counts as once, and joins two parts for the price of one step. So the
model also asks for a tree of first visits, which leads from the depot to every stop along edges that are used at all.

The variables, in order: each edge once; each edge twice; visits to each point; the tree's arcs.
"""

import numpy as np

from fewest.core.jit import Array
from fewest.core.jobs import Watch
from fewest.routes import cuts
from fewest.routes.model import DEPOT, Model, with_finish
from fewest.routes.trip import Trip

MOST_EDGES_PER_STOP = 1.6  # On denser graphs, the usual model was as quick or quicker.


class WalkModel(Model):
    def __init__(self, trip: Trip, inner: Array) -> None:
        """`inner` lists the direct edges between stops."""
        stops, finish, costs = np.arange(1, trip.stops + 1), trip.stops + 1, with_finish(trip.costs)
        firsts = stops[~_passes_a_stop(trip.costs[DEPOT], inner, trip.costs)]
        lasts = stops[~_passes_a_stop(trip.costs[:, DEPOT], inner, trip.costs)]
        opening = np.column_stack([np.full_like(firsts, DEPOT), firsts])
        once = np.vstack([inner, opening, np.column_stack([lasts, np.full_like(lasts, finish)]), [[DEPOT, finish]]])
        edges, uses = np.vstack([once, inner]), np.repeat([1, 2], [len(once), len(inner)])
        self._arcs = np.vstack([inner, opening, inner[:, ::-1]])  # in the order of `once`, then back again
        first_visits, self._first_arc = len(edges), len(edges) + finish + 1
        cost = np.concatenate([uses * costs[edges[:, 0], edges[:, 1]], np.zeros(finish + 1 + len(self._arcs))])
        super().__init__(trip.stops, edges, uses, cost)
        self.is_whole[self._first_arc :] = False

        for point in range(finish + 1):
            touching = np.flatnonzero((edges == point).any(axis=1))
            self.require([*touching, first_visits + point], [*uses[touching], -2], 0, exactly=True)
            self.lower[first_visits + point] = 1
            if point not in (DEPOT, finish):
                self.upper[first_visits + point] = len(touching)
                self.require(self._first_arc + np.flatnonzero(self._arcs[:, 1] == point), 1, 1, exactly=True)
        for edge in range(len(inner)):
            twice, forth = len(once) + edge, self._first_arc + edge
            self.require([edge, twice], -1, -1)
            self.require([edge, twice, forth, forth + len(inner) + len(opening)], [1, 1, -1, -1], 0)
        for edge in range(len(inner), len(inner) + len(opening)):
            self.require([edge, self._first_arc + edge], [1, -1], 0)

    def add_cuts(self, solution: Array, watch: Watch) -> int:
        added = self.cut_loops(solution, watch)
        for inside in cuts.starved_sets(self.stops + 1, self._arcs, solution[self._first_arc :], watch):
            entering = ~inside[self._arcs[:, 0]] & inside[self._arcs[:, 1]]
            self.require(self._first_arc + np.flatnonzero(entering), 1, 1)
            added += 1
        return added


def walk_model(trip: Trip, watch: Watch) -> WalkModel | None:
    """If the costs are the shortest paths of a sparse graph. Then skipping a repeated stop never costs more."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import dijkstra

    between = trip.costs[1:, 1:] * (1 - np.eye(trip.stops, dtype=np.int8))
    is_complete = np.count_nonzero(trip.costs >= trip.forbidden) == len(trip.costs)
    has_no_zeros = np.count_nonzero(between) == trip.stops * (trip.stops - 1)
    if not (trip.is_exact and trip.is_reversible and is_complete and has_no_zeros and trip.stops > 2):
        return None
    pairs: list[tuple[int, int]] = []
    for stop, row in enumerate(between):
        direct = row > 0
        while direct.any():  # The nearest is a neighbour, and hides whatever lies behind it.
            nearest = int(np.flatnonzero(direct)[row[direct].argmin()])
            direct &= row[nearest] + between[nearest] > row
            pairs += [(stop, nearest)] if stop < nearest else []
        if len(pairs) > MOST_EDGES_PER_STOP * trip.stops or watch.expired():
            return None
    inner = np.array(pairs, np.int32)
    graph = coo_array((between[inner[:, 0], inner[:, 1]], inner.T.astype(np.int32)), shape=between.shape)
    lengths = between[inner[:, 0], inner[:, 1]]
    ends_are_metric = all(
        (np.abs(side[inner[:, 0]] - side[inner[:, 1]]) <= lengths).all()
        for side in (trip.costs[0, 1:], trip.costs[1:, 0])
    )
    if trip.forbidden > 2**52 or not ends_are_metric or not np.array_equal(dijkstra(graph, directed=False), between):
        return None
    return WalkModel(trip, inner + 1)


def _passes_a_stop(from_depot: Array, inner: Array, costs: Array) -> Array:
    """For each stop, whether a shortest way between it and the depot leads through another."""
    here, there = np.vstack([inner, inner[:, ::-1]]).T
    passes = np.zeros(len(costs), bool)
    passes[there[from_depot[here] + costs[here, there] == from_depot[there]]] = True
    return passes[1:]
