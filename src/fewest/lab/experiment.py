"""One comparison's rows: those that its file already has, those that it measures, and those that it takes back."""

import functools
import itertools
import logging
import math
import uuid
from collections import Counter, defaultdict
from contextlib import closing
from typing import Any

from fewest.core import jobs
from fewest.core.compilable import is_users
from fewest.core.costs import as_number, exceeds
from fewest.core.errors import FewestError, TooLargeError, bytes_allowed
from fewest.core.fingerprints import fingerprint
from fewest.core.jobs import Job
from fewest.core.result import Result
from fewest.lab import runs, variants
from fewest.lab.run_file import RunFile
from fewest.lab.run_text import Key, Row
from fewest.search import Instance, instance_of, probes, promises, solving

MOST_CHARACTERS = 2000  # of an instance, in a row

log = logging.getLogger("fewest")


class Experiment:
    def __init__(self, puzzles: list[Any], file: RunFile | None, fresh: bool, progress: bool) -> None:
        self._puzzles, self._file, self._fresh, self._progress = puzzles, file, fresh, progress
        self._instances = list(map(instance_of, puzzles))
        self._marks = jobs.run(self._puzzle_marks, threads=1, progress=progress)
        self._floors = {mark: instance.floor for mark, instance in zip(self._marks, self._instances, strict=True)}
        self._rows: dict[Key, Row] = file.rows if file else {}
        self._keys: dict[str, list[Key]] = {}  # by label
        self._refuted = {key.variant for key, row in self._rows.items() if runs.has_false_promise(row)}

    def measure(self, label: str, options: variants.Options, code_mark: str) -> None:
        keys = self._keys[label] = self._keys_for(label, options, code_mark)
        left, sizes = (
            [board for board, key in enumerate(keys) if self._fresh or key not in self._rows],
            dict[Any, Any](),
        )
        if not left:
            return
        if self._file:
            self._file.require_room_for([label])
        puzzles = [self._puzzles[board] for board in left]
        with closing(solving.as_they_end(puzzles, label, self._progress, **options)) as ends:
            for number, result in ends:
                board = left[number]
                if (kind := (_size_of(puzzles[number]), getattr(result, "heuristic", ""))) not in sizes:
                    first = next(other for other in self._puzzles if _size_of(other) == kind[0])
                    sizes[kind] = _table_bytes(instance_of(first), options.get("heuristic", "auto"), result)
                row = runs.row(board, label, result) | runs.here_and_now()
                row |= {"reopened": result.reopened, "table_bytes": sizes[kind], "options": variants.in_words(options)}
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
                evidence = "Its heuristic is not admissible: another variant found a solution that it ruled out."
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
        return runs.retracted(row, self._floors.get(row["key"].puzzle, 0))

    def _add(self, *rows: Row) -> None:
        if self._file and rows:
            self._file.add(*rows)
        self._rows.update((row["key"], row) for row in rows)


def _probed(instance: Instance, options: variants.Options, job: Job) -> tuple[str, str]:
    """A mark of the values of a user's heuristics, and anything that has already shown a promise of theirs false."""
    marks, evidence = [], ""
    for role in ("heuristic", "guide"):
        source = options.get(role, "auto" if role == "heuristic" else None)
        is_usual = isinstance(source, str) and source.strip() == "auto"
        source = instance.usual_heuristic if is_usual else source
        if source is None or (isinstance(source, str) and not is_users(instance)):
            continue
        if (recipe := instance.recipe(source)).on_trust:
            try:
                made = recipe.make(job, False)
            except TooLargeError:  # It is measured on a cluster, and does not fit here.
                return uuid.uuid4().hex[:16], ""
            marks += [probes.values_mark(instance, made, job), fingerprint(source) if is_usual else ""]
            if role == "heuristic" and made.admissible and promises.has_witnesses(instance.domain):
                evidence = promises.refutation(instance, instance.domain, made, [], job)
    return fingerprint(marks) if marks else "", evidence


def _size_of(puzzle: Any) -> Any:
    """Puzzles that agree in this are taken to have tables of one size."""
    return type(puzzle), getattr(puzzle, "shape", None), getattr(getattr(puzzle, "start", None), "size", None)


def _table_bytes(instance: Instance, heuristic: Any, result: Result) -> int | None:
    if not (used := getattr(result, "heuristic", "")):
        return None
    source = (
        used if used == "none" or (heuristic == "auto" and isinstance(instance.usual_heuristic, str)) else heuristic
    )
    try:
        return jobs.run(functools.partial(instance.table_bytes, source), threads=1, progress=False)
    except FewestError:  # It was measured on a cluster, and does not fit here.
        return None
