"""Random starts for any puzzle. Every choice is made in Python from the seed, so it is the same on every machine."""

import dataclasses
import math
import random
from collections.abc import Callable
from typing import Any

import numpy as np

from fewest.compiler.fingerprints import fingerprint
from fewest.compiler.jit import Array
from fewest.core.errors import InputError, TooLargeError, whole_number
from fewest.heuristics import distances
from fewest.runtime import jobs
from fewest.runtime.jobs import Job
from fewest.search.guards import in_python
from fewest.search.instance import Instance, instance_of
from fewest.search.protocol import NONE
from fewest.search.storage.plain import widened
from fewest.textbook import Problem

WALK_MOVES, MOST_INSTANCES = 1000, 10**6


def random_instances(
    puzzle: Any, count: int, *, seed: int | None = None, moves: int | None = None, progress: bool = True
) -> list[Any]:
    """The same puzzle from random starts, all of which can be solved. The rules and the goal stay.

    Starts are drawn evenly from all that can be solved: for pancakes, Hanoi, the cube, boards, grids and graphs.

    Any other reversible puzzle, such as TopSpin, gets a random walk of 1,000 or 1,001 moves back from the goal.

    In a puzzle that is not reversible, they are drawn evenly from the states that its own start leads to and that can
    reach a goal. Those are all listed first, so they must fit in memory.

    A maze or a level has its start drawn in it, so those are new ones of the same size.

    Args:
        puzzle: Anything that `search.solve` takes.
        count: How many. Two of them may be the same.
        seed: Fixes the random choices.
        moves: Walk so many moves back from the goal instead, for starts that need no more. The puzzle must be
            reversible.
        progress: Whether long work shows its progress.

    Returns:
        The puzzles, each of the type that was given.

    Examples:
        >>> stacks = domains.random_instances(domains.pancake(range(6)), 3, seed=1)
        >>> [search.solve(stack, compiled=False).length for stack in stacks]
        [5, 6, 4]
    """
    instance = instance_of(puzzle)
    if whole_number("The number of instances", count) > MOST_INSTANCES:
        raise InputError(f"{count:,} instances are too many; the limit is {MOST_INSTANCES:,}.")
    rng = random.Random(None if seed is None else whole_number("The seed", seed))
    length = None if moves is None else whole_number("The number of moves", moves)

    def draw_all(job: Job) -> list[Any]:
        draw, drawn = None if instance.random_like and length is None else _drawing(instance, length, rng, job), []
        with job.stage("Drawing starts", total=count) as stage:
            for stage.done in range(count):
                job.check()
                drawn.append(_starting_at(puzzle, instance, draw()) if draw else instance.random_like(rng))
        return drawn

    return jobs.run(draw_all, threads=1, progress=progress)


def _drawing(instance: Instance, length: int | None, rng: random.Random, job: Job) -> Callable[[], Array]:
    is_reversible = instance.reversed_domain() is not None
    if length is not None:
        if not is_reversible:
            raise InputError("A walk back from the goal needs a reversible puzzle. Leave out `moves`.")
        return lambda: _walked(instance, length, rng, job)
    if instance.random_state:
        return lambda: instance.random_state(rng)
    if is_reversible and not instance.shows_route:  # A short walk would not get far across a map.
        return lambda: _walked(instance, WALK_MOVES + rng.randrange(2), rng, job)  # odd and even alike
    states = _solvable_states(instance, job)
    return lambda: states[rng.randrange(len(states))]


def _walked(instance: Instance, length: int, rng: random.Random, job: Job) -> Array:
    """Each move is as likely as any other, the move back too. It ends early where no move leads on."""
    assert instance.goal is not None
    domain, state = in_python(instance.reversed_domain()), widened(instance.goal)
    for _ in range(length):
        job.check()
        moves, move = [], NONE
        while (move := int(domain.next_move(state, NONE, move))) != NONE:
            if domain.cost(state, move) < math.inf:
                moves.append(move)
        if not moves:
            break
        domain.apply(state, rng.choice(moves))
    return state


def _solvable_states(instance: Instance, job: Job) -> Array:
    source = instance.turned_round() if instance.reversed_domain() else instance
    try:
        if source is instance:
            goal = None if instance.goal is None else widened(instance.goal)
            table = distances.to_goals(instance, widened(instance.start), goal, "This puzzle", job)
        else:
            table = distances.from_origin(source, widened(source.start), "This puzzle", job)
    except TooLargeError as error:
        raise TooLargeError(f"{error} If it is reversible, give `moves` for a random walk.") from None
    states = table.space.states[table.space.distances < math.inf]
    if not len(states):
        raise InputError("This puzzle has no solution, so its start leads to no state that has one.")
    if states.dtype.hasobject:  # A problem may list its successors from a set, whose order differs between processes.
        return states[np.argsort([fingerprint(value) for value in states[:, 0]], kind="stable")]
    return states


def _starting_at(puzzle: Any, instance: Instance, state: Array) -> Any:
    if isinstance(puzzle, Problem):
        return dataclasses.replace(puzzle, start=state[0])
    return instance.starting_at(state)
