"""Heuristics by name, and ways to make new ones."""

import dataclasses
import re
from collections.abc import Iterable
from typing import TypeAlias

from fewest.core import text as plain
from fewest.core import user_code
from fewest.core.errors import InputError, one_of
from fewest.search.estimates import Declared
from fewest.tiles.heuristics.base import Heuristic
from fewest.tiles.heuristics.custom import Custom, Function
from fewest.tiles.heuristics.linear_conflict import LinearConflict
from fewest.tiles.heuristics.maximum import Maximum
from fewest.tiles.heuristics.patterns import Patterns
from fewest.tiles.heuristics.tile_costs import Manhattan, Misplaced, Zero
from fewest.tiles.heuristics.walking_distance import WalkingDistance
from fewest.tiles.patterns import partitions
from fewest.tiles.patterns.ranking import MAX_MEMBERS

HeuristicLike: TypeAlias = str | Heuristic | Declared | Function
MAX_PARTS = 8

CATALOGUE: dict[str, Heuristic] = {
    heuristic.name: heuristic
    for heuristic in (
        Zero(),
        Misplaced(),
        Manhattan(),
        LinearConflict(),
        WalkingDistance(),
        Patterns(blank_aware=False, sizes=(5, 5, 5)),
        Patterns(blank_aware=False, sizes=(6, 6, 3)),
        Patterns(blank_aware=False, sizes=(7, 8)),
        Patterns(blank_aware=True, sizes=(7, 8)),
        Patterns(blank_aware=True, sizes=(6, 6, 6, 6)),
    )
}


def heuristic(
    source: HeuristicLike, *, admissible: bool = False, consistent: bool = False, name: str | None = None
) -> Heuristic:
    """The heuristic of this name, or one made from a function `f(tiles, goal, width) -> int`.

    The function gets flat arrays of tiles. Its solutions count as optimal only if you declare it `admissible`
    (it never overestimates) or `consistent` (a move changes it by at most 1, which implies admissible).
    """
    if isinstance(source, Declared):
        return heuristic(source.function, admissible=source.admissible, consistent=source.consistent, name=source.name)
    if isinstance(source, str | Heuristic):
        if admissible or consistent or name:
            raise InputError("Only a function takes `admissible`, `consistent` or `name`.")
        return _parse(source.strip().lower()) if isinstance(source, str) else _refreshed(source)
    if not callable(source):
        raise InputError(f"A heuristic is a name or a function, not {source!r}.")
    label = name or user_code.name_of(source)
    user_code.check_arguments(source, label, "tiles", "goal", "width")
    return _refreshed(Custom(user_code.hashable(source), label, admissible or consistent, consistent))


def is_auto(source: object) -> bool:
    return isinstance(source, str) and source.strip().lower() == "auto"


def maximum(*heuristics: HeuristicLike) -> Heuristic:
    """The greatest of several heuristics."""
    parts = [heuristic(source) for source in heuristics]
    flat = tuple(dict.fromkeys(p for part in parts for p in (part.parts if isinstance(part, Maximum) else [part])))
    if not 1 <= len(flat) <= MAX_PARTS:
        raise InputError(f"max takes 1 to {MAX_PARTS} heuristics, not {len(flat)}.")
    return Maximum(flat) if len(flat) > 1 else flat[0]


def pattern_database(groups: Iterable[Iterable[int]], *, blank_aware: bool = True) -> Heuristic:
    """Additive tables for disjoint groups of up to 8 tiles. Tiles in no group count for nothing."""
    return Patterns(bool(blank_aware), groups=partitions.tidy(groups))


def _refreshed(made: Heuristic) -> Heuristic:
    if isinstance(made, Maximum):
        return Maximum(tuple(map(_refreshed, made.parts)))
    if isinstance(made, Custom):
        return dataclasses.replace(made, surroundings=user_code.surroundings(made.function))
    return made


def _parse(name: str) -> Heuristic:
    if name.count("(") != name.count(")") or name.count("(") > 4 * MAX_PARTS:
        raise InputError(f"The brackets in the heuristic {plain.quoted(name)} do not match.")
    if match := re.fullmatch(r"max\s*\((.*)\)", name):
        return maximum(*plain.split_outside_brackets(match[1]))
    if match := re.fullmatch(r"(z?)pdb\s*\(([\d\s,/]*)\)", name):
        groups = [[int(tile) for tile in re.findall(r"\d{1,9}", group)] for group in match[2].split("/")]
        return pattern_database(groups, blank_aware=bool(match[1]))
    if match := re.fullmatch(r"(z?)pdb((?:-\d{1,9})+)", name):
        sizes = tuple(map(int, match[2].split("-")[1:]))
        if not all(1 <= size <= MAX_MEMBERS for size in sizes):
            raise InputError(f"{name}: a group has 1 to {MAX_MEMBERS} tiles.")
        return Patterns(bool(match[1]), sizes=sizes)
    if "+" in name:
        raise InputError(f"Adding heuristics would count moves twice. Write max({name.replace('+', ',')}).")
    if name == "auto":
        raise InputError("'auto' is a choice that a solver makes. Name a heuristic here.")
    return CATALOGUE[one_of("heuristic", name, [*CATALOGUE, "auto", "max(A,B)", "zpdb(1 2 3/4 5 6)"])]
