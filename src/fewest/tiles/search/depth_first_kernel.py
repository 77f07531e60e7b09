"""Depth-first IDA* (Korf, 1985), for any board and any heuristic.

One iteration walks every path whose f = g + h stays within the bound. The board is changed in place, and a
*frame* for each depth holds what is needed to go on or back. As the frames are an explicit stack, the
kernel can return at any node and be called again, and a copy of them is a subtree for another thread.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from fewest.core.intrinsics import i64, lowest_bit, u64
from fewest.core.jit import Array, kernel, same_entries, variant
from fewest.tiles.heuristics.base import FAILED, Code
from fewest.tiles.search.pruning import MoveRules, moves_to_try

FRAME = np.dtype(
    [
        ("blank", np.uint8),
        ("untried", np.uint8),  # a mask of moves
        ("state", np.uint16),  # of the pruning automaton
        ("move", np.uint32),  # the one that led here
    ]
)
WALK = np.dtype(
    [
        ("bound", np.int64),
        ("depth", np.int64),
        ("floor", np.int64),  # The walk ends when it has tried every move at this depth.
        ("split_depth", np.int64),  # Return at each node of this depth, to have its subtree handed out.
        ("next_bound", np.int64),  # the least f that passed the bound
        ("closest", np.int64),  # the least h of a node that was expanded
        ("expanded", np.int64),
        ("generated", np.int64),
    ]
)
EXHAUSTED, PAUSED, SOLVED, AT_SUBTREE, HEURISTIC_FAILED = range(5)


@functools.cache
def depth_first_kernel(code: Code) -> Callable[..., int]:
    step = code.step

    @kernel
    @variant(code.name)
    def advance(
        tables: Any,
        rules: MoveRules,
        goal: Array,
        tiles: Array,
        frames: Array,
        memos: Array,
        walks: Array,
        budget: int,
    ) -> int:
        """Expand up to `budget` nodes, and say why it returned."""
        walk = walks[0]
        bound, depth, next_bound, closest = walk.bound, walk.depth, walk.next_bound, walk.closest
        blank, untried = u64(frames[depth].blank), i64(frames[depth].untried)
        expanded = generated = 0
        outcome = PAUSED
        while expanded < budget:
            if not untried:  # Go back.
                if depth == walk.floor:
                    outcome = EXHAUSTED
                    break
                depth -= 1
                cell, untried = u64(frames[u64(depth)].blank), i64(frames[u64(depth)].untried)
                tiles[blank], tiles[cell], blank = tiles[cell], 0, cell
                continue

            move = lowest_bit(untried)
            untried &= untried - 1
            cell = u64(rules.neighbour[blank, move])
            tile = tiles[cell]
            tiles[blank], tiles[cell] = tile, 0
            h = step(tables, tiles, memos[u64(depth)], memos[u64(depth + 1)], tile, cell, blank)
            generated += 1
            if depth + 1 + h > bound:  # Cut the child.
                if h >= FAILED:
                    outcome = HEURISTIC_FAILED
                    break
                next_bound = min(next_bound, depth + 1 + h)
                tiles[blank], tiles[cell] = 0, tile
                continue

            parent, child = frames[u64(depth)], frames[u64(depth + 1)]  # Go down to it.
            parent.untried = untried
            child.blank, child.state, child.move = cell, rules.follow[parent.state, move], move
            depth, blank = depth + 1, cell
            if h == 0 and same_entries(tiles, goal):
                outcome = SOLVED
                break
            untried = moves_to_try(rules, tiles, blank, child.state)
            closest = min(closest, h)
            expanded += 1
            if depth == walk.split_depth:
                outcome = AT_SUBTREE
                break

        frames[depth].untried = untried
        walk.depth, walk.next_bound, walk.closest = depth, next_bound, closest
        walk.expanded += expanded
        walk.generated += generated
        return outcome

    return advance
