"""Playing moves, and the three ways in which people write them. Inside fewest, a move is the blank's."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from fewest import text as plain
from fewest.core.errors import InputError, one_of
from fewest.core.words import quoted
from fewest.tiles.puzzle import MOVES, OFF_BOARD, Puzzle

NOTATIONS = {
    "blank": "the blank's moves: U means that the blank goes up",
    "slidy": "the tiles' moves, as in slidy: U means that a tile goes up",
    "numbers": "the tiles to slide, in turn",
}
OPPOSITE = str.maketrans("UDLR", "DURL")
_WORDS = re.compile(r"UP|DOWN|LEFT|RIGHT")


def legal(puzzle: Puzzle, tiles: Sequence[int]) -> str:
    cells = puzzle.neighbours[tiles.index(0)].tolist()
    return "".join(move for move, cell in zip(MOVES, cells, strict=True) if cell != OFF_BOARD)


def play(puzzle: Puzzle, tiles: Sequence[int], path: str) -> tuple[int, ...]:
    board = list(tiles)
    for _ in _slide(puzzle, board, path):
        pass
    return tuple(board)


def read(puzzle: Puzzle, tiles: Sequence[int], moves: str | Iterable[int], notation: str) -> str:
    """Legal moves, as the blank's letters."""
    if not isinstance(moves, Iterable):
        raise InputError(f"Moves are text or a list, not {moves!r}.")
    text = plain.tidy(moves if isinstance(moves, str) else " ".join(map(str, moves)))
    text = re.sub(r"""[\s,;\[\]()'"]+""", " ", text).upper()
    if one_of("notation", notation, NOTATIONS) == "numbers":
        return _from_numbers(puzzle, tiles, text.split())
    letters = _WORDS.sub(lambda word: word[0][0], text)
    if stray := re.sub(r"[UDLR]([1-9]\d?)?| ", "", letters):
        hint = " For tile numbers, use the notation 'numbers'." if stray.isdigit() else ""
        raise InputError(f"{quoted(stray)} is not a move. Moves are U, D, L and R, each with an optional count.{hint}")
    path = "".join(move * int(count or 1) for move, count in re.findall(r"([UDLR])(\d*)", letters))
    path = path.translate(OPPOSITE) if notation == "slidy" else path
    play(puzzle, tiles, path)
    return path


def write(puzzle: Puzzle, tiles: Sequence[int], path: str, notation: str) -> str:
    if one_of("notation", notation, NOTATIONS) == "numbers":
        return " ".join(map(str, _slide(puzzle, list(tiles), path)))
    if notation == "slidy":
        runs = [(move, len(list(run))) for move, run in itertools.groupby(path.translate(OPPOSITE))]
        return "".join(f"{move}{count}" if count > 1 else move for move, count in runs)
    return path


def _slide(puzzle: Puzzle, board: list[int], path: str) -> Iterator[int]:
    """Play the moves on `board`, yielding each tile that slides."""
    blank = board.index(0)
    for number, move in enumerate(path, 1):
        cell = int(puzzle.neighbours[blank, MOVES.index(move)])
        if cell == OFF_BOARD:
            raise InputError(f"Move {number} takes the blank off the board. Is the notation right?")
        yield board[cell]
        board[blank], board[cell], blank = board[cell], 0, cell


def _from_numbers(puzzle: Puzzle, tiles: Sequence[int], words: list[str]) -> str:
    path = ""
    for number, word in enumerate(words, 1):
        cells = puzzle.neighbours[tiles.index(0)].tolist()
        beside = {tiles[cell]: move for move, cell in zip(MOVES, cells, strict=True) if cell != OFF_BOARD}
        if (tile := plain.whole(word)) not in beside:
            raise InputError(f"Move {number}: {quoted(word)} is not a tile beside the blank.")
        path += beside[tile]
        tiles = play(puzzle, tiles, beside[tile])
    return path
