"""The longest solution that each algorithm finds within its limits."""

from collections.abc import Iterator
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from fewest import tiles
from fewest.lab.comparing.runs import gave_up
from fewest.lab.reproduction import experiment, verdicts
from fewest.lab.reproduction.experiment import WONG, Experiment, Row
from fewest.lab.reproduction.journal import Bench
from fewest.tiles.sets import starting_references

if TYPE_CHECKING:
    from pandas import DataFrame

LENGTHS = range(30, 81, 5)
# The options of each, and the "about so many steps" that the source gives for it.
ALGORITHMS: dict[str, tuple[dict[str, Any], int | None]] = {
    "A*, manhattan": ({"method": "a-star", "heuristic": "manhattan"}, 50),
    "IDA*, manhattan": ({"heuristic": "manhattan"}, 60),
    "IDA*, walking-distance": ({"heuristic": "walking-distance"}, 70),
    "IDA*, pdb-7-8": ({"heuristic": "pdb-7-8"}, 80),
    "batched IDA*, zpdb-7-8": ({"heuristic": "zpdb-7-8"}, None),
}


IN_A_SAMPLE = ("IDA*, manhattan", "IDA*, pdb-7-8")
LEAST_BOARDS = 5  # of each length, for a verdict
NO_LIMIT = "nothing"


def measure(bench: Bench) -> Iterator[Row]:
    count, seconds = bench.size("boards", 2, 10), bench.size("seconds", 0.1, 10)
    megabytes, own = bench.size("megabytes", 100, 500), bench.settings.heuristics
    algorithms = {name: one for name, one in ALGORITHMS.items() if bench.full or name in IN_A_SAMPLE}
    if own:
        algorithms = {f"IDA*, {label}": ({"heuristic": heuristic}, None) for label, heuristic in own.items()}
    # What is left of an optimal solution is optimal, so its boards give every length.
    deepest = [list(accumulate(moves, tiles.Board.after, initial=board)) for board, moves in starting_references()]
    random = tiles.random_boards(min(500 * count, 5000) if bench.full else 50 * count, seed=bench.seed)
    others = tiles.solve_all(random, heuristic=bench.best_heuristic(), threads=bench.threads, **bench.tuned())

    def boards_of(length: int) -> list[tiles.Board]:
        typical = [result.board for result in others if result.length == length]
        return (typical + [boards[-1 - length] for boards in deepest])[:count]

    # The memory limit is for A*'s nodes. IDA* keeps none, and gets its tables whole.
    for name, (options, published) in algorithms.items():
        reached, stopped_by = 0, NO_LIMIT
        for length in LENGTHS:
            limits = {"time_limit": seconds, "memory_limit": megabytes * 10**6 if "method" in options else None}
            runs = bench.solve(f"{name}, {length} moves", boards_of(length), **bench.tuned() | options | limits)
            if 2 * gave_up(runs).sum() > len(runs):
                stopped_by = f"{megabytes} MB" if (runs["status"] == "out-of-memory").any() else f"{seconds} s"
                break
            reached = length
        published = published if count >= LEAST_BOARDS else None
        row = {"algorithm": name, "our_moves": reached, "stopped_by": stopped_by, "published_moves": published}
        yield row | experiment.ratio(reached, published)


def verdict(table: "DataFrame") -> verdicts.Verdict:
    cause = "Those are moves. The source gives no limits, and ours may be tighter for one algorithm than for another."
    theirs = table["published_moves"].mask(table["scale"] == "sample")
    return verdicts.of_order(table["our_moves"], theirs, table["algorithm"], 4, cause)


def shown(table: "DataFrame") -> "DataFrame":
    endings = ["solves every length" if limit == NO_LIMIT else f"needs over {limit}" for limit in table["stopped_by"]]
    moves = {"our_moves": "Moves reached", "published_moves": "Published", "ratio": "Ratio"}
    return experiment.headed(
        table.assign(ending=endings), "moves", algorithm="Algorithm", **moves, ending="Beyond that"
    )


EXPERIMENT = Experiment(
    "The longest solution that each algorithm reaches",
    WONG,
    "A* solves 15-puzzles of about 50 moves, IDA* 60, with walking distance 70, and with pattern databases all.",
    "Ours is the last length, in steps of 5, at which half the boards or more are solved within the limits.",
    "The source gives round figures and no limits, so compare the order. No board needs more than 80 moves.",
    measure,
    verdict,
    shown,
    lambda table, ax: experiment.side_by_side(table["algorithm"], table, "moves", "moves", ax, scale="linear"),
)
