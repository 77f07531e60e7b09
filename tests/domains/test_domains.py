import itertools
import math
import random
from collections import deque

import numpy as np
import pytest

from fewest import FewestError, InputError, domains, lab, search
from fewest.domains import catalogue
from fewest.domains.derived import move_pruning
from fewest.domains.derived.piece_places import PiecePlaces

# From cayleypy (github.com/cayleypy/cayleypy): the states at each distance.
PUBLISHED_COUNTS = [
    (domains.pancake(range(7)), [1, 6, 30, 149, 543, 1357, 1903, 1016, 35]),
    (domains.burnt_pancake([1, 2, 3, 4, 5]), [1, 5, 20, 80, 280, 680, 1214, 1127, 389, 40, 4]),
]


@pytest.mark.parametrize(("puzzle", "counts"), PUBLISHED_COUNTS)
def test_depth_counts(puzzle, counts):
    assert search.depth_counts(puzzle) == counts


@pytest.mark.slow
def test_the_cube_has_its_known_size_and_diameter():
    counts = search.depth_counts(domains.cube("", metric="quarter"))
    assert (sum(counts), len(counts) - 1, counts[:5]) == (math.factorial(7) * 3**6, 14, [1, 6, 27, 120, 534])


@pytest.mark.parametrize(("scramble", "length"), [("R L'", 0), ("U D' F B'", 0), ("L", 1), ("R L", 1), ("D B2 L'", 3)])
@pytest.mark.slow
def test_any_face_may_scramble_the_cube(scramble, length):
    assert search.solve(domains.cube(scramble)).length == length


@pytest.mark.slow
def test_hanoi_takes_the_frame_stewart_numbers():
    assert [search.solve(domains.hanoi(disks, pegs=4)).length for disks in range(11)] == [
        0,
        1,
        3,
        5,
        9,
        13,
        17,
        25,
        33,
        41,
        49,
    ]
    assert search.solve(domains.hanoi(10)).length == 2**10 - 1


def test_romania_is_the_books():
    best, greedy = (search.solve(domains.romania(), method=method) for method in ("a-star", "greedy"))
    assert (best.length, best.estimate, best.expanded, greedy.length) == (418, 366, 5, 450)
    assert best.states == ("Arad", "Sibiu", "Rimnicu Vilcea", "Pitesti", "Bucharest")
    assert all(
        lab.check_heuristic("straight-line", on=domains.romania("Arad", goal)).consistent
        for goal in domains.romania().names
    )


def test_a_table_of_estimates_is_trusted_only_if_it_is_consistent():
    graph = domains.graph({"S": {"A": 1, "G": 5}, "A": {"G": 1}, "X": {}}, "S", "G", directed=True)
    assert search.solve(graph, heuristic={"S": 2, "A": 1, "G": 0, "X": 0}).status == "optimal"
    assert search.solve(graph, heuristic={"S": 2, "A": 9, "G": 0, "X": 0}).status == "bounded"


@pytest.mark.slow
def test_manhattan_proves_nothing_with_diagonals():
    ground = domains.grid(np.ones((4, 4)), diagonal=True)
    assert [search.solve(ground, heuristic=h).status for h in ("manhattan", "euclidean")] == ["bounded", "optimal"]
    assert lab.check_heuristic("euclidean", on=ground).consistent


def random_moves(rng, size):
    def move():
        places, some = list(range(size)), rng.sample(range(size), rng.randint(2, 3))
        for place, source in zip(some, some[1:] + some[:1], strict=True):
            places[place] = source
        return tuple(places)

    return [move() for _ in range(rng.randint(2, 5))]


@pytest.mark.parametrize("seed", range(40))
def test_the_pruner_keeps_a_cheapest_path_to_every_state(seed):
    rng = random.Random(seed)
    moves = random_moves(rng, 5)
    costs = [rng.choice([1, 1, 1, 0, 2, 3]) if seed % 2 else 1 for _ in moves]

    def cheapest(follow):
        best, queue = {(tuple(range(5)), -1): 0}, deque([(tuple(range(5)), -1)])
        while queue:
            row, last = here = queue.popleft()
            for number, move in enumerate(moves):
                if (after := follow(last, number)) is not None:
                    there = tuple(row[place] for place in move), after
                    if best[here] + costs[number] < best.get(there, math.inf):
                        best[there] = best[here] + costs[number]
                        queue.append(there)
        return {row: cost for (row, _), cost in sorted(best.items(), key=lambda item: -item[1])}

    table = move_pruning.derived(moves, costs).tolist()
    pruned = cheapest(lambda last, move: None if table[last + 1][move] == move_pruning.CUT else table[last + 1][move])
    assert pruned == cheapest(lambda last, move: -1)


@pytest.mark.slow
def test_pruning_saves_nodes():
    ring = domains.topspin([1, 7, 3, 9, 5, 2, 8, 4, 10, 6])
    without, pruned = (search.solve(ring, method="ida-star", heuristic="pdb-3", pruning=on) for on in (False, True))
    assert pruned.length == without.length and pruned.expanded < 0.75 * without.expanded


@pytest.mark.parametrize("target", [[0, 1, 2, 3, 4], [0, 0, 1, 2, 1, 3]])
def test_ranks_number_the_abstract_states(target):
    abstraction, seen = PiecePlaces([[1, 0]], np.array(target)), {}
    for row in set(itertools.permutations(target)):
        rank, back = abstraction.rank(np.array(row), 0), np.array(row)
        abstraction.unrank(rank, 0, back)
        assert [min(label, 2) for label in row] == np.minimum(back, 2).tolist()
        seen[rank] = row
    assert sorted(seen) == list(range(abstraction.sizes[0]))


@pytest.mark.parametrize("costs", [None, [0.3, 2, 0], [1, 100, 7]])
@pytest.mark.slow
def test_a_database_of_every_piece_is_exact(costs):
    moves = [[1, 2, 3, 4, 0], [1, 0, 2, 3, 4], [0, 1, 3, 4, 2]]
    for start in list(itertools.permutations(range(5)))[::7]:
        result = search.solve(domains.permutations(start, range(5), moves, costs), method="a-star", heuristic="pdb-5")
        assert result.estimate == pytest.approx(result.length)


def test_an_odd_permutation_is_unsolvable_at_once():
    result = search.solve(domains.topspin([2, 1, *range(3, 22)]))
    assert (result.status, result.expanded) == ("unsolvable", 0)


MAP = "type octile\nheight 3\nwidth 4\nmap\n....\n.@T.\n....\n"


def test_scenarios(tmp_path):
    (tmp_path / "tiny map.map").write_text(MAP)
    (path := tmp_path / "a.scen").write_text("version 1\r\n0\tmaps/tiny map.map\t4\t3\t0\t0\t3\t2\t5\r\n")
    assert [search.solve(puzzle).length for puzzle in domains.scenarios(path)] == [5]
    assert search.solve(domains.grid(tmp_path / "tiny map.map", (0, 0), (0, 3))).moves == ("R", "R", "R")
    for line, cause in [
        ("0 tiny map.map 4 3 1 1 3 2 5", "line 1.*wall"),
        ("0 x.map 4 3 0 0 3 2 5", "x.map"),
        ("0 tiny map.map 3 4 0 0 1 0 1", "wide"),
    ]:
        path.write_text(line)
        with pytest.raises(InputError, match=cause):
            domains.scenarios(path)


@pytest.mark.parametrize(
    ("domain", "text", "flags", "lengths"),
    [
        ("pancake", "# two stacks\n[3, 1, 0, 2]\n\n2;1;;\n", {}, [3, 1]),
        ("graph", "from,to,km\nNew York,Boston,3.5\nBoston,Salem,1\n", {"start": "Salem", "goal": "New York"}, [4.5]),
        ("graph", "a b\nb c\n", {"start": "c", "goal": "a", "directed": True}, [None]),
        ("graph", "weight,source,target\n3,1,2\n4,2,3\n9,1,3\n", {"start": "1", "goal": "3", "directed": True}, [7]),
        ("graph", ",to,from,km\n0,Room #2,Room #1,3\n", {"start": "Room #1", "goal": "Room #2", "directed": True}, [3]),
        ("grid", "#####\n#S  #\n# # #\n#  G#\n#####", {}, [4]),
        ("grid", "1,2.5,1\n1,inf,1\n", {"goal": "0,2"}, [3.5]),
        ("hanoi", "3\n0 1 2\n", {}, [7, 2]),
    ],
)
@pytest.mark.slow
def test_files(tmp_path, domain, text, flags, lengths):
    (path := tmp_path / "input.txt").write_text(text, encoding="utf-16")
    assert [search.solve(puzzle).length for puzzle in catalogue.READERS[domain](str(path), **flags)] == lengths


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: domains.pancake([1, 1, 2]), "1 twice"),
        (lambda: domains.pancake([]), "not empty"),
        (lambda: domains.pancake([0.5, 1]), "whole numbers"),
        (lambda: domains.pancake(range(2000)), "1,000 places"),
        (lambda: domains.burnt_pancake([0, 1]), "from 1"),
        (lambda: domains.burnt_pancake([-1, 1]), "1 twice"),
        (lambda: domains.topspin([1, 2, 3]), "only 3"),
        (lambda: domains.hanoi(3, pegs=5), "3 or 4"),
        (lambda: domains.hanoi(10**9), "31 disks"),
        (lambda: domains.hanoi([0, 3]), "0 to 2"),
        (lambda: domains.cube("R X"), "'X' is no turn"),
        (lambda: domains.cube("R", metric="htm"), "half"),
        (lambda: domains.permutations("abc", "abc", {"up": [1, 1, 0]}), "'up' is no permutation"),
        (lambda: domains.permutations("abc", "abc", {"up": [1, 2, 3]}), "0 to 2"),
        (lambda: domains.permutations("abc", "abd", [[1, 2, 0]]), "same labels"),
        (lambda: domains.permutations("abc", "abc", {"up": [1, 2, 0]}, {"up": -1}), "negative"),
        (lambda: domains.permutations("abc", "abc", {"up": [1, 2, 0]}, {"down": 1}), "no such move"),
        (lambda: domains.graph([("A", "B", -1)], "A", "B"), "negative"),
        (lambda: domains.graph([("A", "B", math.nan)], "A", "B"), "nan"),
        (lambda: domains.graph([("A", "B")], "A", "C"), "goal 'C'"),
        (lambda: domains.graph([("A", "B", 9), ("B", "C")], "A", "C"), "no cost"),
        (lambda: catalogue.READERS["pancake"]("3142"), "single number"),
        (lambda: domains.graph(["AB"], "A", "B"), "two vertices"),
        (lambda: domains.grid([[1, -1]]), "negative"),
        (lambda: domains.grid([[0, 2]]), "use a maze"),
        (lambda: domains.grid("#.\n.."), "inside a wall"),
        (lambda: domains.grid("..\n.", (0, 0)), "line 2"),
        (lambda: domains.grid([[1]], (0, 0), (0, 1)), "outside"),
    ],
)
def test_bad_input_names_the_cause(make, cause):
    with pytest.raises(FewestError, match=cause):
        make()


def test_a_users_text_stays_text_in_a_picture():
    assert "<b>" not in domains.permutations(["<b>", "a"], ["a", "<b>"], [[1, 0]]).picture([np.array([1, 0])]).svg()
