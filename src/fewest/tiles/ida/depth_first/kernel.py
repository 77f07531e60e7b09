"""The loop of the depth-first search.

**Batches.** A recursion waits for each table read in turn, and mispredicts whether each child is cut. This kernel
takes a batch of *parents* off a stack, and moves their *children* through short loops without branches.

**Order.** The stack stays in the order in which the recursion would expand its nodes, with the earliest on top. So
parents and children are numbered from the latest, and pushed in that order.

**Counts.** All of a batch but its top node is expanded ahead of its turn. Each node carries `after`: the work that is
done already, and that the recursion would do only after this node's subtree. For child c of parent p, that is the
parent's, and p expansions, and c generations. So the recursion's counts on reaching the top node are always

    the totals - after(top node)

**The end.** The recursion would stop at a goal, or where the heuristic fails. So such a node replaces all that is below
it. The nodes above it are still searched, as they may hold an earlier one.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from fewest.compiler.intrinsics import (
    add_block,
    as_array,
    at,
    bytes_at,
    copy_block,
    i64,
    no_vectors,
    scratch,
    seldom,
    unsigned,
)
from fewest.compiler.jit import Array, frozen, helper, kernel, same_entries, variant
from fewest.tiles.heuristics.base import FAILED, Code
from fewest.tiles.heuristics.stages import Slide, joined
from fewest.tiles.ida.depth_first.node import (
    AFTER,
    COUNT_SHIFT,
    GENERATED_SHIFT,
    HEADER,
    MEMO,
    MOVES_PER_BYTE,
    blank_of,
    copy_node,
    counts_in,
    depth_of,
    header_for,
    state_of,
)
from fewest.tiles.ida.pruning import MoveRules, moves_to_try

BATCH = 128
MAX_CHILDREN = 4 * BATCH
# A wide batch overlaps more reads, but does more in vain beyond the solution. The best width grows as the root of the
# nodes so far.
WIDENING = 0.5

NO_END, SOLVED, HEURISTIC_FAILED = range(3)
NO_SPLIT = -1
RUN = np.dtype(
    [
        ("top", np.int64),  # nodes on the stack
        ("end", np.int64),  # Unless NO_END, the search ends at the bottom node.
        ("expanded", np.int64),
        ("generated", np.int64),
        ("next_bound", np.int64),  # the least f that passed the bound, or any up to bound + 2
        ("bound", np.int64),
        ("split_depth", np.int64),  # Return when the top node has this depth.
        ("widest", np.int64),  # batch
        ("earlier", np.int64),  # the expansions before this stack's
        ("deepens_below", np.int64),  # Until all expansions reach this, one iteration follows another.
        ("sorts", np.int64),  # ... and begins with the first move that came nearest to the goal
        ("finished", np.int64),  # how many did
    ]
)

# A child is one integer, with a byte for each of these but its own number, which has two.
PARENT, MOVE, TILE, CELL, NUMBER, BLANK = 0, 8, 16, 24, GENERATED_SHIFT, 48
PARENT_AND_NUMBER = 0xFF << PARENT | 0xFFFF << NUMBER  # They stand where `after` has its two counts.
# For each list of moves, the children of parent 0, padded to four.
CHILDREN = frozen(np.array([i << NUMBER | (moves >> 2 * i & 3) << MOVE for moves in range(256) for i in range(4)]))


@helper
def slide_of(child: int) -> Slide:
    return unsigned(child >> TILE & 0xFF), unsigned(child >> CELL & 0xFF), unsigned(child >> BLANK)


@helper
def nearest_first(header: int, closest: Array) -> int:
    """The root's header, with its list of moves sorted. The sort is stable."""
    count, moves = header >> COUNT_SHIFT & 7, header & 0xFF
    for _ in range(count):
        for place in range(0, 2 * count - 2, 2):
            later, earlier = moves >> place & 3, moves >> place + 2 & 3
            if closest[later] < closest[earlier]:
                moves ^= (later ^ earlier) * 0b0101 << place
    return header & ~0xFF | moves


@functools.cache
def depth_first_kernel(code: Code, may_fail: bool) -> Callable[..., None]:
    """A heuristic that may fail is asked in full, so that its error does not depend on the batches."""
    stages, notes_size, ask, finish = joined(code.in_stages) if may_fail else code.in_stages
    memo_size, body, found_size = code.memo_size, MEMO + code.memo_size, 1 + code.memo_size
    all_notes, all_found = 1 + MAX_CHILDREN * notes_size, MAX_CHILDREN * found_size

    @helper
    def take_batch(neighbour: Any, stack: Any, count: int, words: int, parents: Any, children: Any) -> int:
        """Copy the parents, and list their children. Returns how many those are."""
        made = 0
        for parent in range(count):
            node = at(stack, parent * words)
            header = node[HEADER]
            copy_node(node, at(parents, parent * words), words)
            shared = parent | made << NUMBER | blank_of(header) << BLANK
            add_block(CHILDREN, 4 * (header & 0xFF), children, made, 4, shared)
            made += header >> COUNT_SHIFT & 7  # Write four, and step on only past those that are wanted.
        for i in range(made):
            no_vectors()
            child = children[i]
            cell = unsigned(neighbour[4 * (child >> BLANK) + (child >> MOVE & 3)])
            tile = unsigned(bytes_at(parents, (child & 0xFF) * words + body)[cell])
            children[i] = child | tile << TILE | cell << CELL
        return made

    @helper
    def sieve(
        tables: Any, parents: Any, words: int, cells: int, children: Any, alive: int, found: Any, most_f: int
    ) -> int:
        """Write each child's h and memo into `found`, and list the survivors in place. Returns how many there are."""
        notes = scratch(all_notes, np.int64)
        for stage in range(stages):
            for i in range(alive if notes_size else 0):
                parent = at(parents, (children[i] & 0xFF) * words)
                ask(stage, tables, at(parent, MEMO), at(notes, i * notes_size), slide_of(children[i]))
            survivors = 0
            for i in range(alive):
                child = children[i]
                parent = at(parents, (child & 0xFF) * words)
                tiles, own_notes = as_array(bytes_at(parent, body), cells), at(notes, i * notes_size)
                own = at(found, (child >> NUMBER & 0xFFFF) * found_size)
                h = finish(stage, tables, tiles, at(parent, MEMO), at(own, 1), own_notes, slide_of(child))
                own[0] = max(h, own[0]) if stage else h
                children[survivors] = child  # Write always, and step on only past a survivor.
                survivors += (depth_of(parent[HEADER]) + h < most_f) | (may_fail and h >= FAILED)
            alive = survivors
        return alive

    @helper
    def make_child(rules: MoveRules, lists: Array, parent: Any, words: int, child: int, memo: Any, node: Any) -> None:
        header, move, cells = parent[HEADER], child >> MOVE & 3, rules.legal.size
        tile, cell, blank = slide_of(child)
        depth, old, new = depth_of(header), bytes_at(parent, body), bytes_at(node, body)
        copy_node(parent, node, words)
        copy_block(memo, 0, node, MEMO, memo_size)
        new[blank], new[cell] = tile, 0
        new[cells + (depth >> 2)] = old[cells + (depth >> 2)] | move << 2 * (depth & 3)
        state = unsigned(at(rules.follow, 4 * state_of(header))[move])
        moves = at(lists, 16 * move)[moves_to_try(rules, as_array(new, cells), cell, state)]
        node[HEADER] = header_for(moves, i64(state), i64(cell), depth + 1)
        node[AFTER] = parent[AFTER] + (child & PARENT_AND_NUMBER)

    @helper
    def advance(
        tables: Any,
        rules: MoveRules,
        lists: Array,
        goal: Array,
        nodes: Array,
        run: Any,
        closest: Array,
        most_nodes: int,
    ) -> None:
        """Expand up to `most_nodes` nodes, while the stack has any, and has room for their children.

        The first BATCH rows of `nodes` are for the parents, and the rest is the stack. `closest` has the least h of a
        node below each first move.
        """
        words = nodes.shape[1]
        top, end, expanded, generated, next_bound = run.top, run.end, run.expanded, run.generated, run.next_bound
        bound, split_depth, widest, earlier = run.bound, run.split_depth, run.widest, run.earlier
        parents, stack, room = at(nodes, 0), at(nodes, BATCH * words), len(nodes) - BATCH - MAX_CHILDREN
        children = scratch(MAX_CHILDREN, np.int64)
        found = scratch(all_found, np.int64)
        while (end != NO_END) < top <= room and most_nodes > 0:
            first = at(stack, (top - 1) * words)
            if depth_of(first[HEADER]) == split_depth:
                break
            width = 1 + int(WIDENING * math.sqrt(earlier + expanded - counts_in(first[AFTER])[0]))
            count = min(width, widest, most_nodes, top - (end != NO_END))
            top -= count
            made = take_batch(at(rules.neighbour, 0), at(stack, top * words), count, words, parents, children)
            expanded, generated, most_nodes = expanded + count, generated + made, most_nodes - count

            # All solutions are odd, or all even, so the bound rises by 2 at least. Until a child shows that it rises
            # by no more, each needs its whole estimate, and none is cut early.
            most_f = bound if next_bound <= bound + 2 else FAILED
            for i in range(sieve(tables, parents, words, goal.size, children, made, found, most_f)):
                child, node = children[i], at(stack, top * words)
                own = at(found, (child >> NUMBER & 0xFFFF) * found_size)
                make_child(rules, lists, at(parents, (child & 0xFF) * words), words, child, at(own, 1), node)
                h, tiles = own[0], bytes_at(node, body)
                f = depth_of(node[HEADER]) + h
                if seldom(f > bound) and h < FAILED:
                    next_bound = min(next_bound, f)
                elif seldom(h >= FAILED) or (seldom(h == 0) and same_entries(goal, as_array(tiles, goal.size))):
                    copy_node(node, stack, words)
                    top, end = 1, HEURISTIC_FAILED if h else SOLVED
                else:
                    first_move = tiles[goal.size] & 3
                    if seldom(h < closest[first_move]):
                        closest[first_move] = h
                    top += 1
        run.top, run.end, run.expanded, run.generated, run.next_bound = top, end, expanded, generated, next_bound

    @kernel
    @variant(f"{code.name} {may_fail}")
    def search(
        tables: Any,
        rules: MoveRules,
        lists: Array,
        goal: Array,
        root: Array,
        nodes: Array,
        runs: Array,
        closest: Array,
        log: Array,
        most_nodes: int,
    ) -> None:
        """A small iteration takes less time than a return to Python. So it is logged here, and the next is begun."""
        run, longest = runs[0], MOVES_PER_BYTE * (8 * (root.size - body) - goal.size) - 1
        while True:
            advance(tables, rules, lists, goal, nodes, run, closest, most_nodes)
            bound = run.next_bound + (run.next_bound - run.bound) % 2
            is_small = run.earlier + run.expanded < run.deepens_below
            if run.top or not is_small or bound > longest or run.finished == len(log):
                return
            log[run.finished, 0], log[run.finished, 1], log[run.finished, 2] = run.bound, run.expanded, run.generated
            run.finished, run.earlier, most_nodes = (
                run.finished + 1,
                run.earlier + run.expanded,
                most_nodes - run.expanded,
            )
            run.top, run.bound, run.next_bound, run.expanded, run.generated = 1, bound, FAILED, 0, 0
            if run.sorts:
                root[HEADER] = nearest_first(root[HEADER], closest)
            for move in range(len(closest)):
                closest[move] = FAILED
            copy_node(at(root, 0), at(nodes, BATCH * root.size), root.size)

    return search
