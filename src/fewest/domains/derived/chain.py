"""A group of permutations as a chain of stabilisers (Sims, 1970), built in Knuth's way (1991).

List the places in some order, the *base*. Level i holds the members of the group that fix the first i of them. Those
can take the next one to some set of places, the level's *orbit*. For each place there, the level keeps one member that
takes it back.

To *sift* a permutation, take each place of the base back in turn. That succeeds just for the members of the group, and
the choices that it makes number them. So the group's size is the product of the orbits' sizes.

A permutation here is 256 bytes, each the image of its index. `first.translate(second)` is one after the other.
"""

import functools
import math
import random
from collections.abc import Iterable, Sequence

IDENTITY = bytes(range(256))
MIXED_MOVES = 50


def as_bytes(images: Iterable[int]) -> bytes:
    given = bytes(images)
    return given + IDENTITY[len(given) :]


def inverted(member: bytes) -> bytes:
    return bytes.maketrans(member, IDENTITY)


class Chain:
    def __init__(self, generators: Sequence[bytes], base: Sequence[int]) -> None:
        """The base lists every place."""
        self.base = base
        self.back = [{place: IDENTITY} for place in base]  # [level][place]
        self._generators: list[list[bytes]] = [[] for _ in base]
        # Two random members mostly generate the whole group. Each level then needs few generators, which is quicker.
        rng = random.Random(0)
        mixed = [functools.reduce(bytes.translate, rng.choices(generators, k=MIXED_MOVES + odd)) for odd in (0, 1)]
        for member in (*mixed, *generators):
            self._add(member, 0)

    def size(self, levels: int | None = None) -> int:
        """In how many ways the first places of the base can be moved."""
        return math.prod(map(len, self.back[:levels]))

    def has(self, member: bytes, first_level: int = 0) -> bool:
        for place, back in zip(self.base[first_level:], self.back[first_level:], strict=True):
            if member[place] != place:
                if member[place] not in back:
                    return False
                member = member.translate(back[member[place]])
        return True

    def random_member(self, rng: random.Random) -> bytes:
        """Each is as likely as any other."""
        return functools.reduce(bytes.translate, (back[rng.choice(sorted(back))] for back in self.back))

    def _add(self, member: bytes, level: int) -> None:
        if self.has(member, level):
            return
        place, back, generators = self.base[level], self.back[level], self._generators[level]
        generators.append(member)
        waiting = [inverted(known).translate(member) for known in back.values()]
        while waiting:
            found = waiting.pop()
            if found[place] in back:  # Two ways to one place make a member that fixes it.
                self._add(found.translate(back[found[place]]), level + 1)
            else:
                back[found[place]] = inverted(found)
                waiting += [found.translate(generator) for generator in generators]
