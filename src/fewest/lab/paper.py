"""Tables and figures for a paper."""

import math
import numbers
import os
import pickle
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fewest import style
from fewest.core.errors import InputError, one_of, whole_number
from fewest.core.words import counted
from fewest.lab.comparing import statistics
from fewest.lab.comparing.runs import NEEDED
from fewest.runtime.files import write_whole

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from pandas import DataFrame

WIDTHS = {"column": 3.3, "page": 7.0}  # in inches, for a paper in two columns
POINTS, SMALL_POINTS = 8, 7
COLUMN_CHARACTERS = 52
# Matplotlib's own fonts are drawn as Type 3, which publishers refuse. STIX looks like Times, and comes with it.
_FONTS: dict[Any, Any] = {"pdf.fonttype": 42, "ps.fonttype": 42, "svg.fonttype": "none", "mathtext.fontset": "stix"}
_FAMILY = ["STIXGeneral", "DejaVu Serif"]
_HEADINGS = {
    "median_expanded": "Median nodes",
    "ratio_expanded": "Node ratio",
    "ratio_generated": "Generated ratio",
    "median_seconds": "Median seconds",
    "ratio_seconds": "Time ratio",
}
_DEFAULT = ("solved", "median_expanded", "ratio_expanded", "ratio_seconds")


def latex_table(
    table: "DataFrame",
    out: str | os.PathLike[str] | None = None,
    *,
    columns: list[str] | None = None,
    digits: int = 3,
    caption: str | None = None,
    label: str | None = None,
    escape_caption: bool = True,
) -> str:
    """A table in LaTeX, for the package booktabs.

    Args:
        table: Runs, their `summary`, or any other DataFrame. Intervals go in brackets under their figures.
        out: A file to write it to.
        columns: Which to show. For a summary, by default: solved, the median nodes, and the ratios of nodes and of
            time.
        digits: The significant digits of measured figures. Whole-number columns stay exact.
        caption: Makes it a float with this caption.
        label: For references to that float.
        escape_caption: All text is escaped, unless False lets the caption hold LaTeX.

    Returns:
        The LaTeX.
    """
    if not hasattr(table, "columns"):
        raise InputError(f"Expected runs, their summary or another DataFrame, not this {type(table).__name__}.")
    if label is not None and (caption is None or not re.fullmatch(r"[A-Za-z0-9:._-]+", str(label))):
        raise InputError(f"A label needs a caption, and holds only letters, digits and : . _ -, unlike {label!r}.")
    if set(NEEDED) <= set(table.columns) and not (columns and set(columns) <= set(table.columns)):
        table = statistics.summary(table)
    is_summary, digits = (
        {*_DEFAULT, "compared", "method", "mean_length"} <= set(table.columns),
        whole_number("The number of digits", digits, 1),
    )
    names = [
        name
        for name in table.columns
        if not (str(name).endswith(("_low", "_high")) and name.rpartition("_")[0] in table)
    ]
    if columns:
        shown = [name if name in table else one_of("column", name, list(map(str, table.columns))) for name in columns]
    else:
        shown = (
            [
                *(["method"] if table["method"].nunique() > 1 else []),
                *_DEFAULT,
                *(["mean_length"] if table["mean_length"].nunique() > 1 else []),
            ]
            if is_summary
            else names
        )
    is_numbered = table.index.dtype.kind == "i" and table.index.name is None
    cells = [] if is_numbered else [_column(table.index.name or "", table.index.to_flat_index().to_series(), digits)]
    for name in shown:
        ends = [table[f"{name}_{end}"] for end in ("low", "high") if f"{name}_low" in table and f"{name}_high" in table]
        cells.append(_column(name, table[name], digits, *ends))

    aligned, heading, *rows = zip(*cells, strict=True)
    lines = [rf"\begin{{tabular}}{{@{{}}{''.join(aligned)}@{{}}}}", r"\toprule", _row(heading), r"\midrule"]
    for figures, intervals in zip(rows[::2], rows[1::2], strict=True):
        lines += [_row(figures), *([_row(intervals)] if any(intervals) else [])]
    lines += [r"\bottomrule", r"\end{tabular}"]
    if is_summary:
        lines += ["", rf"\smallskip{{\footnotesize {_escaped(_basis(table))}\par}}"]
    if caption is not None:
        marks = [
            rf"\caption{{{_escaped(caption) if escape_caption else caption}}}",
            *([rf"\label{{{label}}}"] if label else []),
        ]
        widths = (max(len(re.sub(r"\\scriptsize|[{}\[\],.-]", "", cell)) for cell in column) + 2 for column in cells)
        kind = "table*" if sum(widths) > COLUMN_CHARACTERS else "table"  # The first spans both columns of a page.
        lines = [rf"\begin{{{kind}}}", r"\centering\small", *marks, r"\smallskip", *lines, rf"\end{{{kind}}}"]
    text = "\n".join([r"% Needs \usepackage{booktabs}.", *lines, ""])
    if out is not None:
        write_whole(_in_a_folder(out), text)
    return text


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
            own.savefig(path := _in_a_folder(out), dpi=300)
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


def _in_a_folder(out: str | os.PathLike[str]) -> Path:
    (path := Path(out).expanduser()).parent.mkdir(parents=True, exist_ok=True)
    return path


def _column(name: object, values: Any, digits: int, *ends: Any) -> list[str]:
    """Its alignment, its heading, and for each row the figure and its interval."""
    words = _HEADINGS.get(str(name)) or str(name).replace("_", " ")
    cells = ["r" if values.dtype.kind in "iuf" else "l", _escaped(words[:1].upper() + words[1:])]
    is_count = str(name) in ("median_expanded", "median_generated")
    for row, value in enumerate(values):
        value = int(value) if is_count and value < 10**digits and value % 1 == 0 else value
        low, high = (
            (
                _cell(int(end.iloc[row]) if is_count and end.iloc[row] < 10**digits else end.iloc[row], digits)
                for end in ends
            )
            if ends
            else ("", "")
        )
        cells += [_cell(value, digits), rf"{{\scriptsize[{low}--{high}]}}" if low != high else ""]
    return cells


def _cell(value: Any, digits: int) -> str:
    import pandas as pd

    if pd.isna(value) is True:
        return "--"
    if not isinstance(value, numbers.Real) or isinstance(value, bool):
        return _escaped(", ".join(map(str, value)) if isinstance(value, tuple) else value)
    sign, size = ("$-$" if value < 0 else ""), abs(value)
    if isinstance(size, numbers.Integral) or size in (0, math.inf):
        return sign + (r"$\infty$" if size == math.inf else f"{int(size):,}")
    mantissa, _, exponent = f"{size:.{digits - 1}e}".partition("e")
    if not -5 < int(exponent) < 9:
        return rf"{sign}${mantissa}\times10^{{{int(exponent)}}}$"
    return f"{sign}{float(f'{mantissa}e{exponent}'):,.{max(digits - 1 - int(exponent), 0)}f}"


def _escaped(text: object) -> str:
    from pylatexenc.latexencode import unicode_to_latex

    one_line = " ".join(str(text).split())
    escaped: str = unicode_to_latex(one_line, unknown_char_policy="replace", unknown_char_warning=False)
    return escaped.replace("|", r"\textbar{}")


def _row(cells: tuple[str, ...]) -> str:
    line = " & ".join(cells)
    return (
        ("{}" if line.startswith(("[", "*", "(")) else "") + line + r" \\"
    )  # The line before would take those as its options.


def _basis(summary: "DataFrame") -> str:
    compared, left_out = (int(summary[name].iloc[0]) for name in ("compared", "left_out"))
    text = f"Over the {counted(compared, 'puzzle')} that all solved" + (f"; {left_out:,} left out" if left_out else "")
    if not summary.attrs:
        return f"{text}."
    level, base = f"{100 * summary.attrs['confidence']:g}%", summary.attrs["baseline"]
    return f"{text}. Ratios are geometric means, paired against {base}. Brackets hold {level} intervals."
