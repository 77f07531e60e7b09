"""The result of solving a board."""

from dataclasses import dataclass
from typing import Any

from fewest.core.result import Result
from fewest.core.text import counted
from fewest.tiles.board import Board, goal_name
from fewest.tiles.moves import NOTATIONS


@dataclass(frozen=True, kw_only=True, repr=False)
class TileResult(Result):
    """The result of solving a board. It has the fields of every `fewest.Result`, and these.

    Attributes:
        board: The start, with its goal.
        moves: The blank's moves, as U, D, L and R. `Board.write_moves` gives other notations.
        estimate: The heuristic's value at the start.
        heuristic: The name of the heuristic that was used.
    """

    board: Board
    length: int | None = None
    lower_bound: int | None = None
    moves: str | None = None
    estimate: int | None = None
    heuristic: str = ""

    @property
    def puzzle(self) -> Board:
        return self.board

    def boards(self) -> list[Board]:
        """Every board along the solution, from the start to the goal."""
        path = [self.board]
        for move in self.moves or "":
            path.append(path[-1].after(move))
        return path

    def to_dict(self) -> dict[str, Any]:
        values = {"board": self.board.typed(), "goal": goal_name(self.board.puzzle)} | super().to_dict()
        return values | {"moves": self.moves, "estimate": self.estimate, "heuristic": self.heuristic}

    def describe(self, notation: str = "blank") -> list[str]:
        """Lines for people."""
        lines = [self.headline(counted(self.length or 0, "move"))]
        if self.moves:
            lines.append(f"{self.board.write_moves(self.moves, notation=notation)}  ({NOTATIONS[notation]})")
        if self.iterations or self.expanded:
            lines.append(self.effort(self.heuristic, self.estimate))
        elif self.method == "references":
            lines.append("From the references, without a search")
        return lines

    def _repr_html_(self) -> str:
        text = super()._repr_html_()
        style = "display:flex;align-items:center;overflow-wrap:anywhere"
        return f'<div style="{style}"><div>{self.board._repr_html_()}</div><div>{text}</div></div>'
