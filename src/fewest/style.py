"""One look for every figure, and how a Picture is painted."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from fewest.core import picture
from fewest.core.picture import Box, Disc, Label, Line, Picture, Raster

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.legend import Legend

# Okabe and Ito's colours and Tol's, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, VERMILION = picture.BLUE, picture.ORANGE, picture.GREEN, picture.VERMILION
SKY, PURPLE, GREY = picture.SKY, picture.PURPLE, picture.GREY
INDIGO, OLIVE, WINE, TEAL, BROWN = "#332288", "#999933", "#882255", "#44aa99", "#8c613c"
PALETTE = (BLUE, ORANGE, GREEN, VERMILION, SKY, PURPLE, INDIGO, OLIVE, WINE, TEAL)
_INVISIBLE = "\u200b"
PUBLISHED = "#b5b5b5"
WIDTH_INCHES = 9.0

_FIXED = {
    "none": GREY,
    "misplaced": BLUE,
    "manhattan": VERMILION,
    "linear-conflict": GREEN,
    "walking-distance": OLIVE,
    "max(walking-distance,linear-conflict)": PURPLE,
    "pdb-5-5-5": TEAL,
    "max(pdb-5-5-5,walking-distance)": ORANGE,
    "pdb-6-6-3": SKY,
    "max(pdb-6-6-3,walking-distance)": SKY,
    "pdb-7-8": BLUE,
    "zpdb-7-8": INDIGO,
    "zpdb-6-6-6-6": INDIGO,
    "parent pruning": VERMILION,
    "with symmetry": ORANGE,
    "with circular": GREEN,
    "with starting order": PURPLE,
    "with automaton": SKY,
    "batched zpdb-7-8": INDIGO,
    "farthest-coin": ORANGE,
    "spanning-tree": BLUE,
    "permutations": VERMILION,
    "held-karp": BLUE,
    "a-star": ORANGE,
    "integer-program": GREEN,
}


def colours(labels: Iterable[str]) -> list[str]:
    """A heuristic has the same colour in every plot. Other labels take what is left of the palette."""
    fixed, used = [_FIXED.get(label) for label in labels], list[str]()
    for own in fixed:
        spare = (colour for colour in PALETTE if colour not in used and colour not in fixed)
        used.append(own if own and own not in used else next(spare, GREY))
    return used


def literal(text: object) -> str:
    """A user's label, which Matplotlib must not read as mathematics, nor hide from a legend for beginning with _."""
    return _INVISIBLE * str(text).startswith("_") + str(text).replace("$", r"\$")


def legend(ax: "Axes", **options: Any) -> "Legend":
    made = ax.legend(frameon=False, **options)
    for text in made.get_texts():
        text.set_text(text.get_text().removeprefix(_INVISIBLE))
    return made


def axes(ax: "Axes | None", height: float = 4.0, grid: str = "both", width: float = 8.0) -> "Axes":
    """These axes, or new ones, in the house"""
    if ax is None:
        import matplotlib.pyplot as plt

        _, ax = plt.subplots(figsize=(width, height), layout="constrained")
    ax.spines[["top", "right"]].set_visible(False)
    if grid:
        ax.grid(axis=grid, color="#8884", linewidth=0.6)  # type: ignore[arg-type]
    ax.set_axisbelow(True)
    return ax


def whole_ticks(*some: "Axis") -> None:
    from matplotlib.ticker import MaxNLocator

    for axis in some:
        axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 4, 5, 10]))


def legend_below(
    ax: "Axes", columns: int = 3, marker_size: float | None = None, points: float = 9, drop: float = 0.5
) -> None:
    """Under the axis label, where it hides no data. `drop` is in inches."""
    from matplotlib.transforms import ScaledTranslation

    below = ax.transAxes + ScaledTranslation(0, -drop, ax.figure.dpi_scale_trans)
    made = legend(
        ax,
        loc="upper right",
        bbox_to_anchor=(1, 0),
        bbox_transform=below,
        ncols=columns,
        fontsize=points,
    )
    if marker_size:
        for line in made.get_lines():
            line.set_markersize(marker_size or 0)


def draw_pictures(pictures: list[Picture], captions: list[str], ax: "Axes | None") -> "Axes":
    """In rows, each under its caption."""
    width, height = max(p.width for p in pictures), max(p.height for p in pictures)
    columns = int(np.clip(round(np.sqrt(2.5 * len(pictures) * (height + 1) / width)), 1, len(pictures)))
    rows = -(-len(pictures) // columns)
    columns = -(-len(pictures) // rows)
    gap = max(0.022 * columns * width, 0.3) if len(pictures) > 1 else 0
    right, bottom = columns * (width + gap), rows * (height + 2 * gap)
    inches = min(WIDTH_INCHES / right, 6 / bottom, 0.6)
    ax = axes(ax, width=max(right * inches, 4), height=bottom * inches + 0.5, grid="")
    ax.set(xlim=(0, right), ylim=(bottom, 0), aspect="equal")
    ax.set_axis_off()
    ax.set_autoscale_on(False)
    for number, (shown, caption) in enumerate(zip(pictures, captions, strict=True)):
        left = number % columns * (width + gap) + (gap + width - shown.width) / 2
        top = number // columns * (height + 2 * gap) + 1.5 * gap
        ax.text(left + shown.width / 2, top - 0.2 * gap, caption, ha="center", va="bottom", size=8, color=GREY)
        paint(ax, shown, left, top)
    return ax


def paint(ax: "Axes", shown: Picture, left: float, top: float) -> None:
    """On axes whose limits are set. A shape's zorder is its place in the picture."""
    from matplotlib.patches import Circle, Rectangle

    box, limits = ax.get_window_extent(), ax.viewLim
    points = min(box.width / abs(limits.width), box.height / abs(limits.height)) * 72 / ax.figure.dpi  # in a unit
    for zorder, shape in enumerate(shown.shapes):
        match shape:
            case Box(x, y, across, down, colour):
                ax.add_patch(Rectangle((left + x, top + y), across, down, color=colour, lw=0, zorder=zorder))
            case Disc(x, y, radius, colour):
                ax.add_patch(Circle((left + x, top + y), radius, color=colour, lw=0, zorder=zorder, clip_on=False))
            case Line(corners, colour, thickness):
                ax.plot(*np.add(corners, (left, top)).T, color=colour, lw=thickness * points, zorder=zorder)
            case Label(x, y, text, colour, size):
                font: dict[str, Any] = {"size": max(size * points, 1), "color": colour, "zorder": zorder}
                ax.text(left + x, top + y, literal(text), ha="center", va="center_baseline", **font)
            case Raster(cells):
                extent = (left, left + cells.shape[1], top + len(cells), top)
                ax.imshow(cells, extent=extent, interpolation="nearest", zorder=zorder)
