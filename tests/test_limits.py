"""A memory limit holds or refuses, and so do the limits of a container or a batch job."""

import tracemalloc

import numpy as np
import pytest

from fewest import TooLargeError, domains, heuristics, mazes, routes, search, textbook, tiles
from fewest.runtime import machine

MB = 10**6
BOARD = tiles.named_set("korf100")[11]


@pytest.mark.parametrize("method", ["a-star", "breadth-first", "ida-star", "rbfs", "beam"])
@pytest.mark.parametrize("padding", [lambda n: (n,) * 25_000, lambda n: frozenset(range(n, n + 2000))])
@pytest.mark.slow
def test_a_problem_with_large_states(method, padding):
    def successors(state):
        return [(step, (2 * state[0] + step, padding(state[0])), 0) for step in (0, 1)]

    tracemalloc.start()
    result = search.solve(textbook.Problem((1, ()), lambda _: False, successors), method=method, memory_limit=5 * MB)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.status == "out-of-memory" and peak < 15 * MB


def test_what_all_states_share_is_not_counted():
    world = tuple(range(200_000))
    problem = textbook.Problem(
        (0, Shared(world)), lambda state: state[0] == 500, lambda s: [("on", (s[0] + 1, s[1]), 1)]
    )
    assert search.solve(problem, memory_limit=2 * MB).length == 500


class Shared:
    def __init__(self, world):
        self.world = world


def test_a_search_of_your_own():
    def hoard(problem):
        kept = []
        for _ in range(2000):
            kept.append((problem.successors(problem.start), np.ones(MB, np.uint8)))

    result = search.solve(domains.romania(), method=hoard, memory_limit=20 * MB)
    assert result.status == "out-of-memory"


def by_name(cells, goal, width):
    return tiles.estimate(tiles.Board(cells, goal=goal), "pdb-7-8")


@pytest.mark.parametrize(
    ("puzzle", "options"),
    [
        (BOARD, {"heuristic": "pdb-7-8"}),
        (BOARD, {"heuristic": "max(manhattan,zpdb-7-8)", "method": "a-star"}),
        (BOARD, {"heuristic": "0.5*pdb-7-8"}),
        (BOARD, {"heuristic": "manhattan", "method": "focal", "guide": "pdb-7-8"}),
        (BOARD, {"heuristic": tiles.pattern_database("zpdb-7-8", fold=16)}),
        (BOARD, {"heuristic": by_name}),
        (tiles.named_set("korf-felner50")[0], {"method": "both-ends"}),
        (domains.pancake(range(14)), {"heuristic": heuristics.pattern_database(7)}),
        (domains.hanoi(14, pegs=4), {"heuristic": "pdb-13"}),
        (mazes.random_maze(15, 15, coins=22, seed=1), {"method": "held-karp"}),
    ],
)
def test_tables_past_the_limit_are_refused_before_they_are_built(puzzle, options, empty_cache):
    with pytest.raises(TooLargeError, match="the memory limit is 10 MB"):
        search.solve(puzzle, memory_limit=10 * MB, **options)
    assert not [table for table in tiles.tables.stored() if "pdb" in table.name]


def test_auto_chooses_what_fits(empty_cache):
    assert search.solve(BOARD, method="ida-star", memory_limit=MB, node_limit=1).heuristic == "linear-conflict"
    assert search.solve(domains.hanoi(14, pegs=4), memory_limit=MB, node_limit=1, compiled=False).heuristic == "none"
    assert mazes.solve(mazes.random_maze(15, 15, coins=19, seed=1), memory_limit=2 * MB).method == "integer-program"


GROUPS = {
    "version 1 under SLURM": (
        "7:cpu,cpuacct:/slurm/job_1/step_0\n4:memory:/slurm/job_1/step_0\n0::/\n",
        {
            "memory/slurm/job_1/memory.limit_in_bytes": 900 * MB,
            "memory/slurm/job_1/memory.usage_in_bytes": 700 * MB,
            "memory/slurm/job_1/memory.stat": f"cache 1\ntotal_inactive_file {100 * MB}",
            "memory/slurm/job_1/step_0/memory.limit_in_bytes": 2**63 - 4096,
            "cpu,cpuacct/slurm/job_1/cpu.cfs_quota_us": 50_000,
            "cpu,cpuacct/slurm/job_1/cpu.cfs_period_us": 100_000,
            "cpu,cpuacct/slurm/job_1/step_0/cpu.cfs_quota_us": -1,
            "cpu,cpuacct/slurm/job_1/step_0/cpu.cfs_period_us": 100_000,
        },
    ),
    "version 1 in a container": (
        "4:memory:/docker/abc\n2:cpu:/docker/abc\n",
        {"memory/memory.limit_in_bytes": 300 * MB, "cpu/cpu.cfs_quota_us": 1000, "cpu/cpu.cfs_period_us": 1000},
    ),
    "version 2, nested": (
        "0::/job/step/task\n",
        {
            "job/memory.max": 500 * MB,
            "job/memory.current": 200 * MB,
            "job/step/memory.max": 400 * MB,
            "job/step/task/memory.max": "max",
            "job/cpu.max": "100000 100000",
            "job/step/cpu.max": "max 100000",
        },
    ),
}


@pytest.mark.parametrize("name", GROUPS)
def test_control_groups(name, tmp_path, monkeypatch):
    membership, files = GROUPS[name]
    for place, text in {**files, "membership": membership}.items():
        (tmp_path / place).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / place).write_text(f"{text}\n")
    monkeypatch.setattr(machine, "GROUPS_ROOT", tmp_path)
    monkeypatch.setattr(machine, "MEMBERSHIP", tmp_path / "membership")
    assert (machine.free_memory(), machine.thread_count()) == (300 * MB, 1)


@pytest.mark.parametrize("seed", [1062, 1064, 1066, 1072, 1080, 1086])
def test_the_integer_program_with_legs_near_its_limit(seed):
    rng = np.random.default_rng(seed)
    far, cluster, near = 10 ** int(rng.choice([8, 9, 10])), rng.integers(0, 4, 18), rng.integers(0, 1000, (18, 18))
    np.fill_diagonal(table := (cluster[:, None] != cluster) * far + near, 0)
    result = routes.solve(table, method="integer-program")
    assert (result.status, result.length) == ("optimal", routes.solve(table, method="held-karp").length)


def test_if_the_integer_program_fails_the_route_in_hand_is_the_answer(monkeypatch):
    from scipy.optimize import OptimizeResult

    monkeypatch.setattr("fewest.routes.highs.Highs.solve", lambda *_, **__: OptimizeResult(status=4))
    table = np.random.default_rng(1).integers(1, 1000, (12, 12))
    result, truth = routes.solve(table, method="integer-program"), routes.solve(table).length
    assert result.status == "bounded" and result.lower_bound <= truth <= result.length


class Switches(search.Domain):
    move_count, undirected = 12, True

    def apply(self, state, move):
        state[move] = 1 - state[move]


def test_the_tests_of_a_domain_with_long_states_take_little():
    tracemalloc.start()
    switches = search.Instance(Switches(), [0] * 2000, [1] * 12 + [0] * 1988)
    search.solve(switches, method="mm", compiled=False, memory_limit=5 * 10**6)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * 10**6
