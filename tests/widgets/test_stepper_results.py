"""The last step of every search shows its result, and every number in a caption is true."""

import heapq
import itertools
import math
import random

import pytest

import puzzles
from fewest import domains, heuristics, lab, mazes, search, textbook
from fewest.lab.watching import captions, runs
from fewest.lab.watching.recording import BACK, END, EXPAND, GENERATE, GOAL, RETRACE, START
from fewest.runtime.jobs import Cancelled, Job
from fewest.search.protocol import NONE
from fewest.search.registry import METHODS

MARSH = ["S..99...", "..#99.#.", "..#...#G"]


def a_star(problem, h):
    order = itertools.count()
    frontier, best = [(0, next(order), 0, problem.start, [])], {problem.start: 0}
    while frontier:
        _, _, g, state, actions = heapq.heappop(frontier)
        if problem.is_goal(state):
            return actions
        for action, child, cost in problem.successors(state):
            if g + cost < best.get(child, math.inf):
                best[child] = g + cost
                heapq.heappush(frontier, (g + cost + h(child), next(order), g + cost, child, [*actions, action]))
    return None


def goes_on_afterwards(problem):
    """It returns the first solution that it saw, long after."""
    paths, queue = {problem.start: []}, [problem.start]
    for state in itertools.islice(queue, 40):
        for action, child, _ in problem.successors(state):
            if child not in paths:
                paths[child] = [*paths[state], action]
                queue.append(child)
    return next((path for state, path in paths.items() if problem.is_goal(state)), None)


def from_both_ends(problem):
    back = problem.reversed()
    sides = [(side, {side.start: [side.start]}, [side.start]) for side in (problem, back)]
    for side, paths, queue in itertools.cycle(sides):
        if met := [state for state in sides[0][1] if state in sides[1][1]]:
            return sides[0][1][met[0]] + sides[1][1][met[0]][-2::-1]
        if not queue:
            return None
        for _, child, _ in side.successors(state := queue.pop(0)):
            if child not in paths:
                paths[child] = [*paths[state], child]
                queue.append(child)
    return None


def one_child_at_a_time(problem):
    paths, queue = {problem.start: []}, [problem.start]
    for state in queue:
        for action in problem.actions(state):
            child, _ = problem.child(state, action)
            if problem.is_goal(child):
                return [*paths[state], action]
            if child not in paths:
                paths[child] = [*paths[state], action]
                queue.append(child)
    return None


OWN = [a_star, goes_on_afterwards, from_both_ends, one_child_at_a_time]
TEXTBOOK = [textbook.a_star, textbook.breadth_first, textbook.depth_first, textbook.greedy, textbook.ida_star]
VARIANTS = [{"method": method} for method in (*METHODS, *OWN, *TEXTBOOK)] + [
    {"method": "a-star", "weight": 2},
    {"method": "a-star", "batch": 3},
    {"method": "ida-star", "weight": 2},
    {"method": "rbfs", "weight": 2},
    {"method": "ara-star", "anytime": True},
    {"method": "beam", "width": 1},
]


def recorded(puzzle, job=None, **options):
    instance = search.instance_of(puzzle)
    return instance, runs.record(instance, runs.Watched(options), job or Job(1), {})


def states_of(recording, numbers):
    states = list(recording.states)
    return [states[number] for number in numbers]


def in_the_tree(recording, step):
    there, *back = sorted(recording.branches(step), key=lambda branch: recording.side[branch[0]])
    return [recording.state[node] for node in there + (back[0][-2::-1] if back else [])]


def check_the_end(instance, recording):
    result, last = recording.result, len(recording) - 1
    assert recording.kind[last] in (GOAL, END)
    assert ("Solved" in recording.ending) == (result.length is not None)
    assert (": optimal" in recording.ending) == (result.status == "optimal")
    assert (recording.kind.count(EXPAND), sum(recording.charge)) == (result.expanded, result.generated)
    if result.length is None:
        assert recording.route(last) == recording.branches(last) == []
        return
    assert states_of(recording, recording.route(last)) == list(map(instance.decode, instance.follow(result.moves)[1]))
    assert in_the_tree(recording, last) == recording.route(last)
    assert sum(recording.g[branch[-1]] for branch in recording.branches(last)) == pytest.approx(result.length)


def check_each_step(instance, recording, method):
    """A node's g is its parent's and a move's. Its h stays the same. No bound falls, or passes the optimum."""
    problem, states, estimates = instance.problem(), list(recording.states), {}
    for step, kind in enumerate(recording.kind):
        node, side, state = recording.node(step), recording.side[step], recording.state[step]
        assert (recording.state[node], recording.g[node], recording.side[node]) == (state, recording.g[step], side)
        if node == step and (parent := recording.link[step]) != NONE:
            edges = (problem.reversed() if side else problem).successors(states[recording.state[parent]])
            cost = recording.g[step] - recording.g[parent]
            assert any(child == states[state] and math.isclose(own, cost, abs_tol=1e-9) for _, child, own in edges)
        if kind != BACK and recording.h[step] is not None and recording.informed:
            assert estimates.setdefault((state, side), recording.h[step]) == pytest.approx(recording.h[step])
    bounds = [bound for _, bound in recording.bounds]
    assert bounds == sorted(bounds)
    if recording.result.length is not None and "weight" not in method:
        assert max(bounds, default=0) <= recording.result.length + 1e-9


@pytest.mark.parametrize("kind", puzzles.KINDS, ids=lambda kind: kind.__name__)
@pytest.mark.slow
def test_every_search_on_every_kind_of_puzzle_ends_on_its_result(kind):
    for case, variant, limit in itertools.product(puzzles.cases(kind, 3), VARIANTS, (3, 40)):
        method = METHODS.get(variant["method"])
        if kind in puzzles.NOT_REVERSIBLE and (variant["method"] is from_both_ends or (method and method.both_ends)):
            continue
        instance, recording = recorded(case.puzzle, heuristic=case.heuristic, node_limit=limit, **variant)
        check_the_end(instance, recording)
        check_each_step(instance, recording, variant)


@pytest.mark.parametrize("variant", VARIANTS, ids=lambda variant: getattr(variant["method"], "__name__", str(variant)))
def test_the_last_step_on_rough_ground(variant):
    rng = random.Random(1)
    rough = [[[rng.choice([1, 1, 2, 9]) for _ in range(4)] for _ in range(3)] for _ in range(3)]
    for puzzle in (domains.grid(MARSH), domains.romania(), *(domains.grid(costs, (0, 0), (2, 3)) for costs in rough)):
        instance, recording = recorded(puzzle, node_limit=200, **variant)
        check_the_end(instance, recording)
        check_each_step(instance, recording, variant)


@pytest.mark.parametrize("method", ["mm", "nbs", "bae-star", from_both_ends])
def test_the_two_sides_meet(method):
    _, recording = recorded(domains.graph([("S", "A", 2), ("A", "B", 3), ("B", "G", 7)], "S", "G"), method=method)
    last = len(recording) - 1
    there = {"A": 2, "B": 5, "G": 12}[states_of(recording, [recording.state[last]])[0]]
    sums = f"{there} from the start + {12 - there} to the goal = 12"
    assert captions.facts(recording, last).startswith(f"the two sides meet: {sums}")
    for step in list(recording.meetings)[:-1]:
        assert captions.event(recording, step) == "The two sides meet" and sums in captions.facts(recording, step)


def test_a_limit_keeps_the_best_solution_so_far():
    instance, recording = recorded(domains.romania(), method="ara-star", node_limit=4)
    check_the_end(instance, recording)
    assert recording.ending == "Solved in 3 moves, at a cost of 450: not proved optimal. It stopped at its node_limit."


@pytest.mark.parametrize(("events", "route"), [(4, []), (15, ["Arad", "Sibiu", "Fagaras", "Bucharest"])])
def test_a_cancelled_search_shows_only_a_solution_that_it_had(events, route, monkeypatch):
    def until_cancelled(trace):
        yield from itertools.islice(trace._events, events)
        raise Cancelled

    monkeypatch.setattr(search.Trace, "__iter__", until_cancelled)
    _, recording = recorded(domains.romania(), method="ara-star")
    assert recording.result is None and states_of(recording, recording.route(len(recording) - 1)) == route
    assert ("best solution so far costs 450" in recording.ending) == bool(route)


def test_a_solution_that_the_search_never_visited_is_retraced():
    def knows_the_way(problem):
        problem.successors(problem.start)
        return ["Sibiu", "Fagaras", "Bucharest"]

    instance, recording = recorded(domains.romania(), method=knows_the_way)
    check_the_end(instance, recording)
    assert [recording.g[step] for step, kind in enumerate(recording.kind) if kind == RETRACE] == [239, 450]


def test_moves_that_share_a_name():
    problem = textbook.Problem(0, lambda n: n == 5, lambda n: [("on", n + 1, 2), ("on", n + 3, 3)] if n < 5 else [])
    _, recording = recorded(problem, method="a-star")
    assert tuple(states_of(recording, recording.route(len(recording) - 1))) == recording.result.states


def test_captions():
    def said(kind, puzzle, **options):
        _, recording = recorded(puzzle, **options)
        return captions.facts(recording, recording.kind.index(kind))

    romania = domains.romania()
    assert said(BACK, romania, method="rbfs") == "g = 220, backed-up f = 417 · bound 413"
    assert said(GENERATE, romania, method="a-star", weight=2) == "g = 75, h = 374, f = 449, priority 823 · bound 732"
    assert said(EXPAND, romania, method="greedy") == "g = 0, h = 366, f = 366, priority 366"
    assert said(GOAL, domains.graph([("S", "G", 0.0012)], "S", "G"), method="breadth-first").startswith("g = 0.0012")
    assert said(START, mazes.Maze("S.E"), method="a-star", heuristic="manhattan") == "g = 0, h = 2, f = 2"
    assert list(map(captions.number, (1234567, 100, 2**0.5, 0, math.inf))) == ["1234567", "100", "1.41", "0", "∞"]


def test_an_estimate_that_comes_in_batches_is_shown():
    stack = domains.pancake([3, 1, 0, 2])
    batched = heuristics.batched(lambda states: [7] * len(states))
    recording = lab.watch(stack, batched)._recorded().recordings[0]
    assert {h for h in recording.h[:12] if h is not None} == {7}
