"""Solving boards."""

import os
from collections.abc import Iterable
from typing import Any

from fewest.runtime.cluster import Client
from fewest.search import solving
from fewest.tiles.board import BoardLike, as_board, as_boards
from fewest.tiles.heuristics.catalogue import HeuristicLike
from fewest.tiles.references.admin import References
from fewest.tiles.result import TileResult


def solve(
    board: BoardLike,
    *,
    heuristic: HeuristicLike = "auto",
    method: str = "auto",
    reductions: str | Iterable[str] = "all",
    order: str | None = None,
    weight: float | None = None,
    anytime: bool = False,
    threads: int | None = None,
    time_limit: float | None = None,
    node_limit: int | None = None,
    memory_limit: int | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    references: bool | References = False,
    client: Client | None = None,
    progress: bool = True,
    **more: Any,
) -> TileResult:
    """The fewest moves that take a board to its goal.

    Args:
        board: A Board, or what makes one: rows of tiles, or text.
        heuristic: A name such as 'manhattan' or 'max(pdb-6-6-3,walking-distance)', or a function f(tiles, goal, width)
            or f(state). 'auto' takes the best, and builds tables only for a board that needs them.
        method: The tuned IDA*, as 'batched' (the fastest up to 4x4), 'both-ends' (the fastest on a hard 24-puzzle) or
            'depth-first' (any heuristic and board; its counts repeat exactly); or one of `search.methods()`, such as
            'a-star', which also takes the further options of `search.solve`. 'auto' takes the fastest, or depth-first
            if you choose reductions.
        reductions: For the tuned IDA*: 'all', 'none' (only the move back is pruned), or some of 'symmetry', 'circular',
            'starting-order' and 'automaton'. 'wong-symmetry' and 'wong-circular' are the source's own forms.
        order: For depth-first: the order of the blank's moves, such as Korf's 'ULRD'; or 'wong'. By default, 'RDLU'.
        weight: Accept a solution of up to this many times the fewest moves. With the tuned IDA*, math.inf gives one at
            once. With 'a-star', this is weighted A*.
        anytime: Have a solution at once, and shorten it until it is proved, a limit comes, or Ctrl-C is pressed. The
            result is the best so far, with a proved lower bound and its `history`.
        threads: All cores by default.
        time_limit: Seconds of search. Compiling and building tables do not count.
        node_limit: Expansions, on one thread. 'batched' and 'both-ends' may pass it by a batch.
        memory_limit: Bytes for the heuristic's tables, and the nodes of a search that keeps them. By default the nodes
            get 1 GB at most, and each may take half the free memory.
        checkpoint: A file in which the tuned IDA* saves its progress, and from which it resumes.
        references: Use reference boards, and learn slow ones: True for your collection, or a tiles.References.
        client: A Dask client, whose workers share the board's large iterations.
        progress: Whether long work shows its progress.
        **more: The further options of `search.solve`, for a general method.

    Returns:
        The status, the moves and the counts.

    Examples:
        >>> tiles.solve("1 2 3/4 5 6/0 7 8").moves
        'RR'
    """
    result: TileResult = solving.solve(
        as_board(board),
        progress=progress,
        heuristic=heuristic,
        method=method,
        reductions=reductions,
        order=order,
        weight=weight,
        anytime=anytime,
        threads=threads,
        time_limit=time_limit,
        node_limit=node_limit,
        memory_limit=memory_limit,
        checkpoint=checkpoint,
        references=references,
        client=client,
        **more,
    )
    return result


def solve_all(boards: Iterable[BoardLike], *, progress: bool = True, **options: Any) -> list[TileResult]:
    """Solve many boards, a board to each thread or Dask worker.

    Args:
        boards: Boards, or what makes them.
        progress: Whether long work shows its progress.
        **options: Those of `solve`. Limits hold for each board.

    Returns:
        The results, in the boards' order.
    """
    return solving.solve_all(as_boards(boards), progress=progress, **options)
