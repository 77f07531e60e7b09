"""The greater of two heuristics. It is admissible if both are, where their sum would count moves twice."""

import functools
from dataclasses import dataclass
from typing import Any

from fewest.core.jit import Array, helper
from fewest.core.jobs import Job
from fewest.tiles.heuristics.base import Code, Evaluator, Heuristic
from fewest.tiles.puzzle import Puzzle


@functools.cache
def code(first: Code, second: Code) -> Code:
    _, cut, first_start, first_step = first
    _, _, second_start, second_step = second

    @helper
    def start(tables: Any, tiles: Array, memo: Array) -> int:
        return max(first_start(tables[0], tiles, memo), second_start(tables[1], tiles, memo[cut:]))

    @helper
    def step(tables: Any, tiles: Array, old: Array, new: Array, tile: int, source: int, target: int) -> int:
        return max(
            first_step(tables[0], tiles, old, new, tile, source, target),
            second_step(tables[1], tiles, old[cut:], new[cut:], tile, source, target),
        )

    return Code(f"max({first.name},{second.name})", first.memo_size + second.memo_size, start, step)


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

    def check_fit(self, puzzle: Puzzle) -> None:
        for part in self.parts:
            part.check_fit(puzzle)

    def table_names(self, puzzle: Puzzle) -> list[str]:
        return [name for part in self.parts for name in part.table_names(puzzle)]

    def prepare(self, puzzle: Puzzle, job: Job) -> Evaluator:
        def pair(a: Evaluator, b: Evaluator) -> Evaluator:
            return Evaluator(code(a.code, b.code), (a.tables, b.tables), (a.keep_alive, b.keep_alive))

        return functools.reduce(pair, [part.prepare(puzzle, job) for part in self.parts])

    def raise_failure(self, puzzle: Puzzle, tiles: Array) -> None:
        for part in self.parts:
            part.raise_failure(puzzle, tiles)
