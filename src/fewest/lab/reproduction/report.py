"""A reproduction as one HTML page, which needs no other file: a scorecard, and then each table with its figure."""

import base64
import re
from collections.abc import Callable, Sequence
from html import escape
from typing import TYPE_CHECKING, NamedTuple

from fewest.core.words import counted
from fewest.lab.output import show
from fewest.lab.reproduction.experiment import Experiment
from fewest.lab.reproduction.verdicts import MEANINGS, Verdict

if TYPE_CHECKING:
    from pandas import DataFrame

CAUTION = (
    "Columns headed 'Published' are the source's figures, and a table's notes say if we have them at second hand. "
    "Published times are from other machines. A ratio is our figure divided by the published one."
)
RECORDED = (
    "This run is not the full one. The recorded verdicts are of a full run that comes with fewest, and were not "
    "measured here. To measure them yourself, run `fewest reproduce --full`, which takes about half an hour."
)
LONG_TABLE = 40  # rows, past which it scrolls
STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 72em; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 2.5em; border-top: 1px solid #ccc; padding-top: 1em }
img { max-width: 100% }
code, .name { white-space: nowrap }
.table { overflow: auto; width: fit-content; max-width: 100% }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: .25em .7em; text-align: right; border-bottom: 1px solid #ddd; vertical-align: bottom }
.long { max-height: 44em }
.table td { white-space: nowrap }
.table th { position: sticky; top: 0; background: #fff }
.text, .scorecard th, .scorecard td { text-align: left }
.scorecard { table-layout: fixed; width: 100% }
.scorecard td { vertical-align: top; padding: .6em .7em }
.table .published { background: #fdf1dc }
.verdict { padding: 0 .4em; border-radius: .3em; background: #e6e6e6 }
.exact { background: #b7e4c7 }
.agrees { background: #cfe5f7 }
.differs { background: #ffd2b0 }
"""


class Section(NamedTuple):
    name: str
    title: str
    experiment: Experiment
    verdict: Verdict
    recorded: Verdict | None  # the full run's, beside a sample's
    table: "DataFrame"
    png: bytes
    provenance: str  # how, where and when it was measured


def tally(sections: Sequence[Section]) -> str:
    words = [section.verdict.word for section in sections]
    parts = ", ".join(f"{words.count(word)} {word}" for word in MEANINGS if word in words)
    return f"The verdicts on {counted(len(words), 'table')}: {parts}."


def page(sections: Sequence[Section]) -> str:
    has_recorded = any(section.recorded for section in sections)
    headings = ["Table and source", "The source's claim", "This run", *["The recorded full run"] * has_recorded]
    meanings = "".join(f"<li>{_verdict(Verdict(*pair))}</li>" for pair in MEANINGS.items())
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>The published tables, beside ours</title>
<style>{STYLE}</style>
<h1>The published tables, beside ours</h1>
<p>{escape(tally(sections))} {_prose(RECORDED) if has_recorded else ""}</p>
<table class="scorecard"><tr>{"".join(f"<th>{escape(heading)}</th>" for heading in headings)}</tr>
{"".join(_score(section, has_recorded) for section in sections)}</table>
<ul>{meanings}</ul>
<p>{escape(CAUTION)}</p>
{"".join(map(_section, sections))}
</html>
"""


def _score(section: Section, has_recorded: bool) -> str:
    link = f'<a href="#{section.name}">{escape(section.title)}</a><br>{escape(section.experiment.source)}'
    cells = [link, _prose(section.experiment.claim), _verdict(section.verdict)]
    if has_recorded:
        cells.append(_verdict(section.recorded) if section.recorded else "")
    return f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>\n"


def _section(section: Section) -> str:
    picture, experiment = base64.b64encode(section.png).decode(), section.experiment
    recorded = f"<p><b>Recorded full run.</b> {_verdict(section.recorded)}</p>" if section.recorded else ""
    return f"""<h2 id="{section.name}">{escape(section.title)}</h2>
<p><b>Source.</b> {escape(experiment.source)}</p>
<p><b>Claim.</b> {_prose(experiment.claim)}</p>
<p><b>Verdict.</b> {_verdict(section.verdict)}</p>
{recorded}
<p><b>What is measured.</b> {_prose(experiment.rule)}</p>
<div class="table {"long" if len(section.table) > LONG_TABLE else ""}">{_table(section.table)}</div>
<p>{_prose(experiment.remark)}</p>
<img src="data:image/png;base64,{picture}" alt="{escape(section.title)}, as a figure">
<p><small>{escape(section.provenance)}</small></p>
"""


def _verdict(verdict: Verdict) -> str:
    return f'<strong class="verdict {verdict.word.split()[0]}">{verdict.word}</strong> {_prose(verdict.reason)}'


def _prose(text: str) -> str:
    """Backticks mark code. A browser would break a name at its hyphens."""
    parts = re.split(r"`([^`]*)`", escape(text, quote=False))
    kept = (re.sub(r"[^\s]*\w-\w[^\s]*", r'<span class="name">\g<0></span>', part) for part in parts[::2])
    return "".join(
        f"{plain}<code>{code}</code>" if code else plain for plain, code in zip(kept, [*parts[1::2], ""], strict=True)
    )


def _table(table: "DataFrame") -> str:
    kinds = [
        "published" if str(name).startswith("Published") else "text" if _is_text(values) else "number"
        for name, values in table.items()
    ]

    def row(tag: str, cells: Sequence[object], as_html: Callable[[str], str] = escape) -> str:
        tagged = (
            f'<{tag} class="{kind}">{as_html(show(cell))}</{tag}>' for kind, cell in zip(kinds, cells, strict=True)
        )
        return f"<tr>{''.join(tagged)}</tr>\n"

    body = "".join(row("td", cells) for cells in table.itertuples(index=False))
    return f"<table>{row('th', list(table), _prose)}{body}</table>"


def _is_text(values: Sequence[object]) -> bool:
    """A column of numbers may have a few words, as in "over 5"."""
    return 2 * sum(isinstance(value, str) and value[:1].isalpha() for value in values) > len(values)
