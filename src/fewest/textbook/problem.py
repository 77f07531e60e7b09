"""The vocabulary: a problem, a node on a path, and a step of a search."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

from fewest.core.costs import as_number, is_cost
from fewest.core.errors import InputError

State = TypeVar("State", bound=Hashable)
Estimate = Callable[[State], float]


def no_estimate(state: object) -> float:
    return 0


def widened(h: Estimate[State]) -> Estimate[State]:
    """With Python's own numbers. NumPy's narrow ones would wrap round in g + h."""
    return lambda state: as_number(h(state))


def step_cost(state: Any, next_state: Any, cost: Any) -> Any:
    """As Python's own number."""
    if not is_cost(number := as_number(cost)):
        raise InputError(
            f"The step from {state!r} to {next_state!r} costs {cost!r:.80}. "
            "A cost is a number up to 10^300, or inf, and may not be negative."
        )
    return number


@dataclass(frozen=True)
class Problem(Generic[State]):
    """Anything to search, with states that are hashable.

    Attributes:
        start: The first state.
        is_goal: A function that tells whether a state is a goal.
        successors: A function that gives a state's successors, each as (action, next state, cost).
        goal: Optional: the goal state, if there is only one.
        predecessors: Optional: as `successors`, for the states from which a step leads here. With a `goal`, it lets
            searches work from both ends.
    """

    start: State
    is_goal: Callable[[State], bool]
    successors: Callable[[State], Iterable[tuple[Any, State, float]]]
    goal: State | None = field(default=None, metadata={"is_stored": False})
    predecessors: Callable[[State], Iterable[tuple[Any, State, float]]] | None = field(
        default=None, metadata={"is_stored": False}
    )

    def reversed(self) -> "Problem[State]":
        """The way back, from the goal to the start."""
        if self.goal is None or self.predecessors is None:
            raise InputError("Only a problem with one goal state, and steps that lead back from it, can be reversed.")
        return Problem(self.goal, lambda state: state == self.start, self.predecessors, self.start, self.successors)

    def actions(self, state: State, parent: State | None = None) -> list[Any]:
        """Those of the state's successors, but for any that leads to the parent."""
        return [action for action, child, _ in self.successors(state) if parent is None or child != parent]

    def child(self, state: State, action: Any) -> tuple[State, float]:
        """The state after this action, and its cost."""
        if not (edges := [(child, cost) for own, child, cost in self.successors(state) if own == action]):
            raise InputError(f"The action {action!r} cannot be made in {state!r}.")
        return min(edges, key=lambda edge: edge[1])

    def prove(self, bound: float) -> None:
        """A search tells `search.solve` that no solution costs less than this, if the heuristic is admissible."""

    def count(self, name: str, amount: float = 1) -> None:
        """A search adds to a counter of its own, which `search.solve` reports."""

    @classmethod
    def from_edges(
        cls, edges: Iterable[tuple[Any, ...]], *, start: State, goal: State, directed: bool = False
    ) -> "Problem[State]":
        """A graph from (state, state) or (state, state, cost). An action is the state that it leads to."""
        successors, predecessors = defaultdict[Any, list[Any]](list), defaultdict[Any, list[Any]](list)
        for edge in edges:
            if len(edge) not in (2, 3):
                raise InputError(f"An edge is two states and perhaps a cost, not {edge!r}.")
            here, there, cost = (*edge, 1)[:3]
            successors[here].append((there, there, cost))
            (predecessors if directed else successors)[there].append((here, here, cost))
        back = predecessors if directed else successors
        return cls(start, lambda state: state == goal, lambda state: successors[state], goal, lambda state: back[state])


@dataclass(frozen=True, eq=False, repr=False)
class Node(Generic[State]):
    """A state, and the path by which the search came to it.

    Attributes:
        state: The state.
        g: The path's cost.
        parent: The node before this one, or None at the start.
        action: What led here from the parent.
    """

    state: State
    g: float = 0
    parent: "Node[State] | None" = None
    action: Any = None

    def children(self, problem: Problem[State]) -> Iterator["Node[State]"]:
        for action, state, cost in problem.successors(self.state):
            if (g := self.g + step_cost(self.state, state, cost)) < math.inf:
                yield Node(state, g, self, action)

    def path(self) -> list["Node[State]"]:
        nodes = [self]
        while nodes[-1].parent:
            nodes.append(nodes[-1].parent)
        return nodes[::-1]

    def __repr__(self) -> str:
        return f"Node({self.state!r}, g={self.g})"


@dataclass(frozen=True, repr=False)
class Step(Generic[State]):
    """One thing that a search did.

    - `start`: began, or began again under a new `bound`
    - `expand`: took the node, to make its children
    - `generate`: made the node, and will come back to it
    - `cut`: made the node, and dropped it, for the `reason` given
    - `goal`: found the goal; `proved` if no path can be cheaper, given an admissible heuristic
    """

    event: Literal["start", "expand", "generate", "cut", "goal"]
    node: Node[State]
    h: float = 0
    bound: float | None = None
    reason: str = ""
    proved: bool = False

    @property
    def f(self) -> float:
        return self.node.g + self.h

    def __repr__(self) -> str:
        bound = "" if self.bound is None else f" bound={self.bound}"
        reason = f": {self.reason}" if self.reason else ""
        return f"{self.event:8} {self.node.state!r} g={self.node.g} h={self.h} f={self.f}{bound}{reason}"


Steps = Iterator[Step[State]]
