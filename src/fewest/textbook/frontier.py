"""Searches that remember every state, and choose the next from a frontier."""

import heapq
import itertools
from collections import deque
from collections.abc import Callable

from fewest.textbook.problem import Estimate, Node, Problem, State, Step, Steps, no_estimate, widened


def breadth_first(problem: Problem[State]) -> Steps[State]:
    """Oldest node first. It finds the fewest steps, which is the cheapest path if all steps cost the same.

    Args:
        problem: What to search.

    Returns:
        A generator of the search's steps.
    """
    frontier, seen, costs = deque([Node(problem.start)]), {problem.start}, set[float]()
    yield Step("start", frontier[0])
    while frontier:
        node = frontier.popleft()
        if problem.is_goal(node.state):
            yield Step("goal", node, proved=len(costs) <= 1)
            return
        yield Step("expand", node)
        for child in node.children(problem):
            costs.add(child.g - node.g)
            if child.state in seen:
                yield Step("cut", child, reason="seen before")
            else:
                seen.add(child.state)
                frontier.append(child)
                yield Step("generate", child)


def a_star(problem: Problem[State], h: Estimate[State] = no_estimate) -> Steps[State]:
    """Least f = g + h first. Optimal if h never overestimates. Without h, this is Dijkstra's algorithm.

    Args:
        problem: What to search.
        h: A function that estimates a state's cost to the goal.

    Returns:
        A generator of the search's steps.
    """
    return _best_first(problem, widened(h), lambda g, estimate: g + estimate, proved=True)


def greedy(problem: Problem[State], h: Estimate[State]) -> Steps[State]:
    """Least h first. Often quick, and seldom optimal.

    Args:
        problem: What to search.
        h: A function that estimates a state's cost to the goal.

    Returns:
        A generator of the search's steps.
    """
    return _best_first(problem, widened(h), lambda g, estimate: estimate, proved=False)


def _best_first(
    problem: Problem[State], h: Estimate[State], priority: Callable[[float, float], float], proved: bool
) -> Steps[State]:
    arrival = itertools.count()  # Ties go to the lesser h, then to the older node.
    root = Node(problem.start)
    frontier = [(priority(0, h(root.state)), h(root.state), next(arrival), root)]
    best = {root.state: root}
    yield Step("start", root, h(root.state))
    while frontier:
        _, estimate, _, node = heapq.heappop(frontier)
        if best[node.state] is not node:  # A cheaper path came while this one waited.
            continue
        if problem.is_goal(node.state):
            yield Step("goal", node, estimate, proved=proved)
            return
        yield Step("expand", node, estimate)
        for child in node.children(problem):
            estimate = h(child.state)
            if child.state in best and best[child.state].g <= child.g:
                yield Step("cut", child, estimate, reason="reached as cheaply before")
            else:  # Even a state that was expanded is reopened: an inconsistent h can lead there too early.
                best[child.state] = child
                heapq.heappush(frontier, (priority(child.g, estimate), estimate, next(arrival), child))
                yield Step("generate", child, estimate)
