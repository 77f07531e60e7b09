"""What a heuristic provides, and how it is asked outside a search.

Its estimate comes from two helpers, which are compiled into the search:

    start(tables, tiles, memo) -> h                         from the whole board; fills the memo
    step(tables, tiles, old, new, tile, source, target) -> h    after `tile` slid from `source` to `target`

A *memo* is a few integers that the search keeps for each node on its path. `step` reads the parent's (`old`)
and fills the child's (`new`); both may be bare pointers. `tiles` may be the board before the move or after it,
so `step` must not read its cells `source` and `target`.
"""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from fewest.compiler.fingerprints import fingerprint
from fewest.compiler.jit import Array, kernel, variant
from fewest.core.errors import InputError
from fewest.runtime import jobs
from fewest.runtime.jobs import Job
from fewest.runtime.machine import cache_dir
from fewest.runtime.recent import Recent
from fewest.search.sources import Composable
from fewest.tiles.board import Board
from fewest.tiles.heuristics.stages import Stages, one_stage
from fewest.tiles.puzzle import Puzzle

CHUNK = 2048
MAX_ESTIMATE = 10_000  # far more than any board needs
FAILED = 1 << 40  # in place of an estimate, when a user's function fails
InPython = Callable[[Array], int]  # from the tiles


class Code(NamedTuple):
    name: str  # Kernels are compiled and cached under this name, so different code needs different names.
    memo_size: int
    start: Callable[[Any, Array, Array], int]
    step: Callable[[Any, Array, Array, Array, int, int, int], int]
    stages: Stages | None = None  # the same step in pieces, if it has any: see stages.py

    @property
    def in_stages(self) -> Stages:
        return self.stages or one_stage(self.step)


class Evaluator(NamedTuple):
    """A heuristic, ready for one puzzle."""

    code: Code
    tables: Any  # read-only arrays, in nested tuples
    keep_alive: object = None


class Heuristic(Composable, ABC):
    """An estimate of the moves that a board still needs. It must be hashable, and 0 at the goal."""

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    def admissible(self) -> bool:
        """It never overestimates, so solutions are optimal."""
        return True

    @property
    def consistent(self) -> bool:
        """A move changes it by at most 1."""
        return True

    @property
    def trusted(self) -> bool:
        """Its admissibility is more than a user's word, so its solutions may be stored as references."""
        return self.admissible

    @property
    def rests_on(self) -> str:
        """If it is not trusted: a name that changes when its code does. It is stored with what it proves."""
        return "" if self.trusted else f"{self.name} {fingerprint(self)}"

    def check_fit(self, puzzle: Puzzle) -> None:
        """Raise InputError if the heuristic cannot serve this puzzle."""

    def vet(self, puzzle: Puzzle) -> None:
        """Before a search: raise InputError if a quick test shows a fault that would spoil its answer."""

    def value_at_goal(self, puzzle: Puzzle) -> int:
        """A search never asks, but a check does."""
        return 0

    def follows_the_goal(self, puzzle: Puzzle, other: tuple[int, ...]) -> bool:
        """Whether it estimates the way to this puzzle's goal. A user's function may be written for the `other`."""
        return True

    def tiles_counted(self, puzzle: Puzzle) -> set[int] | None:
        """The only tiles whose moves it counts, if that is known. Heuristics of different tiles may be added."""
        return None

    def steps_without_tiles(self, puzzle: Puzzle) -> bool:
        """Its `step` needs only the memo, so the batched search can use it."""
        return False

    def table_names(self, puzzle: Puzzle) -> list[str]:
        """The tables that it keeps in the cache."""
        return []

    def table_bytes(self, puzzle: Puzzle) -> int:
        """The size of its tables, without building large ones. Most have one entry for each tile on each cell."""
        return puzzle.size**2

    def memory(self, puzzle: Puzzle) -> tuple[int, int]:
        """The bytes that fewest keeps for it, and the further bytes that it takes to build what is missing."""
        return self.table_bytes(puzzle), 0

    def claim_memory(self, puzzle: Puzzle, job: Job) -> None:
        """Refuse tables that would pass the job's memory limit, before any is loaded."""
        if job.memory_limit:
            kept, building = self.memory(puzzle)
            job.claim((self, puzzle), kept, f"The heuristic {self.name}", building)

    @abstractmethod
    def prepare(self, puzzle: Puzzle, job: Job) -> Evaluator:
        """Build or load the tables."""

    def in_python(self, puzzle: Puzzle) -> InPython | None:
        """The same values from plain Python, if that needs nothing compiled."""
        return None

    def raise_failure(self, puzzle: Puzzle, tiles: Array) -> None:
        """Raise the error that made the estimate of this board FAILED."""

    def __call__(self, tiles: Any, goal: Any, width: int) -> float:
        """Its value, in the form of a user's function. In one of those, this call is compiled too."""
        puzzle, listed = _fitted(self, tuple(np.asarray(goal).tolist()), width), tuple(np.asarray(tiles).tolist())
        if sorted(listed) != list(range(puzzle.size)):
            listed = Board(tiles, goal=goal, shape=puzzle.shape).tiles
        return value_of(listed, puzzle, self)


@functools.lru_cache(maxsize=64)
def _fitted(heuristic: Heuristic, goal: tuple[int, ...], width: int) -> Puzzle:
    puzzle = Board(goal, goal=goal, shape=(len(goal) // width, width)).puzzle
    heuristic.check_fit(puzzle)
    return puzzle


def memory_of(parts: Iterable[Heuristic], puzzle: Puzzle) -> tuple[int, int]:
    """They are built one after another."""
    each = [part.memory(puzzle) for part in parts]
    return sum(kept for kept, _ in each), max((building for _, building in each), default=0)


def measured_bytes(heuristic: Heuristic, puzzle: Puzzle) -> int:
    """For a heuristic whose tables are a tuple of arrays that is quick to make."""
    evaluator = jobs.run(functools.partial(heuristic.prepare, puzzle), threads=1, progress=False)
    return sum(table.nbytes for table in evaluator.tables)


# ---- A heuristic's values outside a search

_evaluators = Recent[Evaluator](most_bytes=700 << 20)


def evaluator_for(heuristic: Heuristic, puzzle: Puzzle, job: Job) -> Evaluator:
    key = (heuristic, puzzle, cache_dir())
    return _evaluators.get(key, lambda: heuristic.prepare(puzzle, job), lambda ready: ready.tables, job)


@functools.lru_cache(maxsize=64)
def python_form(heuristic: Heuristic, puzzle: Puzzle) -> InPython | None:
    return heuristic.in_python(puzzle)


def forget_evaluators() -> None:
    """Let go of the tables in memory."""
    _evaluators.clear()


def values_of(tiles: Array, puzzle: Puzzle, heuristic: Heuristic, job: Job) -> Array:
    """For boards given as the rows of a uint8 array."""
    evaluator = evaluator_for(heuristic, puzzle, job)
    values, memo = np.zeros(len(tiles), np.int64), np.zeros(evaluator.code.memo_size, np.int64)
    for start in range(0, len(tiles), CHUNK):
        job.check()
        _kernel(evaluator.code)(evaluator.tables, tiles[start : start + CHUNK], memo, values[start : start + CHUNK])
    if values.max(initial=0) >= FAILED:
        fail(heuristic, puzzle, tiles[values.argmax()])
    return values


def value_of(tiles: tuple[int, ...], puzzle: Puzzle, heuristic: Heuristic) -> int:
    """For one board. Only the first call starts a job, which takes far longer than the estimate."""
    if not (evaluator := _evaluators.peek((heuristic, puzzle, cache_dir()))):
        if plain := python_form(heuristic, puzzle):
            return plain(np.array(tiles))
        evaluator = jobs.run(functools.partial(evaluator_for, heuristic, puzzle), threads=1, progress=True)
    return first_estimate(heuristic, evaluator, puzzle, np.array(tiles, np.uint8))[0]


def first_estimate(heuristic: Heuristic, evaluator: Evaluator, puzzle: Puzzle, tiles: Array) -> tuple[int, Array]:
    """The value and the memo with which a search begins."""
    values, memo = np.zeros(1, np.int64), np.zeros(evaluator.code.memo_size, np.int64)
    _kernel(evaluator.code)(evaluator.tables, tiles.reshape(1, -1), memo, values)
    if values[0] >= FAILED:
        fail(heuristic, puzzle, tiles)
    return int(values[0]), memo


def fail(heuristic: Heuristic, puzzle: Puzzle, tiles: Array) -> None:
    """Raise the error behind a FAILED estimate."""
    heuristic.raise_failure(puzzle, tiles)
    raise InputError(f"The heuristic {heuristic.name} failed during the search, but not when called again.")


@functools.cache
def _kernel(code: Code) -> Callable[..., None]:
    start = code.start

    @kernel
    @variant(code.name)
    def evaluate(tables: Any, boards: Array, memo: Array, values: Array) -> None:
        for index in range(len(boards)):
            values[index] = start(tables, boards[index], memo)

    return evaluate
