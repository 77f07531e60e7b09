"""IDA* on several threads, with the moves and the counts of one.

There is still one true search. When it begins a large iteration, a scout lists the subtrees at some depth, and the
threads search those, up to the first that holds a solution. The true search then walks the trunk above them, and takes
each subtree's outcome in place of searching it. What it would never have reached is not counted.

All of them run the one kernel in algorithms/ida_star.py. If a helper fails, the true search goes on alone from that
subtree, and so meets the error where one thread would.
"""

import itertools
import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from fewest.compiler import user_code
from fewest.compiler.copies import are_alike, calls_python
from fewest.core.costs import ROUNDING
from fewest.runtime.jobs import Budget
from fewest.search.protocol import Cost
from fewest.search.storage.steering import MOST_STEPS
from fewest.search.subtrees import Helper, Outcome, Route, Searcher

SHARE_FROM = 0.15  # seconds: a search that ends sooner has one thread
SUBTREE_SECONDS = 0.008  # long enough to hide the work of handing a subtree out
LEAST_SUBTREES, MOST_SUBTREES = 64, 2048  # for each thread; their sizes differ widely
VISITS_PER_SUBTREE = 20  # A tree that takes the scout more is thin.


class Team:
    """The true search and its helpers. `hire` makes one more of those."""

    def __init__(self, main: Searcher, hire: Callable[[], Helper], budget: Budget, weight: float, whole: bool) -> None:
        """`whole` says that every move's cost is a whole number."""
        self.main, self._hire, self._budget, self._weight, self._whole = main, hire, budget, weight, whole
        self._idle, self._lock = list[Helper](), threading.Lock()
        self._is_alone = calls_python(main.packed)  # Python runs on one thread at a time.
        self._bound: Cost = None
        self._began, self._counts, self._has_tried = 0.0, (0, 0), False  # of this iteration
        self._expanded, self._generated = 0, 0  # by the helpers in this iteration
        self._sizes = [1, 1]  # the expansions of the last two iterations

    def resume(self, pause_at: int) -> int | None:
        """For a slice, or for the whole of a large iteration. Returns what the algorithm yields, or None at its end."""
        main = self.main
        if self._is_alone or not (seconds := self._seconds_to_share()) or not self._share(seconds):
            main.resume(pause_at)
        return main.depth

    def _seconds_to_share(self) -> float:
        """How long this iteration may take one thread, or 0 if it is not to be shared now."""
        main, now = self.main, self._budget.seconds()
        if main.depth == 0:
            expanded = int(main.tally["expanded"])
            self._sizes = [self._sizes[1], max(expanded - self._counts[0], 1)]
            self._began, self._counts, self._has_tried = now, (expanded, int(main.tally["generated"])), False
            expected = self._sizes[1] ** 2 / self._sizes[0] * self._budget.cpu_seconds() / max(expanded, 1)
            is_large = expected >= SHARE_FROM / 3 and now >= SHARE_FROM / 10 and now + expected >= SHARE_FROM
            return max(expected, SUBTREE_SECONDS) if is_large else 0
        # An iteration that turns out to be large is begun again.
        is_overdue = self._counts[1] < main.tally["generated"] and now - self._began >= 2 * SHARE_FROM
        return 10 * (now - self._began) if is_overdue and not self._has_tried else 0

    def _share(self, seconds: float) -> bool:
        """False if the search is still where it was."""
        main, threads = self.main, self._budget.threads
        self._has_tried, self._bound = True, main.variables["bound"]
        self._expanded = self._generated = 0
        routes = self._scout(
            int(min(max(seconds / SUBTREE_SECONDS, LEAST_SUBTREES * threads), MOST_SUBTREES * threads))
        )
        if len(routes) < 2 or self._finds_writing():
            return False
        outcomes = self._search_all(routes)
        if self._budget.expired():
            main.tally["expanded"] += self._expanded
            main.tally["generated"] += self._generated
            main.path.deepest[0] = max([main.path.deepest[0], *(one.deepest for one in outcomes.values())])
            return True
        if self._finds_writing():
            return False
        if main.depth:
            main.begin_again()
            main.tally["expanded"], main.tally["generated"] = self._counts
        self._walk_the_trunk(len(routes[0]), outcomes)
        return True

    def _scout(self, wanted: int) -> list[Route]:
        """The subtrees at the least depth that has so many; or else the most that it has found."""
        visits, most_visits = itertools.count(), VISITS_PER_SUBTREE * wanted
        best, depth = list[Route](), 1

        def may_go_on() -> bool:
            return next(visits) < most_visits and not self._budget.expired()

        while len(best) < wanted and depth <= MOST_STEPS and not self._is_alone:
            routes = list[Route]()
            with self._helper() as scout:
                if scout:
                    scout.list_subtrees(self._bound, depth, routes, may_go_on)
            if not routes or not may_go_on():
                break
            best, depth = max(best, routes, key=len), depth + 1 + depth // 16
        return best

    def _search_all(self, routes: list[Route]) -> dict[Route, Outcome]:
        outcomes, last = dict[Route, Outcome](), len(routes)

        def search(index: int) -> None:
            nonlocal last
            outcome = self._search(routes[index], 0, lambda: index <= last)
            if outcome:
                outcomes[routes[index]] = outcome
            if not outcome or outcome.solution:
                with self._lock:
                    last = min(last, index)

        needed = itertools.takewhile(lambda index: index <= last, range(len(routes)))
        self._budget.job.share(needed, search, self._budget.threads)
        return outcomes

    def _search(self, route: Route, raised: Cost, is_needed: Callable[[], bool]) -> Outcome | None:
        def may_go_on(expanded: int, generated: int) -> bool:
            self._expanded += expanded
            self._generated += generated
            self._budget.nodes += expanded
            return is_needed() and not self._budget.expired()

        outcome = None
        if may_go_on(0, 0):
            with self._helper() as helper:
                outcome = helper.search(self._bound, route, raised, may_go_on) if helper else None
        return outcome

    def _walk_the_trunk(self, split_depth: int, outcomes: dict[Route, Outcome]) -> None:
        main = self.main
        main.resume()
        while main.depth and not self._budget.expired():
            if main.depth < split_depth:
                main.resume()
                continue
            route = main.route()
            outcome = outcomes.get(route) if self._inherits_nothing_that_cuts(split_depth) else None
            if not (outcome := outcome or self._search(route, main.variables["raised"], lambda: True)):
                return
            main.take(outcome)

    def _inherits_nothing_that_cuts(self, depth: int) -> bool:
        """Under BPMX, a value from above has not cut the parent. So only a rounding error lets it cut further down."""
        node, raised = self.main.path.frames[depth], self.main.variables["raised"]
        if raised <= node["h"] or (self._whole and self._weight == 1 and raised == math.floor(raised)):
            return True
        return bool(node["g"] + self._weight * raised < self._bound * (1 - ROUNDING))

    def _finds_writing(self) -> bool:
        """Helpers have copies of a user's arrays. But a counter or a cache there should see one thread's calls."""
        self._is_alone |= not all(are_alike(self.main.packed, helper.packed) for helper in self._idle)
        return self._is_alone

    @contextmanager
    def _helper(self) -> Iterator[Helper | None]:
        """None if there is no room for one. Its errors are dropped, as the true search meets those that count."""
        with self._lock:
            try:
                helper = self._idle.pop() if self._idle else None if self._is_alone else self._hire()
            except Exception:
                helper, self._is_alone = None, True
        try:
            yield helper
        except Exception:
            user_code.failure()
        if helper and helper.depth == 0:
            self._idle.append(helper)
        elif helper and not are_alike(self.main.packed, helper.packed):
            self._is_alone = True
