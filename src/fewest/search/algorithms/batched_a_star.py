"""Batched weighted A* (Agostinelli and others, 2019): expand several nodes, then estimate all their children.

A neural network is slow for one state and quick for a thousand. The price is some nodes that plain A* would not have
expanded. And a goal that is taken in a batch need not be the best, so the search goes on until no priority is below its
cost.
"""

import math
from collections.abc import Iterator
from typing import Any

from fewest.compiler.jit import helper
from fewest.core.errors import InputError
from fewest.search.algorithms.best_first import A_STAR, priority
from fewest.search.algorithms.expanding import CHILDREN, expand
from fewest.search.method import Method
from fewest.search.ordering import Ties, ties_named
from fewest.search.protocol import NONE, Cost, Domain, Heuristic
from fewest.search.storage.batch import Batch
from fewest.search.storage.graph import FORWARD, OPEN, ROOT, Graph
from fewest.search.storage.log import Log
from fewest.search.storage.open_list import OpenList
from fewest.search.workspace import Workspace

DEFAULT_BATCH = 100


def batched_a_star(
    domain: Domain,
    heuristic: Heuristic,
    batch: Batch,
    graph: Graph,
    frontier: OpenList,
    log: Log,
    weight: Cost,
    ties: Ties,
    size: int,
) -> Iterator[int]:
    first_new = graph.add_root(FORWARD, heuristic.estimate(domain, graph.state(ROOT)))
    while True:
        if batch.is_used:
            estimate_together(domain, batch, graph, first_new)
        for node in range(first_new, graph.count()):
            if graph.nodes[node].status == OPEN:
                g, h = graph.nodes[node].g, graph.nodes[node].h
                frontier.push(priority(g, h, weight), ties.rank(h, g, h, node), node)
        first_new, least = graph.count(), min(frontier.best_key(graph), log.best())
        if least < math.inf:
            log.raise_bound(least)
        if least == log.best():
            return

        for _ in range(size):
            if frontier.best_key(graph) >= log.best():
                break
            parent = frontier.peek()
            frontier.remove_first()
            if domain.is_goal(graph.state(parent)):
                log.found(graph.state(parent), graph.nodes[parent].g, parent, NONE)
                if weight == math.inf:
                    return
                continue
            if log.should_pause():
                yield parent
            expand(domain, heuristic, graph, log, parent)


@helper
def estimate_together(domain: Domain, batch: Batch, graph: Graph, first_new: int) -> None:
    for first in range(first_new, graph.count(), batch.room):
        count = min(batch.room, graph.count() - first)
        for row in range(count):
            batch.put(row, domain, graph.state(first + row), NONE)
        batch.estimate(domain, count)
        for row in range(count):
            graph.nodes[first + row].h = batch.values[row]


def _arguments(
    work: Workspace,
    weight: float = 1,
    batch: int = DEFAULT_BATCH,
    reopen: bool | None = None,
    bpmx: bool = False,
    ties: str | None = None,
) -> tuple[Any, ...]:
    if reopen is False or bpmx:
        raise InputError("In batches, a-star always reopens, and has no bpmx.")
    work.bound_overshoots, graph = weight, work.graph(lists=1)
    heuristic, together = work.heuristic_or_batch(2)
    return (
        work.domain,
        heuristic,
        together,
        graph,
        work.open_list(),
        work.log,
        work.number(weight),
        ties_named(ties),
        batch,
    )


OUTLINE = f"""
start     | open the start
          | for each of a batch of open nodes that could beat the best:
goal      |     if it is a goal: it is the best solution so far
expand    |     otherwise close it, and for each of its children:
{CHILDREN}
          | estimate all the new nodes together, and take the next batch
"""
# What `a-star` becomes with the option `batch`, or with a heuristic that takes batches.
BATCHED_A_STAR = Method("a-star", "", batched_a_star, _arguments, options=A_STAR.options, outline=OUTLINE)
