"""Searches that follow one path at a time."""

import math

from fewest.textbook.problem import Estimate, Node, Problem, State, Step, Steps, no_estimate, widened


def depth_first(problem: Problem[State]) -> Steps[State]:
    """Newest node first. It finds a path, but seldom a short one.

    Args:
        problem: What to search.

    Returns:
        A generator of the search's steps.
    """
    stack, seen = [Node(problem.start)], {problem.start}
    yield Step("start", stack[0])
    while stack:
        node = stack.pop()
        if problem.is_goal(node.state):
            yield Step("goal", node)
            return
        yield Step("expand", node)
        for child in reversed(list(node.children(problem))):  # so that the first child comes off first
            if child.state in seen:
                yield Step("cut", child, reason="seen before")
            else:
                seen.add(child.state)
                stack.append(child)
                yield Step("generate", child)


def ida_star(problem: Problem[State], h: Estimate[State] = no_estimate) -> Steps[State]:
    """Depth-first under a bound on f = g + h, which rises to the least f that passed it.

    Optimal if h never overestimates, and it remembers only the path that it is on.

    Args:
        problem: What to search.
        h: A function that estimates a state's cost to the goal.

    Returns:
        A generator of the search's steps.
    """
    root, h = Node(problem.start), widened(h)
    bound = h(root.state)
    while bound < math.inf:
        yield Step("start", root, h(root.state), bound)
        stack, next_bound = [root], math.inf
        while stack:
            node = stack.pop()
            if problem.is_goal(node.state):
                yield Step("goal", node, h(node.state), bound, proved=True)
                return
            yield Step("expand", node, h(node.state), bound)
            on_path = {ancestor.state for ancestor in node.path()}
            for child in reversed(list(node.children(problem))):
                estimate = h(child.state)
                if child.state in on_path:
                    yield Step("cut", child, estimate, bound, reason="already on this path")
                elif child.g + estimate > bound:
                    next_bound = min(next_bound, child.g + estimate)
                    yield Step("cut", child, estimate, bound, reason="f passes the bound")
                else:
                    stack.append(child)
                    yield Step("generate", child, estimate, bound)
        bound = next_bound


def iterative_deepening(problem: Problem[State]) -> Steps[State]:
    """IDA* that knows nothing: the bound is on the cost so far.

    Args:
        problem: What to search.

    Returns:
        A generator of the search's steps.
    """
    return ida_star(problem, no_estimate)
