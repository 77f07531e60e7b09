"""The loop of the batched search.

**Batches.** A recursive search waits for each table read in turn, and mispredicts whether each child is cut. This
one takes a batch of nodes off the top of a stack and moves it through short loops without branches. The children
go back on the stack, which so stays small: the search is still nearly depth-first.

**Deepest first.** All iterations but the last must be searched in full, but the last can stop at its first
solution, and that nearly always passes through one of the deepest nodes of the iteration before. So each
iteration *keeps* its deepest nodes, and the next starts with them as *seeds*, above the root on the stack. When
the search from the root later meets a seed, it drops it: no node is expanded twice.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from fewest.compiler.intrinsics import add_block, at, copy_block, i64, popcount, scratch
from fewest.compiler.jit import Array, frozen, helper, kernel, variant
from fewest.tiles.ida.automaton import START
from fewest.tiles.ida.batched.node import (
    BATCH,
    BLANK_SHIFT,
    HEADER,
    MAX_CHILDREN,
    MOVES_PER_WORD,
    STATE_SHIFT,
    Expander,
    Moves,
    all_f_within,
    blank_of,
    depth_of,
    greatest_f,
    state_of,
)
from fewest.tiles.ida.pruning import ALL_MOVES, MoveRules, is_own_mirror
from fewest.tiles.puzzle import find_blank

NO_SEEDS = 255
KEEP_DEFAULT, KEEP_MOST = 1 << 12, 1 << 15
# A wide batch overshoots a solution that comes early. So an iteration begins narrow, and widens as it goes.
FIRST_BATCH, NODES_TO_WIDEN = 12, 64

# Where a search stands. The kernels take an array of one such record, and update it.
RUN = np.dtype(
    [
        ("top", np.int64),  # nodes on the stack
        ("kept", np.int64),
        ("keep_from", np.int64),  # This iteration keeps all nodes of this depth or more.
        ("expanded", np.int64),
        ("generated", np.int64),
        ("solved", np.int64),  # If so, the goal node is at the bottom of the stack.
        ("keep_most", np.int64),  # `keep_from` rises rather than keep more than this many.
        ("seed_bound", np.int64),  # The seeds are all the nodes within this bound
        ("seed_depth", np.int64),  # ... that have this depth or more.
        ("batch", np.int64),  # how many nodes to take at a time, at first
        ("first_moves", np.int64),  # mask of the moves to try from the root
        ("limit", np.int64),  # For one half of a search from both ends: the limit on b,
        ("middle", np.int64),  # ... which holds down to this depth;
        ("spare", np.int64),  # ... and the moves by which a solution may pass the bound. The first such is kept.
        ("bound", np.int64),
        ("estimate", np.int64),
    ]
)
# For each mask of moves, the children of parent 0, padded to four.
CHILDREN = frozen(
    np.array(
        [[BATCH * m for m in sorted(range(4), key=lambda m: ~mask >> m & 1)] for mask in range(16)], np.uint16
    ).ravel()
)


@functools.cache
def search_kernel(expander: Expander) -> Callable[..., int]:
    name, path_words, words, batch, make_root, expand, is_goal = expander
    batch_words = batch * words

    @helper
    def copy_node(source: Any, node: int, target: Any, place: int) -> None:
        copy_block(source, node * words, target, place * words, words)

    @helper
    def keep_fewer(kept: Any, run: Any) -> None:
        while run.kept > run.keep_most:
            run.keep_from += 1
            count = 0
            for node in range(run.kept):
                copy_node(kept, node, kept, count)
                count += depth_of(kept[count * words]) >= run.keep_from
            run.kept = count

    @helper
    def keep_deep(parents: Any, count: int, kept: Any, run: Any) -> None:
        place, keep_from = run.kept, run.keep_from
        for parent in range(count):
            if depth_of(parents[parent * words]) >= keep_from:
                copy_node(parents, parent, kept, place)
                place += 1
        run.kept = place
        if place > 2 * run.keep_most:
            keep_fewer(kept, run)

    @helper
    def list_children(rules: MoveRules, parents: Any, count: int, first_moves: int, children: Any) -> int:
        # The root is at the bottom of the stack, so it is first in its batch.
        made, wanted = 0, first_moves if state_of(parents[HEADER]) == START else ALL_MOVES
        for parent in range(count):
            header = parents[parent * words]
            moves = rules.legal[blank_of(header)] & rules.allowed[state_of(header)] & wanted
            add_block(
                CHILDREN, 4 * moves, children, made, 4, parent
            )  # Write four, and step on only past those that are wanted.
            made, wanted = made + popcount(moves), ALL_MOVES
        return made

    @helper
    def sift(tables: Any, stack: Any, kept: Any, node: int, top: int, run: Any) -> int:
        """From this node up, drop the seeds and look for the goal. Returns the new top."""
        bound, seed_bound, seed_depth = run.bound, run.seed_bound, run.seed_depth
        while node < top:
            header = stack[node * words]
            if depth_of(header) >= bound and is_goal(tables, at(stack, node * words)):
                if depth_of(header) == bound:
                    copy_node(stack, node, stack, 0)
                    run.solved = True
                    return 1
                copy_node(stack, node, kept, 0)
                run.kept, run.spare = 1, 0
            if (depth_of(header) >= seed_depth) & all_f_within(header, seed_bound):
                top -= 1
                copy_node(stack, top, stack, node)
            else:
                node += 1
        return top

    @helper
    def advance(tables: Any, moves: Moves, stack: Any, kept: Any, run: Any, most_nodes: int) -> None:
        """Expand about `most_nodes` nodes, or until the stack is empty or the goal is found."""
        parents, children = scratch(batch_words, np.int64), scratch(MAX_CHILDREN, np.uint16)
        while run.top and most_nodes > 0 and not run.solved:
            count = min(run.top, run.batch + run.expanded // NODES_TO_WIDEN, batch)
            top, deepest = run.top - count, 0
            for parent in range(count):
                copy_node(stack, top + parent, parents, parent)
                deepest = max(deepest, depth_of(stack[(top + parent) * words]))
            if deepest >= run.keep_from:
                keep_deep(parents, count, kept, run)
            alive = list_children(moves.rules, parents, count, run.first_moves, children)
            run.top = top + expand(tables, moves, run, parents, count, children, alive, at(stack, top * words))
            if deepest + 1 >= min(run.seed_depth, run.bound):  # In a large iteration, few batches go so deep.
                run.top = sift(tables, stack, kept, top, run.top, run)
            most_nodes -= count
            run.expanded += count
            run.generated += alive

    @helper
    def begin(tables: Any, rules: MoveRules, tiles: Array, root: Array, stack: Any, run: Any) -> None:
        blank = find_blank(tiles)
        for word in range(words):
            root[word] = 0
        root[HEADER] = blank << BLANK_SHIFT | START << STATE_SHIFT
        run.estimate = make_root(tables, tiles, root)
        copy_node(root, 0, stack, 0)
        run.bound, run.top, run.solved = greatest_f(root[HEADER]), 1, is_goal(tables, stack)
        run.first_moves = i64(rules.unmirrored[START]) if is_own_mirror(rules, tiles, blank) else ALL_MOVES
        run.seed_depth, run.keep_from, run.keep_most, run.batch = NO_SEEDS, 1, KEEP_DEFAULT, FIRST_BATCH
        run.kept = run.expanded = run.generated = 0

    @helper
    def reseed(root: Array, kept: Any, stack: Any, run: Any) -> None:
        """Set up the next iteration: the root, and above it the kept nodes with the deepest on top."""
        keep_fewer(kept, run)
        place = scratch(256, np.int64)
        for depth in range(run.bound + 1):
            place[depth] = 0
        for node in range(run.kept):
            place[depth_of(kept[node * words])] += 1
        copy_node(root, 0, stack, 0)
        run.top = 1
        for depth in range(run.bound + 1):  # a counting sort
            place[depth], run.top = run.top, run.top + place[depth]
        for node in range(run.kept):
            depth = depth_of(kept[node * words])
            copy_node(kept, node, stack, place[depth])
            place[depth] += 1
        run.seed_bound, run.seed_depth, run.kept = run.bound, run.keep_from, 0
        run.bound += 2  # All of a board's solutions are odd, or all are even.
        run.expanded = run.generated = 0

    @kernel
    @variant(f"{name}-{path_words}")
    def search(
        tables: Any,
        moves: Moves,
        is_new_board: bool,
        deepens: bool,
        tiles: Array,
        root: Array,
        stack: Array,
        kept: Array,
        runs: Array,
        log: Array,
        most_nodes: int,
    ) -> int:
        """Expand about `most_nodes` nodes. Returns how many finished iterations it has logged.

        A new board is searched from `tiles`, and any other from the nodes on the stack. If it `deepens`, it goes on
        from one iteration to the next. One kernel does all that, as `advance` would be compiled again for a second.
        """
        run, finished = runs[0], 0
        if is_new_board:
            begin(tables, moves.rules, tiles, root, at(stack, 0), run)
        while run.bound < MOVES_PER_WORD * path_words:
            advance(tables, moves, at(stack, 0), at(kept, 0), run, most_nodes)
            is_finished = run.top == 0
            if not (is_finished and deepens):
                break
            log[finished, 0], log[finished, 1], log[finished, 2] = run.bound, run.expanded, run.generated
            finished, most_nodes = finished + 1, most_nodes - run.expanded
            reseed(root, at(kept, 0), at(stack, 0), run)
        return finished

    return search
