import errno
import threading
from pathlib import Path

import numpy as np
import pytest

from fewest.runtime import store
from fewest.runtime.jobs import Cancelled

TABLE = np.arange(5000).astype(np.uint8)
pytestmark = pytest.mark.usefixtures("empty_cache")


class Builder:
    calls = 0

    def __call__(self):
        self.calls += 1
        return TABLE.copy()


def test_a_table_is_built_once(job):
    build = Builder()
    assert all(np.array_equal(store.fetch("t", build, job), TABLE) for _ in range(3))
    assert (build.calls, store.names()) == (1, ["t"])


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-1],
        lambda data: data + b"x",
        lambda data: b"",
        lambda data: data[:3000] + bytes([data[3000] ^ 4]) + data[3001:],
        lambda data: b"[]".ljust(512) + data[512:],
        lambda data: data.replace(b'"format": 1', b'"format": 2'),
        lambda data: data.replace(b'"name": "t"', b'"name": "u"'),
    ],
)
def test_a_damaged_table_is_rebuilt(job, damage, caplog):
    build = Builder()
    store.fetch("t", build, job)
    store.path_of("t").write_bytes(damage(store.path_of("t").read_bytes()))
    assert np.array_equal(store.fetch("t", build, job), TABLE)
    assert build.calls == 2
    assert "damaged" in caplog.text
    assert store.read("t", job) is not None


def test_two_builders_take_turns(job):
    build, inside, go_on = Builder(), threading.Event(), threading.Event()

    def slow():
        inside.set()
        go_on.wait(30)
        return build()

    first = job.pool.submit(store.fetch, "t", slow, job)
    inside.wait(30)
    second = job.pool.submit(store.fetch, "t", build, job)
    threading.Timer(0.2, go_on.set).start()
    assert np.array_equal(first.result(), second.result())
    assert build.calls == 1


def test_an_interrupted_write_leaves_no_table(job):
    def build():
        job.cancelled.set()
        return TABLE

    with pytest.raises(Cancelled):
        store.fetch("t", build, job)
    assert not [path for path in store.folder().iterdir() if path.suffix != ".lock"]


def test_a_full_disk_costs_only_the_file(job, monkeypatch, caplog):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "replace", refuse)
    assert np.array_equal(store.fetch("t", Builder(), job), TABLE)
    assert "No space left" in caplog.text
    assert store.names() == []


def test_a_cache_that_cannot_be_made_costs_only_the_file(job, tmp_path, monkeypatch, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("FEWEST_CACHE_DIR", str(tmp_path / "file" / "cache"))
    assert np.array_equal(store.fetch("t", Builder(), job), TABLE)
    assert "FEWEST_CACHE_DIR" in caplog.text
