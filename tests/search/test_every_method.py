"""Every algorithm on every domain, against exhaustive search: compiled, and as plain Python."""

import itertools
import math

import pytest

import puzzles
from fewest import InputError, search
from fewest.search.registry import METHODS

# A method, its options, and how many times the optimum it may take.
VARIANTS = [
    ("breadth-first", {}, math.inf),
    ("uniform-cost", {}, 1),
    ("greedy", {}, math.inf),
    ("greedy", {"reopen": True}, math.inf),
    ("a-star", {}, 1),
    ("a-star", {"bpmx": True}, 1),
    ("a-star", {"reopen": False}, 1),
    ("a-star", {"weight": 1.5}, 1.5),
    ("a-star", {"weight": 2, "reopen": True}, 2),
    ("a-star", {"weight": 2, "reopen": False}, 2),
    ("ida-star", {}, 1),
    ("ida-star", {"bpmx": True}, 1),
    ("ida-star", {"weight": 1.7}, 1.7),
    ("ida-star", {"weight": 2, "bpmx": True}, 2),
    ("rbfs", {}, 1),
    ("rbfs", {"weight": 1.7}, 1.7),
    ("beam", {"width": 2}, math.inf),
    ("beam", {"width": 10**4}, math.inf),
    ("focal", {"weight": 1}, 1),
    ("focal", {"weight": 1.7}, 1.7),
    ("focal", {"weight": 1.7, "batch": 3}, 1.7),
    ("ara-star", {}, 1),
    ("mm", {}, 1),
    ("nbs", {}, 1),
    ("bae-star", {}, 1),
]
SAME = ("status", "length", "lower_bound", "moves", "expanded", "generated", "reopened", "iterations", "estimate")
SAME += ("necessary", "peak_bytes")
ROUNDING, NODE_LIMIT = 1e-9, 3000


def test_no_method_is_left_out():
    assert {method for method, _, _ in VARIANTS} == set(METHODS)


def fits(kind, method, options):
    if METHODS[method].both_ends:
        return kind not in puzzles.NOT_REVERSIBLE
    return "bpmx" not in options or kind in puzzles.UNDIRECTED


def every_pair():
    """All run as Python. Compiling takes seconds, so each method is compiled on two domains, taken in turn."""
    kinds, compiled = itertools.cycle(puzzles.KINDS), set()
    for method in METHODS:
        strictest = [options for name, options, _ in VARIANTS if name == method and "bpmx" in options] or [{}]
        fitting = (kind for kind in kinds if fits(kind, method, strictest[0]))
        compiled |= {(next(fitting), method), (next(fitting), method)}
    for kind in puzzles.KINDS:  # And each domain with two methods.
        missing = 2 - sum(kind is other for other, _ in compiled)
        compiled |= {(kind, method) for method in ("a-star", "ida-star")[: max(missing, 0)]}
    for kind, (method, options, factor) in itertools.product(puzzles.KINDS, VARIANTS):
        compiles = (kind, method) in compiled
        marks, name = pytest.mark.slow if compiles else (), f"{kind.__name__}-{method}-{options}"
        yield pytest.param(kind, method, options, factor, compiles, marks=marks, id=name)


@pytest.mark.parametrize(("kind", "method", "options", "factor", "compiles"), list(every_pair()))
def test_against_exhaustive_search(kind, method, options, factor, compiles):
    cases = puzzles.cases(kind, 40 if "graph" in kind.__name__ else 5)
    if not fits(kind, method, options):
        with pytest.raises(InputError, match=r"reversible|undirected"):
            search.solve(cases[1].puzzle, method=method, **options)
        return

    for case in cases:
        given = options | {"method": method, "heuristic": case.heuristic if METHODS[method].informed else "auto"}
        best = case.optimum()
        for limit in (3, NODE_LIMIT):
            result = search.solve(case.puzzle, node_limit=limit, compiled=False, **given)
            assert_honest(result, case, best, limit)
            if compiles:
                fast = search.solve(case.puzzle, node_limit=limit, **given)
                assert [getattr(fast, name) for name in SAME] == [getattr(result, name) for name in SAME]
        if result.expanded == NODE_LIMIT:
            if not compiles:
                continue
            result = search.solve(case.puzzle, node_limit=10**7, **given)
            assert_honest(result, case, best, 10**7)

        needs_consistency = method == "bae-star" or options.get("reopen") is False
        if options.get("width") == 2:
            assert result.status != "node-limit"
        elif best is None:
            assert result.status == "unsolvable"
        elif case.consistent or not needs_consistency:
            assert result.length <= factor * result.lower_bound + ROUNDING or factor == math.inf
            assert result.status == "optimal" or factor > 1
        else:
            assert result.length is not None


def assert_honest(result, case, best, limit):
    assert result.expanded == sum(step.expanded for step in result.iterations) <= limit
    assert result.generated == sum(step.generated for step in result.iterations)
    assert (result.status != "node-limit" or result.expanded == limit) and (
        result.status != "unsolvable" or best is None
    )
    assert result.necessary is None or (result.status == "optimal" and result.necessary <= result.expanded)
    if best is not None:
        assert result.lower_bound <= best + ROUNDING
    if result.length is not None:
        assert case.cost_of(result.moves) == pytest.approx(result.length)
        assert (result.status == "optimal") <= (result.length == pytest.approx(best))
