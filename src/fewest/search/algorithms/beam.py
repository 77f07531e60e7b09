"""Beam search: breadth-first, but each layer keeps only its `width` nodes of least g + h.

It is quick, and may miss every solution. A layer's children are first only *candidates*: a parent, a move and an
estimate. Only the chosen ones are made, so memory grows with the width times the depth.
"""

from collections.abc import Iterator
from typing import Any

from fewest.compiler.jit import helper
from fewest.search.method import Method
from fewest.search.protocol import NONE, Domain, Heuristic
from fewest.search.storage.batch import Batch
from fewest.search.storage.graph import CLOSED, FORWARD, OPEN, ROOT, Graph
from fewest.search.storage.log import Log
from fewest.search.storage.open_list import OpenList
from fewest.search.workspace import Workspace

DEFAULT_WIDTH = 100


def beam(
    domain: Domain,
    heuristic: Heuristic,
    batch: Batch,
    graph: Graph,
    candidates: Any,
    ranking: OpenList,
    room: int,
    log: Log,
    width: int,
) -> Iterator[int]:
    slots = 2 * width  # for the memos of two layers, and one more for a candidate's
    graph.add_root(FORWARD, heuristic.estimate(domain, graph.state(ROOT)))
    heuristic.recall(domain, graph.state(ROOT), ROOT)
    if batch.is_used:
        batch.put(0, domain, graph.state(ROOT), NONE)
        batch.estimate(domain, 1)
        graph.nodes[ROOT].h = batch.values[0]
    log.raise_bound(graph.nodes[ROOT].h)
    first = ROOT
    while first < graph.count():
        end, count = graph.count(), 0
        for parent in range(first, end):
            if graph.nodes[parent].status == OPEN and domain.is_goal(graph.state(parent)):
                log.found(graph.state(parent), graph.nodes[parent].g, parent, NONE)
                return

        for parent in range(first, end):
            if graph.nodes[parent].status != OPEN:
                continue
            if log.should_pause():
                yield parent
            state, node = graph.state(parent), graph.nodes[parent]
            log.expand(state, node.g, node.h)
            move = domain.next_move(state, node.move, NONE)
            while move != NONE:
                if count == room:
                    raise MemoryError
                child = candidates[count]
                child.parent, child.move, child.g = parent, move, node.g + domain.cost(state, move)
                child.h = heuristic.step(domain, state, node.h, move, parent % slots, slots)
                count, move = count + 1, domain.next_move(state, node.move, move)

        if batch.is_used:
            estimate_together(domain, batch, graph, candidates, count)
        for index in range(count):
            ranking.push(candidates[index].g + candidates[index].h, candidates[index].h, index)

        for _ in range(count):
            child = candidates[ranking.peek()]
            ranking.remove_first()
            state, row = graph.state(child.parent), graph.count()
            if row - end == width or child.g > graph.ceiling:
                log.cut(state, child.move, child.g, child.h)
                log.drop(child.g + child.h)
                continue
            graph.make_child(domain, child.parent, child.move, child.g, row)
            graph.make_room(row + 1)
            place = graph.place_of(row, FORWARD)
            if not graph.is_cheaper(row, graph.node_at(place)):
                log.cut(state, child.move, child.g, None)
                continue
            if graph.node_at(place) != NONE and graph.node_at(place) < end:
                log.reopen()
            log.generate(state, child.move, child.g, child.h)
            graph.keep(row, place, child.h)
            if heuristic.keeps_memos:
                heuristic.step(
                    domain, state, graph.nodes[child.parent].h, child.move, child.parent % slots, row % slots
                )

        for parent in range(first, end):  # Only now is each of their children either kept or dropped.
            if graph.nodes[parent].status == OPEN:
                graph.nodes[parent].status = CLOSED
        first = end


@helper
def estimate_together(domain: Domain, batch: Batch, graph: Graph, candidates: Any, count: int) -> None:
    """For a model that takes many states at a time."""
    for first in range(0, count, batch.room):
        rows = min(batch.room, count - first)
        for row in range(rows):
            batch.put(row, domain, graph.state(candidates[first + row].parent), candidates[first + row].move)
        batch.estimate(domain, rows)
        for row in range(rows):
            candidates[first + row].h = batch.values[row]


def _arguments(work: Workspace, width: int = DEFAULT_WIDTH) -> tuple[Any, ...]:
    work.counts_necessary = False
    room = work.room_for_candidates(width * work.domain.move_count)
    graph, cost = work.graph(lists=0), work.path_cost_type
    width = min(width, work.capacity)
    candidates = work.records(room, parent="i8", move="i8", g=cost, h=cost)
    heuristic, batch = work.heuristic_or_batch(slots=2 * width + 1)
    return work.domain, heuristic, batch, graph, candidates, work.open_list(room), room, work.log, width


OUTLINE = """
start     | the first layer is the start
          | while the layer is not empty:
goal      |     if it holds a goal: stop
expand    |     for each of its nodes: list the children
          |     for each child, in order of f:
cut       |         if the next layer is full: cut it
duplicate |         if its state was reached as cheaply: drop it
generate  |         otherwise put it in the next layer
"""
BEAM = Method(
    "beam",
    "Breadth-first, keeping only the best of each layer. Quick; it may find nothing.",
    beam,
    _arguments,
    options=("width",),
    complete=False,
    outline=OUTLINE,
)
