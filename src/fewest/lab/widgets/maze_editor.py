"""Draw a maze by clicking, and see its route change."""

from typing import TYPE_CHECKING, Any

import traitlets

from fewest import mazes
from fewest.core.errors import TooLargeError
from fewest.core.jobs import Job
from fewest.core.text import counted
from fewest.lab.maze_plots import plot_maze
from fewest.lab.widgets.base import Widget, source, synced
from fewest.mazes.solver import maze_solver

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SECONDS, MOST_CELLS = 3, 2500


class MazeEditor(Widget):
    """`maze` is the maze as drawn."""

    _esm = source("common.js", "maze_editor.js")
    plan = synced(traitlets.Dict())
    route = synced(traitlets.List())

    def __init__(self, maze: mazes.Maze) -> None:
        if maze.grid.size > MOST_CELLS:
            raise TooLargeError(f"To be edited, a maze may have at most {MOST_CELLS:,} cells.")
        super().__init__()
        self.observe(self._solve, "plan")
        self.plan = {"grid": maze.grid.tolist(), "start": maze.start, "end": maze.end}

    @property
    def maze(self) -> mazes.Maze:
        return mazes.Maze(self.plan["grid"], start=self.plan["start"], end=self.plan["end"])

    def draw(self, ax: "Axes") -> None:
        plot_maze(mazes.solve(self.maze, time_limit=SECONDS, progress=False), ax=ax)

    def _solve(self, _: object) -> None:
        maze = self.maze

        def work(job: Job) -> dict[str, Any]:
            result = maze_solver(time_limit=SECONDS)(maze, job)
            return {"route": result.path or [], "status": result.headline(counted(result.length or 0, "step"))}

        self._in_background("Solving…", work)
