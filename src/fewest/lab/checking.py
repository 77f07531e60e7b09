"""Testing a heuristic for admissibility and consistency."""

from typing import Any

from fewest.compiler import user_code
from fewest.core.errors import InputError
from fewest.domains import catalogue
from fewest.heuristics.checking import HeuristicCheck, check
from fewest.runtime import jobs
from fewest.search import instance_of


def check_heuristic(
    heuristic: Any, *, on: Any = None, shape: Any = None, goal: Any = None, progress: bool = True
) -> HeuristicCheck:
    """Test that a heuristic never overestimates, and that no move lowers it by more than the move costs.

    It tests every state if there are up to two million, or 100,000 in a domain that is not reversible. Past that it
    tests a sample: the states nearest the goal or the start, and those along solutions. A move-by-move form is tested
    against the full one, on every move from those states. A heuristic that a bidirectional search would also ask about
    the way from the start is tested for that way too.

    Once this has shown a promise false, no search of that puzzle believes it.

    Args:
        heuristic: A name, a function, or any other heuristic.
        on: Any puzzle that `search.solve` takes. Its domain and its goal are what is tested.
        shape: In place of `on`, the shape of a sliding puzzle. With neither, it is 3x3.
        goal: That sliding puzzle's goal. By default the blank is last.
        progress: Whether long work shows its progress.

    Returns:
        A check with `admissible` and `consistent`, and the counterexamples `overestimate`, `jump` and `mismatch`.

    Examples:
        >>> lab.check_heuristic("gap", on=domains.pancake([3, 1, 0, 2])).consistent
        True
    """
    if on is not None and (shape is not None or goal is not None):
        raise InputError("Give a puzzle as `on`, or a shape and a goal, but not both.")
    if on is None and callable(heuristic) and not hasattr(heuristic, "recipe") and not user_code.takes(heuristic, 3):
        raise InputError("Give the puzzle as on=, or a function of three arguments for boards: tiles, goal, width.")
    instance = instance_of(catalogue.default_puzzle(shape, goal) if on is None else catalogue.as_puzzles([on])[0])
    return jobs.run(lambda job: check(instance, heuristic, job), threads=1, progress=progress)
