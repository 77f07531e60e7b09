"""Focal search, or A*-epsilon (Pearl and Kim, 1982): at most `weight` times the optimum, in any order that you like.

The least f among the open nodes is a lower bound. The *focal* nodes are those whose f is within `weight` times that
bound, and any of them may be expanded. A second heuristic, the *guide*, picks which. It need not be admissible.
"""

from collections.abc import Iterator
from typing import Any

from fewest.search.algorithms.expanding import CHILDREN, expand
from fewest.search.method import Method
from fewest.search.protocol import NONE, Cost, Domain, Heuristic
from fewest.search.storage.graph import FORWARD, ROOT, Graph
from fewest.search.storage.log import Log
from fewest.search.storage.open_list import OpenList
from fewest.search.workspace import Workspace

DEFAULT_WEIGHT = 1.5


def focal_search(
    domain: Domain,
    heuristic: Heuristic,
    guide: Heuristic,
    has_guide: bool,
    graph: Graph,
    by_f: OpenList,
    outside: OpenList,
    focal: OpenList,
    log: Log,
    weight: Cost,
) -> Iterator[int]:
    graph.add_root(FORWARD, heuristic.estimate(domain, graph.state(ROOT)))
    first_new = ROOT
    while True:
        for child in range(first_new, graph.count()):
            g, h = graph.nodes[child].g, graph.nodes[child].h
            by_f.push(g + h, h, child)
            outside.push(g + h, h, child)
        if by_f.best(graph) == NONE:
            return
        log.raise_bound(by_f.least_key())
        while outside.best(graph) != NONE and outside.least_key() <= weight * log.bound():
            node, f = outside.peek(), outside.least_key()
            outside.remove_first()
            focal.push(guide.estimate(domain, graph.state(node)) if has_guide else graph.nodes[node].h, f, node)

        parent = focal.best(graph)
        if domain.is_goal(graph.state(parent)):
            log.found(graph.state(parent), graph.nodes[parent].g, parent, NONE)
            return
        if log.should_pause():
            yield parent
        first_new = graph.count()
        expand(domain, heuristic, graph, log, parent)


def _arguments(work: Workspace, weight: float = DEFAULT_WEIGHT, guide: Any = None) -> tuple[Any, ...]:
    guided = work.guide(guide), guide is not None
    graph, lists = work.graph(lists=3), [work.open_list() for _ in range(3)]
    return work.domain, work.heuristic(), *guided, graph, *lists, work.log, work.number(min(weight, 1e300))


OUTLINE = f"""
start     | open the start
          | while some node is open:
          |     of those with f <= weight * the least f, take the least h
goal      |     if it is a goal: stop
expand    |     close it, and for each of its children:
{CHILDREN}
"""
FOCAL = Method(
    "focal",
    "Least h, or least guide, among the nodes that keep the solution within a weight of the optimum.",
    focal_search,
    _arguments,
    options=("weight", "guide"),
    outline=OUTLINE,
)
