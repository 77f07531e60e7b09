"""What identifies a pattern database, and how large it is."""

import math
import re
from typing import NamedTuple

from fewest.core.words import counted
from fewest.tiles.patterns.ranking import MAX_CELLS, MAX_MEMBERS, rows_of, words_per_row
from fewest.tiles.puzzle import Shape

UNREACHED = 255  # in a classic table: no solvable board has this entry


class TableSpec(NamedTuple):
    """One table. It knows cells, not tile numbers, so it serves every goal with the blank on that cell."""

    shape: Shape
    homes: tuple[int, ...]  # the members' goal cells, ascending
    blank: int  # the blank's goal cell
    blank_aware: bool

    @property
    def name(self) -> str:
        kind = "zpdb" if self.blank_aware else "pdb"
        return f"{kind}_{self.shape[0]}x{self.shape[1]}_blank{self.blank}_cells{'-'.join(map(str, self.homes))}"

    @classmethod
    def from_name(cls, name: str) -> "TableSpec | None":
        match = re.fullmatch(r"(z?)pdb_(\d+)x(\d+)_blank(\d+)_cells(\d+(?:-\d+)*)", name)
        if not match:
            return None
        shape, blank, homes = (
            (int(match[2]), int(match[3])),
            int(match[4]),
            tuple(map(int, match[5].split("-"))),
        )
        if not (max(blank, *homes) < shape[0] * shape[1] <= MAX_CELLS and len(homes) <= MAX_MEMBERS):
            return None
        return cls(shape, homes, blank, bool(match[1]))

    @property
    def title(self) -> str:
        return f"the {'blank-aware' if self.blank_aware else 'classic'} table of {counted(len(self.homes), 'tile')}"

    @property
    def cells(self) -> int:
        return sum(1 << cell for cell in self.homes)

    @property
    def sets(self) -> int:
        return math.comb(self.shape[0] * self.shape[1], len(self.homes))

    @property
    def rows(self) -> int:
        """Pairs of cells and region. Counting them lists every set, so test `least_memory` first."""
        return int(rows_of(self.shape, len(self.homes)).first_row[-1])

    @property
    def entries(self) -> int:
        return (self.rows if self.blank_aware else self.sets) * math.factorial(len(self.homes))

    @property
    def size(self) -> int:
        """In bytes."""
        return self.rows * self._row_bytes if self.blank_aware else self.entries

    @property
    def working_memory(self) -> int:
        """Bytes that the builder needs beside the table: two bit sets, and the moves between rows."""
        return 2 * self.rows * self._row_bytes + 100 * len(self.homes) * self.sets

    @property
    def least_memory(self) -> int:
        """A quick lower bound on the bytes that a build needs."""
        return self.sets * self._row_bytes * (3 if self.blank_aware else 10)

    @property
    def _row_bytes(self) -> int:
        return 8 * words_per_row(len(self.homes))
