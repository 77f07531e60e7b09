"""After an edit, however it was made, nothing that was stored before it is used."""

import functools
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fewest import InputError, domains, lab, search, textbook, tiles
from fewest.compiler.fingerprints import fingerprint
from fewest.tiles.ida import checkpoint as checkpoints

PLAIN = {"compiled": False}
CELLS = {
    "__getitem__": "class T:\n    def __getitem__(self, key): return VALUE\nt = T()\ndef h(town): return t[town]",
    "attribute": "def h(town): return h.weight\nh.weight = VALUE",
    "import": "def h(town):\n    from edited_helper import guess\n    return guess()",
    "file": "def h(town):\n    with open('value.txt') as file: return int(file.read())",
    "environment": "import os\ndef h(town): return int(os.getenv('EDITED'))",
}


@pytest.fixture
def edited(tmp_path, monkeypatch):
    """As a notebook's cell that is run again, after each place that holds the value has been changed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run(cell, value):
        (tmp_path / "value.txt").write_text(str(value))
        (tmp_path / "edited_helper.py").write_text(f"def guess(): return {value}")
        sys.modules.pop("edited_helper", None)
        monkeypatch.setenv("EDITED", str(value))
        exec(cell.replace("VALUE", str(value)), names := {"__name__": "__main__"})
        return names["h"]

    return run


@pytest.mark.parametrize("place", CELLS)
def test_a_runs_file(place, edited):
    for value, rows in ((1, 1), (50, 2), (50, 2), (1, 2)):
        runs = lab.compare([domains.romania()], {"mine": edited(CELLS[place], value)}, out="runs.csv", **PLAIN)
        assert (runs["estimate"][0], len(lab.read_runs("runs.csv"))) == (value, rows)
    assert list(lab.read_runs("runs.csv")["heuristic"]) == ["mine #1", "mine #2"]


@pytest.mark.parametrize("place", ["__getitem__", "attribute", "import"])
def test_the_code_alone_shows_these(place, edited):
    first, same, other = (fingerprint(edited(CELLS[place], value)) for value in (1, 1, 2))
    assert first == same != other


def test_an_edit_that_shows_on_one_puzzle_counts_for_all(edited):
    cell = CELLS["file"].replace("return int", "return (town == 'A') * int")
    graphs = [domains.graph([(start, "G", 99)], start, "G") for start in "AB"]
    for value in (1, 2):
        lab.compare(graphs, {"mine": edited(cell, value)}, out="runs.csv", **PLAIN)
    assert len(lab.read_runs("runs.csv")) == 4


def test_a_problem_that_reads_a_file_and_an_instances_own_heuristic(edited):
    for value in (1, 2):
        h = edited(CELLS["file"], value)
        problem = textbook.Problem(0, lambda n: n == 1, lambda n, h=h: [("up", 1, h(n))])
        runs = lab.compare([problem, search.Instance(Jumps(), [0], [9], heuristic=h)], ["auto"], out="r.csv", **PLAIN)
        assert (runs["length"][0], runs["estimate"][1]) == (value, value)


def test_a_checkpoint(edited, monkeypatch):
    monkeypatch.setattr(checkpoints, "SAVE_SECONDS", 0)
    cell = CELLS["environment"].replace("town", "cells, goal, width").replace("return", "return (cells[8] != 0) *")
    options = {"checkpoint": "progress.json", "method": "depth-first"}
    results = [
        tiles.solve("4 1 3/7 2 6/0 5 8", heuristic=tiles.heuristic(edited(cell, value), admissible=True), **options)
        for value in (0, 1, 0)
    ]
    assert results[0].expanded == results[2].expanded > results[1].expanded


class Jumps(search.Domain):
    move_count, jump = 2, 2

    def __init__(self):
        self.end = [30]

    def allows(self, state, move):
        return state[0] < self.end[0]

    def apply(self, state, move):
        state[0] += 1 if move == 0 else self.jump


def test_an_edited_domain_is_seen_whole_or_refused():
    class Mine(Jumps):
        pass

    instance = search.Instance(domain := Mine(), [0], [10])
    assert search.solve(instance, **PLAIN).length == 5
    Mine.cost = lambda self, state, move: 0.25
    result = search.solve(instance, **PLAIN)
    assert (result.length, result.lower_bound, result.status) == (1.25, 1.25, "optimal")
    domain.end[0] = 4
    assert search.solve(instance, **PLAIN).status == "unsolvable"
    Mine.undirected = True
    with pytest.raises(InputError, match="not reversible"):
        search.solve(instance, **PLAIN)
    domain.jump = 5
    with pytest.raises(InputError, match=r"Mine.jump has been changed since this instance was made"):
        search.solve(instance, **PLAIN)


def test_puzzles_with_the_same_ends_are_told_apart(tmp_path):
    grids = [domains.grid(["S1G"]), domains.grid(["S9G"])]
    each = [lab.compare([grid], ["none", "manhattan"], out=tmp_path / "runs.csv", **PLAIN) for grid in grids]
    turned = [lab.compare(order, [name], **PLAIN) for order, name in ((grids, "none"), (grids[::-1], "manhattan"))]
    for runs in (lab.read_runs(tmp_path / "runs.csv"), pd.concat(each), pd.concat(turned)):
        summary = lab.summary(runs)
        assert (list(summary["compared"]), list(summary["mean_length"]), set(summary["note"])) == ([2, 2], [6, 6], {""})


LOADERS = {
    "by a cached loader": "@functools.cache\ndef costs(): return np.load(Path('.') / ('w' + suffix))",
    "by name": "@functools.cache\ndef load(name): return np.load(name)\ndef costs(): return load('w.npy')",
}


@pytest.mark.parametrize("loader", LOADERS)
def test_an_edit_to_a_file_far_from_the_start(loader, edited):
    def compare(weights):
        np.save("w.npy", weights)
        names = {"functools": functools, "np": np, "Path": Path, "suffix": ".npy", "__name__": "__main__"}
        exec(LOADERS[loader] + "\ndef moves(n): return [('on', n + 1, costs()[n])]", names)
        problem = textbook.Problem(0, lambda n: n == len(weights), names["moves"])
        return lab.compare([problem], ["uniform-cost"], out="runs.csv")["length"][0]

    weights = np.full(2500, 2)
    assert compare(weights) == 5000
    weights[-1] = 1
    assert compare(weights) == 4999
