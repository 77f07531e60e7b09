"""A board as a problem for the plain-Python searches in `fewest.textbook`."""

from fewest.textbook import Problem
from fewest.tiles.board import Board, BoardLike, as_board


def problem(board: BoardLike) -> Problem[Board]:
    """A board as a problem for the searches in `fewest.textbook`. For a heuristic, try `lambda board: board.manhattan`.

    Args:
        board: A Board, or what makes one: rows of tiles, or text.

    Returns:
        A Problem whose states are boards, and whose actions are the blank's moves.
    """
    return Problem(
        start=as_board(board),
        is_goal=lambda state: state.is_solved,
        successors=lambda state: [(move, after, 1) for move, after in state.neighbours().items()],
    )
