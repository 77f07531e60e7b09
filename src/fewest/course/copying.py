"""Handing out the course: a student's copy, or a lecturer's."""

import functools
import numbers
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
_POINTER = '''"""Leads nbgrader and its Formgrader to the assignments. The settings are beside those."""

from pathlib import Path

load_subconfig("nbgrader_config.py", path=str(Path(__file__).parent / "notebooks" / "assignments"))
'''


def source_folder() -> Path:
    """Where `notebooks` and `results` are: in a wheel, or in a clone."""
    here = Path(__file__).parent
    return here if (here / "notebooks").is_dir() else here.parents[2]


def copy_course(
    folder: str | os.PathLike[str] = "fewest-course", *, lecturer: bool = False, seed: int | None = None
) -> tuple[list[Path], list[Path]]:
    """Copy the lessons, the assignments, the studies, and the results that those read. No file is overwritten.

    Args:
        folder: Where to.
        lecturer: Add the solutions, each lesson with them filled in, slides, and the assignments' sources for nbgrader.
            A student's copy holds no solution.
        seed: For a lecturer's copy: draw the assignments' instances and hidden tests from this number.

    Returns:
        The files that were written, and those that were left as they were.
    """
    source = source_folder()
    if not (source / "notebooks" / "lessons").is_dir():
        raise FewestError("This installation has no notebooks. Install fewest again, from a wheel or a clone.")
    if seed is not None:
        _check_seed(Path(folder), lecturer, seed)
    written, kept = list[Path](), list[Path]()
    for place, make in _parts(source, lecturer, seed):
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


def _check_seed(folder: Path, lecturer: bool, seed: int) -> None:
    """No file is overwritten, so assignments that are there already must be of this seed."""
    from fewest.course.marking import seeding

    if not lecturer:
        raise InputError("A seed is for a lecturer's copy.")
    if isinstance(seed, bool) or not isinstance(seed, numbers.Integral):
        raise InputError(f"A seed is a whole number, not {seed!r}.")
    assignments = folder / "notebooks" / "assignments"
    for name in seeding.ASSIGNMENTS:
        source = assignments / "source" / name
        is_there = source.exists() or (assignments / "release" / name).exists()
        if is_there and not (source.exists() and seeding.is_drawn_from(source, seed)):
            raise InputError(f"{folder} already has assignments that are not of this seed. Give a new folder.")


def _parts(source: Path, lecturer: bool, seed: int | None) -> Iterator[Part]:
    for path in sorted(path for part in ("notebooks", "results") for path in (source / part).rglob("*.*")):
        place = path.relative_to(source)
        is_stray = any(part.startswith((".", "__")) for part in place.parts)
        if path.is_file() and not is_stray and _is_handed_out(place, lecturer):
            yield place, functools.partial(_contents, path, place, lecturer, seed)
    if lecturer:
        yield Path("nbgrader_config.py"), _POINTER.encode
        for lesson in sorted((source / "notebooks" / "lessons").glob("*.ipynb")):
            yield Path("notebooks", "solved", lesson.name), functools.partial(_solved, lesson)
            yield Path("slides", f"{lesson.stem}.html"), functools.partial(_slides, lesson)


def _contents(path: Path, place: Path, lecturer: bool, seed: int | None) -> bytes:
    if place == Path("notebooks", "syllabus.md") and not lecturer:
        return path.read_text(encoding="utf-8").partition("\n## For the lecturer")[0].encode()
    if seed is not None and place.parts[1] == "assignments" and place.suffix == ".ipynb":
        from fewest.course.marking import seeding

        return seeding.drawn(path, seed).encode()
    return path.read_bytes()


def _is_handed_out(place: Path, lecturer: bool) -> bool:
    """Never the submissions and marks that nbgrader may have left in a clone."""
    if place.parts[1] == "assignments":
        return place.parts[2] in (("release", "source", "nbgrader_config.py") if lecturer else ("release",))
    return lecturer or place.parts[1] not in ("solutions", "outlines", "lecturer.md")


def _solved(lesson: Path) -> bytes:
    import nbformat

    return str(nbformat.writes(with_solutions(lesson))).encode()


def _slides(lesson: Path) -> bytes:
    """Signed, so that `fewest slides` may replace them."""
    return files.signed(slides.deck(lesson), slides.COMMENT)
