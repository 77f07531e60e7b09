"""A cube from a scramble or from its stickers. Either gives each place's sticker, numbered as in the solved cube."""

import itertools
import re

import numpy as np

from fewest.compiler.jit import Array
from fewest.core.errors import InputError
from fewest.core.words import quoted
from fewest.domains import cube_geometry as geometry
from fewest.domains.cube_geometry import FACES

TURNS = {"": 1, "1": 1, "2": 2, "2'": 2, "3": 3, "'": 3}
TURN = r"([URFDLB]w|[URFDLBxyzMESurfdlb])(2'|[123']|)"
COLOUR_LETTERS = "WRGYOB"  # of the faces, in the same order
MOST_LETTERS = 100_000
_ADVICE = "If these are turns, and not stickers, put a space after each."
_KINDS = {3: ("corner", "twisted"), 2: ("edge", "flipped")}


def plainly(text: str) -> str:
    """Without comments, with each bracket written out, and with faces that have labels in their order."""
    text = re.sub(r"//.*", "", text.replace("\u2032", "'")).strip()
    labels, faces = (re.split(r"\b([URFDLB]) ?[:=]", text)[start::2] for start in (1, 2))
    if sorted(labels) == sorted(FACES) and text[0] == labels[0]:
        return " ".join(_letters(faces[labels.index(face)]) for face in FACES)
    while found := re.search(r"\(([^()]*)\)(\d{0,4})('?)", text):
        inside, times, is_inverse = found.groups()
        if len(text) + len(inside) * int(times or 1) > MOST_LETTERS:
            raise InputError(f"With its brackets written out, this scramble has over {MOST_LETTERS:,} letters.")
        _check_turns(inside)
        if is_inverse:
            inside = " ".join(f"{letter}{4 - TURNS[count]}" for letter, count in re.findall(TURN, inside)[::-1])
        text = text[: found.start()] + f" {inside} " * int(times or 1) + text[found.end() :]
    return text


def size_of_stickers(text: str) -> int | None:
    """None for a scramble. Letters with spaces between them all could be either, but turns would hardly make a cube."""
    letters = _letters(text)
    for size in geometry.LAYERS:
        if re.fullmatch(rf"\s*([A-Za-z]{{{size**2}}}[\s,;/|]*){{6}}", text):
            return size
        if re.fullmatch(rf"[A-Z]{{{6 * size**2}}}", letters) and sorted(letters) == sorted(size**2 * _names(letters)):
            try:
                return size if size > 2 or from_stickers(text, size).size else None
            except InputError:
                return None
    return None


def after(turns: str, size: int) -> Array:
    letters = _letters(turns)
    if "0" in letters and "G" in letters:
        raise InputError("These stickers have the digit 0. Orange is the letter O.")
    has_colours = re.search("[GO]", letters) and set(letters) <= set(COLOUR_LETTERS)
    has_faces = re.search(r"([URFDLB])\1{3}", turns) and len(letters) > 20 and letters.isalpha()
    if has_colours or has_faces:
        raise InputError(f"These look like {len(letters)} stickers. A 2x2x2 cube has 24, and a 3x3x3 has 54.")
    _check_turns(turns)
    state = np.arange(6 * size**2)
    for letter, count in re.findall(TURN, turns):
        if size == 2 and letter not in "URFDLBxyz":
            raise InputError(f"{quoted(letter)} is no turn of a 2x2x2 cube, which has no middle layer. Is the size 3?")
        state = state[geometry.turn(size, letter, TURNS[count])]
    if size == 3 and re.search("[urfdlb]", turns) and turns.islower():
        raise InputError("Small letters could turn a face, or two layers. Write R for the face, or Rw for both.")
    return state


def _check_turns(turns: str) -> None:
    if stray := re.sub(rf"{TURN}|[\s,;]", " ", turns).split():
        raise InputError(
            f"{quoted(stray[0])} is no turn. A turn is U, R, F, D, L, B, x, y or z, perhaps with ' or 2. The 3x3x3 "
            "also has M, E, S, and wide turns such as Rw."
        )


def from_stickers(text: str, size: int) -> Array:
    """Each piece's colours, read clockwise, tell which piece it is and how it is twisted."""
    letters, names = _letters(text), _names(_letters(text))
    if len(letters) != 6 * size**2:
        raise InputError(f"These are {len(letters)} stickers, and a {size}x{size}x{size} cube has {6 * size**2}.")
    if strays := sorted(set(letters) - set(names)):
        raise InputError(f"{quoted(strays[0])} is no sticker. The stickers here are {names}. {_ADVICE}")
    if wrong := [name for name in names if letters.count(name) != size**2]:
        count = f"{'four' if size == 2 else 'nine'} stickers of each of {names}"
        raise InputError(f"A cube has {count}, and this has {letters.count(wrong[0])} of {wrong[0]}. {_ADVICE}")
    state, orders = np.arange(len(letters)), []
    if size == 3:
        names = letters[4::9]  # A face has its centre's colour, however the cube is held.
        if len(set(names)) < 6:
            raise InputError(f"No turns lead to these stickers: two of the centres {names} are alike.")
    for sides in (3, 2)[: size - 1]:
        orders.append(_place_pieces(letters, names, size, sides, state))
    if size == 3 and sum(a > b for order in orders for a, b in itertools.combinations(order, 2)) % 2:
        raise InputError("No turns lead to these stickers: two edges, or two corners, have changed places.")
    return state


def _place_pieces(letters: str, names: str, size: int, sides: int, state: Array) -> list[int]:
    """Fill in the corners or the edges. Returns which of them is at each position."""
    (kind, turned), pieces = _KINDS[sides], geometry.pieces(size, sides)
    solved = {
        "".join(names[place // size**2] for place in twisted): (number, twist, twisted)
        for number, piece in enumerate(pieces)
        for twist in range(sides)
        for twisted in [piece[twist:] + piece[:twist]]
    }
    order, twists = [], 0
    for piece in pieces:
        colours = "".join(letters[place] for place in piece)
        where = geometry.name_of(geometry.stickers(size)[piece[0]][0])
        if colours not in solved:
            way = ", clockwise" if sides == 3 else ""
            advice = _ADVICE if size == 2 else f"The centres of URFDLB, which settle that, are {names}."
            raise InputError(f"No {kind} has the stickers {colours}{way}, as the one at {where} does. {advice}")
        number, twist, state[piece] = solved[colours]
        if number in order:
            raise InputError(f"No turns lead to these stickers: the {kind} {colours} at {where} is there twice.")
        order.append(number)
        twists += twist
    if twists % sides:
        raise InputError(f"No turns lead to these stickers: one {kind} is {turned}.")
    return order


def _letters(text: str) -> str:
    return re.sub(r"[\s,;/|]", "", text).upper()


def _names(letters: str) -> str:
    return COLOUR_LETTERS if set(letters) & set("WGYO") else "".join(FACES)
