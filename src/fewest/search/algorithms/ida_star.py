"""IDA* (Korf, 1985): depth-first search under a bound on f = g + h, which rises to the least f that passed it.

It remembers only the path that it is on. A child's h comes before the child is made, so a cut child is never made.

With a weight w, f is g + w h (Korf, 1993). The bound then never passes w times the optimum, and so no solution does.

With bidirectional pathmax (Felner and others, 2011), neighbours raise each other's estimates: their true distances
differ by at most the move's cost. One child with a high h can then cut its parent, and all its siblings with it.

The `steering` lets several threads share an iteration: see sharing.py. On one thread it changes nothing.
"""

from collections.abc import Iterator
from typing import Any

from fewest.compiler.compilable import Switch, switch
from fewest.compiler.intrinsics import seldom
from fewest.search.method import Method
from fewest.search.ordering import Unweighted
from fewest.search.protocol import NONE, Domain, Heuristic
from fewest.search.storage.log import Log
from fewest.search.storage.path import Path
from fewest.search.storage.steering import Steering
from fewest.search.workspace import Workspace


def ida_star(
    domain: Domain, heuristic: Heuristic, path: Path, log: Log, weight: Unweighted, bpmx: Switch, steering: Steering
) -> Iterator[int]:
    first_h = heuristic.estimate(domain, path.state(0))
    root = path.add_root(first_h)
    heuristic.recall(domain, path.state(0), 0)
    bound = weight.f(0, path.frame(root).h)
    while bound < path.infinity:
        log.raise_bound(bound)
        log.pause_soon()
        depth, next_bound = path.add_root(first_h), path.infinity
        g, h, last, raised = path.frame(root).g, path.frame(root).h, NONE, path.frame(root).h
        while not seldom(depth < root):  # Each round arrives at a node.
            if seldom(heuristic.allows_goal(h) and domain.is_goal(path.state(depth))):
                log.found(path.state(depth), g, depth, NONE)
                return
            untried = domain.next_move(path.state(depth), last, NONE)
            if log.should_pause():
                steering.put(bound, next_bound, raised, untried)
                if not steering.leads_on(depth, path.frame(depth).move):
                    yield depth
                next_bound, raised, untried = steering.take()
            state = path.state(depth)
            log.expand(state, g, h)
            heuristic.look_ahead(domain, state, last, next_bound - g, depth)

            while True:  # Find the next child that is within the bound, here or further up.
                if bpmx and weight.f(g, raised) > bound:
                    untried, next_bound = NONE, min(next_bound, weight.f(g, raised))
                if untried == NONE:  # Go back.
                    depth -= 1
                    if seldom(depth < root):
                        break
                    state, node = path.state(depth), path.frame(depth)
                    if bpmx:
                        raised = max(node.raised, raised - (g - node.g))
                    g, h, last, untried = node.g, node.h, node.last, node.untried
                    continue

                move, untried = untried, domain.next_move(state, last, untried)
                cost = domain.cost(state, move)
                child_h = heuristic.step(domain, state, h, move, depth, depth + 1)
                if bpmx:
                    raised = path.frame(depth).raised = max(raised, child_h - cost)
                if weight.f(g + cost, child_h) > bound:
                    next_bound = min(next_bound, weight.f(g + cost, child_h))
                elif path.extend(domain, depth, move, g + cost, child_h):  # Go down.
                    log.generate(state, move, g + cost, child_h)
                    path.frame(depth).untried = untried
                    depth, g, h, last = depth + 1, g + cost, child_h, domain.remember(last, move)
                    path.frame(depth).last, raised = last, max(h, raised - cost) if bpmx else h
                    break
                log.cut(state, move, g + cost, child_h)
        bound = steering.bound_after(next_bound, raised)


def _arguments(work: Workspace, weight: float = 1, bpmx: bool = False, pruning: bool = True) -> tuple[Any, ...]:
    weighting = work.weighting(weight)
    path = work.path(raised=work.path_cost_type, untried="i8")
    heuristic = work.heuristic(slots=work.capacity, looks_ahead=weight == 1 and not bpmx)
    return work.tree_domain(pruning), heuristic, path, work.log, weighting, switch(bpmx), work.steer(bpmx)


OUTLINE = """
         | bound = h(start)
start    | repeat: visit the start, and raise the bound to the least f cut
         | to visit a node:
goal     |     if it is a goal: stop
expand   |     for each of its children:
cut      |         if f > bound, or it is on the path already: cut it
generate |         otherwise visit it
"""
IDA_STAR = Method(
    "ida-star",
    "Depth-first under a rising bound on g + h. Optimal, in almost no memory.",
    ida_star,
    _arguments,
    options=("weight", "bpmx", "pruning"),
    outline=OUTLINE,
)
