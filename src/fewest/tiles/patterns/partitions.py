"""Which tiles go in which table.

Tables are built in one standard position: the board reflected so that it is no wider than tall and the
blank's goal is as near the last cell as it can get. So three sets of tables serve every 4x4 goal.
"""

import itertools
from collections.abc import Iterable

from fewest.core.errors import InputError, whole_number
from fewest.tiles.patterns.ranking import MAX_CELLS, MAX_MEMBERS
from fewest.tiles.puzzle import OFF_BOARD, Puzzle, Reflection, Shape, neighbour_table, reflections

Partition = tuple[tuple[int, ...], ...]

# As cells, with the blank last. The 15-puzzle's are Wong's; the 24-puzzle's is Korf and Felner's (2002).
PUBLISHED: dict[tuple[Shape, tuple[int, ...]], Partition] = {
    ((4, 4), (5, 5, 5)): ((2, 3, 6, 7, 11), (0, 1, 4, 8, 12), (5, 9, 10, 13, 14)),
    ((4, 4), (6, 6, 3)): ((0, 1, 2, 3, 4, 5), (8, 9, 10, 12, 13, 14), (6, 7, 11)),
    ((4, 4), (7, 8)): ((8, 9, 10, 11, 12, 13, 14), (0, 1, 2, 3, 4, 5, 6, 7)),
    ((5, 5), (6, 6, 6, 6)): (
        (12, 17, 18, 19, 22, 23),
        (10, 11, 15, 16, 20, 21),
        (3, 4, 8, 9, 13, 14),
        (0, 1, 2, 5, 6, 7),
    ),
}


def standard_position(puzzle: Puzzle) -> Reflection:
    upright = [r for r in reflections(puzzle.shape) if r.shape[0] >= r.shape[1]]
    return max(upright, key=lambda reflection: reflection.cells[puzzle.home[0]])


def by_sizes(puzzle: Puzzle, sizes: tuple[int, ...]) -> Partition:
    """Groups of tiles with these sizes: the published ones, else bands from the blank's end of the board."""
    if sum(sizes) != puzzle.size - 1:
        raise InputError(
            f"Groups of {'-'.join(map(str, sizes))} hold {sum(sizes)} tiles, but a "
            f"{puzzle.rows}x{puzzle.columns} board has {puzzle.size - 1}."
        )
    shape, cell_of = standard_position(puzzle)
    backwards = iter(range(puzzle.size - 2, -1, -1))
    groups = PUBLISHED.get((shape, sizes)) or tuple(tuple(itertools.islice(backwards, n)) for n in sizes)

    # Slide the blank from the last cell to its goal. The tiles that it passes keep their groups.
    now_at, blank, target = list(range(puzzle.size)), puzzle.size - 1, cell_of[puzzle.home[0]]
    while blank != target:
        _, _, left, up = neighbour_table(shape)[blank].tolist()
        step = left if left != OFF_BOARD and blank % shape[1] > target % shape[1] else up
        now_at[step], blank = blank, step
    tile_on = {cell_of[cell]: tile for cell, tile in enumerate(puzzle.goal)}
    return check(puzzle, [[tile_on[now_at[cell]] for cell in group] for group in groups])


def tidy(groups: Iterable[Iterable[int]]) -> Partition:
    """Disjoint groups of 1 to 8 tiles, as sorted tuples."""
    try:
        partition = tuple(tuple(sorted(whole_number("A tile in a group", t, 1) for t in group)) for group in groups)
    except TypeError:
        raise InputError(f"A partition is a list of groups of tiles, not {groups!r}.") from None
    if not partition or not all(1 <= len(group) <= MAX_MEMBERS for group in partition):
        raise InputError(f"A partition needs groups of 1 to {MAX_MEMBERS} tiles each.")
    tiles = sorted(itertools.chain(*partition))
    for tile, following in itertools.pairwise(tiles):
        if tile == following:
            raise InputError(f"Tile {tile} is in the partition twice, so its moves would be counted twice.")
    return partition


def check(puzzle: Puzzle, groups: Iterable[Iterable[int]]) -> Partition:
    """A tidy partition that fits the puzzle."""
    if puzzle.size > MAX_CELLS:
        raise InputError(
            f"Pattern databases fit boards of up to {MAX_CELLS} cells, not {puzzle.rows}x{puzzle.columns}. "
            "Use linear-conflict."
        )
    partition = tidy(groups)
    if (highest := max(map(max, partition))) >= puzzle.size:
        raise InputError(f"The partition has tile {highest}, which a {puzzle.rows}x{puzzle.columns} board lacks.")
    return partition
