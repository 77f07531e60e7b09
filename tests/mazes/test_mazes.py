import itertools
import json

import matplotlib.pyplot as plt
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import naive
from fewest import InputError, TooLargeError, lab, mazes
from fewest.mazes import Maze, breadth_first
from fewest.routes import local_search

SEARCHES = [{"method": method} for method in ("auto", "permutations", "held-karp", "integer-program")]
SEARCHES += [{"heuristic": name} for name in ("none", "farthest-coin", "spanning-tree")]
SMALL = mazes.random_maze(9, 11, coins=5, seed=1)


@st.composite
def small_mazes(draw):
    rows, columns = draw(st.integers(1, 6)), draw(st.integers(1, 6))
    cell = st.tuples(st.integers(0, rows - 1), st.integers(0, columns - 1))
    grid = np.zeros((rows, columns), int)
    for value, most in ((1, 9), (2, 7)):
        for place in draw(st.lists(cell, max_size=most)):
            grid[place] = value
    start = draw(cell)
    grid[start] *= grid[start] != 1
    return Maze(grid, start=start, end=draw(cell | st.sampled_from(["any", "start"])))


def assert_walks(result):
    maze, path = result.maze, result.path
    assert (path[0], len(path)) == (maze.start, result.length + 1)
    assert maze.last_cell in (None, path[-1])
    assert all(abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1 and maze.grid[b] != 1 for a, b in itertools.pairwise(path))
    assert result.order == sorted(maze.coins, key=path.index)


def test_the_sources_examples():
    assert mazes.shortest_steps([[0, 0, 0], [0, 2, 0], [0, 2, 0]], start=(0, 0), end=(2, 2)) == 4
    assert mazes.shortest_steps([[0, 0, 0], [2, 0, 1], [2, 1, 0]], start=(2, 2), end=(0, 2)) == -1
    assert mazes.shortest_steps([[0, 1, 2], [2, 0, 1], [2, 0, 0]], start=(1, 1), end=(2, 2)) == -1


@pytest.mark.parametrize("options", SEARCHES, ids=lambda options: next(iter(options.values())))
@settings(max_examples=200)
@given(small_mazes())
@pytest.mark.slow
def test_every_method_agrees_with_the_naive_search(options, maze):
    expected, result = naive.maze_steps(maze.grid.tolist(), maze.start, maze.last_cell), mazes.solve(maze, **options)
    if expected == -1:
        assert (result.status, result.length, result.path) == ("unsolvable", None, None)
        assert naive.maze_steps((maze.grid == 1).tolist(), maze.start, result.unreachable) == -1
        assert str(result.unreachable) in result.note
    else:
        assert (result.status, result.length) == ("optimal", expected)
        assert_walks(result)


@pytest.mark.parametrize("end", [None, "any", "start"])
@pytest.mark.parametrize("kind", ["perfect", "loops", "open"])
def test_the_integer_program_on_crowded_mazes_needs_no_good_start(kind, end, monkeypatch):
    monkeypatch.setattr(
        local_search, "improve", lambda trip, best, *_, **__: best.offer(trip, [*range(1, trip.stops + 1)])
    )
    for seed in range(6):
        maze = mazes.random_maze(*((5, 6) if kind == "open" else (7, 7)), coins=14, kind=kind, end=end, seed=seed)
        result = mazes.solve(maze, method="integer-program")
        assert (result.status, result.length) == ("optimal", mazes.shortest_steps(maze, method="held-karp"))


@pytest.mark.parametrize("options", SEARCHES, ids=lambda options: next(iter(options.values())))
def test_coins_on_the_ends_are_collected_there(options):
    assert mazes.solve([[2, 0, 2]], **options).order == [(0, 0), (0, 2)]
    assert mazes.shortest_steps([[2, 0, 0]], end=(0, 0), **options) == 0
    assert mazes.shortest_steps([[0, 0, 2]], end=(0, 1), **options) == 3


@pytest.mark.parametrize("kind", ["perfect", "loops", "open"])
@pytest.mark.parametrize("shape", [(1, 1), (1, 6), (8, 2), (12, 15), (13, 10)])
def test_generated_mazes_are_seeded_and_connected(kind, shape):
    maze = mazes.random_maze(*shape, coins=min(shape) - 1, kind=kind, seed=3)
    assert maze == mazes.random_maze(*shape, coins=min(shape) - 1, kind=kind, seed=3)
    distances, is_open = mazes.distances_from(maze), maze.grid != 1
    assert distances.tolist() == naive.maze_distances(maze.grid.tolist(), (0, 0))
    assert np.array_equal(distances >= 0, is_open) and is_open[-1, -1]
    doors = (is_open[1:] & is_open[:-1]).sum() + (is_open[:, 1:] & is_open[:, :-1]).sum()
    assert kind != "perfect" or doors == is_open.sum() - 1


def test_distances_between_coins_on_threads_and_in_slices(monkeypatch):
    monkeypatch.setattr(breadth_first, "SLICE", 500)
    maze = mazes.random_maze(150, 150, coins=4, kind="open", seed=1)
    cells = [maze.start, *maze.coins, maze.end]
    fields = [naive.maze_distances(maze.grid.tolist(), cell) for cell in cells]
    assert mazes.coin_distances(maze, threads=3).tolist() == [[field[r][c] for r, c in cells] for field in fields]


def farthest(here, coins_left, distances):
    longest = distances[here, -1]
    for coin in coins_left:
        longest = max(longest, distances[here, coin] + distances[coin, -1])
    return longest


def farthest_in_python(here, coins_left, distances):
    return max((distances[here, coin] + distances[coin, -1] for coin in coins_left), default=distances[here, -1])


@pytest.mark.parametrize("function", [farthest, farthest_in_python])
def test_a_function_searches_like_the_name(function, caplog):
    own = mazes.solve(SMALL, heuristic=mazes.heuristic(function, admissible=True))
    assert (own.status, own.iterations) == ("optimal", mazes.solve(SMALL, heuristic="farthest-coin").iterations)
    assert ("plain Python" in caplog.text) == (function is farthest_in_python)


def test_undeclared_and_faulty_functions():
    bold = mazes.solve(SMALL, heuristic=lambda here, coins_left, distances: 1000 * len(coins_left))
    assert bold.status == "bounded"
    assert bold.lower_bound <= mazes.shortest_steps(SMALL) <= bold.length
    assert_walks(bold)
    with pytest.raises(InputError, match="IndexError"):
        mazes.solve(SMALL, heuristic=lambda here, coins_left, distances: distances[here, coins_left[2]])


@pytest.mark.parametrize(("method", "coins"), [("permutations", 18), ("held-karp", 24), ("integer-program", 150)])
def test_a_time_limit_gives_a_route_and_a_bound(method, coins):
    result = mazes.solve(mazes.random_maze(31, 31, coins=coins, seed=1), method=method, time_limit=0.08, threads=1)
    assert result.status in ("bounded", "timeout")
    assert coins <= result.lower_bound < (result.length or 10**6)
    if result.path:
        assert_walks(result)


@pytest.mark.parametrize(
    ("limit", "status"), [({"time_limit": 0.05}, "timeout"), ({"memory_limit": 1e5}, "out-of-memory")]
)
def test_a_star_stops_at_its_limits(limit, status):
    maze = mazes.random_maze(31, 31, coins=40, seed=1)
    result = mazes.solve(maze, heuristic="none", **limit)
    assert (result.status, result.path) == (status, None)
    assert 40 <= result.lower_bound <= mazes.shortest_steps(maze)


@pytest.mark.parametrize("method", ["permutations", "held-karp", "a-star"])
def test_too_many_coins_say_what_to_do(method):
    with pytest.raises(TooLargeError, match=r"70 coins.*integer-program"):
        mazes.solve(mazes.random_maze(31, 31, coins=70, seed=1), method=method)


@pytest.mark.parametrize(
    ("grid", "options", "cause"),
    [
        ([[1, 0]], {}, r"start \(0, 0\) is inside a wall"),
        ([[0, 0]], {"start": (0, -1)}, "outside the 1x2"),
        ([[0, 0]], {"end": (1, 0)}, "outside the 1x2"),
        ([[0, 0]], {"end": "nowhere"}, "'any' or 'start'"),
        ([[0, 0], [0]], {}, "different lengths"),
        ([[0, 3]], {}, r"3 at \(0, 1\)"),
        ([[0, None]], {}, "None at"),
        ([], {}, "at least one cell"),
        ([[0]], {"method": "held-karp", "heuristic": "none"}, "Only a-star"),
    ],
)
def test_bad_input_names_the_cause(grid, options, cause):
    with pytest.raises(InputError, match=cause):
        mazes.solve(grid, **options)


def test_the_lab_compares_and_draws_mazes():
    plt.switch_backend("agg")
    runs = lab.compare([SMALL, Maze(SMALL, end="any")], ["none", "spanning-tree", farthest, "held-karp"])
    assert runs.groupby("board")["length"].nunique().tolist() == [1, 1]
    assert list(runs["method"].unique()) == ["a-star", "held-karp"]
    assert lab.plot_nodes(runs).get_xlabel() == "nodes expanded"
    assert {text.get_text() for text in lab.plot_maze(mazes.solve(SMALL)).texts} == {*"12345SE"}
    assert len(lab.plot_wavefront(SMALL, steps=5).images) == 2
    plt.close("all")


def test_the_commands(command, tmp_path):
    (path := tmp_path / "maze.txt").write_text("M.#\n.C.\n#.P\n")
    assert "Optimal: 4 steps" in command("maze", path)[1]
    assert json.loads(command("maze", path, "--end", "any", "--start", "1,2", "--json")[1])["path"] == [[1, 2], [1, 1]]
    assert command("maze", path, "--start", "0,2")[0] == 2
    assert "0 -> 1 -> 0" in command("tour", "0 1/1 0")[1]
    path.write_text("0 4 4 10\n4 0 8 5\n4 8 0 3\n10 5 3 0\n")
    assert json.loads(command("tour", path, "--start", "any", "--end", "any", "--json")[1])["length"] == 11
