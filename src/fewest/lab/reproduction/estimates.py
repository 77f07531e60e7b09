"""Estimates and generated nodes on random boards, beside those of Felner, Korf and Hanan (2004)."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from fewest import tiles
from fewest.core.words import counted
from fewest.lab.reproduction import experiment, verdicts
from fewest.lab.reproduction.experiment import Experiment, Row, mean_of
from fewest.lab.reproduction.journal import Bench

if TYPE_CHECKING:
    from pandas import DataFrame, Series

# Their 6-6-3 groups are not Wong's, which is what the name 'pdb-6-6-3' means here.
FELNERS = "pdb(1 5 6 9 10 13/7 8 11 12 14 15/2 3 4)"
# Each heuristic's published mean estimate and mean nodes; then our boards, in a sample and in full.
HEURISTICS = {
    "manhattan": (36.9, 401_000_000, 0, 100),
    "pdb-5-5-5": (None, None, 0, 1000),
    "pdb-6-6-3": (None, None, 0, 1000),
    FELNERS: (42.9, 618_000, 0, 1000),
    "pdb-7-8": (45.6, 36_710, 1000, 1000),
}


def measure(bench: Bench) -> Iterator[Row]:
    boards = tiles.random_boards(max(bench.size("boards", 0, 0), 1000), seed=bench.seed)
    for name, heuristic in bench.heuristics(HEURISTICS).items():
        estimate, generated, *counts = HEURISTICS.get(
            heuristic if isinstance(heuristic, str) else "", (None, None, 10, 100)
        )
        count = bench.size("boards", *counts) or (10 if bench.settings.heuristics else 0)
        if not count:
            continue
        options = {"heuristic": heuristic, "reductions": "none", "time_limit": bench.size("seconds", None, None)}
        runs = bench.solve(name, boards[:count], **options)
        ours = mean_of(runs, "generated")
        if runs["length"].isna().any():  # The published mean has the hard boards too.
            generated = None
        yield {
            "heuristic": name,
            "our_mean_estimate": runs["estimate"].mean()
            if count >= 1000
            else tiles.estimates(boards, heuristic).mean(),
            "published_mean_estimate": estimate,
            "boards_solved": int(runs["length"].notna().sum()),
            **ours,
            "published_mean_generated": generated,
            **experiment.ratio(ours["our_mean_generated"], generated),
        }


def _names(table: "DataFrame") -> "Series":
    return table["heuristic"].replace(FELNERS, "the paper's 6-6-3")


def verdict(table: "DataFrame") -> verdicts.Verdict:
    cause = "The boards are other random ones than the paper's, and a few hard ones can move a mean far."
    ends = table["our_low"], table["our_high"]
    found = verdicts.of_intervals(*ends, table["published_mean_generated"], _names(table), cause)
    missing = sum(bool(row[1]) for row in HEURISTICS.values()) - table["published_mean_generated"].count()
    if missing and found.word != verdicts.TOO_SMALL:
        return found.and_also(f"This run says nothing of the source's {counted(missing, 'other mean')}.")
    return found


def shown(table: "DataFrame") -> "DataFrame":
    return experiment.headed(
        table.assign(heuristic=_names(table), interval=experiment.intervals(table)),
        "mean_generated",
        heuristic="Heuristic",
        our_mean_estimate="Mean estimate",
        published_mean_estimate="Published estimate",
        boards_solved="Boards",
        our_mean_generated="Mean nodes generated",
        interval="95% interval",
        published_mean_generated="Published",
        ratio="Ratio",
    )


EXPERIMENT = Experiment(
    "Nodes on random boards",
    "Felner, Korf and Hanan (2004)",
    "On random 15-puzzles, the 7-8 tables cut IDA*'s nodes from 401 million to 36,710 on average.",
    "A node counts when it is generated, and the start does not. Only the move back is pruned, and the tables are also "
    "read for the mirror image. An estimate is the mean over 1,000 boards.",
    "The published means are over 1,000 other boards, and are quoted at second hand. pdb-5-5-5 and pdb-6-6-3 are "
    "Wong's groups, which the paper did not measure. A sample takes only pdb-7-8.",
    measure,
    verdict,
    shown,
    lambda table, ax: experiment.side_by_side(_names(table), table, "mean_generated", "mean nodes generated", ax),
)
