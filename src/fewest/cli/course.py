"""fewest course"""

from pathlib import Path
from typing import Annotated

import typer

from fewest.core.text import counted


def course(folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("fewest-course")) -> None:
    """Copy the course's notebooks, with the results that they read. No file is overwritten."""
    from fewest import lab

    written, kept = lab.copy_course(folder)
    print(
        f"Wrote {counted(len(written), 'file')}" + f", and left {len(kept)} that were already there" * bool(kept) + "."
    )
    print(f"To begin, run `jupyter lab` in {folder} and open notebooks/01-start.ipynb.")
