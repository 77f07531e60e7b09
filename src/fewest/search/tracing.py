"""A search step by step: the algorithm's own source runs as Python, and its log writes down every event."""

import dataclasses
from collections import deque
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from fewest.compiler.jit import Array
from fewest.core.costs import as_number
from fewest.core.result import Result
from fewest.runtime.jobs import Job
from fewest.search import verdict
from fewest.search.guards import in_python
from fewest.search.instance import Instance, instance_of
from fewest.search.planning import Request
from fewest.search.protocol import Cost
from fewest.search.running import Run
from fewest.search.storage.graph import FORWARD
from fewest.search.storage.plain import PlainLog


class Event(NamedTuple):
    """One thing that a search did.

    - `expand`: took the state, to make its children
    - `generate`: made it from `parent`, and will come back to it
    - `cut`: made it, and dropped it. A duplicate has no `h`.
    - `back`: forgot all below it, as RBFS does. `g + h` is the least f that was there.
    - `goal`: found a solution of cost `g` through it
    """

    kind: Literal["expand", "generate", "cut", "back", "goal"]
    state: Any
    g: Cost
    h: Cost | None
    parent: Any = None
    bound: Cost = None  # on the priority: all below it has been searched
    backward: bool = False  # on the goal's side of a bidirectional search


class _Tracer(PlainLog):
    def __init__(self, instance: Instance) -> None:
        super().__init__(instance.domain, instance.ceiling)
        self.events, self._instance, self._side = deque[Event](), instance, FORWARD
        self._domains = [in_python(domain) for domain in (instance.domain, instance.reversed_domain()) if domain]

    def should_pause(self) -> bool:
        return bool(self.events) or super().should_pause()

    def turn(self, side: int) -> None:
        self._side = side

    def expand(self, state: Array, g: Cost, h: Cost) -> None:
        super().expand(state, g, h)
        self._write("expand", state, g, h)

    def generate(self, parent: Array, move: int, g: Cost, h: Cost) -> None:
        super().generate(parent, move, g, h)
        self._write("generate", self._child(parent, move), g, h, self._instance.decode(parent))

    def cut(self, parent: Array, move: int, g: Cost, h: Cost | None) -> None:
        super().cut(parent, move, g, h)
        self._write("cut", self._child(parent, move), g, h, self._instance.decode(parent))

    def back_up(self, state: Array, g: Cost, value: Cost) -> None:
        self._write("back", state, g, value - g)

    def found(self, state: Array, cost: Cost, last_node: int, other_node: int) -> None:
        if cost < self.best():
            self._write("goal", state, cost, 0)
        super().found(state, cost, last_node, other_node)

    def _child(self, parent: Array, move: int) -> Array:
        self._domains[self._side].apply(child := parent.copy(), move)
        return child

    def _write(self, kind: Any, state: Array, g: Cost, h: Cost | None, parent: Any = None) -> None:
        numbers = as_number(g), as_number(h), parent, as_number(max(self.bound(), 0))
        self.events.append(Event(kind, self._instance.decode(state), *numbers, self._side != FORWARD))


class Trace(Iterator[Event]):
    """The events of one search, as they are asked for. When they end, `result` is what `solve` would return."""

    def __init__(self, instance: Instance, request: Request, job: Job) -> None:
        self.result: Result | None = None
        self._log = _Tracer(instance)
        self.run = Run(instance, dataclasses.replace(request, compiled=False), job, log=self._log)
        self._events = self._taken(self.run)

    def __next__(self) -> Event:
        return next(self._events)

    def _taken(self, run: Run) -> Iterator[Event]:
        if reason := run.instance.why_unsolvable():
            self.result = verdict.conclude(run.instance, None, [], None, 0, "unsolvable", note=reason)
            return
        for _ in run.slices():
            yield from self._waiting()
        yield from self._waiting()
        self.result = verdict.result_of(run)

    def _waiting(self) -> Iterator[Event]:
        while self._log.events:
            yield self._log.events.popleft()


def trace(puzzle: Any, **options: Any) -> Trace:
    """Run a search as plain Python, an event at a time. Its counts are those of `solve`.

    Args:
        puzzle: Anything that `search.solve` takes.
        **options: Those of `solve`.

    Returns:
        An iterator of Events. When they end, its `result` is what `solve` would return.

    Examples:
        >>> [event.state for event in search.trace(domains.romania()) if event.kind == "expand"][:2]
        ['Arad', 'Sibiu']
    """
    return Trace(instance_of(puzzle), Request.checked(**options), Job(1))
