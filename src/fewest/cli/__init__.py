"""The `fewest` command. Each command imports its solver only when it runs, so that --help is quick."""

import io
import logging
import os
import sys
from typing import Annotated

import typer

import fewest
from fewest.cli import compare, course, experiments, mario, references, routes, search, slides, solve, tables
from fewest.cli.common import BAD_INPUT, INTERRUPTED

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False, no_args_is_help=True)
app.command()(solve.solve)
app.command(cls=search.SearchCommand)(search.search)
app.command()(routes.maze)
app.command()(routes.tour)
app.command()(compare.compare)
app.command()(course.course)
app.command()(slides.slides)
app.command()(experiments.reproduce)
app.command()(experiments.benchmark)
app.add_typer(mario.app, name="mario")
app.add_typer(tables.app, name="tables")
app.add_typer(references.app, name="references")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"fewest {fewest.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Find the fewest moves, and show how."""


def main() -> None:
    logging.basicConfig(format="fewest: %(message)s")
    if isinstance(sys.stdout, io.TextIOWrapper):  # A label may not fit the encoding of a pipe on Windows.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="fewest")
    except fewest.FewestError as error:
        _refuse(str(error))
    except MemoryError:
        _refuse("Out of memory.")
    except OSError as error:
        _refuse(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
    except (SystemExit, KeyboardInterrupt) as stop:
        if getattr(stop, "code", INTERRUPTED) != INTERRUPTED:
            raise
        print("fewest: interrupted", file=sys.stderr, flush=True)
        sys.stdout.flush()
        os._exit(INTERRUPTED)  # A worker may be inside the compiler, which cannot be stopped.


def _refuse(message: str) -> None:
    print(f"fewest: {message}", file=sys.stderr)
    sys.exit(BAD_INPUT)
