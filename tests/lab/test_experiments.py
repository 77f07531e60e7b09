"""Experiments that are written as they run, and resume."""

import json
import re
import subprocess
import sys

import pytest

import fewest
from fewest import InputError, domains, lab, mario, mazes, search, textbook, tiles

BOARDS = tiles.random_boards(4, seed=1, shape=3)
STACKS = [domains.pancake(stack) for stack in ([3, 1, 0, 2], [1, 3, 0, 2], [2, 0, 3, 1])]
PLAIN = {"method": "a-star", "compiled": False}
FACTOR = 1


@pytest.fixture
def file(tmp_path):
    return tmp_path / "new folder" / "runs.csv"


def rows_in(file):
    return len(file.read_text("utf-8").splitlines()) - 1


def test_an_interrupt_keeps_the_rows_and_the_same_call_goes_on(file, monkeypatch):
    from fewest.lab.comparing import run_file

    def add_until_interrupted(self, row):
        add(self, row)
        if rows_in(file) == 5:
            raise KeyboardInterrupt

    add = run_file.RunFile.add
    monkeypatch.setattr(run_file.RunFile, "add", add_until_interrupted)
    with pytest.raises(KeyboardInterrupt):
        lab.compare(BOARDS, ["manhattan", "misplaced"], out=file)
    before = lab.read_runs(file)
    runs = lab.compare(BOARDS, ["manhattan", "misplaced"], out=file)
    assert rows_in(file) == 8 and runs[:5].equals(before) and runs.equals(lab.read_runs(file))
    assert runs.drop(columns=["seconds", "cpu_seconds"]).equals(
        lab.compare(BOARDS, ["manhattan", "misplaced"]).drop(columns=["seconds", "cpu_seconds"])
    )


def test_a_row_says_how_it_was_made(file):
    lab.compare([tiles.Board("1 0/2 3", goal="first")], {'=label, "é"': "pdb(1 2 3)"}, node_limit=99, out=file)
    [row] = lab.read_runs(file).to_dict("records")
    assert (row["heuristic"], row["instance"], row["version"]) == (
        '=label, "é"',
        "1 0/2 3 to first",
        fewest.__version__,
    )
    assert json.loads(row["options"]) == {"heuristic": "pdb(1 2 3)", "node_limit": 99, "time_limit": None}
    assert "cores" in row["machine"] and row["table_bytes"] == 24 and "'=label" in file.read_text("utf-8")


def test_rows_follow_their_puzzles_and_not_their_places(file):
    first = lab.compare(BOARDS[:2], "manhattan", out=file)
    other_goal = tiles.Board(BOARDS[0], goal="snail")
    runs = lab.compare([BOARDS[1], other_goal, BOARDS[0], BOARDS[0]], "manhattan", out=file)
    assert list(runs["board"]) == [0, 1, 2, 3] and rows_in(file) == 4
    assert list(runs["seconds"][[2, 0]]) == list(first["seconds"])


def top(state):
    return FACTOR * (state[0] != 0)


def test_a_changed_heuristic_or_option_is_measured_again(file, monkeypatch):
    def measured(heuristic, **options):
        before = rows_in(file) if file.exists() else 0
        lab.compare(STACKS[:1], {"mine": heuristic}, out=file, **PLAIN | options)
        return rows_in(file) - before

    def a_class(value):
        class Mine(search.Heuristic):
            def estimate(self, domain, state):
                return value * (state[0] != 0)

        return Mine()

    assert [measured(top), measured(top, threads=2), measured(lambda state: state[0] != 0)] == [1, 0, 1]
    assert [measured(search.heuristic(top, admissible=True)), measured(top, weight=2), measured(top)] == [1, 1, 0]
    assert [measured(a_class(1)), measured(a_class(1)), measured(a_class(2))] == [1, 0, 1]
    monkeypatch.setitem(top.__globals__, "FACTOR", 2)
    assert measured(top) == 1 and list(lab.read_runs(file)["heuristic"]) == [f"mine #{n}" for n in range(1, 8)]


SCRIPT = """
from fewest import domains, heuristics, lab, mazes, textbook, tiles
table = tiles.heuristic("manhattan")
def mine(cells, goal, width):
    return table(cells, goal, width) * (cells[0] in (1, 2))
def successors(n):
    return [(name, n + 1, 1) for name in sorted({"a", "b", "c"})]
lab.compare(["1 2/0 3"], [mine, tiles.heuristic(mine), 2 * table], out="runs.csv", compiled=False)
puzzles = [textbook.Problem(1, lambda n: n == 3, successors), domains.romania(), mazes.Maze([[0, 2], [2, 0]])]
lab.compare(puzzles, ["none"], out="runs.csv", compiled=False)
"""


@pytest.mark.slow
def test_another_process_resumes(tmp_path):
    for _ in range(2):
        subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, check=True)
        assert rows_in(tmp_path / "runs.csv") == 6


def test_every_kind_of_puzzle_has_its_own_rows(file):
    def puzzles(n):
        return [
            domains.graph([("A", "B", n)], "A", "B"),
            domains.grid([[1, n], [1, 1]], (0, 0), (1, 1)),
            domains.permutations("ba", "ab", [[1, 0]], [n]),
            mazes.Maze([[0, n], [0, 0]]),
            textbook.Problem(0, lambda state: state == n, lambda state: [("+", state + 1, 1)]),
            mario.named_level(["meadow", "caverns"][n - 1]),
        ]

    for n, count in ((1, 6), (1, 6), (2, 12)):
        lab.compare(puzzles(n), ["auto"], out=file, node_limit=5, **PLAIN)
        assert rows_in(file) == count


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: "name,age\nAda,36\n", "lacks the columns"),
        (lambda text: text.replace(",3,v", ",4,v"), "newer version"),
        (lambda text: text.replace("-p", "-", 1), "Line 2"),
        (lambda text: text.replace("optimal,", "optimal,many", 1), "no number"),
        (lambda text: re.sub(r"optimal,\d+", 'optimal,"1,234"', text), "thousands"),
    ],
)
def test_any_other_file_is_left_alone(file, damage, cause):
    lab.compare(BOARDS[:2], "manhattan", out=file)
    file.write_text(text := damage(file.read_text("utf-8")), "utf-8")
    with pytest.raises(InputError, match=cause):
        lab.compare(BOARDS, "manhattan", out=file)
    assert file.read_text("utf-8") == text


def test_the_command_resumes(file, command):
    for count in (2, 3):
        status, out, _ = command(
            "compare",
            "--random",
            count,
            "--shape",
            "3x3",
            "--heuristic",
            "manhattan,misplaced",
            "--node-limit",
            10**7,
            "--resume",
            file,
        )
        assert (status, rows_in(file)) == (0, 2 * count) and "depth-first" in out
