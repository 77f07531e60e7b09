"""How long the pattern databases take to build."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from fewest import tiles
from fewest.lab.reproduction import experiment, verdicts
from fewest.lab.reproduction.experiment import WONG, Experiment, Row
from fewest.lab.reproduction.journal import Bench
from fewest.tiles.heuristics import catalogue

if TYPE_CHECKING:
    from pandas import DataFrame

PUBLISHED_SECONDS = {"pdb-5-5-5": 15, "pdb-6-6-3": 120, "pdb-7-8": 9000, "zpdb-7-8": None}


def measure(bench: Bench) -> Iterator[Row]:
    names = [name for name, seconds in PUBLISHED_SECONDS.items() if seconds or bench.full]
    for name, heuristic in bench.heuristics(names).items():
        published = PUBLISHED_SECONDS.get(name) if heuristic == name else None
        # A table's file records how long its build took.
        stored = tiles.tables.build(heuristic, shape=4) if catalogue.tuned(heuristic) else []
        seconds = sum(table.build_seconds or 0 for table in stored)
        yield {
            "tables": name,
            "megabytes": sum(table.size for table in stored) / 1e6 if stored else None,
            "threads": stored[0].build_threads if stored else None,
            "our_seconds": seconds if stored else None,
            "published_seconds": published,
            **experiment.ratio(seconds, published),
        }


def verdict(table: "DataFrame") -> verdicts.Verdict:
    cause = "Those are seconds. A small table takes a moment, which other work on the machine can double."
    return verdicts.of_order(table["our_seconds"], table["published_seconds"], table["tables"], 3, cause)


def shown(table: "DataFrame") -> "DataFrame":
    times = {"our_seconds": "Seconds", "published_seconds": "Published", "ratio": "Ratio"}
    return experiment.headed(table, "seconds", tables="Tables", megabytes="Megabytes", threads="Threads", **times)


EXPERIMENT = Experiment(
    "Time to build the pattern databases",
    WONG,
    "The 5-5-5 tables are the quickest to build, then the 6-6-3, and the 7-8 take far longer.",
    "Seconds by the clock, without compiling or saving. They are from whenever this machine built the tables.",
    "The classic tables are the source's own. Our builder moves whole rows of entries as bit "
    "sets, on all cores, which explains far more of the gap than the machines do.",
    measure,
    verdict,
    shown,
    lambda table, ax: experiment.side_by_side(table["tables"], table, "seconds", "seconds", ax),
)
