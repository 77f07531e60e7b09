"""Solving boards: the references first, then a tuned kernel or the general engine; and the result."""

import dataclasses
import functools
import math
from typing import Any

from fewest.core.result import Improvement, Status, status_of
from fewest.core.words import counted
from fewest.runtime.jobs import Budget, Cancelled, Job
from fewest.search import promises
from fewest.search.instance import instance_of
from fewest.search.method import TunedMethod
from fewest.search.planning import Plan, Request
from fewest.search.probes import values_mark
from fewest.search.promises import Known
from fewest.search.solving import solve_instance
from fewest.search.verdict import unmet_weight
from fewest.tiles.board import Board, why_unsolvable
from fewest.tiles.heuristics.base import Heuristic
from fewest.tiles.ida import remote, turns
from fewest.tiles.ida.base import Deepening
from fewest.tiles.ida.checkpoint import Checkpoint, Progress, Saver
from fewest.tiles.ida.choice import Choice, Chooser, is_trusted
from fewest.tiles.ida.turns import Adviser, Bounds
from fewest.tiles.puzzle import Puzzle
from fewest.tiles.result import TileResult
from fewest.tiles.suboptimal.by_hand import solve_by_hand
from fewest.tiles.suboptimal.improver import Improver

LOOKUP_SECONDS = 1e-4  # To add less than this to a result's processor time would take longer than the lookup.
MOMENT_SECONDS = 0.02  # Every board is tried for this long before tables are built for it.


class Driver:
    """Solves boards for the threads of one job."""

    def __init__(
        self,
        request: Request,
        job: Job,
        boards: int = 1,
        adviser: Adviser | None = None,
        checkpoint: Checkpoint | None = None,
    ) -> None:
        self._request, self._job, self._adviser = request, job, adviser
        self._boards_at_once = 1 if request.anytime else min(request.threads, boards)
        self._chooser = Chooser(request, job.until_hurried() if request.anytime else job)
        self._checkpoint, self._is_trusted = checkpoint, is_trusted(request)
        self._boards, self._trials = boards, dict[Puzzle, tuple[int, float]]()  # how many were tried, and their seconds

    def solve(self, plan: Plan) -> TileResult:
        board: Board = plan.instance.board  # type: ignore[attr-defined]
        if not board.is_solvable:
            return TileResult(status="unsolvable", board=board, note=why_unsolvable(board))
        watch, request = Budget.unlimited(self._job), self._request
        if self._adviser and (moves := self._adviser.solution(board)) is not None:
            return _without_search(board, moves, len(moves), "references", watch)
        result: TileResult
        if not isinstance(plan.method, TunedMethod):
            result = solve_instance(plan.instance, request, self._job, self._boards_at_once)  # type: ignore[assignment]
        elif request.weight == math.inf:
            return _without_search(board, solve_by_hand(board), board.manhattan, "by-hand", watch)
        else:
            solve = self._anytime if request.anytime else self._by_tuned_kernel
            spent = watch.seconds()
            looked_up = watch.cpu_seconds() if spent > LOOKUP_SECONDS else 0.0
            result = solve(board, spent)
            if looked_up:
                result = _with_more_time(result, looked_up)
            if request.anytime:
                is_stopped = self._job.hurried.is_set() and result.status != "optimal"
                note = f"{result.note} Ctrl-C ended the search." if is_stopped else result.note
                result = dataclasses.replace(result, method="anytime", note=note)
            if request.anytime or request.weight > 1:  # Their turns go by the clock, and not by the bound.
                result = dataclasses.replace(result, necessary=None)
            if (named := self._chooser.named) and named.admissible and not self._is_trusted:
                result = self._tested(result, named)
        if self._adviser and result.status == "optimal" and self._is_trusted:
            self._adviser.learn(board, result.moves or "", result.seconds)
        return result

    def _by_tuned_kernel(self, board: Board, spent: float) -> TileResult:
        puzzle, limit = board.puzzle, self._request.time_limit
        if not self._adviser and (python_try := self._chooser.in_python(puzzle)):
            choice, patience = python_try
            with patience.spending():
                result = self._search(board, choice, min(limit, patience.left()), 0)
            if result.status != "timeout":
                return dataclasses.replace(result, compiled=False)
        choice = self._chooser.first(puzzle)
        if not choice.trial_seconds:
            return self._search(board, self._chooser.suited_to(board, choice), limit - spent, spent)
        # The boards still to come are taken to be like those so far. Tables pay if all of them would take longer.
        tried, seconds = self._trials.get(puzzle, (0, 0.0))
        foreseen = seconds * max(self._boards / tried, 1) if tried else 0
        allowed = max(choice.trial_seconds - foreseen, MOMENT_SECONDS)
        trial = self._search(board, choice, min(allowed, limit / 2), spent)
        self._trials[puzzle] = tried + 1, seconds + trial.seconds
        if trial.length is not None and trial.length <= self._request.weight * (trial.lower_bound or 0):
            return trial
        choice = self._chooser.suited_to(board, self._chooser.with_tables(puzzle))
        result = self._search(board, choice, limit - trial.seconds, trial.seconds, in_hand=trial.moves)
        return _with_more_time(_with_more_work(result, trial), trial.cpu_seconds)

    def _anytime(self, board: Board, spent: float) -> TileResult:
        """Tables may take long, so a large board has a good solution in hand before it waits for them."""
        request = self._request
        budget = Budget(self._job, request.time_limit - spent, request.threads_each, request.node_limit)
        improver = Improver(board, request.memory_limit, 1)
        history = [Improvement(round(spent + budget.seconds(), 6), len(improver.moves), board.manhattan)]
        if board.puzzle.size > 16 and board.manhattan > turns.EASY_MANHATTAN:
            improver.improve(budget)
            history.append(Improvement(round(spent + budget.seconds(), 6), len(improver.moves), board.manhattan))
        spent, cpu_spent = spent + budget.seconds(), budget.cpu_seconds()
        try:
            choice = self._chooser.suited_to(board, self._chooser.with_tables(board.puzzle))
        except Cancelled:
            self._job.check()
            result = _without_search(board, improver.moves, board.manhattan, "beam", budget)
            result = dataclasses.replace(result, seconds=spent, cpu_seconds=cpu_spent, history=tuple(history))
            return _with_more_work(result, improver)
        improver.memory_limit = self._beam_bytes(board, choice)
        result = self._search(board, choice, request.time_limit - spent, spent, improver=improver)
        later = [step._replace(seconds=round(spent + step.seconds, 6)) for step in result.history]
        last = Improvement(round(result.seconds, 6), result.length, result.lower_bound)
        return _with_more_time(dataclasses.replace(result, history=(*history, *later, last)), cpu_spent)

    def _tested(self, result: TileResult, heuristic: Heuristic) -> TileResult:
        """If the heuristic is not as a user has promised, all that rests on it goes: also from the checkpoint."""
        instance: Any = instance_of(result.board)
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
        instance: Any = instance_of(board)
        return f"{heuristic.rests_on} {values_mark(instance, instance.adapted(heuristic, self._job, False), self._job)}"

    def _beam_bytes(self, board: Board, choice: Choice) -> int | None:
        """What the heuristic's tables leave of the memory limit."""
        limit = self._request.memory_limit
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
        request = self._request
        budget = Budget(self._job, limit, request.threads_each, request.node_limit)
        budget.nodes = improver.expanded if improver else 0
        is_near = functools.partial(self._adviser.is_near, board, budget) if self._adviser else None
        search = choice.searcher.begin(board.tiles, is_near, budget)
        if search.moves is not None and choice.proves:
            at_once = spent + budget.seconds(), budget.cpu_seconds()
            return _result(board, choice, search, at_once, search.moves, len(search.moves))

        if request.client and request.node_limit == math.inf:
            search.share_with(functools.partial(remote.explore_remotely, request.client, choice.recipe))
        saver = None
        if self._checkpoint and not choice.trial_seconds:
            progress = progress or self._checkpoint.progress(board, self._rests_on(board, choice.heuristic))
            saver = Saver(self._checkpoint, progress, search, budget)
        if request.weight > 1 and not improver:
            improver = Improver(board, self._beam_bytes(board, choice), self._boards_at_once)
        elif choice.beam_bytes and not improver:
            improver = Improver(board, choice.beam_bytes // self._boards_at_once, self._boards_at_once)
        bounds = Bounds(search, board.manhattan, choice.proves, request.weight)
        bounds.offer(0, improver.moves if improver and request.anytime else in_hand)
        with self._job.stage("Searching") as stage:
            stage.detail = lambda: search.describe(budget)
            try:
                on_trial = bool(choice.trial_seconds)
                turns.take_turns(
                    board, search, bounds, budget, self._adviser, improver, saver, request.anytime, on_trial
                )
            finally:
                bounds.offer(0, improver.moves if improver else None)
                if saver:
                    saver.close(is_solved=bounds.accepted is not None)
        earlier = saver.earlier_seconds if saver else 0  # A checkpoint keeps only the wall clock's.
        times = spent + budget.seconds() + earlier, None if earlier else budget.cpu_seconds()
        moves = bounds.known if bounds.accepted is None else bounds.accepted
        ending, note = budget.limit_reached(), _note(bounds, moves, choice)
        if saver and progress and bounds.floor < bounds.lower <= progress.doubtful_up_to:
            if bounds.accepted is not None:
                saver.prove_again(bounds.accepted)
                return self._search(board, choice, budget.left(), spent, progress, improver)
            note += " That bound is from an old checkpoint, which does not say whether its heuristic was admissible."
        result = _result(board, choice, search, times, moves, bounds.lower, ending, note)
        if request.anytime:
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
    if not choice.proves:
        return f"Wong's two reductions together can cut every shortest solution, so this one is not proved. {at_least}"
    return f"{at_least} {unmet_weight(bounds.weight, len(moves), bounds.lower)}".strip()


def _result(
    board: Board,
    choice: Choice,
    search: Deepening,
    times: tuple[float, float | None],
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
        seconds=times[0],
        cpu_seconds=times[1],
        expanded=expanded,
        generated=generated,
        necessary=_necessary(search, lower_bound) if length == lower_bound and choice.proves else None,
        peak_bytes=search.peak_bytes(),
        iterations=tuple(search.iterations),
        heuristic=choice.heuristic.name,
        method=search.method,
        note=note,
    )


def _necessary(search: Deepening, optimum: int) -> int:
    return sum(step.expanded for step in search.iterations if step.bound < optimum)


def _with_more_work(result: TileResult, more: TileResult | Improver) -> TileResult:
    """Work outside the result's iterations counts too."""
    expanded, generated = result.expanded + more.expanded, result.generated + more.generated
    peak_bytes = max(result.peak_bytes or 0, more.peak_bytes or 0)
    return dataclasses.replace(result, expanded=expanded, generated=generated, peak_bytes=peak_bytes)


def _with_more_time(result: TileResult, cpu_seconds: float | None) -> TileResult:
    total = None if result.cpu_seconds is None or cpu_seconds is None else result.cpu_seconds + cpu_seconds
    return dataclasses.replace(result, cpu_seconds=total)


def _without_search(board: Board, moves: str, lower_bound: int, method: str, watch: Budget) -> TileResult:
    return TileResult(
        status=status_of(len(moves), lower_bound),
        board=board,
        length=len(moves),
        lower_bound=lower_bound,
        moves=moves,
        estimate=board.manhattan,
        seconds=watch.seconds(),
        cpu_seconds=watch.cpu_seconds(),
        peak_bytes=0,
        heuristic="manhattan",
        method=method,
        note="" if len(moves) == lower_bound else f"The board needs at least {counted(lower_bound, 'move')}.",
    )
