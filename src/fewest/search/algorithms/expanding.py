"""A*'s expansion of one node, for the searches that differ from it only in which node they choose."""

from fewest.compiler.jit import helper
from fewest.search.protocol import Domain, Heuristic
from fewest.search.storage.graph import CLOSED, Graph
from fewest.search.storage.log import Log

# How their outlines end.
CHILDREN = """\
duplicate |         if its state was reached as cheaply: drop it
generate  |         otherwise open it
"""


@helper
def expand(domain: Domain, heuristic: Heuristic, graph: Graph, log: Log, parent: int) -> range:
    """Close the node, and return its new children: those that are the cheapest path to their state so far."""
    state, node, first = graph.state(parent), graph.nodes[parent], graph.count()
    children = graph.children(domain, parent)
    log.expand(state, node.g, node.h)
    heuristic.recall(domain, state, 0)
    for row in children:
        child, place = graph.nodes[row], graph.place_of(row, node.side)
        old = graph.node_at(place)
        if not graph.is_cheaper(row, old):
            log.cut(state, child.move, child.g, None)
            continue
        if graph.is_closed(old):
            log.reopen()
        h = heuristic.step(domain, state, node.h, child.move, 0, 1)
        log.generate(state, child.move, child.g, h)
        graph.keep(row, place, h)
    node.status = CLOSED
    return range(first, graph.count())
