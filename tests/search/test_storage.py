"""The compiled storage against its plain twins, at sizes where tables grow and the open list forgets stacks."""

import random

import numpy as np
import pytest

from fewest import domains, search, tiles
from fewest.compiler.compilable import call_compiled
from fewest.runtime.jobs import Job
from fewest.search.planning import Request
from fewest.search.running import Run
from fewest.search.storage.open_list import OpenList
from fewest.search.storage.plain import PlainOpenList

HARD = tiles.named_set("korf100")[0]


def play(frontier, keys, ties, removals, taken):
    count = 0
    for node in range(len(keys)):
        frontier.push(keys[node], ties[node], node)
        for _ in range(removals[node]):
            if frontier.peek() != -1:
                taken[count] = frontier.peek()
                frontier.remove_first()
                count += 1
    return count


@pytest.mark.parametrize("spread", ["few", "many", "decimal", "falling"])
def test_the_open_list_gives_the_order_of_a_heap(spread):
    rng, size = np.random.default_rng(1), 6000
    keys = {
        "few": rng.integers(0, 5, size),
        "many": rng.integers(0, 2000, size),
        "decimal": np.append(rng.random(size - 2), [np.inf, 1e300]),
        "falling": (size - np.arange(size)) // 3 + rng.integers(0, 2, size),
    }[spread].astype(float)
    ties, removals = rng.integers(0, 2, size).astype(float), np.append(rng.poisson(0.3, size - 1), size)
    fast, plain = np.zeros((2, size), np.int64)
    assert call_compiled(play, OpenList(size), keys, ties, removals, fast)[0] == size
    play(PlainOpenList(), keys, ties, removals, plain)
    assert fast.tolist() == plain.tolist()


@pytest.mark.parametrize("method", ["a-star", "bae-star"])
@pytest.mark.slow
def test_counts_agree_while_the_hash_table_grows(method):
    fast, plain = (
        search.solve(HARD, method=method, heuristic="manhattan", node_limit=8000, compiled=c) for c in (True, False)
    )
    assert (fast.iterations, fast.lower_bound) == (plain.iterations, plain.lower_bound)


def test_long_states_are_hashed_in_full():
    stack = list(range(70))
    for cut in random.Random(1).sample(range(40, 71), 3):
        stack[:cut] = stack[:cut][::-1]
    assert search.solve(domains.pancake(stack), method="a-star").length == 3


def test_a_star_keeps_a_node_of_the_15_puzzle_in_48_bytes():
    instance, limit = search.instance_of(HARD), 20 * 10**6
    for node_limit in (30_000, 70_000, 150_000, None):
        request = Request.checked(method="a-star", heuristic="manhattan", memory_limit=limit, node_limit=node_limit)
        run = Run(instance, request, Job(1)).finish()
        graph = run.work.store
        in_use = graph.count() * (graph.nodes.itemsize + 16 + 4) + 4 * graph.tally[0].table_size
        assert in_use <= 48 * graph.count()
    assert run.stopped_by == "out-of-memory" and in_use <= limit <= 48 * graph.count()
