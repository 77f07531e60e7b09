"""What an algorithm reports, and how it is told to pause.

An algorithm is a generator. It yields when `should_pause` says so, and its caller then looks at the limits, shows
progress, and resumes it or not. So no algorithm knows of clocks, threads or Ctrl-C.
"""

import math
from typing import Any

import numpy as np

from fewest.compiler.compilable import Compilable
from fewest.compiler.intrinsics import seldom
from fewest.compiler.jit import Array, padded
from fewest.core.costs import ROUNDING
from fewest.search.protocol import NONE, Cost, Domain
from fewest.search.storage.records import record_type

MOST_BOUNDS = 1000  # The work under later bounds is added to the last.
_COUNTS = ("expanded", "generated", "reopened", "pause_at", "bounds", "below_level")
_COSTS = ("bound", "level", "best", "dropped")
_TALLY = record_type(**dict.fromkeys((*_COUNTS, "last_node", "other_node"), "i8"), **dict.fromkeys(_COSTS, "f8"))
FIRST_TALLY = dict.fromkeys(_COUNTS, 0) | {
    "last_node": NONE,  # of the best solution
    "other_node": NONE,  # where the backward half of that solution ends
    "bound": -1,
    "level": -1,  # the bound when it last rose by more than a rounding error; `below_level` nodes came before that
    "best": math.inf,
    "dropped": math.inf,
}
_MARK = record_type(bound="f8", expanded="i8", generated="i8")
ALMOST_ONE = 1 - 1e-6  # Decimal estimates may be off by a rounding error.


class Log(Compilable):
    tally: Any  # one record
    marks: Any  # the counts when each bound began

    def __init__(self, domain: Domain, ceiling: Cost) -> None:
        self.slack = domain.solutions_differ_by - 1 + ALMOST_ONE if domain.whole_costs else 0.0
        self.ceiling = float(ceiling)
        self.tally = padded(np.array([tuple(FIRST_TALLY[name] for name in _TALLY.names or ())], _TALLY))
        self.marks = np.empty(MOST_BOUNDS, _MARK)

    def should_pause(self) -> bool:
        return seldom(self.tally[0].expanded >= self.tally[0].pause_at)

    def pause_soon(self) -> None:
        """At the next node."""
        self.tally[0].pause_at = 0

    def expand(self, state: Array, g: Cost, h: Cost) -> None:
        self.tally[0].expanded += 1

    def generate(self, parent: Array, move: int, g: Cost, h: Cost) -> None:
        """A child that the search will come back to."""
        self.tally[0].generated += 1

    def cut(self, parent: Array, move: int, g: Cost, h: Cost | None) -> None:
        """A child that it will not. A duplicate has no h."""
        self.tally[0].generated += 1

    def reopen(self) -> None:
        self.tally[0].reopened += 1

    def drop(self, f: Cost) -> None:
        """A node is left out although the optimum may pass through it. No lower bound can then be above its f."""
        self.tally[0].dropped = min(self.tally[0].dropped, f)

    def back_up(self, state: Array, g: Cost, value: Cost) -> None:
        """All below this node is forgotten, but for the least f there."""

    def turn(self, side: int) -> None:
        """What follows happens on this side of a bidirectional search."""

    def raise_bound(self, bound: Cost) -> None:
        """Everything below this bound has been searched."""
        tally = self.tally[0]
        if seldom(bound > tally.bound):
            tally.bound = bound
            if self.is_above_level(bound):
                tally.level, tally.below_level = bound, tally.expanded
            if tally.bounds < MOST_BOUNDS:
                self.marks[tally.bounds].expanded = tally.expanded
                self.marks[tally.bounds].generated = tally.generated
                tally.bounds += 1
            self.marks[tally.bounds - 1].bound = bound
            if bound > self.ceiling:
                self.pause_soon()

    def is_above_level(self, cost: Cost) -> bool:
        """By more than a rounding error. Only whole costs have slack, and there only an estimate can be off."""
        return bool(cost - self.tally[0].level > (1 - ALMOST_ONE if self.slack else ROUNDING * cost))

    def found(self, state: Array, cost: Cost, last_node: int, other_node: int) -> None:
        """A solution. A bidirectional search has a node from each side."""
        tally = self.tally[0]
        if cost < tally.best:
            tally.best, tally.last_node, tally.other_node = cost, last_node, other_node

    def bound(self) -> Cost:
        return self.tally[0].bound

    def best(self) -> Cost:
        return self.tally[0].best

    def expanded_below(self, cost: Cost) -> int:
        """The expansions before the bound reached a cost that it has not passed."""
        return int(self.tally[0].expanded if self.is_above_level(cost) else self.tally[0].below_level)

    def is_proved(self) -> bool:
        """Whether no solution fits between the bound and the best one."""
        return bool(self.tally[0].best - self.tally[0].bound <= self.slack)
