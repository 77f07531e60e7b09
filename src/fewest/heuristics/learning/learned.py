"""A learned heuristic, and its file.

The file is NumPy's .npz, read without pickle, so that opening one runs no code. `about` holds JSON: the `kind`, the
`format`, the `name`, the `puzzle` that it serves, and the `curve`. The other arrays are those of the model.
"""

import io
import json
import os
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from fewest.compiler.jit import Array, frozen
from fewest.core.errors import InputError, check_format
from fewest.core.words import located
from fewest.heuristics.learning.model import MOST_FIELDS, MOST_VALUES, Fields, Model, as_numbers, table_shapes
from fewest.runtime.files import replacing
from fewest.runtime.jobs import Job
from fewest.search.estimates import Zero
from fewest.search.instance import Instance
from fewest.search.protocol import Cost, Heuristic
from fewest.search.sources import Described, Recipe

KIND, FORMAT = "fewest learned heuristic", 1


class ByModel(Heuristic):
    """It promises nothing."""

    def __init__(self, model: Model) -> None:
        self.model = model

    def estimate(self, domain: Any, state: Array) -> Cost:
        return 0.0 if domain.is_goal(state) else max(self.value(state), 0.0)

    def value(self, state: Array) -> float:
        return self.model.value(state)

    def table_sizes(self) -> dict[int, int]:
        return {id(table): table.nbytes for table in (self.model.singles, self.model.pairs)}

    def plain(self) -> Self:
        twin, length = type(self)(self.model), int(self.model.fields.place.max()) + 1
        vars(twin)["value"] = lambda state: self.model.value(as_numbers(state[None], length)[0])
        return twin


def puzzle_served(instance: Instance) -> dict[str, Any]:
    """What two puzzles must share for one learned heuristic to serve both."""
    goal = None if instance.goal is None else instance.goal.tolist()
    return {"type": type(instance).__name__, "entries": instance.start.size, "goal": goal, "shape": instance.layout()}


@dataclass(frozen=True, eq=False, repr=False)
class Learned(Described):
    """A heuristic from `heuristics.learn`. It is never taken as admissible.

    Attributes:
        curve: A dict for each round of training. `lab.plot_learning` draws it.
    """

    name: str
    model: Model
    puzzle: dict[str, Any]
    curve: list[dict[str, Any]]
    default_method = "a-star"  # Its values are decimal, so IDA* would take a bound for each.

    def recipe(self, instance: Any, method: str) -> Recipe:
        own = puzzle_served(instance)
        for key, what in (("type", "kind of puzzle"), ("entries", "size"), ("shape", "size or map"), ("goal", "goal")):
            if own[key] != self.puzzle[key]:
                then, now = str(self.puzzle[key])[:60], str(own[key])[:60]
                raise InputError(f"The heuristic {self.name!r} was learned for another {what}: {then}, not {now}.")

        def make(job: Job, backward: bool) -> Heuristic:
            return Zero() if backward else ByModel(self.model)

        return Recipe(self.name, make)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it to a file, for `heuristics.load`."""
        about = {"kind": KIND, "format": FORMAT, "name": self.name, "puzzle": self.puzzle, "curve": self.curve}
        arrays: dict[str, Any] = self.model.fields._asdict() | {
            "singles": self.model.singles,
            "pairs": self.model.pairs,
        }
        try:
            (target := Path(path).expanduser()).parent.mkdir(parents=True, exist_ok=True)
            with replacing(target) as file:
                np.savez_compressed(file, about=json.dumps(about), **arrays)
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def load(path: str | os.PathLike[str]) -> Learned:
    """Read a learned heuristic. That runs no code.

    Args:
        path: The file that its `save` wrote.

    Returns:
        The heuristic.
    """
    with located(path):
        try:
            data = Path(path).expanduser().read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read it: {error.strerror}.") from None
        try:
            with np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False) as arrays:
                about = json.loads(arrays["about"].item())
                if about["kind"] == KIND:
                    check_format(about["format"], FORMAT)
                fields = Fields(*(frozen(arrays[name].astype(np.int64, casting="equiv")) for name in Fields._fields))
                tables = [frozen(np.ascontiguousarray(arrays[name], np.float32)) for name in ("singles", "pairs")]
            puzzle = {key: about["puzzle"][key] for key in ("type", "entries", "goal", "shape")}
            if about["kind"] == KIND and _is_sound(fields, tables, puzzle):
                return Learned(str(about["name"]), Model(fields, *tables), puzzle, list(about["curve"]))
        except InputError:
            raise
        except (
            ValueError,
            KeyError,
            TypeError,
            EOFError,
            MemoryError,
            OSError,
            RuntimeError,
            zipfile.BadZipFile,
            zlib.error,
        ):
            pass
        raise InputError("It is not a learned heuristic of fewest's, or it is damaged.")


def _is_sound(fields: Fields, tables: list[Array], puzzle: dict[str, Any]) -> bool:
    """Kernels check no bounds."""
    count, entries = fields.place.size, MOST_FIELDS if puzzle["type"] == "ProblemInstance" else puzzle["entries"]
    spans = fields.most.astype(float) - fields.least
    return bool(
        0 < count <= MOST_FIELDS
        and all(column.shape == (count,) for column in fields)
        and ((fields.place >= 0) & (fields.place < entries) & (fields.shift >= 0) & (fields.shift < 64)).all()
        and ((spans >= 0) & (spans < MOST_VALUES) & (fields.most >= fields.least)).all()
        and tuple(table.shape for table in tables) == table_shapes(fields)
        and all(np.isfinite(table).all() for table in tables)
    )
