"""Necessary expansions, processor time and memory."""

import json
import threading
import time

import pytest

import puzzles
from fewest import domains, mazes, search, tiles
from fewest.runtime.jobs import Budget, Job
from fewest.search.storage.log import MOST_BOUNDS

BOARD = tiles.Board("7 2 4/5 0 6/8 3 1")
STACK = domains.pancake([3, 6, 1, 7, 0, 5, 2, 4])


def solve(puzzle, **options):
    return search.solve(puzzle, compiled=False, **options)


@pytest.mark.parametrize(
    "method", ["breadth-first", "uniform-cost", "a-star", "ida-star", "rbfs", "mm", "nbs", "bae-star"]
)
def test_necessary_is_the_work_under_bounds_below_the_optimum(method):
    for case in puzzles.cases(puzzles.pancakes, 5):
        result = solve(case.puzzle, method=method, heuristic="auto" if method[0] in "bu" else case.heuristic)
        assert result.necessary == sum(step.expanded for step in result.iterations if step.bound < result.length)


def test_a_star_must_expand_every_state_whose_f_is_below_the_optimum():
    stack = domains.pancake([3, 1, 5, 0, 4, 2])
    result, seen = solve(stack, method="a-star", heuristic="gap-2"), {}
    for event in search.trace(stack, method="uniform-cost"):
        if event.kind == "expand":
            seen[event.state] = event.g + solve(domains.pancake(event.state), heuristic="gap-2", node_limit=1).estimate
    assert result.necessary == sum(f < result.length for f in seen.values()) > 0


@pytest.mark.parametrize("cost", [1, 0.1])
def test_past_the_last_recorded_bound(cost):
    length = MOST_BOUNDS + 200
    chain = [(place, place + 1, cost) for place in range(length)]
    dead_ends = [(length - 1, -place, cost) for place in (1, 2, 3)]
    result = solve(domains.graph(chain + dead_ends, 0, length, directed=True), method="uniform-cost", ties="newest")
    assert (result.necessary, result.expanded) == (length, length + 3)


def test_a_rounding_error_is_no_lower_bound():
    edges = [("S", "A", 0.1), ("A", "G", 0.2), ("S", "B", 0.3)]
    result = solve(domains.graph(edges, "S", "G", directed=True), method="uniform-cost")
    assert result.length > 0.3 and (result.necessary, result.expanded) == (2, 3)


@pytest.mark.parametrize(
    "options",
    [
        *({"method": method} for method in ("greedy", "beam", "focal", "ara-star")),
        *({"method": method, "weight": 1.01} for method in ("a-star", "ida-star", "rbfs")),
    ],
)
def test_no_such_bound(options):
    result = solve(domains.pancake([1, 0, 2]), **options)
    assert (result.status, result.necessary) == ("optimal", None)


def test_no_proof():
    false = search.heuristic(lambda state: 3 * sum(size != place for place, size in enumerate(state)), admissible=True)
    for options in (
        {"heuristic": lambda state: state[0] > 0},
        {"heuristic": false},
        {"heuristic": "none", "node_limit": 3},
    ):
        assert solve(domains.pancake([3, 1, 4, 0, 2]), method="a-star", **options).necessary is None


def test_memory_follows_the_nodes_held():
    events = list(search.trace(BOARD, method="a-star", heuristic="manhattan"))
    nodes = 1 + sum(event.kind == "generate" for event in events)
    wide, deep = (solve(BOARD, method=method, heuristic="manhattan") for method in ("a-star", "ida-star"))
    assert wide.peak_bytes == pytest.approx(nodes * (16 + 16 + 4 + 4 / 0.75), abs=1)
    assert wide.peak_bytes == solve(BOARD, method="a-star", heuristic="manhattan", memory_limit=10**7).peak_bytes
    assert deep.peak_bytes == (deep.length + 1) * (16 + 48)


@pytest.fixture
def spend(monkeypatch):
    """Each thread's processor clock moves only when it is told to."""
    clock = threading.local()
    monkeypatch.setattr(time, "thread_time", lambda: getattr(clock, "now", 0))
    return lambda seconds: setattr(clock, "now", time.thread_time() + seconds)


def test_a_search_pays_for_its_helpers_and_no_one_else(spend):
    job, both_here = Job(4), threading.Barrier(4, timeout=60)

    def one_search(seconds):
        budget = Budget.unlimited(job)
        job.share(range(2), lambda _: (both_here.wait(), spend(seconds)), threads=2)
        with budget.paused():
            job.share(range(2), lambda _: spend(1000))
        return budget.cpu_seconds()

    with job.pool:
        assert job.map(one_search, [1, 10], threads=2) == [2, 20]


def test_a_result_has_its_own_processor_time(spend):
    def costly(state):
        spend(1)
        return 0

    stacks = [domains.pancake([3, 1, 0, 2])] * 3
    results = search.solve_all(stacks, method="ida-star", heuristic=costly, threads=3, compiled=False)
    assert len({result.cpu_seconds for result in results}) == 1 and results[0].cpu_seconds > results[0].expanded


def test_a_result_says_that_it_ran_as_python():
    result = solve(STACK)
    assert "s as Python, by" in result.describe()[-1] and "as Python" in repr(result)
    assert json.loads(json.dumps(result.to_dict()))["compiled"] is False


@pytest.mark.parametrize("method", ["depth-first", "batched"])
def test_tuned_methods_for_boards(method):
    result = tiles.solve(BOARD, method=method, heuristic="manhattan")
    assert 0 < result.necessary == result.expanded - result.iterations[-1].expanded
    assert result.peak_bytes > 0 and result.cpu_seconds >= 0 and "Python" not in result.describe()[-1]
    assert tiles.solve(BOARD, method=method, heuristic="manhattan", weight=1.01).necessary is None


def test_a_tuned_method_for_mazes():
    result = mazes.solve(mazes.random_maze(9, 9, coins=10, seed=1), method="held-karp")
    assert result.necessary is None and result.peak_bytes > 10 * 2**8
