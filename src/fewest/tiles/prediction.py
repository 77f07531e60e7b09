"""How large an iteration of IDA* will be, before it is searched.

Both ways count the nodes that are expanded under a bound, as if no solution ended the iteration early.
"""

import functools
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from fewest.compiler.jit import Array, kernel, variant
from fewest.core.errors import InputError, whole_number
from fewest.runtime import jobs
from fewest.runtime.jobs import Job
from fewest.search import prediction
from fewest.tiles.board import Board, BoardLike, ShapeLike, as_board
from fewest.tiles.heuristics import catalogue
from fewest.tiles.heuristics.base import FAILED, Code, Heuristic, evaluator_for, fail, first_estimate, values_of
from fewest.tiles.ida.automaton import START
from fewest.tiles.ida.breadth_first import all_distances
from fewest.tiles.ida.pruning import MoveRules, check_reductions, move_rules, moves_to_try
from fewest.tiles.puzzle import find_blank
from fewest.tiles.sets import random_boards

EXACT_CELLS = 9
MAX_BOUND = 1000


def predict_average(
    heuristic: catalogue.HeuristicLike,
    bounds: Iterable[int],
    *,
    shape: ShapeLike = (4, 4),
    goal: BoardLike = "last",
    reductions: str | Iterable[str] = "all",
    samples: int = 50_000,
    seed: int | None = 1,
    progress: bool = True,
) -> dict[int, float]:
    """For each bound, the nodes averaged over all start boards, by Korf, Reid and Edelkamp's formula (2001).

    A consistent heuristic lets a node at depth g be expanded just if h <= bound - g. So count the nodes of the whole
    tree by depth and by the blank's cell, and weigh each by the share of boards with that blank and so low an h.

    The tree is that of `solve` under the same `reductions`, but for symmetry, which is left out. The default has the
    pruning automaton, and so is far smaller than the paper's tree. That one prunes only the move back: for it, give
    `reductions="none"`.

    Up to 9 cells the shares are exact, and so is the result. Past that they come from `samples` random boards, which
    miss the rare low values, so the result is too low for large bounds. One board may be far from the average.

    Args:
        heuristic: A consistent built-in heuristic.
        bounds: The bounds on f, one for each iteration to predict.
        shape: Rows and columns, or one side of a square.
        goal: 'last', 'first' or 'snail', after where the blank ends up; or any board.
        reductions: As in `solve`.
        samples: How many random boards to measure.
        seed: Fixes the random choices.
        progress: Whether long work shows its progress.

    Returns:
        For each bound, the mean of the nodes expanded in a whole iteration.

    Examples:
        >>> round(tiles.predict_average("manhattan", [31], shape=3, goal="first", reductions="none")[31])  # the paper's
        160357
        >>> round(tiles.predict_average("manhattan", [31], shape=3, goal="first")[31])
        57448
    """
    chosen, puzzle, wanted = catalogue.require_tuned(heuristic), Board.solved(shape, goal=goal).puzzle, _checked(bounds)
    chosen.check_fit(puzzle)
    if not chosen.consistent:
        raise InputError(f"The formula needs a consistent heuristic, and {chosen.name} is not. Use tiles.predict.")
    boards = (
        all_distances(shape, goal=goal, progress=progress)
        if puzzle.size <= EXACT_CELLS
        else random_boards(whole_number("The number of samples", samples, 1), seed=seed, shape=shape, goal=goal)
    )
    tiles, deepest = np.array([board.tiles for board in boards], np.uint8), max(wanted, default=0)

    def work(job: Job) -> dict[int, float]:
        with job.stage("Estimating boards"):
            values = np.minimum(values_of(tiles, puzzle, chosen, job), deepest + 1)
        counts = np.zeros((puzzle.size, deepest + 2))
        np.add.at(counts, (tiles.argmin(axis=1), values), 1)
        share_within = counts.cumsum(axis=1) / np.maximum(counts.sum(axis=1, keepdims=True), 1)  # [blank, h]
        tree = _whole_tree(move_rules(puzzle, check_reductions(reductions), job), deepest)
        return {b: float(sum(tree[g] @ share_within[:, b - g] for g in range(b + 1))) for b in wanted}

    return jobs.run(work, threads=1, progress=progress)


def _whole_tree(rules: MoveRules, deepest: int) -> Array:
    """[depth, blank] the nodes of a search without a heuristic, averaged over the blank's first cell."""
    layer = np.zeros((len(rules.legal), len(rules.allowed)))  # [blank, state]
    layer[:, START], tree = 1 / len(rules.legal), []
    for _ in range(deepest + 1):
        tree.append(layer.sum(axis=1))
        following = np.zeros_like(layer)
        for move in range(4):
            cells, states = np.flatnonzero(rules.legal >> move & 1), np.flatnonzero(rules.allowed >> move & 1)
            after = np.ix_(rules.neighbour[cells, move], rules.follow[states, move])
            np.add.at(following, after, layer[np.ix_(cells, states)])
        layer = following
    return np.array(tree)


def predict(
    board: BoardLike,
    heuristic: catalogue.HeuristicLike,
    bounds: Iterable[int],
    *,
    reductions: str | Iterable[str] = "all",
    samples: int = 300,
    seed: int | None = 1,
    progress: bool = True,
) -> dict[int, float]:
    """For each bound, one board's nodes, by stratified sampling (Chen, 1992).

    It walks down the tree a layer at a time. Of the nodes with one h it follows at most `samples`, drawn at random,
    and lets them stand for the rest. The estimate has no bias, and is exact where no node had to be dropped.

    The nodes are those of the method 'depth-first'; or of 'ida-star', under a heuristic that only that one can use.

    Args:
        board: A Board, or what makes one: rows of tiles, or text.
        heuristic: A name, a function, or any other heuristic.
        bounds: The bounds on f, one for each iteration to predict.
        reductions: As in `solve`.
        samples: The most nodes to follow of each h at each depth.
        seed: Fixes the random choices.
        progress: Whether long work shows its progress.

    Returns:
        For each bound, the nodes expanded in a whole iteration.
    """
    checked, chosen, wanted = as_board(board), catalogue.tuned(heuristic), _checked(bounds)
    if not chosen:
        return prediction.predict(checked, heuristic, wanted, samples=samples, seed=seed, progress=progress)  # type: ignore[return-value]
    chosen.check_fit(checked.puzzle)
    if not checked.is_solvable:
        raise InputError("The board is unsolvable, so no search of it would begin.")
    most, rng = whole_number("The number of samples", samples, 1), np.random.default_rng(seed)

    def work(job: Job) -> dict[int, float]:
        rules = move_rules(checked.puzzle, check_reductions(reductions), job)
        with job.stage("Sampling"):
            return {
                bound: prediction.sample(_Layers(checked, chosen, rules, bound, job), most, rng) for bound in wanted
            }

    return jobs.run(work, threads=1, progress=progress)


def _checked(bounds: Iterable[int]) -> list[int]:
    if not isinstance(bounds, Iterable):
        raise InputError(f"The bounds are a list or range of numbers, not {bounds!r}.")
    wanted = [whole_number("A bound", bound) for bound in bounds]
    if max(wanted, default=0) > MAX_BOUND:
        raise InputError(f"No bound may pass {MAX_BOUND}.")
    return wanted


class Layer(NamedTuple):
    """A row for each node."""

    boards: Array
    memos: Array
    states: Array  # of the pruning automaton
    estimates: Array
    parents: Array  # their rows


class _Layers:
    """The tree of the method 'depth-first', for `prediction.sample`."""

    def __init__(self, board: Board, heuristic: Heuristic, rules: MoveRules, bound: int, job: Job) -> None:
        self._puzzle, self._heuristic, self._rules, self._job = board.puzzle, heuristic, rules, job
        self._evaluator, self._most_h = evaluator_for(heuristic, board.puzzle, job), bound
        tiles = np.array([board.tiles], np.uint8)
        estimate, memo = first_estimate(heuristic, self._evaluator, board.puzzle, tiles[0])
        self._layer = Layer(tiles, memo[None].copy(), np.array([START]), np.array([estimate]), np.array([0]))
        self.keep(self._layer.estimates <= bound)

    def __len__(self) -> int:
        return len(self._layer.boards)

    def descend(self) -> tuple[Array, Array]:
        self._job.check()
        room = Layer(*(np.empty((4 * len(column), *column.shape[1:]), column.dtype) for column in self._layer))
        count = _kernel(self._evaluator.code)(self._evaluator.tables, self._rules, self._layer, room)
        estimates = room.estimates[:count]
        if estimates.max(initial=0) >= FAILED:
            fail(self._heuristic, self._puzzle, room.boards[estimates.argmax()])
        self._layer, self._most_h = room, self._most_h - 1
        self.keep(np.flatnonzero(estimates <= self._most_h))
        return self._layer.parents, self._layer.estimates

    def keep(self, rows: Array) -> None:
        self._layer = Layer(*(column[rows] for column in self._layer))


@functools.cache
def _kernel(code: Code) -> Callable[..., int]:
    step = code.step

    @kernel
    @variant(code.name)
    def make_children(tables: Any, rules: MoveRules, old: Layer, new: Layer) -> int:
        count = 0
        for parent in range(len(old.boards)):
            blank, state = find_blank(old.boards[parent]), old.states[parent]
            moves = moves_to_try(rules, old.boards[parent], blank, state)
            for move in range(4):
                if moves >> move & 1:
                    tiles, cell = new.boards[count], rules.neighbour[blank, move]
                    for other in range(tiles.size):
                        tiles[other] = old.boards[parent, other]
                    tiles[blank], tiles[cell] = tiles[cell], 0
                    h = step(tables, tiles, old.memos[parent], new.memos[count], tiles[blank], cell, blank)
                    new.states[count], new.estimates[count] = rules.follow[state, move], h
                    new.parents[count], count = parent, count + 1
        return count

    return make_children
