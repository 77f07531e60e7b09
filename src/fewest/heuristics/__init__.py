"""Building heuristics for any puzzle.

docs/heuristics.md is the manual. For example:

    search.solve(stack, heuristic=heuristics.maximum("gap", heuristics.pattern_database(5, dual=True)), bpmx=True)
"""

from fewest.heuristics.duality import dual
from fewest.heuristics.forgetting import abstraction
from fewest.heuristics.learning.labels import Labelled, labelled
from fewest.heuristics.learning.learned import Learned, load
from fewest.heuristics.learning.training import learn
from fewest.heuristics.models import batched
from fewest.heuristics.opened import Table, pattern_database, tables
from fewest.heuristics.partitions import best_partition
from fewest.heuristics.states import function
from fewest.search.sources import at_random, maximum, scaled, total

__all__ = [
    "Labelled",
    "Learned",
    "Table",
    "abstraction",
    "at_random",
    "batched",
    "best_partition",
    "dual",
    "function",
    "labelled",
    "learn",
    "load",
    "maximum",
    "pattern_database",
    "scaled",
    "tables",
    "total",
]
