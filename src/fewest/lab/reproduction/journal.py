"""A reproduction's folder: how each experiment was run, and every single search, so that a full run can resume."""

import datetime
import json
import platform
import shutil
from collections.abc import Iterable, Sequence
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import fewest
from fewest.compiler.fingerprints import fingerprint
from fewest.core.errors import InputError, check_format
from fewest.lab.comparing import run_text
from fewest.lab.comparing import runs as run_table
from fewest.lab.comparing.comparison import Comparison
from fewest.lab.comparing.run_file import RunFile
from fewest.lab.comparing.run_text import Row
from fewest.lab.reproduction.settings import Settings
from fewest.runtime.files import Folder, not_ours, write_whole

if TYPE_CHECKING:
    from pandas import DataFrame

FORMAT = 2
RECORD, REPORT = "record.json", "report.html"
_HEADERS = tuple(run_text.Layout(names).header().strip() for names in (run_text.FILE_COLUMNS, run_text.NEEDED_COLUMNS))


def circumstances() -> dict[str, Any]:
    """When, where and with what a measurement is made."""
    versions = {"fewest": fewest.__version__, "python": platform.python_version()}
    return {
        "date": datetime.date.today().isoformat(),
        "machine": run_table.machine(),
        "versions": versions | {name: version(name) for name in ("numba", "numpy")},
    }


def files_in(folder: Path) -> Folder:
    """The tables, figures and report of a reproduction."""

    def is_recorded(file: Path) -> bool:
        data = file.read_bytes()
        if file.name == REPORT:
            return b"<title>The published tables, beside ours</title>" in data
        try:
            has_entry = file.stem in json.loads((folder / RECORD).read_bytes())["experiments"]
        except (OSError, ValueError, TypeError, KeyError):
            return False
        return has_entry and (data.startswith(b"\x89PNG") or data.partition(b"\n")[0].rstrip().endswith(b",scale"))

    return Folder(folder, is_recorded)


class Bench:
    """Where one experiment runs. It is a series of comparisons, which share a runs file."""

    def __init__(self, path: Path, settings: Settings, threads: int) -> None:
        self.settings, self.threads = settings, threads
        self.full, self.seed = settings.full, settings.seed
        if path.exists() and not path.read_bytes().startswith(_HEADERS):
            path.replace(_set_aside(path))
        self._file, self._earlier = RunFile(path), _earlier_rows(_set_aside(path))

    def size(self, name: str, sample: Any, full: Any) -> Any:
        return self.settings.sizes.get(name, full if self.full else sample)

    def heuristics(self, default: Iterable[str]) -> dict[str, Any]:
        """By label."""
        return self.settings.heuristics or {name: name for name in default}

    def tuned(self) -> dict[str, Any]:
        """A sample's options for IDA*. All its tables then share the few kernels that the exact ones compile."""
        return {} if self.full or self.settings.heuristics else {"method": "depth-first"}

    def best_heuristic(self) -> str:
        """A sample builds no tables but the published ones."""
        return "zpdb-7-8" if self.full or self.settings.heuristics else "pdb-7-8"

    def solve(self, label: str, puzzles: Sequence[Any], **options: Any) -> "DataFrame":
        """The folder's record vouches for the options, so a variant is known by its label alone."""
        options = {"client": None, "threads": self.threads, "threads_per_board": 1} | options
        comparison = Comparison(list(puzzles), self._file, fresh=False, progress=True)
        with closing(self._file):
            comparison.measure(
                label, options, fingerprint(label), [r for r in self._earlier if r["heuristic"] == label]
            )
            return run_table.table(comparison.rows())


def _set_aside(path: Path) -> Path:
    return path.with_suffix(".format-1.csv")


def _earlier_rows(path: Path) -> list[Row]:
    """Format 1 had ten columns and no keys. Its rows are in their puzzles' order, and a kill may have torn the last."""
    data = path.read_bytes() if path.exists() else b""
    return run_text.parse(data[: data.rfind(b"\n") + 1]).rows


class Journal:
    def __init__(self, folder: Path, *, fresh: bool, threads: int, settings: Settings) -> None:
        self.folder, self.settings, self._fresh, self.threads = folder, settings, fresh, threads
        self._path, self.files = folder / RECORD, files_in(folder)
        self._experiments = self._read() if self._path.exists() else {}
        if not settings.full and any(entry["full"] for entry in self._experiments.values()):
            raise InputError(f"{folder} holds a full run, which a sample would overwrite. Choose another folder.")

    def check(self, name: str) -> None:
        """Runs with other settings are neither mixed in nor thrown away, and nor is a file of the user's."""
        entry, runs = self._experiments.get(name, {}), self.folder / "runs" / f"{name}.csv"
        self.files.require_free(f"{name}.csv")
        for file in filter(Path.exists, (runs, _set_aside(runs))):
            first_line = file.read_bytes().partition(b"\n")[0].strip()
            if not (entry and any(header.startswith(first_line) for header in _HEADERS)):
                raise not_ours(file)
        stored = {key: entry.get(key, default) for key, default in Settings(True).record().items()}
        if entry.get("full") and not self._fresh and stored != self.settings.record():
            raise InputError(
                f"{self.folder} holds a full run of {name} with another seed, other sizes or other heuristics. "
                "Choose another folder, or start it afresh."
            )

    def open(self, name: str, threads: int | None = None) -> Bench:
        runs, threads = self.folder / "runs" / f"{name}.csv", threads or self.threads
        runs.parent.mkdir(parents=True, exist_ok=True)
        if self._fresh or not self._experiments.get(name, {}).get("full"):
            runs.unlink(missing_ok=True)
            _set_aside(runs).unlink(missing_ok=True)
            entry = {"command": self.settings.command(name), "boards_at_a_time": threads}
            self._record(name, self.settings.record() | entry | circumstances())
        return Bench(runs, self.settings, threads)

    def adopt(self, name: str, folder: Path) -> str:
        """Take over an experiment that was measured into another folder, with its runs and its record."""
        self.files.write(f"{name}.csv", (folder / f"{name}.csv").read_bytes())
        self._record(name, json.loads((folder / RECORD).read_text())["experiments"][name])
        if (runs := folder / "runs" / f"{name}.csv").exists():
            shutil.copyfile(runs, self.folder / "runs" / f"{name}.csv")
        return name

    def _record(self, name: str, entry: dict[str, Any]) -> None:
        self._experiments[name] = entry
        write_whole(self._path, json.dumps({"format": FORMAT, "experiments": self._experiments}, indent=1) + "\n")

    def _read(self) -> dict[str, dict[str, Any]]:
        try:
            record = json.loads(self._path.read_text())
            check_format(record["format"], FORMAT, self._path)
            return {name: {"full": entry["full"]} | entry for name, entry in record["experiments"].items()}
        except InputError:
            raise
        except (ValueError, TypeError, KeyError, AttributeError):
            raise InputError(f"{self._path} is not a record of fewest's. Choose another folder.") from None


def provenance(folder: Path, name: str) -> str:
    """An experiment's entry in the folder's record, in words. Tables may have been copied without that record."""
    try:
        entry = json.loads((folder / RECORD).read_text("utf-8"))["experiments"][name]
        versions = ", ".join(f"{program} {number}" for program, number in entry["versions"].items())
        return f"Measured on {entry['date']} ({entry['machine']}; {versions}) by: {entry['command']}"
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return "The folder does not record where this was measured."
