"""No command replaces or deletes a file, unless it can tell that it wrote it and can make it again."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from fewest import lab, mario, tiles
from fewest.compiler.code_cache import compiled_code_dir
from fewest.runtime import store

RESULTS = Path(__file__).parents[2] / "results"
COMPARE = ["compare", "--random", 2, "--shape", "3x3", "--heuristic", "manhattan", "--out", "."]
REPRODUCE = ["reproduce", "--only", "coins", "--size", "coins=2", "--size", 1, "--out", "."]
KNAPSACK = ["mario", "knapsack", "--capacity", 4, "--target", 3, "--save", "game.txt", "--items"]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FEWEST_DATA_DIR", str(tmp_path / "data"))


def mine(name):
    (path := Path(name)).parent.mkdir(parents=True, exist_ok=True)
    path.write_text("my thesis\n")
    return path


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        *((COMPARE, name) for name in ("runs.csv", "summary.csv", "nodes.png", "times.png")),
        *((REPRODUCE, name) for name in ("coins.csv", "coins.png", "report.html", "record.json", "runs/coins.csv")),
        (["reproduce", "--redraw", "--out", "."], "report.html"),
        *((["benchmark", "mario", "--out", "."], f"benchmark-mario.{end}") for end in ("csv", "png", "json")),
        (["benchmark", "mario", "--out", "."], "unfinished-mario.csv"),
        ([*KNAPSACK, "2:3"], "game.txt"),
        (["references", "export", "notes.txt"], "notes.txt"),
        (["tables", "train-guide", "model.npz"], "model.npz"),
    ],
)
def test_a_users_file_is_refused_before_any_work(arguments, name, command):
    file = mine(name)
    status, out, error = command(*arguments)
    assert (status, out, file.read_text()) == (2, "", "my thesis\n") and file.name in error


def test_compare_adds_to_its_runs_and_replaces_only_what_is_unchanged(command):
    lab.compare(tiles.random_boards(3, seed=1, shape="3x3"), {"precious": "manhattan"}, out="runs.csv")
    for more, rows in (([], 5), ([], 7), (["--resume", "runs.csv"], 7), (["--resume", "other.csv"], 9)):
        assert command(*COMPARE, *more)[0] == 0 and len(pd.read_csv("runs.csv")) == rows
    assert list(lab.read_runs("runs.csv")["heuristic"]) == ["precious"] * 3 + ["manhattan"] * 2
    with open("summary.csv", "a") as file:
        file.write("my remark")
    assert command(*COMPARE)[0] == 2


def test_the_folder_of_an_earlier_release_is_still_ours(command):
    for name in ("record.json", "coins.csv", "coins.png"):
        shutil.copyfile(RESULTS / name, name)
    for _ in range(2):
        assert command("reproduce", "--redraw", "--only", "coins", "--out", ".")[0] == 0


def test_a_saved_game_is_replaced_until_it_is_edited(command):
    assert [command(*KNAPSACK, items)[0] for items in ("2:3", "2:3,3:4")] == [0, 0]
    assert mario.solve_encoded(mario.read_game("game.txt")).items == (1,)
    Path("game.txt").write_text(Path("game.txt").read_text().replace("\n", "\n# my remark\n", 1))
    assert command(*KNAPSACK, "2:3")[0] == 2


def test_an_export_never_loses_a_board(command):
    references = tiles.References()
    references.export("backup.jsonl")
    references.add(["1 2/0 3"])
    assert references.export("backup.jsonl") == 18
    references.remove(["1 2/0 3"])
    assert "1 board that the collection lacks" in command("references", "export", "backup.jsonl")[2]


def test_clearing_the_cache_leaves_a_users_files(tmp_path, monkeypatch):
    monkeypatch.setenv("FEWEST_CACHE_DIR", str(tmp_path))
    code = compiled_code_dir() / "0123456789abcdef"
    names = [code / "notes.txt", code.parent / "thesis" / "installation", code.parent / "a.nbc"]
    files = list(map(mine, [*names, store.folder() / "dinner.table", store.folder() / "download.partial"]))
    ours = [mine(code / "kernel.nbc"), mine(store.path_of("pdb_3x3_blank8_cells0-1"))]
    tiles.tables.clear()
    assert [file.exists() for file in files + ours] == [True] * 5 + [False] * 2
