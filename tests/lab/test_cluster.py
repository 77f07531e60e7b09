import _thread
import json
import os
import signal
import threading
import time
from types import SimpleNamespace

import pytest
from distributed import Client, LocalCluster

from fewest import domains, lab, mazes, search, textbook, tiles
from fewest.runtime import cluster

pytestmark = pytest.mark.slow

SMALL = tiles.random_boards(40, seed=1, shape=3)


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster,
        Client(cluster, set_as_default=False) as connected,
    ):
        yield connected


def kill_a_busy_worker(client):
    def watch():
        while not (busy := [worker for worker, keys in client.processing().items() if keys]):
            time.sleep(0.005)
        os.kill(pids[busy[0]], getattr(signal, "SIGKILL", signal.SIGTERM))

    client.wait_for_workers(2)
    pids, killer = client.run(os.getpid), threading.Thread(target=watch, daemon=True)
    killer.start()
    return killer


def test_a_comparison_equals_the_local_one(client):
    def own(board, goal, width):
        return int(board[0] != goal[0])

    for subjects, names in [
        (SMALL[:12], ["manhattan", "pdb-4-4", tiles.maximum(own, "manhattan")]),
        ([mazes.random_maze(7, 7, coins=4, seed=seed) for seed in range(5)], ["farthest-coin"]),
    ]:
        there, here = (
            lab.compare(subjects, names, client=on).drop(columns=["seconds", "cpu_seconds"]) for on in (client, None)
        )
        assert there.equals(here)


def test_a_users_puzzles_and_searches_travel(client):
    class Counter(search.Domain):
        move_count = 2

        def apply(self, state, move):
            state[0] = (2 * state[0] if move else state[0] + 1) % 50

    def own(problem):
        return textbook.breadth_first(problem)

    puzzles = [
        textbook.Problem(1, lambda n: n == 23, lambda n: [("+1", n + 1, 1), ("x2", 2 * n, 1)]),
        domains.permutations("cab", "abc", {"left": [1, 2, 0]}),
        search.Instance(Counter(), [1], [23]),
    ]
    there, here = (
        lab.compare(puzzles, ["ida-star", own], client=on).drop(columns=["seconds", "cpu_seconds", "peak_bytes"])
        for on in (client, None)
    )
    assert there.equals(here) and list(there["length"]) == [7, 1, 7] * 2


@pytest.mark.usefixtures("split_early")
@pytest.mark.parametrize("method", ["batched", "depth-first"])
def test_subtrees_give_the_local_answer(client, method):
    for board in SMALL[:2]:
        there, here = (tiles.solve(board, heuristic="misplaced", method=method, client=on) for on in (client, None))
        assert (there.length, there.iterations[:-1]) == (here.length, here.iterations[:-1])
        assert board.after(there.moves).is_solved


@pytest.mark.usefixtures("split_early")
def test_both_ends_shares_its_halves(client):
    for board in SMALL[:2]:
        options = {"heuristic": "zpdb-2-2-2-2", "method": "both-ends"}
        there, here = (tiles.solve(board, client=on, **options) for on in (client, None))
        assert (there.status, there.length, board.after(there.moves).is_solved) == ("optimal", here.length, True)


def test_a_cluster_without_workers_gets_a_notice(caplog, monkeypatch, job):
    class Waiting:
        """As a Dask client whose one worker joins only after the notice."""

        def nthreads(self):
            return {}

        def submit(self, function, task, pure):
            return SimpleNamespace(done=lambda: bool(caplog.records), result=lambda: function(task))

    monkeypatch.setattr(cluster, "NOTICE_SECONDS", 0)
    assert list(cluster.spread(Waiting(), abs, [-1], job)) == [(-1, 1)]
    assert "no workers" in caplog.text


def test_a_time_limit_holds_across_machines(client):
    result = tiles.solve(tiles.named_set("six-boards")[0], heuristic="manhattan", client=client, time_limit=1)
    assert (result.status, result.lower_bound <= 70) == ("timeout", True)


def test_losing_a_worker_loses_no_board(client):
    boards, killer = tiles.random_boards(16, seed=1), kill_a_busy_worker(client)
    there = lab.compare(boards, ["pdb-5-5-5"], client=client, time_limit=None)
    assert not killer.is_alive()
    assert there.drop(columns=["seconds", "cpu_seconds"]).equals(
        lab.compare(boards, ["pdb-5-5-5"], threads=2, time_limit=None).drop(columns=["seconds", "cpu_seconds"])
    )


def test_losing_a_worker_loses_no_subtree(client):
    board, killer = tiles.named_set("six-boards")[3], kill_a_busy_worker(client)
    there, here = (tiles.solve(board, heuristic="zpdb-7-8", client=on) for on in (client, None))
    assert not killer.is_alive()
    assert (there.length, there.iterations[:-1]) == (76, here.iterations[:-1])


def test_ctrl_c_frees_the_workers(client, tmp_path):
    def successors(n):
        (tmp_path / str(os.getpid())).touch()
        time.sleep(0.01)
        return [("up", n + 1, 1)]

    def press_ctrl_c():
        while len(list(tmp_path.iterdir())) < 2:
            time.sleep(0.01)
        _thread.interrupt_main()

    client.wait_for_workers(2)
    threading.Thread(target=press_ctrl_c, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        search.solve_all([textbook.Problem(0, lambda n: n < 0, successors)] * 8, client=client)
    for worker in client.nthreads():
        assert client.submit(abs, -1, workers=[worker], pure=False).result(timeout=60) == 1


def test_a_task_keeps_within_its_workers_memory():
    def successors(state):
        return [(step, (2 * state[0] + step, bytes(100_000)), 1) for step in (0, 1)]

    where = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=1, threads_per_worker=2, memory_limit="700MB", **where) as small,
        Client(small, set_as_default=False) as client,
    ):
        before = client.run(os.getpid)
        results = search.solve_all([textbook.Problem((1, b""), lambda _: False, successors)] * 2, client=client)
        assert [result.status for result in results] == ["out-of-memory"] * 2 and client.run(os.getpid) == before


def test_the_command_line(client, command):
    boards = [board.typed() for board in SMALL[:3]]
    _, out, _ = command("solve", *boards, "--heuristic", "manhattan", "--json", "--scheduler", client.scheduler.address)
    assert [json.loads(line)["length"] for line in out.splitlines()] == [r.length for r in tiles.solve_all(boards)]
