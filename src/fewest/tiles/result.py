"""The result of solving a board."""

from dataclasses import dataclass
from typing import Any

from fewest.core.result import PuzzleResult
from fewest.core.words import counted
from fewest.tiles.board import Board, goal_name
from fewest.tiles.moves import NOTATIONS


@dataclass(frozen=True, kw_only=True, repr=False)
class TileResult(PuzzleResult):
    """The result of solving a board. It has the fields of every `fewest.Result`, and these.

    Attributes:
        board: The start, with its goal.
        moves: The blank's moves, as U, D, L and R. `Board.write_moves` gives other notations.
    """

    board: Board
    length: int | None = None
    lower_bound: int | None = None
    moves: str | None = None

    @property
    def puzzle(self) -> Board:
        return self.board

    @property
    def states(self) -> tuple[Board, ...]:
        """Every board along the solution, from the start to the goal. Empty without a solution."""
        return () if self.moves is None else tuple(self.boards())

    def boards(self) -> list[Board]:
        """The start, and the board after each move."""
        path = [self.board]
        for move in self.moves or "":
            path.append(path[-1].after(move))
        return path

    def to_dict(self) -> dict[str, Any]:
        values = {"board": self.board.typed(), "goal": goal_name(self.board.puzzle)} | super().to_dict()
        return values | {"moves": self.moves}

    def describe(self, notation: str = "blank") -> list[str]:
        """Lines for people."""
        lines = [self.headline(counted(self.length or 0, "move"))]
        if self.moves:
            lines.append(f"{self.board.write_moves(self.moves, notation=notation)}  ({NOTATIONS[notation]})")
        if self.iterations or self.expanded:
            lines.append(self.effort())
        elif self.method == "references":
            lines.append("From the references, without a search")
        return lines

    def _repr_html_(self) -> str:
        text = super()._repr_html_()
        style = "display:flex;gap:12px;align-items:center;overflow-wrap:anywhere"
        return f'<div style="{style}"><div style="flex:none">{self.board._repr_html_()}</div><div>{text}</div></div>'
