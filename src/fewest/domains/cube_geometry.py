"""A cube's stickers and turns. A sticker is its piece's position and the way that it faces, so a turn is a rotation."""

import functools
from collections.abc import Hashable
from typing import Any

import numpy as np

from fewest.compiler.jit import Array

# For each face: where it looks, with x right, y up and z to the front; and its right and down in the unfolded net.
FACES = {
    "U": ((0, 1, 0), (1, 0, 0), (0, 0, 1)),
    "R": ((1, 0, 0), (0, 0, -1), (0, -1, 0)),
    "F": ((0, 0, 1), (1, 0, 0), (0, -1, 0)),
    "D": ((0, -1, 0), (1, 0, 0), (0, 0, -1)),
    "L": ((-1, 0, 0), (0, 0, 1), (0, -1, 0)),
    "B": ((0, 0, -1), (-1, 0, 0), (0, -1, 0)),
}
LAYERS = {2: (-1, 1), 3: (-1, 0, 1)}
# Each letter turns clockwise as seen from a face, and takes some layers, counted towards that face.
LETTERS: dict[str, tuple[str, tuple[int, ...]]] = {face: (face, (1,)) for face in FACES}
LETTERS |= {letter: (face, (-1, 0, 1)) for letter, face in zip("xyz", "RUF", strict=True)}
LETTERS |= {letter: (face, (0,)) for letter, face in zip("MES", "LDF", strict=True)}
LETTERS |= {letter: (face, (0, 1)) for face in FACES for letter in (face.lower(), face + "w")}


@functools.cache
def stickers(size: int) -> list[tuple[Any, Any]]:
    """Face by face, in reading order."""
    return [
        (tuple(np.add(facing, np.dot((across, down), axes)).tolist()), facing)
        for facing, *axes in FACES.values()
        for down in LAYERS[size]
        for across in LAYERS[size]
    ]


@functools.cache
def turn(size: int, letter: str, quarters: int = 1) -> Array:
    face, layers = LETTERS[letter]
    axis, move = np.array(FACES[face][0]), np.arange(6 * size**2)

    def clockwise(vector: Any) -> Hashable:
        return tuple((np.cross(vector, axis) + axis * np.dot(axis, vector)).tolist())

    for place, (position, facing) in enumerate(stickers(size)):
        if np.dot(position, axis) in layers:
            move[stickers(size).index((clockwise(position), clockwise(facing)))] = place
    return move if quarters == 1 else move[turn(size, letter, quarters - 1)]


@functools.cache
def pieces(size: int, sides: int) -> list[list[int]]:
    """The places of each piece with so many stickers. A corner's go clockwise.

    The first faces up or down, or else front or back. A piece's *twist* is how far its own first sticker is from that.
    """
    listed, found = stickers(size), []
    for first, (position, way) in enumerate(listed):
        others = [place for place, (other, _) in enumerate(listed) if other == position and place != first]
        if len(others) == sides - 1 and (way[1] or (way[2] and not position[1])):
            others.sort(key=lambda place: np.dot(np.cross(way, listed[place][1]), position))
            found.append([first, *others])
    return found


@functools.cache
def orientations(size: int) -> list[Array]:
    """The 24 ways to hold a solved cube."""
    found = [np.arange(6 * size**2)]
    for state in found:
        turned = (state[turn(size, letter)] for letter in "yx")
        found += [new for new in turned if not any((new == old).all() for old in found)]
    return found


def name_of(position: tuple[int, int, int]) -> str:
    """Such as UFR."""
    x, y, z = position
    return "".join(letters[side > 0] for letters, side in (("DU", y), ("BF", z), ("LR", x)) if side)
