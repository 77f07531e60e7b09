"""Finding a board among the references, their mirror images and the boards along their solutions; or near them."""

import functools
import operator
from collections.abc import Sequence

import numpy as np

from fewest.compiler.intrinsics import i64, scratch
from fewest.compiler.jit import Array, frozen, helper, kernel
from fewest.tiles.board import Board
from fewest.tiles.moves import OPPOSITE, play
from fewest.tiles.puzzle import MOVES, OFF_BOARD, Puzzle, find_blank
from fewest.tiles.references.reference import Reference

RADIUS = 16  # how far from a board to look
MOST_TRIES = 200  # of references to join it to
FRAMES = RADIUS + 2
# A key is a board's hash above its place: entry x (the longest solution + 1) + moves made.
SPARSENESS = 8
PLACE_BITS, PRIME = 31, 4294967291


class Index:
    """Some references of one puzzle. Their mirror images are entries too."""

    def __init__(self, puzzle: Puzzle, references: Sequence[Reference]) -> None:
        self.puzzle, self.references = puzzle, references
        self._tiles = np.frombuffer(b"".join([bytes(board.tiles) for board, _ in references]), np.uint8)
        self._tiles = self._tiles.reshape(-1, puzzle.size)
        self._moves: list[str] = [moves for _, moves in references]
        if puzzle.mirror:
            self._add_mirror_images(np.array(puzzle.mirror))
        self._lengths = np.array(list(map(len, self._moves)), np.int64)
        self._stride = int(self._lengths.max(initial=0)) + 1
        self._keys = self._hash_every_step()
        may_hold = np.zeros(SPARSENESS * self._keys.size, bool)  # One read then rules out nearly every other board.
        may_hold[(self._keys >> PLACE_BITS) % may_hold.size] = True
        self._may_hold = may_hold.tobytes()
        cells = np.argsort(self._tiles, axis=1, kind="stable").astype(np.uint8)  # [entry, tile]
        self._cells, self._places = frozen(cells), frozen(_rows_and_columns(cells, puzzle).T.copy())

    def solution(self, tiles: tuple[int, ...]) -> str | None:
        """What is left of a shortest solution is a shortest solution."""
        code = int.from_bytes(bytes(tiles), "little") % PRIME
        if not self._may_hold[code % len(self._may_hold)]:
            return None
        position = int(self._keys.searchsorted(code << PLACE_BITS))
        while (key := self._keys.item(position)) >> PLACE_BITS == code:
            entry, made = divmod(int(key) & (1 << PLACE_BITS) - 1, self._stride)
            if play(self.puzzle, self._tiles[entry].tolist(), self._moves[entry][:made]) == tiles:
                return self._moves[entry][made:]
            position += 1
        return None

    def manhattan_to_each(self, tiles: tuple[int, ...]) -> Array:
        apart, cells = np.zeros(len(self._tiles), np.int16), np.argsort(np.array(tiles, np.uint8)).astype(np.uint8)
        _manhattan_to_each(_rows_and_columns(cells, self.puzzle), self._places, apart)
        return apart

    def bounds(self, tiles: tuple[int, ...]) -> tuple[int, str | None]:
        """The greatest L - d, and the shortest solution that goes by way of a reference."""
        board, apart = np.array(tiles, np.uint8), self.manhattan_to_each(tiles)
        near, lower, best = np.flatnonzero(apart <= RADIUS), 0, None
        if not near.size:
            return lower, best
        for entry in near[np.argsort(apart[near] - self._lengths[near], kind="stable")][:MOST_TRIES].tolist():
            length = len(self._moves[entry])
            if length - apart[entry] <= lower:
                break
            if (path := self._path(board, entry, length - lower - 1)) is not None:
                lower = length - len(path)
        for entry in near[np.argsort(apart[near] + self._lengths[near], kind="stable")][:MOST_TRIES].tolist():
            onward = self._moves[entry]
            most = RADIUS if best is None else len(best) - len(onward) - 1
            if apart[entry] > most:
                break
            if (path := self._path(board, entry, most)) is not None:
                best = _joined(path, onward)
        return lower, best

    def _path(self, board: Array, entry: int, most: int) -> str | None:
        moves = np.zeros(FRAMES, np.int64)
        puzzle = self.puzzle
        count = _shortest_path(
            board.copy(), self._cells[entry], puzzle.neighbours, puzzle.columns, min(most, RADIUS), moves
        )
        return None if count < 0 else "".join(MOVES[move] for move in moves[:count])

    def _add_mirror_images(self, mirror: Array) -> None:
        puzzle, images = self.puzzle, ""
        for move in range(len(MOVES)):
            cell = int(np.argmax(puzzle.neighbours[:, move] != OFF_BOARD))
            images += MOVES[puzzle.neighbours[mirror[cell]].tolist().index(mirror[puzzle.neighbours[cell, move]])]
        renamed = puzzle.goal_array[mirror[list(puzzle.home)]]
        self._tiles = np.concatenate([self._tiles, renamed[self._tiles[:, mirror]]])
        self._moves += map(operator.methodcaller("translate", str.maketrans(MOVES, images)), self._moves.copy())

    def _hash_every_step(self) -> Array:
        """The sorted keys, and one that is greater than all. The hash is linear, so a move updates it."""
        weights = np.array([pow(256, cell, PRIME) for cell in range(self.puzzle.size)])
        letters = "".join(self._moves).encode().translate(bytes.maketrans(MOVES.encode(), bytes(range(4))))
        keys = np.full(len(letters) + len(self._moves) + 1, np.iinfo(np.int64).max)
        moves = np.frombuffer(letters, np.uint8)
        _walk_solutions(self._tiles.copy(), moves, self._lengths, self.puzzle.neighbours, weights, self._stride, keys)
        keys.sort()
        return keys


def is_compiled() -> bool:
    return bool(compile_kernels.cache_info().currsize)


@functools.cache
def compile_kernels() -> None:
    board = Board.solved(2)
    Index(board.puzzle, [Reference(board, "")]).bounds(board.tiles)


def _rows_and_columns(cells: Array, puzzle: Puzzle) -> Array:
    """Of every tile but the blank."""
    return np.concatenate(np.divmod(cells[..., 1:], puzzle.columns), axis=-1).astype(np.int8, order="C")


def _joined(first: str, second: str) -> str:
    while first and second and first[-1] == second[0].translate(OPPOSITE):
        first, second = first[:-1], second[1:]
    return first + second


@kernel
def _walk_solutions(
    boards: Array, moves: Array, lengths: Array, neighbour: Array, weights: Array, stride: int, keys: Array
) -> None:
    move = 0
    for entry in range(len(boards)):
        tiles, code = boards[entry], 0
        for cell in range(tiles.size):
            code += tiles[cell] * weights[cell]
        blank = find_blank(tiles)
        for made in range(lengths[entry] + 1):
            keys[move + entry] = code % PRIME << PLACE_BITS | entry * stride + made
            if made < lengths[entry]:
                cell = i64(neighbour[blank, moves[move]])
                code += tiles[cell] * (weights[blank] - weights[cell])
                tiles[blank], blank, move = tiles[cell], cell, move + 1


@kernel
def _manhattan_to_each(places: Array, others: Array, distances: Array) -> None:
    for place in range(places.size):
        own, column = places[place], others[place]
        for entry in range(distances.size):  # on vectors
            distances[entry] += max(own, column[entry]) - min(own, column[entry])


@helper
def _apart(cell: int, other: int, columns: int) -> int:
    return abs(cell // columns - other // columns) + abs(cell % columns - other % columns)


@kernel
def _shortest_path(tiles: Array, home: Array, neighbour: Array, columns: int, most: int, moves: Array) -> int:
    """IDA* with Manhattan distance, to the board with each tile on its `home`. Gives -1 past `most` moves."""
    blanks, estimates = scratch(FRAMES, np.int64), scratch(FRAMES, np.int64)
    blanks[0], estimates[0] = find_blank(tiles), 0
    for cell in range(tiles.size):
        estimates[0] += _apart(cell, i64(home[tiles[cell]]), columns) * (tiles[cell] != 0)
    for bound in range(estimates[0], most + 1, 2):
        depth, moves[0] = 0, -1
        while depth >= 0:
            if estimates[depth] == 0:
                return depth
            blank, moves[depth] = blanks[depth], moves[depth] + 1
            if moves[depth] == 4:
                depth -= 1
                if depth >= 0:
                    tiles[blank], tiles[blanks[depth]] = tiles[blanks[depth]], 0
                continue
            cell = i64(neighbour[blank, moves[depth]])
            if cell == OFF_BOARD or (depth and cell == blanks[depth - 1]):
                continue
            goal = i64(home[tiles[cell]])
            estimate = estimates[depth] - _apart(cell, goal, columns) + _apart(blank, goal, columns)
            if depth + 1 + estimate <= bound:
                depth += 1
                tiles[blank], tiles[cell] = tiles[cell], 0
                blanks[depth], estimates[depth], moves[depth] = cell, estimate, -1
    return -1
