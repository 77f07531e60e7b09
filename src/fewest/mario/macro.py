"""The macro-graph of a game: a node for each level's start and checkpoint, and one for the rescue.

*Wealth* is lives and coins in one number, counted in coins. An edge is the best attempt with one outcome, and adds its
coins, less a life if Mario dies. The game is over when wealth falls below one life. More wealth never hurts.
"""

import math
from typing import NamedTuple


class Attempt(NamedTuple):
    level: int  # its place in the game, from 0
    from_checkpoint: bool
    moves: str  # If they end with Mario alive, he waits for the timer.
    outcome: str  # 'won' or 'dead'
    coins: int
    times: int = 1


class Edge(NamedTuple):
    source: int  # 2 x level, + 1 for its checkpoint
    target: int
    gain: int
    attempt: Attempt


def best_wealth(nodes: int, edges: list[Edge], first_wealth: int, life: int) -> list[float]:
    """The most wealth with which each node can be reached from node 0; -inf if it cannot. By Bellman and Ford.

    A path without cycles has fewer edges than there are nodes. So a gain in a later round comes from a cycle that
    Mario can afford and repeat, and makes the wealth unlimited.
    """
    wealth: list[float] = [first_wealth, *[-math.inf] * (nodes - 1)]
    rounds, changed = 0, {0}
    leaving: list[list[Edge]] = [[] for _ in range(nodes)]
    for edge in edges:
        leaving[edge.source].append(edge)
    while changed:
        rounds, offers = rounds + 1, [(e.target, wealth[node] + e.gain) for node in changed for e in leaving[node]]
        changed = set()
        for target, offer in offers:
            if offer >= life and offer > wealth[target]:
                wealth[target] = math.inf if rounds >= nodes else offer
                changed.add(target)
    return wealth


def plan(edges: list[Edge], wealth: list[float], first_wealth: int, life: int) -> list[Attempt]:
    """Attempts that lead to the last node, which must be reachable. In a game, the only cycles are single deaths."""
    farms = {edge.source: edge for edge in edges if edge.source == edge.target and edge.gain > 0}
    route: list[tuple[Edge, int]] = []  # each edge, with the wealth that the rest of the way needs before it
    node, needed = len(wealth) - 1, life
    while node:
        needed = life if node in farms else needed  # Whatever is lacking can be earned there.
        ways_in = [e for e in edges if e.target == node != e.source and wealth[e.source] + e.gain >= needed]
        edge = min(ways_in, key=lambda way: way.source)  # not by way of a checkpoint, if that death can be spared
        node, needed = edge.source, max(needed - edge.gain, life)
        route.append((edge, needed))

    attempts, have = [], first_wealth
    for edge, needed in reversed(route):
        if have < needed:
            farm = farms[edge.source]
            times = -(-(needed - have) // farm.gain)
            attempts.append(farm.attempt._replace(times=times))
            have += times * farm.gain
        attempts.append(edge.attempt)
        have += edge.gain
    return attempts
