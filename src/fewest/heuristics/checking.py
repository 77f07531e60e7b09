"""Testing a heuristic for admissibility and consistency, on any instance."""

import html
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fewest.core import user_code
from fewest.core.compilable import call_compiled, has_users_code
from fewest.core.errors import FewestError
from fewest.core.jit import Array
from fewest.core.jobs import Job
from fewest.search import verdict
from fewest.search.edges import as_number, edges_from
from fewest.search.estimates import in_python
from fewest.search.instance import Instance
from fewest.search.protocol import NONE, Cost, Domain, Heuristic
from fewest.search.running import Run
from fewest.search.settings import Settings
from fewest.search.storage.graph import CLOSED
from fewest.search.storage.plain import PlainRows, widened
from fewest.search.survey import survey

MOST_STATES, SAMPLE = 2_000_000, 20_000  # A larger space gets a sample, as does a larger one that runs as Python.
SOLVE_SECONDS = 1.0
TOLERANCE = 1 + 1e-9  # for decimal costs


class Overestimate(NamedTuple):
    board: Any  # the state
    estimate: Cost
    distance: Cost  # In a sample, the truth may be even less.


class Jump(NamedTuple):
    """One move that lowers the estimate by more than it costs; or raises it so, if the move can be undone."""

    board: Any
    estimate: Cost
    neighbour: Any
    neighbour_estimate: Cost


@dataclass(frozen=True, repr=False)
class HeuristicCheck:
    """Its counterexamples are those nearest the goal. Finding none proves nothing unless it is `exhaustive`."""

    name: str
    boards: int  # how many states were tested
    exhaustive: bool
    overestimates: int
    overestimate: Overestimate | None
    jump: Jump | None
    instance: Instance | None = None

    @property
    def admissible(self) -> bool:
        return self.overestimate is None

    @property
    def consistent(self) -> bool:
        return self.jump is None and self.admissible

    def __repr__(self) -> str:
        return f"<{self._headline()}>"

    def __str__(self) -> str:
        return "\n".join(
            [f"{self._headline()}.", *(f"{text} {' '.join(map(repr, states))}" for text, states in self._findings())]
        )

    def _findings(self) -> Iterator[tuple[str, list[Any]]]:
        if over := self.overestimate:
            truth = f"the truth is {'' if self.exhaustive else 'at most '}{over.distance}"
            count = f"States that it overestimates: {self.overestimates:,}."
            yield f"{count} Here it says {over.estimate}, and {truth}:", [over.board]
        if jump := self.jump:
            yield f"One move takes it from {jump.estimate} to {jump.neighbour_estimate}:", [jump.board, jump.neighbour]

    def _headline(self) -> str:
        verdicts = f"{'' if self.admissible else 'not '}admissible and {'' if self.consistent else 'not '}consistent"
        count = f"{self.boards:,} {self.instance.states_are if self.instance else 'states'}"
        return f"{self.name} is {verdicts}, on {'all' if self.exhaustive else 'a sample of'} {count}"

    def _repr_html_(self) -> str:
        def figure(caption: str, *states: Any) -> str:
            pictures = [self.instance.picture([self.instance.encode(state)]).svg() for state in states if self.instance]
            return f"<p>{caption}</p><div>{' '.join(pictures)}</div>"

        return f"<b>{html.escape(self._headline())}.</b>" + "".join(figure(text, *s) for text, s in self._findings())


def check(instance: Instance, source: Any, job: Job) -> HeuristicCheck:
    recipe = instance.recipe(source)
    heuristic = recipe.make(job, False)
    states, distances, exhaustive = _measured_states(instance, job)
    values, worst_moves = _examined(instance, recipe.name, heuristic, states, job)
    domain, plain = in_python(instance.domain), heuristic.plain()
    for row in np.flatnonzero(distances == 0)[:100]:  # A search never asks a function about the goal. We do.
        values[row] = max(values[row], plain.own_value(domain, widened(states[row])))

    over, jumps = np.flatnonzero(values > distances * TOLERANCE), np.flatnonzero(worst_moves != NONE)
    overestimate = jump = None
    for row in over[:1]:
        overestimate = Overestimate(instance.decode(states[row]), as_number(values[row]), as_number(distances[row]))
    for row in jumps[:1]:
        domain.apply(child := widened(states[row]), worst_moves[row])
        after = as_number(plain.estimate(domain, child))
        jump = Jump(instance.decode(states[row]), as_number(values[row]), instance.decode(child), after)
    return HeuristicCheck(recipe.name, len(states), exhaustive, len(over), overestimate, jump, instance)


def estimates_by_distance(instance: Instance, sources: list[Any], job: Job) -> tuple[Array, list[tuple[str, Array]]]:
    """The distances of the states that a check tests, and each heuristic's name and values there."""
    states, distances, _ = _measured_states(instance, job)
    states, recipes = states[distances < math.inf], map(instance.recipe, sources)
    values = [(r.name, _examined(instance, r.name, r.make(job, False), states, job)[0]) for r in recipes]
    return distances[distances < math.inf], values


def _examined(instance: Instance, name: str, heuristic: Heuristic, states: Array, job: Job) -> tuple[Array, Array]:
    values, worst_moves = np.zeros(len(states)), np.full(len(states), NONE)
    with job.stage(f"Checking {name}", total=len(states)) as stage:
        for stage.done in _examine_somehow(instance, heuristic, states, values, worst_moves):
            job.check()
    return values, worst_moves


def _examine(
    domain: Domain,
    heuristic: Heuristic,
    both_ways: bool,
    states: Array,
    child: Array,
    values: Array,
    worst_moves: Array,
) -> Iterator[int]:
    """Each state's estimate, and a move from it that changes the estimate too much."""
    for row in range(len(states)):
        values[row] = heuristic.estimate(domain, states[row])
        move = domain.next_move(states[row], NONE, NONE)
        while move != NONE:
            for index in range(child.size):
                child[index] = states[row, index]
            domain.apply(child, move)
            cost, after = domain.cost(states[row], move), heuristic.estimate(domain, child)
            if values[row] > (cost + after) * TOLERANCE or (both_ways and after > (cost + values[row]) * TOLERANCE):
                worst_moves[row] = move
            move = domain.next_move(states[row], NONE, move)
        if row % 512 == 0:
            yield row


def _examine_somehow(instance: Instance, heuristic: Heuristic, states: Array, *found: Array) -> Iterator[int]:
    """Compiled if that works. If not, Python gives the same answers, or names the state on which the code fails."""
    both_ways = bool(instance.domain.undirected)
    if instance.compiles:
        arguments = (
            instance.domain,
            heuristic.with_room(instance.start, 1),
            both_ways,
            states,
            instance.start.copy(),
            *found,
        )
        try:
            slices, _alive = call_compiled(_examine, *arguments)
            yield from slices
            return
        except Exception as error:
            if failure := user_code.failure():
                raise failure from None
            if isinstance(error, FewestError) or not has_users_code(arguments):
                raise
    yield from _examine(
        in_python(instance.domain), heuristic.plain(), both_ways, widened(states), widened(instance.start), *found
    )


def _measured_states(instance: Instance, job: Job) -> tuple[Array, Array, bool]:
    """States, nearest the goal first; their distances, or upper bounds on them; and whether that is all of them."""
    near = _back_from_the_goal if instance.reversed_domain() else _out_from_the_start
    states, distances, exhaustive = near(instance, job)
    if not exhaustive and (far := [pair for sample in instance.samples() for pair in _along_a_solution(sample, job)]):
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

    domain, key = in_python(instance.domain), PlainRows.key_of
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
    settings = Settings.checked(time_limit=SOLVE_SECONDS)
    moves, path = verdict.solution_of(Run(instance, settings, job).finish())
    costs = verdict.step_costs(instance, moves or [], path)
    return list(zip(path, np.cumsum([0, *reversed(costs)])[::-1], strict=False))
