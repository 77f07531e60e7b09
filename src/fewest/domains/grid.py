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
from fewest.compiler.jit import Array, allocating, frozen
from fewest.core import picture
from fewest.core.cells import checked_cell
from fewest.core.errors import InputError
from fewest.core.picture import Picture, Raster
from fewest.core.result import Result
from fewest.core.words import located
from fewest.domains import reading
from fewest.runtime.jobs import Job
from fewest.search.instance import Instance
from fewest.search.protocol import BuiltIn, Cost, Domain, Heuristic
from fewest.text.lines import lines_in

MOVES = ("R", "D", "L", "U", "DR", "DL", "UL", "UR")
DOWN, RIGHT = frozen(np.array([0, 1, 0, -1, 1, 1, -1, -1])), frozen(np.array([1, 0, -1, 0, 1, -1, -1, 1]))
# With only 40 binary places, sums of it are exact. So paths of equal cost tie, and rounding reopens nothing.
ROOT_2 = round(math.sqrt(2) * 2**40) / 2**40
MOST_CELLS = 10**8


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


class Shores(Terrain):
    """Terrain with water, which can be entered only from water; or with diagonal steps that may cut a corner."""

    def __init__(self, costs: Array, diagonal: bool, water: Array, cuts_corners: bool) -> None:
        super().__init__(costs, diagonal)
        self.water, self.cuts_corners = frozen(np.pad(water, 1)), cuts_corners
        self.undirected = self.undirected and not water.any()

    def is_wet(self, state: Array, down: int, right: int) -> bool:
        return bool(self.water[u64(state[0] + 1 + down), u64(state[1] + 1 + right)])

    def is_open(self, state: Array, down: int, right: int, swims: bool) -> bool:
        return bool(self.at(state, down, right) < math.inf and (swims or not self.is_wet(state, down, right)))

    def allows(self, state: Array, move: int) -> bool:
        down, right = DOWN[move], RIGHT[move]
        swims = self.is_wet(state, 0, 0) if self.pays_ahead else self.is_wet(state, down, right)
        if not (self.is_open(state, 0, 0, swims) and self.is_open(state, down, right, swims)):
            return False
        return self.cuts_corners or (self.is_open(state, down, 0, swims) and self.is_open(state, 0, right, swims))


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
    published: float | None = None  # a scenario's length

    def __init__(self, terrain: Terrain, start: Any, goal: Any) -> None:
        costs = terrain.costs[1:-1, 1:-1]
        ends = [checked_cell(cell, role, costs.shape, "grid") for cell, role in ((start, "start"), (goal, "goal"))]
        for cell, role in zip(ends, ("start", "goal"), strict=True):
            if costs[cell] == math.inf:
                raise InputError(f"The {role} {cell} is inside a wall. Choose an open cell, as in --{role} R,C.")
        super().__init__(terrain, *(np.array(cell, np.int32) for cell in ends))
        self.default_heuristic, self.state_count = "octile" if terrain.move_count == 8 else "manhattan", costs.size

    def unview_simpler(self) -> tuple[Callable[[Any, Array], Array], Any]:
        return _if_inside, self.domain.costs[1:-1, 1:-1].shape

    def starting_at(self, state: Array) -> Any:
        other = super().starting_at(state)
        other.published = None
        return other

    def heuristics_to_compare(self) -> list[str]:
        return ["none", "euclidean", self.default_heuristic]

    def result(self, moves: list[int] | None, path: list[Array], **fields: Any) -> Result:
        is_proved = fields["status"] in ("optimal", "unsolvable")
        if self.published and is_proved and not math.isclose(fields["length"] or 0, self.published, abs_tol=0.01):
            fields["note"] = f"{fields['note']} The scenario's published length is {self.published:g}.".strip()
        return super().result(moves, path, **fields)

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


@allocating
def _if_inside(shape: tuple[int, int], cell: Array) -> Array:
    if cell.size != 2 or not (0 <= cell[0] < shape[0] and 0 <= cell[1] < shape[1]):
        raise ValueError("that is a row and a column of the grid")
    return cell


def grid(
    terrain: Any,
    start: Any = None,
    goal: Any = None,
    *,
    diagonal: bool | None = None,
    cut_corners: bool = False,
    symbols: Any = None,
) -> Ground:
    """The cheapest way across a grid. Moves are R, D, L and U, and diagonals such as DR.

    Its heuristics are 'manhattan', 'octile' and 'euclidean'. With diagonals, 'manhattan' is not admissible.

    Args:
        terrain: A table of each cell's cost, with inf or None for a wall. Or a drawing: '.' costs 1, a digit its value,
            '#' is a wall, and S and G mark the ends. Or a table of 0 for open and 1 for a wall. Or a MovingAI map,
            as text or as a Path.
        start: (row, column). By default it is the cell that is marked, or else the first corner.
        goal: Likewise, or else the last corner.
        diagonal: Whether there are eight moves. By default only a MovingAI map has them.
        cut_corners: Give it diagonal moves that may pass beside a wall, or between two.
        symbols: Your own, as a maze takes them: 'wall=X open=. start=s end=e'.

    Returns:
        An instance, for `search.solve`.

    Examples:
        >>> search.solve(domains.grid(["S9G", "111"]), compiled=False).length
        4
    """
    from fewest.domains import grid_formats as formats  # which imports all of `mazes`

    if isinstance(terrain, os.PathLike):
        with located(terrain):
            return grid(plain.read(terrain), start, goal, diagonal=diagonal, cut_corners=cut_corners, symbols=symbols)
    if isinstance(terrain, list | tuple) and terrain and all(isinstance(row, str) for row in terrain):
        terrain = "\n".join(terrain)
    costs, marks, water = (
        formats.find_grid(plain.tidy(terrain), symbols)
        if isinstance(terrain, str)
        else formats.from_values(terrain, symbols)
    )
    start = marks.get("start", (0, 0)) if start is None else start
    goal = marks.get("goal", (len(costs) - 1, costs.shape[1] - 1)) if goal is None else goal
    diagonal = water is not None or cut_corners if diagonal is None else diagonal
    return Ground(_terrain(costs, bool(diagonal), water, bool(cut_corners)), start, goal)


def _terrain(costs: Array, diagonal: bool, water: Array | None, cuts_corners: bool = False) -> Terrain:
    if (wrong := np.argwhere(~((costs > 0) & (costs <= 1e9) | (costs == math.inf)))).size:
        cell = tuple(wrong[0].tolist())
        raise InputError(
            f"The cell {cell} costs {costs[cell]:g}. A cost is above 0 and at most 10^9: never negative, "
            "and inf or '#' for a wall."
        )
    water = np.zeros(costs.shape, bool) if water is None else water
    return Shores(costs, diagonal, water, cuts_corners) if cuts_corners or water.any() else Terrain(costs, diagonal)


def scenarios(path: str | os.PathLike[str]) -> list[Ground]:
    """Read a MovingAI scenario file.

    Args:
        path: The file. Its map must be beside it, under the name that it gives.

    Returns:
        An instance of `grid` for each of its rows.
    """
    from fewest.domains.grid_formats import find_grid

    @functools.cache
    def terrain(name: str, shape: tuple[int, int]) -> Terrain:
        beside = Path(path).with_name(re.split(r"[/\\]", name)[-1] or "map")
        if not beside.exists() and Path(path).with_suffix("").is_file():
            beside = Path(path).with_suffix("")
        with located(f"its map {beside}"):
            costs, _, water = find_grid(plain.read(beside))
        if shape != costs.shape and (shape == costs.shape[::-1] or not 0 < math.prod(shape) <= MOST_CELLS):
            raise InputError("the scenario is for a map {1} wide and {0} high, and this one is not.".format(*shape))
        # MovingAI's specification scales a map to its scenario's size.
        cells = np.ix_(*(np.arange(new) * old // new for new, old in zip(shape, costs.shape, strict=True)))
        return _terrain(costs[cells], True, None if water is None else water[cells])

    found = []
    with located(plain.name_of(path)):
        for number, line in lines_in(plain.read(path)):
            if not line.strip() or re.fullmatch(r"\s*version\s+[\d.]+\s*", line, re.I):
                continue
            with located(f"line {number}"):
                if not (match := re.fullmatch(r"\s*\d+\s+(.+?)((?:\s+\d{1,9}){6})\s+([\d.,eE+]+)\s*", line)):
                    raise InputError("expected a bucket, a map, its width and height, two x and y, and a length.")
                width, height, x, y, goal_x, goal_y = map(int, match[2].split())
                found.append(Ground(terrain(match[1], (height, width)), (y, x), (goal_y, goal_x)))
                found[-1].published = plain.number(match[3].replace(",", "."))
        if not found:
            raise InputError("There is no scenario here.")
    return found


def read(
    source: str,
    start: str | None = None,
    goal: str | None = None,
    diagonal: bool | None = None,
    cut_corners: bool = False,
    symbols: str | None = None,
) -> list[Ground]:
    """A drawing, a table of costs or of 0 and 1, a MovingAI map, or a .scen file with its map beside it."""
    if not source.lower().endswith(".scen"):
        options: dict[str, Any] = {"diagonal": diagonal, "cut_corners": cut_corners, "symbols": symbols}
        return [reading.parsed(source, lambda text: grid(text, start, goal, **options))]
    if start or goal or diagonal is False or cut_corners or symbols:
        raise InputError(
            "A scenario file has its own starts, goals and symbols, and diagonal moves that cut no corner."
        )
    return scenarios(source)
