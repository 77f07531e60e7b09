"""Every checker, on the mutants of its model answer. One that passes must be listed, and right by a second opinion."""

from pathlib import Path

import pytest

import second_opinions
from fewest import lab
from fewest.course.checking import Program
from fewest.course.exercises import EXERCISES
from solutions import SOLUTIONS

LISTED = {
    lines[0]: lines[1:]
    for part in Path(__file__).with_name("right_mutants.txt").read_text("utf-8").split("\n\n")[1:]
    if (lines := [line.strip() for line in part.splitlines()])
}


def unrefused(name):
    """Those that no case refuses. It stops at a mutant's first failure, and tries that case first on the next."""
    program, solution = EXERCISES[name], SOLUTIONS[name]
    cases = list(program.cases()) if isinstance(program, Program) else []
    for description, source in solution.mutants() if cases else solution.near_misses():
        try:
            mutant = solution.answer(source)
        except Exception:  # The cell itself fails, as a student would see.
            continue
        failed = next((at for at, case in enumerate(cases) if program.trial(mutant, case).fault), None)
        if failed is None:
            yield description, mutant
        else:
            cases.insert(0, cases.pop(failed))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::SyntaxWarning")
@pytest.mark.parametrize("name", EXERCISES)
def test_a_mutant_passes_only_if_it_is_still_right(name):
    passed = {description: mutant for description, mutant in unrefused(name) if lab.exercise(name, mutant)}
    assert list(passed) == LISTED.get(name, [])
    assert [description for description, mutant in passed.items() if not second_opinions.is_right(name, mutant)] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "edit"),
    [
        ("a-star", ("+ h(child)", "+ 1.01 * h(child)")),
        ("a-star", ("g + cost < best", "g + 1.01 * cost < best")),
        ("uniform-cost", ("child not in best or g + cost < best[child]", "child not in best")),
        ("mm", ("best <= least", "best < math.inf")),
        ("beam", ("seen.update(layer)", "seen.update(children)")),
        ("the most wealth", (">= 100", ">= 99")),
        ("greedy packing fails", ("(2, 1)", "(2, 11)")),
    ],
)
def test_the_second_opinion_can_say_no(name, edit):
    assert second_opinions.is_right(name, SOLUTIONS[name].answer())
    assert not second_opinions.is_right(name, SOLUTIONS[name].edited(edit))
