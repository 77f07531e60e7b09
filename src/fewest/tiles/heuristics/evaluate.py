"""Any heuristic's values for boards."""

import functools
from collections.abc import Iterable

import numpy as np

from fewest.compiler.jit import Array
from fewest.runtime import jobs
from fewest.runtime.jobs import Job
from fewest.search.evaluating import Evaluation
from fewest.search.instance import instance_of
from fewest.tiles.board import BoardLike, as_board, as_boards
from fewest.tiles.heuristics import catalogue
from fewest.tiles.heuristics.base import Heuristic, value_of, values_of
from fewest.tiles.puzzle import Puzzle


def estimate(board: BoardLike, heuristic: catalogue.HeuristicLike) -> int:
    """The heuristic's value for one board.

    Args:
        board: A Board, or what makes one: rows of tiles, or text.
        heuristic: A name, a function, or any other heuristic.

    Returns:
        The estimate, in moves.

    Examples:
        >>> tiles.estimate("8 6 7/2 5 4/3 0 1", "manhattan")
        21
    """
    checked, chosen = as_board(board), catalogue.tuned(heuristic)
    if not chosen:
        return estimates([checked], heuristic)[0].item()  # type: ignore[no-any-return]
    _check_fit(chosen, checked.puzzle)
    return value_of(checked.tiles, checked.puzzle, chosen)


def estimates(boards: Iterable[BoardLike], heuristic: catalogue.HeuristicLike, *, progress: bool = True) -> Array:
    """The heuristic's value for each board.

    Args:
        boards: Boards, or what makes them.
        heuristic: A name, a function, or any other heuristic.
        progress: Whether long work shows its progress.

    Returns:
        An array of the estimates, in the boards' order.
    """
    chosen, checked = catalogue.tuned(heuristic), as_boards(boards)
    by_puzzle: dict[Puzzle, list[int]] = {}
    for index, board in enumerate(checked):
        by_puzzle.setdefault(board.puzzle, []).append(index)
    values = np.zeros(len(checked))

    def work(job: Job) -> None:
        for puzzle, indices in by_puzzle.items():
            tiles = np.array([checked[index].tiles for index in indices], np.uint8)
            if chosen:
                chosen.check_fit(puzzle)
                values[indices] = values_of(tiles, puzzle, chosen, job)
            else:
                instance = instance_of(checked[indices[0]])
                values[indices] = Evaluation(instance, instance.recipe(heuristic).make(job, False)).values(tiles, job)

    jobs.run(work, threads=1, progress=progress)
    return values if (values % 1).any() else values.astype(np.int64)


@functools.lru_cache(maxsize=64)
def _check_fit(heuristic: Heuristic, puzzle: Puzzle) -> None:
    heuristic.check_fit(puzzle)
