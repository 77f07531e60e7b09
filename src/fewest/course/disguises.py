"""A graph is written with letters. A search must work whatever its states are, so it may be handed others."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

TAKES_APART = "It takes a state apart, as `+=` and `*` do, or takes it for a path. A path of one state is `[state]`."


@dataclass(frozen=True, repr=False)
class State:
    """Like a board, it can be hashed and tested by ==, and no more."""

    _letter: str

    def __repr__(self) -> str:
        return f"<{self._letter}>"


class Disguise(NamedTuple):
    state: Callable[[str], Any]  # for a letter
    cause: str = ""  # of a failure that needs this disguise
    numbers_actions: bool = False

    def cause_of(self, fault: str) -> str:
        """Letters and numbers forgive more than comparing, so only the error tells which mistake this one shows."""
        return TAKES_APART if self is UNORDERED and "not supported between" not in fault else self.cause

    def in_words(self, letters: list[str]) -> str:
        if self is PLAIN:
            return ""
        if self is UNORDERED:
            return "; its states are objects that cannot be compared by <"
        names = ", ".join(f"{letter} is {self.state(letter)!r}" for letter in letters)
        return f"; to your function, {names}" + (", and actions are numbers" if self.numbers_actions else "")


def _numbered_from(zero: str) -> Disguise:
    return Disguise(
        lambda letter: (ord(letter) - ord(zero)) % 26,
        "It works only if states and actions are text. They can be anything. Mind that `if` takes a 0 for false.",
        numbers_actions=True,
    )


PLAIN = Disguise(str)
RENAMED = Disguise(
    lambda letter: f"town {letter}",
    'It relies on what states are called, as `state == "G"` does. Use the start that it is given, and '
    "`problem.is_goal` or the goal that it is given. Or: " + TAKES_APART,
)
UNORDERED = Disguise(
    State,
    "It needs more of a state than == and a hash. On a tie, Python compares the next parts of two tuples, and boards "
    "cannot be compared. In a heap, put a number from a counter before the state. To `min` or `sorted`, give a `key`.",
)
OTHERS = (RENAMED, UNORDERED, *map(_numbered_from, "SAG"))
