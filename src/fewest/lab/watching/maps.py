"""A puzzle's map, taken apart so that its text can keep a readable size however small the map is drawn."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fewest.core import picture
from fewest.core.picture import Disc, Label, Line, Raster, Shape
from fewest.domains.graph import Roads
from fewest.lab.watching import tags
from fewest.mazes.domain import MazeInstance
from fewest.search import Instance

Spot = tuple[float, float]
ROAD = "#d0d0d0"
# In ems. The page has the same: see widgets/map_view.js.
LEAST_CELL, FOLLOWED_CELL = 0.8, 1.7


class Badge(NamedTuple):
    """A disc on the map: an end, a coin or a vertex. It grows if its text needs the room."""

    x: float
    y: float
    radius: float
    colour: str
    text: str = ""
    ink: str = picture.INK


class Map:
    """From the bottom up: the `ground`, a search's marks, the `badges`, and any shapes `above` them."""

    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self.width, self.height, shapes = instance.picture([instance.start])
        first_disc = next((at for at, shape in enumerate(shapes) if isinstance(shape, Disc)), len(shapes))
        self.ground, self.badges, self.above = shapes[:first_disc], list[Badge](), list[Shape]()
        for shape in shapes[first_disc:]:
            if isinstance(shape, Disc):
                self.badges.append(Badge(*shape))
            elif isinstance(shape, Label) and shape[:2] == self.badges[-1][:2]:
                self.badges[-1] = self.badges[-1]._replace(text=shape.text, ink=shape.colour)
            else:
                self.above.append(shape)
        self.has_cells = any(isinstance(shape, Raster) for shape in shapes)
        if self.has_cells:  # A large map's picture has large discs, which would hide the cells round them.
            self.badges = [badge._replace(radius=0.42 if badge.text else 0.26) for badge in self.badges]
        self.coins: list[Spot] = []
        if isinstance(instance, MazeInstance):
            self.coins = [(badge.x, badge.y) for badge in self.badges if not badge.text]
        self.vertices: list[Spot] = []
        if isinstance(instance, Roads):
            self.vertices = [instance.spot(instance.encode(name)) or (0, 0) for name in instance.names]
            self.ground, self.above = _roads(instance, self.vertices), []

    def layout(self, values: Mapping[Spot, str], em: float, narrowing: float = 1) -> tags.Layout:
        """Of a graph's text. See `tags.layout`."""
        if not isinstance(self.instance, Roads):
            return tags.Layout(em, [], [])
        by_vertex = {self.vertices.index(spot): text for spot, text in values.items()}
        return tags.layout(self.instance, np.array(self.vertices), (self.width, self.height), by_vertex, em, narrowing)

    def badges_along(self, route: Sequence[Spot]) -> list[Badge]:
        """The coins on the route have their numbers, in the order in which it collects them."""
        coins = set(self.coins)
        order = {spot: str(n) for n, spot in enumerate(dict.fromkeys(spot for spot in route if spot in coins), 1)}
        return [badge._replace(text=badge.text or order.get(badge[:2], "")) for badge in self.badges]

    def line_along(self, route: Sequence[Spot]) -> Sequence[Spot]:
        """Among coins a route keeps to the right, so that there and back are two lines."""
        if not (isinstance(self.instance, MazeInstance) and self.coins and len(route) > 1):
            return route
        shapes = self.instance.maze.picture([(int(y), int(x)) for x, y in route], coins=[]).shapes
        return next(shape.points for shape in shapes if isinstance(shape, Line))

    def scales(self, width: float, height: float, em: float) -> tuple[float, float]:
        """The size of a unit in a room of this size; and in an overview, or 0 if the whole map is shown.

        A long map whose cells would be too small is shown in part, beside an overview of the whole.
        """
        whole, across = sorted((width / self.width, height / self.height))
        overview = min(whole, across / 4)
        followed = min(across - overview, FOLLOWED_CELL * em)
        is_long = self.has_cells and whole < LEAST_CELL * em and 1.5 * whole < followed
        return (followed, overview) if is_long else (whole, 0)


def _roads(roads: Roads, vertices: list[Spot]) -> list[Shape]:
    """An arrow stands well short of its vertex, where the vertex's number cannot hide it."""
    lines, arrows, edges = list[Shape](), list[Shape](), roads.domain
    for source, target in zip(edges.sources, edges.targets, strict=True):
        if source < target or not edges.undirected:
            lines.append(Line([vertices[source], vertices[target]], ROAD, 0.08))
        if not edges.undirected and (along := np.subtract(vertices[target], vertices[source])).any():
            tip, unit = vertices[source] + 0.8 * along, along / np.hypot(*along)
            left, right = (tuple(tip - 0.3 * unit + turn * unit[::-1] * [1, -1]) for turn in (0.15, -0.15))
            arrows.append(Line([left, tuple(tip), right], picture.GREY, 0.06))
    return lines + arrows
