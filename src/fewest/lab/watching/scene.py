"""Recordings as the page takes them: columns of numbers, and what the states look like."""

import base64
import gzip
import json
import math
from collections.abc import Iterable, Sequence
from typing import Any

from fewest.compiler.jit import Array
from fewest.core import picture
from fewest.core.picture import Disc, Raster, Shape
from fewest.lab.watching.recording import Recording
from fewest.runtime.jobs import Job
from fewest.search import Instance

COLUMNS = ("kind", "state", "link", "side", "line", "until", "rank", "rounds", "routes", "meetings")
SHAPES_AT_FIRST = 60_000  # The page asks for the other states' looks as it needs them.


class Scene:
    """One or two recordings of an instance, which number their states together."""

    def __init__(self, instance: Instance, recordings: Sequence[Recording]) -> None:
        self.instance, self.recordings, self.states = instance, recordings, list(recordings[0].states)
        self.is_map = instance.spot(instance.start) is not None
        self.backdrop = instance.picture([instance.start])
        self.has_pictures = not instance.shows_route and type(instance).picture is not Instance.picture
        self.spots = [instance.spot(self.encoded(state)) for state in range(len(self.states))] if self.is_map else []
        self._shapes: dict[Any, int] = {}

    def encoded(self, state: int) -> Array:
        return self.instance.encode(self.states[state])

    @property
    def has_cells(self) -> bool:
        return any(isinstance(shape, Raster) for shape in self.backdrop.shapes)

    @property
    def ground(self) -> int:
        """How many of the map's shapes lie under the search's marks. The rest are its own marks and labels."""
        shapes = self.backdrop.shapes
        return next((at for at, shape in enumerate(shapes) if isinstance(shape, Disc)), len(shapes))

    def looks(self, states: Iterable[int], most_shapes: float = math.inf) -> dict[str, Any]:
        """Each state as its picture's size and the numbers of its shapes; or in words. And those shapes, as SVG."""
        looks: dict[int, Any] = {}
        used: dict[int, Shape] = {}
        for state in states:
            if self.has_pictures and most_shapes > 0:
                width, height, shapes = self.instance.picture([self.encoded(state)])
                numbers = [self._shapes.setdefault(_key(shape), len(self._shapes)) for shape in shapes]
                looks[state], most_shapes = [width, height, *numbers], most_shapes - len(shapes)
                used.update(zip(numbers, shapes, strict=True))
            else:
                looks[state] = self.instance.state_in_words(self.encoded(state))[:80]
        return {"looks": looks, "shapes": {number: picture.element(shape) for number, shape in used.items()}}

    def packed(self, job: Job, most_shapes: int | None = None) -> str:
        """As JSON, gzipped, in base 64. With `most_shapes` it needs no kernel: the states past that are in words."""
        ends = [state for recording in self.recordings for state in recording.route(len(recording) - 1)]
        at_first = SHAPES_AT_FIRST // (len(self.backdrop.shapes) if self.has_pictures else 4)
        states = list(dict.fromkeys([*ends[:at_first], *range(len(self.states))[: None if most_shapes else at_first]]))
        with job.stage("Drawing the states", total=len(states)) as stage:

            def counted() -> Iterable[int]:
                for stage.done, state in enumerate(states):
                    if most_shapes:  # The steps of a cancelled search are still packed.
                        job.check()
                    yield state

            data = self.looks(counted(), most_shapes or math.inf)
        data |= {"panels": list(map(_columns, self.recordings)), "map": self._map() if self.is_map else None}
        text = json.dumps(data, separators=(",", ":"), allow_nan=False)
        return base64.b64encode(gzip.compress(text.encode(), compresslevel=2, mtime=0)).decode()

    def _map(self) -> dict[str, Any]:
        width, height, shapes = self.backdrop
        below, above = ("".join(map(picture.element, some)) for some in (shapes[: self.ground], shapes[self.ground :]))
        layers = {"width": width, "height": height, "below": below, "above": above}
        return layers | {"cells": self.has_cells, "spots": self.spots}


def headings(recording: Recording) -> dict[str, Any]:
    """What the page shows of a recording before it has unpacked the steps."""
    return {"label": recording.label, "method": recording.method, "ending": recording.ending, "steps": len(recording)}


def _columns(recording: Recording) -> dict[str, Any]:
    names = (*COLUMNS, "listing", "order", "informed")
    costs = {name: list(map(_for_json, getattr(recording, name))) for name in ("g", "h", "priority")}
    costs["bounds"] = [[step, _for_json(bound)] for step, bound in recording.bounds]
    result = recording.result
    is_whole = bool(result and (not result.gave_up or result.status == "incomplete"))
    return {name: getattr(recording, name) for name in names} | costs | headings(recording) | {"whole": is_whole}


def _for_json(cost: Any) -> Any:
    """JSON has no infinity, so the page reads any huge number as that."""
    return cost if cost is None or type(cost) is int else round(min(float(cost), 1e300), 4)


def _key(shape: Shape) -> Any:
    return shape if isinstance(shape, picture.Box | picture.Label | Disc) else picture.element(shape)
