"""A look at a user's domain before a search. Most mistakes show near the start or the goal, before any compiling."""

import math
from typing import Any

import numpy as np
import xxhash

from fewest.compiler.jit import Array
from fewest.core.costs import as_number, exceeds, is_cost
from fewest.core.errors import InputError, whole_number
from fewest.search.edges import edges_from, edges_near
from fewest.search.guards import in_python
from fewest.search.protocol import Cost, Domain
from fewest.search.storage.plain import widened

MOVES_TRIED = 250  # each way, to see whether they can be undone


def assume_nothing_of_costs(domain: Domain) -> None:
    if type(domain).cost is not Domain.cost:
        declared = {*vars(domain), *(name for cls in type(domain).__mro__ if cls is not Domain for name in vars(cls))}
        cautious = {"least_cost": 0, "whole_costs": False}
        vars(domain).update({name: value for name, value in cautious.items() if name not in declared})
        vars(domain).update(cost_type=np.float64, solutions_differ_by=1)


def check_domain(domain: Domain, backward: Domain | None, start: Array, goal: Array | None) -> None:
    cls, name = type(domain), type(domain).__name__
    whole_number(f"{name}.move_count, the number of moves,", getattr(domain, "move_count", None), 1)
    if cls.apply is Domain.apply:
        raise InputError(f"{name} needs a method apply(self, state, move), which changes the state in place.")
    if (cls.is_goal is Domain.is_goal) == (goal is None):
        raise InputError(f"Give either a goal state or a method {name}.is_goal(self, state), and not both.")
    if goal is not None and goal.size != start.size:
        raise InputError(f"The start has {start.size} entries, but the goal has {goal.size}.")
    if not is_cost(least := as_number(domain.least_cost)) or least == math.inf:
        raise InputError(f"{name}.least_cost must be a number of 0 or more, not {least!r}.")
    children = [child for _, child, _ in edges_from(in_python(domain), widened(start))]
    if children and all((child == start).all() for child in children) and not in_python(domain).is_goal(widened(start)):
        raise InputError(f"{name}.apply changes nothing at the start. Write `state[:] = ...`, not `state = ...`.")
    check_reversal(domain, backward, [start] if goal is None else [start, goal], MOVES_TRIED)


def check_reversal(domain: Domain, backward: Domain | None, states: list[Array], most_moves: int) -> None:
    """Test the moves near these states: those of `backward` undo the domain's, and the other way round."""
    pairs = [] if backward is None else [(domain, backward), (backward, domain)]
    if domain.undirected:
        is_its_own = type(domain).reversed is Domain.reversed
        pairs = [(domain, domain)] if is_its_own else [(domain, domain), *pairs]
    for there, back in pairs:
        _check_ways_back(
            getattr(domain, "called", type(domain).__name__), in_python(there), in_python(back), states, most_moves
        )


def _check_ways_back(name: str, there: Any, back: Any, states: list[Array], most_moves: int) -> None:
    prices: dict[Any, dict[Any, Cost]] = {}  # of the moves back, by the digests of where they begin and end
    for state, _, child, cost in edges_near(there, states, most_moves):
        if (key := _digest(child)) not in prices:
            ways = [(price, _digest(again)) for _, again, price in edges_from(back, child)]
            prices[key] = {end: price for price, end in sorted(ways, key=lambda way: way[0], reverse=True)}
        if exceeds(prices[key].get(_digest(state), math.inf), cost):
            raise InputError(
                f"{name} is not reversible as it says: a move from {state.tolist()} to {child.tolist()} costs {cost}, "
                "and no move leads back at that cost."
            )


def _digest(state: Array) -> Any:
    return state[0] if state.dtype.hasobject else xxhash.xxh3_128_intdigest(state.tobytes())
