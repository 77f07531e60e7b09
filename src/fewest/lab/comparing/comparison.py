"""Several heuristics or methods on the same puzzles: the rows that the file has, and those that must be measured."""

import dataclasses
import functools
import itertools
import logging
import math
import os
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import closing, nullcontext
from types import EllipsisType
from typing import TYPE_CHECKING, Any

from fewest.compiler import patience
from fewest.compiler.compilable import has_users_class
from fewest.compiler.fingerprints import fingerprint
from fewest.core.costs import as_number, exceeds
from fewest.core.errors import FewestError, InputError, TooLargeError, bytes_allowed
from fewest.core.result import Result
from fewest.domains.catalogue import as_puzzles
from fewest.lab.comparing import runs, variants
from fewest.lab.comparing.run_file import RunFile
from fewest.lab.comparing.run_text import Key, Row
from fewest.runtime import cluster, jobs
from fewest.runtime.jobs import Job
from fewest.search import Instance, instance_of, probes, promises, solving
from fewest.search.method import TunedMethod
from fewest.search.planning import Request, methods, plan
from fewest.search.sources import is_auto, name_of

if TYPE_CHECKING:
    from pandas import DataFrame

DEFAULT_SECONDS = 10
FEW_NODES = 10_000  # generated: about a second of Python
MOST_CHARACTERS = 2000  # of an instance, in a row

log = logging.getLogger("fewest")


def compare(
    boards: Iterable[Any],
    heuristics: Iterable[Any] | Mapping[str, Any] | None = None,
    *,
    time_limit: float | EllipsisType | None = ...,
    node_limit: int | None = None,
    out: str | os.PathLike[str] | None = None,
    fresh: bool = False,
    threads: int = 1,
    client: cluster.Client | None = None,
    progress: bool = True,
    **options: Any,
) -> "DataFrame":
    """Solve each puzzle with each heuristic or method.

    Each run has one thread, and times leave out compiling and loading. All the variants that name no method get the
    same one. Small comparisons run as Python, and others are compiled; with `compiled="auto"`, each run chooses.

    Args:
        boards: Any puzzles that `search.solve` takes.
        heuristics: Heuristics, names of methods, or searches of your own whose first parameter is called `problem`. To
            choose labels, or to vary other options of `solve`, give a dict such as `{"plain": "manhattan", "A*":
            {"method": "a-star"}}`.
        time_limit: Seconds for each run. By default 10, or none if there is a node limit.
        node_limit: Expansions for each run. Unlike a time limit, it gives the same counts on any machine.
        out: A CSV file, which gets each row as it ends. The same call then measures only what the file lacks. A variant
            whose heuristic or options have changed is measured again.
        fresh: Measure the runs that the file has again, too. The new rows are added, and count in place of the old.
        threads: How many runs go at a time.
        client: A Dask client. Then as many runs go at a time as it has threads.
        progress: Whether long work shows its progress.
        **options: Those of `solve`, for all variants.

    Returns:
        A table with a row for each run.

    Examples:
        >>> runs = lab.compare([tiles.Board("8 6 7/2 5 4/3 0 1")], ["misplaced", "manhattan"])
        >>> runs["estimate"].tolist()
        [7, 21]
    """
    if not (puzzles := as_puzzles(boards)):
        raise InputError("There are no puzzles to compare on.")
    shared = {"node_limit": node_limit, "client": client, "threads": threads, "threads_per_board": 1} | options
    chosen = variants.variants(heuristics, puzzles, shared)
    for own in chosen.values():
        own.setdefault(
            "time_limit", (None if own["node_limit"] else DEFAULT_SECONDS) if time_limit is ... else time_limit
        )
        plan(puzzles, Request.checked(**own))  # so that a mistake in the last variant wastes no time on the first

    # The marks are taken before any of a user's code has run.
    marks = {label: variants.mark_of(label, own) if out else "" for label, own in chosen.items()}
    with jobs.without_hurry(), nullcontext() if out is None else closing(RunFile(out)) as file:
        comparison = Comparison(puzzles, file, fresh, progress)
        comparison.measure_in_one_way(chosen, marks)
        return runs.table(comparison.rows())


class Comparison:
    def __init__(self, puzzles: list[Any], file: RunFile | None, fresh: bool, progress: bool) -> None:
        self._puzzles, self._file, self._fresh, self._progress = puzzles, file, fresh, progress
        self._instances = list(map(instance_of, puzzles))
        self._marks = jobs.run(self._puzzle_marks, threads=1, progress=progress)
        self._by_mark = dict(zip(self._marks, self._instances, strict=True))
        self._rows: dict[Key, Row] = file.rows if file else {}
        self._names = variants.Names()
        self._keys: dict[str, list[Key]] = {}  # by label
        self._refuted = {key.variant for key, row in self._rows.items() if runs.has_false_promise(row)}

    def measure_in_one_way(self, chosen: dict[str, variants.Options], marks: dict[str, str]) -> None:
        """All as Python if all the searches are small, and otherwise all compiled, so that their times compare."""
        free = [label for label, options in chosen.items() if options.get("compiled") is None]
        plans = (each for label in free for each in plan(self._puzzles, Request.checked(**chosen[label])))
        is_large = bool(self._file) or any(options["client"] for options in chosen.values())
        is_large = is_large or any(isinstance(each.method, TunedMethod) for each in plans)
        tried = []  # as Python, in place of compiling
        for label, options in chosen.items():
            before = patience.spent()
            self.measure(label, options, marks[label], compiled=True if label in free and is_large else None)
            if label in free:
                tried += [label] if patience.spent() > before else []
                rows = [self._rows[key] for key in self._keys[label]]
                is_large |= sum(row["generated"] for row in rows if row["compiled"]) > FEW_NODES
                is_large |= label in tried and any(row["compiled"] and row["seconds"] for row in rows)
        for label in (tried if is_large else free) if tried else ():
            for key in [key for key in self._keys[label] if self._rows[key]["compiled"] != is_large]:
                del self._rows[key]
            self.measure(label, chosen[label], marks[label], compiled=is_large)

    def measure(
        self,
        label: str,
        options: variants.Options,
        code_mark: str,
        known: Iterable[Row] = (),
        compiled: bool | None = True,
    ) -> None:
        """`known` has rows from elsewhere for the first puzzles, in their order. `compiled` is the options' default."""
        keys = self._keys[label] = self._keys_for(label, options, code_mark)
        adopted = [row | {"key": key, "puzzle_id": key.puzzle} for key, row in zip(keys, known, strict=False)]
        self._add(*(dict.fromkeys(runs.COLUMNS) | row for row in adopted if row["key"] not in self._rows))
        left = [board for board, key in enumerate(keys) if self._fresh or key not in self._rows]
        sizes: dict[Any, int | None] = {}  # of the heuristic's tables
        in_words = variants.in_words(options, self._names)
        if not left:
            return
        if self._file:
            self._file.require_room_for([label])
        puzzles = [self._puzzles[board] for board in left]
        request = Request.checked(**options)
        if options.get("compiled") is None:
            request = dataclasses.replace(request, compiled=compiled)
        with closing(solving.run(plan(puzzles, request), request, label, self._progress)) as ends:
            for number, result in ends:
                board = left[number]
                if (kind := (_size_of(puzzles[number]), getattr(result, "heuristic", ""))) not in sizes:
                    first = next(other for other in self._puzzles if _size_of(other) == kind[0])
                    sizes[kind] = _table_bytes(instance_of(first), options.get("heuristic", "auto"), result)
                row = runs.row(board, label, result) | runs.here_and_now()
                row |= {"table_bytes": sizes[kind], "options": in_words}
                row |= {
                    "instance": self._instances[board].in_words()[:MOST_CHARACTERS],
                    "puzzle_id": self._marks[board],
                }
                row |= {"threads": "a Dask cluster" if options["client"] else options["threads"], "key": keys[board]}
                if result.false_promise:
                    self._take_back(keys[board].variant, label, result.false_promise)
                self._add(self._retracted(row) if keys[board].variant in self._refuted else row)

    def rows(self) -> list[Row]:
        """One variant's solution may show that another's bound is false."""
        shortest = defaultdict[str, float](lambda: math.inf)
        for key, row in self._rows.items():
            if row["length"] is not None:
                shortest[key.puzzle] = min(shortest[key.puzzle], row["length"])
        for key, row in list(self._rows.items()):
            claimed = math.inf if row["status"] == "unsolvable" else row["lower_bound"] or 0
            if exceeds(as_number(claimed), as_number(shortest[key.puzzle])):
                is_own = row["method"] not in methods(self._puzzles[0])
                fault = (
                    "Its bound, or its heuristic's promise, is false" if is_own else "Its heuristic is not admissible"
                )
                evidence = f"{fault}: another variant found a solution that it ruled out."
                self._take_back(key.variant, row["heuristic"], evidence)
        return [
            self._rows[key] | {"board": board, "heuristic": label}
            for label, keys in self._keys.items()
            for board, key in enumerate(keys)
        ]

    def _puzzle_marks(self, job: Job) -> list[str]:
        """A puzzle that is listed twice is measured twice."""
        marks, copies = [], Counter[str]()
        with job.stage("Looking at the puzzles", total=len(self._instances)) as stage:
            for stage.done, instance in enumerate(self._instances):
                job.check()
                copies[mark := probes.puzzle_mark(instance, job)] += 1
                marks.append(fingerprint((mark, copies[mark])))
        return marks

    def _keys_for(self, label: str, options: variants.Options, code_mark: str) -> list[Key]:
        if not self._file:
            return [Key(label, "", puzzle) for puzzle in self._marks]
        probed = jobs.run(functools.partial(self._probe, label, options), threads=1, progress=self._progress)
        values = dict(zip(self._marks, (mark for mark, _ in probed), strict=True))
        variant = self._version(code_mark, values)
        if evidence := next(filter(None, (evidence for _, evidence in probed)), ""):
            self._take_back(variant, label, evidence)
        return [Key(variant, values[puzzle], puzzle) for puzzle in self._marks]

    def _probe(self, label: str, options: variants.Options, job: Job) -> list[tuple[str, str]]:
        probed = []
        with job.stage(f"Looking at {label}", total=len(self._instances)) as stage:
            for stage.done, instance in enumerate(self._instances):
                probed.append(_probed(instance, options, job.within(bytes_allowed(options.get("memory_limit")))))
        return probed

    def _version(self, code_mark: str, values: dict[str, str]) -> str:
        """The same code may give other values after an edit that it does not show. Each such version has its own mark.

        A version whose values differ on one puzzle is not used on any.
        """
        agreement = defaultdict[str, set[bool]](set)
        for key in self._rows:
            agreement[key.variant] |= {key.values == values[key.puzzle]} if key.puzzle in values else set()
        marks = (fingerprint((code_mark, number)) if number else code_mark for number in itertools.count())
        stored = [next(marks)]
        while stored[-1] in agreement:
            stored.append(next(marks))
        new = stored.pop()
        same = [mark for mark in stored if agreement[mark] == {True}]
        untried = [mark for mark in stored[-1:] if not agreement[mark]]
        return (same or untried or [new])[-1]

    def _take_back(self, variant: str, label: str, evidence: str) -> None:
        if variant not in self._refuted:
            log.warning("%s: %s None of its runs claims a proof.", label, evidence)
            self._refuted.add(variant)
        own = [row for key, row in self._rows.items() if key.variant == variant and not runs.has_false_promise(row)]
        self._add(*map(self._retracted, own))

    def _retracted(self, row: Row) -> Row:
        instance = self._by_mark.get(row["key"].puzzle)
        return runs.retracted(row, instance.floor if instance else 0)

    def _add(self, *rows: Row) -> None:
        if self._file and rows:
            self._file.add(*rows)
        self._rows.update((row["key"], row) for row in rows)


def _probed(instance: Instance, options: variants.Options, job: Job) -> tuple[str, str]:
    """A mark of the values of a user's heuristics, and anything that has already shown a promise of theirs false."""
    marks, evidence = [], ""
    for role in ("heuristic", "guide"):
        source = options.get(role, "auto" if role == "heuristic" else None)
        is_default = is_auto(source)
        source = instance.default_heuristic if is_default else source
        if source is not None and instance.has_derived(name_of(source)):
            marks.append("derived from the moves")
        if source is None or (isinstance(source, str) and not has_users_class(instance)):
            continue
        if (recipe := instance.recipe(source)).on_trust:
            try:
                made = recipe.make(job, False)
            except TooLargeError:  # It is measured on a cluster, and does not fit here.
                return uuid.uuid4().hex[:16], ""
            marks += [probes.values_mark(instance, made, job), fingerprint(source) if is_default else ""]
            if role == "heuristic" and made.admissible and promises.has_witnesses(instance.domain):
                evidence = promises.refutation(instance, instance.domain, made, [], job)
    return fingerprint(marks) if marks else "", evidence


def _size_of(puzzle: Any) -> Any:
    """Puzzles that agree in this are taken to have tables of one size."""
    if isinstance(puzzle, Instance) and puzzle.has_users_rules():  # An abstraction's table depends on the start.
        return id(puzzle)
    return type(puzzle), getattr(puzzle, "shape", None), getattr(getattr(puzzle, "start", None), "size", None)


def _table_bytes(instance: Instance, heuristic: Any, result: Result) -> int | None:
    if not (used := getattr(result, "heuristic", "")):
        return None
    source = (
        used if used == "none" or (heuristic == "auto" and isinstance(instance.default_heuristic, str)) else heuristic
    )
    try:
        return jobs.run(functools.partial(instance.table_bytes, source), threads=1, progress=False)
    except FewestError:  # It was measured on a cluster, and does not fit here.
        return None
