"""The depth-first kernel works in batches and in parts, and must still count as the plain recursion does."""

import functools
import itertools
import math

import pytest

import naive
from fewest import InputError, tiles
from fewest.runtime.jobs import Budget
from fewest.tiles import Board
from fewest.tiles.ida import automaton
from fewest.tiles.ida.base import THRESHOLDS
from fewest.tiles.ida.depth_first.searcher import DepthFirst, InPython
from fewest.tiles.ida.pruning import REDUCTIONS

BOARDS = [*tiles.random_boards(4, seed=2, shape=3), *tiles.random_boards(1, seed=2, shape=(2, 4), goal="snail")]
WIDTHS = [1, 3, 128]


def jumpy(board, goal, width):
    """Far too high, so bounds rise by more than 2 and solutions are shorter than the bound."""
    total = 0
    for cell in range(len(board)):
        home = 0
        while goal[home] != board[cell]:
            home += 1
        total += (abs(cell // width - home // width) + abs(cell % width - home % width)) * (board[cell] != 0)
    return total * (2 + (board[0] + board[3]) % 3)


@functools.cache
def twin(board, heuristic, reductions=REDUCTIONS, node_limit=math.inf):
    depth = automaton.DEEP if "automaton" in reductions else automaton.CIRCULAR if "circular" in reductions else 0
    return naive.ida_star(
        board.tiles,
        board.goal.tiles,
        board.shape[1],
        heuristic,
        redundant=redundant_strings(board.shape, depth) if depth else (),
        mirror=board.puzzle.mirror if "symmetry" in reductions else None,
        orders_first_moves="starting-order" in reductions,
        node_limit=node_limit,
    )


redundant_strings = functools.cache(automaton.redundant_strings)


def counted(board, heuristic, **options):
    result = tiles.solve(board, heuristic=heuristic, method="depth-first", **options)
    return result.moves, list(result.iterations)


@pytest.fixture(params=WIDTHS, ids="batch-{}".format)
def _any_batch(request, split_early, monkeypatch):
    monkeypatch.setattr(THRESHOLDS, "widest_batch", request.param)


@pytest.mark.usefixtures("_any_batch")
@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("reductions", [(), *((name,) for name in REDUCTIONS), REDUCTIONS], ids="+".join)
def test_counts_equal_the_twins(reductions, threads):
    for board in [*BOARDS, Board("5 2 3/4 1 8/7 6 0")]:
        expected = twin(board, naive.manhattan, reductions)
        assert counted(board, "manhattan", reductions=reductions, threads=threads) == expected


@pytest.mark.usefixtures("_any_batch")
@pytest.mark.parametrize("threads", [1, 3])
def test_counts_equal_the_twins_under_an_inadmissible_function(threads):
    for board in BOARDS:
        assert counted(board, jumpy, threads=threads) == twin(board, jumpy)


@pytest.mark.usefixtures("_any_batch")
@pytest.mark.parametrize("is_saved", [False, True])
@pytest.mark.parametrize("board", BOARDS[:2], ids=Board.typed)
def test_a_node_limit_stops_at_the_twins_node(board, is_saved, tmp_path):
    *_, before_last, total = (0, *itertools.accumulate(step[1] for step in twin(board, naive.manhattan)[1]))
    for limit in (1, 2, 40, before_last, before_last + 1, before_last + 30, total - 20, total, total + 1):
        checkpoint = tmp_path / str(limit) if is_saved else None
        expected = twin(board, naive.manhattan, node_limit=limit)
        assert counted(board, "manhattan", node_limit=limit, checkpoint=checkpoint) == expected


@pytest.mark.usefixtures("split_early")
def test_a_resumed_search_counts_each_node_once(tmp_path):
    expected = twin(BOARDS[0], naive.manhattan, ())
    options = {"reductions": (), "checkpoint": tmp_path / "saved", "threads": 1}
    counted(BOARDS[0], "manhattan", node_limit=sum(step[1] for step in expected[1][:-1]) - 10, **options)
    assert counted(BOARDS[0], "manhattan", **options) == expected


def test_a_long_path_on_the_largest_board():
    [board] = tiles.random_boards(1, seed=1, shape=10)
    assert counted(board, jumpy, reductions=(), node_limit=300) == twin(board, jumpy, (), 300)


@pytest.mark.parametrize("kind", [InPython, DepthFirst])
@pytest.mark.parametrize("limit", [50, math.inf])
def test_the_source_counts_as_the_machine_code_does(kind, limit, job):
    board = BOARDS[0]
    search = kind(board.puzzle, tiles.heuristic("manhattan"), frozenset(REDUCTIONS), job).begin(board.tiles)
    budget = Budget(job, math.inf, 1, limit)
    while search.advance(0, budget):
        pass
    assert (search.moves, search.iterations) == twin(board, naive.manhattan, node_limit=limit)


@pytest.mark.usefixtures("_any_batch")
@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.slow
def test_later_stages_may_be_skipped(threads):
    for board in BOARDS[:4]:
        heuristic = tiles.heuristic("max(pdb-4-4,walking-distance)")
        assert counted(board, heuristic, threads=threads) == twin(board, heuristic)


@pytest.mark.slow
def test_only_a_failure_before_the_solution_is_raised():
    board, seen = BOARDS[0], set()

    def watched(order, goal, width):
        seen.add(order)
        return naive.manhattan(order, goal, width)

    expected = twin(board, watched)
    last = naive.replay(board.tiles, 3, expected[0][:-3])

    def strict(order, goal, width):
        if (order := tuple(order.tolist())) not in seen and order != board.goal.tiles:
            raise ValueError("unforeseen")
        return naive.manhattan(order, board.goal.tiles, width)

    assert counted(board, strict, threads=1) == expected
    seen.remove(last)
    with pytest.raises(InputError, match="unforeseen"):
        counted(board, strict, threads=1)


@pytest.mark.parametrize("heuristic", ["misplaced", "none"])
def test_no_iteration_is_below_the_manhattan_distance(heuristic):
    for board in BOARDS:
        result = tiles.solve(board, heuristic=heuristic, method="depth-first", node_limit=500)
        assert result.iterations[0].bound == board.manhattan
