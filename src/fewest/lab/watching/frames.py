"""One moment of a search as a still picture, and many as a GIF."""

import functools
from typing import TYPE_CHECKING

import numpy as np

from fewest.lab import output
from fewest.lab.watching import captions, map_still, sheet, tree_still
from fewest.lab.watching.marks import CURRENT, EXPANDED, FORGOTTEN, OPEN, marks_at
from fewest.lab.watching.recording import EXPAND, Recording
from fewest.lab.watching.scene import Scene
from fewest.lab.watching.sheet import EM, LINE, Room
from fewest.lab.watching.tags import shortened, width_of
from fewest.runtime.jobs import Job

if TYPE_CHECKING:
    from matplotlib.axes import Axes

WIDTHS = {1: 630, 2: 830, 3: 1020}  # in points, by the number of searches
TREE_HEIGHT, MOST_MAP_HEIGHT = 250, 390
BOLD = 0.86  # Bold type fits a line of this share of the width.
MOST_ENDING_LINES = 4
FRAME_MILLISECONDS, LAST_MILLISECONDS = 160, 2500


def size_of(scene: Scene, as_tree: bool) -> tuple[float, float]:
    """In inches."""
    width = WIDTHS[len(scene.recordings)]
    share = _share(scene, width)
    height = TREE_HEIGHT if as_tree or not scene.map else map_still.height_of(scene.map, share, MOST_MAP_HEIGHT)
    lines = _caption_height(scene, share) + len(_legend(scene, as_tree, width)) + 1
    return sheet.inches(width, height + lines * LINE)


def draw(scene: Scene, step: int, as_tree: bool, ax: "Axes") -> None:
    whole = sheet.sheet(ax)
    share, legend = _share(scene, whole.width), _legend(scene, as_tree, whole.width)
    top, bottom = (_caption_height(scene, share) + 0.5) * LINE, whole.height - len(legend) * LINE
    for place, recording in enumerate(scene.recordings):
        now = min(step, len(recording) - 1)
        room = Room(place * (share + EM), top, share, max(bottom - top - LINE / 2, LINE))
        for line, (text, weight) in enumerate(_caption(scene, recording, now, share)):
            sheet.write(ax, room.left, (line + 0.5) * LINE, text, ha="left", weight=weight)
        if as_tree or not scene.map:
            tree_still.draw(ax, room, scene, recording, now)
        else:
            values = scene.values if scene.map.vertices else {}
            map_still.draw(ax, room, scene.map, _moment(scene, recording, now), values)
    for line, keys in enumerate(legend):
        for x, label, colour in keys:
            y = bottom + (line + 0.5) * LINE
            ax.plot(x + EM / 2, y, "s", color=colour or "none", markersize=0.8 * EM)
            sheet.write(ax, x + 1.2 * EM, y, label, ha="left")


def gif(scene: Scene, as_tree: bool, most_frames: int, job: Job) -> bytes:
    """A frame for each expansion, or for some of them, and one for the end."""
    longest = max(scene.recordings, key=len)
    steps = [*np.flatnonzero(np.array(longest.kind) == EXPAND).tolist(), len(longest) - 1]
    chosen = np.linspace(len(steps) - 1, 0, min(len(steps), most_frames)).round().astype(int)[::-1]
    drawings = (functools.partial(draw, scene, steps[index], as_tree) for index in chosen)
    each = FRAME_MILLISECONDS * (1 if len(chosen) > 20 else 6)
    durations: list[float] = [*[each] * (len(chosen) - 1), LAST_MILLISECONDS]
    size = size_of(scene, as_tree)
    return output.as_gif((output.as_png(drawing, size) for drawing in drawings), durations, job)


def _share(scene: Scene, width: float) -> float:
    return (width + EM) / len(scene.recordings) - EM


def _caption(scene: Scene, recording: Recording, step: int, width: float) -> list[tuple[str, str]]:
    """Its lines, each with its weight of type."""
    is_last, has_words = step == len(recording) - 1, recording.route(step) and not scene.has_pictures
    event = captions.event(recording, step)
    if has_words:
        event += f": {shortened(scene.in_words(recording.state[step]))}"
    what = " · ".join(filter(None, [event, captions.facts(recording, step)]))
    counts = captions.counts(recording, step) + ("" if is_last else f" · step {step + 1:,}")
    lines = [(line, "bold") for line in sheet.wrapped(recording.label, BOLD * width, 2)]
    lines += [(line, "normal") for line in sheet.wrapped(counts, width, 1) + sheet.wrapped(what, width, 3)]
    if is_last:
        lines += [(line, "bold") for line in sheet.wrapped(recording.ending, BOLD * width, MOST_ENDING_LINES)]
    return lines


def _caption_height(scene: Scene, width: float) -> int:
    """In lines. It is the same at every step, and the last has the most to say."""
    longest = max(len(_caption(scene, recording, len(recording) - 1, width)) for recording in scene.recordings)
    return max(longest, 2 + len(scene.recordings))


def _legend(scene: Scene, as_tree: bool, width: float) -> list[list[tuple[float, str, str]]]:
    """Its lines. A key has its x, its words and its colour."""
    keys = {"expanded": EXPANDED[0], "open": OPEN[0], "this node": CURRENT}
    if any(any(recording.side) for recording in scene.recordings):
        keys |= {"expanded, from the goal": EXPANDED[1], "open, from the goal": OPEN[1]}
    if as_tree:
        keys["cut or replaced"] = FORGOTTEN
    keys[scene.note(as_tree)] = ""
    lines, x = list[list[tuple[float, str, str]]](), width
    for label, colour in keys.items():
        if x + (needed := (width_of(label) + 2) * EM) > width:
            lines.append([])
            x = 0
        lines[-1].append((x, label, colour))
        x += needed
    return lines


def _moment(scene: Scene, recording: Recording, step: int) -> map_still.Moment:
    latest = {
        spot: (colour, marked)
        for marked, colour in marks_at(recording, step)
        if (spot := scene.spots[recording.state[marked]])
    }
    marks = {
        spot: (colour, "" if scene.shares_spots else captions.value(recording, marked))
        for spot, (colour, marked) in latest.items()
    }
    route = scene.route_at(recording, step)
    passed = (scene.spots[recording.state[node]] for node in reversed(recording.chain(recording.node(step))))
    return map_still.Moment(route, next(filter(None, passed), (0, 0)), marks)
