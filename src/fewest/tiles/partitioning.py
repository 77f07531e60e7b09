"""Finding a good partition of a board's tiles."""

from collections.abc import Iterable
from typing import Any

from fewest.heuristics import partitions
from fewest.tiles.board import Board, BoardLike, ShapeLike
from fewest.tiles.domain import BoardInstance
from fewest.tiles.heuristics.groupings import TileGroupings


def best_partition(
    sizes: Iterable[int],
    *,
    shape: "ShapeLike | None" = None,
    goal: BoardLike = "last",
    blank_aware: bool = True,
    mirror: bool = True,
    **options: Any,
) -> Any:
    """Look for the pattern database that has the greatest mean estimate on random boards.

    Args:
        sizes: How many tiles each group has.
        shape: By default the smallest square that holds the tiles.
        goal: 'last', 'first' or 'snail', after where the blank ends up; or any board.
        blank_aware: As in `pattern_database`. It counts in the search too.
        mirror: Likewise.
        **options: Those of `heuristics.best_partition`.

    Returns:
        The best database that was found, as a heuristic. Its `groups` are the tiles.
    """
    checked = partitions.check_sizes(sizes)
    side = next((side for side in (2, 3, 4) if sum(checked) < side**2), 5)
    instance = BoardInstance(Board.solved(side if shape is None else shape, goal=goal))
    return partitions.best_partition(checked, on=TileGroupings(instance, bool(blank_aware), bool(mirror)), **options)
