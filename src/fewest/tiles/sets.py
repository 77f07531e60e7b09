"""Sets of boards: the published ones, and random ones from a seed."""

import itertools
import math
import random
from collections.abc import Callable
from importlib import resources
from typing import NamedTuple

from fewest.core.errors import InputError, one_of, whole_number
from fewest.tiles import moves
from fewest.tiles.board import Board, BoardLike, ShapeLike, trusted_board
from fewest.tiles.puzzle import MOVES, Puzzle

# Wong's levels, as the least and greatest Manhattan distance on the 15-puzzle.
LEVELS = {"easy": (5, 24), "moderate": (21, 45), "hard": (41, math.inf)}
HARD_SET_LEAST_MANHATTAN = 46


class NamedSet(NamedTuple):
    goal: str
    citation: str


SETS = {
    "korf100": NamedSet("first", "Korf (1985), Depth-first iterative-deepening, Artificial Intelligence 27"),
    "korf-felner50": NamedSet(
        "first", "Korf and Felner (2002), Disjoint pattern database heuristics, Artificial Intelligence 134"
    ),
    "six-boards": NamedSet("last", "Meisze Wong, 15 Puzzle Optimal Solver"),
    "eighty-moves": NamedSet("last", "Korf and Schultze (2005), who showed that there are 17"),
}
"""The published sets by name, each with its goal and its citation."""


def named_set(name: str) -> list[Board]:
    """The boards of a published set.

    Args:
        name: 'korf100', 'korf-felner50', 'six-boards' or 'eighty-moves'. `SETS` has their citations.

    Returns:
        The boards, with the goal that they were published for. In Korf's two sets, the blank comes first.
    """
    grids = ([list(map(int, line.split())) for line in row[0].split("/")] for row in _rows(name))
    return [Board(grid, goal=SETS[name].goal) for grid in grids]


def published_lengths(name: str) -> list[int]:
    """The published optimal lengths of a set's boards.

    Args:
        name: As in `named_set`.

    Returns:
        The lengths, in the boards' order.
    """
    return [int(row[1]) for row in _rows(name)]


def published_nodes(name: str) -> list[int]:
    """For korf-felner50: the nodes that the paper's search generated."""
    return [int(row[2]) for row in _rows(name)]


def starting_references() -> list[tuple[Board, str]]:
    """The 80-move boards, each with a solution that fewest found."""
    return [(Board(row[0]), row[2]) for row in _rows("eighty-moves")]


def _rows(name: str) -> list[list[str]]:
    text = (resources.files(__package__) / "data" / f"{one_of('set', name, SETS)}.csv").read_text()
    return [line.split(",") for line in text.splitlines() if line[0].isdigit()]


def random_boards(
    count: int,
    *,
    seed: int | None = None,
    shape: ShapeLike = (4, 4),
    goal: BoardLike = "last",
    level: str = "random",
) -> list[Board]:
    """Random boards that can be solved.

    Args:
        count: How many.
        seed: Fixes the random choices.
        shape: Rows and columns, or one side of a square.
        goal: 'last', 'first' or 'snail', after where the blank ends up; or any board.
        level: 'random' draws evenly from all boards. 'easy', 'moderate' and 'hard' are Wong's ranges of Manhattan
            distance: 5 to 24, 21 to 45, and 41 or more. On other shapes than 4x4, they are scaled by a random board's
            mean.

    Returns:
        The boards.

    Examples:
        >>> [board.is_solvable for board in tiles.random_boards(2, seed=1, shape="3x3")]
        [True, True]
    """
    puzzle, rng = Board.solved(shape, goal=goal).puzzle, _generator(seed)
    if one_of("level", level, ["random", *LEVELS]) == "random":
        return _collect(count, puzzle, lambda: shuffled(puzzle, rng), 0, math.inf)
    scale = _mean_manhattan(puzzle) / _mean_manhattan(Board.solved().puzzle)
    least, most = (distance * scale for distance in LEVELS[level])
    if level == "easy":  # Random boards are almost never easy.
        return _collect(
            count,
            puzzle,
            lambda: _walk(puzzle, puzzle.goal, rng.randrange(10, 100 + 4 * int(most)), rng),
            least,
            most,
        )
    return _collect(count, puzzle, lambda: shuffled(puzzle, rng), least, most)


def hard_boards(count: int, *, seed: int | None = None) -> list[Board]:
    """15-puzzles near the deepest known, made as Wong's benchmark makes them.

    Each is a walk of 10 to 99 attempted moves from an 80-move board or one of the six slow boards, kept if its
    Manhattan distance is at least 46.

    Args:
        count: How many.
        seed: Fixes the random choices.

    Returns:
        The boards. Two of them may be the same.
    """
    starts, rng = named_set("eighty-moves") + named_set("six-boards"), _generator(seed)
    puzzle = starts[0].puzzle

    def draw() -> tuple[int, ...]:
        return _walk(puzzle, rng.choice(starts).tiles, rng.randrange(10, 100), rng)

    return _collect(count, puzzle, draw, HARD_SET_LEAST_MANHATTAN, math.inf)


def _generator(seed: int | None) -> random.Random:
    return random.Random(None if seed is None else whole_number("The seed", seed))


def _collect(count: int, puzzle: Puzzle, draw: Callable[[], tuple[int, ...]], least: float, most: float) -> list[Board]:
    if whole_number("The number of boards", count) > 10**7:
        raise InputError(f"{count:,} boards are too many; the limit is ten million.")
    wanted = (tiles for tiles in iter(draw, None) if least <= puzzle.manhattan(tiles) <= most)
    return [trusted_board(puzzle, tiles) for tiles in itertools.islice(wanted, count)]


def shuffled(puzzle: Puzzle, rng: random.Random) -> tuple[int, ...]:
    while True:
        tiles = list(range(puzzle.size))
        rng.shuffle(tiles)
        if puzzle.can_solve(tiles):
            return tuple(tiles)


def _walk(puzzle: Puzzle, tiles: tuple[int, ...], attempts: int, rng: random.Random) -> tuple[int, ...]:
    for move in rng.choices(MOVES, k=attempts):
        if move in moves.legal(puzzle, tiles):
            tiles = moves.play(puzzle, tiles, move)
    return tiles


def _mean_manhattan(puzzle: Puzzle) -> float:
    homes = puzzle.home[1:]
    return sum(puzzle.distance(cell, home) for home in homes for cell in range(puzzle.size)) / puzzle.size
