"""Move strings that a search never needs, compiled into an automaton (Taylor and Korf, 1993).

Order strings by length, then by Right, Down, Left, Up. A string is *redundant* if an earlier one gives the
same arrangement while the blank stays inside the later one's bounding box: wherever the later one is
legal, so is the earlier. The first of a board's shortest solutions holds no redundant string, so cutting
them all loses no optimum. Strings of 2 moves give parent pruning; strings of 6 stop the blank from
circling a 2x2 block more than halfway.
"""

import functools

import numpy as np

from fewest.compiler.jit import Array, frozen
from fewest.runtime import store
from fewest.runtime.jobs import Job
from fewest.tiles.puzzle import MOVES, STEPS, Shape

PARENT, CIRCULAR, DEEP = 2, 6, 12
# No move leads back to the start, so one number serves for both.
START = FORBIDDEN = 0
MAX_BOX = 5  # Wider strings are many, and seldom redundant.

Box = tuple[int, int, int, int]  # top, bottom, left, right


def load(shape: Shape, depth: int, job: Job) -> Array:
    """The state after each move, as [state, move], for redundant strings of up to `depth` moves."""
    box = (min(shape[0], MAX_BOX), min(shape[1], MAX_BOX))
    if depth <= CIRCULAR:
        return _shallow(box, depth)

    def build() -> Array:
        with job.stage("Building the pruning automaton"):
            return compile_strings(redundant_strings(box, depth, job))

    table = store.fetch(f"automaton_{box[0]}x{box[1]}_depth{depth}", build, job)
    return frozen(table.view(np.uint16).reshape(-1, len(MOVES)))


@functools.cache
def _shallow(box: Shape, depth: int) -> Array:
    return frozen(compile_strings(redundant_strings(box, depth)))


@functools.cache
def counting_turns() -> Array:
    """Wong's rule: no sixth clockwise turn in a row, and no fifth anticlockwise one."""
    circles = {(3 * MOVES)[first : first + 7] for first in range(len(MOVES))}
    circles |= {(3 * MOVES[::-1])[first : first + 6] for first in range(len(MOVES))}
    return frozen(compile_strings({"RL", "LR", "UD", "DU"} | circles))


def redundant_strings(shape: Shape, depth: int, job: Job | None = None) -> set[str]:
    """Those that fit the shape and hold no shorter redundant string, found breadth-first."""
    rows, columns = shape
    width = 2 * columns - 1  # From the middle of this grid, the blank has room for any string that fits.
    solved = bytes(range((2 * rows - 1) * width))
    first_box = (rows - 1, rows - 1, columns - 1, columns - 1)
    boxes_of: dict[bytes, list[Box]] = {solved: [first_box]}
    layer = {"": (solved, rows - 1, columns - 1, first_box)}
    redundant = set()
    for _ in range(depth):
        next_layer = {}
        for string, (grid, row, column, (top, bottom, left, right)) in layer.items():
            if job:
                job.check()
            for move, (down, across) in zip(MOVES, STEPS, strict=True):
                longer, r, c = string + move, row + down, column + across
                box = (min(top, r), max(bottom, r), min(left, c), max(right, c))
                if longer[1:] not in layer or box[1] - box[0] >= rows or box[3] - box[2] >= columns:
                    continue
                moved = _swapped(grid, row * width + column, r * width + c)
                earlier = boxes_of.setdefault(moved, [])
                if earlier and any(_inside(other, box) for other in earlier):
                    redundant.add(longer)
                else:
                    earlier.append(box)
                    next_layer[longer] = (moved, r, c, box)
        layer = next_layer
    return redundant


def compile_strings(strings: set[str]) -> Array:
    """Aho-Corasick: a state is the longest tail of the moves so far that begins one of the strings."""
    prefixes = sorted({string[:end] for string in strings for end in range(len(string))}, key=lambda s: (len(s), s))
    state_of = {prefix: state for state, prefix in enumerate(prefixes)}

    def follow(moves: str) -> int:
        tails = [moves[start:] for start in range(len(moves))]
        return FORBIDDEN if strings.intersection(tails) else next(state_of[t] for t in tails if t in state_of)

    return _merge_equal_states(np.array([[follow(prefix + move) for move in MOVES] for prefix in prefixes]))


def _merge_equal_states(table: Array) -> Array:
    """Moore's algorithm. A smaller table stays in the processor's cache."""
    kind = np.minimum(np.arange(len(table)), 1)
    while True:
        behaviour = np.column_stack([kind, kind[table]])
        _, examples, finer = np.unique(behaviour, axis=0, return_index=True, return_inverse=True)
        if len(examples) == kind.max() + 1:
            return np.array(kind[table[examples]], np.uint16)
        kind = finer.ravel()


def _swapped(grid: bytes, cell: int, other: int) -> bytes:
    moved = bytearray(grid)
    moved[cell], moved[other] = grid[other], grid[cell]
    return bytes(moved)


def _inside(box: Box, outer: Box) -> bool:
    return box[0] >= outer[0] and box[1] <= outer[1] and box[2] >= outer[2] and box[3] <= outer[3]
