"""Solutions that need not be the shortest, for boards too big to prove.

A solution of length L is within a factor W of the optimum as soon as L <= W x a proved lower bound. So this package
only looks for short solutions, by any means, while IDA* raises the bound.
"""

import time

from fewest.core.jobs import Watch
from fewest.tiles.board import Board
from fewest.tiles.heuristics.base import Heuristic
from fewest.tiles.rough.beam import beam_search
from fewest.tiles.rough.by_hand import solve_by_hand
from fewest.tiles.search.layers import Tree

FIRST_WIDTH, GROWTH = 32, 3
MOST_HISTORY = 50_000_000  # A beam remembers 4 bytes for each board of each layer.


class Improver:
    """Ever shorter solutions, from ever wider beams."""

    def __init__(self, board: Board, heuristic: Heuristic) -> None:
        self._board, self._heuristic, self._width = board, heuristic, FIRST_WIDTH
        self.moves, self.seconds = solve_by_hand(board), 0.0
        self._tree: Tree | None = None

    @property
    def can_go_on(self) -> bool:
        return self._width * max(len(self.moves), 100) <= MOST_HISTORY

    def improve(self, watch: Watch) -> None:
        if self._tree is None:
            with watch.paused():
                self._tree = Tree(self._board, self._heuristic, frozenset(), watch.job)
                beam_search(self._tree, 1, 0, watch)
        began = time.perf_counter()
        self.moves = min(self.moves, beam_search(self._tree, self._width, len(self.moves) - 1, watch), key=len)
        self._width *= GROWTH
        self.seconds += time.perf_counter() - began
