"""The variables of a paused IDA*, laid out where `sharing.py` can read and change them.

A search on one thread gets them back as they were.
"""

from typing import Any

from fewest.compiler.compilable import Compilable
from fewest.search.protocol import Cost

MOST_STEPS = 256  # of a route


class Steering(Compilable):
    """A *route* is the moves from the start to a node. A search that is given one goes straight there."""

    def __init__(self, variables: Any, route: Any) -> None:
        self.variables, self.route = variables, route
        self.variables[0].steps = 0
        self.variables[0].is_helper = False

    def put(self, root: int, bound: Cost, next_bound: Cost, raised: Cost, untried: int) -> None:
        own = self.variables[0]
        own.root, own.bound, own.next_bound, own.raised, own.untried = root, bound, next_bound, raised, untried

    def take(self) -> tuple[int, Cost, Cost, Cost, int]:
        own = self.variables[0]
        return own.root, own.bound, own.next_bound, own.raised, own.untried

    def leads_on(self, depth: int, move: int) -> bool:
        """Whether the route goes on from the node that this move led to. Its next move is then the one to try."""
        own = self.variables[0]
        if depth >= own.steps or move != self.route[depth - 1].move:
            return False
        own.untried = self.route[depth].move
        return True

    def bound_after(self, next_bound: Cost, raised: Cost) -> Cost:
        """Call when all below the root has been searched. A helper goes on even if it has cut nothing."""
        own = self.variables[0]
        own.least_cut, own.root_raised, own.steps = next_bound, raised, 0
        return own.bound if own.is_helper else next_bound
