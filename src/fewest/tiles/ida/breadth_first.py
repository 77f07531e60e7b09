"""Breadth-first search over a whole puzzle: the exact distance of every board, for up to 12 cells.

A board's *index* is its blank's cell, then the rank of the other tiles' order, halved. Ranks 2k and 2k + 1
differ by a swap of the last two tiles, so exactly one of them is solvable. The table of distances serves as
the queue too: each layer is found by scanning for the one before.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fewest.compiler.intrinsics import i64, lowest_bit, popcount, scratch
from fewest.compiler.jit import Array, frozen, helper, kernel
from fewest.core.errors import InputError, TooLargeError, seconds_allowed
from fewest.runtime import jobs
from fewest.runtime.jobs import Budget, Job
from fewest.runtime.machine import require_memory, thread_count
from fewest.tiles.board import Board, BoardLike, ShapeLike, trusted_board
from fewest.tiles.puzzle import OFF_BOARD, Puzzle

MAX_CELLS = 12
UNSEEN = 255
SLICE = 1 << 18


@helper
def _index(tiles: Array, size: int) -> int:
    rank, blank, unused = 0, 0, (1 << size) - 2
    for cell in range(size):
        bit = 1 << i64(tiles[cell])
        if bit == 1:
            blank = cell
        else:  # A tile's digit is the number of smaller ones still to come.
            rank = rank * popcount(unused) + popcount(unused & bit - 1)
            unused ^= bit
    for factor in range(2, size):
        blank *= factor
    return (blank + rank) >> 1


@helper
def _board(index: int, odd_order: Array, tiles: Array) -> int:
    """Fill in the solvable board of this index, and return its blank's cell."""
    size, digits = odd_order.size, scratch(MAX_CELLS, np.int64)
    rest, inversions = 2 * index, 0
    for left in range(1, size):
        rest, digits[left] = rest // left, rest % left
        inversions += digits[left]
    blank, unused, left = rest, (1 << size) - 2, size - 1
    digits[2] = (inversions ^ odd_order[blank]) & 1
    tiles[blank] = 0
    for cell in range(size):
        if cell != blank:
            candidates = unused
            for _ in range(digits[left]):
                candidates &= candidates - 1
            tiles[cell] = lowest_bit(candidates)
            unused, left = unused ^ candidates & -candidates, left - 1
    return blank


@kernel
def _grow_layer(distance: Array, neighbour: Array, odd_order: Array, depth: int, start: int, end: int) -> int:
    """Expand the boards at `depth` in one stretch of the table. Threads may race, but write the same value."""
    tiles, expanded = scratch(MAX_CELLS, np.uint8), 0
    for index in range(start, end):
        if distance[index] == depth:
            expanded += 1
            blank = _board(index, odd_order, tiles)
            for cell in neighbour[blank]:
                if cell != OFF_BOARD:
                    tiles[blank], tiles[cell] = tiles[cell], 0
                    child = _index(tiles, odd_order.size)
                    if distance[child] == UNSEEN:
                        distance[child] = depth + 1
                    tiles[cell], tiles[blank] = tiles[blank], 0
    return expanded


@kernel
def _index_of(tiles: Array) -> int:
    return _index(tiles, tiles.size)


@kernel
def _fill_boards(indices: Array, odd_order: Array, boards: Array) -> None:
    for row in range(indices.size):
        _board(indices[row], odd_order, boards[row])


@dataclass(frozen=True, repr=False, eq=False)
class Distances:
    """The fewest moves for every solvable board of one puzzle."""

    puzzle: Puzzle
    values: Array  # in the order of `boards()`
    counts: list[int]  # the boards at each distance

    def __len__(self) -> int:
        return self.values.size

    def __getitem__(self, board: BoardLike) -> int:
        checked = board if isinstance(board, Board) else Board(board, goal=self.puzzle.goal, shape=self.puzzle.shape)
        if checked.puzzle != self.puzzle or not checked.is_solvable:
            raise InputError(f"{checked!r} cannot reach this table's goal.")
        return int(self.values[_index_of(np.array(checked.tiles, np.uint8))])

    def boards(self, distance: int | None = None) -> Iterator[Board]:
        """Every solvable board, or those at one distance."""
        for start in range(0, len(self), SLICE):
            part = self.values[start : start + SLICE]
            indices = start + (np.arange(part.size) if distance is None else np.flatnonzero(part == distance))
            yield from (trusted_board(self.puzzle, tuple(row)) for row in self.rows(indices).tolist())

    def rows(self, indices: Array) -> Array:
        """The tiles of the boards at these places in `values`."""
        tiles = np.empty((len(indices), self.puzzle.size), np.uint8)
        _fill_boards(np.asarray(indices, np.int64) % len(self), _odd_order(self.puzzle), tiles)
        return tiles

    def __iter__(self) -> Iterator[Board]:
        return self.boards()

    def __repr__(self) -> str:
        rows, columns = self.puzzle.shape
        return f"<Distances of {len(self):,} {rows}x{columns} boards, at most {len(self.counts) - 1} moves>"


def all_distances(
    shape: ShapeLike = (3, 3),
    *,
    goal: BoardLike = "last",
    threads: int | None = None,
    time_limit: float | None = None,
    progress: bool = True,
) -> Distances:
    """Find the distance of every board of a small puzzle, by searching from its goal.

    Args:
        shape: Rows and columns, with up to 12 cells in all.
        goal: 'last', 'first' or 'snail', after where the blank ends up; or any board.
        threads: How many to use. By default, all cores.
        time_limit: Seconds. Half a table is no answer, so running out of time raises TimeoutError.
        progress: Whether long work shows its progress.

    Returns:
        A mapping from each solvable board to its distance.
    """
    puzzle, limit = Board.solved(shape, goal=goal).puzzle, seconds_allowed(time_limit)
    count = math.factorial(puzzle.size) // 2
    if puzzle.size > MAX_CELLS:
        raise TooLargeError(f"A {puzzle.rows}x{puzzle.columns} puzzle has {count:.3g} boards. The limit is 12 cells.")
    require_memory(count, "This table", "Choose a smaller puzzle.")

    def search(job: Job) -> Distances:
        distance, odd_order, counts = np.full(count, UNSEEN, np.uint8), _odd_order(puzzle), list[int]()
        distance[_index_of(np.array(puzzle.goal, np.uint8))] = 0
        _grow_layer(distance, puzzle.neighbours, odd_order, 0, 0, 0)  # Compile before the clock starts.
        budget = Budget(job, limit, job.threads)

        def grow(start: int) -> int:
            if budget.expired():
                raise TimeoutError(f"The time limit came at distance {len(counts)}.")
            return _grow_layer(distance, puzzle.neighbours, odd_order, len(counts), start, min(start + SLICE, count))

        with job.stage("Breadth-first search", total=count) as stage:
            while stage.done < count:
                counts.append(sum(job.map(grow, range(0, count, SLICE))))
                stage.done += counts[-1]
        return Distances(puzzle, frozen(distance), counts)

    return jobs.run(search, threads=thread_count(threads), progress=progress)


def _odd_order(puzzle: Puzzle) -> Array:
    """For each cell of the blank, whether the tiles of a solvable board are in an odd order."""
    ascending = list(range(1, puzzle.size))
    boards = ([*ascending[:cell], 0, *ascending[cell:]] for cell in range(puzzle.size))
    return frozen(np.array([not puzzle.can_solve(tiles) for tiles in boards], np.int64))
