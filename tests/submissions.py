"""Handing in an assignment, and marking it with nbgrader or in this process."""

import csv
import linecache
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import nbformat

from fewest.course.marking.testing import Failed

ASSIGNMENTS = Path(__file__).parents[1] / "notebooks" / "assignments"
PATH = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])  # nbgrader runs alembic by name.


def code_cells(assignment, folder=ASSIGNMENTS):
    """The source's, by their ids."""
    [source] = folder.glob(f"source/{assignment}/*.ipynb")
    cells = nbformat.read(source, 4).cells
    return {cell.metadata.nbgrader.grade_id: cell.source for cell in cells if cell.cell_type == "code"}


def run(source, names):
    """As a notebook runs a cell."""
    file = f"<cell {hash(source)}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    names["__name__"] = "__main__"
    exec(compile(source, file, "exec"), names)
    return names


def failures(cells):
    """What each failed test says."""
    names, said = {}, {}
    for name, source in cells.items():
        try:
            run(source, names)
        except Failed as failed:
            said[name] = str(failed)
    return said


def nbgrader(kit, *arguments):
    environment = os.environ | {"JUPYTER_CONFIG_DIR": str(kit / "config"), "PATH": PATH}
    command = [sys.executable, "-m", "nbgrader", *arguments]
    done = subprocess.run(command, cwd=kit, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def hand_in(kit, assignment, student, answers, scratch=()):
    """The released notebook with these answers. The student's own cells come before the first answer."""
    folder = kit / "notebooks" / "assignments"
    [released] = folder.glob(f"release/{assignment}/*.ipynb")
    notebook = nbformat.read(released, 4)
    for cell in notebook.cells:
        if (name := cell.metadata.get("nbgrader", {}).get("grade_id", "")).startswith("answer"):
            cell.source = answers.get(name, cell.source)
        elif name.startswith("test"):
            cell.metadata.tags = ["skip-execution"]  # It must not be skipped.
    notebook.cells[2:2] = [nbformat.v4.new_code_cell(source) for source in scratch]
    (own := folder / "submitted" / student / assignment).mkdir(parents=True)
    nbformat.write(notebook, own / released.name)


def marks(kit, assignment, *options):
    nbgrader(kit, "autograde", assignment, *options)
    nbgrader(kit, "export")
    with (kit / "grades.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["assignment"] == assignment]
    assert {float(row["max_score"]) for row in rows} == {20}
    submitted = kit / "notebooks" / "assignments" / "submitted"
    return {
        row["student_id"]: float(row["score"]) for row in rows if (submitted / row["student_id"] / assignment).exists()
    }


def feedback(kit, assignment, student):
    """The outputs of the marked notebook, as text."""
    [marked] = kit.glob(f"notebooks/assignments/autograded/{student}/{assignment}/*.ipynb")
    outputs = [output for cell in nbformat.read(marked, 4).cells for output in cell.get("outputs", ())]
    return "\n".join(output.get("text") or "\n".join(output.get("traceback", ())) for output in outputs)


# Entries for the contest, which earn its first marks, its second, and its third.
LINEAR_CONFLICT = """
import bisect
def in_the_way(line):
    piles = []
    for home in line:
        at = bisect.bisect(piles, home)
        piles[at : at + 1] = [home]
    return len(line) - len(piles)
def entry(board):
    tiles = [(divmod(cell, 4), divmod(tile - 1, 4)) for cell, tile in enumerate(board) if tile]
    lines = [[home for at, home in tiles if at[k] == home[k] == i] for k in (0, 1) for i in range(4)]
    return sum(abs(r - y) + abs(c - x) for (r, c), (y, x) in tiles) + 2.0 * sum(map(in_the_way, lines))
"""
MANHATTAN = """
def entry(board):
    return sum(abs(c // 4 - (t - 1) // 4) + abs(c % 4 - (t - 1) % 4) for c, t in enumerate(board) if t)
"""
ONE_PARTITION = code_cells("2-contest")["answer-3"].replace("TABLES = ", "del PARTITIONS[1:]\nTABLES = ")
CONTEST_TESTS = ["test-6", "test-7", "test-8", "test-9"]
