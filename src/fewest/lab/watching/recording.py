"""A whole search, written down so that any moment of it can be read off without playing it again.

A *node* is the number of the step that made it. A step that puts a node on the open list also holds the step at which
it leaves, so the open list at step t is the steps s with s <= t < until[s].
"""

import bisect
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fewest.compiler.jit import Array
from fewest.core.result import Result
from fewest.search.protocol import NONE, Cost

KINDS = ("start", "expand", "generate", "cut", "duplicate", "back", "goal", "retrace", "end")
START, EXPAND, GENERATE, CUT, DUPLICATE, BACK, GOAL, RETRACE, END = range(len(KINDS))
CHILDREN = (GENERATE, CUT, DUPLICATE)
NEVER = 2**31 - 1


@dataclass(eq=False, repr=False)
class Recording:
    label: str = ""
    method: str = ""
    listing: list[str] = field(default_factory=list)  # the algorithm's lines
    order: str = ""  # of the open list, in words
    informed: bool = True
    result: Result | None = None  # None if it was cancelled, or failed
    ending: str = ""
    advice: str = ""  # on why it found nothing, or nothing better
    last_bound: Cost = None  # when it ended
    states: dict[Hashable, int] = field(default_factory=dict)  # each with its number
    rounds: list[int] = field(default_factory=list)  # the steps at which it began with nothing in memory
    bounds: list[tuple[int, Cost]] = field(default_factory=list)  # each from a step on
    meetings: dict[int, int] = field(default_factory=dict)  # the other side's node, where two sides meet
    routes: dict[int, list[int]] = field(default_factory=dict)  # the states of a step's solution; empty for none

    # For each step:
    kind: list[int] = field(default_factory=list)
    state: list[int] = field(default_factory=list)
    g: list[Cost] = field(default_factory=list)
    h: list[Cost] = field(default_factory=list)
    link: list[int] = field(default_factory=list)  # the parent of the node that it makes; or else its own node
    side: list[int] = field(default_factory=list)  # 1 for the goal's side of a bidirectional search
    line: list[int] = field(default_factory=list)
    until: list[int] = field(default_factory=list)
    charge: list[int] = field(default_factory=list)  # what it adds to the count of generated nodes
    priority: list[Cost] = field(default_factory=list)  # Empty unless that is known, and is not f.
    rank: list[int] = field(default_factory=list)  # The open list is sorted by this.

    def __len__(self) -> int:
        return len(self.kind)

    def number(self, state: Hashable) -> int:
        return self.states.setdefault(state, len(self.states))

    def add(self, kind: int, state: int, g: Cost, h: Cost, link: int, line: int, side: int = 0) -> int:
        self.kind.append(kind)
        self.state.append(state)
        self.g.append(g)
        self.h.append(h)
        self.link.append(link)
        self.side.append(side)
        self.line.append(line)
        self.until.append(NEVER if kind in (START, GENERATE, BACK) else 0)
        self.charge.append(int(kind in CHILDREN))
        return len(self.kind) - 1

    def retract(self) -> None:
        """The last step was announced, and a limit then kept it from being made."""
        for column in (self.kind, self.state, self.g, self.h, self.link, self.side, self.line, self.until, self.charge):
            column.pop()
        self.until = [NEVER if until == len(self) else until for until in self.until]

    def meet(self, step: int, other: int) -> None:
        """At this step, its node and the `other` side's node are the two halves of a solution."""
        there, back = map(self.chain, sorted((self.node(step), other), key=self.side.__getitem__))
        self.meetings[step], self.routes[step] = other, [self.state[node] for node in there + back[-2::-1]]

    def close(self, step: int) -> None:
        """What this step opened is not on the open list at the next step that is added."""
        if step != NONE:
            self.until[step] = min(self.until[step], len(self.kind))

    def begin_round(self) -> None:
        for step in range(self.rounds[-1] if self.rounds else 0, len(self)):
            self.close(step)
        self.rounds.append(len(self))

    def note_bound(self, bound: Cost) -> None:
        if bound is not None and (not self.bounds or bound != self.bounds[-1][1]):
            self.bounds.append((len(self), bound))

    def sort_by(self, key: Callable[[int], Any]) -> None:
        self.rank = [0] * len(self)
        for rank, step in enumerate(sorted((step for step, until in enumerate(self.until) if until), key=key)):
            self.rank[step] = rank

    def sort_as_taken(self) -> None:
        """For a search whose order is not a simple key: its future tells. Those that it never takes come last, by f."""
        steps = reversed(range(len(self)))
        taken = {self.link[s]: s for s in steps if self.kind[s] in (EXPAND, GOAL) and self.until[self.link[s]] == s}
        self.order = "Not yet expanded, starting with those that it takes next"
        self.sort_by(lambda step: (taken.get(step, NEVER), self.f(step) * self.informed, step))

    # ---- Reading

    def f(self, step: int) -> Cost:
        return self.g[step] + (self.h[step] or 0)

    def node(self, step: int) -> int:
        return self.link[step] if self.kind[step] in (EXPAND, BACK, GOAL, END) else step

    def chain(self, node: int) -> list[int]:
        """The nodes from a root to this one."""
        nodes = []
        while node != NONE:
            nodes.append(node)
            node = self.link[node]
        return nodes[::-1]

    def route(self, step: int) -> list[int]:
        """The states of this step's solution, or else those on the way to its node."""
        if step in self.routes:
            return self.routes[step]
        return [self.state[node] for node in self.chain(self.node(step))]

    def branches(self, step: int) -> list[list[int]]:
        """The step's route in the tree: one chain of nodes, or two that meet, or none."""
        if self.routes.get(step) == []:
            return []
        ends = [self.node(step), self.meetings[step]] if step in self.meetings else [self.node(step)]
        return list(map(self.chain, ends))

    def bound_at(self, step: int) -> Cost:
        return next((bound for since, bound in reversed(self.bounds) if since <= step), None)

    def round_at(self, step: int) -> int:
        return self.rounds[bisect.bisect_right(self.rounds, step) - 1]

    def open_at(self, step: int) -> list[int]:
        """In order."""
        return sorted(np.flatnonzero(np.array(self.until[: step + 1]) > step).tolist(), key=self.rank.__getitem__)

    def expanded_at(self, step: int) -> Array:
        """The steps that have expanded a node in this round."""
        first = self.round_at(step)
        return first + np.flatnonzero(np.array(self.kind[first : step + 1]) == EXPAND)

    def counts_at(self, step: int) -> tuple[int, int]:
        """Expanded and generated, as the solver counts them."""
        if self.result and step == len(self) - 1:  # The solver may have searched again, to check a doubtful proof.
            return self.result.expanded, self.result.generated
        return self.kind[: step + 1].count(EXPAND), sum(self.charge[: step + 1])
