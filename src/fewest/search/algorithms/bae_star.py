"""BAE* (Sadhukhan, 2013), which Sewell and Jacobson (2021) found again as DIBBS.

A node's g is the true cost of its way from its own end, and the *opposite* heuristic estimates that same way. Their
difference is an error that the other side will make there, so the priority adds it: b = f + (g - opposite h).

With consistent heuristics b never falls along a path, and at each state of a solution the two sides' b add up to twice
its cost. So the mean of the least b on each side is a lower bound.
"""

import math
from collections.abc import Iterator
from typing import Any

from fewest.compiler.jit import helper
from fewest.search.algorithms.both_ends import BothEnds, expand_and_meet, outline
from fewest.search.method import Method
from fewest.search.ordering import Ties, ties_named
from fewest.search.protocol import Domain, Heuristic
from fewest.search.storage.graph import BACKWARD, FORWARD, Graph
from fewest.search.storage.log import Log
from fewest.search.storage.open_list import OpenList
from fewest.search.workspace import Workspace


def bae_star(
    ends: BothEnds, graph: Graph, forward: OpenList, backward: OpenList, log: Log, ties: Ties
) -> Iterator[int]:
    ends.add_roots(graph, log)
    graph.nodes[FORWARD].opposite = graph.nodes[BACKWARD].opposite = 0
    forward.push(graph.nodes[FORWARD].h, 0, FORWARD)
    backward.push(graph.nodes[BACKWARD].h, 0, BACKWARD)
    lead = 0  # how many more nodes wait on the forward side
    while True:
        bound = (forward.best_key(graph) + backward.best_key(graph)) / 2
        log.raise_bound(min(bound, log.best()))
        if bound == math.inf or log.is_proved():
            return
        if log.should_pause():
            yield lead
        if lead <= 0:  # The side with fewer open nodes goes next (Pohl, 1969).
            lead += take_turn(ends.forward, ends.to_goal, ends.to_start, graph, forward, log, ties)
        else:
            lead -= take_turn(ends.backward, ends.to_start, ends.to_goal, graph, backward, log, ties)


@helper
def take_turn(
    domain: Domain, heuristic: Heuristic, opposite: Heuristic, graph: Graph, frontier: OpenList, log: Log, ties: Ties
) -> int:
    """Expand the side's best node. Returns by how many nodes its frontier grew."""
    parent, growth = frontier.peek(), -1
    frontier.remove_first()
    state, children = graph.state(parent), expand_and_meet(domain, heuristic, graph, log, parent)
    opposite.recall(domain, state, 0)
    for child in children:
        node = graph.nodes[child]
        if node.g + node.h < log.best():
            node.opposite = opposite.step(domain, state, graph.nodes[parent].opposite, node.move, 0, 1)
            frontier.push(node.g + node.h + (node.g - node.opposite), ties.rank(-node.g, node.g, node.h, child), child)
            growth += 1
    return growth


def _arguments(work: Workspace, ties: str | None = None) -> tuple[Any, ...]:
    graph = work.graph(lists=2, both_ends=True, opposite=work.cost_type)
    return BothEnds(work), graph, work.open_list(), work.open_list(), work.log, ties_named(ties)


BAE_STAR = Method(
    "bae-star",
    "From both ends, correcting each estimate by the other's error. Optimal with a consistent heuristic.",
    bae_star,
    _arguments,
    options=("ties",),
    both_ends=True,
    needs_consistency=True,
    outline=outline("on the smaller side, take the least f + g - opposite h"),
)
