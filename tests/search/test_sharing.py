"""IDA* on several threads gives the moves and the counts of one, and no two threads write into a user's object."""

import random
import threading

import numpy as np
import pytest

import puzzles
from fewest import InputError, domains, search, tiles
from fewest.compiler import copies
from fewest.runtime.jobs import Job
from fewest.search import sharing, subtrees
from fewest.search.planning import Request
from fewest.search.running import Run

SAME = ("status", "length", "lower_bound", "moves", "expanded", "generated", "iterations", "necessary", "peak_bytes")
slow = pytest.mark.slow


@pytest.fixture
def taken(monkeypatch):
    """Shares every iteration, and lists the outcomes that the true search takes from its helpers."""
    outcomes, take = [], subtrees.Searcher.take
    monkeypatch.setattr(sharing, "SHARE_FROM", 0)
    monkeypatch.setattr(sharing, "LEAST_SUBTREES", 3)
    monkeypatch.setattr(sharing, "MOST_SUBTREES", 3)
    monkeypatch.setattr(subtrees.Searcher, "take", lambda main, one: (outcomes.append(one), take(main, one)))
    return outcomes


def stack(size, seed):
    return domains.pancake(random.Random(seed).sample(range(size), size))


def assert_same(puzzle, **options):
    one, three = (search.solve(puzzle, method="ida-star", threads=threads, **options) for threads in (1, 3))
    assert [getattr(three, name) for name in SAME] == [getattr(one, name) for name in SAME]


@pytest.mark.parametrize(
    "options",
    [
        {"heuristic": "gap-2"},
        {"heuristic": "gap-2", "pruning": False},
        pytest.param({"heuristic": "gap-2", "weight": 1.3}, marks=slow),
        pytest.param({"heuristic": "random(gap, gap-4)", "bpmx": True}, marks=slow),
        pytest.param({"heuristic": "random(gap, gap-4)", "bpmx": True, "weight": 1.2}, marks=slow),
    ],
    ids=str,
)
def test_pancakes(taken, options):
    for seed in range(12):
        assert_same(stack(9, seed), **options)
    assert any(one.solution for one in taken) and not all(one.solution for one in taken)


@slow
@pytest.mark.parametrize("kind", [kind for kind in puzzles.KINDS if kind is not puzzles.problem])
def test_every_domain(taken, kind):
    for case in puzzles.cases(kind, 6):
        if search.solve(case.puzzle, method="ida-star", heuristic=case.heuristic, node_limit=10**6).expanded < 10**6:
            assert_same(case.puzzle, heuristic=case.heuristic)


class Ring(search.Domain):
    """Neighbours swap, at a cost that no float holds."""

    move_count, undirected, least_cost = 6, True, 0.1

    def apply(self, state, move):
        other = (move + 1) % 6
        state[move], state[other] = state[other], state[move]

    def cost(self, state, move):
        return 0.1 * (2 + move % 2)


class Patchy(search.Heuristic):
    admissible = True

    def estimate(self, domain, state):
        return 0.1 * (state != domain.goal).sum() * (state[0] % 2)


@slow
def test_bpmx_with_rounding(taken):
    for seed in range(20):
        start = random.Random(seed).sample(range(6), 6)
        assert_same(search.Instance(Ring(), start, range(6)), heuristic=Patchy(), bpmx=True)
    assert taken


class Gaps(search.Heuristic):
    """It may count its calls, and fail on one state."""

    admissible = whole = True

    def __init__(self, counts=False, fails_on=(-1, -1, -1)):
        self.counts, self.calls, self.fails_on = counts, np.zeros(1, np.int64), fails_on

    def estimate(self, domain, state):
        if self.counts:
            self.calls[0] += 1
        if (state[0], state[1], state[2]) == self.fails_on:
            return -1
        gaps = 0
        for place in range(2, state.size - 1):
            gaps += abs(state[place] - state[place + 1]) > 1
        return gaps


@slow
def test_a_users_class(taken):
    assert_same(stack(8, 1), heuristic=Gaps())
    assert taken

    messages = set()
    for threads in (1, 3):
        with pytest.raises(InputError, match="gave -1") as error:
            search.solve(stack(8, 1), method="ida-star", heuristic=Gaps(fails_on=(0, 1, 2)), threads=threads)
        messages.add(str(error.value))
    assert len(messages) == 1

    taken.clear()
    counters = {threads: Gaps(counts=True) for threads in (1, 3)}
    for threads, counter in counters.items():
        search.solve(stack(8, 1), method="ida-star", heuristic=counter, threads=threads)
    assert counters[1].calls == counters[3].calls > 0 and not taken


def test_an_iteration_that_turns_out_large_is_begun_again(taken, monkeypatch):
    usual = sharing.Team._seconds_to_share
    monkeypatch.setattr(sharing.Team, "_seconds_to_share", lambda team: usual(team) * bool(team.main.depth))
    for seed in range(5):
        assert_same(stack(10, seed), heuristic="gap-2")
    assert taken


@pytest.mark.parametrize("options", [{"node_limit": 10**6}, {"compiled": False}, {"threads_per_board": 1}], ids=str)
def test_what_has_one_thread(taken, options):
    search.solve_all([stack(7, 1)], method="ida-star", heuristic="gap-2", threads=3, **options)
    assert not taken


@slow
def test_a_function_in_python_has_one_thread(taken):
    threads = set()

    def noting(state):
        threads.add(threading.get_ident())
        return 0

    assert_same(tiles.Board("1 2 3/5 0 6/4 7 8"), heuristic=noting)
    assert_same(stack(5, 1), heuristic=noting)
    assert not taken


def test_a_run_yields_at_each_new_bound_before_its_work(taken):
    job, fresh = Job(2), set()
    with job.pool:
        run = Run(stack(10, 1), Request.checked(method="ida-star", heuristic="gap-2", threads=2), job)
        for _ in run.slices():
            if run.work.log.marks[run.tally.bounds - 1].expanded == run.tally.expanded:
                fresh.add(run.tally.bound)
    assert taken and len(fresh) == run.tally.bounds


def test_a_time_limit_ends_a_shared_iteration(taken):
    result = search.solve(stack(40, 1), method="ida-star", heuristic="gap-6", threads=2, time_limit=0.1)
    assert result.status == "timeout" and result.expanded == sum(step.expanded for step in result.iterations)


class Scratching(search.Heuristic):
    """It waits in its first call until another thread has written too."""

    def __init__(self):
        self.flat, self.waiting = np.zeros(4, np.int64), [True]
        self.square = self.flat.reshape(2, 2)

    def estimate(self, domain, state):
        self.flat[3] = threading.get_ident()
        if self.waiting:
            self.waiting.clear()
            Scratching.meet()
        assert self.square[1, 1] == threading.get_ident()
        return 0


def test_puzzles_at_once_have_their_own_scratch_space(monkeypatch):
    monkeypatch.setattr(Scratching, "meet", threading.Barrier(2, timeout=60).wait, raising=False)
    stacks = [stack(4, 1), stack(4, 2)]
    results = search.solve_all(stacks, method="a-star", heuristic=Scratching(), threads=2, compiled=False)
    assert all(result.length for result in results)


def test_large_arrays_are_shared_only_if_read_only(monkeypatch):
    monkeypatch.setattr(copies, "MOST_BYTES", 0)
    large = Gaps()
    large.table = np.zeros(1 << 20)
    with pytest.raises(MemoryError):
        copies.Copier(2).of(large)
    assert len(search.solve_all([stack(4, 1), stack(4, 2)], heuristic=large, threads=2, compiled=False)) == 2
    large.table.flags.writeable = False
    assert copies.Copier(2).of(large).table is large.table
