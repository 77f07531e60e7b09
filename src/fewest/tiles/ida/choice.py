"""Choosing and preparing a tuned method for each puzzle, once for all the threads of a job."""

import functools
import math
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from fewest.compiler.patience import Patience, if_ready
from fewest.core.errors import TooLargeError
from fewest.runtime.jobs import Job
from fewest.runtime.machine import memory_share, require_within
from fewest.search.planning import Request
from fewest.search.sources import is_auto
from fewest.tiles.board import Board
from fewest.tiles.heuristics import auto, catalogue
from fewest.tiles.heuristics.base import Heuristic, python_form
from fewest.tiles.heuristics.patterns import Patterns
from fewest.tiles.ida.base import Searcher
from fewest.tiles.ida.batched import searcher as batched
from fewest.tiles.ida.batched.both_ends import BothEnds
from fewest.tiles.ida.batched.searcher import Batched
from fewest.tiles.ida.depth_first.searcher import DepthFirst, InPython
from fewest.tiles.ida.orders import order_named
from fewest.tiles.ida.pruning import REDUCTIONS, are_safe, check_reductions
from fewest.tiles.ida.remote import Recipe
from fewest.tiles.puzzle import MOVES, Puzzle
from fewest.tiles.suboptimal.improver import DEFAULT_MEMORY

LONGEST_FOR_BATCHES = 150  # in Manhattan distance
PATIENT_SECONDS = 120


def named_heuristic(request: Request) -> Heuristic | None:
    """None for 'auto', and for a heuristic that only the general engine can use."""
    return None if is_auto(request.heuristic) else catalogue.tuned(request.heuristic)


def reductions_in(request: Request) -> frozenset[str]:
    return check_reductions(request.more.get("reductions", "all"))


def depth_first_in(request: Request, kind: Callable[..., Searcher] = DepthFirst) -> Callable[..., Searcher]:
    """With the order of moves that was asked for."""
    return functools.partial(kind, order=order_named(request.more.get("order", MOVES)))


def is_trusted(request: Request) -> bool:
    """Whether its optimal solutions rest on nobody's word."""
    heuristic = named_heuristic(request)
    return not callable(request.method) and (heuristic.trusted if heuristic else is_auto(request.heuristic))


def method_for(request: Request, heuristic: Heuristic, puzzle: Puzzle) -> str:
    if request.method != "auto":
        return str(request.method)
    # Whoever chooses reductions is measuring them, and needs counts that repeat. A small puzzle is solved
    # in far less time than the batched kernel takes to compile.
    is_worth_it = reductions_in(request) == frozenset(REDUCTIONS) and puzzle.size > auto.SMALL_CELLS
    is_worth_it &= "order" not in request.more
    return "batched" if is_worth_it and batched.applies(heuristic, puzzle) else "depth-first"


class Choice(NamedTuple):
    searcher: Searcher
    heuristic: Heuristic
    method: str
    recipe: Recipe  # for other machines
    trial_seconds: float = 0.0  # While 'auto' is seeing whether it can do without tables: how long those would take.
    beam_bytes: int = 0  # If beams should look for a solution ahead of the proof: their memory.

    @property
    def proves(self) -> bool:
        """Whether an iteration without a solution shows that there is none within its bound."""
        return self.heuristic.admissible and are_safe(self.recipe.reductions)


class Chooser:
    def __init__(self, request: Request, job: Job) -> None:
        self._request, self._job = request, job
        self.named = named_heuristic(request)
        self._choices: dict[tuple[Puzzle, bool], Choice] = {}
        self._tries: dict[Puzzle, tuple[Choice, Patience] | None] = {}
        self._locks = {False: threading.Lock(), True: threading.Lock()}

    def first(self, puzzle: Puzzle) -> Choice:
        """What to try first."""
        return self._choices.get((puzzle, True)) or self._choice(puzzle, with_tables=False)

    def in_python(self, puzzle: Puzzle) -> tuple[Choice, Patience] | None:
        """What `first` would choose, as Python; if it has no machine code yet, and Python may still have a try."""
        if puzzle not in self._tries:
            with self._job.holding(self._locks[False]):
                if puzzle not in self._tries:
                    self._tries[puzzle] = self._python_try(puzzle)
        found = self._tries[puzzle]
        return found if found and found[1].left() > 0 else None

    def _python_try(self, puzzle: Puzzle) -> tuple[Choice, Patience] | None:
        request, heuristic = self._request, self.named or auto.TABLE_FREE
        is_plain = request.weight == 1 and not (request.client or request.anytime or request.more.get("checkpoint"))
        if request.compiled or not is_plain or not python_form(heuristic, puzzle):
            return None
        databases = [] if self.named else self._databases(puzzle)
        if databases and not self._may_try_without(databases[0], puzzle):
            return None
        if request.method == "both-ends" or not (databases or method_for(request, heuristic, puzzle) == "depth-first"):
            return None
        recipe = Recipe(depth_first_in(request), puzzle, heuristic, reductions_in(request))
        if not isinstance(patience := if_ready(lambda: DepthFirst(*recipe[1:], self._job)), Patience):
            return None
        return Choice(
            depth_first_in(request, InPython)(*recipe[1:], self._job), heuristic, "depth-first", recipe
        ), patience

    def with_tables(self, puzzle: Puzzle) -> Choice:
        return self._choice(puzzle, with_tables=True)

    def suited_to(self, board: Board, choice: Choice) -> Choice:
        """The same, unless the board's solution may be longer than a batched node can hold."""
        may_be_too_long = board.puzzle.size > 25 and board.manhattan > LONGEST_FOR_BATCHES
        if choice.method == "batched" and self._request.method == "auto" and may_be_too_long:
            return self._prepare(board.puzzle, choice.heuristic, "depth-first")
        return choice

    def _choice(self, puzzle: Puzzle, with_tables: bool) -> Choice:
        with self._job.holding(self._locks[with_tables]):
            if (puzzle, with_tables) not in self._choices:
                choice = self._choose(puzzle, with_tables)
                self._choices[puzzle, with_tables] = self._choices[puzzle, not choice.trial_seconds] = choice
            return self._choices[puzzle, with_tables]

    def _choose(self, puzzle: Puzzle, with_tables: bool) -> Choice:
        request = self._request
        if self.named or request.method == "both-ends":
            return self._prepare(puzzle, self.named or auto.for_both_ends(puzzle))
        databases = self._databases(puzzle)
        if not with_tables and databases and self._may_try_without(databases[0], puzzle):
            # The depth-first kernel compiles in a fraction of the time.
            choice = self._prepare(puzzle, auto.TABLE_FREE, "depth-first")
            return choice._replace(trial_seconds=auto.build_seconds(databases[0], puzzle))
        for database in databases:
            with suppress(TooLargeError):
                return self._prepare(puzzle, database)
        needs_tables = request.method == "batched" and not batched.applies(auto.TABLE_FREE, puzzle)
        return self._prepare(puzzle, auto.databases_for(puzzle)[-1] if needs_tables else auto.TABLE_FREE)

    def _databases(self, puzzle: Puzzle) -> list[Patterns]:
        return [database for database in auto.databases_for(puzzle) if self._is_worth_it(database, puzzle)]

    def _may_try_without(self, database: Patterns, puzzle: Puzzle) -> bool:
        """A trial is cut off by the clock, and under a node limit counts must repeat."""
        request = self._request
        is_free = request.method != "batched" and not request.anytime and request.node_limit == math.inf
        return is_free and not auto.is_built(database, puzzle)

    def _is_worth_it(self, database: Patterns, puzzle: Puzzle) -> bool:
        """For an anytime search, large tables only raise the bound. A short one does not wait for them."""
        request = self._request
        if not request.anytime or request.method == "batched":
            return sum(database.memory(puzzle)) <= self._memory
        is_soon = puzzle.size <= 16 or request.time_limit >= PATIENT_SECONDS or auto.is_built(database, puzzle)
        return is_soon and sum(database.memory(puzzle)) <= self._memory / 2

    @functools.cached_property
    def _memory(self) -> int:
        """What `auto` may take."""
        return int(min(self._request.memory_limit or math.inf, memory_share(1)))

    def _prepare(self, puzzle: Puzzle, heuristic: Heuristic, method: str | None = None) -> Choice:
        request = self._request
        method = method or method_for(request, heuristic, puzzle)
        if request.memory_limit:
            require_within(request.memory_limit, sum(heuristic.memory(puzzle)), f"The heuristic {heuristic.name}")
        # Whoever names a heuristic or a method, or limits the nodes, is counting them. Others want the answer soon.
        is_free = method == "batched" and request.method == "auto" and not self.named
        is_free &= puzzle.size > 16 and request.node_limit == math.inf
        kind: Callable[..., Searcher] = Batched if method == "batched" else depth_first_in(request)
        # Half of what is left goes to beams.
        spare = (self._memory - heuristic.table_bytes(puzzle)) // 2 if is_free or method == "both-ends" else 0
        if method == "both-ends" or (is_free and heuristic.name == "zpdb-6-6-6-6" and puzzle.shape == (5, 5)):
            kind = functools.partial(
                BothEnds, eager=method == "both-ends", spare_bytes=max(spare, 0), limit=request.memory_limit
            )
        recipe = Recipe(kind, puzzle, heuristic, reductions_in(request))
        beam_bytes = min(spare, DEFAULT_MEMORY) if is_free else 0
        return Choice(kind(*recipe[1:], self._job), heuristic, method, recipe, beam_bytes=beam_bytes)
