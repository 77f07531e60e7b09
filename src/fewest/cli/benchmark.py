"""fewest benchmark"""

from pathlib import Path
from typing import Annotated

import typer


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
