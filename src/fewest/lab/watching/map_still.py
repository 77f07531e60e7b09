"""A map as a still picture, with a route and perhaps a search's marks. The page does the same in map_view.js."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fewest.core import picture
from fewest.lab.watching import sheet
from fewest.lab.watching.maps import Badge, Map, Spot
from fewest.lab.watching.marks import ink_on
from fewest.lab.watching.sheet import EM, OVER_ALL, Room
from fewest.lab.watching.tags import width_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_INSET_CELLS, MOST_NUMBERED, MOST_SCALE = 10_000, 600, 4 * EM
INKS = {"name": picture.INK, "cost": "#7a5200", "start": "#00694c", "goal": "#b04400"}
MARKS, ROUTE, BADGES = 1e5, 2e5, 3e5  # zorders


class Moment(NamedTuple):
    route: Sequence[Spot]
    focus: Spot  # what a long map shows
    marks: Mapping[Spot, tuple[str, str]]  # each with its colour and its number


def height_of(shown: Map, width: float, most: float) -> float:
    """What the map takes of a room."""
    scale, overview = shown.scales(width, most, EM)
    return min((min(scale, MOST_SCALE) + overview) * shown.height + (EM / 2 if overview else 0), most)


def draw(ax: "Axes", room: Room, shown: Map, moment: Moment, values: Mapping[Spot, str]) -> None:
    """`values` has the longest number that each spot of a graph will ever show, so that its names keep their places."""
    scale, small = shown.scales(room.width, room.height, EM)
    scale = min(scale, MOST_SCALE)
    width, height = min(scale * shown.width, room.width), min(scale * shown.height, room.height)
    left, top = (
        _corner(moment.focus[0], width / scale, shown.width),
        _corner(moment.focus[1], height / scale, shown.height),
    )
    main = sheet.window(ax, Room(room.left, room.top, width, height), scale, left, top)
    _draw_layers(main, shown, moment, scale)

    def is_in_view(x: float, y: float) -> bool:
        return left <= x <= left + width / scale and top <= y <= top + height / scale

    badges = [badge for badge in shown.badges_along(moment.route) if is_in_view(badge.x, badge.y)]
    if shown.has_cells:
        taken = {badge[:2] for badge in badges}
        _number_cells(main, {s: mark for s, mark in moment.marks.items() if is_in_view(*s) and s not in taken}, scale)
    else:
        covered = _label_graph(main, shown, moment, values, scale)
        badges = [badge for badge in badges if badge[:2] not in covered]
    for badge in {badge[:2]: badge for badge in badges}.values():  # The start may cover the end.
        _draw_badge(main, badge, scale)
    sheet.paint(main, shown.above, BADGES)

    if small:
        beside = (
            (room.left + width + EM / 2, room.top)
            if shown.width < shown.height
            else (room.left, room.top + height + EM / 2)
        )
        overview = sheet.window(ax, Room(*beside, small * shown.width, small * shown.height), small)
        _draw_layers(overview, shown, moment, small)
        overview.images[0].set_alpha(0.35)  # so that the route stands out
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]) * (width, height) / scale + (left, top)
        overview.plot(*corners.T, color=picture.INK, linewidth=1.2, zorder=OVER_ALL, clip_on=False)


def _corner(focus: float, span: float, whole: float) -> float:
    """The window moves by a quarter of its span at a time, so that it does not shake."""
    return float(np.clip(round((focus - span / 2) / (span / 4)) * span / 4, 0, max(whole - span, 0)))


def _draw_layers(ax: "Axes", shown: Map, moment: Moment, scale: float) -> None:
    from matplotlib.colors import to_rgba

    sheet.paint(ax, shown.ground)
    if shown.has_cells:
        cells: Any = np.zeros((int(shown.height), int(shown.width), 4))
        for (x, y), (colour, _) in moment.marks.items():
            cells[int(y), int(x)] = to_rgba(colour)
        if cells.size <= 4 * MOST_INSET_CELLS and scale > 5:  # The terrain then shows round each mark.
            cells = np.kron(cells, np.pad(np.ones((5, 5, 1)), ((1, 1), (1, 1), (0, 0))))
        ax.imshow(cells, extent=(0, shown.width, shown.height, 0), interpolation="nearest", aspect="auto", zorder=MARKS)
    line = np.array(shown.line_along(moment.route)).reshape(-1, 2)
    ax.plot(*line.T, color=picture.BLUE, linewidth=np.clip(0.12 * scale, 1.5, 3), zorder=ROUTE, gid="route")
    if shown.coins and scale > EM / 2:  # Each move is two points of the line.
        for tail, head in zip(line[3:-1:6], line[4:-1:6], strict=True):
            arrow: dict[str, Any] = {"width": 0, "head_width": 0.38, "head_length": 0.38, "length_includes_head": True}
            ax.arrow(*tail, *(head - tail), color=picture.BLUE, linewidth=0, zorder=ROUTE, **arrow)


def _number_cells(ax: "Axes", marks: Mapping[Spot, tuple[str, str]], scale: float) -> None:
    """All of them, or none if some number has no room."""
    if len(marks) > MOST_NUMBERED or any(max(width_of(text), 1) * EM > 0.9 * scale for _, text in marks.values()):
        return
    for spot, (colour, text) in marks.items():
        if text:
            sheet.write(ax, *spot, text, ink_on(colour), bbox={"fc": colour, "lw": 0, "pad": 0})


def _label_graph(ax: "Axes", shown: Map, moment: Moment, values: Mapping[Spot, str], scale: float) -> set[Spot]:
    """Returns the spots that a number covers."""
    layout = shown.layout(values, EM / scale)
    for x, y, text, role in layout.tags:
        ground = {"fc": picture.WHITE, "lw": 0} | ({"pad": 0.3} if role == "cost" else {"pad": -1, "alpha": 0.8})
        sheet.write(ax, x, y, text, INKS[role], zorder=BADGES - 1, bbox=ground)
    has_room = {shown.vertices[vertex] for vertex in layout.numbered} if shown.vertices else moment.marks
    numbered = {spot for spot, (_, text) in moment.marks.items() if text and spot in has_room}
    for spot, (colour, text) in moment.marks.items():
        if spot in numbered:
            sheet.pill(ax, *spot, text, colour, scale)
        else:
            ax.plot(*spot, "o", color=colour, markersize=0.7 * EM, zorder=BADGES + 1)
    return numbered


def _draw_badge(ax: "Axes", badge: Badge, scale: float) -> None:
    size = max(EM, 1.2 * badge.radius * scale)
    least = (0.62 if len(badge.text) == 1 else 0.75) * size if badge.text else 0
    diameter = 2 * max(badge.radius * scale, least)
    radius, view = diameter / 2 / scale, ax.viewLim  # One that has grown stays within the map.
    x, y = np.clip(badge[:2], np.add(view.min, radius), np.subtract(view.max, radius))
    ax.plot(x, y, "o", color=badge.colour, markersize=diameter, mew=0, zorder=BADGES, clip_on=False)
    if badge.text:
        sheet.write(ax, x, y, badge.text, badge.ink, size=size)
