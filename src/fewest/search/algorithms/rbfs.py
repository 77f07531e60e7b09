"""Recursive best-first search (Korf, 1993): best-first order, in memory that grows only with the depth.

Each child on the path carries a *value*: at first its f, and later the least f left open below it. The search goes down
into the best child for as long as that stays within the `limit`, the value of the best alternative further up. Coming
back, it forgets the subtree and keeps only its value.

With a weight w, f is g + w h, and the solution costs at most w times the optimum.

The recursion is an explicit stack. A frame's children are `branches[first:end]`.
"""

from collections.abc import Iterator
from typing import Any

from fewest.compiler.jit import helper
from fewest.search.method import Method
from fewest.search.ordering import Unweighted
from fewest.search.protocol import NONE, Domain, Heuristic
from fewest.search.storage.log import Log
from fewest.search.storage.path import Path
from fewest.search.workspace import Workspace

BRANCHES_PER_DEPTH = 8  # on average, for the deepest path that fits


def rbfs(
    domain: Domain, heuristic: Heuristic, path: Path, branches: Any, room: int, log: Log, weight: Unweighted
) -> Iterator[int]:
    path.add_root(heuristic.estimate(domain, path.state(0)))
    heuristic.recall(domain, path.state(0), 0)
    path.frame(0).limit, path.frame(0).first = path.infinity, 0
    depth, value, has_arrived = 0, weight.f(0, path.frame(0).h), True
    while True:
        if has_arrived:
            log.raise_bound(value)
            if domain.is_goal(path.state(depth)):
                log.found(path.state(depth), path.frame(depth).g, depth, NONE)
                return
            if log.should_pause():
                yield depth
            expand(domain, heuristic, path, branches, room, log, weight, depth, value)

        node = path.frame(depth)
        value = second = path.infinity
        for index in range(node.first, node.end):
            if branches[index].value < value:
                node.chosen, value, second = index, branches[index].value, value
            else:
                second = min(second, branches[index].value)

        if value > node.limit or value == path.infinity:  # Go back.
            if depth == 0:
                return
            log.back_up(path.state(depth), node.g, value)
            depth, has_arrived = depth - 1, False
            branches[path.frame(depth).chosen].value = value
            continue
        best = branches[node.chosen]
        has_arrived = path.extend(domain, depth, best.move, best.g, best.h)
        if not has_arrived:  # a cycle
            best.value = path.infinity
            continue
        if heuristic.keeps_memos:  # Its siblings have written over its memo.
            heuristic.step(domain, path.state(depth), node.h, best.move, depth, depth + 1)
        depth += 1
        path.frame(depth).last = domain.remember(node.last, best.move)
        path.frame(depth).limit, path.frame(depth).first = min(node.limit, second), node.end


@helper
def expand(
    domain: Domain,
    heuristic: Heuristic,
    path: Path,
    branches: Any,
    room: int,
    log: Log,
    weight: Unweighted,
    depth: int,
    value: Any,
) -> None:
    state, node = path.state(depth), path.frame(depth)
    log.expand(state, node.g, node.h)
    was_here_before = value > weight.f(node.g, node.h)  # Then nothing below is better than the value that it left.
    node.end, move = node.first, domain.next_move(state, node.last, NONE)
    while move != NONE:
        if node.end == room:
            raise MemoryError
        child = branches[node.end]
        child.move, child.g = move, node.g + domain.cost(state, move)
        child.h = heuristic.step(domain, state, node.h, move, depth, depth + 1)
        f = weight.f(child.g, child.h)
        child.value = max(f, value) if was_here_before else f
        log.generate(state, move, child.g, child.h)
        node.end, move = node.end + 1, domain.next_move(state, node.last, move)


def _arguments(work: Workspace, weight: float = 1, pruning: bool = True) -> tuple[Any, ...]:
    weighting, cost = work.weighting(weight), work.path_cost_type
    value = cost if weight == 1 else "f8"
    path = work.path(more_bytes=32 * BRANCHES_PER_DEPTH, limit=value, first="i8", end="i8", chosen="i8")
    room = BRANCHES_PER_DEPTH * work.capacity
    branches = work.records(room, move="i8", g=cost, h=cost, value=value)
    return work.tree_domain(pruning), work.heuristic(slots=work.capacity), path, branches, room, work.log, weighting


OUTLINE = """
start    | visit the start, with no limit
         | to visit a node:
goal     |     if it is a goal: stop
expand   |     for each of its children:
generate |         its value is its f, or the node's value if that is more
         |     while the best child's value is within the limit:
         |         visit it, limited also by the next best value
back     |     forget the children; the least of their values is the node's
"""
RBFS = Method(
    "rbfs",
    "Recursive best-first search. Optimal, in almost no memory.",
    rbfs,
    _arguments,
    options=("weight", "pruning"),
    outline=OUTLINE,
)
