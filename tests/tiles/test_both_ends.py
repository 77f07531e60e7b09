import functools
import json
import random

import numpy as np
import pytest

import naive
from fewest import InputError, tiles
from fewest.runtime.jobs import Budget
from fewest.tiles import Board, tables
from fewest.tiles.heuristics.patterns import Patterns
from fewest.tiles.ida.batched import both_ends
from fewest.tiles.ida.pruning import REDUCTIONS
from fewest.tiles.patterns.table_pool import TablePool, views_for

WEAK = {(3, 3): "zpdb-2-3-3", (2, 5): "zpdb-3-3-3", (3, 4): "zpdb-3-4-4"}


@functools.cache
def of_every_depth(shape, goal):
    """Boards with their distances, by exhaustive search."""
    table, rng = tiles.all_distances(shape, goal=goal), random.Random(1)
    boards, board = tiles.random_boards(40, seed=1, shape=shape, goal=goal), Board.solved(shape, goal=goal)
    for _ in range(40):
        boards.append(board)
        board = max(board.neighbours().values(), key=lambda after: (table[after], rng.random()))
    return {board: table[board] for board in boards}


def assert_optimal(expected, **options):
    results = tiles.solve_all(expected, method="both-ends", **options)
    for result in results:
        board = result.board
        assert (result.status, result.length, result.lower_bound) == ("optimal", expected[board], expected[board])
        assert naive.replay(board.tiles, board.shape[1], result.moves) == board.goal.tiles
    return results


@pytest.mark.parametrize("reductions", ["none", "circular", "symmetry", "all"])
@pytest.mark.parametrize(("shape", "goal"), [((3, 3), "last"), ((3, 3), "snail"), ((2, 5), "first"), ((3, 4), "last")])
@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.slow
def test_against_exhaustive_search(shape, goal, reductions, threads, request):
    if threads > 1:
        request.getfixturevalue("split_early")
    assert_optimal(of_every_depth(shape, goal), heuristic=WEAK[shape], reductions=reductions, threads=threads)


@pytest.mark.parametrize("shape", [(2, 2), (4, 8)])
@pytest.mark.slow
def test_the_smallest_and_the_largest_boards(shape):
    board = Board.solved(shape).after("ULDRU")
    assert_optimal({board: 5}, heuristic="auto" if shape == (2, 2) else "zpdb-3-4-4-4-4-4-4-4")


@pytest.mark.slow
def test_korfs_hundred_mostly_need_no_last_iteration():
    lengths = dict(zip(tiles.named_set("korf100"), tiles.published_lengths("korf100"), strict=True))
    results = assert_optimal(lengths)
    assert {(result.method, result.heuristic) for result in results} == {("both-ends", "zpdb-5-5-5")}
    assert sum(result.iterations[-1].bound < result.length for result in results) > 50


def searcher_for(board, job, reductions=REDUCTIONS, spare_bytes=10**8):
    return both_ends.BothEnds(board.puzzle, Patterns(True, (2, 3, 3)), frozenset(reductions), job, True, spare_bytes)


@pytest.mark.parametrize("lean", [-20, *both_ends.LEANS, 20])
@pytest.mark.slow
def test_the_last_iteration_finds_a_solution_under_any_lean(lean, job):
    for board, length in of_every_depth((3, 3), "last").items():
        search = searcher_for(board, job).begin(board.tiles)
        if length:
            search.bound, search.sharing = length, both_ends.Sharing(length, lean, (1, 1))
            search.advance(0, Budget.unlimited(job))
        assert len(search.moves) == length and board.after(search.moves).is_solved


@pytest.mark.parametrize("spare_bytes", [0, 10**8], ids=["a tiny cache", "a whole one"])
@pytest.mark.parametrize("lean", [-4, 0, 2])
def test_each_half_expands_what_its_naive_twin_does(lean, spare_bytes, job):
    for board in tiles.random_boards(6, seed=2, shape=3):
        bound = tiles.all_distances((3, 3))[board] - 2
        search = searcher_for(board, job, (), spare_bytes).begin(board.tiles)
        search.bound, search.sharing = bound, both_ends.Sharing(bound, lean, (1, 1))
        search.offer("?" * (bound + 2))  # With a solution in hand, it looks for no other.
        search.advance(0, Budget.unlimited(job))

        def estimate_to(end):
            views = views_for((3, 3), (2, 3, 3), end.index(0))
            return naive.greatest_sum([[[end[c] for c in group.homes] for group in view] for view in views], end, 3)

        to_goal, to_start = estimate_to(board.goal.tiles), estimate_to(board.tiles)
        forward = naive.half_of_a_search(board.tiles, 3, to_goal, to_start, bound, bound + lean, bound // 2)
        back = naive.half_of_a_search(board.goal.tiles, 3, to_start, to_goal, bound, bound - 2 - lean, -(-bound // 2))
        assert search.iterations[-1] == (bound, *np.add(forward, back))


def test_seven_tables_serve_every_24_puzzle():
    pool = TablePool((5, 5), (6, 6, 6, 6), most_cache_bits=6)
    assert len(pool.specs) == 7
    for blank, views in enumerate(pool.views):
        for view in views:
            assert sorted([blank, *(home for group in view for home in group.homes)]) == list(range(25))


@pytest.mark.usefixtures("split_early")
@pytest.mark.parametrize("methods", [["both-ends"], ["both-ends", "batched", "depth-first"]], ids="+".join)
@pytest.mark.slow
def test_a_search_cut_short_again_and_again_ends_optimal(methods, tmp_path, monkeypatch):
    def expired(budget):
        budget.slices = getattr(budget, "slices", 0) + 1
        return budget.slices > allowed

    boards, resumed_midway = list(of_every_depth((2, 5), "first").items())[:6], 0
    monkeypatch.setattr(Budget, "expired", expired)
    for number, (board, length) in enumerate(boards):
        path = tmp_path / f"{number}.json"
        for allowed in range(5, 10_000, 4):
            options = {"heuristic": WEAK[2, 5], "method": methods[allowed % len(methods)], "checkpoint": path}
            result = tiles.solve(board, threads=1, **options)
            assert result.lower_bound <= length
            if result.moves:
                break
            saved = json.loads(path.read_text())["boards"].values()
            resumed_midway += any(p.startswith(("333>", "333<")) for each in saved for p in each["empty_subtrees"])
        assert (result.length, board.after(result.moves).is_solved) == (length, True)
        assert tiles.solve(board, threads=1, **options).length == length
    assert resumed_midway > 3


@pytest.mark.slow
def test_auto_turns_to_both_ends_only_when_that_pays(tmp_path):
    boards, lengths = tiles.named_set("korf-felner50"), tiles.published_lengths("korf-felner50")
    tables.build("zpdb-6-6-6-6", goal="first")
    assert tiles.solve(boards[0].goal.after("RRDDLLURRDDLURR")).method == "batched"

    board = boards[24]
    tiles.solve(board, method="both-ends", node_limit=10_000)  # which builds its tables
    assert tiles.solve(board, time_limit=0.2, checkpoint=tmp_path / "saved.json").status != "optimal"
    result = tiles.solve(board, checkpoint=tmp_path / "saved.json")
    assert (result.status, result.length, result.method) == ("optimal", lengths[24], "both-ends")
    assert board.after(result.moves).is_solved


def test_tables_towards_the_start_wait_for_an_iteration_that_is_worth_them(empty_cache, job):
    start = tiles.named_set("korf100")[0]
    roomy, cramped = (
        both_ends.BothEnds(start.puzzle, Patterns(True, (5, 5, 5)), frozenset(), job, False, spare)
        for spare in (10**9, 10**5)
    )
    worth_it = sum(spec.entries for spec in roomy.specs_for(start.tiles)) // both_ends.ENTRIES_PER_NODE
    assert roomy.pays(start.tiles, max(worth_it, both_ends.SWITCH_FROM))
    assert not roomy.pays(start.tiles, both_ends.SWITCH_FROM - 1)
    assert not cramped.pays(start.tiles, 10**12)


def test_the_iterations_that_may_follow_count_towards_the_tables(empty_cache, job, monkeypatch):
    monkeypatch.setattr(both_ends, "SWITCH_FROM", 0)
    start = tiles.named_set("korf100")[0]
    searcher = both_ends.BothEnds(start.puzzle, Patterns(True, (5, 5, 5)), frozenset(), job, False, 10**9)
    start = next(board for board in tiles.named_set("korf100") if not searcher.pays(board.tiles, 0))
    nodes = next(2**power for power in range(40) if searcher.pays(start.tiles, 2**power)) // 2
    assert searcher.pays(start.tiles, nodes, is_last=False) and not searcher.pays(start.tiles, nodes, is_last=True)


@pytest.mark.parametrize("heuristic", ["manhattan", "pdb-5-5-5", "zpdb-7-8", "zpdb(1 2 3/4 5 6)"])
def test_a_heuristic_that_cannot_face_the_start_is_refused(heuristic):
    with pytest.raises(InputError, match="both-ends needs a blank-aware pattern database"):
        tiles.solve(Board.solved(4), method="both-ends", heuristic=heuristic)
