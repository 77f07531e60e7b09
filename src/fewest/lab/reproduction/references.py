"""The source's standard version against its advanced one: learn on one hard set, and measure on another."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from fewest import tiles
from fewest.lab import style
from fewest.lab.reproduction.experiment import Experiment, Row, times
from fewest.lab.reproduction.journal import SEED, Bench
from fewest.tiles.references.reference import Reference

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

HEURISTIC = "zpdb-7-8"
# Mean seconds and time-outs, without references and with 6,145.
STANDARD = {"random": (0.0049, 0), "hard": (0.71, 9)}
ADVANCED = {"random": (0.0071, 0), "hard": (0.31, 0)}


def learning_and_unseen(learned: int, unseen: int) -> tuple[list[tiles.Board], list[tiles.Board]]:
    """Two hard sets without a board in common. Short walks repeat, so more are drawn than are needed."""
    learning = list(dict.fromkeys(tiles.hard_boards(2 * learned, seed=SEED + 1)))[:learned]
    known = {*learning, *tiles.named_set("eighty-moves")}
    return learning, [board for board in tiles.hard_boards(2 * unseen, seed=SEED) if board not in known][:unseen]


def grow(references: tiles.References, learning: list[tiles.Board], size: int, threads: int) -> None:
    """Learn from these boards until the collection has this size."""
    held = {reference.board for reference in references}
    new = [board for board in learning if board not in held][: max(size - len(held), 0)]
    results = tiles.solve_all(new, heuristic=HEURISTIC, references=references, threads=threads)
    references.collection.store([Reference(result.board, result.moves or "") for result in results], "learned")


def measure(bench: Bench) -> Iterator[Row]:
    sizes = bench.size((0, 17, 100), (0, 17, 100, 300, 1000, 3000, 6000))
    learning, hard = learning_and_unseen(sizes[-1], bench.size(30, 500))
    sets = {"hard": hard, "random": tiles.random_boards(bench.size(200, 5000), seed=SEED)}
    with tempfile.TemporaryDirectory() as folder:
        references = tiles.References(Path(folder, "references.sqlite"), server="", learns=False)
        for size in sizes:
            grow(references, learning, size, bench.threads)
            for kind, boards in sets.items():
                options = {"heuristic": HEURISTIC, "references": references if size else False, "time_limit": 10}
                published = {0: STANDARD[kind], 6000: ADVANCED[kind]}.get(size)
                yield {"set": kind, "references": size} | times(
                    bench.solve(f"{kind}, {size}", boards, **options), published
                )


def draw(table: "DataFrame", ax: "Axes | None") -> "Axes":
    ax, sizes = style.axes(ax, height=4.6), table["references"].unique().tolist()
    for (kind, rows), colour in zip(table.groupby("set", sort=False), (style.VERMILION, style.BLUE), strict=True):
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


EXPERIMENT = Experiment(
    "Standard search against search with references",
    measure,
    draw,
    "The source had 6,145 references, and checked them for every board, which cost its random boards 45%. We look "
    "for near ones only once a search has proved slow. No measured board was among those learned.",
)
