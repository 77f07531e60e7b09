"""Breadth-first search: oldest node first. It finds the fewest moves, which is the cheapest path if all cost the same.

Nodes are numbered as they are made, so the graph is its own queue.
"""

from collections.abc import Iterator
from typing import Any

from fewest.search.method import Method
from fewest.search.protocol import NONE, Domain
from fewest.search.storage.graph import CLOSED, FORWARD, Graph
from fewest.search.storage.log import Log
from fewest.search.workspace import Workspace


def breadth_first(domain: Domain, graph: Graph, log: Log) -> Iterator[int]:
    parent = graph.add_root(FORWARD, 0)
    depth, end_of_layer = 0, 1
    while parent < graph.count():
        if parent == end_of_layer:
            depth, end_of_layer = depth + 1, graph.count()
        log.raise_bound(depth * domain.least_cost)
        if domain.is_goal(graph.state(parent)):
            log.found(graph.state(parent), graph.nodes[parent].g, parent, NONE)
            return
        if log.should_pause():
            yield parent

        state, children = graph.state(parent), graph.children(domain, parent)
        log.expand(state, graph.nodes[parent].g, 0)
        for row in children:
            child, place = graph.nodes[row], graph.place_of(row, FORWARD)
            old = graph.node_at(place)
            if old == NONE:
                log.generate(state, child.move, child.g, 0)
                graph.keep(row, place, 0)
            else:
                log.cut(state, child.move, child.g, None)
                if graph.is_cheaper(row, old):
                    log.drop(child.g)
        graph.nodes[parent].status = CLOSED
        parent += 1


def _arguments(work: Workspace) -> tuple[Any, ...]:
    return work.domain, work.graph(lists=0), work.log


OUTLINE = """
start     | put the start in the queue
          | while the queue is not empty:
goal      |     if the oldest node is a goal: stop
expand    |     take it out, and for each of its children:
duplicate |         if its state was seen before: drop it
generate  |         otherwise put it at the back of the queue
"""
BREADTH_FIRST = Method(
    "breadth-first",
    "Oldest node first. Optimal if all moves cost the same.",
    breadth_first,
    _arguments,
    informed=False,
    outline=OUTLINE,
)
