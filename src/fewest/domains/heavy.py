"""Heavy tiles: the sliding puzzle, where a move costs the number on its tile (Thayer and Ruml, 2011)."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np

from fewest.compiler.intrinsics import i64, u64
from fewest.compiler.jit import Array
from fewest.runtime.jobs import Job
from fewest.search.protocol import Heuristic
from fewest.tiles.board import BoardLike, as_board
from fewest.tiles.domain import Slides, SlidingPuzzle, TileCosts


class HeavySlides(Slides):
    solutions_differ_by = 1

    def cost(self, state: Array, move: int) -> int:
        return i64(state[u64(move >> 3)])


def weighted_manhattan(heavy: "HeavyTiles", backward: bool, job: Job) -> Heuristic:
    """Each tile's distance from its home, times what its moves cost."""
    puzzle = heavy.puzzle_towards(backward)
    cells = range(puzzle.size)
    costs = [[tile * puzzle.distance(cell, puzzle.home[tile]) for cell in cells] for tile in cells]
    return TileCosts(np.array(costs), heavy.domain)


class HeavyTiles(SlidingPuzzle):
    heuristics: ClassVar[dict[str, Callable[..., Heuristic]]] = {"manhattan": weighted_manhattan}
    default_heuristic, default_method = "manhattan", "ida-star"

    def __init__(self, board: BoardLike) -> None:
        super().__init__(as_board(board))

    def slides(self) -> Slides:
        return HeavySlides(self.board.shape)
