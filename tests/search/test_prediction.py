import pytest

from fewest import InputError, domains, heuristics, mazes, search, textbook, tiles

DOUBLING = textbook.Problem(1, lambda n: n == 23, lambda n: [("+", n + 1, 1), ("-", n - 1, 1), ("*", 2 * n, 1.5)])


@pytest.mark.parametrize(
    ("puzzle", "heuristic"),
    [
        (domains.pancake([4, 1, 6, 2, 7, 3, 5, 0]), "gap-2"),
        (domains.topspin([1, 5, 3, 8, 2, 7, 4, 6]), heuristics.pattern_database(3, dual=True)),
        (domains.romania(), "straight-line"),
        (mazes.random_maze(7, 7, coins=2, kind="loops", seed=1), "manhattan"),
        (DOUBLING, lambda n: n != 23),
    ],
)
@pytest.mark.slow
def test_it_is_exact_when_nothing_is_dropped(puzzle, heuristic):
    whole = search.solve(puzzle, method="ida-star", heuristic=heuristic, compiled=False).iterations[:-1]
    predicted = search.predict(puzzle, heuristic, [step.bound for step in whole], samples=10**6)
    assert whole and predicted == {step.bound: step.expanded for step in whole}


def test_a_sample_is_near_and_repeats():
    board = tiles.named_set("korf100")[11]
    bound, expanded, _ = search.solve(board, method="ida-star", heuristic="manhattan").iterations[-2]
    first, again = (search.predict(board, "manhattan", [bound], samples=100) for _ in range(2))
    assert first == again and first[bound] != expanded and first[bound] == pytest.approx(expanded, rel=0.25)


@pytest.mark.parametrize("bounds", [7, [-1], ["7"], [float("inf")]])
def test_bad_bounds(bounds):
    with pytest.raises(InputError, match="bound"):
        search.predict(domains.romania(), "auto", bounds)
