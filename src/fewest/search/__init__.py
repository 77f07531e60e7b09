"""The engine: any search on any puzzle.

docs/search.md is its manual, and docs/code.md its map. For example:

    result = search.solve(domains.pancake([3, 1, 0, 2]), method="a-star", heuristic="gap")
"""

from fewest.search import problems as _problems  # noqa: F401 - it registers textbook.Problem as a puzzle
from fewest.search.instance import Instance, instance_of
from fewest.search.planning import methods
from fewest.search.prediction import predict
from fewest.search.protocol import NONE, Domain, Heuristic
from fewest.search.result import SearchResult
from fewest.search.solving import solve, solve_all
from fewest.search.sources import heuristic
from fewest.search.survey import depth_counts
from fewest.search.tracing import Event, Trace, trace

__all__ = [
    "NONE",
    "Domain",
    "Event",
    "Heuristic",
    "Instance",
    "SearchResult",
    "Trace",
    "depth_counts",
    "heuristic",
    "instance_of",
    "methods",
    "predict",
    "solve",
    "solve_all",
    "trace",
]
