"""A maze as an instance of the general engine.

A state is a cell, as its index in the walled grid of breadth_first.py, and then a bit for each coin that is left.
"""

import copy
import functools
import zlib
from collections.abc import Hashable
from typing import Any, Self

import numpy as np

from fewest.core import picture, user_code
from fewest.core.cells import Cell
from fewest.core.errors import TooLargeError
from fewest.core.intrinsics import lowest_bit, u64
from fewest.core.jit import Array, allocating, frozen, helper
from fewest.core.jobs import Job, Watch
from fewest.core.machine import require_memory
from fewest.core.picture import Disc, Picture, Raster
from fewest.core.result import Result
from fewest.core.text import counted
from fewest.mazes import heuristics
from fewest.mazes.breadth_first import UNREACHABLE, Grid
from fewest.mazes.maze import Maze, MazeLike
from fewest.mazes.result import MazeResult, coins_along, why_unreachable
from fewest.mazes.symbols import WALL
from fewest.search.estimates import Function
from fewest.search.instance import Instance, instance_of
from fewest.search.protocol import BuiltIn, Cost, Domain, Heuristic
from fewest.search.sources import Declared, Described, Recipe, parsed
from fewest.textbook import Problem

MOVES = "RDLU"
NO_COIN, BLOCKED, ANYWHERE = -1, -2, -1
BITS = 63  # in each word, which leaves its sign alone


class Walks(Domain):
    move_count = len(MOVES)

    def __init__(self, grid: Grid, coins: list[int], end: int) -> None:
        self.steps, self.end = frozen(np.array([1, grid.width, -1, -grid.width])), end
        self.coin_at = np.where(grid.marks, np.int16(BLOCKED), np.int16(NO_COIN))
        self.coin_at[coins] = range(len(coins))

    def allows(self, state: Array, move: int) -> bool:
        return bool(self.coin_at[u64(state[0] + self.steps[u64(move)])] != BLOCKED)

    def apply(self, state: Array, move: int) -> None:
        state[0] += self.steps[u64(move)]
        coin = self.coin_at[u64(state[0])].item()
        if coin != NO_COIN:
            state[1 + coin // BITS] &= ~(1 << coin % BITS)

    def is_goal(self, state: Array) -> bool:
        left = 0
        for word in range(1, state.size):
            left |= state[word]
        return bool(left == 0 and self.end in (ANYWHERE, state[0]))


class ByCoins(BuiltIn):
    """One of heuristics.py, where `row_of` and `distances` are explained."""

    def __init__(self, row_of: Array, distances: Array, joins_coins: bool) -> None:
        self.row_of, self.distances, self.joins_coins = row_of, distances, joins_coins
        self.left = np.zeros(distances.shape[1], np.int64)

    def with_room(self, state: Array, slots: int) -> Self:
        own = copy.copy(self)
        own.left = self.left.copy()
        return own

    def estimate(self, domain: Any, state: Array) -> int:
        here, left = self.row_of[u64(state[0])], self.left[: _list_coins(state, self.left)]
        if self.joins_coins:
            return heuristics.spanning_tree(here, left, self.distances)
        return heuristics.farthest_coin(here, left, self.distances)


class MazeInstance(Instance):
    """A state is shown as (cell, coins left)."""

    usual_heuristic, shows_route, advice_on_memory = "spanning-tree", True, "try integer-program"

    def __init__(self, maze: Maze) -> None:
        self.maze, self.grid, self.coins = maze, Grid(maze), [coin for coin in maze.coins if coin != maze.start]
        if len(self.coins) >= 1 << 15:
            raise TooLargeError(f"{len(self.coins):,} coins are too many to search a step at a time.")
        self._numbers = {coin: number for number, coin in enumerate(self.coins)}
        end = ANYWHERE if maze.last_cell is None else self.grid.index(maze.last_cell)
        domain = Walks(self.grid, list(map(self.grid.index, self.coins)), end)
        super().__init__(domain, self.encode((maze.start, self.coins)))

    def out_of_reach(self) -> list[Cell]:
        """The coins, and the end, to which no way leads."""
        stops = list(dict.fromkeys([*self.coins, *filter(None, [self.maze.last_cell])]))
        steps = self.grid.distances(int(self.start[0]), list(map(self.grid.index, stops)), Watch.unlimited(Job(1)))
        return [cell for cell, apart in zip(stops, steps, strict=True) if apart == UNREACHABLE]

    def why_unsolvable(self) -> str:
        return "".join(why_unreachable(self.maze, cell) for cell in self.out_of_reach()[:1])

    def recipe(self, source: Any, method: str = "") -> Recipe:
        is_general = isinstance(source, str) and (source.strip() == "auto" or parsed(source))
        if is_general or isinstance(source, Heuristic | Described):
            return super().recipe(source, method)
        function = source.function if isinstance(source, Declared) else source
        if callable(function) and user_code.takes(function, 1):
            return super().recipe(source)
        chosen = heuristics.heuristic(source)
        if chosen.name == "none" and chosen.is_built_in:
            return self.named("none")
        if chosen.function is heuristics.spanning_tree and len(self.coins) > heuristics.MOST_JOINED:
            raise TooLargeError(f"spanning-tree takes {heuristics.MOST_JOINED} coins. Use farthest-coin.")
        return Recipe(
            chosen.name,
            functools.partial(self._make, chosen, getattr(source, "seed", None)),
            on_trust=not chosen.is_built_in,
        )

    def _make(self, chosen: heuristics.Heuristic, seed: int | None, job: Job, backward: bool) -> Heuristic:
        context = self._distances(job, through_walls=chosen.is_built_in and chosen.name == "manhattan")
        if chosen.is_built_in:
            return ByCoins(*context, joins_coins=chosen.function is heuristics.spanning_tree)
        bridge = user_code.Bridge(chosen.function, chosen.name, _arguments, context, self.decode, seed)
        return Function(bridge, chosen.admissible, consistent=False, compiles=True, backward=False)

    def _distances(self, job: Job, through_walls: bool) -> tuple[Array, Array]:
        """Each cell's row, coins first; and each row's steps to each coin, and last to the end."""
        grid, watch, coins = self.grid, Watch.unlimited(job), list(map(self.grid.index, self.coins))
        is_other = grid.field(int(self.start[0]), watch) >= 0
        is_other[coins] = False
        cells = np.concatenate([np.array(coins, np.int64), np.flatnonzero(is_other)])
        size, purpose = 4 * cells.size * (len(coins) + 12), "A heuristic for this maze"
        require_memory(size, purpose, "Use held-karp or integer-program.")
        job.claim(object(), size, purpose)
        row_of, distances = np.zeros(grid.marks.size, np.int32), np.zeros((cells.size, len(coins) + 1), np.int32)
        row_of[cells] = np.arange(cells.size)
        for column, cell in enumerate(coins + [grid.index(end) for end in [self.maze.last_cell] if end]):
            apart = abs(cells // grid.width - cell // grid.width) + abs(cells % grid.width - cell % grid.width)
            distances[:, column] = apart if through_walls else np.maximum(grid.field(cell, watch)[cells], 0)
        return frozen(row_of), frozen(distances)

    def heuristics_to_compare(self) -> list[str]:
        return ["none", "farthest-coin", "spanning-tree"]

    def decode(self, state: Array) -> Hashable:
        return self._cell(state), frozenset(self.coins[number] for number in _coins_left(state))

    def encode(self, state: Any) -> Array:
        words = np.zeros(2 + len(self.coins) // BITS, np.int64)
        words[0] = self.grid.index(state[0])
        for number in map(self._numbers.__getitem__, state[1]):
            words[1 + number // BITS] |= 1 << number % BITS
        return words

    def bit_sets(self) -> range:
        return range(1, self.start.size)

    def layout(self) -> Any:
        return [*self.maze.shape, zlib.crc32(self.maze.grid.astype(np.uint8).tobytes())]

    def in_words(self) -> str:
        return "{}x{} maze from {}, with {}".format(*self.maze.shape, self.maze.start, counted(len(self.coins), "coin"))

    def move_name(self, state: Array, move: int) -> str:
        return MOVES[move]

    def spot(self, state: Array) -> tuple[float, float]:
        return _centre(self._cell(state))

    def state_in_words(self, state: Array) -> str:
        left = sum(word.bit_count() for word in state[1:].tolist())
        return str(self._cell(state)) + f", {counted(left, 'coin')} left" * bool(self.coins)

    def picture(self, path: list[Array]) -> Picture:
        (rows, columns), end = self.maze.shape, self.maze.last_cell
        floor = Raster(np.where((self.maze.grid == WALL)[..., None], 77, [247] * 3).astype(np.uint8))
        coins = [Disc(*_centre(self.coins[number]), 0.25, picture.ORANGE) for number in _coins_left(path[0])]
        way = picture.route(list(map(self.spot, path)), end and _centre(end), 0.8)
        return Picture(columns, rows, [floor, *way, *coins])

    def at_least(self, lower_bound: Cost) -> str:
        return f"The maze needs at least {counted(lower_bound, 'step')}."

    def result(self, moves: list[int] | None, path: list[Array], **fields: Any) -> Result:
        cells = None if moves is None else list(map(self._cell, path))
        return MazeResult(maze=self.maze, path=cells, order=cells and coins_along(self.maze, cells), **fields)

    def _cell(self, state: Array) -> Cell:
        row, column = divmod(int(state[0]), self.grid.width)
        return row - 1, column - 1


instance_of.register(Maze, MazeInstance)


def problem(maze: MazeLike) -> Problem[tuple[Cell, frozenset[Cell]]]:
    """A maze as a problem for the searches in `fewest.textbook`.

    Args:
        maze: A Maze, its text, or a grid of 0 (open), 1 (wall) and 2 (coin).

    Returns:
        A Problem whose states are (cell, coins left), and whose actions are U, D, L and R.
    """
    return MazeInstance(Maze(maze)).problem()


def _centre(cell: Cell) -> tuple[float, float]:
    return cell[1] + 0.5, cell[0] + 0.5


@helper
def _list_coins(state: Array, numbers: Array) -> int:
    """Write the numbers of the coins that are left, and count them."""
    count = 0
    for word in range(1, state.size):
        left = state[word]
        while left:
            numbers[count] = BITS * (word - 1) + lowest_bit(left)
            left, count = left & left - 1, count + 1
    return count


@allocating
def _coins_left(state: Array) -> Array:
    numbers = np.empty(BITS * state.size, np.int64)
    return numbers[: _list_coins(state, numbers)]


def _arguments(context: tuple[Array, Array], state: Array) -> tuple[Any, ...]:
    return context[0][state[0]].item(), _coins_left(state), context[1]
