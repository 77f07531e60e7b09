"""What people call the methods. 'A*', 'astar' and 'A* search' are all `a-star`."""

import difflib
import re
from collections.abc import Collection
from typing import Any

from fewest.core.errors import InputError
from fewest.search.registry import METHODS

OTHER_NAMES = {
    "bfs": "breadth-first",
    "ucs": "uniform-cost",
    "dijkstra": "uniform-cost",
    "gbfs": "greedy",
    "greedy-best-first": "greedy",
    "ida": "ida-star",
    "iterative-deepening-a-star": "ida-star",
    "recursive-best-first": "rbfs",
    "a-star-epsilon": "focal",
    "ara": "ara-star",
    "bae": "bae-star",
    "dibbs": "bae-star",
}
# Well-known searches that are no one method of the engine.
_ADVICE = {
    ("dfs", "depth-first"): "For depth-first search, give the function textbook.depth_first as the method.",
    ("ids", "iddfs", "dfid", "iterative-deepening"): "Iterative deepening is ida-star with the heuristic none.",
    ("weighted-a-star", "wa-star"): "Weighted A* is a-star with a weight, such as weight=2.",
    ("best-first",): "The best-first methods are greedy, a-star and uniform-cost.",
    ("bidirectional", "bidirectional-a-star"): "The bidirectional methods are mm, nbs and bae-star.",
}


def full_name(method: Any) -> Any:
    """The name that results give a method. Anything that is not text is a user's own search, and stays as it is."""
    if not isinstance(method, str):
        return method
    known = {_letters(name): name for name in METHODS} | {_letters(name): full for name, full in OTHER_NAMES.items()}
    return known.get(_letters(method), _hyphenated(method))


def advice_on(name: str) -> str:
    """Empty unless the name is that of a well-known search that is no method."""
    return next((advice for names, advice in _ADVICE.items() if _letters(name) in map(_letters, names)), "")


def unknown(name: object, methods: Collection[str], heuristics: Collection[str] = ()) -> InputError:
    """The error for a name that is none of these."""
    meanings = {own: own for own in (*methods, *heuristics)} | OTHER_NAMES
    close = difflib.get_close_matches(_hyphenated(str(name)), meanings)
    nearest = " or ".join(map(repr, dict.fromkeys(meanings[own] for own in close)))
    parts = [
        f"Unknown {'method or heuristic' if heuristics else 'method'} {name!r}.",
        advice_on(str(name)) or (f"Did you mean {nearest}?" if nearest else ""),
        f"The methods are: {', '.join(methods)}.",
        f"The heuristics are: {', '.join(heuristics)}." if heuristics else "",
    ]
    return InputError(" ".join(filter(None, parts)))


def _hyphenated(name: str) -> str:
    words = re.split(r"[\s_-]+", name.lower().replace("*", " star ").strip())
    return re.sub(r"(['\u2019]?s)?-algorithm$|-search$|['\u2019]s$", "", "-".join(words))


def _letters(name: str) -> str:
    return _hyphenated(name).replace("-", "")
