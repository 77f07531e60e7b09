import _thread
import functools
import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import naive
import published
from fewest import InputError, TooLargeError, tiles
from fewest.tiles import Board
from fewest.tiles.heuristics import auto
from fewest.tiles.ida import automaton
from fewest.tiles.ida.pruning import REDUCTIONS

EVERY_COMBINATION = [c for size in range(5) for c in itertools.combinations(REDUCTIONS, size)]
ENDLESS = tiles.named_set("korf-felner50")[8]


@functools.cache
def sample(shape, goal):
    """Boards of every depth, and boards that are their own mirror, with their distances."""
    puzzle = Board.solved(shape, goal=goal).puzzle
    distances = naive.distances(puzzle.goal, shape[1])
    orders = list({distance: order for order, distance in distances.items()}.values())
    if puzzle.mirror:
        on_axis = (order for order in distances if puzzle.mirror[order.index(0)] == order.index(0))
        orders += [order for order in on_axis if naive.mirrored(order, puzzle.goal, puzzle.mirror) == order][::4]
    return {Board(order, shape=shape, goal=goal): distances[order] for order in orders}


def assert_optimal(expected, **options):
    for result in tiles.solve_all(expected, **options):
        board = result.board
        assert (result.status, result.length, result.lower_bound) == ("optimal", expected[board], expected[board])
        assert naive.replay(board.tiles, board.shape[1], result.moves) == board.goal.tiles
        assert result.expanded == sum(step.expanded for step in result.iterations)


@pytest.mark.parametrize("reductions", EVERY_COMBINATION, ids="+".join)
@pytest.mark.parametrize("method", ["depth-first", "batched"])
@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.slow
def test_every_combination_is_optimal(reductions, method, threads, request):
    if threads > 1:
        request.getfixturevalue("split_early")
    for goal in ("last", "snail", "1 2 0/3 4 5/6 7 8", "1 0 2/3 4 5/6 7 8"):
        assert_optimal(
            sample((3, 3), goal), heuristic="zpdb-4-4", method=method, reductions=reductions, threads=threads
        )


@pytest.mark.parametrize("method", ["depth-first", "batched"])
@pytest.mark.slow
def test_all_reductions_together_are_optimal_on_every_board(method):
    table = tiles.all_distances((3, 3))
    assert [result.length for result in tiles.solve_all(table, heuristic="zpdb-8", method=method, threads=1)] == (
        table.values.tolist()
    )


@pytest.mark.parametrize("method", ["depth-first", "batched", "a-star"])
@pytest.mark.parametrize("heuristic", ["misplaced", "linear-conflict", "pdb-4-4", "max(pdb-4-4,walking-distance)"])
@pytest.mark.slow
def test_every_heuristic_is_optimal(heuristic, method):
    assert_optimal(sample((3, 3), "last"), heuristic=heuristic, method=method)


@pytest.mark.parametrize(("shape", "heuristic"), [((2, 2), "zpdb-1-2"), ((3, 2), "zpdb-2-3"), ((2, 4), "zpdb-3-4")])
@pytest.mark.parametrize("goal", ["last", "first", "snail"])
@pytest.mark.slow
def test_rectangles(shape, heuristic, goal):
    for options in ({"heuristic": heuristic}, {"heuristic": "auto"}, {"method": "bfs"}):
        assert_optimal(sample(shape, goal), **options)


@pytest.mark.slow
def test_a_star_reopens_nodes_under_an_inconsistent_heuristic():
    def flickering(board, goal, width):
        total = 0
        for cell, tile in enumerate(board):
            total += (abs(cell // 3 - (tile - 1) // 3) + abs(cell % 3 - (tile - 1) % 3)) * (tile != 0)
        return total * ((board[0] + board[4] * board[7]) % 2)

    assert_optimal(sample((3, 3), "last"), heuristic=tiles.heuristic(flickering, admissible=True), method="a-star")


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.slow
def test_batched_expands_each_node_of_a_whole_iteration_once(threads):
    for board in [*tiles.hard_boards(4, seed=1), tiles.named_set("six-boards")[4]]:
        fast, plain = (
            tiles.solve(board, heuristic="zpdb-7-8", method=method, reductions="automaton", threads=threads)
            for method in ("batched", "depth-first")
        )
        assert (fast.length, fast.estimate, fast.iterations[:-1]) == (
            plain.length,
            plain.estimate,
            plain.iterations[:-1],
        )


@pytest.mark.usefixtures("split_early")
@pytest.mark.parametrize(
    ("heuristic", "shape"),
    [
        ("manhattan", 3),
        ("max(pdb-4-4,walking-distance)", 3),
        ("max(zpdb-4-4,zpdb(1 2 4 7/3 5 6 8))", 3),
        ("zpdb-3-3-3-3-3-3-3-3", 5),
    ],
)
@pytest.mark.slow
def test_batched_iterations_equal_the_depth_first_twins(heuristic, shape):
    for board in tiles.random_boards(10, seed=4, shape=shape, level="easy" if shape == 5 else "random"):
        fast, plain = (
            tiles.solve(board, heuristic=heuristic, method=method, reductions="automaton", threads=2)
            for method in ("batched", "depth-first")
        )
        assert (fast.length, fast.estimate) == (plain.length, plain.estimate)
        assert set(plain.iterations[:-1]) <= set(fast.iterations)


@pytest.mark.parametrize("shape", [(3, 5), (2, 8)])
@pytest.mark.slow
def test_auto_on_rectangles(shape):
    boards = tiles.random_boards(3, seed=1, shape=shape, goal="snail", level="easy")
    expected = {result.board: result.length for result in tiles.solve_all(boards, heuristic="linear-conflict")}
    assert_optimal(expected, heuristic="zpdb-4-5-5" if shape == (3, 5) else "zpdb-5-5-5")
    assert auto.best_for(boards[0].puzzle).name == ("zpdb-7-7" if shape == (3, 5) else "zpdb-7-8")


@pytest.mark.parametrize("name", ["korf100", "eighty-moves"])
@pytest.mark.slow
def test_published_lengths(name):
    assert sum(tiles.published_lengths("korf100")) == 5305
    assert_optimal(dict(zip(tiles.named_set(name), tiles.published_lengths(name), strict=True)), heuristic="zpdb-7-8")


@pytest.mark.slow
def test_expansions_are_near_the_published_ones():
    result = tiles.solve(tiles.named_set("six-boards")[5], heuristic="pdb-7-8", reductions="none")
    assert result.expanded == pytest.approx(12_715_201, rel=0.1)


@pytest.mark.parametrize("depth", [automaton.PARENT, automaton.CIRCULAR, automaton.DEEP])
@pytest.mark.parametrize("shape", [(3, 3), (2, 4)])
def test_the_automaton_keeps_a_shortest_path_to_every_board(shape, depth, job):
    follow, goal = automaton.load(shape, depth, job).tolist(), Board.solved(shape, goal="snail").tiles
    distances, layer, reached = naive.distances(goal, shape[1]), {(goal, automaton.START)}, {goal}
    while layer:
        layer = {
            (after, following)
            for order, state in layer
            for move, after in naive.successors(order, shape[1])
            if (following := follow[state]["RDLU".index(move)]) and distances[after] > distances[order]
        }
        reached.update(order for order, _ in layer)
    assert len(reached) == len(distances)


def test_redundant_strings():
    assert automaton.redundant_strings((4, 4), 2) == {"RL", "LR", "UD", "DU"}
    assert automaton.redundant_strings((2, 2), 6) >= {"DRULDR"}


@pytest.mark.parametrize("shape", published.DEPTH_COUNTS)
def test_breadth_first_counts(shape):
    assert tiles.all_distances(shape).counts == published.DEPTH_COUNTS[shape]


@pytest.mark.parametrize(("shape", "goal"), [((2, 2), "last"), ((3, 2), "snail"), ((2, 4), "first")])
def test_breadth_first_equals_the_naive_twin(shape, goal):
    table = tiles.all_distances(shape, goal=goal)
    assert {board.tiles: table[board] for board in table} == naive.distances(table.puzzle.goal, shape[1])


def test_breadth_first_limits():
    with pytest.raises(TooLargeError, match="12 cells"):
        tiles.all_distances(4)
    with pytest.raises(TimeoutError):
        tiles.all_distances((2, 5), time_limit=1e-6)


def test_an_unsolvable_board_is_not_searched():
    result = tiles.solve("1 2 3 7/12 8 15 4/13 10 11 5/9 6 14 0")
    assert (result.status, result.length, result.moves, result.expanded) == ("unsolvable", None, None, 0)


def test_parity_on_even_widths():
    assert tiles.solve("1 2 3 4/5 6 7 8/9 10 11 0/13 14 15 12").moves == "D"


def test_parity_follows_the_goal():
    result = tiles.solve("1 3 4/8 0 2/7 6 5")
    assert (result.status, "'snail'" in result.note) == ("unsolvable", True)
    assert tiles.solve(Board(result.board, goal="snail")).length == 4


@pytest.mark.slow
def test_a_board_too_long_for_a_batched_node_goes_depth_first():
    board = Board([0, *range(31, 0, -1)], shape=(4, 8))
    result = tiles.solve(
        board if board.is_solvable else Board([0, 30, 31, *range(29, 0, -1)], shape=(4, 8)),
        heuristic="zpdb-4-4-4-4-4-4-4-3",
        time_limit=0.01,
    )
    assert (result.status, result.method) == ("timeout", "depth-first")


def test_the_largest_board():
    assert tiles.solve(Board.solved(10, goal="snail").after("UULLDRRRDDL")).length == 11


LONG_SEARCHES = [
    {"heuristic": "manhattan", "method": "depth-first"},
    {"heuristic": "manhattan", "method": "a-star"},
    {"heuristic": "zpdb-3-3-3-3-3-3-3-3", "method": "batched"},
]


@pytest.mark.parametrize("options", LONG_SEARCHES, ids=lambda options: options["method"])
def test_a_time_out_reports_what_was_proved(options):
    result = tiles.solve(ENDLESS, time_limit=0.1, **options)
    assert (result.status, result.length, result.moves) == ("timeout", None, None)
    assert result.estimate <= result.lower_bound == result.iterations[-1].bound <= 113


@pytest.mark.parametrize("options", LONG_SEARCHES, ids=lambda options: options["method"])
def test_an_interrupt_ends_the_search_and_the_next_one_works(options):
    assert tiles.solve(ENDLESS.goal.after("RD"), **options).length == 2
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        tiles.solve(ENDLESS, **options)
    for worker in [thread for thread in threading.enumerate() if thread.name.startswith("fewest")]:
        worker.join(30)
        assert not worker.is_alive()
    assert tiles.solve(ENDLESS.goal.after("RDD"), **options).length == 3


@pytest.mark.parametrize("limit", [1, 10**6])
def test_a_star_stops_cleanly_at_its_memory_limit(limit):
    result = tiles.solve(ENDLESS, heuristic="manhattan", method="a-star", memory_limit=limit)
    assert (result.status, result.length) == ("out-of-memory", None)
    assert result.expanded * 25 <= limit
    assert ENDLESS.manhattan <= result.lower_bound <= 113


def test_callers_on_several_threads():
    expected = sample((3, 3), "last")
    with ThreadPoolExecutor(4) as pool:
        lengths = pool.map(lambda board: tiles.solve(board, heuristic="zpdb-4-4").length, expected)
    assert list(lengths) == list(expected.values())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"threads": 0}, "threads"),
        ({"time_limit": -1}, "time limit"),
        ({"time_limit": float("nan")}, "time limit"),
        ({"method": "bellman"}, "Unknown method"),
        ({"method": "batched", "heuristic": lambda tiles, goal, width: 0}, "blank-aware"),
        ({"method": "bfs", "heuristic": "manhattan"}, "no heuristic"),
        ({"reductions": ["mirror"]}, "Unknown reduction"),
        ({"weight": 0.5}, "weight"),
        ({"weight": float("nan")}, "weight"),
        ({"client": "localhost"}, "Dask client"),
        ({"references": "yes"}, "references"),
        ({"memory_limit": "1GB"}, "memory limit"),
    ],
)
def test_bad_options_name_the_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        tiles.solve("1 2/0 3", **options)
