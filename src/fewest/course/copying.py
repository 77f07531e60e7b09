"""Handing out the course: a student's copy, or a lecturer's."""

import functools
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from fewest.core.errors import FewestError, InputError
from fewest.course import slides
from fewest.runtime import files

_EXERCISE = re.compile(r'lab\.exercise\(\s*"(.*?)"')
Part = tuple[Path, Callable[[], bytes]]  # a file's place in the copy, and what makes it


def source_folder() -> Path:
    """Where `notebooks` and `results` are: in a wheel, or in a clone."""
    here = Path(__file__).parent
    return here if (here / "notebooks").is_dir() else here.parents[2]


def copy_course(
    folder: str | os.PathLike[str] = "fewest-course", *, lecturer: bool = False
) -> tuple[list[Path], list[Path]]:
    """Copy the lessons, the assignments, the studies, and the results that those read. No file is overwritten.

    Args:
        folder: Where to.
        lecturer: Add the solutions, each lesson with them filled in, slides, and the assignments' sources for nbgrader.
            A student's copy holds no solution.

    Returns:
        The files that were written, and those that were left as they were.
    """
    source = source_folder()
    if not (source / "notebooks" / "lessons").is_dir():
        raise FewestError("This installation has no notebooks. Install fewest again, from a wheel or a clone.")
    written, kept = list[Path](), list[Path]()
    for place, make in _parts(source, lecturer):
        target = Path(folder, place)
        (kept if target.exists() else written).append(target)  # It may hold a student's work.
        try:
            if not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                with files.replacing(target) as file:
                    file.write(make())
        except OSError as error:
            raise InputError(f"Cannot write {target}: {error.strerror}.") from None
    return written, kept


def with_solutions(notebook: Path) -> Any:
    """A lesson or a study with each exercise's cell in place of the empty one, and no outputs."""
    import nbformat

    text = (notebook.parents[1] / "solutions" / f"{notebook.stem}.py").read_text(encoding="utf-8")
    solutions = {match[1]: cell.strip() for cell in text.split("# %%\n") if (match := _EXERCISE.search(cell))}
    solved = nbformat.read(notebook, 4)
    for cell in (cell for cell in solved.cells if cell.cell_type == "code"):
        cell.source = solutions[match[1]] if (match := _EXERCISE.search(cell.source)) else cell.source
        cell.outputs, cell.execution_count = [], None
    return solved


def _parts(source: Path, lecturer: bool) -> Iterator[Part]:
    for path in sorted(path for part in ("notebooks", "results") for path in (source / part).rglob("*.*")):
        place = path.relative_to(source)
        is_stray = any(part.startswith((".", "__")) for part in place.parts)
        if path.is_file() and not is_stray and _is_handed_out(place, lecturer):
            yield place, path.read_bytes
    if lecturer:
        for lesson in sorted((source / "notebooks" / "lessons").glob("*.ipynb")):
            yield Path("notebooks", "solved", lesson.name), functools.partial(_solved, lesson)
            yield Path("slides", f"{lesson.stem}.html"), functools.partial(slides.deck, lesson)


def _is_handed_out(place: Path, lecturer: bool) -> bool:
    """Never the submissions and marks that nbgrader may have left in a clone."""
    if place.parts[1] == "assignments":
        return place.parts[2] in (("release", "source", "nbgrader_config.py") if lecturer else ("release",))
    return lecturer or place.parts[1] != "solutions"


def _solved(lesson: Path) -> bytes:
    import nbformat

    return str(nbformat.writes(with_solutions(lesson))).encode()
