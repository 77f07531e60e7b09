"""The main solvers and stored files, without pytest. `.ci/other-systems` runs this."""

import os
import platform
import tempfile
import time
from pathlib import Path

FAR = "8 6 7/2 5 4/3 0 1"  # 31 moves


def solvers(folder):
    from fewest import domains, mazes, routes, search, tiles

    for method in "depth-first", "batched":
        assert tiles.solve(FAR, heuristic="zpdb-4-4", method=method, threads=2).length == 31
    assert routes.solve("0 4 4 10/4 0 8 5/4 8 0 3/10 5 3 0", method="held-karp").length == 16
    assert mazes.shortest_steps([[0, 0, 0], [0, 2, 0], [0, 2, 0]]) == 4
    assert search.solve(domains.romania(), method="a-star").length == 418


def the_table_cache(folder):
    from fewest import tiles
    from fewest.tiles.heuristics.base import forget_evaluators

    forget_evaluators()
    assert tiles.tables.stored()
    assert tiles.solve(FAR, heuristic="zpdb-4-4").length == 31
    tiles.tables.clear()
    assert not tiles.tables.stored()


def a_checkpoint(folder):
    from fewest import tiles

    options = {"heuristic": "manhattan", "checkpoint": folder / "progress.json"}
    stopped = tiles.solve(FAR, node_limit=1000, **options)
    resumed = tiles.solve(FAR, **options)
    assert (stopped.status, resumed.length) == ("node-limit", 31)
    assert resumed.iterations[:2] == stopped.iterations[:2]


def a_runs_file(folder):
    from fewest import lab, tiles

    boards, path = tiles.random_boards(3, seed=1, shape=3), folder / "runs é.csv"
    first = lab.compare(boards[:2], {"Ω": "manhattan"}, out=path)
    lab.compare(boards, {"Ω": "manhattan"}, out=path)
    stored = lab.read_runs(path)
    assert list(stored["heuristic"]) == ["Ω"] * 3
    assert list(stored["seconds"][:2]) == list(first["seconds"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        os.environ.update(FEWEST_CACHE_DIR=f"{scratch}/cache", FEWEST_DATA_DIR=f"{scratch}/data", FEWEST_PROGRESS="0")
        for check in solvers, the_table_cache, a_checkpoint, a_runs_file:
            began = time.perf_counter()
            check(Path(scratch))
            print(f"{platform.system()} {platform.machine()}: {check.__name__}, {time.perf_counter() - began:.0f} s")
