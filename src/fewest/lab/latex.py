"""Tables for a paper, in LaTeX."""

import itertools
import math
import numbers
import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from fewest.core.errors import InputError, one_of, whole_number
from fewest.core.words import counted
from fewest.lab import output
from fewest.lab.comparing import clocks, statistics
from fewest.lab.comparing.crossing import LABEL, Crossed, crossed
from fewest.lab.comparing.runs import NEEDED
from fewest.runtime.files import write_whole

if TYPE_CHECKING:
    from pandas import DataFrame

COLUMN_CHARACTERS = 52
_HEADINGS = {
    "median_expanded": "Median nodes",
    "ratio_expanded": "Node ratio",
    "ratio_generated": "Generated ratio",
    "ratio_seconds": "Time ratio",
    "seconds": "Wall seconds",
    "median_seconds": "Median wall s",
    "mean_seconds": "Mean wall s",
    "cpu_seconds": "CPU seconds",
    "median_cpu_seconds": "Median CPU s",
    "mean_cpu_seconds": "Mean CPU s",
}
_TIMES = {f"{kind}{clock}" for kind in ("", "median_", "mean_", "ratio_") for clock in clocks.CLOCKS}
_WHOLE = ("boards", "solved", "timeouts", "compared", "left_out")  # in a summary
_IN_PYTHON = r"$^\dagger$"
_DEFAULT = ("solved", "median_expanded", "ratio_expanded", "ratio_seconds")


def latex_table(
    table: "DataFrame | Mapping[str, DataFrame]",
    out: str | os.PathLike[str] | None = None,
    *,
    down: str | None = None,
    across: str | None = None,
    columns: list[str] | None = None,
    digits: int = 3,
    caption: str | None = None,
    label: str | None = None,
    escape_caption: bool = True,
) -> str:
    """A table in LaTeX, for the package booktabs.

    Args:
        table: Runs, their `summary`, or any other DataFrame. Intervals go in brackets under their figures. Or a dict of
            tables of runs, such as one for each domain, which go side by side under their names.
        out: A file to write it to.
        down: What tells the rows apart: 'method', 'heuristic', 'label', or any option or column of the runs. By default
            the label; or with `across`, the method.
        across: Likewise for groups of columns. Each group shows `columns`: by default the median nodes and time.
        columns: Which to show. For a summary, by default: solved, the median nodes, and the ratios of nodes and of
            time.
        digits: The significant digits of measured figures. Whole-number columns stay exact.
        caption: Makes it a float with this caption.
        label: For references to that float.
        escape_caption: All text is escaped, unless False lets the caption hold LaTeX.

    Returns:
        The LaTeX.
    """
    if not hasattr(table, "columns") and not isinstance(table, Mapping):
        raise InputError(f"Expected runs, their summary or another DataFrame, not this {type(table).__name__}.")
    if label is not None and (caption is None or not re.fullmatch(r"[A-Za-z0-9:._-]+", str(label))):
        raise InputError(f"A label needs a caption, and holds only letters, digits and : . _ -, unlike {label!r}.")
    digits = whole_number("The number of digits", digits, 1)
    if isinstance(table, Mapping) or down or across:
        above, cells, note = _in_groups(crossed(table, down, across), columns, digits)
    else:
        above, (cells, note) = [], _plain(table, columns, digits)

    aligned, heading, *rows = zip(*cells, strict=True)
    lines = [rf"\begin{{tabular}}{{@{{}}{''.join(aligned)}@{{}}}}", r"\toprule", *above, _row(heading), r"\midrule"]
    for figures, intervals in zip(rows[::2], rows[1::2], strict=True):
        lines += [_row(figures), *([_row(intervals)] if any(intervals) else [])]
    lines += [r"\bottomrule", r"\end{tabular}"]
    if note:
        lines += ["", rf"\smallskip{{\footnotesize {note}\par}}"]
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
        write_whole(output.in_a_folder(out), text)
    return text


def _plain(table: "DataFrame", columns: list[str] | None, digits: int) -> tuple[list[list[str]], str]:
    """The columns, and the note under them."""
    if set(NEEDED) <= set(table.columns) and not (columns and set(columns) <= set(table.columns)):
        table = statistics.summary(table)
    is_summary = {*_DEFAULT, "compared", "method", "mean_length"} <= set(table.columns)
    if columns:
        shown = _checked(columns, table)
    elif is_summary:
        varies = [name for name in ("method", "mean_length") if table[name].nunique() > 1]
        shown = [name for name in ("method", *_DEFAULT, "mean_length") if name in _DEFAULT or name in varies]
    else:
        ends = {f"{name}_{end}" for name in table.columns for end in ("low", "high")}
        shown = [name for name in table.columns if name not in ends]
    is_numbered = table.index.dtype.kind == "i" and table.index.name is None
    cells = [] if is_numbered else [_column(table.index.name or "", table.index.to_flat_index().to_series(), digits)]
    cells += [_marked(table, name, digits, intervals=True) for name in shown]
    notes = [_escaped(_basis(table))] if is_summary else []
    return cells, " ".join([*notes, *_notes_on_times([table], shown)])


def _in_groups(table: Crossed, columns: list[str] | None, digits: int) -> tuple[list[str], list[list[str]], str]:
    """The lines above the heading, the columns, and the note under them."""
    import pandas as pd

    groups = list(table.groups.values())
    has_cpu = all(set(group["clock"].dropna()) == {clocks.CLOCKS["cpu_seconds"]} for group in groups)
    shown = columns or ["median_expanded", "median_cpu_seconds" if has_cpu else "median_seconds"]
    _checked(shown, pd.concat(groups))
    cells = [_column("" if table.down == LABEL else table.down, pd.Series(table.rows), digits)]
    for group in groups:
        full = group.reindex(columns=list(dict.fromkeys([*group.columns, *shown])))  # One may lack a counter.
        cells += [_marked(full, name, digits, intervals=False) for name in shown]
    above = []
    for level in range(len(next(iter(table.groups)))):
        spans, rules, first = [""], "", 2
        for name, members in itertools.groupby(table.groups, lambda name: name[: level + 1]):  # noqa: B023
            width = len(shown) * len(list(members))
            spans.append(rf"\multicolumn{{{width}}}{{c}}{{{_escaped(name[-1])}}}")
            rules, first = rf"{rules}\cmidrule(lr){{{first}-{first + width - 1}}}", first + width
        above += [_row(tuple(spans)), rules]
    counts = [f"{int(group['compared'].max()):,} of {int(group['boards'].max()):,}" for group in groups]
    note = f"Over the puzzles that all solved: {counts[0] if len(set(counts)) == 1 else '; '.join(counts)}."
    if any((group["solved"] == 0).any() for group in groups):
        note += " A variant that solved none is left out."
    if any(name.startswith("ratio_") for name in shown):
        note += " Ratios are geometric means, paired against the first figure of their column."
    return above, cells, " ".join([note, *_notes_on_times(groups, shown)])


def _checked(columns: list[str], table: "DataFrame") -> list[str]:
    return [name if name in table else one_of("column", name, list(map(str, table.columns))) for name in columns]


def _marked(table: "DataFrame", name: str, digits: int, intervals: bool) -> list[str]:
    """As `_column`, with a mark on Python's times."""
    has_ends = intervals and f"{name}_low" in table and f"{name}_high" in table
    values = table[name].astype("Int64") if name in _WHOLE and not intervals else table[name]
    cells = _column(name, values, digits, *(table[f"{name}_{end}"] for end in ("low", "high") if has_ends))
    if name == "ratio_seconds" and "clock" in table:
        cells[1] = "CPU time ratio" if clocks.CLOCKS["cpu_seconds"] in set(table["clock"]) else "Wall time ratio"
    for row, way in enumerate(_ways(table) if name in _TIMES else ()):
        if way == clocks.PYTHON and cells[2 + 2 * row] != "--":
            cells[2 + 2 * row] += _IN_PYTHON
    return cells


def _ways(table: "DataFrame") -> list[str]:
    """For each row of a summary or of runs."""
    if "compiled" in table and "puzzle_id" in table:
        return [clocks.PYTHON if flag == 0 else clocks.COMPILED for flag in table["compiled"].astype(float)]
    return list(table["ran_as"]) if "ran_as" in table else []


def _notes_on_times(tables: list["DataFrame"], shown: list[str]) -> list[str]:
    if not (times := [name for name in shown if name in _TIMES]):
        return []
    is_marked = any(
        way == clocks.PYTHON and has_time
        for table in tables
        for way, has_time in zip(_ways(table), table.reindex(columns=times).notna().any(axis=1), strict=False)
    )
    reasons = (clocks.NO_TIMES, *([clocks.NO_RATIO] if "ratio_seconds" in times else []))
    has_gaps = any(reason in str(note) for table in tables for note in table.get("note", ()) for reason in reasons)
    notes = {
        f"{_IN_PYTHON}Timed as Python.": is_marked,
        f"Times that would mix Python with machine code are left out; {clocks.SETTLES_IT}.": has_gaps,
    }
    return [note for note, holds in notes.items() if holds]


def _column(name: object, values: Any, digits: int, *ends: Any) -> list[str]:
    """Its alignment, its heading, and for each row the figure and its interval."""
    words = _HEADINGS.get(str(name)) or str(name).replace("_", " ")
    cells = ["r" if values.dtype.kind in "iuf" else "l", _escaped(words[:1].upper() + words[1:])]
    is_count = str(name) in ("median_expanded", "median_generated", "median_necessary")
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
