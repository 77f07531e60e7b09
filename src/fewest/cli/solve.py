"""fewest solve"""

import gc
from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

from fewest.cli import boards
from fewest.cli.common import Json, MemoryLimit, Threads, TimeLimit, report
from fewest.core.errors import one_of

if TYPE_CHECKING:
    from fewest.tiles import TileResult


def solve(
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help=boards.INPUT_HELP)],
    goal: boards.Goal = None,
    heuristic: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="auto, misplaced, manhattan, linear-conflict, walking-distance, pdb-5-5-5, pdb-6-6-3, pdb-7-8, "
            "zpdb-7-8, zpdb-6-6-6-6, a partition such as 'zpdb(1 2 3 4/5 6 7 8)', or 'max(A,B)'.",
        ),
    ] = "auto",
    method: boards.Method = "auto",
    reductions: boards.Reductions = "all",
    threads: Threads = None,
    time_limit: TimeLimit = None,
    memory_limit: MemoryLimit = None,
    notation: Annotated[
        str,
        typer.Option(metavar="NAME", help="Moves for people: blank, slidy or numbers. JSON has the blank's."),
    ] = "blank",
    shape: boards.Shape = None,
    format: boards.Format = "auto",
    json: Json = False,
) -> None:
    """Solve sliding-tile boards in the fewest moves."""
    from fewest.tiles.moves import NOTATIONS
    from fewest.tiles.search import driver
    from fewest.tiles.search.options import Options

    one_of("notation", notation, NOTATIONS)
    options = Options.checked(
        heuristic=heuristic,
        method=method,
        reductions=reductions,
        threads=threads,
        time_limit=time_limit,
        memory_limit=memory_limit and memory_limit * 10**6,
    )

    def for_people(result: "TileResult") -> str:
        return "\n".join([str(result.board), *result.describe(notation)])

    gc.freeze()  # The collector need not walk through the compiler's objects again and again.
    with closing(driver.results(boards.read_inputs(inputs, goal, shape, format), options, progress=True)) as results:
        report(results, json, for_people)
