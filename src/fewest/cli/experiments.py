"""`fewest reproduce` and `fewest benchmark`."""

from pathlib import Path
from typing import Annotated

import typer

from fewest import text as plain
from fewest.cli.common import Threads
from fewest.core.errors import InputError
from fewest.core.words import split_outside_brackets
from fewest.runtime.machine import collect_garbage_rarely


def reproduce(
    full: Annotated[bool, typer.Option("--full", help="Use the sources' sizes. Run it again to resume.")] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="[default: reproduction/sample or reproduction/full]")
    ] = None,
    only: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Run this experiment alone.")] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Discard the runs that the folder holds.")] = False,
    redraw: Annotated[bool, typer.Option("--redraw", help="Only report on what the folder holds.")] = False,
    tables: Annotated[bool, typer.Option("--tables", help="Print each whole table, too.")] = False,
    threads: Threads = None,
    seed: Annotated[int, typer.Option(metavar="N", help="For the boards and the mazes.")] = 1,
    size: Annotated[
        list[str] | None,
        typer.Option(metavar="[NAME=]N", help="Boards in each set; or seconds, megabytes, references or coins."),
    ] = None,
    heuristic: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="In place of each experiment's own. It may be repeated.")
    ] = None,
) -> None:
    """Regenerate the published tables, with ours beside them, as an HTML report, CSV files and figures."""
    from fewest.lab.reproduction import reproduce as run

    collect_garbage_rarely()
    sizes = {}
    for name, _, number in (text.rpartition("=") for text in size or ()):
        if (value := plain.number(number)) is None:
            raise InputError(f"A size is a number, or a name and a number such as seconds=2, not {number!r}.")
        sizes[name.strip() or "boards"] = int(value) if float(value).is_integer() else value
    names = [name for option in heuristic or () for name in split_outside_brackets(option)]
    run(
        full=full,
        out=out,
        only=only,
        fresh=fresh,
        redraw=redraw,
        print_tables=tables,
        threads=threads,
        seed=seed,
        sizes=sizes,
        heuristics=names,
    )


def benchmark(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME]...",
            help="tiles, steps, own-heuristics, twenty-four, fifty, levers, references, routes or mario.  "
            "[default: all but fifty, which takes up to two hours]",
        ),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write the tables.")] = Path("results"),
) -> None:
    """Time fewest beside other programs. Run it on an idle machine."""
    from fewest import lab

    lab.benchmark(out=out, only=names)
