"""Which tables to build for a size, and through which symmetries to read them."""

import functools
import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fewest.compiler.jit import Array
from fewest.domains.derived.patterns import Group
from fewest.domains.derived.structure import Structure
from fewest.domains.derived.symmetries import symmetries

MOST_TABLES = 3
MOST_VIEWS = 4  # of one table. More cut few further nodes, and each node that is left pays for them all.


class Lookup(NamedTuple):
    group: int
    symmetry: Array
    is_dual: bool = False


@functools.lru_cache(maxsize=64)
def groups_within(structure: Structure, costs: tuple[float, ...], most_entries: int) -> list[Group]:
    """A table begins at the first piece that no lookup has seen. It takes the rest of its orbit, and then others."""
    groups: list[Group] = []
    unseen = list(itertools.chain(*structure.pieces))
    while unseen and len(groups) < MOST_TABLES:
        own = next(orbit for orbit in structure.pieces if unseen[0] in orbit)
        start = own.index(unseen[0])
        order = list(dict.fromkeys([*own[start:], *own[:start][::-1], *unseen, *itertools.chain(*structure.pieces)]))
        chain = structure.chain(order)
        count = max((k for k in range(1, len(order) + 1) if chain.size(k) <= most_entries), default=1)
        groups.append(tuple(order[:count]))
        for view in views_of(structure, costs, groups[-1]):
            seen = _pieces_seen(structure, groups[-1], view)
            unseen = [piece for piece in unseen if piece not in seen]
    return groups or [(0,)]


@functools.lru_cache(maxsize=64)
def views_of(structure: Structure, costs: tuple[float, ...], group: Group) -> list[Array]:
    """Symmetries that show a table other pieces. Each next one has the least in common with those before it."""
    by_pieces: dict[frozenset[int], Array] = {}
    for symmetry in symmetries(structure, costs):
        by_pieces.setdefault(_pieces_seen(structure, group, symmetry), symmetry)
    chosen = list(by_pieces)[:1]
    while len(chosen) < min(MOST_VIEWS, len(by_pieces)):
        others = (pieces for pieces in by_pieces if pieces not in chosen)
        chosen.append(min(others, key=lambda pieces: sum(len(pieces & earlier) ** 2 for earlier in chosen)))
    return [by_pieces[pieces] for pieces in chosen]


def symmetric_lookups(structure: Structure, costs: tuple[float, ...], groups: Sequence[Group]) -> list[Lookup]:
    """Every table's first view, then every table's second, and so on."""
    each = [[Lookup(number, view) for view in views_of(structure, costs, group)] for number, group in enumerate(groups)]
    return [lookup for some in itertools.zip_longest(*each) for lookup in some if lookup]


def _pieces_seen(structure: Structure, group: Group, symmetry: Array) -> frozenset[int]:
    return frozenset(structure.piece_of[np.argsort(symmetry)[list(group)]].tolist())
