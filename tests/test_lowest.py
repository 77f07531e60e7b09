"""What leans hardest on other libraries. `.ci/run` also runs this on the lowest versions allowed."""

from pathlib import Path

import pytest

from fewest import domains, mazes, routes, search, tiles
from fewest.course import slides


@pytest.mark.parametrize("words", [[], ["solve"], ["search"], ["maze"], ["mario", "level"], ["references", "add"]])
def test_help(words, command):
    status, out, _ = command(*words, "--help")
    assert (status, "Usage" in out) == (0, True)


@pytest.mark.parametrize("kind", ["open", "perfect"])
def test_a_random_maze(kind):
    assert mazes.solve(mazes.random_maze(9, 9, coins=3, kind=kind, seed=1)).status == "optimal"


def test_the_integer_program():
    assert routes.solve("0 4 4 10/4 0 8 5/4 8 0 3/10 5 3 0", method="integer-program").length == 16


@pytest.mark.parametrize("method", ["a-star", "ida-star"])
def test_the_engine(method):
    assert search.solve(domains.pancake([3, 1, 0, 2]), method=method).length == 3


@pytest.mark.parametrize("method", ["depth-first", "batched"])
def test_the_tuned_kernels(method):
    assert tiles.solve("8 6 7/2 5 4/3 0 1", heuristic="zpdb-4-4", method=method).length == 31


def test_slides_with_code_tables_and_formulas():
    deck = slides.deck(Path(__file__).parents[1] / "notebooks" / "lessons" / "07-collecting-coins.ipynb").decode()
    assert all(tag in deck for tag in ("<pre", "<table", "<math"))
