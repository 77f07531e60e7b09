"""Assignment 3: the torus puzzle."""

import functools
import itertools
import operator
import random
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from fewest.compiler.closures import everything_read
from fewest.course.checking import Function, brief
from fewest.course.guard import NEVER_ENDS, Fault
from fewest.course.marking.testing import (
    a_star,
    a_test,
    check_calls,
    estimate_of,
    guarded,
    out_of_range,
    require,
    trying,
)
from fewest.textbook import Problem

State = tuple[Any, ...]
GOAL, MOST = tuple(range(9)), 300  # the expansions that ten states may need
_LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8)]
_TURNS = [
    operator.itemgetter(*(line[(line.index(cell) - step) % 3] if cell in line else cell for cell in GOAL))
    for line in _LINES
    for step in (1, 2)
]


def _turns(state: State) -> list[State]:
    return [turn(state) for turn in _TURNS]


def _distances(first: State) -> dict[State, int]:
    known, queue = {first: 0}, [first]
    for state in queue:
        for child in _turns(state):
            if child not in known:
                known[child] = known[state] + 1
                queue.append(child)
    return known


def _pattern_of(state: State, group: Sequence[int]) -> State:
    return tuple(tile if tile in group else None for tile in state)


def _pattern_table(group: Sequence[int]) -> dict[State, int]:
    return _distances(_pattern_of(GOAL, group))


# What marking puts in place of the answers to a test that failed.
STAND_INS: dict[tuple[str, str], dict[str, Function]] = {
    ("3-torus", "test-4"): {"turns": _turns},
    ("3-torus", "test-7"): {"distances": _distances},
    ("3-torus", "test-12"): {"pattern_of": _pattern_of, "pattern_table": _pattern_table},
}


@a_test()
def check_turns(turns: Function, seed: int = 0) -> None:
    chance = random.Random(seed)
    states = [tuple(chance.sample(GOAL, 9)) for _ in range(10)]
    for state in [GOAL, *states, *(_pattern_of(state, _group(chance, 5)) for state in states), tuple("abcdefghi")]:
        with trying(f"turns({state})"):
            given, wanted = guarded(turns, 20_000)(state), _turns(state)
            require(isinstance(given, Collection), f"It gives {brief(given)}. A list is wanted.")
            for after in given:
                require(isinstance(after, tuple), f"It lists {brief(after)}. A state is a tuple.")
                require(after in wanted, f"It lists {brief(after)}, which is not one move away.")
            for after in wanted:  # A turn of three blanks changes nothing, and may be left out.
                require(after in given or after == state, f"It leaves out {after}.")


@a_test()
def check_distances(distances: Function, seed: int | None = None) -> None:
    """From the goal or, with a seed, from elsewhere. A pattern has few states, and so soon shows an endless search."""
    chance = random.Random(seed)
    first = GOAL if seed is None else tuple(chance.sample(GOAL, 9))
    pattern = _pattern_of(first, (0,) if seed is None else _group(chance, 2))
    with trying(f"distances({pattern})"):
        try:
            given = guarded(distances, 300_000 if seed is None else 3_000_000)(pattern)
        except Fault as fault:
            if str(fault).startswith(NEVER_ENDS):  # An error may only mean that it does not take patterns.
                raise
        else:
            _require_same(given, _distances(pattern))
            if seed is not None:
                return
    with trying(f"distances({first})"):
        given = distances(first)
        _require_same(given, {operator.itemgetter(*state)(first): distance for state, distance in exact().items()})


@a_test()
def check_patterns(pattern_of: Function, pattern_table: Function, seed: int = 0) -> None:
    chance = random.Random(seed)
    for size in (1, 2, 3, 4, 5, 9):
        state, group = tuple(chance.sample(GOAL, 9)), _group(chance, size)
        with trying(f"pattern_of({state}, {group})"):
            given, wanted = guarded(pattern_of, 20_000)(state, group), _pattern_of(state, group)
            require(isinstance(given, tuple) and given == wanted, f"It gives {brief(given)}, and should give {wanted}.")
    if not seed:
        with trying("pattern_table((0,))"):  # The lines are enough for one that goes through all whole states.
            _require_same(guarded(pattern_table, 60_000_000)((0,)), _pattern_table((0,)))
    for group in [_group(chance, 2), _group(chance, 4)]:
        with trying(f"pattern_table({group})"):
            _require_same(pattern_table(group), _pattern_table(group))


@a_test()
def check_estimate(estimate: Function, starts: Sequence[State], seed: int | None = None) -> None:
    """With a seed, it is tried on every state, and on hidden starts."""
    chance = random.Random(seed or 0)
    check_calls(estimate, "estimate", starts)
    _check_admissible(estimate, [*itertools.islice(exact(), 1000), *starts])
    with trying("A* with your estimate, on the ten states"):
        count = expansions(estimate, starts, 10 * MOST)
        words = f"over {10 * MOST:,}" if count > 10 * MOST else f"{count:,}"
        require(count <= MOST, f"It expands {words} nodes, and may expand {MOST}.")
    _check_tables_are_small(estimate, chance)
    if seed is None:
        return
    _check_admissible(estimate, exact())
    with trying("A* with your estimate, on fifty hidden states"):
        most = 3 * 5 * MOST  # Three times as many for each state, which leaves room for luck.
        count = expansions(estimate, chance.sample(list(exact()), 50), most)
        require(count <= most, f"It expands over {most:,} nodes. The estimate must be good for any state.")


@functools.cache
def exact() -> dict[State, int]:
    """Every state's distance, nearest first."""
    return _distances(GOAL)


def expansions(h: Function, starts: Sequence[State], most: int) -> int:
    """Of A*, on all of them. It is stopped just after `most`."""
    total = 0
    for start in starts:
        problem = Problem(start, GOAL.__eq__, lambda state: [(None, after, 1) for after in _turns(state)])
        run = a_star(problem, h, most - total)
        total += run.expanded
        if run.cost is None:
            break
        require(run.cost == exact()[start], f"It takes {run.cost} moves for {start}, which needs {exact()[start]}.")
    return total


def best_of(groups: Sequence[Sequence[int]]) -> dict[State, int]:
    """For every state, the greatest entry in the groups' tables."""
    cells, distances = np.argsort(np.array(list(exact())), axis=1), np.array(list(exact().values()))
    best = np.zeros_like(distances)
    for group in groups:
        patterns, table = cells[:, group] @ 9 ** np.arange(len(group)), np.full(9 ** len(group), 99)
        np.minimum.at(table, patterns, distances)  # A pattern is as near as the nearest state that has it.
        best = np.maximum(best, table[patterns])
    return dict(zip(exact(), best.tolist(), strict=True))


@functools.cache
def _beyond_five_tiles() -> list[tuple[State, int]]:
    """The states that are further than any table of five tiles says, each with the most that one does say."""
    best = best_of(list(itertools.combinations(GOAL, 5)))
    return [(state, most) for state, most in best.items() if most < exact()[state]]


def _check_tables_are_small(estimate: Function, chance: random.Random) -> None:
    """Tables that share out the moves can add up to a little more than the best one, so a few states prove nothing."""
    with trying("The rule that an estimate only looks its state up, in tables of at most five tiles"):
        tried = chance.sample(_beyond_five_tiles(), 500)
        above = [(state, most) for state, most in tried if estimate_of(estimate, state) > most + 0.5]
        if len(above) > len(tried) // 6:
            state, most = above[0]
            raise Fault(
                f"estimate({state}) is {estimate(state)}, and no table of five tiles says more than {most}. "
                f"It is above them all on {len(above)} of the {len(tried)} states that were tried."
            )
        for table in _mappings_read_by(estimate):
            is_exact = all(table.get(state) == exact()[state] for state, _ in tried)
            require(not is_exact, "It reads a table of the distances of whole states.")


def _mappings_read_by(function: Function) -> Iterator[Mapping[Any, Any]]:
    for value in everything_read(function):
        parts = value.values() if isinstance(value, Mapping) else value if isinstance(value, list | tuple) else ()
        yield from (part for part in (value, *parts) if isinstance(part, Mapping))


def _check_admissible(estimate: Function, states: Iterable[State]) -> None:
    state, known = GOAL, exact()
    with trying(lambda: f"estimate({state})"):
        for state in states:
            if not 0 <= (given := estimate_of(estimate, state)) <= known[state]:
                raise out_of_range(given, known[state])


def _require_same(given: Any, wanted: dict[State, int]) -> None:
    if not isinstance(given, Mapping):
        raise Fault(f"It gives {brief(given)}. A dict is wanted.")
    if given == wanted:
        return
    for state, distance in wanted.items():
        if state not in given:
            raise Fault(f"It leaves out {state}, at distance {distance}.")
        if given[state] != distance:
            raise Fault(f"For {state} it gives {brief(given[state])}, and should give {distance}.")
    for state in given:
        if state not in wanted:
            raise Fault(f"It has {brief(state)}, which cannot be reached.")


def _group(chance: random.Random, size: int) -> tuple[int, ...]:
    return tuple(chance.sample(GOAL, size))
