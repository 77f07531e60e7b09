"""Some solution to any solvable board, at once, as people find one: finish an edge, and never touch it again."""

from collections.abc import Callable, Collection

import numpy as np

from fewest.tiles.board import Board
from fewest.tiles.moves import OPPOSITE
from fewest.tiles.puzzle import MOVES, OFF_BOARD

Places = tuple[int, ...]  # the blank's cell, then the cells of the tiles being followed


def solve_by_hand(board: Board) -> str:
    hand, puzzle = _Hand(board), board.puzzle
    grid = np.arange(puzzle.size).reshape(puzzle.shape)
    while grid.size > 4:
        # Turn the board so that its top row is a short edge, far from the blank's home.
        turns = [turn for turn in (grid, grid[::-1], grid.T, grid.T[::-1]) if len(turn) > 2]
        grid = max(turns, key=lambda turn: (len(turn), int(np.argwhere(turn == puzzle.home[0])[0, 0])))
        for cell in grid[0, :-2].tolist():
            hand.bring(puzzle.goal[cell], [cell])
            hand.free.remove(cell)
        hand.finish_row(grid[0, -2:].tolist(), grid[:3, -2:].ravel().tolist())
        grid = grid[1:]
    hand.arrange([cell for cell in hand.free if puzzle.goal[cell]], hand.free)
    return "".join(hand.moves)


class _Hand:
    def __init__(self, board: Board) -> None:
        self.tiles, self.puzzle, self.moves = list(board.tiles), board.puzzle, list[str]()
        self.free = set(range(board.puzzle.size))
        self.beside = [
            {cell: move for move, cell in zip(MOVES, cells, strict=True) if cell != OFF_BOARD}
            for cells in board.puzzle.neighbours.tolist()
        ]

    def bring(self, tile: int, targets: Collection[int]) -> None:
        """Walk a tile to one of these cells. For each step, the blank comes round in front of it."""

        def away(cell: int) -> int:
            return min(self.puzzle.distance(cell, target) for target in targets)

        while (here := self.tiles.index(tile)) not in targets:
            self.move_blank([c for c in self.beside[here] if away(c) < away(here)], self.free - {here})
            self.slide(here)

    def finish_row(self, homes: list[int], corner: list[int]) -> None:
        """A row's last two tiles go in together: gather them and the blank in the 3x2 corner, and search there."""
        first, last = (self.puzzle.goal[home] for home in homes)
        if [self.tiles[home] for home in homes] != [first, last]:
            self.bring(first, homes[1:])
            self.free.remove(homes[1])
            self.bring(last, corner)
            self.move_blank(corner, self.free - {self.tiles.index(last)})
            self.arrange(homes, corner)
        self.free -= set(homes)

    def move_blank(self, targets: Collection[int], within: Collection[int]) -> None:
        self._search((self.tiles.index(0),), lambda places: places[0] in targets, within)

    def arrange(self, homes: list[int], within: Collection[int]) -> None:
        followed = [0, *(self.puzzle.goal[home] for home in homes)]
        self._search(tuple(map(self.tiles.index, followed)), lambda places: list(places[1:]) == homes, within)

    def slide(self, cell: int) -> None:
        blank = self.tiles.index(0)
        self.tiles[blank], self.tiles[cell], move = self.tiles[cell], 0, self.beside[blank][cell]
        if self.moves and self.moves[-1] == move.translate(OPPOSITE):
            self.moves.pop()
        else:
            self.moves.append(move)

    def _search(self, start: Places, is_done: Callable[[Places], bool], within: Collection[int]) -> None:
        """Breadth-first, and then make the moves."""
        paths, queue = {start: list[int]()}, [start]
        for places in queue:
            if is_done(places):
                for cell in paths[places]:
                    self.slide(cell)
                return
            for cell in self.beside[places[0]]:
                after = (cell, *(places[0] if place == cell else place for place in places[1:]))
                if cell in within and after not in paths:
                    paths[after] = [*paths[places], cell]
                    queue.append(after)
        raise AssertionError("A solvable board always leaves a way.")
