"""A runs file only ever grows, whoever else has it open or has saved it."""

import csv
import dataclasses
import errno
import io
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

from fewest import FewestError, InputError, domains, lab, tiles
from fewest.lab.comparing import runs as run_table

LABEL = 'é, "€"\n2'


@pytest.fixture
def file(tmp_path):
    return tmp_path / "runs.csv"


def run(file, count, label=LABEL):
    graphs = [domains.graph([("S", "G", cost + 1.125)], "S", "G") for cost in range(count)]
    return lab.compare(graphs, {label: "none"}, out=file, compiled=False)


def assert_grows(file, count):
    before = file.read_bytes()
    runs = run(file, count)
    stored = lab.read_runs(file)
    assert file.read_bytes().startswith(before)
    assert list(runs["length"]) == list(stored["length"]) == [cost + 1.125 for cost in range(count)]
    assert list(stored["heuristic"]) == [LABEL] * count


def resaved(text, change=lambda number, cells: cells, **dialect):
    rows = [change(number, cells) for number, cells in enumerate(csv.reader(io.StringIO(text, newline="")))]
    csv.writer(out := io.StringIO(), **dialect).writerows(rows)
    return out.getvalue()


def with_decimal_commas(number, cells):
    return [f"{cell}0".replace(".", ",") if place in (3, 4, 8) and number else cell for place, cell in enumerate(cells)]


SAVED = {
    "by Excel": lambda text: resaved(text).encode("utf-8-sig"),
    "in Windows-1252": lambda text: resaved(text).encode("cp1252"),
    "as Unicode text": lambda text: resaved(text, with_decimal_commas, delimiter="\t").encode("utf-16"),
    "with semicolons": lambda text: resaved(text, with_decimal_commas, delimiter=";").encode(),
    "columns reversed": lambda text: resaved(text, lambda _, cells: cells[::-1]).encode(),
    "notes without names": lambda text: resaved(
        text, lambda n, cells: [*cells, *(["-0.5", "x"] if n else ["", ""])]
    ).encode(),
    "no last line end": lambda text: text[:-1].encode(),
    "a note in front": lambda text: resaved(text, lambda _, cells: ["note", *cells]).encode(),
    "a total below": lambda text: (text + ",,,,,,=SUM(G2:G3)").encode(),
}


@pytest.mark.parametrize("how", SAVED)
def test_more_rows_match_the_way_it_was_saved(file, how):
    run(file, 2)
    file.write_bytes(SAVED[how](file.read_bytes().decode()))
    assert_grows(file, 4)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_torn_at_every_byte(file, encoding):
    run(file, 2)
    whole = file.read_bytes().decode().encode(encoding)
    last_row = whole.rindex('1,"é'.encode(encoding).removeprefix(b"\xff\xfe"))
    for end in [*range(last_row, last_row + 40), *range(last_row + 40, len(whole), 7), len(whole) - 1]:
        file.write_bytes(whole[:end])
        assert_grows(file, 2)
        assert len(pd.read_csv(file, encoding=encoding).dropna(subset="date")) in (2, 3)


def test_a_torn_header(file):
    file.write_text("board,heuristic,sta")
    assert_grows(file, 1)


def test_a_label_that_its_encoding_cannot_hold(file):
    run(file, 1)
    file.write_bytes(before := file.read_bytes().decode().encode("cp1252"))
    with pytest.raises(InputError, match="Save the file as CSV in UTF-8"):
        run(file, 1, "ε")
    assert file.read_bytes() == before


def test_runs_at_the_same_time_lose_no_row(file):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda label: run(file, 30, label), "abcdef"))
    assert lab.read_runs(file)["heuristic"].value_counts().tolist() == [30] * 6 and len(pd.read_csv(file)) == 180


def test_a_file_of_the_first_release_resumes(file):
    shutil.copyfile(Path(__file__).parents[1] / "fixtures" / "runs-format-1.csv", file)
    old = lab.read_runs(file)
    more = lab.compare(tiles.random_boards(7, seed=1, shape="3x3"), ["manhattan"], node_limit=10**6, out=file)
    assert list(more["seconds"][:6]) == list(old["seconds"][:6])
    assert list(lab.read_runs(file)["version"]) == ["0.1.0"] * 12 + [more["version"][6]] != ["0.1.0"] * 13


@pytest.fixture
def failing(monkeypatch):
    """Files whose names end so cannot be written, after a few successes."""

    def arm(ending, error):
        real, left = Path.open, iter(range(3))

        def open_(path, mode="r", *rest, **more):
            if "a" in mode and path.name.endswith(ending) and next(left, None) is None:
                raise error
            return real(path, mode, *rest, **more)

        monkeypatch.setattr(Path, "open", open_)

    return arm


def test_rows_wait_while_excel_holds_the_file(file, failing, monkeypatch, caplog):
    failing("runs.csv", PermissionError(errno.EACCES, "Permission denied"))
    first = run(file, 5)
    assert caplog.text.count("open in another program") == 1 and lab.read_runs(file).equals(first)
    with pytest.raises(InputError, match="open in another program"):
        run(file, 6)
    monkeypatch.undo()
    assert run(file, 5).equals(first) and len(pd.read_csv(file)) == 5 and list(file.parent.glob("*.csv")) == [file]


def test_a_full_disk_stops_the_run_and_loses_no_row(file, failing, monkeypatch):
    failing(".csv", OSError(errno.ENOSPC, "No space left on device"))
    with pytest.raises(FewestError, match=r"No space left on device. The rows so far are kept"):
        run(file, 5)
    monkeypatch.undo()
    assert len(lab.read_runs(file)) == 1
    run(file, 1)
    assert len(lab.read_runs(file)) == 2


def test_a_spreadsheet_that_saves_an_old_copy_during_a_run(file, monkeypatch):
    from fewest.lab.comparing.run_file import RunFile

    def add_and_save_over(self, row):
        add(self, row)
        if row["board"] == 2:
            file.write_bytes(old)

    run(file, 1)
    add, old = RunFile.add, file.read_bytes()
    monkeypatch.setattr(RunFile, "add", add_and_save_over)
    assert run(file, 5).equals(lab.read_runs(file))


def test_a_note_without_a_line_end_stays_as_it_is(file):
    run(file, 1)
    file.write_bytes(file.read_bytes() + b"my note")
    run(file, 2)
    assert b"\nmy note\n" in file.read_bytes()


def test_a_label_that_a_spreadsheet_took_for_a_number(file):
    run(file, 1, "1.50")
    file.write_bytes(file.read_bytes().replace(b",1.50,", b",1.5,"))
    run(file, 2, "1.50")
    assert list(lab.read_runs(file)["heuristic"]) == ["1.50", "1.50"]


# ---- Format 3

FORMAT_2 = Path(__file__).parents[1] / "fixtures" / "runs-of-built-in-heuristics.csv"
STACKS = [domains.pancake(stack) for stack in ([3, 1, 0, 2], [1, 3, 0, 2], [2, 0, 3, 1], [3, 0, 2, 1])]
NEW = list(run_table.SINCE_FORMAT_3)


def compare(file=None, count=4, variants=("gap",), **options):
    return lab.compare(STACKS[:count], variants, out=file, compiled=False, **options)


@pytest.fixture
def counters(monkeypatch):
    """What every search has counted, from now on."""
    counted, row = {}, run_table.row
    monkeypatch.setattr(
        run_table, "row", lambda *given: row(*given[:2], dataclasses.replace(given[2], counters=dict(counted)))
    )
    return counted


def test_a_new_file_has_the_columns(file):
    runs = compare(file)
    assert runs[NEW].notna().all(axis=None) and not runs["compiled"].any()
    assert lab.read_runs(file).equals(runs) and compare(file).equals(runs)
    assert pd.read_csv(file)[["format", "peak_bytes"]].to_numpy().tolist() == [[3, size] for size in runs["peak_bytes"]]


def test_an_old_file_keeps_new_figures_and_its_own_bytes(file):
    shutil.copyfile(FORMAT_2, file)
    old, runs = lab.read_runs(file), compare(file, variants={"new": "gap"})
    stored = lab.read_runs(file)
    assert file.read_bytes().startswith(FORMAT_2.read_bytes())
    assert stored[: len(old)].equals(old) and old["cpu_seconds"].isna().all() and not old["compiled"].any()
    assert stored[len(old) :].reset_index(drop=True).equals(runs) and runs[NEW].notna().all(axis=None)
    assert compare(file, variants={"new": "gap"}).equals(runs)


def test_a_users_column_with_a_name_that_is_now_ours(file):
    file.write_text(resaved(FORMAT_2.read_text(), lambda n, cells: [*cells, *(["maybe", "7"] if n else NEW[:2])]))
    runs = compare(file, variants={"new": "gap"})
    stored = lab.read_runs(file)
    assert set(stored["necessary (column 21)"]) == {"maybe", ""} and set(stored["cpu_seconds (column 22)"]) == {"7", ""}
    assert list(stored["cpu_seconds"].dropna()) == list(runs["cpu_seconds"])


@pytest.mark.parametrize("how", SAVED)
def test_each_counter_gets_a_column(file, counters, how):
    compare(file, 1)
    file.write_bytes(SAVED[how](file.read_text()))
    before = lab.read_runs(file)
    counters.update({"pushes": 3, '=é, "x"': 0.5})
    runs = compare(file, 3)
    stored = lab.read_runs(file)
    for table in (runs, stored, compare(file, 3)):
        assert list(table.columns[-2:]) == list(counters)
        assert table[list(counters)].fillna(-1).to_numpy().tolist() == [[-1, -1], [3, 0.5], [3, 0.5]]
    assert stored.iloc[0, :-2].tolist() == before.iloc[0].tolist()
    assert b"pushes" in file.read_bytes().replace(b"\0", b"").splitlines()[0]


def test_a_counters_column_is_plain_csv(file, counters):
    counters.update({"pushes": 3, "=1+1": 2})
    compare(file)
    heading, *rows = csv.reader(io.StringIO(file.read_text()))
    assert heading[-3:] == ["pushes", "'=1+1", "key"] and {tuple(row[-3:-1]) for row in rows} == {("3", "2")}
    assert lab.summary(lab.read_runs(file))["mean_pushes"]["gap"] == 3


@pytest.mark.parametrize("name", ["Date", "key", "format", "ε", " ", "measured"])
def test_a_counter_that_can_have_no_column_is_kept(file, counters, name):
    compare(file, 1)
    file.write_bytes(file.read_text().replace("gap,", "gép,", 1).encode("cp1252"))
    counters[name] = 5
    compare(file, 2)
    assert lab.read_runs(file)[name].tolist()[1:] == compare(file, 2)[name].tolist()[1:] == [5]
