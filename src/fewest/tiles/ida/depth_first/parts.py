"""An iteration as a row of parts, in the order in which one thread would meet them.

The *trunk* is the tree down to the split depth, and a part is a run of its leaves. Each part also counts the trunk's
work up to the next part. So the parts before the first solution count in full, and later ones not at all.
"""

from collections.abc import Set

import numpy as np

from fewest.runtime.jobs import Budget
from fewest.tiles.ida.base import THRESHOLDS
from fewest.tiles.ida.depth_first.kernel import NO_END
from fewest.tiles.ida.depth_first.node import AFTER, GENERATED_SHIFT, HEADER, LIST_MASK, counts_in
from fewest.tiles.ida.depth_first.walk import Engine, Outcome, Part, Walk

NODES_PER_PART, LEAST_PARTS = 50_000, 16


def split(
    engine: Engine, whole: Part, expected: int, done: Set[str], budget: Budget
) -> tuple[list[Part], Outcome] | None:
    """The parts, and what the trunk showed; or None, if the search may end there. The leaves in `done` get no moves."""
    trunk, runs = Walk(engine, whole, THRESHOLDS.split_depth), []
    while trunk.top:
        trunk.take_slice()
        if trunk.end != NO_END or budget.nodes + trunk.expanded >= budget.node_limit or budget.expired():
            return None
        run = trunk.take_deepest(THRESHOLDS.split_depth)[::-1]
        run[:, AFTER] = _packed(trunk) - run[:, AFTER]  # For now it holds the trunk's work before the leaf.
        runs.append(run)
    leaves = np.concatenate(runs)
    if not len(leaves):
        return None
    if done:
        leaves[[engine.layout.path_of(leaf) in done for leaf in leaves], HEADER] &= ~LIST_MASK

    shares = np.array_split(leaves, min(max(expected // NODES_PER_PART, LEAST_PARTS), len(leaves)))
    edges = [0, *(int(share[0, AFTER]) for share in shares[1:]), _packed(trunk)]
    parts = []
    for number, share in enumerate(shares):
        share[:, AFTER] = edges[number + 1] - share[:, AFTER]
        expanded, generated = counts_in(edges[number + 1] - edges[number])
        parts.append(whole._replace(nodes=share[::-1], expanded=expanded, generated=generated, number=number))
    return parts, trunk.outcome(0, 0)


def together(outcomes: list[Outcome]) -> Outcome:
    """Of the trunk, and of the parts up to the first at which the search ends."""
    expanded, generated, exhausted, ends, lasts, next_bounds, closest = zip(*outcomes, strict=True)
    least = [min(each) for each in zip(*closest, strict=True)]
    return Outcome(sum(expanded), sum(generated), all(exhausted), ends[-1], lasts[-1], min(next_bounds), least)


def work_below(part: Part, outcome: Outcome) -> tuple[int, int]:
    """A checkpoint counts only that, since the trunk and its leaves are expanded again on resuming."""
    return outcome.expanded - part.expanded - len(part.nodes), outcome.generated - part.generated


def _packed(walk: Walk) -> int:
    return walk.expanded | walk.generated << GENERATED_SHIFT
