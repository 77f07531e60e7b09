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

Slide = tuple[int, int, int]  # the tile, its source and its target


class Stages(NamedTuple):
    number: int
    notes_size: int  # for one stage
    ask: Callable[..., None]  # (stage, tables, old, notes, slide)
    finish: Callable[..., int]  # (stage, tables, tiles, old, new, notes, slide) -> h: fills its share of `new`


@helper
def ask_nothing(stage: int, tables: Any, old: Any, notes: Any, slide: Slide) -> None:
    pass


@functools.cache
def one_stage(step: Callable[..., int]) -> Stages:
    """For a step that never waits."""

    @helper
    def finish(stage: int, tables: Any, tiles: Array, old: Any, new: Any, notes: Any, slide: Slide) -> int:
        return step(tables, tiles, old, new, slide[0], slide[1], slide[2])

    return Stages(1, 0, ask_nothing, finish)


@functools.cache
def joined(stages: Stages) -> Stages:
    """One stage that does the work of all."""
    number, notes_size, ask_one, finish_one = stages

    @helper
    def ask(_: int, tables: Any, old: Any, notes: Any, slide: Slide) -> None:
        for stage in range(number):
            ask_one(stage, tables, old, at(notes, stage * notes_size), slide)

    @helper
    def finish(_: int, tables: Any, tiles: Array, old: Any, new: Any, notes: Any, slide: Slide) -> int:
        h = 0
        for stage in range(number):
            h = max(h, finish_one(stage, tables, tiles, old, new, at(notes, stage * notes_size), slide))
        return h

    return stages if number == 1 else Stages(1, number * notes_size, ask, finish)


def whole_step(stages: Stages) -> Callable[..., int]:
    _, notes_size, ask, finish = joined(stages)
    room = max(notes_size, 1)

    @helper
    def step(tables: Any, tiles: Array, old: Any, new: Any, tile: int, source: int, target: int) -> int:
        notes, slide = scratch(room, np.int64), (tile, source, target)
        ask(0, tables, old, notes, slide)
        return finish(0, tables, tiles, old, new, notes, slide)

    return step
