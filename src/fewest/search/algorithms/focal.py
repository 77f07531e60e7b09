"""Focal search, or A*-epsilon (Pearl and Kim, 1982): at most `weight` times the optimum, in any order that you like.

The least f among the open nodes is a lower bound. The *focal* nodes are those whose f is within `weight` times that
bound, and any of them may be expanded. A second heuristic, the *guide*, picks which. It need not be admissible.

Nor need the pick be the best. So the search may expand a batch of focal nodes before it looks at their children, and a
guide that is a neural network is then asked about many at once.
"""

from collections.abc import Iterator
from typing import Any

from fewest.compiler.jit import helper
from fewest.search.algorithms.batched_a_star import DEFAULT_BATCH
from fewest.search.algorithms.expanding import CHILDREN, expand
from fewest.search.method import Method
from fewest.search.ordering import Ties, ties_named
from fewest.search.protocol import NONE, Cost, Domain, Heuristic
from fewest.search.storage.batch import Batch
from fewest.search.storage.graph import FORWARD, ROOT, Graph
from fewest.search.storage.log import Log
from fewest.search.storage.open_list import OpenList
from fewest.search.workspace import Workspace

DEFAULT_WEIGHT = 1.5


def focal_search(
    domain: Domain,
    heuristic: Heuristic,
    guide: Heuristic,
    batch: Batch,
    has_guide: bool,
    graph: Graph,
    by_f: OpenList,
    outside: OpenList,
    focal: OpenList,
    log: Log,
    weight: Cost,
    ties: Ties,
    size: int,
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
        most_f = weight * log.bound()
        while outside.best(graph) != NONE and outside.least_key() <= most_f:
            if batch.is_used:
                admit_together(domain, batch, graph, outside, focal, ties, most_f)
                continue
            node = outside.peek()
            outside.remove_first()
            value = guide.estimate(domain, graph.state(node)) if has_guide else graph.nodes[node].h
            admit(graph, focal, ties, node, value)

        first_new = graph.count()
        for _ in range(size):
            parent = focal.best(graph)
            if parent == NONE:
                break
            if domain.is_goal(graph.state(parent)):
                log.found(graph.state(parent), graph.nodes[parent].g, parent, NONE)
                return
            if log.should_pause():
                yield parent
            expand(domain, heuristic, graph, log, parent)


@helper
def admit(graph: Graph, focal: OpenList, ties: Ties, node: int, value: Cost) -> None:
    g, h = graph.nodes[node].g, graph.nodes[node].h
    focal.push(value, ties.rank(g + h, g, h, node), node)


@helper
def admit_together(
    domain: Domain, batch: Batch, graph: Graph, outside: OpenList, focal: OpenList, ties: Ties, most_f: Cost
) -> None:
    """As many nodes as the guide takes at once."""
    count = 0
    while count < batch.room and outside.best(graph) != NONE and outside.least_key() <= most_f:
        batch.nodes[count] = outside.peek()
        batch.put(count, domain, graph.state(outside.peek()), NONE)
        outside.remove_first()
        count += 1
    batch.estimate(domain, count)
    for row in range(count):
        admit(graph, focal, ties, int(batch.nodes[row]), batch.values[row])


def _arguments(
    work: Workspace,
    weight: float = DEFAULT_WEIGHT,
    guide: Any = None,
    batch: int | None = None,
    ties: str | None = None,
) -> tuple[Any, ...]:
    work.counts_necessary = weight == 1
    alone, together = work.guide(guide)
    guided = alone, together, guide is not None
    order = work.number(min(weight, 1e300)), ties_named(ties), batch or (DEFAULT_BATCH if together.is_used else 1)
    graph, lists = work.graph(lists=3), [work.open_list() for _ in range(3)]
    return work.domain, work.heuristic(), *guided, graph, *lists, work.log, *order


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
    options=("weight", "guide", "batch", "ties"),
    outline=OUTLINE,
)
