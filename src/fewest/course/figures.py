"""The lessons' diagrams, by name. They are here so that a lesson's cells show search, and no formatting."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from fewest.core import picture
from fewest.core.errors import one_of
from fewest.core.picture import Box, Disc, Label, Line, Picture, Shape
from fewest.course import drawing, small_boards
from fewest.course.drawing import Point, arrow, board, in_a_row, moved
from fewest.style import draw_pictures

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def figure(name: str, *, ax: "Axes | None" = None) -> "Axes":
    """Draw one of the lessons' diagrams.

    Args:
        name: The diagram's name, as its lesson gives it.
        ax: The axes to draw on. By default, those of a new figure.

    Returns:
        The axes.
    """
    return draw_pictures([FIGURES[one_of("figure", name, FIGURES)]()], [""], ax)


def _ring(first: tuple[int, ...]) -> Picture:
    boards = [first]
    while new := [after for after in small_boards.slides(boards[-1], 2) if after not in boards]:
        boards.append(new[0])
    angles = [2 * math.pi * at / len(boards) for at in range(len(boards) + 1)]
    points = [(4.2 + 3.6 * math.sin(angle), 4.2 - 3.6 * math.cos(angle)) for angle in angles]
    tiles = [moved(board(tiles, 2), x - 0.6, y - 0.6, 0.6) for tiles, (x, y) in zip(boards, points, strict=False)]
    return Picture(8.4, 8.4, [Line(points, picture.GREY, 0.05), *(shape for some in tiles for shape in some)])


def _graph(text: str, places: dict[str, Point], directed: bool = True, **h: int) -> Callable[[], Picture]:
    edges = [(word[0], word[1], int(word[2:]) if word[2:] else None) for word in text.split()]
    return lambda: drawing.graph(edges, {name: f"h = {value}" for name, value in h.items()}, directed, places)


def _boards(width: int, *parts: tuple[str, str], marked: tuple[int, ...] | None = None) -> Callable[[], Picture]:
    """A dot is a tile that is not told apart."""
    boards = [([None if cell == "." else int(cell) for cell in cells], caption) for cells, caption in parts]
    return lambda: in_a_row([(board(tiles, width, marked), caption) for tiles, caption in boards])


def _abstraction() -> Picture:
    numbered = drawing.cells(["..."] * 3, {divmod(cell, 3): cell for cell in range(9)})
    tiles = (4, 2, 1, 7, 0, 3, 8, 6, 5)
    pattern = [tile if tile < 4 else None for tile in tiles]
    return in_a_row(
        [
            (board(tiles, 3, (1, 2, 3)), "a board"),
            (board(pattern, 3), "its pattern,\n(4, 2, 1, 5)"),
            (numbered, "the cells' numbers"),
        ]
    )


def _optimal_path(names: str, *stretches: tuple[float, float, str]) -> Picture:
    """For a proof. In `names`, x is an expanded state, a dot one not yet reached, and another letter one that waits."""
    colours = {"S": picture.GREEN, "G": picture.VERMILION, "x": picture.BLUE, ".": picture.PALE}
    points = [(1 + 2.2 * at, 0.6) for at in range(len(names))]
    shapes: list[Shape] = [Line(points, picture.GREY, 0.05)]
    for name, point in zip(names, points, strict=True):
        shapes.append(Disc(*point, 0.45, colours.get(name, picture.ORANGE)))
        shapes.append(Label(*point, name.strip("x."), picture.WHITE if name.isupper() else picture.INK, 0.55))
    for first, last, caption in stretches:
        left, right = 1.08 + 2.2 * first, 0.92 + 2.2 * last
        shapes.append(Line([(left, 1.2), (left, 1.4), (right, 1.4), (right, 1.2)], picture.GREY, 0.04))
        shapes.append(Label((left + right) / 2, 1.85, caption, size=0.42))
    return Picture(points[-1][0] + 1, 2.2, shapes)


def _corridor() -> Picture:
    parts = [
        ("pipe", 1),
        ("3K blanks", 3.6),
        ("200 coins", 2.2),
        ("16", 0.9),
        ("pipe", 1),
        ("4K blanks", 4.4),
        ("300 coins", 2.8),
        ("16", 0.9),
        ("pipe", 1),
    ]
    shapes: list[Shape] = []
    left, mouths = 0.3, []
    for text, width in parts:
        shapes += [
            Box(left, 1.7, width - 0.04, 1, drawing.GOLD if "coins" in text else "#eef5fb"),
            Box(left, 2.7, width - 0.04, 0.7, picture.GREEN if text == "pipe" else drawing.DARK),
            Label(
                left + width / 2,
                3.05 if text == "pipe" else 2.2,
                text,
                picture.WHITE if text == "pipe" else picture.INK,
                0.36,
            ),
        ]
        if text == "pipe":
            mouths.append(left + width / 2)
        left += width
    for here, there, item in zip(mouths, mouths[1:], ("value 2, weight 3", "value 3, weight 4"), strict=False):
        shapes += [
            Line([(here + 0.15, 2.4), (here + 0.15, 1), (there - 0.15, 1)], picture.GREEN, 0.05),
            *arrow((there - 0.05, 1), (there - 0.05, 2.4), colour=picture.GREEN, clear=0),
        ]
        shapes += [
            Label((here + there) / 2, 0.6, "skip it, in 1 tick", picture.GREEN, 0.38),
            Label((here + there) / 2, 3.9, f"the item of {item}", size=0.38),
        ]
    return Picture(left + 0.3, 4.4, shapes)


def _door(is_open: bool) -> Picture:
    from fewest.mario.doors import CHAMBERS, DOOR, INNER_PIPE, TUNNELS

    colours = {"X": drawing.DARK, "K": "#8c613c", "P": picture.GREEN, "-": "#eef5fb"}
    shapes: list[Shape] = [
        Box(x, y + 0.8, 1, 1, colours[cell]) for y, row in enumerate(DOOR) for x, cell in enumerate(row)
    ]

    def centre(cell: tuple[int, int], right: float = 0, down: float = 0) -> Point:
        return cell[0] + 0.5 + right, cell[1] + 1.3 + down

    for name, (first, _) in TUNNELS.items():
        shapes += arrow(centre(first, -0.3, 0.15), centre(first, 2.2, 0.15), colour=picture.BLUE, clear=0)
        shapes.append(Label(first[0] + 1.5, 0.4 if first[1] == 1 else 6.2, name, picture.BLUE, 0.45))
    shapes += arrow(centre(INNER_PIPE[1], -0.3, 0.15), centre(INNER_PIPE[1], 2.2, 0.15), colour=picture.BLUE, clear=0)
    shapes += [Label(6.5, 0.4, "close, second half", picture.BLUE, 0.45)]
    shapes += [Label(*centre(mouth), "out", picture.WHITE, 0.34) for _, mouth in TUNNELS.values()]
    shapes += [
        Label(*centre(INNER_PIPE[0]), "to *", picture.WHITE, 0.34),
        Label(*centre(INNER_PIPE[1], 0, -0.15), "*", size=0.5),
    ]
    spiny = centre(CHAMBERS[is_open])
    body = Box(spiny[0] - 0.55, spiny[1] - 0.4, 1.1, 0.8, "#882255")
    return Picture(9, 6.6, [*shapes, body, Label(*spiny, "Spiny", picture.WHITE, 0.34)])


def _quantifier(wires: list[tuple[Point, Point, str]]) -> Picture:
    places = {"in": (1, 1), "inner in": (9, 1), "inner out": (9, 5), "out": (1, 5)}
    shapes: list[Shape] = [Box(7.7, 0.3, 2.6, 5.4, "#f0f0f0")]
    for source, target, text in wires:
        is_level, (x, y) = source[1] == target[1], ((source[0] + target[0]) / 2, (source[1] + target[1]) / 2)
        shapes += arrow(source, target, colour=picture.BLUE, clear=0.95 if is_level else 0.5)
        shapes.append(
            Label(x - (0 if is_level else 2.75), y - 0.3 * is_level - 0.2 * (target[0] < source[0]), text, size=0.38)
        )
    shapes += [Label(9.35, 2.75 + 0.5 * at, text, picture.GREY, 0.34) for at, text in enumerate(("the", "rest"))]
    for name, (x, y) in places.items():
        shapes += [Box(x - 0.9, y - 0.45, 1.8, 0.9, picture.BLUE), Label(x, y, name, picture.WHITE, 0.36)]
    return Picture(10.4, 5.8, shapes)


def _quantifiers() -> Picture:
    there_is = [((1, 0.65), (9, 0.65), "make x true"), ((1, 1.3), (9, 1.3), "or make x false"), ((9, 5), (1, 5), "")]
    for_all = [
        ((1, 1), (9, 1), "close d, make x true"),
        ((8.3, 5), (8.3, 1), "open d, make x false"),
        ((9, 5), (1, 5), "traverse d"),
    ]
    return in_a_row([(_quantifier(there_is), "there is an x"), (_quantifier(for_all), "for all x")], gap=0.8)  # type: ignore[arg-type]


FIGURES: dict[str, Callable[[], Picture]] = {
    "two rings": lambda: in_a_row(
        [(_ring((1, 2, 3, 0)), "with the goal, at the top"), (_ring((2, 1, 3, 0)), "with two tiles swapped")]
    ),
    "a move and its inversions": _boards(
        3,
        ("413026758", "a board\n4 1 3 2 6 7 5 8\n6 inversions"),
        ("413206758", "tile 2 has gone left\n4 1 3 2 6 7 5 8\n6 inversions"),
        ("403216758", "tile 1 has gone down\n4 3 2 1 6 7 5 8\n8 inversions"),
    ),
    "four towns": _graph("SA1 SB4 AB2 AG7 BG2", {"S": (0, 1.5), "A": (3, 0), "B": (3, 3), "G": (6, 1.5)}),
    "reopening": _graph("SA1 SB3 AB1 BG3", {"S": (0, 2), "A": (2, 0), "B": (4, 2), "G": (7, 2)}, S=0, A=4, B=0, G=0),
    "an optimal path": lambda: _optimal_path(
        "Sxxn...G", (0, 3, "expanded so far: the true g of n"), (3, 7, "the rest: at least the h of n")
    ),
    "a-star by hand": _graph(
        "SA2 SB5 AB1 AC6 BC2 BG9 CG3",
        {"S": (0, 1.5), "A": (2.5, 0), "B": (3.5, 3), "C": (6.5, 0), "G": (9, 3)},
        S=6,
        A=6,
        B=2,
        C=2,
        G=0,
    ),
    "three estimates": _boards(3, ("312456780", "a board"), ("123456780", "the goal"), marked=(1, 2, 3)),
    "deepening": _graph(
        "SA1 SB2 AC2 BG3 CG3",
        {"S": (0, 1.5), "A": (2.5, 0), "B": (4, 3), "C": (5.5, 0), "G": (8, 1.5)},
        S=3,
        A=2,
        B=2,
        C=3,
        G=0,
    ),
    "bounds by hand": _graph(
        "SA2 SB3 AC2 BC3 BG7 CG4",
        {"S": (0, 1.5), "A": (2.5, 0), "B": (3, 3), "C": (6, 0), "G": (8.5, 3)},
        S=4,
        A=4,
        B=4,
        C=3,
        G=0,
    ),
    "a pattern": _abstraction,
    "a small table": _boards(
        2,
        ("1..0", "(3, 0)\nall moves 0\nown moves 0"),
        ("10..", "(1, 0)\nall moves 1\nown moves 0"),
        ("01..", "(0, 1)\nall moves 2\nown moves 1"),
        (".10.", "(2, 1)\nall moves 3\nown moves 1"),
        (".1.0", "(3, 1)\nall moves 4\nown moves 1"),
        (".0.1", "(1, 3)\nall moves 5\nown moves 2"),
    ),
    "three coins": lambda: drawing.cells(
        ["C.SC...C", "######.#", "######.#"], {(0, 0): 1, (0, 2): "S", (0, 3): 2, (0, 7): 3, (2, 6): "E"}
    ),
    "a weight": _graph("SA1 AG6 SB4 BG4", {"S": (0, 1.5), "A": (3, 0), "B": (3, 3), "G": (6, 1.5)}, S=5, A=5, B=3, G=0),
    "a first meeting": _graph(
        "SA3 AG3 SB2 BC1 CG2", {"S": (0, 1.5), "A": (4, 0), "B": (2.5, 3), "C": (5.5, 3), "G": (8, 1.5)}, directed=False
    ),
    "two waiting states": lambda: _optimal_path(
        "Sxm..nxG", (0, 2, "the forward g of m"), (2, 5, "not yet searched"), (5, 7, "the backward g of n")
    ),
    "a knapsack corridor": _corridor,
    "a door": lambda: in_a_row([(_door(False), "A closed door"), (_door(True), "An open door")]),
    "quantifiers": _quantifiers,
}
