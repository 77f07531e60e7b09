"""The symmetries of a permutation puzzle: ways to relabel its places under which each move becomes a move of its cost.

A symmetry turns a solution of one state into a solution of another, which is so just as far from the goal.

First give each move an image, by backtracking. A pair of moves must look like the pair of their images, which cuts most
choices at once. Then see whether some relabelling of the places does that to the moves.
"""

import functools
import itertools
import random
from collections.abc import Iterator

import numpy as np

from fewest.compiler.jit import Array, frozen
from fewest.domains.derived.structure import Structure

MOST_MOVES = 100
MOST_TRIED, MOST_STEPS = 120, 20_000  # A few symmetries serve as well as all.
POWERS = 6


@functools.lru_cache(maxsize=16)
def symmetries(structure: Structure, costs: tuple[float, ...]) -> list[Array]:
    """Each as the image of every place. The first is the identity."""
    found = {tuple(range(len(costs))): np.arange(structure.size)}
    if len(costs) <= MOST_MOVES:
        for move_for in itertools.islice(_likely_images(_looks(structure.goes_to, costs)), MOST_TRIED):
            if move_for not in found and (places := _relabelling(structure, move_for)) is not None:
                found[move_for] = places
    return list(map(frozen, found.values()))


def _looks(moves: Array, costs: tuple[float, ...]) -> Array:
    """[move, move] a number for some things about the pair that no relabelling changes."""
    places = np.arange(moves.shape[1])
    is_moved = (moves != places).astype(np.int64)
    signs = [is_moved @ is_moved.T, np.tile(costs, (len(moves), 1))]
    both = power = moves[:, moves]
    for _ in range(POWERS):
        signs.append((power == places).sum(axis=2))
        power = np.take_along_axis(both, power, axis=2)
    return np.unique(np.reshape(signs, (len(signs), -1)), axis=1, return_inverse=True)[1].reshape(len(moves), -1)


def _likely_images(looks: Array) -> Iterator[tuple[int, ...]]:
    """In a shuffled order, so that the first few differ much from the identity."""
    count, rng = len(looks), random.Random(0)
    waiting: list[tuple[int, ...]] = [()]
    for _ in range(MOST_STEPS):
        if not waiting:
            return
        chosen = waiting.pop()
        if len(chosen) == count:
            yield chosen
            continue
        move = len(chosen)
        fits = (looks[list(chosen)] == looks[:move, move, None]).all(axis=0) & (looks.diagonal() == looks[move, move])
        images = [image for image in np.flatnonzero(fits).tolist() if image not in chosen]
        waiting += [(*chosen, image) for image in rng.sample(images, len(images))]


def _relabelling(structure: Structure, move_for: tuple[int, ...]) -> Array | None:
    places = np.full(structure.size, -1)
    for orbit in structure.orbits:
        unused = [way for way in structure.copies_of(orbit, move_for).T if way[0] not in places]
        if not unused:
            return None
        places[orbit] = unused[0]
    return places
