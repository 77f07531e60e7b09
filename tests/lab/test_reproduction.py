import itertools
import json
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from fewest import InputError, lab, tiles
from fewest.lab import reproduction
from fewest.lab.reproduction import EXPERIMENTS, journal, second_process
from fewest.lab.reproduction.settings import Settings

BOARDS = tiles.random_boards(6, seed=1, shape=3)


@pytest.mark.slow
def test_the_sample_writes_every_table_and_figure(tmp_path, command):
    status, out, _ = command("reproduce", "--out", tmp_path)
    assert (status, out.count("(sample)"), "other machines" in out) == (0, len(EXPERIMENTS), True)
    for name in EXPERIMENTS:
        assert name == "coins" or any("published" in column for column in lab.recorded(name, tmp_path))
        assert (tmp_path / f"{name}.png").read_bytes().startswith(b"\x89PNG")
    record = json.loads((tmp_path / "record.json").read_text())
    assert (record["format"], record["experiments"].keys()) == (journal.FORMAT, EXPERIMENTS.keys())


@pytest.fixture
def recorded(tmp_path):
    return shutil.copytree(Path(__file__).parents[2] / "results", tmp_path / "results", ignore=lambda *_: ["runs"])


def report_in(folder):
    return BeautifulSoup((folder / "report.html").read_text("utf-8"), "html.parser")


def test_the_summary_is_short_and_the_report_has_the_rest(recorded, command):
    status, out, error = command("reproduce", "--redraw", "--out", recorded)
    assert (status, error, len(out.splitlines())) == (0, "", 2 * len(EXPERIMENTS) + 3)
    assert "(published: 9,000 s)." in out and " nan" not in out
    report = report_in(recorded)
    assert [heading["id"] for heading in report("h2")] == list(EXPERIMENTS)
    assert len(report("table")) == len(report("img")) == len(EXPERIMENTS)
    assert all(image["src"].startswith("data:image/png") for image in report("img"))
    assert all("--full --only" in line.text and "cores" in line.text for line in report("small"))
    assert all(finding.text in out for finding in report("strong"))
    assert [cell.text for cell in report.table.select(".published")] == ["published seconds", "15", "120", "9,000", "-"]


def test_one_experiment_keeps_the_others_in_the_report_and_labels_stay_text(recorded, command):
    table, label = recorded / "heuristics.csv", "<script>{limit_seconds}</script>"
    table.write_text(table.read_text().replace("\npdb-7-8", f"\n{label}"))
    (recorded / "coins.csv").write_text("not,ours\n")
    _, out, _ = command("reproduce", "--redraw", "--tables", "--only", "heuristics", "--out", recorded)
    report = report_in(recorded)
    assert "linear-conflict" in out and len(report("h2")) == len(EXPERIMENTS) - 1
    assert not report("script") and label in report.ol.text


def full_run(folder):
    bench = journal.Journal(folder, fresh=False, threads=1, settings=Settings(full=True)).open("trial")
    return bench.solve("a, label", BOARDS, heuristic="manhattan")


def test_a_full_run_resumes_after_a_kill(tmp_path):
    first, path = full_run(tmp_path), tmp_path / "runs" / "trial.csv"
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join(lines[:4]) + lines[4][:20])
    second = full_run(tmp_path)
    assert list(second["seconds"][:3]) == list(first["seconds"][:3])
    assert second.drop(columns=["seconds", "cpu_seconds"]).equals(first.drop(columns=["seconds", "cpu_seconds"]))


def test_a_full_run_of_format_1_resumes(tmp_path):
    first, path = full_run(tmp_path), tmp_path / "runs" / "trial.csv"
    old = first.iloc[:3, :10].assign(seconds=77.0).to_csv(index=False) + '3,"a, label",opti'
    path.write_text(old)
    for _ in range(2):
        second = full_run(tmp_path)
        assert list(second["seconds"] == 77) == [True] * 3 + [False] * (len(BOARDS) - 3)
        assert list(second["expanded"]) == list(first["expanded"]) == list(lab.read_runs(path)["expanded"])
    assert path.with_suffix(".format-1.csv").read_text() == old


def test_a_sample_never_overwrites_a_full_run(tmp_path):
    full_run(tmp_path)
    with pytest.raises(InputError, match="holds a full run"):
        lab.reproduce(out=tmp_path)


@pytest.mark.parametrize(("record", "cause"), [('{"format": 99, "experiments": {}}', "newer"), ("[]", "not a record")])
def test_a_record_that_cannot_be_read_is_left_alone(tmp_path, record, cause):
    (tmp_path / "record.json").write_text(record)
    with pytest.raises(InputError, match=cause):
        lab.reproduce(out=tmp_path)
    assert (tmp_path / "record.json").read_text() == record


TABLES = tiles.pattern_database("zpdb-7-8")


def corner(cells, goal, width):
    return TABLES(cells, goal, width) + 2 * (cells[0] == 15)


SMALL = {"boards": 1, "seconds": 0.2, "references": 18, "coins": 6, "megabytes": 20}


@pytest.mark.slow
@pytest.mark.parametrize("name", EXPERIMENTS)
def test_every_experiment_takes_other_settings(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = lab.recorded(name, seed=7, sizes=SMALL, heuristics={"$mine": "zpdb-5-5-5", "own": corner})
    assert set(table["scale"]) == {"other settings"} and "other settings" in lab.draw(name, table).get_title()
    assert name == "coins" or table.iloc[:, 0].str.contains("mine").any() or "mine" in str(table["heuristic"])
    assert table.filter(regex="^published").isna().all(axis=None)
    [record] = (json.loads(path.read_text())["experiments"][name] for path in tmp_path.glob("*/*/record.json"))
    assert (record["seed"], record["sizes"]) == (7, SMALL)


def test_the_command_takes_them_and_never_mixes_runs(tmp_path, command):
    def run(seed, *more):
        flags = "--size", 3, "--size", "seconds=5", "--heuristic", "zpdb-7-8", "--seed", seed
        return command("reproduce", "--full", "--only", "heuristics", "--out", tmp_path, *flags, *more)

    assert run(2)[0] == 0
    lengths = [result.length for result in tiles.solve_all(tiles.random_boards(3, seed=2))]
    assert list(lab.recorded("runs/heuristics", tmp_path)["length"]) == lengths
    status, _, error = run(3)
    assert status == 2 and "another seed" in error
    assert run(3, "--fresh")[0] == 0 and list(lab.recorded("runs/heuristics", tmp_path)["length"]) != lengths


@pytest.mark.parametrize(
    "bad", [{"sizes": [1, 2]}, {"sizes": {"board": 1}}, {"sizes": 0}, {"heuristics": ["pdb-4-4"]}, {"seed": "a"}]
)
def test_bad_settings_write_nothing(tmp_path, bad):
    with pytest.raises(InputError):
        lab.reproduce(out=tmp_path, **bad)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("program", ["import sys; sys.exit(1)", "import time; time.sleep(600)"])
def test_a_second_process_that_fails_is_made_up_for_and_one_that_is_left_is_ended(program, tmp_path, monkeypatch):
    processes, measured, popen = [], [], subprocess.Popen

    def start(_, **options):
        processes.append(popen([sys.executable, "-c", program], **options))
        return processes[-1]

    monkeypatch.setattr(subprocess, "Popen", start)
    monkeypatch.setattr(second_process, "MEMORY_FOR_BOTH", 0)
    monkeypatch.setattr(reproduction, "measure", lambda name, *_: measured.append(name) or name)
    sample = journal.Journal(tmp_path, fresh=False, threads=2, settings=Settings(full=False))
    wanted = len(EXPERIMENTS) if "exit" in program else 2
    with closing(reproduction._measure_each(list(EXPERIMENTS), sample)) as names:
        assert list(itertools.islice(names, wanted)) == measured
    assert len(set(measured)) == wanted and processes[0].poll() is not None
