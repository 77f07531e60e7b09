"""The heuristics that every permutation puzzle has: 'pdb' in its forms, and 'symmetric-K'."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from fewest.core.errors import InputError, TooLargeError
from fewest.domains.derived import builder, piece_places, selection
from fewest.domains.derived.lookups import Lookups
from fewest.domains.derived.patterns import MOST_ENTRIES, Group, Patterns
from fewest.domains.derived.piece_places import MOST_KINDS, PiecePlaces, entries_for
from fewest.domains.derived.selection import Lookup
from fewest.domains.derived.structure import MOST_PLACES, Homes, Structure, homes_in, structure_of
from fewest.heuristics.databases import PatternDatabase, built, recent_tables
from fewest.runtime.jobs import Job
from fewest.runtime.machine import cache_dir

DEFAULT_ENTRIES, DEFAULT_GROUPS = 400_000, 4  # of the heuristic 'pdb': each table builds in a fraction of a second
EXPONENTS = range(1, len(str(MOST_ENTRIES)))


def pattern_database(instance: Any, backward: bool, job: Job, choice: int | str | None = None) -> PatternDatabase:
    """The greatest of several tables. A group is the pieces on some places of the target, so both ways share tables."""
    target, groups = instance.start if backward else instance.goal, _groups(instance, choice)
    if _all_differ(instance):
        return _tables(instance, backward, _patterns(instance, backward, groups), job)
    labels = [list(dict.fromkeys(target[list(places)].tolist())) for places in groups]
    abstraction = PiecePlaces(labels, target)
    away = instance.domain if backward else instance.domain.reversed()
    key = *away.definition, abstraction.kind_of[:, target].tobytes()
    return built(abstraction, away, target, False, key, job)


def symmetric_database(instance: Any, backward: bool, job: Job, exponent: int) -> PatternDatabase:
    """Tables of up to 10^exponent entries each, read through symmetries, and also for the dual where there is one."""
    views = _tables(instance, backward, symmetric_patterns(instance, exponent, backward), job).with_symmetries()
    return views.with_duals() if instance.domain.undirected else views


def symmetric_patterns(instance: Any, exponent: int, backward: bool = False) -> Patterns:
    if exponent not in EXPONENTS:
        raise InputError(f"In symmetric-K, a table has up to 10^K entries. K is 1 to {EXPONENTS[-1]}, not {exponent}.")
    moves, costs = (instance.domain.reversed() if backward else instance.domain).definition
    if not homes_in(instance.goal, moves):
        raise InputError(
            f"symmetric-K needs pieces that can all be told apart, on up to {MOST_PLACES} places. Use pdb."
        )
    return _patterns(instance, backward, selection.groups_within(structure_of(moves), costs, 10**exponent))


def has_tables(instance: Any) -> bool:
    """Whether 'pdb' has any."""
    size, most_alike = instance.goal.size, int(np.bincount(instance.goal).max())
    is_small = size <= piece_places.MOST_PLACES and entries_for(size, [most_alike]) <= DEFAULT_ENTRIES
    return _all_differ(instance) or is_small


def seconds_for(patterns: Patterns, costs: tuple[float, ...]) -> float:
    """A guess at how long it takes until these tables are in memory."""
    return builder.seconds_for(patterns) if recent_tables.peek(_key(patterns, costs)) is None else 0.0


def _all_differ(instance: Any) -> bool:
    return bool(len(instance.labels) == instance.goal.size <= MOST_PLACES and instance.domain.move_count)


def _groups(instance: Any, choice: int | str | None) -> list[Group]:
    """As places: of the pieces named, or in groups of a size, or in groups as large as build in a moment."""
    pieces = instance.pieces()
    if isinstance(choice, str):
        named = [group.replace(",", " ").split() for group in choice.split("/")]
        if not all(named):
            raise InputError("Each group of a pattern database needs a piece, as in pdb(1 2 3/4 5).")
        return [tuple(dict.fromkeys(map(instance.place_of, group))) for group in named]
    if choice is not None and choice < 1:
        raise InputError("A group of a pattern database has at least one piece.")
    if _all_differ(instance):
        return _of_real_pieces(structure_of(instance.domain.definition[0]), tuple(pieces.values()), choice)
    copies = sorted(np.bincount(instance.goal).tolist())
    sizes = range(1, min(len(pieces), MOST_KINDS) + 1)
    fitting = [k for k in sizes if entries_for(instance.goal.size, copies[-k:]) <= DEFAULT_ENTRIES]
    size = choice or max(fitting, default=0)
    if not size:
        raise TooLargeError("Even one label has too many arrangements for a table. Use the heuristic 'none'.")
    return _in_runs(list(pieces.values()), size)


@functools.lru_cache(maxsize=64)
def _of_real_pieces(structure: Structure, places: tuple[int, ...], size: int | None) -> list[Group]:
    """One label stands for all its mates, and an orbit's pieces stay together."""
    by_piece = {int(structure.piece_of[place]): place for place in reversed(places)}
    by_orbit = (sorted(by_piece[piece] for piece in orbit if piece in by_piece) for orbit in structure.pieces)
    order = list(itertools.chain(*by_orbit)) or [0]

    def fits(size: int) -> bool:
        return all(structure.chain(group).size(size) <= DEFAULT_ENTRIES for group in _in_runs(order, size))

    if size is None:
        size = next((size for size in range(1, len(order)) if not fits(size + 1)), len(order))
    return _in_runs(order, size)


def _in_runs(places: list[int], size: int) -> list[Group]:
    firsts = range(0, len(places), size)[:DEFAULT_GROUPS]
    return [tuple(places[max(min(first, len(places) - size), 0) :][:size]) for first in firsts]


def _patterns(instance: Any, backward: bool, groups: Sequence[Group]) -> Patterns:
    moves = (instance.domain.reversed() if backward else instance.domain).definition[0]
    homes = homes_in(instance.start if backward else instance.goal, moves)
    if homes is None:
        raise InputError("No moves lead from the start to the goal: some piece is there twice.")
    return _patterns_for(structure_of(moves), tuple(groups), homes)


@functools.lru_cache(maxsize=32)
def _patterns_for(structure: Structure, groups: tuple[Group, ...], homes: Homes) -> Patterns:
    return Patterns(structure, groups, homes)


def _key(patterns: Patterns, costs: tuple[float, ...]) -> Any:
    return patterns.structure.goes_to.tobytes(), costs, str(patterns.groups), cache_dir()


def _tables(instance: Any, backward: bool, patterns: Patterns, job: Job) -> Lookups:
    away = instance.domain if backward else instance.domain.reversed()
    costs = away.definition[1]
    key = _key(patterns, costs)
    if away.cost_type == np.int32:
        job.claim(key, int(patterns.sizes.sum()), "This pattern database")
        entries = recent_tables.get(key, lambda: builder.load(patterns, job), lambda table: table, job)
    else:
        entries = built(patterns, away, instance.start if backward else instance.goal, False, key, job).entries
    places = np.arange(patterns.structure.size)
    return Lookups(patterns, entries, costs, [Lookup(group, places) for group in range(len(patterns.groups))])
