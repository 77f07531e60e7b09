"""The short exercises at the end of some studies."""

import functools
import itertools
import math
import numbers
import random
from collections.abc import Iterator
from typing import Any

from fewest import tiles
from fewest.core.words import counted
from fewest.course import small_boards
from fewest.course.checking import Exercise, Function, Program, brief, same_as, unless, whole
from fewest.course.guard import Fault

HARDEST = tiles.Board("8 6 7/2 5 4/3 0 1")


def _runs() -> Iterator[tuple[Any]]:
    import pandas as pd

    for limit, seconds in ((10, [1.0, 10.0]), (10, [1.0, 10.0, 2.0, 3.0]), (60, [60.0, 0.5, 60.0]), (5, [0.25, 2.0])):
        statuses = ["timeout" if taken == limit else "optimal" for taken in seconds]
        yield (pd.DataFrame({"status": statuses, "seconds": seconds}),)


@functools.cache
def _deepened() -> list[tuple[Any]]:
    boards = ("1 3 2/4 6 5/7 8 0", "4 1 3/7 2 6/5 8 0", HARDEST)
    return [(tiles.solve(board, heuristic="manhattan", reductions="none"),) for board in boards]


@functools.cache
def _bounded() -> list[tuple[Any]]:
    return [(tiles.solve(board, weight=math.inf),) for board in tiles.named_set("korf-felner50")[:3]]


def _references() -> Iterator[tuple[list[tuple[int, int]]]]:
    """Near a board that needs 72 moves."""
    chance = random.Random(1)
    for count, _ in itertools.product(range(1, 5), range(8)):
        distances = [chance.randint(1, 12) for _ in range(count)]
        yield ([(72 + chance.randrange(-d, d + 1, 2), d) for d in distances],)


def _judge_guess(following: Function, sizes: list[int]) -> str | None:
    """Any factor of growth that has been seen will do, and so will rounding."""
    given, guesses = following(sizes), [sizes[-1] * after / before for before, after in itertools.pairwise(sizes)]
    is_fair = isinstance(given, numbers.Real) and min(guesses) - 1 < float(given) < max(guesses) + 1
    return unless(is_fair, f"It gives {brief(given)}. If they grow as before, the next is about {guesses[-1]:,.0f}.")


def _walking(answer: Any) -> str | None:
    board = small_boards.typed_by_student(answer, (4, 4))
    if not board.is_solvable:
        return "That board is unsolvable."
    walking, pattern = (tiles.estimate(board, name) for name in ("walking-distance", "pdb-6-6-3"))
    return unless(walking > pattern, f"Walking distance gives {walking}, and the pattern database {pattern}.")


def _own_mirror(index: Any) -> str | None:
    if not -6 <= whole(index) < 6:
        raise Fault("The six boards are numbered from 0 to 5.")
    board = tiles.named_set("six-boards")[whole(index)]
    mirror, goal = board.puzzle.mirror or (), board.puzzle.goal
    images = [goal[mirror[board.puzzle.home[board.tiles[cell]]]] for cell in mirror]
    return unless(tuple(images) != board.tiles, "That one is its own mirror image.")


def _two_ways(pair: Any) -> str | None:
    if not (isinstance(pair, list | tuple) and len(pair) == 2):
        raise Fault('Give two strings of moves, such as ("LURDLU", "ULDRUL").')
    centre = tiles.Board.solved(9).after("UUUULLLL")
    first, second = map(centre.read_moves, pair)
    turns_back = any(turn in moves for turn in ("UD", "DU", "LR", "RL") for moves in (first, second))
    return (
        unless(len(first) == len(second) > 6, "They must be equally long, and have more than 6 moves.")
        or unless(first[0] != second[0], "They begin with the same move.")
        or unless(not turns_back, "One of them undoes a move at once.")
        or unless(centre.after(first) == centre.after(second), "They lead to different boards.")
    )


def _tight(moves: Any) -> str | None:
    far, count = small_boards.distances(3, 3), len(HARDEST.read_moves(moves))
    left = far[HARDEST.after(moves).tiles]
    return unless(count == 10, f"That is {counted(count, 'move')}, not 10.") or unless(
        left == far[HARDEST.tiles] - 10,
        f"The board after them needs {counted(left, 'move')}, and L - d is {far[HARDEST.tiles] - 10}.",
    )


CHECKS: dict[str, Exercise] = {
    "a fair mean": same_as(
        lambda runs: float(runs["seconds"].mean()),
        _runs,
        [
            (
                "The time-outs are left out. Each took at least its limit.",
                lambda runs: float(runs.query("status != 'timeout'")["seconds"].mean()),
            )
        ],
    ),
    "walking distance wins": _walking,
    "its own mirror": _own_mirror,
    "two ways round": _two_ways,
    "reads in flight": same_as(
        lambda seconds_a_read, nodes_a_second, reads_a_node: seconds_a_read * nodes_a_second * reads_a_node,
        lambda: itertools.product((200e-9, 1e-7), (50e6, 1e8), (2, 1, 0.3)),
    ),
    "the last iteration": same_as(
        lambda result: result.iterations[-1].expanded / result.expanded,
        _deepened,
    ),
    "the next iteration": Program(
        lambda: ([2, 10], [3, 20], [3, 20, 160], [40, 410, 4000, 41_000, 405_000]),
        _judge_guess,
        lambda sizes: (f"sizes = {sizes}", None),
    ),
    "the least weight": same_as(
        lambda result: result.length / result.lower_bound,
        _bounded,
    ),
    "the best bounds": same_as(
        lambda near: (max(length - d for length, d in near), min(length + d for length, d in near)),
        _references,
    ),
    "a tight reference": _tight,
}
