"""The integer program's two models: a tour, and a walk.

The walk is for crowded mazes. It may pass a stop again, on the few edges that pass no other stop.

With a coin on most cells, countless orders of the coins are the same walk, and the usual model drowns in ties.
Here each edge is used once, twice or not at all, and each point has an even number of uses.

That alone gives a weak bound: half of "twice" counts as once, and joins two parts for the price of one step. So the
model also asks for a tree of first visits, which leads from the depot to every stop along edges that are used at all.

Its variables, in order: each edge once; each edge twice; visits to each point; the tree's arcs.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from typing import Any

import numpy as np

from fewest.compiler.jit import Array
from fewest.routes import cuts
from fewest.routes.trip import Trip
from fewest.runtime.jobs import Budget

DEPOT = 0
MOST_EDGES_PER_STOP = 1.6  # On denser graphs, the usual model was as quick or quicker.


class Model(ABC):
    """Variables from `lower` to `upper`, and constraints. The first variables count uses of the `edges`.

    The points are the depot, the stops, and perhaps a *finish*: the depot's arriving side, as a point of its own
    with a compulsory edge back to the depot. That lets a route with different ends use undirected edges.
    """

    is_directed = False

    def __init__(self, stops: int, edges: Array, uses: Array, cost: Array) -> None:
        """`edges` is [variable, 2], and `uses` how many times that variable uses its edge."""
        self.stops, self.edges, self.uses = stops, edges, uses
        self.points = max(stops + 1, int(edges.max(initial=0)) + 1)
        self.cost, self.is_whole = cost.astype(np.float64), np.ones(cost.size, bool)
        self.lower, self.upper = np.zeros(cost.size), np.ones(cost.size)
        self.lower[: len(edges)] = (edges == [DEPOT, stops + 1]).all(axis=1)
        self._rows: list[tuple[Array, Array, float, bool]] = []

    @abstractmethod
    def add_cuts(self, solution: Array, budget: Budget) -> int:
        """Add constraints that every route meets and this solution does not. Returns how many."""

    def require(self, variables: Any, weights: Any, least: float, exactly: bool = False) -> None:
        self._rows.append((np.asarray(variables), np.broadcast_to(weights, len(variables)), least, exactly))

    def constraints(self) -> tuple[Any, Array, Array]:
        """The sparse rows, the least value of each, and which are equations."""
        from scipy.sparse import csr_array

        variables, weights, least, exactly = zip(*self._rows, strict=True)
        starts = np.cumsum([0, *map(len, variables)], dtype=np.int32)
        entries = np.concatenate(weights, dtype=np.float64), np.concatenate(variables).astype(np.int32), starts
        return csr_array(entries, shape=(len(least), self.cost.size)), np.array(least, float), np.array(exactly)

    def cut_loops(self, solution: Array, budget: Budget) -> int:
        """A round trip crosses the border of any set of points at least twice."""
        before, live = len(self._rows), np.flatnonzero(self.upper[: len(self.edges)])
        edges, uses = self.edges[live], self.uses[live]
        for inside in cuts.weak_cuts(self.points, edges, solution[live] * uses, budget):
            self.cut_off(inside, live, inside[edges[:, 0]], inside[edges[:, 1]])
        return len(self._rows) - before

    def cut_off(self, inside: Array, live: Array, tail_inside: Array, head_inside: Array) -> None:
        crossing = live[tail_inside != head_inside]
        self.require(crossing, self.uses[crossing], 2)

    def order(self, solution: Array) -> list[int]:
        """The stops as a whole solution first meets them, with any separate loops one after another."""
        onward = defaultdict[int, list[int]](list)
        counts = np.rint(solution[: len(self.edges)] - self.lower[: len(self.edges)]).astype(int) * self.uses
        for tail, head in np.repeat(self.edges, counts, axis=0).tolist():
            onward[tail].append(head)
            if not self.is_directed:
                onward[head].append(tail)
        walk: list[int] = []
        for first in range(self.stops + 1):  # Hierholzer's algorithm, for a walk that takes every edge
            stack, backwards = [first], []
            while stack:
                if onward[stack[-1]]:
                    stack.append(onward[stack[-1]].pop())
                    if not self.is_directed:
                        onward[stack[-1]].remove(stack[-2])
                else:
                    backwards.append(stack.pop())
            walk += backwards[::-1]
        return [point for point in dict.fromkeys(walk) if 1 <= point <= self.stops]


def with_finish(costs: Array) -> Array:
    """A trip's costs with the finish as a last point. Only the entries above the diagonal are meant."""
    wider = np.hstack([costs, costs[:, :1]])
    wider[DEPOT, -1] = 0
    return wider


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

    def add_cuts(self, solution: Array, budget: Budget) -> int:
        return self.cut_loops(solution, budget)

    def cut_off(self, inside: Array, live: Array, tail_inside: Array, head_inside: Array) -> None:
        # The same cut with fewer terms: the smaller side holds fewer edges than points.
        smaller = 2 * inside.sum() <= self.points
        within = live[(tail_inside == smaller) & (head_inside == smaller)]
        self.require(within, -1, 1 - int(np.count_nonzero(inside == smaller)))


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

    def add_cuts(self, solution: Array, budget: Budget) -> int:
        added = self.cut_loops(solution, budget)
        for inside in cuts.starved_sets(self.stops + 1, self._arcs, solution[self._first_arc :], budget):
            entering = ~inside[self._arcs[:, 0]] & inside[self._arcs[:, 1]]
            self.require(self._first_arc + np.flatnonzero(entering), 1, 1)
            added += 1
        return added


def walk_model(trip: Trip, budget: Budget) -> WalkModel | None:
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
        if len(pairs) > MOST_EDGES_PER_STOP * trip.stops or budget.expired():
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
