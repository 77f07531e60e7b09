"""The checkers, on the right answers, and on those answers with the mistakes that students make."""

import ast
import linecache
import re
from pathlib import Path

import pytest

from fewest import lab, mario, tiles
from fewest.course.checking import Program
from fewest.course.copying import with_solutions
from fewest.course.exercises import EXERCISES
from fewest.course.guard import NEVER_ENDS

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
WITH_EXERCISES = [next(NOTEBOOKS.glob(f"*/{path.stem}.ipynb")) for path in sorted(NOTEBOOKS.glob("solutions/*.py"))]
RELEASED = """a far board, an unsolvable board, the diameter of 2x4, water jugs, greedy goes wrong, iterations,
rows and columns, admissible but inconsistent, entries, another good partition, a fair mean, walking distance wins,
its own mirror, two ways round, reads in flight, the last iteration, the next iteration, the least weight,
the best bounds, a tight reference, the nearest coin misleads, the crossover, going left, a necessary death,
greedy packing fails, order matters, beat the hint, one wrong move"""


def asked_in(text):
    return re.findall(r'lab\.exercise\(\s*\\?"(.*?)\\?"', text)


def solution(lesson, name, *edits):
    """A lesson's function, with each (old, new) edit made to its solution."""
    [path] = NOTEBOOKS.glob(f"lessons/{lesson:02}-*.ipynb")
    code = "\n".join(cell.source for cell in with_solutions(path).cells if cell.cell_type == "code")
    names = {}
    for node in ast.parse(code).body:
        if isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef):
            source = ast.get_source_segment(code, node)
            for old, new in edits if getattr(node, "name", "") == name else ():
                assert old in source
                source = source.replace(old, new)
            file = f"<cell {len(linecache.cache)}>"
            linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
            exec(compile(source, file, "exec"), names)
    return names[name]


CHILDREN = "for action, child, cost in problem.successors(state):"
EARLY = (CHILDREN, CHILDREN + "\n            if problem.is_goal(child): return [*actions, action]")
CHEAPER = "child not in best or g + cost < best[child]"
CLOSED = [
    ("    while frontier:", "    closed = set()\n    while frontier:"),
    (CHILDREN, "closed.add(state)\n        " + CHILDREN),
    (CHEAPER, f"child not in closed and ({CHEAPER})"),
]
DEEPER = "found, bound = visit([problem.start], 0, bound)"


@pytest.mark.parametrize(
    ("lesson", "function", "exercise", "edits", "cause", "most_edges"),
    [
        (2, "uniform_cost", "uniform-cost", [EARLY], "tested when it is generated", 3),
        (3, "a_star", "a-star", [EARLY], "tested when it is generated", 3),
        (3, "a_star", "a-star", CLOSED, "never reopened", 4),
        (3, "a_star", "a-star", [(CHEAPER, "child not in best")], "first path", 3),
        (3, "a_star", "a-star", [("g > best[state]", "False")], "out of date", 4),
        (3, "a_star", "a-star", [("g + cost + h(child)", "h(child)")], "greedy", 3),
        (3, "a_star", "a-star", [("+ h(child)", "+ h(state)")], "parent's h", 4),
        (2, "depth_first", "depth-first", [("child not in seen", "True")], "walks in circles", 2),
        (2, "breadth_first", "breadth-first", [("popleft", "pop")], "newest", 5),
        (1, "inversions", "inversions", [(" if tile != 0", "")], "blank is counted", None),
        (4, "manhattan", "manhattan", [("tile != 0", "True")], "blank is counted", None),
        (4, "wrong_lines", "rows and columns", [("tile != 0", "True")], "blank is counted", None),
        (
            5,
            "ida_star",
            "ida-star",
            [(DEEPER, "found, bound = visit([problem.start], 0, bound)[0], bound + 1")],
            "by one",
            0,
        ),
        (
            5,
            "ida_star",
            "ida-star",
            [(DEEPER, f"old = bound; {DEEPER}; bound = old + 1 if bound < math.inf else bound")],
            "by one",
            2,
        ),
        (5, "ida_star", "ida-star", [("child not in path", "True")], "on its path", 2),
        (6, "additive_table", "an additive table", [("+ is_own", "+ 1")], "other tiles are counted", None),
        (6, "rank", "ranking", [("(cells - place)", "cells")], "base stays", None),
        (7, "held_karp", "held-karp", [(" + d[last][-1]", "")], "last leg", None),
        (8, "beam", "beam", [("seen.update(layer)", "seen.update(children)")], "dropped", 6),
        (9, "mm", "mm", [("best <= least", "best < math.inf")], "first meeting", 3),
        (10, "focal_search", "focal search", [("], weight)", "], 1000)")], "all the open", None),
    ],
)
def test_a_usual_mistake_gets_a_small_input_and_its_cause(lesson, function, exercise, edits, cause, most_edges):
    wrong = solution(lesson, function, *edits)
    verdict = lab.exercise(exercise, wrong)
    assert not verdict and cause in verdict.cause, verdict
    if most_edges is not None:
        assert len(re.findall(r"[A-Z][→-][A-Z]", verdict.text.split("\n")[0])) <= most_edges, verdict
    assert ("<svg" in verdict._repr_html_()) == (exercise != "ranking")


@pytest.mark.parametrize("name", [name for name, check in EXERCISES.items() if isinstance(check, Program)])
@pytest.mark.slow
def test_each_mistake_that_a_checker_knows_is_caught_and_named(name):
    for cause, mistake in EXERCISES[name].mistakes:
        assert lab.exercise(name, mistake).cause == cause


def test_no_cause_is_named_for_an_unusual_mistake():
    odd = solution(3, "a_star", ("return actions", "return actions[::-1]"))
    verdict = lab.exercise("a-star", odd)
    assert "is not an action" in verdict.text and not verdict.cause
    assert odd(*verdict.arguments)[0] == "to G"


@pytest.mark.parametrize(
    ("lesson", "function", "exercise", "edit"),
    [
        (3, "a_star_with_ties", "ties", ("(g + cost + left, left,", "(left, g + cost + left,")),
        (10, "focal_search", "focal search", ("+ h(state)", "+ guide(state)")),
        (10, "focal_search", "focal search", (" + h(state)", "")),
        (10, "worst_factor", "the worst factor", ("max(1, *", "max(0, *")),
        (7, "steps_from", "steps from a cell", ('!= "#"', '== "."')),
        (4, "linear_conflict", "linear conflict", ("goal_line.index(tile)", "tile")),
    ],
)
def test_a_near_miss_is_refused(lesson, function, exercise, edit):
    assert lab.exercise(exercise, solution(lesson, function))
    assert not lab.exercise(exercise, solution(lesson, function, edit))


def test_trying_every_order_is_not_held_karp():
    assert "too slow" in lab.exercise("held-karp", solution(7, "every_order")).text


def test_an_error_names_its_line():
    verdict = lab.exercise("a-star", solution(3, "a_star", ("child not in best or ", "")))
    assert "KeyError" in verdict.text and "g + cost < best[child]" in verdict.text


def spins(*arguments):
    while True:
        try:
            arguments = arguments[:]
        except Exception:
            continue


@pytest.mark.parametrize("name", EXERCISES)
def test_nonsense_is_refused(name):
    answers = (..., None, -7, "1 2 3/4 5 6/7 8 0", lambda *_: "<b>", lambda *_: None, spins)
    verdicts = [lab.exercise(name, answer) for answer in answers]
    assert not any(verdicts) and "<b>" not in verdicts[4]._repr_html_()
    assert (NEVER_ENDS in verdicts[-1].text) == isinstance(EXERCISES[name], Program)


@pytest.mark.parametrize(
    ("name", "answer", "hint"),
    [
        ("a far board", "8 6 7/2 5 4/3 0 1", "rules out"),
        ("a far board", "1 2 3/4 5 6/7 0 8", "only 1 move."),
        ("the diameter of 2x4", 37, "number of layers"),
        ("the diameter of 2x4", 20, "need more"),
        ("the nearest coin misleads", "S#CC", "no solution"),
        ("the nearest coin misleads", "SCC", "optimal here"),
        ("the crossover", 12, "already"),
        ("greedy goes wrong", "2 1 3/4 5 6/7 8 0", "unsolvable"),
        ("a-star by hand", "SBAC", "first 3 expansions"),
        ("bounds by hand", [4, 5, 6], "Under the bound 4"),
    ],
)
def test_a_hint_answers_the_mistake_that_was_made(name, answer, hint):
    assert hint in lab.exercise(name, answer).text


def test_every_exercise_is_asked_once_and_has_a_solution():
    asked = [name for path in WITH_EXERCISES for name in asked_in(path.read_text("utf-8"))]
    solved = [name for path in sorted(NOTEBOOKS.glob("solutions/*.py")) for name in asked_in(path.read_text("utf-8"))]
    assert asked == solved and sorted(asked) == sorted(EXERCISES)
    assert set(re.split(r",\s", RELEASED)) <= set(EXERCISES)


@pytest.mark.parametrize(
    "study", [path for path in WITH_EXERCISES if path.parent.name == "studies"], ids=lambda p: p.stem
)
def test_the_studies_solutions_are_right(study):
    for cell in (cell.source for cell in with_solutions(study).cells if asked_in(cell.source)):
        exec(cell.replace("lab.exercise", "assert lab.exercise"), {"lab": lab, "mario": mario, "tiles": tiles})
