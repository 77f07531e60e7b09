"""Testing a heuristic for admissibility and consistency, and its move-by-move form, on any instance."""

import dataclasses
import html
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fewest.compiler.jit import Array, helper
from fewest.core.costs import EXACT_BELOW, ROUNDING, as_number
from fewest.heuristics.measuring import measured_states
from fewest.runtime.jobs import Job
from fewest.search.estimates import Zero
from fewest.search.evaluating import Evaluation
from fewest.search.guards import in_python
from fewest.search.instance import Instance
from fewest.search.promises import Known, remember
from fewest.search.protocol import NONE, Cost, Domain, Heuristic
from fewest.search.storage.plain import widened
from fewest.search.storage.records import record_type

FAULTS = ("overestimate", "jump", "mismatch")
_FINDING = record_type(value="f8", jump="i8", mismatch="i8", stepped="f8")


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


class Mismatch(NamedTuple):
    """One move after which the move-by-move form and the full one differ."""

    board: Any
    neighbour: Any
    stepped: Cost
    estimate: Cost  # of the neighbour, in full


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
    has_steps: bool = False  # It has a user's move-by-move form, and that was tested too.
    mismatch: Mismatch | None = None
    on_the_way_back: tuple[str, ...] = ()  # the counterexamples that only a search's backward side would meet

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
        side = dict.fromkeys(FAULTS, "") | dict.fromkeys(self.on_the_way_back, "This is for the way from the start. ")
        if over := self.overestimate:
            truth = f"the truth is {'' if self.exhaustive else 'at most '}{over.distance}"
            count = f"{side['overestimate']}States that it overestimates: {self.overestimates:,}."
            yield f"{count} Here it says {over.estimate}, and {truth}:", [over.board]
        if jump := self.jump:
            text = f"One move takes it from {jump.estimate} to {jump.neighbour_estimate}:"
            yield side["jump"] + text, [jump.board, jump.neighbour]
        if odd := self.mismatch:
            text = f"After this move, the move-by-move form says {odd.stepped}, and the full one {odd.estimate}:"
            yield side["mismatch"] + text, [odd.board, odd.neighbour]

    def _headline(self) -> str:
        verdicts = f"{'' if self.admissible else 'not '}admissible and {'' if self.consistent else 'not '}consistent"
        count = f"{self.boards:,} {self.instance.states_are if self.instance else 'states'}"
        steps = "is wrong" if self.mismatch else "agrees" if self.has_steps else ""
        extent = f"on {'all' if self.exhaustive else 'a sample of'} {count}"
        return f"{self.name} is {verdicts} (tested {extent})" + (f"; its move-by-move form {steps}" if steps else "")

    def _repr_html_(self) -> str:
        def figure(caption: str, *states: Any) -> str:
            pictures = [self.instance.picture([self.instance.encode(state)]) for state in states if self.instance]
            return f"<p>{caption}</p><div>{' '.join(picture.as_html('A state') for picture in pictures)}</div>"

        return f"<b>{html.escape(self._headline())}.</b>" + "".join(figure(text, *s) for text, s in self._findings())


def check(instance: Instance, source: Any, job: Job) -> HeuristicCheck:
    """A user's heuristic is also tested as the backward side of a bidirectional search gets it."""
    recipe = instance.recipe(source)
    forward = _one_way(instance, recipe.name, recipe.make(job, False), measured_states(instance, job), job)
    if not recipe.on_trust or instance.reversed_domain() is None:
        return forward
    if isinstance(heuristic := recipe.make(job, True), Zero):
        return forward
    turned = instance.turned_round()
    back = _one_way(turned, recipe.name, heuristic, measured_states(turned, job, with_far=False), job)
    faults = {name: getattr(back, name) for name in FAULTS if getattr(back, name) and not getattr(forward, name)}
    overestimates = forward.overestimates or back.overestimates
    return dataclasses.replace(forward, **faults, overestimates=overestimates, on_the_way_back=tuple(faults))


def _one_way(
    instance: Instance, name: str, heuristic: Heuristic, measured: tuple[Array, Array, bool], job: Job
) -> HeuristicCheck:
    states, distances, exhaustive = measured
    found = _examined(instance, name, heuristic, states, job)
    values, worst_moves = found["value"], found["jump"]
    domain, plain = in_python(instance.domain), heuristic.plain()
    for row in np.flatnonzero(distances == 0)[:100]:  # A search never asks a function about the goal. We do.
        values[row] = max(values[row], plain.own_value(domain, widened(states[row])))

    over, jumps = np.flatnonzero(_passes(values, distances)), np.flatnonzero(worst_moves != NONE)
    overestimate = jump = mismatch = None
    neighbours = []
    for row in over[:1]:
        overestimate = Overestimate(instance.decode(states[row]), as_number(values[row]), as_number(distances[row]))
    for row in jumps[:1]:
        domain.apply(child := widened(states[row]), worst_moves[row])
        after, neighbours = as_number(plain.estimate(domain, child)), [Known(child)]
        jump = Jump(instance.decode(states[row]), as_number(values[row]), instance.decode(child), after)
    for row in np.flatnonzero(found["mismatch"] != NONE)[:1]:
        domain.apply(child := widened(states[row]), found["mismatch"][row])
        both = as_number(found["stepped"][row]), as_number(plain.estimate(domain, child))
        mismatch = Mismatch(instance.decode(states[row]), instance.decode(child), *both)
    if suspects := [*over[:1], *jumps[:1], *np.flatnonzero(found["mismatch"] != NONE)[:1]]:
        witnesses = [Known(states[row], as_number(distances[row])) for row in suspects]
        remember(instance.domain, witnesses + neighbours)
    findings = len(over), overestimate, jump, instance, bool(heuristic.stepping_parts()), mismatch
    return HeuristicCheck(name, len(states), exhaustive, *findings)


def estimates_by_distance(instance: Instance, sources: list[Any], job: Job) -> tuple[Array, list[tuple[str, Array]]]:
    """The distances of the states that a check tests, and each heuristic's name and values there."""
    states, distances, _ = measured_states(instance, job)
    states, recipes = states[distances < math.inf], map(instance.recipe, sources)
    values = [(r.name, _examined(instance, r.name, r.make(job, False), states, job)["value"]) for r in recipes]
    return distances[distances < math.inf], values


def _examined(instance: Instance, name: str, heuristic: Heuristic, states: Array, job: Job) -> Array:
    found = np.full(len(states), np.array((0, NONE, NONE, 0), _FINDING), _FINDING)
    tests = bool(instance.domain.undirected), bool(heuristic.stepping_parts())
    with job.stage(f"Checking {name}", total=len(states)) as stage:
        stage.detail = lambda: "" if stage.done else "compiling"
        for stage.done in Evaluation(instance, heuristic).slices(_examine, states, *tests, found):
            job.check()
    return found


def _examine(
    domain: Domain, heuristic: Heuristic, states: Array, child: Array, both_ways: bool, tests_steps: bool, found: Any
) -> Iterator[int]:
    """Each state's estimate, a move from it that changes that too much, and one that is stepped wrongly."""
    for row in range(len(states)):
        state, h = states[row], heuristic.estimate(domain, states[row])
        found[row].value = h
        if tests_steps:
            heuristic.recall(domain, state, 0)
        move = domain.next_move(state, NONE, NONE)
        while move != NONE:
            for index in range(child.size):
                child[index] = state[index]
            domain.apply(child, move)
            cost, after = domain.cost(state, move), heuristic.estimate(domain, child)
            if _passes(h, cost + after) or (both_ways and _passes(after, cost + h)):
                found[row].jump = move
            if tests_steps:
                stepped = heuristic.step(domain, state, h, move, 0, 1)
                if abs(stepped - after) > ROUNDING * (1 + h):
                    found[row].mismatch, found[row].stepped = move, stepped
            move = domain.next_move(state, NONE, move)
        if row % 512 == 0:
            yield row


@helper
def _passes(value: Any, most: Any) -> Any:
    """By more than a rounding error, which is never a whole 1."""
    return (value > most * (1 + ROUNDING)) | ((value >= most + 1) & (most < EXACT_BELOW))
