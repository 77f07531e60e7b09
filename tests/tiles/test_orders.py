"""The order of moves, and Wong's own reductions."""

import itertools

import pytest

import naive
from fewest import InputError, tiles
from fewest.tiles import Board

AFTER = {"": "RDLU", "R": "RUD", "D": "DLR", "L": "LDU", "U": "URL"}
BOTH = "wong-symmetry,wong-circular"
BOARDS = [*tiles.random_boards(4, seed=5, shape=3), Board("5 2 3/4 1 8/7 6 0"), Board("0 4 7/2 5 8/3 6 1")]


def wongs_search(board, reductions):
    """The moves, and the nodes as the source counts them."""
    goal, count = board.goal.tiles, 0

    def search(state, path, turns, bound):
        nonlocal count
        count += bool(path)
        children = dict(naive.successors(state, 3))
        moves = [move for move in AFTER[path[-1:]] if move in children]
        if "symmetry" in reductions and naive.mirrored(state, goal, board.puzzle.mirror) == state:
            moves = [move for move in moves if move in (path[-1:] or "RL")]
        for move in moves:
            turn = {1: 1, 3: -1}.get(("RDLU".index(move) - "RDLU".index(path[-1])) % 4, 0) if path else 0
            in_a_row = turns + turn if turns * turn > 0 else turn
            if "circular" in reductions and in_a_row in (6, -5):
                continue
            if len(path) + 1 + naive.manhattan(children[move], goal, 3) <= bound:
                if children[move] == goal:
                    return path + move
                if found := search(children[move], path + move, in_a_row, bound):
                    return found
        return None

    found = (search(board.tiles, "", 0, bound) for bound in itertools.count(board.manhattan, 2))
    return next(filter(None, found)), count


@pytest.mark.parametrize("reductions", ["none", "wong-symmetry", "wong-circular", BOTH])
def test_wongs_order_counts_as_the_plain_recursion(reductions):
    for board in filter(lambda board: board.is_solvable, BOARDS):
        result = tiles.solve(board, heuristic="manhattan", order="wong", reductions=reductions)
        assert (result.moves, result.expanded - len(result.iterations)) == wongs_search(board, reductions)


def test_korfs_order_is_the_general_engines():
    for board in BOARDS[:4]:
        tuned = tiles.solve(board, heuristic="manhattan", order="ulrd", reductions="none")
        general = tiles.solve(board, heuristic="manhattan", method="ida-star", compiled=False)
        assert (tuned.moves, tuned.iterations) == (general.moves, general.iterations)


def test_an_order_changes_only_the_last_iteration():
    for board, order in itertools.product(BOARDS[:4], ["ULRD", "DURL", "wong"]):
        usual, other = (tiles.solve(board, heuristic="manhattan", **own) for own in ({}, {"order": order}))
        assert (other.status, other.length, other.iterations[:-1]) == ("optimal", usual.length, usual.iterations[:-1])


def test_together_wongs_reductions_lose_the_optimum_and_prove_nothing():
    board = Board("1 0 3/4 2 8/7 6 5")
    result = tiles.solve(board, heuristic="manhattan", order="wong", reductions=BOTH)
    assert result.status == "bounded" and result.lower_bound <= tiles.solve(board).length < result.length


@pytest.mark.parametrize("reduction", ["wong-symmetry", "wong-circular"])
@pytest.mark.parametrize("goal", ["last", "snail", "1 0 2/3 4 5/6 7 8", "1 2 0/3 4 5/6 7 8"])
@pytest.mark.slow
def test_alone_each_is_optimal(reduction, goal):
    table = tiles.all_distances(3, goal=goal)
    boards = [board for distance in range(15) for board in table.boards(distance)]
    results = tiles.solve_all(boards, heuristic="manhattan", reductions=reduction, threads=1)
    assert [(result.status, result.length) for result in results] == [("optimal", table[board]) for board in boards]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"order": "RDL"}, "each of the letters"),
        ({"order": 4}, "each of the letters"),
        ({"order": "wong", "method": "batched"}, "depth-first"),
        ({"order": "wong", "method": "a-star"}, "depth-first"),
        ({"reductions": "wong-circular", "method": "batched"}, "depth-first"),
        ({"reductions": "wong-circular,symmetry"}, "could cut every"),
        ({"reductions": "wong-symmetry", "weight": 2}, "no weight"),
    ],
)
def test_what_does_not_fit_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        tiles.solve(BOARDS[0], **options)
