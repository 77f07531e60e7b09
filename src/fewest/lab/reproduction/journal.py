"""A reproduction's folder: how each experiment was run, and every single search, so that a full run can resume."""

import csv
import datetime
import io
import json
import platform
import shutil
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import fewest
from fewest.core.errors import InputError
from fewest.core.files import write_whole
from fewest.core.outputs import Folder, not_ours
from fewest.core.result import Result
from fewest.lab import output
from fewest.lab import runs as run_table
from fewest.lab.reproduction.settings import Settings
from fewest.search import solving
from fewest.tiles.board import Board

if TYPE_CHECKING:
    from pandas import DataFrame

FORMAT = 1
RECORD, REPORT = "record.json", "report.html"
T = TypeVar("T")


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
    """Where one experiment runs. Each result is appended to its file at once, and is not measured again."""

    def __init__(self, path: Path, settings: Settings, threads: int) -> None:
        self.settings, self.full, self.seed, self.threads, self._path = (
            settings,
            settings.full,
            settings.seed,
            threads,
            path,
        )
        self._done = defaultdict[str, list[list[Any]]](list)
        with path.open("ab+") as file:
            file.seek(0)
            data = file.read()
            file.truncate(end := data.rfind(b"\n") + 1)  # A kill may have torn the last row.
            if not end:
                file.write(_line(run_table.COLUMNS).encode())
        for row in list(csv.reader(io.StringIO(data[:end].decode())))[1:]:
            self._done[output.from_inert(row[1])].append(row)

    def size(self, name: str, sample: Any, full: Any) -> Any:
        return self.settings.sizes.get(name, full if self.full else sample)

    def heuristics(self, usual: Iterable[str]) -> dict[str, Any]:
        """By label."""
        return self.settings.heuristics or {name: name for name in usual}

    def solve(self, label: str, boards: Sequence[Board], **options: Any) -> "DataFrame":
        """As lab.compare does: each board has one thread."""
        options |= {"threads": self.threads, "threads_per_board": 1}
        return self.run(label, boards, lambda left: solving.results(list(left), label, True, **options))

    def run(
        self, label: str, subjects: Sequence[T], solve: Callable[[Sequence[T]], Generator[Result, None, None]]
    ) -> "DataFrame":
        import pandas as pd

        rows = self._done[label]
        if left := subjects[len(rows) :]:
            with self._path.open("a", encoding="utf-8", newline="") as file, closing(solve(left)) as results:
                for result in results:
                    rows.append(list(run_table.row(len(rows), str(output.inert(label)), result).values()))
                    file.write(_line(rows[-1]))
                    file.flush()
        text = "".join(map(_line, [run_table.COLUMNS, *rows[: len(subjects)]]))
        return run_table.table(pd.read_csv(io.StringIO(text)).to_dict("records"))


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
        if runs.exists():
            header = _line(run_table.COLUMNS).strip().encode()
            if not (entry and header.startswith(runs.read_bytes().partition(b"\n")[0].strip())):
                raise not_ours(runs)
        stored = {key: entry.get(key, usual) for key, usual in Settings(True).record().items()}
        if entry.get("full") and not self._fresh and stored != self.settings.record():
            raise InputError(
                f"{self.folder} holds a full run of {name} with another seed, other sizes or other heuristics. "
                "Choose another folder, or start it afresh."
            )

    @contextmanager
    def open(self, name: str, threads: int | None = None) -> Iterator[Bench]:
        runs, threads = self.folder / "runs" / f"{name}.csv", threads or self.threads
        runs.parent.mkdir(parents=True, exist_ok=True)
        if self._fresh or not self._experiments.get(name, {}).get("full"):
            runs.unlink(missing_ok=True)
            entry = {"command": self.settings.command(name), "boards_at_a_time": threads}
            self._record(name, self.settings.record() | entry | circumstances())
        yield Bench(runs, self.settings, threads)
        if runs.read_text("utf-8") == _line(run_table.COLUMNS):
            runs.unlink()

    def adopt(self, name: str, folder: Path) -> str:
        """Take over an experiment that was measured into another folder, with its runs and its record."""
        self.files.write(f"{name}.csv", (folder / f"{name}.csv").read_bytes())
        self._record(name, json.loads((folder / RECORD).read_text())["experiments"][name])
        shutil.copyfile(folder / "runs" / f"{name}.csv", self.folder / "runs" / f"{name}.csv")
        return name

    def _record(self, name: str, entry: dict[str, Any]) -> None:
        self._experiments[name] = entry
        write_whole(self._path, json.dumps({"format": FORMAT, "experiments": self._experiments}, indent=1) + "\n")

    def _read(self) -> dict[str, dict[str, Any]]:
        try:
            record = json.loads(self._path.read_text())
            is_newer = record["format"] > FORMAT
            experiments = {} if is_newer else {k: {"full": v["full"]} | v for k, v in record["experiments"].items()}
        except (ValueError, TypeError, KeyError, AttributeError):
            raise InputError(f"{self._path} is not a record of fewest's. Choose another folder.") from None
        if is_newer:
            raise InputError(f"{self._path} is from a newer version of fewest. Upgrade, or choose another folder.")
        return experiments


def provenance(folder: Path, name: str) -> str:
    """An experiment's entry in the folder's record, in words. Tables may have been copied without that record."""
    try:
        entry = json.loads((folder / RECORD).read_text("utf-8"))["experiments"][name]
        versions = ", ".join(f"{program} {number}" for program, number in entry["versions"].items())
        return f"Measured on {entry['date']} ({entry['machine']}; {versions}) by: {entry['command']}"
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return "The folder does not record where this was measured."


def _line(cells: Sequence[Any]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(cells)
    return text.getvalue()
