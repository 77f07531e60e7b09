"""Small pictures for the checkers and the lessons' figures."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from fewest.core import picture
from fewest.core.picture import Box, Disc, Label, Line, Picture, Shape

Point = tuple[float, float]
DARK, GOLD = "#4d4d4d", "#f0c040"


def board(tiles: Sequence[Any], width: int, marked: Collection[Any] | None = None) -> Picture:
    """0 is the blank, and None a tile that is not told apart. If some are `marked`, the others are pale."""
    shapes: list[Shape] = []
    for cell, tile in enumerate(tiles):
        (y, x), is_strong = divmod(cell, width), tile is not None and (marked is None or tile in marked)
        colour = picture.WHITE if tile == 0 else picture.BLUE if is_strong else "#c4cdd4"
        shapes += [
            Box(x + 0.04, y + 0.04, 0.92, 0.92, colour),
            Label(x + 0.5, y + 0.5, str(tile or ""), picture.WHITE if is_strong else picture.INK),
        ]
    height = len(tiles) // width
    return Picture(width, height, [Box(0, 0, width, height, picture.GREY), *shapes])


def cells(rows: Sequence[str], marks: Mapping[tuple[int, int], Any] | None = None) -> Picture:
    """A maze or a level. `marks` are texts, by (row, column)."""
    shapes: list[Shape] = []
    for y, row in enumerate(rows):
        for x, cell in enumerate(row):
            shapes.append(Box(x + 0.02, y + 0.02, 0.96, 0.96, DARK if cell in "#X" else "#f0f0f0"))
            if cell in "Co":
                shapes.append(Disc(x + 0.5, y + 0.5, 0.36, GOLD))
    shapes += [Label(x + 0.5, y + 0.5, str(text)) for (y, x), text in (marks or {}).items()]
    return Picture(len(rows[0]), len(rows), shapes)


def table(rows: Sequence[Sequence[Any]], width: float = 1.3) -> Picture:
    """Its first row and column are headings."""
    shapes: list[Shape] = []
    for y, row in enumerate(rows):
        for x, text in enumerate(row):
            shapes.append(Box(width * x, 0.7 * y, width - 0.05, 0.65, "#f4f4f4" if x and y else picture.PALE))
            shapes.append(Label(width * (x + 0.5), 0.7 * y + 0.33, str(text), size=0.36))
    return Picture(width * len(rows[0]), 0.7 * len(rows), shapes)


def arrow(
    source: Point, target: Point, text: str = "", colour: str = picture.GREY, clear: float = 0.5, head: bool = True
) -> list[Shape]:
    """It stops `clear` of each end, and keeps to the right, so that there and back are two lines."""
    begin, end = np.array(source, float), np.array(target, float)
    along = (end - begin) / np.hypot(*(end - begin))
    aside = along[::-1] * [-1, 1]
    begin, end = begin + clear * along + 0.1 * aside * head, end - clear * along + 0.1 * aside * head
    barbs = [tuple(end - 0.25 * along + turn * aside) for turn in (0.12, -0.12)]
    lines = [Line([tuple(begin), tuple(end)], colour, 0.05), Line([barbs[0], tuple(end), barbs[1]], colour, 0.05)]
    x, y = begin + 0.45 * (end - begin) + aside * (0.24 + 0.08 * len(text) * abs(aside[0]))
    return [*lines[: 1 + head], Label(x, y, text, size=0.38)]


def graph(
    edges: Sequence[tuple[str, str, Any]],
    notes: Mapping[str, str],
    directed: bool = True,
    places: Mapping[str, Point] | None = None,
) -> Picture:
    """`notes` has a text for each vertex. Without `places` they stand in a ring, from S on the left to G."""
    if places is None:
        others = [name for name in notes if name not in ("S", "G")]
        halves = (others[::2], -1), (others[1::2], 1)
        angles = {
            name: side * math.pi * (at + 1) / (len(half) + 1) for half, side in halves for at, name in enumerate(half)
        }
        places = {
            name: (-3.6 * math.cos(a), 2.2 * math.sin(a)) for name, a in ({"S": 0, "G": math.pi} | angles).items()
        }
    left, top = (min(place[axis] for place in places.values()) - 1.1 for axis in range(2))
    at = {name: (x - left, y - top) for name, (x, y) in places.items()}
    width, height = (max(place[axis] for place in at.values()) + 1.1 for axis in range(2))
    shapes = [
        shape
        for a, b, cost in edges
        for shape in arrow(at[a], at[b], f"{cost:g}" if cost is not None else "", head=directed)
    ]
    for name, (x, y) in at.items():
        colour = {"S": picture.GREEN, "G": picture.VERMILION}.get(name, picture.BLUE)
        note = Label(x, y + (0.75 if y > height / 2 + 0.01 else -0.75), notes.get(name, ""), picture.BLUE, 0.38)
        shapes += [Disc(x, y, 0.42, colour), Label(x, y, name, picture.WHITE), note]
    return Picture(width, height, shapes)


def moved(part: Picture, left: float, top: float, scale: float = 1) -> list[Shape]:
    """Its shapes, to be part of a larger picture."""

    def at(x: float, y: float) -> Point:
        return left + scale * x, top + scale * y

    def one(shape: Shape) -> Shape:
        match shape:
            case Box(x, y, width, height, colour):
                return Box(*at(x, y), scale * width, scale * height, colour)
            case Disc(x, y, radius, colour):
                return Disc(*at(x, y), scale * radius, colour)
            case Label(x, y, text, colour, size):
                return Label(*at(x, y), text, colour, scale * size)
            case Line(points, colour, width):
                return Line([at(*point) for point in points], colour, scale * width)
        raise TypeError(shape)

    return list(map(one, part.shapes))


def in_a_row(parts: Sequence[tuple[Picture, str]], gap: float = 1.2) -> Picture:
    """Each with its caption below."""
    shapes: list[Shape] = []
    left, height = gap / 2, max(part.height for part, _ in parts)
    for part, caption in parts:
        shapes += moved(part, left, 0.1)
        shapes += [
            Label(left + part.width / 2, height + 0.55 + 0.5 * at, line, size=0.36)
            for at, line in enumerate(caption.split("\n"))
        ]
        left += part.width + gap
    return Picture(left - gap / 2, height + 0.5 + 0.5 * max(caption.count("\n") + 1 for _, caption in parts), shapes)
