"""Recording a search that a student wrote.

One that yields textbook steps says what it does. Any other is watched from outside: a call of `successors` is an
expansion, a child is open until it is expanded, and g is the cost of the cheapest way that the search has been shown.
"""

import functools
import inspect
import textwrap
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import CodeType, FrameType
from typing import Any

from fewest.core.jobs import Job
from fewest.lab.watching.recording import CUT, DUPLICATE, EXPAND, GENERATE, GOAL, KINDS, START, Recording
from fewest.search import Instance, own_search
from fewest.search.protocol import NONE
from fewest.search.settings import Settings
from fewest.textbook import Node, Problem, Step


def record(instance: Instance, settings: Settings, job: Job, recording: Recording) -> None:
    """If it is cancelled or fails, the recording holds the steps until then."""
    function = settings.method
    assert callable(function)
    recorder = _Recorder(recording)

    @functools.wraps(function)
    def watched(problem: Problem[Any], *heuristic: Any) -> Any:
        answer = function(recorder.spy_on(problem, *heuristic), *heuristic)
        return recorder.listen_to(answer) if isinstance(answer, Iterator) else answer

    watched.__name__ = getattr(function, "__name__", type(function).__name__)
    try:
        result = recording.result = own_search.solve(instance, watched, settings, job)
        if result.length is not None:
            recorder.finish([instance.decode(state) for state in instance.follow(result.moves)[1]], result.length)  # type: ignore[attr-defined]
    finally:
        recording.sort_as_taken()


class _Recorder:
    def __init__(self, recording: Recording) -> None:
        self._recording, self._yields_steps, self._goal_line = recording, False, NONE
        self._nodes: dict[Any, int] = {}  # by textbook node, or else by state
        self._newest: dict[int, int] = {}  # by state number
        self._listed: list[tuple[str, range, int]] = []  # a file, some of its lines, and their place in the listing
        self._tried: set[CodeType] = set()

    def spy_on(self, problem: Problem[Any], h: Callable[[Any], Any] | None = None) -> Problem[Any]:
        self._start, self._h = problem.start, functools.cache(h or (lambda state: 0))
        self._recording.informed = h is not None
        self._begin(NONE)

        def successors(state: Any) -> Any:
            edges = problem.successors(state)
            if not self._yields_steps:
                self._expand(state, edges, self._line_of(_caller()))
            return edges

        def is_goal(state: Any) -> bool:
            if answer := problem.is_goal(state):
                self._goal_line = NONE if self._yields_steps else self._line_of(_caller())
            return answer

        return Problem(problem.start, is_goal, successors)

    def listen_to(self, answer: Iterator[Any]) -> Iterator[Any]:
        for item in answer:
            if isinstance(item, Step):
                inner: Any = answer
                while getattr(inner, "gi_yieldfrom", None):
                    inner = inner.gi_yieldfrom
                self._yields_steps = True
                self._step(item, self._line_of(getattr(inner, "gi_frame", None)))
            yield item

    def finish(self, states: list[Any], cost: Any) -> None:
        recording, route = self._recording, list(map(self._recording.number, states))
        if recording.kind[-1] != GOAL:
            recording.close(node := self._newest.get(route[-1], 0))
            recording.add(GOAL, route[-1], cost, 0, node, self._goal_line)
        recording.routes[len(recording) - 1] = route

    def _begin(self, line: int) -> None:
        recording, state = self._recording, self._recording.number(self._start)
        recording.begin_round()
        self._nodes.clear()
        self._newest = {state: recording.add(START, state, 0, self._h(self._start), NONE, line)}

    def _expand(self, parent_state: Any, edges: Any, line: int) -> None:
        recording, number = self._recording, self._recording.number(parent_state)
        if parent_state == self._start and recording.kind[-1] != START:
            self._begin(line)
        if number not in self._newest:  # It came from somewhere else, as in a search from both ends.
            self._newest[number] = recording.add(START, number, 0, self._h(parent_state), NONE, line)
        recording.close(parent := self._newest[number])
        recording.add(EXPAND, number, recording.g[parent], recording.h[parent], parent, line)
        for _, state, cost in edges:
            number, g = recording.number(state), recording.g[parent] + cost
            if (old := self._newest.get(number, NONE)) != NONE and recording.g[old] <= g:
                recording.add(DUPLICATE, number, g, None, parent, line)
            else:
                recording.close(old)
                self._newest[number] = recording.add(GENERATE, number, g, self._h(state), parent, line)

    def _step(self, step: Step[Any], line: int) -> None:
        recording, node, kind = self._recording, step.node, KINDS.index(step.event)
        number = recording.number(node.state)
        if kind == START and len(recording) > 1:
            recording.note_bound(step.bound)
            self._begin(line)
        if kind == START or node.parent is None:
            self._nodes[node] = root = recording.rounds[-1]
            recording.line[root] = line if kind == START else recording.line[root]
        recording.note_bound(step.bound)
        if kind in (EXPAND, GOAL):
            recording.close(own := self._nodes.get(node, self._newest.get(number, 0)))
            recording.add(kind, number, node.g, step.h, own, line)
        elif kind != START:
            if kind == GENERATE and step.bound is None:
                recording.close(self._newest.get(number, NONE))
            made = recording.add(kind, number, node.g, step.h, self._nodes.get(node.parent, 0), line)
            if kind != CUT:
                self._nodes[node] = self._newest[number] = made

    def _line_of(self, frame: FrameType | None) -> int:
        """Its place in the listing, to which each function is added when it first takes a step."""
        if frame is None:
            return NONE
        code, listing = frame.f_code, self._recording.listing
        for name, lines, place in self._listed:
            if name == code.co_filename and frame.f_lineno in lines:
                return place + lines.index(frame.f_lineno)
        if code in self._tried:
            return NONE
        self._tried.add(code)
        with suppress(OSError):  # Code that was typed at a prompt has no source.
            source, first = inspect.getsourcelines(code)
            self._listed.append((code.co_filename, range(first, first + len(source)), len(listing)))
            listing += textwrap.dedent("".join(source)).splitlines()
        return self._line_of(frame)


def _caller() -> FrameType | None:
    """Of the spy, past `Node.children`, and past comprehensions, which are part of a line."""
    frame = inspect.currentframe()
    while frame and (
        frame.f_code.co_filename == __file__
        or frame.f_code is Node.children.__code__
        or frame.f_code.co_name.endswith(("comp>", "<genexpr>"))
    ):
        frame = frame.f_back
    return frame
