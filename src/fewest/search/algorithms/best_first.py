"""Best-first search: expand the open node of least priority. The priority alone tells four algorithms apart.

uniform-cost   g           Dijkstra (1959)
A*             g + h       Hart, Nilsson and Raphael (1968)
weighted A*    g + w h     Pohl (1970): at most w times the optimum
greedy         h           Doran and Michie (1966)

By default, ties go to the lesser h, and then to the newer node. Under a heuristic that is not consistent, or a weight,
a state can be expanded before its cheapest path is known. *Reopening* expands it again when that path turns up.
"""

import math
from collections.abc import Iterator
from typing import Any

from fewest.compiler.compilable import Switch, switch
from fewest.compiler.jit import helper
from fewest.search.method import Method
from fewest.search.ordering import Ties, ties_named
from fewest.search.protocol import NONE, Cost, Domain, Heuristic
from fewest.search.storage.graph import CLOSED, FORWARD, ROOT, Graph
from fewest.search.storage.log import Log
from fewest.search.storage.open_list import OpenList
from fewest.search.workspace import Workspace


def best_first(
    domain: Domain,
    heuristic: Heuristic,
    graph: Graph,
    frontier: OpenList,
    log: Log,
    weight: Cost,
    ties: Ties,
    reopens: bool,
    bpmx: Switch,
) -> Iterator[int]:
    h = heuristic.estimate(domain, graph.state(ROOT))
    frontier.push(priority(0, h, weight), ties.rank(h, 0, h, ROOT), graph.add_root(FORWARD, h))
    while True:
        parent = frontier.best(graph)
        if parent == NONE:
            return
        g, h, key = graph.nodes[parent].g, graph.nodes[parent].h, frontier.least_key()
        frontier.remove_first()
        if bpmx and priority(g, h, weight) > key:  # Its h was raised while it waited.
            frontier.push(priority(g, h, weight), ties.rank(h, g, h, parent), parent)
            continue
        log.raise_bound(key)
        if domain.is_goal(graph.state(parent)):  # Not when it is generated: a cheaper path may still be waiting.
            log.found(graph.state(parent), g, parent, NONE)
            return
        if log.should_pause():
            yield parent

        state, children = graph.state(parent), graph.children(domain, parent)
        log.expand(state, g, h)
        if bpmx:
            share_estimates(domain, heuristic, graph, parent, children)
        else:
            heuristic.recall(domain, state, 0)
            graph.look_ahead(domain, heuristic, parent, children)
        for row in children:
            child, place = graph.nodes[row], graph.place_of(row, FORWARD)
            old = graph.node_at(place)
            if not graph.is_cheaper(row, old):
                log.cut(state, child.move, child.g, None)
                continue
            child_h = child.h if bpmx else heuristic.step(domain, state, h, child.move, 0, 1)
            if graph.is_closed(old):
                if not reopens:
                    log.cut(state, child.move, child.g, child_h)
                    log.drop(child.g + child_h)
                    continue
                log.reopen()
            log.generate(state, child.move, child.g, child_h)
            child_g, new = child.g, graph.keep(row, place, child_h)
            frontier.push(priority(child_g, child_h, weight), ties.rank(child_h, child_g, child_h, new), new)
        graph.nodes[parent].status = CLOSED


@helper
def priority(g: Cost, h: Cost, weight: Cost) -> Cost:
    return g + weight * h if weight < math.inf else h


@helper
def share_estimates(domain: Domain, heuristic: Heuristic, graph: Graph, parent: int, children: range) -> None:
    """Bidirectional pathmax (Felner and others, 2011): neighbours' true distances differ by at most the move's cost.

    So the best of the children's estimates raises the parent's, and that raises the other children's.
    """
    node = graph.nodes[parent]
    for row in children:
        child, old = graph.nodes[row], graph.node_at(graph.place_of(row, FORWARD))
        child.h = heuristic.estimate(domain, graph.state(row)) if old == NONE else graph.nodes[old].h
        node.h = max(node.h, child.h - (child.g - node.g))
    for row in children:
        child, old = graph.nodes[row], graph.node_at(graph.place_of(row, FORWARD))
        child.h = max(child.h, node.h - (child.g - node.g))
        if old != NONE:
            graph.nodes[old].h = max(graph.nodes[old].h, child.h)


def _arguments(
    work: Workspace, weight: float = 1, reopen: bool | None = None, bpmx: bool = False, ties: str | None = None
) -> tuple[Any, ...]:
    if reopen is None:  # With a consistent heuristic, a weight keeps its promise without reopening.
        reopen = weight == 1 or (weight < math.inf and not work.consistent)
    work.bound_overshoots = weight if reopen or work.consistent else math.inf
    graph, order = work.graph(lists=1), (work.number(weight), ties_named(ties))
    return work.domain, work.heuristic(), graph, work.open_list(), work.log, *order, reopen, switch(bpmx)


def _order(g: Cost, h: Cost, weight: Cost) -> tuple[Cost, Cost]:
    return priority(g, h, weight), h


OUTLINE = """
start     | open the start
          | while some node is open:
goal      |     if the first open node is a goal: stop
expand    |     close it, and for each of its children:
duplicate |         if its state was reached as cheaply: drop it
cut       |         if its state is closed, and may not reopen: drop it
generate  |         otherwise open it, in order of priority
"""
UNIFORM_COST = Method(
    "uniform-cost",
    "Least g first: Dijkstra's algorithm.",
    best_first,
    _arguments,
    options=("ties",),
    informed=False,
    outline=OUTLINE,
    order=_order,
)
GREEDY = Method(
    "greedy",
    "Least h first. Quick, and seldom optimal.",
    best_first,
    lambda work, **options: _arguments(work, math.inf, **options),
    options=("reopen", "ties"),
    outline=OUTLINE,
    order=lambda g, h, weight: (h,),
)
A_STAR = Method(
    "a-star",
    "Least g + h first. With a weight w, least g + w h: at most w times the optimum.",
    best_first,
    _arguments,
    options=("weight", "reopen", "bpmx", "batch", "ties"),
    outline=OUTLINE,
    order=_order,
)
