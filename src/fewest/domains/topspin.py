"""TopSpin: tokens on a ring, and a turntable that reverses k neighbours. Put them in order; turning the ring is free.

So a state is the ring as read from its least token, and a move that shifts that token reads the ring from it again.
"""

import functools
import math
from typing import Any

from fewest.compiler.jit import Array
from fewest.core import picture
from fewest.core.errors import InputError, whole_number
from fewest.core.picture import Disc, Label, Line, Picture
from fewest.domains import reading
from fewest.domains.permutations import Arrangement, Rearrangements, check_size


class TopSpin(Arrangement):
    """A move is named by the first token that it reverses, going clockwise."""

    def __init__(self, ring: list[int], k: int) -> None:
        least = ring.index(min(ring))
        super().__init__(ring[least:] + ring[:least], sorted(ring), _turns(len(ring), k), ())
        self.state_count /= len(ring)

    def pieces(self) -> dict[str, int]:
        return {name: place for name, place in super().pieces().items() if place}  # The least token never moves.

    def move_name(self, state: Array, move: int) -> Any:
        return self.labels[state[move]]

    def picture(self, path: list[Array]) -> Picture:
        count = self.goal.size
        radius = max(count / 6, 0.8)
        angles = [2 * math.pi * place / count for place in range(count)]
        centres = [
            (radius + 0.5 + radius * math.sin(angle), radius + 0.5 - radius * math.cos(angle)) for angle in angles
        ]
        shapes: list[picture.Shape] = [Line([*centres, centres[0]], picture.PALE, 0.3)]
        for place, (number, centre) in enumerate(zip(path[-1].tolist(), centres, strict=True)):
            colour = picture.GREEN if number == place else picture.BLUE
            shapes += [Disc(*centre, 0.42, colour), Label(*centre, str(self.labels[number]), picture.WHITE)]
        return Picture(2 * radius + 1, 2 * radius + 1, shapes)


def topspin(ring: Any, k: int = 4) -> TopSpin:
    """TopSpin: a ring of tokens to sort. A move reverses k of them, and is named by the first of those.

    Any rotation of the sorted ring is solved. Its heuristics are the pattern databases of `permutations`.

    Args:
        ring: Different whole numbers, clockwise.
        k: How many tokens the turntable holds.

    Returns:
        An instance, for `search.solve`.
    """
    tokens = reading.distinct_numbers(ring, "A ring")
    if whole_number("k, the size of the turntable,", k, 2) > len(tokens):
        raise InputError(f"The turntable takes {k} tokens, but the ring has only {len(tokens)}.")
    check_size(len(tokens), len(tokens))
    return TopSpin(tokens, int(k))


def read(source: str, k: int = 4) -> list[TopSpin]:
    """A ring on each line."""
    return reading.each_stack(source, lambda ring: topspin(ring, k))


@functools.lru_cache(maxsize=16)
def _turns(count: int, k: int) -> Rearrangements:
    moves = []
    for first in range(count):
        ring = [(first + step) % count for step in (*range(k - 1, -1, -1), *range(k, count))]
        least = ring.index(0)
        moves.append((*ring[least:], *ring[:least]))
    return Rearrangements(tuple(moves), (1,) * count)
