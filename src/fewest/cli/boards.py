"""Boards on the command line."""

from typing import Annotated

import typer

INPUT_HELP = (
    "A file, - for standard input, a typed board such as '8 2 0/4 6 1/3 7 5', or a set: "
    "korf100, korf-felner50, six-boards, eighty-moves."
)
Goal = Annotated[
    str | None,
    typer.Option(metavar="last|first|snail|BOARD", help="Where the blank ends up.  [default: last]"),
]
Shape = Annotated[str | None, typer.Option(metavar="RxC", help="Rows and columns, where the input leaves it open.")]
Blank = Annotated[str | None, typer.Option(metavar="SYMBOL", help="How the input writes the blank, if not as usual.")]
Format = Annotated[
    str, typer.Option(metavar="NAME", help="auto, typed, princeton, flat, indexed, packed, ruml or json.")
]
Method = Annotated[
    str, typer.Option(metavar="NAME", help="auto, batched, both-ends, depth-first, or a method of `fewest search`.")
]
Reductions = Annotated[
    str,
    typer.Option(metavar="NAMES", help="all, none, or some of symmetry,circular,starting-order,automaton."),
]
Server = Annotated[str | None, typer.Option(metavar="URL", help="Share references with it.  [default: FEWEST_SERVER]")]
