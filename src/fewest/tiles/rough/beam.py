"""Beam search: breadth-first, but each layer keeps only the boards with the least estimates."""

import numpy as np

from fewest.core.jit import Array, kernel
from fewest.core.jobs import Watch
from fewest.tiles.board import trusted_board
from fewest.tiles.puzzle import MOVES
from fewest.tiles.rough.by_hand import solve_by_hand
from fewest.tiles.search.layers import Tree

SEEN_BITS = 22
PATIENCE = 150  # layers without a better board


def beam_search(tree: Tree, width: int, most_moves: int, watch: Watch) -> str:
    """A solution. If the beam gets stuck, its best board is finished by hand."""
    layer, seen, puzzle = tree.root, np.zeros(1 << SEEN_BITS, np.int64), tree.board.puzzle
    history: list[Array] = []
    best, best_depth, best_row = layer, 0, 0
    while len(history) < best_depth + PATIENCE and not watch.expired():
        layer = tree.children(layer)
        rows = np.argsort(layer.estimates.astype(np.uint16), kind="stable")
        rows = rows[layer.estimates[rows] + len(history) < most_moves]
        layer = layer.take(rows[: _first_unseen(layer.boards, rows, seen, width)])
        if not len(layer.boards):
            break
        history.append(layer.origins.astype(np.int32))
        if layer.estimates[0] < best.estimates[0]:
            best, best_depth = layer, len(history)
        if layer.estimates[0] == 0:
            break

    backwards = []
    for origins in reversed(history[:best_depth]):
        best_row, move = divmod(int(origins[best_row]), 4)
        backwards.append(MOVES[move])
    return "".join(reversed(backwards)) + solve_by_hand(trusted_board(puzzle, tuple(best.boards[0].tolist())))


@kernel
def _first_unseen(boards: Array, rows: Array, seen: Array, most: int) -> int:
    """Move up to `most` rows with new boards to the front, and count them. A clash of hashes only loses one."""
    count = 0
    for row in rows:
        code = 0
        for tile in boards[row]:
            code = (code + tile) * 0x2545F4914F6CDD1D
        place = code >> 64 - SEEN_BITS & seen.size - 1
        if seen[place] != code:
            seen[place], rows[count], count = code, row, count + 1
            if count == most:
                break
    return count
