"""Draw a maze, and see its route change."""

from typing import Any

import traitlets

from fewest import mazes
from fewest.core.errors import TooLargeError
from fewest.core.words import counted
from fewest.lab.plots.mazes import plot_maze
from fewest.lab.widgets import plans
from fewest.lab.widgets.base import Drawing, Widget, script, synced
from fewest.mazes.domain import MazeInstance
from fewest.runtime.jobs import Job
from fewest.search.solving import solve_in

SECONDS = 3


class MazeEditor(Widget):
    """`maze` is the maze as drawn."""

    _esm = script("plan.js", "maze_editor.js")
    pictured = ("plan", "route", "unreachable")
    plan = synced(traitlets.Dict())
    route = synced(traitlets.List())
    order = synced(traitlets.List())  # of the coins
    unreachable = synced(traitlets.List())

    def __init__(self, maze: mazes.Maze) -> None:
        if maze.grid.size > plans.MOST_CELLS:
            raise TooLargeError(f"To be edited, a maze may have at most {plans.MOST_CELLS:,} cells.")
        super().__init__()
        self._result: mazes.MazeResult | None = None
        self.observe(self._solve, "plan")
        self.plan = plans.plan_of_maze(maze)

    @property
    def maze(self) -> mazes.Maze:
        return plans.maze_of(self.plan)

    def on_draw(self, plan: dict[str, Any]) -> None:
        plans.maze_of(plan)
        self.plan = plan

    def _drawing(self) -> Drawing:
        subject = self._result or self.maze
        return lambda ax: plot_maze(subject, ax=ax)

    def _solve(self, _: object) -> None:
        maze = self.maze

        def work(job: Job) -> dict[str, Any]:
            [result] = solve_in(job, [maze], time_limit=SECONDS)
            return {
                "_result": result,
                "route": result.path or [],
                "order": result.order or [],
                "unreachable": MazeInstance(maze).out_of_reach() if result.unreachable else [],
                "status": result.headline(counted(result.length or 0, "step")),
            }

        with self._lock, self.hold_sync():
            self._result, self.route, self.order, self.unreachable = None, [], [], []
            self._in_background("Solving…", work)
