"""A method's names mean the same in `solve`, `compare`, `watch` and the command."""

import json

import pytest

from fewest import InputError, domains, lab, mazes, search, tiles
from fewest.search.names import OTHER_NAMES, full_name
from fewest.search.registry import METHODS

STACK = domains.pancake([2, 0, 1])
TYPED = {
    "uniform-cost": ["dijkstra", "Dijkstra's algorithm", "Dijkstra's", "UCS", "uniform cost search", "uniform_cost"],
    "a-star": ["A*", "astar", "a_star", "A* search", " A Star "],
    "ida-star": ["IDA*", "IDA", "idastar", "iterative-deepening A*"],
    "breadth-first": ["BFS", "Breadth first search"],
    "greedy": ["greedy best-first search", "GBFS"],
    "bae-star": ["BAE*"],
    "held-karp": ["Held Karp"],
}


def test_spellings():
    assert {name: list(map(full_name, typed)) for name, typed in TYPED.items()} == {
        name: [name] * len(typed) for name, typed in TYPED.items()
    }
    assert list(map(full_name, METHODS)) == list(METHODS) and set(OTHER_NAMES.values()) <= set(METHODS)


@pytest.mark.parametrize(("typed", "name"), [("dijkstra", "uniform-cost"), ("A*", "a-star"), ("IDA*", "ida-star")])
def test_a_name_means_the_same_everywhere(typed, name):
    assert search.solve(STACK, method=typed, compiled=False).method == name
    assert list(lab.compare([STACK], [typed], compiled=False)["method"]) == [name]
    assert lab.watch(STACK, typed).results[0].method == name
    assert lab.watch("1 2 3/4 0 5", method=typed).results[0].method == name


@pytest.mark.slow
def test_the_command(command):
    status, output, _ = command("search", "pancake", "2 0 1", "--method", "A*", "--json")
    assert (status, json.loads(output)["method"]) == (0, "a-star")
    assert "Did you mean 'uniform-cost'" in command("search", "pancake", "2 0 1", "--method", "djikstra")[2]
    assert "Unknown method or heuristic 'A**'" in command("compare", "1 2 3/4 0 5", "--heuristic", "A**")[2]


@pytest.mark.parametrize("puzzle", [tiles.Board("1 2 3/4 0 5"), mazes.Maze("S.E"), domains.grid(["S.G"])], ids=repr)
@pytest.mark.parametrize(
    ("typed", "answer"),
    [("Djikstra", "mean 'uniform-cost'"), ("manhatan", "mean 'manhattan'"), ("DFS", "textbook.depth_first")],
)
def test_an_unknown_name_may_be_either(puzzle, typed, answer):
    for ask in (lambda: lab.watch(puzzle, typed), lambda: lab.compare([puzzle], [typed])):
        with pytest.raises(InputError, match=f"Unknown method or heuristic '{typed}'.*{answer}.*a-star.*none"):
            ask()


def test_a_name_that_can_only_be_one_of_them():
    with pytest.raises(InputError, match="Unknown heuristic 'gapp'"):
        lab.watch(STACK, "max(gap,gapp)")
    with pytest.raises(InputError, match=r"Unknown method 'weighted-a-star'.*weight=2"):
        search.solve(STACK, method="weighted A*")
    with pytest.raises(InputError, match=r"tuned kernel.*textbook\.depth_first"):
        lab.watch("1 2 3/4 0 5", "Depth first")
