"""Users' costs, estimates and states in every type of number, with costs that differ each way."""

import heapq
import itertools
import math
import random
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from fewest import InputError, domains, lab, routes, search, textbook
from fewest.search.registry import METHODS

TYPES = list({np.dtype(code): np.dtype(code).type for code in "?" + np.typecodes["AllInteger"] + "efdg"}.values())
OPTIMAL = ("uniform-cost", "a-star", "ida-star", "rbfs", "ara-star", "mm", "nbs", "bae-star")
SIZE = 7


def dijkstra(costs, source):
    """In Python's own ints. A cost of 0 is no edge."""
    found, queue = {}, [(0, source)]
    while queue:
        cost, here = heapq.heappop(queue)
        if here not in found:
            found[here] = cost
            for there, price in enumerate(costs[here]):
                if price:
                    heapq.heappush(queue, (cost + price, there))
    return [found[there] for there in range(len(costs))]


def largest(kind):
    """Up to here, the type holds every whole number."""
    if kind is np.bool_:
        return 1
    return int(np.iinfo(kind).max) if issubclass(kind, np.integer) else 2 ** min(np.finfo(kind).nmant + 1, 62)


def tables(kind, seed):
    """Costs so near the type's limit that any sum of two passes it, and the true distances, as far as they fit."""
    rng, top = random.Random(seed), min(largest(kind), 2**62)

    def cost(here, there):
        is_edge = there == (here + 1) % SIZE or (here != there and rng.random() < 0.3)
        return max(top // rng.choice([1, 2, 3]) - rng.randrange(4), 1) if is_edge else 0

    costs = [[cost(here, there) for there in range(SIZE)] for here in range(SIZE)]
    distances = [dijkstra(costs, source) for source in range(SIZE)]
    capped = [[min(distance, top) for distance in row] for row in distances]
    return np.array(costs, object).astype(kind), np.array(capped, object).astype(kind), distances[0][SIZE - 2]


class Roads(search.Domain):
    move_count = SIZE

    def __init__(self, costs):
        self.costs = costs

    def allows(self, state, move):
        return self.costs[state[0], move] != 0

    def apply(self, state, move):
        state[0] = move

    def cost(self, state, move):
        return self.costs[state[0], move]

    def reversed(self):
        return Roads(self.costs.T.copy())


class Table(search.Heuristic):
    consistent = True

    def __init__(self, distances):
        self.distances = distances

    def estimate(self, domain, state):
        return self.distances[state[0], domain.goal[0]]


def as_a_class(costs, distances):
    start = np.array([0], costs.dtype if costs.dtype.kind in "iu" else int)
    return search.Instance(Roads(costs), start, [SIZE - 2]), Table(distances)


def with_a_function(costs, distances):
    function = search.heuristic(lambda state, target: distances[state[0], target[0]], consistent=True)
    return as_a_class(costs, distances)[0], function


def as_a_graph(costs, distances):
    edges = [(here, there, costs[here, there]) for here, there in np.argwhere(costs)]
    function = search.heuristic(lambda vertex, target: distances[vertex, target], consistent=True)
    return domains.graph(edges, 0, SIZE - 2, directed=True), function


def as_a_problem(costs, distances):
    def successors(here):
        return [(there, there, costs[here, there]) for there in range(SIZE) if costs[here, there]]

    function = search.heuristic(lambda here: distances[here, SIZE - 2], consistent=True)
    return textbook.Problem(0, lambda here: here == SIZE - 2, successors), function


def assert_right(form, kind, method, seed, **options):
    costs, distances, truth = tables(kind, seed)
    puzzle, heuristic = form(costs, distances)
    result = search.solve(puzzle, method=method, heuristic=heuristic if METHODS[method].informed else "auto", **options)
    path = [state if isinstance(state, int) else state[0] for state in result.states]
    assert result.length == sum(int(costs[here, there]) for here, there in itertools.pairwise(path))
    assert result.lower_bound <= truth <= result.length and not result.false_promise
    assert (result.status == "optimal") == (result.lower_bound == result.length)
    assert result.status == "optimal" or method not in OPTIMAL


@pytest.mark.parametrize("form", [as_a_class, with_a_function, as_a_graph, as_a_problem])
@pytest.mark.parametrize("kind", TYPES)
def test_every_method_against_dijkstra(form, kind):
    for method in METHODS:
        if not (METHODS[method].both_ends and form is as_a_problem):
            for seed in range(4):
                assert_right(form, kind, method, seed, compiled=False)


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "method"), list(zip(TYPES, [*METHODS, *OPTIMAL[1:]], strict=False)))
def test_and_compiled(kind, method, caplog):
    form = with_a_function if method in ("a-star", "nbs", "greedy") else as_a_class
    for seed in range(4):
        assert_right(form, kind, method, seed)
    assert not caplog.text or kind in (np.float16, np.longdouble)  # which Numba lacks


@pytest.mark.parametrize("kind", TYPES)
def test_the_textbook_and_routes(kind):
    costs, distances, truth = tables(kind, 1)
    problem, h = as_a_problem(costs, distances)
    for steps in (textbook.a_star(problem, h), textbook.ida_star(problem, h), textbook.iterative_deepening(problem)):
        result = textbook.run(steps)
        assert (result.status, result.length) == ("optimal", truth)
    assert search.solve(problem, method=textbook.a_star, heuristic=h).length == truth
    if kind is not np.bool_:
        top = min(largest(kind), 2**40)
        assert routes.solve(np.full((3, 3), top, kind)).length == 3 * top


@pytest.mark.parametrize("method", ["a-star", "ida-star", textbook.a_star])
@pytest.mark.parametrize("small", [0.5, np.float32(0), Fraction(1, 3), Decimal("0.1"), np.array(1, np.uint8)])
def test_a_small_estimate_rounds_no_large_cost(method, small):
    edges = [("S", "A", 2**60 + 1), ("S", "B", 2**60), ("A", "G", 1), ("B", "G", 1)]
    for order in (edges, edges[::-1]):
        problem = textbook.Problem.from_edges(order, start="S", goal="G", directed=True)
        result = search.solve(problem, method=method, heuristic=search.heuristic(lambda _: small, admissible=True))
        assert result.lower_bound <= 2**60 + 1 <= result.length
        assert result.status == "optimal" or callable(method)


def test_a_decimal_edge_rounds_no_whole_one():
    edges = [("S", "A", 2**60 + 1), ("S", "B", 2**60), ("A", "G", 1), ("B", "G", 1), ("X", "Y", 0.5)]
    assert search.solve(domains.graph(edges, "S", "G"), method="bae-star").length == 2**60 + 1


def test_a_number_that_cannot_be_held_is_an_error():
    with pytest.raises(InputError, match=r"10\^300"):
        search.solve(textbook.Problem(0, lambda n: n == 1, lambda n: [("up", 1, 10**400)]))


class Count(search.Domain):
    move_count = 2

    def apply(self, state, move):
        state[:] = state + 1 if move == 0 else state * 2


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.slow
def test_a_state_that_does_not_fit_its_type_is_an_error(compiled):
    start = np.array([1], np.int8)
    with pytest.raises(InputError, match="goal has the entry 300, which does not fit the start's type int8"):
        search.Instance(Count(), start, [300])
    with pytest.raises(InputError, match=r"Count.apply has the entry \d+, which does not fit"):
        search.solve(search.Instance(Count(), start, [127]), method="ida-star", compiled=compiled)
    assert search.solve(search.Instance(Count(), start, [9]), method="ida-star", compiled=compiled).length == 4


@pytest.mark.parametrize("compiled", [True, False])
def test_arithmetic_that_wraps_in_a_users_code_is_an_error(compiled):
    class Climb(Count):
        heights = np.array([0, 1, 2, 3, 4, 9, 6] + [9] * 99, np.uint8)

        def apply(self, state, move):
            state[0] += 1

        def cost(self, state, move):
            return abs(self.heights[state[0] + 1] - self.heights[state[0]])

    with pytest.raises(InputError, match=r"Climb.cost made a number that does not fit its NumPy type.* \[5\]"):
        search.solve(search.Instance(Climb(), [0], [7]), method="ida-star", compiled=compiled)


@pytest.mark.parametrize("method", ["breadth-first", "greedy", "beam", "ida-star"])
def test_an_infinite_cost_is_no_move(method):
    costs = np.zeros((SIZE, SIZE))
    costs[0, 2], costs[0, 1], costs[1, 2] = math.inf, 1, 1
    assert search.solve(search.Instance(Roads(costs), [0], [2]), method=method, compiled=False).length == 2


@pytest.mark.slow
def test_a_check_sees_a_small_overestimate_of_a_large_cost():
    graph = domains.graph([("S", "G", 10**12)], "S", "G")
    assert not lab.check_heuristic({"S": 10**12 + 1, "G": 0}, on=graph).admissible
