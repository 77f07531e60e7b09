"""fewest solve"""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fewest.cli import common
from fewest.cli.common import Json, MemoryLimit, NodeLimit, Scheduler, Threads, TimeLimit, report
from fewest.core.errors import one_of
from fewest.runtime.machine import collect_garbage_rarely

if TYPE_CHECKING:
    from fewest.tiles import TileResult


def solve(
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help=common.INPUT_HELP)],
    goal: common.Goal = None,
    heuristic: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="auto, misplaced, manhattan, linear-conflict, walking-distance, pdb-5-5-5, pdb-6-6-3, pdb-7-8, "
            "zpdb-7-8, zpdb-6-6-6-6, a partition such as 'zpdb(1 2 3 4/5 6 7 8)', or 'max(A,B)'.",
        ),
    ] = "auto",
    method: common.Method = "auto",
    reductions: common.Reductions = "all",
    order: common.Order = None,
    weight: Annotated[
        float | None, typer.Option(metavar="W", help="Accept up to W times the fewest moves. inf answers at once.")
    ] = None,
    anytime: Annotated[
        bool,
        typer.Option("--anytime", help="Give the shortest solution found by the time limit or Ctrl-C, with a bound."),
    ] = False,
    threads: Threads = None,
    time_limit: TimeLimit = None,
    node_limit: NodeLimit = None,
    memory_limit: MemoryLimit = None,
    checkpoint: Annotated[Path | None, typer.Option(metavar="FILE", help="Save progress here, and resume it.")] = None,
    references: Annotated[
        bool, typer.Option("--references", help="Use reference boards, and learn slow ones.")
    ] = False,
    server: common.Server = None,
    scheduler: Scheduler = None,
    notation: Annotated[
        str,
        typer.Option(metavar="NAME", help="Moves for people: blank, slidy or numbers. JSON has the blank's."),
    ] = "blank",
    shape: common.Shape = None,
    format: common.Format = "auto",
    blank: common.Blank = None,
    json: Json = False,
) -> None:
    """Solve sliding-tile boards in the fewest moves."""
    from fewest.runtime import cluster
    from fewest.search import solving
    from fewest.search.planning import Request
    from fewest.tiles import References
    from fewest.tiles.inputs import read_inputs
    from fewest.tiles.moves import NOTATIONS

    def for_people(result: "TileResult") -> str:
        return "\n".join([str(result.board), *result.describe(notation)])

    one_of("notation", notation, NOTATIONS)
    collect_garbage_rarely()
    chosen = read_inputs(inputs, goal, shape, format, blank)
    with cluster.connected(scheduler) as client:
        request = Request.checked(
            heuristic=heuristic,
            method=method,
            reductions=reductions,
            order=order,
            weight=weight,
            anytime=anytime,
            threads=threads,
            time_limit=time_limit,
            node_limit=node_limit,
            memory_limit=memory_limit,
            checkpoint=checkpoint,
            references=References(server=server) if references or server else None,
            client=client,
        )
        with closing(solving.results(chosen, request, "Solving", progress=True)) as results:
            report(results, json, for_people)
