"""fewest search"""

import inspect
import re
from contextlib import closing
from typing import Annotated, Any

import typer

from fewest.cli.common import Json, MemoryLimit, NodeLimit, Threads, TimeLimit, report
from fewest.core.errors import InputError, one_of
from fewest.runtime.machine import collect_garbage_rarely


class SearchCommand(typer.core.TyperCommand):
    def parse_args(self, context: Any, arguments: list[str]) -> list[str]:
        """A burnt stack may begin with a minus, and is no flag."""
        return super().parse_args(context, [f" {word}" if re.match(r"-\d", word) else word for word in arguments])

    def format_epilog(self, context: Any, formatter: Any) -> None:
        """The registries are imported only here, so that the other commands' help is quick."""
        from fewest.domains.catalogue import READERS
        from fewest.mazes.domain import MazeInstance
        from fewest.search import methods
        from fewest.tiles.domain import BoardInstance

        kinds = {"boards": BoardInstance.tuned_methods, "mazes": MazeInstance.tuned_methods}
        tuned = [(method.name, f"For {kind}: {method.summary}") for kind in kinds for method in kinds[kind]]
        inputs = [(name, " ".join([reader.__doc__ or "", *_flags(reader)])) for name, reader in READERS.items()]
        for title, rows in (
            ("Domains, with their input and flags", inputs),
            ("Methods", [*methods().items(), *tuned]),
        ):
            with formatter.section(title):
                formatter.write_dl(rows)


def search(
    domain: Annotated[str, typer.Argument(metavar="DOMAIN", help="One of those below.")],
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help="A file, - for standard input, or typed.")],
    method: Annotated[str, typer.Option(metavar="NAME", help="One of those below, or the best that fits.")] = "auto",
    heuristic: Annotated[str, typer.Option(metavar="NAME", help="One of the domain's, or its best.")] = "auto",
    weight: Annotated[float | None, typer.Option(metavar="W", help="Accept up to W times the optimum.")] = None,
    reopen: Annotated[bool | None, typer.Option(help="Whether a cheaper path opens a closed state.")] = None,
    batch: Annotated[int | None, typer.Option(metavar="N", help="For a-star and focal: N nodes at a time.")] = None,
    ties: Annotated[
        str | None, typer.Option(metavar="RULE", help="low-h, high-h, low-g, high-g, newest, oldest or random[-SEED].")
    ] = None,
    anytime: Annotated[bool, typer.Option("--anytime", help="Return the best so far at a limit or on Ctrl-C.")] = False,
    bpmx: Annotated[bool, typer.Option("--bpmx", help="Let neighbours raise each other's estimates.")] = False,
    pruning: Annotated[bool | None, typer.Option(help="Whether to use the derived move pruner.")] = None,
    width: Annotated[int | None, typer.Option(metavar="N", help="The nodes that a beam keeps in each layer.")] = None,
    guide: Annotated[str | None, typer.Option(metavar="NAME", help="A second heuristic, for focal.")] = None,
    node_limit: NodeLimit = None,
    time_limit: TimeLimit = None,
    memory_limit: MemoryLimit = None,
    threads: Threads = None,
    start: Annotated[str | None, typer.Option(metavar="WHERE", help="A vertex, or a cell as R,C.")] = None,
    goal: Annotated[str | None, typer.Option(metavar="WHERE", help="Likewise; or as in `fewest solve`.")] = None,
    shape: Annotated[str | None, typer.Option(metavar="RxC", help="A board's rows and columns.")] = None,
    k: Annotated[int | None, typer.Option(metavar="N", help="The tokens on TopSpin's turntable.  [default: 4]")] = None,
    pegs: Annotated[int | None, typer.Option(metavar="3|4", help="Of Hanoi.  [default: 3]")] = None,
    metric: Annotated[str | None, typer.Option(metavar="half|quarter", help="Of the cube.  [default: half]")] = None,
    size: Annotated[int | None, typer.Option(metavar="2|3", help="Of the cube.  [default: 2]")] = None,
    directed: Annotated[bool | None, typer.Option(help="Whether a graph's edges go one way.")] = None,
    cost: Annotated[str | None, typer.Option(metavar="COLUMN|none", help="What a graph's edges cost.")] = None,
    format: Annotated[
        str | None, typer.Option(metavar="NAME", help="edges, counted, lists, matrix or labelled.")
    ] = None,
    estimates: Annotated[str | None, typer.Option(metavar="FILE", help="A graph's heuristic, by vertex.")] = None,
    positions: Annotated[str | None, typer.Option(metavar="FILE", help="Each vertex of a graph, with x and y.")] = None,
    symbols: Annotated[str | None, typer.Option(metavar="ROLE=MARKS...", help="A grid's, as in `fewest maze`.")] = None,
    cut_corners: Annotated[bool, typer.Option("--cut-corners", help="Diagonals may pass beside a wall.")] = False,
    diagonal: Annotated[bool | None, typer.Option(help="Whether a grid has diagonal moves.")] = None,
    json: Json = False,
) -> None:
    """Solve any puzzle with any method."""
    from fewest.domains.catalogue import READERS
    from fewest.search.planning import Request
    from fewest.search.solving import results

    collect_garbage_rarely()
    reader = READERS[one_of("domain", domain, READERS)]
    flags: dict[str, Any] = {"start": start, "goal": goal, "shape": shape, "k": k, "pegs": pegs, "metric": metric}
    flags |= {"directed": directed, "cost": cost, "format": format, "estimates": estimates, "positions": positions}
    flags |= {"diagonal": diagonal, "symbols": symbols, "cut_corners": cut_corners or None, "size": size}
    given = {name: value for name, value in flags.items() if value is not None}
    for name in given:
        if _flag(name) not in _flags(reader):
            raise InputError(f"{domain} takes no {_flag(name)}.")
    if len(inputs) > 1 and all(re.fullmatch(r"( -)?\d{1,3},?", piece) for piece in inputs) and domain != "hanoi":
        inputs = [" ".join(inputs)]  # typed without quotes
    puzzles = [puzzle for source in inputs for puzzle in reader(source, **given)]
    options: dict[str, Any] = {
        "weight": weight,
        "reopen": reopen,
        "bpmx": bpmx or None,
        "batch": batch,
        "ties": ties,
        "anytime": anytime,
        "pruning": pruning,
        "width": width,
        "guide": guide,
    }
    limits: dict[str, Any] = {
        "node_limit": node_limit,
        "time_limit": time_limit,
        "memory_limit": memory_limit,
        "threads": threads,
    }
    request = Request.checked(method=method, heuristic=heuristic, **options, **limits)
    with closing(results(puzzles, request, "Solving", progress=True)) as found:
        report(found, json, lambda result: "\n".join(result.describe()))


def _flags(reader: Any) -> list[str]:
    return list(map(_flag, inspect.signature(reader).parameters))[1:]


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
