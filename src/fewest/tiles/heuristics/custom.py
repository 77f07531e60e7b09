"""A user's own function, `f(tiles, goal, width) -> int`, as a heuristic. Kernels call it through a pointer."""

import functools
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fewest.compiler import closures, user_code
from fewest.compiler.fingerprints import fingerprint
from fewest.compiler.intrinsics import as_array, at, call_address, i64, scratch, seldom
from fewest.compiler.jit import Array, frozen, helper, same_entries
from fewest.core.errors import InputError
from fewest.runtime import jobs
from fewest.runtime.jobs import Job
from fewest.tiles.heuristics import calls
from fewest.tiles.heuristics.base import (
    FAILED,
    MAX_ESTIMATE,
    Code,
    Evaluator,
    Heuristic,
    InPython,
    evaluator_for,
    memory_of,
)
from fewest.tiles.heuristics.calls import RECORD_SIZE, sign
from fewest.tiles.heuristics.stages import Slide, Stages, ask_nothing, joined, whole_step
from fewest.tiles.puzzle import Puzzle

Function = Callable[[Array, Array, int], float]
_FAST_FORM = "In place of tiles.estimate, make `h = tiles.heuristic(name)` once, and call `h(tiles, goal, width)`."


@helper
def write_board(tiles: Array, record: Any) -> None:
    for cell in range(tiles.size):
        record[1 + tiles.size + cell] = at(tiles, cell)[0]


@helper
def call(pointers: user_code.Pointers, record: Any, size: int) -> int:
    """The function's value for the board in a record: see calls.py."""
    copy, board = as_array(at(record, 1), size), as_array(at(record, 1 + size), size)
    if seldom(same_entries(board, pointers.context[0])):
        return 0
    for cell in range(size):  # The function may change its copy.
        record[1 + cell] = record[1 + size + cell]
    sign(copy)
    value = call_address(pointers.compiled, pointers.context, copy)
    if seldom(value != value) and pointers.interpreted != pointers.compiled:
        value = call_address(pointers.interpreted, pointers.context, board)
    return FAILED if value != value else int(min(max(value, 0), MAX_ESTIMATE))


@functools.cache
def code(called: tuple[Code, ...]) -> Code:
    """Its tables are the function's pointers and those of the built-ins that it calls, whose memos are its own."""
    start_each, (_, notes_size, ask_each, finish_each) = _followed(called)

    @helper
    def start(tables: Any, tiles: Array, memo: Array) -> int:
        record = scratch(RECORD_SIZE, np.int64)
        write_board(tiles, record)
        start_each(tables[1], tiles, memo, at(record, 1 + 2 * tiles.size))
        return call(tables[0], record, tiles.size)

    @helper
    def ask(stage: int, tables: Any, old: Any, notes: Any, slide: Slide) -> None:
        ask_each(stage, tables[1], old, notes, slide)

    @helper
    def finish(stage: int, tables: Any, tiles: Array, old: Any, new: Any, notes: Any, slide: Slide) -> int:
        record = scratch(RECORD_SIZE, np.int64)
        write_board(tiles, record)
        board = as_array(at(record, 1 + tiles.size), tiles.size)
        tile, source, target = slide
        board[i64(source)], board[i64(target)] = 0, tile  # `tiles` may be the board before the move.
        finish_each(stage, tables[1], board, old, new, notes, slide, at(record, 1 + 2 * tiles.size))
        return call(tables[0], record, tiles.size)

    name, stages = f"custom({','.join(part.name for part in called)})", Stages(1, notes_size, ask, finish)
    return Code(name, sum(part.memo_size for part in called), start, whole_step(stages), stages)


def _followed(called: tuple[Code, ...]) -> tuple[Callable[..., None], Stages]:
    """`start` and a stage of several heuristics, which write their values. Their tables are (first's, the rest's)."""
    if not called:
        return _start_none, Stages(1, 0, ask_nothing, _finish_none)
    cut, start_first = called[0].memo_size, called[0].start
    _, notes_cut, ask_first, finish_first = joined(called[0].in_stages)
    start_rest, (_, more_notes, ask_rest, finish_rest) = _followed(called[1:])

    @helper
    def start(tables: Any, tiles: Array, memo: Any, values: Any) -> None:
        values[0] = start_first(tables[0], tiles, memo)
        start_rest(tables[1], tiles, at(memo, cut), at(values, 1))

    @helper
    def ask(stage: int, tables: Any, old: Any, notes: Any, slide: Slide) -> None:
        ask_first(stage, tables[0], old, notes, slide)
        ask_rest(stage, tables[1], at(old, cut), at(notes, notes_cut), slide)

    @helper
    def finish(stage: int, tables: Any, tiles: Array, old: Any, new: Any, notes: Any, slide: Slide, values: Any) -> int:
        values[0] = finish_first(stage, tables[0], tiles, old, new, notes, slide)
        return finish_rest(
            stage, tables[1], tiles, at(old, cut), at(new, cut), at(notes, notes_cut), slide, at(values, 1)
        )

    return start, Stages(1, notes_cut + more_notes, ask, finish)


@helper
def _start_none(tables: Any, tiles: Array, memo: Any, values: Any) -> None:
    pass


@helper
def _finish_none(
    stage: int, tables: Any, tiles: Array, old: Any, new: Any, notes: Any, slide: Slide, values: Any
) -> int:
    return 0


def _arguments(context: tuple[Array, int], tiles: Array) -> tuple[Any, ...]:
    return tiles, context[0], context[1]


@dataclass(frozen=True, repr=False)
class Custom(Heuristic):
    function: Function
    label: str
    declared_admissible: bool
    declared_consistent: bool
    seed: int | None
    tuned: Callable[[Any], Any]  # the catalogue's, for the built-ins that the function calls
    # What the function reads from outside itself. Compiling freezes that, so a change must compile again.
    snapshot: Hashable = field(default=None, metadata={"is_stored": False})

    @property
    def name(self) -> str:
        return self.label

    @property
    def functions(self) -> tuple[Callable[..., Any], ...]:
        return (self.function,)

    @property
    def admissible(self) -> bool:
        return self.declared_admissible

    @property
    def consistent(self) -> bool:
        return self.declared_consistent

    @property
    def trusted(self) -> bool:
        return False

    @property
    def rests_on(self) -> str:
        return f"{self.label} {fingerprint((self.functions, self.seed))}"

    def __call__(self, tiles: Array, goal: Array, width: int) -> float:
        return self.function(tiles, goal, width)

    def check_fit(self, puzzle: Puzzle) -> None:
        if (at_goal := self.value_at_goal(puzzle)) and self.admissible:
            raise InputError(f"The heuristic {self.label} is not admissible: it gives {at_goal} for the goal.")

    def value_at_goal(self, puzzle: Puzzle) -> int:
        return self.value(puzzle, np.array(puzzle.goal))

    def follows_the_goal(self, puzzle: Puzzle, other: tuple[int, ...]) -> bool:
        return self.value_at_goal(puzzle) == 0 < self.value(puzzle, np.array(other))

    def table_bytes(self, puzzle: Puzzle) -> int:
        _, called = jobs.run(functools.partial(evaluator_for, self, puzzle), threads=1, progress=False).keep_alive  # type: ignore[misc]
        own = {key: size for function in self.functions for key, size in user_code.table_sizes(function).items()}
        return sum(own.values()) + sum(part.table_bytes(puzzle) for part in called)  # type: ignore[has-type]

    def memory(self, puzzle: Puzzle) -> tuple[int, int]:
        """Of the built-ins that it calls. The function's own arrays are in memory whether it is used or not."""
        called = []
        for part in calls.built_ins_in(self.functions, self.tuned):
            with suppress(InputError):  # It does not fit this puzzle, and the function may never call it here.
                part.check_fit(puzzle)
                called.append(part)
        return memory_of(called, puzzle)

    def prepare(self, puzzle: Puzzle, job: Job) -> Evaluator:
        bridge = self._bridge(puzzle)
        # Without calls to built-ins, one compiled function serves every puzzle.
        stand_ins = calls.Calls(puzzle, self.tuned, job) if calls.are_made_by(self.function) else None
        with job.stage(f"Compiling {self.label}"):
            pointers = bridge.pointers(np.int64, stand_in=stand_ins)
        if pointers.compiled == pointers.interpreted and "estimate" in closures.names_read(self.function):
            user_code.log.warning(_FAST_FORM)
        called = stand_ins.called if stand_ins and pointers.compiled != pointers.interpreted else {}
        tables = functools.reduce(lambda rest, part: (part.tables, rest), reversed(called.values()), tuple[Any, ...]())
        return Evaluator(code(tuple(part.code for part in called.values())), (pointers, tables), (bridge, called))

    def in_python(self, puzzle: Puzzle) -> InPython | None:
        if not all(part.in_python(puzzle) for part in calls.built_ins_in(self.functions, self.tuned)):
            return None
        return lambda tiles: 0 if tuple(tiles) == puzzle.goal else self.value(puzzle, tiles)

    def raise_failure(self, puzzle: Puzzle, tiles: Array) -> None:
        self.value(puzzle, tiles)

    def value(self, puzzle: Puzzle, tiles: Array) -> int:
        return int(min(max(self._bridge(puzzle).value(tiles.astype(np.int64)), 0), MAX_ESTIMATE))

    def _bridge(self, puzzle: Puzzle) -> user_code.Bridge:
        context = frozen(np.array(puzzle.goal, np.int64)), puzzle.columns
        return user_code.Bridge(self.function, self.label, _arguments, context, seed=self.seed)
