"""What it costs to write a heuristic yourself: beside the built-in one, with the same values and algorithm."""

import statistics
from collections.abc import Iterator
from typing import Any

from fewest import tiles
from fewest.lab.benchmarks.timing import Row, require_equal

ROUNDS, NODE_LIMIT = 7, 1_000_000

# As a user would write them. Code inside this package is not taken for a user's, so it is run as a script would be.
SCRIPT = """
def apart(cell, other, width):
    return abs(cell // width - other // width) + abs(cell % width - other % width)

def manhattan(cells, goal, width):
    return sum([apart(cell, list(goal).index(tile), width) for cell, tile in enumerate(cells) if tile])

def after(h, tile, source, target, cells, home, width):
    return h - apart(source, home[tile], width) + apart(target, home[tile], width)

def term(cells, goal, width):  # It is 0 on every board, so that the searches stay equal; but the compiler cannot know.
    return 2 * (cells[0] == cells[5] and cells[1] == goal[width])

def with_a_term(table):
    return lambda cells, goal, width: table(cells, goal, width) + term(cells, goal, width)
"""


def measure() -> Iterator[Row]:
    own: dict[str, Any] = {"__name__": "__main__"}
    exec(SCRIPT, own)
    cases = [("Manhattan, move by move", "manhattan", tiles.heuristic(own["manhattan"], after=own["after"]))]
    for name in ("pdb-6-6-3", "zpdb-7-8"):
        cases.append((f"a function that adds a term to {name}", name, own["with_a_term"](tiles.heuristic(name))))
    boards = tiles.named_set("korf100")[:10]
    for method in ("depth-first", "ida-star"):
        options = {"method": method, "threads": 1, "node_limit": NODE_LIMIT}
        for task, *pair in cases:
            rounds = [[tiles.solve_all(boards, heuristic=h, **options) for h in pair] for _ in range(ROUNDS)]  # type: ignore[arg-type]
            nodes = [sum(result.generated for result in results) for results in rounds[0]]
            require_equal(task, *nodes)
            seconds = [[sum(result.cpu_seconds or 0 for result in results) for results in both] for both in rounds]
            built_in, users = (1e9 * statistics.median(side) / nodes[0] for side in zip(*seconds, strict=True))
            yield {
                "heuristic": task,
                "method": method,
                "built_in_nanoseconds": built_in,
                "own_nanoseconds": users,
                "ratio": statistics.median(second / first for first, second in seconds),
            }
