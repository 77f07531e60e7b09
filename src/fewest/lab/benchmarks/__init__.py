"""fewest beside other programs, on the same inputs and in one run. Run it on an idle machine."""

import functools
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from fewest.compiler.patience import always_compiled
from fewest.core.errors import one_of
from fewest.lab import output
from fewest.lab.benchmarks import (
    fifty,
    figures,
    mario_lengths,
    own_heuristics,
    references,
    route_peers,
    steps,
    tile_peers,
    twenty_four,
)
from fewest.lab.reproduction.journal import circumstances
from fewest.runtime.files import Folder

if TYPE_CHECKING:
    from pandas import DataFrame

FORMAT = 1
BENCHMARKS = {
    "tiles": tile_peers.measure,
    "steps": steps.measure,
    "own-heuristics": own_heuristics.measure,
    "twenty-four": twenty_four.measure,
    "fifty": fifty.measure,
    "levers": fifty.sample_levers,
    "references": references.measure,
    "routes": route_peers.measure,
    "mario": mario_lengths.measure,
}
ON_REQUEST = ("fifty",)  # It takes up to two hours.
FIGURES = {
    "tiles": figures.tiles,
    "steps": figures.steps,
    "twenty-four": figures.twenty_four,
    "fifty": figures.fifty,
    "mario": figures.mario,
}


def benchmark(*, out: str | os.PathLike[str] = "results", only: Iterable[str] | None = None) -> "dict[str, DataFrame]":
    """Print each benchmark's table, and write it to `out` with a record of the machine.

    A benchmark that is interrupted leaves its rows so far in `unfinished-NAME.csv`.

    Args:
        out: The folder.
        only: Some of the benchmarks, by name. By default, all but 'fifty'.

    Returns:
        The tables, by name.
    """
    import pandas as pd

    chosen = [only] if isinstance(only, str) else only or [name for name in BENCHMARKS if name not in ON_REQUEST]
    names, tables = [one_of("benchmark", name, BENCHMARKS) for name in chosen], {}
    folder = Folder(Path(out), _is_recorded)
    for name in names:
        folder.require_free(f"unfinished-{name}.csv", f"benchmark-{name}.csv", f"benchmark-{name}.json")
        if name in FIGURES:
            folder.require_free(f"benchmark-{name}.png")
    folder.path.mkdir(parents=True, exist_ok=True)
    for name in names:
        rows = []
        with always_compiled():
            for row in BENCHMARKS[name]():
                rows.append(row)
                # Without `convert_dtypes`, a column of counts with a gap would be written as rounded decimals.
                folder.write(f"unfinished-{name}.csv", output.as_csv(pd.DataFrame(rows).convert_dtypes()))
        table = tables[name] = pd.DataFrame(rows)
        print(f"\n{output.as_text(table)}", flush=True)
        folder.write(f"benchmark-{name}.csv", output.as_csv(table.convert_dtypes()))
        folder.remove(f"unfinished-{name}.csv")
        if name in FIGURES:
            folder.write(f"benchmark-{name}.png", output.as_png(functools.partial(FIGURES[name], table)))
        record = {"format": FORMAT, "command": f"fewest benchmark {name}"} | circumstances()
        folder.write(f"benchmark-{name}.json", json.dumps(record, indent=1) + "\n")
    return tables


def _is_recorded(file: Path) -> bool:
    try:
        return str(json.loads(file.with_suffix(".json").read_bytes())["command"]).startswith("fewest benchmark")
    except (OSError, ValueError, TypeError, KeyError):
        return False
