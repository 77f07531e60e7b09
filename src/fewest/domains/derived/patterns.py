"""The abstraction of a permutation puzzle whose pieces all differ: where a group's pieces are, and nothing else.

A pattern is ranked by sifting it (see chain.py), with the group as the base. Each level gives one digit: which place of
its orbit the next piece is on. So the ranks are just the patterns that moves can reach. A piece whose place follows
from the earlier ones, such as a cube's eighth corner, has an orbit of one place and needs no level.
"""

import copy
import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from fewest.compiler.intrinsics import at, scratch
from fewest.compiler.jit import COMPILER_IS_OFF, Array, frozen
from fewest.core.errors import InputError, TooLargeError
from fewest.domains.derived.chain import inverted
from fewest.domains.derived.structure import MOST_PLACES, Homes, Structure
from fewest.heuristics.databases import Abstraction

MOST_ENTRIES = 10**10
MOST_LEVELS = MOST_ENTRIES.bit_length()  # Each level at least doubles the entries.
FEW_LEVELS = 8
STRIDE = 192  # at least MOST_PLACES; whole cache lines, and quick to multiply by
ROOM = MOST_PLACES + 1

Group = tuple[int, ...]  # the places that its pieces have in the target


class Patterns(Abstraction):
    def __init__(self, structure: Structure, groups: Sequence[Group], homes: Homes) -> None:
        self.structure, self.groups, self.homes = structure, list(map(list, groups)), homes
        chains = [structure.chain(group) for group in groups]
        sizes = [chain.size(len(group)) for chain, group in zip(chains, groups, strict=True)]
        if max(sizes) > MOST_ENTRIES:
            raise TooLargeError(f"This pattern database would have {max(sizes):.3g} entries. Choose smaller groups.")
        kept = [
            [level for level in range(len(group)) if len(chain.back[level]) > 1]
            for chain, group in zip(chains, groups, strict=True)
        ]
        self.sizes, self.levels = frozen(np.array(sizes)), frozen(np.array(list(map(len, kept))))
        self.forgotten = int(homes.target.max()) + 1  # a label that no piece has

        # A tuple's length is part of its type. So the compiler knows how many levels to sift, and unrolls the loops.
        self.few = (0,) * FEW_LEVELS if max(self.levels) <= FEW_LEVELS and not COMPILER_IS_OFF else ()
        size, shape = structure.size, (len(groups), max(FEW_LEVELS, *self.levels))
        self.base, self.step = np.zeros(shape, np.int64), np.ones(shape, np.int64)  # [group, level]
        self.worth = np.zeros((*shape, STRIDE), np.int64)  # [group, level, place] its digit, times the level's step
        self.back = np.zeros((*shape, STRIDE, STRIDE), np.uint8)  # [group, level, place] what takes it back to the base
        self.forth = np.zeros((*shape, size, size), np.uint8)  # [group, level, digit] the inverse of that
        for group, chain in enumerate(chains):
            for level, own in enumerate(kept[group]):
                self.base[group, level] = chain.base[own]
                self.step[group, level] = math.prod(len(chain.back[later]) for later in kept[group][level + 1 :])
                for digit, (place, back) in enumerate(sorted(chain.back[own].items())):
                    self.worth[group, level, place] = digit * self.step[group, level]
                    self.back[group, level, place, :size] = list(back[:size])
                    self.forth[group, level, digit] = list(inverted(back)[:size])

    python_only = ("structure", "groups")

    def levels_to_sift(self, group: int) -> int:
        """A level past the last adds nothing to a rank."""
        return len(self.few) or self.levels[group]

    def sift(self, group: int, places: Any) -> int:
        """The rank, from the place of each level's piece. It is in range whatever those are."""
        rank, levels, first = 0, self.levels_to_sift(group), group * self.worth.shape[1] * STRIDE
        worth, backs = at(self.worth, first), at(self.back, first * STRIDE)
        for level in range(levels):
            rank += at(worth, level * STRIDE)[places[level]]
            back = at(at(backs, level * STRIDE * STRIDE), places[level] * STRIDE)
            for later in range(level + 1, levels):
                places[later] = back[places[later]]
        return rank

    def plain(self) -> Self:
        twin = copy.copy(self)
        twin.few = ()
        return twin

    def rank(self, state: Array, group: int) -> int:
        where, places = scratch(ROOM, np.uint8), scratch(MOST_LEVELS, np.int64)
        for place in range(state.size):
            where[place] = 0
        for place in range(state.size):
            where[self.homes.home_of(state, place)] = place
        for level in range(self.levels_to_sift(group)):
            places[level] = where[self.base[group, level]]
        return self.sift(group, places)

    def place_in(self, rank: int, group: int, home: int) -> int:
        """Where this pattern has a piece."""
        place = home
        for level in range(self.levels[group] - 1, -1, -1):
            above = self.step[group, level - 1] if level else self.sizes[group]
            place = int(self.forth[group, level, rank % above // self.step[group, level], place])
        return place

    def unrank(self, rank: int, group: int, state: Array) -> None:
        for place in range(state.size):
            state[place] = self.forgotten
        for level in range(self.levels[group]):
            self.homes.put(state, self.place_in(rank, group, self.base[group, level]), self.base[group, level])

    def pattern(self, rank: int, group: int, size: int) -> Array:
        state = np.full(size, self.forgotten)
        for home in self.groups[group]:
            self.homes.put(state, self.place_in(rank, group, home), home)
        return state

    def rank_of_pattern(self, state: Array, group: int) -> int:
        rank = int(self.rank(state, group))
        if any(self.homes.home_of(state, self.place_in(rank, group, home)) != home for home in self.groups[group]):
            raise InputError("No moves lead to this pattern, so the table has no entry for it.")
        return rank

    def name_of(self, instance: Any, group: int) -> tuple[Any, ...]:
        return tuple(map(instance.piece_at, self.groups[group]))
