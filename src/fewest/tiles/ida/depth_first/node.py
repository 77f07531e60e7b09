"""A node of the depth-first search is a row of 64-bit words:

header   bits  0-15  the moves to try, as a *list*: 2 bits a move, the last one lowest; and from bit 8, how many
         bits 16-31  the pruning automaton's state
         bits 32-39  the blank's cell
         bits 40-63  depth
after    the expansions (bits 0-31) and generations (bits 32-63) that were done ahead of their turn: see kernel.py
memo     the heuristic's
body     bytes: a tile for each cell, and then the moves from the root, 2 bits each, first move lowest
"""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fewest.compiler.intrinsics import copy_block, no_vectors
from fewest.compiler.jit import Array, frozen, helper
from fewest.tiles.ida.orders import Order
from fewest.tiles.puzzle import MOVES

HEADER, AFTER, MEMO = 0, 1, 2
COUNT_SHIFT, STATE_SHIFT, BLANK_SHIFT, DEPTH_SHIFT = 8, 16, 32, 40
LIST_MASK = (1 << STATE_SHIFT) - 1
GENERATED_SHIFT = 32
LEAST_WORDS, BLOCK = 8, 4  # A node is copied in whole vectors.
MOVES_PER_BYTE = 4

_FOUR_MOVES = ["".join(MOVES[byte >> 2 * i & 3] for i in range(MOVES_PER_BYTE)) for byte in range(256)]


def move_list(moves: Sequence[int]) -> int:
    packed = 0
    for move in moves:
        packed = packed << 2 | move
    return len(moves) << COUNT_SHIFT | packed


def moves_in(header: int) -> list[int]:
    return [header >> 2 * place & 3 for place in reversed(range(header >> COUNT_SHIFT & 7))]


@functools.cache
def move_lists(order: Order) -> Array:
    """As [16 x the last move + a mask of moves]."""
    orders = [[MOVES.index(move) for move in letters] for letters in order.after]
    return frozen(np.array([move_list([m for m in moves if mask >> m & 1]) for moves in orders for mask in range(16)]))


@helper
def header_for(moves: int, state: int, blank: int, depth: int) -> int:
    return moves | state << STATE_SHIFT | blank << BLANK_SHIFT | depth << DEPTH_SHIFT


@helper
def depth_of(header: Any) -> Any:
    return header >> DEPTH_SHIFT


@helper
def blank_of(header: int) -> int:
    return header >> BLANK_SHIFT & 0xFF


@helper
def state_of(header: int) -> int:
    return header >> STATE_SHIFT & 0xFFFF


@helper
def counts_in(after: int) -> tuple[int, int]:
    """Expansions and generations."""
    return after & 0xFFFFFFFF, after >> GENERATED_SHIFT


@helper
def copy_node(source: Any, target: Any, words: int) -> None:
    copy_block(source, 0, target, 0, LEAST_WORDS)
    word = LEAST_WORDS
    while word < words:
        no_vectors()
        copy_block(source, word, target, word, BLOCK)
        word += BLOCK


class Layout(NamedTuple):
    """For reading and making nodes in Python."""

    memo_size: int
    cells: int

    @functools.cache  # noqa: B019 - there are few layouts
    def words(self, bound: int) -> int:
        body_bytes = self.cells + bound // MOVES_PER_BYTE + 1
        return max(LEAST_WORDS, BLOCK * -(-(8 * (MEMO + self.memo_size) + body_bytes) // (8 * BLOCK)))

    def root(self, header: int, memo: Array, tiles: Array, bound: int) -> Array:
        """As a stack of one node."""
        head = np.array([header, 0]).tobytes() + memo.tobytes() + tiles.tobytes()
        return np.frombuffer(head.ljust(8 * self.words(bound), b"\0"), np.int64)[None]

    def tiles_of(self, node: Array) -> Array:
        return node[MEMO + self.memo_size :].view(np.uint8)[: self.cells]

    def path_of(self, node: Array) -> str:
        depth, path = depth_of(int(node[HEADER])), node[MEMO + self.memo_size :].tobytes()[self.cells :]
        return "".join([_FOUR_MOVES[byte] for byte in path])[:depth]
