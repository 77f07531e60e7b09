"""A recording's last step, which shows the result: its solution, or no route at all.

Many searches go on after their best solution, to prove it. Their last event is about some other node.
"""

import itertools
import math
from typing import Any

from fewest.core.costs import in_words
from fewest.core.words import counted
from fewest.lab.watching.recording import CUT, DUPLICATE, END, GENERATE, GOAL, RETRACE, START, Recording
from fewest.search import Instance, SearchResult, verdict
from fewest.search.protocol import NONE, Cost
from fewest.search.storage.graph import BACKWARD, FORWARD
from fewest.search.storage.plain import widened

LIMITS = {"node-limit": "node_limit", "timeout": "time_limit", "out-of-memory": "memory_limit"}


def in_a_sentence(result: Any) -> str:
    if result.status == "unsolvable":
        return f"There is no solution. {result.note}"
    if result.status == "incomplete":
        return "It found no solution, although there may be one."
    if result.length is None:
        limit = LIMITS[result.status]
        return f"Stopped before the goal, so its counts are too low. Give lab.watch a larger {limit}."
    moves = len(result.moves)
    cost = "" if math.isclose(result.length, moves) else f", at a cost of {_cost_in_words(result.length)}"
    verdict_in_words = "optimal" if result.status == "optimal" else "not proved optimal"
    return f"Solved in {counted(moves, 'move')}{cost}: {verdict_in_words}."


def solution_of(instance: Instance, result: Any) -> list[Any] | None:
    """Its states. They are followed from the moves only if the result has none, as two moves may share a name."""
    if result.length is None:
        return None
    path = result.path if isinstance(result, SearchResult) else instance.follow(result.moves)[1]
    return list(map(instance.decode, path))


def conclude(instance: Instance, recording: Recording) -> None:
    """Add an END step, unless the search stopped on taking the goal of its solution."""
    last = len(recording) - 1
    goals = [step for step in range(recording.rounds[-1], last + 1) if recording.kind[step] == GOAL]
    if recording.result and (states := solution_of(instance, recording.result)):
        _end_on(instance, recording, list(map(recording.number, states)), recording.result.length, goals)
    elif goals and not recording.result:
        cost = _cost_at(recording, goals[-1])
        recording.ending += f" Its best solution so far costs {_cost_in_words(cost)}."
        _add_end(recording, recording.link[goals[-1]], recording.meetings.get(goals[-1], NONE))
    else:
        node = recording.link[last] if recording.kind[last] in (CUT, DUPLICATE) else recording.node(last)
        if recording.result and recording.result.status == "unsolvable":  # It has backed out of its last path too.
            for step in range(recording.rounds[-1], last + 1):
                recording.close(step)
        recording.routes[_add_end(recording, node, NONE)] = []
    _end_bounds(recording)
    added = len(recording) - 1 - last
    recording.rank += [0] * added
    if recording.priority:
        recording.priority += [None] * added
    if added and not recording.result:
        recording.line[-1] = recording.line[last]  # where it failed, or was cancelled


def _end_bounds(recording: Recording) -> None:
    """A proof may be completed after the last event. A bound that never rose above 0 says nothing."""
    result: Any = recording.result
    if not any(bound for _, bound in recording.bounds):
        recording.bounds = []
    elif result and result.status == "optimal" and recording.bounds[-1][1] < result.length:
        earlier = [entry for entry in recording.bounds if entry[0] < len(recording) - 1]
        recording.bounds = [*earlier, (len(recording) - 1, result.length)]


def _end_on(instance: Instance, recording: Recording, route: list[int], cost: Cost, goals: list[int]) -> None:
    for goal in reversed(goals):
        if recording.route(goal) == route and math.isclose(_cost_at(recording, goal), cost):
            if goal < len(recording) - 1 or goal in recording.meetings:  # To meet is not yet to have a proof.
                _add_end(recording, recording.link[goal], recording.meetings.get(goal, NONE))
            return
    # A search that is seen from outside does not say where it found its solution.
    there, back = _nodes_along(recording, route, FORWARD), _nodes_along(recording, route[::-1], BACKWARD)
    meetings = [
        (node, back[left])
        for place, node in enumerate(there)
        if (left := len(route) - 1 - place) < len(back)
        and math.isclose(recording.g[node] + recording.g[back[left]], cost)
    ]
    if meetings:
        _add_end(recording, *min(meetings, key=max))  # where they met first
    else:
        _add_end(recording, _retraced(instance, recording, route, there), NONE)


def _nodes_along(recording: Recording, route: list[int], side: int) -> list[int]:
    """For as far as the side's tree follows the route: the cheapest node at each place on it."""
    places, cheapest = {NONE: -1}, dict[int, int]()
    for node in range(recording.rounds[-1], len(recording)):
        if recording.kind[node] not in (START, GENERATE) or recording.side[node] != side:
            continue
        place = places.get(recording.link[node], len(route)) + 1
        if place < len(route) and recording.state[node] == route[place]:
            places[node] = place
            cheapest[place] = min(cheapest.get(place, node), node, key=recording.g.__getitem__)
    return list(cheapest.values())


def _retraced(instance: Instance, recording: Recording, route: list[int], known: list[int]) -> int:
    """Add the part of the solution that the tree lacks, a step for each state. Returns its last node."""
    states = list(recording.states)
    path = [widened(instance.encode(states[state])) for state in route]
    g = [0, *itertools.accumulate(verdict.step_costs(instance, instance.moves_along(path), path))]
    node = NONE
    for place, state in enumerate(route):
        if place < len(known) and recording.link[known[place]] == node and recording.g[known[place]] == g[place]:
            node = known[place]
        else:
            node = recording.add(RETRACE, state, g[place], None, node, NONE)
    return node


def _add_end(recording: Recording, node: int, other: int) -> int:
    """`other` is the other side's node, if two sides meet."""
    if recording.bounds and recording.last_bound is not None and recording.last_bound < math.inf:
        recording.note_bound(recording.last_bound)
    state, g, h, side = (column[node] for column in (recording.state, recording.g, recording.h, recording.side))
    step = recording.add(END, state, g, h, node, NONE, side)
    if other != NONE:
        recording.meet(step, other)
    return step


def _cost_at(recording: Recording, goal: int) -> Cost:
    return sum(recording.g[branch[-1]] for branch in recording.branches(goal))


def _cost_in_words(cost: Cost) -> str:
    return in_words(cost) if cost >= 100_000 else f"{float(cost):.6g}"
