"""ARA* (Likhachev, Gordon and Thrun, 2003): weighted A* again and again, with a falling weight, on the same nodes.

It has a solution early and a proof in the end, so a limit leaves it with something to show. Within a round no state is
expanded twice. A cheaper path to one that is closed is *shelved*, and opened when the next round begins.
"""

import math
from collections.abc import Iterator
from typing import Any

from fewest.core.errors import InputError
from fewest.search.method import Method
from fewest.search.ordering import Ties, ties_named
from fewest.search.protocol import NONE, Cost, Domain, Heuristic
from fewest.search.storage.graph import CLOSED, FORWARD, OPEN, RETIRED, ROOT, Graph
from fewest.search.storage.log import Log
from fewest.search.storage.open_list import OpenList
from fewest.search.workspace import Workspace

DEFAULT_WEIGHT = 3
LEAST_EXCESS = 0.1  # Each round halves the weight's excess over 1, until it is this small.
SHELVED = RETIRED + 1


def ara_star(
    domain: Domain, heuristic: Heuristic, graph: Graph, frontier: OpenList, log: Log, weight: Cost, ties: Ties
) -> Iterator[int]:
    graph.add_root(FORWARD, heuristic.estimate(domain, graph.state(ROOT)))
    this_round = 0
    while True:
        this_round, least_f = this_round + 1, log.best()
        frontier.clear()
        for number in range(graph.count()):
            node = graph.nodes[number]
            if node.status in (OPEN, SHELVED):
                node.status, least_f = OPEN, min(least_f, node.g + node.h)
                frontier.push(node.g + weight * node.h, ties.rank(node.h, node.g, node.h, number), number)
        if least_f == math.inf:
            return
        log.raise_bound(least_f)
        if log.is_proved():
            return

        while frontier.best_key(graph) < log.best():
            parent = frontier.peek()
            frontier.remove_first()
            if domain.is_goal(graph.state(parent)):
                log.found(graph.state(parent), graph.nodes[parent].g, parent, NONE)
                continue
            if log.should_pause():
                yield parent

            state, node, children = graph.state(parent), graph.nodes[parent], graph.children(domain, parent)
            log.expand(state, node.g, node.h)
            heuristic.recall(domain, state, 0)
            for row in children:
                child, place = graph.nodes[row], graph.place_of(row, FORWARD)
                old = graph.node_at(place)
                if not graph.is_cheaper(row, old):
                    log.cut(state, child.move, child.g, None)
                    continue
                if graph.is_closed(old):
                    log.reopen()
                h = heuristic.step(domain, state, node.h, child.move, 0, 1)
                log.generate(state, child.move, child.g, h)
                child.expanded_in = 0 if old == NONE else graph.nodes[old].expanded_in
                new = graph.keep(row, place, h)
                if graph.nodes[new].expanded_in == this_round:
                    graph.nodes[new].status = SHELVED
                else:
                    g = graph.nodes[new].g
                    frontier.push(g + weight * h, ties.rank(h, g, h, new), new)
            node.status, node.expanded_in = CLOSED, this_round
        weight = (1 + weight) / 2 if weight - 1 > LEAST_EXCESS else 1


def _arguments(work: Workspace, weight: float = DEFAULT_WEIGHT, ties: str | None = None) -> tuple[Any, ...]:
    if weight == math.inf:
        raise InputError("ara-star needs a finite weight to begin with.")
    work.counts_necessary = False  # Its bound rises only between rounds.
    graph = work.graph(lists=1, expanded_in="i4")
    return work.domain, work.heuristic(), graph, work.open_list(), work.log, work.number(weight), ties_named(ties)


OUTLINE = """
start     | open the start
          | while an open node has g + weight * h below the best solution:
goal      |     if the least is a goal: it is the best solution so far
expand    |     otherwise close it, and for each of its children:
duplicate |         if its state was reached as cheaply: drop it
generate  |         otherwise open it; or shelve it, if closed in this round
          | lower the weight, open the shelved nodes, and begin a new round
"""
ARA_STAR = Method(
    "ara-star",
    "Weighted A* with a falling weight. A solution early, better ones later, and the optimum in the end.",
    ara_star,
    _arguments,
    options=("weight", "ties"),
    outline=OUTLINE,
)
