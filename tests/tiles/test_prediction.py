import collections
import functools

import pytest

import naive
from fewest import InputError, tiles


def exact_total(shape, bound):
    """Every start board's nodes within the bound, with parent pruning, counted layer by layer."""
    goal = tiles.Board.solved(shape).tiles
    estimate = functools.cache(lambda order: naive.manhattan(order, goal, shape[1]))
    starts = naive.distances(goal, shape[1])
    layer, total = collections.Counter((order, None) for order in starts if estimate(order) <= bound), 0
    for depth in range(1, bound + 2):
        total, following = total + layer.total(), collections.Counter()
        for (order, parent), count in layer.items():
            for _, child in naive.successors(order, shape[1]):
                if child != parent and depth + estimate(child) <= bound:
                    following[child, order] += count
        layer = following
    return total / len(starts)


@pytest.mark.parametrize(("shape", "bound"), [((3, 3), 13), ((2, 4), 18)])
def test_the_formula_equals_the_exact_average(shape, bound):
    predicted = tiles.predict_average("manhattan", [bound], shape=shape, reductions="none")
    assert predicted[bound] == pytest.approx(exact_total(shape, bound), rel=1e-9)


def test_the_formula_refuses_an_inconsistent_heuristic():
    with pytest.raises(InputError, match="consistent"):
        tiles.predict_average("pdb-4-4", [20], shape=3)


def test_sampling_is_exact_when_nothing_is_dropped_and_near_otherwise():
    board = tiles.random_boards(2, seed=1)[1]
    steps = tiles.solve(board, heuristic="manhattan", method="depth-first").iterations[:-1]
    assert tiles.predict(board, "manhattan", [steps[1].bound], samples=10**6) == {steps[1].bound: steps[1].expanded}
    bound, expanded, _ = steps[-1]
    assert tiles.predict(board, "manhattan", [bound])[bound] == pytest.approx(expanded, rel=0.25)
