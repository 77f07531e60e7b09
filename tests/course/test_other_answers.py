"""Right answers in other styles pass, and what passes works where the lessons go on to use it."""

import pytest

from fewest import domains, lab, search, tiles
from fewest.course.exercises import EXERCISES
from other_answers import RIGHT, WASTEFUL

MARSH = domains.grid(["......", ".S99..", "..99G.", "..99.."])


@pytest.mark.slow
@pytest.mark.parametrize("name", EXERCISES)
def test_other_right_answers_pass(name):
    assert {repr(lab.exercise(name, answer)) for answer in RIGHT[name]} == {"Right."}
    for verdict in (lab.exercise(name, answer) for answer in WASTEFUL[name]):
        assert verdict and verdict.text.startswith("Right. It could be better"), verdict


@pytest.mark.parametrize("name", ["breadth-first", "uniform-cost", "a-star", "ties", "iterative deepening", "ida-star"])
def test_a_search_that_passes_solves_the_lessons_puzzles(name):
    board, counts_moves = tiles.Board("4 1 3/7 2 6/5 8 0"), name in ("breadth-first", "iterative deepening")
    for answer in RIGHT[name] + WASTEFUL[name]:
        assert search.solve(domains.romania(), method=answer, compiled=False).length == (450 if counts_moves else 418)
        assert counts_moves or search.solve(MARSH, method=answer, compiled=False).length == 6
        if getattr(answer, "__name__", "") != "to_every_state":
            assert search.solve(board, method=answer, compiled=False).length == 8
