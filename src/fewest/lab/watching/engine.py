"""Recording one of the engine's methods from its trace."""

import math

from fewest.core.costs import as_number
from fewest.lab.watching.ending import LIMITS
from fewest.lab.watching.recording import BACK, CUT, DUPLICATE, EXPAND, GENERATE, GOAL, KINDS, START, Recording
from fewest.runtime.jobs import Job
from fewest.search import Event, Instance, Trace
from fewest.search.ordering import ties_named
from fewest.search.planning import Request
from fewest.search.protocol import NONE
from fewest.search.storage.graph import BACKWARD, FORWARD, Graph
from fewest.search.storage.plain import widened


def record(instance: Instance, request: Request, job: Job, recording: Recording) -> None:
    """If it is cancelled or fails, the recording holds the steps until then."""
    trace = Trace(instance, request, job)
    recorder = (_GraphRecorder if isinstance(trace.run.work.store, Graph) else _PathRecorder)(trace, recording)
    try:
        with job.stage(recording.label) as stage:
            stage.detail = lambda: f"{trace.run.tally.expanded:,} expanded"
            for event in trace:
                recorder.take(event, recording.number(event.state))
        recording.result, recording.last_bound = trace.result, as_number(trace.run.tally.bound)
        if trace.run.stopped_by and trace.result and trace.result.length is not None:
            recording.advice = f"It stopped at its {LIMITS[trace.run.stopped_by]}."
    finally:
        if not job.hurried.is_set():
            recorder.sort()


class _Recorder:
    def __init__(self, trace: Trace, recording: Recording) -> None:
        self.run, self.recording = trace.run, recording
        lines = [line.split("| ", 1) for line in self.run.method.outline.splitlines() if line]
        self._lines = {KINDS.index(kind): at for at, (kinds, _) in enumerate(lines) for kind in kinds.split()}
        recording.listing, recording.informed = [text for _, text in lines], self.run.recipe.name != "none"
        self.add_root()

    def add(self, kind: int, state: int, event: Event, link: int) -> int:
        return self.recording.add(kind, state, event.g, event.h, link, self._lines.get(kind, NONE), int(event.backward))

    def add_goal(self, node: int) -> int:
        """With the node's own numbers. The event has the whole solution's cost."""
        recording = self.recording
        state, g, h, side = (column[node] for column in (recording.state, recording.g, recording.h, recording.side))
        return recording.add(GOAL, state, g, h, node, self._lines[GOAL], side)

    def root(self, side: int) -> int:
        instance, work = self.run.instance, self.run.work
        state, domain = (instance.goal, work.reversed_domain()) if side else (instance.start, work.domain)
        assert state is not None
        h = as_number(work.heuristics[side].plain().estimate(domain, widened(state)))
        event = Event("generate", instance.decode(state), 0, h, backward=bool(side))
        return self.add(START, self.recording.number(event.state), event, NONE)

    def add_root(self) -> None:
        raise NotImplementedError

    def take(self, event: Event, state: int) -> None:
        raise NotImplementedError

    def sort(self) -> None:
        raise NotImplementedError


class _GraphRecorder(_Recorder):
    """For a search that keeps one node for each state, on each side."""

    def add_root(self) -> None:
        self.recording.begin_round()
        roots = [self.root(side) for side in (FORWARD, BACKWARD)[: 1 + self.run.method.both_ends]]
        self._newest = {(self.recording.state[root], side): root for side, root in enumerate(roots)}
        self._expanded: dict[tuple[int, int], int] = {}

    def take(self, event: Event, state: int) -> None:
        recording, key = self.recording, (state, int(event.backward))
        node = self._newest.get(key, NONE)
        recording.note_bound(event.bound)
        if event.kind == "goal" and self.run.method.both_ends:
            recording.meet(self.add_goal(node), self._newest[state, 1 - key[1]])
        elif event.kind == "goal":
            recording.close(node)
            self.add_goal(node)
        elif event.kind == "expand":
            recording.close(node)
            self.add(EXPAND, state, event, node)
            self._expanded[key] = node
        else:
            parent = self._expanded[recording.number(event.parent), key[1]]
            if event.kind == "generate":
                recording.close(node)  # a dearer path to the same state
                self._newest[key] = self.add(GENERATE, state, event, parent)
            else:
                self.add(DUPLICATE if event.h is None else CUT, state, event, parent)

    def sort(self) -> None:
        order, options, recording = self.run.method.order, self.run.request.options, self.recording
        if self.run.method.name in ("greedy", "beam") or options.get("weight") == math.inf:  # They keep to no bound.
            recording.bounds = []
        if options.get("bpmx"):  # It changes a node's h, and so its priority, while the node waits.
            return recording.sort_as_taken()
        made = [step for step, kind in enumerate(recording.kind) if kind in (START, GENERATE)]
        self._read_estimates(made)
        if not order:
            return recording.sort_as_taken()
        weight, recording.order = options.get("weight", 1), "Open, in order of priority"
        keys = [order(g, h or 0, weight) for g, h in zip(recording.g, recording.h, strict=True)]
        if any(key[0] != recording.f(step) for step, key in enumerate(keys)):
            recording.priority = [key[0] for key in keys]
        if "ties" in options:
            ties = ties_named(options["ties"])
            for node, step in enumerate(made):
                keys[step] = keys[step][0], ties.rank(0, recording.g[step], recording.h[step] or 0, node)
        return recording.sort_by(lambda step: (keys[step], -step))

    def _read_estimates(self, made: list[int]) -> None:
        """A heuristic that takes batches gives a node its h only after the node was made."""
        recording, graph = self.recording, self.run.work.store
        assert isinstance(graph, Graph)
        for node, step in enumerate(made[: graph.count()]):
            recording.h[step] = as_number(graph.nodes[node].h)
        for step, kind in enumerate(recording.kind):
            if kind == GOAL:
                recording.h[step] = recording.h[recording.link[step]]


class _PathRecorder(_Recorder):
    """For a search that keeps only its path, and perhaps the children beside it. Those stand for the open list."""

    def add_root(self) -> None:
        self.recording.begin_round()
        self._path: list[int] = []  # the steps that opened its nodes
        self._beside: list[list[int]] = [[self.root(FORWARD)]]  # likewise, at each depth

    def take(self, event: Event, state: int) -> None:
        recording = self.recording
        if event.kind == "back":
            node = recording.node(self._path[-1])
            recording.close(self._path[-1])
            self._go_up_to(len(self._path) - 1)
            self._beside[-1].append(self.add(BACK, state, event, node))
        elif event.kind in ("expand", "goal"):
            recording.note_bound(event.bound)
            if self._waiting(state, event) == NONE:
                self.add_root()
            entry = self._waiting(state, event)
            self._beside[-1].remove(entry)
            self._path.append(entry)
            self._beside.append([])
            if event.kind == "goal":
                self.add_goal(recording.node(entry))
            else:
                self.add(EXPAND, state, event, recording.node(entry))
        else:
            parent, depth = recording.number(event.parent), len(self._path)
            while recording.state[self._path[depth - 1]] != parent or recording.g[self._path[depth - 1]] > event.g:
                depth -= 1
            self._go_up_to(depth)
            step = self.add(GENERATE if event.kind == "generate" else CUT, state, event, recording.node(self._path[-1]))
            if event.kind == "generate":
                self._beside[-1].append(step)

    def sort(self) -> None:
        recording, depths = self.recording, dict[int, int]()
        for step, until in enumerate(recording.until):
            if until:
                depths[step] = depths.get(recording.link[step], 0) + (recording.kind[step] != BACK)
        recording.order = "In memory, deepest first"
        if (weight := self.run.request.weight) > 1:  # What RBFS backs up has its weight already.
            steps = zip(recording.kind, recording.g, recording.h, strict=True)
            recording.priority = [g + (1 if kind == BACK else weight) * (h or 0) for kind, g, h in steps]
        recording.sort_by(
            lambda step: (-depths[step], recording.priority[step] if weight > 1 else recording.f(step), step)
        )

    def _waiting(self, state: int, event: Event) -> int:
        recording = self.recording
        return next((s for s in self._beside[-1] if (recording.state[s], recording.g[s]) == (state, event.g)), NONE)

    def _go_up_to(self, depth: int) -> None:
        while len(self._path) > depth:
            for step in (self._path.pop(), *self._beside.pop()):
                self.recording.close(step)
