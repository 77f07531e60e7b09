"""The checkers, on the right answers, and on those answers with the mistakes that students make."""

import base64
import heapq
import itertools
import math
import re

import pytest

from fewest import lab, mario
from fewest.course.checking import Program
from fewest.course.exercises import EXERCISES
from fewest.course.guard import NEVER_ENDS
from solutions import NOTEBOOKS, SOLUTIONS, WITH_EXERCISES, asked_in

PROGRAMS = [name for name, check in EXERCISES.items() if isinstance(check, Program)]
RELEASED = """a far board, an unsolvable board, the diameter of 2x4, water jugs, greedy goes wrong, iterations,
rows and columns, admissible but inconsistent, entries, another good partition, a fair mean, walking distance wins,
its own mirror, two ways round, reads in flight, the last iteration, the next iteration, the least weight,
the best bounds, a tight reference, the nearest coin misleads, the crossover, going left, a necessary death,
greedy packing fails, order matters, beat the hint, one wrong move"""


def verdict_on(name, *edits):
    """On the model answer, with each (old, new) edit made to it."""
    return lab.exercise(name, SOLUTIONS[name].edited(*edits))


def drawing_of(verdict):
    return b"".join(map(base64.b64decode, re.findall(r'base64,(.*?)"', verdict._repr_html_()))).decode()


CHILDREN = "for action, child, cost in problem.successors(state):"
EARLY = (CHILDREN, CHILDREN + "\n            if problem.is_goal(child): return [*actions, action]")
CHEAPER = "child not in best or g + cost < best[child]"
CLOSED = [
    ("    while frontier:", "    closed = set()\n    while frontier:"),
    (CHILDREN, "closed.add(state)\n        " + CHILDREN),
    (CHEAPER, f"child not in closed and ({CHEAPER})"),
]
DEEPER = "found, bound = visit([problem.start], 0, bound)"


NAMED_GOAL = ("problem.is_goal(state)", 'state == "G"')
NO_COUNTER = ("next(arrival)", "0")


@pytest.mark.parametrize(
    ("exercise", "edits", "cause", "most_edges"),
    [
        ("uniform-cost", [EARLY], "tested when it is generated", 3),
        ("uniform-cost", [NAMED_GOAL], "what states are called", 1),
        ("uniform-cost", [NO_COUNTER], "a counter", 2),
        ("uniform-cost", [("cost < best", "cost <= best")], "only as cheap", 3),
        ("a-star", [EARLY], "tested when it is generated", 3),
        ("a-star", CLOSED, "never reopened", 4),
        ("a-star", [(CHEAPER, "child not in best")], "first path", 3),
        ("a-star", [("g + cost + h(child)", "h(child)")], "greedy", 3),
        ("a-star", [("+ h(child)", "+ h(state)")], "parent's h", 4),
        ("a-star", [("+ h(child)", "+ 1.25 * h(child)")], "counts h for more", 3),
        ("a-star", [("+ h(child)", "+ 1.05 * h(child)")], "counts h for more", 3),
        ("a-star", [("+ h(child)", "+ 1.01 * h(child)")], "counts h for more", 3),
        ("a-star", [NAMED_GOAL], "what states are called", 1),
        ("a-star", [NO_COUNTER], "a counter", 2),
        ("a-star", [("[*actions, action]", "[*actions, action] if action else actions")], "0 for false", 1),
        ("depth-first", [("child not in seen", "True")], "walks in circles", 2),
        ("depth-first", [NAMED_GOAL], "what states are called", 1),
        ("breadth-first", [("popleft", "pop")], "newest", 5),
        ("breadth-first", [("{problem.start}", "set(problem.start)")], "", 2),
        ("inversions", [(" if tile != 0", "")], "blank is counted", None),
        ("manhattan", [("tile != 0", "True")], "blank is counted", None),
        ("rows and columns", [("tile != 0", "True")], "blank is counted", None),
        ("ida-star", [(DEEPER, "found, bound = visit([problem.start], 0, bound)[0], bound + 1")], "cut nothing", 0),
        (
            "ida-star",
            [(DEEPER, f"old = bound; {DEEPER}; bound = old + 1 if bound < math.inf else bound")],
            "by one",
            3,
        ),
        ("ida-star", [("child not in path", "True")], "on its path", 2),
        ("an additive table", [("+ is_own", "+ 1")], "other tiles are counted", None),
        ("ranking", [("(cells - place)", "cells")], "base stays", None),
        ("held-karp", [(" + d[last][-1]", "")], "last leg", None),
        ("beam", [("seen.update(layer)", "seen.update(children)")], "dropped", 6),
        ("beam", [("key=h", "key=lambda child: (h(child), child)")], "a `key`", 3),
        ("mm", [("best <= least", "best < math.inf")], "first meeting", 3),
        ("focal search", [("], weight)", "], 10**9)")], "all the open", None),
    ],
)
def test_a_usual_mistake_gets_a_small_input_and_its_cause(exercise, edits, cause, most_edges):
    verdict = verdict_on(exercise, *edits)
    assert not verdict and cause in verdict.cause, verdict
    if most_edges is not None:
        assert len(re.findall(r"[A-Z][→-][A-Z]", verdict.text.split("\n")[0])) <= most_edges, verdict
    assert drawing_of(verdict).startswith("<svg") == (exercise != "ranking")


@pytest.mark.parametrize("name", PROGRAMS)
@pytest.mark.slow
def test_each_mistake_that_a_checker_knows_is_caught_and_named(name):
    for cause, mistake in EXERCISES[name].mistakes:
        assert lab.exercise(name, mistake).cause == cause


def test_no_cause_is_named_for_an_unusual_mistake():
    odd = SOLUTIONS["a-star"].edited(("return actions", "return actions[::-1]"))
    verdict = lab.exercise("a-star", odd)
    assert "is not an action" in verdict.text and not verdict.cause
    assert odd(*verdict.arguments)[0] == "to G"


@pytest.mark.parametrize(
    ("exercise", "edit"),
    [
        ("ties", ("(g + cost + left, left,", "(left, g + cost + left,")),
        ("ties", ("left, left, next(arrival),", "left, 0, -next(arrival),")),
        ("a-star", ("g + cost + h(child)", "int(g + cost + h(child))")),
        ("a-star", ("g + cost + h(child)", "g + cost + 1.001 * h(child)")),
        ("a-star", ("return actions", "return actions or None")),
        ("uniform-cost", (CHEAPER, "g + cost < best.get(child, 9999)")),
        ("iterative deepening", ("itertools.count()", "range(20)")),
        ("weighted a-star", ("weight *", "int(weight) *")),
        ("focal search", ("+ h(state)", "+ guide(state)")),
        ("focal search", (" + h(state)", "")),
        ("the worst factor", ("max(1, *", "max(0, *")),
        ("steps from a cell", ('!= "#"', '== "."')),
        ("steps from a cell", ('!= "#"', 'in ".SCE"')),
        ("linear conflict", ("goal_line.index(tile)", "tile")),
        ("manhattan", ("// width", "// min(width, 3)")),
        ("a door", ("doors - {door}", "frozenset()")),
        # Each of these would fail in a later cell.
        ("slides", ("swapped(board, blank, cell) for", "list(swapped(board, blank, cell)) for")),
        ("water jugs", ("(3, large)", "[3, large]")),
        ("a tick", ("return x, y + 1, 0", "return [x, y + 1, 0]")),
        ("weighted a-star", ("return actions", "return iter(actions)")),
        ("a nudge", ("return [weight", "yield from [weight")),
    ],
)
def test_a_near_miss_is_refused(exercise, edit):
    assert not verdict_on(exercise, edit)


@pytest.mark.parametrize(
    ("exercise", "other", "fault"),
    [
        ("held-karp", "every order", "too slow"),
        ("ida-star", "a-star", "does not deepen"),
        ("iterative deepening", "breadth-first", "does not deepen"),
        ("depth-first", "breadth-first", "not depth-first"),
        ("ties", "a-star", "a lesser h"),
        ("rows and columns", "manhattan", "should give"),
        pytest.param("admissible but inconsistent", "manhattan", "It is consistent", marks=pytest.mark.slow),
    ],
)
def test_another_exercises_answer_is_refused(exercise, other, fault):
    verdict = lab.exercise(exercise, SOLUTIONS[other].answer())
    assert not verdict and fault in verdict.text


def test_a_wrong_route_is_not_shrunk_to_a_lesser_fault():
    assert "the cheapest costs" in verdict_on("a-star", ("+ h(child)", "+ 1.25 * h(child)")).text


def test_an_error_names_its_line():
    verdict = verdict_on("a-star", ("child not in best or ", ""))
    assert "KeyError" in verdict.text and "g + cost < best[child]" in verdict.text


def test_waste_is_remarked_on_with_an_input_that_shows_it():
    verdict = verdict_on("a-star", ("g > best[state]", "False"))
    assert verdict and verdict.text.startswith("Right.") and "again" in verdict.text
    assert verdict.arguments and drawing_of(verdict)


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_verdict_says_how_to_repeat_the_failure(name):
    calls = []

    def attempt(*arguments):
        calls.append(arguments)
        return "wrong"

    code = repr(lab.exercise(name, attempt)).split("To try it yourself: ")[1]
    exec(code, names := {"lab": lab, "attempt": attempt})
    assert calls[-1] and all(a is b for a, b in zip(calls[-1], names["verdict"].arguments, strict=True))
    assert not isinstance(SOLUTIONS[name].answer()(*calls[-1]), str) or name == "the focal choice"


@pytest.mark.slow
def test_a_failure_that_only_the_last_check_finds_has_its_input_too():
    def flicker(board, goal, width):
        return 40 if board[0] == 8 and board[1] == 7 and board[2] == 6 and board[3] == 5 and board[4] == 4 else 0

    verdict = lab.exercise("admissible but inconsistent", flicker)
    assert not verdict and flicker(*verdict.arguments) == 40


@pytest.mark.slow
def test_a_drawing_outlasts_reopening_a_notebook_that_is_not_trusted(jupyter):
    jupyter.run('lab.exercise("a-star", lambda problem, h: None)')
    drawing = jupyter.page.get_by_alt_text("A drawing of that input")
    drawing.wait_for()
    jupyter.until_idle()
    jupyter.save()
    path = jupyter.folder / "widgets.ipynb"
    path.write_text(path.read_text("utf-8").replace("Not yet", "Not  yet"), "utf-8")  # That voids its signature.
    jupyter.page.reload()
    drawing.wait_for()
    assert not jupyter.page.evaluate("jupyterapp.shell.currentWidget.model.cells.get(0).trusted")
    jupyter.page.wait_for_function("image => image.naturalWidth > 0", arg=drawing.element_handle())


def spins(*arguments):
    while True:
        try:
            arguments = arguments[:]
        except Exception:
            continue


@pytest.mark.parametrize("name", EXERCISES)
def test_nonsense_is_refused(name):
    values = (..., None, -7, "1 2 3/4 5 6/7 8 0")
    answers = (*values, lambda *_: "<b>", lambda *_: None, [], (), {}, "", True, 0.5, math.nan, [[]], spins)
    verdicts = [lab.exercise(name, answer) for answer in answers]
    assert not any(verdicts) and "<b>" not in verdicts[4]._repr_html_()
    assert (NEVER_ENDS in verdicts[-1].text) == isinstance(EXERCISES[name], Program)


# The quickest way goes left, to the pipe. The other is longer, but open.
SHORTER_TO_THE_LEFT = mario.Level(["-" * 20, "X" * 20], start=(1, 0), pipes={(0, 1): (17, 0)})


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
        ("a-star by hand", "SBAC", "as far as S, B, A. But C"),
        ("a-star by hand", "A", "its start first"),
        ("a-star by hand", "S", "goes on"),
        ("a-star by hand", [], "List the states"),
        ("a-star by hand", [*"SBABC", 5], "5 is not a state"),
        ("a-star by hand", "SBABCG", "Leave it out"),
        ("bounds by hand", [], "List the bounds"),
        ("bounds by hand", [4], "not found yet"),
        ("bounds by hand", [4, 6, 7, 8, 9], "before the bound is 9"),
        ("beat the hint", "", "Give the moves"),
        ("a far board", "1 2 3/4 5 6/7 8 0", "the goal itself"),
        ("a cheaper detour", ("Arad", "Arad"), "two different"),
        ("the diameter of 2x4", 1, "than 1 move."),
        ("four litres", 7, "not the states"),
        ("four litres", 8, "in fewer"),
        ("four litres", 0, "so few"),
        ("two ways round", ("LURDLUU", "lurdluu"), "same move"),
        ("nearly twice", ([("S", "G", 1)], {"a": 1}), "on no edge"),
        pytest.param("going left", SHORTER_TO_THE_LEFT, "without going left", marks=pytest.mark.slow),
        ("bounds by hand", [4, 5, 6], "Under the bound 4"),
    ],
)
def test_a_hint_answers_the_mistake_that_was_made(name, answer, hint):
    verdict = lab.exercise(name, answer)
    assert not verdict and hint in verdict.text


def test_every_exercise_is_asked_once_and_has_a_solution():
    asked = [name for path in WITH_EXERCISES for name in asked_in(path.read_text("utf-8"))]
    solved = [name for path in sorted(NOTEBOOKS.glob("solutions/*.py")) for name in asked_in(path.read_text("utf-8"))]
    assert asked == solved and sorted(asked) == sorted(EXERCISES)
    assert set(re.split(r",\s", RELEASED)) <= set(EXERCISES)


@pytest.mark.parametrize("name", EXERCISES)
@pytest.mark.slow
def test_the_model_answer_is_right_with_no_remark(name):
    assert repr(verdict_on(name)) == "Right."


@pytest.mark.parametrize("slip", [None, "looks at the doors before the wire", "toggles"])
def test_a_network_of_doors_minds_each_tunnel_in_turn(slip):
    def can_pass(wires, start, goal):
        states = [(start, frozenset())]
        for junction, before in states:
            for _, tunnels, target in (wire for wire in wires if wire[0] == junction):
                doors = before
                for tunnel, door in tunnels:
                    if tunnel == "open":
                        doors = doors ^ {door} if slip == "toggles" else doors | {door}
                    elif tunnel == "close":
                        doors -= {door}
                    elif door not in (before if slip and slip != "toggles" else doors):
                        break
                else:
                    states += {(target, doors)} - set(states)
        return any(junction == goal for junction, _ in states)

    assert bool(lab.exercise("a network of doors", can_pass)) == (slip is None)


@pytest.mark.parametrize("slip", [None, "keeps the old f", "keeps the old path", "does not mend the heap"])
@pytest.mark.parametrize("exercise", ["a-star", "ties", "weighted a-star", "uniform-cost"])
def test_a_search_that_updates_its_entries_must_update_them_wholly(exercise, slip):
    def best_first(problem, h=lambda state: 0, weight=1):
        arrival, g, paths = itertools.count(), {problem.start: 0}, {problem.start: []}
        heap = [[0, 0, next(arrival), problem.start]]
        while heap:
            state = heapq.heappop(heap)[-1]
            if problem.is_goal(state):
                return paths[state]
            for action, child, cost in problem.successors(state):
                if g[state] + cost >= g.get(child, math.inf):
                    continue
                g[child], entry = g[state] + cost, next((entry for entry in heap if entry[-1] == child), None)
                if not (entry and slip == "keeps the old path"):
                    paths[child] = [*paths[state], action]
                if not entry:
                    heapq.heappush(heap, [g[child] + weight * h(child), h(child), next(arrival), child])
                elif slip != "keeps the old f":
                    entry[0] = g[child] + weight * h(child)
                    if slip != "does not mend the heap":
                        heapq.heapify(heap)
        return None

    assert bool(lab.exercise(exercise, best_first)) == (slip is None)


def test_an_estimate_that_only_makes_a_tie_misleads_nobody():
    assert "tie" in lab.exercise("one bad estimate", {"Pitesti": 133}).text
    assert lab.exercise("one bad estimate", {"Pitesti": 134, "Arad": 0})
