"""The two copies of the course, and a lecturer's seed."""

import re
import shutil

import nbformat
import pytest
from playwright.sync_api import expect

from fewest import lab
from jupyter_lab import Jupyter
from submissions import (
    ASSIGNMENTS,
    CONTEST_TESTS,
    LINEAR_CONFLICT,
    MANHATTAN,
    ONE_PARTITION,
    PATH,
    code_cells,
    failures,
    hand_in,
    marks,
    nbgrader,
)

SEED = 271828182845


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    lab.copy_course(folder := tmp_path_factory.mktemp("kit"), lecturer=True, seed=SEED)
    return folder


@pytest.mark.slow
def test_a_lecturers_copy_has_slides_solved_lessons_and_notes(kit):
    assert len(list(kit.glob("slides/*.html"))) == len(list(kit.glob("notebooks/solved/*.ipynb"))) == 12
    assert "(lecturer.md)" in (kit / "notebooks" / "syllabus.md").read_text("utf-8")
    assert (kit / "notebooks" / "lecturer.md").exists()


@pytest.mark.slow
def test_the_seed_and_the_hidden_tests_stay_with_the_lecturer(kit, tmp_path):
    folder = kit / "notebooks" / "assignments"
    copied = shutil.copytree(folder / "release", tmp_path / "release")
    nbgrader(kit, "generate_assignment", "*", "--force")
    hidden = set()
    for source in folder.glob("source/*/*.ipynb"):
        place, text = source.relative_to(folder / "source"), source.read_text("utf-8")
        [seed] = set(re.findall(r"seed=(\d+)", text))
        hidden.add(seed)
        ours, made, usual = (
            [cell.source for cell in nbformat.read(release / place, 4).cells]
            for release in (copied, folder / "release", ASSIGNMENTS / "release")
        )
        assert ours == made != usual
        assert str(SEED) not in text
        assert not re.search(f"seed=|{seed}|HIDDEN|SOLUTION", (folder / "release" / place).read_text("utf-8"))
    assert len(hidden) == 3


@pytest.mark.slow
def test_with_a_seed_each_answer_gets_its_usual_marks(kit):
    folder = kit / "notebooks" / "assignments"
    search, contest, torus = (code_cells(name, folder) for name in ("1-search", "2-contest", "3-torus"))
    assert failures(search) == failures(contest) == failures(torus) == {}
    for passed, entry in enumerate([MANHATTAN, LINEAR_CONFLICT, ONE_PARTITION], 1):
        assert list(failures(contest | {"answer-3": entry})) == CONTEST_TESTS[passed:]


@pytest.mark.slow
def test_a_seed_is_never_ignored(kit, tmp_path, command):
    assert "Wrote 0 files" in command("course", kit, "--lecturer", "--seed", SEED)[1]
    assert "not of this seed" in command("course", kit, "--lecturer", "--seed", SEED + 1)[2]
    assert "for a lecturer's copy" in command("course", tmp_path, "--seed", SEED)[2]


@pytest.mark.slow
def test_a_round_of_marking_with_formgrader_started_where_the_command_says(kit, browser, monkeypatch):
    nbgrader(kit, "generate_assignment", "1-search", "--force")
    hand_in(kit, "1-search", "s123", code_cells("1-search"))
    assert marks(kit, "1-search") == {"s123": 17}
    nbgrader(kit, "generate_feedback", "1-search")
    assert (kit / "notebooks/assignments/feedback/s123/1-search/search.html").exists()

    monkeypatch.setenv("PATH", PATH)
    jupyter = Jupyter(browser, kit)
    try:
        jupyter.page.get_by_role("menuitem", name="Nbgrader").click()
        jupyter.page.get_by_role("menuitem", name="Formgrader").click()
        formgrader = jupyter.page.frame_locator("iframe")
        for name in ("1-search", "2-contest", "3-torus"):
            expect(formgrader.get_by_role("link", name=name)).to_be_visible(timeout=60_000)
        for name in ("Manual Grading", "1-search", "search", "Submission #1"):
            formgrader.get_by_role("link", name=name, exact=True).click()
        expect(formgrader.get_by_text("show that your heuristic is admissible")).to_be_visible(timeout=60_000)
    finally:
        jupyter.stop()


def test_the_marked_cells_keep_their_ids_and_marks():
    """Gradebooks hold them, and nbgrader refuses a change once there are submissions."""
    found = {}
    for source in ASSIGNMENTS.glob("source/*/*.ipynb"):
        cells = [cell.metadata.nbgrader for cell in nbformat.read(source, 4).cells if "nbgrader" in cell.metadata]
        found[source.stem] = " ".join(cell.grade_id + (f":{cell.points}" if cell.grade else "") for cell in cells)
    assert found == {
        "search": "locked-1 answer-3 test-4:3 answer-6 test-7:4 test-8:2 answer-10 test-11:5 answer-13 test-14:3 "
        "written-16:3",
        "contest": "locked-1 answer-3 locked-5 test-6:4 test-7:4 test-8:4 test-9:4 written-11:4",
        "torus": "locked-1 answer-3 test-4:3 answer-6 test-7:3 written-9:2 answer-11 test-12:4 answer-14 test-15:5 "
        "written-17:3",
    }


def test_a_students_copy_holds_no_solution_and_overwrites_nothing(tmp_path, command):
    printed = command("course", tmp_path)[1]
    texts = {path.name: path.read_text("utf-8") for path in (tmp_path / "notebooks").rglob("*.*")}
    assert {"03-a-star.ipynb", "contest.ipynb", "syllabus.md", "speed.ipynb"} <= set(texts)
    telling = re.compile(r"SOLUTION|HIDDEN|--lecturer|lecturer=|lecturer\.md|solutions/")
    assert not [name for name, text in texts.items() if name.endswith(".py") or telling.search(text + printed)]
    assert {path.name for path in tmp_path.iterdir()} == {"notebooks", "results"}
    (tmp_path / "notebooks" / "01-start.ipynb").write_text("my work")
    assert "Wrote 0 files" in command("course", tmp_path)[1]
    assert (tmp_path / "notebooks" / "01-start.ipynb").read_text() == "my work"
    assert len(lab.recorded("heuristics", tmp_path / "results")) == 8
