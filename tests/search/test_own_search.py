"""A user's own search, compiled and as Python."""

import heapq
import math
import random

import psutil
import pytest

from fewest import InputError, domains, lab, mario, mazes, search, textbook, tiles

STACK = domains.pancake([5, 1, 7, 3, 0, 6, 2, 4])
BOARD = tiles.Board("1 3 2/4 6 5/7 8 0")


def a_star(problem, h, weight=1, *, ties="newest"):
    best, came_from = {problem.start: 0}, {}
    frontier, arrival = [], 0
    heapq.heappush(frontier, (weight * h(problem.start), h(problem.start), 0, 0, problem.start))
    while frontier:
        f, _, _, g, state = heapq.heappop(frontier)
        if g > best[state]:
            problem.count("stale")
            continue
        problem.prove(f / weight)
        if problem.is_goal(state):
            actions = []
            while state != problem.start:
                action, state = came_from[state]
                actions.append(action)
            return actions[::-1]
        for action, child, cost in problem.successors(state):
            if g + cost < best.get(child, math.inf):
                best[child], came_from[child] = g + cost, (action, state)
                arrival += -1 if ties == "newest" else 1
                heapq.heappush(frontier, (g + cost + weight * h(child), h(child), arrival, g + cost, child))
                problem.count("pushed")
    problem.prove(math.inf)
    return None


def deepen(problem, h, state, parent, left, actions):
    if h(state) > left:
        return False
    if problem.is_goal(state):
        return True
    for action in problem.actions(state, parent):
        child, cost = problem.child(state, action)
        if deepen(problem, h, child, state, left - cost, actions):
            actions.append(action)
            return True
    return False


def ida_star(problem, h):
    actions, bound = problem.actions(problem.start)[:0], 0
    while not deepen(problem, h, problem.start, problem.start, bound, actions):
        bound += 1
        problem.prove(bound)
    return actions[::-1]


def from_the_goal(problem, h, h_back):
    """It sorts states, and returns states."""
    back, after, frontier = problem.reversed(), {problem.goal: problem.goal}, [(0, problem.goal)]
    while True:
        _, state = heapq.heappop(frontier)
        if back.is_goal(state):
            break
        for _, before, _ in back.successors(state):
            if before not in after:
                after[before] = state
                heapq.heappush(frontier, (h_back(before), before))
    states = [state]
    while states[-1] != problem.goal:
        states.append(after[states[-1]])
    return states


def children(problem, states):
    lists = [problem.successors(state) for state in states]  # They must not share one list.
    for place in range(len(states)):
        for _, child, _ in lists[place]:
            yield states[place], child


def beam(problem, h, width=7):
    """It has a generator, a set, and a sort whose ties matter."""
    layer, parent, seen = [problem.start], {problem.start: problem.start}, {problem.start}
    while problem.goal not in seen:
        candidates = [(h(problem.start), problem.start)][:0]
        for state, child in children(problem, layer):
            if child not in seen:
                seen.add(child)
                parent[child] = state
                candidates.append((h(child), child))
        layer = [pair[1] for pair in sorted(candidates, key=lambda pair: pair[0])[:width]]
    states = [problem.goal]
    while states[0] != problem.start:
        states.insert(0, parent[states[0]])
    return states


def facts(result):
    counts = result.expanded, result.generated, result.iterations, result.counters
    return result.status, result.length, result.lower_bound, result.moves, *counts


@pytest.mark.slow
@pytest.mark.parametrize(
    ("function", "puzzle", "options"),
    [
        (a_star, BOARD, {"heuristic": "linear-conflict", "weight": 2, "ties": "oldest"}),
        (a_star, domains.grid(["S9.1", ".2#.", "3..G"], diagonal=True), {}),
        (a_star, mario.Level(["-" * 9] * 3 + ["XXXX-XXXX"]), {}),
        (ida_star, STACK, {"heuristic": "gap"}),
        (beam, STACK, {"heuristic": "gap"}),
        (from_the_goal, STACK, {"heuristic": "gap"}),
    ],
)
def test_compiled_or_not(function, puzzle, options):
    for limit in None, 3:
        ways = [
            search.solve(puzzle, method=function, compiled=way, node_limit=limit, **options) for way in (True, False)
        ]
        assert (ways[0].compiled, facts(ways[0])) == (True, facts(ways[1]))
        assert limit or ways[0].length >= search.solve(puzzle, compiled=False).length


@pytest.mark.parametrize("puzzle", [BOARD, STACK, domains.romania(), mazes.random_maze(7, 7, coins=2, seed=1)])
def test_it_is_counted_as_the_built_in_one_is(puzzle):
    own, built_in = (search.solve(puzzle, method=method, compiled=False) for method in (a_star, "a-star"))
    assert facts(own)[:-1] == facts(built_in)[:-1]
    assert own.counters["pushed"] <= own.generated


def test_its_bound_counts_only_under_an_admissible_heuristic():
    assert (
        search.solve(
            STACK, method=a_star, heuristic=lambda state: 0 * state[0], compiled=False, node_limit=9
        ).lower_bound
        == 0
    )
    assert search.solve(STACK, method=a_star, heuristic="gap", compiled=False, node_limit=1).lower_bound > 5
    assert search.solve(domains.graph([(0, 1), (2, 3)], 0, 3), method=a_star, compiled=False).status == "unsolvable"


@pytest.mark.parametrize("claim", [450, 451, math.inf])
def test_a_false_bound_is_not_believed(claim):
    def boaster(problem):
        problem.prove(claim)
        return ["Sibiu", "Fagaras", "Bucharest"] if claim < math.inf else None

    result = search.solve(domains.romania(), method=boaster, compiled=False)
    assert (result.status in ("bounded", "incomplete"), result.lower_bound) == (True, 0)
    assert "but one costs 418" in result.false_promise


def names_a_city(problem):
    return problem.actions(problem.start)[:0] if problem.start == "Arad" else None


def peeks(problem):
    return problem.actions(problem.start)[:0] if problem.start[0] == "A" else None


@pytest.mark.parametrize("function", [names_a_city, peeks])
def test_a_search_that_looks_into_states_runs_as_python(function, caplog):
    result = search.solve(domains.romania("Arad", "Arad"), method=function)
    assert (result.compiled, result.length) == (False, 0)
    assert f"In {function.__name__}, line" in caplog.text and "not look into them" in caplog.text


def hoards(problem, *, expands):
    seen = {0: problem.start}
    while True:
        seen[len(seen)] = problem.start
        if expands:
            problem.successors(problem.start)
        if len(seen) < 0:
            return


@pytest.mark.slow
def test_limits_stop_compiled_code_and_free_its_memory():
    def ending(**options):
        result = search.solve(STACK, method=hoards, **options)
        assert result.compiled
        return result.status

    assert ending(expands=False, time_limit=0.05) == "timeout"
    before = psutil.Process().memory_info().rss
    assert ending(expands=False, memory_limit=300 << 20) == "out-of-memory"
    assert ending(expands=True, node_limit=5_000_000) == "node-limit"
    assert psutil.Process().memory_info().rss < before + (100 << 20)


def test_mistakes_are_named():
    def counts(problem, *, name):
        problem.count(name)

    with pytest.raises(InputError, match="cannot be 'expanded'"):
        search.solve(STACK, method=counts, name="expanded", compiled=False)
    with pytest.raises(InputError, match="missing a required argument: 'name'"):
        search.solve(STACK, method=counts)
    with pytest.raises(InputError, match=r"wieght.*weight"):
        search.solve(STACK, method=a_star, wieght=2)
    with pytest.raises(InputError, match="h_back needs a reversible domain"):
        search.solve(mazes.Maze("S.C"), method=from_the_goal)


@pytest.mark.parametrize("function", [a_star, ida_star, from_the_goal])
def test_it_can_be_watched(function):
    stack = domains.pancake([3, 1, 0, 2])
    [run] = lab.watch(stack, function, heuristic="gap")._recorded().recordings
    assert run.result.moves == search.solve(stack, method=function, heuristic="gap", compiled=False).moves


@pytest.mark.parametrize("seed", range(10))
def test_a_problem_with_predecessors_is_searched_from_both_ends(seed):
    rng = random.Random(seed)
    names = [(letter, number) for letter in "abc" for number in range(3)]
    edges = [(*rng.sample(names, 2), rng.choice([1, 2, 2.5, 7])) for _ in range(20)]
    problem = textbook.Problem.from_edges(edges, start=names[0], goal=names[-1], directed=True)
    lengths = {search.solve(problem, method=method).length for method in ("uniform-cost", "mm", "nbs", "bae-star")}
    assert len(lengths) == 1


def test_a_problem_is_held_to_its_goal_and_predecessors():
    def up(number):
        return [("up", number + 1, 1)] if number < 9 else []

    with pytest.raises(InputError, match="no move leads back"):
        search.solve(textbook.Problem(0, lambda n: n == 5, up, 5, lambda n: [("down", n - 2, 1)]), method="mm")
    with pytest.raises(InputError, match="one goal is 5, but its is_goal gives True for 3"):
        search.solve(
            textbook.Problem(0, lambda n: n in (3, 5), up, 5, lambda n: [("down", n - 1, 1)][: n > 0]), method="mm"
        )


def test_a_search_that_begins_at_the_optimum_needs_no_expansion():
    result = search.solve(domains.pancake([1, 0, 2]), method=a_star, heuristic="gap", compiled=False)
    assert (result.necessary, result.expanded) == (0, 1)


def test_states_from_the_goal_are_known_as_states():
    with pytest.raises(InputError, match="must begin with the start"):
        search.solve(
            domains.romania(), method=lambda problem: ["Bucharest", "Fagaras", "Sibiu", "Arad"], compiled=False
        )


def test_two_heuristics_of_one_name_get_a_column_each():
    def at_most(most):
        return lambda stack: min(int(stack[0] != 0), most)

    variants = {
        "one": {"method": "a-star", "heuristic": at_most(1)},
        "other": {"method": "mm", "heuristic": at_most(0)},
    }
    runs = lab.compare([domains.pancake([1, 2, 0])], variants, compiled=False)
    assert "lambda (2)" in lab.latex_table(runs, across="heuristic")


def test_a_reversible_problem_is_measured_from_its_goal():
    problem = textbook.Problem.from_edges([("A", "B", 2), ("B", "C", 3), ("D", "B", 1)], start="A", goal="C")
    assert search.depth_counts(problem) == [1, 1, 2]
    assert lab.check_heuristic({"A": 5, "B": 3, "C": 0, "D": 4}.get, on=problem).consistent
    assert not lab.check_heuristic({"A": 5, "B": 3, "C": 0, "D": 5}.get, on=problem).admissible
