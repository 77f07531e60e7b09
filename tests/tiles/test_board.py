import itertools
import pickle

import numpy as np
import pytest

import naive
from fewest import InputError, tiles
from fewest.tiles import Board


def test_the_named_goals():
    assert Board.solved("2x3").tiles == (1, 2, 3, 4, 5, 0)
    assert Board.solved((2, 3), goal="first").tiles == (0, 1, 2, 3, 4, 5)
    assert Board.solved(4, goal="snail").typed() == "1 2 3 4/12 13 14 5/11 0 15 6/10 9 8 7"
    assert Board.solved((4, 2), goal="snail").typed() == "1 2/0 3/7 4/6 5"


@pytest.mark.parametrize("shape", [(2, 2), (2, 3), (3, 2), (2, 4)])
@pytest.mark.parametrize("goal", ["last", "first", "snail"])
def test_solvable_means_reachable(shape, goal):
    puzzle = Board.solved(shape, goal=goal).puzzle
    solvable = {order for order in itertools.permutations(range(puzzle.size)) if puzzle.can_solve(order)}
    assert solvable == set(naive.distances(puzzle.goal, shape[1]))


@pytest.mark.parametrize(
    "values",
    [
        [[1, 2, 3], [4, 0, 5]],
        ((1, 2, 3), (4, None, 5)),
        np.array([[1.0, 2, 3], [4, 0, 5]]),
        [np.array([1, 2, 3]), np.array([4, 0, 5], np.uint8)],
        [["1", "2", "3"], ["4", "_", "5"]],
    ],
)
def test_python_values(values):
    assert Board(values) == Board([1, 2, 3, 4, 0, 5], shape=(2, 3)) == Board("1 2 3/4 0 5")


@pytest.mark.parametrize(
    ("values", "options", "cause"),
    [
        ([1, 2, 3, 4, 0, 5], {}, "shape="),
        ([[1, 2], [0]], {}, "different lengths"),
        ([1, 2, 2, 0], {}, "2 appears 2 times"),
        ([1, 2, 256, 0], {}, "256 is not a tile"),
        ([1, 2, -3, 0], {}, "-3 is not a tile"),
        ([1, 2, 3.5, 0], {}, "'3.5' is not a tile"),
        ([True, 2, 3, 0], {}, "'True' is not a tile"),
        (list(range(121)), {}, "not 11x11"),
        ([], {}, "not 0x0"),
        (None, {}, "NoneType"),
        (np.zeros((2, 2, 2)), {}, "not a tile"),
        ([1, 2, 3, 0], {"goal": "spiral"}, "Unknown goal"),
        ([1, 2, 3, 0], {"goal": "1 2 3/4 5 0"}, "the goal"),
        ([1, 2, 3, 0], {"goal": [1, 1, 3, 0]}, "the goal"),
        ([1, 2, 3, 0], {"shape": "big"}, "rows by columns"),
        ([[1, 2, 3], [4, 5, 0]], {"shape": (3, 2)}, "shape given"),
    ],
)
def test_bad_values_name_the_cause(values, options, cause):
    with pytest.raises(InputError, match=cause):
        Board(values, **options)


def test_a_board_survives_repr_str_and_pickle():
    board = Board("1 3 4/8 0 2/7 6 5", goal="2 1 3/4 5 6/0 7 8")
    assert eval(repr(board)) == pickle.loads(pickle.dumps(board)) == Board(str(board), goal=board.goal) == board
    assert board != Board(board.tiles)
    assert board.picture().svg().count("<rect") == 9


def test_the_three_notations():
    board = Board.solved(3)
    forms = {"blank": "LLUUR", "slidy": "R2D2L", "numbers": "8 7 4 1 2"}
    for notation, text in forms.items():
        assert board.write_moves("LLUUR", notation=notation) == text
        assert board.after(text, notation=notation).tiles == naive.replay(board.tiles, 3, "LLUUR")
    assert board.read_moves([8, 7], notation="numbers") == board.read_moves(["left", "LEFT"]) == "LL"


@pytest.mark.parametrize(
    ("moves", "notation", "cause"),
    [("LLL", "blank", "Move 3"), ("LQ", "blank", "'Q'"), ("8 1", "numbers", "Move 2"), ("8 7", "blank", "'numbers'")],
)
def test_bad_moves(moves, notation, cause):
    with pytest.raises(InputError, match=cause):
        Board.solved(3).after(moves, notation=notation)


def test_generators_are_seeded_and_extend():
    for generate in (tiles.random_boards, tiles.hard_boards):
        assert generate(20, seed=3)[:5] == generate(5, seed=3) != generate(5, seed=4)


def test_random_boards_are_uniform():
    counts = np.unique(
        [board.tiles for board in tiles.random_boards(2400, seed=1, shape=2)], axis=0, return_counts=True
    )[1]
    assert (len(counts), counts.min() > 150, counts.max() < 250) == (12, True, True)


@pytest.mark.parametrize(("level", "least", "most"), [("easy", 5, 24), ("moderate", 21, 45), ("hard", 41, 99)])
def test_levels(level, least, most):
    assert all(least <= b.manhattan <= most and b.is_solvable for b in tiles.random_boards(50, seed=1, level=level))
    for shape in ((2, 2), (2, 10), (3, 3), (10, 10)):
        boards = tiles.random_boards(2, seed=1, level=level, shape=shape, goal="snail")
        assert all(board.is_solvable and not board.is_solved for board in boards)


def test_the_hard_set():
    assert all(board.manhattan >= 46 and board.is_solvable for board in tiles.hard_boards(100, seed=1))


def test_named_sets():
    assert {name: len(set(tiles.named_set(name))) for name in tiles.SETS} == {
        "korf100": 100,
        "korf-felner50": 50,
        "six-boards": 6,
        "eighty-moves": 17,
    }
    assert all(board.is_solvable for name in tiles.SETS for board in tiles.named_set(name))
