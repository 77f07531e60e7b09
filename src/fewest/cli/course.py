"""fewest course"""

from pathlib import Path
from typing import Annotated

import typer

from fewest.core.words import counted


def course(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("fewest-course"),
    lecturer: Annotated[
        bool, typer.Option("--lecturer", help="With solutions, slides, and the assignments' sources.")
    ] = False,
    seed: Annotated[
        int | None, typer.Option(help="With --lecturer: draw the assignments' instances and hidden tests from it.")
    ] = None,
) -> None:
    """Copy the course: a student's copy, without solutions, or a lecturer's. No file is overwritten."""
    from fewest import lab

    if lecturer:
        print("Making a lecturer's copy, which can take a minute.", flush=True)
    written, kept = lab.copy_course(folder, lecturer=lecturer, seed=seed)
    print(
        f"Wrote {counted(len(written), 'file')}"
        + (f", and kept {counted(len(kept), 'file')} that you already had" if kept else "")
        + "."
    )
    first = "syllabus.md" if lecturer else "01-start.ipynb"
    print(f"To begin, run `jupyter lab` in {folder} and open notebooks/{first}.")
