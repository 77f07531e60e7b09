"""Solving boards: the references first, then a tuned kernel or the general engine; and the result."""

import dataclasses
import functools
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from fewest.core import batches
from fewest.core.jobs import Cancelled, Job, Watch
from fewest.core.result import Improvement, Status, status_of
from fewest.core.text import counted
from fewest.search import promises
from fewest.search.probes import values_mark
from fewest.search.promises import Known
from fewest.search.solving import solve_instance
from fewest.search.verdict import unmet_weight
from fewest.tiles.board import Board, why_unsolvable
from fewest.tiles.domain import BoardInstance
from fewest.tiles.heuristics.base import Heuristic
from fewest.tiles.puzzle import Puzzle
from fewest.tiles.result import TileResult
from fewest.tiles.rough.by_hand import solve_by_hand
from fewest.tiles.rough.improver import Improver
from fewest.tiles.search import remote, turns
from fewest.tiles.search.base import Deepening
from fewest.tiles.search.bounds import Adviser, Bounds
from fewest.tiles.search.checkpoint import Checkpoint, Progress
from fewest.tiles.search.choice import Choice, Chooser
from fewest.tiles.search.options import Options
from fewest.tiles.search.saving import Saver
from fewest.tiles.search.thresholds import THRESHOLDS

MOMENT_SECONDS = 0.02  # Every board is tried for this long before tables are built for it.


def results(
    boards: list[Board], options: Options, progress: bool, label: str = "Solving"
) -> batches.Numbered[TileResult]:
    """A thread takes a board; one that finds none left helps with another's."""
    for board in {board.puzzle: board for board in boards}.values():
        options.check_fit(board)
    client, threads = options.client, options.threads
    # References and checkpoints are files here, so with those only subtrees travel.
    if client and len(boards) > 1 and options.references is None and not options.checkpoint:
        options = dataclasses.replace(options, client=None, threads=1, threads_per_board=1)
    else:
        client = None
    solver = functools.partial(_solver, options, len(boards))
    return batches.solve_each(
        solver, boards, threads=threads, progress=progress, label=label, client=client, anytime=options.anytime
    )


@contextmanager
def _solver(options: Options, count: int, job: Job) -> Iterator[Callable[[Board], TileResult]]:
    with (
        Checkpoint(options.checkpoint) if options.checkpoint else nullcontext() as checkpoint,
        options.references.adviser() if options.references is not None else nullcontext() as adviser,
    ):
        yield Driver(options, job, count, adviser, checkpoint).solve


class Driver:
    """Solves boards for the threads of one job."""

    def __init__(
        self,
        options: Options,
        job: Job,
        boards: int = 1,
        adviser: Adviser | None = None,
        checkpoint: Checkpoint | None = None,
    ) -> None:
        self._options, self._job, self._adviser = options, job, adviser
        self._boards_at_once = 1 if options.anytime else min(options.threads, boards)
        self._chooser = Chooser(options, job.until_hurried() if options.anytime else job)
        self._checkpoint = checkpoint
        self._boards, self._trials = boards, dict[Puzzle, tuple[int, float]]()  # how many were tried, and their seconds

    def solve(self, board: Board) -> TileResult:
        if not board.is_solvable:
            return TileResult(status="unsolvable", board=board, note=why_unsolvable(board))
        began, options = time.perf_counter(), self._options
        if self._adviser and (moves := self._adviser.solution(board)) is not None:
            return _without_search(board, moves, len(moves), "references", began)
        result: TileResult
        if options.general:
            result = solve_instance(BoardInstance(board), options.general, self._job, self._boards_at_once)  # type: ignore[assignment]
        elif options.weight == math.inf:
            return _without_search(board, solve_by_hand(board), board.manhattan, "by-hand", began)
        else:
            solve = self._anytime if options.anytime else self._by_tuned_kernel
            result = solve(board, time.perf_counter() - began)
            if options.anytime:
                stopped = " Ctrl-C ended the search." * (self._job.hurried.is_set() and result.status != "optimal")
                result = dataclasses.replace(result, method="anytime", note=result.note + stopped)
            if options.heuristic and options.heuristic.admissible and not options.is_trusted:
                result = self._tested(result, options.heuristic)
        if self._adviser and result.status == "optimal" and options.is_trusted:
            self._adviser.learn(board, result.moves or "", result.seconds)
        return result

    def _by_tuned_kernel(self, board: Board, spent: float) -> TileResult:
        puzzle, limit = board.puzzle, self._options.time_limit
        choice = self._chooser.first(puzzle)
        if not choice.trial_seconds:
            return self._search(board, self._chooser.suited_to(board, choice), limit - spent, spent)
        # The boards still to come are taken to be like those so far. Tables pay if all of them would take longer.
        tried, seconds = self._trials.get(puzzle, (0, 0.0))
        foreseen = seconds * max(self._boards / tried, 1) if tried else 0
        patience = max(choice.trial_seconds - foreseen, MOMENT_SECONDS)
        trial = self._search(board, choice, min(patience, limit / 2), spent)
        self._trials[puzzle] = tried + 1, seconds + trial.seconds
        if trial.length is not None and trial.length <= self._options.weight * (trial.lower_bound or 0):
            return trial
        choice = self._chooser.suited_to(board, self._chooser.with_tables(puzzle))
        result = self._search(board, choice, limit - trial.seconds, trial.seconds, in_hand=trial.moves)
        return _with_more_work(result, trial)

    def _anytime(self, board: Board, spent: float) -> TileResult:
        """Tables may take long, so a large board has a good solution in hand before it waits for them."""
        options = self._options
        watch = Watch(self._job, options.time_limit - spent, options.threads_per_board, options.node_limit)
        improver = Improver(board, options.memory_limit, 1)
        history = [Improvement(round(spent + watch.seconds(), 6), len(improver.moves), board.manhattan)]
        if board.puzzle.size > 16 and board.manhattan > turns.EASY_MANHATTAN:
            improver.improve(watch)
            history.append(Improvement(round(spent + watch.seconds(), 6), len(improver.moves), board.manhattan))
        spent += watch.seconds()
        try:
            choice = self._chooser.suited_to(board, self._chooser.with_tables(board.puzzle))
        except Cancelled:
            self._job.check()
            result = _without_search(board, improver.moves, board.manhattan, "beam", time.perf_counter() - spent)
            return _with_more_work(dataclasses.replace(result, history=tuple(history)), improver)
        improver.memory_limit = self._beam_bytes(board, choice)
        result = self._search(board, choice, options.time_limit - spent, spent, improver=improver)
        later = [step._replace(seconds=round(spent + step.seconds, 6)) for step in result.history]
        last = Improvement(round(result.seconds, 6), result.length, result.lower_bound)
        return dataclasses.replace(result, history=(*history, *later, last))

    def _tested(self, result: TileResult, heuristic: Heuristic) -> TileResult:
        """If the heuristic is not as a user has promised, all that rests on it goes: also from the checkpoint."""
        instance = BoardInstance(result.board)
        path = [instance.encode(board) for board in result.boards()]
        known = promises.along(path, [1] * len(result.moves)) if result.moves else [Known(instance.start)]
        made = instance.adapted(heuristic, self._job, False)
        evidence = promises.refutation(instance, instance.domain, made, known, self._job)
        if not evidence and result.length is not None and result.length < (result.lower_bound or 0):
            evidence = "The heuristic is not admissible: it ruled out a solution of this length."
        if not evidence:
            return result
        if self._checkpoint:
            self._checkpoint.drop(heuristic.rests_on)
        return promises.retracted(result, instance, evidence)

    def _rests_on(self, board: Board, heuristic: Heuristic) -> str:
        """A user's heuristic by its code and its values. Empty for a built-in one."""
        if heuristic.trusted:
            return ""
        instance = BoardInstance(board)
        return f"{heuristic.rests_on} {values_mark(instance, instance.adapted(heuristic, self._job, False), self._job)}"

    def _beam_bytes(self, board: Board, choice: Choice) -> int | None:
        """What the heuristic's tables leave of the memory limit."""
        limit = self._options.memory_limit
        return limit and max(limit - choice.heuristic.memory(board.puzzle)[0], 1)

    def _search(
        self,
        board: Board,
        choice: Choice,
        limit: float,
        spent: float,
        progress: Progress | None = None,
        improver: Improver | None = None,
        in_hand: str | None = None,
    ) -> TileResult:
        options = self._options
        watch = Watch(self._job, limit, options.threads_per_board, options.node_limit)
        watch.nodes = improver.expanded if improver else 0
        search = choice.searcher.begin(board.tiles, THRESHOLDS.references_from if self._adviser else None, watch)
        if search.moves is not None and choice.heuristic.admissible:
            return _result(board, choice, search, spent + watch.seconds(), search.moves, len(search.moves))

        if options.client and options.node_limit == math.inf:
            search.share_with(functools.partial(remote.explore_remotely, options.client, choice.recipe))
        saver = None
        if self._checkpoint and not choice.trial_seconds:
            progress = progress or self._checkpoint.progress(board, self._rests_on(board, choice.heuristic))
            saver = Saver(self._checkpoint, progress, search, watch)
        if options.weight > 1 and not improver:
            improver = Improver(board, self._beam_bytes(board, choice), self._boards_at_once)
        elif choice.beam_bytes and not improver:
            improver = Improver(board, choice.beam_bytes // self._boards_at_once, self._boards_at_once)
        bounds = Bounds(search, board.manhattan, choice.heuristic.admissible, options.weight)
        bounds.offer(0, improver.moves if improver and options.anytime else in_hand)
        with self._job.stage("Searching") as stage:
            stage.detail = lambda: search.describe(watch)
            try:
                on_trial = bool(choice.trial_seconds)
                turns.take_turns(
                    board, search, bounds, watch, self._adviser, improver, saver, options.anytime, on_trial
                )
            finally:
                bounds.offer(0, improver.moves if improver else None)
                if saver:
                    saver.close(is_solved=bounds.accepted is not None)
        seconds = spent + watch.seconds() + (saver.earlier_seconds if saver else 0)
        moves = bounds.known if bounds.accepted is None else bounds.accepted
        ending, note = watch.limit_reached(), _note(bounds, moves, choice)
        if saver and progress and bounds.floor < bounds.lower <= progress.doubtful_up_to:
            if bounds.accepted is not None:
                saver.prove_again(bounds.accepted)
                return self._search(board, choice, watch.left(), spent, progress, improver)
            note += " That bound is from an old checkpoint, which does not say whether its heuristic was admissible."
        result = _result(board, choice, search, seconds, moves, bounds.lower, ending, note)
        if options.anytime:
            result = dataclasses.replace(result, history=tuple(bounds.history))
        return _with_more_work(result, improver) if improver else result


def _note(bounds: Bounds, moves: str | None, choice: Choice) -> str:
    at_least = f"The board needs at least {counted(bounds.lower, 'move')}."
    if moves is None:
        return f"{at_least} For a solution that may be longer, try --anytime, or --weight 1.5."
    if len(moves) <= bounds.lower:
        return ""
    if not choice.heuristic.admissible:
        return f"The heuristic is not declared admissible, so the proved bound is only {counted(bounds.lower, 'move')}."
    return f"{at_least} {unmet_weight(bounds.weight, len(moves), bounds.lower)}".strip()


def _result(
    board: Board,
    choice: Choice,
    search: Deepening,
    seconds: float,
    moves: str | None,
    lower_bound: int,
    ending: Status = "timeout",
    note: str = "",
) -> TileResult:
    length = None if moves is None else len(moves)
    _, expanded, generated = map(sum, zip((0, 0, 0), *search.iterations, strict=True))
    return TileResult(
        status=status_of(length, lower_bound, ending),
        board=board,
        length=length,
        lower_bound=lower_bound,
        moves=moves,
        estimate=search.estimate,
        seconds=seconds,
        expanded=expanded,
        generated=generated,
        iterations=tuple(search.iterations),
        heuristic=choice.heuristic.name,
        method=search.method,
        note=note,
    )


def _with_more_work(result: TileResult, more: TileResult | Improver) -> TileResult:
    """Work outside the result's iterations counts too."""
    expanded, generated = result.expanded + more.expanded, result.generated + more.generated
    return dataclasses.replace(result, expanded=expanded, generated=generated)


def _without_search(board: Board, moves: str, lower_bound: int, method: str, began: float) -> TileResult:
    return TileResult(
        status=status_of(len(moves), lower_bound),
        board=board,
        length=len(moves),
        lower_bound=lower_bound,
        moves=moves,
        estimate=board.manhattan,
        seconds=time.perf_counter() - began,
        heuristic="manhattan",
        method=method,
        note="" if len(moves) == lower_bound else f"The board needs at least {counted(lower_bound, 'move')}.",
    )
