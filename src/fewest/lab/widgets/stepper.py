"""A search, step by step. Python records the steps of `fewest.textbook`, and the page plays them."""

import functools
import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import traitlets

from fewest import mazes, textbook, tiles
from fewest.core import jobs
from fewest.core.errors import InputError, TooLargeError, one_of
from fewest.lab import style
from fewest.lab.board_plots import plot_board
from fewest.lab.maze_plots import plot_maze
from fewest.lab.widgets.base import Widget, source, synced
from fewest.search import instance_of
from fewest.search.own_search import as_function
from fewest.tiles.board import as_board

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ALGORITHMS = {"bfs": "Breadth-first", "a-star": "A*", "ida-star": "IDA*"}
MOST_STEPS, MOST_CELLS = 3000, 2500


class Stepper(Widget):
    _esm = source("common.js", "stepper.js")
    picture_size = (7.5, 2.8)
    scene = synced(traitlets.Dict())

    def __init__(self, subject: Any, algorithm: str, heuristics: Sequence[Any]) -> None:
        super().__init__()
        if not 1 <= len(heuristics) <= 2:
            raise InputError("Give one heuristic, or two to see side by side.")
        self._subject = subject if isinstance(subject, mazes.Maze) else as_board(subject)
        if isinstance(self._subject, mazes.Maze):
            if subject.grid.size > MOST_CELLS:
                raise TooLargeError(f"To be watched, a maze may have at most {MOST_CELLS:,} cells.")
            self._layout = {"grid": subject.grid.tolist(), "start": subject.start, "end": subject.end}
        else:
            self._layout = {"columns": self._subject.shape[1]}
        instance = instance_of(self._subject)
        self._problem, recipes = instance.problem(), [instance.recipe(source, "a-star") for source in heuristics]
        made = jobs.run(lambda job: [recipe.make(job, False) for recipe in recipes], threads=1, progress=True)
        self._estimates = [
            (r.name, functools.cache(as_function(instance, h))) for r, h in zip(recipes, made, strict=True)
        ]
        self.on_choose(algorithm)

    def on_choose(self, algorithm: str) -> None:
        name = ALGORITHMS[one_of("algorithm", algorithm, ALGORITHMS)]
        if algorithm == "bfs":
            panels = [_record(name, textbook.breadth_first(self._problem))]
        else:
            search = textbook.a_star if algorithm == "a-star" else textbook.ida_star
            panels = [_record(f"{name} with {label}", search(self._problem, h)) for label, h in self._estimates]
        self.scene = self._layout | {"algorithm": algorithm, "panels": panels}

    def draw(self, ax: "Axes") -> None:
        ax.set_axis_off()
        left, right = ax.inset_axes((0, 0.12, 0.36, 0.85)), style.axes(ax.inset_axes((0.48, 0.14, 0.52, 0.74)))
        plot_maze(self._subject, ax=left) if isinstance(self._subject, mazes.Maze) else plot_board(
            self._subject, ax=left
        )
        for panel, colour in zip(
            self.scene["panels"], style.colours(label for label, _ in self._estimates), strict=False
        ):
            fs = [step["g"] + step["h"] for step in panel["steps"] if step["event"] in ("expand", "goal")]
            right.plot(fs, drawstyle="steps-post", color=colour, label=style.literal(panel["label"]))
        right.set(xlabel="nodes expanded", ylabel="f = g + h")
        style.whole_ticks(right.xaxis, right.yaxis)
        style.legend(right, loc="lower left", bbox_to_anchor=(0, 1), ncols=2, fontsize=8)


def _record(label: str, search: Any) -> dict[str, Any]:
    states, nodes, steps = dict[Any, int](), dict[textbook.Node[Any], int](), []
    for step in itertools.islice(search, MOST_STEPS):
        numbers = {
            "node": nodes.setdefault(step.node, len(nodes)),
            "state": states.setdefault(step.node.state, len(states)),
        }
        steps.append(
            numbers | {"event": step.event, "g": step.node.g, "h": step.h, "bound": step.bound, "reason": step.reason}
        )
    ending = "There is no solution." if len(steps) < MOST_STEPS else f"Only the first {MOST_STEPS:,} steps are shown."
    return {
        "label": label,
        "steps": steps,
        "states": [s.tiles if isinstance(s, tiles.Board) else {"cell": s[0], "left": len(s[1])} for s in states],
        "nodes": [{"state": states[node.state], "parent": node.parent and nodes[node.parent]} for node in nodes],
        "ending": f"Solved in {steps[-1]['g']} moves." if steps[-1]["event"] == "goal" else ending,
    }
