import json
import os
import signal
import subprocess
import sys

import pytest

from fewest import tiles

FEWEST = [sys.executable, "-m", "fewest"]
ENDLESS = tiles.named_set("korf-felner50")[8].typed()


def answers(out):
    return [json.loads(line) for line in out.splitlines()]


def test_json_comes_in_input_order(command, tmp_path):
    (path := tmp_path / "boards.txt").write_text("8 6 7/2 5 4/3 0 1\n2 1/3 0\n1 2/3 0\n")
    status, out, _ = command("solve", path, "1 2 3/4 0 5", "--json")
    assert status == 0
    assert [(a["status"], a["length"]) for a in answers(out)] == [
        ("optimal", 31),
        ("unsolvable", None),
        ("optimal", 0),
        ("optimal", 1),
    ]
    assert {"moves", "estimate", "expanded", "generated", "seconds", "iterations"} <= set(answers(out)[0])


def test_output_for_people_names_its_notation(command):
    out = command("solve", "1 2 3/4 5 6/0 7 8", "--notation", "slidy")[1]
    assert "_ 7 8" in out
    assert "L2  (the tiles' moves" in out


def test_a_board_typed_without_quotes(command):
    assert "1 move." in command("solve", *["1", "2", "3/4", "0", "5"])[1]


def test_a_time_out_exits_with_3(command):
    status, out, _ = command(
        "solve", ENDLESS, "--goal", "first", "--heuristic", "manhattan", "--time-limit", 0.05, "--json"
    )
    assert (status, answers(out)[0]["status"]) == (3, "timeout")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["solve", "puzzle04.txt"], "no such file"),
        (["solve", "korf"], "korf100"),
        (["solve", "."], "Cannot read"),
        (["solve", "1 2/3 0", "1 2/3 3"], "appears 2 times"),
        (["solve", "1 2/3 0", "--heuristic", "pdb-7-8"], "2x2 board has 3"),
        (["solve", "1 2/3 0", "--format", "xml"], "Unknown board format"),
        (["solve", "1 2/3 0", "--threads", "0"], "threads"),
        (["solve", "1 2/3 0", "--threads", "many"], "--threads"),
        (["tables", "build", "nonsense"], "Unknown heuristic"),
        (["compare", "--random", "-1"], "number of boards"),
        (["reproduce", "--only", "nothing"], "Unknown experiment"),
    ],
)
def test_bad_input_exits_with_2_before_any_output(command, arguments, cause):
    status, out, err = command(*arguments)
    assert (status, out) == (2, "")
    assert cause in err


def test_tables(command, empty_cache):
    assert command("tables", "build", "pdb-4-4")[1].count("built in") == 2
    assert command("tables", "list")[1].count("pdb_3x3") == 2
    assert command("tables", "verify")[1].count(": ok") == 2
    next(empty_cache.glob("*/*.table")).write_bytes(b"")
    assert command("tables", "verify")[0] == 1
    assert "Deleted 2 tables" in command("tables", "clear", "pdb-4-4")[1]


def test_compare(command, tmp_path):
    names = "manhattan,max(pdb-4-4,walking-distance)"
    status, out, _ = command("compare", "--random", 3, "--shape", 3, "--heuristic", names, "--out", tmp_path)
    assert (status, "max(pdb-4-4,walking-distance)" in out) == (0, True)
    assert {path.name for path in tmp_path.iterdir()} == {"runs.csv", "summary.csv", "nodes.png", "times.png"}


def test_solve_reads_standard_input_and_imports_no_plotting():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *FEWEST[1:], "solve", "-", "--json"],
        input="1 2/0 3".encode("utf-16"),
        capture_output=True,
        check=True,
    )
    assert answers(done.stdout)[0]["moves"] == "R"
    assert b" pandas\n" not in done.stderr
    assert b" matplotlib\n" not in done.stderr


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_ctrl_c_ends_without_a_traceback():
    arguments = ["solve", "1 0/2 3", ENDLESS, "--goal", "first", "--heuristic", "manhattan", "--json"]
    with subprocess.Popen(
        FEWEST + arguments,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        assert json.loads(process.stdout.readline())["length"] == 1
        process.send_signal(signal.SIGINT)
        _, err = process.communicate(timeout=60)
    assert (process.returncode, err.strip()) == (130, "fewest: interrupted")


@pytest.mark.parametrize(
    ("flags", "is_noticed"), [((), True), (("--goal", "first"), False), (("--goal", "last"), False)]
)
def test_a_published_board_without_its_goal_gets_a_notice(command, caplog, flags, is_noticed):
    board = "14 5 9 2 18 8 23 19 12 17 15 0 10 20 4 6 11 21 1 7 24 3 16 22 13"
    assert command("solve", board, "--weight", "inf", *flags)[0] == 0
    assert ("board 1 of korf-felner50" in caplog.text) == is_noticed
