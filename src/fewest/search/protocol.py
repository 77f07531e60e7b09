"""What a search asks of a puzzle and of a heuristic. Every algorithm is written against these two classes alone.

A *state* is a row of integers, always of the same length. A *move* is a number. The methods run as they stand, or
compiled by Numba, so they keep to numbers, arrays and loops, and read what they need from `self`.
"""

from collections.abc import Callable, Collection, Hashable, Mapping
from typing import Any, ClassVar, Self

import numpy as np

from fewest.compiler.compilable import Compilable, Switch, switch
from fewest.compiler.jit import Array, same_entries

NONE = -1
"""No move, or no node."""
EVERY_MOVE = "every move"
Cost = Any  # an int or a float, as the domain has it


class Domain(Compilable):
    """A puzzle's rules. A subclass sets `move_count` and writes `apply`; the rest has defaults.

    If your class writes `cost`, nothing is assumed of its costs but what you declare. A search tests that on each move.

    Attributes:
        move_count: Moves are numbered from 0 up to this.
        undirected: Every move can be undone at the same cost. BPMX needs that, and it gives `reversed` for free.
        least_cost: No move costs less. Bidirectional searches stop sooner for knowing it.
        whole_costs: Every cost is a whole number, so a lower bound may be rounded up.
    """

    move_count: int
    goal: Array  # The instance sets it, if it has one.
    undirected = False
    least_cost: Cost = 1
    whole_costs = True
    entry_range = (-(2**63), 2**63 - 1)  # what a state's type holds; the instance sets it for a user's domain
    solutions_differ_by = 1  # a multiple of this, if costs are whole
    cost_type: Any = np.int32  # of a path's cost, as a node stores it
    python_only: ClassVar[Collection[str]] = ("undirected", "whole_costs", "solutions_differ_by", "entry_range")

    def allows(self, state: Array, move: int) -> bool:
        """Whether the move can be made in this state."""
        return True

    def apply(self, state: Array, move: int) -> None:
        """Change the state in place. The search has made a copy first, so nothing needs undoing."""
        raise NotImplementedError

    def cost(self, state: Array, move: int) -> Cost:
        """What the move costs in this state, before it is made: 0 or more."""
        return 1

    def is_goal(self, state: Array) -> bool:
        """By default, whether the state is the instance's goal."""
        return same_entries(state, self.goal)

    def reversed(self) -> "Domain | None":
        """The domain whose moves lead back, each at the cost of the move that it undoes. None if there is none."""
        return self if self.undirected else None

    def next_move(self, state: Array, last: int, move: int) -> int:
        """The move to try after `move`: the first if that is NONE, and NONE after the last.

        `last` led to this state, or is NONE at the start. Override this to leave out the move that undoes it.
        """
        for later in range(move + 1, self.move_count):
            if self.allows(state, later):
                return later
        return NONE

    def remember(self, last: int, move: int) -> int:
        """What a depth-first search passes as `last` after this move. A pruning automaton returns its next state."""
        return move

    def for_kernel(self, like: Array) -> "Domain":
        """What stands for it in one compiled search, whose states are like this one."""
        return self


class Heuristic(Compilable):
    """An estimate of the cost from a state to the goal. A subclass writes `estimate`.

    Attributes:
        admissible: It never overestimates. Without that, no solution is called optimal.
        consistent: A move lowers it by no more than the move's cost, and it is 0 at the goal.
        whole: Its values are ints below 2^31.
        shares: Whose moves it counts: for each piece, the share of their cost. Two heuristics may be added if the
            shares of no move come to more than 1.
    """

    admissible = False
    consistent = False
    whole = False
    shares: Mapping[Hashable, float] = {EVERY_MOVE: 1}
    python_only: ClassVar[Collection[str]] = ("admissible", "consistent", "whole", "shares")
    keeps_memos: ClassVar[Switch] = switch(False)
    is_cheap: ClassVar[Switch] = switch(False)  # It and a move take far less time than a read from memory.

    def estimate(self, domain: Any, state: Array) -> Cost:
        """The value, from the whole state."""
        raise NotImplementedError

    def after(self, domain: Any, state: Array, h: Cost, move: int) -> Cost:
        """Optional, for speed: the value after this move, from the state before it and that state's value `h`."""
        raise NotImplementedError

    def towards(self, start: Array) -> "Heuristic | None":
        """Optional, for bidirectional search: a heuristic for the way from the start to a state.

        A class that reads its goal from `domain.goal` needs none.
        """
        return None

    def allows_goal(self, h: Cost) -> bool:
        """Whether a goal can have this value. One that is surely 0 there spares IDA* most goal tests."""
        return True

    def has_steps(self) -> bool:
        """Whether it has a move-by-move form."""
        return type(self).after is not Heuristic.after or type(self).step is not Heuristic.step

    def stepping_parts(self) -> "list[Heuristic]":
        """Those of its parts whose move-by-move form a user wrote."""
        parts = (part for part in vars(self).values() if isinstance(part, Heuristic))
        return [found for part in parts for found in part.stepping_parts()]

    def tests_of_moves(self) -> list[Callable[..., str]]:
        """For what a user has promised of each move: `test(domain, state, child, cost)` says what is wrong, or ''."""
        parts = (part for part in vars(self).values() if isinstance(part, Heuristic))
        return [test for part in parts for test in part.tests_of_moves()]

    def own_value(self, domain: Any, state: Array) -> Cost:
        """For a check. A wrapper that answers for the goal without asking a user's function asks it here."""
        return self.estimate(domain, state)

    # The searches call the three methods below. Only a heuristic that keeps a *memo* for each node overrides them:
    # a few numbers beside the value, in a numbered slot, from which it finds the children's values.

    def with_room(self, state: Array, slots: int) -> Self:
        """A copy for one search, with this many slots."""
        return self

    def recall(self, domain: Any, state: Array, slot: int) -> None:
        """Fill a slot with this state's memo."""

    def step(self, domain: Any, state: Array, h: Cost, move: int, slot: int, child_slot: int) -> Cost:
        """As `after`, reading the state's memo and writing the child's."""
        return self.after(domain, state, h, move)

    # IDA* asks for all the children of a node in turn. A heuristic with large tables gains from knowing that.

    def looking_ahead(self) -> "Heuristic":
        """Its form for a compiled search that calls `look_ahead` on each node before any `step` from it."""
        return self

    def look_ahead(self, domain: Any, state: Array, last: int, enough: Cost, slot: int) -> None:
        """Work out the children's values at once. One whose cost and value reach `enough` need not be exact."""


class BuiltIn(Heuristic):
    """The promises that most of fewest's own heuristics make."""

    admissible = consistent = whole = True

    def allows_goal(self, h: Cost) -> bool:
        return bool(h == 0)


class BadMove(Exception):
    """Raised inside a search, when a user's domain gave an improper cost or state."""


class NoEstimate(Exception):
    """Raised inside a search, when a user's heuristic gave no proper number."""
