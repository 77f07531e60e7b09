"""Ties, weights in depth-first searches, and a guide that takes batches."""

import heapq
import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import puzzles
from fewest import InputError, domains, heuristics, search, tiles
from fewest.lab.watching import runs as watching
from fewest.lab.watching.recording import EXPAND
from fewest.runtime.jobs import Job
from fewest.search.ordering import TIES
from fewest.search.registry import METHODS

BOARD = tiles.Board("7 2 4/5 0 6/8 3 1")
STACK = domains.pancake([3, 6, 1, 7, 0, 5, 2, 4])
WITH_TIES = [name for name, method in METHODS.items() if "ties" in method.options]
SAME = ("status", "length", "lower_bound", "moves", "expanded", "generated", "iterations", "necessary", "peak_bytes")
RANKS = {
    "low-h": lambda g, h, age: (h, -age),
    "high-h": lambda g, h, age: (-h, -age),
    "low-g": lambda g, h, age: (g, -age),
    "high-g": lambda g, h, age: (-g, -age),
    "LIFO": lambda g, h, age: (-age,),
    "fifo": lambda g, h, age: (age,),
}


def solve(puzzle, **options):
    return search.solve(puzzle, compiled=False, **options)


@pytest.mark.parametrize("ties", RANKS)
@pytest.mark.parametrize("method", ["a-star", "greedy"])
def test_the_node_taken_is_the_first_by_the_rule(method, ties):
    frontier, newest = [], {}
    for age, event in enumerate(search.trace(BOARD, method=method, heuristic="manhattan", ties=ties)):
        if event.kind == "generate":
            priority, newest[event.state] = event.h + event.g * (method == "a-star"), age
            heapq.heappush(frontier, (priority, RANKS[ties](event.g, event.h, age), age, event.state))
        elif event.kind == "expand" and age:
            while (first := heapq.heappop(frontier))[2] != newest[first[3]]:
                pass
            assert first[3] == event.state
    assert len(newest) > 50


@pytest.mark.parametrize("ties", TIES)
@pytest.mark.parametrize("method", WITH_TIES)
def test_no_rule_spoils_a_proof(method, ties):
    options = {"weight": 1} if method == "focal" else {}
    for case in puzzles.cases(puzzles.undirected_graph, 25):
        heuristic, best = case.heuristic if METHODS[method].informed else "auto", case.optimum()
        result = solve(case.puzzle, method=method, heuristic=heuristic, ties=ties, **options)
        assert (result.status == "unsolvable") == (best is None)
        if best is not None:
            assert result.lower_bound - 1e-9 <= best <= case.cost_of(result.moves) + 1e-9
            assert result.status == "optimal" or method in ("greedy", "bae-star")


def test_ties_change_only_the_last_layer():
    results = {ties: solve(STACK, method="a-star", heuristic="gap-1", ties=ties) for ties in (None, *TIES, "random-1")}
    assert len({result.necessary for result in results.values()}) == 1
    assert results[None].expanded == results["low-h"].expanded < results["oldest"].expanded


def test_a_seed_repeats():
    def order(ties):
        return [event.state for event in search.trace(BOARD, method="a-star", heuristic="manhattan", ties=ties)]

    assert order("random-7") == order("random-7") != order("random-8")


@st.composite
def graphs(draw):
    """With costs that may be 0 or decimal, the distances, and an admissible heuristic that need not be consistent."""
    vertex, cost = st.integers(0, 6), st.sampled_from(draw(st.sampled_from([(0, 1, 2, 7), (0.1, 0.2, 0.3, 2.5)])))
    edges = draw(st.dictionaries(st.tuples(vertex, vertex), cost, min_size=6, max_size=20)) | {(0, 1): 9, (5, 6): 9}
    distance = dict.fromkeys(range(7), math.inf) | {6: 0}
    for _ in range(7):
        for (source, target), step in edges.items():
            distance[source] = min(distance[source], step + distance[target])
    values = {place: draw(st.sampled_from([0, 0.5, 1])) * min(far, 50) for place, far in distance.items()}
    graph = domains.graph([(*ends, step) for ends, step in edges.items()], 0, 6, directed=True)
    return graph, distance[0], search.heuristic(lambda place: values[place], admissible=True)


@given(graphs(), st.sampled_from([1.1, 1.5, 2, 10]), st.sampled_from(["ida-star", "rbfs", "focal"]))
def test_a_weight_keeps_its_promise(case, weight, method):
    graph, best, heuristic = case
    misleading = heuristics.batched(lambda rows: 7 - rows[:, 0])
    more = {"guide": misleading, "batch": 2} if method == "focal" else {}
    for limit in (1, 3, None):
        result = solve(graph, method=method, heuristic=heuristic, weight=weight, node_limit=limit, **more)
        assert result.status == "unsolvable" or result.lower_bound <= best + 1e-9
    assert (result.status == "unsolvable") == (best == math.inf) and result.necessary is None
    assert best == math.inf or best - 1e-9 <= result.length <= weight * result.lower_bound + 1e-9


@pytest.mark.parametrize("method", ["ida-star", "rbfs"])
def test_a_weight_saves_nodes(method):
    exact, rough = (solve(STACK, method=method, heuristic="gap-2", weight=weight) for weight in (1, 2))
    assert rough.expanded < exact.expanded and rough.lower_bound <= exact.length <= rough.length


def test_a_weight_alone_still_means_a_star():
    assert (solve(STACK).method, solve(STACK, weight=2).method) == ("ida-star", "a-star")


def test_a_guide_is_asked_in_batches():
    sizes = []

    def model(rows):
        sizes.append(len(rows))
        return np.abs(np.diff(rows)).sum(axis=1)

    result = solve(STACK, heuristic="gap", guide=heuristics.batched(model, most=200), weight=1.5)
    assert result.method == "focal" and result.length <= 1.5 * result.lower_bound
    assert max(sizes) == 200 and len(sizes) < result.expanded / 10
    alone = solve(STACK, heuristic="gap", guide=lambda state: model(np.array([state]))[0], weight=1.5, batch=100)
    assert (alone.expanded, alone.moves) == (result.expanded, result.moves)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ties": "lowh"}, "Did you mean 'low-h'"),
        ({"ties": ["newest"]}, "Unknown rule for ties"),
        ({"method": "ida-star", "ties": "newest"}, "takes no option ties"),
        ({"method": "rbfs", "weight": math.inf}, "at most 1,000,000"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(InputError, match=message):
        solve(STACK, **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "choices"),
    [
        *((method, [{"ties": ties} for ties in (*TIES, "random-123456789")]) for method in WITH_TIES),
        ("a-star", [{"batch": 5, "ties": ties} for ties in TIES]),
        ("focal", [{"batch": size, "guide": heuristics.batched(lambda rows: rows[:, 0], most=7)} for size in (1, 9)]),
    ],
)
def test_compiled_counts_are_pythons(method, choices):
    for options in choices:
        given = {"method": method, "heuristic": "gap-1" if METHODS[method].informed else "auto", "node_limit": 500}
        fast, plain = (search.solve(STACK, compiled=way, **given, **options) for way in (True, False))
        assert fast.compiled and [getattr(fast, name) for name in SAME] == [getattr(plain, name) for name in SAME]


@pytest.mark.parametrize("ties", TIES)
@pytest.mark.parametrize("method", ["a-star", "mm"])
def test_the_stepper_shows_the_next_node_first(method, ties):
    watched = watching.Watched({"method": method, "heuristic": "gap-1", "ties": ties})
    recording = watching.record(STACK, watched, Job(1), {})
    assert recording.label.endswith(f"ties {ties}")
    for step in (step for step, kind in enumerate(recording.kind) if kind == EXPAND):
        own_side = [node for node in recording.open_at(step - 1) if recording.side[node] == recording.side[step]]
        assert own_side[0] == recording.link[step]


@pytest.mark.parametrize("method", ["ida-star", "rbfs"])
def test_the_stepper_shows_a_weighted_priority(method):
    recording = watching.record(
        STACK, watching.Watched({"method": method, "heuristic": "gap", "weight": 2}), Job(1), {}
    )
    assert recording.priority[1] == 2 * recording.h[0] and recording.ending.startswith("Solved")


@pytest.mark.slow
def test_the_command_takes_ties(command):
    arguments = ("search", "pancake", "3 6 1 7 0 5 2 4", "--method", "a-star", "--heuristic", "gap-1", "--json")
    shown = json.loads(command(*arguments, "--ties", "oldest")[1])
    assert shown["expanded"] == solve(STACK, method="a-star", heuristic="gap-1", ties="oldest").expanded
