import _thread
import threading
import time
from contextlib import contextmanager

import numpy as np
import pytest

from fewest.runtime import jobs, progress
from fewest.runtime.recent import Recent
from fewest.search import solving
from fewest.search.planning import Plan, Request


def test_nested_maps_keep_their_order():
    def work(job):
        return job.map(lambda n: sum(job.map(lambda k: k * k, range(n))), range(30))

    assert jobs.run(work, threads=3, progress=False) == [sum(k * k for k in range(n)) for n in range(30)]


def test_a_workers_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        jobs.run(lambda job: job.map(lambda n: 1 / (n - 50), range(100)), threads=3, progress=False)


def test_an_interrupt_stops_the_workers():
    stopped = threading.Event()

    def forever(job):
        _thread.interrupt_main()
        try:
            while True:
                job.check()
                time.sleep(0.001)
        finally:
            stopped.set()

    with pytest.raises(KeyboardInterrupt):
        jobs.run(forever, threads=2, progress=False)
    assert stopped.wait(30)


@pytest.mark.parametrize("terminal", [False, True])
def test_slow_stages_show_on_standard_error(capsys, monkeypatch, terminal):
    monkeypatch.delenv("FEWEST_PROGRESS")
    monkeypatch.setattr("sys.stderr.isatty", lambda: terminal)
    display = progress.Display(True)
    display.draw([progress.Stage("Building", 4, 1, began=time.monotonic() - 20), progress.Stage("Brief")])
    display.clear()
    out, err = capsys.readouterr()
    assert (out, "Building" in err, "25%" in err, "Brief" in err) == ("", True, True, False)


@pytest.mark.parametrize("terminal", [False, True])
def test_a_few_seconds_of_work_show_only_on_a_terminal(capsys, monkeypatch, terminal):
    monkeypatch.delenv("FEWEST_PROGRESS")
    monkeypatch.setattr("sys.stderr.isatty", lambda: terminal)
    display = progress.Display(True)
    display.draw([progress.Stage("Building", 4, 1, began=time.monotonic() - 5)])
    display.clear()
    assert bool(capsys.readouterr().err) == terminal


def test_recent_values_stay_within_their_budget(job):
    cache, made = Recent(most_bytes=250), []
    for key in "ababca":
        cache.get(key, lambda key=key: made.append(key) or np.zeros(100, np.uint8), lambda array: array, job)
    assert made == list("abca")


@pytest.mark.parametrize("long_one", range(3))
def test_a_thread_without_a_puzzle_helps_with_the_last_one(long_one):
    both_arrive = threading.Barrier(2, timeout=30)

    @contextmanager
    def solver(request, count, job):
        yield lambda plan: job.map(lambda _: both_arrive.wait(), range(2 if plan.instance == long_one else 0))

    plans = [Plan(number, None, solver) for number in range(3)]
    results = dict(solving.run(plans, Request.checked(threads=2), "", progress=False))
    assert sorted(results[long_one]) == [0, 1]
