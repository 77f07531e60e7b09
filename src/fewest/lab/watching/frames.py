"""One moment of a search as a still picture, and many as a GIF."""

import functools
import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np

from fewest import style
from fewest.compiler.jit import Array
from fewest.core import picture
from fewest.lab import output
from fewest.lab.watching.recording import CUT, EXPAND, GENERATE, START, Recording
from fewest.lab.watching.scene import Scene
from fewest.runtime.jobs import Job
from fewest.search.protocol import NONE
from fewest.style import draw_pictures

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# By side. The page has the same.
EXPANDED, OPEN = ("#a9d7f2", "#ebc9dc"), (picture.GREEN, "#a0457c")
CURRENT, FORGOTTEN = picture.VERMILION, "#b5b5b5"
MOST_LABELLED, TREE_PIXELS, MOST_INSET_CELLS = 24, 700, 10_000
FRAME_MILLISECONDS, LAST_MILLISECONDS = 160, 2500


def size_of(scene: Scene, as_tree: bool) -> tuple[float, float]:
    """In inches."""
    width = 6.4 if len(scene.recordings) == 1 else 4.8
    height = 2.9 if as_tree else np.clip(width * scene.backdrop.height / scene.backdrop.width, 0.8, 4.2)
    return width * len(scene.recordings), float(height) + 1.15


def draw(scene: Scene, step: int, as_tree: bool, ax: "Axes") -> None:
    from matplotlib.patches import Patch

    ax.set_axis_off()
    share, (_, height) = 1 / len(scene.recordings), size_of(scene, as_tree)
    for place, recording in enumerate(scene.recordings):
        now, left = min(step, len(recording) - 1), place * share
        panel = ax.inset_axes((left, 0.3 / height, 0.97 * share, 1 - 1.05 / height))
        (_draw_tree if as_tree else _draw_map)(scene, recording, now, panel)
        ax.text(left, 1, style.literal(recording.label), va="top", weight="bold", size=10)
        ax.text(left, 1 - 0.22 / height, style.literal(_caption(recording, now)), va="top", size=8.5)
    keys = {"expanded": EXPANDED[0], "open": OPEN[0], "this node": CURRENT}
    if any(any(recording.side) for recording in scene.recordings):
        keys |= {"expanded, from the goal": EXPANDED[1], "open, from the goal": OPEN[1]}
    handles = [Patch(color=colour, label=label) for label, colour in keys.items()]
    if as_tree:
        handles.append(Patch(color=FORGOTTEN, label="cut or replaced"))
    style.legend(
        ax,
        handles=handles,
        loc="lower left",
        ncols=6,
        fontsize=8,
        borderpad=0,
        borderaxespad=0,
        handlelength=1,
        columnspacing=1,
        handletextpad=0.4,
    )


def gif(scene: Scene, as_tree: bool, most_frames: int, job: Job) -> bytes:
    """A frame just before each expansion, or before some of them, and one at the end."""
    longest = max(scene.recordings, key=len)
    steps = [*(np.flatnonzero(np.array(longest.kind) == EXPAND) - 1).tolist(), len(longest) - 1]
    chosen = np.linspace(len(steps) - 1, 0, min(len(steps), most_frames)).round().astype(int)[::-1]
    drawings = (functools.partial(draw, scene, steps[index], as_tree) for index in chosen)
    each = FRAME_MILLISECONDS * (1 if len(chosen) > 20 else 4)
    durations: list[float] = [*[each] * (len(chosen) - 1), LAST_MILLISECONDS]
    return output.as_gif((output.as_png(drawing, size_of(scene, as_tree)) for drawing in drawings), durations, job)


def _caption(recording: Recording, step: int) -> str:
    expanded, generated = recording.counts_at(step)
    bounds = [bound for since, bound in recording.bounds if since <= step][-1:]
    going = f"Step {step + 1:,} of {len(recording):,}" + "".join(f", bound {float(bound):.6g}" for bound in bounds)
    last = textwrap.shorten(recording.ending, 72, placeholder="…") if step == len(recording) - 1 else going
    return f"{expanded:,} expanded, {generated:,} generated\n{last}"


def _marks(recording: Recording, step: int) -> list[tuple[Array, str]]:
    """Steps, and their colour. Later ones cover earlier ones."""
    sides, marks = np.array(recording.side), []
    for steps, colours in ((recording.expanded_at(step), EXPANDED), (np.array(recording.open_at(step), int), OPEN)):
        marks += [(steps[sides[steps] == side], colour) for side, colour in enumerate(colours)]
    ancestors = np.array(recording.chain(recording.node(step))[:-1], int)  # A depth-first search keeps them in memory.
    return [*marks, (ancestors, EXPANDED[recording.side[step]]), (np.array([step]), CURRENT)]


def _draw_map(scene: Scene, recording: Recording, step: int, ax: "Axes") -> None:
    from matplotlib.collections import EllipseCollection
    from matplotlib.colors import to_rgba

    draw_pictures([scene.backdrop], [""], ax).set_anchor("NW")
    (width, height, _), zorder = scene.backdrop, scene.ground - 0.5
    spots, states = np.array([spot or (np.nan, np.nan) for spot in scene.spots]), np.array(recording.state)
    cells: Array = np.zeros((int(height), int(width), 4))
    for steps, colour in _marks(recording, step):
        points = spots[states[steps]]
        points = points[~np.isnan(points[:, 0])]
        if scene.has_cells:
            cells[points[:, 1].astype(int), points[:, 0].astype(int)] = to_rgba(colour, 0.9)
        else:
            where: dict[str, Any] = {"units": "xy", "offsets": points, "offset_transform": ax.transData}
            ax.add_collection(EllipseCollection(0.9, 0.9, 0, color=colour, zorder=zorder, **where))
    if scene.has_cells:
        if width * height <= MOST_INSET_CELLS:  # The terrain then shows round each mark.
            cells = np.kron(cells, np.pad(np.ones((5, 5, 1)), ((1, 1), (1, 1), (0, 0))))
        ax.imshow(cells, extent=(0, width, height, 0), interpolation="nearest", zorder=zorder)
    ax.plot(*spots[recording.route(step)].T, color=picture.BLUE, linewidth=1.6, zorder=zorder + 0.1)


def _draw_tree(scene: Scene, recording: Recording, step: int, ax: "Axes") -> None:
    from matplotlib.collections import LineCollection

    ax.set_axis_off()
    if scene.has_pictures:
        beside = ax.inset_axes((0, 0.5, 0.2, 0.48))
        draw_pictures([scene.instance.picture([scene.encoded(recording.state[step])])], [""], beside).set_anchor("NW")
        ax = ax.inset_axes((0.22, 0, 0.78, 1))
        ax.set_axis_off()
    places, leaves = tree_layout(recording, step)
    colours = dict.fromkeys(places, FORGOTTEN)
    for steps, colour in _marks(recording, step):
        colours |= dict.fromkeys(map(recording.node, steps.tolist()), colour)
    on_pixel = {(int(TREE_PIXELS * x / leaves), depth): node for node, (x, depth) in places.items()}
    nodes = [*on_pixel.values(), recording.node(step)]  # Of those that fall on one pixel, one is enough.
    edges = [(places[node], places[recording.link[node]]) for node in nodes if recording.link[node] != NONE]
    ax.add_collection(LineCollection(edges, color="#c8c8c8", linewidth=0.8 if leaves < 200 else 0.3, zorder=1))
    for end in {recording.node(step), recording.meetings.get(step, recording.node(step))}:
        ax.plot(*np.array([places[node] for node in recording.chain(end)]).T, color=picture.BLUE, zorder=2)
    depth = max(y for _, y in places.values())
    is_labelled = leaves <= MOST_LABELLED and depth <= 12
    area = 150 if is_labelled else np.clip(2500 / max(leaves, 2 * depth), 1.5, 30)
    x, y = np.array([places[node] for node in nodes]).T
    ax.scatter(x, y, area, [colours[node] for node in nodes], linewidths=0, zorder=3, clip_on=False)
    if is_labelled:
        for node in nodes:
            ink = "white" if colours[node] in (*OPEN, CURRENT) else picture.INK
            ax.text(
                *places[node],
                f"{float(recording.f(node)):.3g}",
                ha="center",
                va="center",
                size=6.5,
                color=ink,
                zorder=4,
            )
    ax.set(xlim=(0, leaves), ylim=(max(depth, 3) + 0.5, -0.5))


def tree_layout(recording: Recording, step: int) -> tuple[dict[int, tuple[float, int]], int]:
    """Each node of this round, with its x and its depth; and the number of leaves. A leaf is one unit wide."""
    steps = range(recording.round_at(step), step + 1)
    nodes = [s for s in steps if recording.kind[s] in (START, GENERATE, CUT) or s == recording.node(step)]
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
