"""What release 0.1.0 measured: the node counts of its tuned kernels, and the rows in its runs files."""

import shutil
from pathlib import Path

import pytest

from fewest import domains, heuristics, lab, mazes, tiles


@pytest.mark.parametrize(
    ("method", "heuristic", "reductions", "counts"),
    [
        ("depth-first", "manhattan", "none", [(113213, 229279), (201567, 407556), (200058, 411616)]),
        ("depth-first", "linear-conflict", "all", [(28518, 54995), (47512, 94663), (30206, 58883)]),
        ("depth-first", "pdb-5-5-5", "circular", [(2048, 4036), (7739, 15789), (8877, 18349)]),
        ("batched", "walking-distance", "all", [(5705, 12379), (27618, 59176), (29668, 61531)]),
        ("batched", "zpdb-5-5-5", "all", [(1279, 2561), (11206, 22648), (4168, 8575)]),
    ],
)
def test_the_tuned_kernels_keep_their_counts(method, heuristic, reductions, counts):
    boards = [tiles.named_set("korf100")[number - 1] for number in (12, 55, 79)]
    results = tiles.solve_all(boards, method=method, heuristic=heuristic, reductions=reductions, threads=1)
    assert [(result.expanded, result.generated) for result in results] == counts


GROUPS = [[1, 2, 3], [4, 5]]
BUILT_IN = {
    tiles.Board("1 8 2/0 4 3/7 6 5"): [
        "manhattan",
        "pdb-4-4",
        tiles.heuristic("linear-conflict"),
        tiles.maximum("manhattan", "pdb-4-4"),
        tiles.pattern_database(GROUPS),
        tiles.pattern_database("pdb-4-4", mirror=False),
        tiles.pattern_database(GROUPS, dual=True),
        heuristics.total("manhattan", "none"),
    ],
    mazes.random_maze(9, 9, coins=4, seed=1): ["spanning-tree", mazes.heuristic("farthest-coin")],
    domains.pancake([3, 1, 0, 2]): [
        "gap",
        heuristics.maximum("gap", "none"),
        heuristics.pattern_database(2),
        heuristics.pattern_database([[0, 1]]),
        heuristics.pattern_database([[0, 1]], dual=True),
    ],
}


@pytest.mark.parametrize(("puzzle", "heuristic"), [(p, h) for p, listed in BUILT_IN.items() for h in listed])
def test_a_stored_run_is_not_measured_again(puzzle, heuristic, tmp_path):
    """A row's key holds the module and the name of each class in its puzzle and its heuristic."""
    stored = shutil.copy(Path(__file__).parent / "fixtures" / "runs-of-built-in-heuristics.csv", tmp_path)
    assert list(lab.compare([puzzle], [heuristic], out=stored, compiled=False)["version"]) == ["0.1.0"]
