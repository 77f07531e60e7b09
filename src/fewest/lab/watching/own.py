"""Recording a search that a student wrote. One that yields textbook steps says what it does; any other is observed."""

import copy
import dataclasses
import functools
import inspect
import textwrap
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from types import CodeType, FrameType
from typing import Any

from fewest.compiler import user_code
from fewest.core.errors import InputError
from fewest.core.words import counted
from fewest.course.road_map import RoadMap
from fewest.lab.watching import ending
from fewest.lab.watching.observed import Observed
from fewest.lab.watching.recording import CUT, EXPAND, GENERATE, GOAL, KINDS, START, Recording
from fewest.runtime.jobs import Job
from fewest.search import Instance, own_search
from fewest.search.planning import Request
from fewest.search.protocol import NONE
from fewest.search.storage.graph import BACKWARD, FORWARD
from fewest.textbook import Node, Step

CIRCLING = 100  # expansions for each state
GO_BETWEENS = {function.__code__ for function in (Node.children, RoadMap.roads, RoadMap.neighbours)}


def record(instance: Instance, request: Request, job: Job, recording: Recording) -> None:
    """If it is cancelled or fails, the recording holds the steps until then."""
    function = request.method
    assert callable(function)
    spy, solution, cost, fault_line = _Spy(recording), None, 0, NONE
    if code := getattr(function, "__code__", None):
        spy.listing.place_of(code, code.co_firstlineno)

    @functools.wraps(function)
    def watched(problem: Any, *heuristics: Any, **options: Any) -> Any:
        answer = function(spy.on(problem, heuristics), *heuristics, **options)
        return spy.listen_to(answer) if isinstance(answer, Iterator) else answer

    watched.__name__ = user_code.name_of(function)
    try:
        result: Any = own_search.solve(instance, dataclasses.replace(request, method=watched, compiled=False), job)
        recording.result, cost = result, result.length
        solution = ending.solution_of(instance, result)
        if recording.kind[-1:] == [EXPAND] and recording.kind.count(EXPAND) > result.expanded:
            recording.retract()
    except InputError as error:
        frames = traceback.walk_tb((error.__cause__ or error).__traceback__)
        for frame, line in [place for place in frames if code and place[0].f_code.co_filename == code.co_filename][-1:]:
            fault_line = spy.listing.place_of(frame.f_code, line)
        raise
    finally:
        if spy.observed and not recording.kind and not job.hurried.is_set():
            spy.observed.write(recording, solution, cost, spy.generated())
        if fault_line != NONE and recording.line:
            recording.line[-1] = fault_line
    if solution is None and result.status == "incomplete" and spy.observed and spy.observed.goal:
        recording.advice = "It had reached a goal, and returned None. Is a `return` missing?"
    elif solution is None and result.expanded > CIRCLING * (different := len(set(recording.state))):
        recording.advice = f"It has seen only {counted(different, 'state')}, so it may be going round in circles."


class _Spy:
    def __init__(self, recording: Recording) -> None:
        self._recording, self.listing = recording, Listing(recording.listing)
        self.observed: Observed | None = None  # until the search yields a step
        self._nodes: dict[Any, int] = {}  # by textbook node
        self._newest: dict[int, int] = {}  # by state
        self._charged = 0  # to the textbook steps so far

    def on(self, problem: Any, heuristics: Sequence[Callable[[Any], Any]]) -> Any:
        self._problem, self._recording.informed = problem, bool(heuristics)
        self.observed = Observed(problem.start, heuristics)
        return self._wrapped(problem, FORWARD)

    def generated(self) -> int:
        """As the solver counts, which leaves out a board's way back, and the children that are never made."""
        return int(self._problem.generated)

    def _wrapped(self, problem: Any, side: int) -> Any:
        def calling_line() -> int:
            frame: Any = inspect.currentframe()
            return self.listing.running(frame.f_back.f_back)

        def successors(state: Any, parent: Any = None) -> Any:
            before, edges = self.generated(), problem.successors(state, parent)
            return self.observed.expand(state, side, edges, calling_line(), before) if self.observed else edges

        def actions(state: Any, parent: Any = None) -> Any:
            """It is drawn with all its children, whichever of them it goes on to make."""
            found = problem.actions(state, parent)
            if self.observed:
                edges = [edge for edge in problem.edges(state) if edge[0] in found]
                self.observed.expand(state, side, edges, calling_line(), self.generated())
            return found

        def is_goal(state: Any) -> bool:
            if (answer := problem.is_goal(state)) and self.observed and side == FORWARD:
                self.observed.reach_goal(state, calling_line())
            return bool(answer)

        twin = copy.copy(problem)
        vars(twin).update(successors=successors, actions=actions, is_goal=is_goal)
        vars(twin)["reversed"] = lambda: self._wrapped(problem.reversed(), BACKWARD - side)
        return twin

    def listen_to(self, answer: Iterator[Any]) -> Iterator[Any]:
        for item in answer:
            if isinstance(item, Step):
                inner: Any = answer
                while getattr(inner, "gi_yieldfrom", None):
                    inner = inner.gi_yieldfrom
                self.observed = None
                self._step(item, self.listing.running(getattr(inner, "gi_frame", None)))
            yield item

    def _step(self, step: Step[Any], line: int) -> None:
        recording, node, kind = self._recording, step.node, KINDS.index(step.event)
        state = recording.number(node.state)
        recording.note_bound(step.bound)
        if kind == START or not recording.kind:
            recording.begin_round()
            root = node.path()[0]
            self._nodes = {root: recording.add(START, recording.number(root.state), 0, step.h, NONE, line)}
            self._newest = {}
        if kind in (EXPAND, GOAL):
            recording.close(own := self._nodes.get(node, self._newest.get(state, recording.rounds[-1])))
            recording.add(kind, state, node.g, step.h, own, line)
        elif kind != START:
            if kind == GENERATE and step.bound is None:
                recording.close(self._newest.get(state, NONE))
            made = recording.add(kind, state, node.g, step.h, self._nodes.get(node.parent, recording.rounds[-1]), line)
            if kind != CUT:
                self._nodes[node] = self._newest[state] = made
        owed = self.generated() - self._charged
        recording.charge[-1] = min(owed, 1) if recording.charge[-1] else owed
        self._charged += recording.charge[-1]


class Listing:
    def __init__(self, lines: list[str]) -> None:
        self._lines, self._tried = lines, set[CodeType]()
        self._listed: list[tuple[str, range, int]] = []  # a file, some of its lines, and their place here

    def place_of(self, code: CodeType, line: int) -> int:
        """The function is added if no listed one holds that line."""
        for name, lines, place in self._listed:
            if name == code.co_filename and line in lines:
                return place + lines.index(line)
        if code in self._tried:
            return NONE
        self._tried.add(code)
        with suppress(OSError):  # Code that was typed at a prompt has no source.
            source, first = inspect.getsourcelines(code)
            self._listed.append((code.co_filename, range(first, first + len(source)), len(self._lines)))
            self._lines += textwrap.dedent("".join(source)).splitlines()
        return self.place_of(code, line)

    def running(self, frame: FrameType | None) -> int:
        """Past what calls `successors` for a search, and past comprehensions, which are part of a line."""
        while frame and (frame.f_code in GO_BETWEENS or frame.f_code.co_name.endswith(("comp>", "<genexpr>"))):
            frame = frame.f_back
        return self.place_of(frame.f_code, frame.f_lineno) if frame else NONE
