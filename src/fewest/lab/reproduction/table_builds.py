"""How long the pattern databases take to build."""

from collections.abc import Iterator

from fewest import tiles
from fewest.lab.reproduction import experiment
from fewest.lab.reproduction.experiment import Experiment, Row, last_pair
from fewest.lab.reproduction.journal import Bench
from fewest.tiles.heuristics import catalogue

PUBLISHED_SECONDS = {"pdb-5-5-5": 15, "pdb-6-6-3": 120, "pdb-7-8": 9000, "zpdb-7-8": None}


def measure(bench: Bench) -> Iterator[Row]:
    for name, heuristic in bench.heuristics(PUBLISHED_SECONDS).items():
        published = PUBLISHED_SECONDS.get(name) if heuristic == name else None
        # A table's file records how long its build took.
        stored = tiles.tables.build(heuristic, shape=4) if catalogue.tuned(heuristic) else []
        yield {
            "tables": name,
            "megabytes": sum(table.size for table in stored) / 1e6 if stored else None,
            "threads": stored[0].build_threads if stored else None,
            "our_seconds": sum(table.build_seconds or 0 for table in stored) if stored else None,
            "published_seconds": published,
        }


EXPERIMENT = Experiment(
    "Time to build the pattern databases",
    measure,
    lambda table, ax: experiment.side_by_side(table["tables"], table, "seconds", "seconds", ax),
    lambda table: last_pair(table, "seconds", "{tables} builds in", "s"),
    "The classic tables are the same as the published ones. Our builder moves whole rows of entries as bit sets, "
    "on all cores, which explains far more of the gap than the machines do.",
)
