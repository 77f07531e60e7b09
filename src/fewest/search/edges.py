"""A domain's moves and costs, for Python outside a search."""

import math
from collections.abc import Iterator
from typing import Any

from fewest.compiler.jit import Array
from fewest.core.costs import as_number
from fewest.search.protocol import NONE, Cost
from fewest.search.storage.plain import key_of, widened

MOST_ENTRIES = 250_000  # in all the states of one test, which then take a few megabytes


def affordable(moves: float, like: Array) -> float:
    """So many moves for a test; or fewer, if states are long."""
    return moves if moves == math.inf else min(moves, MOST_ENTRIES / like.size)


def edges_from(domain: Any, state: Array) -> Iterator[tuple[int, Array, Cost]]:
    """Each move, with the state that it leads to and its cost. An infinite cost is no move."""
    move = NONE
    while (move := int(domain.next_move(state, NONE, move))) != NONE:
        if (cost := as_number(domain.cost(state, move))) < math.inf:
            domain.apply(child := state.copy(), move)
            yield move, child, cost


def edges_near(
    domain: Any, states: list[Array], most: float, past_goals: bool = True
) -> Iterator[tuple[Array, int, Array, Cost]]:
    """Breadth-first from these states, about so many edges: each a state, a move, the state after it, and its cost."""
    seen = {key_of(state): state for state in map(widened, states)}
    queue, count = list(seen.values()), 0
    for state in queue:
        if count >= affordable(most, state):
            return
        if past_goals or not domain.is_goal(state):
            for move, child, cost in edges_from(domain, state):
                if seen.setdefault(key_of(child), child) is child:
                    queue.append(child)
                count += 1
                yield state, move, child, cost
