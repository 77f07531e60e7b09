"""Puzzles for `search.solve`, a file each. The functions here give instances: a domain, a start and a goal."""

from typing import TYPE_CHECKING

from fewest.domains.cube import cube
from fewest.domains.graph import graph, romania
from fewest.domains.grid import grid, scenarios
from fewest.domains.hanoi import hanoi
from fewest.domains.pancake import burnt_pancake, pancake
from fewest.domains.permutations import permutations
from fewest.domains.random_starts import random_instances
from fewest.domains.topspin import topspin

if TYPE_CHECKING:
    from fewest.domains.heavy import HeavyTiles
    from fewest.tiles.board import BoardLike


def heavy_tiles(board: "BoardLike") -> "HeavyTiles":
    """A board on which sliding tile t costs t. Moves are the blank's, and its heuristic is 'manhattan', weighted so.

    Args:
        board: A Board, or what makes one: rows of tiles, or text.

    Returns:
        An instance, for `search.solve`.
    """
    from fewest.domains.heavy import HeavyTiles  # which imports all of `tiles`

    return HeavyTiles(board)


__all__ = [
    "burnt_pancake",
    "cube",
    "graph",
    "grid",
    "hanoi",
    "heavy_tiles",
    "pancake",
    "permutations",
    "random_instances",
    "romania",
    "scenarios",
    "topspin",
]
