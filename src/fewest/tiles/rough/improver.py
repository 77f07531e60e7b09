"""Ever shorter solutions, from ever wider beams."""

import math
import time

from fewest.core.jobs import Watch
from fewest.search.protocol import NONE
from fewest.search.running import Run
from fewest.search.settings import Settings
from fewest.search.storage.graph import Graph
from fewest.tiles.board import Board
from fewest.tiles.domain import BoardInstance
from fewest.tiles.heuristics.base import Heuristic
from fewest.tiles.rough.by_hand import solve_by_hand

FIRST_WIDTH, GROWTH = 32, 3
PATIENCE = 150  # layers without a better board


class Improver:
    def __init__(self, board: Board, heuristic: Heuristic, memory_limit: int | None) -> None:
        self._instance, self._options = BoardInstance(board), {"heuristic": heuristic, "memory_limit": memory_limit}
        self._width, self.can_go_on = FIRST_WIDTH, True
        self.moves, self.seconds = solve_by_hand(board), 0.0
        self.expanded = self.generated = 0

    def improve(self, watch: Watch) -> None:
        """One more beam. If it gets stuck, its best board is finished by hand."""
        self._instance.ceiling = len(self.moves) - 1
        node_limit = None if watch.node_limit == math.inf else watch.budget(1 << 62)
        settings = Settings.checked(method="beam", width=self._width, node_limit=node_limit, **self._options)  # type: ignore[arg-type]
        with watch.paused():
            run = Run(self._instance, settings, watch.job)
        began, graph = time.perf_counter(), run.work.store
        assert isinstance(graph, Graph)
        best, seen = 0, 0
        for _ in run.slices():
            best, seen = _nearest(graph, best, seen), graph.count()
            if watch.expired() or graph.nodes[seen - 1].g > graph.nodes[best].g + PATIENCE:
                break
        last = _nearest(graph, best, seen) if run.tally.last_node == NONE else run.tally.last_node
        so_far = "".join(self._instance.move_name(graph.state(n), graph.nodes[n].move) for n in graph.chain(last)[1:])
        self.moves = min(self.moves, so_far + solve_by_hand(self._instance.board.after(so_far)), key=len)

        self.expanded, self.generated = (
            self.expanded + int(run.tally.expanded),
            self.generated + int(run.tally.generated),
        )
        watch.nodes += int(run.tally.expanded)
        self._width, self.can_go_on = (
            self._width * GROWTH,
            run.stopped_by != "out-of-memory" and run.tally.dropped < len(self.moves),
        )
        self.seconds += time.perf_counter() - began


def _nearest(graph: Graph, best: int, first_new: int) -> int:
    """The node of least h: `best`, or one of the new ones."""
    estimates = graph.column("h")
    new = first_new + int(estimates[first_new:].argmin()) if first_new < len(estimates) else best
    return new if estimates[new] < estimates[best] else best
