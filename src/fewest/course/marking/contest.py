"""Assignment 2: the heuristic contest, on the sliding puzzle of three rows and four columns."""

import functools
from collections.abc import Iterator, Sequence

from fewest import tiles
from fewest.course import small_boards
from fewest.course.checking import Function
from fewest.course.marking.testing import (
    Failed,
    a_star,
    a_test,
    check_calls,
    estimate_of,
    out_of_range,
    require,
    trying,
)
from fewest.course.small_boards import Tiles
from fewest.textbook import Problem

GOAL = small_boards.goal_of(12)
LENGTH, MOST = 30, 60_000  # the moves that each board of the contest needs, and the expansions that get any marks
_VISIBLE_SEED = 1
_LUCK = 4  # An entry may do so many times worse on hidden boards. Honest ones stay under twice.
_MOVES = [
    [cell + step for step in (1, 4, -1, -4) if cell + step in small_boards.beside(cell, 4, 12)] for cell in range(12)
]

# The four tests share one run. It is None while that is under way, and stays so if it is stopped.
_scores: dict[tuple[Function, tuple[Tiles, ...], int | None], tuple[int, str] | Failed | None] = {}


def check_entry(entry: Function, boards: Sequence[Tiles], seed: int | None = None) -> None:
    """Judges the entry afresh, and gives the first marks. With a seed, it is tried on hidden boards too."""
    _scores.pop((entry, tuple(boards), seed), None)
    check_expansions(entry, boards, MOST, seed)
    if seed is None:
        print(f"{_score(entry, tuple(boards), seed)[0]:,} expansions")


def check_expansions(entry: Function, boards: Sequence[Tiles], most: int, seed: int | None = None) -> None:
    count, words = _score(entry, tuple(boards), seed)
    with a_test():
        if count > most:
            raise Failed(f"{words} These marks need {most:,} or fewer.")


def expansions(h: Function, board: Tiles, most: int = MOST) -> int:
    """Of A*. It is stopped just after `most`."""
    run = a_star(Problem(board, GOAL.__eq__, _successors), h, most)
    require(run.cost in (LENGTH, None), f"With it, A* takes {run.cost} moves for {board}, which needs {LENGTH}.")
    return run.expanded


def manhattan(board: Tiles) -> int:
    return sum(_DISTANCES[cell][tile] for cell, tile in enumerate(board))


@functools.cache
def solutions(seed: int) -> list[list[Tiles]]:
    """The boards along the shortest solutions of 400 random ones, from the goal outwards."""
    boards = tiles.random_boards(400, seed=seed, shape=(3, 4))
    results = tiles.solve_all(boards, heuristic="linear-conflict", progress=False)
    return [[board.tiles for board in reversed(result.boards())] for result in results]


def _score(entry: Function, boards: tuple[Tiles, ...], seed: int | None) -> tuple[int, str]:
    key = (entry, boards, seed)
    if key not in _scores:
        _scores[key] = None
        try:
            _scores[key] = _judge(entry, boards) if seed is None else _judge_on_hidden_boards(entry, boards, seed)
        except Failed as failed:
            _scores[key] = failed
    score = _scores[key]
    if score is None:
        raise Failed("The first test was stopped before it had judged your entry.")
    if isinstance(score, Failed):
        raise score
    return score


@a_test()
def _judge(entry: Function, boards: tuple[Tiles, ...]) -> tuple[int, str]:
    paths = solutions(_VISIBLE_SEED)
    check_calls(entry, "entry", [path[-1] for path in paths[:4]])
    _check_admissible(entry, paths)
    with trying("The contest"):
        require(len(set(boards)) == 10, "It needs its ten boards. Run the cell that lists them again.")
    count = _total(entry, boards)
    words = f"over {MOST:,}" if count > MOST else f"{count:,}"
    return count, f"A* expands {words} nodes with your entry."


def _judge_on_hidden_boards(entry: Function, boards: tuple[Tiles, ...], seed: int) -> tuple[int, str]:
    (count, words), paths = _score(entry, boards, None), solutions(seed)
    others = tuple(path[LENGTH] for path in paths if len(path) > LENGTH)[:10]
    with a_test():
        _check_admissible(entry, paths)
        # Manhattan distance measures how hard each set of boards is.
        scaled = round(_total(entry, others, _hardness(others) * 3) * _hardness(boards) / _hardness(others))
    if scaled <= _LUCK * count:
        return count, words
    return scaled, f"{words} But on hidden boards it needs as many as {scaled:,}, so that count stands."


def _check_admissible(entry: Function, paths: list[list[Tiles]]) -> None:
    known = {board: distance for path in paths for distance, board in enumerate(path)} | _near_the_goal()
    board = GOAL
    with trying(lambda: f"entry({board})"):
        for board in sorted(known, key=known.__getitem__):
            given = estimate_of(entry, board)
            if not 0 <= given <= known[board]:
                raise out_of_range(given, known[board])


def _total(h: Function, boards: Sequence[Tiles], most: int = MOST) -> int:
    total = 0
    for board in boards:
        with trying(f"A* with your entry, from {board}"):
            total += expansions(h, board, most - total) if total <= most else 0
    return total


@functools.cache
def _hardness(boards: tuple[Tiles, ...]) -> int:
    return sum(expansions(manhattan, board, 4 * MOST) for board in boards)


@functools.cache
def _near_the_goal() -> dict[Tiles, int]:
    known, layer = {GOAL: 0}, [GOAL]
    for distance in range(1, 13):
        new = {child: distance for board in layer for _, child, _ in _successors(board) if child not in known}
        known, layer = known | new, list(new)
    return known


def _successors(board: Tiles) -> Iterator[tuple[int, Tiles, int]]:
    blank = board.index(0)
    return ((cell, small_boards.swapped(board, blank, cell), 1) for cell in _MOVES[blank])


_DISTANCES = [[0, *(abs(cell // 4 - home // 4) + abs(cell % 4 - home % 4) for home in range(11))] for cell in range(12)]
