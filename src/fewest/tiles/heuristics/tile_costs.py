"""Heuristics that charge each tile for where it is, as if the other tiles were not there."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from fewest.compiler.jit import Array, frozen, helper
from fewest.runtime.jobs import Job
from fewest.tiles.heuristics.base import Code, Evaluator, Heuristic, InPython
from fewest.tiles.puzzle import Puzzle


@helper
def start(cost: Array, tiles: Array, memo: Array) -> int:
    total = 0
    for cell in range(tiles.size):
        total += cost[tiles[cell], cell]
    memo[0] = total
    return total


@helper
def step(cost: Array, tiles: Array, old: Array, new: Array, tile: int, source: int, target: int) -> int:
    total: int = old[0] - cost[tile, source] + cost[tile, target]
    new[0] = total
    return total


CODE = Code("tile-costs", 1, start, step)


class TileCosts(Heuristic):
    @abstractmethod
    def cost(self, distance: int) -> int:
        """The charge for a tile this far from its goal cell."""

    def steps_without_tiles(self, puzzle: Puzzle) -> bool:
        return True

    def table(self, puzzle: Puzzle) -> Array:
        cells = range(puzzle.size)
        cost = np.array([[self.cost(puzzle.distance(cell, home)) for cell in cells] for home in puzzle.home], np.int8)
        cost[0] = 0  # The blank is no tile: charging it would count a move twice.
        return frozen(cost)

    def prepare(self, puzzle: Puzzle, job: Job) -> Evaluator:
        return Evaluator(CODE, self.table(puzzle))

    def in_python(self, puzzle: Puzzle) -> InPython:
        cost, memo = self.table(puzzle).astype(np.int64), np.zeros(1, np.int64)
        return lambda tiles: int(start(cost, tiles, memo))


@dataclass(frozen=True, repr=False)
class Zero(TileCosts):
    """No estimate at all: A* becomes breadth-first search, and IDA* plain iterative deepening."""

    name = "none"

    def tiles_counted(self, puzzle: Puzzle) -> set[int]:
        return set()

    def cost(self, distance: int) -> int:
        return 0


@dataclass(frozen=True, repr=False)
class Misplaced(TileCosts):
    """Each tile that is not at home needs a move."""

    name = "misplaced"

    def cost(self, distance: int) -> int:
        return min(distance, 1)


@dataclass(frozen=True, repr=False)
class Manhattan(TileCosts):
    """Each tile needs a move for each row and column between it and its home."""

    name = "manhattan"

    def cost(self, distance: int) -> int:
        return distance
