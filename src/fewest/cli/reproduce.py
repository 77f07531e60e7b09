"""fewest reproduce"""

from pathlib import Path
from typing import Annotated

import typer

from fewest.cli.common import Threads


def reproduce(
    full: Annotated[bool, typer.Option("--full", help="Use the sources' sizes. Run it again to resume.")] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="[default: reproduction/sample or reproduction/full]")
    ] = None,
    only: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Run this experiment alone.")] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Discard the runs that the folder holds.")] = False,
    redraw: Annotated[bool, typer.Option("--redraw", help="Only print and draw what the folder holds.")] = False,
    threads: Threads = None,
) -> None:
    """Regenerate the published tables, with ours beside them, as CSV files and figures."""
    from fewest.lab.reproduction import reproduce as run

    run(full=full, out=out, only=only, fresh=fresh, redraw=redraw, threads=threads)
