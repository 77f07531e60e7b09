"""What the bidirectional searches share. They expand as A* does, and differ in whose turn it is, and when to stop.

The *forward* side searches from the start, under a heuristic for the way to the goal. The *backward* side searches
the reversed domain from the goal, under a heuristic for the way from the start. A state that both have reached is a
solution. The first one is seldom the best, so each algorithm has a lower bound that tells when to stop.
"""

from fewest.compiler.compilable import Compilable
from fewest.compiler.jit import helper
from fewest.search.algorithms.expanding import CHILDREN, expand
from fewest.search.protocol import NONE, Domain, Heuristic
from fewest.search.storage.graph import BACKWARD, FORWARD, Graph
from fewest.search.storage.log import Log
from fewest.search.workspace import Workspace


def outline(choice: str) -> str:
    """With this line for the choice of a node."""
    return f"""
start     | open the start going forward, and the goal going back
          | while the bound is below the best solution:
          |     {choice}
expand    |     close it, and for each of its children:
{CHILDREN}
goal      |         if the other side has its state too: note a solution
"""


class BothEnds(Compilable):
    def __init__(self, work: Workspace) -> None:
        self.forward, self.backward = work.domain, work.reversed_domain()
        self.to_goal, self.to_start = work.for_any_move(backward=False), work.for_any_move(backward=True)

    def add_roots(self, graph: Graph, log: Log) -> range:
        """The two roots. Each has its side's number."""
        graph.add_root(FORWARD, self.to_goal.estimate(self.forward, graph.state(FORWARD)))
        graph.add_root(BACKWARD, self.to_start.estimate(self.backward, graph.state(BACKWARD)))
        look_across(graph, log, FORWARD)
        return range(FORWARD, graph.count())

    def expand(self, graph: Graph, log: Log, parent: int) -> range:
        """Close a node of either side, and return its new children."""
        if graph.nodes[parent].side == FORWARD:
            return expand_and_meet(self.forward, self.to_goal, graph, log, parent)
        return expand_and_meet(self.backward, self.to_start, graph, log, parent)


@helper
def expand_and_meet(domain: Domain, heuristic: Heuristic, graph: Graph, log: Log, parent: int) -> range:
    log.turn(graph.nodes[parent].side)
    children = expand(domain, heuristic, graph, log, parent)
    for child in children:
        look_across(graph, log, child)
    return children


@helper
def look_across(graph: Graph, log: Log, node: int) -> None:
    """Log a solution if the other side has reached this node's state."""
    side = graph.nodes[node].side
    other = graph.node_at(graph.place_of(node, 1 - side))
    if other != NONE:
        cost = graph.nodes[node].g + graph.nodes[other].g
        log.found(graph.state(node), cost, other if side else node, node if side else other)
