"""The Towers of Hanoi, with three pegs or four. A disk never lies on a smaller one.

A state has a number for each peg, with bit d set if disk d is there. Disk 0 is the smallest, so a peg's top disk is
its lowest bit.
"""

import random
import re
from collections.abc import Callable, Hashable
from typing import Any, ClassVar

import numpy as np

from fewest.compiler.intrinsics import i64, u64
from fewest.compiler.jit import Array, allocating
from fewest.core import picture
from fewest.core.errors import InputError, TooLargeError, whole_number
from fewest.core.picture import Box, Label, Picture
from fewest.domains import reading
from fewest.heuristics.databases import Abstraction, built
from fewest.runtime.jobs import Job
from fewest.search.estimates import Zero
from fewest.search.instance import Instance
from fewest.search.protocol import NONE, Domain, Heuristic
from fewest.text import tables

MOST_DISKS, MOST_IN_GROUP = 31, 15
DEFAULT_GROUP = {3: 7, 4: 11}  # With three pegs, a larger group's distances would not fit a byte.
PEGS = "ABCD"


class Pegs(Domain):
    """Move 4a + b takes the top disk from peg a to peg b."""

    undirected, move_count = True, 16

    def next_move(self, state: Array, last: int, move: int) -> int:
        for later in range(move + 1, 4 * state.size):
            source, target = later >> 2, later & 3
            if target < state.size and (last == NONE or source != last & 3):  # One move could do what two would.
                top = state[u64(source)] & -state[u64(source)]
                if top and not state[u64(target)] & (top | top - 1):
                    return later
        return NONE

    def apply(self, state: Array, move: int) -> None:
        top = state[u64(move >> 2)] & -state[u64(move >> 2)]
        state[u64(move >> 2)] ^= top
        state[u64(move & 3)] ^= top


class SomeDisks(Abstraction):
    """A group is a run of disks. Its rank is bit 0 of each disk's peg, and above those bit 1 of each."""

    def __init__(self, disks: int, most: int) -> None:
        ends = np.arange(disks, 0, -most)  # The largest disks have the largest group.
        self.firsts, self.counts = np.maximum(ends - most, 0), np.minimum(ends, most)
        self.sizes = 4**self.counts

    def rank(self, state: Array, group: int) -> int:
        first, count = self.firsts[group], self.counts[group]
        fourth, mask = state[3] if state.size > 3 else 0, (1 << count) - 1
        return i64((state[1] | fourth) >> first & mask | ((state[2] | fourth) >> first & mask) << count)

    def unrank(self, rank: int, group: int, state: Array) -> None:
        first, count = self.firsts[group], self.counts[group]
        for peg in range(state.size):
            low, high = rank if peg & 1 else ~rank, (rank if peg & 2 else ~rank) >> count
            state[peg] = (low & high & (1 << count) - 1) << first

    def name_of(self, instance: Any, group: int) -> tuple[Any, ...]:
        return tuple(range(self.firsts[group], self.firsts[group] + self.counts[group]))


def pattern_database(towers: "Hanoi", backward: bool, job: Job, most: int | None = None) -> Heuristic:
    """A move takes one disk, so the tables of different disks add up (Felner, Korf and Hanan, 2004)."""
    target, pegs = towers.start if backward else towers.goal, towers.start.size
    if most is not None and not 1 <= most <= MOST_IN_GROUP:
        raise InputError(f"A group has 1 to {MOST_IN_GROUP} disks, not {most}.")
    if not towers.disks:
        return Zero()
    most = most or max(min(DEFAULT_GROUP[pegs], towers.disks - 3), 1)
    key = "hanoi", most, *target.tolist()
    return built(SomeDisks(towers.disks, most), towers.domain, target, True, key, job)


class Hanoi(Instance):
    """A state is shown as each disk's peg, smallest disk first. A move is named by its pegs, such as 'AC'."""

    goal: Array
    heuristics: ClassVar[dict[str, Callable[..., Heuristic]]] = {"pdb": pattern_database, "pdb-K": pattern_database}
    default_heuristic, default_method = "pdb", "bae-star"

    def __init__(self, start: list[int], goal: list[int], pegs: int) -> None:
        self.disks, self._pegs, self.state_count = len(start), pegs, pegs ** len(start)
        super().__init__(Pegs(), self.encode(start), self.encode(goal))

    def view(self) -> tuple[Callable[[Any, Array], Array], Any]:
        return _peg_of_each, self.disks

    def as_rows(self, states: Array) -> Array:
        is_on = states[:, :, None] >> np.arange(self.disks) & 1  # [state, peg, disk]
        return np.asarray(is_on.argmax(axis=1))

    def bit_sets(self) -> range:
        return range(self._pegs)

    def unview(self) -> tuple[Callable[[Any, Array], Array], Any]:
        return _disks_on_each, (self.disks, self._pegs, 0)

    def unview_simpler(self) -> tuple[Callable[[Any, Array], Array], Any]:
        """A disk on peg -1 has been taken away."""
        return _disks_on_each, (self.disks, self._pegs, -1)

    def decode(self, state: Array) -> Hashable:
        """A disk that a pattern has forgotten is on no peg."""
        pegs, present = _peg_of_each(self.disks, state).tolist(), int(np.bitwise_or.reduce(state))
        return tuple(peg if present >> disk & 1 else None for disk, peg in enumerate(pegs))

    def encode(self, state: Any) -> Array:
        return np.array([sum(1 << d for d, on in enumerate(state) if on == peg) for peg in range(self._pegs)], np.int32)

    def random_state(self, rng: random.Random) -> Array:
        return self.encode([rng.randrange(self._pegs) for _ in range(self.disks)])

    def move_name(self, state: Array, move: int) -> str:
        return PEGS[move >> 2] + PEGS[move & 3]

    def picture(self, path: list[Array]) -> Picture:
        floor = 0.22 * self.disks + 0.4
        shapes: list[picture.Shape] = [Box(0, floor, 2 * self._pegs, 0.08, picture.GREY)]
        for peg, disks in enumerate(path[-1].tolist()):
            x = 2 * peg + 1
            shapes += [
                Box(x - 0.04, 0.15, 0.08, floor - 0.1, picture.GREY),
                Label(x, floor + 0.35, PEGS[peg], size=0.35),
            ]
            for height, disk in enumerate((d for d in reversed(range(self.disks)) if disks >> d & 1), 1):
                width = 0.5 + 1.4 * disk / max(self.disks - 1, 1)
                shapes.append(
                    Box(x - width / 2, floor - 0.22 * height, width, 0.2, (picture.BLUE, picture.SKY)[disk % 2])
                )
        return Picture(2 * self._pegs, floor + 0.65, shapes)


def hanoi(disks: Any, pegs: int = 3, goal: Any = None) -> Hanoi:
    """The Towers of Hanoi. A move is named by its pegs, such as 'AC'.

    Its heuristics are 'pdb', and 'pdb-K' for groups of K disks.

    Args:
        disks: The height of a tower on the first peg. Or each disk's peg in a list: smallest disk first, and pegs from
            0.
        pegs: 3 or 4.
        goal: Such a list too. By default all disks go to the last peg.

    Returns:
        An instance, for `search.solve`.
    """
    if whole_number("The number of pegs", pegs) not in DEFAULT_GROUP:
        raise InputError(f"Hanoi has 3 or 4 pegs, not {pegs}.")
    is_listed = isinstance(disks, str) or hasattr(disks, "__len__")
    start = _pegs(disks, pegs) if is_listed else [0] * min(whole_number("The number of disks", disks), MOST_DISKS + 1)
    if len(start) > MOST_DISKS:
        raise TooLargeError(f"Hanoi may have up to {MOST_DISKS} disks.")
    end = [pegs - 1] * len(start) if goal is None else _pegs(goal, pegs)
    if len(end) != len(start):
        raise InputError(f"The start has {len(start)} disks, but the goal has {len(end)}.")
    return Hanoi(start, end, int(pegs))


def read(source: str, pegs: int = 3, goal: str | None = None) -> list[Hanoi]:
    """On each line, the number of disks; or each disk's peg from 0, smallest disk first; or each peg's disks."""

    def make(cells: list[str]) -> Hanoi:
        if len(cells) == 1 and re.fullmatch(r"0\d+", cells[0]):
            raise InputError(f"{cells[0]} could be a number of disks, or each disk's peg. Put spaces between pegs.")
        row = reading.whole_numbers(",".join(cells))
        return hanoi(row[0] if len(row) == 1 else row, pegs, goal and (_from_towers(goal, pegs) or goal))

    def parse(text: str) -> list[Hanoi]:
        if start := _from_towers(text, pegs):
            return [hanoi(start, pegs, goal and (_from_towers(goal, pegs) or goal))]
        return reading.from_each(tables.table_in(text).rows, make)

    return reading.parsed(source, parse)


def _from_towers(text: str, pegs: int) -> list[int] | None:
    """Each disk's peg, from a list of the disks on each peg, as in [[3, 2], [], [1]]."""
    if len(re.findall(r"\[[\d\s,]*\]", text)) != pegs and not re.match(r"\s*\[\s*\[", text):
        return None
    towers = [list(map(int, re.findall(r"\d{1,9}", tower))) for tower in re.findall(r"\[([\d\s,]*)\]", text)]
    peg_of = {disk: peg for peg, tower in enumerate(towers) for disk in tower}
    is_in_order = all(tower in (sorted(tower), sorted(tower, reverse=True)) for tower in towers)
    if len(towers) != pegs or len(peg_of) != sum(map(len, towers)) or not is_in_order or text.count("[") > pegs + 1:
        raise InputError(
            f"Lists in brackets give the disks on each of the {pegs} pegs: each disk once, in order of size."
        )
    return [peg_of[disk] for disk in sorted(peg_of)]


def _pegs(values: Any, pegs: int) -> list[int]:
    listed = reading.as_list(values, "The disks' pegs")
    if strays := [peg for peg in listed if peg not in range(pegs)]:
        raise InputError(f"A disk's peg is 0 to {pegs - 1}, not {strays[0]!r}.")
    return listed


@allocating
def _peg_of_each(disks: int, state: Array) -> Array:
    pegs = np.zeros(disks, np.int64)
    for disk in range(disks):
        for peg in range(state.size):
            pegs[disk] += peg * (state[peg] >> disk & 1)
    return pegs


@allocating
def _disks_on_each(limits: tuple[int, int, int], pegs: Array) -> Array:
    disks, peg_count, least_peg = limits
    if pegs.size != disks or (pegs < least_peg).any() or (pegs >= peg_count).any():
        raise ValueError("it must give each disk's peg")
    state = np.zeros(peg_count, np.int64)
    for disk in range(pegs.size):
        if pegs[disk] >= 0:
            state[pegs[disk]] |= 1 << disk
    return state
