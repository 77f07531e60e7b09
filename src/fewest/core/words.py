"""Wording for messages and results."""

import itertools
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager

from fewest.core.errors import InputError

MOST_CHARACTERS = 1500  # in a list for people


def split_outside_brackets(text: str) -> list[str]:
    """Split at the commas that are not inside brackets."""
    parts = [""]
    for character in text:
        if character == "," and parts[-1].count("(") == parts[-1].count(")"):
            parts.append("")
        else:
            parts[-1] += character
    return parts


def quoted(text: str, most: int = 40) -> str:
    """A user's text, short and safe enough for a message."""
    return repr(text if len(text) <= most else text[: most - 3] + "...")


def in_runs(moves: str) -> str:
    """Such as 'R3 D L2', and cut short if that is long."""
    runs = ((move, len(list(run))) for move, run in itertools.groupby(moves))
    return textwrap.shorten(" ".join(f"{move}{count}" if count > 1 else move for move, count in runs), MOST_CHARACTERS)


def counted(count: float, noun: str) -> str:
    """Such as '1 move' and '2 moves'."""
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put a file or a line in front of any InputError's message."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
