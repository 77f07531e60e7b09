"""A user's function with a move-by-move form.

A step takes a few nanoseconds, less than a call through a pointer. So it is compiled into the search, with the goal and
the width as constants.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numba
import numpy as np

from fewest.compiler import closures, marks, user_code
from fewest.compiler.intrinsics import as_array, assume, at, i64, scratch, seldom, u64
from fewest.compiler.jit import COMPILER_IS_OFF, USERS, Array, frozen, helper
from fewest.compiler.refusals import reason_in
from fewest.core.errors import InputError
from fewest.runtime.jobs import Job
from fewest.tiles.heuristics import calls
from fewest.tiles.heuristics.base import FAILED, MAX_ESTIMATE, Code, Evaluator
from fewest.tiles.heuristics.custom import Custom
from fewest.tiles.puzzle import OFF_BOARD, Puzzle

After = Callable[[int, int, int, int, Array, Array, int], float]  # (h, tile, source, target, tiles, home, width)

VETTED_MOVES = 60


def code(full: Code, after: Any, mark: str | None, puzzle: Puzzle) -> Code:
    """The memo is the value."""
    full_start, full_memo, size, width = full.start, max(full.memo_size, 1), puzzle.size, puzzle.columns
    goal, home, blank_home = puzzle.goal_array, frozen(np.array(puzzle.home)), puzzle.home[0]

    @numba.njit(**closures.INNER)  # type: ignore[untyped-decorator]
    def guarded(h: int, tile: int, source: int, target: int, board: Array) -> int:
        # That spares `after` its tests of bounds, and of signs when it divides.
        assume(u64(tile) < u64(size))
        assume(u64(source) < u64(size))
        assume(u64(target) < u64(size))
        assume(u64(home[tile]) < u64(size))
        try:
            value = after(h, tile, source, target, board, home, width) + 0
        except Exception:
            return FAILED
        if seldom(not 0 <= value <= MAX_ESTIMATE):
            return 0 if value < 0 else MAX_ESTIMATE if value > 0 else FAILED
        return int(value)

    guarded.compile((*[numba.int64] * 4, numba.int64[::1]))

    @helper
    def start(tables: Any, tiles: Array, memo: Array) -> int:
        memo[0] = h = full_start(tables, tiles, scratch(full_memo, np.int64))
        return h

    @helper
    def is_goal_after(tiles: Array, tile: int, source: int, target: int) -> bool:
        misplaced = 0
        for cell in range(size):
            misplaced += cell not in (source, target) and at(tiles, cell)[0] != goal[cell]
        return misplaced == 0

    @helper
    def step(tables: Any, tiles: Array, old: Array, new: Array, tile: int, source: int, target: int) -> int:
        board = as_array(scratch(size, np.int64), size)  # If `after` never reads it, the compiler drops it.
        for cell in range(size):
            at(board, cell)[0] = at(tiles, cell)[0]
        at(board, source)[0], at(board, target)[0] = 0, tile  # So `tiles` may also be the board before the move.
        h = guarded(old[0], i64(tile), i64(source), i64(target), board)
        if seldom((i64(source) == blank_home) & (tile == goal[target])) and is_goal_after(
            tiles, tile, i64(source), i64(target)
        ):
            h = 0
        new[0] = h
        return h  # type: ignore[no-any-return]

    return Code(f"{USERS}step {marks.name_for(mark)} {full.name} {puzzle.shape} {puzzle.goal}", 1, start, step)


@dataclass(frozen=True, repr=False)
class Stepping(Custom):
    after: After = field(kw_only=True)

    @property
    def functions(self) -> tuple[Callable[..., Any], ...]:
        return self.function, self.after

    def vet(self, puzzle: Puzzle) -> None:
        """A short random walk shows most mistakes."""
        tiles, rng = np.array(puzzle.goal), random.Random(0)
        h = self.value(puzzle, tiles)
        for _ in range(VETTED_MOVES):
            before, blank = tiles.copy(), int(tiles.argmin())
            source = rng.choice([cell for cell in puzzle.neighbours[blank].tolist() if cell != OFF_BOARD])
            tiles[blank], tiles[source] = tiles[source], 0
            stepped, h = self.value_after(puzzle, before, h, source), self.value(puzzle, tiles)
            if stepped != h and tuple(tiles) != puzzle.goal:
                raise InputError(
                    f"The two forms of {self.label} differ. When tile {tiles[blank]} slides in {before.tolist()}, "
                    f"`after` gives {stepped}, and the full form {h}. lab.check_heuristic shows the simplest case."
                )

    def prepare(self, puzzle: Puzzle, job: Job) -> Evaluator:
        full = super().prepare(puzzle, job)
        if COMPILER_IS_OFF:
            return full
        try:
            with job.stage(f"Compiling {self.label}"):
                stand_ins = calls.Calls(puzzle, self.tuned, job)
                after, mark = closures.compiled(self.after, stand_ins), marks.mark_of(self.after, stand_ins.explain)
                return full._replace(code=code(full.code, after, mark, puzzle))
        except Exception as error:  # Numba's front end raises many kinds.
            reason = reason_in(error)
            user_code.log.warning("%s is not used move by move. Numba cannot compile `after`. %s", self.label, reason)
            return full

    def raise_failure(self, puzzle: Puzzle, tiles: Array) -> None:
        super().raise_failure(puzzle, tiles)
        blank = int(tiles.argmin())
        for cell in set(puzzle.neighbours[blank].tolist()) - {OFF_BOARD}:  # Any of these moves may have led here.
            before = tiles.copy()
            before[blank], before[cell] = tiles[cell], 0
            self.value_after(puzzle, before, self.value(puzzle, before), blank)

    def value_after(self, puzzle: Puzzle, before: Array, h: int, source: int) -> int:
        """In Python, when the tile on `source` slides."""
        tiles, tile, target = before.astype(np.int64), int(before[source]), int(before.argmin())
        tiles[source], tiles[target] = 0, tile
        if tuple(tiles) == puzzle.goal:
            return 0
        arguments = int(h), tile, int(source), target, tiles.copy(), np.array(puzzle.home), puzzle.columns
        value = user_code.checked_call(self.after, f"{self.label}, in `after`,", arguments, tiles.tolist)
        return int(min(max(value, 0), MAX_ESTIMATE))
