"""Random boards against hard ones."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from fewest import tiles
from fewest.lab.reproduction import experiment, verdicts
from fewest.lab.reproduction.experiment import WONG, Experiment, Row, times
from fewest.lab.reproduction.journal import Bench

if TYPE_CHECKING:
    from pandas import DataFrame

# Mean seconds and time-outs of the source's standard version, on 5,000 and 500 boards with a limit of 10 s.
PUBLISHED = {("random", "pdb-7-8"): (0.0049, 0), ("hard", "pdb-7-8"): (0.71, 9)}
BOARDS = {"random": 5000, "hard": 500}


def measure(bench: Bench) -> Iterator[Row]:
    sets = {
        "random": tiles.random_boards(bench.size("boards", 250, BOARDS["random"]), seed=bench.seed),
        "hard": tiles.hard_boards(bench.size("boards", 50, BOARDS["hard"]), seed=bench.seed),
    }
    options = {"time_limit": bench.size("seconds", 10, 10), **bench.tuned()}
    for kind, boards in sets.items():
        for name, heuristic in bench.heuristics(["pdb-7-8", "zpdb-7-8"] if bench.full else ["pdb-7-8"]).items():
            runs = bench.solve(f"{kind}, {name}", boards, heuristic=heuristic, **options)
            row = {"set": kind, "heuristic": name, "mean_length": runs["length"].mean()}
            yield row | times(runs, PUBLISHED.get((kind, name)) if heuristic == name else None)


def verdict(table: "DataFrame") -> verdicts.Verdict:
    ours, theirs = table["our_mean_seconds"], table["published_mean_seconds"]
    found = verdicts.of_order(ours, theirs, table["set"], len(PUBLISHED), "Those are mean seconds.")
    if found.word != verdicts.AGREES:
        return found
    (random, hard), (their_random, their_hard) = ours[theirs.notna()], theirs.dropna()
    slower = f"{hard / random:.0f} times as long as a random one (published: {their_hard / their_random:.0f} times)"
    return found.and_also(f"A hard board takes {slower}.")


def shown(table: "DataFrame") -> "DataFrame":
    own = table.assign(published_boards=table["set"].map(BOARDS))
    return experiment.shown_times(own, set="Set", heuristic="Heuristic", mean_length="Mean moves")


EXPERIMENT = Experiment(
    "Random boards against hard ones",
    WONG,
    "Under the 7-8 tables, hard boards take far longer than random ones.",
    "Seconds by the clock, on one thread, leaving out time-outs. The published means are for 5,000 random and 500 hard "
    "boards, with a limit of 10 s.",
    "The source also gives 0.43 s with 4 time-outs for hard boards, without saying what differs. Its hard boards are "
    "made as ours are, but are not the same ones.",
    measure,
    verdict,
    shown,
    lambda table, ax: experiment.mean_times(table["set"] + ", " + table["heuristic"], table, ax),
)
