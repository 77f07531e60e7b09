"""Walking distance (Ken'ichiro Takahashi).

Forget the columns: count only, for each row, how many of its tiles belong in each row. A vertical move takes
any one tile into the blank's row. That puzzle is small enough to solve outright (24,964 states for 4x4), and
its distance counts vertical moves alone. So the same distance for columns can be added to it.

An *axis* is 0 for rows and 1 for columns. A state's *key* holds the counts, 3 bits for each (line, home line).
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fewest.compiler.intrinsics import i64, u64
from fewest.compiler.jit import Array, frozen, helper
from fewest.core.errors import InputError
from fewest.runtime import store
from fewest.runtime.jobs import Job
from fewest.tiles.heuristics.base import Code, Evaluator, Heuristic, measured_bytes
from fewest.tiles.puzzle import Puzzle

MAX_SIDE = 4
STATE = np.dtype([("key", "<i8"), ("distance", "<i8"), ("after", "<u2", (2, MAX_SIDE))])


class Walks(NamedTuple):
    line: Array  # [axis, cell]
    home_line: Array  # [axis, tile]
    states_of: Array  # [axis] the range of its states, which are sorted by key
    key: Array  # [state]
    distance: Array  # [state]
    after: Array  # [state, 1 if the tile comes from the next line, its home line]


@helper
def one_tile(line: int, home_line: int) -> int:
    return 1 << 3 * (MAX_SIDE * line + home_line)


@helper
def start(walks: Walks, tiles: Array, memo: Array) -> int:
    for axis in range(2):
        key = 0
        for cell in range(tiles.size):
            if tiles[cell]:
                key += one_tile(i64(walks.line[axis, cell]), i64(walks.home_line[axis, tiles[cell]]))
        low, high = walks.states_of[axis, 0], walks.states_of[axis, 1]
        while high - low > 1:  # binary search
            middle = (low + high) // 2
            low, high = (middle, high) if walks.key[middle] <= key else (low, middle)
        memo[axis] = low
    return i64(walks.distance[memo[0]]) + i64(walks.distance[memo[1]])


@helper
def step(walks: Walks, tiles: Array, old: Array, new: Array, tile: int, source: int, target: int) -> int:
    axis = u64(walks.line[0, source] == walks.line[0, target])
    moved = walks.after[u64(old[axis]), u64(source > target), walks.home_line[axis, tile]]
    other = old[u64(1 - axis)]
    new[axis], new[u64(1 - axis)] = moved, other
    return i64(walks.distance[moved]) + i64(walks.distance[u64(other)])


CODE = Code("walking-distance", 2, start, step)


@dataclass(frozen=True, repr=False)
class WalkingDistance(Heuristic):
    name = "walking-distance"

    def check_fit(self, puzzle: Puzzle) -> None:
        if max(puzzle.shape) > MAX_SIDE:
            raise InputError(
                f"walking-distance fits boards up to 4x4, not {puzzle.rows}x{puzzle.columns}. Use linear-conflict."
            )

    def table_names(self, puzzle: Puzzle) -> list[str]:
        return [axis.name for axis in _axes(puzzle)]

    def steps_without_tiles(self, puzzle: Puzzle) -> bool:
        return True

    def table_bytes(self, puzzle: Puzzle) -> int:
        return measured_bytes(self, puzzle)

    def prepare(self, puzzle: Puzzle, job: Job) -> Evaluator:
        line = np.array(np.divmod(np.arange(puzzle.size), puzzle.columns), np.uint8)
        home_line = line[:, puzzle.home].copy()
        by_rows, by_columns = _axes(puzzle)
        states = _load(by_rows, job)
        states_of = np.array([[0, states.size]] * 2)
        if by_columns != by_rows:  # Otherwise one table serves both, and more of it stays in the cache.
            states = np.concatenate([states, _load(by_columns, job)])
            states["after"][states_of[0, 1] :] += int(states_of[0, 1])
            states_of[1] = states_of[0, 1], states.size
        tables = (states["key"].copy(), states["distance"].astype(np.uint8), states["after"].copy())
        return Evaluator(CODE, Walks(*map(frozen, (line, home_line, states_of, *tables))))


class Axis(NamedTuple):
    lines: int
    length: int
    blank_line: int

    @property
    def name(self) -> str:
        return f"walking-distance_{self.lines}x{self.length}_blank{self.blank_line}"


def _axes(puzzle: Puzzle) -> tuple[Axis, Axis]:
    blank_row, blank_column = divmod(puzzle.home[0], puzzle.columns)
    return Axis(puzzle.rows, puzzle.columns, blank_row), Axis(puzzle.columns, puzzle.rows, blank_column)


def _load(axis: Axis, job: Job) -> Array:
    return store.fetch(axis.name, lambda: _walk_from_goal(*axis, job), job).view(STATE)


def _walk_from_goal(lines: int, length: int, blank_line: int, job: Job) -> Array:
    """Breadth-first search over the counts."""
    goal = sum((length - (line == blank_line)) * one_tile(line, line) for line in range(lines))
    distance, queue, moves = {goal: 0}, [(goal, blank_line)], []
    for key, blank in queue:
        job.check()
        for from_next, source in enumerate((blank - 1, blank + 1)):
            for home in range(lines if 0 <= source < lines else 0):
                if key // one_tile(source, home) % 8:
                    moved = key - one_tile(source, home) + one_tile(blank, home)
                    moves.append((key, from_next, home, moved))
                    if moved not in distance:
                        distance[moved] = distance[key] + 1
                        queue.append((moved, source))
    states = np.zeros(len(distance), STATE)
    states["key"], states["distance"] = np.array(sorted(distance.items())).T
    keys, sides, homes, results = np.array(moves).T
    states["after"][np.searchsorted(states["key"], keys), sides, homes] = np.searchsorted(states["key"], results)
    return states
