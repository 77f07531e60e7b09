"""The source's standard version against its advanced one: learn on one hard set, and measure on another."""

import itertools
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from fewest import style, tiles
from fewest.lab.reproduction.experiment import Experiment, Row, times
from fewest.lab.reproduction.journal import Bench
from fewest.lab.reproduction.settings import SEED
from fewest.runtime.machine import cache_dir
from fewest.tiles.references.reference import Reference

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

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
    most, count = bench.size("references", 50, 6000), bench.size("boards", 30, 500)
    sizes, heuristics = [*(size for size in SIZES if size < most), most], bench.heuristics([HEURISTIC])
    with tempfile.TemporaryDirectory() as folder:
        is_kept = bench.full and bench.seed == SEED  # In full, learning takes minutes.
        known = learned(most, bench.threads, cache_dir() if is_kept else Path(folder), bench.seed)
        random = tiles.random_boards(bench.size("boards", 200, 5000), seed=bench.seed)
        sets = {"hard": unseen(count, known, bench.seed), "random": random}
        references = tiles.References(Path(folder, "references.sqlite"), server="", learns=False)
        for size in sizes:
            references.collection.store(known[:size], "learned")
            for (kind, boards), (label, heuristic) in itertools.product(sets.items(), heuristics.items()):
                name = f"{label}, {kind}" if bench.settings.heuristics else kind
                options = {"references": references if size else False, "time_limit": bench.size("seconds", 10, 10)}
                runs = bench.solve(f"{name}, {size}", boards, heuristic=heuristic, **options)
                yield {"set": name, "references": size} | times(
                    runs, {0: STANDARD, 6000: ADVANCED}.get(size, {}).get(name)
                )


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


def finding(table: "DataFrame") -> str:
    hard = table[table["set"] == table["set"].iloc[0]]
    share = hard["our_mean_expanded"].iloc[-1] / hard["our_mean_expanded"].iloc[0]
    return f"With {hard['references'].iloc[-1]:,} references, hard boards take {share:.0%} as many nodes as with none."


EXPERIMENT = Experiment(
    "Standard search against search with references",
    measure,
    draw,
    finding,
    "Unless the rows name another heuristic, ours are with zpdb-7-8. The published times are with pdb-7-8, so compare "
    "how the times change, not the times. "
    "The source had 6,145 references, and checked them for every board, which cost its random boards 45%. We look "
    "for near ones only once a search has proved slow. No measured board is a stored one. "
    "A few dozen more references may be near none of the boards, and then change no count. "
    "Times drift with the machine; `fewest benchmark references` measures them in turns.",
)
