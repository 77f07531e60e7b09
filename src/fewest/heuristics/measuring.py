"""States of a puzzle with their distances from the goal: all of them if they are few, and else those that are near."""

import math

import numpy as np

from fewest.compiler.jit import Array
from fewest.runtime.jobs import Job
from fewest.search import verdict
from fewest.search.edges import edges_from
from fewest.search.guards import in_python
from fewest.search.instance import Instance
from fewest.search.protocol import Cost
from fewest.search.request import Request
from fewest.search.running import Run
from fewest.search.storage.graph import CLOSED
from fewest.search.storage.plain import key_of, widened
from fewest.search.survey import survey

MOST_STATES, SAMPLE = 2_000_000, 20_000  # A larger space gets a sample, as does a larger one that runs as Python.
SOLVE_SECONDS = 1.0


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
