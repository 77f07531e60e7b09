"""A search's tree as a still picture. The page does the same in tree_view.js."""

from typing import TYPE_CHECKING

import numpy as np

from fewest.core import picture
from fewest.core.picture import Label
from fewest.lab.watching import captions, sheet
from fewest.lab.watching.marks import FORGOTTEN, marks_at
from fewest.lab.watching.recording import CUT, GENERATE, RETRACE, START, Recording
from fewest.lab.watching.scene import Scene, smallest_type
from fewest.lab.watching.sheet import EM, Room
from fewest.lab.watching.tags import PILL, shortened
from fewest.search.protocol import NONE

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_LABELLED = 300
Places = dict[int, tuple[float, int]]


def draw(ax: "Axes", room: Room, scene: Scene, recording: Recording, step: int) -> None:
    """States in words are wide, so their tree lies on its side."""
    from matplotlib.collections import LineCollection

    if scene.has_pictures:
        room = _draw_state(ax, room, scene, recording.state[step if recording.route(step) else 0])
    (places, leaves), is_sideways = tree_layout(recording, step), not scene.has_pictures
    breadth, length = (room.height, room.width) if is_sideways else (room.width, room.height)
    branches, leaf = recording.branches(step), breadth / leaves
    labels, levels = _labels(scene, recording, places, [node for branch in branches for node in branch], leaf, length)
    middles = np.cumsum(levels) - levels / 2

    def point(node: int) -> tuple[float, float]:
        along, down = places[node][0] * leaf, middles[places[node][1]]
        return (room.left + down, room.top + along) if is_sideways else (room.left + along, room.top + down)

    colours = dict.fromkeys(places, FORGOTTEN)
    colours |= {recording.node(marked): colour for marked, colour in marks_at(recording, step)}
    on_pixel = {(int(2 * x * leaf), depth): node for node, (x, depth) in places.items()}
    nodes = [*on_pixel.values(), recording.node(step)]  # Of those that fall on one pixel, one is enough.
    edges = [(point(node), point(recording.link[node])) for node in nodes if recording.link[node] != NONE]
    ax.add_collection(LineCollection(edges, color="#c8c8c8", linewidth=0.8 if leaves < 200 else 0.3, zorder=1))
    for branch in branches:
        ax.plot(*np.array(list(map(point, branch))).T, color=picture.BLUE, linewidth=2, zorder=2, gid="route")
    area = np.clip(0.8 * min(leaf, levels[0]), 1.2, 0.7 * EM) ** 2
    x, y = np.array(list(map(point, nodes))).T
    ax.scatter(x, y, area, [colours[node] for node in nodes], linewidths=0, zorder=3, clip_on=False)
    for node, text in labels.items():
        half = np.array([sheet.pill_width(text), PILL * EM]) / 2
        x, y = np.clip(point(node), room[:2] + half, np.add(room[:2], room[2:]) - half)
        sheet.pill(ax, x, y, text, colours[node])


def _labels(
    scene: Scene, recording: Recording, places: Places, on_route: list[int], leaf: float, length: float
) -> tuple[dict[int, str], "np.ndarray"]:
    """The most that there is room for: each state with its f, each f, or those on the route. And each level's size."""
    depths, is_sideways = 1 + max(depth for _, depth in places.values()), not scene.has_pictures
    levels = np.full(depths, length / max(depths, 4))
    few = list(places) if len(places) <= MOST_LABELLED else []
    if few and is_sideways and leaf >= PILL * EM:
        words = {node: shortened(scene.in_words(recording.state[node]), 40) for node in few}
        labels, needs = {node: f"{words[node]} {captions.value(recording, node)}" for node in few}, np.zeros(depths)
        for node, text in labels.items():
            needs[places[node][1]] = max(needs[places[node][1]], sheet.pill_width(text) + EM)
        if needs.sum() <= length:
            return labels, needs + (length - needs.sum()) / max(depths, 4)
    for nodes, breadth in ((few, leaf), (on_route, np.inf)):
        across, down = (levels[0], breadth) if is_sideways else (breadth, levels[0])
        labels = {node: captions.value(recording, node) for node in nodes}
        if labels and down >= PILL * EM and max(map(sheet.pill_width, labels.values())) <= across:
            return labels, levels
    return {}, levels


def _draw_state(ax: "Axes", room: Room, scene: Scene, state: int) -> Room:
    """Beside the tree, or above it if it is wide. Returns the room that is left. Text that is too small is left out."""
    shown = scene.picture_of(state)
    is_wide, type_size = shown.width > 3 * shown.height, smallest_type(shown)
    most = min(room.width * (1 if is_wide else 0.4) / shown.width, room.height * (0.3 if is_wide else 1) / shown.height)
    if type_size and EM / type_size <= most:
        scale, shapes = EM / type_size, shown.shapes
    else:
        scale, shapes = 0.7 * most, [shape for shape in shown.shapes if not isinstance(shape, Label)]
    width, height = scale * shown.width, scale * shown.height
    sheet.paint(sheet.window(ax, Room(room.left, room.top, width, height), scale), shapes)
    if is_wide:
        return room._replace(top=room.top + height + EM / 2, height=room.height - height - EM / 2)
    return room._replace(left=room.left + width + EM / 2, width=room.width - width - EM / 2)


def tree_layout(recording: Recording, step: int) -> tuple[Places, int]:
    """Each node of this round, with its x and its depth; and the number of leaves. A leaf is one unit wide."""
    steps = range(recording.round_at(step), step + 1)
    nodes = [s for s in steps if recording.kind[s] in (START, GENERATE, CUT, RETRACE) or s == recording.node(step)]
    widths = dict.fromkeys([NONE, *nodes], 0)
    for node in reversed(nodes):
        widths[node] = max(widths[node], 1)
        widths[recording.link[node]] += widths[node]
    free, places = {NONE: 0}, {NONE: (0.0, -1)}  # `free` is where a node's next child begins.
    for node in nodes:
        parent = recording.link[node]
        free[node], places[node] = free[parent], (free[parent] + widths[node] / 2, places[parent][1] + 1)
        free[parent] += widths[node]
    del places[NONE]
    return places, widths[NONE]
