"""The course: getting its notebooks, and checking its exercises."""

import html
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fewest.core.errors import FewestError, one_of
from fewest.lab.course.exercises import EXERCISES


def copy_course(folder: str | os.PathLike[str] = "fewest-course") -> tuple[list[Path], list[Path]]:
    """Copy the notebooks, and the results that they read. Returns the files written, and those left as they were."""
    here = Path(__file__).parent
    source = here if (here / "notebooks").is_dir() else here.parents[3]  # in a wheel, or in a clone
    files = [path for part in ("notebooks", "results") for path in sorted((source / part).rglob("*.*"))]
    if not files:
        raise FewestError("This installation has no notebooks. Install fewest again, from a wheel or a clone.")
    written, kept = list[Path](), list[Path]()
    for path in (file for file in files if not any(part.startswith(".") for part in file.relative_to(source).parts)):
        target = Path(folder, path.relative_to(source))
        (kept if target.exists() else written).append(target)  # It may hold a student's work.
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)
    return written, kept


@dataclass(frozen=True, repr=False)
class Verdict:
    is_right: bool
    text: str

    def __bool__(self) -> bool:
        return self.is_right

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        colour = "#009e73" if self.is_right else "#e69f00"
        return f'<div style="border-left:4px solid {colour};padding-left:8px">{html.escape(self.text)}</div>'


def exercise(name: str, answer: Any) -> Verdict:
    """Check an answer to one of the course's exercises. `...` stands for none yet."""
    check = EXERCISES[one_of("exercise", name, EXERCISES)]
    if answer is ...:
        return Verdict(False, "Not tried yet. Put your answer in place of the three dots.")
    try:
        fault = check(answer)
    except Exception as error:  # The answer may be any code at all.
        fault = f"Checking it raised {type(error).__name__}: {error}"
    return Verdict(False, f"Not yet. {fault}") if fault else Verdict(True, "Right.")
