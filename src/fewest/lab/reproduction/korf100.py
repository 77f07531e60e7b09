"""Korf's count of 1985 for each of his 100 boards."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from fewest import style, tiles
from fewest.core.result import GAVE_UP
from fewest.lab.reproduction import experiment, verdicts
from fewest.lab.reproduction.experiment import Experiment, Row
from fewest.lab.reproduction.journal import Bench
from fewest.tiles.heuristics.catalogue import require_tuned

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

BOARDS = 100


def measure(bench: Bench) -> Iterator[Row]:
    counts = {int(row["board"]): int(row["generated"]) for row in experiment.published("korf100")}
    numbers = sorted(sorted(counts, key=counts.__getitem__)[: bench.size("boards", 20, BOARDS)])
    boards = tiles.named_set("korf100")
    options = {"order": "ULRD", "reductions": "none", "time_limit": bench.size("seconds", None, None)}
    for name, heuristic in bench.heuristics(["manhattan"]).items():
        runs = bench.solve(name, [boards[n - 1] for n in numbers], heuristic=require_tuned(heuristic), **options)
        for number, run in zip(numbers, runs.itertuples(), strict=True):
            ours, theirs = run.generated + 1, counts[number]  # He counts the start as well.
            is_his = heuristic == "manhattan" and run.status not in GAVE_UP
            row = {"heuristic": name, "board": number, "moves": run.length, "our_generated": ours}
            yield (
                row
                | {"published_generated": str(theirs) if is_his else None}
                | experiment.ratio(ours, is_his and theirs)
            )


def verdict(table: "DataFrame") -> verdicts.Verdict:
    cause = "The published counts are from a transcription, and the paper was not at hand to say where the slip is."
    names = (f"board {number}" for number in table["board"])
    return verdicts.of_counts(table["our_generated"], table["published_generated"], names, BOARDS, cause)


def shown(table: "DataFrame") -> "DataFrame":
    own = table.assign(difference=table["our_generated"] - table["published_generated"])
    first = {} if set(table["heuristic"]) == {"manhattan"} else {"heuristic": "Heuristic"}
    counts = {"our_generated": "Nodes generated", "published_generated": "Published", "difference": "Difference"}
    return experiment.headed(own, "generated", **first, board="Board", moves="Moves", **counts, ratio="Ratio")


def draw(table: "DataFrame", ax: "Axes | None") -> "Axes":
    ours, theirs = table["our_generated"], table["published_generated"]
    ax = experiment.over(table["board"], ours, {"published": theirs}, "nodes generated", ax)
    if (differs := theirs.notna() & (ours != theirs)).any():
        ax.plot(table["board"][differs], ours[differs], "x", color=style.VERMILION, markersize=11, label="differs")
        style.legend_below(ax)
    return ax


EXPERIMENT = Experiment(
    "Korf's 100 boards",
    "Korf (1985)",
    "On 100 random 15-puzzles, IDA* with the Manhattan distance generates from 540,860 to 6.3 billion nodes.",
    "A node counts when it is generated, and the start counts once. The blank tries Up, Left, Right and Down, and "
    "never goes straight back. The search ends as it generates the goal.",
    "A sample takes the easiest boards. Two counts for board 88 are in circulation, and this is the one that fits the "
    "mean in Felner and others (2010).",
    measure,
    verdict,
    shown,
    draw,
)
