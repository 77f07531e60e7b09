"""The methods that are tuned for mazes.

Between two coins, a best route takes a shortest path. So breadth-first search reduces the maze to a matrix of
distances, and `routes` finds the order.
"""

import copy
import dataclasses
import itertools
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from fewest.compiler.jit import COMPILER_IS_OFF
from fewest.compiler.patience import if_ready
from fewest.core.errors import InputError, TooLargeError
from fewest.core.result import status_of
from fewest.core.words import counted
from fewest.mazes.breadth_first import FEW_CELLS, UNREACHABLE, Grid, OutOfTime, compile_searches
from fewest.mazes.maze import Maze
from fewest.mazes.result import MazeResult, coins_along, why_unreachable
from fewest.mazes.symbols import COIN
from fewest.routes import solver as routes
from fewest.routes.matrix import MAX_POINTS, Matrix
from fewest.runtime.jobs import Budget, Job
from fewest.search.method import TunedMethod
from fewest.search.planning import Request
from fewest.search.sources import is_auto

MAX_COINS = MAX_POINTS - 2
MATRIX_BYTES = 48  # for each pair of stops, in all the copies that a method makes


def _asks_for_more(request: Request) -> bool:
    return bool(not is_auto(request.heuristic) or request.options or request.node_limit < math.inf)


def _check(instance: Any, request: Request) -> None:
    if _asks_for_more(request):
        raise InputError(
            "Only a-star and the other general methods take a heuristic, a weight or a node limit, "
            f"not {request.method}."
        )
    if (coins := np.count_nonzero(instance.maze.grid == COIN)) > MAX_COINS:
        raise TooLargeError(f"The maze has {coins:,} coins, and the limit is {MAX_COINS:,}.")


@contextmanager
def _solver(request: Request, count: int, job: Job) -> Iterator[Callable[[Any], MazeResult]]:
    yield lambda plan: _solve(plan.instance.maze, plan.method.name, request, job)


_SUMMARIES = {
    "permutations": "Every order of the coins.",
    "held-karp": "The best route for each subset of the coins.",
    "integer-program": "An integer program with cuts, for many coins.",
}
TUNED = tuple(TunedMethod(name, summary, _check, _solver) for name, summary in _SUMMARIES.items())
_FASTEST = TunedMethod("auto", "Which is fastest depends on the distances, so `routes` chooses.", _check, _solver)


def default_for(request: Request) -> TunedMethod | None:
    return None if _asks_for_more(request) or request.compiled is False or COMPILER_IS_OFF else _FASTEST


def _solve(maze: Maze, method: str, request: Request, job: Job) -> MazeResult:
    is_small = maze.grid.size <= FEW_CELLS and len(maze.coins) <= routes.FEW_STOPS
    is_small = is_small and request.compiled is None and routes.may_try_python(method, request.time_limit)
    if is_small:
        if_ready(lambda: compile_searches(job))
    else:
        compile_searches(job)
    solver = _Solver(maze, Budget(job.within(request.memory_limit), request.time_limit, request.threads_each))
    solver.budget.is_small = is_small
    try:
        result = solver.unreachable() or solver.by_route(method)
    except OutOfTime:
        bound = solver.lower_bound
        result = MazeResult(maze=maze, status="timeout", lower_bound=bound, method=method, note=_proved(bound))
    budget = solver.budget
    result = dataclasses.replace(result, seconds=budget.seconds(), cpu_seconds=budget.cpu_seconds())
    return dataclasses.replace(result, peak_bytes=solver.peak_bytes, compiled=not budget.ran_python)


class _Solver:
    def __init__(self, maze: Maze, budget: Budget) -> None:
        self.maze, self.budget, self.grid = maze, budget, Grid(maze)
        # A coin on the start or the end is collected there, and is no stop of its own.
        self.coins = [coin for coin in maze.coins if coin not in (maze.start, maze.last_cell)]
        self.cells = [maze.start, *self.coins, *([maze.last_cell] if maze.last_cell not in (None, maze.start) else [])]
        self.points = [self.grid.index(cell) for cell in self.cells]
        self.end = None if maze.last_cell is None else self.cells.index(maze.last_cell)
        self.lower_bound = len(self.cells) - 1
        self.from_start: list[int] = []
        self.peak_bytes = self.grid.marks.nbytes  # A breadth-first search marks a copy.

    def unreachable(self) -> MazeResult | None:
        self.from_start = self.grid.distances(self.points[0], self.points, self.budget)
        if UNREACHABLE not in self.from_start:
            self.lower_bound = max(self.lower_bound, *self.from_start)
            return None
        cell = self.cells[self.from_start.index(UNREACHABLE)]
        return MazeResult(maze=self.maze, status="unsolvable", unreachable=cell, note=why_unreachable(self.maze, cell))

    def by_route(self, method: str) -> MazeResult:
        routes.check_method(method, len(self.coins), self.budget.limit, "coins")
        at_once = self.grid.useful_threads(self.budget)
        size = MATRIX_BYTES * len(self.points) ** 2 + 2 * at_once * self.maze.grid.size
        self.budget.job.claim("matrix", size, "Finding the distances between these coins")
        matrix = Matrix(self.grid.matrix(self.points, self.budget, self.from_start), triangle=False)
        route = routes.shortest_route(matrix, 0, self.end, method, self.budget, "coins")
        self.peak_bytes = matrix.values.nbytes + max(self.peak_bytes, route.peak_bytes or 0)
        self.lower_bound = max(self.lower_bound, math.ceil(route.lower_bound or 0))
        if route.order is None:
            raise OutOfTime
        stops = [self.points[point] for point in route.order + ([0] if route.round_trip else [])]
        unhurried = copy.copy(self.budget)
        unhurried.limit = math.inf
        threads = self.grid.useful_threads(self.budget)
        legs = self.budget.job.map(lambda leg: self.grid.path(*leg, unhurried)[1:], itertools.pairwise(stops), threads)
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


def _proved(lower_bound: int | None) -> str:
    return f"The maze needs at least {counted(lower_bound or 0, 'step')}."
