import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewest import InputError, textbook, tiles
from fewest.textbook import Problem, run

EDGES = st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.integers(0, 9)), max_size=12)


def cheapest(edges, goal):
    cost = dict.fromkeys(range(6), math.inf) | {goal: 0}
    for _ in range(6):
        for here, there, step in edges:
            cost[here] = min(cost[here], cost[there] + step)
    return cost


@given(EDGES, st.lists(st.floats(0, 1), min_size=6, max_size=6))
def test_every_search_agrees_with_bellman_ford(edges, shares):
    problem, cost = Problem.from_edges(edges, start=0, goal=5, directed=True), cheapest(edges, 5)

    def admissible(state):
        return int(shares[state] * min(cost[state], 99))

    exact = [textbook.a_star(problem, admissible), textbook.ida_star(problem, admissible)]
    exact += [textbook.a_star(problem), textbook.iterative_deepening(problem)]
    rough = [textbook.breadth_first(problem), textbook.depth_first(problem), textbook.greedy(problem, admissible)]
    for search in exact + rough:
        result = run(search)
        if cost[0] == math.inf:
            assert result.status == "unsolvable"
        else:
            assert result.status == "optimal" or search in rough
            assert result.length == cost[0] if result.status == "optimal" else result.length >= cost[0]
            assert (result.states[0], result.states[-1]) == (0, 5)


def test_a_star_reopens_a_node():
    edges = [("A", "B", 3), ("B", "C", 3), ("C", "D", 3), ("A", "C", 8), ("A", "D", 10)]
    problem = Problem.from_edges(edges, start="A", goal="D")
    result = run(textbook.a_star(problem, lambda state: {"A": 9, "B": 6}.get(state, 0)))
    assert (result.length, result.states) == (9, ("A", "B", "C", "D"))


def test_steps_say_why_a_node_was_cut():
    steps = list(textbook.iterative_deepening(Problem.from_edges(["AB", "BC"], start="A", goal="C")))
    assert [step.bound for step in steps if step.event == "start"] == [0, 1, 2]
    assert {step.reason for step in steps if step.event == "cut"} == {"f passes the bound", "already on this path"}


def test_boards_are_problems():
    board = tiles.Board("4 1 3/7 2 6/0 5 8")
    for search in (textbook.breadth_first, lambda problem: textbook.ida_star(problem, lambda b: b.manhattan)):
        result = run(search(tiles.problem(board)))
        assert (result.status, result.length) == ("optimal", 6)
        assert board.after("".join(result.actions)).is_solved


def test_an_endless_search_obeys_the_time_limit():
    endless = Problem(0, lambda state: False, lambda state: [("on", state + 1, 1)])
    assert run(textbook.a_star(endless), time_limit=0.01).status == "timeout"


def test_a_negative_cost_is_refused():
    with pytest.raises(InputError, match="negative"):
        run(textbook.a_star(Problem.from_edges([("A", "B", -1)], start="A", goal="B")))
