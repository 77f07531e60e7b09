"""Where the speed comes from: the same hard boards, with one thing added at a time."""

import functools
from collections.abc import Iterator
from typing import Any

from fewest import tiles
from fewest.lab.benchmarks.timing import Row, timed
from fewest.runtime.machine import thread_count

STEPS: dict[str, dict[str, Any]] = {
    "classic 7-8 tables": {"heuristic": "pdb-7-8", "method": "depth-first", "reductions": "none", "threads": 1},
    "tables that know the blank": {"heuristic": "zpdb-7-8"},
    "the pruning automaton": {"reductions": "all"},
    "vectors, deepest first": {"method": "batched"},
    "all cores": {"threads": thread_count()},
}


def measure() -> Iterator[Row]:
    boards, options = tiles.hard_boards(50, seed=1), dict[str, Any]()
    for step, change in STEPS.items():
        options |= change
        tiles.solve(boards[0].goal, **options)  # to compile and load
        repeats = 5 if options["method"] == "batched" else 1
        seconds, results = timed(functools.partial(tiles.solve_all, boards, **options), repeats)
        yield {
            "step": step,
            "boards": len(boards),
            "threads": options["threads"],
            "seconds": seconds,
            "expanded": sum(result.expanded for result in results),
            "in_last_iteration": sum(result.iterations[-1].expanded for result in results),
        }
