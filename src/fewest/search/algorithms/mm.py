"""MM (Holte, Felner, Sharon and Sturtevant, 2016): bidirectional search that meets in the middle.

A node's priority is max(f, 2g), so neither side expands a node past half the optimum. Every solution not yet found has
an open node on each side. So it costs at least the least priority, the least f on either side, and the two least g
with a move between them.
"""

import math
from collections.abc import Iterator
from typing import Any

from fewest.search.algorithms.both_ends import BothEnds, outline
from fewest.search.method import Method
from fewest.search.ordering import Ties, ties_named
from fewest.search.protocol import NONE
from fewest.search.storage.graph import BACKWARD, FORWARD, Graph
from fewest.search.storage.log import Log
from fewest.search.storage.open_list import OpenList
from fewest.search.workspace import Workspace

Pair = tuple[OpenList, OpenList]  # one for each side


def mm(ends: BothEnds, graph: Graph, by_priority: Pair, by_f: Pair, by_g: Pair, log: Log, ties: Ties) -> Iterator[int]:
    new = ends.add_roots(graph, log)
    while True:
        for child in new:
            side, g, h = graph.nodes[child].side, graph.nodes[child].g, graph.nodes[child].h
            by_priority[side].push(max(g + h, 2 * g), ties.rank(g, g, h, child), child)
            by_f[side].push(g + h, 0, child)
            by_g[side].push(g, 0, child)

        forward, backward = by_priority[FORWARD].best_key(graph), by_priority[BACKWARD].best_key(graph)
        least_f = max(by_f[FORWARD].best_key(graph), by_f[BACKWARD].best_key(graph))
        least_g = by_g[FORWARD].best_key(graph) + ends.forward.least_cost + by_g[BACKWARD].best_key(graph)
        bound = max(min(forward, backward), least_f, least_g)
        log.raise_bound(min(bound, log.best()))
        if bound == math.inf or log.is_proved():
            return
        if log.should_pause():
            yield NONE
        new = ends.expand(graph, log, by_priority[FORWARD if forward <= backward else BACKWARD].peek())


def _arguments(work: Workspace, ties: str | None = None) -> tuple[Any, ...]:
    graph = work.graph(lists=6, both_ends=True)
    return BothEnds(work), graph, *((work.open_list(), work.open_list()) for _ in range(3)), work.log, ties_named(ties)


MM = Method(
    "mm",
    "From both ends, never past the middle. Optimal.",
    mm,
    _arguments,
    options=("ties",),
    both_ends=True,
    outline=outline("take the open node of least max(f, 2g), on either side"),
    order=lambda g, h, weight: (max(g + h, 2 * g), g),
)
