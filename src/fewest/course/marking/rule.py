"""The rule of the assignments: an answer may not use a ready-made search, heuristic or table.

A call is judged by the code that it reaches, so its spelling does not matter.
"""

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

BARRED = (
    "fewest.",
    "networkx.algorithms.",
    "scipy.sparse.csgraph.",
    *("astar.", "dijkstar.", "graph_tool.", "igraph.", "networkit.", "pathfinding.", "rustworkx.", "simpleai."),
    "slidingpuzzle.",
)
# These describe a problem, and do not solve it.
_ALLOWED = (
    "fewest.core.",
    "fewest.textbook.problem.",
    "fewest.tiles.board.",
    "fewest.tiles.domain.problem.",
    "fewest.tiles.puzzle.",
    "fewest.tiles.sets.random_boards.",
)
_MANHATTAN = ("fewest.tiles.board.Board.manhattan.", "fewest.tiles.puzzle.Puzzle.manhattan.")

_uses: list[str] | None = None  # what the running test has seen of barred code; None between tests


class Broken(BaseException):
    """The rule was broken. It is not an Exception, so that the student's code does not catch it."""

    def __init__(self, name: str) -> None:
        super().__init__(
            f"Your answer uses {name}. An answer may not use a ready-made search, heuristic or table, "
            "nor a result of one."
        )


def is_barred(name: str) -> bool:
    """For the full name of a function or class, where it is defined."""
    name += "."
    return name.startswith(_MANHATTAN) or (name.startswith(BARRED) and not name.startswith(_ALLOWED))


def note_use(name: str) -> None:
    """Barred code is being used. That is only a fault during a test."""
    if _uses is not None:
        _uses.append(name)
        raise Broken(name)


@contextlib.contextmanager
def enforced() -> Iterator[None]:
    """For the length of a test. It ends in Broken even if the answer has caught that."""
    global _uses
    _uses = uses = list[str]()
    try:
        yield
    finally:
        _uses = None
        if uses:
            raise Broken(uses[0])


def watched(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function, with each of its calls looked at. It runs several times more slowly."""

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        earlier = sys.getprofile()
        sys.setprofile(_look_at)
        try:
            answer = function(*arguments)
            return list(answer) if isinstance(answer, Iterator) else answer
        finally:
            sys.setprofile(earlier)

    return call


def _look_at(frame: FrameType, event: str, _: Any) -> None:
    if event != "call" or not (module := _module_of(frame)).startswith(BARRED) or frame.f_back is None:
        return
    if module.startswith("fewest.course."):  # The test's own problem, which a search has to call.
        return
    caller, name = _module_of(frame.f_back), module + frame.f_code.co_qualname
    is_inner_call = caller.startswith(("importlib.", *BARRED)) and caller != f"{__name__}."
    if is_barred(name) and not is_inner_call:
        note_use(name)


def _module_of(frame: FrameType) -> str:
    return f"{frame.f_globals.get('__name__')}."
