"""fewest references"""

import json as json_module
import os
import secrets
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fewest.cli import common
from fewest.cli.common import FAULT, GAVE_UP, Json, Threads, TimeLimit
from fewest.core.errors import InputError, seconds_allowed
from fewest.core.words import counted

if TYPE_CHECKING:
    from fewest.tiles import Board, References
    from fewest.tiles.references.admin import Fault

app = typer.Typer(
    help="Look after the reference boards. All of it is safe while a server runs.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
Inputs = Annotated[list[str], typer.Argument(metavar="INPUT...", help=common.INPUT_HELP)]
File = Annotated[Path, typer.Argument(metavar="FILE")]
CHECK_SECONDS = 60


def _local() -> "References":
    from fewest import tiles

    return tiles.References(server="")


@app.command()
def add(
    inputs: Inputs,
    goal: common.Goal = None,
    shape: common.Shape = None,
    format: common.Format = "auto",
    threads: Threads = None,
    time_limit: TimeLimit = None,
) -> None:
    """Solve boards, and store them."""
    chosen, references = _read(inputs, goal, shape, format), _local()
    results = references.add(chosen, threads=threads, time_limit=time_limit)
    for result in results:
        if result.status != "optimal":
            print(f"Not stored: {result.board.typed()}. {result.headline('')}")
    stored = sum(result.status == "optimal" for result in results)
    print(f"Stored {counted(stored, 'board')}. The collection has {len(references):,}.")
    if any(result.gave_up for result in results):
        raise typer.Exit(GAVE_UP)


@app.command("list")
def list_references(json: Json = False) -> None:
    """List the boards."""
    references = _local()
    for reference in references:
        fields, length = reference.to_dict(), len(reference.moves)
        text = f"{counted(length, 'move'):>9}  {fields['board']}  (goal {fields['goal']})"
        print(json_module.dumps(fields | {"length": length}) if json else text)
    typer.echo(f"{counted(len(references), 'board')} in {references.path}; cutoff {references.cutoff:g} s", err=json)


@app.command()
def remove(
    inputs: Inputs, goal: common.Goal = None, shape: common.Shape = None, format: common.Format = "auto"
) -> None:
    """Remove boards. Clients of a server drop their copies when they next sync."""
    chosen = _read(inputs, goal, shape, format)
    print(f"Removed {_local().remove(chosen)} of {counted(len(chosen), 'board')}.")


@app.command()
def export(file: File) -> None:
    """Write the collection as JSON lines."""
    print(f"Wrote {counted(_local().export(file), 'board')} to {file}.")


@app.command("import")
def import_references(file: File, threads: Threads = None, time_limit: TimeLimit = CHECK_SECONDS) -> None:
    """Add an export or a backup, solving each new board again. The exit status is 1 if any is refused."""
    added, faults = _local().import_from(file, threads=threads, time_limit=time_limit)
    _report(faults, f"Added {counted(added, 'board')}, and refused {len(faults)}.")


@app.command()
def verify(
    remove: Annotated[bool, typer.Option("--remove", help="Drop the entries that are wrong.")] = False,
    threads: Threads = None,
    time_limit: TimeLimit = CHECK_SECONDS,
) -> None:
    """Solve every board again. The exit status is 1 if any fails."""
    count, faults = len(_local()), _local().verify(remove=remove, threads=threads, time_limit=time_limit)
    _report(faults, f"Verified {counted(count, 'board')}: {counted(len(faults), 'fault')}.")


@app.command()
def cutoff(seconds: Annotated[float | None, typer.Argument(metavar="[SECONDS]")] = None) -> None:
    """Show or set how long a search must take for its board to be stored."""
    references = _local()
    if seconds is not None:
        references.cutoff = seconds
    print(f"The cutoff is {references.cutoff:g} s.")


@app.command()
def reset(yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False) -> None:
    """Go back to the 17 starting boards and the default cutoff, keeping a backup."""
    references = _local()
    if not yes:
        typer.confirm(f"Replace the {counted(len(references), 'board')} in {references.path}?", abort=True)
    print(f"Reset. The backup is {references.reset()}")


@app.command()
def sync(server: common.Server = None) -> None:
    """Exchange references with a server now. Sending needs its token in FEWEST_TOKEN."""
    from fewest import tiles

    references = tiles.References(server=server)
    references.sync()
    print(f"In sync. The collection has {counted(len(references), 'board')}.")


@app.command()
def serve(
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="0.0.0.0 opens it to the network.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any that is free.")] = 8015,
    time_limit: Annotated[float, typer.Option(metavar="S", help="For checking each submission.")] = CHECK_SECONDS,
) -> None:
    """Share the collection. Writing needs the token in FEWEST_TOKEN, or else one that is made and printed."""
    from fewest.tiles.references import server

    given = os.environ.get("FEWEST_TOKEN", "").strip()
    if given and not given.isascii():
        raise InputError("FEWEST_TOKEN must be ASCII, as it travels in a header.")
    token, references = given or secrets.token_urlsafe(), _local()

    def ready(address: str) -> None:
        print(f"Serving {counted(len(references), 'board')} at {address}", flush=True)
        if not given:
            print(f"To send boards, clients need FEWEST_TOKEN={token}", flush=True)

    server.serve(references.collection, host, port, token, seconds_allowed(time_limit), ready)


def _report(faults: "list[Fault]", summary: str) -> None:
    print("\n".join([*(f"{fault.entry}: {fault.reason}" for fault in faults), summary]))
    if faults:
        raise typer.Exit(FAULT)


def _read(inputs: list[str], goal: str | None, shape: str | None, format: str) -> "list[Board]":
    from fewest.tiles.inputs import read_inputs

    return read_inputs(inputs, goal, shape, format)
