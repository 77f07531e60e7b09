"""The longest solution that each algorithm finds within its limits."""

from collections.abc import Iterator
from typing import Any

from fewest import tiles
from fewest.lab.comparing.runs import gave_up
from fewest.lab.reproduction import experiment
from fewest.lab.reproduction.experiment import Experiment, Row, last_pair
from fewest.lab.reproduction.journal import Bench

LENGTHS = range(30, 81, 5)
# The options of each, and the "about so many steps" that the source gives for it.
ALGORITHMS: dict[str, tuple[dict[str, Any], int | None]] = {
    "A*, manhattan": ({"method": "a-star", "heuristic": "manhattan"}, 50),
    "IDA*, manhattan": ({"heuristic": "manhattan"}, 60),
    "IDA*, walking-distance": ({"heuristic": "walking-distance"}, 70),
    "IDA*, pdb-7-8": ({"heuristic": "pdb-7-8"}, 80),
    "batched IDA*, zpdb-7-8": ({"heuristic": "zpdb-7-8"}, None),
}


def measure(bench: Bench) -> Iterator[Row]:
    count, seconds = bench.size("boards", 2, 10), bench.size("seconds", 0.5, 10)
    megabytes, own = bench.size("megabytes", 100, 500), bench.settings.heuristics
    algorithms = {f"IDA*, {label}": ({"heuristic": heuristic}, None) for label, heuristic in own.items()}
    # What is left of an optimal solution is optimal, so its boards give every length.
    deepest = tiles.solve_all(tiles.named_set("eighty-moves")[:count], heuristic="zpdb-7-8", threads=1)
    others = tiles.solve_all(
        tiles.random_boards(min(500 * count, 5000) if bench.full else 50 * count, seed=bench.seed),
        heuristic="zpdb-7-8",
        threads=1,
    )

    def boards_of(length: int) -> list[tiles.Board]:
        typical = [result.board for result in others if result.length == length]
        return (typical + [result.boards()[-1 - length] for result in deepest])[:count]

    # The memory limit is for A*'s nodes. IDA* keeps none, and gets its tables whole.
    for name, (options, published) in (algorithms or ALGORITHMS).items():
        reached, stopped_by = 0, "nothing"
        for length in LENGTHS:
            limits = {"time_limit": seconds, "memory_limit": megabytes * 10**6 if "method" in options else None}
            runs = bench.solve(f"{name}, {length} moves", boards_of(length), **options | limits)
            if 2 * gave_up(runs).sum() > len(runs):
                stopped_by = f"{megabytes} MB" if (runs["status"] == "out-of-memory").any() else f"{seconds} s"
                break
            reached = length
        yield {"algorithm": name, "our_moves": reached, "stopped_by": stopped_by, "published_moves": published}


EXPERIMENT = Experiment(
    "The longest solution that each algorithm reaches",
    measure,
    lambda table, ax: experiment.side_by_side(table["algorithm"], table, "moves", "moves", ax, scale="linear"),
    lambda table: last_pair(table, "moves", "{algorithm} reaches", "moves"),
    "Ours is the last length, in steps of 5, at which half the boards or more are solved. The source gives round "
    "figures and no limits, so compare the order. No board needs more than 80 moves.",
)
