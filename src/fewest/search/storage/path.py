"""The one path that a depth-first search remembers: a state and a *frame* for each depth."""

import math
from typing import Any

import numpy as np

from fewest.compiler.compilable import Compilable, switch
from fewest.compiler.intrinsics import unsigned
from fewest.compiler.jit import Array, padded
from fewest.search.protocol import NONE, Cost, Domain
from fewest.search.storage.records import Rows, record_type

MOST_DEPTH = 1 << 20


def frame_type(cost_type: Any, **more: Any) -> "np.dtype[Any]":
    """`move` led here, and `last` is what the domain remembers of the moves so far."""
    return record_type(g=cost_type, h=cost_type, move="i8", last="i8", **more)


class Path(Compilable):
    frames: Any
    deepest: Any  # one number

    def __init__(self, like: Array, frame: "np.dtype[Any]", capacity: int, checks_cycles: bool) -> None:
        self.rows, self.frames, self.checks_cycles = (
            Rows(like, capacity),
            np.empty(capacity, frame),
            switch(checks_cycles),
        )
        self.infinity = math.inf if frame["g"].kind == "f" else 1 << 62
        self.deepest = padded(np.zeros(1, np.int64))

    def count(self) -> int:
        """The most nodes that it has held."""
        return int(self.deepest[0]) + 1

    def state(self, depth: int) -> Array:
        return self.rows.get(depth)

    def frame(self, depth: int) -> Any:
        return self.frames[unsigned(depth)]

    def add_root(self, h: Cost) -> int:
        """The start is in row 0."""
        root = self.frames[0]
        root.g, root.h, root.move, root.last = 0, h, NONE, NONE
        return 0

    def extend(self, domain: Domain, depth: int, move: int, g: Cost, h: Cost) -> bool:
        """Put a child after the node at this depth. False if its state is on the path already."""
        if self.rows.are_full(depth + 2):  # A heuristic's memo for the next child needs a slot too.
            raise MemoryError
        self.deepest[0] = max(self.deepest[0], depth + 1)
        self.rows.copy(depth, depth + 1)
        domain.apply(self.state(depth + 1), move)
        child = self.frame(depth + 1)
        child.g, child.h, child.move = g, h, move
        return not (bool(self.checks_cycles) and self.repeats(depth + 1))

    def repeats(self, depth: int) -> bool:
        earlier = depth - 1
        while earlier >= 0 and not self.rows.are_equal(earlier, depth):
            earlier -= 1
        return earlier >= 0
