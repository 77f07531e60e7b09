"""A puzzle's orbits and pieces, from its moves.

An *orbit* is all the places that a label can be moved to. Two places are *mates* if what stands on them always moves
together: where one label is tells where the other is. A *piece* is a set of mates, such as the three stickers of a
corner. So to follow a piece, with its twist, it is enough to follow one of its labels.
"""

import functools
from collections.abc import Sequence

import numpy as np

from fewest.compiler.compilable import Compilable
from fewest.compiler.intrinsics import unsigned
from fewest.compiler.jit import Array, frozen
from fewest.domains.derived.chain import Chain, as_bytes
from fewest.domains.derived.move_pruning import Permutation

MOST_PLACES = 160
MOST_CODES = 1 << 18


class Structure:
    def __init__(self, moves: tuple[Permutation, ...]) -> None:
        self.size = len(moves[0])
        self.goes_to = frozen(np.argsort(moves))  # [move, place] where the move takes what stands there
        self._trees: dict[int, list[tuple[int, int, int]]] = {}  # by an orbit's first place: (place, move, place after)
        self.orbit_of = np.full(self.size, -1)  # [place] that first place
        for place in range(self.size):
            if self.orbit_of[place] < 0:
                self._explore(place)
        self.orbits = [np.flatnonzero(self.orbit_of == first) for first in self._trees]

    def _explore(self, first: int) -> None:
        queue, self._trees[first], self.orbit_of[first] = [first], [], first
        for place in queue:
            for move, after in enumerate(self.goes_to[:, place].tolist()):
                if self.orbit_of[after] < 0:
                    self.orbit_of[after] = first
                    self._trees[first].append((place, move, after))
                    queue.append(after)

    def copies_of(self, orbit: Array, move_for: Sequence[int]) -> Array:
        """Every way to map an orbit onto one of its size, so that each move there becomes its `move_for`.

        The first place's image settles all the others. Gives [place in the orbit, way].
        """
        images, renamed = np.zeros((self.size, self.size), np.int64), self.goes_to[list(move_for)]
        images[orbit[0]] = range(self.size)
        for place, move, after in self._trees[orbit[0]]:
            images[after] = renamed[move, images[place]]
        fits = np.bincount(self.orbit_of)[self.orbit_of] == orbit.size
        for move, other in zip(self.goes_to, renamed, strict=True):
            fits &= (images[move[orbit]] == other[images[orbit]]).all(axis=0)
        return images[orbit][:, fits]

    @functools.cached_property
    def mates(self) -> list[list[int]]:
        """[place] itself and its mates, in an order that the moves keep. A place that never moves has none."""
        mates = [[place] for place in range(self.size)]
        for orbit in self.orbits:
            if orbit.size > 1:
                for place, row in zip(orbit, self.copies_of(orbit, range(len(self.goes_to))).tolist(), strict=True):
                    mates[place] = row
        return mates

    @functools.cached_property
    def piece_of(self) -> Array:
        """[place] the lowest of its mates, which stands for the piece."""
        return frozen(np.array([min(row) for row in self.mates]))

    @functools.cached_property
    def pieces(self) -> list[list[int]]:
        """Those that move, by orbit."""
        by_orbit = ([place for place in orbit.tolist() if self.piece_of[place] == place] for orbit in self.orbits)
        return [some for some, orbit in zip(by_orbit, self.orbits, strict=True) if some and orbit.size > 1]

    def chain(self, first: Sequence[int] = ()) -> Chain:
        """Its base begins with these places."""
        return _chain(self, tuple(first))


structure_of = functools.lru_cache(maxsize=16)(Structure)


@functools.lru_cache(maxsize=64)
def _chain(structure: Structure, first: tuple[int, ...]) -> Chain:
    base = list(dict.fromkeys([*first, *range(structure.size)]))
    return Chain([as_bytes(move.tolist()) for move in structure.goes_to], base)


class Homes(Compilable):
    """Where in the target each thing on a state belongs, if the labels all differ."""

    def __init__(self, target: Array) -> None:
        self.target = frozen(target.astype(np.int64))
        self.home = frozen(np.append(np.argsort(target), target.size))  # A pattern's blanks belong past the end.

    def home_of(self, state: Array, place: int) -> int:
        return self.home[unsigned(state[place])]  # type: ignore[no-any-return]

    def put(self, state: Array, place: int, home: int) -> None:
        state[place] = self.target[home]


class HomesByMates(Homes):
    """The same where labels repeat, as colours do. A sticker is then known by its orbit and its mates' labels."""

    def __init__(self, target: Array, structure: Structure, mates: Array) -> None:
        self.target, self.kinds, self.mates = frozen(target.astype(np.int64)), int(target.max()) + 2, frozen(mates)
        self.orbit = frozen(np.unique(structure.orbit_of, return_inverse=True)[1])
        home = np.full(len(structure.orbits) * self.kinds ** mates.shape[1], target.size)
        home[[self.code(self.target, place) for place in range(target.size)]] = range(target.size)
        self.home = frozen(home)

    def code(self, state: Array, place: int) -> int:
        code: int = self.orbit[place]
        for mate in self.mates[place]:
            code = code * self.kinds + state[mate]
        return code

    def home_of(self, state: Array, place: int) -> int:
        return self.home[self.code(state, place)]  # type: ignore[no-any-return]

    def put(self, state: Array, place: int, home: int) -> None:
        for mate in range(self.mates.shape[1]):
            state[self.mates[place, mate]] = self.target[self.mates[home, mate]]


def homes_in(target: Array, moves: tuple[Permutation, ...]) -> Homes | None:
    """None if some pieces look alike, or the puzzle is too large to study."""
    return _homes_in(tuple(target.tolist()), moves) if moves and target.size <= MOST_PLACES else None


@functools.lru_cache(maxsize=16)
def _homes_in(labels: tuple[int, ...], moves: tuple[Permutation, ...]) -> Homes | None:
    target, structure = np.array(labels), structure_of(moves)
    if len(set(labels)) == len(labels):
        return Homes(target)
    rows = [
        _telling_mates(target, np.array([structure.mates[place] for place in orbit]), orbit)
        for orbit in structure.orbits
    ]
    width = max(some.shape[1] for some in rows)
    if len(structure.orbits) * (max(labels) + 2) ** width > MOST_CODES:
        return None
    mates = np.zeros((target.size, width), np.int64)
    for orbit, some in zip(structure.orbits, rows, strict=True):
        mates[orbit] = np.pad(some, [(0, 0), (0, width - some.shape[1])], "edge")
    homes = HomesByMates(target, structure, mates)
    return homes if all(homes.home_of(target, place) == place for place in range(target.size)) else None


def _telling_mates(target: Array, mates: Array, orbit: Array) -> Array:
    """[place in the orbit] itself, and each further mate whose label tells more of the places apart."""
    chosen = orbit[:, None]
    for column in mates.T:
        more = np.column_stack([chosen, column])
        if len(np.unique(target[more], axis=0)) > len(np.unique(target[chosen], axis=0)):
            chosen = more
    return chosen
