"""Pattern databases' entries, other lookups, folding, and the search for a partition."""

import itertools
import random

import numpy as np
import pytest

from fewest import InputError, domains, heuristics, lab, search, tiles

BOARD = tiles.Board("8 6 7/2 5 4/3 0 1")
RING = domains.topspin([1, 5, 3, 8, 2, 7, 4, 6])
DATABASES = [
    (BOARD, "pdb(1 2 3/4 5 6 7 8)", sum),
    (tiles.Board.solved((2, 4), goal="snail"), "zpdb(1 2 5/3 7)", sum),
    (RING, "pdb(2 3 4/5 7)", max),
    (domains.burnt_pancake([2, -4, 1, -3]), "pdb(1 3)", max),
    (domains.permutations("abcab", "aabbc", [[1, 2, 3, 4, 0], [1, 0, 2, 3, 4]]), "pdb(a)", max),
    (domains.cube("R U"), "pdb(UFR DFL)", max),
    (domains.hanoi(5, pegs=4), "pdb-3", sum),
]


@pytest.mark.parametrize(("puzzle", "name", "combine"), DATABASES, ids=[name for _, name, _ in DATABASES])
def test_entries_rank_and_unrank(puzzle, name, combine):
    tables, rng = heuristics.tables(name, on=puzzle), random.Random(1)
    for table in tables:
        ranks = rng.choices(np.flatnonzero(table.entries != 255).tolist(), k=200)
        assert [table.rank(table.unrank(rank)) for rank in ranks] == ranks
        assert table.entries.shape == (table.size,) and (table.entries == 0).sum() == 1
        assert not table.entries.flags.writeable

    plain = tiles.pattern_database(name, mirror=False) if isinstance(puzzle, tiles.Board) else name
    problem, estimate = search.instance_of(puzzle).problem(), heuristics.function(plain, on=puzzle)
    state = problem.start
    for _ in range(60):
        state = rng.choice(list(problem.successors(state)))[1]
        assert combine(int(table.entries[table.rank(state)]) for table in tables) == estimate(state)


def test_a_pattern_shows_only_its_group():
    table, _ = heuristics.tables("pdb(1 2/3)", on=BOARD)
    assert (table.group, table.unrank(table.rank(BOARD))) == ((1, 2), (None,) * 3 + (2,) + (None,) * 4 + (1,))


@pytest.mark.parametrize(
    "bad",
    [
        lambda table: table.unrank(table.size),
        lambda table: table.unrank(-1),
        lambda table: table.rank([1, 2, 3]),
        lambda table: table.rank([1, 2, 2, 2, 2, 2, 2, 2]),
        lambda table: table.rank([None] * 8),
        lambda table: heuristics.tables("gap", on=domains.pancake([1, 0])),
        lambda table: heuristics.tables("manhattan", on=BOARD),
        lambda table: search.solve(domains.hanoi(4), heuristic=heuristics.dual("pdb")),
        lambda table: tiles.pattern_database([[1]], fold=0),
        lambda table: tiles.best_partition([6, 6, 6], shape=4),
        lambda table: tiles.best_partition([9, 6]),
        lambda table: tiles.best_partition("663"),
        lambda table: heuristics.best_partition([2], on=domains.romania()),
    ],
)
def test_bad_input(bad):
    with pytest.raises(InputError):
        bad(heuristics.tables("pdb(2 3)", on=RING)[0])


def test_the_mirror_is_a_switch():
    boards, groups = tiles.random_boards(200, seed=1, shape=3), [[1, 2, 3], [4, 5, 6, 7, 8]]
    both, plain, mirrored = (
        tiles.estimates(boards, tiles.pattern_database(some, mirror=mirror))
        for some, mirror in ((groups, True), (groups, False), ([[1, 4, 7], [2, 5, 8, 3, 6]], False))
    )
    assert (both == np.maximum(plain, mirrored)).all() and (both > plain).any()


def test_the_dual_is_the_value_of_the_inverse():
    stack = domains.pancake(range(6))
    regular, dual = (heuristics.function(h, on=stack) for h in ("pdb-2", heuristics.dual("pdb-2")))
    assert all(dual(order) == regular(np.argsort(order)) for order in itertools.permutations(range(6)))


@pytest.mark.parametrize(("puzzle", "base"), [(BOARD, "zpdb-4-4"), (RING, "pdb-3")])
@pytest.mark.parametrize("switches", [{"dual": True}, {"dual": True, "random": True, "fold": 3}])
@pytest.mark.slow
def test_other_lookups_stay_admissible_and_bpmx_keeps_the_optimum(puzzle, base, switches):
    database = heuristics.pattern_database(base, **switches)
    check = lab.check_heuristic(database, on=puzzle)
    assert check.exhaustive and check.admissible and not check.consistent
    fast, plain = (
        search.solve(puzzle, method="ida-star", heuristic=database, bpmx=True, compiled=how, node_limit=limit)
        for how, limit in ((True, None), (False, 300))
    )
    assert (fast.status, fast.length) == ("optimal", search.solve(puzzle, method="a-star", compiled=True).length)
    assert fast.iterations[: len(plain.iterations) - 1] == plain.iterations[:-1]


@pytest.mark.slow
def test_a_dual_serves_the_way_back_too():
    found = search.solve(RING, method="mm", heuristic=heuristics.dual("pdb-3"), compiled=False)
    assert (found.status, found.length) == ("optimal", search.solve(RING, method="a-star").length)


@pytest.mark.parametrize(("puzzle", "base"), [(BOARD, "pdb-4-4"), (RING, "pdb-3")])
def test_a_folded_entry_is_the_least_of_its_run(puzzle, base):
    folded = heuristics.tables(heuristics.pattern_database(base, fold=5), on=puzzle)
    for whole, table in zip(heuristics.tables(base, on=puzzle), folded, strict=True):
        assert list(table.entries) == [min(whole.entries[first : first + 5]) for first in range(0, whole.size, 5)]


def test_tables_can_leave_nothing_on_disk(empty_cache):
    groups, boards = [[1, 2, 4], [3, 5, 6, 7]], tiles.random_boards(20, seed=1, shape=3)
    values = tiles.estimates(boards, tiles.pattern_database(groups, cache=False))
    tiles.best_partition([4, 4], tries=3, samples=50)
    assert [path.name for path in empty_cache.iterdir()] == ["compiled"]
    assert (values == tiles.estimates(boards, tiles.pattern_database(groups))).all()


def test_the_partition_found_is_the_best_of_all():
    boards = list(tiles.all_distances((2, 3)))

    def mean(database):
        return tiles.estimates(boards, database).mean()

    groups = ([some, sorted({1, 2, 3, 4, 5} - set(some))] for some in itertools.combinations(range(1, 6), 3))
    best = max(mean(tiles.pattern_database(some, cache=False)) for some in groups)
    assert mean(tiles.best_partition([3, 2], shape=(2, 3), seed=1)) == pytest.approx(best)


def test_the_same_search_serves_a_permutation_puzzle():
    stack, orders = domains.pancake(range(6)), list(itertools.permutations(range(6)))

    def mean(database):
        return np.mean(list(map(heuristics.function(database, on=stack), orders)))

    found, again = (heuristics.best_partition([3], on=stack, seed=1, tries=20) for _ in range(2))
    assert found.groups == again.groups
    assert mean(found) == max(mean(heuristics.pattern_database([some])) for some in itertools.combinations(range(6), 3))
