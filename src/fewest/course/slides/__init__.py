"""A lesson as slides. Its outline says what each slide shows, and its own text becomes the speaker's notes."""

import html
import string
from importlib import resources
from pathlib import Path

from fewest.course.slides import markup, outline
from fewest.course.slides.lesson import Lesson
from fewest.course.slides.plots import Plots
from fewest.course.slides.sections import sections

COMMENT = "<!-- {} -->"


def deck(lesson: Path, *, save_plots: bool = False) -> bytes:
    """One HTML page, which needs no network.

    Args:
        lesson: The notebook. Its outline has the same name, and is in the folder `outlines` beside the lesson's own.
        save_plots: Keep the plots beside the outline, so that the next deck need not run their cells.
    """
    cells = Lesson(lesson)
    source = lesson.resolve().parent.parent / "outlines" / f"{lesson.stem}.md"
    slides, plots = outline.read(source), Plots(cells, source.with_suffix(""))
    parts = {
        "title": html.escape(markup.plain(slides[0].heading)),
        "slides": "\n".join(sections(slides, cells, plots)),
        "style": _file("deck.css") + markup.code_style(),
        "script": _file("deck.js"),
    }
    if save_plots:
        plots.save()
    return string.Template(_file("deck.html")).substitute(parts).encode()


def _file(name: str) -> str:
    return (resources.files(__package__) / name).read_text(encoding="utf-8")
