"""Pattern databases with their parts open: other ways to look them up, folding, and their entries."""

import numbers
import weakref
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from fewest.compiler import chance
from fewest.compiler.intrinsics import as_array, scratch
from fewest.compiler.jit import Array
from fewest.core.costs import as_number
from fewest.core.errors import InputError, whole_number
from fewest.heuristics.databases import PatternDatabase, recent_tables
from fewest.heuristics.duality import MOST_PLACES, Inverse
from fewest.heuristics.states import checked_state
from fewest.runtime import jobs
from fewest.runtime.jobs import Job
from fewest.search.instance import Instance, instance_of
from fewest.search.protocol import BuiltIn, Cost, Heuristic
from fewest.search.sources import AlsoForBoards, Described, Recipe, name_of
from fewest.search.storage.plain import widened


def pattern_database(
    groups: Any = None,
    *,
    symmetric: bool = False,
    dual: bool = False,
    random: bool = False,
    seed: int = 0,
    fold: int = 1,
    blank_aware: bool = True,
    mirror: bool = True,
    cache: bool = True,
) -> Any:
    """A pattern database for a board, a permutation puzzle or Hanoi. Pieces in no group count for nothing.

    `dual`, `random` and `fold` each leave it admissible, but not consistent. Search with `bpmx=True` to gain from that.

    Args:
        groups: Lists of pieces; or the size of a group; or another pattern database, such as 'pdb-6-6-3'. A board's
            groups have up to 8 tiles each, and share none.
        symmetric: For a permutation puzzle: also read each table through some symmetries of the moves.
        dual: Also look up the dual state.
        random: Make just one of the lookups for each state, in place of taking the greatest.
        seed: Fixes which lookup that is.
        fold: Keep one entry, the least, for so many in a row. That divides the memory by as much.
        blank_aware: For lists of a board's tiles: whether an entry knows the blank's region. A name settles that.
        mirror: For boards: also look up the mirror image.
        cache: For boards: False builds the tables in memory, and leaves nothing on disk.

    Returns:
        The heuristic. Its tables are built when it is first used.

    Examples:
        >>> halves = heuristics.pattern_database([[1, 2, 3, 4], [5, 6, 7, 8]])
        >>> tiles.solve("8 6 7/2 5 4/3 0 1", heuristic=halves).length
        31
    """
    listed: tuple[tuple[Any, ...], ...] = ()
    base: Any
    if groups is None:
        base = "pdb"
    elif isinstance(groups, numbers.Integral):
        base = f"pdb-{whole_number('The size of a group', groups, 1)}"
    elif isinstance(groups, str) or not isinstance(groups, Iterable):
        base = groups
    else:
        try:
            listed = tuple(map(tuple, groups))
        except TypeError:
            raise InputError(f"The groups are lists of pieces, such as [[1, 2, 3], [4, 5]], not {groups!r}.") from None
        base = f"pdb({'/'.join(' '.join(map(str, group)) for group in listed)})"
    if symmetric:
        base = _Symmetric(f"{name_of(base)} with symmetries", base)
    made = varied(base, dual=dual, random=random, seed=seed, fold=fold, groups=listed)
    switches = {"blank_aware": blank_aware, "mirror": mirror, "cache": cache}
    if turned_off := tuple((name, False) for name, is_on in switches.items() if not is_on):
        return _ForBoards(**vars(made), switches=turned_off)
    return made


def varied(base: Any, *, dual: bool, random: bool, seed: int, fold: int, groups: Any = ()) -> "Database":
    fold, seed = whole_number("`fold`", fold, 1), chance.check_seed(seed)
    words = {f"folded by {fold}": fold > 1, "with dual": dual, "at random": random}
    name = " ".join([name_of(base), *(word for word, applies in words.items() if applies)])
    return _Varied(name, base, groups or getattr(base, "groups", ()), bool(dual), seed if random else None, fold)


@dataclass(frozen=True, repr=False)
class _Varied(AlsoForBoards):
    name: str
    base: Any
    groups: tuple[tuple[Any, ...], ...]  # if they were given
    dual: bool
    seed: int | None  # for random lookups
    fold: int

    def recipe(self, instance: Any, method: str) -> Recipe:
        if isinstance(self.base, str) and self.base.startswith("pdb") and "pdb" not in instance.heuristics:
            raise InputError("Pattern databases serve boards whose moves all cost 1, permutation puzzles and Hanoi.")
        if isinstance(self.base, str) and self.groups and "pdb(GROUPS)" not in instance.heuristics:
            raise InputError("This puzzle's pattern databases take the size of a group, and no lists of pieces.")
        base: Recipe = instance.recipe(self.base, method)
        if self.dual:
            instance.duality(False)  # which refuses a puzzle without one

        def make(job: Job, backward: bool) -> Heuristic:
            if self.fold == 1 and self.seed is None and not self.dual:
                return base.make(job, backward)
            database = self.database(base, job, backward)
            if self.fold == 1 and self.seed is None and (quicker := database.with_duals()):
                return quicker
            if self.seed is not None and database.lookups == 1 and not self.dual:
                raise InputError(f"{base.name} has one lookup, so none can be drawn. Leave out `random`.")
            duality = None
            with suppress(InputError):  # Also where it is not used, so that all the switches share one compiled search.
                duality = instance.duality(backward)
            return _Lookups(database, duality or Inverse(np.zeros(0, np.int64)), self.dual, self.seed)

        return Recipe(self.name, make)

    def database(self, base: Recipe, job: Job, backward: bool) -> PatternDatabase:
        whole = _opened(base, job, backward)
        if self.fold == 1:
            return whole
        key = "folded", _Identity(whole.entries), self.fold
        job.claim(key, whole.entries.nbytes // self.fold, "This pattern database")
        entries = recent_tables.get(key, lambda: whole.folded(self.fold, job), lambda table: table, job)
        return whole.with_folded(entries, self.fold)


Database = _Varied  # Runs files know the class by that name.


@dataclass(frozen=True, repr=False)
class _Symmetric(Described):
    name: str
    base: Any

    def recipe(self, instance: Any, method: str) -> Recipe:
        if "symmetric-K" not in instance.heuristics:
            raise InputError("`symmetric` is a switch for permutation puzzles. A board's symmetry is its `mirror`.")
        base: Recipe = instance.recipe(self.base, method)
        return Recipe(self.name, lambda job, backward: _opened(base, job, backward).with_symmetries())


@dataclass(frozen=True, repr=False)
class _ForBoards(_Varied):
    switches: tuple[tuple[str, bool], ...]

    def recipe(self, instance: Any, method: str) -> Recipe:
        raise InputError(f"`{self.switches[0][0]}` is a switch for boards. Leave it out for this puzzle.")


def _opened(base: Recipe, job: Job, backward: bool) -> PatternDatabase:
    made = base.make(job, backward)
    whole: PatternDatabase | None = made.opened(job) if hasattr(made, "opened") else None
    if whole is None:
        raise InputError(f"{base.name} is no pattern database, so it has no tables to open.")
    return whole


class _Lookups(BuiltIn):
    """A database's lookups, and perhaps as many again for the dual state. It takes the greatest, or one at random."""

    consistent = False

    def __init__(self, database: PatternDatabase, duality: Any, has_dual: bool, seed: int | None) -> None:
        self.database, self.duality, self.whole = database, duality, database.whole
        self.count, self.is_random, self.seed = database.lookups * (2 if has_dual else 1), seed is not None, seed or 0
        self.shares = Heuristic.shares if has_dual else database.shares

    def estimate(self, domain: Any, state: Array) -> Cost:
        first = chance.draw(state, self.seed) * self.count // chance.DRAWS if self.is_random else 0
        seen, detour, best = as_array(scratch(MOST_PLACES, state.dtype), state.size), 0, 0
        for place in range(state.size):
            seen[place] = state[place]
        for lookup in range(first, first + 1 if self.is_random else self.count):
            if lookup == max(self.database.lookups, first):
                detour = self.duality.write(state, seen)
            best = max(best, self.database.look_up(seen, lookup % self.database.lookups) - detour)
        return best

    def table_sizes(self) -> dict[int, int]:
        return self.database.table_sizes()


class _Identity:
    """An array as a key. It does not keep the array alive, and once that is gone it equals nothing."""

    def __init__(self, array: Array) -> None:
        self._array, self._id = weakref.ref(array), id(array)

    def __hash__(self) -> int:
        return self._id

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, _Identity) and self._array() is other._array() is not None)


class Table:
    """One group's table. A *pattern* is a state with None for all that the group forgets.

    Attributes:
        group: Its pieces.
        entries: A read-only array: for each rank, the cost of that pattern. 255, or inf for decimal costs, marks a
            pattern that cannot reach the goal. In a folded table, a pattern's entry is at `rank // fold`.
        size: The number of ranks.
    """

    def __init__(self, instance: Instance, database: PatternDatabase, number: int) -> None:
        self._instance, self._abstraction, self._number = instance, database.abstraction, number
        self.group, self.entries = self._abstraction.name_of(instance, number), database.table(number)
        self.size, self.fold = int(self._abstraction.sizes[number]), database.fold

    def rank(self, state: Any) -> int:
        """The number of a state's pattern. The state is as results show it, or is itself a pattern."""
        is_pattern = isinstance(state, tuple | list) and None in state
        if not is_pattern:
            return self._abstraction.rank_of_pattern(widened(checked_state(self._instance, state)), self._number)
        try:
            rank = self._abstraction.rank_of_pattern(widened(self._instance.encode(tuple(state))), self._number)
            pattern = zip(self.unrank(rank), state, strict=True)
            if all(
                piece == given or piece in (None, 0) for piece, given in pattern
            ):  # A blank may be anywhere in its region.
                return rank
        except (KeyError, ValueError, IndexError, TypeError, OverflowError):
            pass
        raise InputError(f"{state!r} is no pattern of the group {self.group}.")

    def unrank(self, rank: int) -> Any:
        """The pattern with this number."""
        if whole_number("A rank", rank) >= self.size:
            raise InputError(f"This table's ranks are 0 to {self.size - 1:,}, not {rank:,}.")
        return self._instance.decode(self._abstraction.pattern(int(rank), self._number, self._instance.start.size))

    def value(self, state: Any) -> float:
        """The entry for a state or a pattern."""
        return as_number(self.entries[self.rank(state) // self.fold])  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        return f"<table of {' '.join(map(str, self.group))}: {self.entries.size:,} entries>"


def tables(database: Any, *, on: Any, progress: bool = True) -> list[Table]:
    """Open a pattern database, to look at its entries.

    Args:
        database: A pattern database, or its name.
        on: A puzzle. Its moves and its goal are what counts.
        progress: Whether long work shows its progress.

    Returns:
        A Table for each group.
    """
    instance = instance_of(on)
    own = instance.own_form(database)
    if not isinstance(own, _Varied):
        own = varied(own, dual=False, random=False, seed=0, fold=1)
    base = instance.recipe(own.base)
    made = jobs.run(lambda job: own.database(base, job, False), threads=1, progress=progress)
    return [Table(instance, made, number) for number in range(len(made.abstraction.sizes))]
