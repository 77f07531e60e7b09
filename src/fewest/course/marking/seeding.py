"""Drawing an assignment's instances and hidden tests from a lecturer's seed.

The limits for marks stay as they are. So instances are chosen on which each of several heuristics, from weak to strong,
needs about as many expansions as it does on the usual ones.
"""

import functools
import hashlib
import random
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import nbformat
import numpy as np

from fewest import tiles
from fewest.course.checking import Function
from fewest.course.marking import contest, testing, torus

TOLERANCE = 0.05  # by which a count may differ from the usual one
Names = dict[str, Any]  # those that an assignment's source defines, the model answers among them


def drawn(notebook: Path, seed: int) -> str:
    """An assignment's source or its release, as text. Neither holds the seed itself."""
    name = f"{notebook.parent.name}/{notebook.name}"
    variable, instances = _instances(notebook.parents[2] / "source" / name, seed)
    if isinstance(instances[0], tuple):
        listed = "[\n" + "".join(f"    {instance},\n" for instance in instances) + "]"
    else:
        listed = str(instances)
    cells = nbformat.read(notebook, 4)
    for cell in cells.cells:
        source = re.sub(rf"^{variable} = \[[^\]]*\]", f"{variable} = {listed}", cell.source, flags=re.MULTILINE)
        source = re.sub(r"\bseed=\d+", f"seed={_derived(seed, name, 'hidden')}", source)
        if source != cell.source:
            cell.source = source
            cell.metadata.nbgrader.pop("checksum", None)  # nbgrader's, of the text that was there
    return str(nbformat.writes(cells)) + "\n"


def is_drawn_from(source: Path, seed: int) -> bool:
    return f"seed={_derived(seed, f'{source.parent.name}/{source.name}', 'hidden')}" in source.read_text("utf-8")


def names_in(source: Path) -> Names:
    names: Names = {}
    for cell in nbformat.read(source, 4).cells:
        if cell.cell_type == "code":
            lines = re.findall(r"^[A-Z_]+ = \[[^\]]*\]", cell.source, flags=re.MULTILINE)  # A test's instances.
            exec("\n".join(lines) if cell.metadata.nbgrader.grade else cell.source, names)
    return names


def _derived(seed: int, *purpose: str) -> int:
    """One of these does not give away the seed, nor any other of them."""
    return int(hashlib.sha256(repr((int(seed), *purpose)).encode()).hexdigest()[:15], 16)


@functools.cache
def _instances(source: Path, seed: int) -> tuple[str, list[Any]]:
    name = f"{source.parent.name}/{source.name}"
    variable, draw = ASSIGNMENTS[name]
    names = names_in(source)
    return variable, draw(names, names[variable], random.Random(_derived(seed, name, "visible")))


def _people(names: Names, usual: list[int], chance: random.Random) -> list[int]:
    def shares(minutes: list[int]) -> Any:
        """Of uniform-cost search's expansions: with the model answer, with no returns counted, with the slowest."""

        def waiting(state: Any) -> list[int]:
            return sorted((minutes[person] for person in state[0]), reverse=True)

        weaker = [lambda state: sum(waiting(state)[::2]), lambda state: sum(waiting(state)[:1]), lambda state: 0]
        problem = names["bridge"](minutes)
        counts = [testing.a_star(problem, h, np.inf).expanded for h in (names["bridge_estimate"](minutes), *weaker)]
        return np.array(counts[:-1]) / counts[-1]

    wanted = shares(usual)
    while True:
        factor = chance.randint(1, 4)
        minutes = sorted(max(round(factor * time * chance.uniform(0.6, 1.5)), 1) for time in usual)
        if len(set(minutes) - set(usual)) >= 4 and _misfit(shares(minutes), wanted) <= TOLERANCE:
            return minutes


def _boards(names: Names, usual: list[Any], chance: random.Random) -> list[Any]:
    def one_partition(board: Any) -> Any:
        groups = names["PARTITIONS"][0]
        return sum(names["TABLES"][group][tuple(map(board.index, (0, *group)))] for group in groups)

    def linear_conflict(board: Any) -> Any:
        return tiles.estimate(tiles.Board(board, shape=(3, 4)), "linear-conflict")

    def more() -> list[Any]:
        paths = contest.solutions(chance.randrange(2**60))
        return [path[-1] for path in paths if len(path) == contest.LENGTH + 1]

    heuristics: list[Function] = [contest.manhattan, functools.cache(linear_conflict), one_partition, names["entry"]]
    return _as_hard_as(usual, more, lambda board: [contest.expansions(h, board) for h in heuristics], chance)


def _states(names: Names, usual: list[Any], chance: random.Random) -> list[Any]:
    groups = list(names["TABLES"])
    choices = [groups, groups[:2], groups[:1], [group[:4] for group in groups]]
    heuristics, states = [torus.best_of(choice).__getitem__ for choice in choices], list(torus.exact())
    return _as_hard_as(
        usual,
        lambda: chance.sample(states, 50),
        lambda state: [torus.expansions(h, [state], 10**6) for h in heuristics],
        chance,
    )


def _as_hard_as(
    usual: list[Any], more: Callable[[], list[Any]], count: Callable[[Any], Sequence[int]], chance: random.Random
) -> list[Any]:
    """As many other instances, whose counts add up to about the same. The pool grows until it holds such a set."""
    wanted, pool = np.sum([count(instance) for instance in usual], axis=0), dict[Any, Sequence[int]]()
    while True:
        pool |= {instance: count(instance) for instance in more() if instance not in usual}
        if len(pool) < 2 * len(usual):
            continue
        counts = np.array(list(pool.values()))
        for _ in range(5000):
            chosen = chance.sample(range(len(pool)), len(usual))
            if _misfit(counts[chosen].sum(axis=0), wanted) <= TOLERANCE:
                return [list(pool)[at] for at in chosen]


def _misfit(counts: Any, wanted: Any) -> float:
    return float(np.abs(counts / wanted - 1).max())


# Each with the variable that holds its instances, and what draws them.
ASSIGNMENTS: dict[str, tuple[str, Callable[[Names, list[Any], random.Random], list[Any]]]] = {
    "1-search/search.ipynb": ("SEVEN_PEOPLE", _people),
    "2-contest/contest.ipynb": ("CONTEST_BOARDS", _boards),
    "3-torus/torus.ipynb": ("TEN_STATES", _states),
}
