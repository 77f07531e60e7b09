"""Checking a table's entries against each other, which needs no second build.

Distances are right if the goal has 0, a move changes the value by at most 1, and every other entry has a move
that lowers it. The checksum shows that a file is as it was written; this samples whether it was written right.
"""

import numpy as np

from fewest.compiler.intrinsics import i64, lowest_bit
from fewest.compiler.jit import Array, helper, kernel
from fewest.runtime.jobs import Job
from fewest.tiles.patterns.database import Database
from fewest.tiles.patterns.lookup import Lookup, blank_aware_value, classic_value, read_word
from fewest.tiles.patterns.ranking import cells_of, regions_of, set_number, slide
from fewest.tiles.patterns.spec import TableSpec
from fewest.tiles.puzzle import OFF_BOARD, Puzzle, find_blank

SAMPLES, CHUNK = 20_000, 500


@helper
def _value(lookup: Lookup, blank_aware: bool, word: int, blank: int) -> int:
    return blank_aware_value(lookup, 0, word, blank) if blank_aware else classic_value(lookup, 0, word)


@kernel
def _count_wrong(lookup: Lookup, blank_aware: bool, goal: Array, boards: Array) -> int:
    ranking, goal_word, wrong = lookup.ranking, read_word(lookup, goal, 0, 0), 0
    for tiles in boards:
        word, blank = read_word(lookup, tiles, 0, 0), i64(lookup.cell_of[0, find_blank(tiles)])
        cells, value = i64(cells_of(word)), _value(lookup, blank_aware, word, blank)
        regions = regions_of(ranking, set_number(ranking, lookup.members[0], cells))
        lowest, highest, free = value + 1, value, ~cells & (1 << ranking.size) - 1
        while free:
            hole = lowest_bit(free)
            free &= free - 1
            for cell in lookup.neighbour[hole]:
                if cell != OFF_BOARD and cells >> cell & 1 and (regions[hole] == regions[blank] or not blank_aware):
                    other = _value(lookup, blank_aware, slide(word, 1 << hole | 1 << cell), i64(cell))
                    lowest, highest = min(lowest, other), max(highest, other)
        if blank_aware:
            wrong += lowest < value - 1 or highest > value + 1 or (value == 0 and word != goal_word)
        else:  # A classic value may jump, but some move still lowers it.
            wrong += (value == 0) != (word == goal_word) or (value > 0 and lowest >= value)
    return wrong


def wrong_entries(spec: TableSpec, job: Job) -> int:
    """How many of a random sample of the table's entries disagree with their neighbours."""
    size = spec.shape[0] * spec.shape[1]
    goal = [*range(1, spec.blank + 1), 0, *range(spec.blank + 1, size)]
    puzzle = Puzzle(*spec.shape, tuple(goal))
    lookup = Database(puzzle, (tuple(goal[cell] for cell in spec.homes),), spec.blank_aware).open(job)
    shuffled = np.random.default_rng(0).permuted(np.tile(puzzle.goal_array, (2 * SAMPLES, 1)), axis=1)
    boards = shuffled[[puzzle.can_solve(tiles) for tiles in shuffled.tolist()]]
    chunks = [boards[start : start + CHUNK] for start in range(0, len(boards), CHUNK)]
    return sum(job.map(lambda chunk: _count_wrong(lookup, spec.blank_aware, puzzle.goal_array, chunk), chunks))
