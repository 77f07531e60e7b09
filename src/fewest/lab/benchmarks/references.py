"""What 6,000 references cost on random boards, and what they save on hard ones that they do not hold."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from fewest import tiles
from fewest.lab.benchmarks.timing import Row, require_equal
from fewest.lab.reproduction.references import HEURISTIC, learned, unseen
from fewest.runtime.machine import cache_dir, thread_count

SIZE, ROUNDS = 6000, 9


def measure() -> Iterator[Row]:
    known = learned(SIZE, thread_count(), cache_dir())
    hard = unseen(500, known)
    with tempfile.TemporaryDirectory() as folder:
        references = tiles.References(Path(folder, "references.sqlite"), server="", learns=False)
        references.collection.store(known, "learned")
        for task, boards in (("5,000 random boards", tiles.random_boards(5000, seed=1)), ("500 hard boards", hard)):
            # In turns, so that a change in the machine's speed falls on both.
            pairs = [(_run(boards, False), _run(boards, references)) for _ in range(ROUNDS)]
            require_equal("A search with references", pairs[0][0][1], pairs[0][1][1])
            yield {
                "task": task,
                "references": len(references),
                "seconds_without": statistics.median(without for (without, _), _ in pairs),
                "seconds_with": statistics.median(helped for _, (helped, _) in pairs),
                "median_speed_up": statistics.median(without / helped for (without, _), (helped, _) in pairs),
            }


def _run(boards: list[tiles.Board], references: bool | tiles.References) -> tuple[float, list[int | None]]:
    began = time.perf_counter()
    results = tiles.solve_all(boards, heuristic=HEURISTIC, threads=1, references=references)
    return time.perf_counter() - began, [result.length for result in results]
