"""Solving mazes.

Between two coins, a best route takes a shortest path. So breadth-first search reduces the maze to a matrix of
distances, and `routes` finds the order. Only A* searches the grid itself.
"""

import dataclasses
import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from fewest.core import a_star, jobs
from fewest.core.errors import InputError, TooLargeError, bytes_allowed, one_of, seconds_allowed
from fewest.core.jit import Array
from fewest.core.jobs import Job, Watch
from fewest.core.machine import show_bytes, thread_count
from fewest.mazes import a_star as grid_search
from fewest.mazes import heuristics
from fewest.mazes.breadth_first import UNREACHABLE, Grid, OutOfTime, compile_searches
from fewest.mazes.formats import COIN, WALL
from fewest.mazes.maze import CellLike, Maze, MazeLike
from fewest.mazes.result import MazeResult
from fewest.routes import solver as routes
from fewest.routes.matrix import MAX_POINTS, Matrix

METHODS = (*routes.METHODS, "a-star")
MAX_COINS = MAX_POINTS - 2


def solve(
    maze: MazeLike,
    *,
    start: "CellLike | None" = None,
    end: "CellLike | None" = None,
    method: str = "auto",
    heuristic: heuristics.HeuristicLike = "auto",
    threads: int | None = None,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    progress: bool = True,
) -> MazeResult:
    """The fewest steps that collect every coin and then reach the end. The route may cross the end early.

    start, end    In place of the maze's own. The end is a cell, 'any' or 'start'.
    method        'permutations', 'held-karp', 'a-star', 'integer-program', or 'auto' for the fastest.
    heuristic     Selects a-star: 'none', 'farthest-coin', 'spanning-tree', or f(here, coins_left, distances).
    time_limit    Seconds. When they run out, the best route so far is `bounded`, with a proved lower bound.
    memory_limit  Bytes for the nodes of a-star; by default 1 GB, or half the free memory if less.
    """
    checked = Maze(maze, start=start, end=end)
    solver = maze_solver(
        method=method, heuristic=heuristic, threads=threads, time_limit=time_limit, memory_limit=memory_limit
    )
    return jobs.run(lambda job: solver(checked, job), threads=thread_count(threads), progress=progress)


def maze_solver(
    *,
    method: str = "auto",
    heuristic: heuristics.HeuristicLike = "auto",
    threads: int | None = None,
    time_limit: float | None = None,
    memory_limit: int | None = None,
) -> Callable[[Maze, Job], MazeResult]:
    """Check the options, and return what solves a maze with them on a worker thread."""
    is_auto, limit = isinstance(heuristic, str) and heuristic == "auto", seconds_allowed(time_limit)
    if one_of("method", method, METHODS) not in ("auto", "a-star") and not is_auto:
        raise InputError(f"Only a-star takes a heuristic, not {method}.")
    method, chosen = method if is_auto else "a-star", heuristics.heuristic("spanning-tree" if is_auto else heuristic)
    memory = bytes_allowed(memory_limit)

    def solve_one(maze: Maze, job: Job) -> MazeResult:
        if (coins := np.count_nonzero(maze.grid == COIN)) > MAX_COINS:
            raise TooLargeError(f"The maze has {coins:,} coins, and the limit is {MAX_COINS:,}.")
        compile_searches(job)
        solver = _Solver(maze, Watch(job, limit, thread_count(threads)))
        try:
            result = solver.unreachable() or (
                solver.by_a_star(chosen, memory) if method == "a-star" else solver.by_route(method)
            )
        except OutOfTime:
            bound = solver.lower_bound
            result = MazeResult(maze=maze, status="timeout", lower_bound=bound, method=method, note=_proved(bound))
        return dataclasses.replace(result, seconds=solver.watch.seconds())

    return solve_one


def shortest_steps(
    maze: MazeLike, start: "CellLike | None" = None, end: "CellLike | None" = None, **options: Any
) -> int:
    """The fewest steps, or -1 if a coin or the end cannot be reached. The options are those of `solve`."""
    result = solve(maze, start=start, end=end, **options)
    if result.status == "unsolvable":
        return -1
    if result.status != "optimal" or result.length is None:
        raise (TimeoutError if "time_limit" in options else InputError)(
            f"The fewest steps were not proved. {result.note} mazes.solve returns what was found."
        )
    return result.length


class _Solver:
    def __init__(self, maze: Maze, watch: Watch) -> None:
        self.maze, self.watch, self.grid = maze, watch, Grid(maze)
        # A coin on the start or the end is collected there, and is no stop of its own.
        self.coins = [coin for coin in maze.coins if coin not in (maze.start, maze.last_cell)]
        self.cells = [maze.start, *self.coins, *([maze.last_cell] if maze.last_cell not in (None, maze.start) else [])]
        self.points = [self.grid.index(cell) for cell in self.cells]
        self.end = None if maze.last_cell is None else self.cells.index(maze.last_cell)
        self.lower_bound = len(self.cells) - 1
        self.from_start: list[int] = []

    def unreachable(self) -> MazeResult | None:
        self.from_start = self.grid.distances(self.points[0], self.points, self.watch)
        if UNREACHABLE not in self.from_start:
            self.lower_bound = max(self.lower_bound, *self.from_start)
            return None
        cell = self.cells[self.from_start.index(UNREACHABLE)]
        what = "The end" if cell == self.maze.last_cell else "The coin at"
        why = "is inside a wall" if self.maze.grid[cell] == WALL else f"cannot be reached from {self.maze.start}"
        return MazeResult(maze=self.maze, status="unsolvable", unreachable=cell, note=f"{what} {cell} {why}.")

    def by_route(self, method: str) -> MazeResult:
        routes.check_method(method, len(self.coins), self.watch.limit, "coins")
        matrix = Matrix(self.grid.matrix(self.points, self.watch, self.from_start))
        route = routes.shortest_route(matrix, 0, self.end, method, self.watch, "coins")
        self.lower_bound = max(self.lower_bound, math.ceil(route.lower_bound or 0))
        if route.order is None:
            raise OutOfTime
        stops = [self.points[point] for point in route.order + [0] * route.round_trip]
        unhurried = Watch.unlimited(self.watch.job)
        threads = self.grid.useful_threads(self.watch)
        legs = self.watch.job.map(lambda leg: self.grid.path(*leg, unhurried)[1:], itertools.pairwise(stops), threads)
        path = np.concatenate([stops[:1], *legs])
        return self._with_path(path, method=route.method, expanded=route.expanded, generated=route.generated)

    def by_a_star(self, heuristic: heuristics.Heuristic, memory_limit: int | None) -> MazeResult:
        grid_search.check(len(self.coins))
        memory, coins = a_star.memory_for(memory_limit), self.points[1 : 1 + len(self.coins)]
        end = None if self.end is None else self.points[self.end]
        searcher = grid_search.MazeSearch(self.grid, self.points[0], coins, end, heuristic, memory, self.watch)
        with self.watch.job.stage("Searching") as stage:
            stage.detail = lambda: f"bound {searcher.search.bound}, {self.watch.pace()}"
            path = searcher.run(self.watch)
        if heuristic.admissible:
            self.lower_bound = max(self.lower_bound, searcher.search.bound)
        iterations = tuple(searcher.search.iterations())
        fields: dict[str, Any] = {
            "method": "a-star",
            "heuristic": heuristic.name,
            "estimate": searcher.estimate,
            "iterations": iterations,
            "expanded": sum(step.expanded for step in iterations),
            "generated": sum(step.generated for step in iterations),
        }
        if path is not None:
            return self._with_path(path, trusted=heuristic.admissible, **fields)
        is_full = searcher.search.outcome == a_star.NEEDS_ROOM
        note = _proved(self.lower_bound) + f" The nodes filled {show_bytes(memory)}; try integer-program." * is_full
        status: Any = "out-of-memory" if is_full else "timeout"
        return MazeResult(maze=self.maze, status=status, lower_bound=self.lower_bound, note=note, **fields)

    def _with_path(self, indices: Array, trusted: bool = True, **fields: Any) -> MazeResult:
        path, coins = self.grid.cells(indices), set(self.maze.coins)
        length = len(path) - 1
        is_optimal = trusted and self.lower_bound >= length
        why = "Time ran out." if trusted else "The heuristic is not declared admissible."
        return MazeResult(
            maze=self.maze,
            status="optimal" if is_optimal else "bounded",
            length=length,
            lower_bound=min(self.lower_bound, length),
            path=path,
            order=list(dict.fromkeys(cell for cell in path if cell in coins)),
            note="" if is_optimal else f"{why} {_proved(self.lower_bound)}",
            **fields,
        )


def _proved(lower_bound: int | None) -> str:
    return f"The maze needs at least {lower_bound} steps."
