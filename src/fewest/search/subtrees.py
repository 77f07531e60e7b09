"""An IDA* that is steered from outside: to list the subtrees at some depth, or to search one. See `sharing.py`."""

import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from fewest.compiler.jit import Array
from fewest.runtime.jobs import Pace
from fewest.search.protocol import NONE, Cost
from fewest.search.storage.path import Path
from fewest.search.workspace import Workspace

Route = tuple[int, ...]  # the moves from the start to a node


class Solution(NamedTuple):
    cost: Cost
    frames: Array
    rows: Array


class Outcome(NamedTuple):
    """All that a search learns from one subtree."""

    expanded: int
    generated: int
    deepest: int
    least_cut: Cost
    raised: Cost
    solution: Solution | None


class Searcher:
    """A compiled IDA*, paused at a node that it is about to expand. Its `depth` is None once it has ended."""

    def __init__(self, work: Workspace, steps: Iterator[int], packed: object) -> None:
        assert isinstance(work.store, Path) and work.steering
        self._steps, self.packed = steps, packed
        self.log, self.path, self._moves = work.log, work.store, work.store.frames["move"]
        self.tally, self.variables, self._route = work.log.tally[0], work.steering.variables[0], work.steering.route
        self.depth: int | None = NONE

    def resume(self, pause_at: int = 0) -> None:
        """By default, as far as the next node. It is at depth 0 only when an iteration begins."""
        self.tally["pause_at"] = pause_at
        self.depth = None  # An error ends it too.
        self.depth = next(self._steps, None)

    def route(self) -> Route:
        return tuple(self._moves[1 : (self.depth or 0) + 1].tolist())

    def pass_over(self) -> None:
        """Go on as if this node had no children."""
        self.variables["untried"] = NONE
        self.resume()

    def begin_again(self) -> None:
        """Go back to the start, under the same bound."""
        self.path.frames["untried"][: self.depth] = NONE
        self.variables["next_bound"] = self.variables["bound"]
        self.pass_over()

    def take(self, outcome: Outcome) -> None:
        """Go on as if it had searched this node's subtree itself."""
        tally, variables, path = self.tally, self.variables, self.path
        tally["generated"] += outcome.generated
        path.deepest[0] = max(path.deepest[0], outcome.deepest)
        if found := outcome.solution:
            tally["expanded"] += outcome.expanded
            depth, below, self.depth = len(found.frames) - 1, (self.depth or 0) + 1, None
            path.frames[below : depth + 1], path.rows.words[: depth + 1] = found.frames[below:], found.rows
            self.log.found(path.rows.entries[depth], found.cost, depth, NONE)
            return
        tally["expanded"] += outcome.expanded - 1  # It is about to count this node.
        variables["next_bound"] = min(variables["next_bound"], outcome.least_cut)
        variables["raised"] = max(variables["raised"], outcome.raised)
        self.pass_over()


class Helper(Searcher):
    """One that works for another, on a path and a log of its own. Between two tasks it waits at the start."""

    def __init__(self, work: Workspace, steps: Iterator[int], packed: object, arguments: object) -> None:
        super().__init__(work, steps, packed)
        self._arguments = arguments  # They keep alive what the kernel's pointers lead to.
        self.variables["is_helper"] = True
        self._pace = Pace(16)
        self.resume()

    def list_subtrees(self, bound: Cost, depth: int, routes: list[Route], may_go_on: Callable[[], bool]) -> None:
        """Add the routes to the nodes at this depth, in depth-first order, up to the first goal."""
        self._aim(bound)
        self.resume()
        while self.depth:
            if not may_go_on():
                self.begin_again()
            elif self.depth < depth:
                self.resume()
            else:
                routes.append(self.route())
                self.pass_over()

    def search(self, bound: Cost, route: Route, raised: Cost, may_go_on: Callable[[int, int], bool]) -> Outcome | None:
        """None if it was stopped. `may_go_on` is told the nodes that each slice has expanded and generated."""
        if not self._go_to(bound, route):
            return None
        tally, variables, path = self.tally, self.variables, self.path
        above, node = path.frames[: len(route)], path.frames[len(route)]
        # The nodes above have no more children, and pass this one's values up as they are.
        above["untried"], above["g"], above["raised"] = NONE, node["g"], 0
        variables["next_bound"], variables["raised"] = path.infinity, max(node["h"], raised)
        tally["expanded"] = tally["generated"] = path.deepest[0] = 0
        expanded = generated = 0
        while self.depth:
            began, before = time.perf_counter(), (expanded, generated)
            self.resume(expanded + self._pace.nodes)
            expanded, generated = int(tally["expanded"]), int(tally["generated"])
            if self.depth:
                self._pace.adjust(time.perf_counter() - began, most=1 << 20)
            if not may_go_on(expanded - before[0], generated - before[1]) and self.depth:
                self.begin_again()
                return None
        learned: Any = variables["least_cut"], variables["root_raised"], self._solution()
        return Outcome(expanded, generated, int(path.deepest[0]), *learned)

    def _aim(self, bound: Cost) -> None:
        if self.variables["bound"] != bound:
            self.variables["bound"] = bound
            self.begin_again()

    def _go_to(self, bound: Cost, route: Route) -> bool:
        """Move by move, so that a heuristic's memos are those of one thread, to the last rounding."""
        self._aim(bound)
        self._route["move"][: len(route)] = route
        self.variables["steps"], self.variables["untried"] = len(route), route[0]
        self.resume()
        if self.route() == route:
            return True
        if self.depth:  # A heuristic that draws at random may cut the route this time.
            self.begin_again()
        return False

    def _solution(self) -> Solution | None:
        if self.depth is not None:
            return None
        nodes = int(self.tally["last_node"]) + 1
        return Solution(self.tally["best"], self.path.frames[:nodes].copy(), self.path.rows.words[:nodes].copy())
