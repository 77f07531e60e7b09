"""A search, step by step. The kernel records it whole, and the page plays the recording."""

import functools
import html
import itertools
import json
import os
import string
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import traitlets

from fewest.core.errors import FewestError, InputError, whole_number
from fewest.core.result import Result
from fewest.domains.catalogue import as_puzzle
from fewest.lab.plots.puzzles import plot_puzzle
from fewest.lab.watching import frames, runs
from fewest.lab.watching.scene import Scene, headings
from fewest.lab.widgets import plans
from fewest.lab.widgets.base import Drawing, Widget, script, source, synced
from fewest.runtime import files, jobs
from fewest.runtime.jobs import Cancelled, Job
from fewest.search import instance_of, registry
from fewest.search.sources import name_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DEFAULT_FRAMES, MOST_SHAPES_IN_A_PAGE = 60, 8_000_000
_VIEWS = ("marks.js", "looks.js", "map_view.js", "tree_view.js", "open_lists.js")
_scene_numbers = itertools.count(1)


class Stepper(Widget):
    """`results` are those of its searches, `puzzle` is the puzzle as edited, and `save` writes a GIF or a page."""

    _esm = script("plan.js", "replay.js", "captions.js", *_VIEWS, "search_panel.js", "stepper.js")
    pictured = ("scene", "position")
    plan = synced(traitlets.Dict())  # of a maze or a grid
    methods = synced(traitlets.List())  # for the menus
    scene = synced(traitlets.Dict())  # Empty until the searches have been recorded.
    position = synced(traitlets.Dict())  # the step and the view, once the user has chosen them

    def __init__(self, subject: Any, algorithm: Any, heuristics: Sequence[Any], **options: Any) -> None:
        puzzle = as_puzzle(subject)
        watched = runs.to_watch(puzzle, heuristics, {"method": algorithm} | options)
        instance = instance_of(puzzle)
        titles = [one.titles(instance) for one in watched]  # which checks them
        is_twice = len(titles) == 2 and titles[0] == titles[1] and " with " not in titles[0][0]
        self._own = {name_of(method): method for one in watched if callable(method := one.options["method"])}
        general = [
            name for name, method in registry.METHODS.items() if not method.both_ends or instance.reversed_domain()
        ]
        self._puzzle = puzzle
        self._scene: Scene | None = None
        self._given = self._watched = watched[:1] if is_twice else watched
        super().__init__(plan=plans.plan_of(instance), methods=list(dict.fromkeys([*self._own, *general])))
        self._record()

    @property
    def puzzle(self) -> Any:
        return self._puzzle

    @property
    def results(self) -> list[Result | None]:
        """What `search.solve` returns for each search; None for one that was cancelled. This waits for them."""
        return [recording.result for recording in self._recorded().recordings]

    @property
    def picture_size(self) -> tuple[float, float]:  # type: ignore[override]
        return frames.size_of(self._scene, self._is_tree(self._scene)) if self._scene else (5, 3)

    def save(self, path: str | os.PathLike[str], *, most_frames: int = DEFAULT_FRAMES) -> Path:
        """Write a .gif of at most so many frames, or one .html file that steps with no kernel and no network."""
        path, most_frames = Path(path), whole_number("most_frames", most_frames, 1)
        if path.suffix.lower() not in (".gif", ".html", ".htm"):
            raise InputError(f"A search is saved as .gif or .html, so {path.name} needs one of those endings.")
        export = functools.partial(self._export, self._recorded(), path.suffix.lower(), most_frames)
        try:
            with files.replacing(path) as file:
                file.write(jobs.run(export, threads=1, progress=True))
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.") from None
        return path

    def page(self) -> str:
        """The HTML that `save` writes. It fills the window or the frame that shows it."""
        export = functools.partial(self._export, self._recorded(), ".html", DEFAULT_FRAMES)
        return jobs.run(export, threads=1, progress=True).decode()

    def on_choose(self, algorithm: str, panel: int | None = None) -> None:
        method, instance = self._own.get(algorithm, algorithm), instance_of(self._puzzle)
        chosen = [
            given.by(method) if panel in (None, place) else now
            for place, (given, now) in enumerate(zip(self._given, self._watched, strict=True))
        ]
        for one in chosen:
            one.request(instance)
        self._watched = chosen
        self._record()

    def on_draw(self, plan: dict[str, Any]) -> None:
        self._puzzle, self.plan = plans.puzzle_of(plan), plan
        self._record()

    def on_seek(self, position: dict[str, Any]) -> None:
        self.position = position

    def on_look(self, scene: int, states: list[int]) -> None:
        if self._scene and scene == self.scene["number"]:
            self.send({"scene": scene} | self._scene.looks(states))

    def on_export(self, ending: str) -> None:
        def work(scene: Scene, ticket: str, job: Job) -> dict[str, Any]:
            self.send({"file": f"search{ending}", "for": ticket}, [self._export(scene, ending, DEFAULT_FRAMES, job)])
            return {}

        if self._scene:
            self._in_background("Saving…", functools.partial(work, self._scene, self.heard))

    def on_cancel(self, status: str = "") -> None:
        """The steps so far are kept."""
        if self._job:
            self._job.cancelled.set()

    def _record(self) -> None:
        puzzle, watched, number = self._puzzle, self._watched, next(_scene_numbers)

        def work(job: Job) -> dict[str, Any]:
            instance, states = instance_of(puzzle), dict[Any, int]()
            recordings = [runs.record(instance, one, job, states) for one in watched]
            if job.hurried.is_set():
                raise Cancelled
            scene = Scene(instance, recordings)
            shown = {"number": number, "panels": list(map(headings, recordings)), "packed": scene.packed(job)}
            return {"_scene": scene, "scene": shown}

        with self._lock, self.hold_sync():
            self._scene, self.scene = None, {}
            self._in_background("Searching…", work)

    def _recorded(self) -> Scene:
        try:
            self.wait()
        except KeyboardInterrupt:
            self.on_cancel()
            raise
        if not self._scene:
            raise FewestError(self.error or "The stepper was closed before its search ended.")
        return self._scene

    def _is_tree(self, scene: Scene) -> bool:
        return bool(self.position.get("tree") or not scene.map)

    def _drawing(self) -> Drawing:
        if not self._scene:
            return functools.partial(_draw_unsearched, self._puzzle)
        # Until the user has moved, the whole search says more than its first step.
        step = self.position.get("step")
        step = max(map(len, self._scene.recordings)) if step is None else step
        return functools.partial(frames.draw, self._scene, step, self._is_tree(self._scene))

    def _export(self, scene: Scene, ending: str, most_frames: int, job: Job) -> bytes:
        if ending == ".gif":
            return frames.gif(scene, self._is_tree(scene), most_frames, job)
        own = Scene(scene.instance, scene.recordings)  # The live page may be asking for looks meanwhile.
        state = {
            "scene": {"number": 0, "packed": own.packed(job, MOST_SHAPES_IN_A_PAGE)},
            "position": {"tree": self._is_tree(scene)},
        }
        parts = {
            "title": html.escape(" and ".join(recording.label for recording in scene.recordings)),
            "style": self._css,
            "script": self._esm,
            "state": json.dumps(state),
        }
        return string.Template(source("page.html")).substitute(parts).encode()


def _draw_unsearched(puzzle: Any, ax: "Axes") -> None:
    plot_puzzle(puzzle, ax=ax).set_title("The search has not ended yet.", size=10)
