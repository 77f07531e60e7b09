"""Each slide of an outline as HTML, with the cells that it shows and its notes."""

import ast
import html
import re
from collections.abc import Iterator

from fewest.core.errors import InputError
from fewest.course.slides import markup
from fewest.course.slides.lesson import Lesson
from fewest.course.slides.outline import Reference, Slide
from fewest.course.slides.plots import Plots

WIDTH, HEIGHT = 1160, 570  # of what is under a heading, in pixels
WIDTH_BESIDE_TEXT, HEIGHT_WITH_TEXT = 600, 430


def sections(slides: list[Slide], lesson: Lesson, plots: Plots) -> Iterator[str]:
    for slide, notes in zip(slides, _notes(slides, lesson), strict=True):
        parts = [part for part in slide.parts if isinstance(part, str) or part.kind not in ("notes", "beside")]
        height = HEIGHT if len(parts) == 1 else HEIGHT_WITH_TEXT
        body = "".join(_part(part, lesson, plots, height) for part in parts)
        beside = "".join(_figure(part, plots, WIDTH_BESIDE_TEXT, HEIGHT) for part in slide.references("beside"))
        heading = "h1" if slide.is_title else "h2"
        kind = "question" if slide.heading.startswith(("Exercise", "Your turn")) else "statement"
        yield (
            f'<section class="{kind}"><{heading}>{markup.line(slide.heading)}</{heading}>'
            f'<div class="body">{beside}<div class="column">{body}</div></div>'
            f'<aside class="notes" hidden>{notes}</aside></section>'
        )


def _notes(slides: list[Slide], lesson: Lesson) -> Iterator[str]:
    """The text from a slide's `@notes` to the next cell that any `@notes` names. A slide with none keeps the last."""
    starts = [[lesson.index(reference) for reference in slide.references("notes")] for slide in slides]
    starts[0] = [0, *(start for start in starts[0] if start)]
    ends = sorted({len(lesson.cells), *(start for some in starts for start in some)})
    notes = ""
    for some in starts:
        if some:
            passages = [lesson.cells[start : next((end for end in ends if end > start), 0)] for start in some]
            texts = [cell.source for cells in passages for cell in cells if cell.cell_type == "markdown"]
            notes = markup.markdown("\n\n".join(texts))
        yield notes


def _part(part: str | Reference, lesson: Lesson, plots: Plots, height: int) -> str:
    if isinstance(part, str):
        return markup.markdown(part)
    match part.kind:
        case "text":
            return markup.markdown(re.sub(r"\A#+ .*", "", lesson.cell(part, "markdown").source))
        case "code":
            return markup.python(_code(part, lesson))
        case "output":
            return _output(part, lesson)
        case "search":
            return _search(part, lesson)
    return _figure(part, plots, WIDTH, height)


def _code(reference: Reference, lesson: Lesson) -> str:
    """The functions that the reference names, or else the cell up to its call of the checker."""
    source = lesson.cell(reference, "code").source
    if not reference.options:
        return str(re.split(r"^.*lab\.exercise\(", source, flags=re.M)[0].rstrip())
    try:
        nodes = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    except SyntaxError as error:
        raise InputError(f"{reference.place}: that cell is not Python: {error}.") from None
    functions = {node.name: "\n".join(source.split("\n")[node.lineno - 1 : node.end_lineno]) for node in nodes}
    if missing := [name for name in reference.options if name not in functions]:
        raise InputError(f"{reference.place}: that cell defines no {missing[0]}.")
    return "\n\n".join(functions[name] for name in reference.options)


def _output(reference: Reference, lesson: Lesson) -> str:
    """What the cell printed when the lesson was saved, or else its value."""
    outputs = lesson.cell(reference, "code").outputs
    if text := "".join(output.text for output in outputs if output.get("name") == "stdout"):
        return markup.printed(text)
    for data in (output.data for output in outputs if output.output_type == "execute_result"):
        return (
            f'<div class="value">{data["text/html"]}</div>'
            if "text/html" in data
            else markup.printed(data["text/plain"])
        )
    raise InputError(f"{reference.place}: that cell has no output. Run {lesson.path.name}, and save it.")


def _figure(reference: Reference, plots: Plots, width: int, height: int) -> str:
    for option in reference.options:
        if not (option.isdecimal() and 100 <= int(option) <= HEIGHT):
            raise InputError(f"{reference.place}: a figure's height is 100 to {HEIGHT} pixels, not {option}.")
        height = int(option)
    label = html.escape(reference.tag.replace("-", " "))
    return f'<figure role="img" aria-label="{label}">{plots.svg(reference, width, height)}</figure>'


def _search(reference: Reference, lesson: Lesson) -> str:
    with lesson.running(reference) as (stepper, _):
        if not hasattr(stepper, "page"):
            raise InputError(f"{reference.place}: @search needs a cell whose last line calls lab.watch.")
        page = stepper.page()
        stepper.close()
    return f'<iframe title="A search, step by step" data-page="{html.escape(page)}"></iframe>'
