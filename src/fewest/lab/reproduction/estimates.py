"""Estimates and generated nodes on random boards, beside those of Felner, Korf and Hanan (2004)."""

from collections.abc import Iterator

from fewest import tiles
from fewest.lab.reproduction import dots
from fewest.lab.reproduction.experiment import Experiment, Row, mean_of
from fewest.lab.reproduction.journal import SEED, Bench

# The published mean estimate and mean nodes; then our boards, in a sample and in full.
HEURISTICS = {
    "manhattan": (36.9, 401_000_000, 6, 100),
    "pdb-5-5-5": (41.6, 3_090_000, 10, 1000),
    "pdb-6-6-3": (42.9, 618_000, 20, 1000),
    "pdb-7-8": (45.6, 36_710, 200, 1000),
}


def measure(bench: Bench) -> Iterator[Row]:
    boards = tiles.random_boards(1000, seed=SEED)
    for name, (estimate, generated, sample, full) in HEURISTICS.items():
        runs = bench.solve(name, boards[: bench.size(sample, full)], heuristic=name, reductions="none")
        yield {
            "heuristic": name,
            "our_mean_estimate": tiles.estimates(boards, name).mean(),
            "published_mean_estimate": estimate,
            "boards_solved": len(runs),
            **mean_of(runs, "generated"),
            "published_mean_generated": generated,
        }


EXPERIMENT = Experiment(
    "Nodes on random boards, beside Felner, Korf and Hanan (2004)",
    measure,
    lambda table, ax: dots.side_by_side(table["heuristic"], table, "mean_generated", "mean nodes generated", ax),
    "IDA* with parent pruning alone; the estimates are means over 1,000 boards. The published figures are quoted at "
    "second hand. Our 5-5-5 and 6-6-3 groups are Wong's, with the mirror, and may not be the paper's.",
)
