"""The short exercises at the end of some studies."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

from fewest import tiles
from fewest.core.words import counted
from fewest.course import small_boards
from fewest.course.checking import Exercise, same_as, unless, whole
from fewest.course.guard import Fault

HARDEST = tiles.Board("8 6 7/2 5 4/3 0 1")


def _runs() -> Iterator[tuple[Any]]:
    import pandas as pd

    for seconds in ([1.0, 10.0], [1.0, 10.0, 2.0, 3.0]):
        yield (pd.DataFrame({"status": ["timeout" if s == 10 else "optimal" for s in seconds], "seconds": seconds}),)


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
    (first, second), centre = pair, tiles.Board.solved(9).after("UUUULLLL")
    turns_back = any(there + back in moves for there, back in ("UD", "DU", "LR", "RL") for moves in pair)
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
        f"The board after them needs {left} moves, and L - d is {far[HARDEST.tiles] - 10}.",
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
        lambda: itertools.product((200e-9, 1e-7), (50e6, 1e8), (2, 1)),
    ),
    "the last iteration": same_as(
        lambda result: result.iterations[-1].expanded / result.expanded,
        lambda: [(tiles.solve(HARDEST, heuristic="manhattan", reductions="none"),)],
    ),
    "the next iteration": same_as(lambda sizes: sizes[-1] ** 2 / sizes[-2], lambda: [([2, 10],), ([3, 20, 160],)]),
    "the least weight": same_as(
        lambda result: result.length / result.lower_bound,
        lambda: [(tiles.solve(tiles.named_set("korf-felner50")[0], weight=math.inf),)],
    ),
    "the best bounds": same_as(
        lambda near: (max(length - d for length, d in near), min(length + d for length, d in near)),
        lambda: [([(80, 9)],), ([(80, 9), (74, 1), (70, 7)],), ([(80, 7), (70, 5)],)],
    ),
    "a tight reference": _tight,
}
