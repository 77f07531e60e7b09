"""A permutation puzzle's tables: breadth-first search from the goal, with the table as its own queue.

While few entries are known, a *sweep* goes forward: each entry of the last depth marks its neighbours. Later it goes
backward: each unknown entry looks for one neighbour of the last depth. Threads share a sweep without locks, as all that
any of them writes is the next depth.

The last few pieces of a group make an entry's *column*, and the others its *row*. A move takes a whole row to one other
row. So the long sifting is done once for the row, and each entry needs only a few reads from the processor's cache.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from fewest.compiler.fingerprints import fingerprint
from fewest.compiler.intrinsics import at, no_vectors, scratch
from fewest.compiler.jit import Array, frozen, helper, on_huge_pages, simple_kernel
from fewest.compiler.patience import call_soonest
from fewest.core.errors import FewestError
from fewest.domains.derived.patterns import MOST_LEVELS, Patterns
from fewest.domains.derived.structure import MOST_PLACES
from fewest.heuristics.databases import FEW_EDGES, UNREACHED
from fewest.runtime import store
from fewest.runtime.jobs import Budget, Job
from fewest.runtime.machine import require_disk, require_memory, thread_count

MOST_COLUMNS = 1 << 14
COLUMN_PIECES = 3
MOST_POINTS = MOST_LEVELS + MOST_PLACES
SLICE = 1 << 24  # entries times moves
BACKWARD_FROM = 4  # A sweep goes backward once the unknown entries are fewer than so many times the last depth's.
STORED_FROM = 4_000_000  # entries. A smaller table is built in a few hundredths of a second.
SAMPLES = 50
BUILT_A_SECOND, READ_A_SECOND = 25e6, 1e9  # entries, roughly: by each core, and from the disk


class Layout(NamedTuple):
    """A row's levels are as in Patterns. Its *points* are their base, and then the places open to a column's pieces."""

    step: Array  # [level] in rows
    worth: Array  # [level, place] in rows
    back: Array
    forth: Array
    points: Array
    spot_of: Array  # [place] its number among those open places
    spots: Array  # [column, piece]
    column_of: Array  # [spot, spot, spot]


@helper
def moved_row(layout: Layout, places: Any, move: Any, spot_after: Any) -> int:
    """The row that a move leads to. It also fills in where the move takes each spot."""
    row, levels, sifted = 0, len(layout.step), scratch(MOST_POINTS, np.uint8)
    for point in range(len(layout.points)):
        sifted[point] = move[places[point]]
    for level in range(levels):
        row += layout.worth[level, sifted[level]]
        back = layout.back[level, sifted[level]]
        for point in range(level + 1, len(layout.points)):
            sifted[point] = back[sifted[point]]
    for point in range(levels, len(layout.points)):
        spot_after[point - levels] = layout.spot_of[sifted[point]]
    return row


@helper
def moved_column(layout: Layout, spot_after: Any, column: int) -> int:
    spots = at(layout.spots, COLUMN_PIECES * int(column))
    return layout.column_of[spot_after[spots[0]], spot_after[spots[1]], spot_after[spots[2]]]  # type: ignore[no-any-return]


@helper
def list_columns(entries: Any, width: int, value: int, columns: Any) -> int:
    """Those that hold the value. Most rows have none, and counting is far quicker than listing."""
    count = 0
    for column in range(width):
        count += entries[column] == value
    if count:
        count = 0
        for column in range(width):
            columns[count] = column  # Write always, and step on only past one that is wanted.
            count += entries[column] == value
    return count


@helper
def mark(others: Any, moved: Any, count: int, depth: int) -> int:
    """Give the depth to those of these neighbours that are unknown, and count them."""
    found = 0
    for i in range(count):
        found += others[moved[i]] == UNREACHED
        others[moved[i]] = min(others[moved[i]], depth)
    return found


@helper
def look_back(entries: Any, columns: Any, others: Any, moved: Any, count: int, depth: int) -> int:
    """Give the depth to each entry whose neighbour has the last one. The others stay listed, and are counted."""
    for i in range(count):  # A loop this short has many reads in flight at once.
        no_vectors()
        moved[i] = others[moved[i]] == depth - 1
    left = 0
    for i in range(count):
        column, is_next = columns[i], moved[i]
        entries[column] = depth if is_next else UNREACHED
        columns[left] = column
        left += not is_next
    return left


@simple_kernel
def sweep(layout: Layout, table: Array, moves: Array, first: int, end: int, depth: int, is_backward: bool) -> int:
    """Over some rows. Returns how many entries it set to `depth`."""
    found, width = 0, len(layout.spots)
    columns, moved = scratch(MOST_COLUMNS, np.uint16), scratch(MOST_COLUMNS, np.uint16)
    places, spot_after = scratch(MOST_POINTS, np.uint8), scratch(MOST_POINTS, np.uint8)
    for row in range(first, end):
        entries = at(table, row * width)
        count = list_columns(entries, width, UNREACHED if is_backward else depth - 1, columns)
        if not count:
            continue
        for point in range(len(layout.points)):
            places[point] = layout.points[point]
        for level in range(len(layout.step) - 1, -1, -1):
            digit = (row % layout.step[level - 1] if level else row) // layout.step[level]
            for point in range(len(layout.points)):
                places[point] = layout.forth[level, digit, places[point]]

        for move in range(len(moves)):
            others = at(table, moved_row(layout, places, moves[move], spot_after) * width)
            for i in range(count):
                no_vectors()
                moved[i] = moved_column(layout, spot_after, columns[i])
            if not is_backward:
                found += mark(others, moved, count, depth)
                continue
            left = look_back(entries, columns, others, moved, count, depth)
            found, count = found + count - left, left
            if not count:
                break
    return found


def layout_of(patterns: Patterns, group: int) -> Layout:
    count, size = int(patterns.levels[group]), int(patterns.sizes[group])
    steps = [size, *patterns.step[group, :count].tolist()]
    levels = next(level for level in range(max(count - COLUMN_PIECES, 0), count + 1) if steps[level] < MOST_COLUMNS)
    width, pieces = steps[levels], patterns.base[group, levels:count]

    places = np.tile(np.resize(pieces if pieces.size else 0, COLUMN_PIECES), (width, 1))  # [column, piece]
    for level in range(count - 1, levels - 1, -1):
        digits = np.arange(width) % steps[level] // steps[level + 1]
        places = patterns.forth[group, level][digits[:, None], places]
    open_places = np.unique(places)
    spot_of = np.zeros(patterns.structure.size, np.uint8)
    spot_of[open_places] = range(open_places.size)
    column_of = np.zeros((open_places.size,) * COLUMN_PIECES, np.uint16)
    column_of[tuple(spot_of[places].T)] = range(width)
    tables = (
        patterns.step[group, :levels] // width,
        patterns.worth[group, :levels] // width,
        patterns.back[group, :levels],
        patterns.forth[group, :levels],
        np.append(patterns.base[group, :levels], open_places).astype(np.uint8),
        spot_of,
        spot_of[places],
        column_of,
    )
    return Layout(*(frozen(table.copy()) for table in tables))


def build(patterns: Patterns, group: int, table: Array, job: Job) -> Array:
    """Fill the table with each pattern's distance from the target."""
    layout, toward = layout_of(patterns, group), patterns.structure.goes_to
    moves = {True: frozen(toward.astype(np.uint8)), False: frozen(np.argsort(toward).astype(np.uint8))}
    rows = table.size // len(layout.spots)
    at_once = max(SLICE // len(layout.spots) // len(toward), 1)
    budget = Budget.unlimited(job)
    budget.is_small = int(patterns.sizes.sum()) * len(toward) <= FEW_EDGES

    def swept(depth: int, is_backward: bool) -> int:
        def some(first: int) -> int:
            end = min(first + at_once, rows)
            found = int(call_soonest(sweep, budget, layout, table, moves[is_backward], first, end, depth, is_backward))
            stage.done += found
            return found

        return sum(job.map(some, range(0, rows, at_once)))

    with job.stage("Building a pattern database", total=table.size) as stage:
        table[:] = UNREACHED
        table[patterns.rank(patterns.homes.target, group)] = 0
        found, unknown = 1, table.size - 1  # Two threads may count one entry, so these only choose the direction.
        for depth in range(1, UNREACHED):
            found = swept(depth, is_backward=unknown < BACKWARD_FROM * found)
            unknown -= found
            if not found:
                return table
        return np.minimum(table, UNREACHED - 1, out=table)


def name_of(patterns: Patterns, group: int) -> str:
    """In the table store. The moves and the base settle every entry."""
    base = patterns.base[group, : patterns.levels[group]].tolist()
    mark = fingerprint((patterns.structure.goes_to.tolist(), base))
    return f"pdb_places{patterns.structure.size}_pieces{len(base)}_{mark}"


def seconds_for(patterns: Patterns) -> float:
    """A guess at how long it takes to build or read the tables."""
    speeds = (
        READ_A_SECOND if store.header_of(name_of(patterns, group)) else BUILT_A_SECOND * thread_count()
        for group in range(len(patterns.sizes))
    )
    return math.fsum(size / speed for size, speed in zip(patterns.sizes, speeds, strict=True))


def load(patterns: Patterns, job: Job) -> Array:
    """All the tables, end to end. A large one is read from the store, or else built and put there."""
    sizes, purpose = patterns.sizes.tolist(), "This pattern database"
    names = [name_of(patterns, group) for group in range(len(sizes))]
    missing = [size for size, name in zip(sizes, names, strict=True) if not store.header_of(name)]
    require_memory(sum(sizes), purpose, "Choose smaller groups.")
    require_disk(sum(size for size in missing if size >= STORED_FROM), store.folder(), purpose)
    entries = on_huge_pages(sum(sizes), np.uint8) if sum(sizes) > 1 << 20 else np.zeros(sum(sizes), np.uint8)
    with job.on_all_cores() as wide:
        for group, table in enumerate(np.split(entries, np.cumsum(sizes)[:-1])):
            if table.size < STORED_FROM:
                build(patterns, group, table, wide)
            else:
                _fetch(patterns, group, names[group], table, wide)
    return frozen(entries)


def _fetch(patterns: Patterns, group: int, name: str, table: Array, job: Job) -> None:
    def tested() -> Array:
        if wrong := wrong_entries(patterns, group, build(patterns, group, table, job)):
            raise FewestError(f"{wrong} sampled entries of the new table {name} are wrong. Is the memory sound?")
        return table

    store.fetch(name, tested, job, into=table)


def wrong_entries(patterns: Patterns, group: int, table: Array) -> int:
    """In a sample. Each entry must be one more than its least neighbour, or else be the target's."""
    wrong, size = 0, patterns.structure.size
    target, moves = patterns.rank(patterns.homes.target, group), np.argsort(patterns.structure.goes_to)
    for rank in np.random.default_rng(0).integers(table.size, size=SAMPLES).tolist():
        state = patterns.pattern(rank, group, size)
        least = min(int(table[patterns.rank(state[move], group)]) for move in moves)
        wrong += int(table[rank]) != (0 if rank == target else min(least + 1, UNREACHED - 1))
    return wrong
