"""A maze as an instance of the general engine.

A state is a cell, as its index in the walled grid of breadth_first.py, and then a bit for each coin that is left.
"""

import copy
import functools
import random
import zlib
from collections.abc import Hashable
from typing import Any, Self

import numpy as np

from fewest.compiler import user_code
from fewest.compiler.intrinsics import lowest_bit, u64
from fewest.compiler.jit import Array, allocating, frozen, helper
from fewest.core.cells import Cell
from fewest.core.errors import TooLargeError
from fewest.core.picture import Picture
from fewest.core.result import Result
from fewest.core.words import counted
from fewest.mazes import heuristics, methods
from fewest.mazes.breadth_first import UNREACHABLE, Grid
from fewest.mazes.generators import random_maze
from fewest.mazes.maze import Maze, MazeLike, centre
from fewest.mazes.result import MazeResult, coins_along, why_unreachable
from fewest.mazes.symbols import COIN
from fewest.runtime.jobs import Job
from fewest.runtime.machine import require_memory
from fewest.search.estimates import Function
from fewest.search.instance import Instance, instance_of
from fewest.search.method import TunedMethod
from fewest.search.planning import Request
from fewest.search.protocol import BuiltIn, Cost, Domain, Heuristic
from fewest.search.sources import NO_HEURISTIC, Declared, Described, Recipe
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

    default_heuristic, shows_route, advice_on_memory = "spanning-tree", True, "try integer-program"
    tuned_methods, goal = methods.TUNED, None

    def __init__(self, maze: Maze) -> None:
        """The rest is made on use. The tuned methods need none of it, and a maze may be very large."""
        self.maze = maze

    @functools.cached_property
    def grid(self) -> Grid:
        return Grid(self.maze)

    @functools.cached_property
    def coins(self) -> list[Cell]:
        if (count := np.count_nonzero(self.maze.grid == COIN)) >= 1 << 15:
            raise TooLargeError(f"{count:,} coins are too many to search a step at a time.")
        return [coin for coin in self.maze.coins if coin != self.maze.start]

    @functools.cached_property
    def domain(self) -> Walks:  # type: ignore[override]
        end = ANYWHERE if self.maze.last_cell is None else self.grid.index(self.maze.last_cell)
        return Walks(self.grid, list(map(self.grid.index, self.coins)), end)

    @functools.cached_property
    def start(self) -> Array:  # type: ignore[override]
        return frozen(self.encode((self.maze.start, self.coins)))

    @functools.cached_property
    def floor(self) -> int:
        """Each stop takes a step, and the farthest must be reached."""
        return max([len(self._steps_to), *self._steps_to.values()])

    @functools.cached_property
    def _numbers(self) -> dict[Cell, int]:
        return {coin: number for number, coin in enumerate(self.coins)}

    @functools.cached_property
    def _steps_to(self) -> dict[Cell, int]:
        """From the start to each other stop: the coins, and the end."""
        maze, grid = self.maze, self.grid
        stops = [cell for cell in dict.fromkeys([*self.coins, maze.last_cell]) if cell and cell != maze.start]
        steps = grid.distances(grid.index(maze.start), list(map(grid.index, stops)), grid.unlimited(Job(1)))
        return dict(zip(stops, steps, strict=True))

    def out_of_reach(self) -> list[Cell]:
        return [cell for cell, steps in self._steps_to.items() if steps == UNREACHABLE]

    def why_unsolvable(self) -> str:
        cells = self.out_of_reach()
        return why_unreachable(self.maze, cells[0]) if cells else ""

    def tuned_for(self, request: Request) -> TunedMethod | None:
        return methods.default_for(request)

    def own_recipe(self, source: Any, method: str) -> Recipe | None:
        """The names, and a function of three arguments."""
        function = source.function if isinstance(source, Declared) else source
        if isinstance(source, Heuristic | Described) or (callable(function) and user_code.takes(function, 1)):
            return None
        chosen = heuristics.heuristic(source)
        if chosen.name == "none" and chosen.is_built_in:
            return NO_HEURISTIC
        if chosen.function is heuristics.spanning_tree and len(self.coins) > heuristics.MOST_JOINED:
            raise TooLargeError(
                f"{len(self.coins)} coins are too many for spanning-tree, which takes {heuristics.MOST_JOINED}. "
                "Use the heuristic farthest-coin, or the method integer-program."
            )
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
        grid, budget, coins = self.grid, self.grid.unlimited(job), list(map(self.grid.index, self.coins))
        is_other = grid.field(int(self.start[0]), budget) >= 0
        is_other[coins] = False
        cells = np.concatenate([np.array(coins, np.int64), np.flatnonzero(is_other)])
        size, purpose = 4 * cells.size * (len(coins) + 12), "A heuristic for this maze"
        require_memory(size, purpose, "Use held-karp or integer-program.")
        job.claim(object(), size, purpose)
        row_of, distances = np.zeros(grid.marks.size, np.int32), np.zeros((cells.size, len(coins) + 1), np.int32)
        row_of[cells] = np.arange(cells.size)
        for column, cell in enumerate(coins + [grid.index(end) for end in [self.maze.last_cell] if end]):
            apart = abs(cells // grid.width - cell // grid.width) + abs(cells % grid.width - cell % grid.width)
            distances[:, column] = apart if through_walls else np.maximum(grid.field(cell, budget)[cells], 0)
        return frozen(row_of), frozen(distances)

    def random_like(self, rng: random.Random) -> Maze:
        end = self.maze.end if isinstance(self.maze.end, str) else None
        return random_maze(*self.maze.shape, coins=len(self.coins), end=end, seed=rng.getrandbits(32))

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
        return centre(self._cell(state))

    def state_in_words(self, state: Array) -> str:
        left = sum(word.bit_count() for word in state[1:].tolist())
        return f"{self._cell(state)}, {counted(left, 'coin')} left" if self.coins else str(self._cell(state))

    def picture(self, path: list[Array]) -> Picture:
        coins = [self.coins[number] for number in _coins_left(path[0])]
        return self.maze.picture(list(map(self._cell, path)), coins)

    def at_least(self, lower_bound: Cost) -> str:
        return f"The maze needs at least {counted(lower_bound, 'step')}."

    def result(self, moves: list[int] | None, path: list[Array], **fields: Any) -> Result:
        cells = None if moves is None else list(map(self._cell, path))
        if fields["status"] == "unsolvable":
            fields["unreachable"] = next(iter(self.out_of_reach()), None)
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
