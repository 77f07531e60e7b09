"""Ever shorter solutions, from ever wider beams.

When no wider beam fits the memory or the time, it solves the board backwards, and then stretches of the best solution
again. Any two boards on a solution are a puzzle of their own, and the guide serves any goal.
"""

import math
import random

from fewest.runtime.jobs import Budget, Job
from fewest.runtime.machine import memory_share
from fewest.runtime.recent import Recent
from fewest.tiles.board import Board, trusted_board
from fewest.tiles.moves import OPPOSITE
from fewest.tiles.puzzle import Puzzle
from fewest.tiles.suboptimal import beam, guide
from fewest.tiles.suboptimal.beam import Tables
from fewest.tiles.suboptimal.by_hand import solve_by_hand

FIRST_WIDTH, GROWTH = 200, 5
DEFAULT_MEMORY = 10**9
TABLE_BYTES_A_SECOND = 50 * 10**6
LEAST_STRETCH = 30  # moves

_tables = Recent[Tables](most_bytes=0, most_values=1)


class Improver:
    def __init__(self, board: Board, memory_limit: int | None, boards_at_once: int) -> None:
        self._board, self.memory_limit, self._boards_at_once = board, memory_limit, boards_at_once
        self._width, self._widest_runs, self._random = FIRST_WIDTH, 0, random.Random(0)
        self.moves, self.seconds, self.can_go_on = _without_detours(board, solve_by_hand(board)), 0.0, True
        self.expanded = self.generated = self.peak_bytes = 0

    def improve(self, budget: Budget) -> None:
        """One more beam."""
        (first, end), began, old = self._stretch(), budget.seconds(), self.moves
        start, goal = self._board.after(old[:first]), self._board.after(old[:end])
        if is_backwards := self._widest_runs % 2 == 1:
            start, goal = goal, start
        board = trusted_board(Puzzle(*start.shape, goal.tiles), start.tiles)

        memory = self.memory_limit or min(DEFAULT_MEMORY, memory_share(self._boards_at_once))
        has_table = 2 * guide.table_bytes(board.puzzle) <= memory
        if self._widest_runs:  # Another goal needs another table, and that is built on the clock.
            has_table &= guide.table_bytes(board.puzzle) < TABLE_BYTES_A_SECOND * budget.left() / 4
        room = (memory - has_table * guide.table_bytes(board.puzzle)) / beam.node_bytes(board.puzzle, end - first)
        if self._widest_runs:
            tables = _tables_for(board.puzzle, has_table)
        else:
            with budget.paused():
                tables = _tables.get(
                    (board.puzzle, has_table), lambda: _ready(board, has_table, budget.job), tuple, budget.job
                )
        width = self._next_width(max(room, 1), end - first, budget)
        self.peak_bytes = max(self.peak_bytes, int(width * beam.node_bytes(board.puzzle, end - first)))
        outcome = beam.search(tables, board.tiles, width, end - first - 2, budget)

        # If the beam got stuck, its best board is finished by hand.
        found = outcome.moves + ("" if outcome.is_solved else solve_by_hand(board.after(outcome.moves)))
        found = found[::-1].translate(OPPOSITE) if is_backwards else found
        self.moves = min(old, _without_detours(self._board, old[:first] + found + old[end:]), key=len)
        self.expanded, self.generated = self.expanded + outcome.expanded, self.generated + outcome.generated
        self.can_go_on = (
            not (outcome.is_exhaustive and end - first == len(old)) and len(self.moves) > self._board.manhattan
        )
        self._widest_runs += self._widest_runs > 0 or width != self._width
        self._width, self.seconds = GROWTH * width, self.seconds + budget.seconds() - began

    def _stretch(self) -> tuple[int, int]:
        length = len(self.moves)
        if self._widest_runs < 2 or length <= LEAST_STRETCH:
            return 0, length
        size = max(int(length * self._random.uniform(0.3, 0.7)), LEAST_STRETCH)
        first = min(max(self._random.randint(-size // 2, length - size // 2), 0), length - size)
        return first, first + size

    def _next_width(self, room: float, depth: int, budget: Budget) -> int:
        """As planned, unless this is the last beam that there is time for. That one takes all of it."""
        width: float = room if self._widest_runs else self._width
        if self.expanded and budget.limit < math.inf:
            affordable = max(budget.left(), 0) * self.expanded / self.seconds / depth
            width = affordable * 1.2 if affordable < 3 * width else width
        return max(int(min(width, room, budget.next_slice(1 << 62) / depth)), 1)


def _tables_for(puzzle: Puzzle, has_table: bool) -> Tables:
    _tables.clear()  # There may be room for only one.
    return beam.tables_for(puzzle, guide.model_for(puzzle, guide.shipped()), has_table)


def _ready(board: Board, has_table: bool, job: Job) -> Tables:
    """With the kernels compiled."""
    tables, near = _tables_for(board.puzzle, has_table), next(iter(board.goal.neighbours().values()))
    beam.search(tables, near.tiles, 1, 1, Budget(job, math.inf, 1))
    return tables


def _without_detours(board: Board, moves: str) -> str:
    """Cut out every stretch that comes back to a board."""
    tiles, blank, kept = bytearray(board.tiles), board.tiles.index(0), list[str]()
    steps, places = {"R": 1, "L": -1, "D": board.shape[1], "U": -board.shape[1]}, {bytes(tiles): 0}
    for move in moves:
        tiles[blank], tiles[blank + steps[move]] = tiles[blank + steps[move]], 0
        blank += steps[move]
        kept.append(move)
        del kept[places.setdefault(bytes(tiles), len(kept)) :]
        while len(places) > len(kept) + 1:
            places.popitem()
    return "".join(kept)
