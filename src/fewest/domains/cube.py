"""The 2x2x2 cube, as a permutation of its 24 stickers.

It has no centres, so the corner at down, back and left can be held still: solutions turn only U, R and F. A sticker is
its corner's position and the direction in which it faces, so that a turn is just a rotation.
"""

import functools
import random
import re
from collections.abc import Hashable
from typing import Any

import numpy as np

from fewest import text as plain
from fewest.compiler.jit import Array
from fewest.core import picture
from fewest.core.errors import InputError, one_of
from fewest.core.picture import Box, Picture
from fewest.core.words import quoted
from fewest.domains import reading
from fewest.domains.permutations import Arrangement, rearrangements
from fewest.text import tables

# For each face: where it looks, with x right, y up and z to the front; and its right and down in the unfolded net.
FACES = {
    "U": ((0, 1, 0), (1, 0, 0), (0, 0, 1)),
    "R": ((1, 0, 0), (0, 0, -1), (0, -1, 0)),
    "F": ((0, 0, 1), (1, 0, 0), (0, -1, 0)),
    "D": ((0, -1, 0), (1, 0, 0), (0, 0, -1)),
    "L": ((-1, 0, 0), (0, 0, 1), (0, -1, 0)),
    "B": ((0, 0, -1), (-1, 0, 0), (0, -1, 0)),
}
NET = {"U": (1, 0), "R": (2, 1), "F": (1, 1), "D": (1, 2), "L": (0, 1), "B": (3, 1)}
COLOURS = ("#f4f4f4", "#c41e3a", "#009e60", "#ffd500", "#ff7a00", "#0051ba")
TURNS = {"": 1, "1": 1, "2": 2, "2'": 2, "3": 3, "'": 3}
ROTATIONS = {"x": "R", "y": "U", "z": "F"}  # of the whole cube, each like the turn of a face
COLOUR_LETTERS = "WRGYOB"  # of the faces, in the same order
_TURN = r"([URFDLBxyz])(2'|[123']|)"
METRICS = {"half": ("", "2", "'"), "quarter": ("", "'")}
STICKERS = [
    (tuple(np.add(facing, np.dot((across, down), axes)).tolist()), facing)
    for facing, *axes in FACES.values()
    for down in (-1, 1)
    for across in (-1, 1)
]
HELD = [place for place, (corner, _) in enumerate(STICKERS) if corner == (-1, -1, -1)]


class Cube(Arrangement):
    """A state is each place's sticker, numbered as in the solved cube: four for each of U, R, F, D, L and B."""

    default_method, checks_cycles = "ida-star", False

    def __init__(self, stickers: Array, metric: str) -> None:
        names = [face + turn for face in "URF" for turn in METRICS[metric]]
        moves = tuple(tuple(_turn(name[0], TURNS[name[1:]]).tolist()) for name in names)
        # The solved cube is the one that agrees with the held corner, whichever way up that is.
        solved = next(turned for turned in _orientations() if (turned[HELD] == stickers[HELD]).all())
        self._colours = [COLOURS[sticker // 4] for sticker in solved]
        super().__init__(
            np.argsort(solved)[stickers].tolist(), range(24), rearrangements(moves, (1,) * len(moves)), names
        )
        self.state_count = 3_674_160

    def pieces(self) -> dict[str, int]:
        """A corner, such as UFR, is followed by its upper or lower sticker."""
        names = {
            place: "DU"[y > 0] + "BF"[z > 0] + "LR"[x > 0] for place, ((x, y, z), to) in enumerate(STICKERS) if to[1]
        }
        return {name: place for place, name in names.items() if place not in HELD}

    def random_state(self, rng: random.Random) -> Array:
        """The seven free corners may stand in any order. Six have any twist, and the last makes the twists add up."""
        corners, state = [corner for corner in _corners() if corner[0] not in HELD], np.arange(24)
        twists = [rng.randrange(3) for _ in corners[1:]]
        for place, corner, twist in zip(corners, rng.sample(corners, 7), [*twists, -sum(twists) % 3], strict=True):
            state[place] = corner[twist:] + corner[:twist]
        return state

    def picture(self, path: list[Array]) -> Picture:
        shapes: list[picture.Shape] = [Box(1.5 * x, 1.5 * y, 1.46, 1.46, picture.INK) for x, y in NET.values()]
        for place, sticker in enumerate(path[-1].tolist()):
            (x, y), (down, across) = list(NET.values())[place // 4], divmod(place % 4, 2)
            shapes.append(
                Box(1.5 * x + 0.06 + 0.7 * across, 1.5 * y + 0.06 + 0.7 * down, 0.64, 0.64, self._colours[sticker])
            )
        return Picture(6, 4.5, shapes)


def cube(scramble: str, metric: str = "half") -> Cube:
    """The 2x2x2 cube. Its heuristics are the pattern databases of `permutations`, whose pieces are corners such as UFR.

    Args:
        scramble: Turns of the faces U, R, F, D, L and B, such as "R U2 F'", and the rotations x, y and z. Or the 24
            stickers, as one word or a word for each of those faces in that order. Each is named by a face or a colour.
        metric: In 'half' a half turn is one move, and in 'quarter' it is two.

    Returns:
        An instance, for `search.solve`.
    """
    if not isinstance(scramble, str):
        raise InputError(f'A scramble is text, such as "R U2 F\'", not {scramble!r}.')
    text = plain.tidy(scramble).replace("\u2032", "'").strip()
    return Cube(_from_stickers(text) if _are_stickers(text) else _after(text), one_of("metric", metric, METRICS))


def read(source: str, metric: str = "half") -> list[Cube]:
    """A scramble on each line, perhaps with a number; or the 24 stickers."""

    def is_data(cell: str) -> bool:
        return bool(re.fullmatch(rf"({_TURN}|\s)*|\d+[.):]?|([URFDLBWGYO]{{4}})+", cell))

    def make(cells: list[str]) -> Cube:
        return cube(re.sub(r"^(\d+[.):]?\s)?(\d+\.\d+\s)?(?i:scramble:\s)?", "", " ".join(cells)), metric)

    def parse(text: str) -> list[Cube]:
        return (
            [cube(text, metric)]
            if _are_stickers(text)
            else reading.from_each(tables.table_in(text, is_data).rows, make)
        )

    return reading.parsed(source, parse)


def _are_stickers(text: str) -> bool:
    """24 letters with spaces between them all could be turns too. But those would hardly make a cube."""
    if re.fullmatch(r"\s*([A-Za-z]{4}[\s,;]*){6}", text):
        return True
    try:
        return bool(re.fullmatch(r"\s*([A-Za-z][\s,;]*){24}", text)) and _from_stickers(text).size > 0
    except InputError:
        return False


def _after(turns: str) -> Array:
    if stray := re.sub(rf"{_TURN}|[\s,;]", " ", turns).split():
        raise InputError(f"{quoted(stray[0])} is no turn. A turn is U, R, F, D, L, B, x, y or z, perhaps with ' or 2.")
    stickers = np.arange(24)
    for letter, count in re.findall(_TURN, turns):
        stickers = stickers[_turn(ROTATIONS.get(letter, letter), TURNS[count], whole_cube=letter in ROTATIONS)]
    return stickers


def _from_stickers(text: str) -> Array:
    """Each corner's three colours, read clockwise, tell which corner it is and how it is twisted."""
    letters = re.sub(r"[\s,;]", "", text).upper()
    names = COLOUR_LETTERS if set(letters) & set("WGYO") else "".join(FACES)
    advice = "If these are turns, and not stickers, put a space after each."
    if sorted(letters) != sorted(4 * names):
        raise InputError(f"A cube has four stickers of each of {names}. {advice}")
    solved = {
        tuple(names[place // 4] for place in twisted): (twisted, twist)
        for corner in _corners()
        for twist in range(3)
        for twisted in [corner[twist:] + corner[:twist]]
    }
    stickers, twists = np.zeros(24, np.int64), 0
    for corner in _corners():
        if (colours := tuple(letters[place] for place in corner)) not in solved:
            raise InputError(f"No corner has the stickers {''.join(colours)}, clockwise. {advice}")
        stickers[corner], twist = solved[colours]
        twists += twist
    if len(set(stickers.tolist())) < 24 or twists % 3:
        raise InputError("No turns lead to these stickers: a corner is there twice, or one is twisted.")
    return stickers


@functools.cache
def _corners() -> list[list[int]]:
    """Each corner's places, clockwise from the one that faces up or down."""
    corners = []
    for first, (corner, up) in enumerate(STICKERS):
        if up[1]:
            sides = [place for place, (other, _) in enumerate(STICKERS) if other == corner and place != first]
            sides.sort(key=lambda place: np.dot(np.cross(up, STICKERS[place][1]), corner))
            corners.append([first, *sides])
    return corners


@functools.cache
def _turn(face: str, quarters: int, whole_cube: bool = False) -> Array:
    axis, move = np.array(FACES[face][0]), np.arange(24)

    def clockwise(vector: Any) -> Hashable:
        return tuple((np.cross(vector, axis) + axis * np.dot(axis, vector)).tolist())

    for place, (corner, facing) in enumerate(STICKERS):
        if whole_cube or np.dot(corner, axis) > 0:
            move[STICKERS.index((clockwise(corner), clockwise(facing)))] = place  # type: ignore[arg-type]
    return move if quarters == 1 else move[_turn(face, quarters - 1, whole_cube)]


@functools.cache
def _orientations() -> list[Array]:
    """The 24 ways to hold a solved cube."""
    found = [np.arange(24)]
    for stickers in found:
        turned = (stickers[_turn(face, 1, whole_cube=True)] for face in "UR")
        found += [new for new in turned if not any((new == old).all() for old in found)]
    return found
