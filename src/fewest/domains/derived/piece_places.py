"""The abstraction of a permutation puzzle whose labels repeat: where a group's pieces are, and nothing of the others.

Pieces with the same label are one *kind*. The rank takes the kinds in turn. Each has a set of places among those that
the earlier ones left, and sets of j places are numbered by the combinatorial number system: the i-th lowest place p
adds C(p, i).
"""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from fewest.compiler.intrinsics import i64, lowest_bit, popcount, scratch, u64
from fewest.compiler.jit import Array, frozen
from fewest.core.errors import InputError, TooLargeError
from fewest.heuristics.databases import Abstraction

MOST_PLACES, MOST_KINDS = 62, 15
ALL_KINDS = MOST_KINDS + 1  # The last is every piece that is forgotten.
MOST_ENTRIES = 2 * 10**9


@functools.cache
def _binomials() -> Array:
    return frozen(np.array([[math.comb(n, k) for k in range(MOST_PLACES + 1)] for n in range(MOST_PLACES + 1)]))


def entries_for(places: int, copies: Sequence[int]) -> int:
    """The size of a table for kinds with so many copies each."""
    return math.perm(places, sum(copies)) // math.prod(map(math.factorial, copies))


class PiecePlaces(Abstraction):
    """`groups` holds labels, and the target tells how many copies each has."""

    def __init__(self, groups: Sequence[Sequence[int]], target: Array) -> None:
        if target.size > MOST_PLACES:
            raise InputError(f"A pattern database fits a puzzle of up to {MOST_PLACES} places, not {target.size}.")
        copies, self.choose = np.bincount(target), _binomials()
        sizes = [entries_for(target.size, copies[list(group)].tolist()) for group in groups]
        if max(sizes) > MOST_ENTRIES or max(map(len, groups)) > MOST_KINDS:
            raise TooLargeError(f"This pattern database would have {max(sizes):.3g} entries. Choose smaller groups.")
        self.sizes, self.forgotten = frozen(np.array(sizes)), len(copies)  # a label that no piece has
        self.kinds = np.array([len(group) for group in groups])
        self.kind_of = np.full((len(groups), len(copies) + 1), MOST_KINDS)  # [group, label]
        self.label, self.copies = np.zeros((2, len(groups), MOST_KINDS), np.int64)  # [group, kind]
        for number, group in enumerate(map(list, groups)):
            self.kind_of[number, group] = range(len(group))
            self.label[number, : len(group)], self.copies[number, : len(group)] = group, copies[group]

    def rank(self, state: Array, group: int) -> int:
        places = scratch(ALL_KINDS, np.int64)
        for kind in range(ALL_KINDS):
            places[kind] = 0
        for place in range(state.size):
            places[u64(self.kind_of[group, u64(state[place])])] |= 1 << place
        rank, taken, ways = 0, 0, 1
        for kind in range(self.kinds[group]):
            left, count = places[kind], 0
            while left:
                count += 1
                place = lowest_bit(left) - popcount(taken & (left & -left) - 1)
                rank, left = rank + ways * self.choose[u64(place), u64(count)], left & left - 1
            ways, taken = ways * self.choose[u64(state.size - popcount(taken)), u64(count)], taken | places[kind]
        return i64(rank)

    def name_of(self, instance: Any, group: int) -> tuple[Any, ...]:
        return tuple(instance.labels[number] for number in self.label[group, : self.kinds[group]].tolist())

    def unrank(self, rank: int, group: int, state: Array) -> None:
        free = state.size
        for place in range(state.size):
            state[place] = self.forgotten
        for kind in range(self.kinds[group]):
            count = self.copies[group, kind]
            rank, number = divmod(rank, self.choose[free, count])
            below, free = free, free - count
            for place in range(state.size - 1, -1, -1):
                if state[place] == self.forgotten:
                    below -= 1
                    if count and self.choose[below, count] <= number:
                        state[place], number, count = (
                            self.label[group, kind],
                            number - self.choose[below, count],
                            count - 1,
                        )
