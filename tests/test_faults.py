"""What goes wrong on real machines, with real processes. core/test_store.py has more ways to damage a table."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections import namedtuple
from pathlib import Path

import pytest

import fewest
from fewest import TooLargeError, tiles
from fewest.core import store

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
