"""`fewest maze` and `fewest tour`."""

import os
import re
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from fewest.cli.common import Json, MemoryLimit, Threads, TimeLimit, report

if TYPE_CHECKING:
    from fewest.mazes import MazeResult

MOST_ROWS, MOST_COLUMNS = 200, 120


def maze(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A maze, or - for standard input.")],
    start: Annotated[str | None, typer.Option(metavar="R,C", help="In place of the maze's own. Count from 0.")] = None,
    end: Annotated[str | None, typer.Option(metavar="R,C|any|start", help="In place of the maze's own.")] = None,
    method: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="auto, permutations, held-karp, integer-program, or a method of `fewest search`."
        ),
    ] = "auto",
    heuristic: Annotated[
        str, typer.Option(metavar="NAME", help="For a-star: none, manhattan, farthest-coin or spanning-tree.")
    ] = "auto",
    threads: Threads = None,
    time_limit: TimeLimit = None,
    memory_limit: MemoryLimit = None,
    format: Annotated[
        str, typer.Option(metavar="NAME", help="auto, digits, drawn, pacman, advent or movingai.")
    ] = "auto",
    symbols: Annotated[
        str | None, typer.Option(metavar="ROLE=MARKS...", help="Your own, as in 'wall=X open=. coin=* start=s end=e'.")
    ] = None,
    json: Json = False,
) -> None:
    """Collect every coin of a maze, then reach its end, in the fewest steps."""
    from fewest import mazes

    result = mazes.solve(
        mazes.read_maze(file, start=start, end=end, format=format, symbols=symbols),
        method=method,
        heuristic=heuristic,
        threads=threads,
        time_limit=time_limit,
        memory_limit=memory_limit,
    )
    report([result], json, _for_people)


def _for_people(result: "MazeResult") -> str:
    rows, columns = result.maze.shape
    picture = f"The {rows}x{columns} maze is too large to draw here. --json gives the path."
    if rows <= MOST_ROWS and columns <= MOST_COLUMNS:
        picture = result.drawing(plain="utf" not in (sys.stdout.encoding or "").lower())
    return "\n".join([picture, *result.describe()])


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
    format: Annotated[str, typer.Option(metavar="NAME", help="Such as matrix, labelled or pairs.")] = "auto",
    json: Json = False,
) -> None:
    """Find the shortest route through every point of a distance matrix."""
    from fewest import routes

    is_typed = not os.path.exists(file) and re.match(r"\[|[\d.]+[ ,]", file)
    matrix = routes.parse_matrix(file, format=format) if is_typed else routes.read_matrix(file, format=format)
    result = routes.solve(matrix, start=start or 0, end=end, method=method, threads=threads, time_limit=time_limit)
    report([result], json, lambda found: "\n".join(found.describe()))
