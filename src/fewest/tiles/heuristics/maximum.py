"""The greater of two heuristics. It is admissible if both are, where their sum would count moves twice."""

import functools
from dataclasses import dataclass
from typing import Any

from fewest.compiler.intrinsics import at
from fewest.compiler.jit import Array, helper
from fewest.runtime.jobs import Job
from fewest.tiles.heuristics.base import Code, Evaluator, Heuristic, InPython, memory_of
from fewest.tiles.heuristics.stages import Stage, whole_step
from fewest.tiles.puzzle import Puzzle


@functools.cache
def code(first: Code, second: Code) -> Code:
    cut, first_start, second_start = first.memo_size, first.start, second.start

    @helper
    def start(tables: Any, tiles: Array, memo: Array) -> int:
        return max(first_start(tables[0], tiles, memo), second_start(tables[1], tiles, at(memo, cut)))

    stages = (
        *(_of_part(stage, 0, 0) for stage in first.in_stages),
        *(_of_part(stage, 1, cut) for stage in second.in_stages),
    )
    return Code(f"max({first.name},{second.name})", cut + second.memo_size, start, whole_step(stages), stages)


def _of_part(stage: Stage, part: int, cut: int) -> Stage:
    """The stage, with its own part's tables, and the memo from `cut` on."""
    notes_size, own_ask, own_finish = stage

    @helper
    def ask(tables: Any, old: Any, notes: Any, tile: int, source: int, target: int) -> None:
        own_ask(tables[part], at(old, cut), notes, tile, source, target)

    @helper
    def finish(tables: Any, tiles: Array, old: Any, new: Any, notes: Any, tile: int, source: int, target: int) -> int:
        return own_finish(tables[part], tiles, at(old, cut), at(new, cut), notes, tile, source, target)

    return Stage(notes_size, ask, finish)


@dataclass(frozen=True, repr=False)
class Maximum(Heuristic):
    parts: tuple[Heuristic, ...]

    @property
    def name(self) -> str:
        return f"max({','.join(part.name for part in self.parts)})"

    @property
    def admissible(self) -> bool:
        return all(part.admissible for part in self.parts)

    @property
    def consistent(self) -> bool:
        return all(part.consistent for part in self.parts)

    @property
    def trusted(self) -> bool:
        return all(part.trusted for part in self.parts)

    @property
    def rests_on(self) -> str:
        return " and ".join(filter(None, (part.rests_on for part in self.parts)))

    def check_fit(self, puzzle: Puzzle) -> None:
        for part in self.parts:
            part.check_fit(puzzle)

    def vet(self, puzzle: Puzzle) -> None:
        for part in self.parts:
            part.vet(puzzle)

    def value_at_goal(self, puzzle: Puzzle) -> int:
        return max(part.value_at_goal(puzzle) for part in self.parts)

    def follows_the_goal(self, puzzle: Puzzle, other: tuple[int, ...]) -> bool:
        return all(part.follows_the_goal(puzzle, other) for part in self.parts)

    def tiles_counted(self, puzzle: Puzzle) -> set[int] | None:
        each = [part.tiles_counted(puzzle) for part in self.parts]
        return None if None in each else set[int]().union(*filter(None, each))

    def table_names(self, puzzle: Puzzle) -> list[str]:
        return [name for part in self.parts for name in part.table_names(puzzle)]

    def steps_without_tiles(self, puzzle: Puzzle) -> bool:
        return all(part.steps_without_tiles(puzzle) for part in self.parts)

    def table_bytes(self, puzzle: Puzzle) -> int:
        return sum(part.table_bytes(puzzle) for part in self.parts)

    def memory(self, puzzle: Puzzle) -> tuple[int, int]:
        return memory_of(self.parts, puzzle)

    def prepare(self, puzzle: Puzzle, job: Job) -> Evaluator:
        def pair(a: Evaluator, b: Evaluator) -> Evaluator:
            return Evaluator(code(a.code, b.code), (a.tables, b.tables), (a.keep_alive, b.keep_alive))

        return functools.reduce(pair, [part.prepare(puzzle, job) for part in self.parts])

    def in_python(self, puzzle: Puzzle) -> InPython | None:
        forms = [form for part in self.parts if (form := part.in_python(puzzle))]
        return (lambda tiles: max(form(tiles) for form in forms)) if len(forms) == len(self.parts) else None

    def raise_failure(self, puzzle: Puzzle, tiles: Array) -> None:
        for part in self.parts:
            part.raise_failure(puzzle, tiles)
