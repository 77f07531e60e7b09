"""Before marking: a student who renames the file or deletes a given cell loses nothing for it."""

import shutil
from pathlib import Path
from typing import Any

import nbformat
from nbgrader import utils  # type: ignore[import-untyped]
from nbgrader.preprocessors import NbGraderPreprocessor  # type: ignore[import-untyped]


def restore_name(notebooks: list[str], **_: Any) -> None:
    """If a submission is one notebook of another name, a copy with the right name is marked."""
    folder = Path(notebooks[0]).parent  # ROOT/submitted/STUDENT/ASSIGNMENT
    released = list(folder.parents[2].joinpath("release", folder.name).glob("*.ipynb"))
    if len(notebooks) == len(released) == 1 and not (renamed := folder / released[0].name).exists():
        notebooks[0] = str(shutil.copyfile(notebooks[0], renamed))


class RestoreCells(NbGraderPreprocessor):  # type: ignore[misc]
    """Puts back the given cells that are missing. nbgrader's own way leaves out those that have no marks."""

    def preprocess(self, nb: Any, resources: Any) -> Any:
        names = resources["nbgrader"]
        released = Path(self.config.CourseDirectory.root, "release", names["assignment"], f"{names['notebook']}.ipynb")
        given = [cell for cell in nbformat.read(released, 4).cells if _id_of(cell)]
        place = len(nb.cells)
        for cell in reversed(given):
            ids = list(map(_id_of, nb.cells))
            if _id_of(cell) in ids:
                place = ids.index(_id_of(cell))
            elif utils.is_locked(cell) or utils.is_grade(cell):  # An empty answer would replace one in another cell.
                self.log.warning("The cell %s was missing, and has been put back.", _id_of(cell))
                nb.cells.insert(0 if cell is given[0] else place, cell)
        return nb, resources


def _id_of(cell: Any) -> str | None:
    return cell.metadata.get("nbgrader", {}).get("grade_id")  # type: ignore[no-any-return]
