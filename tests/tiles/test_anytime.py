"""The guide, the beam, and the anytime search that is made of them."""

import itertools
import json
import math
import signal
import threading
import time
import tracemalloc

import matplotlib.pyplot as plt
import numpy as np
import pytest

import naive
from fewest import InputError, domains, lab, search, tiles
from fewest.runtime.jobs import Budget
from fewest.tiles.puzzle import MOVES
from fewest.tiles.suboptimal import beam, guide, training

plt.switch_backend("agg")
PUZZLES = [((3, 3), "last"), ((2, 5), "first"), ((4, 3), "snail"), ((6, 6), "last")]


def solves(board, moves):
    return naive.replay(board.tiles, board.shape[1], moves) == board.goal.tiles


def cost(board, model):
    """The guide's cost, from the whole board."""

    def kinds(table, *differences):
        return tuple(table[tuple(difference[axis] + 9 for difference in differences)] for axis in (0, 1))

    place = {tile: np.array(divmod(cell, board.shape[1])) for cell, tile in enumerate(board.tiles)}
    go = {tile: np.array(divmod(cell, board.shape[1])) - place[tile] for cell, tile in enumerate(board.goal.tiles)}
    numbers, total = range(1, len(place)), 0
    for tile in numbers:
        total += model.tile[tuple(model.tile_kinds[:, board.tiles.index(tile), tile])]
        total += model.blank[kinds(model.blank_kinds, go[tile], place[0] - place[tile])]
    pairs = itertools.permutations(numbers, 2)
    return total + sum(model.pair[kinds(model.pair_kinds, go[a], go[b], place[b] - place[a])] for a, b in pairs)


@pytest.mark.parametrize("has_table", [True, False])
@pytest.mark.parametrize(("shape", "goal"), PUZZLES)
def test_a_beams_scores_are_the_guides_costs(shape, goal, has_table, job):
    [board] = tiles.random_boards(1, seed=1, shape=shape, goal=goal)
    model, checked = guide.model_for(board.puzzle, guide.shipped()), []

    def observe(layer, count):
        if layer.scores[count - 1].min() == beam.NO_MOVE:  # a duplicate, which is left unmade
            return
        here = tiles.Board(layer.tiles[count - 1, : len(board.tiles)], goal=goal, shape=shape)
        for move, score in zip(MOVES, layer.scores[count - 1], strict=True):
            if abs(score) < beam.NO_MOVE and len(checked) < 20:
                checked.append((score >> beam.TIE_BITS, cost(here.after(move), model) - cost(board, model)))

    beam.search(beam.tables_for(board.puzzle, model, has_table), board.tiles, 20, 500, Budget.unlimited(job), observe)
    assert len(checked) > 10 and all(score == whole for score, whole in checked)


def test_a_beam_that_drops_nothing_is_breadth_first_search(job):
    distances, boards = tiles.all_distances((3, 3)), tiles.random_boards(12, seed=1, shape=3)
    tables = beam.tables_for(boards[0].puzzle, guide.model_for(boards[0].puzzle, guide.shipped()))
    for board in boards:
        found = beam.search(tables, board.tiles, 10**5, 60, Budget.unlimited(job))  # Its layers are shared by threads.
        assert found.is_exhaustive and solves(board, found.moves) and len(found.moves) == distances[board]
        assert not beam.search(tables, board.tiles, 10**5, distances[board] - 1, Budget.unlimited(job)).is_solved


def assert_honest(result):
    seconds, lengths, bounds = map(list, zip(*result.history, strict=True))
    assert (seconds, lengths[::-1], bounds) == (sorted(seconds), sorted(lengths), sorted(bounds))
    assert (lengths[-1], bounds[-1]) == (len(result.moves), result.lower_bound) and solves(result.board, result.moves)
    assert (result.status == "optimal") == (result.length == result.lower_bound)


@pytest.mark.usefixtures("split_early")
@pytest.mark.parametrize(("shape", "goal"), [((2, 2), "last"), ((3, 3), "snail"), ((2, 4), "first")])
def test_it_ends_optimal(shape, goal):
    distances = tiles.all_distances(shape, goal=goal)
    boards = [tiles.Board.solved(shape, goal=goal), *tiles.random_boards(15, seed=1, shape=shape, goal=goal)]
    for result in tiles.solve_all(boards, anytime=True):
        assert_honest(result)
        assert (result.status, result.length) == ("optimal", distances[result.board])


def test_korfs_boards_end_optimal():
    results = tiles.solve_all(tiles.named_set("korf100")[:20], anytime=True)
    assert [(r.status, r.length) for r in results] == [("optimal", n) for n in tiles.published_lengths("korf100")[:20]]


@pytest.mark.parametrize(
    ("shape", "goal"), [((6, 6), "snail"), ((7, 7), "last"), ((2, 10), "first"), ((10, 10), "last")]
)
def test_a_limit_returns_the_best(shape, goal):
    [board] = tiles.random_boards(1, seed=2, shape=shape, goal=goal)
    result = tiles.solve(board, anytime=True, node_limit=1_500_000, heuristic="linear-conflict")
    assert_honest(result)
    assert result.status == "bounded" and result.length < 0.75 * result.history[0].length


@pytest.mark.slow
def test_it_keeps_within_the_memory_limit():
    [board] = tiles.random_boards(1, seed=2, shape=7)
    tiles.solve(board, anytime=True, node_limit=10, memory_limit=10**6)  # to compile
    tracemalloc.start()
    result = tiles.solve(board, anytime=True, node_limit=3 * 10**6, memory_limit=10**6)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert_honest(result)
    assert peak < 10**6 + 12 * 2**20  # The rest is small tables, and addresses that are reserved for huge pages.


def test_ctrl_c_returns_the_best(command, monkeypatch):
    def interrupting(*arguments):
        if arguments[2] > 1000:  # a second, wider beam
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            while not arguments[4].job.hurried.is_set():
                time.sleep(0.01)
        return real(*arguments)

    real, [board] = beam.search, tiles.random_boards(1, seed=1, shape=6)
    monkeypatch.setattr(beam, "search", interrupting)
    status, out, _ = command("solve", board.typed(), "--anytime", "--json")
    answer = json.loads(out)
    assert (status, answer["status"]) == (0, "bounded") and solves(board, answer["moves"])
    assert answer["history"][-1]["length"] == answer["length"] < answer["history"][0]["length"]


def test_ctrl_c_in_an_experiment_keeps_no_hurried_row(tmp_path, monkeypatch):
    def interrupting(*arguments):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        while True:
            arguments[4].job.check()
            time.sleep(0.01)

    monkeypatch.setattr(beam, "search", interrupting)
    with pytest.raises(KeyboardInterrupt):
        lab.compare(tiles.random_boards(2, seed=1, shape=6), ["auto"], anytime=True, out=tmp_path / "runs.csv")
    assert len((tmp_path / "runs.csv").read_text().splitlines()) == 1


def test_a_weighted_search_that_is_cut_short_shows_its_best():
    [board] = tiles.random_boards(1, seed=1, shape=6)
    result = tiles.solve(board, weight=1.01, node_limit=10**5)
    assert (result.status, result.length) == ("bounded", len(result.moves)) and solves(board, result.moves)
    assert "weight 1.01 was not met" in result.note and result.moves in result.describe()[1]


@pytest.mark.slow
def test_other_puzzles_get_ara_star_and_a_plot():
    result = search.solve(domains.pancake([4, 9, 1, 6, 2, 8, 7, 3, 5, 0]), anytime=True)
    assert (result.method, result.status, result.history[-1][1:]) == ("ara-star", "optimal", (result.length,) * 2)
    assert list(lab.plot_history(result).lines[0].get_ydata()) == [step.length for step in result.history]
    plt.close("all")


@pytest.mark.parametrize("options", [{"method": "a-star"}, {"weight": math.inf}, {"heuristic": lambda t, g, w: 0}])
def test_what_cannot_be_anytime(options):
    with pytest.raises(InputError, match="anytime"):
        tiles.solve("1 2/0 3", anytime=True, **options)


@pytest.mark.slow
def test_training_improves_the_guide(tmp_path, monkeypatch, job, command):
    def total_length(weights):
        tables = beam.tables_for(boards[0].puzzle, guide.model_for(boards[0].puzzle, weights))
        found = [beam.search(tables, board.tiles, 100, 400, Budget.unlimited(job)) for board in boards]
        return sum(len(one.moves) if one.is_solved else 400 for one in found)

    boards = tiles.random_boards(20, seed=1, shape=5)
    monkeypatch.setattr(training, "STAGES", [(1, [((5, 5), "last")])])
    assert command("tables", "train-guide", tmp_path / "guide.npz", "--rounds", 25)[0] == 0
    with np.load(tmp_path / "guide.npz") as arrays:
        trained = {term: arrays[term].astype(float) for term in guide.shipped()}
    assert total_length(guide.shipped()) < total_length(trained) < 0.95 * total_length(training.first_weights())
