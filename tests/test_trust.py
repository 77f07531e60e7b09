"""Ways in which a wrong answer could come to be called optimal."""

import itertools
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fewest import InputError, lab, routes, textbook, tiles
from fewest.tiles.ida import checkpoint as checkpoints
from fewest.tiles.ida.driver import Driver
from fewest.tiles.references.reference import Reference

FAR = tiles.Board("8 6 7/2 5 4/3 0 1")  # 31 moves
LINE = [[0, 1, 5], [1, 0, 2], [5, 2, 0]]


def thrice_manhattan(cells, goal, width):
    total = 0
    for cell in range(len(cells)):
        if cells[cell]:
            total += abs(cell // width - (cells[cell] - 1) // width) + abs(cell % width - (cells[cell] - 1) % width)
    return 3 * total


@pytest.fixture
def misled(tmp_path, monkeypatch):
    """A checkpoint that holds a solution found under a wrong declaration, which no test has shown to be wrong."""
    monkeypatch.setattr(checkpoints, "SAVE_SECONDS", 0)
    path, wrong = tmp_path / "progress.json", tiles.heuristic(thrice_manhattan, admissible=True)
    with monkeypatch.context() as blind:
        blind.setattr(Driver, "_tested", lambda self, result, *_: result)
        assert tiles.solve(FAR, heuristic=wrong, method="depth-first", checkpoint=path).length > 31
    return path


def test_what_rests_on_a_false_promise_is_dropped(misled):
    result = tiles.solve(FAR, heuristic=tiles.heuristic(thrice_manhattan, admissible=True), checkpoint=misled)
    assert (result.status, result.lower_bound, "not admissible" in result.note) == ("bounded", FAR.manhattan, True)
    assert json.loads(misled.read_text())["boards"] == {}


def test_a_users_word_does_not_leak_through_a_checkpoint(misled):
    result = tiles.solve(FAR, heuristic="manhattan", checkpoint=misled)
    assert (result.status, result.length) == ("optimal", 31)


def test_nor_through_one_of_format_1(misled):
    [(key, progress)] = json.loads(misled.read_text())["boards"].items()
    del progress["doubtful_up_to"], progress["candidate"]
    boards = {key.partition(", trusting")[0]: progress}
    misled.write_text(
        json.dumps({"kind": checkpoints.KIND, "format": 1, "checksum": checkpoints._checksum(boards), "boards": boards})
    )
    result = tiles.solve(FAR, heuristic="manhattan", checkpoint=misled)
    assert (result.status, result.length) == ("optimal", 31)


def test_a_checkpoint_of_format_1_resumes(tmp_path):
    path = shutil.copyfile(Path(__file__).parent / "fixtures" / "checkpoint-format-1.json", tmp_path / "progress.json")
    [(key, saved)] = json.loads(path.read_text())["boards"].items()
    result = tiles.solve(key.partition(" to ")[0], heuristic="manhattan", node_limit=1000, checkpoint=path)
    assert (result.lower_bound, "old checkpoint" in result.note) == (saved["bound"], True)
    assert [list(step) for step in result.iterations[: len(saved["iterations"])]] == saved["iterations"]


def test_each_heuristic_of_a_comparison_has_its_own_counts(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "SAVE_SECONDS", 0)
    names = ["manhattan", "linear-conflict"]
    alone = lab.compare([FAR], names).expanded.tolist()
    for _ in range(2):
        assert lab.compare([FAR], names, checkpoint=tmp_path / "progress.json").expanded.tolist() == alone


def test_two_runs_cannot_share_a_checkpoint(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "WAIT_SECONDS", 0)
    with checkpoints.Checkpoint(path := tmp_path / "progress.json"), pytest.raises(InputError, match="Another run"):
        tiles.solve(FAR, checkpoint=path)
    assert tiles.solve(FAR, checkpoint=path).length == 31


@pytest.mark.parametrize("way", ["add", "import"])
def test_a_proved_solution_replaces_a_longer_reference(way, tmp_path):
    spoilt, good = tiles.References(tmp_path / "spoilt.sqlite"), tiles.References(tmp_path / "good.sqlite")
    spoilt.collection.store([Reference(FAR, "LR" + tiles.solve(FAR).moves)], "added")
    if way == "add":
        spoilt.add([FAR])
    else:
        good.add([FAR])
        good.export(tmp_path / "good.jsonl")
        spoilt.import_from(tmp_path / "good.jsonl")
    assert [len(moves) for board, moves in spoilt if board == FAR] == [31]


def test_a_label_outranks_a_number():
    matrix = routes.Matrix(LINE, labels=["1", "2", "3"])
    assert list(routes.solve(matrix, start="1", end="2").order) == [0, 2, 1]
    assert list(routes.solve(matrix, start=1, end=2).order) == [1, 0, 2]


def test_a_dataframes_rows_go_by_their_labels():
    frame = pd.DataFrame(LINE, index=list("ABC"), columns=list("ABC"))
    assert routes.solve(frame.loc[["C", "A", "B"]], start="A", end="C").length == 3
    with pytest.raises(InputError, match="same labels"):
        routes.solve(frame.rename(index={"C": "D"}))


def test_a_masked_distance_is_no_edge():
    masked = np.ma.masked_equal(LINE, 1)
    assert routes.solve(masked, start="any", end="any").length == 7


@pytest.mark.parametrize("method", ["permutations", "held-karp", "integer-program"])
@pytest.mark.parametrize("huge", [10**12, 10**15, 2**60, 10**30])
def test_huge_whole_distances_are_exact_or_bounded(method, huge):
    for seed in range(8):
        rng = np.random.default_rng(seed)
        table = (rng.integers(1, 9, (6, 6)).astype(object) + (rng.random((6, 6)) < 0.7).astype(object) * huge).tolist()
        best, result = naive_round_trip(table), routes.solve(table, method=method)
        assert result.lower_bound <= best <= result.length
        assert result.status == "bounded" or result.length == best


def naive_round_trip(table):
    return min(
        sum(table[a][b] for a, b in itertools.pairwise((0, *order, 0)))
        for order in itertools.permutations(range(1, len(table)))
    )


def test_the_textbook_claims_no_proof_that_its_path_refutes():
    result = textbook.run(textbook.a_star(tiles.problem(FAR), lambda board: 3 * board.manhattan))
    assert (result.status, result.length > 31, "not admissible" in result.note) == ("bounded", True, True)
