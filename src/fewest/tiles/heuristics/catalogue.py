"""Heuristics by name, and ways to make new ones."""

import dataclasses
import functools
import re
from collections.abc import Iterable
from typing import Any, TypeAlias

from fewest.compiler import chance, closures, user_code
from fewest.core.errors import InputError, one_of
from fewest.heuristics.opened import Database, varied
from fewest.search import protocol, sources
from fewest.search.sources import MOST_PARTS, Combination, Declared, Described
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
            A function `f(state)` serves too, as on any puzzle.
        admissible: Your promise that it never overestimates.
        consistent: Your promise that a move changes it by at most 1, which implies admissible.
        name: What results and plots call it.
        after: Its move-by-move form, `after(h, tile, source, target, tiles, home, width)`: the value after `tile` slid
            from the cell `source` to `target`, where `h` was the value before. `tiles` is the board after the move, and
            `home[tile]` is a tile's cell in the goal.
        seed: If the function draws from `np.random` or `random`: its value for a board is then the same every time.

    Returns:
        The heuristic. It can itself be called as `f(tiles, goal, width)`, also inside a function of your own.

    Examples:
        >>> manhattan = tiles.heuristic("manhattan")
        >>> manhattan([1, 2, 0, 3], [1, 2, 3, 0], 2)
        1
    """
    if isinstance(source, Declared) and not user_code.takes(source.function, 3):
        return source
    if isinstance(source, Declared):
        promises: dict[str, Any] = {key: getattr(source, key) for key in ("admissible", "consistent", "name", "seed")}
        return heuristic(source.function, **promises)
    if isinstance(source, str | Heuristic | Described | protocol.Heuristic):
        if admissible or consistent or name or after or seed is not None:
            raise InputError("Only a function takes `admissible`, `consistent`, `name`, `after` or `seed`.")
        return _parse(source.strip().lower()) if isinstance(source, str) else _for_boards(source)
    if not callable(source):
        raise InputError(f"A heuristic is a name or a function, not {source!r}.")
    label, checked_seed = name or user_code.name_of(source), None if seed is None else chance.check_seed(seed)
    if not user_code.takes(source, 3) and not after and (user_code.takes(source, 1) or user_code.takes(source, 2)):
        return sources.heuristic(source, admissible=admissible, consistent=consistent, name=name, seed=seed)
    user_code.check_arguments(source, label, "tiles", "goal", "width")
    fields = user_code.hashable(source), label, bool(admissible or consistent), bool(consistent), checked_seed, tuned
    if after is None:
        return _for_boards(Custom(*fields))
    if not callable(after) or not user_code.takes(after, 7):
        raise InputError("`after` must take seven arguments: h, tile, source, target, tiles, home, width.")
    if seed is not None:
        raise InputError("A function that draws random numbers can have no move-by-move form.")
    return _for_boards(Stepping(*fields, after=after))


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


def _maximum(sources: Iterable[HeuristicLike]) -> Heuristic | None:
    """None if one of them is only for the general engine."""
    flat: list[Any] = []
    for part in map(heuristic, sources):
        flat += part.parts if isinstance(part, Maximum) else [part]
    if not all(isinstance(part, Heuristic) for part in flat):
        return None
    parts = tuple(dict.fromkeys(flat))
    if len(parts) > MOST_PARTS:
        raise InputError(f"max takes 1 to {MOST_PARTS} heuristics, not {len(parts)}.")
    return Maximum(parts) if len(parts) > 1 else parts[0]


def _database(spec: Database) -> Any:
    switches = dict(getattr(spec, "switches", ()))
    if isinstance(spec.base, str) and spec.groups:
        base = Patterns(switches.get("blank_aware", True), groups=partitions.tidy(spec.groups))
    else:
        base = heuristic(spec.base)
    if not isinstance(base, Patterns):
        raise InputError(f"{base.name} is no pattern database.")
    mirror, on_disk = switches.get("mirror", base.mirror), switches.get("cache", base.on_disk)
    base = dataclasses.replace(base, mirror=mirror, on_disk=on_disk)
    if not spec.dual and spec.seed is None and spec.fold == 1:
        return base
    return varied(base, dual=spec.dual, random=spec.seed is not None, seed=spec.seed or 0, fold=spec.fold)


def _for_boards(made: Any) -> Any:
    """For the tuned kernels where they can use it, and with a fresh look at all that a user's function reads."""
    if isinstance(made, Maximum):
        return Maximum(tuple(map(_for_boards, made.parts)))
    if isinstance(made, Custom):
        return dataclasses.replace(made, snapshot=tuple(map(closures.snapshot, made.functions)))
    if isinstance(made, Database):
        return _database(made)
    is_plain_maximum = isinstance(made, Combination) and made.rule == "max" and made.name.startswith("max(")
    if is_plain_maximum and (for_the_kernels := _maximum(made.parts)):
        return for_the_kernels
    return made.with_parts(_for_boards) if isinstance(made, Described) else made


@functools.lru_cache(maxsize=256)
def _parse(name: str) -> Any:
    if combination := sources.parsed(name):
        return _for_boards(combination)
    if match := re.fullmatch(r"(z?)pdb\s*\(([\d\s,/]*)\)", name):
        groups = [[int(tile) for tile in re.findall(r"\d{1,9}", group)] for group in match[2].split("/")]
        return Patterns(bool(match[1]), groups=partitions.tidy(groups))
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
