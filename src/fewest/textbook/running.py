"""Running a search to its end."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from fewest.core.costs import EXACT_BELOW, as_number, exceeds, less_rounding
from fewest.core.errors import seconds_allowed
from fewest.core.result import Iteration, Result, Status, status_of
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
    """Take all of a search's steps, and count them.

    To give `a_star` or `ida_star` a heuristic is to promise that it is admissible. If the path shows that it is not,
    the result claims no proof.

    Args:
        steps: What one of the searches returns.
        time_limit: Seconds.

    Returns:
        The status, the path and the counts.
    """
    limit, began, cpu_began = seconds_allowed(time_limit), time.perf_counter(), time.thread_time()
    ending: Status = "unsolvable"
    rounds: list[list[Any]] = [[None, 0, 0]]  # bound, expanded, generated
    path, estimates = [], WeakKeyDictionary[Node[Any], float]()
    is_proved = has_floats = False
    for step in steps:
        has_floats = has_floats or (isinstance(step.f, float) and step.f < math.inf)
        if step.h and step.event != "cut":
            estimates[step.node] = step.h
        if step.event == "goal":
            is_proved, path = step.proved, step.node.path()
        elif step.event == "start":
            rounds.append([step.bound, 0, 0])
        else:
            rounds[-1][1 if step.event == "expand" else 2] += 1
        if not path and time.perf_counter() - began > limit:
            ending = "timeout"
            break

    length = as_number(path[-1].g) if path else None
    bound: Any = length if is_proved else rounds[-1][0] or 0
    note = false_promise = _overestimate(path, estimates)
    if false_promise:
        bound = 0
    elif has_floats and bound >= EXACT_BELOW:
        bound, note = less_rounding(bound), "Sums this large were rounded. search.solve keeps them exact."
    status = status_of(length, bound, ending)
    return PathResult(
        status=status,
        length=length,
        lower_bound=None if status == "unsolvable" else bound,
        note="" if status == "optimal" else note,
        false_promise=false_promise,
        seconds=time.perf_counter() - began,
        cpu_seconds=time.thread_time() - cpu_began,
        compiled=False,
        expanded=sum(counts[1] for counts in rounds),
        generated=sum(counts[2] for counts in rounds),
        iterations=tuple(Iteration(*counts) for counts in rounds if counts[0] is not None),
        states=tuple(node.state for node in path),
        actions=tuple(node.action for node in path[1:]),
    )


def _overestimate(path: list[Node[Any]], estimates: Mapping[Node[Any], float]) -> str:
    for node in reversed(path):
        if exceeds(node.g + (h := estimates.get(node, 0)), path[-1].g):
            left = path[-1].g - node.g
            return f"The heuristic is not admissible: it gives {h} for {node.state!r}, which needs {left} at most."
    return ""
