"""Heuristics made from others, against the same arithmetic in plain Python."""

import importlib
import random

import numpy as np
import pytest

import naive
from fewest import InputError, domains, heuristics, lab, mazes, search, textbook, tiles

BOARD = tiles.Board("7 2 4/5 0 6/8 3 1")  # 20 moves
FIRST = tiles.Board("7 2 4/5 0 6/8 3 1", goal="first")
BOARDS = tiles.random_boards(40, seed=3, shape=3)
STACK = domains.pancake([40, 10, 60, 20, 70, 30, 50])
CONFLICT, TABLE = tiles.heuristic("linear-conflict"), tiles.heuristic("zpdb-4-4")


def counts(result):
    return result.moves, result.iterations


def corner(cells, goal, width):
    return cells[0] != goal[0] and cells[0] != 0


def test_values_are_the_arithmetic():
    manhattan, conflict, corners = (tiles.estimates(BOARDS, h) for h in ("manhattan", CONFLICT, corner))
    assert (tiles.estimates(BOARDS, 0.5 * CONFLICT + "manhattan" + corner) == conflict / 2 + manhattan + corners).all()
    assert (
        tiles.estimates(BOARDS, "max(1.2*manhattan, linear-conflict)") == np.maximum(1.2 * manhattan, conflict)
    ).all()


@pytest.mark.parametrize("method", ["ida-star", "a-star", "rbfs", "beam"])
@pytest.mark.slow
def test_a_combination_steps_as_it_estimates(method):
    mixed = heuristics.maximum(heuristics.scaled("manhattan", 1.25), TABLE + "misplaced")
    fast, plain = (search.solve(BOARD, method=method, heuristic=mixed, compiled=how) for how in (True, False))
    assert counts(fast) == counts(plain) and fast.status == "bounded"


@pytest.mark.slow
def test_a_sum_is_admissible_only_where_that_is_known():
    def status(heuristic):
        return search.solve(BOARD, heuristic=heuristic, method="a-star", compiled=False).status

    top, bottom = (tiles.pattern_database([group], mirror=False) for group in ([1, 2, 3], [4, 5, 6, 7, 8]))
    assert (
        status(top + bottom) == status(0.5 * CONFLICT + 0.5 * top + 0.5 * bottom) == status(top + "none") == "optimal"
    )
    assert status(top + top) == status(top + "manhattan") == status(1.1 * top) == "bounded"
    assert status(tiles.pattern_database([[1, 2, 3]]) + bottom) == "bounded"  # Its mirror image counts tiles 4 and 7.
    assert status(heuristics.total(top, lambda *_: 0, admissible=True)) == "optimal"
    assert (
        status(heuristics.total("manhattan", "manhattan", admissible=True)) == "bounded"
    )  # Its own path disproves it.
    assert lab.check_heuristic(top + bottom).consistent


@pytest.mark.parametrize(
    ("puzzle", "name"),
    [(STACK, "gap"), (domains.romania(), "straight-line"), (mazes.random_maze(7, 7, coins=3, seed=1), "spanning-tree")],
)
def test_combinations_serve_any_domain(puzzle, name):
    alone, halves, double = (
        search.solve(puzzle, method="a-star", heuristic=h, compiled=False)
        for h in (name, f"sum(0.5*{name}, 0.5*{name})", f"2*{name}")
    )
    assert (halves.status, counts(halves)) == ("optimal", counts(alone))
    assert (double.status, double.estimate) == ("bounded", 2 * alone.estimate)


@pytest.mark.parametrize(
    "bad",
    [lambda: CONFLICT * -1, lambda: CONFLICT * CONFLICT, lambda: CONFLICT + 1, heuristics.total, lambda: "sum(a,b)"],
)
def test_bad_combinations(bad):
    with pytest.raises(InputError):
        tiles.solve(BOARD, heuristic=bad())


def by_object(cells, goal, width):
    return max(CONFLICT(cells, goal, width), TABLE(cells, goal, width))


BOTH = heuristics.maximum("linear-conflict", TABLE)


def by_a_maximum(cells, goal, width):
    return BOTH(cells, goal, width)


def on_a_changed_board(cells, goal, width):
    original = cells.copy()
    cells[:] = goal
    return CONFLICT(cells, goal, width) + max(CONFLICT(original, goal, width), TABLE(original, goal, width))


@pytest.mark.parametrize("function", [by_object, by_a_maximum, on_a_changed_board])
@pytest.mark.slow
def test_built_ins_are_called_compiled(function, caplog, monkeypatch):
    own = tiles.heuristic(function, consistent=True)
    monkeypatch.setattr("fewest.compiler.user_code.Bridge.value", counting := Counting())
    monkeypatch.setattr("fewest.search.promises._Trial.add_moves_near", lambda *_: None)  # only the solution itself
    for method in ("depth-first", "ida-star"):
        built_in = tiles.solve(FIRST, heuristic=tiles.maximum(CONFLICT, TABLE), method=method)
        assert counts(tiles.solve(FIRST, heuristic=own, method=method)) == counts(built_in)
    assert counting.calls < 60 < built_in.generated and not caplog.text


class Counting:
    """In place of a call in Python, which a search makes only along its solution."""

    calls = 0

    def __call__(self, state):
        self.calls += 1
        return 0


def test_a_call_of_estimate_is_right_and_names_the_fast_form(caplog):
    def usual(cells, goal, width):
        return tiles.estimate(cells, "manhattan")

    for goal in ("last", "first"):
        boards = [tiles.Board(board, goal=goal) for board in BOARDS]
        assert list(tiles.estimates(boards, usual)) == [board.manhattan for board in BOARDS]
    assert "h(tiles, goal, width)" in caplog.text


@pytest.mark.parametrize(
    ("puzzle", "name"), [(STACK, "gap"), (domains.burnt_pancake([2, -4, 1, -3]), "pdb-2"), (domains.hanoi(5, 4), "pdb")]
)
@pytest.mark.slow
def test_any_domains_built_in_is_a_function(puzzle, name, caplog):
    built_in = heuristics.function(name, on=puzzle)
    own, named = (search.solve(puzzle, method="a-star", heuristic=h) for h in (lambda state: built_in(state), name))
    assert counts(own) == counts(named) and not caplog.text
    assert built_in(own.states[0]) == named.estimate
    with pytest.raises(InputError, match="no state"):
        built_in([9] * len(own.states[0]))


def test_helpers_in_other_files_are_compiled_and_watched(tmp_path, monkeypatch, caplog):
    (tmp_path / "my_helpers.py").write_text("FACTOR = 1\ndef scaled(x):\n    return FACTOR * x\n")
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module("my_helpers")
    scaled = module.scaled

    def own(cells, goal, width):
        return scaled(1) + module.scaled(10) + module.FACTOR

    assert tiles.estimate(BOARD, own) == 12
    module.FACTOR = 2
    assert tiles.estimate(BOARD, own) == 24 and not caplog.text


def manhattan(cells, goal, width):
    home, total = np.argsort(goal), 0
    for cell, tile in enumerate(cells):
        total += (tile != 0) * apart(cell, home[tile], width)
    return total


def apart(cell, other, width):
    return abs(cell // width - other // width) + abs(cell % width - other % width)


def manhattan_after(h, tile, source, target, cells, home, width):
    return h - apart(source, home[tile], width) + apart(target, home[cells[target]], width) + cells[source]


@pytest.mark.parametrize("method", ["depth-first", "ida-star"])
@pytest.mark.slow
def test_a_move_by_move_form_searches_like_the_built_in(method, caplog):
    own = tiles.heuristic(manhattan, after=manhattan_after, consistent=True)
    assert counts(tiles.solve(FIRST, heuristic=own, method=method)) == counts(
        tiles.solve(FIRST, heuristic="manhattan", method=method)
    )
    assert not caplog.text


@pytest.mark.slow
def test_the_check_finds_a_wrong_step():
    def seldom_wrong(h, tile, source, target, cells, home, width):
        return manhattan_after(h, tile, source, target, cells, home, width) + (h == 21)

    assert "move-by-move form agrees" in str(lab.check_heuristic(tiles.heuristic(manhattan, after=manhattan_after)))
    check = lab.check_heuristic(tiles.heuristic(manhattan, after=seldom_wrong))
    board, neighbour, stepped, estimate = check.mismatch
    assert (board.manhattan, stepped - 1, estimate) == (21, neighbour.manhattan, neighbour.manhattan)
    assert "is wrong" in str(check) and "image/svg" in check._repr_html_()


def test_a_plainly_wrong_step_is_refused_before_a_search():
    with pytest.raises(InputError, match="two forms"):
        tiles.solve(BOARD, heuristic=tiles.heuristic(manhattan, after=lambda h, *_: h + 1))


def test_the_check_tests_a_class_on_a_sample():
    class Top(search.Heuristic):
        def estimate(self, domain, state):
            return int(state[0] != 0)

        def after(self, domain, state, h, move):
            return h

    check = lab.check_heuristic(Top(), on=domains.pancake(range(12)))
    assert check.mismatch and not check.exhaustive and "a sample of" in str(check)


def noisy(cells, goal, width):
    return np.random.randint(0, 3) + random.randint(0, 3) + manhattan(cells, goal, width)


def test_a_seed_makes_a_random_function_repeat():
    np.random.seed(5)
    first, again, other = (tiles.solve(BOARD, heuristic=tiles.heuristic(noisy, seed=seed)) for seed in (1, 1, 2))
    assert counts(first) == counts(again) != counts(other)
    assert np.random.random() == np.random.RandomState(5).random()  # The user's own generator is left alone.

    problem = textbook.Problem(1, lambda n: n == 90, lambda n: [("+", n + 1, 1), ("*", 2 * n, 1)] * (n < 90))
    guess = search.heuristic(lambda n: random.random(), seed=3)
    first, again = (search.solve(problem, heuristic=heuristics.at_random(guess, "none")) for _ in range(2))
    assert counts(first) == counts(again)


def test_at_random_takes_each_part_about_as_often():
    boards = tiles.random_boards(3000, seed=1, shape=3)
    parts = [lambda *_: 1, lambda *_: 2, lambda *_: 3]
    first, again, other = (tiles.estimates(boards, heuristics.at_random(*parts, seed=seed)) for seed in (1, 1, 2))
    assert (first == again).all() and 0.28 < (first == other).mean() < 0.39
    assert all(900 < count < 1100 for count in np.bincount(first)[1:])
    assert naive.manhattan(BOARD.tiles, BOARD.goal.tiles, 3) == tiles.estimate(BOARD, heuristics.at_random("manhattan"))


def test_a_call_about_another_goal_is_right_and_says_that_it_is_slow(caplog):
    manhattan = tiles.heuristic("manhattan")

    def backwards(cells, goal, width):
        return manhattan(goal, cells, width)

    boards = tiles.random_boards(110, seed=1, shape=3)
    assert list(tiles.estimates(boards, backwards)) == [board.manhattan for board in boards]
    assert "falling back" in caplog.text
