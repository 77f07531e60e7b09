"""A board as an instance of the general engine. A state is the tiles, row by row.

A move is 8 x the cell that the blank goes to + a direction. So it tells which two cells change, and no state needs to
store its blank. Directions are in Korf's order, which gives IDA* his counts.
"""

import functools
import itertools
import math
import random
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from fewest.compiler.compilable import Compilable, switch
from fewest.compiler.intrinsics import as_array, i64, no_vectors, scratch, seldom, u64
from fewest.compiler.jit import COMPILER_IS_OFF, Array, allocating, frozen
from fewest.core.errors import InputError
from fewest.core.picture import Picture
from fewest.core.result import Result
from fewest.core.words import counted
from fewest.heuristics.duality import Inverse
from fewest.heuristics.partitions import Candidates
from fewest.runtime.jobs import Job
from fewest.search import protocol
from fewest.search.estimates import Zero
from fewest.search.instance import Instance, as_it_is, instance_of
from fewest.search.method import Solver, TunedMethod
from fewest.search.planning import Request
from fewest.search.protocol import NONE, BuiltIn, Cost, Domain
from fewest.search.registry import METHODS
from fewest.search.sources import Recipe, is_auto
from fewest.textbook import Problem
from fewest.tiles import methods
from fewest.tiles.board import Board, BoardLike, as_board, goal_name, trusted_board, why_unsolvable
from fewest.tiles.heuristics import auto, catalogue, tile_costs
from fewest.tiles.heuristics.adapter import adapted, shares_of
from fewest.tiles.heuristics.base import Heuristic
from fewest.tiles.heuristics.groupings import TileGroupings
from fewest.tiles.patterns.opened import FORGOTTEN
from fewest.tiles.puzzle import MAX_SIDE, MOVES, OFF_BOARD, Puzzle, Shape, find_blank, is_a_board, neighbour_table
from fewest.tiles.result import TileResult
from fewest.tiles.sets import random_boards, shuffled

DIRECTIONS = "ULRD"
AT_THE_START = 4  # in place of a direction, where no move has led to the blank's cell
EASY_MANHATTAN = 20
MOST_CELLS = MAX_SIDE**2
DEFAULT_RIVALS = ("manhattan", "linear-conflict", "walking-distance", "pdb-5-5-5", "pdb-6-6-3", "pdb-4-4", "zpdb-7-8")
SOLVED_BOARDS = 300  # on which to check a heuristic


class Slides(Domain):
    undirected = True
    solutions_differ_by = 2  # Each move changes the colour of the blank's cell.

    def __init__(self, shape: Shape) -> None:
        self.vacated, self.following = _move_tables(shape)
        self.move_count = self.vacated.size

    def next_move(self, state: Array, last: int, move: int) -> int:
        if seldom(last == NONE):
            last = 8 * (find_blank(state) if move == NONE else i64(self.vacated[u64(move)])) + AT_THE_START
        return i64(self.following[u64(8 * last + (move + 1 & 7))])

    def apply(self, state: Array, move: int) -> None:
        state[self.vacated[u64(move)]], state[u64(move >> 3)] = state[u64(move >> 3)], 0


@functools.cache
def _move_tables(shape: Shape) -> tuple[Array, Array]:
    """The cell that the blank leaves in each move. And as [last move, 1 + direction], the next move to try."""
    cells = neighbour_table(shape)[:, [MOVES.index(letter) for letter in DIRECTIONS]].tolist()
    vacated = np.array([[*row[::-1], cell, 0, 0, 0] for cell, row in enumerate(cells)], np.uint8).ravel()
    following = np.full((vacated.size, 8), NONE, np.int64)
    for last, direction in itertools.product(range(vacated.size), (3, 2, 1, 0)):
        if (cell := cells[last >> 3][direction]) not in (OFF_BOARD, vacated[last]):
            following[last, : direction + 1] = 8 * cell + direction
    return frozen(vacated), frozen(following.ravel())


class TileCosts(BuiltIn):
    """A sum over the tiles, as Manhattan distance is, from a table [tile, cell]. A move changes only one term."""

    is_cheap = switch(True)

    def __init__(self, costs: Array, domain: Slides) -> None:
        self.costs = frozen(costs.astype(np.int64))
        sources, targets = np.arange(domain.move_count) >> 3, np.minimum(domain.vacated, len(costs) - 1)
        self.changes = np.zeros((domain.move_count, 128), np.int8)  # [move, tile]
        self.changes[:, : len(costs)] = (self.costs[:, targets] - self.costs[:, sources]).T
        self.changes = frozen(self.changes.ravel())

    def estimate(self, domain: Any, state: Array) -> int:
        total = 0
        for cell in range(state.size):
            no_vectors()
            total += self.costs[u64(state[u64(cell)]), u64(cell)]
        return total

    def after(self, domain: Any, state: Array, h: Cost, move: int) -> Cost:
        return h + self.changes[u64(128 * move + state[u64(move >> 3)])]


class BlankHomeInverse(Compilable):
    """A board's dual. Only with the blank at home do the same moves fit the inverse, so it is slid there first."""

    def __init__(self, puzzle: Puzzle) -> None:
        self.inverse, self.home, self.width = Inverse(puzzle.goal_array), puzzle.home[0], puzzle.columns

    def write(self, state: Array, dual: Array) -> int:
        slid, blank, moves = as_array(scratch(MOST_CELLS, state.dtype), state.size), find_blank(state), 0
        for cell in range(state.size):
            slid[cell] = state[cell]
        while blank != self.home:
            across = self.home % self.width - blank % self.width
            step = np.sign(across) if across else np.sign(self.home - blank) * self.width
            slid[blank], slid[blank + step] = slid[blank + step], 0
            blank, moves = blank + step, moves + 1
        return moves + self.inverse.write(slid, dual)


class SlidingPuzzle(Instance):
    """What boards share, whatever their moves cost."""

    checks_cycles, states_are = False, "boards"

    def __init__(self, board: Board) -> None:
        """The rest is made on use. The tuned methods need none of it, and may solve thousands of boards a second."""
        self.board = board

    def slides(self) -> Slides:
        return Slides(self.board.shape)

    @functools.cached_property
    def domain(self) -> Slides:  # type: ignore[override]
        self._aim(domain := self.slides(), self.goal)
        return domain

    @functools.cached_property
    def start(self) -> Array:  # type: ignore[override]
        return frozen(self.encode(self.board))

    @functools.cached_property
    def goal(self) -> Array:  # type: ignore[override]
        return frozen(self.encode(self.board.goal))

    @property
    def state_count(self) -> float:  # type: ignore[override]
        return math.factorial(self.board.puzzle.size) / 2

    def puzzle_towards(self, backward: bool) -> Puzzle:
        return Puzzle(*self.board.shape, self.board.tiles) if backward else self.board.puzzle

    def why_unsolvable(self) -> str:
        return "" if self.board.is_solvable else why_unsolvable(self.board)

    def decode(self, state: Array) -> Hashable:
        """A board; or for a pattern, its cells, with None for what it has forgotten."""
        tiles = state.tolist()
        if FORGOTTEN in tiles:
            return tuple(None if tile == FORGOTTEN else tile for tile in tiles)
        return trusted_board(self.board.puzzle, tuple(tiles))

    def encode(self, state: Any) -> Array:
        if isinstance(state, tuple) and None in state:
            return np.array([FORGOTTEN if tile is None else tile for tile in state], np.int8)
        return np.array((state if isinstance(state, Board) else Board(state, shape=self.board.shape)).tiles, np.int8)

    def view(self) -> tuple[Callable[[Any, Array], Array], Any]:
        return as_it_is, 0

    def unview(self) -> tuple[Callable[[Any, Array], Array], Any]:
        return _if_a_board, self.start.size

    def unview_simpler(self) -> tuple[Callable[[Any, Array], Array], Any]:
        return _if_one_blank, self.start.size

    def layout(self) -> Any:
        return list(self.board.shape)

    def starting_at(self, state: Array) -> Any:
        return type(self)(self.decode(state))  # type: ignore[arg-type]

    def random_state(self, rng: random.Random) -> Array:
        return np.array(shuffled(self.board.puzzle, rng), np.int8)

    def identity(self) -> object:
        return type(self), self.board.shape, self.board.tiles, self.board.puzzle.goal

    def in_words(self) -> str:
        goal = goal_name(self.board.puzzle)
        return self.board.typed() if goal == "last" else f"{self.board.typed()} to {goal}"

    def state_in_words(self, state: Array) -> str:
        return trusted_board(self.board.puzzle, tuple(state.tolist())).typed()

    def move_name(self, state: Array, move: int) -> str:
        return DIRECTIONS[move & 7]

    def picture(self, path: list[Array]) -> Picture:
        return trusted_board(self.board.puzzle, tuple(path[-1].tolist())).picture()


class BoardInstance(SlidingPuzzle):
    default_method, advice_on_memory = "ida-star", "IDA* needs almost no memory"
    tuned_methods, more_options = tuple(methods.TUNED.values()), methods.MORE_OPTIONS

    @functools.cached_property
    def floor(self) -> int:
        return self.board.manhattan

    def kind(self) -> Hashable:
        return self.board.puzzle

    def tuned_for(self, request: Request) -> TunedMethod | None:
        return methods.default_for(self.board.puzzle, request)

    def solver_for(self, request: Request) -> Solver:
        """The references serve every method."""
        if request.more.get("checkpoint"):
            raise InputError("Only the tuned IDA* can save a checkpoint, and this needs a general method.")
        methods.check_more_options(self.board.puzzle, request)
        return methods.solver

    def heuristic_for(self, method: str) -> Any:
        if COMPILER_IS_OFF:
            return "manhattan"
        # Tables towards the start would be new for each board, and an easy board should not wait for any.
        if self.floor < EASY_MANHATTAN or (method in METHODS and METHODS[method].both_ends):
            return auto.TABLE_FREE
        return auto.best_that_fits(self.board.puzzle)

    def own_form(self, source: Any) -> Any:
        return catalogue.heuristic(source)

    def own_recipe(self, chosen: Any, method: str) -> Recipe | None:
        if not isinstance(chosen, Heuristic):
            return None
        if method or not chosen.value_at_goal(self.board.puzzle):  # For a check, a value there is a finding.
            chosen.check_fit(self.board.puzzle)
        if method:
            chosen.vet(self.board.puzzle)
        return Recipe(chosen.name, functools.partial(self.adapted, chosen), on_trust=not chosen.trusted)

    def smaller_heuristics(self) -> list[Any]:
        return [*auto.databases_for(self.board.puzzle)[1:], auto.TABLE_FREE]

    def adapted(self, chosen: Heuristic, job: Job, backward: bool) -> protocol.Heuristic:
        """A heuristic of the tuned kernels, for the general engine."""
        puzzle = self.puzzle_towards(backward)
        chosen.claim_memory(puzzle, job)
        if backward and not chosen.follows_the_goal(puzzle, self.board.puzzle.goal):
            return Zero()
        if isinstance(chosen, tile_costs.TileCosts):
            made = TileCosts(chosen.table(puzzle), self.domain)
            made.shares = shares_of(chosen, puzzle)
            return made
        return adapted(chosen, puzzle, job)

    def duality(self, backward: bool) -> "BlankHomeInverse":
        return BlankHomeInverse(self.puzzle_towards(backward))

    def partition_candidates(self) -> Candidates:
        return TileGroupings(self)

    def heuristics_to_compare(self) -> list[str]:
        def fits(name: str) -> bool:
            try:
                catalogue.heuristic(name).check_fit(self.board.puzzle)
            except InputError:
                return False
            return True

        return list(filter(fits, DEFAULT_RIVALS))

    def table_bytes(self, source: Any, job: Job) -> int:
        chosen = None if is_auto(source) else catalogue.tuned(source)
        return chosen.table_bytes(self.board.puzzle) if chosen else super().table_bytes(source, job)

    def samples(self) -> list[Instance]:
        count = SOLVED_BOARDS if self.board.puzzle.size <= 16 else 0
        return list(map(BoardInstance, random_boards(count, seed=1, shape=self.board.shape, goal=self.board.goal)))

    def starting_at(self, state: Array) -> Any:
        return self.decode(state)

    def at_least(self, lower_bound: Cost) -> str:
        return f"The board needs at least {counted(lower_bound, 'move')}."

    def successors(self, state: Board, parent: Any = None) -> list[tuple[Any, Any, Cost]]:
        """The same, but quicker."""
        after = state.neighbours()
        return [(move, after[move], 1) for move in DIRECTIONS if move in after and after[move] != parent]

    def result(self, moves: list[int] | None, path: list[Array], **fields: Any) -> Result:
        letters = None if moves is None else "".join(DIRECTIONS[move & 7] for move in moves)
        return TileResult(board=self.board, moves=letters, **fields)


instance_of.register(Board, BoardInstance)


@allocating
def _if_a_board(size: int, tiles: Array) -> Array:
    if not is_a_board(tiles, size):
        raise ValueError
    return tiles


@allocating
def _if_one_blank(size: int, tiles: Array) -> Array:
    if tiles.size != size or np.count_nonzero(tiles) != size - 1:
        raise ValueError("that has a number for each cell, and just one 0")
    return tiles


def problem(board: BoardLike) -> Problem[Board]:
    """A board as a problem for the searches in `fewest.textbook`. For a heuristic, try `lambda board: board.manhattan`.

    Args:
        board: A Board, or what makes one: rows of tiles, or text.

    Returns:
        A Problem whose states are boards, and whose actions are the blank's moves.
    """
    return Problem(
        start=as_board(board),
        is_goal=lambda state: state.is_solved,
        successors=lambda state: [(move, after, 1) for move, after in state.neighbours().items()],
    )
