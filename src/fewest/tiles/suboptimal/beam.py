"""A wide beam search on a board, with each layer shared among threads."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fewest.compiler.jit import Array, frozen, on_huge_pages
from fewest.runtime.jobs import Budget
from fewest.tiles.puzzle import MOVES, Puzzle
from fewest.tiles.suboptimal import beam_kernel as kernel
from fewest.tiles.suboptimal import guide
from fewest.tiles.suboptimal.beam_kernel import NO_MOVE, NOT_SOLVED, Layer, Tables

PART_NODES = 2000  # A thread's share of a layer is at least this,
MOST_PART_NODES = 100_000  # and at most this, which takes about 10 ms.
SAMPLED_NODES = 1024  # whose scores give the cutoff
SPARE = 1.25  # The room in a layer, over the width.
PATIENCE = 60  # layers without a better score
SETTLED = 25  # layers, after which the beam has its full width and its pace is known
SAFETY = 0.93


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
    return SPARE * 2 * (_words(puzzle.size) * 8 + kernel.NODE.itemsize + 16) + depth + 32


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
    kernel.score_root(tables, old, longest - 1)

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

        def grow(part: int, old: Layer = old, new: Layer = new) -> int:
            return kernel.grow(tables, old, masks, *spans[part], new, places[part], seen, longest - len(history) - 1)  # noqa: B023

        goal = max(budget.job.map(grow, range(parts), budget.threads) if parts > 1 else [grow(0)])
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
        if (sample := old.scores[:count:step]).min() >> kernel.TIE_BITS < best_score:
            best_score, best_at = sample.min() >> kernel.TIE_BITS, (len(history), step * (int(sample.argmin()) // 4))

    node = best_at[1]
    for masks in reversed(history[: best_at[0]]):
        node, move = divmod(kernel.origin(masks, node), 4)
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
        places = [0, *itertools.accumulate(kernel.choose(scores, *span, cutoff, masks) for span in spans)]
        if places[-1] <= room:
            return masks, places
        rank = min(rank, moves) * 7 // 8  # The sample misled, or many scores are equal.
        cutoff = min(int(sample[rank]), cutoff - 1)


def _words(cells: int) -> int:
    return -(-cells // 8)


def _layer(cells: int, room: int) -> Layer:
    words = np.zeros((room, _words(cells)), np.int64)
    return Layer(words, words.view(np.uint8), np.zeros(room, kernel.NODE), np.zeros((room, 4), np.int32))
