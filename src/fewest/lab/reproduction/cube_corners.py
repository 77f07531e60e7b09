"""The pattern database of the cube's eight corners, by depth."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from fewest import domains, heuristics
from fewest.lab.reproduction import experiment, verdicts
from fewest.lab.reproduction.experiment import Experiment, Row
from fewest.lab.reproduction.journal import Bench

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

DEPTHS = 12


def measure(bench: Bench) -> Iterator[Row]:
    [table] = heuristics.tables("pdb(UFR UFL UBR UBL DFR DFL DBR DBL)", on=domains.cube("", size=3))
    counts = np.sum([np.bincount(part, minlength=256) for part in np.array_split(table.entries, 100)], axis=0)
    for row in experiment.published("cube-corners"):
        ours, theirs = int(counts[int(row["depth"])]), int(row["entries"])
        yield {"moves": int(row["depth"]), "our_entries": ours, "published_entries": theirs} | experiment.ratio(
            ours, theirs
        )


def verdict(table: "DataFrame") -> verdicts.Verdict:
    names = (f"depth {moves}" for moves in table["moves"])
    return verdicts.of_counts(table["our_entries"], table["published_entries"], names, DEPTHS, "The cause is unknown.")


def shown(table: "DataFrame") -> "DataFrame":
    return experiment.headed(
        table, "entries", moves="Moves", our_entries="Entries", published_entries="Published", ratio="Ratio"
    )


def draw(table: "DataFrame", ax: "Axes | None") -> "Axes":
    return experiment.over(
        table["moves"], table["our_entries"], {"published": table["published_entries"]}, "entries", ax
    )


EXPERIMENT = Experiment(
    "The cube's corner table",
    "OEIS A080629, after Korf (1997)",
    "The corners of Rubik's cube can stand in 88,179,840 ways, which need from 0 to 11 moves.",
    "Each arrangement of the eight corners counts once, at its fewest moves. A half turn is one move.",
    "fewest derives the corners, and the size of their table, from the cube's moves alone.",
    measure,
    verdict,
    shown,
    draw,
)
