"""The six slow boards, under each of the source's enhancements and then ours."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from fewest import tiles
from fewest.core.words import counted
from fewest.lab.reproduction import experiment
from fewest.lab.reproduction.experiment import Experiment, Row, last_pair
from fewest.lab.reproduction.journal import Bench
from fewest.tiles.heuristics.catalogue import require_tuned

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

SEARCHES = {
    "parent pruning": {"reductions": "none"},
    "with symmetry": {"reductions": "symmetry"},
    "with circular": {"reductions": "symmetry,circular"},
    "with starting order": {"reductions": "symmetry,circular,starting-order"},
    "with automaton": {"method": "depth-first"},
    "batched zpdb-7-8": {"heuristic": "zpdb-7-8"},
}
PUBLISHED_ESTIMATES = (48, 58, 58, 58, 62, 66)
PUBLISHED_EXPANDED = {
    "parent pruning": (492357819, 231367077, 46383751, 20187376, 18363209, 12715201),
    "with symmetry": (239416302, 114874953, 24447275, 10207716, 9123607, 11456863),
    "with circular": (177653815, 89470609, 20109676, 8436494, 7693686, 9785986),
}
PUBLISHED_SECONDS = {
    "parent pruning": (111.4, 56.6, 13.7, 5.8, 5.7, 3.5),
    "with symmetry": (57.3, 27.9, 7.1, 2.9, 2.8, 3.2),
    "with circular": (44.2, 22.4, 5.9, 2.5, 2.4, 2.8),
}


def measure(bench: Bench) -> Iterator[Row]:
    first = 6 - min(bench.size("boards", 1, 6), 6)  # The last are the quickest.
    for name, options in _searches(bench).items():
        runs = bench.solve(
            name, tiles.named_set("six-boards")[first:], time_limit=bench.size("seconds", None, None), **options
        )
        for board, run in enumerate(runs.itertuples(), first):
            is_published = name in PUBLISHED_EXPANDED
            yield {
                "search": name,
                "moves": run.length,
                "our_estimate": run.estimate,
                "published_estimate": PUBLISHED_ESTIMATES[board] if is_published else None,
                "our_expanded": run.expanded,
                "published_expanded": str(PUBLISHED_EXPANDED[name][board]) if is_published else None,
                "ratio": run.expanded / PUBLISHED_EXPANDED[name][board] if is_published else None,
                "our_seconds": run.seconds,
                "published_seconds": PUBLISHED_SECONDS[name][board] if is_published else None,
            }


def _searches(bench: Bench) -> dict[str, dict[str, Any]]:
    if not bench.settings.heuristics:
        return {name: {"heuristic": "pdb-7-8"} | options for name, options in SEARCHES.items()}
    return {
        f"{label}, {name}": {"heuristic": require_tuned(heuristic)} | options
        for label, heuristic in bench.settings.heuristics.items()
        for name, options in SEARCHES.items()
        if "heuristic" not in options
    }


def draw(table: "DataFrame", ax: "Axes | None") -> "Axes":
    totals = table.groupby("search", sort=False)[["our_expanded", "published_expanded"]].sum(min_count=1)
    title = f"nodes expanded in all, on {counted(table['search'].value_counts().max(), 'board')}"
    return experiment.side_by_side(totals.index, totals, "expanded", title, ax)


EXPERIMENT = Experiment(
    "The slow boards under each enhancement",
    measure,
    draw,
    lambda table: last_pair(table, "expanded", "On the board of {moves} moves, IDA* '{search}' expands", "nodes"),
    "The boards are the source's six slow ones, which differ in their moves; a sample takes the last. Symmetry skips "
    "mirror images, and circular reduction skips the longer way round a block of four cells. "
    "Each search keeps the enhancements of those above it, and uses pdb-7-8 unless it names another heuristic. The "
    "starting order only reorders the first moves, which need not change a count. "
    "The counts differ in the last iteration, which ends at its first solution and so depends on an order of moves "
    "that the source does not state in full. Circular reduction may also keep the other way round a block.",
)
