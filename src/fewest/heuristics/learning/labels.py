"""States with their distances from the goal, to learn from."""

from typing import Any, NamedTuple

import numpy as np

from fewest.compiler.jit import Array
from fewest.core.errors import InputError, seconds_allowed, whole_number
from fewest.heuristics.measuring import measured_states, walked
from fewest.runtime import jobs
from fewest.search import solving, verdict
from fewest.search.instance import Instance, instance_of
from fewest.search.planning import Request

LONGEST_WALK = 5000
PUZZLES_AT_A_TIME, MOST_FAILURES = 8, 5


class Labelled(NamedTuple):
    """States with their distances from the goal, as `labelled` gives them.

    Attributes:
        states: An array with a row for each state.
        distances: Each one's distance.
        exact: Where this is False, the distance is the best that is known, and the truth may be less.
    """

    states: Array
    distances: Array
    exact: Array


def labelled(
    on: Any, count: int = 10_000, *, seed: int = 0, seconds_each: float = 0.2, progress: bool = True
) -> Labelled:
    """Different states of a puzzle, with their distances from the goal.

    If the puzzle has up to two million states, they are drawn evenly from all that can reach the goal, and every
    distance is exact. Otherwise it solves scrambled puzzles, and takes the states along the solutions.

    Args:
        on: A puzzle. Its moves and its goal are what counts.
        count: The most states to give.
        seed: Fixes the random choices.
        seconds_each: The time limit for each scrambled puzzle.
        progress: Whether long work shows its progress.

    Returns:
        Three arrays: (states, distances, exact). A state is a row of numbers, as a model gets it in `batched`.
    """
    instance, wanted = instance_of(on), whole_number("The number of states", count, 1)
    rng, limit = np.random.default_rng(whole_number("The seed", seed)), seconds_allowed(seconds_each)
    states, distances, is_all = jobs.run(
        lambda job: measured_states(instance, job, False), threads=1, progress=progress
    )
    exact = np.full(len(states), is_all)
    if not is_all and instance.reversed_domain():
        with jobs.without_hurry():
            states, distances, exact = _along_solutions(instance, wanted, limit, rng, progress)
    if not (reaching := np.flatnonzero(distances < np.inf)).size:
        raise InputError("No state was found that can reach the goal.")
    chosen = rng.permutation(reaching)[:wanted]
    is_whole = not (distances[chosen] % 1).any()
    return Labelled(
        instance.as_rows(states[chosen]), distances[chosen].astype(int if is_whole else float), exact[chosen]
    )


def _along_solutions(
    instance: Instance, count: int, limit: float, rng: np.random.Generator, progress: bool
) -> tuple[Array, Array, Array]:
    known: dict[bytes, tuple[float, bool, Array]] = {}
    longest, failures = LONGEST_WALK, 0
    while len(known) < count and failures < MOST_FAILURES:
        steps, before = rng.integers(longest // 2, longest + 1, PUZZLES_AT_A_TIME), len(known)
        starts = jobs.run(lambda job: walked(instance, steps, rng, job)[0], threads=1, progress=progress)  # noqa: B023
        puzzles, label = [instance.starting_at(start) for start in starts], f"Labelling ({len(known):,} of {count:,})"
        results = solving.results(puzzles, Request.checked(time_limit=limit, anytime=True), label, progress)
        for puzzle, result in zip(puzzles, results, strict=True):
            if result.length is not None:
                moves, path = (own := instance_of(puzzle)).follow(result.moves)
                left = np.cumsum([0, *reversed(verdict.step_costs(own, moves, path))])[::-1]
                for state, distance in zip(path, left, strict=True):
                    new = float(distance), result.status != "optimal" and distance > 0, state
                    known[state.tobytes()] = min(known.get(state.tobytes(), new), new, key=lambda label: label[:2])
        if len(known) == before:  # Nothing was solved in time, so try nearer the goal.
            longest, failures = max(longest // 5, 2), failures + 1
    if not known:
        raise InputError("No scrambled puzzle was solved in time. Raise `seconds_each`.")
    distances, doubtful, states = map(np.array, zip(*known.values(), strict=True))
    return states.astype(instance.start.dtype), distances, ~doubtful
