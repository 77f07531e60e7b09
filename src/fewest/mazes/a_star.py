"""A* over (cell, coins left), a step at a time. A key is those two: the cell's number, and a bit for each coin."""

import ctypes
import functools
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numba
import numpy as np

from fewest.core import a_star, user_code
from fewest.core.errors import TooLargeError
from fewest.core.intrinsics import call_address, i64, lowest_bit, pointer_to
from fewest.core.jit import Array, frozen, helper, kernel, variant
from fewest.core.jobs import Watch
from fewest.core.machine import require_memory
from fewest.core.user_code import FAILED
from fewest.mazes.breadth_first import Grid
from fewest.mazes.heuristics import MAX_COINS, Function, Heuristic, no_estimate

HERE, COINS_LEFT = 0, 1
NOWHERE = -1
# A *question* is what a user's function is given, as one array: the address and shape of the distances, the
# greatest estimate that matters, `here`, the number of coins left, and from FIRST_COIN on those coins.
FIRST_COIN = 6


class Tables(NamedTuple):
    neighbour: Array  # [cell, move]
    distances: Array  # see heuristics.py
    end: int
    question: Array
    address: int  # of a user's function


@helper
def is_goal(tables: Tables, key: Array) -> bool:
    return bool(key[COINS_LEFT] == 0 and (tables.end == NOWHERE or key[HERE] == tables.end))


@helper
def enter(tables: Tables, key: Array) -> None:
    pass


@helper
def make_child(tables: Tables, key: Array, last_move: int, move: int, child: Array) -> bool:
    there = tables.neighbour[key[HERE], move]
    child[HERE] = there
    child[COINS_LEFT] = key[COINS_LEFT] & ~(1 << there) if 0 <= there < MAX_COINS else key[COINS_LEFT]
    return bool(there != NOWHERE)


@functools.cache
def _compiled(built_in: Function | None) -> tuple[a_star.Rules, Callable[..., int]]:
    """The rules, and a kernel for the estimate alone. Without a built-in, they call the user's function."""
    name, is_custom, function = f"maze-{getattr(built_in, '__name__', 'custom')}", not built_in, built_in or no_estimate

    @variant(name)
    def estimate(tables: Tables, move: int, key: Array) -> int:
        question, left, count = tables.question, key[COINS_LEFT], 0
        while left:
            question[FIRST_COIN + count] = lowest_bit(left)
            left, count = left & left - 1, count + 1
        if is_custom:
            question[FIRST_COIN - 2], question[FIRST_COIN - 1] = key[HERE], count
            return 0 if is_goal(tables, key) else i64(call_address(tables.address, question))
        return i64(function(key[HERE], question[FIRST_COIN : FIRST_COIN + count], tables.distances))

    return a_star.Rules(name, 4, is_goal, enter, make_child, helper(estimate)), kernel(estimate)


def check(coins: int) -> None:
    if coins > MAX_COINS:
        raise TooLargeError(f"{coins} coins are too many for a-star, which takes {MAX_COINS}. Use integer-program.")


class MazeSearch:
    """The search of a maze in which everything can be reached. Cells are the grid's indices."""

    def __init__(
        self, grid: Grid, start: int, coins: list[int], end: int | None, heuristic: Heuristic, memory: int, watch: Watch
    ) -> None:
        self._heuristic = heuristic
        is_other = grid.field(start, watch) >= 0
        is_other[coins] = False
        self._cells = np.concatenate([np.array(coins, np.int64), np.flatnonzero(is_other)])
        require_memory(4 * self._cells.size * (len(coins) + 12), "A* on this maze", "Use held-karp or integer-program.")
        number = np.full(grid.marks.size, NOWHERE, np.int32)
        number[self._cells] = np.arange(self._cells.size)
        neighbour = np.stack([number[self._cells + step] for step in (1, grid.width, -1, -grid.width)], axis=1)
        distances = np.zeros((self._cells.size, len(coins) + 1), np.int32)
        for column, cell in enumerate([*coins, *([] if end is None else [end])]):
            distances[:, column] = grid.field(cell, watch)[self._cells]

        self._start = np.array([number[start], (1 << len(coins)) - 1], np.int64)
        self._longest = (len(coins) + 1) * int(distances.max()) + 1  # Any order of the coins is no longer.
        rules, first_estimate = _compiled(heuristic.function if heuristic.is_built_in else None)
        with watch.paused():
            surroundings = user_code.surroundings(heuristic.function)
            self._callback = None if heuristic.is_built_in else _behind_pointer(heuristic, surroundings)
            self._tables = Tables(
                frozen(neighbour),
                frozen(distances),
                NOWHERE if end is None else int(number[end]),
                np.array([distances.ctypes.data, *distances.shape, self._longest] + [0] * (2 + MAX_COINS), np.int64),
                user_code.address_of(self._callback),
            )
            self.estimate = first_estimate(self._tables, 0, self._start)
            if self.estimate == FAILED:
                self._fail(self._start)
            self.search = a_star.AStar(rules, self._tables, self._start, self.estimate, 2 * self._longest, memory)

    def run(self, watch: Watch) -> Array | None:
        """The path, if one is found."""
        self.search.run(watch)
        if self.search.outcome == a_star.HEURISTIC_FAILED:
            self._fail(self.search.failing_key)
        if (moves := self.search.moves()) is None:
            return None
        path = [self._start[HERE]]
        for move in moves:
            path.append(self._tables.neighbour[path[-1], move])
        return np.array(self._cells[path])

    def _fail(self, key: Array) -> None:
        coins_left = [coin for coin in range(MAX_COINS) if key[COINS_LEFT] >> coin & 1]
        _ask(self._heuristic, int(key[HERE]), coins_left, self._tables.distances, self._longest)
        raise user_code.failed_only_once(self._heuristic.name)


def _ask(heuristic: Heuristic, here: int, coins_left: list[int], distances: Array, most: int) -> int:
    arguments, where = (here, np.array(coins_left, np.int64), distances), f"cell {here} and coins {coins_left}"
    return user_code.value(heuristic.function, heuristic.name, arguments, where, most)


@functools.lru_cache(maxsize=16)
def _behind_pointer(heuristic: Heuristic, surroundings: Hashable) -> Any:
    """A user's function, as a C function of the question. It is compiled again when its surroundings change."""

    def compiled(function: Any) -> Callable[[Any], int]:
        def callback(pointer: Any) -> int:
            question = numba.carray(pointer, FIRST_COIN + MAX_COINS)
            address, cells, columns, most, here, count = question[:FIRST_COIN]
            distances = numba.carray(pointer_to(address), (cells, columns), np.int32)
            try:
                value = function(here, question[FIRST_COIN : FIRST_COIN + count].copy(), distances)
            except Exception:
                return FAILED
            return user_code.clamped(value, most)

        return callback

    def interpreted(pointer: int) -> int:
        address, cells, columns, most, here, count, *coins = (ctypes.c_int64 * (FIRST_COIN + MAX_COINS)).from_address(
            pointer
        )
        distances = np.ctypeslib.as_array((ctypes.c_int32 * (cells * columns)).from_address(address))
        return _ask(heuristic, here, coins[:count], frozen(distances.reshape(cells, columns)), most)

    return user_code.behind_pointer(heuristic.function, heuristic.name, numba.int64, compiled, interpreted)
