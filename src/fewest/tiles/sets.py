"""Published sets of boards, with their published optimal lengths."""

from importlib import resources
from typing import NamedTuple

from fewest.core.errors import one_of
from fewest.tiles.board import Board


class NamedSet(NamedTuple):
    goal: str
    citation: str


SETS = {
    "korf100": NamedSet("first", "Korf (1985), Depth-first iterative-deepening, Artificial Intelligence 27"),
    "korf-felner50": NamedSet(
        "first", "Korf and Felner (2002), Disjoint pattern database heuristics, Artificial Intelligence 134"
    ),
    "six-boards": NamedSet("last", "Meisze Wong, 15 Puzzle Optimal Solver"),
    "eighty-moves": NamedSet("last", "Korf and Schultze (2005), who showed that there are 17"),
}
"""The published sets by name, each with its goal and its citation."""


def named_set(name: str) -> list[Board]:
    """The boards of a published set.

    Args:
        name: 'korf100', 'korf-felner50', 'six-boards' or 'eighty-moves'. `SETS` has their citations.

    Returns:
        The boards, with the goal that they were published for. In Korf's two sets, the blank comes first.
    """
    return [Board(row[0], goal=SETS[name].goal) for row in _rows(name)]


def published_lengths(name: str) -> list[int]:
    """The published optimal lengths of a set's boards.

    Args:
        name: As in `named_set`.

    Returns:
        The lengths, in the boards' order.
    """
    return [int(row[1]) for row in _rows(name)]


def published_nodes(name: str) -> list[int]:
    """For korf-felner50: the nodes that the paper's search generated."""
    return [int(row[2]) for row in _rows(name)]


def starting_references() -> list[tuple[Board, str]]:
    """The 80-move boards, each with a solution that fewest found."""
    return [(Board(row[0]), row[2]) for row in _rows("eighty-moves")]


def _rows(name: str) -> list[list[str]]:
    text = (resources.files(__package__) / "data" / f"{one_of('set', name, SETS)}.csv").read_text()
    return [line.split(",") for line in text.splitlines() if line[0].isdigit()]
