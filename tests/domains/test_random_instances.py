import os
import subprocess
import sys
from collections import Counter

import pytest
from scipy.stats import chisquare

from fewest import InputError, domains, mario, mazes, search, textbook, tiles
from fewest.domains import random_starts
from fewest.domains.cube_text import from_stickers


class Counting(search.Domain):
    """Up by 2 or 3, to at most 10. From 8 and 10 no way leads to 9."""

    move_count = 2

    def allows(self, state, move):
        return state[0] + 2 + move <= 10

    def apply(self, state, move):
        state[0] += 2 + move


class Ring(search.Domain):
    """Six places, with a chord that costs too much to be a move."""

    move_count, undirected = 3, True

    def cost(self, state, move):
        return 1 if move < 2 else float("inf")

    def apply(self, state, move):
        state[0] = (state[0] + (1, 5)[move]) % 6 if move < 2 else -1


ONE_WAY_STREETS = domains.graph([("a", "b"), ("b", "c"), ("c", "d"), ("e", "c"), ("a", "f")], "a", "c", directed=True)
# Each with the number of its states that can be drawn.
SMALL = {
    "pancake": (domains.pancake([7, 2, 4, 9]), 24),
    "burnt": (domains.burnt_pancake([1, 2, 3]), 48),
    "hanoi": (domains.hanoi(2, pegs=4, goal=[1, 2]), 16),
    "board": (tiles.Board("1 2/3 0"), 12),
    "heavy": (domains.heavy_tiles("1 2/3 0"), 12),
    "grid": (domains.grid(["S2#.", "#G#."]), 3),
    "graph": (ONE_WAY_STREETS, 4),
    "one-way class": (search.Instance(Counting(), [0], [9]), 8),
    "problem": (search.Instance(Counting(), [0], [9]).problem(), 8),
    "topspin": (domains.topspin(range(5), k=2), 24),
    "permutations": (domains.permutations("aabb", "abab", [[1, 2, 3, 0], [1, 0, 2, 3]]), 6),
    "reversible class": (search.Instance(Ring(), [0], [3]), 6),
}


def start_of(puzzle):
    instance = search.instance_of(puzzle)
    return instance.decode(instance.start)


@pytest.mark.parametrize("kind", SMALL)
def test_every_state_with_a_solution_is_drawn_about_as_often_and_no_other(kind, monkeypatch):
    monkeypatch.setattr(random_starts, "WALK_MOVES", 30)
    puzzle, states = SMALL[kind]
    drawn = domains.random_instances(puzzle, 30 * states, seed=1)
    times = Counter(map(start_of, drawn))
    assert len(times) == states and chisquare(list(times.values())).pvalue > 0.001
    for each in {start_of(each): each for each in drawn}.values():
        result = search.solve(each, method="uniform-cost", compiled=False)
        assert type(each) is type(puzzle) and result.status == "optimal"
        assert result.states[0] == start_of(each)


def test_cubes_can_be_solved_and_have_each_sticker_anywhere():
    states = [cube.start for cube in domains.random_instances(domains.cube(""), 1000, seed=1)]
    for state in states:  # The reader refuses what no turns lead to.
        assert (from_stickers("".join("URFDLB"[sticker // 4] for sticker in state), 2) == state).all()
    times = Counter(int(state[0]) for state in states)
    assert len(times) == 21 and chisquare(list(times.values())).pvalue > 0.001


@pytest.mark.parametrize("kind", ["pancake", "hanoi", "board", "graph", "permutations"])
def test_a_walk_needs_no_more_moves_than_it_took(kind):
    drawn = domains.random_instances(SMALL[kind][0], 20, seed=1, moves=2)
    assert max(len(search.solve(each, method="bfs", compiled=False).moves) for each in drawn) == 2


def test_boards_are_those_of_random_boards():
    assert domains.random_instances(tiles.Board.solved(), 3, seed=4) == tiles.random_boards(3, seed=4)


DRAW = """
from fewest import domains, search, textbook
letters = textbook.Problem("a", "z".__eq__, lambda _: [(to, to, 1) for to in set("abcdefz")])
for puzzle in domains.pancake(range(5)), domains.topspin(range(6)), domains.hanoi(3), domains.romania(), letters:
    instances = map(search.instance_of, domains.random_instances(puzzle, 2, seed=7))
    print(*(instance.decode(instance.start) for instance in instances))
"""
DRAWN = """\
(4, 0, 3, 1, 2) (3, 2, 1, 4, 0)
(0, 1, 5, 3, 4, 2) (0, 1, 3, 5, 2, 4)
(1, 0, 1) (2, 0, 0)
Eforie Fagaras
d b
"""


@pytest.mark.parametrize("hashing", "12")
def test_a_seed_gives_the_same_in_every_process_and_release(hashing):
    environment = os.environ | {"PYTHONHASHSEED": hashing}
    assert subprocess.check_output([sys.executable, "-c", DRAW], env=environment, text=True) == DRAWN


def test_a_scenarios_published_length_does_not_go_with_it():
    grid = domains.grid(["S..G"])
    grid.published = 3
    assert [search.solve(each, compiled=False).note for each in domains.random_instances(grid, 5, seed=1)] == [""] * 5


@pytest.mark.parametrize(
    ("puzzle", "options", "message"),
    [
        (mazes.random_maze(5, 5, seed=1), {"moves": 3}, "needs a reversible puzzle"),
        (SMALL["problem"][0], {"moves": 3}, "needs a reversible puzzle"),
        (textbook.Problem(0, bool, lambda _: []), {}, "has no solution"),
        (domains.hanoi(2), {"count": -1}, "whole number"),
        (domains.hanoi(2), {"moves": 1.5}, "whole number"),
        (domains.hanoi(2), {"seed": "x"}, "whole number"),
    ],
)
def test_what_is_refused(puzzle, options, message):
    with pytest.raises(InputError, match=message):
        domains.random_instances(puzzle, **{"count": 1} | options)


@pytest.mark.parametrize("puzzle", [mazes.random_maze(7, 9, coins=3, seed=1), mario.Level(["-" * 40] * 3 + ["X" * 40])])
def test_mazes_and_levels_are_drawn_anew(puzzle):
    drawn = domains.random_instances(puzzle, 8, seed=1)
    assert drawn == domains.random_instances(puzzle, 8, seed=1) != domains.random_instances(puzzle, 8, seed=2)
    assert {search.solve(one, compiled=False).status for one in drawn} == {"optimal"}
