"""Testing a heuristic for admissibility and consistency."""

import html
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fewest import tiles
from fewest.core import jobs
from fewest.core.jit import Array
from fewest.core.jobs import Job
from fewest.tiles.board import Board, BoardLike, ShapeLike, trusted_board
from fewest.tiles.heuristics.catalogue import HeuristicLike
from fewest.tiles.heuristics.custom import Custom
from fewest.tiles.heuristics.evaluate import values_of
from fewest.tiles.puzzle import OFF_BOARD

EXHAUSTIVE_CELLS = 10
NEAR_BOARDS, SOLVED_BOARDS = 20_000, 300


class Overestimate(NamedTuple):
    board: Board
    estimate: int
    distance: int


class Jump(NamedTuple):
    """One move that changes the estimate by more than 1."""

    board: Board
    estimate: int
    neighbour: Board
    neighbour_estimate: int


@dataclass(frozen=True, repr=False)
class HeuristicCheck:
    """Its counterexamples are those nearest the goal. Finding none proves nothing unless it is `exhaustive`."""

    name: str
    boards: int
    exhaustive: bool
    overestimates: int
    overestimate: Overestimate | None
    jump: Jump | None

    @property
    def admissible(self) -> bool:
        return self.overestimate is None

    @property
    def consistent(self) -> bool:
        return self.jump is None and self.admissible

    def __repr__(self) -> str:
        return f"<{self._headline()}>"

    def _headline(self) -> str:
        verdicts = f"{'' if self.admissible else 'not '}admissible and {'' if self.consistent else 'not '}consistent"
        scope = f"all {self.boards:,} boards" if self.exhaustive else f"a sample of {self.boards:,} boards"
        return f"{self.name} is {verdicts}, on {scope}"

    def _repr_html_(self) -> str:
        def figure(caption: str, *boards: Board) -> str:
            return f"<p>{caption}</p><div>{''.join(board._repr_html_() for board in boards)}</div>"

        parts = [f"<b>{html.escape(self._headline())}.</b>"]
        if over := self.overestimate:
            caption = f"Boards that it overestimates: {self.overestimates:,}. "
            caption += f"Here it says {over.estimate}, and the truth is {over.distance}:"
            parts.append(figure(caption, over.board))
        if jump := self.jump:
            parts.append(
                figure(
                    f"One move takes it from {jump.estimate} to {jump.neighbour_estimate}:", jump.board, jump.neighbour
                )
            )
        return "".join(parts)


def check_heuristic(
    heuristic: HeuristicLike, *, shape: ShapeLike = (3, 3), goal: BoardLike = "last", progress: bool = True
) -> HeuristicCheck:
    """Test that a heuristic never overestimates, and that a move changes it by at most 1.

    Up to 10 cells it tests every board. Past that, the boards nearest the goal, and those along optimal solutions.
    """
    chosen, solved = tiles.heuristic(heuristic), Board.solved(shape, goal=goal)
    puzzle, exhaustive = solved.puzzle, solved.puzzle.size <= EXHAUSTIVE_CELLS
    if not isinstance(chosen, Custom):
        chosen.check_fit(puzzle)
    boards, distances = _every_board(solved, progress) if exhaustive else _some_boards(solved, progress)
    # A search never asks a function about the goal, but a wrong value there is a fault all the same.
    at_goal = chosen.value(puzzle, np.array(puzzle.goal)) if isinstance(chosen, Custom) else 0

    def board(row: Array) -> Board:
        return trusted_board(puzzle, tuple(row.tolist()))

    def work(job: Job) -> HeuristicCheck:
        def estimates(rows: Array) -> Array:
            return np.where((rows == puzzle.goal_array).all(axis=1), at_goal, values_of(rows, puzzle, chosen, job))

        with job.stage(f"Checking {chosen.name}", total=5) as stage:
            values, blanks, jumps = estimates(boards), boards.argmin(axis=1), []
            for move in range(4):
                stage.done += 1
                rows = np.flatnonzero(puzzle.neighbours[blanks, move] != OFF_BOARD)
                moved, cells, each = boards[rows], puzzle.neighbours[blanks[rows], move], np.arange(len(rows))
                moved[each, blanks[rows]], moved[each, cells] = moved[each, cells], 0
                after = estimates(moved)
                for i in np.flatnonzero(np.abs(after - values[rows]) > 1)[:1]:
                    jumps.append(
                        (rows[i], Jump(board(boards[rows[i]]), int(values[rows[i]]), board(moved[i]), int(after[i])))
                    )
        over = np.flatnonzero(values > distances)
        first = [Overestimate(board(boards[i]), int(values[i]), int(distances[i])) for i in over[:1]]
        jump = min(jumps, key=lambda found: found[0])[1] if jumps else None
        return HeuristicCheck(chosen.name, len(boards), exhaustive, len(over), first[0] if first else None, jump)

    return jobs.run(work, threads=1, progress=progress)


def _every_board(goal: Board, progress: bool) -> tuple[Array, Array]:
    table = tiles.all_distances(goal.shape, goal=goal, progress=progress)
    order = np.argsort(table.values, kind="stable")
    return table.rows(order), table.values[order]


def _some_boards(goal: Board, progress: bool) -> tuple[Array, Array]:
    distance, queue = {goal: 0}, [goal]
    for board in queue:
        if len(queue) >= NEAR_BOARDS:
            break
        new = [after for after in board.neighbours().values() if after not in distance]
        distance |= dict.fromkeys(new, distance[board] + 1)
        queue += new
    if goal.puzzle.size <= 16:
        starts = tiles.random_boards(SOLVED_BOARDS, seed=1, shape=goal.shape, goal=goal)
        for result in tiles.solve_all(starts, time_limit=1, progress=progress):
            distance |= {board: left for left, board in enumerate(reversed(result.boards())) if result.moves}
    nearest_first = sorted(distance, key=distance.__getitem__)
    return np.array([board.tiles for board in nearest_first], np.uint8), np.array([distance[b] for b in nearest_first])
