"""Random boards against hard ones."""

from collections.abc import Iterator

from fewest import tiles
from fewest.lab.reproduction import experiment
from fewest.lab.reproduction.experiment import Experiment, Row, last_pair, times
from fewest.lab.reproduction.journal import Bench

# Mean seconds and time-outs of the source's standard version, on 5,000 and 500 boards with a limit of 10 s.
PUBLISHED = {("random", "pdb-7-8"): (0.0049, 0), ("hard", "pdb-7-8"): (0.71, 9)}


def measure(bench: Bench) -> Iterator[Row]:
    sets = {
        "random": tiles.random_boards(bench.size("boards", 200, 5000), seed=bench.seed),
        "hard": tiles.hard_boards(bench.size("boards", 10, 500), seed=bench.seed),
    }
    for kind, boards in sets.items():
        for name, heuristic in bench.heuristics(["pdb-7-8", "zpdb-7-8"]).items():
            runs = bench.solve(f"{kind}, {name}", boards, heuristic=heuristic, time_limit=bench.size("seconds", 10, 10))
            row = {"set": kind, "heuristic": name, "mean_length": runs["length"].mean()}
            yield row | times(runs, PUBLISHED.get((kind, name)) if heuristic == name else None)


EXPERIMENT = Experiment(
    "Random boards against hard ones",
    measure,
    lambda table, ax: experiment.mean_times(table["set"] + ", " + table["heuristic"], table, ax),
    lambda table: last_pair(table, "mean_seconds", "With {heuristic}, the mean time for a {set} board is", "s"),
    "The published rows are for 5,000 random and 500 hard boards. "
    "The source also gives 0.43 s with 4 time-outs for hard boards, without saying what differs. Its hard boards "
    "are made as ours are, but are not the same ones.",
)
