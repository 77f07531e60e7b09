"""`fewest slides`."""

from pathlib import Path
from typing import Annotated

import typer


def slides(
    lessons: Annotated[list[Path], typer.Argument(metavar="LESSON.ipynb...")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the decks.")] = Path("slides"),
) -> None:
    """Make a lesson's slides again, in place of the old ones. A deck that you have edited is left alone.

    The slides of notebooks/lessons/NAME.ipynb are written in notebooks/outlines/NAME.md, in Markdown. A heading begins
    a slide. These lines show the lesson's cell that has the tag TAG:

    \b
    @text TAG              its Markdown
    @code TAG [NAME...]    its code, or only the functions that you name
    @output TAG            what it printed when the lesson was saved
    @figure TAG [HEIGHT]   its figure, at most so many pixels high
    @beside TAG [HEIGHT]   its figure, to the left of the rest
    @search TAG            its lab.watch, as a page that steps
    @notes TAG             the lesson's text from there on, as speaker's notes

    JupyterLab shows a cell's tags in its Property Inspector. This command runs the cells of searches and of changed
    figures, so use it only on lessons that you trust.
    """
    from fewest.course.slides import COMMENT, deck
    from fewest.runtime import files

    for lesson in lessons:
        print(f"Making the slides of {lesson.name}...", flush=True)
        page, target = deck(lesson, save_plots=True), out / f"{lesson.stem}.html"
        out.mkdir(parents=True, exist_ok=True)
        files.write_signed(target, page.decode(), COMMENT)
        print(f"Wrote {target}.")
