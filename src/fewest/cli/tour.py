"""fewest tour"""

import os
import re
from typing import Annotated

import typer

from fewest.cli.common import Json, Threads, TimeLimit, report


def tour(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A matrix or TSPLIB file, - for standard input, or '0 4/4 0'.")
    ],
    start: Annotated[
        str | None,
        typer.Option(metavar="I|any", help="A point's label, or else its number from 0.  [default: the first]"),
    ] = None,
    end: Annotated[str, typer.Option(metavar="I|any|start", help="'start' makes a round trip.")] = "start",
    method: Annotated[
        str, typer.Option(metavar="NAME", help="auto, permutations, held-karp or integer-program.")
    ] = "auto",
    threads: Threads = None,
    time_limit: TimeLimit = None,
    format: Annotated[str, typer.Option(metavar="NAME", help="auto, matrix, labelled, pairs or tsplib.")] = "auto",
    json: Json = False,
) -> None:
    """Find the shortest route through every point of a distance matrix."""
    from fewest import routes

    is_typed = not os.path.exists(file) and re.match(r"\[|[\d.]+[ ,]", file)
    matrix = routes.parse_matrix(file, format=format) if is_typed else routes.read_matrix(file, format=format)
    result = routes.solve(matrix, start=start or 0, end=end, method=method, threads=threads, time_limit=time_limit)
    report([result], json, lambda found: "\n".join(found.describe()))
