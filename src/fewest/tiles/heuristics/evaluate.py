"""A heuristic's values outside a search."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from fewest.core import jobs
from fewest.core.errors import InputError
from fewest.core.jit import Array, kernel, variant
from fewest.core.jobs import Job
from fewest.core.machine import cache_dir
from fewest.core.recent import Recent
from fewest.tiles.board import BoardLike, as_board, as_boards
from fewest.tiles.heuristics import catalogue
from fewest.tiles.heuristics.base import FAILED, Code, Evaluator, Heuristic
from fewest.tiles.puzzle import Puzzle

CHUNK = 2048
_evaluators = Recent[Evaluator](most_bytes=700 << 20)


def estimate(board: BoardLike, heuristic: catalogue.HeuristicLike) -> int:
    """The heuristic's value for one board."""
    return int(estimates([as_board(board)], heuristic)[0])


def estimates(boards: Iterable[BoardLike], heuristic: catalogue.HeuristicLike, *, progress: bool = True) -> Array:
    """The heuristic's value for each board."""
    chosen, checked = catalogue.heuristic(heuristic), as_boards(boards)
    by_puzzle: dict[Puzzle, list[int]] = {}
    for index, board in enumerate(checked):
        by_puzzle.setdefault(board.puzzle, []).append(index)
    values = np.zeros(len(checked), np.int64)

    def work(job: Job) -> None:
        for puzzle, indices in by_puzzle.items():
            chosen.check_fit(puzzle)
            tiles = np.array([checked[index].tiles for index in indices], np.uint8)
            values[indices] = values_of(tiles, puzzle, chosen, job)

    jobs.run(work, threads=1, progress=progress)
    return values


def evaluator_for(heuristic: Heuristic, puzzle: Puzzle, job: Job) -> Evaluator:
    key = (heuristic, puzzle, cache_dir())
    return _evaluators.get(key, lambda: heuristic.prepare(puzzle, job), lambda ready: ready.tables, job)


def forget_evaluators() -> None:
    """Let go of the tables in memory."""
    _evaluators.clear()


def values_of(tiles: Array, puzzle: Puzzle, heuristic: Heuristic, job: Job) -> Array:
    """For boards given as the rows of a uint8 array."""
    evaluator = evaluator_for(heuristic, puzzle, job)
    values, memo = np.zeros(len(tiles), np.int64), np.zeros(evaluator.code.memo_size, np.int64)
    for start in range(0, len(tiles), CHUNK):
        job.check()
        _kernel(evaluator.code)(evaluator.tables, tiles[start : start + CHUNK], memo, values[start : start + CHUNK])
    if values.max(initial=0) >= FAILED:
        fail(heuristic, puzzle, tiles[values.argmax()])
    return values


def first_estimate(heuristic: Heuristic, evaluator: Evaluator, puzzle: Puzzle, tiles: Array) -> tuple[int, Array]:
    """The value and the memo with which a search begins."""
    values, memo = np.zeros(1, np.int64), np.zeros(evaluator.code.memo_size, np.int64)
    _kernel(evaluator.code)(evaluator.tables, tiles.reshape(1, -1), memo, values)
    if values[0] >= FAILED:
        fail(heuristic, puzzle, tiles)
    return int(values[0]), memo


def fail(heuristic: Heuristic, puzzle: Puzzle, tiles: Array) -> None:
    """Raise the error behind a FAILED estimate."""
    heuristic.raise_failure(puzzle, tiles)
    raise InputError(f"The heuristic {heuristic.name} failed during the search, but not when called again.")


@functools.cache
def _kernel(code: Code) -> Callable[..., None]:
    start = code.start

    @kernel
    @variant(code.name)
    def evaluate(tables: Any, boards: Array, memo: Array, values: Array) -> None:
        for index in range(len(boards)):
            values[index] = start(tables, boards[index], memo)

    return evaluate
