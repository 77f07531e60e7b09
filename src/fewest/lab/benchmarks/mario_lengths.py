"""Mario's compiled breadth-first search beside the plain one, as a level grows to ten times the usual length."""

import functools
from collections.abc import Iterator

from fewest import mario, textbook
from fewest.lab.benchmarks.timing import Row, require_equal, timed_in_turns

STRIP = (
    "--------------------------------",
    "--------------------------------",
    "--------------------------------",
    "--------------------------------",
    "---------SSS--------------------",
    "--------------------------------",
    "------------------X-------------",
    "--------------E---X---------E---",
    "XXXXXXXXXXXXXXXXXXXXXX---XXXXXXX",
)
COLUMNS = (192, 384, 768, 1344, 1920)  # A usual level has about 200.
PLAIN_UP_TO = 192  # It takes a minute.


def strip_level(columns: int) -> mario.Level:
    return mario.Level([row * (columns // len(row)) for row in STRIP], start=(2, 7))


def measure() -> Iterator[Row]:
    levels = [strip_level(columns) for columns in COLUMNS]
    searches = [functools.partial(mario.solve, level, method="bfs") for level in levels]
    for columns, level, (seconds, result) in zip(COLUMNS, levels, timed_in_turns(searches, rounds=7), strict=True):
        plain = textbook.run(textbook.breadth_first(mario.problem(level))) if columns <= PLAIN_UP_TO else None
        require_equal("The plain search", result.length, plain.length if plain else result.length)
        yield {
            "columns": columns,
            "states": result.expanded,
            "seconds": seconds,
            "microseconds_a_state": 1e6 * seconds / result.expanded,
            "plain_seconds": plain and plain.seconds,
            "times_faster": plain and plain.seconds / seconds,
        }
