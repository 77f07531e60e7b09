"""Which strings of moves a search of a permutation puzzle can skip, derived from the moves alone.

Order all strings by length, and then alphabetically. A string is *redundant* if an earlier one has the same effect and
costs no more. The first of the cheapest solutions holds no redundant string, as replacing it would give an earlier
one. So all can be cut together (Burch and Holte, 2012). Rules that look safe, but follow no one order, can together
cut every optimal solution.

That argument is for searches that detect no duplicates. The others only skip the move that undoes the last.

A pruner is a table: follow[last + 1, move] is what `last` becomes, or CUT. At the start `last` is -1.
"""

import operator
from collections.abc import Sequence

import numpy as np

from fewest.compiler.jit import Array, frozen

CUT = -1
MOST_STRINGS, MOST_LENGTH = 10_000, 8

Permutation = tuple[int, ...]


def inverse(move: Permutation) -> Permutation:
    return tuple(np.argsort(move).tolist())


def no_going_back(moves: Sequence[Permutation]) -> Array:
    follow = np.tile(np.arange(len(moves), dtype=np.int32), (len(moves) + 1, 1))
    numbers = {move: number for number, move in enumerate(moves)}
    for last, move in enumerate(moves):
        if (back := numbers.get(inverse(move))) is not None:
            follow[last + 1, back] = CUT
    return frozen(follow)


def derived(moves: Sequence[Permutation], costs: Sequence[float]) -> Array:
    """`last` stands for the latest few moves: as many as can be studied in a moment."""
    if len(moves) ** 2 > MOST_STRINGS or not moves or len(moves[0]) < 2:
        return no_going_back(moves)
    make = [operator.itemgetter(*move) for move in moves]
    identity = tuple(range(len(moves[0])))
    cheapest = {identity: 0.0}
    useful: dict[tuple[int, ...], tuple[Permutation, float]] = {(): (identity, 0.0)}  # each string's effect and cost
    layer, length = list(useful), 0
    while layer and length < MOST_LENGTH and len(layer) * len(moves) <= MOST_STRINGS:
        following, length = [], length + 1
        for string in layer:
            for move in range(len(moves)):
                longer = (*string, move)
                effect, cost = make[move](useful[string][0]), useful[string][1] + costs[move]
                if longer[1:] in useful and cost < cheapest.get(effect, np.inf):
                    cheapest[effect], useful[longer] = cost, (effect, cost)
                    following.append(longer)
        layer = following

    numbers = {string: number - 1 for number, string in enumerate(useful) if len(string) < length}
    follow = np.full((len(numbers), len(moves)), CUT, np.int32)
    for string, number in numbers.items():
        for move in range(len(moves)):
            if (longer := (*string, move)) in useful:
                follow[number + 1, move] = numbers[longer if len(longer) < length else longer[1:]]
    return frozen(follow)
