"""Markdown, formulas and Python, as HTML that needs no script."""

import html
import re
from typing import Any

import mistune
import pygments
from latex2mathml.converter import convert
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

COMMENT_COLUMNS = 86  # A longer comment is wrapped, and does not make the code smaller.


class _Renderer(mistune.HTMLRenderer):
    def block_math(self, text: str) -> str:
        return convert(text, display="block")

    def inline_math(self, text: str) -> str:
        return convert(text)

    def block_code(self, code: str, info: str | None = None) -> str:
        return python(code) if info == "python" else printed(code)

    def link(self, text: str, url: str, title: str | None = None) -> str:
        """A lesson's links to other files lead nowhere from a deck."""
        return super().link(text, url, title) if url.startswith(("http:", "https:")) else text


_markdown: Any = mistune.create_markdown(renderer=_Renderer(), plugins=["table", "math"])


def markdown(text: str) -> str:
    return str(_markdown(re.sub(r"^\$\$(.+)\$\$$", r"$$\n\1\n$$", text, flags=re.M)))


def line(text: str) -> str:
    """One line of Markdown, in no paragraph."""
    return markdown(f"# {text}").strip().removeprefix("<h1>").removesuffix("</h1>")


def plain(text: str) -> str:
    return html.unescape(re.sub("<.*?>", "", line(text)))


def python(code: str) -> str:
    coloured = pygments.highlight(code, PythonLexer(), HtmlFormatter(nowrap=True))
    return _listing(code, coloured, "code")


def printed(text: str) -> str:
    return _listing(text, html.escape(text), "printed")


def code_style() -> str:
    return "\n".join(HtmlFormatter(style="xcode").get_token_style_defs(".code"))


def _listing(text: str, marked_up: str, kind: str) -> str:
    """The style sheet sizes the type by the longest line, and wraps a line under its own indentation."""
    lines = text.strip("\n").split("\n")
    rows = [
        f'<span class="row" style="--indent:{len(line) - len(line.lstrip())}">{row}\n</span>'
        for line, row in zip(lines, marked_up.strip("\n").split("\n"), strict=False)
    ]
    columns = max(min(len(line), COMMENT_COLUMNS) if "  # " in line else len(line) for line in lines)
    size = f"--columns:{max(1, columns)};--rows:{len(lines)}"
    return f'<pre class="{kind}" style="{size}">{"".join(rows)}</pre>'
