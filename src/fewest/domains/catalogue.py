"""Every kind of puzzle by name, for the command line; and puzzles from bare values, for the lab.

The large packages are imported on use, so that a command on a small domain starts quickly.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from fewest.core.errors import InputError
from fewest.domains.cube import read as read_cube
from fewest.domains.graph import read as read_graph
from fewest.domains.grid import grid
from fewest.domains.grid import read as read_grid
from fewest.domains.hanoi import read as read_hanoi
from fewest.domains.pancake import read as read_pancake
from fewest.domains.pancake import read_burnt
from fewest.domains.permutations import read as read_permutations
from fewest.domains.topspin import read as read_topspin
from fewest.search.instance import Instance, instance_of


def _read_tiles(source: str, goal: str | None = None, shape: str | None = None) -> Sequence[Any]:
    """Boards, as `fewest solve` reads them."""
    from fewest.tiles.inputs import read_inputs

    return read_inputs([source], goal, shape, "auto")


def _read_heavy_tiles(source: str, goal: str | None = None, shape: str | None = None) -> Sequence[Any]:
    """Boards, as `fewest solve` reads them."""
    from fewest.domains.heavy import HeavyTiles

    return list(map(HeavyTiles, _read_tiles(source, goal, shape)))


def _read_maze(source: str, start: str | None = None, goal: str | None = None) -> Sequence[Any]:
    """A file, as `fewest maze` reads it."""
    from fewest import mazes

    return [mazes.read_maze(source, start=start, end=goal)]


def _read_level(source: str, start: str | None = None) -> Sequence[Any]:
    """A level, as `fewest mario level` reads it."""
    from fewest.mario.formats import level_named_or_read

    return [level_named_or_read(source, start=start)]


# A reader takes one input and the flags that it names, and returns puzzles. Its docstring is its help.
READERS: dict[str, Callable[..., Sequence[Any]]] = {
    "pancake": read_pancake,
    "burnt-pancake": read_burnt,
    "topspin": read_topspin,
    "cube": read_cube,
    "permutations": read_permutations,
    "hanoi": read_hanoi,
    "graph": read_graph,
    "grid": read_grid,
    "tiles": _read_tiles,
    "heavy-tiles": _read_heavy_tiles,
    "maze": _read_maze,
    "mario": _read_level,
}


def as_puzzles(values: Any) -> list[Any]:
    """Bare text, lists and arrays are boards; or mazes, if a Maze is among them."""
    from fewest import mazes, tiles

    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError("Expected a list of puzzles. See tiles.named_set, tiles.random_boards and fewest.domains.")
    listed = list(values)
    kind = mazes.Maze if any(isinstance(value, mazes.Maze) for value in listed) else tiles.Board
    return [value if _is_puzzle(value) else kind(value) for value in listed]


def as_puzzle(value: Any) -> Any:
    """A bare value is a board. Failing that, a drawing or a table of 0, 1 and 2 is a maze; with costs, a grid."""
    from fewest import mazes, tiles

    if _is_puzzle(value):
        return value
    try:
        return tiles.Board(value)
    except InputError:
        text = str(value.tolist() if hasattr(value, "tolist") else value)
        if "S" in text and re.search(r"[3-9]", text):
            return grid(value)
        if re.search(r"[#%S]", text) or set(re.findall(r"\d", text)) - {"2"} in ({"0"}, {"0", "1"}):
            return mazes.Maze(value)
        raise


def default_puzzle(shape: Any = None, goal: Any = None) -> Any:
    """What the lab works on when it is given no puzzle."""
    from fewest import tiles

    return tiles.Board.solved((3, 3) if shape is None else shape, goal="last" if goal is None else goal)


def _is_puzzle(value: Any) -> bool:
    return isinstance(value, Instance) or instance_of.dispatch(type(value)) is not instance_of.dispatch(object)
