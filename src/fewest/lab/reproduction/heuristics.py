"""The source's seven heuristics on random boards, and our default."""

from collections.abc import Iterator

from fewest import tiles
from fewest.lab.reproduction import experiment
from fewest.lab.reproduction.experiment import Experiment, Row, last_pair, times
from fewest.lab.reproduction.journal import Bench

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


def measure(bench: Bench) -> Iterator[Row]:
    count, limit = bench.size("boards", 6, 250), bench.size("seconds", 1, 10)
    for name, heuristic in bench.heuristics(PUBLISHED).items():
        published = PUBLISHED.get(name) if heuristic == name else None
        runs = bench.solve(name, tiles.random_boards(count, seed=bench.seed), heuristic=heuristic, time_limit=limit)
        yield {"heuristic": name, "limit_seconds": limit} | times(runs, published)


EXPERIMENT = Experiment(
    "Heuristics on random boards",
    measure,
    lambda table, ax: experiment.mean_times(table["heuristic"], table, ax),
    lambda table: last_pair(table, "mean_seconds", "With {heuristic}, the mean time for a board is", "s"),
    "Means leave out time-outs, as the published ones do (250 boards, 10 s). That flatters a slow solver most: a "
    "faster one finishes harder boards, which then count in its mean.",
)
