"""The options that change a search's order: how ties are broken, and the weight of a depth-first search.

Each has one class for the default and one for the rest. A kernel is compiled for each class apart, so the default pays
nothing for the choice.
"""

import math
import re
from typing import Any

from fewest.compiler.compilable import Compilable
from fewest.core.errors import one_of
from fewest.search.protocol import Cost

TIES = ("low-h", "high-h", "low-g", "high-g", "newest", "oldest", "random")
LOW_H, HIGH_H, LOW_G, HIGH_G, NEWEST, OLDEST, RANDOM = range(len(TIES))
_OTHER_NAMES = {"lifo": "newest", "fifo": "oldest"}
LOW_BITS = (1 << 31) - 1  # The product of two such numbers fits a kernel's integers, so Python's agree.
FINITE = 1e300
MOST_WEIGHT = 10**6  # Times any finite estimate, it is still finite.


class Ties(Compilable):
    """Of the nodes with one priority, that of least rank goes first; and of those, the newest."""

    def rank(self, usual: Cost, g: Cost, h: Cost, node: int) -> Cost:
        """`usual` is the method's own choice."""
        return usual


class ChosenTies(Ties):
    def __init__(self, rule: str, seed: int) -> None:
        self.rule, self.seed = TIES.index(rule), seed & LOW_BITS

    def rank(self, usual: Cost, g: Cost, h: Cost, node: int) -> Cost:
        if self.rule == LOW_H:
            return h
        if self.rule == HIGH_H:
            return -min(h, FINITE)
        if self.rule == LOW_G:
            return g
        if self.rule == HIGH_G:
            return -g
        if self.rule == OLDEST:
            return node  # Nodes are numbered as they are made.
        if self.rule == RANDOM:
            return self.scrambled(self.scrambled(self.seed) ^ node)
        return 0

    def scrambled(self, number: int) -> int:
        for _ in range(3):
            number = (number + 1) * 0x2545F491 & LOW_BITS
            number ^= number >> 15
        return number


def ties_named(name: Any) -> Ties:
    """None is the method's own way. 'random-7' has the seed 7."""
    if name is None:
        return Ties()
    text = str(name).lower()
    if seeded := re.fullmatch(r"random-([0-9]{1,9})", text):
        return ChosenTies("random", int(seeded[1]))
    return ChosenTies(one_of("rule for ties", _OTHER_NAMES.get(text, text), TIES), 0)


class Unweighted(Compilable):
    def f(self, g: Cost, h: Cost) -> Cost:
        return g + h


class Weighted(Unweighted):
    def __init__(self, weight: Cost, ceiling: Cost) -> None:
        self.weight, self.ceiling = weight, float(ceiling)

    def f(self, g: Cost, h: Cost) -> Cost:
        """A weighted bound may pass the puzzle's ceiling on costs, but no path may."""
        return g + self.weight * h if g <= self.ceiling else math.inf
