"""What a user's code gives on some fixed states of a puzzle.

Reading code cannot show everything: a function may open a file, or ask a library. So a stored result is used again only
if these values are the same too.
"""

import random
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from fewest.compiler.fingerprints import fingerprint
from fewest.compiler.jit import Array
from fewest.core.costs import as_number
from fewest.core.errors import InputError
from fewest.runtime.jobs import Job
from fewest.search.edges import affordable, edges_from
from fewest.search.guards import in_python
from fewest.search.instance import Instance
from fewest.search.protocol import Cost, Heuristic
from fewest.search.storage.plain import key_of, widened

NEAR_MOVES, FEW_NEAR_MOVES = 2000, 8  # The first covers all of a small puzzle.
WALK_MOVES = 20


def puzzle_mark(instance: Instance, job: Job) -> str:
    """A fingerprint of all that a result depends on, but for the search and its heuristic."""
    mark = fingerprint(instance.identity())
    if not instance.has_users_rules():
        return mark
    domain, seen = in_python(instance.domain), list[Any]()
    with suppress(InputError):  # If the search meets the fault too, it will report it.
        for state, cost in _probes(instance, job):
            seen.append((state.tolist(), cost, bool(domain.is_goal(state))))
    return fingerprint((mark, seen))


def values_mark(instance: Instance, heuristic: Heuristic, job: Job) -> str:
    """A fingerprint of the heuristic's values."""
    domain, plain, values = in_python(instance.domain), heuristic.plain(), list[Any]()
    with suppress(InputError):
        for state, _ in _probes(instance, job):
            with suppress(InputError):
                values.append((as_number(plain.estimate(domain, state)), _first_step(plain, domain, state)))
    return fingerprint(values)


def _first_step(heuristic: Heuristic, domain: Any, state: Array) -> list[Cost]:
    """What a user's `after` gives."""
    parts = heuristic.stepping_parts()
    moves = [move for move, _, _ in edges_from(domain, state)][:1] if parts else []
    return [
        as_number(part.after(domain, state, part.estimate(domain, state), move)) for part in parts for move in moves
    ]


def _probes(instance: Instance, job: Job) -> Iterator[tuple[Array, Cost]]:
    """The states near each end, and a random walk from there. Each comes with the cost of the move that led to it."""
    most = FEW_NEAR_MOVES if instance.state_count > 1000 else NEAR_MOVES
    for domain, end in ((instance.domain, instance.start), (instance.reversed_domain(), instance.goal)):
        if domain is not None and end is not None:
            yield widened(end), 0
            yield from _near(in_python(domain), widened(end), most, job)
            yield from _walk(in_python(domain), widened(end), job)


def _near(domain: Any, origin: Array, most: int, job: Job) -> Iterator[tuple[Array, Cost]]:
    queue, seen, count = [origin], {key_of(origin)}, 0
    for state in queue:
        if count >= affordable(most, state):
            return
        for child, cost in _children(domain, state, job):
            count += 1
            yield child, cost
            if key_of(child) not in seen:
                seen.add(key_of(child))
                queue.append(child)


def _walk(domain: Any, state: Array, job: Job) -> Iterator[tuple[Array, Cost]]:
    rng, seen = random.Random(0), {key_of(state)}
    for _ in range(WALK_MOVES):
        if not (new := [edge for edge in _children(domain, state, job) if key_of(edge[0]) not in seen]):
            return
        state, cost = new[int(rng.random() * len(new))]
        seen.add(key_of(state))
        yield state, cost


def _children(domain: Any, state: Array, job: Job) -> list[tuple[Array, Cost]]:
    """In the same order in every process, although a problem may list them from a set."""
    job.check()
    children = [] if domain.is_goal(state) else [(child, cost) for _, child, cost in edges_from(domain, state)]
    return sorted(children, key=lambda edge: fingerprint((edge[0][0], edge[1]))) if state.dtype.hasobject else children
