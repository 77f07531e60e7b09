"""Boards as they are named on a command line: files, sets, or typed out."""

import logging
import os
import re

from fewest import text as plain
from fewest.core.errors import InputError
from fewest.core.words import located, quoted
from fewest.tiles.board import Board, parse_boards, read_boards
from fewest.tiles.formats.rows import with_blank_as_0
from fewest.tiles.sets import SETS, named_set

_PIECE = re.compile(r"(\d{1,2}|[_xX])?([/,](\d{1,2}|[_xX])?)?")
_FILE_NAME = re.compile(r"\.[A-Za-z]\w*$|^[.~]?[/\\]|^[^\s\d,]*[A-Za-z]{3}[^\s,]*$")
_HEX = re.compile(r"(0x)?[0-9a-f]+", re.I)

log = logging.getLogger("fewest")


def read_inputs(
    inputs: list[str], goal: str | None, shape: str | None, format: str, blank: str | None = None
) -> list[Board]:
    """Every board, read and checked before any is solved."""
    if goal is not None and os.path.isfile(goal):
        goal = plain.read(goal)
    if goal is not None and blank is not None:
        goal = with_blank_as_0(goal, blank)
    if len(inputs) > 2 and all(_PIECE.fullmatch(piece) and not os.path.exists(piece) for piece in inputs):
        inputs = [" ".join(inputs)]  # a board typed without quotes
    boards = []
    for source in inputs:
        if source in SETS and not os.path.isfile(source):
            boards += [Board(board, goal=goal, shape=shape) for board in named_set(source)]
        elif source == "-" or os.path.exists(source):
            boards += read_boards(source, goal=goal, shape=shape, format=format, blank=blank)
        elif _FILE_NAME.search(source) and not _HEX.fullmatch(source):
            raise InputError(f"{source}: there is no such file, and the sets are {', '.join(SETS)}.")
        else:
            with located(quoted(source, 60)):
                boards += parse_boards(source, goal=goal, shape=shape, format=format, blank=blank)
    if goal is None:
        _notice_published_goals(boards)
    return boards


def _notice_published_goals(boards: list[Board]) -> None:
    """A board from Korf's papers may also reach the usual goal, in another number of moves than was published."""
    for name, shape in (("korf100", (4, 4)), ("korf-felner50", (5, 5))):
        suspects = {board.tiles for board in boards if board.shape == shape and board.puzzle.goal[0] != 0}
        published = named_set(name) if suspects else []
        if found := [number for number, board in enumerate(published, 1) if board.tiles in suspects]:
            log.warning("The input has board %d of %s. For its published goal, add --goal first.", found[0], name)
