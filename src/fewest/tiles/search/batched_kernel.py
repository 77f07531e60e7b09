"""IDA* with many nodes in flight, for blank-aware pattern databases.

**Batches.** A table read misses the cache, and a recursive search waits for each miss in turn. This one
takes a batch of nodes off the top of a stack and moves it through short loops without branches: list the
moves, slide the tiles, ask memory for every entry, and only then read them. The misses overlap.

**Deepest first.** All iterations but the last must be searched in full, but the last can stop at its first
solution, and that nearly always passes through one of the deepest nodes of the iteration before. So each
iteration *keeps* its deepest nodes, and the next starts with them, above the root on the stack. When the
search from the root later meets a node that was kept, it drops it: no node is expanded twice.

A node is a row of 64-bit words:

    header   bits  0-31  f = depth + h, a byte for each view
             bits 32-47  the pruning automaton's state
             bits 48-55  the blank's cell
             bits 56-63  depth
    slots    one word for each group in each view (see patterns/ranking.py)
    path     the moves from the root, 2 bits each
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from fewest.core.intrinsics import copy_block, i64, prefetch, scratch, u64
from fewest.core.jit import Array, helper, kernel, variant
from fewest.tiles.patterns.lookup import (
    Lookup,
    bit_address,
    blank_aware_value,
    read_word,
    rises,
    stored_bit,
    with_value,
)
from fewest.tiles.patterns.ranking import VALUE_SHIFT, slide, value_of
from fewest.tiles.puzzle import find_blank
from fewest.tiles.search.automaton import START
from fewest.tiles.search.pruning import MoveRules, is_own_mirror

BATCH = 64
MAX_CHILDREN = 4 * BATCH
HEADER, FIRST_SLOT = 0, 1
MAX_VIEWS, MOVES_PER_WORD, MAX_DEPTH = 4, 32, 224
STATE_SHIFT, BLANK_SHIFT, DEPTH_SHIFT = 32, 48, 56
NOTHING_KEPT = 255
KEEP_LEAST, KEEP_MOST = 512, 1 << 15

# Where a search stands. The kernels take an array of one such record, and update it.
RUN = np.dtype(
    [
        ("bound", np.int64),
        ("top", np.int64),  # nodes on the stack
        ("first_moves", np.int64),  # mask of the moves to try from the root
        ("seeded_from", np.int64),  # the previous iteration kept all its nodes of this depth or more
        ("keep_from", np.int64),  # this iteration does the same from this depth
        ("keep_most", np.int64),  # ... and goes deeper rather than keep more than this many
        ("kept", np.int64),
        ("expanded", np.int64),
        ("generated", np.int64),
        ("solved", np.int64),  # if so, the goal node is at the bottom of the stack
    ]
)


class Tables(NamedTuple):
    lookup: Lookup
    rules: MoveRules
    swap: Array  # [view, 4 x blank + move] the bits of the two cells that the move exchanges
    target: Array  # [view, 4 x blank + move] the blank's new cell


class Layout(NamedTuple):
    """The shape of a node. The kernels are compiled for each, so that their inner loops unroll."""

    views: int
    groups: int
    path_words: int

    @property
    def first_path_word(self) -> int:
        return FIRST_SLOT + self.views * self.groups

    @property
    def words(self) -> int:
        return self.first_path_word + self.path_words


class Kernels(NamedTuple):
    advance: Callable[..., None]
    head_start: Callable[..., int]
    reseed: Callable[..., None]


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


@functools.cache
def kernels(layout: Layout) -> Kernels:
    views, groups, path_words = layout
    words, first_path_word = layout.words, layout.first_path_word
    batch_words, view_entries = BATCH * words, views * MAX_CHILDREN
    own_name = variant(str(layout))

    @helper
    def greatest_f(header: int) -> int:
        f = 0
        for view in range(views):
            f = max(f, f_of(header, view))
        return f

    @helper
    def copy_node(source: Any, node: int, target: Any, place: int) -> None:
        copy_block(source, node * words, target, place * words, words)

    @helper
    def keep_fewer(kept: Array, run: Any) -> None:
        while run.kept > run.keep_most:
            run.keep_from += 1
            count = 0
            for node in range(run.kept):
                if depth_of(kept[node * words]) >= run.keep_from:
                    copy_node(kept, node, kept, count)
                    count += 1
            run.kept = count

    @helper
    def keep_deep(parents: Any, count: int, kept: Array, run: Any) -> None:
        place, keep_from = run.kept, run.keep_from
        for parent in range(count):
            copy_node(parents, parent, kept, place)
            place += depth_of(parents[parent * words]) >= keep_from
        run.kept = place
        if place > 2 * run.keep_most:
            keep_fewer(kept, run)

    @helper
    def list_moves(rules: MoveRules, parents: Any, count: int, first_moves: int, children: Any) -> int:
        """A child is named 4 x parent + move."""
        made = 0
        for parent in range(count):
            header = parents[parent * words]
            moves = rules.legal[blank_of(header)] & rules.allowed[state_of(header)]
            moves &= first_moves if state_of(header) == START else 0xF
            for move in range(4):
                children[made] = 4 * parent + move  # Write always, and step on only if it is wanted.
                made += moves >> move & 1
        return made

    @helper
    def slot_that_moves(parents: Any, parent: int, view: int, swap: int) -> int:
        slot = view * groups
        for group in range(1, groups):
            slot += group * (parents[parent * words + FIRST_SLOT + view * groups + group] & swap != 0)
        return slot

    @own_name
    def advance(tables: Tables, stack: Array, kept: Array, runs: Array, budget: int) -> None:
        """Expand about `budget` nodes, or until the stack is empty or full, or the goal is found."""
        lookup, rules, run = tables.lookup, tables.rules, runs[0]
        parents = scratch(batch_words, np.int64)
        children = scratch(MAX_CHILDREN, np.uint16)
        addresses = scratch(MAX_CHILDREN, np.int64)
        new_words, new_slots = scratch(view_entries, np.int64), scratch(view_entries, np.uint8)
        new_f = scratch(view_entries, np.uint8)
        bound, seeded_from, top = run.bound, run.seeded_from, run.top

        while top and budget > 0 and (top + MAX_CHILDREN) * words <= stack.size:
            count = min(top, BATCH)
            top -= count
            for parent in range(count):
                copy_node(stack, top + parent, parents, parent)
            keep_deep(parents, count, kept, run)
            alive = list_moves(rules, parents, count, run.first_moves, children)
            budget -= count
            run.expanded += count
            run.generated += alive

            # Each view sees only the children that the views before it let through.
            for view in range(views):
                first = view * MAX_CHILDREN
                for i in range(alive):  # Slide the tile, and ask memory for its group's new entry.
                    child = children[i]
                    parent = child >> 2
                    step = 4 * blank_of(parents[parent * words]) + (child & 3)
                    swap = tables.swap[view, step]
                    slot = slot_that_moves(parents, parent, view, swap)
                    word = slide(parents[parent * words + FIRST_SLOT + slot], swap)
                    new_words[first + child], new_slots[first + child] = word, slot
                    addresses[i] = bit_address(lookup, u64(slot), word, tables.target[view, step])
                    prefetch(lookup.entries, addresses[i] >> 3)
                survivors = 0
                for i in range(alive):  # Read it, and drop the child if f passes the bound.
                    child = children[i]
                    up = rises(value_of(new_words[first + child]), stored_bit(lookup, addresses[i]))
                    new_words[first + child] += 2 * up - 1 << VALUE_SHIFT
                    f = f_of(parents[(child >> 2) * words], view) + 2 * up
                    new_f[first + child] = f
                    children[survivors] = child
                    survivors += f <= bound
                alive = survivors

            for i in range(alive):  # Push the survivors.
                child = children[i]
                parent, move = child >> 2, child & 3
                before = parents[parent * words]
                depth, node = depth_of(before), top * words
                copy_node(parents, parent, stack, top)
                header = depth + 1 << DEPTH_SHIFT
                header |= i64(rules.neighbour[blank_of(before), move]) << BLANK_SHIFT
                header |= i64(rules.follow[state_of(before), move]) << STATE_SHIFT
                greatest = 0
                for view in range(views):
                    entry = view * MAX_CHILDREN + child
                    stack[u64(node + FIRST_SLOT + new_slots[entry])] = new_words[entry]
                    header |= i64(new_f[entry]) << 8 * view
                    greatest = max(greatest, i64(new_f[entry]))
                stack[u64(node + HEADER)] = header
                path_word = first_path_word + depth // MOVES_PER_WORD
                path = parents[parent * words + path_word] | move << 2 * (depth % MOVES_PER_WORD)
                stack[u64(node + path_word)] = path
                if depth + 1 == bound:  # Within the bound at this depth, h is 0.
                    copy_node(stack, top, stack, 0)
                    run.solved, run.top = True, 1
                    return
                was_kept = (greatest < bound) & (depth + 1 >= seeded_from)
                top += not was_kept
        run.top = top

    @own_name
    def reseed(root: Array, kept: Array, stack: Array, runs: Array) -> None:
        """Set up the next iteration: the root, and above it the kept nodes with the deepest on top."""
        run = runs[0]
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
        run.seeded_from, run.keep_from, run.kept = run.keep_from, 1, 0
        run.bound += 2  # f rises by 0 or 2 at each move
        run.keep_most = min(KEEP_LEAST + run.expanded, KEEP_MOST)
        run.expanded = run.generated = 0

    advance_inside, reseed_inside = helper(advance), helper(reseed)

    @own_name
    def head_start(
        tables: Tables,
        tiles: Array,
        root: Array,
        stack: Array,
        kept: Array,
        runs: Array,
        log: Array,
        budget: int,
    ) -> int:
        """Make the root, and run iterations for about `budget` nodes. Most boards need nothing more.

        Logs each finished iteration, and returns their number.
        """
        lookup, rules, run = tables.lookup, tables.rules, runs[0]
        blank = find_blank(tiles)
        for word in range(words):
            root[word] = 0
        root[HEADER] = blank << BLANK_SHIFT | START << STATE_SHIFT
        for view in range(views):
            for slot in range(view * groups, (view + 1) * groups):
                word = read_word(lookup, tiles, view, slot)
                value = blank_aware_value(lookup, slot, word, i64(lookup.cell_of[view, blank]))
                root[FIRST_SLOT + slot] = with_value(word, value)
                root[HEADER] += value << 8 * view
        copy_node(root, 0, stack, 0)
        run.bound, run.top, run.solved = greatest_f(root[HEADER]), 1, root[HEADER] & 0xFF == 0
        run.first_moves = rules.unmirrored if is_own_mirror(rules, tiles, blank) else 0xF
        run.seeded_from, run.keep_from, run.keep_most = NOTHING_KEPT, 1, KEEP_LEAST
        run.kept = run.expanded = run.generated = 0

        finished = 0
        while not run.solved and run.bound <= MOVES_PER_WORD * path_words:
            advance_inside(tables, stack, kept, runs, budget)
            if run.top:
                break
            log[finished, 0], log[finished, 1], log[finished, 2] = run.bound, run.expanded, run.generated
            finished += 1
            budget -= run.expanded
            reseed_inside(root, kept, stack, runs)
        return finished

    return Kernels(kernel(advance), kernel(head_start), kernel(reseed))
