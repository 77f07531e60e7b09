"""Drawing a still in points, so that its text has the size that was meant and its parts can be measured."""

from typing import TYPE_CHECKING, Any, NamedTuple

from fewest import style
from fewest.core import picture
from fewest.lab.watching.marks import ink_on
from fewest.lab.watching.tags import PADDING, PILL, width_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

EM = 12  # points, which is 18 pixels in a GIF
LINE = 1.3 * EM
OVER_ALL = 1e6  # a zorder
MARGINS = 6, 15  # what `output.as_png` leaves round its axes


class Room(NamedTuple):
    left: float
    top: float
    width: float
    height: float


def inches(width: float, height: float) -> tuple[float, float]:
    """The size of a figure whose sheet has this size."""
    return (width + MARGINS[0]) / 72, (height + MARGINS[1]) / 72


def sheet(ax: "Axes") -> Room:
    """Make the axes count in points, from the top left corner. They are given their final place first."""
    ax.set_axis_off()
    figure: Any = ax.figure.figure
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    ax.set_position(ax.get_position())
    width, height = ax.get_window_extent().size * 72 / figure.dpi
    ax.set(xlim=(0, width), ylim=(height, 0), autoscale_on=False)
    return Room(0, 0, width, height)


def window(ax: "Axes", room: Room, scale: float, left: float = 0, top: float = 0) -> "Axes":
    """Axes in a room of the sheet, which show a picture from (left, top) on, with `scale` points to its unit."""
    inner = ax.inset_axes(room, transform=ax.transData)
    inner.set(xlim=(left, left + room.width / scale), ylim=(top + room.height / scale, top), autoscale_on=False)
    inner.set_axis_off()
    return inner


def paint(ax: "Axes", shapes: list[picture.Shape], zorder: float = 0) -> None:
    """On a `window`."""
    before = set(ax.get_children())
    style.paint(ax, picture.Picture(0, 0, shapes), 0, 0)
    ax.set_aspect("auto")
    for artist in set(ax.get_children()) - before:
        artist.set_zorder(artist.get_zorder() + zorder)


def write(ax: "Axes", x: float, y: float, text: str, colour: str = picture.INK, **font: Any) -> None:
    """Centred on a point, unless `font` says otherwise."""
    usual: dict[str, Any] = {"ha": "center", "va": "center_baseline", "size": EM, "zorder": OVER_ALL}
    ax.text(x, y, style.literal(text), color=colour, **usual | font)


def pill_width(text: str) -> float:
    return max(width_of(text) + PADDING, PILL) * EM


def pill(ax: "Axes", x: float, y: float, text: str, colour: str, scale: float = 1) -> None:
    """A node with its number. `scale` is the points in a unit of the axes."""
    from matplotlib.patches import FancyBboxPatch

    width, height = pill_width(text) / scale, PILL * EM / scale
    corner, rounding = (x - width / 2, y - height / 2), f"round,pad=0,rounding_size={height / 2}"
    ax.add_artist(FancyBboxPatch(corner, width, height, rounding, fc=colour, lw=0, zorder=OVER_ALL - 1, clip_on=False))
    write(ax, x, y, text, ink_on(colour))


def wrapped(text: str, width: float, most_lines: int) -> list[str]:
    """Lines of at most this width. The last ends in an ellipsis if the text is too long."""
    lines = [""]
    for word in text.split():
        if lines[-1] and width_of(f"{lines[-1]} {word}") * EM > width:
            lines.append("")
        lines[-1] = f"{lines[-1]} {word}".lstrip()
    if len(lines) > most_lines:
        lines[most_lines - 1 :] = [" ".join(lines[most_lines - 1 :])]
    return [_within(line, width) for line in lines]


def _within(line: str, width: float) -> str:
    line = line[: int(width)]  # No letter is narrower than a point.
    while len(line) > 1 and width_of(line) * EM > width:
        line = line[:-2] + "…"
    return line
