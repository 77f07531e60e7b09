"""A user's puzzle at each of the three levels, their heuristics, and their own searches."""

import io
from collections import deque

import matplotlib.pyplot as plt
import numpy as np
import pytest

import puzzles
from fewest import InputError, domains, lab, mario, mazes, search, textbook, tiles

plt.switch_backend("agg")


class Counter(search.Domain):
    """From 1 to a target, by doubling or adding one."""

    move_count = 2

    def allows(self, state, move):
        return state[0] < 50

    def apply(self, state, move):
        state[0] = 2 * state[0] if move else state[0] + 1


RING = {"left": [1, 2, 3, 4, 0], "swap": [1, 0, 2, 3, 4]}
LEVELS = {
    "problem": textbook.Problem(1, lambda n: n == 23, lambda n: [("+1", n + 1, 1), ("x2", 2 * n, 1)] * (n < 50)),
    "no code": domains.permutations([2, 0, 4, 1, 3], range(5), RING),
    "class": search.Instance(Counter(), [1], [23]),
}


def own_breadth_first(problem):
    queue, paths = deque([problem.start]), {problem.start: []}
    while queue:
        if problem.is_goal(state := queue.popleft()):
            return paths[state]
        for action, after, _ in problem.successors(state):
            if after not in paths:
                paths[after] = [*paths[state], action]
                queue.append(after)
    return None


def one(state):
    return 1


@pytest.mark.slow
@pytest.mark.parametrize("level", LEVELS)
def test_each_level_works_in_the_whole_lab(level):
    puzzle, result = LEVELS[level], search.solve(LEVELS[level])
    runs = lab.compare(
        [puzzle], ["a-star", "rbfs", own_breadth_first, textbook.a_star, search.heuristic(lambda s: 0, admissible=True)]
    )
    assert set(runs["length"]) == {result.length} and result.status == "optimal"
    assert list(runs["status"]) == ["optimal", "optimal", "bounded", "optimal", "optimal"]
    assert (runs["expanded"] > 0).all() and len(lab.summary(runs)) == 5

    assert lab.check_heuristic("none", on=puzzle).consistent
    check = lab.check_heuristic(one, on=puzzle)
    assert (check.exhaustive, check.overestimates, check.overestimate.board) == (True, 1, result.states[-1])
    assert "svg" in check._repr_html_() and "svg" in result._repr_html_()
    for draw in (lab.plot_nodes, lab.plot_times, lab.plot_lengths, lab.plot_solved):
        draw(runs).figure.savefig(io.BytesIO())
    assert lab.plot_estimates(["none", one], on=puzzle).lines and str(result.states[-1]) in str(check)
    assert lab.plot_iterations(result).lines and lab.plot_solution(result).texts and lab.plot_puzzle(puzzle).texts
    plt.close("all")


@pytest.mark.slow
@pytest.mark.parametrize("kind", puzzles.KINDS, ids=lambda kind: kind.__name__)
def test_every_domain_is_checked_drawn_and_searched_by_hand(kind):
    case = puzzles.cases(kind, 3)[2]
    check = lab.check_heuristic(case.heuristic, on=case.puzzle)
    assert check.admissible and (check.consistent or not case.consistent)
    own = search.solve(case.puzzle, method=textbook.a_star, heuristic=case.heuristic)
    assert own.length == pytest.approx(case.optimum())
    lab.plot_solution(own).figure.savefig(io.BytesIO())
    plt.close("all")


@pytest.mark.slow
def test_a_check_finds_the_nearest_counterexamples():
    check = lab.check_heuristic(lambda stack: 2 * (stack[0] == 2), on=domains.pancake([3, 1, 0, 2]))
    assert (check.boards, check.overestimate) == (24, ((2, 1, 0, 3), 2, 1))
    assert (check.jump.board, check.jump.estimate, check.jump.neighbour_estimate) == ((0, 1, 2, 3), 0, 2)
    flickering = lab.check_heuristic(puzzles.Flickering(), on=puzzles.cases(puzzles.knight, 2)[1].puzzle)
    assert (flickering.admissible, flickering.consistent) == (True, False)


@pytest.mark.slow
def test_a_large_space_gets_a_sample():
    check = lab.check_heuristic("max(gap,gap-2)", on=domains.pancake(np.random.default_rng(1).permutation(14)))
    assert (check.consistent, check.exhaustive, "sample" in repr(check)) == (True, False, True)


def test_a_class_that_is_defined_again_runs_its_new_code():
    def with_step(step):
        class Steps(search.Domain):
            move_count = 1

            def apply(self, state, move):
                state[0] += step

        return search.solve(search.Instance(Steps(), [0], [12]), method="ida-star").length

    assert [with_step(3), with_step(4)] == [4, 3]


@pytest.mark.slow
def test_a_cost_that_is_added_to_a_class_later_counts():
    class Later(Counter):
        pass

    assert search.solve(search.Instance(Later(), [1], [3]), method="ida-star").length == 2
    Later.cost = lambda self, state, move: 0.75
    assert search.solve(search.Instance(Later(), [1], [3]), method="ida-star").length == 1.5


def test_a_class_that_numba_cannot_compile_runs_as_python(caplog):
    class Words(Counter):
        def is_goal(self, state):
            return {"x": 23}.get(f"{'x':s}") == state.tolist()[0]

    assert search.solve(search.Instance(Words(), [1]), method="ida-star").length == 7
    assert "Words runs as plain Python" in caplog.text


@pytest.mark.parametrize("compiled", [True, False])
def test_an_index_out_of_range_names_the_method_and_the_state(compiled):
    class Careless(Counter):
        def __init__(self):
            self.tolls = np.ones(9)

        def cost(self, state, move):
            return self.tolls[state[0]]

    with pytest.raises(InputError, match=r"Careless.cost raised IndexError.* on the state \[(9|1\d)\] and move 0"):
        search.solve(search.Instance(Careless(), [1], [23]), method="ida-star", compiled=compiled)


def test_faults_in_a_class():
    class Refund(Counter):
        def cost(self, state, move):
            return 5 - state[0]

    class Returns(Counter):
        def apply(self, state, move):
            return state + 1

    class Rebinds(Counter):
        def apply(self, state, move):
            state = state + 1

    class Uphill(puzzles.Knight):
        def cost(self, state, move):
            return 1 + state[0]

    class Drift(Counter):
        undirected = True

        def apply(self, state, move):
            state[0] = (state[0] + 1) % 9

    with pytest.raises(InputError, match=r"Refund.cost gave -\d"):
        search.solve(search.Instance(Refund(), [1], [23]), method="ida-star")
    for arguments, cause in [
        ((Returns(), [1], [2]), "in place"),
        ((Rebinds(), [1], [2]), "changes nothing"),
        ((Drift(), [6], [3]), "no move leads back"),
        ((Uphill(5), [0, 0], [4, 4]), "no move leads back at that cost"),
        ((Counter(), [1]), "goal state or"),
        ((Counter(), [1.5], [2]), "whole numbers"),
        ((Counter(), [1], [2, 3]), "entries"),
        ((Counter, [1], [2]), "object of"),
    ]:
        with pytest.raises(InputError, match=cause):
            search.Instance(*arguments)


def gaps(stack, target):
    place, count = np.argsort(target), stack[-1] != target[-1]
    for index in range(len(stack) - 1):
        count += abs(place[stack[index]] - place[stack[index + 1]]) > 1
    return count


@pytest.mark.parametrize("method", ["ida-star", "bae-star"])
@pytest.mark.slow
def test_a_function_of_a_target_searches_like_the_name(method, caplog):
    stack = domains.pancake([5, 2, 7, 0, 3, 8, 6, 1, 4])
    own, named = (
        search.solve(stack, method=method, heuristic=h) for h in (search.heuristic(gaps, consistent=True), "gap")
    )
    assert (own.status, own.iterations, caplog.text) == ("optimal", named.iterations, "")


@pytest.mark.slow
def test_a_function_that_ignores_its_goal_is_not_used_backwards():
    def flickering(board, goal, width):
        total = 0
        for cell, tile in enumerate(board):
            total += (abs(cell // 3 - (tile - 1) // 3) + abs(cell % 3 - (tile - 1) % 3)) * (tile != 0)
        return total * (board[0] % 2)

    boards, table = tiles.random_boards(20, seed=1, shape=3), tiles.all_distances((3, 3))
    results = search.solve_all(boards, method="nbs", heuristic=tiles.heuristic(flickering, admissible=True))
    assert [(result.status, result.length) for result in results] == [("optimal", table[board]) for board in boards]


@pytest.mark.slow
def test_a_promise_that_the_solution_disproves_proves_nothing():
    stack = domains.pancake([5, 2, 7, 0, 3, 8, 6, 1, 4])
    result = search.solve(
        stack, heuristic=search.heuristic(lambda stack, target: 3 * gaps(stack, target), admissible=True)
    )
    assert (result.status, result.lower_bound, "not admissible" in result.note) == ("bounded", 0, True)


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda stack: stack[stack[0] + 2], r"IndexError.* on \(\d, \d, \d, \d\)"),
        (lambda stack: 1 if stack[0] == 3 else None, "gave None"),
        (lambda stack: 6 // stack[0], "divide by zero"),
        (lambda: 0, "must take a state"),
    ],
)
def test_a_faulty_function_gives_one_error(function, cause, capfd):
    with pytest.raises(InputError, match=cause):
        search.solve(domains.pancake([3, 1, 0, 2]), heuristic=function)
    assert "Traceback" not in capfd.readouterr().err


@pytest.mark.slow
def test_functions_see_states_as_results_show_them():
    for puzzle in (domains.burnt_pancake([2, -1]), domains.hanoi(2), domains.permutations("ba", "ab", [[1, 0]])):
        seen = set()
        result = search.solve(puzzle, heuristic=lambda state, seen=seen: seen.add(tuple(state)) or 0, method="a-star")
        assert set(result.states[:-1]) <= seen
    level = mario.Level(["-----", "-----", "---E-", "XXXXX"], start=(0, 2))
    result = search.solve(level, heuristic=lambda state: len(state.walkers) + 4 - state.x)
    assert (result.estimate, result.status) == (5, "bounded")


def test_a_maze_has_one_set_of_heuristics():
    maze = mazes.random_maze(5, 5, coins=2, seed=1)
    assert mazes.solve(maze, heuristic="manhattan").length == mazes.shortest_steps(maze)
    assert lab.watch(maze, "spanning-tree").results[0].length == mazes.shortest_steps(maze)


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda problem: [9], "cannot be made"),
        (lambda problem: [2], "no goal"),
        (lambda problem: 3, "list of actions"),
        (lambda problem: problem.missing, "AttributeError"),
    ],
)
def test_a_search_of_your_own_is_checked(function, cause):
    with pytest.raises(InputError, match=cause):
        search.solve(domains.pancake([3, 1, 0, 2]), method=function)


def test_a_search_of_your_own_keeps_to_the_limits():
    result = search.solve(domains.hanoi(12), method=own_breadth_first, node_limit=100)
    assert (result.status, result.expanded) == ("node-limit", 100)
