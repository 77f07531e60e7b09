"""One reference, and its form in files and requests."""

import re
from typing import Any, NamedTuple

from fewest.core.errors import InputError
from fewest.core.words import quoted
from fewest.tiles.board import Board, goal_name
from fewest.tiles.moves import play

MAX_TEXT = 2000  # characters in a board, a goal or a solution


class Reference(NamedTuple):
    board: Board
    moves: str  # a shortest solution, as the blank's letters

    def to_dict(self) -> dict[str, str]:
        return {"board": self.board.typed(), "goal": goal_name(self.board.puzzle), "moves": self.moves}

    @classmethod
    def from_dict(cls, fields: Any) -> "Reference":
        """Checks that the moves solve the board. That does not prove them the fewest."""
        texts: list[Any] = [fields.get(key) if isinstance(fields, dict) else None for key in ("board", "goal", "moves")]
        if not all(isinstance(text, str) and len(text) <= MAX_TEXT for text in texts):
            raise InputError(f"A reference has a board, a goal and moves, each as text of up to {MAX_TEXT} characters.")
        board, moves = Board.parse(texts[0], goal=texts[1], format="typed"), texts[2]
        if not re.fullmatch("[UDLR]*", moves) or play(board.puzzle, board.tiles, moves) != board.puzzle.goal:
            raise InputError(f"The moves {quoted(moves)} do not solve {board.typed()}.")
        return cls(board, moves)
