"""The variables of a paused IDA*, laid out where `sharing.py` can read and change them.

A search on one thread gets them back as they were. They are few, as each one that may change slows the kernel.
"""

from typing import Any

from fewest.compiler.compilable import Compilable, switch
from fewest.search.protocol import Cost

MOST_STEPS = 256  # of a route


class Steering(Compilable):
    """A *route* is the moves from the start to a node. A search that is given one goes straight there."""

    def __init__(self, variables: Any, route: Any, bpmx: bool) -> None:
        self.variables, self.route = variables, route
        self.bpmx = switch(bpmx)  # Without it, the kernel need not keep `raised` at all.
        own = variables[0]
        own.steps, own.raised, own.root_raised, own.is_helper = 0, 0, 0, False

    def put(self, bound: Cost, next_bound: Cost, raised: Cost, untried: int) -> None:
        own = self.variables[0]
        own.bound, own.next_bound, own.untried = bound, next_bound, untried
        if self.bpmx:
            own.raised = raised

    def take(self) -> tuple[Cost, Cost, int]:
        own = self.variables[0]
        return own.next_bound, own.raised, own.untried

    def leads_on(self, depth: int, move: int) -> bool:
        """Whether the route goes on from the node that this move led to. Its next move is then the one to try."""
        own = self.variables[0]
        if depth >= own.steps or move != self.route[depth - 1].move:
            return False
        own.untried = self.route[depth].move
        return True

    def bound_after(self, next_bound: Cost, raised: Cost) -> Cost:
        """Call at the end of an iteration. A helper goes on even if it has cut nothing."""
        own = self.variables[0]
        own.least_cut, own.steps = next_bound, 0
        if self.bpmx:
            own.root_raised = raised
        return own.bound if own.is_helper else next_bound
