"""Figures for a paper."""

import math
import numbers
import os
import pickle
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fewest import style
from fewest.core.errors import InputError, one_of
from fewest.lab import output

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

WIDTHS = {"column": 3.3, "page": 7.0}  # in inches, for a paper in two columns
POINTS, SMALL_POINTS = 8, 7
# Matplotlib's own fonts are drawn as Type 3, which publishers refuse. STIX looks like Times, and comes with it.
_FONTS: dict[Any, Any] = {"pdf.fonttype": 42, "ps.fonttype": 42, "svg.fonttype": "none", "mathtext.fontset": "stix"}
_FAMILY = ["STIXGeneral", "DejaVu Serif"]


def save_figure(
    plot: "Axes | Figure", out: str | os.PathLike[str], *, width: str | float = "column", height: float | None = None
) -> Path:
    """Save a plot at its printed size, with text of 8 points in an embedded font. The plot itself is not changed.

    Args:
        plot: What a plot returns, or a figure.
        out: The file. Its ending gives the format, such as .pdf.
        width: 'column' (3.3 inches), 'page' (7 inches), or inches.
        height: In inches. By default it follows from the plot.

    Returns:
        The file's path.
    """
    import matplotlib as mpl
    import matplotlib.pyplot as plt

    if not isinstance(figure := getattr(plot, "figure", None), mpl.figure.Figure):
        raise InputError(f"Expected what a plot returns, or a figure, not this {type(plot).__name__}.")
    inches = WIDTHS[one_of("width", width, WIDTHS)] if isinstance(width, str) else width
    if not all(isinstance(size, numbers.Real) and 1 <= float(size) <= 100 for size in (inches, height or 1)):
        raise InputError(f"A figure's width and height are 1 to 100 inches, not {width!r} and {height!r}.")
    one_of("ending", Path(out).suffix.lstrip(".").lower(), figure.canvas.get_supported_filetypes())

    own = pickle.loads(pickle.dumps(figure))
    try:
        with mpl.rc_context(_FONTS):
            # Text keeps its size while the rest shrinks, so a narrow figure must be taller than in proportion.
            old_width, old_height = own.get_size_inches()
            own.set_size_inches(inches, height or max(old_height * min(1.5 * inches / old_width, 0.75), 1.2))
            _restyle(own, is_narrow=inches < 5)
            own.savefig(path := output.in_a_folder(out), dpi=300)
    finally:
        plt.close(own)
    return path


def _restyle(figure: "Figure", is_narrow: bool) -> None:
    from matplotlib.text import Text
    from matplotlib.ticker import MaxNLocator, NullFormatter

    figure.set_layout_engine("constrained")
    for ax in figure.axes:
        ax.tick_params(which="both", labelsize=SMALL_POINTS, labelfontfamily=_FAMILY[0])
        if is_narrow and ax.get_xscale() == "log" and math.log10(max(ax.get_xlim()) / min(ax.get_xlim())) < 1.2:
            ax.xaxis.set_major_locator(MaxNLocator(4))  # Within a decade, every small tick would have a label.
            ax.xaxis.set_major_formatter("{x:,g}")
            ax.xaxis.set_minor_formatter(NullFormatter())
        for line in ax.lines:
            line.set(markersize=0.7 * line.get_markersize(), linewidth=0.7 * line.get_linewidth())
        for dots in ax.collections:
            if hasattr(dots, "set_sizes"):
                dots.set_sizes(dots.get_sizes() / 2)  # type: ignore[attr-defined]
        if ax.get_legend() and ax.get_legend_handles_labels()[0]:
            longest = max(map(len, ax.get_legend_handles_labels()[1]))
            columns = min(max((52 if is_narrow else 100) // (longest + 5), 1), 4)
            style.legend_below(ax, columns, points=SMALL_POINTS, drop=0.4)
    larger = {text for ax in figure.axes for text in (ax.xaxis.label, ax.yaxis.label, ax.title)}
    for text in figure.findobj(Text):
        text.set(fontfamily=_FAMILY, fontsize=POINTS if text in larger else SMALL_POINTS, wrap=text in larger)
