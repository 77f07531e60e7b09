"""The options, output and exit statuses that the commands share."""

import json
import sys
from collections.abc import Callable, Iterable
from typing import Annotated, TypeVar

import typer

from fewest.core.result import Result

FAULT, BAD_INPUT, GAVE_UP, INTERRUPTED = 1, 2, 3, 130
R = TypeVar("R", bound=Result)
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
Order = Annotated[
    str | None,
    typer.Option(metavar="RDLU|wong", help="For depth-first: the order of the blank's moves.  [default: RDLU]"),
]
Reductions = Annotated[
    str,
    typer.Option(metavar="NAMES", help="all, none, or some of symmetry,circular,starting-order,automaton."),
]
Server = Annotated[str | None, typer.Option(metavar="URL", help="Share references with it.  [default: FEWEST_SERVER]")]


def _in_bytes(megabytes: int | None) -> int | None:
    return megabytes and megabytes * 10**6


Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Threads = Annotated[int | None, typer.Option(metavar="N", help="Threads to use.  [default: all cores]")]
MemoryLimit = Annotated[
    int | None,
    typer.Option(
        metavar="MB",
        min=1,
        callback=_in_bytes,
        help="For each search's tables and nodes.",
    ),
]
NodeLimit = Annotated[int | None, typer.Option(metavar="N", help="Expansions for each input.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Of a Dask cluster to search on.")]
TimeLimit = Annotated[float | None, typer.Option(metavar="S", help="Seconds of search for each input.")]


def report(results: Iterable[R], as_json: bool, for_people: Callable[[R], str]) -> None:
    """Print each result as it comes. Exit with status 3 if a limit cut any search short."""
    gave_up, encode = False, json.JSONEncoder(check_circular=False).encode
    for number, result in enumerate(results):
        text = encode(result.to_dict()) if as_json else ("\n" if number > 0 else "") + for_people(result)
        sys.stdout.write(text + "\n")
        sys.stdout.flush()
        gave_up |= result.gave_up
    if gave_up:
        raise typer.Exit(GAVE_UP)
