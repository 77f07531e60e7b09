"""Heuristics by name, and ways to make new ones."""

import dataclasses
import functools
import re
from collections.abc import Iterable
from typing import Any, TypeAlias

from fewest.core import chance, surroundings, user_code
from fewest.core.errors import InputError, one_of
from fewest.heuristics.opened import varied
from fewest.search import protocol, sources
from fewest.search.sources import Combination, Declared, Described
from fewest.tiles.heuristics.base import Heuristic
from fewest.tiles.heuristics.custom import Custom, Function
from fewest.tiles.heuristics.linear_conflict import LinearConflict
from fewest.tiles.heuristics.maximum import Maximum
from fewest.tiles.heuristics.patterns import Patterns
from fewest.tiles.heuristics.stepping import After, Stepping
from fewest.tiles.heuristics.tile_costs import Manhattan, Misplaced, Zero
from fewest.tiles.heuristics.walking_distance import WalkingDistance
from fewest.tiles.patterns import partitions
from fewest.tiles.patterns.ranking import MAX_MEMBERS

HeuristicLike: TypeAlias = str | Heuristic | Declared | Described | protocol.Heuristic | Function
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
    source: HeuristicLike,
    *,
    admissible: bool = False,
    consistent: bool = False,
    name: str | None = None,
    after: After | None = None,
    seed: int | None = None,
) -> Any:
    """The heuristic of this name, or one made from a function.

    A function's solutions count as optimal only if you declare it `admissible` or `consistent`.

    Args:
        source: A name such as 'manhattan', or a function `f(tiles, goal, width) -> int` of flat arrays of tiles.
        admissible: Your promise that it never overestimates.
        consistent: Your promise that a move changes it by at most 1, which implies admissible.
        name: What results and plots call it.
        after: Its move-by-move form, `after(h, tile, source, target, tiles, home, width)`: the value after `tile` slid
            from the cell `source` to `target`, where `h` was the value before. `tiles` is the board after the move, and
            `home[tile]` is a tile's cell in the goal.
        seed: If the function draws from `np.random` or `random`: its value for a board is then the same every time.

    Returns:
        The heuristic. It can itself be called as `f(tiles, goal, width)`, also inside a function of your own.
    """
    if isinstance(source, Declared):
        promises: dict[str, Any] = {key: getattr(source, key) for key in ("admissible", "consistent", "name", "seed")}
        return heuristic(source.function, **promises)
    if isinstance(source, str | Heuristic | Described | protocol.Heuristic):
        if admissible or consistent or name or after or seed is not None:
            raise InputError("Only a function takes `admissible`, `consistent`, `name`, `after` or `seed`.")
        return _parse(source.strip().lower()) if isinstance(source, str) else _refreshed(source)
    if not callable(source):
        raise InputError(f"A heuristic is a name or a function, not {source!r}.")
    label, checked_seed = name or user_code.name_of(source), None if seed is None else chance.check_seed(seed)
    user_code.check_arguments(source, label, "tiles", "goal", "width")
    fields = user_code.hashable(source), label, bool(admissible or consistent), bool(consistent), checked_seed, _parse
    if after is None:
        return _refreshed(Custom(*fields))
    if not callable(after) or not user_code.takes(after, 7):
        raise InputError("`after` must take seven arguments: h, tile, source, target, tiles, home, width.")
    if seed is not None:
        raise InputError("A function that draws random numbers can have no move-by-move form.")
    return _refreshed(Stepping(*fields, after=after))


def tuned(source: HeuristicLike) -> Heuristic | None:
    """The heuristic, if the tuned kernels can use it. Otherwise it is for the general engine."""
    made = heuristic(source)
    return made if isinstance(made, Heuristic) else None


def require_tuned(source: HeuristicLike) -> Heuristic:
    if not (made := tuned(source)):
        raise InputError(
            f"This needs a built-in heuristic, a function or their maximum, not {sources.name_of(source)}."
        )
    return made


def is_auto(source: object) -> bool:
    return isinstance(source, str) and source.strip().lower() == "auto"


def maximum(*heuristics: HeuristicLike) -> Any:
    """The greatest of several heuristics.

    Args:
        *heuristics: The parts: names, functions, or other heuristics.

    Returns:
        A heuristic, which is admissible if all its parts are.
    """
    parts = [heuristic(source) for source in heuristics]
    if not all(isinstance(part, Heuristic) for part in parts):
        return sources.maximum(*parts)
    flat = tuple(dict.fromkeys(p for part in parts for p in (part.parts if isinstance(part, Maximum) else [part])))
    if not 1 <= len(flat) <= MAX_PARTS:
        raise InputError(f"max takes 1 to {MAX_PARTS} heuristics, not {len(flat)}.")
    return Maximum(flat) if len(flat) > 1 else flat[0]


def pattern_database(
    groups: Iterable[Iterable[int]] | str,
    *,
    blank_aware: bool = True,
    mirror: bool = True,
    cache: bool = True,
    dual: bool = False,
    random: bool = False,
    seed: int = 0,
    fold: int = 1,
) -> Any:
    """Additive tables for disjoint groups of up to 8 tiles. Tiles in no group count for nothing.

    Args:
        groups: Lists of tiles; or a name such as 'pdb-6-6-3', which also settles `blank_aware`.
        blank_aware: Whether an entry knows the blank's region.
        mirror: Also look up the board's mirror image.
        cache: False builds the tables in memory, and leaves nothing on disk.
        dual: Also look up the dual state.
        random: Make just one of the lookups for each state, in place of taking the greatest.
        seed: Fixes which lookup that is.
        fold: Keep one entry, the least, for so many in a row.

    Returns:
        A heuristic. Its tables are built when it is first used.
    """
    base = heuristic(groups) if isinstance(groups, str) else Patterns(bool(blank_aware), groups=partitions.tidy(groups))
    if not isinstance(base, Patterns):
        raise InputError(f"{base.name} is no pattern database.")
    base = dataclasses.replace(base, mirror=bool(mirror), on_disk=bool(cache))
    return varied(base, dual=dual, random=random, seed=seed, fold=fold) if dual or random or fold != 1 else base


def _refreshed(made: Any) -> Any:
    if isinstance(made, Maximum):
        return Maximum(tuple(map(_refreshed, made.parts)))
    if isinstance(made, Custom):
        return dataclasses.replace(made, snapshot=tuple(map(surroundings.snapshot, made.functions)))
    if isinstance(made, Combination) and made.rule == "max" and made.name.startswith("max("):
        return maximum(*made.parts)
    return made


@functools.lru_cache(maxsize=256)
def _parse(name: str) -> Any:
    if combination := sources.parsed(name):
        return _refreshed(combination)
    if match := re.fullmatch(r"(z?)pdb\s*\(([\d\s,/]*)\)", name):
        groups = [[int(tile) for tile in re.findall(r"\d{1,9}", group)] for group in match[2].split("/")]
        return pattern_database(groups, blank_aware=bool(match[1]))
    if match := re.fullmatch(r"(z?)pdb((?:-\d{1,9})+)", name):
        sizes = tuple(map(int, match[2].split("-")[1:]))
        if not all(1 <= size <= MAX_MEMBERS for size in sizes):
            raise InputError(f"{name}: a group has 1 to {MAX_MEMBERS} tiles.")
        return Patterns(bool(match[1]), sizes=sizes)
    if "+" in name:
        parts = name.replace("+", ",")
        raise InputError(
            f"Adding heuristics would count moves twice. Write max({parts}); or sum({parts}) if you mean it."
        )
    if name == "auto":
        raise InputError("'auto' is a choice that a solver makes. Name a heuristic here.")
    return CATALOGUE[one_of("heuristic", name, [*CATALOGUE, "auto", "max(A,B)", "sum(A,B)", "zpdb(1 2 3/4 5 6)"])]
