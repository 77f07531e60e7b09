"""Pictures as plain shapes. A puzzle says what it looks like; a notebook shows that as SVG, and the lab plots it.

x runs to the right and y down, in units of about one tile.
"""

import base64
import html
import io
from collections.abc import Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, VERMILION, SKY, PURPLE = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#56b4e9", "#cc79a7"
INK, GREY, PALE, WHITE = "#222222", "#8a8a8a", "#e4e4e4", "#ffffff"
PIXELS_PER_UNIT, MOST_PIXELS = 36, 640


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    colour: str


class Disc(NamedTuple):
    x: float
    y: float
    radius: float
    colour: str


class Line(NamedTuple):
    points: Sequence[tuple[float, float]]
    colour: str
    width: float


class Label(NamedTuple):
    """Text, centred on a point."""

    x: float
    y: float
    text: str
    colour: str = INK
    size: float = 0.45


class Raster(NamedTuple):
    """[row, column, RGB] in bytes: a unit square for each cell, from the top left corner."""

    cells: NDArray[Any]


Shape = Box | Disc | Line | Label | Raster


class Picture(NamedTuple):
    """Later shapes cover earlier ones."""

    width: float
    height: float
    shapes: list[Shape]

    def svg(self, scale: float = 0) -> str:
        """`scale` is the pixels in a unit. By default the picture fits a notebook."""
        scale = scale or min(PIXELS_PER_UNIT, MOST_PIXELS / max(self.width, self.height))
        size = f'width="{self.width * scale:.0f}" height="{self.height * scale:.0f}"'
        style = f"background:{WHITE};font-family:sans-serif;text-anchor:middle;max-width:100%"
        head = (
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {self.width} {self.height}" style="{style}">'
        )
        return head + "".join(map(element, self.shapes)) + "</svg>"

    def as_html(self, description: str, scale: float = 0) -> str:
        """In a notebook that is not trusted, Jupyter keeps an <img>, but only the text of an <svg>."""
        source = f"data:image/svg+xml;base64,{base64.b64encode(self.svg(scale).encode()).decode()}"
        return f'<img alt="{html.escape(description)}" style="max-width:100%" src="{source}">'


def caption(text: str) -> Picture:
    """For a state that has no better picture."""
    text = text if len(text) <= 60 else text[:57] + "..."
    width = 0.6 + 0.27 * len(text)
    return Picture(width, 1, [Box(0, 0.1, width, 0.8, PALE), Label(width / 2, 0.5, text)])


def route(
    points: Sequence[tuple[float, float]], goal: tuple[float, float] | None, size: float, ink: str = BLUE
) -> list[Shape]:
    """A way across a map, with its start and the goal. `size` is that of a mark."""
    return [Line(points, ink, size / 4), *ends(points[0], goal, size)]


def ends(start: tuple[float, float], goal: tuple[float, float] | None, size: float, last: str = "G") -> list[Shape]:
    shapes: list[Shape] = []
    for point, letter, colour in (goal, last, VERMILION), (start, "S", GREEN):
        if point:
            shapes += [Disc(*point, size / 2, colour), Label(*point, letter, WHITE, 0.65 * size)]
    return shapes


def element(shape: Shape) -> str:
    """As SVG."""
    match shape:
        case Box(x, y, width, height, colour):
            return f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" rx="0.08" fill="{colour}"/>'
        case Disc(x, y, radius, colour):
            return f'<circle cx="{x:g}" cy="{y:g}" r="{radius:g}" fill="{colour}"/>'
        case Line(points, colour, width):
            pairs = " ".join(f"{x:g},{y:g}" for x, y in points)
            return f'<polyline points="{pairs}" fill="none" stroke="{colour}" stroke-width="{width:g}"/>'
        case Label(x, y, text, colour, size):
            place = f'x="{x:g}" y="{y + 0.35 * size:g}"'
            return f'<text {place} font-size="{size:g}" fill="{colour}">{html.escape(text)}</text>'
        case Raster(cells):
            from PIL import Image

            Image.fromarray(cells).save(png := io.BytesIO(), "png")
            source = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
            return (
                f'<image width="{cells.shape[1]}" height="{len(cells)}" image-rendering="pixelated" href="{source}"/>'
            )
