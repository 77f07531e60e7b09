"""One search and its checkpoint: resuming from it, and keeping it up to date."""

import functools

from fewest.core.jobs import Watch
from fewest.core.result import Iteration
from fewest.tiles.search.base import Deepening
from fewest.tiles.search.checkpoint import Checkpoint, Progress


class Saver:
    def __init__(self, checkpoint: Checkpoint, progress: Progress, search: Deepening, watch: Watch) -> None:
        self._checkpoint, self._search, self._watch = checkpoint, search, watch
        self._progress, self.earlier_seconds = progress, progress.seconds
        if progress.is_solved and progress.method:
            search.method = progress.method
        search.offer(progress.candidate)
        search.report_to(functools.partial(checkpoint.add_subtrees, progress))
        if progress.bound > search.bound or progress.moves:
            done = Iteration(progress.bound, progress.expanded, progress.generated)
            search.resume(
                done, progress.empty_subtrees, [Iteration(*step) for step in progress.iterations], progress.moves
            )

    def begin_iteration(self) -> None:
        search, progress = self._search, self._progress
        with self._checkpoint.lock:
            if not search.empty_subtrees:
                progress.empty_subtrees, progress.expanded, progress.generated = [], 0, 0
            progress.bound, progress.iterations = search.bound, [list(step) for step in search.iterations]
            progress.seconds, progress.candidate = self.earlier_seconds + self._watch.seconds(), search.known
        self._checkpoint.save(unless_recent=True)

    def close(self, is_solved: bool) -> None:
        search, progress = self._search, self._progress
        progress.method = search.method
        if search.moves is not None:
            progress.moves, progress.iterations = search.moves, [list(step) for step in search.iterations]
        elif is_solved and search.bound > progress.bound:  # The last iteration proved the solution in hand.
            self.begin_iteration()
        progress.seconds, progress.candidate = self.earlier_seconds + self._watch.seconds(), search.known
        self._checkpoint.save(unless_recent=is_solved and self._watch.seconds() < 0.1)

    def prove_again(self, moves: str) -> None:
        """Give up the doubtful work, and keep the solution that it led to."""
        with self._checkpoint.lock:
            vars(self._progress).update(vars(Progress(seconds=self._progress.seconds, candidate=moves)))
