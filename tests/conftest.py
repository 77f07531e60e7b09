import atexit
import os
import shutil
import signal
import tempfile

import pytest
from hypothesis import settings

# The tests never touch the user's cache. Set FEWEST_TEST_CACHE to keep theirs between runs.
if not (cache := os.environ.get("FEWEST_TEST_CACHE")):
    cache = tempfile.mkdtemp(prefix="fewest-tests-")
    atexit.register(shutil.rmtree, cache, ignore_errors=True)
os.environ.update(FEWEST_CACHE_DIR=cache, FEWEST_PROGRESS="0")

# A shell's background jobs ignore interrupts, and some tests wait for one.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    """No tables yet. Kernels that are already compiled stay so, in child processes too."""
    from fewest.core.jit import compiled_code_dir

    folder = tmp_path / "cache"
    folder.mkdir()
    try:
        (folder / "compiled").symlink_to(compiled_code_dir(), target_is_directory=True)
    except OSError:
        print("No symbolic links here: child processes will compile again.")
    monkeypatch.setenv("FEWEST_CACHE_DIR", str(folder))
    return folder


@pytest.fixture
def job():
    from fewest.core.jobs import Job

    job = Job(2)
    with job.pool:
        yield job


@pytest.fixture
def command(monkeypatch, capsys):
    """Run `fewest` in this process, and return its exit status, output and errors."""
    from fewest.cli import main

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["fewest", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run
