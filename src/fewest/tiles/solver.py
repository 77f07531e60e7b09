"""Solving boards."""

import os
from collections.abc import Iterable
from typing import Any

from fewest.core.cluster import Client
from fewest.tiles.board import BoardLike, as_board, as_boards
from fewest.tiles.heuristics.catalogue import HeuristicLike
from fewest.tiles.references.admin import References
from fewest.tiles.result import TileResult
from fewest.tiles.search import driver
from fewest.tiles.search.options import Options


def solve(
    board: BoardLike,
    *,
    heuristic: HeuristicLike = "auto",
    method: str = "auto",
    reductions: str | Iterable[str] = "all",
    weight: float = 1,
    threads: int | None = None,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    references: bool | References = False,
    client: Client | None = None,
    progress: bool = True,
) -> TileResult:
    """The fewest moves that take a board to its goal.

    heuristic     A name such as 'manhattan' or 'max(pdb-6-6-3,walking-distance)', or a function
                  f(tiles, goal, width). 'auto' takes the best, and builds tables only for a board that needs them.
    method        IDA* as 'batched' (the fastest) or 'depth-first' (any heuristic and board; its counts repeat
                  exactly), or 'a-star', or 'bfs'. 'auto' takes the fastest, or depth-first if you choose reductions.
    reductions    For IDA*: 'all', 'none' (only the move back is pruned), or some of 'symmetry', 'circular',
                  'starting-order' and 'automaton'.
    weight        Accept a solution of up to this many times the fewest moves. math.inf gives one at once.
    threads       All cores by default.
    time_limit    Seconds of search. Compiling and building tables do not count.
    memory_limit  Bytes for the nodes of 'a-star' and 'bfs'; by default 1 GB, or half the free memory if less.
    checkpoint    A file in which IDA* saves its progress, and from which it resumes.
    references    Use reference boards, and learn slow ones: True for your collection, or a tiles.References.
    client        A Dask client, whose workers share the board's large iterations.
    """
    options = Options.checked(
        heuristic=heuristic,
        method=method,
        reductions=reductions,
        weight=weight,
        threads=threads,
        time_limit=time_limit,
        memory_limit=memory_limit,
        checkpoint=checkpoint,
        references=references,
        client=client,
    )
    [result] = driver.results([as_board(board)], options, progress)
    return result


def solve_all(boards: Iterable[BoardLike], *, progress: bool = True, **options: Any) -> list[TileResult]:
    """Solve many boards, a board to a thread or Dask worker. The options are `solve`'s; limits hold for each board."""
    return list(driver.results(as_boards(boards), Options.checked(**options), progress))
