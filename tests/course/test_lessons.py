"""Every lesson, as it is shipped and with its solutions filled in."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from fewest import lab, mario
from fewest.course.copying import with_solutions

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
LESSONS = sorted(NOTEBOOKS.glob("lessons/*.ipynb"))
MOST_CPU_SECONDS, MOST_BYTES = 120, 2 * 10**9
# The processor's time, unlike the clock's, does not grow when other tests share the machine.
USAGE = """
import pathlib, re, time, psutil
memory, status = psutil.Process().memory_info(), pathlib.Path("/proc/self/status")
peak = getattr(memory, "peak_wset", memory.rss)
if status.exists():  # getrusage would count the peak of the process that started this one.
    peak = 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", status.read_text())[1])
print(time.process_time(), peak)
"""
NOTE_STEPPERS = """
from fewest import lab
_steppers, _watch = [], lab.watch
lab.watch = lambda *subjects, **options: _steppers.append(_watch(*subjects, **options)) or _steppers[-1]
"""
WATCHED = """
for _result in (result for stepper in _steppers for result in stepper.results):
    print(_result.method, _result.heuristic, _result.length)
"""
# What a student watches in each lesson, once it is right.
OWN_SEARCHES = {
    1: ["breadth-first"],
    2: ["depth_first", "breadth_first", "uniform_cost"],
    3: ["a_star"],
    5: ["iterative_deepening", "ida_star"],
    6: ["your_tables"],
    7: ["your_wave"],
    8: ["your_weight_of_3", "your_beam"],
    9: ["your_layers", "your_mm"],
    10: ["your_focal"],
}


def run(notebook):
    """Its code cells, after a run that is within the limits. The first run may have to fill the caches."""
    notebook.cells.append(nbformat.v4.new_code_cell(USAGE))
    for _ in range(2):
        NotebookClient(notebook, timeout=1200, coalesce_streams=True, store_widget_state=False).execute()
        seconds, peak = map(float, notebook.cells[-1].outputs[0].text.split())
        if is_within := seconds < MOST_CPU_SECONDS and peak < MOST_BYTES:
            break
    assert is_within, (seconds, peak)
    return [cell for cell in notebook.cells[:-1] if cell.cell_type == "code"]


def printed(cells):
    return [output.text for cell in cells for output in cell.get("outputs", ()) if output.get("name") == "stdout"]


def verdicts(cells):
    return {cell.outputs[-1].data["text/plain"] for cell in cells if "lab.exercise(" in cell.source}


@pytest.mark.slow
@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_as_shipped_it_prints_the_numbers_that_its_prose_quotes(lesson):
    cells = run(nbformat.read(lesson, 4))
    assert printed(cells) == printed(nbformat.read(lesson, 4).cells)
    assert verdicts(cells) == {lab.exercise("slides", ...).text}


@pytest.mark.slow
@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_its_solutions_are_right_and_can_be_watched(lesson):
    notebook = with_solutions(lesson)
    notebook.cells = [nbformat.v4.new_code_cell(NOTE_STEPPERS), *notebook.cells, nbformat.v4.new_code_cell(WATCHED)]
    cells = run(notebook)
    assert verdicts(cells) == {"Right."}
    solved = " ".join(printed(cells[-1:]))
    assert "None" not in solved and set(OWN_SEARCHES.get(int(lesson.name[:2]), ())) <= set(solved.split())


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_its_parts(lesson):
    cells = nbformat.read(lesson, 4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert 1200 <= len(re.findall(r"\w[\w',.]*", prose)) <= 2100
    assert len(re.findall(r"^\*\*\d\.\*\*", prose, re.M)) >= 5
    assert any("image/png" in output.get("data", ()) for cell in cells for output in cell.get("outputs", ()))
    assert not re.findall(r"\b(?:ID|AR)?A\*", re.sub("`.*?`", "", prose)), "Markdown may eat a star with no backslash."


def test_the_table_of_a_jump_is_the_jump_in_the_plot():
    sources = [cell.source for cell in nbformat.read(LESSONS[10], 4).cells]
    [level] = re.findall(r"^chasm = (.*)", "\n".join(sources), re.M)
    [table] = [source for source in sources if source.startswith("| After tick")]
    jump = list(zip(*(map(int, re.findall(r"\d+", row)) for row in table.splitlines()[2:]), strict=True))
    run = [(state.x, state.y, state.jump) for state in mario.solve(eval(level)).states()]
    assert run[3:13] == [(3, 5, 0), *jump]


def test_notebooks_are_saved_with_their_outputs_and_their_links_lead_somewhere():
    assert len(LESSONS) == 12
    for path in [NOTEBOOKS / "01-start.ipynb", *LESSONS, *NOTEBOOKS.glob("studies/*.ipynb")]:
        cells = nbformat.read(path, 4).cells
        code = [cell for cell in cells if cell.cell_type == "code"]
        assert all(cell.execution_count for cell in code), path
        assert not [output for cell in code for output in cell.outputs if output.output_type == "error"], path
        links = re.findall(r"\]\((?!http)([^)#]+)", "".join(c.source for c in cells if c.cell_type == "markdown"))
        assert all((path.parent / link).exists() for link in links), path
