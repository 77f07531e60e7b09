"""The result of a general search."""

import html
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fewest.compiler.jit import Array
from fewest.core.costs import as_number, in_words
from fewest.core.result import PuzzleResult
from fewest.core.words import MOST_CHARACTERS, counted


@dataclass(frozen=True, kw_only=True, repr=False)
class SearchResult(PuzzleResult):
    """The result of a general search. It has the fields of every `fewest.Result`, and these.

    Attributes:
        instance: The puzzle.
        moves: As the instance names them.
        path: The `states`, as the domain has them.
    """

    instance: Any
    moves: tuple[Any, ...] | None = None
    path: list[Array] = field(default_factory=list, compare=False)

    @property
    def states(self) -> tuple[Any, ...]:
        """Every state along the solution, from the start to the goal."""
        return tuple(map(self.instance.decode, self.path))

    @property
    def puzzle(self) -> Any:
        return self.instance

    def to_dict(self) -> dict[str, Any]:
        moves = None if self.moves is None else [_for_json(move) for move in self.moves]
        return super().to_dict() | {"moves": moves}

    def describe(self) -> list[str]:
        count = len(self.moves or ())
        cost = "" if self.length == count else f", at a cost of {in_words(self.length or 0)}"
        lines = [self.headline(counted(count, "move") + cost)]
        if self.instance.about:
            lines.append(self.instance.about)
        if self.moves:
            names = list(map(str, self.moves))
            text = (", " if any(" " in name for name in names) else " ").join(names)
            lines.append(f"Moves: {text if len(text) <= MOST_CHARACTERS else text[:MOST_CHARACTERS] + ' [...]'}")
        if self.iterations or self.expanded:
            lines.append(self.effort())
        return lines

    def _repr_html_(self) -> str:
        shown = self.path if self.instance.shows_route and self.path else [self.instance.start]
        image = self.instance.picture(shown).as_html("The puzzle")
        return f"<div>{image}</div>" + "<br>".join(map(html.escape, self.describe()))


def _for_json(move: Any) -> Any:
    if isinstance(move, np.generic) and not isinstance(move, str):
        return as_number(move)
    return move if isinstance(move, str | int | float | None) else str(move)
