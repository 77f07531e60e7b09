"""What the integer program needs of a model, and what its two models share."""

from abc import ABC, abstractmethod
from collections import defaultdict
from typing import Any

import numpy as np

from fewest.core.jit import Array
from fewest.core.jobs import Watch
from fewest.routes import cuts

DEPOT = 0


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
    def add_cuts(self, solution: Array, watch: Watch) -> int:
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

    def cut_loops(self, solution: Array, watch: Watch) -> int:
        """A round trip crosses the border of any set of points at least twice."""
        before, live = len(self._rows), np.flatnonzero(self.upper[: len(self.edges)])
        edges, uses = self.edges[live], self.uses[live]
        for inside in cuts.weak_cuts(self.points, edges, solution[live] * uses, watch):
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
