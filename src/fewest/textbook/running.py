"""Running a search to its end."""

import math
import time
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from fewest.core.errors import seconds_allowed
from fewest.core.result import Iteration, Result, Status
from fewest.textbook.problem import Node, Steps


@dataclass(frozen=True, kw_only=True, repr=False)
class PathResult(Result):
    """The result of a textbook search. It has the fields of every `fewest.Result`, where `length` is the path's cost.

    Attributes:
        states: Along the solution, from the start to the goal.
        actions: Those that lead from each state to the next.
    """

    states: tuple[Any, ...] = ()
    actions: tuple[Any, ...] = ()


def run(steps: Steps[Any], *, time_limit: float | None = None) -> PathResult:
    """Take all of a search's steps, and count them. `optimal` trusts the heuristic, unless the path shows it wrong.

    Args:
        steps: What one of the searches returns.
        time_limit: Seconds.

    Returns:
        The status, the path and the counts.
    """
    limit, began = seconds_allowed(time_limit), time.perf_counter()
    status: Status = "unsolvable"
    rounds: list[list[Any]] = [[None, 0, 0]]  # bound, expanded, generated
    path, note, estimates = [], "", WeakKeyDictionary[Node[Any], float]()
    for step in steps:
        if step.h and step.event != "cut":
            estimates[step.node] = step.h
        if step.event == "goal":
            status, path = "optimal" if step.proved else "bounded", step.node.path()
        elif step.event == "start":
            rounds.append([step.bound, 0, 0])
        else:
            rounds[-1][1 if step.event == "expand" else 2] += 1
        if not path and time.perf_counter() - began > limit:
            status = "timeout"
            break
    length = path[-1].g if path else None
    for node in path:
        if (h := estimates.get(node, 0)) > (left := path[-1].g - node.g) and not math.isclose(node.g + h, path[-1].g):
            status, note = (
                "bounded",
                f"The heuristic is not admissible: it gives {h} for {node.state!r}, which needs {left} at most.",
            )
    return PathResult(
        status=status,
        length=length,
        lower_bound={"optimal": length, "unsolvable": None}.get(status, 0 if note else rounds[-1][0] or 0),
        note=note,
        seconds=time.perf_counter() - began,
        expanded=sum(counts[1] for counts in rounds),
        generated=sum(counts[2] for counts in rounds),
        iterations=tuple(Iteration(*counts) for counts in rounds if counts[0] is not None),
        states=tuple(node.state for node in path),
        actions=tuple(node.action for node in path[1:]),
    )
