"""The one driver over all methods: choosing an engine, raising the bound, the limits, and the result."""

import threading
from collections import defaultdict
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from typing import NamedTuple

from fewest.core import a_star, jobs
from fewest.core.errors import TooLargeError
from fewest.core.jobs import Job, Watch
from fewest.core.machine import show_bytes
from fewest.core.result import Status
from fewest.tiles.board import Board, goal_name
from fewest.tiles.heuristics.base import Heuristic
from fewest.tiles.puzzle import GOALS, Puzzle, named_puzzle
from fewest.tiles.result import TileResult
from fewest.tiles.search import auto
from fewest.tiles.search.a_star import AStar
from fewest.tiles.search.base import Engine, Search
from fewest.tiles.search.batched.engine import Batched
from fewest.tiles.search.depth_first import DepthFirst
from fewest.tiles.search.options import Options


class Choice(NamedTuple):
    engine: Engine
    heuristic: Heuristic
    method: str
    on_trial: bool = False  # 'auto' is seeing whether it can do without tables


def results(
    boards: list[Board], options: Options, progress: bool, label: str = "Solving"
) -> Generator[TileResult, None, None]:
    """Each board's result, in order. A thread takes a board; one that finds none left helps with another's."""
    for puzzle in {board.puzzle for board in boards}:
        options.check_fit(puzzle)

    def work(job: Job, emit: Callable[[tuple[int, TileResult]], None]) -> None:
        driver = Driver(options, job, boards_at_once=min(options.threads, len(boards)))
        with job.stage(label, total=len(boards) if len(boards) > 1 else None) as stage:

            def solve(index: int) -> None:
                emit((index, driver.solve(boards[index])))
                stage.done += 1

            job.share(range(len(boards)), solve)

    def in_order() -> Generator[TileResult, None, None]:
        waiting, due = {}, 0
        with closing(jobs.stream(work, threads=options.threads, progress=progress)) as finished:
            for index, result in finished:
                waiting[index] = result
                while due in waiting:
                    yield waiting.pop(due)
                    due += 1

    return in_order()


class Driver:
    """Solves boards for the threads of one job."""

    def __init__(self, options: Options, job: Job, boards_at_once: int) -> None:
        self._options, self._job, self._boards_at_once = options, job, boards_at_once
        self._choices: dict[tuple[Puzzle, bool], Choice] = {}
        self._locks = {False: threading.Lock(), True: threading.Lock()}
        self._trial_seconds = defaultdict[Puzzle, float](float)
        self._memory_limit = options.memory_limit or 0

    def solve(self, board: Board) -> TileResult:
        if not board.is_solvable:
            return TileResult(status="unsolvable", board=board, note=_why_unsolvable(board))
        puzzle, limit = board.puzzle, self._options.time_limit
        choice = self._choices.get((puzzle, True)) or self._choice(puzzle, with_tables=False)
        spent = 0.0
        if choice.on_trial:
            patience = max(auto.PATIENCE_SECONDS - self._trial_seconds[puzzle], auto.MOMENT_SECONDS)
            result = self._search(board, choice, min(patience, limit / 2), spent)
            self._trial_seconds[puzzle] += result.seconds
            if not result.gave_up:
                return result
            choice, spent = self._choice(puzzle, with_tables=True), result.seconds
        return self._search(board, choice, limit - spent, spent)

    def _search(self, board: Board, choice: Choice, limit: float, spent: float) -> TileResult:
        watch = Watch(self._job, limit, self._options.threads_per_board)
        search = choice.engine.begin(board.tiles)
        if search.moves is None:
            with self._job.stage("Searching") as stage:
                stage.detail = lambda: f"bound {search.bound}, {watch.pace()}"
                searched = None
                while search.bound != searched and search.moves is None:
                    searched = search.bound
                    search.iterate(watch)
        seconds = spent + watch.seconds()
        return self._result(board, choice, search, seconds)

    def _result(self, board: Board, choice: Choice, search: Search, seconds: float) -> TileResult:
        length = None if search.moves is None else len(search.moves)
        status: Status = "optimal"
        lower_bound, note = length, ""
        if length is None:
            status = "out-of-memory" if search.out_of_memory else "timeout"
            lower_bound = max(board.manhattan, search.bound if choice.heuristic.admissible else 0)
            note = f"The board needs at least {lower_bound} moves."
            if search.out_of_memory:
                note += f" The nodes filled {show_bytes(self._memory_limit)}; IDA* needs almost no memory."
        elif not choice.heuristic.admissible:
            status, lower_bound = "bounded", board.manhattan
            note = f"The heuristic is not declared admissible, so only {lower_bound} are proved necessary."
        _, expanded, generated = map(sum, zip((0, 0, 0), *search.iterations, strict=True))
        return TileResult(
            status=status,
            board=board,
            length=length,
            lower_bound=lower_bound,
            moves=search.moves,
            estimate=search.estimate,
            seconds=seconds,
            expanded=expanded,
            generated=generated,
            iterations=tuple(search.iterations),
            heuristic=choice.heuristic.name,
            method=choice.method,
            note=note,
        )

    def _choice(self, puzzle: Puzzle, with_tables: bool) -> Choice:
        with self._job.holding(self._locks[with_tables]):
            if (puzzle, with_tables) not in self._choices:
                choice = self._choose(puzzle, with_tables)
                self._choices[puzzle, with_tables] = self._choices[puzzle, not choice.on_trial] = choice
            return self._choices[puzzle, with_tables]

    def _choose(self, puzzle: Puzzle, with_tables: bool) -> Choice:
        if self._options.heuristic:
            return self._prepare(puzzle, self._options.heuristic)
        databases = auto.databases_for(puzzle)
        may_try = databases and not with_tables and self._options.method != "batched"
        if may_try and not databases[0].database(puzzle).is_built():
            return self._prepare(puzzle, auto.TABLE_FREE)._replace(on_trial=True)
        for database in databases:
            with suppress(TooLargeError):
                return self._prepare(puzzle, database)
        return self._prepare(puzzle, databases[-1] if self._options.method == "batched" else auto.TABLE_FREE)

    def _prepare(self, puzzle: Puzzle, heuristic: Heuristic) -> Choice:
        method = self._options.method_for(heuristic, puzzle)
        if method in ("batched", "depth-first"):
            engine = Batched if method == "batched" else DepthFirst
            return Choice(engine(puzzle, heuristic, self._options.reductions, self._job), heuristic, method)
        self._memory_limit = a_star.memory_for(self._memory_limit, self._boards_at_once)
        return Choice(AStar(puzzle, heuristic, self._memory_limit, self._job), heuristic, method)


def _why_unsolvable(board: Board) -> str:
    note = f"No moves lead to the goal {goal_name(board.puzzle)!r}."
    others = [repr(name) for name in GOALS if named_puzzle(board.shape, name).can_solve(board.tiles)]
    return f"{note} The board can reach the goal {' or '.join(others)}; is that the one you mean?" if others else note
