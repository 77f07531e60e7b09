import atexit
import gc
import os
import shutil
import signal
import tempfile

import pytest
from hypothesis import settings

# The tests never touch the user's cache, data or server. Set FEWEST_TEST_CACHE to keep theirs between runs.
if not (cache := os.environ.get("FEWEST_TEST_CACHE")):
    cache = os.environ["FEWEST_TEST_CACHE"] = tempfile.mkdtemp(prefix="fewest-tests-")  # for the workers too
    atexit.register(shutil.rmtree, cache, ignore_errors=True)
data = tempfile.mkdtemp(prefix="fewest-data-")
atexit.register(shutil.rmtree, data, ignore_errors=True)
os.environ.update(FEWEST_CACHE_DIR=cache, FEWEST_DATA_DIR=data, FEWEST_SERVER="", FEWEST_TOKEN="", FEWEST_PROGRESS="0")

# Numba checks no bounds unless it is told to, and it must be told before it is imported.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")

# A shell's background jobs ignore interrupts, and some tests wait for one.
signal.signal(signal.SIGINT, signal.default_int_handler)

gc.set_threshold(50_000)  # Compiling makes many objects, and the collector would walk through them again and again.

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.suffix == ".ipynb":
            item.add_marker("slow")


@pytest.fixture(autouse=True)
def _no_counterexamples():
    """What one test shows of a heuristic must not reach the next."""
    from fewest.search import promises

    promises._witnesses.clear()


@pytest.fixture(autouse=True)
def _always_compiled(monkeypatch):
    """Or else what a test runs would depend on the cache. tests/search/test_python_first.py undoes this."""
    monkeypatch.setattr("fewest.compiler.patience.SECONDS", 0)


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    """No tables yet. Kernels that are already compiled stay so, in child processes too."""
    from fewest.compiler.code_cache import compiled_code_dir

    folder = tmp_path / "cache"
    folder.mkdir()
    try:
        (folder / "compiled").symlink_to(compiled_code_dir(), target_is_directory=True)
    except OSError:
        print("No symbolic links here: child processes will compile again.")
    monkeypatch.setenv("FEWEST_CACHE_DIR", str(folder))
    return folder


@pytest.fixture
def split_early(monkeypatch):
    """Make small boards take the paths of hard ones."""
    from fewest.tiles.ida.base import THRESHOLDS, Thresholds

    small = Thresholds(
        slice_nodes=20,
        references_from=1,
        beams_from=0,
        split_batched_from=0,
        split_depth_first_from=1,
        cluster_from=100,
        split_depth=4,
        roots_per_part=2,
        seeds_per_part=16,
        least_seeds=16,
    )
    monkeypatch.setattr(THRESHOLDS, "__dict__", vars(small))


@pytest.fixture
def job():
    from fewest.runtime.jobs import Job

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


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import Error, sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        try:
            yield playwright.chromium.launch(executable_path=program, args=quiet)
        except Error:
            give_up = pytest.fail if os.environ.get("CI") else pytest.skip
            give_up("There is no Chromium. Install it, or run: playwright install chromium")


@pytest.fixture(scope="module")
def jupyter_server(browser, tmp_path_factory):
    from jupyter_lab import Jupyter

    jupyter = Jupyter(browser, tmp_path_factory.mktemp("jupyter"))
    yield jupyter
    jupyter.stop()


@pytest.fixture
def jupyter(jupyter_server):
    """JupyterLab with a notebook open. The widgets' own scripts must raise no error."""
    jupyter_server.faults.clear()
    yield jupyter_server
    assert not [fault.stack for fault in jupyter_server.faults if "blob:" in (fault.stack or "")]
