"""Estimates and generated nodes on random boards, beside those of Felner, Korf and Hanan (2004)."""

from collections.abc import Iterator

from fewest import tiles
from fewest.lab.reproduction import experiment
from fewest.lab.reproduction.experiment import Experiment, Row, last_pair, mean_of
from fewest.lab.reproduction.journal import Bench

# Their 6-6-3 groups are not Wong's, which is what the name 'pdb-6-6-3' means here.
FELNERS = "pdb(1 5 6 9 10 13/7 8 11 12 14 15/2 3 4)"
# Each heuristic's published mean estimate and mean nodes; then our boards, in a sample and in full.
HEURISTICS = {
    "manhattan": (36.9, 401_000_000, 2, 100),
    "pdb-5-5-5": (None, None, 10, 1000),
    "pdb-6-6-3": (None, None, 20, 1000),
    FELNERS: (42.9, 618_000, 20, 1000),
    "pdb-7-8": (45.6, 36_710, 200, 1000),
}


def measure(bench: Bench) -> Iterator[Row]:
    boards = tiles.random_boards(max(bench.size("boards", 0, 0), 1000), seed=bench.seed)
    for name, heuristic in bench.heuristics(HEURISTICS).items():
        estimate, generated, *counts = HEURISTICS.get(
            heuristic if isinstance(heuristic, str) else "", (None, None, 10, 100)
        )
        options = {"heuristic": heuristic, "reductions": "none", "time_limit": bench.size("seconds", None, None)}
        runs = bench.solve(name, boards[: bench.size("boards", *counts)], **options)
        yield {
            "heuristic": name,
            "our_mean_estimate": tiles.estimates(boards, heuristic).mean(),
            "published_mean_estimate": estimate,
            "boards_solved": int(runs["length"].notna().sum()),
            **mean_of(runs, "generated"),
            "published_mean_generated": generated,
        }


EXPERIMENT = Experiment(
    "Nodes on random boards, beside Felner, Korf and Hanan (2004)",
    measure,
    lambda table, ax: experiment.side_by_side(
        table["heuristic"].replace(FELNERS, "the paper's 6-6-3"), table, "mean_generated", "mean nodes generated", ax
    ),
    lambda table: last_pair(table, "mean_generated", "With {heuristic}, IDA* generates on average", "nodes"),
    "IDA* with parent pruning alone and the mirror; the estimates are means over 1,000 boards. The published figures "
    "are quoted at second hand. pdb-5-5-5 and pdb-6-6-3 are Wong's groups, which the paper did not measure. The row "
    "that lists its tiles has the paper's 6-6-3. For a 5-5-5 whose groups we do not have, it gives 41.6 and 3,090,000.",
)
