import re

import numba
import numpy as np
import pytest

import naive
from fewest import InputError, tiles

BOARD = tiles.Board("7 2 4/5 0 6/8 3 1")  # 20 moves
WEIGHT = 1


def steps(cell, home, width):
    return abs(cell // width - home // width) + abs(cell % width - home % width)


def manhattan(board, goal, width):
    home = np.argsort(goal)
    return WEIGHT * sum([steps(cell, home[tile], width) for cell, tile in enumerate(board) if tile])


def interpreted(board, goal, width):
    return naive.manhattan(board.tolist(), goal.tolist(), width)


@pytest.mark.parametrize("method", ["depth-first", "a-star"])
@pytest.mark.parametrize("function", [manhattan, interpreted])
def test_a_function_searches_like_the_name(function, method, caplog):
    own = tiles.solve(BOARD, heuristic=tiles.heuristic(function, admissible=True, name=method), method=method)
    named = tiles.solve(BOARD, heuristic="manhattan", method=method)
    assert (own.status, own.moves, own.iterations) == ("optimal", named.moves, named.iterations)
    assert ("plain Python" in caplog.text) == (function is interpreted)


def test_undeclared_is_never_optimal():
    for heuristic in (manhattan, tiles.maximum("misplaced", manhattan)):
        result = tiles.solve(BOARD, heuristic=heuristic)
        assert (result.status, result.length, result.lower_bound) == ("bounded", 20, BOARD.manhattan)


@pytest.mark.parametrize(
    "function", [lambda *_: 7, lambda t, g, w: -3.5, numba.njit(lambda t, g, w: 3 * (t != g).sum())]
)
def test_a_wild_function_still_gives_a_real_solution(function):
    assert BOARD.after(tiles.solve(BOARD, heuristic=function).moves).is_solved


def test_a_changed_global_is_seen(monkeypatch):
    heuristic = tiles.heuristic(manhattan)
    before = tiles.estimate(BOARD, heuristic)
    monkeypatch.setitem(manhattan.__globals__, "WEIGHT", 3)
    assert tiles.estimate(BOARD, heuristic) == 3 * before


def test_a_function_cannot_change_the_search():
    def vandal(board, goal, width):
        count = (board != goal).sum() - 1
        board[:] = 99
        return count

    assert tiles.solve(BOARD, heuristic=vandal).length == 20


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda board, goal, width: board[10**9] if board[0] == 0 else 0, "IndexError"),
        (lambda board, goal, width: {1: 0, 7: 1}[int(board[0])], "KeyError"),
        (lambda board, goal, width: np.nan if board[0] == 0 else 0.0, "not a number"),
        (lambda board, goal, width: None, "not a number"),
        (lambda: 0, "three arguments"),
        (lambda p: p.start, "first parameter `problem`"),
        (tiles.heuristic(lambda board, goal, width: 1, admissible=True), "not admissible"),
    ],
)
def test_a_faulty_function_gets_a_clear_error(function, cause):
    with pytest.raises(InputError, match=cause):
        tiles.solve(BOARD, heuristic=function)


def sometimes_nothing(board, goal, width):
    return 0 if board[0] else None


def dividing(board, goal, width):
    return 0 // int(board[0])


@pytest.mark.parametrize("method", ["depth-first", "a-star"])
@pytest.mark.parametrize(("function", "cause"), [(sometimes_nothing, "None"), (dividing, "ZeroDivisionError")])
def test_a_fault_on_one_branch_gives_one_error_with_the_board(function, cause, method, capfd):
    with pytest.raises(InputError, match=cause) as error:
        tiles.solve(BOARD, heuristic=function, method=method)
    assert re.search(r"0,? \d,? \d", str(error.value))
    assert "Traceback" not in capfd.readouterr().err
