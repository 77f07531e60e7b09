"""The size of an iteration on the 8-puzzle: Korf, Reid and Edelkamp's formula, against a count of the nodes."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from fewest import tiles
from fewest.compiler.jit import Array
from fewest.lab.reproduction import experiment, verdicts
from fewest.lab.reproduction.experiment import Experiment, Row
from fewest.lab.reproduction.journal import Bench
from fewest.tiles.heuristics.tile_costs import Manhattan
from fewest.tiles.puzzle import OFF_BOARD, Puzzle

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

STARTS, BOUNDS = 181_440, 12


def measure(bench: Bench) -> Iterator[Row]:
    totals = {int(row["bound"]): int(row["expanded"]) for row in experiment.published("eight-puzzle")}
    bounds = list(totals) if bench.full else [min(totals), max(totals)]
    predicted = tiles.predict_average("manhattan", bounds, shape=3, goal="first", reductions="none")
    every = tiles.all_distances(3, goal="first")
    boards = every.rows(np.arange(len(every)))
    after, estimates = (
        _boards_after(boards, every.puzzle),
        Manhattan().table(every.puzzle)[boards, range(9)].sum(axis=1),
    )
    for bound in bounds:
        counted = _expanded(after, estimates, bound)
        row = {"bound": bound, "our_predicted": round(predicted[bound] * STARTS), "our_counted": counted}
        yield row | {"computed_elsewhere": totals[bound]} | experiment.ratio(counted, row["our_predicted"])


def _boards_after(boards: Array, puzzle: Puzzle) -> Array:
    """[move, board] the board that the move leads to; or one past the last, if it leaves the frame."""
    worth, rows, blank = 9 ** np.arange(9), np.arange(len(boards)), boards.argmin(axis=1)
    keys = boards @ worth
    order, after = np.argsort(keys), []
    for cells in puzzle.neighbours[blank].T:
        cell = np.where(cells == OFF_BOARD, blank, cells)
        moved = keys + boards[rows, cell] * (worth[blank] - worth[cell])
        after.append(np.where(cell == blank, len(boards), order[np.searchsorted(keys[order], moved)]))
    return np.array(after)


def _expanded(after: Array, estimates: Array, bound: int) -> int:
    """By the searches from all starts at once, a depth at a time. Nodes with one board and last move go as a number."""
    total, nodes, by_last_move = 0, np.ones(len(estimates), np.int64), np.zeros(after.shape, np.int64)
    for depth in range(bound + 1):
        is_within = depth + estimates <= bound
        total += int(nodes[is_within].sum())
        following = np.zeros((len(after), len(estimates) + 1), np.int64)
        for move, children in enumerate(after):
            following[move, children] = (nodes - by_last_move[move ^ 2]) * is_within  # but for the move back
        by_last_move = following[:, :-1]
        nodes = by_last_move.sum(axis=0)
    return total


def verdict(table: "DataFrame") -> verdicts.Verdict:
    names = [f"the bound {bound}" for bound in table["bound"]]
    formula = verdicts.of_counts(table["our_counted"], table["our_predicted"], names, 0, "There the formula fails.")
    check = verdicts.of_counts(table["our_counted"], table["computed_elsewhere"], names, 0, "One program miscounts.")
    if wrong := [one for one in (formula, check) if one.word != verdicts.EXACT]:
        return wrong[0]
    return formula._replace(
        reason=f"At each of {len(table)} bounds, the count equals the formula, and a separate program's count too. The "
        "paper's own table was not at hand."
    )


def shown(table: "DataFrame") -> "DataFrame":
    own = table.assign(mean=table["our_counted"] / STARTS)
    counts = {"our_counted": "Counted, in all", "our_predicted": "Predicted", "ratio": "Ratio"}
    other = {"computed_elsewhere": "Computed separately, not published"}
    return experiment.headed(own, "", bound="Bound", mean="Mean nodes expanded", **counts, **other)


def draw(table: "DataFrame", ax: "Axes | None") -> "Axes":
    predicted = {"predicted": table["our_predicted"] / STARTS}
    return experiment.over(table["bound"], table["our_counted"] / STARTS, predicted, "mean nodes expanded", ax)


EXPERIMENT = Experiment(
    "The 8-puzzle's iterations, predicted and counted",
    "Korf, Reid and Edelkamp (2001)",
    "A formula gives the mean size of an iteration of IDA* exactly, from the tree and the shares of the estimates.",
    "A node counts when it is expanded, and so does the start. An iteration runs to its end, past any goal. The "
    "heuristic is the Manhattan distance, only the move back is pruned, and all 181,440 solvable boards are starts.",
    "The formula is `tiles.predict_average`, with no reductions.",
    measure,
    verdict,
    shown,
    draw,
)
