"""The greater of two heuristics. It is admissible if both are, where their sum would count moves twice."""

import functools
from dataclasses import dataclass
from typing import Any

from fewest.compiler.intrinsics import at
from fewest.compiler.jit import Array, helper
from fewest.runtime.jobs import Job
from fewest.tiles.heuristics.base import Code, Evaluator, Heuristic, InPython, memory_of
from fewest.tiles.heuristics.stages import Slide, Stages, whole_step
from fewest.tiles.puzzle import Puzzle


@functools.cache
def code(first: Code, second: Code) -> Code:
    cut, first_start, second_start = first.memo_size, first.start, second.start
    firsts, first_notes, first_ask, first_finish = first.in_stages
    seconds, second_notes, second_ask, second_finish = second.in_stages

    @helper
    def start(tables: Any, tiles: Array, memo: Array) -> int:
        return max(first_start(tables[0], tiles, memo), second_start(tables[1], tiles, at(memo, cut)))

    @helper
    def ask(stage: int, tables: Any, old: Any, notes: Any, slide: Slide) -> None:
        if stage < firsts:
            first_ask(stage, tables[0], old, notes, slide)
        else:
            second_ask(stage - firsts, tables[1], at(old, cut), notes, slide)

    @helper
    def finish(stage: int, tables: Any, tiles: Array, old: Any, new: Any, notes: Any, slide: Slide) -> int:
        if stage < firsts:
            return first_finish(stage, tables[0], tiles, old, new, notes, slide)
        return second_finish(stage - firsts, tables[1], tiles, at(old, cut), at(new, cut), notes, slide)

    stages = Stages(firsts + seconds, max(first_notes, second_notes), ask, finish)
    return Code(f"max({first.name},{second.name})", cut + second.memo_size, start, whole_step(stages), stages)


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
