"""A node of the batched search is a row of 64-bit words:

    header   bits  0-31  f = depth + h, a byte for each view of the board (see patterns/lookup.py)
             bits 32-47  the pruning automaton's state
             bits 48-55  the blank's cell
             bits 56-63  depth
    path     the moves from the root, 2 bits each, first move lowest
    body     what the expander needs to know of the board

The nodes of a batch are *parents*, numbered from 0. Their *children* are numbered move x BATCH + parent.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from fewest.compiler.intrinsics import at, i64, u64
from fewest.compiler.jit import Array, frozen, helper
from fewest.tiles.ida.pruning import MoveRules
from fewest.tiles.puzzle import MOVES, STEPS

BATCH = 128
MAX_CHILDREN = 4 * BATCH
HEADER, PATH = 0, 1
MAX_VIEWS, MOVES_PER_WORD, MAX_DEPTH = 4, 32, 224
STATE_SHIFT, BLANK_SHIFT, DEPTH_SHIFT = 32, 48, 56
STATE_MASK = 0xFFFF << STATE_SHIFT

_FOUR_MOVES = np.array(["".join(MOVES[byte >> 2 * i & 3] for i in range(4)) for byte in range(256)], object)


class Moves(NamedTuple):
    rules: MoveRules
    step: Array  # [move] what it adds to a header: one to the depth, and the blank's step


def moves_for(rules: MoveRules, columns: int) -> Moves:
    return Moves(rules, frozen(np.array([(1 << DEPTH_SHIFT) + (r * columns + c << BLANK_SHIFT) for r, c in STEPS])))


class Expander(NamedTuple):
    """How a heuristic makes children, as helpers that are compiled into the kernel."""

    name: str
    path_words: int
    words: int
    batch: int  # the most parents that it takes at once, up to BATCH
    make_root: Callable[..., int]  # (tables, tiles, node) -> h: fills the body, and adds f to the header
    # (tables, moves, run, parents, count, children, alive, nodes): writes those within the bound, and counts them
    expand: Callable[..., int]
    is_goal: Callable[..., bool]  # (tables, node)


@helper
def depth_of(header: Any) -> Any:
    return header >> DEPTH_SHIFT & 0xFF


@helper
def blank_of(header: int) -> int:
    return header >> BLANK_SHIFT & 0xFF


@helper
def state_of(header: int) -> int:
    return header >> STATE_SHIFT & 0xFFFF


@helper
def f_of(header: int, view: int) -> int:
    return header >> 8 * view & 0xFF


@helper
def greatest_f(header: int) -> int:
    return max(f_of(header, 0), f_of(header, 1), f_of(header, 2), f_of(header, 3))


@helper
def all_f_within(header: int, bound: int) -> bool:
    """greatest_f(header) <= bound, at once: add to each byte what makes it carry if it is greater."""
    fs, addend = header & 0xFFFFFFFF, (255 - bound) * 0x01010101
    return (fs + addend ^ fs ^ addend) & 0x101010100 == 0


@helper
def parent_of(child: int) -> int:
    return i64(child) & BATCH - 1


@helper
def move_of(child: int) -> int:
    return i64(u64(child) // u64(BATCH))


@helper
def record_move(moves: Moves, parent: Any, move: int, rises_in_f: int, node: Any) -> int:
    """Give a copy of the parent the header and path of its child. Returns that header."""
    header, depth = parent[HEADER], depth_of(parent[HEADER])
    state = i64(at(moves.rules.follow, 4 * state_of(header))[move])
    node[HEADER] = header = (header & ~STATE_MASK | state << STATE_SHIFT) + moves.step[u64(move)] + rises_in_f
    word = PATH + depth // MOVES_PER_WORD
    node[word] = parent[word] | move << 2 * (depth % MOVES_PER_WORD)
    return i64(header)


def path_of(node: Array) -> str:
    depth = int(node[HEADER]) >> DEPTH_SHIFT & 0xFF
    return "".join(_FOUR_MOVES[node[PATH:].view(np.uint8)[: depth // 4 + 1]].tolist())[:depth]
