"""What an algorithm is handed: the domain, the heuristic and its storage, either for a kernel or for plain Python."""

import math
from typing import Any, Literal

import numpy as np

from fewest.compiler.code_cache import compiling
from fewest.core.costs import as_fraction, as_number
from fewest.core.errors import InputError
from fewest.runtime.jobs import Job
from fewest.search.estimates import FromScratch, Zero, ready, with_steps
from fewest.search.guards import ExactDomain, ExactHeuristic, in_kernel, in_python
from fewest.search.instance import Instance
from fewest.search.ordering import MOST_WEIGHT, Unweighted, Weighted
from fewest.search.protocol import Cost, Domain, Heuristic
from fewest.search.storage import graph, open_list, path, plain
from fewest.search.storage.batch import Batch, PlainBatch
from fewest.search.storage.graph import BACKWARD, FORWARD, Graph
from fewest.search.storage.log import Log
from fewest.search.storage.open_list import OpenList
from fewest.search.storage.path import Path
from fewest.search.storage.records import record_type, row_bytes
from fewest.search.storage.steering import MOST_STEPS, Steering

Mode = Literal["compiled", "plain", "exact"]  # The last is plain Python, in fractions.
CANDIDATE_BYTES = 60  # with its place in a ranking


class Workspace:
    """A method asks for a graph or a path first. That fixes the `capacity`: how many nodes fit in the memory limit."""

    store: Graph | Path
    capacity: int
    steering: Steering | None = None  # if threads can share the search
    bound_overshoots: float = 1  # The logged bound may be this many times the optimum, as under a weight.
    counts_necessary = True  # False if the order of the expansions has little to do with the logged bound

    def __init__(
        self,
        instance: Instance,
        heuristics: list[Heuristic],
        on_trust: bool,
        memory: int,
        mode: Mode,
        log: Log,
        job: Job,
    ) -> None:
        """There is a heuristic for each side of the search."""
        self._instance, self.memory, self.log, self._job = instance, memory, log, job
        self.compiled, self._is_exact = mode == "compiled", mode == "exact"
        self.domain, self.heuristics, self._on_trust = self._domain(instance.domain), heuristics, on_trust
        self.admissible = all(made.admissible for made in self.heuristics)
        self.consistent = all(made.consistent for made in self.heuristics)
        is_small = instance.domain.move_count < 1 << 15 and all(made.whole for made in self.heuristics)
        self.cost_type = instance.domain.cost_type if is_small else np.float64
        self.path_cost_type = np.int64 if self.cost_type == np.int32 else np.float64
        self._lists: list[OpenList] = []
        self._node_bytes = self._record_bytes = self._filled = self._rows_counted = 0.0
        self._candidates = 0

    def tree_domain(self, pruning: bool) -> Domain:
        return self._domain(self._instance.tree_domain()) if pruning else self.domain

    def reversed_domain(self) -> Domain:
        return self._domain(self._instance.reversed_domain())

    def heuristic(self, slots: int = 2, backward: bool = False, looks_ahead: bool = False) -> Heuristic:
        made = self.heuristics[backward]
        return self._ready(made.looking_ahead() if looks_ahead and self.compiled else made, slots)

    def for_any_move(self, backward: bool) -> Heuristic:
        """That side's heuristic, for the other side's moves too. A user's `after` knows only the moves of its own."""
        made = self.heuristic(backward=backward)
        if not self._on_trust or self._instance.domain.undirected:
            return made
        return FromScratch(made, self._instance.start if self.compiled else plain.widened(self._instance.start))

    def heuristic_or_batch(self, slots: int) -> tuple[Heuristic, Batch]:
        """A model that takes batches is asked through the second, and the first is then 0."""
        return self._alone_or_in_batches(self.heuristics[0], slots)

    def guide(self, source: Any) -> tuple[Heuristic, Batch]:
        """A second heuristic, which orders nodes and proves nothing. Likewise."""
        job = self._job.within(self.memory)
        with compiling(allowed=True):  # Its tables are needed either way.
            guide = Zero() if source is None else self._instance.recipe(source).make(job, False)
        self.memory -= sum(job.tables.values())
        return self._alone_or_in_batches(guide, 1)

    def graph(self, lists: int, both_ends: bool = False, **more_fields: Any) -> Graph:
        """For a search with so many open lists, and with more fields in each node's record."""
        start, ceiling = self._instance.start, self._instance.ceiling
        node = graph.node_type(self.cost_type, **more_fields)
        self._fit(node.itemsize + graph.TABLE_BYTES + lists * open_list.LINK_BYTES, graph.MOST_NODES)
        self.store = (
            Graph(start, node, self.capacity, ceiling) if self.compiled else plain.PlainGraph(self.capacity, ceiling)
        )
        self.store.rows.put(FORWARD, start)
        if both_ends and self._instance.goal is not None:
            self.store.rows.put(BACKWARD, self._instance.goal)
        return self.store

    def path(self, more_bytes: int = 0, **more_fields: Any) -> Path:
        """For a depth-first search, with more fields in each frame and more bytes for each depth."""
        start, checks = self._instance.start, self._instance.checks_cycles
        frame = path.frame_type(self.path_cost_type, **more_fields)
        self._fit(frame.itemsize + more_bytes, path.MOST_DEPTH)
        self.store = (
            Path(start, frame, self.capacity, checks) if self.compiled else plain.PlainPath(self.capacity, checks)
        )
        self.store.rows.put(0, start)
        if self.bound_overshoots > 1:  # A weighted priority is no whole number.
            self.store.infinity = math.inf
        return self.store

    def steer(self, bpmx: bool) -> Steering:
        """For IDA*. Ask after the path."""
        bounds = dict.fromkeys(("bound", "next_bound", "least_cut"), self.path_cost_type)
        if self.bound_overshoots > 1:
            bounds = dict.fromkeys(bounds, np.float64)
        estimates = dict.fromkeys(("raised", "root_raised"), self.path_cost_type)
        variables = self.records(1, untried="i8", steps="i8", **bounds, **estimates, is_helper="?")
        self.steering = Steering(variables, self.records(MOST_STEPS, move="i8"), bpmx)
        return self.steering

    def open_list(self, capacity: int | None = None) -> OpenList:
        self._lists.append(OpenList(capacity or self.capacity) if self.compiled else plain.PlainOpenList())
        return self._lists[-1]

    def records(self, count: int, **fields: Any) -> Any:
        return np.empty(count, record_type(**fields)) if self.compiled else plain.plain_records()

    def room_for_candidates(self, most: int) -> int:
        """How many children may wait to become nodes, in up to half of the memory. Ask before the graph."""
        size = CANDIDATE_BYTES if self.compiled else plain.NODE_BYTES
        self._candidates = min(most, self.memory // 2 // size + 1)
        self.memory -= self._candidates * size
        return self._candidates

    def weighting(self, weight: float) -> Unweighted:
        """For a depth-first search. Ask before the path."""
        if weight > MOST_WEIGHT:
            raise InputError(f"A depth-first search takes a weight of at most {MOST_WEIGHT:,}. Use a-star or greedy.")
        self.bound_overshoots = weight
        return Unweighted() if weight == 1 else Weighted(self.number(weight), self._instance.ceiling)

    def number(self, value: float) -> Cost:
        """An option, so that one kernel serves every value, and whole numbers stay exact in Python."""
        if self._is_exact:
            return as_fraction(value)
        return float(value) if self.compiled else as_number(float(value))

    def is_overfull(self) -> bool:
        """The capacity leaves out what varies: the open lists' heaps, and in Python the size of a state."""
        if isinstance(rows := self.store.rows, plain.PlainRows):
            self._filled += (len(rows) - self._rows_counted) * (self._node_bytes + self._instance.state_bytes())
            self._rows_counted = len(rows)
            return self._filled > self.memory
        heaps = sum(some.heap_bytes() for some in self._lists)
        return heaps > 1 << 16 and heaps + self._node_bytes * self.store.count() > self.memory

    def necessary(self, optimum: Cost) -> int | None:
        """The expansions before the bound reached the optimum, if the method has such a bound."""
        return self.log.expanded_below(optimum) if self.counts_necessary and self.bound_overshoots == 1 else None

    def peak_bytes(self) -> int:
        """By the size of a compiled node also in Python, so that the figure is the same either way."""
        start = self._instance.start
        state = self._instance.state_bytes() if start.dtype.hasobject else row_bytes(start)
        candidates = min(self._candidates, self.log.tally[0].generated)
        return math.ceil(self.store.count() * (state + self._record_bytes) + candidates * CANDIDATE_BYTES)

    def _fit(self, record_bytes: float, most: int) -> None:
        self._record_bytes = record_bytes
        if self.compiled:
            self._node_bytes = size = row_bytes(self._instance.start) + record_bytes
        else:
            self._node_bytes = max(plain.NODE_BYTES, plain.TIMES_LARGER * record_bytes)
            size = self._node_bytes + 16 * self._instance.start.size
        self.capacity = int(min(max(self.memory // size, 2), most))

    def _domain(self, domain: Any) -> Domain:
        own: Domain = in_kernel(domain, self._instance.start) if self.compiled else in_python(domain)
        return ExactDomain(own) if self._is_exact else own

    def _alone_or_in_batches(self, made: Heuristic, slots: int) -> tuple[Heuristic, Batch]:
        estimate_all, room = getattr(made, "in_batches", (None, 1))
        start = self._instance.start
        batch = (
            Batch(start, estimate_all, room) if self.compiled else PlainBatch(plain.widened(start), estimate_all, room)
        )
        return self._ready(Zero() if estimate_all else made, slots), batch

    def _ready(self, made: Heuristic, slots: int) -> Heuristic:
        if self.compiled:
            return ready(made, self._instance.start, slots)
        own = ExactHeuristic(made.plain()) if self._is_exact else made.plain()
        return with_steps(own, plain.widened(self._instance.start))
