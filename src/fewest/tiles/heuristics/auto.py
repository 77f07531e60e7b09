"""What the heuristic 'auto' means for each puzzle."""

from fewest.runtime import store
from fewest.runtime.machine import memory_share, thread_count
from fewest.tiles.heuristics.base import Heuristic
from fewest.tiles.heuristics.linear_conflict import LinearConflict
from fewest.tiles.heuristics.patterns import Patterns
from fewest.tiles.patterns.ranking import MAX_CELLS
from fewest.tiles.puzzle import Puzzle

TABLE_FREE = LinearConflict()
SMALL_CELLS = 10  # Up to here, the search without tables is over in milliseconds.

ENTRIES_A_SECOND = 100_000_000  # roughly what one core builds


def databases_for(puzzle: Puzzle) -> list[Patterns]:
    """The best that builds in seconds, and a smaller one in case that does not fit in memory."""
    if not SMALL_CELLS < puzzle.size <= MAX_CELLS:
        return []
    largest = 8 if puzzle.size <= 16 else 7 if puzzle.size <= 20 else 6 if puzzle.size <= 28 else 5
    choices = dict.fromkeys(even_sizes(puzzle.size - 1, most) for most in (largest, max(largest - 2, 4)))
    return [Patterns(blank_aware=True, sizes=sizes) for sizes in choices]


def best_for(puzzle: Puzzle) -> Heuristic:
    return next(iter(databases_for(puzzle)), TABLE_FREE)


def for_both_ends(puzzle: Puzzle) -> Patterns:
    return Patterns(blank_aware=True, sizes=even_sizes(puzzle.size - 1, 6 if puzzle.size <= 28 else 5))


def build_seconds(database: Patterns, puzzle: Puzzle) -> float:
    """A guess at how long its missing tables take."""
    return sum(spec.entries for spec in database.missing(puzzle)) / ENTRIES_A_SECOND / thread_count()


def best_that_fits(puzzle: Puzzle) -> Heuristic:
    return next((db for db in databases_for(puzzle) if sum(db.memory(puzzle)) <= memory_share(1)), TABLE_FREE)


def is_built(heuristic: Heuristic, puzzle: Puzzle) -> bool:
    return all(map(store.header_of, heuristic.table_names(puzzle)))


def even_sizes(tiles: int, largest: int) -> tuple[int, ...]:
    groups = -(-tiles // largest)
    return tuple((tiles + group) // groups for group in range(groups))
