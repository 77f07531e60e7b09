"""Two heuristics as one: their maximum, their sum, a multiple, or either one at random.

Each part keeps its own move-by-move form, so a combination costs about what its parts do.
"""

import copy
import math
from collections import Counter
from collections.abc import Hashable, Mapping
from typing import Any, Self

import numpy as np

from fewest.compiler import chance
from fewest.compiler.compilable import Compilable, switch
from fewest.compiler.intrinsics import u64
from fewest.compiler.jit import Array
from fewest.search.estimates import VERY_FAR, ready
from fewest.search.guards import MOST_WHOLE
from fewest.search.protocol import EVERY_MOVE, Cost, Heuristic

Shares = Mapping[Hashable, float]


class Greater(Compilable):
    def value(self, first: Cost, second: Cost) -> Cost:
        return max(first, second)

    def shares(self, first: Shares, second: Shares) -> Shares:
        return Counter(first) | Counter(second)


class Plus(Compilable):
    """The first times a factor, plus the second."""

    def __init__(self, factor: float = 1) -> None:
        self.factor = factor

    def value(self, first: Cost, second: Cost) -> Cost:
        return self.factor * first + second

    def shares(self, first: Shares, second: Shares) -> Shares:
        return Counter({piece: self.factor * share for piece, share in first.items()}) + Counter(second)


def counts_no_move_twice(shares: Shares) -> bool:
    of_one_piece = max((share for piece, share in shares.items() if piece != EVERY_MOVE), default=0)
    return shares.get(EVERY_MOVE, 0) + of_one_piece <= 1


class Pair(Heuristic):
    """It keeps its parts' promises if it counts no move twice, or if a user has `promised` that it is admissible."""

    def __init__(self, rule: Greater | Plus, first: Heuristic, second: Heuristic, promised: bool = False) -> None:
        self.rule, self.first, self.second = rule, first, second
        shares = rule.shares(first.shares, second.shares)
        is_safe = isinstance(rule, Greater) or counts_no_move_twice(shares)
        self.admissible = promised or (is_safe and first.admissible and second.admissible)
        self.consistent = is_safe and first.consistent and second.consistent
        self.shares = {EVERY_MOVE: 1} if self.admissible and not counts_no_move_twice(shares) else shares
        self.whole = first.whole and second.whole and isinstance(getattr(rule, "factor", 1), int)
        self.most = MOST_WHOLE if self.whole else math.inf if self.admissible else VERY_FAR

    def estimate(self, domain: Any, state: Array) -> Cost:
        return self.combined(self.first.estimate(domain, state), self.second.estimate(domain, state))

    def combined(self, first: Cost, second: Cost) -> Cost:
        return min(self.rule.value(first, second), self.most)

    def allows_goal(self, h: Cost) -> bool:
        return self.first.allows_goal(h) or self.second.allows_goal(h)

    def own_value(self, domain: Any, state: Array) -> Cost:
        return self.combined(self.first.own_value(domain, state), self.second.own_value(domain, state))

    def with_room(self, state: Array, slots: int) -> Any:
        return _SteppingPair(self, state, slots)

    def plain(self) -> Self:
        twin = copy.copy(self)
        twin.first, twin.second = self.first.plain(), self.second.plain()
        return twin


class _SteppingPair(Pair):
    """A node's memo is the value of each part, beside the part's own memo."""

    keeps_memos = switch(True)

    def __init__(self, pair: Pair, like: Array, slots: int) -> None:
        vars(self).update(vars(pair), first=ready(pair.first, like, slots), second=ready(pair.second, like, slots))
        self.firsts, self.seconds = (
            np.empty(slots, int if part.whole else float) for part in (pair.first, pair.second)
        )

    def recall(self, domain: Any, state: Array, slot: int) -> None:
        self.firsts[slot], self.seconds[slot] = self.first.estimate(domain, state), self.second.estimate(domain, state)
        self.first.recall(domain, state, slot)
        self.second.recall(domain, state, slot)

    def step(self, domain: Any, state: Array, h: Cost, move: int, slot: int, child_slot: int) -> Cost:
        first = self.first.step(domain, state, self.firsts[u64(slot)], move, slot, child_slot)
        second = self.second.step(domain, state, self.seconds[u64(slot)], move, slot, child_slot)
        self.firsts[u64(child_slot)], self.seconds[u64(child_slot)] = first, second
        return self.combined(first, second)


class Either(Heuristic):
    """For each state one of two heuristics, drawn at random: the first for this `share` of the states.

    It costs one lookup, where the maximum would cost two. But neighbours may ask different ones, so it is not
    consistent. That is its use: BPMX carries a high value on to the neighbours (Zahavi and others, 2007).
    """

    def __init__(self, first: Heuristic, second: Heuristic, share: float, seed: int) -> None:
        self.first, self.second, self.first_below, self.seed = first, second, int(share * chance.DRAWS), seed
        self.admissible, self.whole = first.admissible and second.admissible, first.whole and second.whole
        self.shares = Greater().shares(first.shares, second.shares)

    def estimate(self, domain: Any, state: Array) -> Cost:
        if self.draw(state, self.seed) < self.first_below:
            return self.first.estimate(domain, state)
        return self.second.estimate(domain, state)

    def draw(self, state: Array, seed: int) -> int:
        return chance.draw(state, seed)

    def allows_goal(self, h: Cost) -> bool:
        return self.first.allows_goal(h) or self.second.allows_goal(h)

    def with_room(self, state: Array, slots: int) -> Self:
        own = copy.copy(self)
        own.first, own.second = self.first.with_room(state, 1), self.second.with_room(state, 1)
        return own

    def plain(self) -> Self:
        twin = copy.copy(self)
        vars(twin).update(first=self.first.plain(), second=self.second.plain(), draw=chance.draw_for_any)
        return twin


def greatest(parts: list[Heuristic]) -> Heuristic:
    return parts[0] if len(parts) == 1 else Pair(Greater(), greatest(parts[:-1]), parts[-1])


def summed(parts: list[Heuristic], promised: bool = False) -> Heuristic:
    return parts[0] if len(parts) == 1 else Pair(Plus(), summed(parts[:-1]), parts[-1], promised)


def any_one(parts: list[Heuristic], seed: int) -> Heuristic:
    """Each as often as the others."""
    if len(parts) == 1:
        return parts[0]
    return Either(parts[0], any_one(parts[1:], seed), 1 / len(parts), chance.draw(np.array([len(parts)]), seed))
