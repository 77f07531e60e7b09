"""Paint a partition of the tiles, build its tables, and see how it does beside the standard heuristics."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import traitlets

from fewest import style, tiles
from fewest.core.errors import InputError
from fewest.lab.plots.boards import plot_board
from fewest.lab.widgets.base import Drawing, Widget, script, synced
from fewest.runtime.jobs import Cancelled, Job
from fewest.runtime.machine import show_bytes
from fewest.search.solving import solve_in
from fewest.tiles.board import BoardLike, ShapeLike
from fewest.tiles.heuristics.auto import even_sizes
from fewest.tiles.heuristics.base import values_of
from fewest.tiles.heuristics.patterns import Patterns
from fewest.tiles.patterns import partitions

GROUPS, NO_GROUP = 6, -1
ESTIMATED_BOARDS = 3000
MOST_NODES = 10_000_000  # A limit in time would give other figures on each machine.
OWN_COLOURS = (style.GREEN, style.BLUE, style.OLIVE, style.WINE, style.TEAL, style.BROWN)


class PartitionEditor(Widget):
    """`heuristic` is the blank-aware pattern database as painted."""

    _esm = script("plan.js", "partition_editor.js")
    pictured = ("group_of_tile", "rows")
    layout_of_goal = synced(traitlets.Dict())
    sample = synced(traitlets.Dict())  # how many boards are solved, and the limit on each
    group_of_tile = synced(traitlets.List())
    rows = synced(traitlets.List())  # A built partition's row has its `groups`, so it is never taken for another's.

    def __init__(self, groups: Iterable[Iterable[int]] | None, shape: ShapeLike, goal: BoardLike) -> None:
        self._goal = tiles.Board.solved(shape, goal=goal)
        puzzle = self._goal.puzzle
        sizes = even_sizes(puzzle.size - 1, 5 if puzzle.size <= 16 else 6)
        painted = partitions.by_sizes(puzzle, sizes) if groups is None else partitions.check(puzzle, groups)
        if len(painted) > GROUPS:
            raise InputError(f"The editor has {GROUPS} colours, too few for {len(painted)} groups.")
        group_of = {tile: group for group, members in enumerate(painted) for tile in members}
        super().__init__(
            layout_of_goal={"goal": list(puzzle.goal), "columns": puzzle.columns},
            sample={"boards": _boards_to_solve(puzzle.size), "nodes": MOST_NODES},
            group_of_tile=[group_of.get(tile, NO_GROUP) for tile in range(puzzle.size)],
        )
        default = ["zpdb-6-6-3"] if puzzle.shape == (4, 4) else []
        self._standards = [
            *map(tiles.heuristic, ["manhattan", "linear-conflict"]),
            Patterns(True, sizes),
            *map(tiles.heuristic, default),
        ]
        self._measured: dict[tiles.Heuristic, dict[str, Any]] = {}

    @property
    def groups(self) -> list[list[int]]:
        painted = ([tile for tile, own in enumerate(self.group_of_tile) if tile and own == g] for g in range(GROUPS))
        return [group for group in painted if group]

    @property
    def heuristic(self) -> tiles.Heuristic:
        return Patterns(blank_aware=True, groups=partitions.tidy(self.groups))

    @property
    def picture_size(self) -> tuple[float, float]:  # type: ignore[override]
        return (9.0, max(3.2, 0.3 * len(self.rows))) if self.rows else (3.2, 3.2)

    def on_paint(self, group_of_tile: list[int]) -> None:
        self.group_of_tile, self.status = group_of_tile, self.status if self.busy else ""

    def on_build(self) -> None:
        if not self.groups:
            raise InputError("Paint some tiles first.")
        own, groups, built = self.heuristic, sorted(self.groups), [row for row in self.rows if row["own"]]
        named = {
            "label": " / ".join(" ".join(map(str, group)) for group in groups),
            "own": True,
            "groups": groups,
            "painted": list(self.group_of_tile),
            "colour": OWN_COLOURS[len(built) % len(OWN_COLOURS)],
        }

        def work(job: Job) -> dict[str, Any]:
            rows = list(built)
            if all(row["groups"] != groups for row in built):
                rows.append(self._measure(own, job) | named)
            colours = (style.VERMILION, style.ORANGE, style.PURPLE, style.SKY)
            for heuristic, colour in zip(self._standards, colours, strict=False):
                rows.append(self._measure(heuristic, job) | {"label": heuristic.name, "own": False, "colour": colour})
            return {"rows": rows}

        self._in_background("Building…", work)

    def _drawing(self) -> Drawing:
        goal, groups, rows = self._goal, self.groups, self.rows

        def draw(ax: Any) -> None:
            ax.set_axis_off()
            plot_board(goal, groups=groups, ax=ax.inset_axes((0, 0, 0.32, 1)) if rows else ax)
            cells = [[row["label"], f"{row['mean']:.2f}", row["size"], row["nodes"]] for row in rows]
            if rows:
                headings, widths = ["heuristic", "mean", "tables", "median nodes"], [0.5, 0.13, 0.15, 0.22]
                box = (0.35, 0.5 - (height := min(0.1 * (len(rows) + 1), 1)) / 2, 0.65, height)
                ax.table(
                    cells, cellLoc="left", colLoc="left", colLabels=headings, colWidths=widths, bbox=box, edges="B"
                )

        return draw

    def _measure(self, heuristic: tiles.Heuristic, job: Job) -> dict[str, Any]:
        if heuristic not in self._measured:
            boards = tiles.random_boards(ESTIMATED_BOARDS, seed=1, shape=self._goal.shape, goal=self._goal)
            values = values_of(np.array([board.tiles for board in boards], np.uint8), self._goal.puzzle, heuristic, job)
            median = median_nodes(boards[: self.sample["boards"]], heuristic, job)
            self._measured[heuristic] = {
                "shares": (np.bincount(values) / len(values)).tolist(),
                "mean": float(values.mean()),
                "size": show_bytes(heuristic.table_bytes(self._goal.puzzle)),
                "nodes": f"over {MOST_NODES:,}" if median == math.inf else f"{median:,}",
            }
        return self._measured[heuristic]


def median_nodes(boards: list[tiles.Board], heuristic: tiles.Heuristic, job: Job) -> float:
    """Of an odd number of boards. It is exact, or infinite if it is over MOST_NODES."""
    options = {"heuristic": heuristic, "method": "depth-first", "node_limit": MOST_NODES, "threads": 1}
    middle = len(boards) // 2
    counts: list[float] = []
    for some in (boards[: middle + 1], boards[middle + 1 :]):
        if counts.count(math.inf) <= middle:  # Otherwise the other boards cannot change the answer.
            counts += [math.inf if result.gave_up else result.expanded for result in solve_in(job, some, **options)]
    if job.hurried.is_set():  # Some searches may have given up early.
        raise Cancelled
    return sorted(counts)[middle]


def _boards_to_solve(cells: int) -> int:
    """As many as take a few seconds. With few boards, luck would decide between two good partitions."""
    if cells <= 12:
        return 1001
    return 51 if cells <= 16 else 15
