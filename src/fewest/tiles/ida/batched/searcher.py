"""The batched search's kernels and tables for one puzzle."""

from collections.abc import Callable
from typing import Any

from fewest.core.errors import InputError
from fewest.runtime.jobs import Budget, Job
from fewest.tiles.heuristics.base import Heuristic, evaluator_for
from fewest.tiles.heuristics.maximum import Maximum
from fewest.tiles.heuristics.patterns import Patterns
from fewest.tiles.ida.base import THRESHOLDS, IsNear
from fewest.tiles.ida.batched import by_patterns, by_steps, node
from fewest.tiles.ida.batched.runner import Beginning, Outcome, Part, Runner
from fewest.tiles.ida.batched.search import BatchedSearch, PartSearcher
from fewest.tiles.ida.pruning import move_rules
from fewest.tiles.puzzle import Puzzle

MAX_GROUPS = 8
# No board of these shapes needs as many as 96 moves, so three words hold any path.
SHORT_PATHS = {(2, 2), (2, 3), (2, 4), (2, 5), (2, 6), (3, 3), (3, 4), (3, 5), (4, 4)}


def applies(heuristic: Heuristic, puzzle: Puzzle) -> bool:
    by_step = puzzle.size <= by_steps.MAX_CELLS and heuristic.admissible and heuristic.steps_without_tiles(puzzle)
    return bool(_partitions(heuristic, puzzle)) or by_step


def check_applies(heuristic: Heuristic, puzzle: Puzzle) -> None:
    if not applies(heuristic, puzzle):
        raise InputError(
            f"The batched method needs a built-in heuristic up to 4x4, or a blank-aware pattern database with every "
            f"tile in one of up to {MAX_GROUPS} groups. Use depth-first with {heuristic.name}."
        )


def _partitions(heuristic: Heuristic, puzzle: Puzzle) -> tuple[Heuristic, ...]:
    """The heuristic's parts, if `by_patterns` can expand under them."""
    parts = heuristic.parts if isinstance(heuristic, Maximum) else (heuristic,)
    databases = [part.database(puzzle) for part in parts if isinstance(part, Patterns) and part.blank_aware]
    if len(databases) < len(parts) or not all(database.covers_every_tile for database in databases):
        return ()
    groups = {len(database.partition) for database in databases}
    fits = len(groups) == 1 and max(groups) <= MAX_GROUPS and len(parts) * len(databases[0].views) <= node.MAX_VIEWS
    return parts if fits else ()


class Batched(PartSearcher):
    def __init__(self, puzzle: Puzzle, heuristic: Heuristic, reductions: frozenset[str], job: Job) -> None:
        path_words = 3 if tuple(sorted(puzzle.shape)) in SHORT_PATHS else node.MAX_DEPTH // node.MOVES_PER_WORD
        tables: Any
        if parts := _partitions(heuristic, puzzle):
            lookups = [evaluator_for(part, puzzle, job).tables for part in parts]
            reflections = len(lookups[0].cell_of)
            expander = by_patterns.expander(len(parts), reflections, lookups[0].members.size // reflections, path_words)
            tables = by_patterns.tables_for(puzzle, lookups)
        else:
            evaluator = evaluator_for(heuristic, puzzle, job)
            expander = by_steps.expander(evaluator.code, path_words)
            tables = by_steps.tables_for(puzzle, evaluator.tables)
        self.most_moves = path_words * node.MOVES_PER_WORD - 1
        self.runner = Runner(expander, tables, node.moves_for(move_rules(puzzle, reductions, job), puzzle.columns))
        with job.stage("Compiling the search"):
            self.runner.begin(puzzle.goal, 0)

    def begin(self, tiles: tuple[int, ...], is_near: IsNear = None, budget: Budget | None = None) -> BatchedSearch:
        return BatchedSearch(self, self.first_call(tiles, is_near, budget))

    def first_call(self, tiles: tuple[int, ...], is_near: IsNear, budget: Budget | None) -> Beginning:
        """Most boards are solved here, without a return to Python between their iterations."""
        most = budget.next_slice(THRESHOLDS.slice_nodes) if budget else THRESHOLDS.slice_nodes
        first = min(most, THRESHOLDS.references_from) if is_near else most
        begun = self.runner.begin(tiles, first, lambda: most - first if is_near and not is_near() else 0)
        if budget and begun.outcome.moves is None:
            budget.nodes += sum(expanded for _, expanded, _ in begun.finished) + begun.outcome.expanded
        return begun

    def explore(self, part: Part, budget: Budget, wanted: Callable[[], bool]) -> Outcome:
        return self.runner.explore(part, budget, wanted)
