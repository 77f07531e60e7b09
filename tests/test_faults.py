"""What goes wrong on real machines, with real processes. test_store.py has more ways to damage a table."""

import _thread
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
import tracemalloc
from collections import namedtuple
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import fewest
from fewest import TooLargeError, mazes, tiles
from fewest.runtime import files, store

BOARD, LENGTH = "1 2 3 4/9 5 7 8/0 13 6 12/10 14 11 15", 12
SMALL = ["solve", "8 6 7/2 5 4/3 0 1", "--heuristic", "manhattan", "--json"]


def start(*arguments, before="", **environment):
    code = f"{before}\nfrom fewest.cli import main\nmain()"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", code, *map(str, arguments)], env=os.environ | environment, **pipes)


def length_from(process):
    out, error = process.communicate()
    assert process.returncode == 0, error
    return json.loads(out)["length"]


def test_a_kill_during_a_build(empty_cache):
    stall = "import pathlib, time; pathlib.Path.replace = lambda *_: time.sleep(600)"  # just before the table appears
    builder = start("tables", "build", "pdb-5-5-5", before=stall)
    while not list(store.folder().glob("*.partial")):
        assert builder.poll() is None
        time.sleep(0.01)
    builder.kill()
    builder.communicate()
    assert store.names() == []
    assert tiles.solve(BOARD, heuristic="pdb-5-5-5", method="depth-first").length == LENGTH
    assert not list(store.folder().glob("*.partial"))


def test_two_processes_build_one_table(empty_cache, tmp_path):
    log = tmp_path / "builds"
    noting = f"""if True:
        from fewest.tiles.patterns import builder
        build = builder.build
        builder.build = lambda spec, *rest: print(spec.name, file=open({str(log)!r}, "a")) or build(spec, *rest)"""
    command = ["solve", BOARD, "--heuristic", "pdb-6-6-3", "--method", "depth-first", "--json"]
    assert list(map(length_from, [start(*command, before=noting) for _ in range(2)])) == [LENGTH, LENGTH]
    assert sorted(log.read_text().split()) == [name for name in store.names() if "pdb" in name]


def test_a_truncated_table_never_gives_a_wrong_length(empty_cache):
    for table in tiles.tables.build("zpdb-4-4"):
        os.truncate(store.path_of(table.name), table.size // 2)
    assert length_from(start(*SMALL, "--heuristic", "zpdb-4-4")) == 31


def test_a_table_that_would_not_fit_the_disk_is_refused(empty_cache, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(10**6))
    with pytest.raises(TooLargeError, match="196 MB on disk"):
        tiles.tables.build("zpdb-7-8")
    assert store.names() == []


@pytest.mark.skipif(sys.platform != "linux", reason="It sets Linux's limits on a process.")
def test_a_disk_that_fills_costs_no_answer(empty_cache, tmp_path):
    tiles.solve(SMALL[1], heuristic="manhattan")
    full = "import resource as r, signal as s; s.signal(s.SIGXFSZ, s.SIG_IGN); r.setrlimit(r.RLIMIT_FSIZE, (100, 100))"
    assert length_from(start(*SMALL, "--heuristic", "zpdb-4-4", before=full)) == 31
    assert not [name for name in store.names() if "pdb" in name]


@pytest.mark.skipif(sys.platform != "linux", reason="It sets Linux's limits on a process.")
def test_under_a_memory_cap_large_work_is_refused(empty_cache):
    cap = "import fewest.tiles, psutil, resource as r; most = psutil.Process().memory_info().vms + 6 * 10**8\n"
    cap += "r.setrlimit(r.RLIMIT_AS, (most, most))"
    process = start("tables", "build", "pdb-7-8", before=cap)
    assert "of memory" in process.communicate()[1]
    assert process.returncode == 2


def test_an_install_and_a_cache_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()  # Nothing can be made below a file, even by root.
    package = Path(fewest.__file__).parent
    before = {path for path in package.rglob("*") if path.suffix != ".pyc" and path.is_file()}
    assert length_from(start(*SMALL, FEWEST_CACHE_DIR=str(tmp_path / "file" / "cache"))) == 31
    assert {path for path in package.rglob("*") if path.suffix != ".pyc" and path.is_file()} == before


@pytest.mark.slow
def test_an_upgrade_never_runs_old_machine_code(tmp_path):
    shutil.copytree(Path(fewest.__file__).parent, tmp_path / "fewest", ignore=shutil.ignore_patterns("__pycache__"))
    where = {"PYTHONPATH": str(tmp_path), "FEWEST_CACHE_DIR": str(tmp_path / "cache")}

    def estimate():
        code = "from fewest import tiles; print(tiles.estimate('1 2/0 3', 'manhattan'))"
        return int(subprocess.check_output([sys.executable, "-c", code], env=os.environ | where))

    assert estimate() == 1
    helper = tmp_path / "fewest" / "tiles" / "heuristics" / "tile_costs.py"  # not the file that has the kernel
    helper.write_text(helper.read_text().replace("total = 0", "total = 100"))
    assert estimate() == 101
    for path in (tmp_path / "cache").rglob("*.nb[ci]"):
        path.write_bytes(path.read_bytes()[:100])
    assert estimate() == 101


@pytest.mark.parametrize(
    ("module", "arguments", "extra"),
    [
        ("fastapi", ["references", "serve"], "server"),
        ("distributed", [*SMALL, "--scheduler", "127.0.0.1:1"], "cluster"),
    ],
)
def test_a_missing_extra_says_what_to_install(module, arguments, extra):
    process = start(*arguments, before=f"import sys; sys.modules[{module!r}] = None")
    assert f"[{extra}]" in process.communicate()[1]
    assert process.returncode == 2


ESTIMATE = "from fewest import tiles; print(tiles.estimate('1 2/0 3', 'walking-distance'))"


def output_of(code, **environment):
    return subprocess.check_output([sys.executable, "-c", code], env=os.environ | environment, text=True).strip()


def test_damaged_machine_code_is_compiled_again_and_old_code_is_removed(tmp_path):
    (old := tmp_path / "compiled" / "0123456789abcdef").mkdir(parents=True)
    assert (output_of(ESTIMATE, FEWEST_CACHE_DIR=str(tmp_path)), old.exists()) == ("1", False)
    damaged = {}
    for path in tmp_path.rglob("*.nbc"):
        data = bytearray(path.read_bytes())
        data[len(data) // 10] ^= 1
        path.write_bytes(damaged.setdefault(path, bytes(data)))
    assert output_of(ESTIMATE, FEWEST_CACHE_DIR=str(tmp_path)) == "1"
    assert damaged and all(path.read_bytes() != data for path, data in damaged.items())


def test_a_cache_that_turns_unwritable_after_import(tmp_path):
    spoil = "import fewest.tiles.heuristics.evaluate, os, shutil; folder = os.environ['FEWEST_CACHE_DIR']\n"
    spoil += "shutil.rmtree(folder, ignore_errors=True); open(folder, 'w').close()\n"
    assert output_of(spoil + ESTIMATE, FEWEST_CACHE_DIR=str(tmp_path / "cache")) == "1"


def test_an_untested_numba_gets_its_own_cache(tmp_path):
    newer = "import numba; numba.version_info = numba.version_info._replace(short=(0, 999))\n"
    newer += "from fewest.compiler import inlining; assert 'pipeline_class' not in inlining.OPTIONS\n"
    assert [output_of(newer + ESTIMATE, FEWEST_CACHE_DIR=str(tmp_path)) for _ in range(2)] == ["1", "1"]
    assert list(tmp_path.rglob("*.nbi"))


def test_with_the_compiler_off():
    assert length_from(start("search", "pancake", "3 1 0 2", "--json", NUMBA_DISABLE_JIT="1")) == 3
    assert length_from(start("solve", BOARD, "--json", NUMBA_DISABLE_JIT="1")) == LENGTH
    process = start("solve", BOARD, "--method", "batched", NUMBA_DISABLE_JIT="1")
    error = process.communicate()[1]
    assert ("NUMBA_DISABLE_JIT" in error, "Traceback" in error) == (True, False)


def test_writing_a_file_needs_no_tempfile_and_clears_what_a_kill_left(tmp_path, monkeypatch):
    monkeypatch.delattr("tempfile.mkstemp")
    killed = "import os, pathlib, sys; from fewest.runtime import files; os.fsync = lambda _: os._exit(0)\n"
    output_of(killed + f"files.write_whole(pathlib.Path({str(tmp_path / 'notes')!r}), 'half')")
    assert list(tmp_path.glob("*.partial"))
    files.write_whole(tmp_path / "notes", "whole")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["whole"]


def test_an_interrupt_is_heard_while_the_references_are_locked(tmp_path):
    references = tiles.References(tmp_path / "references.sqlite")
    references.add([BOARD])
    with closing(sqlite3.connect(references.path, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        threading.Timer(0.2, _thread.interrupt_main).start()
        with pytest.raises(KeyboardInterrupt) as stop:
            references.remove([BOARD])
    assert "_patiently" in [entry.name for entry in stop.traceback]  # in the wait, not after it


def test_a_maze_past_the_limit_is_refused_before_it_is_copied():
    vast = np.broadcast_to(np.uint8(0), (20_000, 20_000))
    tracemalloc.start()
    with pytest.raises(TooLargeError, match="400,000,000 cells"):
        mazes.Maze(vast)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**7
