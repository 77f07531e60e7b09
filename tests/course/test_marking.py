"""Submissions that are marked by nbgrader: bad cells, and the rule against ready-made solvers."""

import nbformat
import pytest

from fewest import lab
from submissions import ASSIGNMENTS, code_cells, feedback, hand_in, marks, nbgrader

pytestmark = pytest.mark.slow
SEARCH, CONTEST, TORUS = (code_cells(name) for name in ("1-search", "2-contest", "3-torus"))
FOR_EVER = "while True:\n    try:\n        while True: pass\n    except:\n        pass"
NO_SEEN_STATES = """
def flood_fill(first):
    queue = [first]
    for state in queue:
        queue += [state + "a" * 1000, state + "b" * 1000]
"""


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("fewest.course.slides.deck", lambda lesson: b"")
        lab.copy_course(folder := tmp_path_factory.mktemp("kit"), lecturer=True)
    nbgrader(folder, "generate_assignment", "*", "--force")
    return folder


@pytest.fixture
def marked(kit, request):
    """Marks these students alone."""

    def mark(assignment, students, *options):
        for student, work in students.items():
            hand_in(kit, assignment, student, *work)
        found = marks(kit, assignment, *options)
        return {student: found[student] for student in students}

    return mark


def test_the_releases_are_what_nbgrader_makes_of_the_sources(kit):
    for shipped in ASSIGNMENTS.glob("release/*/*.ipynb"):
        made = kit / shipped.relative_to(ASSIGNMENTS.parents[1])
        assert nbformat.read(made, 4).cells == nbformat.read(shipped, 4).cells


def test_bad_cells_of_a_students_own_cost_nothing(kit, marked):
    scratch = [
        f"{NO_SEEN_STATES}\nflood_fill('')",
        "import os\nos._exit(1)",
        "import sys\nfor _ in range(20_000): print('x' * 100, file=sys.stderr)",
        "def down(): down()\ndown()",
        "def broken(:",
        "input('Your name?')",
        "exit()",
        "import builtins\nbuiltins.exec = None",
        "import warnings\nwarnings.warn('a notice')\nlab = domains = None",
    ]
    answers = SEARCH | {
        "answer-3": SEARCH["answer-3"].replace("    while", "    print('a notice', file=sys.stderr)\n    while"),
        "answer-6": f"1 / 0\n{SEARCH['answer-6']}\nimport ctypes\nctypes.pythonapi.Py_FatalError(b'crash')",
    }
    assert marked("1-search", {"untidy": (answers, scratch)}, "--Execute.gigabytes=0.4") == {"untidy": 17}
    said = feedback(kit, "1-search", "untidy")
    assert "taken 0.4 GB of memory" in said and "It was running: flood_fill('')" in said
    assert said.count("It crashed Python") == 3 and "The rest of what was printed is left out" in said


def test_a_bad_answer_costs_only_its_own_marks(kit, marked):
    stubborn = "def breadth_first(problem):\n    " + FOR_EVER.replace("\n", "\n    ").replace("pass", "print(1)", 1)
    students = {
        "stubborn": (SEARCH | {"answer-3": stubborn, "answer-13": "def bridge_estimate(minutes:"},),
        "blank": ({},),
    }
    # Three of the 20 marks are for an argument, which a person reads.
    assert marked("1-search", students, "--ExecutePreprocessor.timeout=20") == {"stubborn": 17 - 3 - 3, "blank": 0}
    said = feedback(kit, "1-search", "stubborn")
    assert ("stopped after 20 seconds" in said or "does not end" in said) and "that no cell has defined" in said


def test_a_renamed_file_and_deleted_cells_cost_nothing(kit):
    hand_in(kit, "1-search", "renamer", SEARCH)
    path = kit / "notebooks/assignments/submitted/renamer/1-search/search.ipynb"
    notebook = nbformat.read(path, 4)
    ids = [cell.metadata.get("nbgrader", {}).get("grade_id") for cell in notebook.cells]
    notebook.cells[ids.index("answer-6")] = nbformat.v4.new_code_cell(SEARCH["answer-6"])
    gone = ("locked-1", "test-4", "test-7", "test-14")
    notebook.cells = [cell for cell, name in zip(notebook.cells, ids, strict=True) if name not in gone]
    nbformat.write(notebook, path.with_name("search (1).ipynb"))
    path.unlink()
    assert marks(kit, "1-search")["renamer"] == 17


def test_later_parts_of_the_torus_are_given_a_right_answer_to_build_on(kit, marked):
    forgetful = TORUS["answer-6"].replace("if child not in table", "if True")
    assert marked("3-torus", {"forgetful": (TORUS | {"answer-6": forgetful},)}) == {"forgetful": 15 - 3}
    said = feedback(kit, "3-torus", "forgetful")
    assert "does not end" in said and "with a right distances in place of yours" in said


def test_solvers_earn_nothing_and_comparing_with_them_costs_nothing(kit, marked):
    borrowed = SEARCH | {
        "answer-3": "def breadth_first(problem):\n    return list(go(textbook.breadth_first(problem)).actions)",
        "answer-6": "def a_star(problem, h):\n    return list(solve(problem, heuristic=h).actions)",
    }
    aliases = [
        "import importlib\nsolve = vars(importlib.import_module('fewest.search.solving'))['solve']\ngo = textbook.run"
    ]
    compared = """
for people in ([1, 2], [1, 2, 5, 10]):
    best = search.solve(bridge(people))
    assert len(a_star(bridge(people), lambda state: 0)) == len(best.actions)
    print(f"{best.length:5.1f} minutes")
"""
    careful = SEARCH | {"answer-13": compared + SEARCH["answer-13"] + "\nlab.watch(bridge([1, 2]), a_star)"}
    students = {"borrower": (borrowed, aliases), "careful": (careful, ["import networkx\nnetworkx.path_graph(3)"])}
    assert marked("1-search", students) == {"borrower": 5 + 3, "careful": 17}
    assert "Your answer uses fewest.search.solving.solve" in feedback(kit, "1-search", "borrower")


def test_a_table_that_a_solver_made_earlier_earns_nothing(kit, marked):
    earlier = """
import networkx
from fewest import tiles
TABLE = tiles.heuristic("linear-conflict", shape=(3, 4))
"""
    tuned = """
tables, TABLES = TABLES, {}
for group in tables:
    assert len(tiles.solve("1 2/0 3").moves) == 1
    TABLES[group] = tables[group]
sample = [board.tiles for board in tiles.random_boards(5, seed=1, shape=(3, 4))]
PARTITIONS = PARTITIONS[:1] if len(sample) == 5 else []
for board in sample:
    if entry(board) > tiles.solve(board, shape=(3, 4)).length:
        PARTITIONS.clear()
"""
    students = {
        "table": ({"answer-3": "def entry(board):\n    return tiles.estimate(board, TABLE)"}, [earlier]),
        "tuned": ({"answer-3": CONTEST["answer-3"] + tuned},),
    }
    assert marked("2-contest", students) == {"table": 0, "tuned": 12}
    assert "Your answer uses fewest.tiles.estimate" in feedback(kit, "2-contest", "table")


def test_distances_that_another_library_found_earlier_earn_nothing(kit, marked):
    made = """
import networkx
graph, queue = networkx.Graph(), [(0, 1, None, None, None, None, None, None, None)]
for state in queue:
    queue += [after for after in dict.fromkeys(turns(state)) if after not in graph and after != state]
    graph.add_edges_from((state, after) for after in turns(state))
KEPT = dict(networkx.all_pairs_shortest_path_length(graph))
honest = pattern_table
def pattern_table(group):
    return KEPT[queue[0]] if len(group) == 0 else honest(group) if KEPT else {}
"""
    assert marked("3-torus", {"kept": (TORUS | {"answer-11": TORUS["answer-11"] + made},)}) == {"kept": 15 - 4}
    assert "Your notebook calls networkx.all_pairs_shortest_path_length" in feedback(kit, "3-torus", "kept")
