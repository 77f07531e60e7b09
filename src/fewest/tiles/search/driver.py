"""The one driver over all methods: boards over threads or machines, the limits, and the result."""

import dataclasses
import functools
import math
import time
from collections import defaultdict
from collections.abc import Callable, Generator
from contextlib import closing, nullcontext

from fewest.core import cluster, jobs
from fewest.core.jobs import Job, Watch
from fewest.core.machine import show_bytes
from fewest.core.result import Status
from fewest.tiles.board import Board, goal_name
from fewest.tiles.puzzle import GOALS, Puzzle, named_puzzle
from fewest.tiles.references.advice import SLOW_NODES, Adviser
from fewest.tiles.result import TileResult
from fewest.tiles.rough.by_hand import solve_by_hand
from fewest.tiles.search import auto, remote
from fewest.tiles.search.base import Deepening, Search
from fewest.tiles.search.checkpoint import Checkpoint
from fewest.tiles.search.choice import Choice, Chooser
from fewest.tiles.search.options import Options
from fewest.tiles.search.pursuit import Pursuit


def results(
    boards: list[Board], options: Options, progress: bool, label: str = "Solving"
) -> Generator[TileResult, None, None]:
    """Each board's result, in order. A thread takes a board; one that finds none left helps with another's."""
    for puzzle in {board.puzzle for board in boards}:
        options.check_fit(puzzle)

    def work(job: Job, emit: Callable[[tuple[int, TileResult]], None]) -> None:
        def finish(index: int, result: TileResult) -> None:
            emit((index, result))
            stage.done += 1

        with job.stage(label, total=len(boards) if len(boards) > 1 else None) as stage:
            # References and checkpoints are files here, so with those only subtrees travel.
            if options.client and len(boards) > 1 and options.references is None and not options.checkpoint:
                on_worker = functools.partial(_solve_on_worker, dataclasses.replace(options, client=None))
                for index, result in cluster.spread_each(options.client, on_worker, boards, job):
                    finish(index, result)
                return
            with Adviser(options.references) if options.references is not None else nullcontext() as adviser:
                driver = Driver(options, job, min(options.threads, len(boards)), adviser)
                job.share(range(len(boards)), lambda index: finish(index, driver.solve(boards[index])))

    def in_order() -> Generator[TileResult, None, None]:
        waiting, due = {}, 0
        with closing(jobs.stream(work, threads=options.threads, progress=progress)) as finished:
            for index, result in finished:
                waiting[index] = result
                while due in waiting:
                    yield waiting.pop(due)
                    due += 1

    return in_order()


def _solve_on_worker(options: Options, boards: list[Board]) -> list[TileResult]:
    return list(results(boards, dataclasses.replace(options, threads=1, threads_per_board=1), progress=False))


class Driver:
    """Solves boards for the threads of one job."""

    def __init__(self, options: Options, job: Job, boards_at_once: int = 1, adviser: Adviser | None = None) -> None:
        self._options, self._job, self._adviser = options, job, adviser
        self._chooser = Chooser(options, job, boards_at_once)
        self._checkpoint = Checkpoint(options.checkpoint) if options.checkpoint else None
        self._trial_seconds = defaultdict[Puzzle, float](float)

    def solve(self, board: Board) -> TileResult:
        if not board.is_solvable:
            return TileResult(status="unsolvable", board=board, note=_why_unsolvable(board))
        began = time.perf_counter()
        if self._adviser and (moves := self._adviser.solution(board)) is not None:
            return _without_search(board, moves, len(moves), "references", began)
        if self._options.weight == math.inf:
            return _without_search(board, solve_by_hand(board), board.manhattan, "by-hand", began)
        result = self._solve_by_search(board, spent=time.perf_counter() - began)
        if self._adviser and result.status == "optimal" and self._options.is_trusted:
            self._adviser.learn(board, result.moves or "", result.seconds)
        return result

    def _solve_by_search(self, board: Board, spent: float) -> TileResult:
        puzzle, limit = board.puzzle, self._options.time_limit
        choice = self._chooser.first(puzzle)
        if choice.on_trial:
            patience = max(auto.PATIENCE_SECONDS - self._trial_seconds[puzzle], auto.MOMENT_SECONDS)
            result = self._search(board, choice, min(patience, limit / 2), spent)
            self._trial_seconds[puzzle] += result.seconds
            if not result.gave_up:
                return result
            choice, spent = self._chooser.with_tables(puzzle), result.seconds
        return self._search(board, self._chooser.suited_to(board, choice), limit - spent, spent)

    def _search(self, board: Board, choice: Choice, limit: float, spent: float) -> TileResult:
        options = self._options
        watch = Watch(self._job, limit, options.threads_per_board)
        search = choice.engine.begin(board.tiles, SLOW_NODES if self._adviser else None)
        if search.moves is not None and choice.heuristic.admissible:
            return _result(board, choice, search, spent + watch.seconds(), search.moves, len(search.moves))

        if options.client and choice.recipe and isinstance(search, Deepening):
            search.remote = functools.partial(remote.explore_remotely, options.client, choice.recipe)
        pursuit = Pursuit(board, search, choice.heuristic, options.weight, watch)
        with self._job.stage("Searching") as stage:
            stage.detail = pursuit.describe
            pursuit.run(self._adviser, None if choice.on_trial else self._checkpoint)
        seconds = spent + pursuit.earlier_seconds + watch.seconds()
        return _result(board, choice, search, seconds, pursuit.moves, pursuit.lower_bound, self._note(pursuit, choice))

    def _note(self, pursuit: Pursuit, choice: Choice) -> str:
        at_least = f"The board needs at least {pursuit.lower_bound} moves."
        if pursuit.search.out_of_memory:
            return f"{at_least} The nodes filled {show_bytes(self._chooser.memory_limit)}; IDA* needs almost no memory."
        if pursuit.moves is None and pursuit.known:
            weight = math.ceil(100 * len(pursuit.known) / pursuit.lower_bound) / 100
            return f"{at_least} A solution of {len(pursuit.known)} was found, which --weight {weight} accepts."
        if pursuit.moves is None:
            return f"{at_least} For a solution that may be longer, try --weight 1.5, or --weight inf."
        if not choice.heuristic.admissible:
            return f"The heuristic is not declared admissible, so only {pursuit.lower_bound} are proved necessary."
        return at_least if len(pursuit.moves) > pursuit.lower_bound else ""


def _result(
    board: Board, choice: Choice, search: Search, seconds: float, moves: str | None, lower_bound: int, note: str = ""
) -> TileResult:
    status: Status = "out-of-memory" if search.out_of_memory else "timeout"
    if moves is not None:
        status = "optimal" if len(moves) <= lower_bound and choice.heuristic.admissible else "bounded"
    _, expanded, generated = map(sum, zip((0, 0, 0), *search.iterations, strict=True))
    return TileResult(
        status=status,
        board=board,
        length=None if moves is None else len(moves),
        lower_bound=lower_bound,
        moves=moves,
        estimate=search.estimate,
        seconds=seconds,
        expanded=expanded,
        generated=generated,
        iterations=tuple(search.iterations),
        heuristic=choice.name,
        method=choice.method,
        note=note,
    )


def _without_search(board: Board, moves: str, lower_bound: int, method: str, began: float) -> TileResult:
    return TileResult(
        status="optimal" if len(moves) == lower_bound else "bounded",
        board=board,
        length=len(moves),
        lower_bound=lower_bound,
        moves=moves,
        estimate=board.manhattan,
        seconds=time.perf_counter() - began,
        heuristic="manhattan",
        method=method,
        note="" if len(moves) == lower_bound else f"The board needs at least {lower_bound} moves.",
    )


def _why_unsolvable(board: Board) -> str:
    note = f"No moves lead to the goal {goal_name(board.puzzle)!r}."
    others = [repr(name) for name in GOALS if named_puzzle(board.shape, name).can_solve(board.tiles)]
    return f"{note} The board can reach the goal {' or '.join(others)}; is that the one you mean?" if others else note
