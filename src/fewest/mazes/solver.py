"""Solving mazes.

Between two coins, a best route takes a shortest path. So breadth-first search reduces the maze to a matrix of
distances, and `routes` finds the order. The methods of the general engine search the grid itself.
"""

import dataclasses
import functools
import itertools
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from fewest.core import batches, cluster
from fewest.core.errors import InputError, TooLargeError
from fewest.core.jit import COMPILER_IS_OFF
from fewest.core.jobs import Job, Watch
from fewest.core.machine import thread_count
from fewest.core.result import status_of
from fewest.core.text import counted
from fewest.mazes import heuristics
from fewest.mazes.breadth_first import UNREACHABLE, Grid, OutOfTime, compile_searches
from fewest.mazes.domain import MazeInstance
from fewest.mazes.maze import CellLike, Maze, MazeLike
from fewest.mazes.result import MazeResult, coins_along, why_unreachable
from fewest.mazes.symbols import COIN
from fewest.routes import solver as routes
from fewest.routes.matrix import MAX_POINTS, Matrix
from fewest.search import registry
from fewest.search.settings import Settings
from fewest.search.solving import solve_instance
from fewest.search.sources import parsed

TUNED = {
    "permutations": "Every order of the coins.",
    "held-karp": "The best route for each subset of the coins.",
    "integer-program": "An integer program with cuts, for many coins.",
}
MAX_COINS, MOST_COINS_ON_THE_GRID = MAX_POINTS - 2, 63
MATRIX_BYTES = 48  # for each pair of stops, in all the copies that a method makes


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
    **more: Any,
) -> MazeResult:
    """The fewest steps that collect every coin and then reach the end. The route may cross the end early.

    Args:
        maze: A Maze, its text, or a grid of 0 (open), 1 (wall) and 2 (coin).
        start: In place of the maze's own.
        end: In place of the maze's own: a cell, 'any' or 'start'.
        method: 'permutations', 'held-karp', 'integer-program', or 'auto' for the fastest. Or one of `search.methods()`,
            such as 'a-star', which also takes the further options of `search.solve`.
        heuristic: Selects a-star: 'none', 'manhattan', 'farthest-coin', 'spanning-tree', or a function f(here,
            coins_left, distances).
        threads: How many to use. By default, all cores.
        time_limit: Seconds. When they run out, the best route so far is `bounded`, with a proved lower bound.
        memory_limit: Bytes for the tables, or for a general method's nodes. Those get 1 GB by default, or half the free
            memory if less.
        progress: Whether long work shows its progress.
        **more: The further options of `search.solve`, for a general method.

    Returns:
        The status, the route and its length.
    """
    limits: dict[str, Any] = {"threads": threads, "time_limit": time_limit, "memory_limit": memory_limit}
    checked = Maze(maze, start=start, end=end)
    [(_, result)] = results([checked], "Solving", progress, method=method, heuristic=heuristic, **limits, **more)
    return result


def results(
    mazes: list[Maze], label: str, progress: bool, threads: int | None = None, client: Any = None, **options: Any
) -> batches.Numbered[MazeResult]:
    """Checks the options at once, and solves the mazes as their results are asked for."""
    solver = functools.partial(_in_job, maze_solver(**{"threads_per_board": threads} | options))
    threads, client = thread_count(threads), cluster.check_client(client)
    return batches.solve_each(
        solver,
        mazes,
        threads=threads,
        progress=progress,
        label=label,
        client=client,
        anytime=bool(options.get("anytime")),
    )


def method_for(
    maze: Maze, threads: Any = None, threads_per_board: Any = None, client: Any = None, **options: Any
) -> str:
    """Among the tuned methods, the choice is made for each maze, and stays 'auto'."""
    return "a-star" if _asks_for_more(Settings.checked(**options)) else "auto"


registry.SPECIALISTS.append(registry.Specialist(Maze, "mazes", TUNED, results, method_for))


def _asks_for_more(settings: Settings) -> bool:
    return bool(not settings.has_usual_heuristic or settings.options or settings.node_limit < math.inf)


def maze_solver(
    *, method: Any = "auto", threads_per_board: int | None = None, **options: Any
) -> Callable[[Maze, Job], MazeResult]:
    """Check the options, and return what solves a maze with them on a worker thread."""
    is_tuned = not callable(method) and registry.check_name(method, tuple(TUNED)) in TUNED
    settings = Settings.checked(method="auto" if is_tuned else method, **options)
    if isinstance(settings.heuristic, str) and not settings.has_usual_heuristic and not parsed(settings.heuristic):
        heuristics.heuristic(settings.heuristic)
    asks_for_more = _asks_for_more(settings)
    if is_tuned and asks_for_more:
        raise InputError(
            f"Only a-star and the other general methods take a heuristic, a weight or a node limit, not {method}."
        )
    by_route = is_tuned or (method == "auto" and not asks_for_more and settings.compiled and not COMPILER_IS_OFF)
    return functools.partial(_solve_one, method if by_route else None, settings, threads_per_board)


@contextmanager
def _in_job(solver: Callable[[Maze, Job], MazeResult], job: Job) -> Iterator[Callable[[Maze], MazeResult]]:
    yield lambda maze: solver(maze, job)


def _solve_one(route_method: str | None, settings: Settings, threads: int | None, maze: Maze, job: Job) -> MazeResult:
    if (coins := np.count_nonzero(maze.grid == COIN)) > MAX_COINS:
        raise TooLargeError(f"The maze has {coins:,} coins, and the limit is {MAX_COINS:,}.")
    compile_searches(job)
    solver = _Solver(maze, Watch(job.within(settings.memory_limit), settings.time_limit, thread_count(threads)))
    try:
        if not (result := solver.unreachable()):
            if not route_method:
                return solver.on_the_grid(settings)
            result = solver.by_route(route_method)
    except OutOfTime:
        bound, method = solver.lower_bound, route_method or ""
        result = MazeResult(maze=maze, status="timeout", lower_bound=bound, method=method, note=_proved(bound))
    return dataclasses.replace(result, seconds=solver.watch.seconds())


def shortest_steps(
    maze: MazeLike, start: "CellLike | None" = None, end: "CellLike | None" = None, **options: Any
) -> int:
    """The fewest steps that collect every coin and then reach the end.

    Args:
        maze: A Maze, its text, or a grid of 0 (open), 1 (wall) and 2 (coin).
        start: In place of the maze's own.
        end: In place of the maze's own: a cell, 'any' or 'start'.
        **options: Those of `solve`.

    Returns:
        The steps, or -1 if a coin or the end cannot be reached.
    """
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
        return MazeResult(maze=self.maze, status="unsolvable", unreachable=cell, note=why_unreachable(self.maze, cell))

    def by_route(self, method: str) -> MazeResult:
        routes.check_method(method, len(self.coins), self.watch.limit, "coins")
        at_once = self.grid.useful_threads(self.watch)
        size = MATRIX_BYTES * len(self.points) ** 2 + 2 * at_once * self.maze.grid.size
        self.watch.job.claim("matrix", size, "Finding the distances between these coins")
        matrix = Matrix(self.grid.matrix(self.points, self.watch, self.from_start))
        route = routes.shortest_route(matrix, 0, self.end, method, self.watch, "coins")
        self.lower_bound = max(self.lower_bound, math.ceil(route.lower_bound or 0))
        if route.order is None:
            raise OutOfTime
        stops = [self.points[point] for point in route.order + [0] * route.round_trip]
        unhurried = Watch.unlimited(self.watch.job)
        threads = self.grid.useful_threads(self.watch)
        legs = self.watch.job.map(lambda leg: self.grid.path(*leg, unhurried)[1:], itertools.pairwise(stops), threads)
        path = self.grid.cells(np.concatenate([stops[:1], *legs]))
        length = len(path) - 1
        return MazeResult(
            maze=self.maze,
            status=status_of(length, self.lower_bound),
            length=length,
            lower_bound=min(self.lower_bound, length),
            path=path,
            order=coins_along(self.maze, path),
            note="" if self.lower_bound >= length else f"{route.note.partition('.')[0]}. {_proved(self.lower_bound)}",
            method=route.method,
            expanded=route.expanded,
            generated=route.generated,
        )

    def on_the_grid(self, settings: Settings) -> MazeResult:
        if len(self.coins) > MOST_COINS_ON_THE_GRID:
            raise TooLargeError(
                f"{len(self.coins)} coins are too many for a search of the grid, which takes {MOST_COINS_ON_THE_GRID}. "
                "Use integer-program."
            )
        instance = MazeInstance(self.maze)
        instance.floor = self.lower_bound
        return solve_instance(instance, settings, self.watch.job)  # type: ignore[return-value]


def _proved(lower_bound: int | None) -> str:
    return f"The maze needs at least {counted(lower_bound or 0, 'step')}."
