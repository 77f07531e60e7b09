"""A heuristic's `step` (see base.py) in pieces, for the kernels that work on many nodes at once.

The estimate is the greatest of its *stages'* values: a database's views, or the parts of a maximum. A child that one
stage cuts needs no later one.

Each stage is cut in two where it would wait for memory. A kernel *asks* for all its children before it *finishes* any,
so the waits overlap. *Notes* pass from one half to the other.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from fewest.compiler.intrinsics import at, scratch
from fewest.compiler.jit import Array, helper


class Stage(NamedTuple):
    notes_size: int
    ask: Callable[..., None]  # (tables, old, notes, tile, source, target)
    finish: Callable[..., int]  # (tables, tiles, old, new, notes, tile, source, target): fills its share of `new`


@helper
def ask_nothing(tables: Any, old: Any, notes: Any, tile: int, source: int, target: int) -> None:
    pass


@functools.cache
def one_stage(step: Callable[..., int]) -> Stage:
    """For a step that never waits."""

    @helper
    def finish(tables: Any, tiles: Array, old: Any, new: Any, _: Any, tile: int, source: int, target: int) -> int:
        return step(tables, tiles, old, new, tile, source, target)

    return Stage(0, ask_nothing, finish)


@functools.cache
def joined(stages: tuple[Stage, ...]) -> Stage:
    """One stage that does the work of all."""
    if len(stages) == 1:
        return stages[0]
    cut, ask_first, finish_first = stages[0]
    more_notes, ask_rest, finish_rest = joined(stages[1:])

    @helper
    def ask(tables: Any, old: Any, notes: Any, tile: int, source: int, target: int) -> None:
        ask_first(tables, old, notes, tile, source, target)
        ask_rest(tables, old, at(notes, cut), tile, source, target)

    @helper
    def finish(tables: Any, tiles: Array, old: Any, new: Any, notes: Any, tile: int, source: int, target: int) -> int:
        return max(
            finish_first(tables, tiles, old, new, notes, tile, source, target),
            finish_rest(tables, tiles, old, new, at(notes, cut), tile, source, target),
        )

    return Stage(cut + more_notes, ask, finish)


def whole_step(stages: tuple[Stage, ...]) -> Callable[..., int]:
    notes_size, ask, finish = joined(stages)
    room = max(notes_size, 1)

    @helper
    def step(tables: Any, tiles: Array, old: Any, new: Any, tile: int, source: int, target: int) -> int:
        notes = scratch(room, np.int64)
        ask(tables, old, notes, tile, source, target)
        return finish(tables, tiles, old, new, notes, tile, source, target)

    return step
