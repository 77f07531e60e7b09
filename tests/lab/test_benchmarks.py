import pytest

from fewest import lab
from fewest.lab import benchmarks


def test_an_interrupted_benchmark_keeps_its_rows_and_the_last_whole_table(tmp_path, monkeypatch):
    def interrupted():
        yield {"board": 2}
        raise KeyboardInterrupt

    monkeypatch.setitem(benchmarks.BENCHMARKS, "levers", lambda: iter([{"board": 1}]))
    lab.benchmark(out=tmp_path, only=["levers"])
    assert {file.name for file in tmp_path.iterdir()} == {"benchmark-levers.csv", "benchmark-levers.json"}

    monkeypatch.setitem(benchmarks.BENCHMARKS, "levers", interrupted)
    with pytest.raises(KeyboardInterrupt):
        lab.benchmark(out=tmp_path, only=["levers"])
    assert (tmp_path / "benchmark-levers.csv").read_text().split() == ["board", "1"]
    assert (tmp_path / "unfinished-levers.csv").read_text().split() == ["board", "2"]
