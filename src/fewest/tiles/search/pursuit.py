"""A board that outlasts its first moment of search: iteration after iteration, with whatever else may help.

References and a checkpoint raise the lower bound. References and beam search supply solutions. The pursuit is over
when the search finds the optimum, or when a known solution is within the weight of the lower bound.
"""

import functools
import time

from fewest.core.jobs import Watch
from fewest.core.progress import show_count, show_duration
from fewest.core.result import Iteration
from fewest.tiles.board import Board
from fewest.tiles.heuristics.base import Heuristic
from fewest.tiles.references.advice import SLOW_NODES, Adviser
from fewest.tiles.rough import Improver
from fewest.tiles.search.base import USUAL_GROWTH, Deepening, Search
from fewest.tiles.search.checkpoint import Checkpoint, Progress


class Pursuit:
    def __init__(self, board: Board, search: Search, heuristic: Heuristic, weight: float, watch: Watch) -> None:
        self.board, self.search, self.watch = board, search, watch
        self._heuristic, self._weight = heuristic, weight
        self.known: str | None = None  # the best solution from outside the search
        self.earlier_seconds = 0.0  # before the checkpoint
        self._floor, self._nodes_before = board.manhattan, 0
        self._carried_work = Iteration(0, 0, 0)
        self._saving: tuple[Checkpoint, Progress] | None = None

    @property
    def lower_bound(self) -> int:
        return max(self._floor, self.search.bound if self._heuristic.admissible else 0)

    @property
    def moves(self) -> str | None:
        """A solution that is good enough."""
        is_enough = self.known is not None and len(self.known) <= self._weight * self.lower_bound
        return self.known if self.search.moves is None and is_enough else self.search.moves

    def run(self, adviser: Adviser | None, checkpoint: Checkpoint | None) -> None:
        search, last_seconds = self.search, 0.0
        if checkpoint and isinstance(search, Deepening):
            self._resume(search, checkpoint)
        improver = Improver(self.board, self._heuristic) if self._weight > 1 else None
        try:
            while self.moves is None:
                if adviser and (not isinstance(search, Deepening) or 2 * search.nodes_so_far() >= SLOW_NODES):
                    self._offer(*adviser.bounds(self.board, self.watch))
                    adviser = None
                elif improver and improver.can_go_on and self._is_turn_of(improver, last_seconds):
                    improver.improve(self.watch)
                    self._offer(0, improver.moves)
                else:
                    began = time.perf_counter()
                    if not self._iterate():
                        return
                    last_seconds = time.perf_counter() - began
        finally:
            if self._saving:
                self._saving[1].seconds = self.earlier_seconds + self.watch.seconds()
                self._saving[0].save(unless_recent=self.moves is not None and self.watch.seconds() < 0.1)

    def describe(self) -> str:
        """For the progress line."""
        text = f"bound {self.search.bound}, {self.watch.pace()}"
        if isinstance(self.search, Deepening) and self.watch.nodes and (expected := self.search.expected_nodes()):
            done = self.watch.nodes - self._nodes_before + self._carried_work.expanded
            left = show_duration(max(expected - done, 0) * self.watch.seconds() / self.watch.nodes)
            text += f"; this iteration {show_count(done)} of about {show_count(expected)}, {left} left"
        return text + (f"; best {len(self.known)} moves" if self.known else "")

    def _is_turn_of(self, improver: Improver, last_iteration_seconds: float) -> bool:
        """It gets as much time as the iterations would take that make its solution good enough."""
        iterations = min(max((len(improver.moves) / self._weight - self.lower_bound) / 2, 1), 3)
        is_behind = improver.seconds <= USUAL_GROWTH**iterations * last_iteration_seconds
        return (is_behind or not isinstance(self.search, Deepening)) and not self.watch.expired()

    def _offer(self, lower_bound: int, moves: str | None) -> None:
        self._floor = max(self._floor, lower_bound)
        if moves is not None and (self.known is None or len(moves) < len(self.known)):
            self.known = moves

    def _iterate(self) -> bool:
        """Whether the search got any further."""
        search = self.search
        if isinstance(search, Deepening):
            search.floor = self._floor
        bound, carried, self._nodes_before = search.bound, self._begin_saving(), self.watch.nodes
        search.iterate(self.watch)
        if carried.expanded:
            _, expanded, generated = search.iterations[-1]
            search.iterations[-1] = Iteration(bound, expanded + carried.expanded, generated + carried.generated)
        if self._saving and search.moves is not None:
            self._saving[1].moves, self._saving[1].iterations = search.moves, [list(step) for step in search.iterations]
        return search.bound != bound

    def _resume(self, search: Deepening, checkpoint: Checkpoint) -> None:
        progress = checkpoint.progress(self.board)
        self._saving, self.earlier_seconds = (checkpoint, progress), progress.seconds
        search.on_progress = functools.partial(checkpoint.add_subtrees, progress)
        if progress.bound > search.bound or progress.moves:
            search.start_over()
            search.bound, search.empty_subtrees = progress.bound, frozenset(progress.empty_subtrees)
            search.iterations, search.moves = [Iteration(*step) for step in progress.iterations], progress.moves

    def _begin_saving(self) -> Iteration:
        """Returns the work that earlier runs did in this iteration."""
        if self._saving:
            checkpoint, progress = self._saving
            with checkpoint.lock:
                if not getattr(self.search, "empty_subtrees", None):
                    progress.empty_subtrees, progress.expanded, progress.generated = [], 0, 0
                progress.bound, progress.iterations = self.search.bound, [list(step) for step in self.search.iterations]
                progress.seconds = self.earlier_seconds + self.watch.seconds()
                self._carried_work = Iteration(progress.bound, progress.expanded, progress.generated)
            checkpoint.save(unless_recent=True)
        return self._carried_work
