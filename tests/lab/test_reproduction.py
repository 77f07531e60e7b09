import itertools
import json
import re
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
from fewest.lab.reproduction.experiment import supported
from fewest.lab.reproduction.settings import Settings

BOARDS = tiles.random_boards(6, seed=1, shape=3)


@pytest.mark.slow
def test_the_sample_writes_every_table_and_figure(tmp_path, command):
    status, out, _ = command("reproduce", "--out", tmp_path)
    assert (status, out.count("(sample)"), out.count("Recorded full run")) == (0, len(EXPERIMENTS), len(EXPERIMENTS))
    words = verdicts_in(tmp_path)
    assert [name for name in words if words[name] == "exact"] == list(EXPERIMENTS)[:5]
    assert {words[name] for name in ("reach", "heuristics", "references")} == {"too small a sample to say"}
    assert "fewest reproduce --full" in report_in(tmp_path).p.text
    for name in EXPERIMENTS:
        assert name == "coins" or "ratio" in lab.recorded(name, tmp_path)
        assert (tmp_path / f"{name}.png").read_bytes().startswith(b"\x89PNG")
    record = json.loads((tmp_path / "record.json").read_text())
    assert (record["format"], record["experiments"].keys()) == (journal.FORMAT, EXPERIMENTS.keys())


@pytest.fixture
def recorded(tmp_path):
    return shutil.copytree(Path(__file__).parents[2] / "results", tmp_path / "results", ignore=lambda *_: ["runs"])


def report_in(folder):
    return BeautifulSoup((folder / "report.html").read_text("utf-8"), "html.parser")


def verdicts_in(folder):
    return {row.a["href"][1:]: row.strong.text for row in report_in(folder).select(".scorecard tr")[1:]}


def test_the_report_opens_with_a_scorecard(recorded, command):
    status, out, error = command("reproduce", "--redraw", "--out", recorded)
    report, words = report_in(recorded), verdicts_in(recorded)
    assert (status, error) == (0, "") and " nan" not in out and report.table["class"] == ["scorecard"]
    assert [heading["id"] for heading in report("h2")] == list(words) == list(EXPERIMENTS)
    assert len(report("table")) - 1 == len(report("img")) == len(EXPERIMENTS)
    assert all(image["src"].startswith("data:image/png") for image in report("img"))
    assert all("--full --only" in line.text and "cores" in line.text for line in report("small"))
    assert all("ratio" in table.tr.text.lower() for table in report("table")[1:])
    assert not re.search(
        r"`|\bnan\b|nothing|_",
        " ".join(part.text for part in report(["p", "td", "th"])).replace("x86_64", "").replace("predict_average", ""),
    )
    assert "All 18 counts are the same" in report.text and "98 of 100 counts are the same" in report.text
    exact, readme = list(words.values()).count("exact"), (Path(__file__).parents[2] / "README.md").read_text("utf-8")
    assert f"{exact} of its {len(words)} tables are exact" in " ".join(readme.split())


@pytest.mark.parametrize(
    ("name", "column", "change"),
    [
        ("enhancements", "our_expanded", lambda count: count + 1),
        ("eight-puzzle", "our_counted", lambda count: count - 1),
        ("eight-puzzle", "computed_elsewhere", lambda count: count + 1),
        ("bidirectional", "our_necessary", lambda mean: mean + 1),
        ("cube-corners", "published_entries", lambda count: count + 1),
        ("estimates", "published_mean_generated", lambda mean: 3 * mean),
        ("table-builds", "our_seconds", lambda seconds: 1000),
        ("reach", "our_moves", lambda moves: 85),
        ("hard-sets", "our_mean_seconds", lambda seconds: 5),
        ("references", "our_mean_seconds", lambda seconds: seconds / 100),
    ],
)
def test_a_wrong_figure_changes_the_verdict(recorded, name, column, change):
    table = lab.recorded(name, recorded)
    assert EXPERIMENTS[name].verdict(table).word in ("exact", "agrees")
    table.loc[0, column] = change(table.loc[0, column])
    assert EXPERIMENTS[name].verdict(table).word == "differs"


def test_and_a_mended_one_does_too(recorded):
    korf, timed = lab.recorded("korf100", recorded), lab.recorded("heuristics", recorded)
    assert "board 22" in (reason := EXPERIMENTS["korf100"].verdict(korf).reason) and "board 89" in reason
    assert EXPERIMENTS["korf100"].verdict(korf.assign(published_generated=korf["our_generated"])).word == "exact"
    same = timed.assign(our_mean_seconds=timed["published_mean_seconds"] / 9)
    assert EXPERIMENTS["heuristics"].verdict(same).word == "agrees"
    assert EXPERIMENTS["heuristics"].verdict(supported(same.assign(boards=6))).word == "too small a sample to say"
    assert EXPERIMENTS["heuristics"].verdict(supported(same.assign(our_timeouts=60))).word.startswith("too small")
    assert "ties with" in EXPERIMENTS["reach"].verdict(lab.recorded("reach", recorded)).reason


def test_one_experiment_keeps_the_others_in_the_report_and_labels_stay_text(recorded, command):
    table, label = recorded / "heuristics.csv", "<script>{limit_seconds}</script>"
    table.write_text(table.read_text().replace("\npdb-7-8", f"\n{label}"))
    (recorded / "coins.csv").write_text("not,ours\n")
    _, out, _ = command("reproduce", "--redraw", "--tables", "--only", "heuristics", "--out", recorded)
    report = report_in(recorded)
    assert "linear-conflict" in out and len(report("h2")) == len(EXPERIMENTS) - 1
    assert not report("script") and label in report.text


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
@pytest.mark.parametrize(
    "name", [name for name in EXPERIMENTS if name not in ("eight-puzzle", "bidirectional", "cube-corners")]
)
def test_every_experiment_takes_other_settings(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = lab.recorded(name, seed=7, sizes=SMALL, heuristics={"$mine": "zpdb-5-5-5", "own": corner})
    assert set(table["scale"]) == {"other settings"} and "other settings" in lab.draw(name, table).get_title()
    if name != "coins":
        assert table.iloc[:, 0].str.contains("mine").any() or "mine" in str(table["heuristic"])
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
