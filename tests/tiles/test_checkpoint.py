import json
import subprocess
import sys
import time

import pytest

from fewest import InputError, tiles
from fewest.runtime.jobs import Budget
from fewest.tiles.ida.checkpoint import Checkpoint


def saved(path):
    [progress] = json.loads(path.read_text())["boards"].values()
    return progress


@pytest.mark.usefixtures("split_early")
@pytest.mark.parametrize("methods", [["batched"], ["depth-first"], ["batched", "depth-first"]], ids="+".join)
def test_a_search_cut_short_again_and_again_ends_optimal(methods, tmp_path, monkeypatch):
    def expired(budget):
        budget.slices = getattr(budget, "slices", 0) + 1
        return budget.slices > allowed

    table, resumed_midway = tiles.all_distances((3, 3)), 0
    monkeypatch.setattr(Budget, "expired", expired)
    for number, board in enumerate(tiles.random_boards(8, seed=1, shape=3)):
        path = tmp_path / f"{number}.json"
        for allowed in range(5, 10_000, 3):
            method = methods[allowed % len(methods)]
            result = tiles.solve(board, heuristic="misplaced", method=method, threads=1, checkpoint=path)
            assert result.lower_bound <= table[board]
            if result.moves:
                break
            resumed_midway += bool(saved(path)["empty_subtrees"])
        assert (result.length, board.after(result.moves).is_solved) == (table[board], True)
    assert resumed_midway > 5


def test_resuming_after_a_kill(tmp_path):
    board, path = tiles.named_set("six-boards")[1], tmp_path / "progress.json"
    tiles.solve(board.goal, heuristic="zpdb-7-8")
    code = (
        "import sys; from fewest import tiles; tiles.ida.checkpoint.SAVE_SECONDS = 0;"
        "tiles.solve(sys.argv[1], heuristic='zpdb-7-8', threads=1, checkpoint=sys.argv[2])"
    )
    with subprocess.Popen([sys.executable, "-c", code, board.typed(), path]) as process:
        while process.poll() is None and not (path.exists() and '"bound": 70' in path.read_text()):
            time.sleep(0.01)
        process.kill()
    before = saved(path)
    result = tiles.solve(board, heuristic="zpdb-7-8", checkpoint=path)
    assert (before["moves"], result.length) == (None, 72)
    assert [list(step) for step in result.iterations[: len(before["iterations"])]] == before["iterations"]
    assert result.seconds > before["seconds"]
    assert tiles.solve(board, heuristic="zpdb-7-8", checkpoint=path).moves == result.moves


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text.replace('"bound": ', '"bound": 1'), "damaged"),
        (lambda text: text[:50], "damaged"),
        (lambda text: "my thesis", "not a checkpoint"),
        (lambda text: text.replace('"format": 2', '"format": 3'), "newer"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_left_alone(spoil, cause, tmp_path):
    board, path = tiles.named_set("six-boards")[0], tmp_path / "progress.json"
    tiles.solve(board, heuristic="manhattan", time_limit=0.05, checkpoint=path)
    path.write_text(text := spoil(path.read_text()))
    with pytest.raises(InputError, match=cause):
        tiles.solve(board, heuristic="manhattan", checkpoint=path)
    assert path.read_text() == text


def test_a_checkpoint_that_cannot_be_written_fails_at_once(tmp_path):
    with pytest.raises(InputError, match="Cannot use the checkpoint"):
        tiles.solve("1 2/0 3", checkpoint=tmp_path / "missing" / "progress.json")


def test_two_searches_of_one_board_never_share_their_progress(tmp_path):
    checkpoint, board = Checkpoint(tmp_path / "progress.json"), tiles.Board("1 2/0 3")
    first, second = checkpoint.progress(board), checkpoint.progress(board)
    first.bound = 3
    checkpoint.add_subtrees(second, ["R"], 1, 2)
    checkpoint.save()
    assert saved(checkpoint.path)["empty_subtrees"] == []


@pytest.mark.slow
def test_it_tells_how_far_it_got_and_remembers_which_method_finished(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr("fewest.tiles.ida.checkpoint.SAVE_SECONDS", 0)
    board, options = tiles.named_set("korf100")[0], {"checkpoint": tmp_path / "saved.json", "heuristic": "zpdb-5-5-5"}
    stopped = tiles.solve(board, method="both-ends", node_limit=5000, **options)
    assert f"at the bound {stopped.lower_bound}" in caplog.text
    caplog.clear()
    finished = tiles.solve(board, method="both-ends", **options)
    again = tiles.solve(board, method="depth-first", **options)
    assert (again.length, again.method, again.expanded) == (57, "both-ends", finished.expanded)
    assert "checkpoint" not in caplog.text
