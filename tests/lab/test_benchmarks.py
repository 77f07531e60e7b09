import pytest

from fewest import lab
from fewest.lab import benchmarks
from fewest.lab.benchmarks import fifty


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


def test_a_board_past_the_budget_gets_an_estimate_and_counts_stay_exact(tmp_path, monkeypatch):
    def prove(board, length):
        return {"status": "optimal", "seconds": board, "seconds_with_tables": board, "our_generated": 123456789 * board}

    # Here a board is just the seconds that it takes, and sampling is right up to a factor.
    boards = [(number, seconds, 100, 10**12) for number, seconds in enumerate([1000, 2000, 5000, 4000], 1)]
    monkeypatch.setattr(fifty, "_easiest_first", lambda label: boards)
    monkeypatch.setattr(fifty, "_sampled", lambda board, *_: 7 * board)
    monkeypatch.setattr(fifty, "_prove", prove)
    lab.benchmark(out=tmp_path, only=["fifty"])
    table = lab.recorded("benchmark-fifty", tmp_path)
    assert list(table["status"]) == ["optimal", "optimal", "estimated by sampling", "optimal"]
    assert table["estimated_seconds"][2] == 5000 and list(table["seconds"].isna()) == [False, False, True, False]
    assert table["our_generated"][1] == 123456789 * 2000
