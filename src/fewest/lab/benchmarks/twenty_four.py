"""The ten of Korf and Felner's 24-puzzles that took them the fewest nodes, with predictions beside the counts."""

from collections.abc import Iterator

from fewest import tiles
from fewest.lab.benchmarks.timing import Row
from fewest.runtime.machine import thread_count
from fewest.tiles.sets import published_nodes

SET, HEURISTIC = "korf-felner50", "zpdb-6-6-6-6"


def measure() -> Iterator[Row]:
    boards, published = tiles.named_set(SET), published_nodes(SET)
    for index in sorted(range(len(boards)), key=published.__getitem__)[:10]:
        result = tiles.solve(boards[index], heuristic=HEURISTIC, method="batched")  # from one end, as `predict` counts
        earlier, before, last_full, _ = result.iterations[-4:]
        yield {
            "board": index + 1,
            "length": result.length,
            "estimate": result.estimate,
            "threads": thread_count(),
            "seconds": result.seconds,
            "our_generated": result.generated,
            "published_generated": published[index],
            "last_full_iteration": last_full.expanded,
            "predicted_by_sampling": tiles.predict(boards[index], HEURISTIC, [last_full.bound])[last_full.bound],
            "predicted_by_ratio": before.expanded**2 / earlier.expanded,
        }
