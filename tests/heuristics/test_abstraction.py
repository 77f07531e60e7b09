"""Pattern databases from a user's function, against plain Bellman-Ford on puzzles that are small enough for it."""

import math
import os
import random
import signal
from typing import NamedTuple

import numpy as np
import pytest

from fewest import InputError, TooLargeError, domains, heuristics, lab, mazes, search, textbook, tiles
from fewest.heuristics import distances, forgetting

AS_PYTHON = {"compiled": False}
ONE_WAY = ["a-star", "ida-star", "rbfs", "ara-star"]
BOTH_WAYS = ["bae-star", "mm", "nbs"]
STACK = domains.pancake([5, 1, 3, 0, 6, 2, 4])


@pytest.fixture(autouse=True)
def _as_python_and_afresh(monkeypatch):
    monkeypatch.setattr(distances, "PYTHON_SECONDS", math.inf)
    forgetting.recent_tables.clear()


@pytest.fixture
def compile_at_once(monkeypatch):
    monkeypatch.setattr(distances, "PYTHON_SECONDS", 0)
    monkeypatch.setattr(distances, "PYTHON_EDGES", 0)


@pytest.fixture
def builds(monkeypatch):
    """A list that grows by each table that is built."""
    made, build = [], distances._Builder.build

    def counted(builder, goal):
        made.append(build(builder, goal))
        return made[-1]

    monkeypatch.setattr(distances._Builder, "build", counted)
    return made


class Arrows(search.Domain):
    """Any directed graph. A state is a vertex, and a move is the vertex that it leads to."""

    def __init__(self, costs):
        self.costs, self.move_count = np.array(costs, float), len(costs)

    def cost(self, state, move):
        return self.costs[state[0], move]

    def apply(self, state, move):
        state[0] = move

    def reversed(self):
        return Arrows(self.costs.T)


class ArrowsToAny(Arrows):
    def __init__(self, costs, goals):
        super().__init__(costs)
        self.goals = np.isin(np.arange(len(costs)), goals)

    def is_goal(self, state):
        return self.goals[state[0]]


class Case(NamedTuple):
    costs: np.ndarray
    goals: list
    groups: np.ndarray  # each vertex's simpler vertex
    simpler_costs: np.ndarray
    simpler_goals: list


def random_case(seed, goal_count):
    """Sparse, so that it has dead ends, and states that the start does not lead to."""
    rng, size, simpler_size = random.Random(seed), 14, 9
    costs = np.full((size, size), math.inf)
    for _ in range(rng.randrange(20, 36)):
        costs[tuple(rng.sample(range(size), 2))] = rng.choice([0, 1, 1, 2, 2.5, 7])
    groups, goals = np.array([rng.randrange(simpler_size) for _ in range(size)]), rng.sample(range(1, size), goal_count)
    simpler_costs = np.full((simpler_size, simpler_size), math.inf)
    np.minimum.at(simpler_costs, (groups[:, None], groups), costs)
    np.fill_diagonal(simpler_costs, math.inf)
    return Case(costs, goals, groups, simpler_costs, groups[goals].tolist())


def bellman_ford(costs, goals):
    left = np.where(np.isin(np.arange(len(costs)), goals), 0, math.inf)
    for _ in costs:
        left = np.minimum(left, (costs + left).min(axis=1))
    return left


def problem_of(costs, goals):
    return textbook.Problem(0, goals.__contains__, lambda a: [(b, b, cost) for b, cost in enumerate(costs[a].tolist())])


def puzzle_and_heuristic(case, form, groups=None):
    groups = case.groups if groups is None else groups
    if form == "problem":
        puzzle, simpler = problem_of(case.costs, case.goals), problem_of(case.simpler_costs, case.simpler_goals)
        return puzzle, heuristics.abstraction(lambda vertex: int(groups[vertex]), admissible=True, simpler=simpler)
    if form == "one goal":
        puzzle, simpler = search.Instance(Arrows(case.costs), [0], case.goals), Arrows(case.simpler_costs)
    else:
        puzzle = search.Instance(ArrowsToAny(case.costs, case.goals), [0])
        simpler = ArrowsToAny(case.simpler_costs, case.simpler_goals)
    return puzzle, heuristics.abstraction(lambda state: groups[state], admissible=True, simpler=simpler)


FORMS = {"one goal": 1, "several goals": 3, "problem": 2}


@pytest.mark.parametrize("form", FORMS)
def test_its_values_are_the_simpler_puzzles_distances_and_every_method_is_right(form):
    seen = set()
    for seed in range(40):
        case = random_case(seed, FORMS[form])
        puzzle, heuristic = puzzle_and_heuristic(case, form)
        truth = bellman_ford(case.costs, case.goals)[0]
        left = bellman_ford(case.simpler_costs, case.simpler_goals)
        is_listed = bellman_ford(case.simpler_costs.T, case.groups[:1]) < math.inf
        expected = np.where(is_listed & (left[case.groups[0]] < math.inf), left, 0)[case.groups]
        estimate = heuristics.function(heuristic, on=puzzle)
        assert [estimate(v if form == "problem" else [v]) for v in range(len(case.costs))] == expected.tolist(), seed
        for method in ONE_WAY + (BOTH_WAYS if form == "one goal" else []):
            result = search.solve(puzzle, method=method, heuristic=heuristic, **AS_PYTHON)
            wanted = ("optimal", truth) if truth < math.inf else ("unsolvable", None)
            assert (result.status, result.length, result.false_promise) == (*wanted, ""), (seed, method)
        if truth < math.inf:
            seen |= {"dead end"} if math.inf in expected else set()
            seen |= set() if is_listed[case.groups].all() else {"missing"}
    assert seen == {"dead end", "missing"}


@pytest.mark.parametrize("form", FORMS)
def test_a_function_that_is_no_abstraction_proves_nothing_false(form):
    caught = 0
    for seed in range(40):
        case = random_case(seed, FORMS[form])
        puzzle, heuristic = puzzle_and_heuristic(case, form, np.random.default_rng(seed).permutation(case.groups))
        truth = bellman_ford(case.costs, case.goals)[0]
        for method in ["a-star", "ida-star"] + (BOTH_WAYS if form == "one goal" else []):
            result = search.solve(puzzle, method=method, heuristic=heuristic, **AS_PYTHON)
            assert (math.inf if result.status == "unsolvable" else result.lower_bound) <= truth, (seed, method)
            caught += bool(result.false_promise)
    assert caught > 20


def test_the_way_back_is_the_distance_from_the_simpler_start(job):
    for seed in range(20):
        case = random_case(seed, 1)
        puzzle, heuristic = puzzle_and_heuristic(case, "one goal")
        come = bellman_ford(case.simpler_costs.T, case.groups[:1])
        expected = np.minimum(come, come[come < math.inf].max())[case.groups]
        back = puzzle.recipe(heuristic).make(job, True).plain()
        assert [back.estimate(None, np.array([v])) for v in range(len(expected))] == expected.tolist()


def small_ones_alike(stack):
    return np.maximum(stack, 3)


ALIKE = heuristics.abstraction(small_ones_alike, admissible=True)


def test_it_agrees_with_a_built_in_pattern_database():
    own, built_in = (heuristics.function(each, on=STACK) for each in (ALIKE, "pdb(4 5 6)"))
    stacks = domains.random_instances(STACK, 50, seed=1)
    assert list(map(own, stacks)) == list(map(built_in, stacks))


def fewer_coins(state):
    cell, coins = state
    return cell, frozenset(coin for coin in coins if coin[0] < 4)


BOARD = tiles.Board("4 5 0/1 2 3")
BUILT_IN = {
    "pancake": (STACK, small_ones_alike),
    "burnt": (domains.burnt_pancake([3, -1, 4, -2]), lambda stack: np.where(np.abs(stack) < 3, 0, stack)),
    "topspin": (domains.topspin([0, 4, 2, 5, 1, 3]), small_ones_alike),
    "cube": (domains.cube("R U F'"), lambda stickers: np.where(stickers < 2, stickers, -1)),
    "letters": (
        domains.permutations("dbca", "abcd", [[1, 2, 3, 0], [1, 0, 2, 3]], [1, 0.5]),
        lambda row: [letter if letter in "ab" else None for letter in row],
    ),
    "hanoi": (domains.hanoi(4), lambda pegs: np.where(np.arange(4) < 1, -1, pegs)),
    "board": (BOARD, lambda cells: np.minimum(cells, 3)),
    "heavy": (domains.heavy_tiles(BOARD), lambda cells: np.where(cells > 3, cells, np.minimum(cells, 1))),
    "grid": (domains.grid(["S9.", "12.", ".3G"]), lambda cell: (cell[0], cell[1])),
    "graph": (domains.romania(), lambda town: town),
    "maze": (mazes.random_maze(7, 7, coins=4, seed=1), fewer_coins),
}


@pytest.mark.parametrize("kind", BUILT_IN)
def test_on_the_built_in_domains(kind):
    puzzle, forget = BUILT_IN[kind]
    heuristic = heuristics.abstraction(forget, admissible=True)
    blind = search.solve(puzzle, method="uniform-cost", **AS_PYTHON)
    for method in ["a-star"] if kind == "maze" else ["auto", "a-star", "bae-star"]:
        result = search.solve(puzzle, method=method, heuristic=heuristic, **AS_PYTHON)
        assert (result.status, result.length) == ("optimal", blind.length) and result.estimate > 0


@pytest.mark.parametrize("method", search.methods())
def test_without_a_promise_no_method_that_asks_it_proves_anything(method):
    if search.registry.METHODS[method].informed:
        result = search.solve(STACK, method=method, heuristic=heuristics.abstraction(small_ones_alike), **AS_PYTHON)
        assert (result.status, result.lower_bound) == ("bounded", 0)
    else:
        with pytest.raises(InputError, match="takes no heuristic"):
            search.solve(STACK, method=method, heuristic=ALIKE)


def test_the_simpler_puzzle_may_be_another_instance():
    large_disks = heuristics.abstraction(lambda pegs: pegs[2:], admissible=True, simpler=domains.hanoi(3))
    result = search.solve(domains.hanoi(5), heuristic=large_disks, **AS_PYTHON)
    assert (result.status, result.estimate, result.length) == ("optimal", 7, 31)


def test_it_combines():
    other = heuristics.abstraction(lambda stack: np.minimum(stack, 3), admissible=True)
    first, second = (search.solve(STACK, heuristic=each, **AS_PYTHON) for each in (ALIKE, other))
    for combined, status, estimate in [
        (heuristics.maximum(ALIKE, other), "optimal", max(first.estimate, second.estimate)),
        (ALIKE / 2 + other / 2, "optimal", (first.estimate + second.estimate) / 2),
        (ALIKE + other, "bounded", first.estimate + second.estimate),
    ]:
        result = search.solve(STACK, heuristic=combined, **AS_PYTHON)
        assert (result.status, result.estimate) == (status, estimate)


class Line(search.Domain):
    """A counter that goes up by 1, and ends at its last value."""

    move_count = 1

    def __init__(self, last):
        self.last = last

    def allows(self, state, move):
        return state[0] < self.last

    def apply(self, state, move):
        state[0] += 1

    def is_goal(self, state):
        return state[0] == self.last


def test_the_promise_is_tested_along_all_of_a_solution_and_inside_a_combination():
    class Large(search.Instance):
        def moves_to_test(self, heuristic):
            return 0

    stumbling = heuristics.abstraction(lambda state: state - (state == 150), admissible=True, name="stumbling")
    result = search.solve(Large(Line(300), [0]), heuristic=heuristics.maximum(stumbling, "none"), **AS_PYTHON)
    assert (result.status, result.length, result.lower_bound) == ("bounded", 300, 0)
    backwards = heuristics.abstraction(lambda state: state + (state == 150) * 2, admissible=True)
    result = search.solve(Large(Line(300), [0]), heuristic=backwards, **AS_PYTHON)
    assert "from (150,) to (151,) costs 1, and no move leads from [152] to [151]" in result.false_promise


def test_a_start_is_never_called_a_dead_end(caplog):
    past_the_goal = heuristics.abstraction(lambda state: [99], admissible=True)
    for method in "ida-star", "a-star":
        result = search.solve(search.Instance(Line(5), [0]), method=method, heuristic=past_the_goal, **AS_PYTHON)
        assert (result.status, result.length) == ("bounded", 5)
        assert "the goal (5,) becomes [99], which is no goal" in result.false_promise
    assert "leaves no way from the start to a goal" in caplog.text


def in_place(state):
    state[0] = 0
    return state


LINE = search.Instance(Line(5), [0])
COUNTING = textbook.Problem(0, lambda number: number == 5, lambda number: [("up", number + 1, 1)])


@pytest.mark.parametrize(
    ("puzzle", "forget", "message"),
    [
        (STACK, lambda state: state[1:], "no state of the simpler puzzle: its length is wrong"),
        (STACK, lambda state: None, "returned None"),
        (STACK, in_place, "changed its argument on (5, 1, 3"),
        (STACK, lambda state: state / 2, "a flat row of whole numbers"),
        (STACK, lambda state: state[99], "raised IndexError"),
        (LINE, lambda state: state if state[0] < 3 else None, "returned None on (3,)"),
        (search.Instance(Line(5), np.zeros(1, np.int8)), lambda state: state + 300, "does not fit the start's type"),
        (COUNTING, lambda number: [number], "no state of the simpler puzzle"),
        (BOARD, lambda cells: cells + 1, "just one 0"),
        (domains.heavy_tiles(BOARD), lambda cells: np.where(cells > 2, -1, cells), "costs -1"),
        (domains.hanoi(3), lambda pegs: pegs + 1, "each disk's peg"),
        (domains.grid(["S.G"]), lambda cell: cell - 5, "a row and a column of the grid"),
        (domains.romania(), str.lower, "gave 'arad', which is no state"),
        (BUILT_IN["maze"][0], lambda state: ((99, 99), state[1]), "outside the simpler puzzle"),
    ],
)
def test_a_bad_function_gets_a_clear_error(puzzle, forget, message):
    with pytest.raises(InputError) as error:
        search.solve(puzzle, method="a-star", heuristic=heuristics.abstraction(forget), **AS_PYTHON)
    assert message in str(error.value)


def test_bad_arguments():
    for forget, simpler in ("gap", None), (lambda state, goal: state, None), (small_ones_alike, [1, 2]):
        with pytest.raises(InputError):
            heuristics.abstraction(forget, simpler=simpler)


ENDLESS = search.Instance(Line(10**18), [0])


@pytest.mark.parametrize("puzzle", [ENDLESS, COUNTING])
def test_an_endless_puzzle_stops_at_the_memory_limit(puzzle):
    with pytest.raises(TooLargeError, match=r"perhaps has no end.*Forget more"):
        search.solve(puzzle, heuristic=heuristics.abstraction(lambda state: state), memory_limit=200_000, **AS_PYTHON)


def test_ctrl_c_stops_the_building():
    def successors(number):
        if number == 1000:
            os.kill(os.getpid(), signal.SIGINT)
        return [("up", number + 1, 1)]

    with pytest.raises(KeyboardInterrupt):
        search.solve(textbook.Problem(0, lambda n: n == 5, successors), heuristic=heuristics.abstraction(lambda n: n))


def test_one_table_serves_every_start_and_counts_against_the_limit(builds):
    stacks, large = domains.random_instances(STACK, 5, seed=1), heuristics.abstraction(lambda stack: stack)
    runs = lab.compare(stacks, [large], method="a-star", **AS_PYTHON)
    [table] = builds
    assert len(table.space.states) == math.factorial(7) and set(runs["table_bytes"]) == {table.size}
    with pytest.raises(TooLargeError):
        search.solve(STACK, heuristic=large, memory_limit=table.size, **AS_PYTHON)


def test_a_table_from_a_users_python_is_not_kept(monkeypatch):
    problem = textbook.Problem(0, lambda n: n == 3, lambda n: [("up", min(n + 1, 3), int(os.environ["PRICE"]))])
    for price in 5, 1:
        monkeypatch.setenv("PRICE", str(price))
        assert search.solve(problem, heuristic=heuristics.abstraction(lambda n: n)).estimate == 3 * price


def test_a_runs_file_follows_the_functions_code(tmp_path):
    def measured(forget):
        heuristic = heuristics.abstraction(forget, admissible=True, name="mine")
        lab.compare([STACK], [heuristic], out=tmp_path / "runs.csv", **AS_PYTHON)
        return len((tmp_path / "runs.csv").read_text().splitlines())

    first = measured(lambda stack: np.maximum(stack, 3))
    assert measured(lambda stack: np.maximum(stack, 3)) == first
    assert measured(lambda stack: np.maximum(stack, 3) + 0) == first + 1


@pytest.mark.slow
def test_check_heuristic():
    assert lab.check_heuristic(ALIKE, on=STACK).consistent
    assert not lab.check_heuristic(heuristics.abstraction(lambda stack: np.roll(stack, 1)), on=STACK).admissible


def counts(result):
    return result.status, result.length, result.estimate, result.expanded, result.generated


@pytest.mark.slow
@pytest.mark.parametrize(("form", "method"), [("one goal", "bae-star"), ("several goals", "a-star")])
def test_compiled_it_gives_the_same_counts(form, method, request, builds, caplog):
    cases = [random_case(seed, FORMS[form]) for seed in range(4)]

    def solved(compiled):
        pairs = (puzzle_and_heuristic(case, form) for case in cases)
        return [counts(search.solve(puzzle, method=method, heuristic=h, compiled=compiled)) for puzzle, h in pairs]

    plain = solved(False)
    assert not any(table.was_compiled for table in builds)
    request.getfixturevalue("compile_at_once")
    assert solved(True) == plain
    assert any(table.was_compiled for table in builds) and "Python" not in caplog.text


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["burnt", "hanoi", "board", "grid", "graph"])
def test_compiled_on_the_built_in_domains(kind, request, caplog):
    puzzle, forget = BUILT_IN[kind]
    options = {"method": "a-star", "heuristic": heuristics.abstraction(forget, admissible=True)}
    plain = search.solve(puzzle, **options, **AS_PYTHON)
    forgetting.recent_tables.clear()
    request.getfixturevalue("compile_at_once")
    assert counts(search.solve(puzzle, **options)) == counts(plain) and "Python" not in caplog.text


@pytest.mark.slow
def test_a_compiled_table_is_kept_until_the_rules_change_and_an_edit_to_the_function_counts(compile_at_once, builds):
    least = np.zeros(1, np.int64)
    heuristic = heuristics.abstraction(lambda state: np.maximum(state, least[0]), admissible=True)
    for last, least[0], tables in (9, 0, 1), (9, 0, 1), (8, 0, 2), (8, 3, 3):
        assert search.solve(search.Instance(Line(last), [0]), heuristic=heuristic).estimate == last - least[0]
        assert len(builds) == tables


@pytest.mark.slow
def test_a_class_that_fails_or_does_not_compile_goes_on_as_python(compile_at_once, caplog):
    class Failing(Line):
        def allows(self, state, move):
            return 1 // (int(state[0]) - 700) < 5

    class Wordy(Line):
        def allows(self, state, move):
            return int(state.tolist()[0]) < self.last

    same = heuristics.abstraction(lambda state: state)
    with pytest.raises(InputError, match=r"Failing.next_move raised ZeroDivisionError.* on the state \[700\]"):
        search.solve(search.Instance(Failing(5), [0]), heuristic=same, **AS_PYTHON)
    assert search.solve(search.Instance(Wordy(200), [0]), heuristic=same, **AS_PYTHON).estimate == 200
    assert "Wordy runs as plain Python" in caplog.text
