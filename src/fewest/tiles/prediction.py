"""How large an iteration of IDA* will be, before it is searched.

Both ways count the nodes that are expanded under a bound, as if no solution ended the iteration early.
"""

from collections.abc import Iterable

import numpy as np

from fewest.core import jobs
from fewest.core.errors import InputError, whole_number
from fewest.core.jit import Array
from fewest.core.jobs import Job
from fewest.search import prediction
from fewest.tiles.board import Board, BoardLike, ShapeLike, as_board
from fewest.tiles.generators import random_boards
from fewest.tiles.heuristics import catalogue
from fewest.tiles.heuristics.base import values_of
from fewest.tiles.search.automaton import START
from fewest.tiles.search.breadth_first import all_distances
from fewest.tiles.search.layers import Tree
from fewest.tiles.search.pruning import MoveRules, check_reductions, move_rules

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
        tree = Tree(checked, chosen, check_reductions(reductions), job)
        with job.stage("Sampling"):
            return {bound: _sample(tree, bound, most, rng, job) for bound in wanted}

    return jobs.run(work, threads=1, progress=progress)


def _sample(tree: Tree, bound: int, most: int, rng: np.random.Generator, job: Job) -> float:
    layer, weights = tree.root, np.ones(int(tree.root.estimates[0] <= bound))
    total, depth = 0.0, 0
    while len(weights):
        job.check()
        total, depth, layer = total + weights.sum(), depth + 1, tree.children(layer)
        alive = np.flatnonzero(depth + layer.estimates <= bound)
        chosen, weights = prediction.thinned(layer.estimates[alive], weights[layer.origins[alive] // 4], most, rng)
        layer = layer.take(alive[chosen])
    return float(total)


def _checked(bounds: Iterable[int]) -> list[int]:
    if not isinstance(bounds, Iterable):
        raise InputError(f"The bounds are a list or range of numbers, not {bounds!r}.")
    wanted = [whole_number("A bound", bound) for bound in bounds]
    if max(wanted, default=0) > MAX_BOUND:
        raise InputError(f"No bound may pass {MAX_BOUND}.")
    return wanted
