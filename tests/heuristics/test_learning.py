"""Learned heuristics, labelled data, and users' own models."""

import json
import pickle

import matplotlib.pyplot as plt
import numpy as np
import pytest

from fewest import InputError, domains, heuristics, lab, mazes, search, textbook, tiles

plt.switch_backend("agg")
BOARD = tiles.Board("8 6 7/2 5 4/3 0 1")  # 31 moves
STACK = domains.pancake([40, 10, 60, 20, 70, 30, 50])
JUGS = textbook.Problem(
    (0, "empty"),
    lambda state: state[0] == 17,
    lambda state: [(step, (state[0] + step, "some"), 1) for step in (3, 7) if state[0] < 30],
)


@pytest.fixture(scope="module")
def learned():
    return heuristics.learn(BOARD, rounds=3, seed=1)


@pytest.mark.slow
def test_it_learns_from_exact_distances(learned):
    distances, boards = tiles.all_distances(3), tiles.random_boards(500, seed=1, shape=3)
    errors = [
        abs(tiles.estimates(boards, h) - [distances[b] for b in boards]).mean() for h in (learned, "linear-conflict")
    ]
    assert errors[0] == pytest.approx(learned.curve[-1]["error"], rel=0.15) and errors[0] < errors[1] / 3
    assert len(lab.plot_learning(learned).lines[0].get_xdata()) == 3
    plt.close("all")


def test_the_compiled_value_is_the_sum_of_its_tables(learned):
    for board in tiles.random_boards(20, seed=1, shape=3):
        features = 9 * np.arange(9) + board.tiles
        whole = (
            learned.model.singles[features].sum() + np.triu(learned.model.pairs[np.ix_(features, features)], 1).sum()
        )
        assert tiles.estimate(board, learned) == pytest.approx(whole, abs=1e-3)


@pytest.mark.slow
def test_it_is_never_admissible_but_focal_search_keeps_a_bound(learned):
    alone = tiles.solve(BOARD, heuristic=learned)
    assert (alone.method, alone.status, alone.lower_bound) == ("a-star", "bounded", BOARD.manhattan)
    guided, blind = (
        search.solve(BOARD, method="focal", heuristic="manhattan", weight=1.5, guide=g) for g in (learned, None)
    )
    assert guided.lower_bound <= 31 <= guided.length <= 1.5 * guided.lower_bound and guided.expanded < blind.expanded


def test_a_seed_repeats_and_the_cache_is_used(learned, monkeypatch):
    again = heuristics.learn(BOARD, rounds=3, seed=1, cache=False)
    assert (again.model.pairs == learned.model.pairs).all()
    assert (heuristics.learn(BOARD, rounds=3, seed=2).model.pairs != learned.model.pairs).any()
    assert heuristics.learn(BOARD.goal, rounds=3, seed=1).curve == learned.curve  # with the very same seconds


@pytest.mark.slow
def test_it_teaches_itself_where_distances_are_unknown():
    stack = domains.pancake([7, 2, 11, 4, 9, 0, 5, 10, 1, 8, 3, 6])
    own = heuristics.learn(stack, rounds=3, cache=False)
    assert own.curve[-1]["solved"] == 1 and lab.plot_learning(own).get_ylabel().startswith("mean length")
    assert search.solve(stack, heuristic=own, method="beam").length <= search.solve(stack).length + 2
    plt.close("all")


@pytest.mark.parametrize(
    "puzzle", [domains.romania(), domains.hanoi(5, 4), mazes.random_maze(7, 7, coins=3, seed=1), JUGS]
)
@pytest.mark.slow
def test_any_domain(puzzle, tmp_path):
    heuristics.learn(puzzle, rounds=2, cache=False).save(tmp_path / "own")
    guided, blind = (
        search.solve(puzzle, method="a-star", heuristic=h, compiled=False)
        for h in (heuristics.load(tmp_path / "own"), "none")
    )
    assert guided.expanded < blind.expanded and blind.length <= guided.length <= 1.3 * blind.length


@pytest.mark.parametrize("other", [tiles.Board(BOARD, goal="first"), tiles.Board.solved(4), domains.pancake(range(9))])
def test_it_refuses_another_puzzle(learned, other):
    with pytest.raises(InputError, match="learned for another"):
        search.solve(other, heuristic=learned)


class Bomb:
    def __reduce__(self):
        return pytest.fail, ("The file ran code.",)


DAMAGE = {
    "newer": lambda arrays: {"about": json.dumps(json.loads(arrays["about"].item()) | {"format": 2})},
    "a place past the state": lambda arrays: {"place": arrays["place"] + 1},
    "a small table": lambda arrays: {"pairs": arrays["pairs"][1:]},
    "NaN": lambda arrays: {"singles": arrays["singles"] * np.nan},
    "a pickle": lambda arrays: {"singles": np.array([Bomb()])},
}


@pytest.mark.parametrize("how", DAMAGE)
def test_a_damaged_file_is_refused(learned, tmp_path, how):
    learned.save(path := tmp_path / "own.npz")
    assert tiles.estimate(BOARD, heuristics.load(path)) == tiles.estimate(BOARD, learned)
    with np.load(path) as file:
        arrays = dict(file)
    np.savez(path, **arrays | DAMAGE[how](arrays))
    with pytest.raises(InputError, match="newer version" if how == "newer" else "damaged"):
        heuristics.load(path)


def test_other_files_are_refused(learned, tmp_path):
    learned.save(path := tmp_path / "own.npz")
    for data in (b"", path.read_bytes()[:-200], pickle.dumps(Bomb()), b"1 2 3"):
        path.write_bytes(data)
        with pytest.raises(InputError, match="not a learned heuristic"):
            heuristics.load(path)


def test_exact_labels():
    states, distances, exact = heuristics.labelled(STACK, 10**6)
    assert np.bincount(distances).tolist() == search.depth_counts(STACK) and exact.all()
    assert search.solve(domains.pancake(states[0])).length == distances[0] and sorted(states[0]) == list(
        range(10, 71, 10)
    )


@pytest.mark.slow
def test_labels_of_a_large_space():
    states, distances, exact = heuristics.labelled(domains.pancake(range(12)), 150, seconds_each=30)
    assert states.shape == (150, 12) and len(np.unique(states, axis=0)) == 150 and exact.all()
    assert [search.solve(domains.pancake(state)).length for state in states] == list(distances)


def gaps(stacks):
    plate = np.full((len(stacks), 1), 80)
    return (abs(np.diff(np.hstack([stacks, plate]))) > 10).sum(axis=1, keepdims=True)


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize("options", [{"method": "a-star", "batch": 5, "weight": 1.2}, {"method": "beam", "width": 8}])
@pytest.mark.slow
def test_a_model_searches_like_the_built_in(options, compiled):
    def model(stacks):
        sizes.append(len(stacks))
        return gaps(stacks)

    sizes = []
    own = search.solve(STACK, heuristic=heuristics.batched(model, most=16), compiled=compiled, **options)
    named = search.solve(STACK, heuristic="gap", **options)
    assert (own.moves, own.iterations, own.estimate) == (named.moves, named.iterations, named.estimate)
    assert own.status == "bounded" and max(sizes) == 16


@pytest.mark.slow
def test_batches_keep_the_optimum_and_the_weight():
    rng, model = np.random.default_rng(1), heuristics.batched(gaps, admissible=True)
    for _ in range(20):
        stack = domains.pancake(10 + 10 * rng.permutation(7))
        best, batch = search.solve(stack).length, int(rng.integers(1, 50))
        exact, rough = (search.solve(stack, heuristic=model, batch=batch, weight=weight) for weight in (1, 2))
        assert (exact.status, exact.length) == ("optimal", best)
        assert rough.lower_bound <= best <= rough.length <= 2 * rough.lower_bound
        assert search.solve(stack, heuristic=model, batch=batch, node_limit=2).lower_bound <= best


@pytest.mark.parametrize("method", ["a-star", "beam", "greedy"])
@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (lambda stacks: stacks, "a number for each"),
        (lambda stacks: None, "gave None"),
        (lambda stacks: np.where(stacks[:, 0] == 10, np.nan, 1), r"NaN for the state \(10, "),
        (lambda stacks: ["far"] * len(stacks), "must return numbers"),
        (lambda stacks: stacks @ np.ones(3), "raised ValueError"),
    ],
)
@pytest.mark.slow
def test_a_faulty_model_gets_a_clear_error(model, cause, method):
    with pytest.raises(InputError, match=cause):
        search.solve(STACK, heuristic=heuristics.batched(model), method=method)
