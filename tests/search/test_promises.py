"""A promise that a search, a solution or a test shows false is worth nothing, now or later."""

import itertools
import json
import random

import numpy as np
import pytest

import puzzles
from fewest import InputError, domains, heuristics, lab, search, textbook, tiles
from fewest.tiles.ida import checkpoint as checkpoints
from fewest.tiles.references.link import _has_a_short_cut
from fewest.tiles.references.reference import Reference

PLAIN = {"compiled": False}
EDGES = [("S", "A", 1), ("A", "G", 1), ("S", "G", 5)]
FAR = tiles.Board("8 6 7/2 5 4/3 0 1")  # 31 moves
BOTH_ENDS = ("mm", "nbs", "bae-star")


@pytest.mark.parametrize("promise", ["admissible", "consistent"])
@pytest.mark.parametrize("method", ["a-star", "ida-star", "rbfs", "ara-star", "focal", textbook.a_star])
@pytest.mark.parametrize("high", [9, np.inf])
def test_an_overestimate_beside_the_solution(promise, method, high):
    liar = search.heuristic({"S": 0, "A": high, "G": 0}.get, name="liar", **{promise: True})
    for puzzle in (domains.graph(EDGES, "S", "G"), textbook.Problem.from_edges(EDGES, start="S", goal="G")):
        for heuristic in (liar, heuristics.maximum(liar, "none")):
            result = search.solve(puzzle, method=method, heuristic=heuristic, **PLAIN)
            assert (result.status, result.length, result.lower_bound) == ("bounded", 5, 0)
            assert "for 'A', which needs 1" in result.false_promise and result.false_promise in result.note


def test_a_false_dead_end_proves_nothing_unsolvable():
    problem = textbook.Problem.from_edges(EDGES[:2], start="S", goal="G")
    liar = search.heuristic({"S": 0, "A": np.inf, "G": 0}.get, admissible=True)
    assert search.solve(problem, method="ida-star", heuristic=liar).status == "incomplete"


def test_a_jump_that_only_the_search_saw():
    """It is far from the solution, where the test of the moves around that does not reach."""
    grid = domains.grid(np.ones((60, 60)), (30, 0), (30, 50))
    jumpy = search.heuristic(lambda cell: 3 * (cell[0] == 50 and cell[1] == 5), consistent=True)
    assert "not consistent" in search.solve(grid, heuristic=jumpy, **PLAIN).false_promise


class Line(search.Domain):
    move_count, undirected = 3, True

    def __init__(self, shortcut=(-9, -9)):
        self.shortcut = shortcut

    def allows(self, state, move):
        return state[0] == self.shortcut[0] if move == 2 else 0 <= state[0] + 2 * move - 1 <= 1000

    def apply(self, state, move):
        state[0] = self.shortcut[1] if move == 2 else state[0] + 2 * move - 1


@pytest.mark.parametrize("method", BOTH_ENDS)
def test_a_one_way_move_far_from_both_ends(method):
    with pytest.raises(InputError, match=r"not reversible as it says: a move from \[520\]"):
        search.solve(search.Instance(Line((520, 800)), [0], [1000]), method=method, **PLAIN)


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize(("promise", "cause"), [({"least_cost": 1}, "least_cost"), ({"whole_costs": True}, "whole")])
def test_a_domains_promises_about_its_costs(promise, cause, compiled):
    class Cheap(Line):
        undirected = False

        def cost(self, state, move):
            return 0.5 if state[0] == 3 else 1.0

    vars(domain := Cheap()).update(promise)
    with pytest.raises(InputError, match=rf"Cheap.cost gave 0.5, .*{cause}"):
        search.solve(search.Instance(domain, [0], [5]), method="ida-star", compiled=compiled)


def test_a_wrong_move_by_move_form():
    class Hasty(search.Heuristic):
        admissible = True

        def estimate(self, domain, state):
            return abs(state[0] - 9)

        def after(self, domain, state, h, move):
            return h + 1

    result = search.solve(search.Instance(Line(), [0], [9]), method="a-star", heuristic=Hasty(), **PLAIN)
    assert (result.status, "two forms differ" in result.note) == ("bounded", True)


@pytest.mark.slow
def test_a_bound_that_meets_the_length_is_a_proof_whatever_the_heuristic():
    near = tiles.Board("1 2 3/4 5 6/0 7 8")
    for method in ("depth-first", "a-star"):
        for heuristic in (five, tiles.heuristic(five, admissible=True)):
            result = tiles.solve(near, method=method, heuristic=heuristic)
            assert (result.status, result.length, result.lower_bound, result.note) == ("optimal", 2, 2, "")


def five(cells, goal, width):
    return 5 * (cells[8] != 0)


def manhattan_but_for_one_board(cells, goal, width):
    """That one is not near the solution that a search of FAR finds."""
    total = 0
    for cell in range(9):
        if cells[cell]:
            total += abs(cell // 3 - (cells[cell] - 1) // 3) + abs(cell % 3 - (cells[cell] - 1) % 3)
    return total + 40 * (list(cells) == [1, 8, 2, 0, 4, 3, 7, 6, 5])


def test_a_check_is_remembered_until_the_heuristic_is_repaired(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "SAVE_SECONDS", 0)
    liar, saved = tiles.heuristic(manhattan_but_for_one_board, admissible=True), tmp_path / "progress.json"
    assert tiles.solve(FAR, heuristic=liar, checkpoint=saved).status == "optimal"
    assert list(lab.compare([FAR], [liar], out=tmp_path / "runs.csv")["status"]) == ["optimal"]
    assert json.loads(saved.read_text())["boards"] and not lab.check_heuristic(liar).admissible

    assert tiles.solve(FAR, heuristic=liar, checkpoint=saved).status == "bounded"
    assert json.loads(saved.read_text())["boards"] == {}
    assert list(lab.compare([FAR], [liar], out=tmp_path / "runs.csv")["status"]) == ["bounded"]
    assert list(lab.read_runs(tmp_path / "runs.csv")["status"]) == ["bounded"]
    assert tiles.solve(FAR, heuristic=tiles.heuristic(lambda *_: 0, admissible=True)).status == "optimal"


def test_one_puzzle_takes_back_the_proofs_of_all(tmp_path):
    liar, file = search.heuristic({"S": 0, "A": 9, "B": 0, "G": 0}.get, admissible=True), tmp_path / "runs.csv"
    honest, other = (domains.graph([("S", "B", cost), ("B", "G", 1)], "S", "G") for cost in (1, 2))
    both = [honest, domains.graph(EDGES, "S", "G")]
    assert [result.status for result in search.solve_all(both, heuristic=liar, **PLAIN)] == ["bounded"] * 2

    assert list(lab.compare([honest], [liar], out=file, **PLAIN)["status"]) == ["optimal"]
    before = file.read_bytes()
    lab.compare(both[1:], [liar], out=file, **PLAIN)
    lab.compare([other], [liar], out=file, **PLAIN)
    runs = lab.read_runs(file)
    assert list(runs["status"]) == ["bounded"] * 3 and file.read_bytes().startswith(before)
    assert "promise is false" in lab.summary(runs)["note"].iloc[0]


def test_another_variants_solution_shows_a_promise_false():
    """The short way is longer than the test of the moves around the solution reaches."""
    edges = [(0, "G", 9000), (6000, "G", 1), *((n, n + 1, 1) for n in range(6000))]
    problem = textbook.Problem.from_edges(edges, start=0, goal="G", directed=True)
    liar = search.heuristic(lambda state: 10_000 * (state == 1), admissible=True)
    runs = lab.compare([problem], {"liar": liar, "none": "none"})
    assert runs[["status", "length"]].values.tolist() == [["bounded", 9000], ["optimal", 6001]]


def test_a_servers_solution_with_a_short_cut_is_seen():
    moves = tiles.solve(FAR).moves
    assert not _has_a_short_cut(Reference(FAR, moves)) and _has_a_short_cut(Reference(FAR, "LR" + moves))


# ---- The way back


def distances_on(costs):
    cells = list(itertools.product(range(3), repeat=2))
    found = np.zeros((3, 3, 3, 3))
    for here, there in itertools.product(cells, repeat=2):
        found[here + there] = textbook.run(textbook.a_star(domains.grid(costs, here, there).problem())).length
    return found


@pytest.mark.parametrize("seed", range(12))
def test_costs_that_differ_each_way(seed):
    rng = random.Random(seed)
    costs = [[rng.randint(1, 9) for _ in range(3)] for _ in range(3)]
    grid, distances = domains.grid(costs), distances_on(costs)

    class Exact(search.Heuristic):
        consistent = True

        def estimate(self, domain, state):
            return distances[(*state, *domain.goal)]

    def exact(cell, target):
        return distances[(*cell, *target)]

    for method in BOTH_ENDS:
        function, own = (
            search.solve(grid, method=method, heuristic=h, **PLAIN)
            for h in (search.heuristic(exact, consistent=True), Exact())
        )
        assert (function.status, function.length) == ("optimal", distances[0, 0, 2, 2])
        assert own.iterations == function.iterations


class Thirds(search.Heuristic):
    consistent = True

    def estimate(self, domain, state):
        return thirds(state, domain.goal)


def thirds(state, target):
    return (abs(state[0] - target[0]) + abs(state[1] - target[1])) / 3


def test_a_class_that_reads_its_goal_serves_both_sides():
    corners = search.Instance(puzzles.Knight(30), [0, 0], [29, 29])
    as_a_class, as_a_function, one_way = (
        search.solve(corners, method="bae-star", heuristic=h, **PLAIN).expanded
        for h in (Thirds(), *(search.heuristic(f, consistent=True) for f in (thirds, lambda s: thirds(s, (29, 29)))))
    )
    assert as_a_class == as_a_function < one_way


@pytest.mark.parametrize("method", BOTH_ENDS)
def test_an_estimate_that_is_right_only_for_the_goal(method):
    def for_the_goal(cell, target):
        return (abs(cell[0] - target[0]) + abs(cell[1] - target[1])) * (1 if target[0] == 2 else 30)

    grid, heuristic = domains.grid(["S19", "913", "21G"]), search.heuristic(for_the_goal, consistent=True)
    result = search.solve(grid, method=method, heuristic=heuristic, **PLAIN)
    assert (result.status, result.length) == ("optimal", 4)


@pytest.mark.slow
def test_a_check_tests_what_the_backward_side_gets():
    def uphill(cell, target):
        return abs(cell[1] - target[1]) * (1 if target[1] == 2 else 5)

    check = lab.check_heuristic(uphill, on=domains.grid(["S1G", "999"]))
    assert not check.admissible and "the way from the start" in str(check)
    assert lab.check_heuristic(lambda cell: uphill(cell, (0, 2)), on=domains.grid(["S1G", "999"])).consistent
