"""Pictures of Mario's levels and games, in plain shapes of our own."""

import itertools
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from fewest import mario, style
from fewest.core.errors import InputError, TooLargeError
from fewest.core.words import counted
from fewest.mario.level import BRICK, COIN, SCREEN, SOLID, WALKER, Cell
from fewest.mario.rules import State

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SKY, ROCK, GOLD = "#eef5fb", "#6f6f6f", "#f0c040"
MOST_COLUMNS, MOST_PIPE_ARROWS = 2000, 12
PIPE_ARROW = {"arrowstyle": "->", "color": style.TEAL, "linestyle": "--", "connectionstyle": "arc3,rad=0.15"}


def plot_level(
    subject: mario.Level | mario.LevelResult, *, columns: tuple[int, int] | None = None, ax: "Axes | None" = None
) -> "Axes":
    """Draw a level.

    Args:
        subject: A level; or a result, to see Mario's path too.
        columns: (first, end), to draw only some.
        ax: The axes to draw on. By default, those of a new figure.

    Returns:
        The axes.
    """
    level = subject.level if isinstance(subject, mario.LevelResult) else subject
    first, end = columns or (0, level.width)
    first, end = max(first, 0), min(end, level.width)
    if not 0 < end - first <= MOST_COLUMNS:
        raise TooLargeError(f"A picture can show 1 to {MOST_COLUMNS:,} columns. Choose them with columns=(first, end).")
    ax = style.axes(ax, width=11, height=min(1.5 + 10 * level.height / (end - first), 4.6), grid="")
    size = _scenery(level, first, end, ax)
    _things(level, range(first, end), _cells(level, WALKER, first, end), frozenset(), frozenset(), size, ax)
    walked = set(itertools.pairwise(subject.path or ())) if isinstance(subject, mario.LevelResult) else set()
    if len(level.pipes) <= MOST_PIPE_ARROWS:
        for (x, y), target in level.pipes.items():
            if first <= min(x, target[0]) and max(x, target[0]) < end and ((x, y - 1), target) not in walked:
                ax.annotate("", target, (x, y), arrowprops=PIPE_ARROW)
    ax.plot(*level.start, "s", color=style.BLUE, markersize=0.8 * size, label="start")
    if isinstance(subject, mario.LevelResult):
        path = np.array(subject.path or [level.start], float)
        warps = 1 + np.flatnonzero(np.abs(np.diff(path, axis=0)).max(axis=1, initial=0) > 1)
        ax.plot(
            *np.insert(path, warps, np.nan, axis=0).T,
            color=style.BLUE,
            linewidth=np.clip(size / 5, 1, 2.2),
            label="path",
        )
        for number, warp in enumerate(warps if len(warps) <= MOST_PIPE_ARROWS else [], 1):
            if first <= path[warp - 1 : warp + 1, 0].min() and path[warp - 1 : warp + 1, 0].max() < end:
                _warp_taken(path[warp - 1], path[warp], number, ax)
        ax.set_title(style.literal(subject.headline(counted(subject.length or 0, "tick"))), size=11)
    style.legend_below(ax, columns=9, marker_size=7)
    return ax


def screens(result: mario.LevelResult) -> Iterator["Figure"]:
    """What Mario's screen shows at each tick, on one figure that is drawn again each time."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4.4, min(0.75 + 4.2 * result.level.height / SCREEN, 6)), dpi=90)
    ax = figure.add_axes((0.02, 0.1, 0.96, 0.78))
    for tick, state in enumerate(result.states()):
        ax.clear()
        _screen(result.level, state, ax)
        ax.set_title(f"tick {tick}" + (f", coins {state.coins}" if result.level.count(COIN) else ""), size=10)
        yield figure


def plot_game(result: mario.GameResult, *, ax: "Axes | None" = None) -> "Axes":
    """The macro-graph: each edge with its gain in coins, each node with the most wealth, and the plan in bold.

    Args:
        result: What `mario.solve_game` returns.
        ax: The axes to draw on. By default, those of a new figure.

    Returns:
        The axes.
    """
    if not result.wealth:
        raise InputError("The search ended before it had the macro-graph.")
    levels, ax = len(result.wealth) // 2, style.axes(ax, width=11, height=3.6, grid="")
    used = {attempt._replace(times=1) for attempt in result.plan or ()}

    def place(node: int) -> tuple[float, float]:
        return node / 2, node % 2

    for edge in result.edges:
        (x, y), (to_x, to_y) = place(edge.source), place(edge.target)
        colour, width = (
            style.GREEN if edge.attempt.outcome == "won" else style.VERMILION,
            2.6 if edge.attempt in used else 0.8,
        )
        arrow = {"arrowstyle": "-|>", "color": colour, "linewidth": width, "shrinkA": 17, "shrinkB": 17}
        label_at = ((x + to_x) / 2, (y + to_y) / 2)
        if edge.source == edge.target:
            side = 1 if y else -1
            ax.plot(x, y + 0.2 * side, "o", markersize=22, color=colour, markerfacecolor="none", markeredgewidth=width)
            label_at = (x, y + 0.46 * side)
        else:
            ax.annotate("", (to_x, to_y), (x, y), arrowprops=arrow)
        box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        ax.text(*label_at, f"{edge.gain:+}", color=colour, ha="center", va="center", size=9, bbox=box)
    for node in sorted({0, 2 * levels, *(end for edge in result.edges for end in edge[:2])}):
        wealth = result.wealth[node]
        ax.plot(*place(node), "o", markersize=32, color=SKY, markeredgecolor=ROCK, zorder=4)
        text = {math.inf: "∞", -math.inf: "none"}.get(wealth) or f"{wealth:,}"
        ax.text(*place(node), text, ha="center", va="center_baseline", size=10, zorder=5)
    for colour, width, label in (
        (style.GREEN, 1, "to the flag"),
        (style.VERMILION, 1, "a death"),
        ("black", 2.6, "in the plan"),
    ):
        ax.plot([], [], color=colour, linewidth=width, label=label)
    ax.set_xticks(range(levels + 1), [*(f"level {number}" for number in range(levels)), "rescue"])
    ax.set_yticks([0, 1], ["start", "checkpoint"])
    ax.set(
        xlim=(-0.4, levels + 0.4),
        ylim=(-0.65, 1.65),
        xlabel="each node shows the most wealth that reaches it, in coins",
    )
    style.legend_below(ax)
    return ax


def _warp_taken(source: Any, target: Any, number: int, ax: "Axes") -> None:
    arrow = {"arrowstyle": "-|>", "color": style.ORANGE, "linewidth": 1.6, "connectionstyle": "arc3,rad=0.22"}
    ax.annotate("", target, source, arrowprops=arrow)
    tag = {"boxstyle": "circle,pad=0.15", "facecolor": style.ORANGE, "linewidth": 0}
    ax.text(source[0], source[1], str(number), ha="center", va="center", size=10, bbox=tag, zorder=6)
    ax.plot([], [], color=style.ORANGE, label="warp, in order" if number == 1 else "")


def _screen(level: mario.Level, state: State, ax: "Axes") -> None:
    columns = range(state.camera, min(state.camera + SCREEN, level.width))
    size = _scenery(level, columns.start, columns.stop, ax, span=SCREEN)
    _things(level, columns, [walker[:2] for walker in state.walkers], state.taken, state.open_doors, size, ax)
    ax.plot(state.x, state.y, "s", color=style.BLUE, markersize=0.8 * size)
    ax.set(xlabel="", ylabel="", yticks=[])


def _cells(level: mario.Level, tile: str, first: int, end: int) -> list[Cell]:
    return [(x, y) for x in range(first, end) for y in range(level.height) if level.tile(x, y) == tile]


def _scenery(level: mario.Level, first: int, end: int, ax: "Axes", span: int = 0) -> float:
    """What never moves. Returns about how many points wide a cell comes out."""
    from matplotlib.colors import ListedColormap

    def kind(x: int, y: int) -> int:
        return 3 if (x, y) in level.pipes else 2 if level.tile(x, y) == BRICK else level.tile(x, y) in SOLID

    grid = [[kind(x, y) for x in range(first, end)] for y in range(level.height)]
    colours, extent = (
        ListedColormap([SKY, ROCK, style.BROWN, style.GREEN]),
        (first - 0.5, end - 0.5, level.height - 0.5, -0.5),
    )
    ax.imshow(grid, cmap=colours, vmin=0, vmax=3, extent=extent, interpolation="nearest")
    ax.set(xlabel="x", ylabel="y", xlim=(first - 0.5, first + (span or end - first) - 0.5), autoscale_on=False)
    style.whole_ticks(ax.xaxis, ax.yaxis)
    box = ax.get_window_extent()
    size = float(min(box.width / (span or end - first), box.height / level.height) * 72 / ax.figure.dpi)

    if first <= level.flag < end:
        ax.axvspan(level.flag - 0.5, level.flag + 0.5, color=style.GREEN, alpha=0.3, linewidth=0, label="flag")
    if level.checkpoint and first <= level.checkpoint[0] < end:
        ax.plot(*level.checkpoint, "P", color=style.INDIGO, markersize=0.8 * size, label="checkpoint")
    barred = [
        (x, y)
        for x in level.loops
        if first <= x < end
        for y in range(level.height)
        if y not in level.loops[x] and not kind(x, y)
    ]
    _marks(ax, barred, "<", style.PURPLE, size, "loop command")
    if any(first <= x < end for x, _ in level.pipes):
        ax.plot([], [], "s", color=style.GREEN, label="pipe")
    return size


def _things(
    level: mario.Level,
    columns: range,
    walkers: list[Cell],
    taken: frozenset[Cell],
    opened: frozenset[int],
    size: float,
    ax: "Axes",
) -> None:
    coins = [cell for cell in _cells(level, COIN, columns.start, columns.stop) if cell not in taken]
    spinies = [cells[door in opened] for door, cells in enumerate(level.doors)]
    _marks(ax, coins, "o", GOLD, 0.8 * size, "coin")
    _marks(ax, walkers, "^", style.VERMILION, size, "walker")
    _marks(ax, [cell for cell in spinies if cell[0] in columns], "X", style.WINE, size, "Spiny")


def _marks(ax: "Axes", cells: list[Cell], marker: str, colour: str, size: float, label: str) -> None:
    if cells:
        ax.plot(*zip(*cells, strict=True), marker, color=colour, markersize=max(0.8 * size, 2), label=label)
