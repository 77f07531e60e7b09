"""The result of solving a maze."""

import itertools
import textwrap
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from fewest.core.cells import Cell
from fewest.core.result import PuzzleResult
from fewest.core.words import MOST_CHARACTERS, counted, in_runs
from fewest.mazes.maze import Maze
from fewest.mazes.symbols import WALL

LETTERS = {(0, 1): "R", (1, 0): "D", (0, -1): "L", (-1, 0): "U"}
_SIDES = {(0, 1): 1, (1, 0): 2, (0, -1): 4, (-1, 0): 8}
_LINES = " ╶╷┌╴─┐┬╵└│├┘┴┤┼"  # by the sum of the sides that the route crosses


def coins_along(maze: Maze, path: list[Cell]) -> list[Cell]:
    coins = set(maze.coins)
    return list(dict.fromkeys(cell for cell in path if cell in coins))


def why_unreachable(maze: Maze, cell: Cell) -> str:
    what = "The end" if cell == maze.last_cell else "The coin at"
    why = "is inside a wall" if maze.grid[cell] == WALL else f"cannot be reached from {maze.start}"
    return f"{what} {cell} {why}."


@dataclass(frozen=True, kw_only=True, repr=False)
class MazeResult(PuzzleResult):
    """The result of solving a maze. It has the fields of every `fewest.Result`, and these.

    Attributes:
        maze: The maze.
        path: Every cell of the route, the start included.
        order: The coins, as they are collected.
        unreachable: A coin or the end, if the maze is unsolvable.
    """

    maze: Maze
    length: int | None = None
    lower_bound: int | None = None
    path: list[Cell] | None = None
    order: list[Cell] | None = None
    unreachable: Cell | None = None

    @property
    def puzzle(self) -> Maze:
        return self.maze

    @property
    def moves(self) -> str:
        """The path as U, D, L and R."""
        return "".join(LETTERS[b[0] - a[0], b[1] - a[1]] for a, b in itertools.pairwise(self.path or ()))

    @property
    def states(self) -> tuple[tuple[Cell, frozenset[Cell]], ...]:
        """Each cell of the route, with the coins that are left there."""
        left, states = frozenset(self.maze.coins), []
        for cell in self.path or ():
            if cell in left:
                left -= {cell}
            states.append((cell, left))
        return tuple(states)

    def to_dict(self) -> dict[str, Any]:
        own = ("path", "order", "unreachable")
        return super().to_dict() | {key: getattr(self, key) for key in own}

    def drawing(self, *, plain: bool = False) -> str:
        """The maze with its route, for a terminal. A plain one is in ASCII."""
        if plain:
            return "\n".join(map("".join, self.maze.symbols(self.path or ()).tolist()))
        sides = defaultdict[Cell, int](int)
        for here, there in itertools.pairwise(self.path or ()):
            sides[here] |= _SIDES[there[0] - here[0], there[1] - here[1]]
            sides[there] |= _SIDES[here[0] - there[0], here[1] - there[1]]

        def cell(row: int, column: int, symbol: str) -> str:
            crossed = sides.get((row, column), 0)
            mark = {".": _LINES[crossed], "C": "●"}.get(symbol, symbol)
            return "██" if symbol == "#" else mark + ("─" if crossed & 1 else " ")

        rows = enumerate(self.maze.symbols().tolist())
        return "\n".join("".join(cell(r, c, symbol) for c, symbol in enumerate(row)).rstrip() for r, row in rows)

    def describe(self) -> list[str]:
        """Lines for people."""
        lines = [self.headline(counted(self.length or 0, "step"))]
        if self.length:
            lines.append(f"Moves: {in_runs(self.moves)}")
        if self.order:
            coins = " ".join(f"{row},{column}" for row, column in self.order)
            lines.append(textwrap.shorten(f"Coins: {coins}", MOST_CHARACTERS))
        if self.method:
            lines.append(self.effort() if self.heuristic else f"{self.seconds:.3g} s by {self.method}")
        return lines

    def _repr_html_(self) -> str:
        return (self.maze._repr_html_(self.path or ()) or "") + super()._repr_html_()
