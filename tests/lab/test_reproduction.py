import json

import pytest

from fewest import InputError, lab, tiles
from fewest.lab.reproduction import EXPERIMENTS, journal

BOARDS = tiles.random_boards(6, seed=1, shape=3)


def test_the_sample_writes_every_table_and_figure(tmp_path, command):
    status, out, _ = command("reproduce", "--out", tmp_path)
    assert (status, out.count("(sample)"), "other machines" in out) == (0, len(EXPERIMENTS), True)
    for name in EXPERIMENTS:
        assert name == "coins" or any("published" in column for column in lab.recorded(name, tmp_path))
        assert (tmp_path / f"{name}.png").read_bytes().startswith(b"\x89PNG")
    assert json.loads((tmp_path / "record.json").read_text())["format"] == journal.FORMAT


def test_a_full_run_resumes_after_a_kill(tmp_path):
    def solve():
        with journal.Journal(tmp_path, full=True, fresh=False, threads=1).open("trial") as bench:
            return bench.solve("a, label", BOARDS, heuristic="manhattan")

    first, path = solve(), tmp_path / "runs" / "trial.csv"
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join(lines[:4]) + lines[4][:20])
    second = solve()
    assert path.read_text().splitlines(keepends=True)[:4] == lines[:4]
    assert len(path.read_text().splitlines()) == len(lines)
    assert second.drop(columns="seconds").equals(first.drop(columns="seconds"))


def test_a_sample_never_overwrites_a_full_run(tmp_path):
    with journal.Journal(tmp_path, full=True, fresh=False, threads=1).open("trial"):
        pass
    with pytest.raises(InputError, match="holds a full run"):
        lab.reproduce(out=tmp_path)


@pytest.mark.parametrize(("record", "cause"), [('{"format": 99, "experiments": {}}', "newer"), ("[]", "not a record")])
def test_a_record_that_cannot_be_read_is_left_alone(tmp_path, record, cause):
    (tmp_path / "record.json").write_text(record)
    with pytest.raises(InputError, match=cause):
        lab.reproduce(out=tmp_path)
    assert (tmp_path / "record.json").read_text() == record
