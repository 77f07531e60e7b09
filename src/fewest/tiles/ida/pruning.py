"""Which moves a search tries: the reductions, and the tables that both IDA* kernels read."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from fewest.compiler.intrinsics import i64, seldom
from fewest.compiler.jit import Array, frozen, helper
from fewest.core.errors import InputError, one_of
from fewest.runtime.jobs import Job
from fewest.runtime.machine import cache_dir
from fewest.runtime.recent import Recent
from fewest.tiles.ida import automaton
from fewest.tiles.puzzle import MOVES, OFF_BOARD, Puzzle

REDUCTIONS = ("symmetry", "circular", "starting-order", "automaton")
# The source's own forms of two of them, for its counts. Each is safe alone. Together they can cut every shortest
# solution: from a board that is its own mirror image, the one keeps a way round a block that the other forbids.
WONGS = frozenset({"wong-symmetry", "wong-circular"})
ALL_MOVES = 0b1111


class MoveRules(NamedTuple):
    """A set of moves is a mask with bit 0 for Right, 1 for Down, 2 for Left and 3 for Up."""

    neighbour: Array  # [cell, move]
    legal: Array  # [cell] moves that stay on the board
    follow: Array  # [state, move] the automaton's next state
    allowed: Array  # [state] moves that complete no redundant string
    # On a board that is its own mirror image, a move and its image lead to mirrored subtrees.
    has_mirror: bool
    unmirrored: Array  # [state] one move of each such pair
    mirror_cell: Array  # [cell]
    mirror_tile: Array  # [tile]


def check_reductions(reductions: str | Iterable[str]) -> frozenset[str]:
    """From names, a comma-separated string of them, 'all' or 'none'."""
    if isinstance(reductions, str):
        whole = {"all": REDUCTIONS, "none": (), "": ()}
        reductions = whole.get(reductions.strip(), [name.strip() for name in reductions.split(",")])
    if not isinstance(reductions, Iterable):
        raise InputError(f"Reductions are a list of names, 'all' or 'none', not {reductions!r}.")
    chosen = frozenset(one_of("reduction", name, (*REDUCTIONS, *sorted(WONGS))) for name in reductions)
    if chosen & WONGS and (ours := chosen - WONGS - {"starting-order"}):
        raise InputError(
            f"{min(chosen & WONGS)} and {min(ours)} together could cut every shortest solution. Choose one."
        )
    return chosen


def are_safe(reductions: frozenset[str]) -> bool:
    """Whether they always keep a shortest solution."""
    return not reductions >= WONGS


_rules = Recent[MoveRules](most_bytes=1 << 26)


def move_rules(puzzle: Puzzle, reductions: frozenset[str], job: Job) -> MoveRules:
    key = (puzzle, reductions, cache_dir())
    return _rules.get(key, lambda: _make_rules(puzzle, reductions, job), lambda rules: rules, job)


def _make_rules(puzzle: Puzzle, reductions: frozenset[str], job: Job) -> MoveRules:
    depth = automaton.CIRCULAR if "circular" in reductions else automaton.PARENT
    follow = automaton.load(puzzle.shape, automaton.DEEP if "automaton" in reductions else depth, job)
    if "wong-circular" in reductions:
        follow = automaton.counting_turns()
    mirror = puzzle.mirror if puzzle.mirror and reductions & {"symmetry", "wong-symmetry"} else range(puzzle.size)
    images = _images(puzzle, list(mirror))
    unmirrored = np.tile(np.arange(len(MOVES)) <= images, (len(follow), 1))  # the earlier, as in the automaton
    if "wong-symmetry" in reductions:
        for last, states in enumerate(follow.T):
            unmirrored[states[states != automaton.FORBIDDEN]] = _straight_on(last, images)
    return MoveRules(
        neighbour=puzzle.neighbours,
        legal=_masks(puzzle.neighbours != OFF_BOARD),
        follow=follow,
        allowed=_masks(follow != automaton.FORBIDDEN),
        has_mirror=not unmirrored.all(),
        unmirrored=_masks(unmirrored),
        mirror_cell=frozen(np.array(mirror, np.uint8)),
        mirror_tile=frozen(np.array([puzzle.goal[mirror[cell]] for cell in puzzle.home], np.uint8)),
    )


@helper
def is_own_mirror(rules: MoveRules, tiles: Array, blank: int) -> bool:
    if not rules.has_mirror:
        return False
    # The blank is often on the axis, and a branch on that alone would often be mispredicted.
    is_on_axis = rules.mirror_cell[blank] == blank
    if not seldom(is_on_axis & (tiles[rules.mirror_cell[1]] == rules.mirror_tile[tiles[1]])):
        return False
    cell = 0
    while cell < tiles.size and tiles[rules.mirror_cell[cell]] == rules.mirror_tile[tiles[cell]]:
        cell += 1
    return cell == tiles.size


@helper
def moves_to_try(rules: MoveRules, tiles: Array, blank: int, state: int) -> int:
    moves = i64(rules.legal[blank] & rules.allowed[state])
    return moves & i64(rules.unmirrored[state]) if is_own_mirror(rules, tiles, blank) else moves


def _masks(flags: Array) -> Array:
    return frozen(np.packbits(flags, axis=1, bitorder="little").ravel())


def _images(puzzle: Puzzle, mirror: list[int]) -> list[int]:
    """What the mirror makes of each move."""
    images = []
    for move in range(len(MOVES)):
        cell = 0 if puzzle.neighbours[0, move] != OFF_BOARD else puzzle.size - 1
        images.append(puzzle.neighbours[mirror[cell]].tolist().index(mirror[puzzle.neighbours[cell, move]]))
    return images


def _straight_on(last: int, images: list[int]) -> list[bool]:
    """Leave out a turn that is the image of going straight on, or of going back."""
    line = (last, last ^ 2)
    return [move in line or images[move] not in line for move in range(len(MOVES))]
