"""The sizes at which a tuned search changes its way of working. They change its speed, and never a length."""

from dataclasses import dataclass


@dataclass
class Thresholds:
    """In nodes expanded, unless the name says otherwise."""

    slice_nodes: int = 1 << 18  # for one call of the batched kernel: about 10 ms
    references_from: int = 30_000  # Only then does a search look for near references, so easy boards pay nothing.
    beams_from: int = 200_000  # Until then a board may be solved outright sooner than a beam could start.

    # An iteration is split into parts, if it is expected to be so large.
    split_batched_from: int = 150_000
    split_depth_first_from: int = 300_000
    cluster_from: int = 3_000_000  # Smaller iterations are over before other machines could help.

    split_depth: int = 10  # of the depth-first search's parts: about 2,000 subtrees on the 15-puzzle
    roots_per_part: int = 8
    seeds_per_part: int = 512
    least_seeds: int = 1 << 12  # An iteration in parts keeps up to so many for the next, and more if it is large.


THRESHOLDS = Thresholds()
