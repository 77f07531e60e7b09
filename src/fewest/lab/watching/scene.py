"""Recordings as the page takes them: columns of numbers, and what the states look like."""

import base64
import functools
import gzip
import json
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from fewest.compiler.jit import Array
from fewest.core import picture
from fewest.core.picture import Disc, Label, Picture, Shape
from fewest.lab.watching import captions, tags
from fewest.lab.watching.maps import Map, Spot
from fewest.lab.watching.recording import Recording
from fewest.mario.domain import LevelInstance
from fewest.runtime.jobs import Job
from fewest.search import Instance

COLUMNS = ("kind", "state", "link", "side", "line", "until", "charge", "rank", "rounds", "routes", "meetings")
SHAPES_AT_FIRST = 60_000  # The page asks for the other states' looks as it needs them.
TILE_TYPE = 0.66  # A tile's number is larger here than elsewhere, as the boards are small.
# The page chooses among layouts of a graph's text for these sizes of type, in the map's units.
TYPE_SIZES = np.geomspace(0.2, 2, 40).round(3).tolist()
ARIAL = 0.92  # The page's font is so much narrower than Matplotlib's.


class Scene:
    """One or more recordings of an instance, which number their states together."""

    def __init__(self, instance: Instance, recordings: Sequence[Recording]) -> None:
        self.instance, self.recordings, self.states = instance, recordings, list(recordings[0].states)
        self.map = None if instance.spot(instance.start) is None else Map(instance)
        self.has_pictures = not instance.shows_route and type(instance).picture is not Instance.picture
        self.spots = [instance.spot(self.encoded(state)) for state in range(len(self.states))] if self.map else []
        self._shapes: dict[Any, int] = {}

    def encoded(self, state: int) -> Array:
        return self.instance.encode(self.states[state])

    def in_words(self, state: int) -> str:
        return self.instance.state_in_words(self.encoded(state))[:80]

    def picture_of(self, state: int) -> Picture:
        shown = self.instance.picture([self.encoded(state)])
        return shown._replace(shapes=list(map(_enlarged, shown.shapes)))

    def route_at(self, recording: Recording, step: int) -> list[Spot]:
        return [spot for state in recording.route(step) if (spot := self.spots[state])]

    @functools.cached_property
    def shares_spots(self) -> bool:
        """Whether states share a spot of the map, as with coins. No one f is then true of the spot."""
        spots = list(filter(None, self.spots))
        return bool(self.map and self.map.coins) or len(set(spots)) < len(spots)

    def note(self, as_tree: bool) -> str:
        """What the numbers on the picture are, or a level's colours."""
        if isinstance(self.instance, LevelInstance) and not as_tree:
            return "Yellow is a coin, and pink is where a walker begins. The flag is all of the column of G."
        if self.shares_spots and not as_tree:
            return "Coins are numbered along the route." if self.map and self.map.coins else ""
        return f"A node's number is its {'f' if any(one.informed for one in self.recordings) else 'g'}."

    @functools.cached_property
    def values(self) -> dict[Spot, str]:
        """The longest number that each spot of the map will show. The solutions' spots come first."""
        values = {spot: "" for one in self.recordings for spot in self.route_at(one, len(one) - 1)}
        is_small = self.map and len(self.map.vertices) <= tags.MOST_VERTICES
        for recording in self.recordings:
            for step, state in enumerate(recording.state):
                if (spot := self.spots[state]) and (is_small or spot in values):
                    values[spot] = max(values.get(spot, ""), captions.value(recording, step), key=len)
        return values

    def looks(self, states: Iterable[int], most_shapes: float = math.inf) -> dict[str, Any]:
        """Each state as its picture's size and the numbers of its shapes; or in words. And those shapes, as SVG."""
        looks: dict[int, Any] = {}
        used: dict[int, Shape] = {}
        for state in states:
            if self.has_pictures and most_shapes > 0:
                width, height, shapes = self.picture_of(state)
                numbers = [self._shapes.setdefault(_key(shape), len(self._shapes)) for shape in shapes]
                looks[state], most_shapes = [width, height, *numbers], most_shapes - len(shapes)
                used.update(zip(numbers, shapes, strict=True))
            else:
                looks[state] = self.in_words(state)
        return {"looks": looks, "shapes": {number: picture.element(shape) for number, shape in used.items()}}

    def packed(self, job: Job, most_shapes: int | None = None) -> str:
        """As JSON, gzipped, in base 64. With `most_shapes` it needs no kernel: the states past that are in words."""
        ends = [state for recording in self.recordings for state in recording.route(len(recording) - 1)]
        at_first = SHAPES_AT_FIRST // (len(self.picture_of(0).shapes) + 1 if self.has_pictures else 4)
        states = list(dict.fromkeys([*ends[:at_first], *range(len(self.states))[: None if most_shapes else at_first]]))
        with job.stage("Drawing the states", total=len(states)) as stage:

            def counted() -> Iterable[int]:
                for stage.done, state in enumerate(states):
                    if most_shapes:  # The steps of a cancelled search are still packed.
                        job.check()
                    yield state

            data = self.looks(counted(), most_shapes or math.inf)
        data |= {"panels": list(map(_columns, self.recordings)), "map": self.map and self._for_page(self.map)}
        data["notes"] = [self.note(as_tree=False), self.note(as_tree=True)]
        data["type"] = smallest_type(self.picture_of(0)) if self.has_pictures else 0
        text = json.dumps(data, separators=(",", ":"), allow_nan=False)
        return base64.b64encode(gzip.compress(text.encode(), compresslevel=2, mtime=0)).decode()

    def _for_page(self, shown: Map) -> dict[str, Any]:
        below, above = ("".join(map(picture.element, shapes)) for shapes in (shown.ground, shown.above))
        layers = {"below": below, "badges": [badge._asdict() for badge in shown.badges], "above": above}
        sizes = {"width": shown.width, "height": shown.height, "cells": shown.has_cells, "shared": self.shares_spots}
        layouts = [shown.layout(self.values, em, ARIAL)._asdict() for em in TYPE_SIZES] if shown.vertices else []
        places = {"spots": self.spots, "coins": shown.coins, "vertices": shown.vertices, "layouts": layouts}
        return layers | sizes | places


def smallest_type(shown: Picture) -> float:
    """0 if it has no text."""
    return min((shape.size for shape in shown.shapes if isinstance(shape, Label) and shape.text), default=0)


def _enlarged(shape: Shape) -> Shape:
    is_on_a_tile = isinstance(shape, Label) and len(shape.text) <= 2 and shape.size == Label._field_defaults["size"]
    return shape._replace(size=TILE_TYPE) if isinstance(shape, Label) and is_on_a_tile else shape


def headings(recording: Recording) -> dict[str, Any]:
    """What the page shows of a recording before it has unpacked the steps."""
    return {"label": recording.label, "method": recording.method, "ending": recording.ending, "steps": len(recording)}


def _columns(recording: Recording) -> dict[str, Any]:
    names = (*COLUMNS, "listing", "order", "informed")
    costs = {name: list(map(_for_json, getattr(recording, name))) for name in ("g", "h", "priority")}
    costs["bounds"] = [[step, _for_json(bound)] for step, bound in recording.bounds]
    result = recording.result
    is_whole = bool(result and (not result.gave_up or result.status == "incomplete"))
    about = {"whole": is_whole, "totals": recording.counts_at(len(recording) - 1), "sides": 1 + any(recording.side)}
    return {name: getattr(recording, name) for name in names} | costs | headings(recording) | about


def _for_json(cost: Any) -> Any:
    """JSON has no infinity, so the page reads any huge number as that."""
    return cost if cost is None or type(cost) is int else float(f"{float(min(cost, 1e300)):.12g}")


def _key(shape: Shape) -> Any:
    return shape if isinstance(shape, picture.Box | Label | Disc) else picture.element(shape)
