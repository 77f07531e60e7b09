"""A reproduction as one HTML page, which needs no other file: each table with its figure and its finding."""

import base64
from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING, NamedTuple

from fewest.lab.output import show

if TYPE_CHECKING:
    from pandas import DataFrame

CAUTION = (
    "Columns headed 'published' are quoted from Meisze Wong's \"15 Puzzle Optimal Solver\", unless the table names "
    "another source. Published times are from other machines. "
    "'Low' and 'high' bound the 95% interval of the mean to their left. "
    "A table marked as a sample has fewer boards and shorter limits than the published one, so its figures are rough."
)
STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 64em; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 2.5em; border-top: 1px solid #ccc; padding-top: 1em }
li { margin: .4em 0 }
img { max-width: 100% }
.table { overflow-x: auto }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: .25em .7em; text-align: right; border-bottom: 1px solid #ddd; vertical-align: bottom }
.text { text-align: left }
.published { background: #fdf1dc }
"""


class Section(NamedTuple):
    name: str
    title: str
    finding: str
    remark: str
    table: "DataFrame"
    png: bytes
    provenance: str  # how, where and when it was measured


def page(sections: Sequence[Section]) -> str:
    contents = "".join(
        f'<li><a href="#{section.name}">{escape(section.title)}</a><br>{escape(section.finding)}</li>'
        for section in sections
    )
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>The published tables, beside ours</title>
<style>{STYLE}</style>
<h1>The published tables, beside ours</h1>
<p>{escape(CAUTION)}</p>
<ol>{contents}</ol>
{"".join(map(_section, sections))}
</html>
"""


def _section(section: Section) -> str:
    picture = base64.b64encode(section.png).decode()
    return f"""<h2 id="{section.name}">{escape(section.title)}</h2>
<p><strong>{escape(section.finding)}</strong></p>
<div class="table">{_table(section.table)}</div>
<p>{escape(section.remark)}</p>
<img src="data:image/png;base64,{picture}" alt="{escape(section.title)}, as a figure">
<p><small>{escape(section.provenance)}</small></p>
"""


def _table(table: "DataFrame") -> str:
    kinds = [
        "published" if str(name).startswith("published") else "text" if values.dtype.kind == "O" else "number"
        for name, values in table.items()
    ]

    def row(tag: str, cells: Sequence[object]) -> str:
        tagged = (
            f'<{tag} class="{kind}">{escape(show(cell))}</{tag}>' for kind, cell in zip(kinds, cells, strict=True)
        )
        return f"<tr>{''.join(tagged)}</tr>\n"

    heading = row("th", [str(name).replace("_", " ") for name in table.columns])
    return f"<table>{heading}{''.join(row('td', cells) for cells in table.itertuples(index=False))}</table>"
