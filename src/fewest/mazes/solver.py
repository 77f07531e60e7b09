"""Solving mazes."""

from typing import Any

from fewest.core.errors import InputError
from fewest.mazes import heuristics
from fewest.mazes.maze import CellLike, Maze, MazeLike
from fewest.mazes.result import MazeResult
from fewest.search import solving


def solve(
    maze: MazeLike,
    *,
    start: "CellLike | None" = None,
    end: "CellLike | None" = None,
    method: str = "auto",
    heuristic: heuristics.HeuristicLike = "auto",
    threads: int | None = None,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    progress: bool = True,
    **more: Any,
) -> MazeResult:
    """The fewest steps that collect every coin and then reach the end. The route may cross the end early.

    Args:
        maze: A Maze, its text, or a grid of 0 (open), 1 (wall) and 2 (coin).
        start: In place of the maze's own.
        end: In place of the maze's own: a cell, 'any' or 'start'.
        method: 'permutations', 'held-karp', 'integer-program', or 'auto' for the fastest. Or one of `search.methods()`,
            such as 'a-star', which also takes the further options of `search.solve`.
        heuristic: Selects a-star: 'none', 'manhattan', 'farthest-coin', 'spanning-tree', or a function f(here,
            coins_left, distances).
        threads: How many to use. By default, all cores.
        time_limit: Seconds. When they run out, the best route so far is `bounded`, with a proved lower bound.
        memory_limit: Bytes for the tables, or for a general method's nodes. Those get 1 GB by default, or half the free
            memory if less.
        progress: Whether long work shows its progress.
        **more: The further options of `search.solve`, for a general method.

    Returns:
        The status, the route and its length.

    Examples:
        >>> mazes.solve("S.C\\n..E").moves
        'RRD'
    """
    limits: dict[str, Any] = {"threads": threads, "time_limit": time_limit, "memory_limit": memory_limit}
    checked = Maze(maze, start=start, end=end)
    result: MazeResult = solving.solve(checked, method=method, heuristic=heuristic, progress=progress, **limits, **more)
    return result


def shortest_steps(
    maze: MazeLike, start: "CellLike | None" = None, end: "CellLike | None" = None, **options: Any
) -> int:
    """The fewest steps that collect every coin and then reach the end.

    Args:
        maze: A Maze, its text, or a grid of 0 (open), 1 (wall) and 2 (coin).
        start: In place of the maze's own.
        end: In place of the maze's own: a cell, 'any' or 'start'.
        **options: Those of `solve`.

    Returns:
        The steps, or -1 if a coin or the end cannot be reached.
    """
    result = solve(maze, start=start, end=end, **options)
    if result.status == "unsolvable":
        return -1
    if result.status != "optimal" or result.length is None:
        raise (TimeoutError if "time_limit" in options else InputError)(
            f"The fewest steps were not proved. {result.note} mazes.solve returns what was found."
        )
    return result.length
