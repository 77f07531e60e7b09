import _thread
import itertools
import math
import threading

import numpy as np
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import naive
from fewest import InputError, TooLargeError, routes
from fewest.routes import held_karp, highs, local_search

METHODS = ["permutations", "held-karp", "integer-program"]
SQUARE = "0 4 4 10/4 0 8 5/4 8 0 3/10 5 3 0"
DISTANCES = [
    st.integers(0, 9),
    st.integers(0, 30_000),
    st.integers(0, 99).map(lambda tenths: tenths / 10),
    st.floats(0, 10),
    st.sampled_from([0, 1, 5, math.inf, math.inf]),
]


@st.composite
def problems(draw):
    size, distance = draw(st.integers(1, 7)), draw(st.sampled_from(DISTANCES))
    matrix = draw(st.lists(st.lists(distance, min_size=size, max_size=size), min_size=size, max_size=size))
    if draw(st.booleans()):
        matrix = [[matrix[min(i, j)][max(i, j)] for j in range(size)] for i in range(size)]
    point = st.none() | st.integers(0, size - 1)
    return matrix, draw(point), draw(point)


def cities(count, seed=1):
    points = np.random.default_rng(seed).uniform(0, 1000, (count, 2))
    return np.linalg.norm(points[:, None] - points, axis=2).round().astype(int)


@pytest.fixture
def no_head_start(monkeypatch):
    """The local search is nearly always right on small cases, which would hide a wrong proof."""

    def poor(trip, best, *_, **__):
        best.offer(trip, list(range(1, trip.stops + 1)))

    monkeypatch.setattr(local_search, "improve", poor)


def check(method, matrix, start, end):
    expected = naive.shortest_route(matrix, start, end)
    ends = {"start": "any" if start is None else start, "end": "any" if end is None else end}
    result = routes.solve(routes.Matrix(matrix, triangle=False), method=method, **ends)
    if expected == math.inf:
        assert (result.status, result.length, result.order) == ("unsolvable", None, None)
        return
    stops = result.order + result.order[:1] * (result.round_trip and len(matrix) > 1)
    assert (result.status, sorted(result.order)) == ("optimal", list(range(len(matrix))))
    assert result.length == pytest.approx(expected, rel=1e-9, abs=1e-8)
    assert result.length == pytest.approx(sum(matrix[i][j] for i, j in itertools.pairwise(stops)))
    assert start in (None, stops[0]) and end in (None, stops[-1])


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=250)
@given(problems())
def test_every_method_agrees_with_brute_force(method, problem):
    check(method, *problem)


@pytest.mark.usefixtures("no_head_start")
@settings(max_examples=250, suppress_health_check=["function_scoped_fixture"])
@given(problems())
def test_the_integer_program_needs_no_good_start(problem):
    check("integer-program", *problem)


@pytest.mark.usefixtures("no_head_start")
@pytest.mark.parametrize("seed", range(6))
def test_held_karp_in_blocks_agrees_with_the_integer_program(seed):
    matrix = cities(18, seed) + np.random.default_rng(seed).integers(0, 200, (18, 18)) * (seed % 2)
    one, other = (routes.solve(matrix, method=method, end="any", threads=3) for method in METHODS[1:])
    assert (one.status, one.length) == (other.status, other.length)


@pytest.mark.parametrize("method", METHODS[:2])
@pytest.mark.parametrize("scale", [2**bits // 9 + shift for bits in (8, 16, 32, 53, 60) for shift in (-2, 0)])
def test_no_width_of_integer_overflows(method, scale):
    matrix = (np.random.default_rng(scale).integers(0, 4, (8, 8)) + scale).tolist()
    assert routes.solve(matrix, method=method).length == naive.shortest_route(matrix, 0, 0)


def test_saturated_entries_never_win():
    matrix = np.full((15, 15), 10**6)
    matrix[np.arange(15), np.roll(np.arange(15), -2)] = 16
    matrix[0, 1] = 1
    assert routes.solve(matrix, method="held-karp").length == 240


@pytest.mark.parametrize("method", METHODS)
def test_faults_of_other_solvers(method):
    assert routes.solve(SQUARE, end="any", method=method).length == 12
    assert routes.solve(SQUARE, start="any", end="any", method=method).length == 11
    assert routes.solve("0 1/1 0", method=method).length == 2
    assert routes.solve([[0]], method=method).order == [0]
    ties = routes.solve(np.full((7, 7), 1 / 3) + np.eye(7), method=method)
    assert sorted(ties.order) == list(range(7))
    assert routes.solve("0 0.1 0.2/0.1 0 0.3/0.2 0.3 0", method=method).length == 0.6


def test_labels_name_the_ends():
    result = routes.solve(",a,b,c\na,0,1,5\nb,1,0,2\nc,5,2,0", start="c", end="any")
    assert (result.labels, result.order, result.length) == (["c", "b", "a"], [2, 1, 0], 3)


@pytest.mark.parametrize(("method", "points"), [("permutations", 18), ("held-karp", 24), ("integer-program", 400)])
def test_a_time_limit_gives_a_route_and_a_bound(method, points):
    result = routes.solve(cities(points), method=method, time_limit=0.02)
    assert (result.status, sorted(result.order)) == ("bounded", list(range(points)))
    assert 0 < result.lower_bound < result.length


def test_the_child_process_gives_the_same_answer(monkeypatch):
    expected = routes.solve(cities(40), method="integer-program").length
    monkeypatch.setattr(highs, "MOST_VARIABLES_HERE", 0)
    assert routes.solve(cities(40), method="integer-program").length == expected


@pytest.mark.parametrize(("method", "points"), [("permutations", 18), ("integer-program", 400)])
def test_an_interrupt_leaves_nothing_running(method, points):
    routes.solve(cities(9), method=method)
    children = psutil.Process().children()
    threading.Timer(2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        routes.solve(cities(points), method=method, time_limit=600)
    for worker in [thread for thread in threading.enumerate() if thread.name.startswith("fewest")]:
        worker.join(30)
        assert not worker.is_alive()
    assert psutil.Process().children() == children


@pytest.mark.parametrize(("method", "cause"), [("permutations", "59! orders"), ("held-karp", "of memory")])
def test_too_many_points_are_refused(method, cause):
    with pytest.raises(TooLargeError, match=f"{cause}.*integer-program"):
        routes.solve(cities(60), method=method)


def test_the_memory_estimate():
    assert held_karp.memory(24, np.uint16) == 2**24 * 24 * 2


@pytest.mark.parametrize(
    ("matrix", "options", "cause"),
    [
        ([[0, 1], [1]], {}, "row 1 has 1"),
        ([[0, -1], [1, 0]], {}, "from point 0 to 1 is -1"),
        ([[0, "1"], [1, 0]], {}, "'1' is not a distance"),
        ([[0, 10**400], [1, 0]], {}, "limit"),
        ([], {}, "at least one point"),
        (7, {}, "square table"),
        (SQUARE, {"start": 4}, "from 0 to 3"),
        (SQUARE, {"end": -1}, "from 0 to 3"),
        (SQUARE, {"method": "a-star"}, "Unknown method"),
    ],
)
def test_bad_input_names_the_cause(matrix, options, cause):
    with pytest.raises(InputError, match=cause):
        routes.solve(matrix, **options)
