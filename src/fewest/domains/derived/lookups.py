"""A permutation puzzle's tables as a heuristic. The estimate is the greatest of its lookups.

A lookup reads one table through a symmetry, which shows it another group of pieces; and for the state or for its dual
(see heuristics/duality.py). So one table gives many opinions (Felner, Zahavi, Schaeffer and Holte, 2005).

A state is first written out both ways round: the place of each piece, and the piece on each place. For every lookup and
move, small tables then say which of those numbers to take, and what the move and the symmetry make of them. So a child
is ranked without being made.
"""

import copy
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from fewest.compiler.intrinsics import at, no_vectors, scratch, unsigned
from fewest.compiler.jit import Array, frozen
from fewest.domains.derived.patterns import MOST_LEVELS, ROOM, Patterns
from fewest.domains.derived.selection import Lookup, symmetric_lookups
from fewest.heuristics.databases import PatternDatabase
from fewest.search.protocol import NONE, Cost

MOST_MOVES = 1000
BOTH_WAYS = 2 * ROOM
IN_FLIGHT = 4  # With fewer children left than this, each is given several lookups at once.
READS = MOST_MOVES + IN_FLIGHT


class Lookups(PatternDatabase):
    abstraction: Patterns
    python_only = (*PatternDatabase.python_only, "listed", "costs")

    def __init__(self, patterns: Patterns, entries: Array, costs: tuple[float, ...], listed: Sequence[Lookup]) -> None:
        super().__init__(patterns, entries, adds=False)
        self.listed, self.lookups, self.costs = list(listed), len(listed), costs
        self.consistent = not any(lookup.is_dual for lookup in listed)
        self.group_of = frozen(np.array([lookup.group for lookup in listed]))
        goes_to = np.vstack([patterns.structure.goes_to, np.arange(patterns.structure.size)])
        self.no_move, comes_from = len(goes_to) - 1, np.argsort(goes_to)
        source = np.zeros((len(listed), len(goes_to), patterns.base.shape[1]), np.uint16)  # [lookup, move, level]
        image = np.zeros((len(listed), *goes_to.shape), np.uint8)  # [lookup, move, place]
        for number, (group, symmetry, is_dual) in enumerate(listed):
            followed = np.argsort(symmetry)[patterns.base[group]]
            source[number] = ROOM + comes_from[:, followed] if is_dual else followed
            image[number] = symmetry if is_dual else symmetry[goes_to]
        self.source, self.image = frozen(source), frozen(image)

    def write_out(self, state: Array, written: Any) -> None:
        for place in range(state.size):
            written[place] = 0  # In a state that no moves lead to, a piece may be missing.
        for place in range(state.size):
            home = self.abstraction.homes.home_of(state, place)
            written[home], written[ROOM + place] = place, min(home, state.size - 1)

    def rank(self, written: Any, lookup: int, move: int) -> int:
        """Of the state after the move."""
        group, places, row = self.group_of[lookup], scratch(MOST_LEVELS, np.int64), lookup * (self.no_move + 1) + move
        source, image = at(self.source, row * self.source.shape[2]), at(self.image, row * self.image.shape[2])
        for level in range(self.abstraction.levels_to_sift(group)):
            places[level] = image[written[source[level]]]
        return self.abstraction.sift(group, places)

    def value(self, written: Any, lookup: int) -> Cost:
        rank = self.rank(written, lookup, self.no_move)
        return self.entries[self.starts[self.group_of[lookup]] + (rank if self.fold == 1 else rank // self.fold)].item()

    def look_up(self, state: Array, lookup: int) -> Cost:
        written = scratch(BOTH_WAYS, np.uint8)
        self.write_out(state, written)
        return self.value(written, lookup)

    def estimate(self, domain: Any, state: Array) -> Cost:
        best, written = 0, scratch(BOTH_WAYS, np.uint8)
        self.write_out(state, written)
        for lookup in range(self.lookups):
            best = max(best, self.value(written, lookup))
        return best

    def plain(self) -> Self:
        twin = copy.copy(self)
        twin.abstraction = self.abstraction.plain()
        return twin

    def with_lookups(self, listed: Sequence[Lookup]) -> "Lookups":
        return Lookups(self.abstraction, self.entries, self.costs, listed)

    def with_symmetries(self) -> "Lookups":
        groups = list(map(tuple, self.abstraction.groups))
        return self.with_lookups(symmetric_lookups(self.abstraction.structure, self.costs, groups))

    def with_duals(self) -> "Lookups":
        """A pattern of whole orbits is just as far from the goal as its dual, so it gets none."""
        orbits = list(map(set, self.abstraction.structure.pieces))
        piece_of, duals = self.abstraction.structure.piece_of, []
        for lookup in self.listed:
            pieces = set(piece_of[self.abstraction.groups[lookup.group]].tolist())
            if not lookup.is_dual and any(orbit & pieces and orbit - pieces for orbit in orbits):
                duals.append(lookup._replace(is_dual=True))
        return self.with_lookups([*self.listed, *duals])

    def looking_ahead(self) -> "Lookups":
        return _AllChildren(self) if self.whole and self.fold == 1 else self


class _AllChildren(Lookups):
    """A read from a large table waits for memory. So ask for all the children's entries, and only then read them.

    A child that one lookup cuts needs no other. The first lookup is the one that was greatest for the parent, as a move
    changes its value by at most 1.
    """

    values: Array  # [slot, move]
    greatest: Array  # [slot, move] the lookup that gave the value
    first: Array  # [slot] the lookup to begin with

    def __init__(self, lookups: Lookups) -> None:
        vars(self).update(vars(lookups))
        self.regular = sum(not lookup.is_dual for lookup in self.listed)

    def with_room(self, state: Array, slots: int) -> Self:
        own = copy.copy(self)
        own.values, own.greatest = np.empty((2, slots, self.no_move), np.uint8)
        own.first = np.empty(slots, np.uint8)
        return own

    def recall(self, domain: Any, state: Array, slot: int) -> None:
        self.first[slot] = 0

    def step(self, domain: Any, state: Array, h: Cost, move: int, slot: int, child_slot: int) -> Cost:
        self.first[unsigned(child_slot)] = self.greatest[unsigned(slot), unsigned(move)]
        return int(self.values[unsigned(slot), unsigned(move)])

    def look_ahead(self, domain: Any, state: Array, last: int, enough: Cost, slot: int) -> None:
        written, moves, alive = scratch(BOTH_WAYS, np.uint8), scratch(MOST_MOVES, np.uint16), 0
        values, greatest = at(self.values, slot * self.no_move), at(self.greatest, slot * self.no_move)
        self.write_out(state, written)
        move = domain.next_move(state, last, NONE)
        while move != NONE:
            moves[alive], values[move], greatest[move], alive = move, 0, 0, alive + 1
            move = domain.next_move(state, last, move)

        reads, lookups, children = scratch(READS, np.int64), scratch(READS, np.uint8), scratch(READS, np.uint16)
        turn, first = 0, int(self.first[unsigned(slot)])
        while alive and turn < self.lookups:
            count = 0
            while count < IN_FLIGHT and turn < self.lookups:
                lookup = first if turn == 0 else 0 if turn == first else turn
                start = self.starts[self.group_of[lookup]]
                for child in range(alive):
                    no_vectors()
                    reads[count] = start + self.rank(written, lookup, int(moves[child]))
                    lookups[count], children[count], count = lookup, moves[child], count + 1
                turn += 1
            for read in range(count):  # A loop this short has all its reads in flight at once.
                no_vectors()
                reads[read] = at(self.entries, reads[read])[0]
            for read in range(count):
                child = children[read]
                is_greater = (reads[read] > values[child]) & (lookups[read] < self.regular)
                greatest[child] = lookups[read] if is_greater else greatest[child]
                values[child] = max(reads[read], values[child])
            left = 0
            for child in range(alive):
                moves[left] = moves[child]  # Write always, and step on only past a survivor.
                left += 1 + values[moves[child]] < enough
            alive = left
