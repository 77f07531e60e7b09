"""Grids with terrain. A step costs what the cell that it enters costs; a diagonal one costs that times the root of 2.

A diagonal step cuts no corner: both cells beside it must be open, as in the MovingAI benchmarks (Sturtevant, 2012). A
state is (row, column). The terrain has a wall all round it, so a step needs no test for the edge.
"""

import copy
import functools
import math
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from fewest import text as plain
from fewest.compiler.intrinsics import u64
from fewest.compiler.jit import Array, frozen
from fewest.core import picture
from fewest.core.cells import checked_cell
from fewest.core.errors import InputError
from fewest.core.picture import Picture, Raster
from fewest.core.words import located, quoted
from fewest.domains import reading
from fewest.runtime.jobs import Job
from fewest.search.instance import Instance
from fewest.search.protocol import BuiltIn, Cost, Domain, Heuristic

MOVES = ("R", "D", "L", "U", "DR", "DL", "UL", "UR")
DOWN, RIGHT = frozen(np.array([0, 1, 0, -1, 1, 1, -1, -1])), frozen(np.array([1, 0, -1, 0, 1, -1, -1, 1]))
# With only 40 binary places, sums of it are exact. So paths of equal cost tie, and rounding reopens nothing.
ROOT_2 = round(math.sqrt(2) * 2**40) / 2**40
SYMBOLS = dict.fromkeys(". SEG", 1.0) | dict.fromkeys("#@", math.inf) | {str(cost): cost for cost in range(1, 10)}


class Terrain(Domain):
    cost_type = np.float64

    def __init__(self, costs: Array, diagonal: bool) -> None:
        self.costs, self.move_count = frozen(np.pad(costs, 1, constant_values=math.inf)), 8 if diagonal else 4
        open_costs = costs[costs < math.inf]
        self.least_cost = float(open_costs.min()) if open_costs.size else 1.0
        self.undirected = bool((open_costs == self.least_cost).all())
        self.whole_costs = not diagonal and not (open_costs % 1).any()
        self.pays_ahead = 1  # Going back, a step pays for the cell that it leaves.

    def at(self, state: Array, down: int, right: int) -> Cost:
        return self.costs[u64(state[0] + 1 + down), u64(state[1] + 1 + right)]

    def allows(self, state: Array, move: int) -> bool:
        down, right = DOWN[move], RIGHT[move]
        return bool(self.at(state, down, right) + self.at(state, down, 0) + self.at(state, 0, right) < math.inf)

    def cost(self, state: Array, move: int) -> Cost:
        ground = self.at(state, DOWN[move] * self.pays_ahead, RIGHT[move] * self.pays_ahead)
        return ground if move < 4 else ground * ROOT_2

    def apply(self, state: Array, move: int) -> None:
        state[0] += DOWN[move]
        state[1] += RIGHT[move]

    def reversed(self) -> "Terrain":
        backward = copy.copy(self)
        backward.pays_ahead = 0
        return backward


class OpenGround(BuiltIn):
    """The cost if there were no walls, and all ground were the cheapest. A diagonal step saves `saving` on two."""

    whole = False

    def __init__(self, ground: "Ground", backward: bool, job: Job, saving: float) -> None:
        self.row, self.column = (ground.start if backward else ground.goal).tolist()
        self.saving, self.scale = saving, ground.domain.least_cost
        self.admissible = self.consistent = saving > 0 or ground.domain.move_count == 4

    def estimate(self, domain: Any, state: Array) -> Cost:
        down, right = abs(state[0] - self.row), abs(state[1] - self.column)
        return self.scale * (down + right - self.saving * min(down, right))


class Euclidean(OpenGround):
    def estimate(self, domain: Any, state: Array) -> Cost:
        down, right = float(state[0] - self.row), float(state[1] - self.column)
        return self.scale * math.sqrt(down * down + right * right) * (1 - 1e-12)  # ROOT_2 may be a little short.


class Ground(Instance):
    domain: Terrain
    goal: Array
    heuristics: ClassVar[dict[str, Callable[..., Heuristic]]] = {
        "manhattan": functools.partial(OpenGround, saving=0.0),
        "octile": functools.partial(OpenGround, saving=2 - ROOT_2),
        "euclidean": functools.partial(Euclidean, saving=1.0),
    }
    shows_route = True

    def __init__(self, terrain: Terrain, start: Any, goal: Any) -> None:
        costs = terrain.costs[1:-1, 1:-1]
        ends = [checked_cell(cell, role, costs.shape, "grid") for cell, role in ((start, "start"), (goal, "goal"))]
        for cell, role in zip(ends, ("start", "goal"), strict=True):
            if costs[cell] == math.inf:
                raise InputError(f"The {role} {cell} is inside a wall. Choose an open cell, as in --{role} R,C.")
        super().__init__(terrain, *(np.array(cell, np.int32) for cell in ends))
        self.default_heuristic, self.state_count = "octile" if terrain.move_count == 8 else "manhattan", costs.size

    def heuristics_to_compare(self) -> list[str]:
        return ["none", "euclidean", self.default_heuristic]

    def move_name(self, state: Array, move: int) -> str:
        return MOVES[move]

    def spot(self, state: Array) -> tuple[float, float]:
        row, column = state.tolist()
        return column + 0.5, row + 0.5

    def picture(self, path: list[Array]) -> Picture:
        costs = self.domain.costs[1:-1, 1:-1]
        is_open, least = costs < math.inf, self.domain.least_cost
        share = (np.where(is_open, costs, least) - least) / max(costs[is_open].max() - least, 1e-300)
        colours = np.where(is_open[..., None], 247 - share[..., None] * [27, 77, 167], 77).astype(np.uint8)
        way = picture.route(list(map(self.spot, path)), self.spot(self.goal), max(0.8, max(costs.shape) / 32))
        return Picture(costs.shape[1], costs.shape[0], [Raster(colours), *way])


def grid(terrain: Any, start: Any = None, goal: Any = None, *, diagonal: bool | None = None) -> Ground:
    """The cheapest way across a grid. Moves are R, D, L and U, and diagonals such as DR.

    Its heuristics are 'manhattan', 'octile' and 'euclidean'. With diagonals, 'manhattan' is not admissible.

    Args:
        terrain: A table of each cell's cost, with inf or None for a wall. Or a drawing: '.' costs 1, a digit its value,
            '#' is a wall, and S and G mark the ends. Or a MovingAI map, as text or as a Path.
        start: (row, column). By default it is the cell that is marked, or else the first corner.
        goal: Likewise, or else the last corner.
        diagonal: Whether there are eight moves. By default only a MovingAI map has them.

    Returns:
        An instance, for `search.solve`.

    Examples:
        >>> search.solve(domains.grid(["S9G", "111"]), compiled=False).length
        4
    """
    if isinstance(terrain, os.PathLike):
        with located(terrain):
            return grid(plain.read(terrain), start, goal, diagonal=diagonal)
    if isinstance(terrain, list | tuple) and terrain and all(isinstance(row, str) for row in terrain):
        terrain = "\n".join(terrain)
    costs, marks, is_benchmark = (
        _parse(plain.tidy(terrain)) if isinstance(terrain, str) else (_table(terrain), {}, False)
    )
    start = marks.get("start", (0, 0)) if start is None else start
    goal = marks.get("goal", (len(costs) - 1, costs.shape[1] - 1)) if goal is None else goal
    return Ground(Terrain(costs, is_benchmark if diagonal is None else bool(diagonal)), start, goal)


def scenarios(path: str | os.PathLike[str]) -> list[Ground]:
    """Read a MovingAI scenario file.

    Args:
        path: The file. Its map must be beside it, under the name that it gives.

    Returns:
        An instance of `grid` for each of its rows.
    """

    @functools.cache
    def terrain(name: str) -> Terrain:
        beside = Path(path).with_name(re.split(r"[/\\]", name)[-1] or "map")
        if not beside.exists() and Path(path).with_suffix("").is_file():
            beside = Path(path).with_suffix("")
        with located(f"its map {beside}"):
            return Terrain(_parse(plain.read(beside))[0], diagonal=True)

    found = []
    with located(plain.name_of(path)):
        for number, line in plain.uncommented_lines(plain.read(path)):
            if not line.strip() or re.fullmatch(r"\s*version\s+[\d.]+\s*", line, re.I):
                continue
            with located(f"line {number}"):
                if not (match := re.fullmatch(r"\s*\d+\s+(.+?)((?:\s+\d{1,9}){6})\s+[\d.,eE+]+\s*", line)):
                    raise InputError("expected a bucket, a map, its width and height, two x and y, and a length.")
                ground, (width, height, x, y, goal_x, goal_y) = terrain(match[1]), map(int, match[2].split())
                if (height + 2, width + 2) != ground.costs.shape:
                    raise InputError(f"the scenario is for a map {width} wide and {height} high, and this one is not.")
                found.append(Ground(ground, (y, x), (goal_y, goal_x)))
        if not found:
            raise InputError("There is no scenario here.")
    return found


def read(source: str, start: str | None = None, goal: str | None = None, diagonal: bool | None = None) -> list[Ground]:
    """A drawing, a table of costs, a MovingAI map, or a .scen file with its map beside it."""
    if not source.lower().endswith(".scen"):
        return [reading.parsed(source, lambda text: grid(text, start, goal, diagonal=diagonal))]
    if start or goal or diagonal is False:
        raise InputError("A scenario file has its own starts and goals, and diagonal moves.")
    return scenarios(source)


def _parse(text: str) -> tuple[Array, dict[str, tuple[int, int]], bool]:
    """The costs, the marked ends, and whether it is a MovingAI map."""
    if re.search(r"^\s*height\s+\d+", text[:1000], re.I | re.M):
        from fewest.mazes.formats import find_maze
        from fewest.mazes.symbols import WALL

        return np.where(find_maze(text, "movingai").grid == WALL, math.inf, 1.0), {}, True
    text = text if "\n" in text.strip() else text.replace("/", "\n")
    lines = [(number, line.strip(" \t,;")) for number, line in enumerate(text.split("\n"), 1) if line.strip(" \t,;")]
    is_table = any(re.search(r"[,;\t]", line) for _, line in lines) or all(" " in line for _, line in lines)
    rows, marks = [], dict[str, tuple[int, int]]()
    for number, line in lines:
        cells = plain.fields(line) if is_table else list(line)
        rows.append([SYMBOLS.get(cell, math.inf if cell.lower() == "inf" else plain.number(cell)) for cell in cells])
        if None in rows[-1]:
            stray = quoted(cells[rows[-1].index(None)])
            raise InputError(f"line {number}: unknown cell {stray}. Use a cost, '.' for 1, '#' for a wall, S or G.")
        if len(cells) != len(rows[0]):
            raise InputError(
                f"line {number}: this row has {len(cells)} cells, but line {lines[0][0]} has {len(rows[0])}."
            )
        for column, role in (
            (c, "start" if cell == "S" else "goal") for c, cell in enumerate(cells) if cell in ("S", "E", "G")
        ):
            if marks.setdefault(role, (len(rows) - 1, column)) != (len(rows) - 1, column):
                raise InputError(f"line {number}: a second {role}. A grid has only one.")
    return _table(rows), marks, False


def _table(terrain: Any) -> Array:
    try:
        values = (
            np.ma.filled(terrain.astype(float), math.inf)
            if hasattr(terrain, "mask") and isinstance(terrain, np.ma.MaskedArray)
            else np.asarray(terrain)
        )
        costs = np.where(np.equal(values, None), math.inf, values).astype(float)  # type: ignore[call-overload]
    except (TypeError, ValueError):
        costs = np.zeros(0)
    if costs.ndim != 2 or not costs.size:
        raise InputError("A grid is a drawing, or a table of costs with rows of equal length. For a file, give a Path.")
    for cell in np.argwhere(~((costs > 0) & (costs <= 1e9) | (costs == math.inf)))[:1].tolist():
        raise InputError(
            f"The cell {tuple(cell)} costs {costs[tuple(cell)]:g}. A cost is above 0 and at most 10^9: never negative, "
            "and inf or '#' for a wall. For a table of 0 and 1, use a maze."
        )
    return costs
