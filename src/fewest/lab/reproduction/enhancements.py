"""The six slow boards, under each of the source's enhancements and then ours."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from fewest import tiles
from fewest.core.result import GAVE_UP
from fewest.core.words import counted
from fewest.lab.reproduction import experiment, verdicts
from fewest.lab.reproduction.experiment import WONG, Experiment, Row
from fewest.lab.reproduction.journal import Bench
from fewest.tiles.heuristics.catalogue import require_tuned

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

OURS = {
    "parent pruning": {"reductions": "none"},
    "with symmetry": {"reductions": "symmetry"},
    "with circular": {"reductions": "symmetry,circular"},
    "with starting order": {"reductions": "symmetry,circular,starting-order"},
    "with automaton": {"method": "depth-first"},
    "batched zpdb-7-8": {"heuristic": "zpdb-7-8"},
}
WONGS = {"parent pruning": "none", "with symmetry": "wong-symmetry", "with circular": "wong-symmetry,wong-circular"}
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
BOARDS, CELLS = 6, 18


def measure(bench: Bench) -> Iterator[Row]:
    first = BOARDS - min(bench.size("boards", 3, BOARDS), BOARDS)  # The last are the quickest.

    def solved(label: str, **options: Any) -> list[Any]:
        boards, limit = tiles.named_set("six-boards")[first:], bench.size("seconds", None, None)
        return list(bench.solve(label, boards, time_limit=limit, **options).itertuples())

    for name, options in _searches(bench).items():
        if name not in WONGS:
            yield from (_row(name, "default", run, run.expanded) for run in solved(name, **options))
            continue
        wongs = {"heuristic": "pdb-7-8", "order": "wong", "reductions": WONGS[name]}
        runs = solved(f"{name}, in Wong's order", **wongs)
        defaults = [str(run.expanded) for run in solved(name, **options)] if bench.full else [None] * len(runs)
        for board, (run, default) in enumerate(zip(runs, defaults, strict=True), first):
            if run.status in GAVE_UP:
                yield _row(name, "wong", run, run.expanded)
                continue
            iterations = _iterations(tiles.named_set("six-boards")[board], run.length, wongs)
            row, theirs = _row(name, "wong", run, int(run.expanded - iterations)), PUBLISHED_EXPANDED[name][board]
            yield row | {
                "published_estimate": PUBLISHED_ESTIMATES[board],
                "published_expanded": str(theirs),
                **experiment.ratio(row["our_expanded"], theirs),
                "default_expanded": default,
                "published_seconds": PUBLISHED_SECONDS[name][board],
            }


def _iterations(board: tiles.Board, length: int, options: dict[str, Any]) -> int:
    """A runs file does not keep them. The bound can rise by more than 2 only while an iteration has few nodes."""
    first = tiles.solve(board, node_limit=10_000, **options).iterations
    return len(first) + int(length - first[-1].bound) // 2


def _row(search: str, order: str, run: Any, expanded: int) -> Row:
    estimates = {"our_estimate": run.estimate, "published_estimate": None}
    counts = {"our_expanded": expanded, "published_expanded": None, "ratio": None, "default_expanded": None}
    seconds = {"our_seconds": run.seconds, "published_seconds": None}
    return {"search": search, "order": order, "moves": run.length} | estimates | counts | seconds


def _searches(bench: Bench) -> dict[str, dict[str, Any]]:
    if not bench.settings.heuristics:
        return {name: {"heuristic": "pdb-7-8"} | own for name, own in OURS.items() if bench.full or name in WONGS}
    return {
        f"{label}, {name}": {"heuristic": require_tuned(heuristic)} | options
        for label, heuristic in bench.settings.heuristics.items()
        for name, options in OURS.items()
        if "heuristic" not in options
    }


def verdict(table: "DataFrame") -> verdicts.Verdict:
    cause = (
        "The cause is unknown." if "order" in table else "This run tried the moves in fewest's order, not in Wong's."
    )
    names = (f"'{row.search}' at {row.moves:.0f} moves" for row in table.itertuples())
    return verdicts.of_counts(table["our_expanded"], table["published_expanded"], names, CELLS, cause)


def shown(table: "DataFrame") -> "DataFrame":
    own = table.assign(default_ratio=table.get("default_expanded", float("nan")) / table["our_expanded"])
    if "order" in table:
        own["order"] = table["order"].replace({"wong": "Wong's", "default": "fewest's"})
    return experiment.headed(
        own,
        "expanded",
        search="Search",
        order="Order",
        moves="Moves",
        our_expanded="Nodes expanded",
        published_expanded="Published",
        ratio="Ratio",
        default_expanded="Nodes in fewest's order",
        default_ratio="Ratio of the two orders",
        our_seconds="Seconds",
        published_seconds="Published seconds",
    )


def draw(table: "DataFrame", ax: "Axes | None") -> "Axes":
    searches = table["search"]
    if "order" in table and table["order"].nunique() > 1:  # The order alone is worth more than some enhancements.
        searches = searches.where(table["order"] == "wong", searches + ", fewest's order")
    totals = table.groupby(searches, sort=False)[["our_expanded", "published_expanded"]].sum(min_count=1)
    title = f"nodes expanded in all, on {counted(table['search'].value_counts().max(), 'board')}"
    return experiment.side_by_side(totals.index, totals, "expanded", title, ax)


EXPERIMENT = Experiment(
    "Wong's six slow boards",
    WONG,
    "On six slow 15-puzzles, symmetry and circular reduction cut the nodes from 821 million to 313 million.",
    "A node counts when it is expanded. In Wong's order the start never counts, and in fewest's it counts once in each "
    "iteration. The search ends as it generates the goal. The heuristic is pdb-7-8, unless a row names another.",
    "Symmetry skips mirror images, and circular reduction skips one of the two ways round a block of four cells. Each "
    "search keeps the enhancements of those above it. Wong's two reductions can together lose every shortest solution, "
    "so fewest does not call their results optimal. In its own order, it takes forms of them that are safe together. "
    "A full run adds our own order, and three searches that have no published counts. Wong's starting order is one "
    "of them, and with pdb-7-8 it changes no count on these boards. A sample takes the last three boards.",
    measure,
    verdict,
    shown,
    draw,
)
