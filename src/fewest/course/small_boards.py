"""The boards on which the lessons' functions are checked: tuples, row by row, with 0 for the blank."""

import functools
import random
from collections import deque
from typing import Any

from fewest import tiles

Tiles = tuple[int, ...]


def goal_of(size: int) -> Tiles:
    return (*range(1, size), 0)


def beside(cell: int, width: int, size: int) -> list[int]:
    return [
        other for other in range(size) if abs(other // width - cell // width) + abs(other % width - cell % width) == 1
    ]


def swapped(board: Tiles, one: int, other: int) -> Tiles:
    cells = list(board)
    cells[one], cells[other] = cells[other], cells[one]
    return tuple(cells)


def slides(board: Tiles, width: int) -> list[Tiles]:
    return [swapped(board, board.index(0), cell) for cell in _beside(board.index(0), width, len(board))]


_beside = functools.cache(beside)


@functools.cache
def distances(width: int, height: int) -> dict[Tiles, int]:
    """Of every solvable board, nearest first."""
    known, queue = {goal_of(width * height): 0}, deque([goal_of(width * height)])
    while queue:
        for after in slides(board := queue.popleft(), width):
            if after not in known:
                known[after] = known[board] + 1
                queue.append(after)
    return known


@functools.cache
def solvable() -> list[tuple[Tiles, int, int]]:
    """Boards with their width and distance: all of the small ones, and of 3x3 the nearest and a sample."""
    found = [
        (board, width, far)
        for width, height in ((2, 2), (3, 2), (2, 3))
        for board, far in distances(width, height).items()
    ]
    eight = [(board, 3, far) for board, far in distances(3, 3).items()]
    return found + eight[:300] + sorted(random.Random(1).sample(eight, 500), key=lambda case: case[2])


def typed_by_student(answer: Any, shape: tuple[int, int]) -> tiles.Board:
    return tiles.Board(answer, shape=shape, goal="last")
