"""A lesson's plots, drawn again as SVG, in type that a room can read.

Some take long to compute. So each is saved beside the outline, under a name that changes with its cell and its picture.
"""

import hashlib
import io
import math
import re
from pathlib import Path
from typing import TYPE_CHECKING

from fewest import style
from fewest.core.errors import InputError
from fewest.course.slides.lesson import Lesson
from fewest.course.slides.outline import Reference

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

LEAST_PIXELS = 19  # of any text
LEAST_LINE_PIXELS, PALEST_LINE = 2, 0.72  # A projector loses a thinner or a paler one.
MOST_PIXELS_PER_POINT = 2.6
ROUNDS = 4
FONTS = "'DejaVu Sans',Verdana,sans-serif"  # Matplotlib measures text in the first, and the second is as wide.


class Plots:
    def __init__(self, lesson: Lesson, folder: Path) -> None:
        self._lesson, self._folder = lesson, folder
        self._shown: dict[Path, str] = {}

    def svg(self, reference: Reference, width: int, height: int) -> str:
        """What the cell draws, in at most so many pixels."""
        cell = self._lesson.cell(reference, "code")
        pictures = ["".join(output.get("data", {}).get("image/png", "").split()) for output in cell.outputs]
        digest = hashlib.sha256(repr((cell.source, "".join(pictures), width, height)).encode()).hexdigest()[:10]
        path = self._folder / (re.sub(r"[^\w-]", "-", reference.tag) + f"-{digest}.svg")
        if path not in self._shown:
            self._shown[path] = path.read_text("utf-8") if path.exists() else self._draw(reference, width, height)
        return self._shown[path]

    def save(self) -> None:
        """And remove those that no slide shows any more."""
        for path, svg in self._shown.items():
            self._folder.mkdir(exist_ok=True)
            path.write_text(svg, "utf-8")
        for path in set(self._folder.glob(f"*-{'[0-9a-f]' * 10}.svg")) - set(self._shown):
            path.unlink()

    def _draw(self, reference: Reference, width: int, height: int) -> str:
        with self._lesson.running(reference) as (value, figures):
            if figures:
                return _as_svg(figures[-1], width, height)
            if not hasattr(value, "picture_size"):
                raise InputError(f"{reference.place}: the cell with the tag {reference.tag} draws no figure.")
            value.wait()
            across, down = value.picture_size
            value.draw(ax := style.axes(None, down, "", across))
            value.close()
            ax.set_title("")  # It is the widget's status.
            return _as_svg(ax.figure, width, height)  # type: ignore[arg-type]


def _as_svg(figure: "Figure", width: int, height: int) -> str:
    import matplotlib as mpl

    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "fewest"}):
        scale = _fit(figure, width, height)
        figure.savefig(text := io.StringIO(), format="svg", bbox_inches="tight", pad_inches=0.04)
    svg = text.getvalue()[text.getvalue().index("<svg") :]
    svg = re.sub(r"<metadata>.*?</metadata>|<style.*?</style>", "", svg, flags=re.S)
    svg = re.sub(r"'DejaVu Sans'[^;\"]*", FONTS, svg)
    svg = re.sub(r'(width|height)="([\d.]+)pt"', lambda size: f'{size[1]}="{float(size[2]) * scale:.0f}"', svg, count=2)
    return re.sub(r"\s*\n\s*", " ", svg).strip() + "\n"


def _fit(figure: "Figure", width: int, height: int) -> float:
    """Returns the pixels in a point. Larger text makes the figure larger, so this takes a few rounds."""
    from matplotlib.text import Text

    if all(ax.get_aspect() == "auto" for ax in figure.axes):
        figure.set_figheight(figure.get_figwidth() * height / width)
    for axis in (axis for ax in figure.axes for axis in (ax.xaxis, ax.yaxis) if axis.get_scale() == "log"):
        axis.set_major_formatter(_without_exponent)
        axis.set_minor_formatter("")
    for _ in range(ROUNDS):
        figure.draw_without_rendering()
        box = figure.get_tightbbox().padded(0.04)
        scale = min(width / box.width / 72, height / box.height / 72, MOST_PIXELS_PER_POINT)
        for text in figure.findobj(Text):
            text.set_fontsize(max(float(text.get_fontsize()), LEAST_PIXELS / scale))
    for ax in figure.axes:
        _strengthen_lines(ax, scale)
    return float(scale)


def _strengthen_lines(ax: "Axes", scale: float) -> None:
    from matplotlib.colors import to_rgb

    for line in ax.lines:
        line.set_linewidth(max(line.get_linewidth(), LEAST_LINE_PIXELS / scale))
    if pale := [line for line in ax.lines if min(to_rgb(line.get_color())) > PALEST_LINE]:
        for line in pale:
            line.set_color((PALEST_LINE,) * 3)
        for text in ax.texts:  # A road's length is written across it.
            if text.get_text().isdecimal():
                text.set_bbox({"facecolor": "white", "linewidth": 0, "pad": 0})


def _without_exponent(value: float, _: float) -> str:
    """A raised exponent would be too small."""
    return f"{value:,.9g}" if value < 1e9 else f"1e{math.log10(value):.0f}"
