"""A heuristic of the tuned kernels, as one of the general engine."""

import copy
import functools
from collections.abc import Hashable, Mapping
from typing import Any, Self, cast

import numpy as np
import xxhash

from fewest.compiler import marks
from fewest.compiler.compilable import switch
from fewest.compiler.intrinsics import at, i64, scratch, seldom, u64
from fewest.compiler.jit import USERS, Array
from fewest.heuristics.databases import PatternDatabase
from fewest.runtime.jobs import Job
from fewest.search import protocol
from fewest.search.protocol import Cost, NoEstimate
from fewest.tiles.heuristics.base import FAILED, Code, Evaluator, Heuristic, evaluator_for, first_estimate, python_form
from fewest.tiles.heuristics.custom import Custom
from fewest.tiles.heuristics.patterns import Patterns
from fewest.tiles.heuristics.stepping import Stepping
from fewest.tiles.patterns.opened import opened
from fewest.tiles.puzzle import Puzzle


def adapted(heuristic: Heuristic, puzzle: Puzzle, job: Job) -> protocol.Heuristic:
    """If it has a form in Python, it is prepared only for a compiled search."""
    waiting = _Waiting(heuristic, puzzle, job)
    return waiting if python_form(heuristic, puzzle) else waiting.prepared()


def shares_of(heuristic: Heuristic, puzzle: Puzzle) -> Mapping[Hashable, float]:
    tiles = heuristic.tiles_counted(puzzle)
    return protocol.Heuristic.shares if tiles is None else dict.fromkeys(tiles, 1)


class _Waiting(protocol.Heuristic):
    whole = True

    def __init__(self, heuristic: Heuristic, puzzle: Puzzle, job: Job) -> None:
        self.heuristic, self.puzzle, self.job = heuristic, puzzle, job
        self.admissible, self.consistent = heuristic.admissible, heuristic.consistent
        self.shares = shares_of(heuristic, puzzle)

    def prepared(self) -> "_Tuned":
        evaluator = evaluator_for(self.heuristic, self.puzzle, self.job)
        return _class_for(evaluator.code)(self, evaluator)

    def allows_goal(self, h: Cost) -> bool:
        return bool(h == 0)

    def with_room(self, state: Array, slots: int) -> Any:
        return self.prepared().with_room(state, slots)

    def plain(self) -> Any:
        return (_SteppingInPython if isinstance(self.heuristic, Stepping) else _InPython)(self)

    def stepping_parts(self) -> list[protocol.Heuristic]:
        return [self] if isinstance(self.heuristic, Stepping) else []

    def table_sizes(self) -> dict[int, int]:
        return {hash((self.heuristic, self.puzzle)): self.heuristic.table_bytes(self.puzzle)}

    def opened(self, job: Job) -> PatternDatabase | None:
        """With its entries open, if it is a pattern database."""
        if not isinstance(self.heuristic, Patterns):
            return None
        database = opened(self.heuristic.database(self.puzzle), job)
        database.consistent, database.shares = self.consistent, self.shares
        return database


class _Tuned(_Waiting):
    """It keeps the kernels' memos. `_class_for` adds the methods that call its code."""

    keeps_memos = switch(True)
    python_only = (*protocol.Heuristic.python_only, "evaluator")

    def __init__(self, waiting: _Waiting, evaluator: Evaluator) -> None:
        vars(self).update(vars(waiting))
        self.evaluator, self.tables = evaluator, evaluator.tables
        has_no_use = self.heuristic.steps_without_tiles(self.puzzle) or isinstance(self.heuristic, Custom)
        self.needs_tiles = switch(not has_no_use)

    def with_room(self, state: Array, slots: int) -> Self:
        own = copy.copy(self)
        vars(own).update(memos=np.empty(slots * self.evaluator.code.memo_size, np.int64), spare=state.copy())
        return own


class _InPython(protocol.Heuristic):
    """One that reads its tables with machine operations has no form in Python, and is asked through a kernel."""

    def __init__(self, waiting: _Waiting) -> None:
        self._heuristic, self._puzzle, self._waiting = waiting.heuristic, waiting.puzzle, waiting
        self._plain = python_form(self._heuristic, self._puzzle)

    def estimate(self, domain: Any, state: Array) -> int:
        if self._plain:
            return self._plain(state)
        if isinstance(self._heuristic, Custom):  # A breakpoint in a user's function should be hit.
            return 0 if tuple(state) == self._puzzle.goal else self._heuristic.value(self._puzzle, state)
        evaluator = cast(_Tuned, self._waiting).evaluator
        return first_estimate(self._heuristic, evaluator, self._puzzle, state.astype(np.uint8))[0]

    def own_value(self, domain: Any, state: Array) -> int:
        return max(self.estimate(domain, state), self._heuristic.value_at_goal(self._puzzle))


class _SteppingInPython(_InPython):
    _heuristic: Stepping

    def stepping_parts(self) -> list[protocol.Heuristic]:
        return [self]

    def after(self, domain: Any, state: Array, h: Cost, move: int) -> Cost:
        return self._heuristic.value_after(self._puzzle, state, h, move >> 3)


@functools.lru_cache(maxsize=256)
def _class_for(code: Code) -> type[_Tuned]:
    start, move_on, size, room = code.start, code.step, code.memo_size, max(code.memo_size, 1)

    def estimate(self: Any, domain: Any, state: Array) -> int:
        return self.checked(start(self.tables, state, scratch(room, np.int64)))  # type: ignore[no-any-return]

    def recall(self: Any, domain: Any, state: Array, slot: int) -> None:
        if size:
            start(self.tables, state, at(self.memos, size * slot))

    def step(self: Any, domain: Any, state: Array, h: int, move: int, slot: int, child_slot: int) -> Cost:
        old, new = at(self.memos, size * slot), at(self.memos, size * child_slot)
        slide = i64(state[u64(move >> 3)]), move >> 3, i64(domain.vacated[u64(move)])
        if not self.needs_tiles:
            return self.checked(move_on(self.tables, state, old, new, slide[0], slide[1], slide[2]))
        for cell in range(state.size):
            self.spare[cell] = state[cell]
        domain.apply(self.spare, move)
        return self.checked(move_on(self.tables, self.spare, old, new, slide[0], slide[1], slide[2]))

    def checked(self: Any, h: int) -> int:
        if seldom(h >= FAILED):
            raise NoEstimate
        return h

    # A class with a user's code in it is theirs, so that Python explains its errors.
    members: dict[str, Any] = {method.__name__: method for method in (estimate, recall, step, checked)}
    members["__module__"] = "users_code" if USERS in code.name else __name__
    members["code_mark"] = marks.name_for(None if marks.UNMARKED in code.name else "as_named")
    return type(f"Tuned{xxhash.xxh3_64_hexdigest(code.name.encode())}", (_Tuned,), members)
