"""Looking after the table cache: build ahead of time, list, verify and clear."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fewest.compiler.code_cache import remove_all_code
from fewest.core.errors import FewestError, InputError
from fewest.runtime import jobs, store
from fewest.runtime.files import remove_unfinished
from fewest.runtime.jobs import Job
from fewest.runtime.machine import thread_count
from fewest.tiles.board import Board, BoardLike, ShapeLike
from fewest.tiles.heuristics import auto, catalogue
from fewest.tiles.heuristics.base import Heuristic, forget_evaluators
from fewest.tiles.heuristics.patterns import Patterns
from fewest.tiles.patterns.database import load_tables
from fewest.tiles.patterns.spec import UNREACHED, TableSpec
from fewest.tiles.patterns.verify import wrong_entries
from fewest.tiles.puzzle import GOALS, Puzzle

__all__ = ["StoredTable", "build", "clear", "histograms", "stored", "verify"]


class StoredTable(NamedTuple):
    """A table in the cache.

    Attributes:
        name: Its file's name, which lists goal cells rather than tiles.
        size: In bytes.
        build_seconds: How long it took to build, or None if the file's header is damaged.
        build_threads: How many threads built it.
    """

    name: str
    size: int
    build_seconds: float | None
    build_threads: int | None


def build(
    heuristic: str | Heuristic = "auto",
    *,
    shape: "ShapeLike | None" = None,
    goal: BoardLike = "last",
    progress: bool = True,
) -> list[StoredTable]:
    """Build the tables of a heuristic, where they are missing or damaged.

    Args:
        heuristic: A built-in heuristic. 'auto' is the best for the shape.
        shape: Rows and columns. By default they follow from the heuristic's name.
        goal: 'last', 'first' or 'snail', after where the blank ends up; or any board.
        progress: Whether long work shows its progress.

    Returns:
        The heuristic's tables.
    """
    chosen, puzzle = _resolve(heuristic, shape, goal)
    forget_evaluators()
    jobs.run(lambda job: chosen.prepare(puzzle, job), threads=1, progress=progress)
    return stored(chosen, shape=puzzle.shape, goal=goal)


def stored(
    name: str | Heuristic | None = None, *, shape: "ShapeLike | None" = None, goal: "BoardLike | None" = None
) -> list[StoredTable]:
    """List the tables on disk.

    Args:
        name: A table's own name, or a heuristic. By default, all tables.
        shape: Rows and columns. By default they follow from the heuristic's name.
        goal: Only the tables for this goal. By default, those of any usual one.

    Returns:
        The tables.
    """
    names = store.names()
    if name in names:
        names = [str(name)]
    elif name is not None:
        goals = [goal] if goal is not None else GOALS
        choices = [_resolve(name, shape, each) for each in goals]
        wanted = {table for chosen, puzzle in choices for table in chosen.table_names(puzzle)}
        names = [table for table in names if table in wanted]
    tables = []
    for table in names:
        header, size = store.header_of(table), store.path_of(table).stat().st_size
        tables.append(StoredTable(table, size, *(header[-2:] if header else (None, None))))
    return tables


def verify(
    name: str | Heuristic | None = None,
    *,
    shape: "ShapeLike | None" = None,
    goal: "BoardLike | None" = None,
    progress: bool = True,
) -> dict[str, str | None]:
    """Test stored tables: each one's checksum, and a sample of its entries.

    Args:
        name: As in `stored`.
        shape: As in `stored`.
        goal: As in `stored`.
        progress: Whether long work shows its progress.

    Returns:
        For each table's name, what is wrong with it, or None.
    """
    names = [table.name for table in stored(name, shape=shape, goal=goal)]

    def faults(job: Job) -> Iterator[tuple[str, str | None]]:
        with job.stage("Verifying tables", total=len(names)) as stage:
            for table in names:
                if store.read(table, job) is None:
                    yield table, "damaged; it will be rebuilt when it is next needed"
                elif (spec := TableSpec.from_name(table)) and (wrong := wrong_entries(spec, job)):
                    yield table, f"{wrong} sampled entries are wrong; clear this table"
                else:
                    yield table, None
                stage.done += 1

    return jobs.run(lambda job: dict(faults(job)), threads=thread_count(), progress=progress)


def clear(
    name: str | Heuristic | None = None, *, shape: "ShapeLike | None" = None, goal: "BoardLike | None" = None
) -> list[StoredTable]:
    """Delete stored tables.

    Args:
        name: As in `stored`. Without a name, all tables go, and the compiled kernels too.
        shape: As in `stored`.
        goal: As in `stored`.

    Returns:
        The tables that were deleted.
    """
    tables = stored(name, shape=shape, goal=goal)
    forget_evaluators()
    try:
        for table in tables:
            store.remove(table.name)
        if name is None:
            remove_unfinished(store.folder())
            remove_all_code()
    except OSError as error:
        raise FewestError(f"Cannot delete {error.filename}: {error.strerror}.") from None
    return tables


def histograms(
    heuristic: str | Heuristic,
    *,
    shape: "ShapeLike | None" = None,
    goal: BoardLike = "last",
    progress: bool = True,
) -> dict[tuple[int, ...], list[int]]:
    """Count the values in a classic pattern database.

    Args:
        heuristic: A classic database, such as 'pdb-6-6-3'. A blank-aware one stores no whole values.
        shape: Rows and columns. By default they follow from the heuristic's name.
        goal: 'last', 'first' or 'snail', after where the blank ends up; or any board.
        progress: Whether long work shows its progress.

    Returns:
        For each group of tiles, how many entries hold 0, 1, 2 and so on.
    """
    chosen, puzzle = _resolve(heuristic, shape, goal)
    if not isinstance(chosen, Patterns) or chosen.blank_aware:
        raise InputError(f"Only a classic pattern database, such as pdb-6-6-3, stores whole values; not {chosen.name}.")
    database = chosen.database(puzzle)

    def count(job: Job) -> Iterator[list[int]]:
        entries = load_tables(database.specs, job, database.on_disk)
        for table in np.split(entries, np.cumsum([spec.size for spec in database.specs])[:-1]):
            parts = np.array_split(table, 1 + (table.size >> 20))
            counts = np.sum(job.map(lambda part: np.bincount(part, minlength=256), parts), axis=0)
            yield np.trim_zeros(counts[:UNREACHED], "b").tolist()

    found = jobs.run(lambda job: list(count(job)), threads=thread_count(), progress=progress)
    return dict(zip(database.partition, found, strict=True))


def _resolve(name: str | Heuristic, shape: "ShapeLike | None", goal: BoardLike) -> tuple[Heuristic, Puzzle]:
    chosen = None if name == "auto" else catalogue.require_tuned(name)
    if shape is None:
        cells = 1 + sum(chosen.sizes) if isinstance(chosen, Patterns) else 0
        shape = {9: 3, 25: 5}.get(cells, 4)
    puzzle = Board.solved(shape, goal=goal).puzzle
    chosen = chosen or auto.best_for(puzzle)
    chosen.check_fit(puzzle)
    return chosen, puzzle
