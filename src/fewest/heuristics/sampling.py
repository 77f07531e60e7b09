"""Random states of any puzzle, by walking at random from its goal."""

from collections.abc import Iterator

import numpy as np

from fewest.compiler.jit import Array
from fewest.runtime.jobs import Job
from fewest.search.estimates import Zero
from fewest.search.evaluating import Evaluation
from fewest.search.instance import Instance
from fewest.search.protocol import NONE, Domain, Heuristic

FIRST_STEPS, STEPS_BETWEEN = 10_000, 300


def far_states(instance: Instance, count: int, seed: int, job: Job) -> Array:
    """States that can reach the goal, spread along one long walk. Each is about as likely as any other."""
    rng = np.random.default_rng(seed)
    steps = rng.integers(STEPS_BETWEEN // 2, 3 * STEPS_BETWEEN // 2, count)  # odd and even alike
    steps[0] += FIRST_STEPS
    return walked(instance, steps, rng, job, goes_on=True)[0]


def walked(
    instance: Instance, steps: Array, rng: np.random.Generator, job: Job, goes_on: bool = False
) -> tuple[Array, Array]:
    """The ends of walks of these lengths, and their costs. Each is from the goal, unless it `goes_on` from the last.

    A walk from the goal never takes a move straight back, so that a short one ends about as far away as it is long.
    """
    assert instance.goal is not None
    states, costs = np.zeros((len(steps), instance.start.size), np.int64), np.zeros(len(steps))
    evaluation, draw = Evaluation(instance, Zero(), instance.reversed_domain()), int(rng.integers(1, 1 << 31))
    for _ in evaluation.slices(_walk, instance.goal[None], steps, goes_on, draw, states, costs):
        job.check()
    return states.astype(instance.start.dtype), costs


def _walk(
    domain: Domain,
    _: Heuristic,
    origin: Array,
    state: Array,
    steps: Array,
    goes_on: bool,
    draw: int,
    states: Array,
    costs: Array,
) -> Iterator[int]:
    for row in range(len(states)):
        for index in range(state.size if row == 0 or not goes_on else 0):
            state[index] = origin[0, index]
        last = NONE
        for _step in range(steps[row]):
            chosen, seen, move = NONE, 0, domain.next_move(state, last, NONE)
            while move != NONE:  # The n-th move takes the place of the chosen one with a chance of 1 in n.
                draw, seen = draw * 48271 % 0x7FFFFFFF, seen + 1
                chosen = move if draw * seen < 0x7FFFFFFF else chosen
                move = domain.next_move(state, last, move)
            if chosen != NONE:
                costs[row] += domain.cost(state, chosen)
                domain.apply(state, chosen)
            last = NONE if goes_on else chosen
        for index in range(state.size):
            states[row, index] = state[index]
        if row % 256 == 0:
            yield row
