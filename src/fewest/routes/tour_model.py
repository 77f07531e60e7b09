"""The usual model: a variable for every edge, and exactly one way into and one out of each point."""

import numpy as np

from fewest.core.jit import Array
from fewest.core.jobs import Watch
from fewest.routes.model import DEPOT, Model, with_finish
from fewest.routes.trip import Trip


class TourModel(Model):
    def __init__(self, trip: Trip) -> None:
        self.is_directed = not trip.is_reversible
        is_symmetric = trip.stops > 1 and np.array_equal(trip.costs[DEPOT], trip.costs[:, DEPOT])
        costs = trip.costs if self.is_directed or is_symmetric else with_finish(trip.costs)
        usable = costs < trip.forbidden
        edges = np.argwhere(usable if self.is_directed else np.triu(usable, 1))
        super().__init__(trip.stops, edges, np.ones(len(edges), int), costs[edges[:, 0], edges[:, 1]])
        for point in range(self.points):
            leaving, entering = np.flatnonzero(edges[:, 0] == point), np.flatnonzero(edges[:, 1] == point)
            if self.is_directed:
                self.require(leaving, 1, 1, exactly=True)
                self.require(entering, 1, 1, exactly=True)
            else:
                self.require(np.concatenate([leaving, entering]), 1, 2, exactly=True)

    def add_cuts(self, solution: Array, watch: Watch) -> int:
        return self.cut_loops(solution, watch)

    def cut_off(self, inside: Array, live: Array, tail_inside: Array, head_inside: Array) -> None:
        # The same cut with fewer terms: the smaller side holds fewer edges than points.
        smaller = 2 * inside.sum() <= self.points
        within = live[(tail_inside == smaller) & (head_inside == smaller)]
        self.require(within, -1, 1 - int(np.count_nonzero(inside == smaller)))
