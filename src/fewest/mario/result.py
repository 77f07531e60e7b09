"""The results of levels, games and the two reductions."""

from dataclasses import dataclass
from typing import Any

from fewest.core.result import PuzzleResult, Result
from fewest.core.words import counted, in_runs
from fewest.mario import rules
from fewest.mario.formulas import Formula
from fewest.mario.level import Game, Level
from fewest.mario.macro import Attempt, Edge

LEGEND = "Right, Left, Wait, Down; lower case holds jump"


@dataclass(frozen=True, kw_only=True, repr=False)
class MarioResult(Result):
    length: int | None = None
    lower_bound: int | None = None

    @property
    def solvable(self) -> bool | None:
        """None if a limit came first."""
        return None if self.gave_up else self.status != "unsolvable"

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"solvable": self.solvable}

    def _effort(self) -> str:
        return f"{self.expanded:,} states expanded in {self.time_taken()}, by {self.method}"


@dataclass(frozen=True, kw_only=True, repr=False)
class LevelResult(MarioResult, PuzzleResult):
    """The result of solving a level. It has the fields of every `fewest.Result`, where `length` is in ticks.

    Attributes:
        level: The level.
        moves: A letter for each tick: R, L, W (wait) or D (down), in lower case while jump is held.
    """

    level: Level
    moves: str | None = None

    @property
    def puzzle(self) -> Level:
        return self.level

    def states(self) -> list[rules.State]:
        """Before the first tick, and after each."""
        return rules.replay(self.level, self.moves or "")

    @property
    def path(self) -> list[tuple[int, int]] | None:
        """Mario's (x, y) in each of those."""
        return None if self.moves is None else [(state.x, state.y) for state in self.states()]

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"moves": self.moves}

    def drawing(self, columns: int = 100) -> str:
        """The level with the path as *, in strips for a terminal."""
        rows = [list(row.replace("-", " ")) for row in self.level.rows]
        for x, y in self.path or ():
            rows[min(y, len(rows) - 1)][x] = "*"
        starts = range(0, self.level.width, columns)
        strips = ["\n".join("".join(row[x : x + columns]).rstrip() for row in rows).strip("\n") for x in starts]
        return "\n\n".join(strips)

    def describe(self) -> list[str]:
        moves = [f"Moves ({LEGEND}): {in_runs(self.moves)}"] if self.moves else []
        return [self.headline(counted(self.length or 0, "tick")), *moves, self._effort()]

    def _repr_html_(self) -> str:
        return (self.level._repr_html_(self.path or ()) or "") + super()._repr_html_()


@dataclass(frozen=True, kw_only=True, repr=False)
class FormulaResult(LevelResult):
    """The result of solving a formula's level. It is `solvable` just if the formula is true.

    Attributes:
        formula: The formula.
    """

    formula: Formula

    def describe(self) -> list[str]:
        truth = {True: "The formula is true.", False: "The formula is false.", None: "The formula is not decided."}
        size = f"Its level has {self.level.width:,} columns and {counted(len(self.level.doors), 'door')}."
        return [f"{truth[self.solvable]} {size}", super().describe()[0], self._effort()]


@dataclass(frozen=True, kw_only=True, repr=False)
class GameResult(MarioResult):
    """The result of solving a game. `optimal` here means that the rescue is proved; the plan may not be quickest.

    Attributes:
        game: The game.
        plan: The attempts, in order.
        edges: Those of the macro-graph.
        wealth: The most that each of its nodes can be reached with, in coins: from inf to -inf.
    """

    game: Game
    plan: tuple[Attempt, ...] | None = None
    edges: tuple[Edge, ...] = ()
    wealth: tuple[float, ...] = ()

    @property
    def deaths(self) -> int:
        return sum(attempt.times for attempt in self.plan or () if attempt.outcome == "dead")

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"plan": self.plan and [attempt._asdict() for attempt in self.plan]}

    def describe(self) -> list[str]:
        lines = [f"The princess is rescued, after {counted(self.deaths, 'death')}." if self.plan else self.headline("")]
        for level, from_checkpoint, _, outcome, coins, times in self.plan or ():
            place, ending = "checkpoint" if from_checkpoint else "start", "the flag" if outcome == "won" else "a death"
            lines.append(
                f"Level {level}, from the {place}: {counted(coins, 'coin')} and {ending}"
                + (f", {times} times" if times > 1 else "")
            )
        return [*lines, self._effort()]


@dataclass(frozen=True, kw_only=True, repr=False)
class KnapsackResult(MarioResult):
    """The result of `solve_encoded`. `length` is the fewest ticks in the choice level that earn enough lives.

    Attributes:
        game: The game.
        items: The stretches that Mario walks, from 0.
        coins: The most that he can collect.
    """

    game: Game
    items: tuple[int, ...] | None = None
    coins: int | None = None

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"items": self.items, "coins": self.coins}

    def describe(self) -> list[str]:
        verdict = {True: "Solvable.", False: "Not solvable.", None: "The time ran out."}[self.solvable]
        walked = (
            [f"He walks the items {list(self.items)}, counted from 0, in {self.length:,} ticks."] if self.items else []
        )
        size = f"The game has {self.game.cells:,} cells, encoded in {len(str(self.game)):,} characters."
        return [f"{verdict} {self.note}".strip(), *walked, size]
