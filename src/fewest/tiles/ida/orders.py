"""In which order a depth-first search tries the blank's moves. Only its last iteration depends on that."""

from typing import Any, NamedTuple

from fewest.core.errors import InputError
from fewest.tiles.puzzle import MOVES


class Order(NamedTuple):
    first: str  # at the start
    after: tuple[str, ...]  # by the last move: Right, Down, Left, Up


DEFAULT = Order(MOVES, (MOVES,) * len(MOVES))
WONGS = Order("RDLU", ("RUDL", "DLRU", "LDUR", "URLD"))  # straight on, and then the two turns


def order_named(name: Any) -> Order:
    letters = name.strip().upper() if isinstance(name, str) else ""
    if letters == "WONG":
        return WONGS
    if sorted(letters) != sorted(MOVES):
        raise InputError(f"An order is 'wong', or each of the letters R, D, L and U once, as in 'ULRD'; not {name!r}.")
    return Order(letters, (letters,) * len(MOVES))
