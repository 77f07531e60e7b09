"""One layer of a wide beam search on a board.

A node is a board, and the guide's *score* for each of its four moves. A layer is made from the last: every move whose
score is within the *cutoff* becomes a node, and its own moves are scored at once.

Children stay in their parents' order. So the way back needs only a mask for each node, of the moves that it kept: the
n-th child belongs to the n-th set bit.
"""

from typing import NamedTuple

import numpy as np

from fewest.compiler.intrinsics import at, i64, lowest_bit, popcount, prefetch, u64
from fewest.compiler.jit import Array, helper, kernel
from fewest.tiles.puzzle import OFF_BOARD
from fewest.tiles.suboptimal.guide import Changes, change

NO_MOVE = 1 << 30  # in place of a score
NODE = np.dtype([("key", np.int64), ("blank", np.int32), ("manhattan", np.int32)])
NOT_SOLVED = -1
LOOK_AHEAD = 8
TIE_BITS = 4  # A score ends in a few bits of the key, so that a cutoff can part boards of equal cost.


class Tables(NamedTuple):
    changes: Changes
    keys: Array  # [cell, tile] random numbers. A board's key is the XOR of its tiles' (Zobrist, 1970).
    distance: Array  # [cell, tile]
    neighbour: Array  # [cell, move]


class Layer(NamedTuple):
    words: Array  # [node, word] the boards, padded to whole words
    tiles: Array  # [node, cell] the same memory, as bytes
    nodes: Array
    scores: Array  # [node, move]


@helper
def _key_after(tables: Tables, layer: Layer, node: int, move: int) -> int:
    blank = u64(layer.nodes[node].blank)
    cell = u64(tables.neighbour[blank, move])
    tile = layer.tiles[node, cell]
    return layer.nodes[node].key ^ tables.keys[cell, tile] ^ tables.keys[blank, tile]  # type: ignore[no-any-return]


@helper
def _score_moves(tables: Tables, layer: Layer, node: int, cost: int, back: int, most: int) -> None:
    """A move is left out if it goes back, or if its Manhattan distance is above `most`."""
    made, size = layer.nodes[node], len(tables.keys)
    blank, tiles = u64(made.blank), at(layer.tiles, i64(node) * layer.tiles.shape[1])
    for move in range(4):
        cell, score = u64(tables.neighbour[blank, move]), NO_MOVE
        if cell != OFF_BOARD and move != back:
            tile = tiles[cell]
            manhattan = made.manhattan - tables.distance[cell, tile] + tables.distance[blank, tile]
            if manhattan <= most:
                after = cost + change(tables.changes, tiles, size, blank, move, cell)
                score = after << TIE_BITS | made.key >> 28 & (1 << TIE_BITS) - 1 if manhattan else -NO_MOVE
        layer.scores[node, move] = score


@kernel
def score_root(tables: Tables, layer: Layer, most: int) -> None:
    """Costs are counted from the start's."""
    _score_moves(tables, layer, 0, 0, -1, most)


@kernel
def choose(scores: Array, first: int, end: int, cutoff: int, masks: Array) -> int:
    """Mark the moves of these nodes that are within the cutoff, and count them."""
    count = 0
    for node in range(first, end):
        mask = 0
        for move in range(4):
            mask |= (scores[u64(node), move] <= cutoff) << move
        masks[u64(node)], count = mask, count + popcount(mask)
    return count


@kernel
def grow(
    tables: Tables, old: Layer, masks: Array, first: int, end: int, new: Layer, child: int, seen: Array, most: int
) -> int:
    """Make the chosen children of these nodes, from the place `child` on. Returns the goal's place, if it is among
    them.

    `seen` has a few bits of the keys of recent boards, and forgets the older ones. A board that it knows keeps its
    place, but gets no moves. A false match only loses a node, so threads share it without a lock.
    """
    words = old.words.shape[1]
    for parent in range(first, end):
        later = u64(min(parent + LOOK_AHEAD, end - 1))
        moves = i64(masks[later])
        while moves:
            prefetch(seen, _key_after(tables, old, later, lowest_bit(moves)) & seen.size - 1)
            moves &= moves - 1

        moves, node = i64(masks[u64(parent)]), old.nodes[u64(parent)]
        while moves:
            move, place = lowest_bit(moves), u64(child)
            moves, child, key = moves & moves - 1, child + 1, _key_after(tables, old, u64(parent), move)
            if seen[u64(key & seen.size - 1)] == key >> 32:
                for other in range(4):
                    new.scores[place, other] = NO_MOVE
                continue
            seen[u64(key & seen.size - 1)] = key >> 32

            blank = u64(node.blank)
            cell = u64(tables.neighbour[blank, move])
            tile, made = old.tiles[u64(parent), cell], new.nodes[place]
            for word in range(words):
                new.words[place, word] = old.words[u64(parent), word]
            new.tiles[place, blank], new.tiles[place, cell] = tile, 0
            made.key, made.blank = key, cell
            made.manhattan = node.manhattan - tables.distance[cell, tile] + tables.distance[blank, tile]
            if not made.manhattan:
                return i64(place)
            _score_moves(tables, new, place, old.scores[u64(parent), move] >> TIE_BITS, move ^ 2, most)
    return NOT_SOLVED


@kernel
def origin(masks: Array, child: int) -> int:
    """4 x the child's parent + the move."""
    parent = 0
    while child >= popcount(masks[u64(parent)]):
        child, parent = child - popcount(masks[u64(parent)]), parent + 1
    moves = i64(masks[parent])
    for _ in range(child):
        moves &= moves - 1
    return 4 * parent + lowest_bit(moves)  # type: ignore[no-any-return]
