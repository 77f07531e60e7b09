"""A wide beam search on a board, with each layer shared among threads.

A node is a board, and the guide's *score* for each of its four moves. A layer is made from the last: every move whose
score is within the *cutoff* becomes a node, and its own moves are scored at once.

Children stay in their parents' order. So the way back needs only a mask for each node, of the moves that it kept: the
n-th child belongs to the n-th set bit.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fewest.compiler.intrinsics import at, i64, lowest_bit, popcount, prefetch, u64
from fewest.compiler.jit import Array, frozen, helper, kernel, on_huge_pages
from fewest.runtime.jobs import Budget
from fewest.tiles.puzzle import MOVES, OFF_BOARD, Puzzle
from fewest.tiles.suboptimal import guide
from fewest.tiles.suboptimal.guide import Changes, change

NO_MOVE = 1 << 30  # in place of a score
NODE = np.dtype([("key", np.int64), ("blank", np.int32), ("manhattan", np.int32)])
NOT_SOLVED = -1
LOOK_AHEAD = 8
TIE_BITS = 4  # A score ends in a few bits of the key, so that a cutoff can part boards of equal cost.
PART_NODES = 2000  # A thread's share of a layer is at least this,
MOST_PART_NODES = 100_000  # and at most this, which takes about 10 ms.
SAMPLED_NODES = 1024  # whose scores give the cutoff
SPARE = 1.25  # The room in a layer, over the width.
PATIENCE = 60  # layers without a better score
SETTLED = 25  # layers, after which the beam has its full width and its pace is known
SAFETY = 0.93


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


@dataclass
class Outcome:
    moves: str  # to the goal, or else to the most promising board
    is_solved: bool
    is_exhaustive: bool  # No node was dropped.
    expanded: int
    generated: int


def tables_for(puzzle: Puzzle, model: guide.Model, has_table: bool = True) -> Tables:
    cells = range(puzzle.size)
    distance = np.array([[puzzle.distance(cell, home) for home in puzzle.home] for cell in cells], np.int32)
    keys = np.random.default_rng(0).integers(-(2**63), 2**63, distance.shape)
    distance[:, 0] = keys[:, 0] = 0
    return Tables(guide.changes_for(puzzle, model, has_table), frozen(keys), frozen(distance), puzzle.neighbours)


def node_bytes(puzzle: Puzzle, depth: int) -> float:
    """The memory that a beam needs for each unit of its width."""
    return SPARE * 2 * (_words(puzzle.size) * 8 + NODE.itemsize + 16) + depth + 32


def search(
    tables: Tables,
    tiles: tuple[int, ...],
    width: int,
    longest: int,
    budget: Budget,
    observe: Callable[[Layer, int], None] | None = None,
) -> Outcome:
    """Look for a solution of up to `longest` moves. The beam narrows if that is what it takes to end in time.

    `observe` is shown each layer, with its number of nodes.
    """
    room = int(SPARE * width) + 4
    old, new = _layer(len(tiles), room), _layer(len(tiles), room)
    seen = on_huge_pages(1 << (4 * room).bit_length() - 1, np.int32)
    cells = np.arange(len(tiles)), np.array(tiles)
    old.tiles[0, : len(tiles)] = tiles
    old.nodes[0] = np.bitwise_xor.reduce(tables.keys[cells]), tiles.index(0), tables.distance[cells].sum()
    score_root(tables, old, longest - 1)

    history, count, outcome = list[Array](), 1, Outcome("", False, True, 0, 0)
    began, widest = budget.seconds(), width
    best_score, best_at = NO_MOVE, (0, 0)  # as a depth and a node
    while len(history) < best_at[0] + PATIENCE and not budget.expired():
        parts = min(max(budget.threads, -(-count // MOST_PART_NODES)), max(count // PART_NODES, 1))
        spans = list(itertools.pairwise(count * part // parts for part in range(parts + 1)))
        masks, places = _choose(old.scores[:count], width, room, spans, outcome)
        if not places[-1]:
            break
        history.append(masks)

        def grow_part(part: int, old: Layer = old, new: Layer = new) -> int:
            return grow(tables, old, masks, *spans[part], new, places[part], seen, longest - len(history) - 1)  # noqa: B023

        goal = max(budget.job.map(grow_part, range(parts), budget.threads) if parts > 1 else [grow_part(0)])
        outcome.expanded, budget.nodes = outcome.expanded + count, budget.nodes + count
        if goal != NOT_SOLVED:
            outcome.is_solved, best_at = True, (len(history), goal)
            break
        old, new, count = new, old, places[-1]
        if observe:
            observe(old, count)
        if width > PART_NODES and len(history) > SETTLED and budget.limit < math.inf:
            rate, layers = outcome.expanded / (budget.seconds() - began), max(longest - len(history), 1)
            width = int(min(max(SAFETY * budget.left() * rate / layers, PART_NODES), widest))
        step = -(-count // SAMPLED_NODES)
        if (sample := old.scores[:count:step]).min() >> TIE_BITS < best_score:
            best_score, best_at = sample.min() >> TIE_BITS, (len(history), step * (int(sample.argmin()) // 4))

    node = best_at[1]
    for masks in reversed(history[: best_at[0]]):
        node, move = divmod(origin(masks, node), 4)
        outcome.moves = MOVES[move] + outcome.moves
    return outcome


def _choose(
    scores: Array, width: int, room: int, spans: list[tuple[int, int]], outcome: Outcome
) -> tuple[Array, list[int]]:
    """About `width` moves of least score, as masks; and where each span's children begin."""
    step = -(-len(scores) // SAMPLED_NODES)
    sample, masks = np.sort(scores[::step], axis=None), np.empty(len(scores), np.uint8)
    moves = int(np.searchsorted(sample, NO_MOVE))
    rank = width // step
    cutoff = int(sample[rank]) if rank < moves else NO_MOVE - 1
    outcome.generated += int(np.count_nonzero(scores < NO_MOVE))
    while True:
        outcome.is_exhaustive &= cutoff == NO_MOVE - 1
        places = [0, *itertools.accumulate(choose(scores, *span, cutoff, masks) for span in spans)]
        if places[-1] <= room:
            return masks, places
        rank = min(rank, moves) * 7 // 8  # The sample misled, or many scores are equal.
        cutoff = min(int(sample[rank]), cutoff - 1)


def _words(cells: int) -> int:
    return -(-cells // 8)


def _layer(cells: int, room: int) -> Layer:
    words = np.zeros((room, _words(cells)), np.int64)
    return Layer(words, words.view(np.uint8), np.zeros(room, NODE), np.zeros((room, 4), np.int32))
