"""A search without machine code runs as Python first, with the moves and counts of its compiled form."""

import random

import numpy as np
import pytest

from fewest import domains, lab, mazes, routes, search, tiles
from fewest.compiler import code_cache, patience
from fewest.heuristics import databases


@pytest.fixture
def nothing_compiled(monkeypatch):
    """Whatever asks for machine code without waiting for it gets none, as with an empty cache."""
    from numba.core.dispatcher import Dispatcher

    def call(kernel, *arguments):
        if not getattr(code_cache._here, "may_compile", True):
            raise code_cache.NotCompiled(kernel.__name__)
        return super(Dispatcher, kernel).__call__(*arguments)

    monkeypatch.setattr(Dispatcher, "__call__", call, raising=False)
    monkeypatch.setattr(patience, "SECONDS", 1000)
    monkeypatch.setattr(patience, "_spent", type(patience._spent)(float))


def facts(result):
    return result.status, result.length, result.moves, result.expanded, result.generated, result.iterations


def by_chance(tiles, goal, width):
    return random.random() * 4 + np.random.random() * 4


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"heuristic": "manhattan", "reductions": "none"},
        {"heuristic": "max(misplaced,linear-conflict)", "node_limit": 40},
        {"heuristic": tiles.heuristic(by_chance, seed=3), "node_limit": 200},
        {"method": "a-star"},
    ],
)
def test_boards(options, nothing_compiled):
    for board in [*tiles.random_boards(3, seed=1, shape=3), *tiles.random_boards(2, seed=1, shape=(2, 5))]:
        options = {"node_limit": 1500} | options
        first, compiled = tiles.solve(board, **options), tiles.solve(board, compiled=True, **options)
        assert (first.compiled, compiled.compiled, facts(first)) == (False, True, facts(compiled))


@pytest.mark.parametrize("seed", range(4))
def test_mazes(seed, nothing_compiled):
    maze = mazes.random_maze(9, 11, coins=2 * seed + 1, kind="loops", seed=seed)
    first, compiled = mazes.solve(maze), mazes.solve(maze, compiled=True)
    assert (first.compiled, compiled.compiled, facts(first)) == (False, True, facts(compiled))


@pytest.mark.parametrize("most", [20, 5000, 0.5])
def test_routes(most, nothing_compiled):
    table = np.random.default_rng(1).random((8, 8)) * most
    table = table if most < 1 else np.where(table < most / 9, np.inf, table.round())
    first, compiled = routes.solve(table), routes.solve(table, method="held-karp")
    assert (first.compiled, compiled.compiled, first.order) == (False, True, compiled.order)


@pytest.mark.parametrize(
    "puzzle",
    [
        domains.hanoi(4, pegs=4),
        domains.hanoi(5),
        domains.topspin([2, 1, 3, 4, 6, 5], k=2),
        domains.burnt_pancake([-2, 3, 1]),
        domains.permutations("dbca", "abcd", {"rotate": [1, 2, 3, 0], "swap": [1, 0, 2, 3]}, costs={"swap": 0.5}),
    ],
)
def test_small_tables(puzzle, nothing_compiled, monkeypatch, job):
    def table():
        databases.recent_tables.clear()
        return puzzle.recipe("pdb").make(job, False).entries.tolist()

    first = table()
    assert patience._spent
    monkeypatch.setattr(patience, "SECONDS", 0)
    assert first == table()


STACK = domains.pancake([5, 1, 7, 3, 0, 6, 2, 4])


def test_python_gives_way_when_its_time_is_up(nothing_compiled, monkeypatch):
    first = search.solve(STACK, method="a-star", heuristic="gap")
    monkeypatch.setattr(patience, "SECONDS", 1e-9)
    patience._spent.clear()
    again = search.solve(STACK, method="a-star", heuristic="gap")
    assert (first.compiled, again.compiled, facts(first)) == (False, True, facts(again))


def test_python_is_not_what_reaches_a_limit(nothing_compiled):
    result = search.solve(domains.pancake([3, 1, 5, 0, 2, 4]), method="a-star", heuristic="none", memory_limit=100_000)
    assert (result.compiled, result.status) == (True, "optimal")


def test_a_comparison_has_one_way(nothing_compiled):
    easy, other = domains.pancake([1, 0, 2, 3, 4, 5]), domains.pancake([3, 1, 5, 0, 2, 4])
    assert not lab.compare([easy, other], ["gap", "none"], method="a-star")["compiled"].any()
    assert lab.compare([easy, other], ["gap", "none"], method="a-star", memory_limit=100_000)["compiled"].all()
