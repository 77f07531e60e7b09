"""The source's seven heuristics on random boards, and our default."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from fewest import tiles
from fewest.lab.reproduction import experiment, verdicts
from fewest.lab.reproduction.experiment import WONG, Experiment, Row, times
from fewest.lab.reproduction.journal import Bench

if TYPE_CHECKING:
    from pandas import DataFrame

# Mean seconds and time-outs, on 250 boards with a limit of 10 s.
PUBLISHED = {
    "manhattan": (1.57, 42),
    "linear-conflict": (1.07, 14),
    "walking-distance": (0.95, 10),
    "max(walking-distance,linear-conflict)": (0.68, 5),
    "max(pdb-5-5-5,walking-distance)": (0.28, 0),
    "max(pdb-6-6-3,walking-distance)": (0.15, 0),
    "pdb-7-8": (0.0046, 0),
    "zpdb-7-8": None,
}


BOARDS, SECONDS = 250, 10


def measure(bench: Bench) -> Iterator[Row]:
    count = bench.size("boards", 6 if bench.settings.heuristics else BOARDS, BOARDS)
    boards, limit = tiles.random_boards(count, seed=bench.seed), bench.size("seconds", SECONDS, SECONDS)
    is_affordable = bench.full or count < BOARDS
    for name, heuristic in bench.heuristics(PUBLISHED if is_affordable else ["pdb-7-8"]).items():
        published = PUBLISHED.get(name) if heuristic == name else None
        runs = bench.solve(name, boards, heuristic=heuristic, time_limit=limit, **bench.tuned())
        yield {"heuristic": name, "limit_seconds": limit} | times(runs, published)


def verdict(table: "DataFrame") -> verdicts.Verdict:
    cause = (
        "Those are mean seconds. Where two heuristics leave about as many nodes, the order rests on what a node costs "
        "in each program, and on which boards timed out. The table's intervals show how close two rows are."
    )
    whole = sum(map(bool, PUBLISHED.values()))
    return verdicts.of_order(
        table["our_mean_seconds"], table["published_mean_seconds"], table["heuristic"], whole, cause
    )


EXPERIMENT = Experiment(
    "Heuristics on random boards",
    WONG,
    "Each of seven heuristics, from the Manhattan distance to the 7-8 tables, is quicker than the one before.",
    "Seconds by the clock, on one thread. A mean leaves out the boards that reach the time limit, as the published "
    "ones do. Those are for 250 boards and a limit of 10 s.",
    "Leaving out time-outs flatters a slow solver most: a faster one finishes harder boards, which then count in its "
    "mean. A sample takes only pdb-7-8, as the others need minutes for 250 boards.",
    measure,
    verdict,
    lambda table: experiment.shown_times(table.assign(published_boards=BOARDS), heuristic="Heuristic"),
    lambda table, ax: experiment.mean_times(table["heuristic"], table, ax),
)
