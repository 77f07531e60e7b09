"""A level as an instance of the general engine. A state is packed.py's row of words, and a move is one tick's action.

The screen holds a bounded number of things and forgets the rest, so the states grow only linearly with the level's
length. The timer is no part of a state: it is a ceiling on a solution's cost.
"""

import random
from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from typing import Any, ClassVar

import numpy as np

from fewest.compiler.intrinsics import i64
from fewest.compiler.jit import Array, frozen
from fewest.core.errors import FewestError, TooLargeError
from fewest.core.picture import Picture
from fewest.core.result import Result
from fewest.core.words import counted
from fewest.mario import packed, rules
from fewest.mario.level import COIN, LOOP_BACK, Level
from fewest.mario.packed import ALIVE, WON, mario_of
from fewest.mario.result import LevelResult
from fewest.runtime.jobs import Job
from fewest.search.instance import Instance, instance_of
from fewest.search.protocol import BuiltIn, Cost, Domain, Heuristic

LETTERS = "".join(rules.ACTIONS)
MAX_TICKS = 1 << 22  # beyond the level's length. The plain rules would take minutes to replay more.
NEVER = 1 << 30  # the estimate after a death
# The columns of a random level, from the top down.
FLAT, OBSTACLES = "-------X", ("--------", "------XX", "-----XXX", "----XXXX", "----o--X")
RUN_UP = 5


class Ticks(Domain):
    """A death is a state from which no move leads on."""

    move_count = len(LETTERS)

    def __init__(self, tables: packed.Tables) -> None:
        self.tables = tables

    def allows(self, state: Array, move: int) -> bool:
        return bool(mario_of(state[0]).outcome == ALIVE)

    def apply(self, state: Array, move: int) -> None:
        packed.step(self.tables, state, move)

    def is_goal(self, state: Array) -> bool:
        return bool(mario_of(state[0]).outcome == WON)


class ColumnsToFlag(BuiltIn):
    """The ticks from Mario's column, if nothing but the column mattered.

    Without warps it is the distance to the flag's column. A pipe can beat that, so pipes are edges too.
    """

    def __init__(self, instance: "LevelInstance", backward: bool, job: Job) -> None:
        level = instance.level
        warps = {(mouth[0], target[0]) for mouth, target in level.pipes.items()}
        warps |= {(x - 1, x - LOOP_BACK) for x in level.loops}
        self.ticks = frozen(_spread(level, warps) if warps else np.abs(np.arange(level.width) - level.flag))

    def estimate(self, domain: Any, state: Array) -> int:
        mario = mario_of(state[0])
        return i64(self.ticks[mario.x]) if mario.outcome == ALIVE else 0 if mario.outcome == WON else NEVER


class LevelInstance(Instance):
    """Coins and the checkpoint change no way to the flag, so only a survey for a whole game `counts_coins`."""

    heuristics: ClassVar[dict[str, Callable[..., Heuristic]]] = {"columns": ColumnsToFlag}
    default_heuristic, default_memory, shows_route = "columns", 4 * 10**9, True
    advice_on_memory = "raise the memory limit"

    def __init__(self, level: Level, counts_coins: bool = False, from_checkpoint: bool = False) -> None:
        self.level, self._played = level, level if counts_coins else level.changed(without=COIN, checkpoint=None)
        start = rules.begin(self._played, from_checkpoint)  # which refuses a level that is too long to expand
        self._tables = packed.tables_for(self._played)
        super().__init__(Ticks(self._tables), self.encode(start))
        self.ceiling = level.timer or float("inf")
        self.no_way = (
            "Mario cannot reach the flag" + (f" in {counted(level.timer or 0, 'tick')}" if level.timer else "") + "."
        )

    def check_length(self, ticks: int) -> None:
        if ticks > MAX_TICKS + 2 * self.level.width:
            raise TooLargeError(f"An attempt at this level can last over {MAX_TICKS:,} ticks, which is the limit.")

    def decode(self, state: Array) -> Hashable:
        return packed.unpack(self._tables, state)

    def encode(self, state: Any) -> Array:
        return packed.pack(self._tables, state)

    def move_name(self, state: Array, move: int) -> str:
        return LETTERS[move]

    def spot(self, state: Array) -> tuple[float, float] | None:
        mario = mario_of(int(state[0]))
        return (mario.x + 0.5, mario.y + 0.5) if mario.outcome == ALIVE else None

    def state_in_words(self, state: Array) -> str:
        mario = mario_of(int(state[0]))
        return f"x {mario.x}, y {mario.y}" if mario.outcome == ALIVE else "won" if mario.outcome == WON else "dead"

    def picture(self, path: list[Array]) -> Picture:
        return self.level.picture(list(filter(None, map(self.spot, path))))

    def at_least(self, lower_bound: Cost) -> str:
        return f"The level needs at least {counted(lower_bound, 'tick')}."

    def random_like(self, rng: random.Random) -> Level:
        """As wide as this one, with pits, walls and coins so far apart that Mario can always pass."""
        columns = [FLAT] * min(self.level.width, RUN_UP)
        while len(columns) < self.level.width - 2 * RUN_UP:
            columns += [rng.choice(OBSTACLES)] * rng.randint(1, 2) + [FLAT] * rng.randint(RUN_UP - 1, RUN_UP + 2)
        columns += [FLAT] * (self.level.width - len(columns))
        return Level(list(map("".join, zip(*columns, strict=True))), start=(0, len(FLAT) - 2))

    def result(self, moves: list[int] | None, path: list[Array], **fields: Any) -> Result:
        self.check_length(len(moves or ()))
        plan = None if moves is None else "".join(LETTERS[move] for move in moves)
        if plan is not None and rules.replay(self.level, plan)[-1].outcome != "won":
            raise FewestError("The plain rules do not accept the search's plan. This is a bug in fewest.")
        return LevelResult(level=self.level, moves=plan, **fields)


instance_of.register(Level, LevelInstance)


def _spread(level: Level, warps: set[tuple[int, int]]) -> Array:
    sources = defaultdict[int, list[int]](list)
    for source, target in warps:
        sources[target].append(source)
    ticks, queue = [-1] * level.width, deque([level.flag])
    ticks[level.flag] = 0
    while queue:
        x = queue.popleft()
        for before in (max(x - 1, 0), min(x + 1, level.width - 1), *sources.get(x, ())):
            if ticks[before] < 0:
                ticks[before] = ticks[x] + 1
                queue.append(before)
    return np.array(ticks)
