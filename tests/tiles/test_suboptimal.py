import itertools
import math

import pytest

import naive
from fewest import InputError, tiles


def solves(result):
    return naive.replay(result.board.tiles, result.board.shape[1], result.moves) == result.board.goal.tiles


@pytest.mark.parametrize("shape", list(itertools.product([2, 3, 4, 7, 10], repeat=2)), ids=str)
def test_infinite_weight_solves_any_board_without_search(shape):
    [scrambled] = tiles.random_boards(1, seed=9, shape=shape)
    for goal in ("last", "first", "snail", scrambled):
        for result in tiles.solve_all(tiles.random_boards(4, seed=1, shape=shape, goal=goal), weight=math.inf):
            assert solves(result)
            assert (result.expanded, result.length >= result.lower_bound) == (0, True)


def test_by_hand_solves_every_board_of_a_small_puzzle():
    assert all(map(solves, tiles.solve_all(tiles.all_distances((3, 2), goal="snail"), weight=math.inf)))


@pytest.mark.usefixtures("split_early")
@pytest.mark.parametrize("method", ["batched", "depth-first", "a-star"])
@pytest.mark.parametrize("weight", [1.05, 1.3, 2, 4])
def test_a_weighted_solution_keeps_its_promise(method, weight):
    table = tiles.all_distances((3, 3))
    boards = tiles.random_boards(15, seed=1, shape=3)
    for result in tiles.solve_all(boards, heuristic="manhattan", method=method, weight=weight):
        assert solves(result)
        assert result.lower_bound <= table[result.board] <= result.length <= weight * result.lower_bound
        assert (result.status == "optimal") == (result.length == result.lower_bound)


def test_a_board_too_big_to_prove():
    [board] = tiles.random_boards(1, seed=1, shape=6)
    result = tiles.solve(board, weight=2)
    assert (result.status, solves(result), result.length <= 2 * result.lower_bound) == ("bounded", True, True)
    assert "--weight" in tiles.solve(board, time_limit=0.01).note
    assert tiles.solve(board, weight=1.01, time_limit=0.05).status == "bounded"


def test_a_weight_needs_an_admissible_heuristic():
    with pytest.raises(InputError, match="admissible"):
        tiles.solve("1 2/0 3", heuristic=lambda tiles, goal, width: 0, weight=2)
