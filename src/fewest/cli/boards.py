"""Boards on the command line."""

import os
import re
from typing import TYPE_CHECKING, Annotated

import typer

from fewest.core import text as plain
from fewest.core.errors import InputError

if TYPE_CHECKING:
    from fewest.tiles import Board

INPUT_HELP = (
    "A file, - for standard input, a typed board such as '8 2 0/4 6 1/3 7 5', or a set: "
    "korf100, korf-felner50, six-boards, eighty-moves."
)
Goal = Annotated[
    str | None,
    typer.Option(metavar="last|first|snail|BOARD", help="Where the blank ends up.  [default: last]"),
]
Shape = Annotated[str | None, typer.Option(metavar="RxC", help="Rows and columns, where the input leaves it open.")]
Format = Annotated[
    str, typer.Option(metavar="NAME", help="auto, typed, princeton, flat, indexed, packed, ruml or json.")
]
Method = Annotated[str, typer.Option(metavar="NAME", help="auto, batched, depth-first, a-star or bfs.")]
Reductions = Annotated[
    str,
    typer.Option(metavar="NAMES", help="all, none, or some of symmetry,circular,starting-order,automaton."),
]
Server = Annotated[str | None, typer.Option(metavar="URL", help="Share references with it.  [default: FEWEST_SERVER]")]

_PIECE = re.compile(r"(\d{1,2}|[_xX])?([/,](\d{1,2}|[_xX])?)?")
_FILE_NAME = re.compile(r"\.[A-Za-z]\w*$|^[.~]?[/\\]|^[^\s\d,]*[A-Za-z]{3}[^\s,]*$")
_HEX = re.compile(r"(0x)?[0-9a-f]+", re.I)


def read_inputs(inputs: list[str], goal: str | None, shape: str | None, format: str) -> "list[Board]":
    """Every board, read and checked before any is solved."""
    from fewest import tiles

    if goal is not None and os.path.isfile(goal):
        goal = plain.read(goal)
    if len(inputs) > 2 and all(_PIECE.fullmatch(piece) and not os.path.exists(piece) for piece in inputs):
        inputs = [" ".join(inputs)]  # a board typed without quotes
    boards = []
    for source in inputs:
        if source in tiles.SETS and not os.path.isfile(source):
            boards += [tiles.Board(board, goal=goal, shape=shape) for board in tiles.named_set(source)]
        elif source == "-" or os.path.exists(source):
            boards += tiles.read_boards(source, goal=goal, shape=shape, format=format)
        elif _FILE_NAME.search(source) and not _HEX.fullmatch(source):
            raise InputError(f"{source}: there is no such file, and the sets are {', '.join(tiles.SETS)}.")
        else:
            with plain.located(plain.quoted(source, 60)):
                boards += tiles.parse_boards(source, goal=goal, shape=shape, format=format)
    return boards
