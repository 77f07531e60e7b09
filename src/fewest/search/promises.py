"""Testing what a user has promised of a heuristic, before a result claims anything from it.

The test takes the solution, and the moves around it. A way from a state to a goal shows the most that the state can
cost, and one move shows how far an estimate may fall. In a small puzzle that covers every state.
"""

import dataclasses
import heapq
import math
import threading
import time
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from fewest.compiler.compilable import has_users_class
from fewest.compiler.copies import attributes
from fewest.compiler.fingerprints import fingerprint
from fewest.compiler.jit import Array
from fewest.core.costs import as_number, exceeds, in_words
from fewest.core.errors import InputError
from fewest.core.result import Result, status_of
from fewest.runtime.jobs import Job
from fewest.search.edges import edges_from, edges_near
from fewest.search.guards import in_python
from fewest.search.instance import Instance, instance_of
from fewest.search.protocol import Cost, Domain, Heuristic
from fewest.search.storage.plain import key_of, widened

R = TypeVar("R", bound=Result)

MOST_SECONDS = 0.5  # for the moves around the solution, where a user's code is slow
MOST_PUZZLES, MOST_WITNESSES = 256, 16


class Known(NamedTuple):
    """A state, and the most that it can cost from there to the goal."""

    state: Array
    cost: Cost = math.inf


# The states that have shown a promise false, for each puzzle. Every later test looks at them first. So a heuristic is
# not believed again where it has failed once, and is believed as soon as it has been repaired.
_witnesses, _lock = OrderedDict[str, list[Known]](), threading.Lock()


def remember(domain: Domain, witnesses: list[Known]) -> None:
    key = _key(domain)
    with _lock:
        _witnesses[key] = [*witnesses, *_witnesses.pop(key, ())][:MOST_WITNESSES]
        if len(_witnesses) > MOST_PUZZLES:
            _witnesses.popitem(last=False)


def has_witnesses(domain: Domain) -> bool:
    return bool(_witnesses) and _key(domain) in _witnesses


def _key(domain: Domain) -> str:
    """The same for a thread's copy of the domain. The class counts by its code, with its properties."""
    if not has_users_class(domain):
        return fingerprint(domain)
    values = {name: value for name, value in attributes(domain).items() if not isinstance(value, property)}
    return fingerprint((type(domain), values))


def along(path: list[Array], costs: list[Cost]) -> list[Known]:
    """A solution's states, from the goal back."""
    left, known = 0, []
    for state, cost in zip(reversed(path), [0, *reversed(costs)], strict=False):
        left += cost
        known.append(Known(state, left))
    return known


def refutation(instance: Instance, domain: Domain, heuristic: Heuristic, known: list[Known], job: Job) -> str:
    """What shows that the heuristic is not as it was declared, for the way through this domain. Empty if nothing."""
    earlier = _witnesses.get(_key(domain), []) if _witnesses else []
    trial = _Trial(instance, in_python(domain), heuristic)
    trial.add_states(known)
    with job.stage("Testing the heuristic's promise"):
        trial.test_moves_from([state for state, cost in known if cost < math.inf], job)
        # The search may never have gone where this goes, so an error there is no fault of the result's.
        with suppress(InputError):
            trial.add_states(earlier)
        with suppress(InputError):
            states = [state for state, _ in [*earlier, *known]]
            trial.add_moves_near(states, instance.moves_to_test(heuristic), job)
    evidence, witnesses = trial.overestimate() or trial.bad_move or ("", [])
    if witnesses:
        remember(domain, witnesses)
    return evidence


def retracted(result: R, instance: Instance, evidence: str) -> R:
    """The result, with nothing that rests on the heuristic's promise."""
    bound = as_number(instance.floor)
    status = status_of(result.length, bound, "incomplete" if result.status == "unsolvable" else result.status)
    note = "" if status == "optimal" else f"{evidence} {instance.at_least(bound)}"
    history = tuple(step._replace(lower_bound=bound) for step in result.history)
    return dataclasses.replace(
        result, status=status, lower_bound=bound, necessary=None, history=history, note=note, false_promise=evidence
    )


def believed_together(results: list[R], puzzles: Iterable[Any]) -> list[R]:
    """The results of one heuristic. If any of them shows its promise false, none claims anything from it."""
    evidence = next(filter(None, (result.false_promise for result in results)), "")
    if not evidence:
        return results
    return [
        retracted(result, instance_of(puzzle), evidence) if rests_on_promise(result) else result
        for result, puzzle in zip(results, puzzles, strict=True)
    ]


def rests_on_promise(result: Result) -> bool:
    """For a result under a heuristic that has one."""
    return not result.false_promise and result.method not in ("", "references")


Finding = tuple[str, list[Known]]  # in words, and the states that show it


class _Trial:
    """A part of the puzzle's graph, with the heuristic's values on it."""

    def __init__(self, instance: Instance, domain: Any, heuristic: Heuristic) -> None:
        self._decode: Callable[[Array], Any] = instance.decode
        self._domain, self._heuristic, self._is_consistent = domain, heuristic.plain(), heuristic.consistent
        self._numbers: dict[Any, int] = {}
        self._states: list[Array] = []
        self._estimates: list[Cost] = []
        self._costs: list[Cost] = []  # the most from each state to the goal
        self._moves_into = defaultdict[int, list[tuple[int, Cost]]](list)
        self._tests = heuristic.tests_of_moves()
        self.bad_move: Finding | None = None

    def add_states(self, known: list[Known]) -> None:
        for state, cost in known:
            number = self._number(widened(state))
            self._costs[number] = min(self._costs[number], cost)

    def test_moves_from(self, states: list[Array], job: Job) -> None:
        """What is promised of each move is tested along all of a solution, however long that takes."""
        for state in map(widened, states if self._tests else []):
            job.check()
            with suppress(InputError):
                for _, child, cost in [] if self._domain.is_goal(state) else edges_from(self._domain, state):
                    self.bad_move = self.bad_move or self._test_promise(state, child, cost)

    def add_moves_near(self, states: list[Array], most: float, job: Job) -> None:
        deadline = time.monotonic() + (MOST_SECONDS if most < math.inf else math.inf)
        for state, move, child, cost in edges_near(self._domain, states, most, past_goals=False):
            job.check()
            here, there = self._number(state), self._number(child)
            self._moves_into[there].append((here, cost))
            self.bad_move = self.bad_move or self._test_move(here, move, there, cost)
            if time.monotonic() > deadline:
                return

    def overestimate(self) -> Finding | None:
        """The one nearest the goal. This is Dijkstra's algorithm, backwards over the moves that were seen."""
        queue = sorted((cost, number) for number, cost in enumerate(self._costs) if cost < math.inf)
        while queue:
            cost, number = heapq.heappop(queue)
            if cost > self._costs[number]:
                continue
            if exceeds(self._estimates[number], as_number(cost)):
                text = (
                    f"The heuristic is not admissible: it gives {self._in_words(number)}, which needs {in_words(cost)}"
                )
                is_close = math.isclose(self._estimates[number], cost, rel_tol=1e-6)
                advice = " If that is rounding, as in a float32, multiply it by 0.999999." if is_close else ""
                return f"{text} at most.{advice}", [Known(self._states[number], cost)]
            for before, price in self._moves_into[number]:
                if cost + price < self._costs[before]:
                    self._costs[before] = cost + price
                    heapq.heappush(queue, (cost + price, before))
        return None

    def _test_move(self, here: int, move: int, there: int, cost: Cost) -> Finding | None:
        h, child_h, state = self._estimates[here], self._estimates[there], self._states[here]
        if self._is_consistent and exceeds(h, as_number(cost + child_h)):
            text = f"it gives {self._in_words(here)}, and {self._in_words(there)}, after a move that costs"
            return f"The heuristic is not consistent: {text} {in_words(cost)}.", [Known(state)]
        for part in self._heuristic.stepping_parts():
            before, full = (as_number(part.estimate(self._domain, self._states[end])) for end in (here, there))
            stepped = as_number(part.after(self._domain, state, before, move))
            if stepped != full and not math.isclose(stepped, full, abs_tol=1e-9 * (1 + before)):
                text = f"after the move from {self._decode(state)!r} to {self._decode(self._states[there])!r}"
                return f"The heuristic's two forms differ: {text}, `after` gives {stepped}, not {full}.", [Known(state)]
        return self._test_promise(state, self._states[there], cost)

    def _test_promise(self, state: Array, child: Array, cost: Cost) -> Finding | None:
        for test in self._tests:
            if fault := test(self._domain, state, child, cost):
                return fault, [Known(state)]
        return None

    def _number(self, state: Array) -> int:
        if (key := key_of(state)) not in self._numbers:
            estimate, is_goal = self._heuristic.estimate(self._domain, state), self._domain.is_goal(state)
            self._numbers[key] = len(self._states)
            self._states.append(state)
            self._estimates.append(as_number(estimate))
            self._costs.append(0 if is_goal else math.inf)
        return self._numbers[key]

    def _in_words(self, number: int) -> str:
        return f"{in_words(self._estimates[number])} for {self._decode(self._states[number])!r}"
