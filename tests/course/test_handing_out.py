"""The two copies of the course, and its assignments from their sources to their marks."""

import csv
import os
import subprocess
import sys
import sysconfig

import nbformat
import pytest

from fewest import lab


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    lab.copy_course(folder := tmp_path_factory.mktemp("kit"), lecturer=True)
    return folder


def nbgrader(kit, *arguments):
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])  # It runs alembic by name.
    environment = os.environ | {"JUPYTER_CONFIG_DIR": str(kit / "config"), "PATH": path}
    command = [sys.executable, "-m", "nbgrader", *arguments]
    done = subprocess.run(
        command, cwd=kit / "notebooks" / "assignments", env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


def marks(kit, assignment, students, *options):
    """Each student hands in the released notebook with the model answers, after their own edit of each."""
    folder = kit / "notebooks" / "assignments"
    [released] = folder.glob(f"release/{assignment}/*.ipynb")
    shipped = nbformat.read(released, 4)
    nbgrader(kit, "generate_assignment", assignment, "--force")
    assert [cell.source for cell in nbformat.read(released, 4).cells] == [cell.source for cell in shipped.cells]
    for student, edit in students.items():
        notebook, source = (
            nbformat.read(path, 4) for path in (released, folder / "source" / assignment / released.name)
        )
        for cell, model in zip(notebook.cells, source.cells, strict=True):
            if cell.metadata.get("nbgrader", {}).get("solution") and cell.cell_type == "code":
                cell.source = edit(model.source) or cell.source
        (own := folder / "submitted" / student / assignment).mkdir(parents=True)
        nbformat.write(notebook, own / released.name)
    nbgrader(kit, "autograde", assignment, *options)
    nbgrader(kit, "export")
    with (folder / "grades.csv").open() as file:
        rows = [
            row for row in csv.DictReader(file) if row["assignment"] == assignment and row["student_id"] in students
        ]
    assert {float(row["max_score"]) for row in rows} == {20}
    return {row["student_id"]: float(row["score"]) for row in rows}


@pytest.mark.slow
def test_a_right_a_wrong_and_an_endless_submission(kit):
    students = {
        "right": str,
        "wrong": lambda code: code.replace(" or g + cost < best[child]", ""),
        "endless": lambda code: code.replace("frontier.popleft()", "frontier[0]").replace(
            "    everyone =", "    while True: pass\n    everyone ="
        ),
        "blank": lambda code: None,
    }
    # Three of the 20 marks are for an argument, which a person reads.
    found = marks(kit, "1-search", students, "--ExecutePreprocessor.timeout=20")
    assert found == {"right": 17, "wrong": 17 - 4 - 2, "endless": 17 - 3 - 5 - 3, "blank": 0}


@pytest.mark.slow
def test_the_contest_marks_by_nodes_and_gives_an_inadmissible_entry_nothing(kit):
    students = {
        "best": str,
        "plainer": lambda code: code + "\ndel PARTITIONS[1:]",
        "inadmissible": lambda code: code + "\nhonest = entry\nentry = lambda board: 1.1 * honest(board)",
    }
    assert marks(kit, "2-contest", students) == {"best": 16, "plainer": 12, "inadmissible": 0}


@pytest.mark.slow
def test_the_new_puzzle(kit):
    students = {"right": str, "adds": lambda code: code.replace("return max(", "return sum(")}
    assert marks(kit, "3-torus", students) == {"right": 15, "adds": 10}


@pytest.mark.slow
def test_a_lecturers_copy_has_slides_and_solved_lessons(kit):
    slides = sorted(kit.glob("slides/*.html"))
    assert len(slides) == len(list(kit.glob("notebooks/solved/*.ipynb"))) == 12
    assert all(path.read_text("utf-8").count("<section") > 15 for path in slides)


def test_a_students_copy_holds_no_solution_and_overwrites_nothing(tmp_path, command):
    command("course", tmp_path)
    texts = {path.name: path.read_text("utf-8") for path in (tmp_path / "notebooks").rglob("*.*")}
    assert {"03-a-star.ipynb", "contest.ipynb", "syllabus.md", "speed.ipynb"} <= set(texts)
    assert not [name for name, text in texts.items() if name.endswith(".py") or "SOLUTION" in text or "HIDDEN" in text]
    (tmp_path / "notebooks" / "01-start.ipynb").write_text("my work")
    assert "Wrote 0 files" in command("course", tmp_path)[1]
    assert (tmp_path / "notebooks" / "01-start.ipynb").read_text() == "my work"
    assert len(lab.recorded("heuristics", tmp_path / "results")) == 8
