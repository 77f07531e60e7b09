"""Breadth-first search on the grid.

The grid is one flat array of bytes with a wall all round it, so a step adds a constant to the index and never
needs a bounds test. A search marks its own copy: each cell that it reaches gets the move that led there. With
the two newest layers of the queue, that is all the memory it takes, however many coins there are.
"""

from typing import Any

import numpy as np

from fewest.compiler.intrinsics import i64, u64
from fewest.compiler.jit import Array, frozen, simple_kernel
from fewest.compiler.patience import call_soonest
from fewest.core.cells import Cell
from fewest.mazes.maze import CellLike, Maze, MazeLike
from fewest.mazes.symbols import WALL
from fewest.routes.matrix import check_size
from fewest.runtime import jobs
from fewest.runtime.jobs import Budget, Job
from fewest.runtime.machine import thread_count

# A cell's byte. When a search reaches a cell, it adds REACHED, and 8 times the move that led there.
FREE, WANTED, BLOCKED, REACHED = 0, 1, 2, 4
UNREACHABLE = -1
SLICE = 1 << 20
FEW_CELLS = 2500  # Python searches so many in a few hundredths of a second.
SPREAD = np.dtype((np.record, [(name, np.int64) for name in ("depth", "count", "found")]))


@simple_kernel
def _spread(marks: Array, width: int, layers: Array, found: Array, depths: Array, states: Array, most: int) -> int:
    """Expand whole layers, until about `most` cells are done or every wanted cell is in `found`.

    `found` gets rows of (cell, depth). `depths` gets every cell's, unless it is empty. Returns the cells done.
    """
    state, done = states[0], 0
    while state.count and done < most and (state.found < len(found) or depths.size):
        layer, following, count = layers[state.depth & 1], layers[~state.depth & 1], 0
        for index in range(state.count):
            cell = i64(layer[index])
            for move, step in enumerate((1, width, -1, -width)):
                there = u64(cell + step)
                mark = marks[there]
                if mark == WANTED:
                    found[state.found, 0], found[state.found, 1] = there, state.depth + 1
                    state.found += 1
                is_new = mark < BLOCKED  # Write always and step on if new: walls would defeat a branch's prediction.
                marks[there] = mark | is_new * (REACHED + 8 * move)
                following[u64(count)] = there
                count += is_new
        for index in range(state.count if depths.size else 0):
            depths[layer[index]] = state.depth
        done += state.count
        state.depth, state.count = state.depth + 1, count
    return done


@simple_kernel
def _trace_back(marks: Array, width: int, path: Array) -> None:
    """Fill in the path that ends on path[-1]."""
    for index in range(path.size - 1, 0, -1):
        path[index - 1] = path[index] - (1, width, -1, -width)[marks[path[index]] >> 3]


class OutOfTime(Exception):
    """The time limit came before the distances were known."""


class Grid:
    """A maze's walls, ready for many searches. A cell is an index here."""

    def __init__(self, maze: Maze) -> None:
        self.width = maze.shape[1] + 2
        self.marks = frozen(
            np.pad((maze.grid == WALL).view(np.uint8) * np.uint8(BLOCKED), 1, constant_values=BLOCKED).ravel()
        )

    def index(self, cell: Cell) -> int:
        return (cell[0] + 1) * self.width + cell[1] + 1

    def cells(self, indices: Array) -> list[Cell]:
        rows, columns = np.divmod(indices, self.width)
        return list(zip((rows - 1).tolist(), (columns - 1).tolist(), strict=True))

    def unlimited(self, job: Job) -> Budget:
        """For searches that are not timed."""
        budget = Budget.unlimited(job)
        budget.is_small = self.marks.size <= FEW_CELLS
        return budget

    def useful_threads(self, budget: Budget) -> int:
        return budget.threads if self.marks.size > 20_000 else 1  # A smaller search is over before a thread wakes.

    def distances(self, source: int, targets: list[int], budget: Budget) -> list[int]:
        """The search stops once it has reached them all."""
        _, found = self._search(source, targets, np.zeros(0, np.int32), budget)
        return [found.get(target, UNREACHABLE) for target in targets]

    def field(self, source: int, budget: Budget) -> Array:
        """Every cell's distance."""
        depths = np.full(self.marks.size, UNREACHABLE, np.int32)
        self._search(source, [], depths, budget)
        return depths

    def path(self, source: int, target: int, budget: Budget) -> Array:
        marks, found = self._search(source, [target], np.zeros(0, np.int32), budget)
        path = np.full(found[target] + 1, target, np.int64)
        call_soonest(_trace_back, budget, marks, self.width, path)
        return path

    def matrix(self, points: list[int], budget: Budget, first_row: list[int] | None = None) -> Array:
        """The distances between all the points: a search from each, to those after it."""
        matrix = np.zeros((len(points), len(points)), np.int64)
        with budget.job.stage("Measuring distances", total=len(points)) as stage:

            def fill(row: int) -> None:
                known = first_row[1:] if first_row and not row else None
                matrix[row, row + 1 :] = known or self.distances(points[row], points[row + 1 :], budget)
                stage.done += 1

            budget.job.share(range(len(points) - 1), fill, self.useful_threads(budget))
        return matrix + matrix.T

    def _search(self, source: int, targets: list[int], depths: Array, budget: Budget) -> tuple[Array, dict[int, int]]:
        marks, wanted = self.marks.copy(), [cell for cell in set(targets) if cell != source and not self.marks[cell]]
        marks[wanted], marks[source] = WANTED, BLOCKED
        layers = np.empty((2, marks.size), np.uint32)  # Only the little that is written takes memory.
        layers[0, 0] = source
        found, states = np.zeros((len(wanted), 2), np.int64), np.array([(0, 1, 0)], SPREAD)
        while done := call_soonest(_spread, budget, marks, self.width, layers, found, depths, states, SLICE):
            budget.nodes += done
            if budget.expired():
                raise OutOfTime
        return marks, dict(found[: states[0]["found"]].tolist()) | {source: 0}


def compile_searches(job: Job) -> None:
    grid = Grid(Maze([[0]]))
    with job.stage("Compiling the search"):
        grid.path(grid.index((0, 0)), grid.index((0, 0)), Budget.unlimited(job))


def distances_from(maze: MazeLike, cell: "CellLike | None" = None) -> Array:
    """Find the steps from one cell to every cell.

    Args:
        maze: A Maze, its text, or a grid of 0 (open), 1 (wall) and 2 (coin).
        cell: (row, column). By default, the start.

    Returns:
        An array of the maze's shape, with -1 for walls and what they shut off.
    """
    checked = Maze(maze, start=cell)

    def work(job: Job) -> Any:
        grid = Grid(checked)
        return grid.field(grid.index(checked.start), grid.unlimited(job)).reshape(-1, grid.width)[1:-1, 1:-1]

    return np.asarray(jobs.run(work, threads=1, progress=False))


def coin_distances(maze: MazeLike, *, threads: int | None = None, progress: bool = True) -> Array:
    """Find the steps between the start, each of `maze.coins`, and the end if that is a cell.

    Args:
        maze: A Maze, its text, or a grid of 0 (open), 1 (wall) and 2 (coin).
        threads: How many to use. By default, all cores.
        progress: Whether long work shows its progress.

    Returns:
        A square array in that order, with -1 where there is no way.
    """
    checked = Maze(maze)
    cells = [checked.start, *checked.coins, *([checked.end] if isinstance(checked.end, tuple) else [])]
    check_size(len(cells))

    def work(job: Job) -> Array:
        grid = Grid(checked)
        return grid.matrix([grid.index(cell) for cell in cells], Budget.unlimited(job))

    return jobs.run(work, threads=thread_count(threads), progress=progress)
