"""Training a heuristic from nothing.

If a puzzle's states can be listed, their distances are known, and the model is fitted to them.

Otherwise it lifts itself by its own bootstraps (Arfaee, Zilles and Holte, 2011). It first learns how many random moves
made a state, which is a rough guide. Each round then solves scrambled puzzles with a beam under the model so far, and
trains on those solutions and on the beam's layers. Scrambles grow for as long as most are solved.
"""

import functools
import math
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from fewest.compiler.compilable import call_compiled
from fewest.compiler.fingerprints import fingerprint
from fewest.compiler.jit import Array, frozen
from fewest.core.errors import InputError, seconds_allowed, whole_number
from fewest.heuristics.learning import model
from fewest.heuristics.learning.learned import FORMAT, Learned, load, puzzle_served
from fewest.heuristics.learning.model import Model, as_numbers, fields_for, table_shapes
from fewest.heuristics.measuring import measured_states, walked
from fewest.runtime import jobs
from fewest.runtime.jobs import Budget, Job
from fewest.runtime.machine import cache_dir
from fewest.search import verdict
from fewest.search.edges import edges_from
from fewest.search.guards import in_kernel, in_python
from fewest.search.instance import Instance, instance_of
from fewest.search.planning import Request
from fewest.search.probes import puzzle_mark
from fewest.search.running import Run
from fewest.search.storage.graph import Graph
from fewest.search.storage.plain import widened

Report = dict[str, Any]

STEPS_A_ROUND, HELD_OUT = 200_000, 0.1  # where distances are known
WALKS, FIRST_REACH, LONGEST_WALK = 200_000, 24, 3000
PUZZLES_A_ROUND, TEST_PUZZLES, BEAM_WIDTH, MOST_LAYERS = 60, 20, 100, 300
GROUP_SIZE, GROUPS_A_ROUND, ROUNDS_KEPT = 6, 6000, 5
FIT_RATE, COMPARE_RATE = 0.05, 0.5


def learn(
    on: Any,
    *,
    rounds: int = 30,
    seed: int = 0,
    time_limit: float | None = None,
    cache: bool = True,
    name: str = "learned",
    progress: bool = True,
) -> Learned:
    """Learn a heuristic for a puzzle's moves and goal, from nothing, on one core. It is never taken as admissible.

    Args:
        on: A puzzle. Its moves and its goal are what counts.
        rounds: How long to train. With the `seed`, that fixes the result.
        seed: Fixes the random choices.
        time_limit: Seconds, after which it returns what it has. So does Ctrl-C.
        cache: Keep the result on disk, and return it at once the next time. Training that was cut short is not kept.
        name: What results and plots call it.
        progress: Whether long work shows its progress.

    Returns:
        The heuristic. Its `curve` tells how training went, and `lab.plot_learning` draws that.
    """
    instance, rounds = instance_of(on), whole_number("The number of rounds", rounds, 1)
    seed, limit = whole_number("The seed", seed), seconds_allowed(time_limit)
    subject = (puzzle_served(instance), instance.domain) if instance.reversed_domain() else instance.identity()
    if instance.has_users_rules():
        subject = jobs.run(functools.partial(puzzle_mark, instance), threads=1, progress=progress)
    path = cache_dir() / f"learned-v{FORMAT}" / f"{fingerprint((subject, rounds, seed))}.npz"
    if cache and path.exists():
        with suppress(InputError):  # A damaged one is learned again.
            found = load(path)
            return Learned(name, found.model, found.puzzle, found.curve)

    def work(job: Job, emit: Callable[[Learned], None]) -> None:
        emit(_trained(instance, name, rounds, np.random.default_rng(seed), Budget(job, limit, 1)))

    [learned] = jobs.stream(work, threads=1, progress=progress, anytime=True)
    if cache and len(learned.curve) == rounds:
        with suppress(InputError):  # The cache may be read-only.
            learned.save(path)
    return learned


def _trained(instance: Instance, name: str, rounds: int, rng: np.random.Generator, budget: Budget) -> Learned:
    with budget.paused():
        states, distances, is_all = measured_states(instance, budget.job, with_far=not instance.reversed_domain())
        if is_all or not instance.reversed_domain():
            trainer: _Trainer = _FromDistances(instance, states, distances, is_all, rng, budget.job)
        else:
            trainer = _FromItself(instance, rng, budget.job)
    curve: list[Report] = []
    with budget.job.stage("Learning", total=rounds) as stage:
        stage.detail = lambda: _in_words(curve[-1]) if curve else "compiling"
        while len(curve) < rounds and not (curve and budget.expired()):
            report = trainer.round(pace=1 - len(curve) / rounds)  # Steps shrink, so that their noise dies down.
            curve.append({"round": len(curve) + 1, "seconds": round(budget.seconds(), 3)} | report)
            stage.done += 1
    model = trainer.model
    return Learned(
        name, Model(model.fields, frozen(model.singles), frozen(model.pairs)), puzzle_served(instance), curve
    )


def _in_words(report: Report) -> str:
    if "error" in report:
        return f"mean error {report['error']:.3g}"
    length = f", in {report['length']:.4g} on average" if report["solved"] else ""
    return f"solves {report['solved']:.0%} of the test puzzles{length}"


class _Trainer:
    def __init__(self, instance: Instance, sample: Array, rng: np.random.Generator, job: Job) -> None:
        self.instance, self.rng, self.job = instance, rng, job
        fields = fields_for(sample, instance.bit_sets())
        self.model = Model(fields, *(np.zeros(shape, np.float32) for shape in table_shapes(fields)))

    def round(self, pace: float) -> Report:
        raise NotImplementedError

    def run(self, kernel: Callable[..., Iterator[int]], *arguments: Any) -> None:
        slices, _alive = call_compiled(kernel, *arguments)
        for _ in slices:
            self.job.check()

    def fit(self, states: Array, distances: Array, steps: int, rate: float) -> None:
        self.run(model.fit, self.model, states, distances, self.rng.integers(0, len(states), steps), rate)


class _FromDistances(_Trainer):
    def __init__(
        self, instance: Instance, states: Array, distances: Array, is_all: bool, rng: np.random.Generator, job: Job
    ) -> None:
        if not (is_known := distances < math.inf).any():
            raise InputError("No state was found that can reach the goal, so there is nothing to learn from.")
        # Where every state was listed, the others are dead ends, and should look far.
        distances, chosen = np.minimum(distances, 2 * distances[is_known].max()), is_known | is_all
        self._states, self._distances = np.ascontiguousarray(as_numbers(states[chosen])), distances[chosen]
        super().__init__(instance, self._states, rng, job)
        # A state of one number can only be learned by heart, so then none is held out.
        order, can_generalise = (
            rng.permutation(len(self._states)),
            self.model.fields.place.size > 1 and chosen.sum() > 1000,
        )
        self._tested = order[: min(math.ceil(HELD_OUT * order.size), 20_000)]
        trained = order[self._tested.size * can_generalise :]
        self._training, self._rate = (self._states[trained], self._distances[trained]), 0.3 if can_generalise else 1.0
        self.fit(*self._training, 0, 0.0)  # to compile

    def round(self, pace: float) -> Report:
        self.fit(*self._training, STEPS_A_ROUND, self._rate * pace)
        self.run(model.evaluate, self.model, self._states[self._tested], values := np.zeros(self._tested.size))
        errors = values - self._distances[self._tested]
        return {"error": float(abs(errors).mean()), "overestimates": float((errors > 1e-3).mean())}


class _FromItself(_Trainer):
    def __init__(self, instance: Instance, rng: np.random.Generator, job: Job) -> None:
        self._tests, _ = walked(instance, rng.integers(LONGEST_WALK // 2, LONGEST_WALK, TEST_PUZZLES), rng, job)
        states, costs = walked(instance, rng.integers(0, FIRST_REACH + 1, WALKS), rng, job)
        far, _ = walked(instance, rng.integers(0, LONGEST_WALK, 1000), rng, job)
        super().__init__(instance, np.concatenate([states, far]), rng, job)
        self.fit(states, costs, 3 * WALKS, FIT_RATE)
        self._reach, self._solved = FIRST_REACH, deque([(states[:2000], costs[:2000])], ROUNDS_KEPT)
        self._has_only_walks = True
        self._safe, self._caution = self._saved(0), 1.0
        # With many moves, a look ahead costs more and sees more.
        is_bushy = len(list(edges_from(in_python(instance.domain), widened(self._tests[0])))) > 5
        self._ahead = model.Lookahead(instance.start, *((2, 2) if is_bushy else (4, 6)))
        _, groups = self._beam(states[0])  # These two only compile, so that no round's time includes that.
        self._domain = in_kernel(instance.domain, instance.start)
        self.run(model.compare, self._domain, self.model, self._ahead, groups[:0], np.zeros(GROUP_SIZE), 0.0)

    def round(self, pace: float) -> Report:
        steps = self.rng.integers(self._reach // 2, self._reach + 1, PUZZLES_A_ROUND)
        beams = [self._beam(start) for start in walked(self.instance, steps, self.rng, self.job)[0]]
        solutions = [solution for solution, _ in beams if solution]
        if solutions:
            paths, costs = zip(*solutions, strict=True)
            if self._has_only_walks and 2 * len(solutions) > len(beams):
                self._leave_the_walks(np.concatenate(paths), np.concatenate(costs))
            self._solved.append((np.concatenate(paths), np.concatenate(costs)))
        if 2 * len(solutions) > len(beams):
            self._reach = min(2 * self._reach, LONGEST_WALK)

        states, distances = map(np.concatenate, zip(*self._solved, strict=True))
        groups = np.concatenate([groups for _, groups in beams])
        groups = groups[self.rng.permutation(len(groups))[:GROUPS_A_ROUND]]
        # Only solutions tie the values to the truth, so without many the rest must go gently.
        rate = COMPARE_RATE * pace * self._caution * len(solutions) / len(beams)
        for some in np.array_split(groups, 20):  # in turns, so that neither undoes the other
            arguments = self._domain, self.model, self._ahead, some, np.zeros(GROUP_SIZE), rate
            self.run(model.compare, *arguments)
            self.fit(states, distances, 1000, FIT_RATE * pace)

        lengths = [solution[1][0] for solution, _ in map(self._beam, self._tests) if solution]
        if 2 * len(lengths) < self._safe[0]:  # This round did harm. Undo it, and take smaller steps.
            _, self.model.singles[:], self.model.pairs[:] = self._safe
            self._caution /= 2
        elif len(lengths) >= self._safe[0]:
            self._safe = self._saved(len(lengths))
        return {"solved": len(lengths) / TEST_PUZZLES, "length": float(np.mean(lengths)) if lengths else None}

    def _leave_the_walks(self, states: Array, costs: Array) -> None:
        """A walk may be far longer than its end is distant. Bring all values to the scale of real solutions."""
        self.run(model.evaluate, self.model, states, values := np.zeros(len(states)))
        if values @ costs > 0:
            self.model.singles *= (factor := values @ costs / (values @ values))
            self.model.pairs *= factor
        self._solved.clear()
        self._has_only_walks = False

    def _saved(self, solved: int) -> tuple[int, Array, Array]:
        return solved, self.model.singles.copy(), self.model.pairs.copy()

    def _beam(self, start: Array) -> tuple[tuple[Array, Array] | None, Array]:
        """The states of its solution, if any, with the costs that are left; and groups of states from its layers."""
        own = instance_of(self.instance.starting_at(start))
        heuristic = Learned("learned", self.model, puzzle_served(own), [])
        limits: dict[str, Any] = {"node_limit": BEAM_WIDTH * MOST_LAYERS, "memory_limit": 1 << 25, "compiled": True}
        run = Run(own, Request.checked(method="beam", width=BEAM_WIDTH, heuristic=heuristic, **limits), self.job)
        for _ in run.slices():
            pass
        graph, (moves, path) = run.work.store, verdict.solution_of(run)
        assert isinstance(graph, Graph)
        # Nodes are made layer by layer, so those that are numbered alike are mostly of one layer.
        firsts = np.arange(BEAM_WIDTH, graph.count() - BEAM_WIDTH // 2, BEAM_WIDTH // 2)
        groups = graph.states()[firsts[:, None] + self.rng.integers(0, BEAM_WIDTH // 2, (firsts.size, GROUP_SIZE))]
        groups = groups.astype(start.dtype).reshape(-1, GROUP_SIZE, start.size)
        if moves is None:
            return None, groups
        left = np.cumsum([0.0, *reversed(verdict.step_costs(own, moves, path))])[::-1]
        return (np.array(path, start.dtype), left), groups
