import functools

import numba
import numpy as np
import pytest

import naive
from fewest import InputError, tiles
from fewest.tiles import Board
from fewest.tiles.heuristics.base import evaluator_for

TWINS = {
    "misplaced": naive.misplaced,
    "manhattan": naive.manhattan,
    "linear-conflict": naive.linear_conflict,
    "walking-distance": naive.walking_distance,
}
EIGHT_PUZZLE = [*TWINS, "pdb-4-4", "zpdb-4-4", "zpdb(1 2 3/5 8)", "max(pdb-4-4,walking-distance,linear-conflict)"]


@functools.cache
def every_board(goal):
    distances = naive.distances(Board.solved(3, goal=goal).tiles, 3)
    puzzle = Board.solved(3, goal=goal).puzzle
    return [tiles.board.trusted_board(puzzle, order) for order in distances], np.array(list(distances.values()))


@pytest.mark.parametrize("name", EIGHT_PUZZLE)
@pytest.mark.parametrize("goal", ["last", "snail"])
def test_admissible_on_every_board_of_the_8_puzzle(name, goal):
    boards, distances = every_board(goal)
    estimates = tiles.estimates(boards, name)
    assert len(estimates) == 181_440
    assert (estimates <= distances).all()
    assert estimates.mean() > 6


def test_one_group_of_all_the_tiles_is_exact():
    boards, distances = every_board("last")
    assert np.array_equal(tiles.estimates(boards, "zpdb-8"), distances)


@pytest.mark.parametrize("name", TWINS)
@pytest.mark.parametrize(("shape", "goal"), [((3, 3), "first"), ((2, 4), "last"), ((4, 3), "snail"), ((4, 4), "snail")])
def test_equal_to_the_naive_twin(name, shape, goal):
    boards = tiles.random_boards(100, seed=1, shape=shape, goal=goal)
    assert tiles.estimates(boards, name).tolist() == [TWINS[name](b.tiles, b.goal.tiles, shape[1]) for b in boards]


@pytest.mark.parametrize("blank_aware", [False, True])
@pytest.mark.parametrize(
    ("shape", "goal", "groups"),
    [
        ((3, 3), "last", [(1, 2, 3, 4), (5, 6, 7, 8)]),
        ((3, 3), "snail", [(1, 5, 8), (2, 3, 4, 6, 7)]),
        ((3, 3), "1 0 2/3 4 5/6 7 8", [(1, 2), (3, 8, 6)]),
        ((2, 4), "first", [(1, 2, 3, 4, 5, 6), (7,)]),
        ((3, 4), "snail", [(1, 2, 11), (4, 5, 9, 10)]),
        ((4, 8), "first", [(1, 31), (8, 17)]),
    ],
)
def test_pattern_databases_equal_the_naive_twin(shape, goal, groups, blank_aware):
    boards = tiles.random_boards(200, seed=1, shape=shape, goal=goal)
    puzzle = boards[0].puzzle

    def expected(order):
        views = [order] + ([naive.mirrored(order, puzzle.goal, puzzle.mirror)] if puzzle.mirror else [])
        return max(naive.pattern_sum(view, puzzle.goal, shape[1], groups, blank_aware) for view in views)

    heuristic = tiles.pattern_database(groups, blank_aware=blank_aware)
    assert tiles.estimates(boards, heuristic).tolist() == [expected(board.tiles) for board in boards]


@pytest.mark.parametrize(
    ("name", "shape", "goal"),
    [(name, (3, 3), "last") for name in EIGHT_PUZZLE]
    + [("linear-conflict", (10, 7), "snail"), ("walking-distance", (4, 3), "first"), ("zpdb-5-6", (3, 4), "snail")],
)
def test_move_by_move_equals_fresh(name, shape, goal, job):
    heuristic, rng = tiles.heuristic(name), np.random.default_rng(1)
    walk = [Board.solved(shape, goal=goal)]
    for _ in range(3000):
        options = list(walk[-1].neighbours().values())
        walk.append(options[rng.integers(len(options))])
    code, tables, _ = evaluator_for(heuristic, walk[0].puzzle, job)
    start, step, memo_size = code.start, code.step, code.memo_size

    @numba.njit
    def follow(tables, boards):
        memos, values = np.zeros((len(boards), memo_size), np.int64), np.zeros(len(boards), np.int64)
        values[0] = start(tables, boards[0], memos[0])
        for i in range(1, len(boards)):
            source, target = np.argmin(boards[i]), np.argmin(boards[i - 1])
            values[i] = step(tables, boards[i], memos[i - 1], memos[i], boards[i, target], source, target)
        return values

    values = follow(tables, np.array([board.tiles for board in walk], np.uint8))
    assert np.array_equal(values, tiles.estimates(walk, heuristic))
    assert not heuristic.consistent or np.abs(np.diff(values)).max() == 1


def test_the_blank_is_no_tile():
    assert tiles.estimate(Board("1 0 2/3 4 5/6 7 8", goal="first"), "misplaced") == 1


def test_linear_conflict_is_not_two_for_each_reversed_pair():
    assert tiles.estimate("8 7 0/6 5 4/3 2 1", "linear-conflict") <= 26


@pytest.mark.parametrize(("text", "extra"), [("3 1 2/4 5 6/7 8 0", 2), ("2 1 4 3/5 6 7 0", 4)])
def test_linear_conflict_counts_the_tiles_that_must_leave(text, extra):
    assert tiles.estimate(text, "linear-conflict") == Board(text).manhattan + extra


@pytest.mark.slow
def test_the_published_estimates_of_the_six_boards():
    assert tiles.estimates(tiles.named_set("six-boards"), "pdb-7-8").tolist() == [48, 58, 58, 58, 62, 66]


def test_names_read_back():
    made = tiles.maximum("Manhattan", tiles.pattern_database([[2, 1], [3]]), "max(pdb(4,5/6), manhattan)")
    on_boards = tiles.heuristic(made)
    assert on_boards.name == "max(manhattan,zpdb(1 2/3),pdb(4 5/6))"
    assert tiles.heuristic(on_boards.name) == on_boards
    assert (made.admissible, made.consistent) == (True, False)


@pytest.mark.parametrize(
    ("name", "shape", "cause"),
    [
        ("manhatan", 3, "Did you mean 'manhattan'"),
        ("max(A,B)", 3, "Unknown heuristic 'a'"),
        ("manhattan+misplaced", 3, r"max\(manhattan,misplaced\)"),
        ("max(manhattan", 3, "brackets"),
        ("walking-distance", 5, "up to 4x4"),
        ("pdb-7-8", 3, "hold 15 tiles"),
        ("pdb-9-6", 4, "1 to 8"),
        ("pdb(1 2/2 3)", 3, "twice"),
        ("pdb(0 1)", 3, "at least 1"),
        ("pdb(1 9)", 3, "tile 9"),
        ("pdb(1 2)", 6, "32 cells"),
        (7, 3, "a name or a function"),
    ],
)
def test_bad_heuristics_name_the_cause(name, shape, cause):
    with pytest.raises(InputError, match=cause):
        tiles.solve(Board.solved(shape), heuristic=name)
