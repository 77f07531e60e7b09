"""fewest tables"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fewest.cli.common import FAULT, Goal, Shape
from fewest.core.words import counted
from fewest.runtime.machine import show_bytes

if TYPE_CHECKING:
    from fewest.tiles.tables import StoredTable

app = typer.Typer(help="Build, list, verify and clear the cached tables.", no_args_is_help=True, rich_markup_mode=None)
Name = Annotated[
    str | None, typer.Argument(metavar="[NAME]", help="A heuristic, or a table as listed.  [default: all]")
]


@app.command()
def build(
    name: Annotated[str, typer.Argument(metavar="[NAME]", help="A heuristic, such as pdb-6-6-3.")] = "auto",
    shape: Shape = None,
    goal: Goal = None,
) -> None:
    """Build a heuristic's tables now, rather than at their first use."""
    from fewest.tiles import tables

    _show(tables.build(name, shape=shape, goal=goal or "last"), "No table was stored.")


@app.command("list")
def list_tables(name: Name = None, shape: Shape = None, goal: Goal = None) -> None:
    """List the stored tables."""
    from fewest.tiles import tables

    _show(tables.stored(name, shape=shape, goal=goal), "No tables.")


@app.command()
def verify(name: Name = None, shape: Shape = None, goal: Goal = None) -> None:
    """Test each table's checksum, and a sample of its entries. The exit status is 1 if any fails."""
    from fewest.tiles import tables

    faults = tables.verify(name, shape=shape, goal=goal)
    print("\n".join(f"{table}: {fault or 'ok'}" for table, fault in faults.items()) or "No tables.")
    if any(faults.values()):
        raise typer.Exit(FAULT)


@app.command()
def clear(name: Name = None, shape: Shape = None, goal: Goal = None) -> None:
    """Delete tables. Without a name, delete all, and the compiled kernels too. All can be rebuilt."""
    from fewest.tiles import tables

    gone = tables.clear(name, shape=shape, goal=goal)
    print(f"Deleted {counted(len(gone), 'table')}, {show_bytes(sum(table.size for table in gone))}.")


@app.command("train-guide")
def train_guide(
    out: Annotated[Path, typer.Argument(metavar="FILE", help="Where to write the weights.")],
    rounds: Annotated[int, typer.Option(metavar="N", help="How long to train.")] = 600,
    seed: Annotated[int, typer.Option(metavar="N")] = 1,
) -> None:
    """Train the guide of --anytime from nothing. The defaults made the one in the package."""
    from fewest.tiles.suboptimal.training import train

    train(out, rounds=rounds, seed=seed)


def _show(tables: "list[StoredTable]", when_none: str) -> None:
    from fewest.runtime import store

    width = max((len(table.name) for table in tables), default=0)
    for table in tables:
        built = "damaged" if table.build_seconds is None else f"built in {table.build_seconds:.2f} s"
        print(f"{table.name:{width}}  {show_bytes(table.size):>9}  {built}")
    print(f"{show_bytes(sum(table.size for table in tables))} in {store.folder()}" if tables else when_none)
