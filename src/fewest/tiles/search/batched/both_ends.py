"""IDA* from both ends, without storing a node.

Take consistent estimates hF to the goal and hB back to the start. Going forward, let b = 2g + hF - hB. That is f plus
g - hB, which is what the estimate back misses of the way that was come. Like f, b never falls along a path. Going
backward, swap the two estimates. These are the priorities of BAE* (Sadhukhan, 2012).

At any state on a solution of C moves, the two values of b add up to 2C. So give the two *halves* of the search *limits*
that add up to 2C - 2. At the solution's middle state, one of the two values is within its limit, as they cannot both be
2 over. And then it was within the limit on all the way there from that half's root.

So each half is IDA* with one more rule: down to the middle, cut a node whose b passes the limit. Beyond the middle only
f cuts, but few nodes get so far. If neither half finds a solution, there is none of C moves.

The pruning automaton starts afresh at the middle. It then keeps a shortest way to that state and one onward from it,
which is all that the argument needs.

As b does nearly all the cutting, it costs little to let f pass the bound by 2. Most solutions of C + 2 moves have a
middle state that is well within one of the limits. So an iteration usually finds the solution that the next one would
have, and that one, the largest, is never needed.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from fewest.core import store
from fewest.core.errors import InputError, TooLargeError
from fewest.core.jobs import Job, Watch
from fewest.core.machine import cache_dir
from fewest.core.recent import Recent
from fewest.core.result import Iteration
from fewest.tiles.heuristics.base import Heuristic
from fewest.tiles.heuristics.patterns import Patterns
from fewest.tiles.moves import OPPOSITE
from fewest.tiles.patterns.edges import MOST_MEMBERS
from fewest.tiles.patterns.spec import TableSpec
from fewest.tiles.patterns.table_pool import TablePool, specs_between
from fewest.tiles.puzzle import Puzzle
from fewest.tiles.search.base import USUAL_GROWTH
from fewest.tiles.search.batched import by_edges
from fewest.tiles.search.batched.kernel import NO_SEEDS
from fewest.tiles.search.batched.node import BATCH, MAX_DEPTH, moves_for, path_of
from fewest.tiles.search.batched.runner import Beginning, Outcome, Part, Runner
from fewest.tiles.search.batched.search import BatchedSearch, Tally
from fewest.tiles.search.batched.searcher import Batched, check_applies
from fewest.tiles.search.pruning import move_rules

SWITCH_FROM = 3_000_000  # nodes. A smaller iteration is over before the cache of edges is warm.
ENTRIES_PER_NODE = 5  # A table's builder makes about so many in the time of one expansion.
REHEARSAL_NODES = 100_000  # Iterations of up to this size are searched again, to find limits that balance the halves.

_pools = Recent[TablePool](most_bytes=0, most_values=1)


def check_fits(heuristic: Heuristic, puzzle: Puzzle) -> None:
    if not (isinstance(heuristic, Patterns) and heuristic.blank_aware and 0 < max(heuristic.sizes, default=0) <= 6):
        raise InputError(
            f"The method both-ends needs a blank-aware pattern database that is named by the sizes of its groups, each "
            f"of up to {MOST_MEMBERS} tiles, such as zpdb-6-6-6-6. Use auto with {heuristic.name}."
        )
    check_applies(heuristic, puzzle)


class Half(NamedTuple):
    start: tuple[int, ...]  # the board's tiles
    is_backward: bool

    def solution(self, path: str) -> str:
        return path[::-1].translate(OPPOSITE) if self.is_backward else path


class BothEnds(Batched):
    """If it is `eager`, it never searches from one end alone. `spare_bytes` is for its own tables and cache."""

    def __init__(
        self, puzzle: Puzzle, heuristic: Patterns, reductions: frozenset[str], job: Job, eager: bool, spare_bytes: int
    ) -> None:
        self.puzzle, self.sizes, self.eager, self._spare_bytes = puzzle, heuristic.sizes, eager, spare_bytes
        # A mirror image of a solution may pass through a middle state that belongs to the other half.
        self._moves = moves_for(move_rules(puzzle, reductions - {"symmetry"}, job), puzzle.columns)
        self._runners = Recent[Runner](most_bytes=0, most_values=2 * job.threads)
        super().__init__(puzzle, heuristic, reductions, job)

    def begin(self, tiles: tuple[int, ...], nodes: int | None = None, watch: Watch | None = None) -> BatchedSearch:
        begun = self.runner.begin(tiles, 0) if self.eager else self.first_call(tiles, nodes, watch)
        return BothEndsSearch(self, begun, tiles)

    def explore(self, part: Part, watch: Watch, wanted: Callable[[], bool]) -> Outcome:
        return (self.runner_for(part.half, watch.job) if part.half else self.runner).explore(part, watch, wanted)

    def specs_for(self, start: tuple[int, ...]) -> list[TableSpec]:
        return specs_between(self.puzzle.shape, self.sizes, (start.index(0), self.puzzle.home[0]))

    def pays(self, start: tuple[int, ...], nodes: int) -> bool:
        """Whether an iteration of so many nodes is worth the tables that are still to be built, and they fit."""
        if nodes < SWITCH_FROM:
            return False
        specs = self.specs_for(start)
        missing = [spec for spec in specs if not store.header_of(spec.name)]
        needed = sum(spec.size for spec in specs) + max((spec.working_memory for spec in missing), default=0)
        return ENTRIES_PER_NODE * nodes >= sum(spec.entries for spec in missing) and needed <= self._spare_bytes * 2 / 3

    def runner_for(self, half: Half, job: Job) -> Runner:
        return self._runners.get(half, lambda: self._prepare(half, job), lambda _: None, job)

    def _prepare(self, half: Half, job: Job) -> Runner:
        key = self.puzzle.shape, self.sizes, min(self._spare_bytes // 3, 1 << 28)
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
        self._halves, self._roots = (Half(tiles, False), Half(tiles, True)), dict[Half, Beginning]()
        # The forward limit less the bound. Each half's nodes in the last iteration, its bound, and their growth.
        self._lean, self._sizes, self._sized_bound, self._growth = 0, [1, 1], 0, float(USUAL_GROWTH)
        self.method = "both-ends" if searcher.eager else "batched"

    def expected_nodes(self) -> int:
        if self._sized_bound == self.bound - 2:
            return int(sum(self._sizes) * self._growth)
        return super().expected_nodes()

    def iterate(self, watch: Watch) -> None:
        if self.method == "batched" and not self._searcher.pays(self._halves[0].start, self.expected_nodes()):
            super().iterate(watch)
            return
        self.method = "both-ends"
        if self.bound < self.floor:
            self.next_bound(self.floor)
            return
        if self.bound > self._searcher.most_moves:
            raise TooLargeError(f"This board needs at least {self.bound} moves. Use the depth-first method.")
        tally = Tally(self._so_far)
        self.start_over()
        if not self._roots:
            self._rehearse(tally, watch)
        self._lean = self._saved_lean()
        self._search_halves(self.bound, tally, watch)
        self.iterations.append(Iteration(self.bound, tally.expanded, tally.generated))
        self.moves = tally.moves
        if tally.is_open:
            self.next_bound(self.bound + 2)

    def _rehearse(self, tally: Tally, watch: Watch) -> None:
        with watch.paused("Loading tables"):
            for half, root in zip(self._halves, (self._halves[0].start, self._searcher.puzzle.goal), strict=True):
                self._roots[half] = self._searcher.runner_for(half, watch.job).begin(root, 0)
        forward, backward = (int(begun.runs["estimate"][0]) for begun in self._roots.values())
        self._lean = (forward - backward) // 4 * 2  # Each half starts as far below its limit as the other.
        for bound in range(max(forward, backward), self.bound, 2):
            if sum(self._sizes) < REHEARSAL_NODES and tally.is_open:
                self._search_halves(bound, tally, watch)

    def _search_halves(self, bound: int, tally: Tally, watch: Watch) -> None:
        """One iteration, with the smaller half first. Then lean the limits towards a balance."""
        limits, middles = (bound + self._lean, bound - 2 - self._lean), (bound // 2, bound - bound // 2)
        expected, sizes = self.expected_nodes() if bound == self.bound else 0, [1, 1]
        for side in sorted((0, 1), key=self._sizes.__getitem__):
            runs, before = self._roots[self._halves[side]].runs.copy(), tally.expanded
            runs["bound"], runs["limit"], runs["middle"] = bound, limits[side], middles[side]
            runs["batch"], runs["keep_from"], runs["seed_depth"] = BATCH, MAX_DEPTH + 1, NO_SEEDS
            whole = Part(self._roots[self._halves[side]].root, runs, self._halves[side])
            self._search_half(whole, expected * self._sizes[side] // sum(self._sizes), tally, watch)
            sizes[side] += tally.expanded - before
        if self._sized_bound == bound - 2 and min(self._sizes) > 1000:
            self._growth = max(math.sqrt(math.prod(sizes) / math.prod(self._sizes)), 2)
        # Moving a step from one limit to the other divides that half by the growth, and multiplies the other.
        shift = (sizes[1] > self._growth * sizes[0]) - (sizes[0] > self._growth * sizes[1])
        self._sizes = [int(sizes[0] * self._growth**shift) + 1, int(sizes[1] / self._growth**shift) + 1]
        self._lean += 2 * shift
        if not self.empty_subtrees or bound < self.bound:  # A resumed iteration's counts are only a part.
            self._sized_bound = bound

    def _search_half(self, whole: Part, expected: int, tally: Tally, watch: Watch) -> None:
        label, bound = self._label(whole.half, self._lean), int(whole.runs["bound"][0])
        is_saved = self.on_progress is not None and bound == self.bound
        done = {path.removeprefix(label) for path in self.empty_subtrees if is_saved and path.startswith(label)}

        def count(outcome: Outcome) -> None:
            for goal in outcome.kept:
                self.offer(whole.half.solution(path_of(goal)))
            tally.add(outcome._replace(moves=outcome.moves and whole.half.solution(outcome.moves)))

        def receive(part: Part, outcome: Outcome) -> None:
            count(outcome)
            if len(outcome.left):
                tally.cut_short = True
            elif is_saved and self.on_progress and outcome.moves is None:
                self.on_progress((label + path_of(node) for node in part.nodes), outcome.expanded, outcome.generated)

        def parts() -> Iterator[Part]:
            runner = self._searcher.runner_for(whole.half, watch.job)
            whole.runs["spare"] = self._spare(bound)
            for part in self.split(runner, whole, expected, done, count, watch):
                runs = part.runs.copy()
                runs["spare"] = self._spare(bound)
                yield part._replace(runs=runs)

        self.explore_all(self._searcher, (p for p in parts() if tally.is_open), receive, lambda _: tally.is_open, watch)

    def _spare(self, bound: int) -> int:
        is_wanted = self.known is None or len(self.known) > bound + 2
        return 2 * (is_wanted and bound + 2 <= self._searcher.most_moves)

    def _label(self, half: Half, lean: int) -> str:
        """A subtree of a half is empty only under its tables and limit, so a checkpoint names those before its path."""
        return f"{''.join(map(str, self._searcher.sizes))}{lean:+}{'<' if half.is_backward else '>'}"

    def _saved_lean(self) -> int:
        """The lean of a resumed iteration must stay as it was."""
        labels = {path.rstrip("RDLU") for path in self.empty_subtrees}
        leans = range(-MAX_DEPTH, MAX_DEPTH, 2) if labels else ()
        return next((lean for lean in leans for h in self._halves if self._label(h, lean) in labels), self._lean)
