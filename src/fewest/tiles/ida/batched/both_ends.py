"""IDA* from both ends, without storing a node.

Take consistent estimates hF to the goal and hB back to the start. Going forward, let b = 2g + hF - hB. That is f plus
g - hB, which is what the estimate back misses of the way that was come. Like f, b never falls along a path. Going
backward, swap the two estimates. These are the priorities of BAE* (Sadhukhan, 2013).

At any state on a solution of C moves, the two values of b add up to 2C. So give the two *halves* of the search *limits*
that add up to 2C - 2. At the solution's middle state, one of the two values is within its limit, as they cannot both be
2 over. And then it was within the limit all the way there from that half's root.

So each half is IDA* with one more rule: down to the middle, cut a node whose b passes the limit. Beyond the middle only
f cuts, but few nodes get so far. If neither half finds a solution, there is none of C moves.

The pruning automaton starts afresh at the middle. It then keeps a shortest way to that state and one onward from it,
which is all that the argument needs.

Since so few nodes pass the middle, it costs little to let their f pass the bound by 2. Most solutions of C + 2 moves
have a middle state that one of the halves reaches. So an iteration usually finds the solution that the next one would
have, and that one, the largest, is never needed.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from fewest.core.errors import InputError, TooLargeError
from fewest.core.result import Iteration
from fewest.runtime import store
from fewest.runtime.jobs import Budget, Job
from fewest.runtime.machine import cache_dir, require_within
from fewest.runtime.recent import Recent
from fewest.tiles.heuristics import auto
from fewest.tiles.heuristics.base import Heuristic
from fewest.tiles.heuristics.patterns import Patterns
from fewest.tiles.ida.base import IsNear
from fewest.tiles.ida.batched import by_edges
from fewest.tiles.ida.batched.kernel import NO_SEEDS
from fewest.tiles.ida.batched.node import BATCH, moves_for, path_of
from fewest.tiles.ida.batched.runner import Beginning, Outcome, Part, Runner
from fewest.tiles.ida.batched.search import BatchedSearch, Tally
from fewest.tiles.ida.batched.searcher import Batched, check_applies
from fewest.tiles.ida.pruning import move_rules
from fewest.tiles.moves import OPPOSITE
from fewest.tiles.patterns.edges import MOST_MEMBERS
from fewest.tiles.patterns.spec import TableSpec
from fewest.tiles.patterns.table_pool import TablePool, cache_bits, specs_between
from fewest.tiles.puzzle import MOVES, Puzzle

SWITCH_FROM = 3_000_000  # nodes. A smaller iteration is over before the cache of edges is warm.
ENTRIES_PER_NODE = 5  # A table's builder makes about so many in the time of one expansion.
LEAST_GROWTH, MOST_GROWTH = 5, 8

# The *lean* is the forward limit less the bound. 0 and -2 share the work evenly. At 4 or -6 one half does nearly all,
# which is best if its direction is far easier.
LEANS = (0, -2, 2, -4, 4, -6)
TRIAL_MARGIN, MOST_TRIAL_NODES = 6, 2_000_000
HANDICAP = 1.4  # for each step away from an even share, which gains more as the bound rises than a trial shows

_pools = Recent[TablePool](most_bytes=0, most_values=1)


def check_fits(heuristic: Heuristic, puzzle: Puzzle) -> None:
    sizes = heuristic.sizes if isinstance(heuristic, Patterns) and heuristic.blank_aware else ()
    if not sizes or max(sizes) > MOST_MEMBERS:
        raise InputError(
            f"The method both-ends needs a blank-aware pattern database that is named by the sizes of its groups, each "
            f"of up to {MOST_MEMBERS} tiles, such as {auto.for_both_ends(puzzle).name}. "
            f"With {heuristic.name}, use the method auto."
        )
    check_applies(heuristic, puzzle)


class Half(NamedTuple):
    start: tuple[int, ...]  # the board's tiles
    is_backward: bool

    def solution(self, path: str) -> str:
        return path[::-1].translate(OPPOSITE) if self.is_backward else path


class Sharing(NamedTuple):
    """The best lean in a trial under this bound, with the nodes of each half."""

    bound: int
    lean: int
    sizes: tuple[int, int]


class BothEnds(Batched):
    """If it is `eager`, it never searches from one end alone. `spare_bytes` is for its own tables and cache.

    An eager search takes the tables that it needs, or refuses if they would pass the memory `limit`.
    """

    def __init__(
        self,
        puzzle: Puzzle,
        heuristic: Patterns,
        reductions: frozenset[str],
        job: Job,
        eager: bool,
        spare_bytes: int,
        limit: int | None = None,
    ) -> None:
        self._limit, self._one_end_bytes = limit, heuristic.table_bytes(puzzle)
        self.puzzle, self.sizes, self.eager, self._spare_bytes = puzzle, heuristic.sizes, eager, spare_bytes
        # A mirror image of a solution may pass through a middle state that belongs to the other half.
        self._moves = moves_for(move_rules(puzzle, reductions - {"symmetry"}, job), puzzle.columns)
        self._runners = Recent[Runner](most_bytes=0, most_values=2 * job.threads)
        super().__init__(puzzle, heuristic, reductions, job)

    def begin(self, tiles: tuple[int, ...], is_near: IsNear = None, budget: Budget | None = None) -> BatchedSearch:
        if self.eager and self._limit:
            size = self._one_end_bytes + self._bytes_for(tiles) + self._spare_bytes // 3
            require_within(self._limit, size, "A search from both ends")
        begun = self.runner.begin(tiles, 0) if self.eager else self.first_call(tiles, is_near, budget)
        return BothEndsSearch(self, begun, tiles)

    def explore(self, part: Part, budget: Budget, wanted: Callable[[], bool]) -> Outcome:
        return (self.runner_for(part.half, budget.job) if part.half else self.runner).explore(part, budget, wanted)

    def specs_for(self, start: tuple[int, ...]) -> list[TableSpec]:
        return specs_between(self.puzzle.shape, self.sizes, (start.index(0), self.puzzle.home[0]))

    def pays(self, start: tuple[int, ...], nodes: int, is_last: bool = True) -> bool:
        """Whether an iteration of so many nodes, and the next if there may be one, are worth the missing tables."""
        if nodes < SWITCH_FROM:
            return False
        ahead = nodes if is_last else LEAST_GROWTH * nodes
        is_worth_it = ENTRIES_PER_NODE * ahead >= sum(spec.entries for spec in self._missing(start))
        return is_worth_it and self._bytes_for(start) <= self._spare_bytes * 2 / 3

    def _missing(self, start: tuple[int, ...]) -> list[TableSpec]:
        return [spec for spec in self.specs_for(start) if not store.header_of(spec.name)]

    def _bytes_for(self, start: tuple[int, ...]) -> int:
        building = max((spec.working_memory for spec in self._missing(start)), default=0)
        return sum(spec.size for spec in self.specs_for(start)) + building

    def runner_for(self, half: Half, job: Job) -> Runner:
        return self._runners.get(half, lambda: self._prepare(half, job), lambda _: None, job)

    def _prepare(self, half: Half, job: Job) -> Runner:
        key = self.puzzle.shape, self.sizes, cache_bits(self._spare_bytes // 3)
        pool = _pools.get((*key, cache_dir()), lambda: TablePool(*key), lambda _: None, job)
        pool.fill(self.specs_for(half.start), job)
        root, goal = (self.puzzle.goal, half.start) if half.is_backward else (half.start, self.puzzle.goal)
        expander = by_edges.expander(self.puzzle.size, len(self.sizes), self.runner.expander.path_words)
        runner = Runner(expander, by_edges.tables_for(pool, root, goal), self._moves)
        with job.stage("Compiling the search"):
            runner.begin(root, 0)
        return runner


class BothEndsSearch(BatchedSearch):
    """It searches from the start alone, until an iteration is large enough for both ends to pay."""

    _searcher: BothEnds

    def __init__(self, searcher: BothEnds, begun: Beginning, tiles: tuple[int, ...]) -> None:
        super().__init__(searcher, begun)
        self._start, self._halves = tiles, list[tuple[Runner, Part]]()
        self.sharing = Sharing(bound=0, lean=0, sizes=(1, 1))
        self.method = "both-ends" if searcher.eager else "batched"

    def expected_nodes(self) -> int:
        """A new lean, or the switch to both ends, breaks the trend of the iterations. So the growth is kept usual."""
        expected, last = super().expected_nodes(), self.iterations[-1] if self.iterations else None
        if last and last.bound == self.bound - 2:
            return int(min(max(expected, LEAST_GROWTH * last.expanded), MOST_GROWTH * last.expanded))
        return expected

    def iterate(self, budget: Budget) -> None:
        searcher, is_last = self._searcher, self.known is not None and len(self.known) <= self.bound + 2
        if not self._halves and (searcher.eager or searcher.pays(self._start, self.expected_nodes(), is_last)):
            self._switch(budget)
        if not self._halves:
            super().iterate(budget)
            return
        if self.bound < self.floor:
            self.next_bound(self.floor)
            return
        self.check_length()
        tally = Tally(self._so_far)
        self.start_over()
        self._choose_sharing(tally, budget)
        for side in sorted((0, 1), key=self.sharing.sizes.__getitem__):  # A solution may be in either.
            self._search_half(side, tally, budget)
        self.iterations.append(Iteration(self.bound, tally.expanded, tally.generated))
        self.moves = tally.moves
        if tally.is_open:
            self.next_bound(self.bound + 2)

    def _switch(self, budget: Budget) -> None:
        with budget.paused("Loading tables"):
            try:
                self._halves = [
                    self._whole(Half(self._start, is_backward), budget.job) for is_backward in (False, True)
                ]
                self.method = "both-ends"
            except TooLargeError:  # A full disk, say. One end can still do it.
                if self._searcher.eager:
                    raise

    def _whole(self, half: Half, job: Job) -> tuple[Runner, Part]:
        runner = self._searcher.runner_for(half, job)
        root, runs, _, _ = runner.begin(self._searcher.puzzle.goal if half.is_backward else half.start, 0)
        runs["batch"], runs["keep_from"] = BATCH, NO_SEEDS
        return runner, Part(root, runs, half)

    def _half(self, side: int, bound: int, lean: int) -> tuple[Runner, Part]:
        """Side 0 goes forward. The limits add up to 2 x bound - 2, and the depths of the middle to the bound."""
        runner, whole = self._halves[side]
        runs = whole.runs.copy()
        runs["bound"], runs["middle"] = bound, (bound + side) // 2
        runs["limit"] = bound - 2 - lean if side else bound + lean
        return runner, whole._replace(runs=runs)

    def _choose_sharing(self, tally: Tally, budget: Budget) -> None:
        """Try each lean under a far smaller bound. Only the bound decides, so a resumed run chooses the same."""
        first = max(self.sharing.bound + 2, *(int(whole.runs["estimate"][0]) for _, whole in self._halves))
        for bound in range(first, self.bound - TRIAL_MARGIN + 1, 2):
            if sum(self.sharing.sizes) > MOST_TRIAL_NODES or budget.expired():
                return
            best = math.inf
            for lean in dict.fromkeys((self.sharing.lean, *LEANS)):  # The last winner soon stops the others.
                handicap = HANDICAP ** (abs(lean + 1) // 2)
                forward = self._trial(*self._half(0, bound, lean), best / handicap, tally, budget)
                backward = self._trial(*self._half(1, bound, lean), best / handicap - forward, tally, budget)
                if handicap * (forward + backward) < best:
                    best, self.sharing = handicap * (forward + backward), Sharing(bound, lean, (forward, backward))

    def _trial(self, runner: Runner, whole: Part, most: float, tally: Tally, budget: Budget) -> int:
        """The size of a half, from 1; or some number over `most`."""
        own = Budget(budget.job, budget.left(), threads=1, node_limit=min(most, budget.node_limit - budget.nodes))
        outcome = runner.explore(whole, own, lambda: True)
        tally.add(outcome._replace(moves=None))
        budget.nodes += outcome.expanded
        return outcome.expanded + 1

    def _search_half(self, side: int, tally: Tally, budget: Budget) -> None:
        runner, whole = self._half(side, self.bound, self.sharing.lean)
        # A subtree of a half is empty only under its tables and limit, so a checkpoint names those before its path.
        label = f"{''.join(map(str, self._searcher.sizes))}{'><'[side]}{whole.runs['limit'][0]}"
        done = {path.removeprefix(label) for path in self.empty_subtrees if path.rstrip(MOVES) == label}

        def count(outcome: Outcome) -> None:
            for goal in outcome.kept:
                self.offer(whole.half.solution(path_of(goal)))
            tally.add(outcome._replace(moves=outcome.moves and whole.half.solution(outcome.moves)))

        def receive(part: Part, outcome: Outcome) -> None:
            count(outcome)
            if len(outcome.left):
                tally.cut_short = True
            elif self.on_progress and outcome.moves is None:
                self.on_progress((label + path_of(node) for node in part.nodes), outcome.expanded, outcome.generated)

        expected = self.expected_nodes() * self.sharing.sizes[side] // sum(self.sharing.sizes)
        shares = self.split(runner, self._with_spare(whole), expected, done, count, budget) if tally.is_open else ()
        parts = (self._with_spare(part) for part in shares if tally.is_open)
        self.explore_all(self._searcher, parts, receive, lambda _: tally.is_open, budget)

    def _with_spare(self, part: Part) -> Part:
        """Look for a solution of 2 more moves, unless one is in hand."""
        runs, longer = part.runs.copy(), self.bound + 2
        runs["spare"] = 2 * (longer <= self._searcher.most_moves and (not self.known or longer < len(self.known)))
        return part._replace(runs=runs)
