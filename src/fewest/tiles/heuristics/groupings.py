"""A board's groups of tiles, for the search for a partition."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from fewest.core.errors import InputError
from fewest.heuristics.databases import PatternDatabase
from fewest.heuristics.partitions import Candidates
from fewest.runtime.jobs import Job
from fewest.tiles.heuristics.patterns import Patterns
from fewest.tiles.patterns import opened, partitions
from fewest.tiles.patterns.database import Database
from fewest.tiles.puzzle import Puzzle


class TileGroupings(Candidates):
    def __init__(self, instance: Any) -> None:
        self.instance = instance
        self._puzzle: Puzzle = instance.board.puzzle
        self.pieces = list(range(1, self._puzzle.size))

    def default(self, sizes: list[int]) -> list[list[int]]:
        default = super().default(sizes)
        partitions.check(self._puzzle, default)
        with suppress(InputError):  # The sizes may leave some tiles out.
            return list(map(list, partitions.by_sizes(self._puzzle, tuple(sizes))))
        return default

    def database(self, group: tuple[int, ...], job: Job) -> PatternDatabase:
        own = Database(self._puzzle, (group,), self.blank_aware, self.mirror)
        return PatternDatabase(opened.TileGroups(own), opened.whole_values(own.specs, job), adds=True)

    def heuristic(self, groups: Sequence[Sequence[int]]) -> Any:
        return Patterns(self.blank_aware, groups=partitions.tidy(groups), mirror=self.mirror)
