"""A* on boards. A key is the tiles."""

import functools
from typing import Any, NamedTuple

import numpy as np

from fewest.core import a_star
from fewest.core.jit import Array, helper, same_entries
from fewest.core.jobs import Job, Watch
from fewest.tiles.heuristics.base import MAX_ESTIMATE, Code, Heuristic
from fewest.tiles.heuristics.evaluate import evaluator_for, fail, first_estimate
from fewest.tiles.puzzle import MOVES, OFF_BOARD, Puzzle, find_blank
from fewest.tiles.search.base import Engine, Search


class Tables(NamedTuple):
    heuristic: Any
    neighbour: Array
    goal: Array
    memos: Array  # of the parent and of the child
    blank: Array  # one entry: the parent's


@helper
def is_goal(tables: Tables, tiles: Array) -> bool:
    return same_entries(tiles, tables.goal)


@helper
def make_child(tables: Tables, tiles: Array, last_move: int, move: int, child: Array) -> bool:
    blank = tables.blank[0]
    cell = tables.neighbour[blank, move]
    if cell == OFF_BOARD or move == last_move ^ 2:
        return False
    for other in range(tiles.size):
        child[other] = tiles[other]
    child[blank], child[cell] = tiles[cell], 0
    return True


@functools.cache
def _rules(code: Code) -> a_star.Rules:
    start, step = code.start, code.step

    @helper
    def enter(tables: Tables, tiles: Array) -> None:
        start(tables.heuristic, tiles, tables.memos[0])
        tables.blank[0] = find_blank(tiles)

    @helper
    def estimate(tables: Tables, move: int, child: Array) -> int:
        blank, old, new = tables.blank[0], tables.memos[0], tables.memos[1]
        return step(tables.heuristic, child, old, new, child[blank], tables.neighbour[blank, move], blank)

    return a_star.Rules(f"tiles-{code.name}", len(MOVES), is_goal, enter, make_child, estimate)


class AStar(Engine):
    def __init__(self, puzzle: Puzzle, heuristic: Heuristic, memory: int, job: Job) -> None:
        self.puzzle, self.heuristic, self.memory = puzzle, heuristic, memory
        self.evaluator = evaluator_for(heuristic, puzzle, job)
        with job.stage("Compiling the search"):
            self.begin(puzzle.goal)

    def begin(self, tiles: tuple[int, ...], nodes: int | None = None) -> "AStarSearch":
        return AStarSearch(self, tiles)


class AStarSearch(Search):
    def __init__(self, engine: AStar, tiles: tuple[int, ...]) -> None:
        self._engine, self.iterations = engine, []
        puzzle, evaluator, start = engine.puzzle, engine.evaluator, np.array(tiles, np.uint8)
        self.estimate, memo = first_estimate(engine.heuristic, evaluator, puzzle, start)
        tables = Tables(
            evaluator.tables, puzzle.neighbours, puzzle.goal_array, np.stack([memo, memo]), start[:1].copy()
        )
        self._search = a_star.AStar(
            _rules(evaluator.code), tables, start, self.estimate, 2 * MAX_ESTIMATE, engine.memory
        )

    @property
    def bound(self) -> int:
        return self._search.bound

    def iterate(self, watch: Watch) -> None:
        self._search.run(watch)
        if self._search.outcome == a_star.HEURISTIC_FAILED:
            fail(self._engine.heuristic, self._engine.puzzle, self._search.failing_key)
        self.iterations, self.out_of_memory = self._search.iterations(), self._search.outcome == a_star.NEEDS_ROOM
        if (moves := self._search.moves()) is not None:
            self.moves = "".join(MOVES[move] for move in moves)
