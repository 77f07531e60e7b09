"""A first look at a user's domain. Most mistakes show near the start or the goal, before any compiling."""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from fewest.core.errors import InputError, whole_number
from fewest.core.jit import Array
from fewest.search.edges import edges_from
from fewest.search.estimates import in_python
from fewest.search.protocol import Cost, Domain
from fewest.search.storage.plain import widened

MOVES_TRIED = 2000  # at each end, to see whether they can be undone


def assume_nothing_of_costs(domain: Domain) -> None:
    if type(domain).cost is not Domain.cost:
        declared = {*vars(domain), *(name for cls in type(domain).__mro__ if cls is not Domain for name in vars(cls))}
        cautious = {"least_cost": 0, "whole_costs": False, "cost_type": np.float64}
        vars(domain).update({name: value for name, value in cautious.items() if name not in declared})


def check_domain(domain: Domain, reverse: Callable[[], Domain | None], start: Array, goal: Array | None) -> None:
    cls, name = type(domain), type(domain).__name__
    whole_number(f"{name}.move_count, the number of moves,", getattr(domain, "move_count", None), 1)
    if cls.apply is Domain.apply:
        raise InputError(f"{name} needs a method apply(self, state, move), which changes the state in place.")
    if (cls.is_goal is Domain.is_goal) == (goal is None):
        raise InputError(f"Give either a goal state or a method {name}.is_goal(self, state), and not both.")
    if goal is not None and goal.size != start.size:
        raise InputError(f"The start has {start.size} entries, but the goal has {goal.size}.")
    children = [child for _, child, _ in edges_from(in_python(domain), widened(start))]
    if children and all((child == start).all() for child in children) and not in_python(domain).is_goal(start):
        raise InputError(f"{name}.apply changes nothing at the start. Write `state[:] = ...`, not `state = ...`.")
    if backward := reverse() or (domain.undirected and domain):
        _check_reversal(name, in_python(domain), in_python(backward), start)
        if goal is not None:
            _check_reversal(name, in_python(backward), in_python(domain), goal)


def _check_reversal(name: str, there: Any, back: Any, origin: Array) -> None:
    for state, child, cost in itertools.islice(_edges_near(there, origin), MOVES_TRIED // there.move_count + 1):
        ways_back = [price for _, again, price in edges_from(back, child) if (again == state).all()]
        if not any(price <= cost or math.isclose(price, cost) for price in ways_back):
            raise InputError(
                f"{name} is not reversible as it says: a move from {state.tolist()} to {child.tolist()} costs {cost}, "
                "and no move leads back at that cost."
            )


def _edges_near(domain: Any, origin: Array) -> Iterator[tuple[Array, Array, Cost]]:
    queue, seen = [widened(origin)], {widened(origin).tobytes()}
    for state in queue:
        for _, child, cost in edges_from(domain, state):
            yield state, child, cost
            if child.tobytes() not in seen:
                seen.add(child.tobytes())
                queue.append(child)
