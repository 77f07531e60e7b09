"""A maze or a grid as the page edits it: a *plan* of its cells, its start and its end."""

import math
from typing import Any

from fewest import domains, mazes
from fewest.domains.grid import Ground, Terrain
from fewest.mazes.domain import MazeInstance
from fewest.search import Instance

MOST_CELLS = 10_000


def plan_of_maze(maze: mazes.Maze) -> dict[str, Any]:
    end = maze.end if isinstance(maze.end, str) else list(maze.end)
    return {"grid": maze.grid.tolist(), "start": list(maze.start), "end": end}


def maze_of(plan: dict[str, Any]) -> mazes.Maze:
    return mazes.Maze(plan["grid"], start=plan["start"], end=plan["end"])


def plan_of(instance: Instance) -> dict[str, Any]:
    """Empty if it cannot be edited. A plan of terrain has `diagonal`, and None for a wall."""
    if isinstance(instance, MazeInstance) and instance.maze.grid.size <= MOST_CELLS:
        return plan_of_maze(instance.maze)
    if type(instance) is not Ground or type(instance.domain) is not Terrain:
        return {}
    if (costs := instance.domain.costs[1:-1, 1:-1]).size <= MOST_CELLS:
        grid = [[cost if cost < math.inf else None for cost in row] for row in costs.tolist()]
        ends = {"start": instance.start.tolist(), "end": instance.goal.tolist()}
        return {"grid": grid, "diagonal": instance.domain.move_count == 8} | ends
    return {}


def puzzle_of(plan: dict[str, Any]) -> Any:
    if "diagonal" in plan:
        return domains.grid(plan["grid"], plan["start"], plan["end"], diagonal=plan["diagonal"])
    return maze_of(plan)
