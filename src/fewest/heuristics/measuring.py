"""States to measure a heuristic on: those whose distances from the goal are known, and the ends of random walks."""

import math
from collections.abc import Iterator

import numpy as np

from fewest.compiler.jit import Array
from fewest.runtime.jobs import Job
from fewest.search import verdict
from fewest.search.edges import edges_from
from fewest.search.estimates import Zero
from fewest.search.evaluating import Evaluation
from fewest.search.guards import in_python
from fewest.search.instance import Instance
from fewest.search.planning import Request
from fewest.search.protocol import NONE, Cost, Domain, Heuristic
from fewest.search.running import Run
from fewest.search.storage.graph import CLOSED
from fewest.search.storage.plain import key_of, widened
from fewest.search.survey import survey

MOST_STATES, SAMPLE = 2_000_000, 20_000  # A larger space gets a sample, as does a larger one that runs as Python.
SOLVE_SECONDS = 1.0
FIRST_STEPS, STEPS_BETWEEN = 10_000, 300


def measured_states(instance: Instance, job: Job, with_far: bool = True) -> tuple[Array, Array, bool]:
    """States, nearest the goal first; their distances, or upper bounds on them; and whether that is all of them."""
    near = _back_from_the_goal if instance.reversed_domain() else _out_from_the_start
    states, distances, exhaustive = near(instance, job)
    if (
        with_far
        and not exhaustive
        and (far := [pair for sample in instance.samples() for pair in _along_a_solution(sample, job)])
    ):
        states = np.concatenate([states, np.stack([state for state, _ in far]).astype(states.dtype)])
        distances = np.concatenate([distances, [float(distance) for _, distance in far]])
    order = np.argsort(distances, kind="stable")
    return states[order], distances[order], exhaustive


def _back_from_the_goal(instance: Instance, job: Job) -> tuple[Array, Array, bool]:
    is_small = instance.compiles and instance.state_count <= MOST_STATES
    run, graph = survey(
        instance, job, backward=True, method="uniform-cost", node_limit=MOST_STATES if is_small else SAMPLE
    )
    closed = np.flatnonzero(graph.column("status") == CLOSED)
    distances = graph.column("g")[closed].astype(float)
    nearest = closed[np.argsort(distances, kind="stable")[: 10 * SAMPLE if run.stopped_by else None]]
    return (
        graph.states()[nearest].astype(instance.start.dtype),
        graph.column("g")[nearest].astype(float),
        not run.stopped_by,
    )


def _out_from_the_start(instance: Instance, job: Job) -> tuple[Array, Array, bool]:
    """Without moves that lead back, list the states near the start with their edges, and turn those round."""
    from scipy.sparse import csgraph, csr_array

    domain, key = in_python(instance.domain), key_of
    states, edges = [widened(instance.start)], dict[tuple[int, int], float]()
    numbers, done = {key(states[0]): 0}, 0
    with job.stage("Listing states"):
        while done < len(states) and done < 5 * SAMPLE:
            job.check()
            for _, child, cost in edges_from(domain, states[done]):
                if (number := numbers.setdefault(key(child), len(states))) == len(states):
                    states.append(child)
                edges[number, done] = min(float(cost), edges.get((number, done), math.inf))
            done += 1
    goals = [number for number, state in enumerate(states) if domain.is_goal(state)]
    distances = np.full(len(states), math.inf)
    if goals:
        ends = np.array(list(edges), np.int32).reshape(-1, 2).T
        turned = csr_array((list(edges.values()), tuple(ends)), shape=(len(states),) * 2, dtype=float)
        distances = csgraph.dijkstra(turned, indices=goals, min_only=True)
    return np.stack(states[:done]).astype(instance.start.dtype), distances[:done], done == len(states)


def _along_a_solution(instance: Instance, job: Job) -> list[tuple[Array, Cost]]:
    if instance.why_unsolvable():
        return []
    request = Request.checked(time_limit=SOLVE_SECONDS)
    moves, path = verdict.solution_of(Run(instance, request, job).finish())
    costs = verdict.step_costs(instance, moves or [], path)
    return list(zip(path, np.cumsum([0, *reversed(costs)])[::-1], strict=False))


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
