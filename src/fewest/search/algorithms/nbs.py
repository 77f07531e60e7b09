"""NBS, near-optimal bidirectional search (Chen, Holte, Zilles and Sturtevant, 2017).

A solution through a forward node u and a backward node v costs at least max(f(u), f(v), g(u) + g(v)). Any search must
expand u or v if that is below the optimum. NBS takes the pair for which it is least, and expands both. So it does at
most twice the work that the best bidirectional search must do.

To find that pair, a node *waits* until the bound has reached its f, and is then *ready*, in order of g.
"""

import math
from collections.abc import Iterator
from typing import Any

from fewest.compiler.jit import helper
from fewest.search.algorithms.both_ends import BothEnds, outline
from fewest.search.method import Method
from fewest.search.ordering import Ties, ties_named
from fewest.search.protocol import NONE, Cost
from fewest.search.storage.graph import BACKWARD, FORWARD, Graph
from fewest.search.storage.log import Log
from fewest.search.storage.open_list import OpenList
from fewest.search.workspace import Workspace

Pair = tuple[OpenList, OpenList]  # one for each side


def nbs(ends: BothEnds, graph: Graph, waiting: Pair, ready: Pair, log: Log, ties: Ties) -> Iterator[int]:
    new, side = ends.add_roots(graph, log), FORWARD
    while True:
        for child in new:
            node = graph.nodes[child]
            waiting[node.side].push(node.g + node.h, ties.rank(node.h, node.g, node.h, child), child)
        if side == FORWARD:
            bound = ready_a_pair(graph, waiting, ready, ties, max(log.bound(), 0), ends.forward.least_cost)
            log.raise_bound(min(bound, log.best()))
            if bound == math.inf or log.is_proved():
                return
        if log.should_pause():
            yield NONE
        new, side = ends.expand(graph, log, ready[side].peek()), 1 - side


@helper
def ready_a_pair(graph: Graph, waiting: Pair, ready: Pair, ties: Ties, bound: Cost, least_cost: Cost) -> Cost:
    """Raise the bound until the first ready nodes of the two sides are a pair within it. Infinite if there is none."""
    while bound < math.inf:
        for side in range(2):
            while waiting[side].best_key(graph) < bound:
                make_ready(graph, waiting[side], ready[side], ties)
        least_g = ready[FORWARD].best_key(graph) + least_cost + ready[BACKWARD].best_key(graph)
        if least_g <= bound:
            break
        least_f = min(waiting[FORWARD].least_key(), waiting[BACKWARD].least_key())
        for side in range(2):  # Of the nodes that are just at the bound, take no more than are needed.
            if waiting[side].least_key() == bound:
                make_ready(graph, waiting[side], ready[side], ties)
        bound = min(least_f, least_g)
    return bound


@helper
def make_ready(graph: Graph, waiting: OpenList, ready: OpenList, ties: Ties) -> None:
    node = waiting.peek()
    waiting.remove_first()
    g, h = graph.nodes[node].g, graph.nodes[node].h
    ready.push(g, ties.rank(h, g, h, node), node)


def _arguments(work: Workspace, ties: str | None = None) -> tuple[Any, ...]:
    graph = work.graph(lists=4, both_ends=True)
    return BothEnds(work), graph, *((work.open_list(), work.open_list()) for _ in range(2)), work.log, ties_named(ties)


NBS = Method(
    "nbs",
    "From both ends, in pairs. Optimal, with at most twice the expansions that are needed.",
    nbs,
    _arguments,
    options=("ties",),
    both_ends=True,
    outline=outline("take each in turn of the pair with the least lower bound"),
)
