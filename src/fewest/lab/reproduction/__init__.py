"""The sources' tables, regenerated, with ours beside the published values. Each experiment has a module."""

import functools
import os
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fewest.compiler.patience import always_compiled
from fewest.core.errors import InputError, one_of
from fewest.course.copying import source_folder
from fewest.lab import output
from fewest.lab.reproduction import (
    bidirectional,
    coins,
    cube_corners,
    eight_puzzle,
    enhancements,
    estimates,
    hard_sets,
    korf100,
    reach,
    references,
    report,
    second_process,
    table_builds,
)
from fewest.lab.reproduction import heuristics as random_boards
from fewest.lab.reproduction.experiment import supported
from fewest.lab.reproduction.journal import RECORD, REPORT, Journal, files_in, provenance
from fewest.lab.reproduction.settings import SEED, Settings
from fewest.lab.reproduction.verdicts import Verdict
from fewest.runtime.files import Folder, locked
from fewest.runtime.machine import thread_count

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

EXPERIMENTS = {
    "korf100": korf100.EXPERIMENT,
    "enhancements": enhancements.EXPERIMENT,
    "eight-puzzle": eight_puzzle.EXPERIMENT,
    "bidirectional": bidirectional.EXPERIMENT,
    "cube-corners": cube_corners.EXPERIMENT,
    "estimates": estimates.EXPERIMENT,
    "table-builds": table_builds.EXPERIMENT,
    "reach": reach.EXPERIMENT,
    "heuristics": random_boards.EXPERIMENT,
    "hard-sets": hard_sets.EXPERIMENT,
    "references": references.EXPERIMENT,
    "coins": coins.EXPERIMENT,
}


def reproduce(
    *,
    full: bool = False,
    out: str | os.PathLike[str] | None = None,
    only: Iterable[str] | None = None,
    fresh: bool = False,
    redraw: bool = False,
    print_tables: bool = False,
    threads: int | None = None,
    seed: int = SEED,
    sizes: int | Mapping[str, float] | None = None,
    heuristics: Iterable[Any] | Mapping[str, Any] | None = None,
) -> "dict[str, DataFrame]":
    """Make the published tables again, with ours beside them.

    It prints a verdict for each, and writes each as CSV and as a figure. `report.html` has them all on one page.

    Args:
        full: Use the sources' sizes, in place of a small sample. Call it again to resume.
        out: The folder. By default it is reproduction/sample or reproduction/full.
        only: Some of the experiments, by name.
        fresh: Discard the runs that the folder holds, and start over.
        redraw: Measure nothing, and report on the tables that the folder already holds.
        print_tables: Print each whole table too.
        threads: How many searches run at a time. By default, one on each core.
        seed: For the boards and the mazes.
        sizes: How many boards each set has. Or a dict with some of 'boards', 'seconds' and 'megabytes' (the limits of a
            run), 'references' and 'coins' (the most of each).
        heuristics: For 15-puzzles, in place of each experiment's own. A list, or a dict by label.

    Returns:
        The tables, by name.
    """
    chosen = [only] if isinstance(only, str) else only or EXPERIMENTS
    names = [one_of("experiment", name, EXPERIMENTS) for name in chosen]
    folder = Path(out if out is not None else f"reproduction/{'full' if full else 'sample'}")
    settings = Settings.checked(full, seed, sizes, heuristics)
    if redraw and not settings.are_default:
        raise InputError("Redrawing measures nothing, so it takes no seed, sizes or heuristics.")
    files = files_in(folder)
    files.require_free(REPORT, *(f"{name}.png" for name in names))
    if redraw:
        if not only:  # An earlier version had fewer experiments.
            names = [name for name in names if (folder / f"{name}.csv").exists()] or names
        return _report_on(names, names, files, print_tables)
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(folder / RECORD, seconds=1))  # Two runs would mix their rows.
        except TimeoutError:
            raise InputError(f"Another reproduction is running in {folder}. Wait, or choose another folder.") from None
        journal = Journal(folder, fresh=fresh, threads=thread_count(threads), settings=settings)
        for name in names:
            journal.check(name)
        return _report_on(_measure_each(names, journal), names, files, print_tables)


def _report_on(ready: Iterable[str], names: list[str], files: Folder, print_tables: bool) -> "dict[str, DataFrame]":
    """`ready` gives each of the names once its table is in the folder."""
    folder = files.path
    tables, sections = {}, _earlier_sections(folder, names)
    for name in ready:
        table = tables[name] = read_table(folder / f"{name}.csv")
        files.write(f"{name}.png", output.as_png(functools.partial(draw, name, table)))
        section = sections[name] = _section(name, table, folder)
        files.write(REPORT, report.page([sections[each] for each in EXPERIMENTS if each in sections]))
        print(f"{section.title}\n{_wrapped(str(section.verdict), '    ')}", flush=True)
        if section.recorded:
            print(f"    Recorded full run: {section.recorded.word}.", flush=True)
        if print_tables:
            notes = _wrapped(f"{section.experiment.rule} {section.experiment.remark}")
            print(f"\n{output.as_text(section.table)}\n\n{notes}\n{_wrapped(section.provenance)}\n", flush=True)
    shown = [sections[name] for name in names]
    notes = report.CAUTION if print_tables else "Published times are from other machines."
    if any(section.recorded for section in shown):
        notes += f" {report.RECORDED}"
    print(f"\n{report.tally(shown)}\n{_wrapped(notes)}\nEvery table, with its figure, is in {folder / REPORT}")
    return {name: tables[name] for name in names}


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.indent(textwrap.fill(text.replace("`", "'"), 100, break_on_hyphens=False), indent)


def _section(name: str, table: "DataFrame", folder: Path) -> report.Section:
    experiment, png, own = EXPERIMENTS[name], (folder / f"{name}.png").read_bytes(), supported(table)
    verdicts = experiment.verdict(own), None if set(table["scale"]) == {"full"} else _recorded_verdict(name)
    title = _title(name, table)
    return report.Section(name, title, experiment, *verdicts, experiment.shown(own), png, provenance(folder, name))


def _recorded_verdict(name: str) -> Verdict | None:
    with suppress(InputError, LookupError):  # A user may have changed the folder.
        table = read_table(source_folder() / "results" / f"{name}.csv")
        if set(table["scale"]) == {"full"}:
            return EXPERIMENTS[name].verdict(supported(table))
    return None


def _earlier_sections(folder: Path, replaced: list[str]) -> dict[str, report.Section]:
    """The report keeps the other experiments that the folder holds."""
    sections = {}
    for name in EXPERIMENTS.keys() - replaced:
        with suppress(InputError, OSError, LookupError):  # It was never run here, or the file is not ours.
            sections[name] = _section(name, read_table(folder / f"{name}.csv"), folder)
    return sections


def read_table(path: Path) -> "DataFrame":
    import pandas as pd

    try:
        return pd.read_csv(path)
    except (OSError, ValueError):
        raise InputError(
            f"Cannot read the table {path}. The recorded ones are under results/ in the folder of `fewest course`."
        ) from None


def draw(name: str, table: "DataFrame", ax: "Axes | None") -> "Axes":
    ax = EXPERIMENTS[name].draw(supported(table), ax)
    ax.set_title(_title(name, table), size=11)
    return ax


def _measure_each(names: list[str], journal: Journal) -> Iterator[str]:
    """Yields each name once its table is in the folder."""
    is_whole_sample = names == list(EXPERIMENTS) and journal.settings == Settings(full=False)
    if not (is_whole_sample and second_process.has_room(journal.threads)):
        yield from (measure(name, journal) for name in names)
        return
    ours, half = [name for name in names if name not in second_process.EXPERIMENTS], journal.threads // 2
    with second_process.started(half) as other:
        yield from (measure(name, journal, journal.threads - half) for name in ours)
        has_succeeded = other.succeeded()
        for name in second_process.EXPERIMENTS:
            yield journal.adopt(name, other.folder) if has_succeeded else measure(name, journal)


@always_compiled()
def measure(name: str, journal: Journal, threads: int | None = None) -> str:
    """Write one experiment's table into the journal's folder. Returns its name."""
    import pandas as pd

    table = pd.DataFrame(list(EXPERIMENTS[name].measure(journal.open(name, threads))))
    scale = "full" if journal.settings.full else "sample"
    if not journal.settings.are_default:
        scale = "other settings"
    journal.files.write(f"{name}.csv", output.as_csv(table.assign(scale=scale)))
    return name


def _title(name: str, table: "DataFrame") -> str:
    return EXPERIMENTS[name].title + "".join(f" ({scale})" for scale in table["scale"].unique() if scale != "full")
