"""The source's standard version against its advanced one: learn on one hard set, and measure on another."""

import itertools
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from fewest import style, tiles
from fewest.lab.reproduction import experiment, verdicts
from fewest.lab.reproduction.experiment import WONG, Experiment, Row, times
from fewest.lab.reproduction.journal import Bench
from fewest.lab.reproduction.settings import SEED
from fewest.runtime.machine import cache_dir
from fewest.tiles.references.reference import Reference

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame, Series

HEURISTIC, SLOW_NODES, AT_A_TIME = "zpdb-7-8", 150_000, 500
COLOURS = (style.VERMILION, style.BLUE, style.ORANGE, style.GREEN, style.PURPLE, style.SKY)
SIZES = (0, 17, 100, 300, 1000, 3000, 6000)
# Mean seconds and time-outs, without references and with 6,145.
STANDARD = {"random": (0.0049, 0), "hard": (0.71, 9)}
ADVANCED = {"random": (0.0071, 0), "hard": (0.31, 0)}


def learned(count: int, threads: int, folder: Path, seed: int = SEED) -> list[Reference]:
    """The starting references, then the slow boards of a long hard set, in the order in which they were learned.

    Slow is counted in nodes, so that every machine learns alike. The folder keeps the outcome.
    """
    references = tiles.References(folder / "learned.sqlite", server="", learns=False)
    if len(references) < count:
        boards = list(dict.fromkeys(tiles.hard_boards(30 * count, seed=seed + 1)))
        at_a_time = min(AT_A_TIME, 2 * count)
        for start in range(0, len(boards), at_a_time):
            some = boards[start : start + at_a_time]
            results = tiles.solve_all(some, heuristic=HEURISTIC, references=references, threads=threads)
            slow = [Reference(result.board, result.moves or "") for result in results if result.expanded >= SLOW_NODES]
            if references.collection.store(slow, "learned") and len(references) >= count:
                break
    return list(references)[:count]


def unseen(count: int, known: list[Reference], seed: int = SEED) -> list[tiles.Board]:
    """Another hard set. Short walks repeat, and a board that is stored is left out."""
    stored = {reference.board for reference in known}
    return [board for board in tiles.hard_boards(2 * count, seed=seed) if board not in stored][:count]


def measure(bench: Bench) -> Iterator[Row]:
    most, count = bench.size("references", SIZES[1], SIZES[-1]), bench.size("boards", 20, 500)
    sizes, heuristics = [*(size for size in SIZES if size < most), most], bench.heuristics([bench.best_heuristic()])
    with tempfile.TemporaryDirectory() as folder:
        is_kept = bench.full and bench.seed == SEED  # In full, learning takes minutes.
        known = learned(most, bench.threads, cache_dir() if is_kept else Path(folder), bench.seed)
        random = tiles.random_boards(bench.size("boards", 200, 5000), seed=bench.seed)
        sets = {"hard": unseen(count, known, bench.seed), "random": random}
        references = tiles.References(Path(folder, "references.sqlite"), server="", learns=False)
        rows = []
        for size in [*sizes[1:], 0]:  # The two that the verdict compares come close in time, as the machine drifts.
            references.collection.store(known[:size], "learned")
            for (kind, boards), (label, heuristic) in itertools.product(sets.items(), heuristics.items()):
                name = f"{label}, {kind}" if bench.settings.heuristics else kind
                options = {"references": references if size else False, "time_limit": bench.size("seconds", 10, 10)}
                runs = bench.solve(f"{name}, {size}", boards, heuristic=heuristic, **options, **bench.tuned())
                published = {0: STANDARD, SIZES[-1]: ADVANCED}.get(size, {}).get(name) if most >= SIZES[-1] else None
                rows.append({"set": name, "references": size} | times(runs, published))
    yield from sorted(rows, key=lambda row: row["references"])


def draw(table: "DataFrame", ax: "Axes | None") -> "Axes":
    ax, sizes = style.axes(ax, height=4.6), table["references"].unique().tolist()
    for (kind, rows), colour in zip(table.groupby("set", sort=False), itertools.cycle(COLOURS), strict=False):
        kind = style.literal(kind)
        for column, name, line in (("our_mean_seconds", "time", "o-"), ("our_mean_expanded", "nodes", "x--")):
            ax.plot(rows[column].to_numpy() / rows[column].iloc[0], line, color=colour, label=f"{kind} boards, {name}")
        published = rows["published_mean_seconds"].to_numpy(float)
        if published[-1] > 0:
            ratio = published[-1] / published[0]
            ax.plot(len(sizes) - 1, ratio, "s", color=colour, markerfacecolor="none", label=f"{kind}, published time")
    ax.set_xticks(range(len(sizes)), [f"{size:,}" for size in sizes])
    ax.set(xlabel="reference boards", ylabel="mean, as a share of that without references", ylim=(0, None))
    style.legend_below(ax, columns=2)
    return ax


def verdict(table: "DataFrame") -> verdicts.Verdict:
    quoted = table.dropna(subset="published_mean_seconds")
    hard, random = (quoted[quoted["set"] == kind] for kind in ("hard", "random"))
    if len(hard) < 2:
        return verdicts.Verdict(verdicts.TOO_SMALL, "The source had 6,145 references, and 500 hard boards.")
    names = (f"{count:,} references" for count in hard["references"])
    cause = "Those are mean seconds on hard boards."
    found = verdicts.of_order(hard["our_mean_seconds"], hard["published_mean_seconds"], names, 2, cause)
    gain, their_gain = (1 / _change(hard[f"{side}_mean_seconds"]) for side in ("our", "published"))
    gains = f"References make hard boards {gain:.1f} times as fast (published: {their_gain:.1f} times)."
    found = found._replace(reason=gains) if found.word == verdicts.AGREES else found
    if len(random) < 2:
        return found
    cost, their_cost = (_change(random[f"{side}_mean_seconds"]) for side in ("our", "published"))
    return found.and_also(f"Random boards take {cost:.2f} times as long with them (published: {their_cost:.2f} times).")


def _change(seconds: "Series") -> float:
    return float(seconds.iloc[-1] / seconds.iloc[0])


def shown(table: "DataFrame") -> "DataFrame":
    own = table.assign(published_boards=table["set"].map({"hard": 500, "random": 5000}))
    return experiment.shown_times(own.sort_values("set", kind="stable"), set="Set", references="References")


EXPERIMENT = Experiment(
    "Search with references and without",
    WONG,
    "Solved hard boards, kept as references, make other hard boards over twice as fast.",
    "Seconds by the clock, on one thread, leaving out time-outs. No measured board is a stored one.",
    "Unless the rows name another heuristic, a full run uses zpdb-7-8, and a sample the best that fits. The published "
    "times are with pdb-7-8, so compare how the times change. The hard boards are easier than in the table of random "
    "and hard ones, as the stored ones are left out. The source looks through its references for every board, which "
    "slows its random ones. We look only once a search has proved slow. Times drift with the machine; "
    "`fewest benchmark references` takes them in turns.",
    measure,
    verdict,
    shown,
    draw,
)
