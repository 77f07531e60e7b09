"""The 2x2x2 cube and the 3x3x3, as permutations of their stickers.

A solution holds some stickers still. On the 3x3x3 those are the centres. The 2x2x2 has none, so there they are the
corner at down, back and left, and solutions turn only U, R and F.
"""

import random
import re
from collections.abc import Sequence

import numpy as np

from fewest import text as plain
from fewest.compiler.jit import Array
from fewest.core import picture
from fewest.core.errors import InputError, one_of, whole_number
from fewest.core.picture import Box, Picture
from fewest.domains import cube_geometry as geometry
from fewest.domains import cube_text, reading
from fewest.domains.cube_text import TURN, TURNS
from fewest.domains.derived.structure import structure_of
from fewest.domains.permutations import Arrangement, rearrangements
from fewest.text import tables

NET = {"U": (1, 0), "R": (2, 1), "F": (1, 1), "D": (1, 2), "L": (0, 1), "B": (3, 1)}
COLOURS = ("#f4f4f4", "#c41e3a", "#009e60", "#ffd500", "#ff7a00", "#0051ba")
METRICS = {"half": ("", "2", "'"), "quarter": ("", "'")}
TURNED = {2: "URF", 3: "URFDLB"}
STATES = {2: 3_674_160, 3: 43_252_003_274_489_856_000}


class Cube(Arrangement):
    """A state is each place's sticker, numbered as in the solved cube: those of U, then R, F, D, L and B."""

    default_method, checks_cycles = "ida-star", False

    def __init__(self, stickers: Array, size: int, metric: str) -> None:
        names = [face + turn for face in TURNED[size] for turn in METRICS[metric]]
        moves = tuple(tuple(geometry.turn(size, name[0], TURNS[name[1:]]).tolist()) for name in names)
        self.size, self._held = size, (np.array(moves) == np.arange(stickers.size)).all(axis=0)
        # The solved cube is the one that agrees with the held stickers, whichever way up those are.
        solved = next(way for way in geometry.orientations(size) if (way == stickers)[self._held].all())
        self._colours = [COLOURS[sticker // size**2] for sticker in solved]
        start = np.argsort(solved)[stickers].tolist()
        super().__init__(start, range(stickers.size), rearrangements(moves, (1,) * len(moves)), names)
        self.state_count = STATES[size]
        self.about = "This is the 2x2x2 cube. For the 3x3x3, give the size 3." if size == 2 else ""

    def pieces(self) -> dict[str, int]:
        """A corner such as UFR, or an edge such as UF, is followed by its first sticker."""
        places = (piece[0] for sides in (3, 2) for piece in geometry.pieces(self.size, sides))
        return {self.piece_at(place): place for place in places if not self._held[place]}

    def place_of(self, piece: str) -> int:
        """Its faces may be in any order."""
        return super().place_of(next((name for name in self.pieces() if sorted(name) == sorted(piece.upper())), piece))

    def piece_at(self, place: int) -> str:
        return geometry.name_of(geometry.stickers(self.size)[place][0])

    def random_state(self, rng: random.Random) -> Array:
        return np.array(list(structure_of(self.domain.definition[0]).chain().random_member(rng)[: self.goal.size]))

    def picture(self, path: list[Array]) -> Picture:
        shapes: list[picture.Shape] = [Box(1.5 * x, 1.5 * y, 1.46, 1.46, picture.INK) for x, y in NET.values()]
        pitch = 1.4 / self.size
        for place, sticker in enumerate(path[-1].tolist()):
            face, within = divmod(place, self.size**2)
            (x, y), (down, across) = list(NET.values())[face], divmod(within, self.size)
            left, top = 1.5 * x + 0.06 + pitch * across, 1.5 * y + 0.06 + pitch * down
            shapes.append(Box(left, top, pitch - 0.06, pitch - 0.06, self._colours[sticker]))
        return Picture(6, 4.5, shapes)


def cube(scramble: str | Sequence[str], metric: str = "half", size: int | None = None) -> Cube:
    """Rubik's cube. Its heuristics are those of `permutations`, whose pieces are corners and edges such as UFR and UF.

    Args:
        scramble: Turns of the faces U, R, F, D, L and B, such as "R U2 F'", and the rotations x, y and z. The 3x3x3
            also has M, E, S and wide turns. Or the stickers, as one word or a word for each of those faces in that
            order. Each is named by a face or a colour.
        metric: In 'half' a half turn is one move, and in 'quarter' it is two.
        size: 2 for the 2x2x2, or 3 for the 3x3x3. By default it is 2, unless 54 stickers are given.

    Returns:
        An instance, for `search.solve`.

    Examples:
        >>> search.solve(domains.cube("R U F'", size=3)).moves
        ('F', "U'", "R'")
    """
    if isinstance(scramble, list | tuple) and all(isinstance(part, str) for part in scramble):
        scramble = " ".join(scramble)
    if not isinstance(scramble, str):
        raise InputError(f'A scramble is text, such as "R U2 F\'", not {scramble!r}.')
    if size is not None and whole_number("The size of a cube", size) not in TURNED:
        raise InputError(f"The size of a cube is 2 or 3, not {size}.")
    text = cube_text.plainly(plain.tidy(scramble))
    shown = cube_text.size_of_stickers(text)
    size = int(size or shown or 2)
    stickers = cube_text.from_stickers(text, size) if shown else cube_text.after(text, size)
    return Cube(stickers, size, one_of("metric", metric, METRICS))


def read(source: str, metric: str = "half", size: int | None = None) -> list[Cube]:
    """A scramble on each line, perhaps with a number; or the stickers."""

    def is_data(cell: str) -> bool:
        turns = re.fullmatch(rf"({TURN}|\s|\(|\)\d*'?)*", cell) and (size == 3 or not re.search("[MESa-w]", cell))
        return bool(turns or re.fullmatch(r"\d+[.):]?|([URFDLBWGYO]{4})+|([URFDLBWGYO]{9})+", cell))

    def make(cells: list[str]) -> Cube:
        return cube(re.sub(r"^(\d+[.):]?\s)?(\d+\.\d+\s)?(?i:scramble:\s)?", "", " ".join(cells)), metric, size)

    def parse(text: str) -> list[Cube]:
        if cube_text.size_of_stickers(cube_text.plainly(text)):
            return [cube(text, metric, size)]
        return reading.from_each(tables.table_in(text, is_data).rows, make)

    return reading.parsed(source, parse)
