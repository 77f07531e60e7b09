"""Heuristics."""

import itertools
import random
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from fewest import domains
from fewest.compiler.jit import Array
from fewest.core.picture import Picture
from fewest.core.words import counted
from fewest.course import drawing, small_boards
from fewest.course.checking import Exercise, FailsOn, Function, Program, Shown, brief, same_as, unless
from fewest.course.small_boards import Tiles, goal_of
from fewest.heuristics import checking as heuristic_checks
from fewest.runtime import jobs
from fewest.search import instance_of
from fewest.tiles import Board

SNAIL = (1, 2, 3, 8, 0, 4, 7, 6, 5)
BLANK_COUNTED = "The blank is counted as a tile. Then each move is counted twice: for the tile, and for the blank."
PAIRS_COUNTED = "Every pair in the wrong order is counted. One tile that steps aside can end several such conflicts."


def _boards() -> Iterator[tuple[Array, Array, int]]:
    for board, width, _ in small_boards.solvable()[::3]:
        yield np.array(board), np.array(goal_of(len(board))), width
    for board, width, _ in small_boards.solvable()[-20:]:
        yield from ((np.array(board), np.array(goal), width) for goal in (range(9), SNAIL))
    yield np.array(SNAIL), np.array(SNAIL), 3
    chance = np.random.RandomState(1)
    for (width, size), _ in itertools.product(((2, 8), (4, 8), (4, 16), (5, 25)), range(10)):
        yield chance.permutation(size), chance.permutation(size), width
    for width in (4, 5):  # Every tile is in its home row, which makes the most conflicts.
        goal = np.array(goal_of(width**2))
        yield from ((np.hstack([*map(chance.permutation, goal.reshape(-1, width))]), goal, width) for _ in range(10))


def _homes() -> Iterator[tuple[list[int]]]:
    """A line need not hold all its own tiles."""
    for size in range(5):
        yield from ((list(homes),) for homes in itertools.permutations(range(5), size))
    yield from ((list(homes),) for homes in itertools.permutations(range(6)))


def _stacks() -> Iterator[tuple[tuple[int, ...]]]:
    yield from ((stack,) for size in (2, 3, 1, 4, 5, 6) for stack in itertools.permutations(range(size)))
    yield from ((tuple(random.Random(seed).sample(range(12), 12)),) for seed in range(10))


def _draw(board: Array, goal: Array, width: int) -> Picture:
    return drawing.in_a_row(
        [(drawing.board(board.tolist(), width), "board"), (drawing.board(goal.tolist(), width), "goal")]
    )


def _manhattan(board: Array, goal: Array, width: int) -> int:
    return _apart(board, goal, width, first=1)


def _apart(board: Array, goal: Array, width: int, first: int) -> int:
    here, home = (np.array(divmod(np.argsort(cells), width))[:, first:] for cells in (board, goal))
    return int(abs(here - home).sum())


def _must_leave(homes: Sequence[int]) -> int:
    sizes = range(len(homes) + 1)
    return len(homes) - max(
        size for size in sizes for kept in itertools.combinations(homes, size) if list(kept) == sorted(kept)
    )


def _wrong_pairs(homes: Sequence[int]) -> int:
    return sum(a > b for a, b in itertools.combinations(homes, 2))


def _linear_conflict(
    board: Array, goal: Array, width: int, count: Function = _must_leave, axes: int = 2, moves: int = 2
) -> int:
    grids, total = [cells.reshape(-1, width) for cells in (board, goal)], _manhattan(board, goal, width)
    for lines in [grids, [grid.T for grid in grids]][:axes]:
        for line, wanted in zip(*(grid.tolist() for grid in lines), strict=True):
            total += moves * count([wanted.index(tile) for tile in line if tile and tile in wanted])
    return total


def _gaps(stack: Sequence[int], plate: bool = True) -> int:
    return sum(abs(a - b) > 1 for a, b in itertools.pairwise([*stack, *([len(stack)] if plate else [])]))


def _draw_stack(stack: Sequence[int]) -> Picture | None:
    if len(stack) < 2:
        return None
    return (pancakes := domains.pancake(stack)).picture([pancakes.start])


def _judge_admissible(function: Function, case: tuple[Tiles, int, int]) -> str | None:
    board, width, far = case
    value = function(np.array(board), np.array(goal_of(len(board))), width)
    if not isinstance(value, int | float | np.number | np.bool_):
        return f"It gives {brief(value)}, which is not a number."
    if value < 0:
        return f"It gives {brief(value)}. An admissible estimate is never negative."
    if far == 0:
        return unless(value == 0, f"It gives {brief(value)}, but that board is the goal.")
    return unless(value <= far, f"It gives {brief(value)}, but the board needs only {counted(far, 'move')}.")


def _show(case: tuple[Tiles, int, int]) -> Shown:
    return f"the board {case[0]}", drawing.board(*case[:2])


def _on_every_board(function: Function) -> str | None:
    """The cases are only a sample."""
    instance = instance_of(Board.solved(3))
    check = jobs.run(lambda job: heuristic_checks.check(instance, function, job), threads=1, progress=True)
    if check.overestimate:
        board = check.overestimate.board.tiles
        raise FailsOn((board, 3, small_boards.distances(3, 3)[board]))
    return unless(not check.consistent, "It is consistent: no move changes it by more than 1.")


def _wrong_lines(board: Array, goal: Array, width: int, first: int = 1) -> int:
    here, home = (np.array(divmod(np.argsort(cells), width))[:, first:] for cells in (board, goal))
    return int((here != home).sum())


CHECKS: dict[str, Exercise] = {
    "manhattan": same_as(
        _manhattan,
        _boards,
        [
            (BLANK_COUNTED, lambda board, goal, width: _apart(board, goal, width, first=0)),
            (
                "It subtracts the cells' numbers. Take rows and columns apart.",
                lambda board, goal, width: _manhattan(board, goal, 99),
            ),
            (
                "It assumes the usual goal. Look up each tile's home in `goal`.",
                lambda board, goal, width: _manhattan(board, np.array(goal_of(len(goal))), width),
            ),
        ],
        _draw,
    ),
    "stepping aside": same_as(
        _must_leave,
        _homes,
        [
            (PAIRS_COUNTED, _wrong_pairs),
            (
                "Only neighbours are compared. The tiles that stay need not be side by side.",
                lambda homes: sum(a > b for a, b in itertools.pairwise(homes)),
            ),
        ],
    ),
    "linear conflict": same_as(
        lambda board, goal, width: _linear_conflict(board, goal, width),
        _boards,
        [
            (
                PAIRS_COUNTED,
                partial(_linear_conflict, count=_wrong_pairs),
            ),
            (
                "Only rows are looked at. Columns have conflicts too.",
                partial(_linear_conflict, axes=1),
            ),
            (
                "A tile that steps aside must also step back: two moves.",
                partial(_linear_conflict, moves=1),
            ),
        ],
        _draw,
    ),
    "gap": same_as(
        lambda stack: _gaps(stack),
        _stacks,
        [
            (
                "The plate is left out. It counts as one more pancake, the largest.",
                lambda stack: _gaps(stack, plate=False),
            )
        ],
        _draw_stack,
    ),
    "rows and columns": same_as(
        lambda board, goal, width: _wrong_lines(board, goal, width),
        _boards,
        [
            (BLANK_COUNTED, partial(_wrong_lines, first=0)),
            (
                "A tile that is wrong both ways counts once. In NumPy, True + True is True, so put int() round each.",
                lambda board, goal, width: int(((board != goal) & (board != 0)).sum()),
            ),
            ("That is Manhattan distance. Here a wrong row counts 1, however far off it is.", _manhattan),
        ],
        _draw,
    ),
    "admissible but inconsistent": Program(
        lambda: [case for case in small_boards.solvable() if len(case[0]) == 9],
        _judge_admissible,
        _show,
        then=_on_every_board,
    ),
}
