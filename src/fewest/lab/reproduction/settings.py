"""What a user may change in a reproduction."""

import functools
import numbers
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from fewest import tiles
from fewest.compiler.fingerprints import fingerprint
from fewest.core.errors import InputError, one_of, seconds_allowed, whole_number
from fewest.runtime import jobs
from fewest.search import Instance, instance_of
from fewest.search.probes import values_mark
from fewest.search.sources import Described, Recipe, name_of

SEED = 1
SIZES = ("boards", "seconds", "megabytes", "references", "coins")


@dataclass(frozen=True)
class Settings:
    full: bool
    seed: int = SEED
    sizes: dict[str, float] = field(default_factory=dict)  # those of SIZES that were given
    heuristics: dict[str, Any] = field(default_factory=dict)  # by label; none for each experiment's own

    @classmethod
    def checked(cls, full: bool, seed: Any, sizes: Any, heuristics: Any) -> "Settings":
        given = {"boards": sizes} if isinstance(sizes, numbers.Number) else sizes or {}
        if not isinstance(given, Mapping):
            raise InputError(f"`sizes` is a number of boards, or a dict of some of {', '.join(SIZES)}; not {sizes!r}.")
        checked = {
            name: seconds_allowed(size) if one_of("size", name, SIZES) == "seconds" else whole_number(name, size, 1)
            for name, size in given.items()
        }
        if not isinstance(heuristics, Mapping):
            is_one = isinstance(heuristics, str) or not isinstance(heuristics, Iterable)
            listed = [] if heuristics is None else [heuristics] if is_one else list(heuristics)
            listed = [tiles.heuristic(source) if isinstance(source, Described) else source for source in listed]
            if len(heuristics := {name_of(source): source for source in listed}) < len(listed):
                raise InputError("Two of the heuristics have one name. Give them labels, in a dict.")
        for source in heuristics.values():
            instance_of(tiles.Board.solved()).recipe(source, "ida-star")  # Every experiment's boards are 4x4.
        return cls(bool(full), whole_number("The seed", seed), checked, {str(k): h for k, h in heuristics.items()})

    @property
    def are_default(self) -> bool:
        return self == Settings(self.full)

    def record(self) -> dict[str, Any]:
        """For JSON. A run resumes only under an equal one."""
        return {"full": self.full, "seed": self.seed, "sizes": self.sizes, "heuristics": self._marks}

    @functools.cached_property
    def _marks(self) -> dict[str, str]:
        """A user's heuristic counts by its code, and by its values around a random board."""
        instance, marks = instance_of(tiles.random_boards(1, seed=SEED)[0]), {}
        for label, source in self.heuristics.items():
            marks[label] = source if isinstance(source, str) else fingerprint(tiles.heuristic(source))
            if (recipe := instance.recipe(source)).on_trust:
                marks[label] += jobs.run(functools.partial(_values_mark, instance, recipe), threads=1, progress=False)
        return marks

    def command(self, experiment: str) -> str:
        words = ["fewest", "reproduce", "--full"] if self.full else ["fewest", "reproduce"]
        words += ["--only", experiment]
        if self.seed != SEED:
            words += ["--seed", str(self.seed)]
        for name, size in self.sizes.items():
            words += ["--size", f"{name}={size}"]
        for heuristic in self.heuristics.values():
            words += ["--heuristic", name_of(heuristic)]
        return shlex.join(words)


def _values_mark(instance: Instance, recipe: Recipe, job: jobs.Job) -> str:
    return values_mark(instance, recipe.make(job, False), job)
